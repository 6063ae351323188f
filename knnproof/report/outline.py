"""A result laid out for reading: its prose, definitions and chains in order. Pages and notebooks share it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import TypeAlias

from knnproof.checking.results import Claim, Result, Step
from knnproof.derivation.document import Declared, Document, Entry, with_used
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.locking import exclusively
from knnproof.report.boxes import Box, row
from knnproof.report.notation import Link, Notation, Wording
from knnproof.report.typesetting import Typesetter, sign


@dataclass(frozen=True)
class Row:
    """A step and the paper's versions of it. In a chain, its `formula` starts with the relation."""

    step: Step
    formula: Box
    printed: tuple[Row, ...] = ()


@dataclass(frozen=True)
class Chain:
    """`start` is the first side, if the rows continue one. A claim in words has no `statement`."""

    claim: Claim
    statement: Box | None
    condition: Box | None = None
    start: Box | None = None
    rows: tuple[Row, ...] = ()

    @property
    def all_rows(self) -> list[Row]:
        return [each for main in self.rows for each in (main, *main.printed)]


@dataclass(frozen=True)
class Equation:
    """A definition, or a condition under its name."""

    label: str
    formula: Box


@dataclass(frozen=True)
class Prose:
    markdown: str


@dataclass(frozen=True)
class Code:
    text: str


Part: TypeAlias = Prose | Code | Equation | Chain


@dataclass(frozen=True)
class Outline:
    """`hypotheses` are the named conditions that the file assumes; `borrowed` are other files' names."""

    result: Result
    parts: tuple[Part, ...]
    hypotheses: tuple[Equation, ...] = ()
    borrowed: tuple[Equation, ...] = ()

    @property
    def chains(self) -> list[Chain]:
        return [part for part in self.parts if isinstance(part, Chain)]

    @property
    def conclusions(self) -> list[Chain]:
        return [chain for name in self.result.about for chain in self.chains if chain.claim.name == name]


def bare_chain(claim: Claim) -> Chain:
    """A claim without its file, and so without the file's names."""
    return Chain(claim, None, rows=tuple(Row(step, bare_formula(step)) for step in claim.steps))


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
        self.result, self.document = result, document
        self.notation, self.typeset = Notation(document), Typesetter(document.standing)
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
        entries = {(e.name, e.place.line): e for other in with_used(document) for e in other.entries}
        for claim in waiting:
            entry = entries.get((claim.name, claim.line))
            parts.append(self._chain(claim, entry) if entry else bare_chain(claim))
        hypotheses = tuple(map(self._condition, dict.fromkeys(document.assumed)))
        borrowed = tuple(self._definition(*pair) for pair in self.notation.borrowed(self.shown))
        return Outline(self.result, tuple(parts), hypotheses, borrowed)

    def _declare(self, declared: Declared, parts: list[Part]) -> None:
        if definitions := self.notation.definitions(declared):
            self.shown += [body for _, body in definitions]
            parts += [self._definition(*pair) for pair in definitions]
        elif parts and isinstance(parts[-1], Code):
            parts[-1] = Code(f"{parts[-1].text}\n{declared.text}")
        else:
            parts.append(Code(declared.text))

    def _definition(self, name: Term, body: Term) -> Equation:
        means = Box("phrase", "means") if body.kind == "formula" else sign("==")
        return Equation("", row(self.typeset(name), means, self.typeset(body)))

    def _wording(self, entry: Entry) -> tuple[Wording, list[Box]]:
        """With the words and the formula of its condition, if it has one."""
        wording = self.notation.wording(entry)
        self.typeset = Typesetter([*self.document.standing, *t.conjuncts(entry.condition)])
        self.shown += wording.terms()
        if entry.condition is t.TRUE:
            return wording, []
        return wording, [Box("phrase", "if"), self.typeset(wording.condition)]

    def _condition(self, entry: Entry) -> Equation:
        wording, condition = self._wording(entry)
        return Equation(entry.name, row(self.typeset(wording.start or entry.body), *condition))

    def _link(self, link: Link) -> Box:
        constant = [Box("phrase", "with constant"), self.typeset(link.constant)] if link.constant else []
        relation = [sign(link.relation)] if link.relation else []
        return row(*relation, self.typeset(link.right), *constant)

    def _chain(self, claim: Claim, entry: Entry) -> Chain:
        if entry.body is t.TRUE:
            return Chain(claim, None)
        wording, condition = self._wording(entry)
        if len(claim.steps) != len(wording.links):
            return bare_chain(claim)
        rows: list[Row] = []
        start = self.typeset(wording.start) if wording.start else None
        first = [start] if start else []
        ends = first
        for step, link in zip(claim.steps, wording.links, strict=True):
            found = Row(step, self._link(link))
            if step.printed:
                rows[-1] = replace(rows[-1], printed=(*rows[-1].printed, found))
            else:
                rows.append(found)
                overall = link if link.constant or not link.relation else Link(entry.body.op, link.right)
                ends = [*first, self._link(overall)]
        return Chain(
            claim, row(*ends, *condition), row(*condition) if condition else None, start, tuple(rows)
        )
