"""Sentences that every kind of report uses."""

from __future__ import annotations

from knnproof.checking.results import Report, Result, Step
from knnproof.checking.verdicts import Verdict

GROUNDS = {"hypothesis": "Hypotheses", "cited": "Cited, not checked", "trusted": "Trusted library"}


def witness(verdict: Verdict) -> str:
    """Where a refuted or undefined claim fails."""
    if verdict.model:
        return (
            f"in the model {verdict.model} ({verdict.point})"
            if verdict.point
            else f"in the model {verdict.model}"
        )
    if verdict.certificate and any(value.free for value in verdict.certificate.witness.values()):
        return f"whatever the constant, at {verdict.point}"
    return f"at {verdict.point}" if verdict.point else "as it stands"


def backing(verdict: Verdict) -> list[str]:
    """What is said under a claim and its conditions."""
    lines = []
    if whole := sorted(str(v) for v in verdict.claim.free | verdict.given.free if v.op == "int"):
        lines.append(f"for integer {', '.join(whole)}")
    if verdict.schematic:
        lines.append(f"what is given holds for all {', '.join(verdict.schematic)}")
    if verdict.witness is not None:
        lines.append(
            f"{'it fails' if verdict.status == 'refuted' else 'a side has no value'} {witness(verdict)}"
        )
    if verdict.reason:
        lines.append(verdict.reason)
    return lines


def outcome(verdict: Verdict) -> str:
    """The status, the claim as it was judged, and what backs the status."""
    lines = [f"{verdict.status}: {verdict.claim}"]
    if verdict.conditions:
        lines.append(f"given {', '.join(verdict.conditions)}")
    return "\n  ".join(lines + backing(verdict))


def as_judged(step: Step) -> str:
    """What the verdict of a step is about, unless that is letter for letter what was typed."""
    judged = str(step.verdict.claim)
    if step.reading or judged.replace("==", "=").replace(" ", "") == step.text.replace("==", "=").replace(
        " ", ""
    ):
        return ""
    return f"judged as {judged}"


def counterexample(step: Step) -> str:
    if step.verdict.witness is None:
        return ""
    if step.status == "undefined":
        return f"A side has no value {witness(step.verdict)}."
    sides = step.evidence.sides
    digits = next((n for n in (6, 12, 16) if len({f"{side:.{n}g}" for side in sides}) == 2), 6)
    values = (
        f": the left side is {sides[0]:.{digits}g} and the right side {sides[1]:.{digits}g}" if sides else ""
    )
    return f"It fails {witness(step.verdict)}{values}."


def grounds(result: Result, kind: str) -> list[str]:
    """What a result rests on of one of the kinds in GROUNDS."""
    return sorted(support.text for support in result.supports if support.kind == kind)


def three_answers(report: Report, result: Result) -> tuple[str, str, str]:
    """Is the statement true, is its printed proof valid, and do the paper's examples meet its hypotheses?"""
    scope = {other.id: other for other in report if other.id in result.examples}
    against = [id.rpartition("/")[2] for id, other in scope.items() if other.status == "refuted"]
    settled = len(scope) == len(result.examples) and all(
        other.status in ("proved", "refuted") for other in scope.values()
    )
    repaired = {0: "yes", 1: "after 1 repair"}.get(len(result.slips), f"after {len(result.slips)} repairs")
    covered = "yes" if settled else "not checked"
    return (
        {"proved": "yes", "refuted": "no"}.get(result.status, result.status),
        repaired if result.status == "proved" else "not shown",
        f"no: {', '.join(against)}" if against else covered,
    )


def survival(report: Report) -> str:
    """Whether the results in which a printed line is refuted stand without it."""
    slipped = [result for result in report if any(step.printed for step in result.findings)]
    fallen = [result.id for result in slipped if result.status != "proved"]
    if fallen:
        return f"With the repaired lines in place, these are still not proved: {', '.join(fallen)}."
    return (
        "The results survive these slips: each is proved with the repaired line in place." if slipped else ""
    )
