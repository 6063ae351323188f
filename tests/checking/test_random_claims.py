"""Random claims: what is proved holds at every point tried, every witness is one, and no check objects."""

import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from knnproof.checking import verdicts
from knnproof.crosscheck.evidence import gather
from knnproof.derivation.parser import parse_term
from knnproof.derivation.shelves import axioms
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined
from knnproof.kernel.questions import Question
from knnproof.search.attempts import Searcher
from knnproof.search.engine.shapes import is_plain
from knnproof.search.tasks import Task
from tests.oracle import Oracle
from tests.random_terms import conditions, grid, seeded, terms, x, y

ORACLE = Oracle()
#: Laws that hold on part of the line, so that a claim made from one is true or only just false.
LAWS = [
    tuple(map(parse_term, law.split(" ~ ")))
    for law in (
        *("log(1 + x) ~ x", "1 + x ~ exp(x)", "sqrt(x^2) ~ x", "log(x*y) ~ log(x) + log(y)", "x*y/x ~ y"),
        *("2*x*y ~ x^2 + y^2", "sin(x) ~ x", "x^2 ~ x", "(x^y)^2 ~ x^(2*y)", "(x^2)^y ~ x^(2*y)", "x^y ~ 0"),
        *("floor(x) + floor(y) ~ floor(x + y)", "abs(x + y) ~ abs(x) + abs(y)", "Gamma(x + 1) ~ x*Gamma(x)"),
        *("sqrt(x + y) ~ sqrt(x) + sqrt(y)", "(1 + x)^y ~ 1 + x*y", "x + 1/x ~ 2", "atan(x) ~ tanh(x)"),
        *("cosh(x) ~ exp(x^2/2)", "erfc(x) ~ exp(-x^2)", "min(x, y)*max(x, y) ~ x*y", "exp(y*log(x)) ~ x^y"),
    )
]


@st.composite
def claims(draw):
    if draw(st.booleans()):
        sides = [draw(terms(2)), draw(terms(2))]
    else:
        values = {x: draw(terms(1)), y: draw(terms(1))}
        sides = [t.substitute(side, values) for side in draw(st.sampled_from(LAWS))]
    return t.rel(sides[0], draw(st.sampled_from(["<=", "<=", ">=", "<", ">", "==", "!="])), sides[1])


def judged(claim, condition, turns):
    """The verdict's status, with `?` where the digits cannot confirm it."""
    question = Question(claim, condition)
    searcher = Searcher(Task(question))
    certificate = next(searcher.certificates(turns), None)
    if certificate is None:
        return "undecided"
    verdict = verdicts.judged(question, certificate, axioms())
    assert not gather(searcher, certificate, 60).objection, (claim, condition)
    if verdict.status == "proved":
        points = grid(claim, condition)
        points = random.Random(0).sample(points, min(len(points), 120))
        found = {ORACLE.outcome(claim, p) for p in points if ORACLE.outcome(condition, p) == "true"}
        assert found <= {"true", "unsure"}, (claim, condition)
        return "proved" if "true" in found else "proved?"
    assert verdict.status != "undecided", verdict.reason
    point = {v: verdict.witness[v.name] for v in claim.free | condition.free}
    assert all(v.op == "var" or value.denominator == 1 for v, value in point.items())
    assert ORACLE.outcome(condition, point) in ("true", "unsure"), (claim, condition, point)
    found = ORACLE.outcome(claim, point)
    assert found in ("false" if verdict.status == "refuted" else "undefined", "unsure"), (claim, point)
    return verdict.status + "?" * (found == "unsure")


@pytest.mark.parametrize(("examples", "turns"), [(60, 1), pytest.param(1_500, 2, marks=pytest.mark.slow)])
def test_no_verdict_contradicts_mpmath(examples, turns):
    counts = Counter()

    @seeded(examples)
    @given(claims(), conditions, st.sampled_from([True, True, False]))
    def each(claim, condition, where_defined):
        if where_defined:  # Otherwise most random claims would merely be undefined somewhere.
            needs = [part for part in t.conjuncts(defined(claim)) if part.free and is_plain(part)]
            condition = t.all_of(condition, *needs)
        counts[judged(claim, condition, turns)] += 1

    each()
    print(f"\nclaims: {dict(counts)}")
    assert counts.keys() >= {"proved", "refuted", "undefined"}
