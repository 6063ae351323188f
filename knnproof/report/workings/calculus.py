"""Cells that find a maximum, differentiate, or integrate by parts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from knnproof.derivation.symbolic.covering import Opaque
from knnproof.derivation.symbolic.objects import Mean
from knnproof.report.prose import code_span
from knnproof.report.workings.subject import MAX_OPERATIONS, Subject, Working, python_name

PARTS = "Integrate by parts"
_NOT_SMOOTH = (Opaque, AppliedUndef, sp.Abs, sp.Min, sp.Max, sp.floor, sp.ceiling, sp.gamma, sp.factorial)
_SOLVE_MAY_MISS = "`solve` can miss a root, so this illustrates the line and does not prove it."


def _is_smooth(expression: Any, variable: Any) -> bool:
    rough = any(variable in part.free_symbols for part in expression.atoms(*_NOT_SMOOTH, sp.binomial))
    return variable in expression.free_symbols and not rough and sp.count_ops(expression) <= MAX_OPERATIONS


def _may_be_solved_for(variable: Any, expression: Any) -> bool:
    """`solve` spends seconds in vain on a variable in an exponent, in `(u + v)**q`, or in `erf`."""
    powers = expression.atoms(sp.Pow)
    awkward = [power if power.base.is_Add and not power.exp.is_Number else power.exp for power in powers]
    awkward += [use for use in expression.atoms(sp.Function) if not isinstance(use, sp.exp | sp.log)]
    return not any(variable in part.free_symbols for part in awkward)


def _has_values(*expressions: Any) -> bool:
    return not any(each.has(sp.nan, sp.zoo, sp.I, sp.Limit, sp.AccumBounds) for each in expressions)


def _range(subject: Subject, variable: Any) -> tuple[Any, Any] | None:
    """Its ends, if its conditions only compare it with rational numbers."""
    lows, highs = [-sp.oo], [sp.oo]
    for condition in subject.conditions_on(variable):
        if getattr(condition, "rel_op", "") not in ("<", "<=", ">", ">="):
            return None
        if condition.gts == variable and condition.lts.is_Rational:
            lows.append(condition.lts)
        elif condition.lts == variable and condition.gts.is_Rational:
            highs.append(condition.gts)
        else:
            return None
    return max(lows), min(highs)


def _spelled(end: Any) -> str:
    if end.is_infinite:
        return "sp.oo" if end > 0 else "-sp.oo"
    return str(end) if end.is_Integer else f"sp.Rational({end.p}, {end.q})"


def _lone_variables(subject: Subject) -> Iterator[tuple[Any, str]]:
    """Each variable of an inequality that is on one side only, with that side."""
    if subject.holds and subject.is_inequality:
        for variable in subject.variables():
            sides = [side for side in ("lhs", "rhs") if variable in subject.side(side).free_symbols]
            if len(sides) == 1 and _is_smooth(subject.side(sides[0]), variable):
                yield variable, sides[0]


def extremum(subject: Subject) -> Iterator[Working]:
    """A function of one variable against a constant."""
    for variable, side in _lone_variables(subject):
        if subject.relation.free_symbols == {variable} and (ends := _range(subject, variable)):
            name, other = python_name(variable), "rhs" if side == "lhs" else "lhs"
            word, best = ("maximum", "Max") if side == subject.small else ("minimum", "Min")
            source = subject.cell(
                f"side, low, high = step.{side}, {', '.join(map(_spelled, ends))}",
                f"slope = sp.factor(side.diff({name}))",
                f"places = [place for place in sp.solve(slope, {name}) if low < place < high]",
                f'ends = [sp.limit(side, {name}, low, "+"), sp.limit(side, {name}, high, "-")]',
                f"best = sp.{best}(*ends, *(side.subs({name}, place) for place in places))",
                'knnproof.show({"slope": slope, "it is 0 at": places, "limits at the ends": ends,',
                f'               "{word}": best, "bound - {word}": sp.simplify(step.{other} - best)}})',
                variable=variable,
            )
            words = (
                f"SymPy finds where the slope in {code_span(variable.name)} is 0, "
                f"and compares the values there with the limits at the ends of the range. {_SOLVE_MAY_MISS}"
            )
            yield Working(f"Find the {word}", words, source, _is_an_inner_extremum)


def _is_an_inner_extremum(cell: Mapping[str, Any]) -> bool:
    return _has_values(cell["best"], *cell["ends"]) and cell["best"] not in cell["ends"]


def best_parameter(subject: Subject) -> Iterator[Working]:
    """A bound with a parameter that the other side lacks, as in Chernoff's method."""
    for variable, side in _lone_variables(subject):
        is_hopeful = _may_be_solved_for(variable, subject.side(side)) and _range(subject, variable)
        if len(subject.relation.free_symbols) > 1 and is_hopeful:
            name = python_name(variable)
            source = subject.cell(
                f"side = step.{side}",
                f"(best,) = sp.solve(side.diff({name}), {name})",
                f"value = sp.simplify(side.subs({name}, best))",
                'knnproof.show({"side": side, "its slope is 0 at": best, "its value there": value})',
                variable=variable,
            )
            words = (
                f"Only one side has {code_span(variable.name)}. SymPy finds where its slope is 0. That is "
                "a candidate for the best choice, provided that it is real and meets the line's conditions."
            )
            yield Working("Choose the parameter", words, source, _is_a_choice)


