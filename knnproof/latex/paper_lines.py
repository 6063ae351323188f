"""What reading a .tex file yields."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias

from knnproof.derivation.tokens import Place
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.latex.comparisons import typed, with_integers
from knnproof.latex.hypotheses import Definition

Premise: TypeAlias = tuple[Place, tuple[Term, ...], Term]


@dataclass(frozen=True)
class Quote:
    """A condition that the prose gives on a line of the file, with what is `given` of its variables."""

    condition: Term
    line: int
    given: tuple[Term, ...] = ()

    @property
    def parts(self) -> list[str]:
        return [f"integer {p.args[0]}" if p.op == "integer" else str(p) for p in t.conjuncts(self.condition)]

    def __str__(self) -> str:
        return f"{' and '.join(self.parts)} (line {self.line})"


@dataclass(frozen=True)
class PaperLine:
    """A `claim`, a `definition`, a `skipped` display, or something `unread` for the `reason` given.

    A claim says that `formula` holds under `hypotheses`; both have had the `definitions` put in. `reading`
    is the formula before that. With a `doubt`, a counterexample may be none to what the author meant.

    `quoted` are those of the hypotheses that come from the prose, and `remarks` are its further conditions,
    which are not assumed. `unknowns` pairs the LaTeX of each norm or mean with its variable.
    """

    kind: str
    place: Place
    text: str
    reading: str = ""
    formula: Term = t.TRUE
    hypotheses: tuple[Term, ...] = ()
    definitions: tuple[Definition, ...] = ()
    reason: str = ""
    alternatives: tuple[str, ...] = ()
    doubt: str = ""
    name: str = ""
    quoted: tuple[Quote, ...] = ()
    remarks: tuple[Quote, ...] = ()
    unknowns: tuple[tuple[str, Term], ...] = ()

    @property
    def variables(self) -> frozenset[Term]:
        return self.formula.free.union(*(fact.free for fact in self.hypotheses))

    def assuming(self, facts: Iterable[Term], integers: Iterable[str] = ()) -> PaperLine:
        known = {*integers, *(variable.name for variable in self.variables if variable.op == "int")}
        conditions, whole = with_integers([*self.hypotheses, *facts], known)
        hypotheses = tuple(t.conjuncts(t.all_of(*conditions)))
        return replace(self, formula=typed(self.formula, whole), hypotheses=hypotheses)

    def quoting(self, quote: Quote) -> PaperLine:
        """With a condition from the prose as a hypothesis, unless it is one already."""
        if self.assuming([quote.condition]) == self:
            return self
        return replace(self.assuming([quote.condition, *quote.given]), quoted=(*self.quoted, quote))


@dataclass(frozen=True)
class Paper:
    """`premises` has, for each new hypothesis, its place, all that are then in force, and itself."""

    path: str
    lines: tuple[PaperLine, ...]
    premises: tuple[Premise, ...]
