"""Three questions for each of a paper's results: is it true, is its proof valid, are its examples covered?"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knnproof.checking.results import Claim, Result, worst
from knnproof.report import findings, wording
from knnproof.report.findings import Finding

QUESTIONS = ("True?", "Printed proof valid?", "Examples covered?")
#: So many of the steps at which a proof breaks are named.
BREAKS_NAMED = 3


@dataclass(frozen=True)
class Clause:
    """The `words` follow the names of the findings, if it has any."""

    words: str = ""
    findings: tuple[Finding, ...] = ()

    def __str__(self) -> str:
        return f"{findings.named(self.findings)} {self.words}".strip()


@dataclass(frozen=True)
class Answer:
    """A few words, and the clauses that give the reasons and any reservation."""

    words: str
    clauses: tuple[Clause, ...] = ()

    @property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(finding for clause in self.clauses for finding in clause.findings)

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.words, "; ".join(map(str, self.clauses))]))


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


def _breaks(result: Result) -> Iterator[str]:
    """Where its proof fails. A step that names a claim without a proof is only undecided because of that."""
    unproved = {claim.name for claim in result.unproved}
    for claim in result.unproved:
        elsewhere = "" if claim.home == result.id else f" in {claim.home}"
        failed = [step for step in claim.steps if not step.printed and not step.as_expected]
        for step in failed:
            if step.status != "undecided" or (unproved - {claim.name}).isdisjoint(step.hints):
                yield f"a step at {wording.place_of(claim, step)}{elsewhere} is {step.status}"
        if not failed:
            yield f"the chain at {wording.place_of(claim)}{elsewhere} is {claim.status}"


def _why_unproved(result: Result, status: str) -> list[Clause]:
    """Counterexamples come first."""
    breaks = sorted(dict.fromkeys(_breaks(result)), key=lambda words: words.endswith("undecided"))
    if len(breaks) > BREAKS_NAMED:
        breaks[BREAKS_NAMED:] = [f"and {len(breaks) - BREAKS_NAMED} more"]
    return [Clause("it rests on a citation")] if status == "cited" else list(map(Clause, breaks))


def on_repairs(slips: Sequence[Finding]) -> list[Clause]:
    """The slips that have no repair, those whose repair is not proved, and the others."""
    groups = [
        ("has no repair", "have no repair", [slip for slip in slips if not slip.repairs]),
        (
            "has a repair that is not proved",
            "have repairs that are not proved",
            [slip for slip in slips if slip.repairs and not slip.is_repaired],
        ),
        ("is repaired", "are repaired", [slip for slip in slips if slip.is_repaired]),
    ]
    return [Clause(one if len(alike) == 1 else many, tuple(alike)) for one, many, alike in groups if alike]


def _reservations(result: Result, slips: Sequence[Finding]) -> Iterator[Clause]:
    if unconfirmed := len(set(result.announced)) - len(slips):
        yield Clause(f"{wording.counted(unconfirmed, 'announced slip')} not confirmed in this run")
    for site, annotation in result.replaced:
        yield Clause(f"{annotation.at or site.claim} is replaced, not checked")


def _proof(result: Result, status: str, found: Sequence[Finding]) -> Answer:
    slips = tuple(finding for finding in found if finding.site in result.announced)
    reservations = tuple(_reservations(result, slips))
    mended = all(slip.is_repaired for slip in slips)
    if status != "proved" or not mended:
        reasons = (*_why_unproved(result, status), *on_repairs(slips), *reservations)
        return Answer("not shown" if mended and status != "refuted" else "no", reasons)
    if slips:
        repairs = wording.counted(len(slips), "repair")
        return Answer(f"after {repairs}", (Clause(findings=slips), *reservations))
    if unexplained := tuple(f for f in found if f.result is result and f.kind == "refuted"):
        return Answer("see", (Clause(findings=unexplained), *reservations))
    return Answer("" if reservations else "no slip found", reservations)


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
        return Answer("no", (Clause(findings=against),))
    if refuted := [other.id for other in examples if any(c.status == "refuted" for c in asserted(other))]:
        return Answer(f"no: {', '.join(refuted)}")
    if len(examples) < len(set(result.examples)):
        return Answer("not checked")
    covered = all(c.status == c.expected == "proved" for other in examples for c in other.conclusions)
    return Answer("yes" if covered else "not shown")


def _remarks(result: Result, slips: Sequence[Finding]) -> Iterator[Remark]:
    for claim in (claim for claim in result.claims if claim.expected == "proved"):
        if shared := [slip for slip in slips if slip.claim.name in claim.annotation.shares]:
            # A slip that stands in no theorem's file has no theorem to be shared with.
            is_borrowed = all(slip.result is not result and is_theorem(slip.result) for slip in shared)
            has = " shares" if is_borrowed else ": its printed proof has"
            yield Remark(f"{name_of(result)}{has} {findings.named(shared)}.", claim.note)
    for site, annotation in result.replaced:
        step = f"the paper's argument for {annotation.at or site.claim}"
        yield Remark(f"{name_of(result)}: {step} is replaced, and not checked.", annotation.replaces)


def theorem(result: Result, results: Sequence[Result], found: Sequence[Finding]) -> Theorem:
    """`results` and `found` are those of the whole run."""
    status = _status(result)
    proof = _proof(result, status, found)
    remarks = tuple(_remarks(result, proof.findings))
    return Theorem(result, status, proof, _examples(result, results, found), remarks)
