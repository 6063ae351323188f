"""What checking yields. These are frozen, and whatever shows them decides nothing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from knnproof.checking.certificates import Certificate
from knnproof.derivation.document import Document
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term

#: From worst to best. A whole is as good as its worst part.
STATUSES = ("undefined", "refuted", "undecided", "informal", "cited", "proved")


def worst(statuses: Iterable[str]) -> str:
    return min(statuses, key=STATUSES.index, default="proved")


@dataclass(frozen=True)
class Verdict:
    """The outcome for one relation, and what backs it.

    `proved`, `refuted` and `undefined` each carry a certificate that the kernel has replayed. The `witness`
    gives the variables' values; for a line about probabilities they are those of the `model`, and `draws`
    gives the values of its sources. `family` gives the values that are formulas: an irrational one that an
    equation defines, or, against "there is a constant", one for each constant.
    For `undecided`, `reason` says what was left over.
    """

    status: str
    claim: Term
    given: Term = t.TRUE
    witness: Mapping[str, Fraction] | None = None
    certificate: Certificate | None = field(default=None, repr=False)
    uses: frozenset[str] = field(default=frozenset(), repr=False)
    family: Mapping[str, str] = field(default_factory=dict, repr=False)
    model: str = field(default="", repr=False)
    draws: Mapping[str, tuple[Fraction, ...]] = field(default_factory=dict, repr=False)
    reason: str = field(default="", repr=False)

    @property
    def conditions(self) -> list[str]:
        return list(map(str, t.conjuncts(self.given)))

    @property
    def point(self) -> str:
        """The witness in words."""
        values = {**(self.witness or {}), **self.family}
        values |= {source: ", ".join(map(str, drawn)) for source, drawn in self.draws.items()}
        return ", ".join(f"{name} = {value}" for name, value in values.items())

    def at(self, witness: Mapping[Term, Term]) -> Verdict:
        """This verdict with a certificate's witness, as numbers and as a family."""
        numbers = {str(variable): value.value for variable, value in witness.items() if value.op == "num"}
        family = {str(variable): str(value) for variable, value in witness.items() if value.op != "num"}
        return replace(self, witness=dict(sorted(numbers.items())), family=family)

    def __bool__(self) -> bool:
        return self.status == "proved"

    def as_sympy(self) -> Any:
        from knnproof.derivation.symbolic import to_sympy

        return to_sympy(self.claim)


@dataclass(frozen=True)
class Evidence:
    """The two checks beside the kernel's. Neither sets a status.

    `symbolic` is `agrees` where SymPy confirms the relation by itself, else `open`. `slack` is the least
    room that mpmath found between the `sides`, and `where` is the point or the model at which it found it.
    """

    sympy: str = ""
    symbolic: str = "open"
    sides: tuple[float, ...] = ()
    slack: float | None = None
    where: str = ""
    contradicted: bool = False  # a counterexample to a step that passed, which the kernel has confirmed


@dataclass(frozen=True)
class Reading:
    """How a line of LaTeX was read. One that is not `checked` has no `formula`, or `alternatives`."""

    formula: str
    hypotheses: tuple[str, ...] = ()
    alternatives: tuple[str, ...] = ()
    checked: bool = True


@dataclass(frozen=True)
class Step:
    """A line of a chain. Its `status` is that of its verdict, lowered to that of any claim that it uses."""

    claim: str
    line: int
    column: int
    text: str
    hints: tuple[str, ...]
    printed: bool
    status: str
    expected: str
    verdict: Verdict
    evidence: Evidence
    note: str = ""
    reason: str = ""
    reading: Reading | None = None

    @property
    def as_expected(self) -> bool:
        return self.status == self.expected or (self.status, self.expected) == ("cited", "proved")

    def as_sympy(self) -> Any:
        return self.verdict.as_sympy()


@dataclass(frozen=True)
class Claim:
    """A named statement of a file: a chain with its conclusion, or something cited or informal.

    Each item of `rests_on` reads `trusted: NAME`, `hypothesis: NAME OR FORMULA` or `cited: NAME`.
    """

    name: str
    line: int
    statement: str
    status: str
    expected: str
    steps: tuple[Step, ...] = ()
    rests_on: tuple[str, ...] = ()
    note: str = ""

    @property
    def as_expected(self) -> bool:
        own = self.status == self.expected or (self.status, self.expected) == ("cited", "proved")
        return own and all(step.as_expected for step in self.steps if step.printed)


@dataclass(frozen=True)
class Result:
    """One file. `about` names the claims that give it its status; `model` meets its hypotheses."""

    id: str
    path: str
    title: str
    status: str
    about: tuple[str, ...]
    claims: tuple[Claim, ...]
    rests_on: tuple[str, ...]
    model: str = ""
    document: Document | None = field(default=None, repr=False, compare=False)
    #: Where a line of the paper is refuted, in this file or in a claim that its result rests on.
    slips: tuple[str, ...] = ()
    #: The ids of the results about whether the paper's examples meet the hypotheses.
    examples: tuple[str, ...] = ()

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(step for claim in self.claims for step in claim.steps)

    @property
    def findings(self) -> tuple[Step, ...]:
        """The lines that the file announces as wrong and that are refuted."""
        return tuple(step for step in self.steps if step.status == step.expected == "refuted")

    @property
    def exit_code(self) -> int:
        missed = [claim for claim in self.claims if not claim.as_expected]
        statuses = {step.status for claim in missed for step in claim.steps if not step.as_expected}
        return 0 if not missed else 3 if statuses <= {"undecided"} else 1


@dataclass(frozen=True)
class Report:
    results: tuple[Result, ...]

    def __getitem__(self, id: str) -> Result:
        return {result.id: result for result in self.results}[id]

    def __iter__(self) -> Any:
        return iter(self.results)

    @property
    def exit_code(self) -> int:
        codes = {result.exit_code for result in self.results}
        return 1 if 1 in codes else max(codes, default=0)
