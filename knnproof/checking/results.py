"""What checking yields. These are frozen, and each status is read off a verdict."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from knnproof.checking.verdicts import Verdict
from knnproof.crosscheck.opinion import Opinion
from knnproof.derivation.annotations import Annotation, Publication
from knnproof.derivation.document import Document

if TYPE_CHECKING:
    from knnproof.checking.assignments import Assignment, Attempt

#: From worst to best. A whole is as good as its worst part.
STATUSES = ("undefined", "refuted", "undecided", "informal", "cited", "proved")


def worst(statuses: Iterable[str]) -> str:
    return min(statuses, key=STATUSES.index, default="proved")


def _is_as_expected(status: str, expected: str) -> bool:
    return status == expected or (status, expected) == ("cited", "proved")


class Support(NamedTuple):
    """Something that a claim rests on.

    Its kind is trusted, hypothesis or cited; its text a name or a formula.
    """

    kind: str
    text: str


class Site(NamedTuple):
    """A claim of the result with this id, or if `line` is not 0, its printed line there."""

    result: str
    claim: str
    line: int = 0


@dataclass(frozen=True)
class Reading:
    """How a line of LaTeX was read. One that is not `checked` has no `formula`, or `alternatives`."""

    formula: str
    hypotheses: tuple[str, ...] = ()
    alternatives: tuple[str, ...] = ()
    checked: bool = True


@dataclass(frozen=True)
class Step:
    """A line of a chain. `text` is what was typed, and `verdict.claim` what was judged.

    `place` is where it stands in the paper: its own place, or else that of its claim.
    """

    claim: str
    line: int
    column: int
    text: str
    hints: tuple[str, ...]
    printed: bool
    expected: str
    verdict: Verdict
    evidence: Opinion = field(default_factory=Opinion)
    note: str = ""
    reading: Reading | None = None
    place: str = ""
    annotation: Annotation = Annotation()

    @property
    def status(self) -> str:
        return self.verdict.status

    @property
    def reason(self) -> str:
        return self.verdict.reason

    @property
    def as_expected(self) -> bool:
        return _is_as_expected(self.status, self.expected)

    def as_sympy(self) -> Any:
        return self.verdict.as_sympy()


@dataclass(frozen=True)
class Claim:
    """A named statement of a file: a chain with a verdict on its ends, or something cited or informal."""

    name: str
    line: int
    statement: str
    expected: str
    verdict: Verdict | None = None
    steps: tuple[Step, ...] = ()
    supports: frozenset[Support] = frozenset()
    note: str = ""
    annotation: Annotation = Annotation()
    #: The id of the file that states it. A result may conclude with a claim of another file.
    home: str = ""

    @property
    def place(self) -> str:
        """Where it stands in the paper."""
        return self.annotation.at

    @property
    def status(self) -> str:
        if self.verdict is not None:
            return self.verdict.status
        return "cited" if self.expected == "cited" else "informal"

    @property
    def rests_on(self) -> tuple[str, ...]:
        """Each item reads `trusted: NAME`, `hypothesis: NAME OR FORMULA` or `cited: NAME`."""
        return _in_words(self.supports)

    @property
    def as_expected(self) -> bool:
        printed = all(step.as_expected for step in self.steps if step.printed)
        return printed and _is_as_expected(self.status, self.expected)


def _in_words(supports: Iterable[Support]) -> tuple[str, ...]:
    return tuple(f"{kind}: {text}" for kind, text in sorted(supports))


@dataclass(frozen=True)
class Result:
    """One file. Its `conclusions` are the claims that give it its status; `model` meets its hypotheses."""

    id: str
    path: str
    title: str
    claims: tuple[Claim, ...]
    conclusions: tuple[Claim, ...] = field(repr=False)
    model: str = ""
    document: Document | None = field(default=None, repr=False, compare=False)
    #: Where a line of the paper is refuted, in this file or in a claim that its result rests on.
    slips: tuple[str, ...] = ()
    #: The ids of the results about whether the paper's examples meet the hypotheses.
    examples: tuple[str, ...] = ()
    #: The certificates that were found, for a `Cache`.
    found: tuple[tuple[Assignment, Attempt], ...] = field(default=(), repr=False, compare=False)
    #: The paper that it is about, and that paper's name for it, such as "Lemma 2".
    paper: Publication | None = None
    place: str = ""
    #: The slips that the files announce in the paper's proof of it, whether or not this run checks them.
    announced: tuple[Site, ...] = ()
    #: The claims behind it that stand in for a step of the paper, each with what its file says of that.
    replaced: tuple[tuple[Site, Annotation], ...] = ()
    #: The claims that its conclusions are or rest on, in any file, and that have no proof.
    unproved: tuple[Claim, ...] = field(default=(), repr=False)

    @property
    def status(self) -> str:
        return worst(claim.status for claim in self.conclusions)

    @property
    def about(self) -> tuple[str, ...]:
        return tuple(claim.name for claim in self.conclusions)

    @property
    def supports(self) -> frozenset[Support]:
        return frozenset(support for claim in self.conclusions for support in claim.supports)

    @property
    def rests_on(self) -> tuple[str, ...]:
        return _in_words(self.supports)

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for claim in self.claims for step in claim.steps)

    @property
    def findings(self) -> tuple[Step, ...]:
        """The lines that the file announces as wrong and that are refuted."""
        return tuple(step for step in self.steps if step.status == step.expected == "refuted")

    @property
    def exit_code(self) -> int:
        """A line that was to be refuted and follows from a citation is no finding: the citation may be
        wrong."""
        missed = [claim for claim in self.claims if not claim.as_expected]
        if not missed:
            return 0
        statuses = {step.status for claim in missed for step in claim.steps if not step.as_expected}
        return 3 if statuses <= {"undecided", "cited"} else 1


@dataclass(frozen=True)
class Report:
    results: tuple[Result, ...]

    def __getitem__(self, id: str) -> Result:
        return {result.id: result for result in self.results}[id]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    @property
    def exit_code(self) -> int:
        codes = {result.exit_code for result in self.results}
        return 1 if 1 in codes else max(codes, default=0)
