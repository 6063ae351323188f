"""What a run has shown against a paper: slips in its proofs, false statements, and limits of scope.

A file only announces a finding. It counts once the verdicts have come out as announced.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from knnproof.checking.results import Claim, Result, Site, Step
from knnproof.derivation.annotations import Annotation
from knnproof.report import wording


class Kind(NamedTuple):
    """What one finding of a kind is called before its number, and what one or several are called in full."""

    short: str
    singular: str
    plural: str


#: The last is that of a `refute` whose file does not say what it shows.
KINDS = {
    "slip": Kind("slip", "slip in a proof", "slips in proofs"),
    "false": Kind("false statement", "false statement", "false statements"),
    "limit": Kind("limit", "limit of scope", "limits of scope"),
    "refuted": Kind("refuted statement", "refuted statement", "refuted statements"),
}
#: In these, the statement that is judged is the paper's own. A limit tests one that it never made.
THE_PAPERS = ("slip", "false")


@dataclass(frozen=True, eq=False)
class Finding:
    """A `printed` line of a claim, or else the claim itself with the refutes that share its finding."""

    result: Result
    claim: Claim
    printed: Step | None = None
    sharing: tuple[Claim, ...] = ()
    #: Among those of its kind against its paper.
    number: int = 0

    @property
    def _annotation(self) -> Annotation:
        return self.printed.annotation if self.printed else self.claim.annotation

    @property
    def kind(self) -> str:
        return self._annotation.kind or "refuted"

    @property
    def label(self) -> str:
        return f"{KINDS[self.kind].short.capitalize()} {self.number}"

    @property
    def site(self) -> Site:
        return Site(self.claim.home, self.claim.name, self.printed.line if self.printed else 0)

    @property
    def place(self) -> str:
        return wording.place_of(self.claim, self.printed)

    @property
    def is_the_papers(self) -> bool:
        return self.kind in THE_PAPERS

    @property
    def words(self) -> str:
        """The statement that was judged, as its file describes it. The status is about this."""
        return self._annotation.words

    @property
    def says(self) -> str:
        """What the paper has, where that is not what was judged. No status is about this."""
        return self._annotation.says

    @property
    def note(self) -> str:
        """What was found."""
        return self.printed.note if self.printed else self.claim.note

    @property
    def status(self) -> str:
        return self.printed.status if self.printed else self.claim.status

    @property
    def claims(self) -> tuple[Claim, ...]:
        return (self.claim, *self.sharing)

    @property
    def refuted(self) -> tuple[Step, ...]:
        """The steps that have its counterexamples. A limit that is a proved claim has none."""
        if self.printed:
            return (self.printed,)
        steps = (step for claim in self.claims for step in claim.steps if not step.printed)
        return tuple(step for step in steps if step.status == "refuted")

    @property
    def repairs(self) -> tuple[Claim, ...]:
        """A printed line is repaired by the chain that it stands in."""
        if self.printed:
            return (self.claim,)
        return tuple(claim for claim in self.result.claims if claim.name in self._annotation.repairs)

    @property
    def mended(self) -> Step | None:
        """The line that takes the place of a printed one."""
        if self.printed is None:
            return None
        return [step for step in self.claim.steps if not step.printed and step.line < self.printed.line][-1]

    @property
    def is_repaired(self) -> bool:
        """Whether it has a repair, and that is proved. Another step of the same chain may still fail."""
        repairs = [self.mended] if self.mended else self.repairs
        return bool(repairs) and all(repair.status == "proved" for repair in repairs)

    @property
    def is_confirmed(self) -> bool:
        if self.printed:
            return self.printed.as_expected
        return all(claim.as_expected for claim in self.claims)


def _announced(result: Result) -> Iterator[Finding]:
    for claim in result.claims:
        annotation = claim.annotation
        if annotation.kind or (claim.expected == "refuted" and not annotation.shares):
            refutes = (other for other in result.claims if other.expected == "refuted")
            sharing = tuple(other for other in refutes if claim.name in other.annotation.shares)
            yield Finding(result, claim, sharing=sharing)
        yield from (Finding(result, claim, step) for step in claim.steps if step.printed)


def announced(results: Iterable[Result]) -> list[Finding]:
    """Each once, confirmed or not. One that two results list goes with the file that states it."""
    found: dict[Site, Finding] = {}
    for result in results:
        for finding in _announced(result):
            if finding.site not in found or finding.claim.home == result.id:
                found[finding.site] = finding
    return list(found.values())


def confirmed(findings: Iterable[Finding]) -> list[Finding]:
    """By kind, and numbered within each kind and paper."""
    counts: Counter[object] = Counter()
    numbered = []
    for finding in sorted(findings, key=lambda finding: list(KINDS).index(finding.kind)):
        if finding.is_confirmed:
            key = finding.result.paper, finding.kind
            counts[key] += 1
            numbered.append(replace(finding, number=counts[key]))
    return numbered


def by_kind(findings: Iterable[Finding]) -> dict[str, list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.kind, []).append(finding)
    return groups


def count_of(alike: Sequence[Finding]) -> str:
    """Such as "4 slips in proofs"."""
    kind = KINDS[alike[0].kind]
    return wording.counted(len(alike), kind.singular, kind.plural)


def name_of(alike: Sequence[Finding]) -> str:
    """What stands before their numbers, as in "slips 1, 2"."""
    return KINDS[alike[0].kind].short + ("s" if len(alike) > 1 else "")


def named(findings: Iterable[Finding]) -> str:
    """Such as "false statement 3; limits 1, 2"."""
    return "; ".join(
        f"{name_of(alike)} {', '.join(str(finding.number) for finding in alike)}"
        for alike in by_kind(findings).values()
    )


def total(findings: Sequence[Finding]) -> str:
    counts = ", ".join(map(count_of, by_kind(findings).values()))
    return f"{wording.counted(len(findings), 'finding')}: {counts}." if findings else ""