def _is_a_choice(cell: Mapping[str, Any]) -> bool:
    return _has_values(cell["best"], cell["value"]) and not cell["best"].is_number


def _touches(cell: Mapping[str, Any]) -> bool:
    is_readable = cell["bend"] != 0 and sp.count_ops(cell["bend"]) <= 20
    return cell["there"] == [0, 0] and is_readable and _has_values(cell["place"], cell["bend"])


def tangent(subject: Subject) -> Iterator[Working]:
    """An inequality whose sides touch. Under an exponential or a product, their logarithms are compared."""
    if not (subject.holds and subject.is_inequality and subject.is_elementary):
        return
    small, large = subject.side(subject.small), subject.side(subject.large)
    gap, what = large - small, "the larger side less the smaller"
    formula = f"step.{subject.large} - step.{subject.small}"
    if isinstance(large, sp.exp) and sp.count_ops(large) > 2 or all(map(_is_a_product, (small, large))):
        gap, what = (
            sp.log(large) - sp.log(small),
            "the difference of the logarithms, where both sides are positive",
        )
        formula = f"sp.expand_log(sp.log(step.{subject.large}) - sp.log(step.{subject.small}))"
    variables = [variable for variable in subject.variables() if _is_smooth(gap, variable)]
    variables.sort(key=gap.count)
    for variable, place in _meetings(gap, variables):
        name = python_name(variable)
        source = subject.cell(
            f"gap = {formula}",
            f"slope, bend = gap.diff({name}), sp.factor(gap.diff({name}, 2))",
            f"(place,) = sp.solve(slope, {name})" if place is None else f"place = sp.S({place})",
            f"there = [sp.simplify(part.subs({name}, place)) for part in (gap, slope)]",
            'knnproof.show({"gap": gap, "at": place, "gap and slope there": there,',
            '               "second derivative": bend})',
            variable=variable,
        )
        words = (
            f"The gap is {what}. SymPy finds that it and its slope in {code_span(variable.name)} vanish "
            "at one place. By Taylor's theorem the gap is then not negative on any interval round that "
            "place on which the second derivative is not negative. That sign is for you to read."
        )
        yield Working("Differentiate", words, source, _touches)


def _is_a_product(side: Any) -> bool:
    return bool(side.is_nonnegative and side.free_symbols and not side.has(sp.Add))


