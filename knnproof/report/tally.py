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


def _sentence(items: Sequence[Step | Claim], noun: str) -> str:
    parts = ", ".join(f"{count} {outcome}" for count, outcome in _by_outcome(items))
    return f"{counted(len(items), noun)}: {parts}."


def totals(report: Report) -> str:
    """The claims are counted too if one is undecided, as a chain with a false step is."""
    steps = [step for result in report for step in result.steps]
    claims = [claim for result in report if result.document for claim in result.claims if claim.steps]
    sentences = [_sentence(steps, "step")] if steps else []
    if any(claim.status == "undecided" for claim in claims):
        sentences.append(_sentence(claims, "claim"))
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
    others = _by_outcome(claim for claim in conclusions if claim.name not in told)
    for number, (count, outcome) in enumerate(others):
        parts.append(f"{count if number else counted(count, 'claim')} {outcome}")
    return ", ".join(parts)
