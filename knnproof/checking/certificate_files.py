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
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.normal import OPAQUE
from knnproof.kernel.rules import Proof, Rejected, Statement
from knnproof.kernel.terms import Source, Symbol, Term
from knnproof.kernel.wellformed import is_wellformed

FORMAT = 1
MAX_BYTES = 50_000_000
REPLAY_SECONDS = 120
_MAY_BE_OPAQUE = ("pow", "log", "Gamma", "binomial", "mul")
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
    """What holds an operation that only the library may is left out: a replay has its own library."""
    if kind == "dict":
        return {key: value for key, value in zip(parts[::2], parts[1::2], strict=True) if value is not ...}
    if ... in parts or (kind == "Term" and parts[0] in t.SCHEMATIC):
        return ...
    if kind == "Fraction":
        return Fraction(int(parts[0], 16), int(parts[1], 16))
    if kind == "tuple":
        return tuple(parts)
    if kind != "Term":
        return _RECORDS[kind](*parts)
    op, args, value = parts
    term = Term(op, args, None if value == OPAQUE and op in _MAY_BE_OPAQUE else value)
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


def _general(statement: Statement) -> Term:
    """A statement with its generality spelled out, as far as a formula can."""
    variables = [p for p in statement.parameters if isinstance(p, Term) and p.op != "source"]
    sources = [source for source in t.ordered(statement.formula.free) if source.op == "source"]
    return t.for_all([*variables, *sources], statement.formula)


def _declared(formula: Term) -> list[Term]:
    """What the declarations of a formula's symbols say, which printing it does not show."""
    found = []
    for use in (sub for sub in t.subterms(formula) if sub.op == "apply"):
        ends = ((">=", use.value.low), ("<=", use.value.high))
        found += [t.rel(use, relation, end) for relation, end in ends if end is not None]
        found += [t.call("integer", use)] * t.is_integer(use)
    return found


def _replayed(certificate: Certificate) -> Verdict:
    """The verdict's `given` holds all that the certificate takes as given, earlier statements included."""
    claim, reason = certificate.claim, "the replay took too long"
    standing = [_general(Statement((), fact)) for fact in certificate.standing]
    given = t.all_of(*standing, certificate.given, *_declared(t.all_of(claim, certificate.given, *standing)))
    with limited(seconds=REPLAY_SECONDS):
        try:
            uses = certificate.replay().uses
        except Rejected as error:
            reason = f"the kernel rejects the certificate: {error}"
        except (OverflowError, ValueError, TypeError, LookupError, AttributeError, RecursionError):
            reason = "the kernel rejects the certificate: a step is malformed"
        else:
            lemmas = [certificate.lemmas[name] for name in sorted(uses - obligations.trusted().keys())]
            schematic = [
                p.name for s in lemmas for p in s.parameters if isinstance(p, Symbol) or p.op == "source"
            ]
            note = f"what is given holds for all {', '.join(dict.fromkeys(schematic))}" * bool(schematic)
            verdict = Verdict(
                certificate.status,
                claim,
                t.all_of(given, *map(_general, lemmas), *(f for s in lemmas for f in _declared(s.formula))),
                None,
                certificate,
                uses,
                reason=note,
            )
            return verdict if certificate.status == "proved" else verdict.at(certificate.witness)
    return Verdict("undecided", claim, given, reason=reason)


def replay(path: str | Path) -> list[Verdict]:
    """Check saved certificates again, by the kernel alone."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), obligations.RECURSION_LIMIT))
    return [_replayed(certificate) for certificate in load(path)]
