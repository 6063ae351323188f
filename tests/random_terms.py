"""Hypothesis strategies for terms, conditions and points, rich in zeros, negative bases and empty ranges."""

from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from knnproof.derivation.parser import parse_formula
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.polynomials import TooLarge

x, y, n, j = t.var("x"), t.var("y"), t.var("n", integer=True), t.var("j", integer=True)
_LISTED = "0 1 -1 2 1/2 -1/2 -2 3 1/3 4 -3 3/2 1/1000 -7/5 10"
VALUES = list(map(Fraction, _LISTED.split()))
_SHAPES = "leaf add mul div power pow common common any pair other"
UNARY = [name for name, count in t.FUNCTIONS.items() if count == 1]
CONDITIONS = [
    parse_formula(text, ["n"])
    for text in (
        *(
            "x > 0",
            "x >= 0",
            "x < 0",
            "x != 0",
            "0 < x < 1",
            "0 <= x <= 1",
            "x >= 1",
            "x > -1",
            "-1 <= x <= 1",
        ),
        *("y > 0", "y <= 0", "x < y", "x*y > 0", "x + y >= 0", "n >= 0", "n >= 1", "n < 0", "n <= x"),
    )
]


def seeded(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def both_lengths(quick, long):
    return pytest.mark.parametrize("examples", [quick, pytest.param(long, marks=pytest.mark.slow)])


def run(examples, check, *strategies):
    """`check` yields once for each comparison that it has made."""
    made = []

    @seeded(examples)
    @given(st.tuples(*strategies))
    def each(drawn):
        with suppress(TooLarge), limited(30_000):
            made.extend(check(*drawn))

    each()
    print(f"\ncomparisons: {len(made)}")
    assert len(made) > examples // 2


def _sum(body, low, high):
    return t.call("sum", j, t.substitute(body, {y: j}), t.lift(low), t.lift(high))


@st.composite
def terms(draw, depth=3, variables=(x, x, y, n)):
    def sub():
        return draw(terms(depth - 1, variables))

    def one_of(*items):
        return draw(st.sampled_from(items))

    shape = one_of(*_SHAPES.split()) if depth else "leaf"
    if shape == "leaf":
        return one_of(*variables, *variables, *map(t.num, VALUES[:6]), t.PI)
    if shape in ("add", "mul", "div", "pow"):
        return t.call(shape, sub(), sub())
    if shape == "power":
        return sub() ** one_of(*VALUES[:11])
    if shape in ("common", "any"):
        return t.call(one_of(*UNARY) if shape == "any" else one_of("exp", "log", "sqrt", "abs", "neg"), sub())
    if shape == "pair":
        return t.call(one_of("min", "max", "binomial"), sub(), sub())
    if draw(st.booleans()):
        return t.call("ind", t.rel(sub(), one_of(*t.RELATIONS), sub()))
    return _sum(sub(), one_of(0, 1, 3, n), one_of(2, 0, n, n + 1))


conditions = st.lists(st.sampled_from(CONDITIONS), max_size=3, unique=True).map(
    lambda found: t.all_of(*found)
)


def grid(*formulas, values=VALUES):
    """Every combination of the values, for the variables of the formulas."""
    free = t.ordered({variable for formula in formulas for variable in formula.free})
    pools = [[q for q in values if variable.op == "var" or q.denominator == 1] for variable in free]
    return [dict(zip(free, chosen, strict=True)) for chosen in product(*pools)]
