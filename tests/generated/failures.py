"""The search for a point that meets some hypotheses and at which a formula certainly fails."""

import random
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod

from tests.generated.names import unknowns
from tests.generated.values import truth, value

INTEGERS = (1, 2, 0, -1, 3, -2)
REALS = (*INTEGERS, Fraction(1, 2))
QUICK, THOROUGH = 40, 50_000


@cache
def tables(low, high, cells):
    """Every table whose entries are the ends or the middle of a range."""
    return tuple(product((low, high, Fraction(low + high, 2)), repeat=cells))


def as_value(unknown, number):
    """A number given for a symbol stands for a constant table."""
    return (number,) * 2 ** len(unknown.on) if unknown.kind == "symbol" else number


def in_range(unknown, number):
    if unknown.kind == "symbol":
        return value(unknown.low, {}) <= number <= value(unknown.high, {})
    return unknown.kind == "real" or number.denominator == 1


def candidates(unknown, suggested):
    first = (as_value(unknown, suggested[unknown]),) if unknown in suggested else ()
    if unknown.kind == "symbol":
        return first + tables(value(unknown.low, {}), value(unknown.high, {}), 2 ** len(unknown.on))
    return first + (REALS if unknown.kind == "real" else INTEGERS)


def points(choices, limit):
    """Every point if there are few enough, and otherwise a fixed sample."""
    if prod(map(len, choices.values())) <= limit:
        rows = product(*choices.values())
    else:
        rng = random.Random(0)
        rows = zip(*(rng.choices(values, k=limit) for values in choices.values()), strict=True)
    return (dict(zip(choices, row, strict=True)) for row in rows)


def linked(formula, others):
    """Splits formulas into those linked to one, itself last, and the rest; also gives the unknowns linked."""
    names, group, rest = unknowns(formula), [formula], [(other, unknowns(other)) for other in others]
    while near := [pair for pair in rest if pair[1].keys() & names.keys()]:
        rest = [pair for pair in rest if not pair[1].keys() & names.keys()]
        for other, its_names in near:
            names |= its_names
            group.insert(0, other)
    return group, [other for other, _ in rest], names


def satisfy(formulas, limit, suggested):
    """A point at which all the formulas certainly hold, or None. Unlinked groups are searched apart."""
    found = {}
    while formulas:
        group, formulas, names = linked(formulas[0], formulas[1:])
        choices = {unknown: candidates(unknown, suggested) for unknown in names}
        for point in points(choices, limit):
            if all(truth(formula, point) for formula in group):
                found |= point
                break
        else:
            return None
    return found


def failure(formula, hypotheses, limit=QUICK, suggested=None):
    """A point that shows the formula certainly false, or None if no failure is found."""
    return satisfy([("not", formula), *hypotheses], limit, suggested or {})


def holds_throughout(formula, fixed):
    """Whether a formula certainly holds at the given values, whatever is tried for its other unknowns."""
    choices = {one: (fixed[one],) if one in fixed else candidates(one, {}) for one in unknowns(formula)}
    return all(truth(formula, point) for point in points(choices, THOROUGH))
