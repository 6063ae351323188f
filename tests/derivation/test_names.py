"""A name resolves once: nothing is captured, declared twice, or declared by being mentioned."""

import pytest

from knnproof import InputError

COIN = "source w\nreal Z on w in [0, 1]\n"
INDEX = "integer m >= 1\nindex i in 1..m as avg\nreal Z on i in [0, 1]\n"
SQUARE = "real t\nlet g = t^2\n"
REFUSED = {
    "under a sum": (SQUARE + "claim c: sum(g, t, 1, 2) == 5", "g depends on an outer t"),
    "under forall": (SQUARE + "claim c: forall(t: g == t^2)", "g depends on an outer t"),
    "under exists": (SQUARE + "claim c: exists(t: g == 4)", "g depends on an outer t"),
    "under a parameter": (SQUARE + "claim c(t): g == t^2", "g depends on an outer t"),
    "under a hypothesis's parameter": (SQUARE + "assume h(t): g >= t", "g depends on an outer t"),
    "under an argument": (SQUARE + "let f(t) = 2*g", "g depends on an outer t"),
    "under an arrow": (SQUARE + "let f = t -> 2*g", "g depends on an outer t"),
    "at two removes": (
        SQUARE + "let h = g + 1\nclaim c: integral(h, t, 0, 1) > 1",
        "h depends on an outer t",
    ),
    "an abbreviation hidden": (SQUARE + "let h = g^2\nclaim c: integral(h, g, 0, 1) > 0", "an outer g"),
    "a constant hidden": ("let h = 2*pi\nclaim c: integral(h, pi, 0, 1) == 1", "an outer pi"),
    "a function hidden": ("real f(real)\nlet h = f(0)\nclaim c(f(real)): h == f(0)", "an outer f"),
    "an index under its average": (INDEX + "claim c: sum(avg(i), i, 1, 2) == 3", "avg depends on an outer i"),
    "an index under an argument": (INDEX + "let f(i) = Z", "Z depends on an outer i"),
    "a parameter's own index": ("claim c(index i, Z on i): sum(Z, i, 1, 2) == 2*Z", "an outer i"),
    "a source under a parameter": (COIN + "claim c(source w): mean(Z, w) == Z", "Z depends on an outer w"),
    "an index under exists": (INDEX + "claim c: exists(integer i: i > m)", "is an index or a source"),
    "a variable twice": ("real x > 1\nreal x > 0", "already declared, on line 2"),
    "a source twice": ("source w, w", "already declared"),
    "an integer by mention": ("integer n >= 2*c", "c is not declared"),
    "an integer as a bound": ("integer n >= eps", "unclear whether both"),
    "only mentions": ("real x + y > 0", "declares no variable"),
    "one on for two symbols": ("source w\nreal X(integer), Y(integer) on w", "whether X depends on w"),
    "one on for two events": ("source w\npredicate A, B on w", "whether A depends on w"),
    "one on for two parameters": ("claim c(source w, A, B on w): 1 > 0", "whether A depends on w"),
    "a symbol named like a form": ("real mean(real)", "built in"),
    "one on for two events as parameters": (
        "claim c(source w, predicate A, predicate B on w): 1 > 0",
        "whether A",
    ),
    "a constant in a random symbol's place": (COIN + "claim c(Z): E(Z^2) == E(Z)^2", "hides a random Z"),
    "a variable that an equation ties": (
        "real x, y\nassume y == x^2\nclaim c: integral(y, x, 0, 1) > 0",
        "an outer x",
    ),
    "a constant declared": ("real e > 0", "e is built in"),
    "two values in a model": ("real x\nmodel m:\n  x = 1\n  x = 2", "two values"),
    "two letters": ("real ε, ϵ", "one name"),
    "a look-alike": ("real x, \N{CYRILLIC SMALL LETTER HA}", "one name"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_has_two_readings_is_refused(checked, case):
    text, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause):
        checked(f"{text}\nclaim last: 1 > 0")


@pytest.mark.parametrize(
    "text",
    [
        "real t\nlet g(t) = t^2\nclaim c: integral(g(t), t, 0, 1) == 1/3",
        "real t > 0\nlet f(u) = integral(u*t, t, 0, 1)\nclaim c: f(t) == t/2",
        "real 0 < p < 1\nclaim c(p) if p > 1: p^2 > p",
        INDEX + "claim c: sum(i, i, 1, 3) == 6",
        "use knn\nlet phi(x) = x^2\nclaim c: phi(3) == 9",
        "real x, y, x < y\nclaim c: x <= y",
        "integer k <= n\nclaim c: k < n + 1/2",
        "source w\nreal c, Z on w in [0, 1]\nclaim a: E(c*Z) == c*E(Z)",
        "integer 1 <= k <= n\nclaim c: n > 0",
        "source w\nreal Z on w in [0, 1], c\nclaim c: E(c*Z) == c*E(Z)",
        "claim c(source w, real c, Z on w) if bounded(Z, w): mean(c*Z, w) == c*mean(Z, w)",
        "real α > 0\nclaim c: alpha + 𝛼 > 0",
    ],
)
def test_what_has_one_reading_is_proved(checked, text):
    assert checked(text).status == "proved"


def test_two_files_share_a_name_only_if_they_declare_it_alike(checked):
    one, other = "integer n >= 1\nindex i in 1..n", "integer m >= 1\nindex i in 1..m"
    assert checked("use one, other\nclaim c: n >= 1", one=one, other=one).status == "proved"
    with pytest.raises(InputError, match="i is already declared, on line 3 of"):
        checked("use one, other\nclaim c: n == m", one=one, other=other)


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("real a, b > 0\nclaim c: a*b > 0", "a > 0"),
        ("real M > 0, -M <= x, y <= M\nclaim c: x - y <= 2*M", "x <= M, -M <= y"),
        ("real 0 < p, q < 1\nclaim c: p*q < 1", "p < 1, 0 < q"),
        ("real x > 0\nclaim c(x): x + 1 > 1", "at x = -1, unless x > 0"),
        (INDEX + "claim c(integer i): i <= m", "i <= m"),
        ("real x\nclaim c: x > 0\nassume x > 1", "x > 1"),
    ],
)
def test_a_counterexample_must_meet_what_may_also_be_meant(checked, text, meant):
    [step] = checked(text).steps
    assert step.status == "undecided"
    assert meant in step.reason


