"""The signs and the numbers that stand beside a step."""

from __future__ import annotations

from math import isfinite

from knnproof.checking.results import Step

#: So that a status never depends on colour.
MARKS = {"proved": "✓", "refuted": "✗", "undefined": "∅", "undecided": "?", "cited": "§", "informal": "~"}


def factor(step: Step) -> float | None:
    """The larger side of an inequality that holds over its smaller side, where its slack was measured."""
    sides, relation = step.evidence.sides, step.verdict.claim.op
    if step.status not in ("proved", "cited") or relation not in ("<", "<=", ">", ">=") or not sides:
        return None
    low, high = sides if relation[0] == "<" else sides[::-1]
    return high / low if low > 0 and isfinite(high / low) else None


def slack(step: Step) -> str:
    if step.evidence.slack is None or not isfinite(step.evidence.slack):
        return ""
    ratio = factor(step) or 1
    room = f"{step.evidence.slack + 0:.3g}"
    return f"{room} (×{ratio:.3g})" if ratio >= 1.005 else room
