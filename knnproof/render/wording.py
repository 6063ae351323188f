"""Sentences that every kind of report uses."""

from __future__ import annotations

from knnproof.checking.results import Report, Step, Verdict


def printable(text: str) -> str:
    """Text from a user's file, without the characters that steer a terminal."""
    return "".join(character if character.isprintable() or character == "\n" else " " for character in text)


def witness(verdict: Verdict) -> str:
    """Where a refuted or undefined claim fails."""
    values = [f"{name} = {value}" for name, value in (verdict.witness or {}).items()]
    values += [f"{source} = {', '.join(map(str, drawn))}" for source, drawn in verdict.draws.items()]
    if verdict.model:
        return f"in the model {verdict.model} ({', '.join(values)})"
    return f"at {', '.join(values)}" if values else "as it stands"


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


def survival(report: Report) -> str:
    """Whether the results in which a printed line is refuted stand without it."""
    slipped = [result for result in report if any(step.printed for step in result.findings)]
    fallen = [result.id for result in slipped if result.status != "proved"]
    if fallen:
        return f"With the repaired lines in place, these are still not proved: {', '.join(fallen)}."
    return "The results survive these slips: each is proved with the repaired line in place." * bool(slipped)