def _meetings(gap: Any, variables: list[Any]) -> Iterator[tuple[Any, int | None]]:
    """Where the gap may touch 0: at 0 or 1, or else, in a small one, at a place to be solved for."""
    for place, variable in product((0, 1), variables):
        if all(part.subs(variable, place).expand() == 0 for part in (gap, gap.diff(variable))):
            yield variable, place
    if len(gap.free_symbols) <= 3:
        yield from ((variable, None) for variable in variables if _may_be_solved_for(variable, gap))


def _only_integral(side: Any) -> Any:
    integrals = list(side.atoms(sp.Integral))
    return integrals[0] if len(integrals) == 1 and len(integrals[0].limits) == 1 else None


def mean_by_parts(subject: Subject) -> Iterator[Working]:
    """The mean of f(T), equated with an integral that holds the distribution function of T."""
    if not subject.is_equation:
        return
    for side, other in (("lhs", "rhs"), ("rhs", "lhs")):
        integral = _only_integral(subject.side(other))
        if isinstance(subject.side(side), Mean) and integral is not None and integral.has(Mean):
            size = ".subs(term**2, level**2)" if integral.has(sp.Abs) else ""
            source = subject.cell(
                f"(integral,) = step.{other}.atoms(sp.Integral)",
                "level, low, high = integral.limits[0]",
                "(law,) = integral.atoms(knnproof.Mean)",
                "(term,) = [event.lhs for event in law.atoms(sp.Le) if event.rhs == level]",
                f"function = step.{side}.function.subs(term, level){size}",
                "boundary = (function * law).subs(level, high) - (function * law).subs(level, low)",
                "by_parts = boundary - integral.func(function.diff(level) * law, (level, low, high))",
                f"difference = sp.simplify(by_parts - step.{other})",
                'knnproof.show({"f": function, "G": law, "by parts": by_parts,',
                '               "by parts - the line": difference})',
            )
            words = (
                "The mean is the integral of a function f against a distribution function G. SymPy takes f "
                "and G from the line, forms the boundary term less the integral of f′G, and subtracts what "
                "the line has. The rule itself is taken for granted."
            )
            yield Working(PARTS, words, source, _agrees if subject.holds else _differs_outside)


def _agrees(cell: Mapping[str, Any]) -> bool:
    return bool(cell["difference"] == 0)


def _differs_outside(cell: Mapping[str, Any]) -> bool:
    """The integrals cancel, and a boundary term is left."""
    return not _agrees(cell) and not cell["difference"].has(sp.Integral)


def integral_by_parts(subject: Subject) -> Iterator[Working]:
    """An integral of a product, equated with terms that hold another integral over the same range."""
    if not (subject.holds and subject.is_equation):
        return
    for side, other in (("lhs", "rhs"), ("rhs", "lhs")):
        first, second = subject.side(side), _only_integral(subject.side(other))
        if first != _only_integral(first) or second is None or first.limits != second.limits:
            continue
        for index, factor in enumerate(sp.Mul.make_args(first.function)):
            if _is_smooth(factor, first.variables[0]):
                source = subject.cell(
                    f"integral = step.{side}",
                    "variable, low, high = integral.limits[0]",
                    f"u = sp.Mul.make_args(integral.function)[{index}]  # The factor to differentiate.",
                    "v = sp.integrate(integral.function / u, variable)",
                    'boundary = sp.limit(u * v, variable, high, "-") - sp.limit(u * v, variable, low, "+")',
                    "by_parts = boundary - integral.func(u.diff(variable) * v, (variable, low, high))",
                    f"difference = sp.simplify(by_parts - step.{other}, doit=False)",
                    'knnproof.show({"u": u, "v": v, "by parts": by_parts,',
                    '               "by parts - the line": difference})',
                )
                words = (
                    "SymPy writes the integrand as uv′, forms the boundary term less the integral of u′v, "
                    "and subtracts what the line has. It does not check that the integrals converge."
                )
                yield Working(PARTS, words, source, _agrees)
