"""Counts of steps and claims, in sentences whose numbers add up. A count of 0 is left out of a list."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from knnproof.checking.results import STATUSES, Claim, Report, Result, Step
from knnproof.report import findings
from knnproof.report.wording import counted


class Confirmation(NamedTuple):
    checker: str
    confirmed: int
    among: int
    noun: str

    def __str__(self) -> str:
        return f"{self.confirmed} of {counted(self.among, self.noun)}"


def confirmations(report: Report) -> list[Confirmation]:
    steps = [step for result in report for step in result.steps]
    proved = [step for step in steps if step.status == "proved"]
    return [
        Confirmation("kernel", sum(step.verdict.ruling is not None for step in steps), len(steps), "step"),
        Confirmation(
            "SymPy", sum(s.evidence.symbolic == "agrees" for s in proved), len(proved), "proved step"
        ),
        Confirmation("mpmath", sum(step.evidence.evaluations > 0 for step in steps), len(steps), "step"),
    ]


def confirmed(report: Report) -> str:
    kernel, sympy, mpmath = confirmations(report)
    return f"The kernel confirmed {kernel}, SymPy {sympy}, and mpmath {mpmath}."


def _outcome(item: Step | Claim) -> str:
    if isinstance(item, Step) and item.reading and not item.reading.checked:
        return "not checked"
    return "refuted as announced" if item.status == item.expected == "refuted" else item.status


def _by_outcome(items: Iterable[Step | Claim]) -> list[tuple[int, str]]:
    counts = Counter(map(_outcome, items))
    order = ("proved", "refuted as announced", *STATUSES[:-1], "not checked")
    return [(counts[outcome], outcome) for outcome in order if counts[outcome]]


def _breakdown(items: Sequence[Step | Claim], noun: str) -> str:
    parts = ", ".join(f"{count} {outcome}" for count, outcome in _by_outcome(items))
    return f"{counted(len(items), noun)}: {parts}"


def totals(report: Report) -> str:
    """The claims are counted too if one is undecided, as a chain with a false step is."""
    steps = [step for result in report for step in result.steps]
    claims = [claim for result in report if result.document for claim in result.claims]
    sentences = [f"{_breakdown(steps, 'step')}."] if steps else []
    if any(claim.status == "undecided" for claim in claims):
        sentences.append(f"{_breakdown(claims, 'claim')}.")
    return " ".join(sentences)


def unchecked(claims: Sequence[Claim]) -> str:
    """How a list of cited and informal claims relates to the counts of steps."""
    stated = Counter(claim.status for claim in claims if not claim.steps)
    nouns = {"cited": "citation", "informal": "informal statement"}
    sentences = []
    if stated:
        kinds = " and ".join(counted(stated[status], nouns[status]) for status in nouns if stated[status])
        verb = "has no steps, and so is" if stated.total() == 1 else "have no steps, and so are"
        sentences.append(f"{kinds} {verb} in no count of steps.")
    if following := [claim for claim in claims if claim.steps]:
        steps = sum(step.status == "cited" for claim in following for step in claim.steps)
        subject = counted(len(following), "claim follows", "claims follow")
        sentences.append(f"{subject} from a citation, with {counted(steps, 'step')} counted as cited.")
    return " ".join(sentences)


def standing(result: Result) -> str:
    """What may stand beside a file's title or id: a status, or else counts of what the file concludes.

    A title may state the opposite of what its file refutes, or something that survives a false claim. So
    no title gets the status of a counterexample.
    """
    conclusions = result.conclusions
    if all(claim.expected == "proved" for claim in conclusions):
        if result.status in ("proved", "cited", "undecided"):
            return result.status
    found = findings.confirmed(findings.announced([result]))
    told = {claim.name for finding in found for claim in finding.claims if claim.expected == "refuted"}
    parts = [counted(len(found), "finding")] if found else []
    if others := [claim for claim in conclusions if claim.name not in told]:
        noun = "claim" if len(conclusions) == len(result.claims) else "conclusion"
        parts.append(_breakdown(others, noun if len(others) == len(conclusions) else f"other {noun}"))
    return "; ".join(parts)
