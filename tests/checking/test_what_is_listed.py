"""A result says all that it rests on, and shows the values of its own witness."""

import pytest

from knnproof import InputError

GROWING = "use knn\nreal C > 0\n"


@pytest.mark.parametrize(
    ("other", "status"), [("claim big: x > 5", "undecided"), ("cite big: x > 5", "cited")]
)
def test_a_printed_line_is_not_proved_from_what_is_not(checked, other, status):
    result = checked("use other\nclaim c: x\n  < x + 1\n  printed > 4  by big", other=f"real x\n{other}")
    assert [step.status for step in result.steps] != ["proved", "proved"]
    assert result.steps[1].status in (status, "refuted")
    assert result.exit_code != 1


def test_the_sides_are_those_at_the_witness_that_was_given(checked):
    [step] = checked("real x\nrefute r: x^2 <= 1 with x = 3").steps
    assert (step.verdict.witness, step.evidence.sides) == ({"x": 3}, (9, 1))


def test_a_witness_that_is_given_may_meet_the_hypotheses(checked):
    text = "real x > 0, y > 1\nassume small: x < 5\nrefute r: x^2 <= 1 with x = {}"
    assert checked(text.format(3)).steps[0].verdict.witness == {"x": 3}
    assert checked(text.format(6)).steps[0].reason == "the values given do not meet x < 5"


def test_infinity_is_no_witness(checked):
    with pytest.raises(InputError, match="oo can only be a limit"):
        checked("refute r: forall(T: integral(exp(-s), s, 0, T) < 1) with T = oo")


def test_the_length_of_an_index_is_a_hypothesis(checked):
    result = checked("integer m\nindex i in 1..m\nclaim c: m > 0")
    assert (result.status, result.rests_on) == ("proved", ("hypothesis: integer m", "hypothesis: m >= 1"))


def test_a_witness_meets_the_hypotheses_on_other_variables_too(checked):
    [step] = checked("real y > 7, x\nclaim c: x^2 > 0").steps
    assert step.verdict.witness == {"x": 0}
    assert {str(name): value.value > 7 for name, value in step.verdict.certificate.witness.items()}["y"]


def test_hypotheses_that_no_witness_meets_refute_nothing(checked):
    [step] = checked("real x\ninteger a >= 1, b >= 1, c >= 1\nassume a^3 + b^3 == c^3\nclaim f: x >= 0").steps
    assert step.status == "undecided"


def test_hypotheses_that_only_a_model_could_meet_are_named(checked):
    [step] = checked("source w\nreal Z on w\nassume E(exp(Z)) == 5\nreal x\nclaim c: x >= 0").steps
    assert step.status == "refuted"
    assert step.reason == "the hypotheses on Z, w do not bear on this line, and are taken to hold"


def test_a_chain_whose_links_have_no_value_may_have_ends_that_do(checked):
    [claim] = checked("claim c: 1\n  = 1/0\n  = 1").claims
    assert (claim.status, [step.status for step in claim.steps]) == ("undecided", ["undefined", "undefined"])


def test_a_later_hypothesis_may_not_make_a_constant_grow(checked):
    with pytest.raises(InputError, match="may grow"):
        checked(GROWING + "claim c: 1/C\n  <= O(1) with 1/C\nassume C == 1/n")


def test_what_a_constant_does_not_depend_on_is_a_hypothesis(checked):
    result = checked(GROWING + "assume k >= C\nclaim c: C/k\n  <= O(1/k) with C")
    assert result.status == "proved"
    assert "hypothesis: C does not depend on k or n" in result.rests_on


@pytest.mark.parametrize(
    "hypothesis",
    ["k == n^2/C", "k >= n*log(n)/C", "avg(i) <= C", "C*E(Uk) >= 1", "big: C*k >= n^2", "C^2 >= n"],
)
def test_a_constant_that_a_hypothesis_makes_grow_is_refused(checked, hypothesis):
    with pytest.raises(InputError, match="may grow"):
        checked(f"{GROWING}assume {hypothesis}\nclaim c: C\n  <= O(1) with C")


@pytest.mark.parametrize(
    "hypothesis", ["k >= C*log(n)", "k == ceil(C*sqrt(n))", "k == floor(n/C)", "n >= C*k"]
)
def test_a_constant_that_can_stay_is_accepted(checked, hypothesis):
    assert checked(f"{GROWING}assume {hypothesis}\nclaim c: C\n  <= O(1) with C").status == "proved"
