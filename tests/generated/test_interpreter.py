"""The interpreter itself, on claims whose truth is known."""

import pytest

from tests.generated.failures import failure
from tests.generated.generator import MAIN, generate
from tests.generated.reading import read

INDEXED = "integer m >= 1; source w; index i in 1..m as avg; real Z on i, w in [0, 1]"
TWO_SOURCES = "source v, w; real Y on v in [0, 1], Z on w in [0, 1]"

TRUE = [
    "real t; let g = t^2; claim c: integral(g, t, 0, 1) == 1/3",
    "real x; claim c: integral(x^3, x, 1, x) == (x^4 - 1)/4",
    "real u; let G(t) = sum(t*u, u, 1, 2); claim c: G(u) == 3*u",
    "real x; claim c: -x^2 <= 0",
    "real x > 0; claim c: x/x == 1",
    "real x; assume h(t): x + t > 1 if t > 1; claim c: x >= 0 by h",
    "claim c: forall(integer t: t > 0 => t >= 1)",
    "claim c: exists(t: 7*t == 100)",
    f"{INDEXED}; claim c: sum(Z, i, 1, m) == m*avg(Z)",
    f"{INDEXED}; claim c: forall(i: i > 0 => i >= 1)",
    f"{TWO_SOURCES}; claim c: E(Y*Z) == E(Y)*E(Z)",
    f"{TWO_SOURCES}; claim c: E(Z given w) == Z",
]
FALSE = [
    "real t; let g = t^2; claim c: integral(g, t, 0, 1)^2 == integral(g^2, t, 0, 1)",
    "real x; claim c: x/x == 1",
    "real x > 0; claim c(x): x > 0",
    "real a, b > 0; claim c: a > 0",
    "real x; assume h: x >= 1; claim c: x >= 1",
    "real x; assume h(t): x + t > 1 if t > 1; claim c: x > 0 by h",
    "claim c: forall(t: t > 0 => t >= 1)",
    "integer n >= 2*eps; assume eps > 0; claim c: eps >= 1",
    "integer n >= 1, m >= 1; index i in 1..n; index i in 1..m; claim c: n == m",
    "source w; real A, B on w in [0, 1]; claim c: E(A*B) == E(A)*E(B)",
    f"{INDEXED}; claim c: sum(Z, i, 1, m)^2 == m*sum(Z^2, i, 1, m)",
    f"{INDEXED}; claim c: forall(integer i: i <= m)",
    f"{INDEXED}; claim c: exists(i: i > m)",
    f"{TWO_SOURCES}; claim c(w): E(Z^2) == E(Z)^2",
]


def fails(statements):
    (claim,) = read({MAIN: "\n".join(["```chain", *statements.split("; "), "```"])}, MAIN)
    (line,) = claim.lines
    return failure(line.formula, claim.hypotheses + [entry.formula for entry in line.hinted]) is not None


@pytest.mark.parametrize("statements", TRUE)
def test_no_failure_is_found_in_a_true_claim(statements):
    assert not fails(statements)


@pytest.mark.parametrize("statements", FALSE)
def test_a_false_claim_fails(statements):
    assert fails(statements)


def test_a_chain_goes_on_from_its_own_line_and_not_from_the_printed_one():
    text = "```chain\nreal x\nclaim c: x\n  < x + 1\n  printed < x + 5\n  note: so\n  <= x + 2\n  <= x\n```"
    (claim,) = read({MAIN: text}, MAIN)
    found = [(line.numbers, line.printed, failure(line.formula, []) is None) for line in claim.lines]
    assert found == [([4], False, True), ([5], True, True), ([7], False, True), ([8], False, False)]
    assert failure(claim.ends, []) is not None


def test_every_generated_file_is_read_and_has_a_claim():
    assert all(read(generate(seed), MAIN) for seed in range(1000))
