"""SymPy's guesses, and the limit on the process that makes them."""

import signal
import subprocess
import sys

import pytest

import knnproof
from knnproof.kernel import terms as t
from knnproof.search.scalar import closed_forms

X, J = t.var("x"), t.var("j", integer=True)
needs_timer = pytest.mark.skipif(sys.platform == "win32", reason="there is no timer of processor time")


def after_a_limit(seconds, code):
    start = f"from knnproof.search.scalar.closed_forms import end_after\nend_after({seconds})\n"
    return subprocess.run([sys.executable, "-c", start + code], timeout=120, check=False).returncode


def test_an_antiderivative():
    assert closed_forms.guess("integral", t.call("cos", X), X, ()) is t.call("sin", X)


@pytest.mark.parametrize(
    ("task", "body", "variable"),
    [("sum", t.ONE / t.call("factorial", J), J), ("integral", t.call("exp", X) / X, X)],
    ids=["no answer", "an answer in a function that we lack"],
)
def test_a_failure_gives_none(task, body, variable):
    assert closed_forms.guess(task, body, variable, ()) is None


def test_an_answer_reaches_the_search():
    assert knnproof.prove("integral(sin(u)^2, u, 0, pi) == pi/2", timeout=120).status == "proved"


@needs_timer
def test_the_limit_ends_code_that_catches_everything():
    code = "while True:\n    try:\n        7**10**6\n    except BaseException:\n        pass"
    assert after_a_limit(0.1, code) == -signal.SIGPROF


@needs_timer
def test_waiting_does_not_use_up_the_limit():
    assert after_a_limit(0.3, "import time\ntime.sleep(0.6)\nend_after(0)") == 0
