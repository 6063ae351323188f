"""Choosing the case at which an inequality's losses are measured: the tightest that can be gone through."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from knnproof.kernel.judge import Theorem
from knnproof.kernel.questions import SmallModel
from knnproof.report.factors.cases import Case, Effort, Family, Point, families
from knnproof.report.factors.losses import Loss, losses, ratio
from knnproof.report.factors.places import Claims

#: In the steps of `cases.Effort`, of which some 150,000 take a second.
_EFFORT_FOR_A_MODEL, _EFFORT_FOR_CASES, _EFFORT_FOR_A_WALK = 70_000, 200_000, 200_000
_WALKS = 3


@dataclass(frozen=True)
class Measurement:
    """The `losses` multiply to the total. `tried` counts the cases whose sides were positive, and `tightest`
    is the least total among them."""

    case: Case
    sides: tuple[float, float]
    losses: tuple[Loss, ...] = ()
    tried: int = 1
    tightest: float = 1

    @property
    def total(self) -> float:
        return ratio(*self.sides)


@dataclass(frozen=True)
class Unmeasured:
    """So many cases were found to meet the hypotheses, and in so many the sides had values."""

    found: int
    evaluated: int


@dataclass
class _Search:
    theorem: Theorem
    effort: Effort
    found: int = 0
    evaluated: int = 0
    positive: int = 0
    left: int = _EFFORT_FOR_CASES

    def tightest(self, listed: list[Family]) -> Iterator[Measurement]:
        """Of each family. Values are guessed only if no model that needs no guess can be evaluated."""
        for guessed in (False, True):
            for family in (family for family in listed if bool(family.unset) == guessed):
                self.effort.left = allowed = min(self.left, _EFFORT_FOR_A_MODEL)
                own = list(self._positive(family))
                self.left -= allowed - self.effort.left
                yield from sorted(own, key=lambda each: each.total)[:1]
            if self.evaluated:
                return

    def _positive(self, family: Family) -> Iterator[Measurement]:
        for case in family.cases():
            self.found += 1
            left, right = map(case.value, self.theorem.question.claim.args)
            if left is not None and right is not None:
                self.evaluated += 1
                if min(left, right) > 0:
                    self.positive += 1
                    yield Measurement(case, (left, right))


def measure(
    name: str, theorem: Theorem, models: Sequence[SmallModel], points: Sequence[Point], claims: Claims
) -> Measurement | Unmeasured:
    """`points` may meet conditions that round values do not."""
    effort = Effort(0)
    search = _Search(theorem, effort)
    best = sorted(search.tightest(families(theorem, models, points, effort)), key=lambda each: each.total)
    walked = []
    for each in best[:_WALKS]:
        effort.left = _EFFORT_FOR_A_WALK
        found = tuple(losses(name, theorem, each.case, each.sides, claims))
        walked.append(replace(each, losses=found, tried=search.positive, tightest=best[0].total))
        if not each.case.has_failed or not any(len(loss.links) > 1 or loss.unopened for loss in found):
            return walked[-1]
    return max(walked, key=lambda each: len(each.losses), default=Unmeasured(search.found, search.evaluated))
