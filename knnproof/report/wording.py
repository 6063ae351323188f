"""Sentences that every kind of report uses."""

from __future__ import annotations

from knnproof.checking.results import Claim, Result, Step
from knnproof.checking.verdicts import Verdict
from knnproof.crosscheck.opinion import Opinion
from knnproof.kernel.terms import TRUE

GROUNDS = {"hypothesis": "Hypotheses", "cited": "Cited, not checked", "trusted": "Trusted library"}


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number} {singular if number == 1 else plural or singular + 's'}"


def second_opinion(opinion: Opinion) -> str:
    remark = "no slack was computed" if opinion.slack is None else f"slack {opinion.slack:.4g}"
    if opinion.where:
        remark += f" at {opinion.where}"
    if opinion.evaluations:
        remark += f"; mpmath agrees at {counted(opinion.evaluations, 'point')}"
    if opinion.symbolic == "agrees":
        remark += "; SymPy agrees"
    elif opinion.left_open:
        remark += f"; SymPy leaves open: {opinion.left_open}"
    return remark


def place_of(claim: Claim, step: Step | None = None) -> str:
    """Where a claim or one of its steps stands in the paper, or failing that, in its file."""
    if step is None:
        return claim.place or claim.name
    if step.reading:
        return f"line {step.line}"
    return step.place or f"{claim.name}, line {step.line}"


def subject(claim: Claim, step: Step | None) -> str:
    """What a step's status is about: one link of a chain says nothing of the chain's ends."""
    place = step.place if step else claim.place
    name = f"{claim.name} [{place}]" if place else claim.name
    if step and step.printed:
        return f"printed line of {name}"
    if step and sum(not other.printed for other in claim.steps) > 1:
        return f"a step of {name}"
    return name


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


def proviso(claim: Claim) -> str:
    """A chain's status is not that of the paper's passage where the two differ."""
    if claim.status not in ("proved", "cited"):
        return ""
    if claim.annotation.replaces:
        return "by another argument"
    return "as repaired" if claim.annotation.shares or any(step.printed for step in claim.steps) else ""


def as_typed(step: Step) -> str:
    """A step with the condition of its claim."""
    condition = step.verdict.question.condition
    return step.text if condition is TRUE else f"{step.text}  if {condition}"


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
