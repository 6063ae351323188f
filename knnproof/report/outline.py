"""A result laid out for reading: its prose, definitions and chains in order. Pages and notebooks share it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import TypeAlias

from knnproof.checking.results import Claim, Result, Step
from knnproof.derivation.document import Declared, Document, Entry, closure, with_used
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.locking import exclusively
from knnproof.report.boxes import Box
from knnproof.report.phrasing import Phrasing
from knnproof.report.typesetting import Typesetter


@dataclass(frozen=True)
class Row:
    """A step and the paper's versions of it. In a chain, its `formula` starts with the relation.

    `whole` has both sides, which are made of `terms`. `hints` are the statements that the step names.
    """

    step: Step
    formula: Box
    whole: Box
    printed: tuple[Row, ...] = ()
    terms: tuple[Term, ...] = ()
    hints: tuple[Entry, ...] = ()


@dataclass(frozen=True)
class Chain:
    """`start` is the first side, if the rows continue one. A claim in words has no `statement`."""

    claim: Claim
    statement: Box | None
    condition: Box | None = None
    start: Box | None = None
    rows: tuple[Row, ...] = ()
    entry: Entry | None = None
    #: What its `statement` is made of, and its `condition`.
    terms: tuple[Term, ...] = ()
    given: Term = t.TRUE

    @property
    def all_rows(self) -> list[Row]:
        return [each for main in self.rows for each in (main, *main.printed)]

    @property
    def conditions(self) -> list[Entry]:
        """The named hypotheses that its proof names, at any remove."""
        return [entry for entry in closure(self.entry) if entry.role == "condition"] if self.entry else []

    def row(self, step: Step) -> Row:
        return next(row for row in self.all_rows if row.step is step)


@dataclass(frozen=True)
class Equation:
    """A definition, or a condition under its name, with its `entry`."""

    label: str
    formula: Box
    entry: Entry | None = None


@dataclass(frozen=True)
class Prose:
    markdown: str


@dataclass(frozen=True)
class Code:
    """Declarations that follow one another."""

    statements: tuple[Declared, ...]

    @property
    def text(self) -> str:
        return "\n".join(statement.text for statement in self.statements)


Part: TypeAlias = Prose | Code | Equation | Chain


@dataclass(frozen=True)
class Outline:
    """`hypotheses` are the named conditions that the file assumes; `borrowed` are other files' names."""

    result: Result
    parts: tuple[Part, ...]
    hypotheses: tuple[Equation, ...] = ()
    borrowed: tuple[Equation, ...] = ()
    #: All that is typeset in it, with the names that `let` gives.
    terms: tuple[Term, ...] = ()

    @property
    def chains(self) -> list[Chain]:
        return [part for part in self.parts if isinstance(part, Chain)]

    @property
    def conclusions(self) -> list[Chain]:
        return [chain for name in self.result.about for chain in self.chains if chain.claim.name == name]

    @property
    def entries(self) -> list[Entry]:
        """The statements that it states."""
        return [part.entry for part in self.parts if isinstance(part, Chain | Equation) and part.entry]

    def chain(self, claim: Claim) -> Chain:
        return next(chain for chain in self.chains if chain.claim is claim)


def bare_chain(claim: Claim) -> Chain:
    """A claim without its file, and so without the file's names."""
    formulas = [(step, bare_formula(step)) for step in claim.steps]
    return Chain(claim, None, rows=tuple(Row(step, formula, formula) for step, formula in formulas))


@exclusively()
def bare_formula(step: Step) -> Box:
    if step.reading and not step.reading.checked:
        return Box("phrase", "not checked")
    return Typesetter()(step.verdict.claim)


@exclusively()  # Typesetting builds terms.
def outline(result: Result) -> Outline:
    if result.document is None:
        return Outline(result, tuple(map(bare_chain, result.claims)))
    return _Layout(result, result.document).outline()


def _sections(prose: str) -> list[str]:
    """Cut before each subheading, so that a file's introduction is a part of its own."""
    return [prose] if "```" in prose or "~~~" in prose else re.split(r"\n(?=##+ )", prose)


class _Layout:
    def __init__(self, result: Result, document: Document) -> None:
        self.result, self.document, self.phrasing = result, document, Phrasing(document)
        self.shown: list[Term] = []

    def outline(self) -> Outline:
        document, waiting = self.document, list(self.result.claims)
        parts: list[Part] = []
        for part in document.parts:
            if isinstance(part, str):
                parts += map(Prose, _sections(part))
            elif isinstance(part, Declared):
                self._declare(part, parts)
            elif part.role == "condition":
                parts.append(self._condition(part))
            elif claim := next(
                (c for c in waiting if (c.name, c.line) == (part.name, part.place.line)), None
            ):
                waiting.remove(claim)
                parts.append(self._chain(claim, part))
        entries = {(other.id, entry.name): entry for other in with_used(document) for entry in other.entries}
        parts += [self._chain(claim, entries[claim.home, claim.name]) for claim in waiting]
        hypotheses = tuple(map(self._condition, dict.fromkeys(document.assumed)))
        borrowed = tuple(self._definition(*pair) for pair in self.phrasing.notation.borrowed(self.shown))
        return Outline(self.result, tuple(parts), hypotheses, borrowed, tuple(self.shown))

    def _declare(self, declared: Declared, parts: list[Part]) -> None:
        if definitions := self.phrasing.notation.definitions(declared):
            self.shown += [body for _, body in definitions]
            parts += [self._definition(*pair) for pair in definitions]
        elif parts and isinstance(parts[-1], Code):
            parts[-1] = Code((*parts[-1].statements, declared))
        else:
            parts.append(Code((declared,)))

    def _definition(self, name: Term, body: Term) -> Equation:
        return Equation("", self.phrasing.definition(name, body))

    def _condition(self, entry: Entry) -> Equation:
        statement = self.phrasing.of(entry).statement
        self.shown += statement.terms
        return Equation(entry.name, statement.box, entry)

    def _chain(self, claim: Claim, entry: Entry) -> Chain:
        if entry.body is t.TRUE:
            return Chain(claim, None, entry=entry)
        phrased = self.phrasing.of(entry)
        if len(claim.steps) != len(phrased.lines):
            return replace(bare_chain(claim), entry=entry)
        rows: list[Row] = []
        self.shown += phrased.statement.terms
        for step, line, (formula, whole) in zip(claim.steps, entry.lines, phrased.lines, strict=True):
            self.shown += whole.terms
            hints = tuple(dict.fromkeys(hint.entry for hint in line.hints))
            found = Row(step, formula, whole.box, terms=whole.terms, hints=hints)
            if step.printed:
                rows[-1] = replace(rows[-1], printed=(*rows[-1].printed, found))
            else:
                rows.append(found)
        box, terms = phrased.statement
        return Chain(claim, box, phrased.condition, phrased.start, tuple(rows), entry, terms, phrased.given)
