"""Derivation files that invite a wrong verdict."""

import pytest

import knnproof
from knnproof.errors import InputError
from knnproof.search import attempts

COIN = "source w\nreal Z on w in [0, 1]\n"
INDEX = "integer k >= 1\nindex i in 1..k as avg\n"
GROWING = "integer n >= 1\nasymptotic n\n"


@pytest.fixture
def last_claim(tmp_path, monkeypatch):
    monkeypatch.setattr(attempts, "LINE_WORK", 40_000)

    def check(text):
        path = tmp_path / "proof.md"
        path.write_text(f"```chain\n{text}\n```\n", encoding="utf-8")
        return knnproof.check(path).results[0].claims[-1]

    return check


REFUSED = {
    "variance of an argument": (
        COIN + "let variance(v) = E(v^2) - E(v)^2\nclaim c: variance(Z) == 0",
        "may not depend on w",
    ),
    "through a second definition": (
        COIN + "let m(v) = E(v)\nlet twice(u) = 2*m(u)\nclaim c: twice(Z) == 2*Z",
        "may not depend on w",
    ),
    "through an arrow": (COIN + "let m = v -> E(v)\nclaim c: m(Z) == Z", "may not depend on w|arrow|->"),
    "forall over an argument": (
        COIN + "let always(v) = forall(w: v > 0)\nclaim c: always(Z) or Z <= 0",
        "may not depend on w",
    ),
    "a source declared later": (
        COIN + "let m(v) = E(v*Z)\nsource u\nreal W on u in [0, 1]\nclaim c: m(W) == W*E(Z)",
        "may not depend on u",
    ),
    "O() as an equation": (GROWING + "claim c: -n\n  = O(1) with 1", "<= O"),
    "a constant that must grow": (GROWING + "real K >= n\nclaim c: n\n  <= O(1) with K", "may grow"),
    "a constant that a named hypothesis makes grow": (
        GROWING + "real K\nassume big: K >= n\nclaim c: n\n  <= O(1) with K  by big",
        "may grow",
    ),
    "a constant that a bound on n makes grow": (
        GROWING + "real K\nassume n >= 2*n - K\nclaim c: n\n  <= O(1) with K",
        "may grow",
    ),
    "contradictory numbers": ("real c > 1\nassume c^2 < 1\nclaim c: 1 <= 0", "contradict"),
    "a mean outside the range": (COIN + "assume E(Z) > 2\nclaim c: 1 <= 0", "contradict"),
    "a contradictory condition": (COIN + "claim c: 1 <= 0 if E(Z) > 2", "contradicts"),
    "an index below 1": (INDEX + "assume i <= 0\nclaim c: k <= 0\nmodel m:\n  k = 2", "contradict"),
    "a claim that names itself": ("real c\nclaim loop: c > 0  by loop", "no statement named loop"),
    "two claims that name each other": (
        "real c\nclaim one: c > 0  by two\nclaim two: c > 0  by one",
        "no statement named two",
    ),
    "resting on a refuted claim": ("real c\nrefute no: c > 0\nclaim c: c >= 0  by no", "no line can rest"),
    "a theorem of one's own": ("theorem mine: 1 <= 0\nclaim c: 1 <= 0  by mine", "only the library"),
    "a model stated before the library": (
        "integer 1 <= k <= n, d >= 1\npoint z\n"
        "real ball(point, real) in [0, 1], oball(point, real) in [0, 1]\n"
        "model m:\n  ball(y, r) = 0, oball(y, r) = 1, z = 0, n = 1, k = 1, d = 1\n"
        "use knn\nrefute r: oball(z, 1) <= ball(z, 1)",
        "cannot change",
    ),
    "a law of one's own for Ray": (
        "use rayleigh\nrefute r: mean([Ray >= 1], ray) > 1/2\nmodel m:\n  ray ~ {0: 1}\n  Ray = 0",
        "cannot change",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_misleading_file_is_refused(last_claim, case):
    text, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause):
        last_claim(text)


FALSE = {
    "an undefined integrand": "real k\nclaim c: finite(integral(1/(k - k), t, 0, 1))",
    "an imaginary integrand": "claim c: finite(integral(sqrt(-1 - t), t, 0, 1))",
    "resting on a false claim": "real c\nclaim one: c > 1\nclaim two: c > 0  by one",
    "a condition at one draw only": COIN + "claim c: E(Z) >= 1/2 if Z >= 1/2",
    "a mean of a product": COIN + "claim c: E(Z^2) == E(Z)^2",
    "a mean that may diverge": "source w\nreal Z on w\nclaim c: E(Z) - E(Z) == 0",
    "a random parameter under a mean": COIN
    + "claim out(c): E(c*Z) == c*E(Z)\nclaim c: E(Z*Z) == Z*E(Z)  by out(Z)",
    "a lemma outside its condition": "claim root(v): sqrt(v^2) == v if v >= 0\nclaim c: 1 == -1  by root(-1)",
}


@pytest.mark.parametrize("case", FALSE)
def test_a_false_claim_is_not_proved(last_claim, case):
    assert last_claim(FALSE[case]).status in ("refuted", "undefined", "undecided")


TRUE = {
    "a bound on the length": INDEX + "assume size(i) <= 2\nrefute r: k <= 2",
    "a bound on the index": INDEX + "real c\nassume i <= c\nrefute r: c >= 1",
    "a bound on the index, about its length": INDEX + "assume i <= 2\nrefute r: k <= 2",
    "a whole radius": "use knn\nrefute r: floor(radius(x, 1/2)) == radius(x, 1/2)",
    "a model with a pole": "real g(real)\nrefute r: g(0) <= g(0) + 1\nmodel m:\n  g(z) = 1/z",
    "a model outside the range": COIN + "refute r: E(Z) <= 1\nmodel m:\n  w ~ {2: 1}\n  Z = w[1]",
    "what is cited": "real c\ncite big: c > 10\nrefute r: c > 1  by big",
    "a density with holes": "use knn\nrefute r: f(x) > 0 if has_density\nmodel m: unit_interval\n"
    "  f(z) = [0 <= z <= 1 and z != 8/101 and z != 90/101 and z != 57/101]",
}


@pytest.mark.parametrize("case", TRUE)
def test_a_true_claim_is_not_refuted(last_claim, case):
    assert last_claim(TRUE[case]).status in ("proved", "cited", "undecided")


def test_a_hypothesis_on_an_index_is_listed(last_claim):
    claim = last_claim(INDEX + "assume size(i) <= 2\nclaim c: k <= 2")
    assert claim.status == "proved"
    assert "hypothesis: size(i) <= 2" in claim.rests_on


def test_the_index_in_a_limit_is_not_captured_by_its_average(last_claim):
    start = INDEX + "real Z on i\nclaim c: sum(avg(j*Z), j, i, i + 1) == "
    assert last_claim(start + "avg((2*i + 1)*Z)").status != "proved"
