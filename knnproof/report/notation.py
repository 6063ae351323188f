"""A file's statements in its own names.

The reader expands each `let` as it goes, so a checked term has no J or G(s) left in it. Here a statement is
parsed again with each such name as a symbol. That reading is used only if the same parse with the real
definitions gives the terms that were checked; otherwise those terms are shown in full.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from knnproof.derivation import blocks, declarations, fences
from knnproof.derivation.document import CHECKED, Declared, Document, Entry, with_used
from knnproof.derivation.entries import ORDER_CONSTANT
from knnproof.derivation.parser import Parser
from knnproof.derivation.scope import Abbreviation, Meaning, Scope
from knnproof.derivation.tokens import Place
from knnproof.errors import InputError
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Symbol, Term

_ORDER = Symbol("O", ("real",))


@dataclass(frozen=True)
class Link:
    """A line's relation and right side, or else its whole formula. `constant` is that of an O()."""

    relation: str
    right: Term
    constant: Term | None = None


@dataclass(frozen=True)
class Wording:
    """An entry as written. `start` is the first side of a chain, or the body of an entry with no lines."""

    condition: Term
    start: Term | None
    links: tuple[Link, ...]

    def terms(self) -> Iterator[Term]:
        yield self.condition
        yield from [self.start] if self.start else []
        yield from (term for link in self.links for term in (link.right, link.constant) if term)


def _as_symbol(name: str, meaning: Meaning) -> Symbol | None:
    """None for what is no abbreviation, or one that no symbol could stand for."""
    if not isinstance(meaning, Abbreviation):
        return None
    variables, body = t.opened(meaning.term)
    if body.kind == "space" or body.op == "source":
        return None
    takes = tuple("integer" if variable.op == "int" else variable.kind for variable in variables)
    sources = tuple(variable for variable in t.ordered(meaning.term.free) if variable.op == "source")
    return Symbol(name, takes, "integer" if t.is_integer(body) else body.kind, sources)


def _statement(text: str) -> blocks.Written:
    found = [part for part in fences.parts(f"```chain\n{text}\n```", "")[1] if not isinstance(part, str)]
    if len(found) != 1:
        raise InputError("this is not one statement")
    return found[0]


def _link(text: str, scope: Scope) -> Link:
    parser = Parser(text, scope, Place())
    if parser.peek().text.lower() == "printed":
        parser.take()
    relation, right = parser.take().text, parser.sum()
    return Link(relation, right, parser.sum() if parser.accept("with") else None)


def _parsed(entry: Entry, scope: Scope, order: Term | Symbol) -> Wording:
    written = _statement(entry.text)
    rows = [row.text for row in written.rows if not row.is_words]
    head, rows = (
        (written.head.text, rows) if entry.role in CHECKED else (" ".join([written.head.text, *rows]), [])
    )
    parser = Parser(head, scope, Place())
    if parser.peek().text != ":":
        parser.name()
    declarations.parameters(parser)
    before = parser.anything() if parser.accept("if") else t.TRUE
    parser.expect(":")
    body = parser.anything()
    condition = t.all_of(before, parser.anything() if parser.accept("if") else t.TRUE)
    links = tuple(_link(row, parser.scope.extended({"O": order})) for row in rows)
    if not entry.lines or body.kind != "formula":
        return Wording(condition, body, links)
    if links and body.op in t.RELATIONS:
        return Wording(condition, body.args[0], (Link(body.op, body.args[1]), *links))
    return Wording(condition, None, (Link("", body), *links))


def in_full(entry: Entry) -> Wording:
    goals = [line.goal for line in entry.lines]
    if len(goals) > 1 and all(goal.op in t.RELATIONS for goal in goals):
        return Wording(entry.condition, goals[0].args[0], tuple(Link(g.op, g.args[1]) for g in goals))
    return Wording(entry.condition, None if goals else entry.body, tuple(Link("", goal) for goal in goals))


def _says(wording: Wording, entry: Entry) -> bool:
    """Terms are compared as text, since a later declaration changes the inner name of a bound variable."""
    if len(wording.links) != len(entry.lines):
        return False
    pairs = [(wording.condition, entry.condition)]
    if wording.start:
        pairs.append((wording.start, entry.lines[0].goal.args[0] if entry.lines else entry.body))
    for link, line in zip(wording.links, entry.lines, strict=True):
        right = t.substitute(link.right, {ORDER_CONSTANT: link.constant}) if link.constant else link.right
        pairs.append((right, line.goal.args[1] if link.relation else line.goal))
        if link.relation and not link.constant and link.relation != line.goal.op:
            return False
    return all(str(ours) == str(checked) for ours, checked in pairs)


class Notation:
    def __init__(self, document: Document) -> None:
        self._document = document
        symbols = {name: _as_symbol(name, meaning) for name, meaning in document.scope.names.items()}
        self._symbols = {name: symbol for name, symbol in symbols.items() if symbol}
        self._named = document.scope.extended({**self._symbols})

    def wording(self, entry: Entry) -> Wording:
        with suppress(InputError, IndexError):
            if _says(_parsed(entry, self._document.scope, ORDER_CONSTANT), entry):
                return _parsed(entry, self._named, _ORDER)
        return in_full(entry)

    def definitions(self, declared: Declared) -> list[tuple[Term, Term]]:
        """The name with its arguments, and what it stands for, for each item of a `let`."""
        if declared.keyword != "let":
            return []
        try:
            parser = Parser(declared.text.lstrip()[len("let") :], self._named, Place())
            items = parser.several(lambda: declarations.definition(parser))
        except InputError:
            return []
        opened = [(self._symbols.get(token.text), *t.opened(value.term)) for token, value in items]
        return [(symbol(*variables), body) for symbol, variables, body in opened if symbol]

    def borrowed(self, terms: Sequence[Term]) -> list[tuple[Term, Term]]:
        """The definitions in other files of the names in these terms, and of the names in those."""
        return self._behind(terms, self._lets[:-1])

    def behind(self, terms: Sequence[Term]) -> list[tuple[Term, Term]]:
        """The same with this file's own."""
        return self._behind(terms, self._lets)

    @cached_property
    def _lets(self) -> list[list[tuple[Term, Term]]]:
        """Those of each file that it uses, and last its own."""
        return [
            [pair for part in document.parts if isinstance(part, Declared) for pair in self.definitions(part)]
            for document in with_used(self._document)
        ]

    @staticmethod
    def _behind(terms: Sequence[Term], lets: list[list[tuple[Term, Term]]]) -> list[tuple[Term, Term]]:
        wanted = {part.value for part in t.subterms(*terms) if part.op == "apply"}
        found = []
        for name, body in reversed([pair for pairs in lets for pair in pairs]):
            if name.value in wanted:
                found.append((name, body))
                wanted |= {part.value for part in t.subterms(body) if part.op == "apply"}
        return found[::-1]
