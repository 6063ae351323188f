"""Each shipped bound against its own left side, on models that meet its hypotheses, and planted errors."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from knnproof import load_model, strategies
from knnproof.bounds.knn_results import RESULTS, apply_to, checked_bounds, proved_bound
from knnproof.bounds.numerical_bound import NUMERICAL
from knnproof.bounds.statements import shipped_document
from knnproof.kernel import terms
from knnproof.models.conditions import model_conditions

IDS = list(RESULTS)
HUNT = settings(strategies.thorough, phases=["generate"], report_multiple_bugs=False)
conditions = cache(model_conditions)


@pytest.fixture(scope="module")
def bounds():
    return {bound.id: bound for bound in checked_bounds(*IDS)}


def cases_for(bound, named, max_n):
    """Those of the named models that the bound applies to, and finite ones if it applies to `three-point`."""

    def applies(model):
        return not apply_to(bound, model, conditions(model)).refusal

    if not applies(load_model("three-point")):
        return strategies.cases(named.filter(applies), max_n)
    finite = strategies.finite_models(max_d=1 if "discrete" in bound.hypotheses else 2)
    return strategies.cases((finite | named).filter(applies), max_n // 10)


def check(bound, profile, named, max_n, factor=1):
    @profile
    @given(cases_for(bound, named, max_n))
    def holds(case):
        values = {**apply_to(bound, case.model, conditions(case.model)).values, "n": case.n, "k": case.k}
        assume(bound.unmet(values) is None)
        strategies.assert_bound(case, factor * bound.value(values), RESULTS[bound.id])

    holds()


@pytest.mark.parametrize("result", IDS)
def test_the_left_side_is_the_quantity_it_is_compared_with(bounds, result):
    names = shipped_document("knn-rates/setting").scope.names
    assert bounds[result].left is names[RESULTS[result].replace("l2", "L2")].term


def test_no_bound_rests_on_a_citation(bounds):
    assert {bound.status for bound in bounds.values()} == {"proved"}
    assert proved_bound(NUMERICAL) == bounds[NUMERICAL]


@pytest.mark.parametrize(
    "name", ["theorem-1-sharp", "theorem-1-numerical", "proposition-4-sharp", "theorem-6-sharp"]
)
def test_a_sharper_bound_asks_no_more_than_the_papers(bounds, name):
    sharper, papers = bounds[f"knn-rates/{name}"], bounds[f"knn-rates/{name.rpartition('-')[0]}"]
    assert set(sharper.hypotheses) <= set(papers.hypotheses)
    on_parameters = {c for c in sharper.conditions if c.free <= {*sharper.variables.values()}}
    assert on_parameters == set(papers.conditions)


@pytest.mark.parametrize("result", IDS)
def test_the_bound_holds(bounds, result):
    check(bounds[result], settings(strategies.quick, max_examples=6), strategies.named_models(), 1000)


@pytest.mark.slow
@pytest.mark.parametrize("result", IDS)
def test_the_bound_holds_thoroughly(bounds, result):
    check(
        bounds[result],
        settings(strategies.thorough, max_examples=100),
        strategies.named_models(()),
        30_000,
    )


def without_bias(bound):
    """As if the sample were endless."""
    return terms.substitute(bound.right, {bound.variables["n"]: terms.num(10**30)})


def squared_rate(bound):
    k = bound.variables["k"]
    return terms.substitute(bound.right, {k: k * k, bound.variables["n"]: k * bound.variables["n"] ** 2})


@pytest.mark.parametrize(
    ("result", "plant"),
    [
        ("theorem-1", without_bias),
        ("theorem-1", lambda bound: bound.right / 1000),
        ("theorem-1-sharp", without_bias),
        ("theorem-1-sharp", lambda bound: bound.right / 20),
        ("proposition-4-sharp", lambda bound: bound.right / 10),
        ("theorem-6-sharp", without_bias),
        ("theorem-6-sharp", lambda bound: bound.right * 2 / 3),
        ("theorem-5", squared_rate),
        ("proposition-4", lambda bound: bound.right / 50),
        ("theorem-6", without_bias),
        ("theorem-6", lambda bound: bound.right / 4),
        ("lemma-2", lambda bound: bound.right / 50),
        ("lemma-3", without_bias),
    ],
)
def test_a_planted_wrong_bound_is_caught(result, plant):
    bound = proved_bound(result)
    with pytest.raises(AssertionError, match="above the bound"):
        check(replace(bound, right=plant(bound)), HUNT, st.just(load_model("uniform")), 2000)


def test_half_of_the_numerical_bound_is_caught(bounds):
    with pytest.raises(AssertionError, match="above the bound"):
        check(bounds[NUMERICAL], HUNT, st.just(load_model("uniform")), 2000, factor=0.5)


@strategies.quick
@given(strategies.cases(strategies.finite_models(), max_n=30))
def test_a_bound_that_is_met_with_equality_passes_and_a_hair_less_fails(case):
    truth = case.at_least("l2")
    strategies.assert_bound(case, truth, "l2")
    with pytest.raises(AssertionError):
        strategies.assert_bound(case, truth - Fraction(1, 10**40), "l2")
