"""Holds the verdicts of a report against the interpreter. `undecided` is never wrong."""

from typing import NamedTuple

from tests.generated.failures import THOROUGH, as_value, failure, holds_throughout, in_range
from tests.generated.names import unknowns
from tests.generated.values import truth

ESTABLISHED = ("proved", "cited")
DISPROVED = ("refuted", "undefined")


class Fault(NamedTuple):
    kind: str
    line: int
    detail: str = ""


def faults(claims, reported) -> list[Fault]:
    """What is wrong with the reported claims, given the claims that the interpreter read."""
    by_place = {(outcome.name, outcome.line): outcome for outcome in reported}
    found = []
    for claim in claims:
        if outcome := by_place.get((claim.name, claim.number)):
            found += step_faults(claim, outcome) or claim_faults(claim, outcome)
        else:
            found.append(Fault("claim missing from the report", claim.number, claim.name))
    return found


def step_faults(claim, outcome):
    found = []
    steps = {step.line for step in outcome.steps}
    for line in claim.lines:
        if steps.isdisjoint(line.numbers):
            found.append(Fault("line missing from the report", line.numbers[0]))
    for step in outcome.steps:
        line = next((line for line in claim.lines if step.line in line.numbers), None)
        if line is None or line.printed != step.printed:
            found.append(Fault("step that is not in the text", step.line))
        elif step.status in ESTABLISHED:
            found += proof_faults(claim, line.formula, line.hinted, step)
        elif step.status in DISPROVED:
            found += refutation_faults(claim, line.formula, step)
    return found


def claim_faults(claim, outcome):
    """Called once the steps are found right, so it looks only at what they do not settle."""
    steps = [step for step in outcome.steps if not step.printed]
    links = [line for line in claim.lines if not line.printed]
    formulas = [claim.ends] if claim.ends else []
    if outcome.status in ESTABLISHED:
        if any(step.status not in ("proved", outcome.status) for step in steps):
            formulas += [link.formula for link in links]
        return [fault for one in formulas for fault in proof_faults(claim, one, links[-1].hinted, outcome)]
    if outcome.status in DISPROVED:
        whole = claim.ends or links[0].formula
        shown = [step for step in steps if step.status in DISPROVED]
        if not shown or (claim.ends and all(refutation_faults(claim, whole, step) for step in shown)):
            return [Fault("claim refuted with no counterexample", claim.number)]
    return []


def proof_faults(claim, formula, hinted, outcome):
    """A proof may use the named hypotheses behind its hints, and citations only if it says `cited`."""
    granted = [one for one in hinted if one in claim.assumed or (one.cited and outcome.status == "cited")]
    point = failure(formula, claim.hypotheses + [entry.formula for entry in granted])
    if point is None:
        return []
    return [Fault(f"{outcome.status} but false", outcome.line, describe(point))]


def refutation_faults(claim, formula, step):
    """A counterexample must meet every hypothesis above the claim, named or not."""
    witness = step.verdict.witness or {}
    kind = refutation_fault(claim, formula, witness, step.verdict.model, claim.variables)
    # A witness may also give a value to the variable of a leading `forall`.
    variables = claim.variables
    while kind and formula[0] == "forall" and formula[1].name in witness:
        variables, formula = variables | {formula[1].name: formula[1]}, formula[2]
        kind = refutation_fault(claim, formula, witness, step.verdict.model, variables)
    shown = ", ".join(f"{name} = {number}" for name, number in witness.items())
    return [Fault(kind, step.line, f"{shown} {step.verdict.model}".strip())] if kind else []


def refutation_fault(claim, formula, witness, model, variables):
    hypotheses = claim.hypotheses + [entry.formula for entry in claim.assumed]
    numbers = {variables[name]: number for name, number in witness.items() if name in variables}
    point = {unknown: as_value(unknown, number) for unknown, number in numbers.items()}
    about_witness = [one for one in hypotheses if point.keys() >= unknowns(one).keys()]
    if not all(in_range(unknown, number) for unknown, number in numbers.items()):
        return "witness outside its declared range"
    if any(truth(hypothesis, point) is False for hypothesis in about_witness):
        return "witness breaks a hypothesis"
    if model:
        names = unknowns(formula).keys()
        near = [one for one in hypotheses if names & unknowns(one).keys()]
        if failure(formula, near, THOROUGH, numbers) is None:
            return "refuted in a model but no model fails"
    elif holds_throughout(formula, point):
        return "line holds at its witness"
    return None


def describe(point):
    def shown(value):
        return f"({', '.join(map(str, value))})" if isinstance(value, tuple) else value

    return ", ".join(f"{unknown.name} = {shown(value)}" for unknown, value in point.items())
