"""Results sorted for a first look, and the numbers that stand beside a step."""

from __future__ import annotations

from dataclasses import dataclass
from math import isfinite

from knnproof.checking.results import Step
from knnproof.report.outline import Chain, Outline, Row

#: So that a status never depends on colour.
MARKS = {"proved": "✓", "refuted": "✗", "undefined": "∅", "undecided": "?", "cited": "§", "informal": "~"}


@dataclass(frozen=True)
class Spot:
    """A claim, or one of its rows, with its place in a report."""

    outline: Outline
    chain: Chain
    row: Row | None = None


@dataclass(frozen=True)
class Overview:
    """`unproved` holds the results that should be proved and are not, whatever the cause."""

    proved: list[Outline]
    unproved: list[Outline]
    false: list[Spot]
    undecided: list[Spot]
    cited: list[Spot]


def overview(outlines: list[Outline]) -> Overview:
    chains = [(outline, chain) for outline in outlines for chain in outline.chains]
    rows = [Spot(outline, chain, row) for outline, chain in chains for row in chain.all_rows]
    return Overview(
        [outline for outline in outlines if any(c.claim.status == "proved" for c in outline.conclusions)],
        [outline for outline in outlines if not all(c.claim.as_expected for c in outline.conclusions)],
        [spot for spot in rows if spot.row and spot.row.step.status in ("refuted", "undefined")],
        [spot for spot in rows if spot.row and spot.row.step.status == "undecided"],
        [
            Spot(outline, chain)
            for outline, chain in chains
            if chain.claim.status in ("cited", "informal")
            and outline.result.document  # A .tex file lists its definitions as informal.
            and (not chain.rows or chain.claim.name in outline.result.about)
        ],
    )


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
