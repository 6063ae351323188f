"""A bug in the kernel makes a false line pass it. SymPy or mpmath must then stop the run."""

import json
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import pytest

import knnproof
from knnproof.errors import InternalError
from knnproof.kernel import intervals
from knnproof.search.engine import sampling
from tests.crosscheck import planted


def test_each_bug_passes_the_kernel_alone_and_is_stopped_with_exit_code_4():
    ran = subprocess.run([sys.executable, planted.__file__, "--json"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    rows = json.loads(ran.stdout)
    assert Counter(row["part"] for row in rows) == {"derivative": 8, "normal form": 13, "enclosure": 9}
    assert [row["name"] for row in rows if row["kernel"] != 0] == []
    missed = {check: [row["name"] for row in rows if row[check] != 4] for check in ("SymPy", "mpmath")}
    assert missed == {
        "SymPy": ["a square is never 0", "the same, under a mean"],
        "mpmath": ["erfc is slightly steep"],
    }


def test_without_the_bugs_no_line_is_proved_and_nothing_objects(checked):
    lines = (f"claim c{n}{bug.line.removeprefix('c')}" for n, bug in enumerate(planted.BUGS))
    statuses = Counter(claim.status for claim in checked("\n".join(lines)).claims)
    assert statuses.keys() == {"refuted", "undecided"}


def test_prove_gives_no_verdict_either(monkeypatch):
    # No other test uses this number, so no cache holds its enclosure, or keeps the wrong one for long.
    monkeypatch.setitem(intervals.OPERATIONS, "erfc", lambda _: intervals.exactly(Fraction(1, 100)))
    monkeypatch.setattr(sampling, "seen_false", lambda goal: False)
    with pytest.raises(InternalError, match=r"the kernel says proved, but mpmath finds that it fails"):
        knnproof.prove("erfc(1001/1000) < 1/10")


def test_a_false_accusation_is_stopped_too(monkeypatch, checked):
    monkeypatch.setitem(intervals.OPERATIONS, "erfc", lambda _: intervals.exactly(Fraction(1, 100)))
    with pytest.raises(
        InternalError, match=r"the kernel says refuted, but mpmath finds that the counterexample"
    ):
        checked("refute c(x) if 1 < x < 11/10: erfc(x) > 1/10  with x = 1002/1000")
