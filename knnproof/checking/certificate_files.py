"""Certificates as JSON files, and their replay.

A file is one table of nodes, each of which may refer to earlier ones by position, and a list of the nodes
that are certificates. Nothing in a file is believed: its terms are checked for shape here and its proof by
the kernel, and what is reported is the claim that the file itself holds.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Mapping
from dataclasses import fields
from fractions import Fraction
from pathlib import Path
from typing import Any

from knnproof.checking import obligations
from knnproof.checking.certificates import Certificate
from knnproof.checking.results import Verdict
from knnproof.errors import InputError
from knnproof.files import read_text, replacing
from knnproof.kernel.budget import limited
from knnproof.kernel.rules import Proof, Rejected, Statement
from knnproof.language import terms as t
from knnproof.language.terms import Source, Symbol, Term
from knnproof.language.wellformed import is_wellformed

FORMAT = 1
MAX_BYTES = 50_000_000
REPLAY_SECONDS = 120
_RECORDS: dict[str, Any] = {kind.__name__: kind for kind in (Source, Symbol, Proof, Statement, Certificate)}


def save(certificates: Iterable[Certificate], path: str | Path) -> None:
    nodes: list[list[Any]] = []
    positions: dict[Any, int] = {}

    def entered(item: Any) -> Any:
        if item is None or isinstance(item, str):
            return item
        key = id(item) if isinstance(item, Mapping | Certificate) else item
        if key not in positions:
            if isinstance(item, Fraction):
                node = ["Fraction", f"{item.numerator:x}", f"{item.denominator:x}"]
            elif isinstance(item, tuple | Mapping):
                parts = item if isinstance(item, tuple) else [part for pair in item.items() for part in pair]
                node = ["tuple" if isinstance(item, tuple) else "dict", *map(entered, parts)]
            else:
                names = (
                    ("op", "args", "value")
                    if isinstance(item, Term)
                    else [field.name for field in fields(item)]
                )
                node = [type(item).__name__, *(entered(getattr(item, name)) for name in names)]
            positions[key] = len(nodes)
            nodes.append(node)
        return positions[key]

    roots = [entered(certificate) for certificate in list(certificates)]
    with replacing(path) as scratch:
        scratch.write_text(
            json.dumps({"format": FORMAT, "certificates": roots, "nodes": nodes}), encoding="utf-8"
        )


def _built(kind: str, parts: list[Any]) -> Any:
    if kind == "Fraction":
        return Fraction(int(parts[0], 16), int(parts[1], 16))
    if kind in ("tuple", "dict"):
        return tuple(parts) if kind == "tuple" else dict(zip(parts[::2], parts[1::2], strict=True))
    if kind != "Term":
        return _RECORDS[kind](*parts)
    op, args, value = parts
    term = Term(op, args, None if value == "opaque" else value)
    if not is_wellformed(term):
        raise ValueError(op)
    return Term(op, args, value)


def load(path: str | Path) -> list[Certificate]:
    try:
        content = json.loads(read_text(path, MAX_BYTES))
        if content["format"] != FORMAT:
            raise InputError(
                f"this release reads certificates of format {FORMAT}, not {content['format']}", str(path)
            )
        nodes: list[Any] = []
        for kind, *parts in content["nodes"]:
            nodes.append(_built(kind, [nodes[part] if isinstance(part, int) else part for part in parts]))
        found = [nodes[position] for position in content["certificates"]]
        if not found or not all(isinstance(item, Certificate) and item.is_wellformed() for item in found):
            raise ValueError
    except json.JSONDecodeError as error:
        raise InputError(f"this is not JSON: {error.msg}", str(path), error.lineno, error.colno) from None
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
        raise InputError("this is not a file of certificates, or it is damaged", str(path)) from None
    return found


def _replayed(certificate: Certificate) -> Verdict:
    """The verdict's `given` holds all that the certificate takes as given, earlier statements included."""
    given, reason = t.all_of(*certificate.standing, certificate.given), "the replay took too long"
    with limited(seconds=REPLAY_SECONDS):
        try:
            uses = certificate.replay().uses
        except Rejected as error:
            reason = f"the kernel rejects the certificate: {error}"
        except (OverflowError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
            reason = "the kernel rejects the certificate: a step is malformed"
        else:
            lemmas = [
                certificate.lemmas[name].formula for name in sorted(uses - obligations.trusted().keys())
            ]
            witness = {
                str(variable): value.value
                for variable, value in certificate.witness.items()
                if value.op == "num"
            }
            given = t.all_of(given, *lemmas)
            return Verdict(
                certificate.status,
                certificate.claim,
                given,
                None if certificate.status == "proved" else witness,
                certificate,
                uses,
            )
    return Verdict("undecided", certificate.claim, given, reason=reason)


def replay(path: str | Path) -> list[Verdict]:
    """Check saved certificates again, by the kernel alone."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), obligations.RECURSION_LIMIT))
    return [_replayed(certificate) for certificate in load(path)]
