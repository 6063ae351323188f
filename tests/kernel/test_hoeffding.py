"""Hoeffding's inequality is applied only where its premises hold, and a failed line says which does not."""

import pytest

from knnproof.checking.cache import Cache
from knnproof.checking.documents import check_documents
from knnproof.derivation.loading import Loader
from knnproof.search import attempts

PROOF = """```chain
integer m >= 1
real 0 <= p <= 1, eps > 0
index i in 1..m as avg
source tosses
real heads on i, tosses in {range}
real shared on tosses in [0, 1]
assume {hypotheses}
claim tail: P(abs(avg({term}) - p) >= eps)
   = P(abs(avg({term} - p)) >= eps)
  <= 2*exp(-2*m*eps^2)  by hoeffding(Z = {term} - p, t = eps, low = -p, width = 1)
```"""
RIGHT = {"range": "[0, 1]", "term": "heads", "hypotheses": "independent(heads, i, tosses), E(heads) == p"}


@pytest.fixture(autouse=True)
def cheap_failures(monkeypatch):
    """The reason comes from the search for a proof. Refuting the line as well would take seconds."""
    monkeypatch.setattr(attempts, "LINE_WORK", 40_000)
    monkeypatch.setattr(attempts.Searcher, "_in_models", lambda *_: ())


@pytest.fixture(scope="module")
def steps(tmp_path_factory):
    """The steps of the proof with some changes. Hoeffding's inequality itself is sought only once."""
    loader, found = Loader(), []

    def check(**changes):
        document = loader.load(tmp_path_factory.mktemp("proof") / "coins.md", PROOF.format(**RIGHT | changes))
        [result] = check_documents([document], Cache(found))
        found.extend(result.found)
        return result.claims[-1].steps

    return check


def test_it_applies_to_independent_centred_terms_in_range(steps):
    assert [step.status for step in steps()] == ["proved", "proved"]


@pytest.mark.parametrize(
    ("changes", "premise"),
    [
        ({"range": "[0, 2]"}, "heads - p <= -p + 1"),
        ({"range": "[-1, 1]"}, "-p <= heads - p"),
        ({"hypotheses": "E(heads) == p"}, "independent("),
        ({"term": "shared", "hypotheses": "independent(heads, i, tosses), E(shared) == p"}, "independent("),
        ({"hypotheses": "independent(heads, i, tosses)"}, "== 0"),
    ],
    ids=["too high", "too low", "independence missing", "dependent terms", "mean missing"],
)
def test_a_missing_premise_fails_at_that_line(steps, changes, premise):
    rewriting, hoeffding = steps(**changes)
    assert rewriting.status == "proved"
    assert hoeffding.status == "undecided"
    assert hoeffding.line == 11
    assert "hoeffding" in hoeffding.reason
    assert premise in hoeffding.reason
