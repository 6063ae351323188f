"""knnproof's verdicts on generated files agree with a naive reading of their text."""

import copy
from collections import Counter
from fractions import Fraction
from types import SimpleNamespace

import pytest

from tests.generated import trial
from tests.generated.generator import MAIN, generate
from tests.generated.reading import read
from tests.generated.verdicts import faults

CHUNK = 1000


def assert_right_and_mostly_decided(seeds, folder):
    counts, wrong = trial.try_seeds(seeds, folder)
    print(f"\nseeds {seeds.start} to {seeds.stop - 1}: {dict(counts)}, wrong: {len(wrong)}")
    assert not wrong, f"{trial.summary(wrong)}\n{trial.listing(generate(min(wrong)))}"
    assert counts["accepted"] >= 0.4 * counts["files"]
    assert counts["steps"] >= 1.5 * counts["accepted"]
    assert counts["proved"] >= 0.45 * counts["steps"]
    assert counts["refuted"] >= 0.2 * counts["steps"]


def test_a_few_hundred_files(tmp_path):
    assert_right_and_mostly_decided(range(300), tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("chunk", range(100))
def test_a_hundred_thousand_files(chunk, tmp_path, monkeypatch):
    # Half of the time would go into the further turns of lines that stay undecided.
    monkeypatch.setattr("knnproof.search.attempts.LINE_TURNS", 1)
    assert_right_and_mostly_decided(range(chunk * CHUNK, (chunk + 1) * CHUNK), tmp_path)


def test_a_seed_always_gives_the_same_files():
    assert [generate(seed) for seed in range(50)] == [generate(seed) for seed in range(50)]


SAMPLE = {
    MAIN: """```chain
real x > 0
source w
real Z on w in [0, 1]
claim right: x + 1 > 1
claim wrong: x >= 1
claim spread: E(Z^2) == E(Z)^2
claim small: E(Z) <= 1
```
"""
}


@pytest.fixture(scope="module")
def sample_report(tmp_path_factory):
    """The sample's real report, as objects that a test can alter."""

    def step(real):
        verdict = SimpleNamespace(witness=real.verdict.witness, model=real.verdict.model)
        return SimpleNamespace(line=real.line, status=real.status, printed=real.printed, verdict=verdict)

    return {
        real.name: SimpleNamespace(
            name=real.name, line=real.line, status=real.status, steps=[step(one) for one in real.steps]
        )
        for real in trial.reported_claims(SAMPLE, tmp_path_factory.mktemp("sample"))
    }


def kinds(report):
    return [fault.kind for fault in faults(read(SAMPLE, MAIN), report.values())]


def test_the_sample_report_is_right(sample_report):
    assert [claim.status for claim in sample_report.values()] == ["proved", "refuted", "refuted", "proved"]
    assert kinds(sample_report) == []


@pytest.mark.parametrize(
    ("name", "status", "witness", "model", "kind"),
    [
        ("wrong", "proved", None, "", "proved but false"),
        ("wrong", "cited", None, "", "cited but false"),
        ("spread", "proved", None, "", "proved but false"),
        ("right", "refuted", {"x": Fraction(1)}, "", "line holds at its witness"),
        ("right", "undefined", {"x": Fraction(1)}, "", "line holds at its witness"),
        ("right", "refuted", {"x": Fraction(-1)}, "", "witness breaks a hypothesis"),
        ("small", "refuted", {"Z": Fraction(2)}, "no_randomness", "witness outside its declared range"),
        ("small", "refuted", {}, "fair_coins", "refuted in a model but no model fails"),
    ],
)
def test_a_flipped_step_is_caught(sample_report, name, status, witness, model, kind):
    report = copy.deepcopy(sample_report)
    (step,) = report[name].steps
    step.status, step.verdict = status, SimpleNamespace(witness=witness, model=model)
    assert kinds(report) == [kind]


@pytest.mark.parametrize(
    ("name", "status", "kind"),
    [("wrong", "proved", "proved but false"), ("right", "refuted", "claim refuted with no counterexample")],
)
def test_a_flipped_claim_is_caught(sample_report, name, status, kind):
    report = copy.deepcopy(sample_report)
    report[name].status = status
    assert kinds(report) == [kind]


def test_a_dropped_claim_or_line_is_caught(sample_report):
    report = copy.deepcopy(sample_report)
    del report["wrong"]
    report["small"].steps.clear()
    assert kinds(report) == ["claim missing from the report", "line missing from the report"]


def test_a_crash_is_a_fault(monkeypatch, tmp_path):
    monkeypatch.setattr(trial, "reported_claims", lambda files, folder: 1 / 0)
    (fault,) = trial.try_files(SAMPLE, tmp_path, Counter())
    assert fault.kind == "crash with ZeroDivisionError"
