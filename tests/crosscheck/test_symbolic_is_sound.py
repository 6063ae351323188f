"""What SymPy establishes, or finds certain, is held against an oracle that shares no code with it."""

import random
from fractions import Fraction

import pytest
from hypothesis import strategies as st

from knnproof.crosscheck.symbolic import calculus, leaves
from knnproof.crosscheck.symbolic.certainty import certainly_fails
from knnproof.crosscheck.symbolic.certificates import Leaf
from knnproof.crosscheck.symbolic.facts import Facts
from knnproof.crosscheck.symbolic.forms import TooLarge
from knnproof.derivation.parser import parse_formula, parse_term
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined
from tests.checking.test_random_claims import claims
from tests.oracle import Oracle
from tests.random_terms import both_lengths, conditions, grid, run, x

ORACLE = Oracle()


def _some_points(*formulas):
    points = grid(*formulas)
    return random.Random(0).sample(points, min(len(points), 40))


def _established(goal, *facts, kind="arithmetic"):
    listed = tuple(t.conjuncts(t.all_of(*facts)))
    return leaves.established(Leaf(kind, Facts().assume(t.all_of(*listed)), listed, goal, 64))


@both_lengths(120, 8_000)
def test_an_established_leaf_holds_at_every_point_tried(examples, monkeypatch):
    monkeypatch.setattr(leaves, "TRIES", ((0, 2_000), (2, 5_000)))

    def check(claim, condition):
        for goal in (claim, t.negation(claim)):
            try:
                if not _established(goal, condition, defined(claim)):
                    continue
            except TooLarge:
                continue
            for point in _some_points(goal, condition):
                if ORACLE.outcome(condition, point) == "true":
                    assert ORACLE.outcome(goal, point) != "false", (goal, condition, point)
                    yield

    run(examples, check, claims(), conditions)


_LISTED = "1 x y n x*y x^2 y^2 x^3 exp(x) x*exp(x) abs(y) floor(x) max(x,y) [x<y] atan(y) x*atan(y) 1/(1+x^2)"
_PARTS = [parse_term(text, ["n"]) for text in _LISTED.split()]
_sides = st.lists(
    st.tuples(st.sampled_from([1, 1, -1, 2, -3]), st.sampled_from(_PARTS)), min_size=1, max_size=3
).map(lambda rows: t.add(*(part * c for c, part in rows)))
_relations = st.sampled_from(["<=", "<=", "<", "<", "==", "!="])


@both_lengths(80, 6_000)
def test_what_is_drawn_from_two_facts_holds_wherever_they_do(examples, monkeypatch):
    """The goal is a sum of multiples of the facts, so that it is true or just fails to follow."""
    monkeypatch.setattr(leaves, "TRIES", ((0, 2_000), (1, 5_000)))

    def check(a, b, relations, multiples, condition, with_tie):
        first, second = t.rel(a, relations[0], 0), t.rel(b, relations[1], 0)
        if with_tie:
            first = t.any_of(first, t.all_of(t.rel(x, "==", 1), t.rel(b, "==", 0)))
        goal, facts = (
            t.rel(a * multiples[0] + b * multiples[1], relations[2], 0),
            t.all_of(condition, first, second),
        )
        if _established(goal, facts):
            for point in _some_points(goal, facts):
                if ORACLE.outcome(facts, point) == "true":
                    assert ORACLE.outcome(goal, point) != "false", (goal, facts, point)
                    yield

    multiples = st.sampled_from([t.ONE, t.ONE, t.num(2), t.ZERO, -t.ONE, x, x**2])
    triples, pairs = st.tuples(*[_relations] * 3), st.tuples(multiples, multiples)
    run(examples, check, _sides, _sides, triples, pairs, conditions, st.booleans())


