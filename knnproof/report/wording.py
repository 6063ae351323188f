"""Sentences that every kind of report uses."""

from __future__ import annotations

from knnproof.checking.results import Report, Result, Step, Verdict

GROUNDS = {"hypothesis": "Hypotheses", "cited": "Cited, not checked", "trusted": "Trusted library"}


def witness(verdict: Verdict) -> str:
    """Where a refuted or undefined claim fails."""
    if verdict.model:
        return f"in the model {verdict.model}" + f" ({verdict.point})" * bool(verdict.point)
    varies = verdict.certificate and any(value.free for value in verdict.certificate.witness.values())
    return (
        f"{'whatever the constant, ' * bool(varies)}at {verdict.point}" if verdict.point else "as it stands"
    )


def outcome(verdict: Verdict) -> str:
    """The status, the claim as it was read, and what backs the status."""
    lines = [f"{verdict.status}: {verdict.claim}"]
    lines += [f"given {', '.join(verdict.conditions)}"] * bool(verdict.conditions)
    whole = sorted(
        str(variable) for variable in verdict.claim.free | verdict.given.free if variable.op == "int"
    )
    lines += [f"for integer {', '.join(whole)}"] * bool(whole)
    if verdict.witness is not None:
        lines.append(
            f"{'it fails' if verdict.status == 'refuted' else 'a side has no value'} {witness(verdict)}"
        )
    return "\n  ".join(lines + [verdict.reason] * bool(verdict.reason))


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
    return [item.partition(": ")[2] for item in result.rests_on if item.startswith(f"{kind}: ")]


def three_answers(report: Report, result: Result) -> tuple[str, str, str]:
    """Is the statement true, is its printed proof valid, and do the paper's examples meet its hypotheses?"""
    scope = {other.id: other for other in report if other.id in result.examples}
    against = [id.rpartition("/")[2] for id, other in scope.items() if other.status == "refuted"]
    settled = len(scope) == len(result.examples) and all(
        other.status in ("proved", "refuted") for other in scope.values()
    )
    repaired = f"after {len(result.slips)} repair{'s' * (len(result.slips) > 1)}" if result.slips else "yes"
    return (
        {"proved": "yes", "refuted": "no"}.get(result.status, result.status),
        repaired if result.status == "proved" else "not shown",
        f"no: {', '.join(against)}" if against else "yes" if settled else "not checked",
    )


def survival(report: Report) -> str:
    """Whether the results in which a printed line is refuted stand without it."""
    slipped = [result for result in report if any(step.printed for step in result.findings)]
    fallen = [result.id for result in slipped if result.status != "proved"]
    if fallen:
        return f"With the repaired lines in place, these are still not proved: {', '.join(fallen)}."
    return "The results survive these slips: each is proved with the repaired line in place." * bool(slipped)
