"""A file's statements and definitions as boxes, in its own names."""

from __future__ import annotations

from typing import NamedTuple

from knnproof.derivation.document import Document, Entry
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.report.boxes import Box, row
from knnproof.report.notation import Link, Notation
from knnproof.report.typesetting import Typesetter, sign


class Formula(NamedTuple):
    """A box with the terms that it shows, whose names a reader may want to look up."""

    box: Box
    terms: tuple[Term, ...]


class Phrased(NamedTuple):
    """An entry. Each of its `lines` is given as it continues the chain from `start`, and with both sides."""

    statement: Formula
    condition: Box | None
    start: Box | None
    lines: tuple[tuple[Box, Formula], ...]
    #: What the `condition` shows.
    given: Term = t.TRUE


def _link(link: Link, typeset: Typesetter) -> Box:
    constant = [Box("phrase", "with constant"), typeset(link.constant)] if link.constant else []
    relation = [sign(link.relation)] if link.relation else []
    return row(*relation, typeset(link.right), *constant)


def _whole(left: Term | None, link: Link, typeset: Typesetter) -> Formula:
    first = [left] if left and link.relation else []
    terms = (*first, link.right, *([link.constant] if link.constant else []))
    return Formula(row(*map(typeset, first), _link(link, typeset)), terms)


class Phrasing:
    def __init__(self, document: Document) -> None:
        self.document, self.notation = document, Notation(document)
        self.typeset = Typesetter(document.standing)

    def definition(self, name: Term, body: Term) -> Box:
        means = Box("phrase", "means") if body.kind == "formula" else sign("==")
        return row(self.typeset(name), means, self.typeset(body))

    def of(self, entry: Entry) -> Phrased:
        wording = self.notation.wording(entry)
        typeset = Typesetter([*self.document.standing, *t.conjuncts(entry.condition)])
        ends = _whole(None, Link("", wording.start or entry.body), typeset)
        lines, left, following = [], wording.start, wording.start
        for line, link in zip(entry.lines, wording.links, strict=True):
            if not line.printed:  # A printed line has the left side of the line above it.
                left, following = following, line.goal.args[1] if link.constant else link.right
                overall = link if link.constant or not link.relation else Link(entry.body.op, link.right)
                ends = _whole(wording.start, overall, typeset)
            lines.append((_link(link, typeset), _whole(left or _first_side(line.goal), link, typeset)))
        start = typeset(wording.start) if wording.start else None
        if entry.condition is t.TRUE:
            return Phrased(ends, None, start, tuple(lines))
        condition = row(Box("phrase", "if"), typeset(wording.condition))
        statement = Formula(row(ends.box, condition), (*ends.terms, wording.condition))
        return Phrased(statement, condition, start, tuple(lines), wording.condition)


def _first_side(goal: Term) -> Term | None:
    return goal.args[0] if goal.op in t.RELATIONS else None