@both_lengths(120, 8_000)
def test_a_certain_failure_is_one(examples):
    def check(claim, condition, number):
        for point in _some_points(claim, condition)[number::10]:
            if certainly_fails(
                claim, condition, {variable: t.num(value) for variable, value in point.items()}
            ):
                assert ORACLE.outcome(condition, point) in ("true", "unsure"), (condition, point)
                assert ORACLE.outcome(claim, point) != "true", (claim, point)
                yield

    run(examples, check, claims(), conditions, st.integers(0, 3))


@pytest.mark.parametrize(
    ("goal", "facts", "follows"),
    [
        ("x/x == 1", "x != 0", True),
        ("x*(1/x) == 1", "x >= 0", False),
        ("sqrt(x^2) == x", "x >= 0", True),
        ("sqrt(x^2) == x", "x <= 1", False),
        ("log(x*y) == log(x) + log(y)", "x > 0 and y > 0", True),
        ("log(x*y) == log(x) + log(y)", "x*y > 0", False),
        ("2*x*y <= x^2 + y^2", "x <= 1", True),
        ("2*x*y < x^2 + y^2", "x <= 1", False),
        ("[x >= 1] <= x", "x >= 0", True),
        ("[x >= 1] <= x", "x >= -1", False),
        ("x^2 - 6*x + 9 >= 0", "y > 0", True),
        ("x^2 - 6*x + 9 > 0", "x <= 3", False),
        ("x^4 - 3*x + 3 > 0", "y > 0", True),
        ("x^4 - 3*x + 2 > 0", "y > 0", False),
        ("x*y + 1 - x > 0", "0 <= x and x <= 1 and y > 0", True),
        ("x*y + 1 - x > 0", "0 <= x and x <= 1 and y >= 0", False),
        ("sqrt(14*x*y) <= (14*x + y)/2", "x > 0 and y > 0", True),
        ("sqrt(14*x*y) < (14*x + y)/2", "x > 0 and y > 0", False),
        ("sqrt(15*x*y) <= (14*x + y)/2", "x > 0 and y > 0", False),
        ("x*y - 3*x^2 - y^2 < n^2 + 1", "n > 0", True),
        ("4*x*y - 3*x^2 - y^2 < n^2 + 1", "n > 0", False),
        ("n >= 1", "n > 0", True),
        ("x >= 1", "x > 0", False),
        ("sum(1, j, 1, n) == n", "n >= 0", True),
        ("sum(1, j, 1, n) == n", "n >= -1", False),
    ],
)
def test_a_law_is_used_only_under_its_side_condition(goal, facts, follows):
    assert _established(parse_formula(goal, ["n"]), parse_formula(facts, ["n"])) is follows


@pytest.mark.parametrize(("bound", "holds"), [("1214/1000", True), ("1213/1000", False)])
def test_an_enclosure_is_confirmed_only_if_it_holds_all_over_its_box(bound, holds):
    sides = t.rel(x, ">=", 0), t.rel(x, "<=", 50)
    assert _established(parse_formula(f"x*exp(-x^2/8) < {bound}"), *sides, kind="enclosure") is holds


@pytest.mark.parametrize(
    ("formula", "point"),
    [
        ("log(1 + exp(-x)) > 0", 5_000),
        ("exp(x) - 1 >= x", Fraction(1, 10**700)),
        ("floor(3*x) >= 1", Fraction(1, 3)),
        ("integral(exp(-(t - x)^2), t, 0, oo) > 1", 1_000),
        ("sum(1/(j*log(j)^2), j, 2, oo) > x", 2),
    ],
)
def test_what_only_rounding_or_quadrature_makes_false_is_not_certain(formula, point):
    assert not certainly_fails(parse_formula(formula), t.TRUE, {x: t.num(point)})


@pytest.mark.parametrize(("body", "limit"), [("erfc(1/x)", 0), ("sin(x)/x", 1), ("x*log(x)", 0)])
def test_limits_at_0_from_above(body, limit):
    assert calculus.limit(t.function([x], parse_term(body)), Facts()) is t.num(limit)
