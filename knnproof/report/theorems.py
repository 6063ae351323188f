"""Three questions for each of a paper's results: is it true, is its proof valid, are its examples covered?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knnproof.checking.results import Claim, Result, worst
from knnproof.report import findings, wording
from knnproof.report.findings import Finding

QUESTIONS = ("True?", "Printed proof valid?", "Examples covered?")


@dataclass(frozen=True)
class Answer:
    """Some words, the findings that they refer to, and a reservation."""

    words: str
    findings: tuple[Finding, ...] = ()
    reservation: str = ""

    def __str__(self) -> str:
        text = f"{self.words}: {findings.named(self.findings)}" if self.findings else self.words
        return "; ".join(part for part in (text, self.reservation) if part)


@dataclass(frozen=True)
class Remark:
    """A sentence on a theorem's proof, with what its file adds."""

    sentence: str
    detail: str


@dataclass(frozen=True)
class Theorem:
    result: Result
    status: str
    proof: Answer
    examples: Answer
    remarks: tuple[Remark, ...]

    @property
    def name(self) -> str:
        return name_of(self.result)

    @property
    def answers(self) -> tuple[Answer, Answer, Answer]:
        """To the QUESTIONS."""
        truth = {"proved": "yes", "refuted": "no"}.get(self.status, self.status)
        return Answer(truth), self.proof, self.examples


def is_theorem(result: Result) -> bool:
    return bool(result.place or result.examples)


def name_of(result: Result) -> str:
    return result.place or result.id


def asserted(result: Result) -> list[Claim]:
    """The conclusions that its file holds to be true."""
    return [claim for claim in result.conclusions if claim.expected != "refuted"]


def _status(result: Result) -> str:
    """A refuted slip or limit says nothing against the theorem, nor does an aside that is refuted."""
    held = asserted(result)
    kinds = ("false",) if held else ("false", "")
    denied = [c for c in result.conclusions if c.expected == "refuted" and c.annotation.kind in kinds]
    if held and not (result.document and result.document.results):
        denied = []
    return worst(claim.status for claim in held + denied) if held or denied else "undecided"


def _proof(result: Result, status: str, found: Sequence[Finding]) -> Answer:
    slips = tuple(finding for finding in found if finding.site in result.announced)
    reservations = []
    if unconfirmed := len(set(result.announced)) - len(slips):
        reservations.append(f"{wording.counted(unconfirmed, 'announced slip')} not confirmed in this run")
    for site, annotation in result.replaced:
        reservations.append(f"{annotation.at or site.claim} is replaced, not checked")
    reservation = "; ".join(reservations)
    if slips:
        repairs = (claim for slip in slips for claim in slip.repairs)
        mended = status == "proved" and all(claim.status == "proved" for claim in repairs)
        words = f"after {wording.counted(len(slips), 'repair')}" if mended else "no"
        return Answer(words, slips, reservation)
    if status != "proved":
        return Answer("not shown", reservation=reservation)
    if unexplained := tuple(f for f in found if f.result is result and f.kind == "refuted"):
        return Answer("see", unexplained, reservation)
    return Answer("" if reservation else "no slip found", reservation=reservation)


def _examples(result: Result, results: Sequence[Result], found: Sequence[Finding]) -> Answer:
    if not result.examples:
        return Answer("")
    examples = [other for other in results if other.id in result.examples]
    against = tuple(
        finding
        for finding in found
        if finding.result.id in result.examples
        and finding.kind != "slip"
        and finding.claim.name in finding.result.about
    )
    if against:
        return Answer("no", against)
    if refuted := [other.id for other in examples if any(c.status == "refuted" for c in asserted(other))]:
        return Answer(f"no: {', '.join(refuted)}")
    if len(examples) < len(set(result.examples)):
        return Answer("not checked")
    covered = all(c.status == c.expected == "proved" for other in examples for c in other.conclusions)
    return Answer("yes" if covered else "not shown")


def _remarks(result: Result, slips: Sequence[Finding]) -> Iterator[Remark]:
    for claim in (claim for claim in result.claims if claim.expected == "proved"):
        if shared := [slip for slip in slips if slip.claim.name in claim.annotation.shares]:
            yield Remark(f"{name_of(result)} shares {findings.named(shared)}.", claim.note)
    for site, annotation in result.replaced:
        step = f"the paper's argument for {annotation.at or site.claim}"
        yield Remark(f"{name_of(result)}: {step} is replaced, and not checked.", annotation.replaces)


def theorem(result: Result, results: Sequence[Result], found: Sequence[Finding]) -> Theorem:
    """`results` and `found` are those of the whole run."""
    status = _status(result)
    proof = _proof(result, status, found)
    remarks = tuple(_remarks(result, proof.findings))
    return Theorem(result, status, proof, _examples(result, results, found), remarks)
