"""The conventions of the rule, and classifiers that break them, which the exported checks must catch."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings

from knnproof import FiniteModel, InputError, exact_risk, load_model, simulate_risk, strategies, vote
from knnproof.strategies import Case


def by_sorting(X, y, queries, k, draw=-1, closed=False):
    squares = ((queries[:, None] - X) ** 2).sum(axis=2)
    sums = y[np.argsort(squares, axis=1, kind="stable")[:, :k]].sum(axis=1)
    if closed:
        sums = ((squares <= np.sort(squares, axis=1)[:, k - 1, None]) * y).sum(axis=1)
    return np.where(sums == 0, draw, np.sign(sums))


WRONG = {
    "a drawn vote is +1": lambda X, y, queries, k: by_sorting(X, y, queries, k, draw=1),
    "every tied point votes": lambda X, y, queries, k: by_sorting(X, y, queries, k, closed=True),
    "one neighbour too few": lambda X, y, queries, k: by_sorting(X, y, queries, max(1, k - 1)),
    "ties go to the higher index": lambda X, y, queries, k: by_sorting(X[::-1], y[::-1], queries, k),
}
TELLING = Case(FiniteModel([1, 2], ["4/5", "1/5"], ["3/5", "1/2"]), 12, 2)


def agreement_with(classifier):
    @settings(strategies.quick, max_examples=60, phases=["generate"])
    @given(strategies.datasets())
    def check(dataset):
        assert np.array_equal(vote(*dataset), classifier(*dataset))

    return check


def test_the_vote_is_the_definition():
    agreement_with(by_sorting)()


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_classifier_is_caught_on_a_dataset(name):
    with pytest.raises(AssertionError):
        agreement_with(WRONG[name])()


@pytest.mark.parametrize("case", [TELLING, Case(load_model("uniform"), 10, 4)])
def test_the_vote_has_the_exact_risk(case):
    strategies.assert_has_knn_risk(vote, case, samples=2000)


@pytest.mark.parametrize("name", list(WRONG)[:3])  # The order of tied points does not change the risk.
def test_a_wrong_classifier_is_caught_by_its_risk(name):
    with pytest.raises(AssertionError, match="should be"):
        strategies.assert_has_knn_risk(WRONG[name], TELLING)


def test_a_classifier_must_answer_in_signs():
    with pytest.raises(InputError, match="each \\+1 or -1"):
        strategies.assert_has_knn_risk(lambda *dataset: (vote(*dataset) + 1) // 2, TELLING)


@strategies.quick
@given(strategies.cases(strategies.finite_models(), max_n=40))
def test_only_an_even_k_tells_the_two_labels_apart(case):
    model = case.model
    mirror = FiniteModel(model.points, model.masses, [-value for value in model.values])
    risk, mirrored = exact_risk(model, case.n, case.k), exact_risk(mirror, case.n, case.k)
    assert risk.l2 == mirrored.l2
    assert risk.excess == mirrored.excess or case.k % 2 == 0


def test_a_drawn_vote_costs_only_where_d_is_positive():
    risks = [exact_risk(FiniteModel([0], [1], [D]), 2, 2).excess for D in ("1/2", "-1/2")]
    assert risks == [(1 - Fraction(3, 4) ** 2) / 2, Fraction(1, 4) ** 2 / 2]


def test_where_d_is_zero_no_answer_is_wrong():
    silent = FiniteModel([0, 1], [0.5, 0.5], [0, 0])
    assert (exact_risk(silent, 6, 3).excess, exact_risk(silent, 6, 3).l2) == (0, Fraction(1, 3))
    # The one sample point is silent half of the time, and then its label is wrong for x = 1 half of the time.
    half = FiniteModel([0, 1], [0.5, 0.5], [0, 1])
    assert exact_risk(half, 1, 1).excess == Fraction(1, 8)
    risk = simulate_risk(half, 1, 1, rel_error=0.05)
    assert abs(risk.excess - 1 / 8) <= 8 * risk.excess_se


def test_a_bias_of_exactly_half_of_d_counts_in_i():
    risk = simulate_risk(FiniteModel([0, 1], [0.5, 0.5], [0.6, 0.3]), 1, 1, rel_error=0.02)
    assert abs(risk.I - (0.6 + 0.3) / 4) <= 8 * risk.I_se < 0.1
