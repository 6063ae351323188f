"""`knnproof.explore`: a checked file in a notebook.

A shipped k-NN bound is also drawn beside the true risk.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from knnproof.checking.runs import check
from knnproof.derivation.loading import SHIPPED, shipped_id
from knnproof.report.explorer import Explorer, is_shipped
from knnproof.report.pictures import Panel


class BoundExplorer(Explorer):
    def panels(self) -> list[Panel]:
        if not is_shipped(self.result):
            return super().panels()
        from knnproof.bounds.truth_plot import of_bound

        return of_bound(self.result) + super().panels()


def explore(path: str | Path, given: Sequence[str] = (), integers: Sequence[str] = ()) -> Explorer:
    """Check a file as `check` does, or the shipped one with an id such as `knn-rates/lemma-2`."""
    ids = {shipped_id(file): file for file in SHIPPED.glob("*/*.md")}
    report = check(ids.get(str(path), path), given=given, integers=integers)
    return BoundExplorer(report.results[0], given, integers)
