"""Exact values of resolved terms at a point. A formula is True, False, or None when that cannot be told.

A point maps each unknown to a number, and each symbol to a table with an entry for each parity of its
sources and indices.
"""

import operator
from fractions import Fraction
from functools import cache
from itertools import pairwise
from math import ceil, floor

from tests.generated.names import unknowns

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
LONGEST_RANGE = 200


class NoValue(Exception):
    """Mathematics gives the term no value."""


class CannotTell(Exception):
    """The term is beyond this interpreter, or means nothing."""


def value(term, point):
    kind = term[0]
    if kind == "number":
        return term[1]
    if kind == "unknown":
        return point[term[1]]
    if kind in ARITHMETIC:
        return ARITHMETIC[kind](value(term[1], point), value(term[2], point))
    match term:
        case ("/", above, below):
            if (divisor := value(below, point)) == 0:
                raise NoValue
            return Fraction(value(above, point), divisor)
        case ("^", base, ("number", exponent)):
            return value(base, point) ** exponent
        case ("indicator", formula) if (holds := truth(formula, point)) is not None:
            return int(holds)
        case ("entry", table, *places):
            cell = 0
            for place in places:
                cell = 2 * cell + whole(value(place, point)) % 2
            return value(table, point)[cell]
        case ("sum", bound, body, low, high):
            return sum(value(body, point | {bound: k}) for k in span(low, high, point))
        case ("mean", bound, body, low, high) if steps := span(low, high, point):
            return Fraction(sum(value(body, point | {bound: k}) for k in steps), len(steps))
        case ("integral", bound, body, low, high):
            start = value(low, point)
            width = value(high, point) - start
            rule = quadrature(degree(body, bound))
            return width * sum(share * value(body, point | {bound: start + width * t}) for t, share in rule)
    raise CannotTell


def whole(number):
    if number.denominator != 1:
        raise CannotTell
    return int(number)


def span(low, high, point):
    first, last = whole(value(low, point)), whole(value(high, point))
    if last - first > LONGEST_RANGE:
        raise CannotTell
    return range(first, last + 1)


def degree(term, variable):
    """A bound on the degree of a term as a polynomial in the variable."""
    match term:
        case ("number", _):
            return 0
        case ("unknown", unknown):
            return int(unknown is variable)
        case ("+" | "-", left, right):
            return max(degree(left, variable), degree(right, variable))
        case ("*", left, right):
            return degree(left, variable) + degree(right, variable)
        case ("/", above, ("number", _)):
            return degree(above, variable)
        case ("^", base, ("number", exponent)):
            return degree(base, variable) * exponent
        case ("sum" | "integral" | "mean", _, body, low, high):
            if degree(low, variable) == degree(high, variable) == 0:
                return degree(body, variable)
    if variable in unknowns(term):
        raise CannotTell
    return 0


@cache
def quadrature(highest):
    """Nodes and weights on [0, 1] that are exact for polynomials up to a degree (Newton and Cotes)."""
    nodes = [Fraction(k, highest) for k in range(highest + 1)] if highest > 1 else [Fraction(1, 2)]
    rule = []
    for node in nodes:
        basis = [Fraction(1)]
        for other in nodes:
            if other != node:
                pairs = zip([0, *basis], [*basis, 0], strict=True)
                basis = [(shifted - other * kept) / (node - other) for shifted, kept in pairs]
        rule.append((node, sum(c / (power + 1) for power, c in enumerate(basis))))
    return rule


def negated(holds):
    return None if holds is None else not holds


def all_of(truths):
    result = True
    for holds in truths:
        if holds is False:
            return False
        if holds is None:
            result = None
    return result


def truth(formula, point):
    try:
        if formula[0] in COMPARISONS:
            return COMPARISONS[formula[0]](value(formula[1], point), value(formula[2], point))
        match formula:
            case ("not", inner):
                return negated(truth(inner, point))
            case ("and", *parts):
                return all_of(truth(part, point) for part in parts)
            case ("or", *parts):
                return negated(all_of(negated(truth(part, point)) for part in parts))
            case ("whole", term):
                return value(term, point).denominator == 1
            case ("every", bound, body, low, high):
                return all_of(truth(body, point | {bound: k}) for k in span(low, high, point))
            case ("forall", bound, body):
                return for_all(bound, body, point)
            case ("exists", bound, body):
                return negated(for_all(bound, ("not", body), point))
    except NoValue:
        return False
    except CannotTell:
        pass
    return None


def for_all(variable, body, point):
    """Exact when the body's truth can change only at points that `turning_points` finds."""
    try:
        turns, complete = turning_points(body, variable, point), True
    except (CannotTell, NoValue):
        turns, complete = [-1, 0, 1], False
    turns = sorted(set(turns)) or [0]
    if variable.kind == "integer":
        trials = {k for turn in turns for k in range(floor(turn) - 1, ceil(turn) + 2)}
    else:
        trials = [*turns, turns[0] - 1, turns[-1] + 1, *(Fraction(a + b, 2) for a, b in pairwise(turns))]
    holds = all_of(truth(body, point | {variable: trial}) for trial in trials)
    return None if holds and not complete else holds


def turning_points(formula, variable, point):
    """The roots of the comparisons in a formula, which must be linear or have at most one real root."""
    if formula[0] in ("and", "or", "not"):
        return [turn for part in formula[1:] for turn in turning_points(part, variable, point)]
    if formula[0] not in COMPARISONS:
        raise CannotTell
    gap = ("-", formula[1], formula[2])
    if degree(gap, variable) > 2:
        raise CannotTell
    before, c, after = (value(gap, point | {variable: t}) for t in (-1, 0, 1))
    twice_a, twice_b = after + before - 2 * c, after - before
    if twice_a == 0:
        return [Fraction(-2 * c, twice_b)] if twice_b else []
    if twice_b**2 > 8 * twice_a * c:
        raise CannotTell
    return [Fraction(-twice_b, 2 * twice_a)]
