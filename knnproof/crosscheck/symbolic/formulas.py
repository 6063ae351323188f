"""Formulas about forms, with every negation pushed inside."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from knnproof.crosscheck.symbolic.forms import Form, Number
from knnproof.kernel.terms import ANY_SIGN, RELATIONS, Signs

POSITIVE, NEGATIVE, NONNEGATIVE, NONPOSITIVE = (RELATIONS[op] for op in (">", "<", ">=", "<="))
NULL, NONZERO = RELATIONS["=="], RELATIONS["!="]


class Literal(NamedTuple):
    """That a form has one of these signs."""

    form: Form
    signs: Signs


class Junction(NamedTuple):
    """That all of the parts hold, or else that some do."""

    of_all: bool
    parts: tuple[Formula, ...]


Formula: TypeAlias = Literal | Junction
TRUE, FALSE = Junction(True, ()), Junction(False, ())


def turned(signs: Signs, direction: Number) -> Signs:
    """The signs of a number times the direction."""
    return signs if direction > 0 else frozenset(-sign if direction else 0 for sign in signs)


def joined(of_all: bool, parts: Iterable[Formula]) -> Formula:
    kept: dict[Formula, None] = {}
    for part in parts:
        if isinstance(part, Junction) and part.of_all == of_all:
            kept.update(dict.fromkeys(part.parts))
        elif isinstance(part, Junction) and not part.parts:
            return part
        else:
            kept[part] = None
    return next(iter(kept)) if len(kept) == 1 else Junction(of_all, tuple(kept))


def all_of(*parts: Formula) -> Formula:
    return joined(True, parts)


def any_of(*parts: Formula) -> Formula:
    return joined(False, parts)


def negation(formula: Formula) -> Formula:
    if isinstance(formula, Literal):
        return Literal(formula.form, ANY_SIGN - formula.signs)
    return Junction(not formula.of_all, tuple(map(negation, formula.parts)))


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.parts if isinstance(formula, Junction) and formula.of_all else (formula,)


def literals(formula: Formula) -> Iterator[Literal]:
    if isinstance(formula, Literal):
        yield formula
    else:
        for part in formula.parts:
            yield from literals(part)


def rewritten(formula: Formula, change: Callable[[Literal], Formula]) -> Formula:
    if isinstance(formula, Literal):
        return change(formula)
    return joined(formula.of_all, (rewritten(part, change) for part in formula.parts))


def label(formula: Formula) -> str:
    """The same text for formulas that differ only in the order of their parts."""
    if isinstance(formula, Literal):
        return f"{formula.form.key}{sorted(formula.signs)}"
    return f"{formula.of_all}({' '.join(sorted(map(label, formula.parts)))})"
