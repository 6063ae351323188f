"""Certificates as JSON files.

A file is one table of nodes, each of which may refer to earlier ones by position, and a list of the nodes
that are its cases. Nothing in a file is believed: its shape is checked here, and its cases by the judge.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

from knnproof.errors import InputError
from knnproof.files import read_text, replacing
from knnproof.kernel import terms as t
from knnproof.kernel.judge import Citation, Ruling
from knnproof.kernel.questions import Certificate, Law, Question, SmallModel
from knnproof.kernel.rules import Proof, Statement
from knnproof.kernel.terms import Source, Symbol, Term

FORMAT = 2
MAX_BYTES = 50_000_000
MAX_TERM_SIZE = 1_000_000


@dataclass(frozen=True, eq=False)
class SavedCase:
    """A question and its certificate, with the cases and the citations that the certificate names."""

    question: Question
    certificate: Certificate
    premises: Mapping[str, SavedCase | Statement] = field(default_factory=dict)


_RECORDS = {
    kind.__name__: kind
    for kind in (Source, Symbol, Proof, Statement, Law, SmallModel, Question, Certificate, SavedCase)
}
#: Stands for what holds an operation that only the library may. Format 1 stored the library's statements.
_LEFT_OUT = ...


def _parts(item: Any) -> tuple[str, list[Any]]:
    if isinstance(item, Fraction):
        return "Fraction", [f"{item.numerator:x}", f"{item.denominator:x}"]
    if isinstance(item, Term):
        return "Term", [item.op, item.args, item.value]
    if isinstance(item, tuple):
        return "tuple", list(item)
    if isinstance(item, Mapping):
        return "dict", [part for pair in item.items() for part in pair]
    if isinstance(item, Ruling):  # The library is not saved: a replay has its own.
        cases = {name: p for name, p in item.premises.items() if isinstance(p, Ruling)}
        cited = {name: p.statement for name, p in item.premises.items() if isinstance(p, Citation)}
        return "SavedCase", [item.question, item.certificate, {**cases, **cited}]
    return type(item).__name__, [getattr(item, part.name) for part in fields(item)]


def _write(roots: list[Any], path: str | Path) -> None:
    """With a stack of its own, since a long row of claims nests as deeply as it is long."""
    nodes: dict[tuple[Any, ...], int] = {}
    opened: dict[int, tuple[Any, str, list[Any]]] = {}  # By id. Holding the item keeps its id in use.
    positions: dict[int, int] = {}
    waiting = list(reversed(roots))
    while waiting:
        item = waiting.pop()
        if item is None or isinstance(item, str) or id(item) in positions:
            continue
        if id(item) not in opened:
            opened[id(item)] = item, *_parts(item)
            waiting += [item, *reversed(opened[id(item)][2])]
            continue
        _, kind, parts = opened[id(item)]
        node = (
            kind,
            *(part if part is None or isinstance(part, str) else positions[id(part)] for part in parts),
        )
        positions[id(item)] = nodes.setdefault(node, len(nodes))
    content = {
        "format": FORMAT,
        "certificates": [positions[id(root)] for root in roots],
        "nodes": list(nodes),
    }
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(content), encoding="utf-8")


@cache
def _types(kind: type) -> list[Any]:
    hints = get_type_hints(kind, localns=vars(t))
    return [hints[part.name] for part in fields(kind)]


def _is_a(value: Any, wanted: Any) -> bool:
    origin, args = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):
        return any(_is_a(value, option) for option in args)
    if origin is tuple and isinstance(value, tuple):
        each = args[:1] * len(value) if args[-1] is ... else args
        return len(each) == len(value) and all(map(_is_a, value, each))
    if origin is Mapping and isinstance(value, dict):
        return all(_is_a(key, args[0]) and _is_a(item, args[1]) for key, item in value.items())
    return origin is None and isinstance(value, wanted)


def _record(kind: type, *parts: Any) -> Any:
    if len(parts) != len(_types(kind)) or not all(map(_is_a, parts, _types(kind))):
        raise ValueError(kind)
    return kind(*parts)


def _from_format_1(status: str, claim: Term, given: Term, proof: Proof, *others: Any) -> SavedCase:
    """It held the statements that a proof used, but not their proofs, so they are taken as given."""
    witness, parameters, standing, lemmas = others
    if status != "proved" and (standing or parameters):
        raise ValueError(status)
    hypotheses, citations = (tuple(lemmas.items()), {}) if status == "proved" else ((), lemmas)
    question = _record(Question, claim, given, parameters, standing, hypotheses, (), SmallModel(), ())
    certificate = _record(Certificate, status, proof, witness, None, {}, ())
    case: SavedCase = _record(SavedCase, question, certificate, citations)
    return case


def _with_points(op: str, args: tuple[Term, ...], value: Any) -> tuple[Term, ...]:
    """Format 1 wrote a symbol that is passed as a function with real variables, even in the place of
    points."""
    if op == "apply" and len(args) == len(value.takes):
        pairs = zip(args, value.takes, strict=True)
        return tuple(
            Term("point", (), a.name) if (a.op, sort) == ("var", "point") else a for a, sort in pairs
        )
    if op == "lambda" and args[0].op == "var" and (point := Term("point", (), args[0].name)) in args[1].free:
        return args if args[0] in args[1].free else (point, args[1])
    return args


def _built(kind: str, parts: list[Any], version: int) -> Any:
    if kind == "dict":
        return {
            key: value for key, value in zip(parts[::2], parts[1::2], strict=True) if value is not _LEFT_OUT
        }
    if any(part is _LEFT_OUT for part in parts) or (kind == "Term" and parts[0] in t.SCHEMATIC):
        return _LEFT_OUT
    if kind == "Fraction":
        return Fraction(int(parts[0], 16), int(parts[1], 16))
    if kind == "tuple":
        return tuple(parts)
    if kind == "Certificate" and version == 1:
        return _from_format_1(*parts)
    if kind != "Term":
        return _record(_RECORDS[kind], *parts)
    op, args, value = parts
    if not isinstance(args, tuple) or not all(isinstance(arg, Term) for arg in args):
        raise ValueError(op)
    if version == 1:
        args = _with_points(op, args, value)
    if (term := Term(op, args, value)).size > MAX_TERM_SIZE:
        raise ValueError(op)
    return term


def _read(path: str | Path, wanted: Any) -> tuple[list[Any], list[Any]]:
    """The roots, and all the nodes."""
    try:
        content = json.loads(read_text(path, MAX_BYTES))
        if content["format"] not in (1, FORMAT):
            cause = f"this release reads certificates of format 1 and {FORMAT}, not {content['format']}"
            raise InputError(cause, str(path))
        nodes: list[Any] = []
        for kind, *parts in content["nodes"]:
            parts = [nodes[part] if isinstance(part, int) else part for part in parts]
            nodes.append(_built(kind, parts, content["format"]))
        roots = [nodes[position] for position in content["certificates"]]
        if not roots:
            raise InputError(
                "it holds no certificate: nothing was decided in the run that saved it", str(path)
            )
        if not all(_is_a(root, wanted) for root in roots):
            raise ValueError
    except json.JSONDecodeError as error:
        raise InputError(f"this is not JSON: {error.msg}", str(path), error.lineno, error.colno) from None
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError):
        raise damaged(path) from None
    return roots, nodes


def damaged(path: str | Path) -> InputError:
    return InputError("this is not a file of certificates, or it is damaged", str(path))


def save(cases: Iterable[Ruling | SavedCase], path: str | Path) -> None:
    """With the certificates of all the claims that they rest on."""
    _write(list(cases), path)


def load(path: str | Path) -> tuple[list[SavedCase], list[SavedCase]]:
    """The cases that were saved; and those with all that they rest on, each after its premises."""
    roots, nodes = _read(path, SavedCase)
    return roots, [node for node in nodes if isinstance(node, SavedCase)]


def save_named(certificates: Mapping[str, Certificate], path: str | Path) -> None:
    _write([certificates], path)


def load_named(path: str | Path) -> dict[str, Certificate]:
    return dict(_read(path, Mapping[str, Certificate])[0][0])
