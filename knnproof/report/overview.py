"""A run sorted for a first look: each paper with its theorems and findings, and what is not as stated."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knnproof.checking.results import Claim, Report, Result, Step
from knnproof.derivation.annotations import Publication
from knnproof.report import findings, theorems
from knnproof.report.findings import Finding
from knnproof.report.theorems import Theorem


@dataclass(frozen=True)
class Paper:
    """The results about one publication, or those that name none. `survival` is said of its slips only."""

    publication: Publication | None
    results: tuple[Result, ...]
    theorems: tuple[Theorem, ...]
    findings: tuple[Finding, ...]
    survival: str

    @property
    def questions(self) -> tuple[str, ...]:
        """The last is asked only where a theorem has examples."""
        has_examples = any(theorem.result.examples for theorem in self.theorems)
        return theorems.QUESTIONS if has_examples else theorems.QUESTIONS[:-1]

    def resting_on(self, finding: Finding) -> list[Theorem]:
        """The theorems whose proof has this slip, or whose examples this finding is about."""
        return [each for each in self.theorems if finding in (*each.proof.findings, *each.examples.findings)]


@dataclass(frozen=True)
class Fault:
    """A step that did not come out as its file says, or a chain whose good links do not give its ends."""

    result: Result
    claim: Claim
    step: Step | None = None

    @property
    def status(self) -> str:
        return self.step.status if self.step else self.claim.status

    @property
    def was_checked(self) -> bool:
        """A line of a .tex file that could not be read was not."""
        return not (self.step and self.step.reading and not self.step.reading.checked)


def _reading_order(result: Result) -> tuple[bool, list[int]]:
    """Theorems come first, by their numbers. Everything else keeps its place."""
    numbers = [int(digits) for digits in re.findall(r"\d{1,9}", result.place)]
    return not theorems.is_theorem(result), numbers


def _survival(slips: Sequence[Finding], results: Sequence[Result]) -> str:
    """A slip is survived if it has a repair that is proved, and so is every result whose proof has it."""
    touched = [r for r in results if theorems.asserted(r) and any(slip.site in r.announced for slip in slips)]
    fallen = [r for r in touched if any(claim.status != "proved" for claim in theorems.asserted(r))]
    standing = theorems.on_repairs([slip for slip in slips if not slip.is_repaired])
    sentences = [f"{str(clause).capitalize()}." for clause in standing]
    if fallen:
        lead = "These are not proved" if standing else "With the repairs in place, these are still not proved"
        sentences.append(f"{lead}: {'; '.join(dict.fromkeys(map(theorems.name_of, fallen)))}.")
    if sentences or not touched:
        return " ".join(sentences)
    these = "this slip" if len(slips) == 1 else "these slips"
    return f"The results survive {these}: each is proved with the repair in place."


def papers(report: Report) -> list[Paper]:
    """In the order of the report, with the files that name no paper last."""
    publications = sorted(dict.fromkeys(result.paper for result in report), key=lambda paper: paper is None)
    results = sorted(report, key=_reading_order)
    found = findings.confirmed(findings.announced(results))
    listed = []
    for publication in publications:
        own = tuple(result for result in results if result.paper == publication)
        against = tuple(finding for finding in found if finding.result.paper == publication)
        rows = tuple(theorems.theorem(r, results, found) for r in own if theorems.is_theorem(r))
        slips = [finding for finding in against if finding.kind == "slip"]
        listed.append(Paper(publication, own, rows, against, _survival(slips, own)))
    return listed


def _faults(result: Result) -> Iterator[Fault]:
    for claim in result.claims:
        failed = [step for step in claim.steps if not step.as_expected]
        yield from (Fault(result, claim, step) for step in failed)
        if not failed and not claim.as_expected:
            yield Fault(result, claim)


def faults(report: Report) -> list[Fault]:
    """Counterexamples come first, since they often are why other steps are undecided."""
    found = (fault for result in report for fault in _faults(result))
    return sorted(found, key=lambda fault: fault.status not in ("refuted", "undefined"))