@pytest.mark.parametrize(
    "text",
    [
        "real x, c > 0\nrefute r: c*x >= 0",
        "real x, c > 0\nclaim a: exp(c*x)\n  >= 1 + c*x\n  printed >= 1",
        "real x > 0\nrefute r(x): x >= 0 with x = -1",
        "real x, 0 < p < 1\nclaim a: x < 1",
        "real a, b > a\nclaim c: a > 0",
    ],
)
def test_the_wider_reading_is_not_held_against_a_writer_who_cannot_mean_it(checked, text):
    assert checked(text).steps[-1].status == "refuted"


def test_two_used_files_may_each_bound_a_variable(checked):
    assert (
        checked("use one, other\nclaim c: 1 < n < 5", one="integer n > 1", other="integer n < 5").status
        == "proved"
    )


def test_a_line_that_is_false_on_both_readings_is_refuted(checked):
    [step] = checked("real a, b > 0\nclaim c: a*b > 1").steps
    assert step.status == "refuted"
    assert min(step.verdict.witness.values()) > 0


def test_the_witness_of_a_parameter_is_not_that_of_the_name_which_it_hides(checked):
    [step] = checked("real x > 0, y > 0\nclaim c(x): y > x").steps
    assert step.verdict.witness["y"] <= step.verdict.witness["x"]
    assert step.verdict.conditions == ["x' > 0", "y > 0"]
