"""Terms that a tactic cannot use make it give up. It neither crashes nor builds a term with no meaning."""

import sys
from pathlib import Path

import pytest

import knnproof
from knnproof import search
from knnproof.kernel import terms as t

DECLARATIONS = """\
real K(real) in [0, 1], a(integer) in [0, 1], h(point) in [0, 1], b > 0
point X(real)
predicate good(real)
integer m >= 1
source w
index i in 1..m as avg
predicate hit on i, w
"""
TAKE_NUMBERS = {"add", "mul", "div", "pow", *t.FUNCTIONS, *t.RELATIONS}


def fits(op, args):
    if op in TAKE_NUMBERS:
        return all(arg.kind == "real" and not t.is_infinite(arg) for arg in args)
    return op != "ind" or args[0].kind == "formula"


def status_of(claim, folder):
    file = folder / "case.md"
    file.write_text(f"```chain\n{DECLARATIONS}claim c: {claim}\n```\n")
    [result] = knnproof.check(file).results
    return result.status


@pytest.fixture(autouse=True)
def tactics_build_only_meaningful_terms(monkeypatch):
    build, folder = t.Term.__new__, Path(search.__file__).parent
    tactics = (str(folder / "scalar"), str(folder / "engine"))

    def checked(cls, op, args=(), value=None):
        if not fits(op, args):
            caller = sys._getframe(1)
            while Path(caller.f_code.co_filename).name in ("terms.py", "analysis.py"):
                caller = caller.f_back
            if caller.f_code.co_filename.startswith(tactics):
                pytest.fail(f"{caller.f_code.co_name} builds {op} of {args}")
        return build(cls, op, args, value)

    monkeypatch.setattr(t.Term, "__new__", checked)


@pytest.mark.parametrize(
    "claim",
    [
        "integral(K(u)*exp(-u), u, 0, oo) <= 1",
        "integral(h(X(u))*exp(-u), u, 0, oo) <= 1",
        "sum(a(j)/j^2, j, 1, oo) <= 2",
        "sum([good(j)]/j^2, j, 1, oo) <= 2",
        "diverges(integral(1 + K(u), u, -oo, 0))",
    ],
)
def test_true_claims_about_declared_symbols(claim, tmp_path):
    assert status_of(claim, tmp_path) in ("proved", "undecided")


def test_an_event_is_not_taken_for_a_number(tmp_path):
    assert status_of("independent([hit], i, w)", tmp_path) != "proved"


@pytest.mark.parametrize(
    "claim",
    [
        "sum(max(1/sqrt(t) - b, 0), t, 1, T) <= 1/b",
        "sum(min(1/t^2, b), t, 1, oo) <= 2",
        "sum([t > b]/t^2, t, 1, T) <= 2",
        "integral(integral(exp(-v), v, u, oo), u, 0, oo) == 1",
        "integral(max(u - b, 0)*exp(-u), u, 0, oo) == exp(-b)",
        "sum(1/t^3, t, 1, oo) <= 1.21 + b",
    ],
)
def test_true_claims_with_pieces_and_infinite_ranges(claim):
    assert knnproof.prove(claim, ["b > 0", "T >= 1"], "T", timeout=5).status in ("proved", "undecided")
