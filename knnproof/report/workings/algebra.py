"""Cells that check the difference of a step's sides, or put numbers into them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from knnproof.derivation.symbolic.objects import Mean
from knnproof.report.prose import code_span
from knnproof.report.workings.subject import MAX_OPERATIONS, Subject, Working, python_name

DIFFERENCE = "Check the difference"


def equal_sides(subject: Subject) -> Iterator[Working]:
    """An equation whose sides SymPy has not already written alike."""
    relation = subject.relation
    if not (subject.holds and subject.is_equation) or relation.lhs == relation.rhs:
        return
    words = "SymPy subtracts one side from the other, and 0 means that it finds them equal."
    if relation.has(Mean):
        words += " `expand` takes each mean to be linear."
        source = subject.cell(
            "difference = sp.expand(step.lhs - step.rhs)",
            'knnproof.show({"line": step, "left - right": difference})',
        )
    else:
        has_range = relation.has(sp.Integral, sp.Sum)
        if has_range:
            words += " `doit` first works out the integrals and sums that it can."
        gap = "(left - right).rewrite(sp.erf)" if relation.has(sp.erfc) else "left - right"
        source = subject.cell(
            "left, right = step.lhs.doit(), step.rhs.doit()" if has_range else "left, right = step.args",
            f"difference = sp.simplify({gap})",
            'knnproof.show({"left": left, "right": right, "left - right": difference})',
        )
    yield Working(DIFFERENCE, words, source, lambda cell: cell["difference"] == 0)


def _is_factored(cell: Mapping[str, Any]) -> bool:
    """Into more than a constant and one sum."""
    factors = [factor for factor in sp.Mul.make_args(cell["gap"]) if factor.free_symbols]
    return len(factors) > 1 or any(factor.is_Pow for factor in factors)


def factored_gap(subject: Subject) -> Iterator[Working]:
    """An inequality between rational functions, in which an equation of its conditions may fix a variable."""
    gap = subject.side(subject.large) - subject.side(subject.small)
    if not (subject.holds and subject.is_inequality and subject.is_elementary and gap.is_rational_function()):
        return
    words = "SymPy factors the larger side less the smaller"
    reading = "The sign of each factor is for you to read off the conditions."
    difference = f"step.{subject.large} - step.{subject.small}"
    shown = 'knnproof.show({"larger - smaller": gap, "conditions": conditions})'
    conditions = f"conditions = {subject.address}.verdict.conditions_as_sympy()"
    for index, condition in enumerate(subject.conditions):
        for symbol in sorted(condition.free_symbols & gap.free_symbols, key=str):
            if isinstance(condition, sp.Eq):
                name = python_name(symbol)
                source = subject.cell(
                    conditions,
                    f"(value,) = sp.solve(conditions[{index}], {name})",
                    f"gap = sp.factor(({difference}).subs({name}, value))",
                    shown,
                    variable=symbol,
                )
                fixed = f"with the value that the conditions give to {code_span(symbol.name)}"
                yield Working(DIFFERENCE, f"{words}, {fixed}. {reading}", source, _is_factored)
    source = subject.cell(conditions, f"gap = sp.factor({difference})", shown)
    yield Working(DIFFERENCE, f"{words}. {reading}", source, _is_factored)


def _at_a_point(subject: Subject, point: Mapping[str, Fraction]) -> str | None:
    """The cell, if numbers are all that the sides need and the point has them."""
    needed = {symbol.name for symbol in subject.relation.free_symbols}
    if subject.relation.has(AppliedUndef) or not point.keys() >= needed:
        return None
    if not needed:
        return subject.cell(
            "truth, met = step.evalf(30), []",
            'knnproof.show({"sides": [side.evalf(8) for side in step.args], "the line is": truth})',
        )
    names = sorted(symbol.name for symbol in sp.Tuple(subject.relation, *subject.conditions).free_symbols)
    values = ", ".join(f"{name!r}: {str(point[name])!r}" for name in names if name in point)
    return subject.cell(
        f"conditions = {subject.address}.verdict.conditions_as_sympy()",
        "symbols = knnproof.symbols_of(sp.Tuple(step, *conditions))",
        f"point = {{{values}}}",
        "values = {symbols[name]: sp.Rational(point[name]) for name in point}",
        "sides = [side.subs(values).evalf(8) for side in step.args]",
        "truth, met = step.evalf(30, subs=values), sp.And(*conditions).subs(values)",
        'knnproof.show({"line": step, "its sides": sides, "the line is": truth, "conditions come to": met})',
    )


def _named_hypotheses(subject: Subject) -> str:
    has_some = subject.step.verdict.question.hypotheses and subject.relation.free_symbols
    return " Hypotheses with a name are not among the conditions that it tests." if has_some else ""


def _comes_out(truth: Any, cell: Mapping[str, Any]) -> bool:
    return cell["truth"] is truth and cell["met"] is not sp.false


def counterexample(subject: Subject) -> Iterator[Working]:
    if not subject.holds and (source := _at_a_point(subject, subject.step.verdict.witness or {})):
        where = " at the counterexample" if subject.relation.free_symbols else ""
        words = f"SymPy evaluates both sides{where}.{_named_hypotheses(subject)}"
        yield Working("See it fail", words, source, partial(_comes_out, sp.false))


def sample(subject: Subject) -> Iterator[Working]:
    is_small = sp.count_ops(subject.relation) <= MAX_OPERATIONS
    if subject.holds and subject.is_inequality and subject.relation.free_symbols and is_small:
        if source := _at_a_point(subject, subject.step.evidence.point):
            words = (
                f"SymPy evaluates both sides at one point, which proves nothing.{_named_hypotheses(subject)}"
            )
            yield Working("Try numbers", words, source, partial(_comes_out, sp.true))
