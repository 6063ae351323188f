"""What the names in some formulas mean.

The words come from a table headed Name and Meaning in the prose of a file, or else from the declaration.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knnproof.derivation.document import Document, with_used
from knnproof.derivation.scope import Abbreviation, Average, Meaning
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Symbol, Term
from knnproof.report.boxes import Box, fenced, row
from knnproof.report.phrasing import Phrasing
from knnproof.report.typesetting import name_box, sign

_TABLE = re.compile(
    r"^\| *Name *\| *Meaning *\| *\n\|[-:| ]+\n((?:\|.*(?:\n|$))+)", re.MULTILINE | re.IGNORECASE
)
_ROW = re.compile(r"\|((?: *`\w+(?:\([\w, ]*\))?` *,?)+)\|(.*)\| *")
_NAME = re.compile(r"`(\w+)(?:\(([\w, ]*)\))?`")
_SORTS = {"real": "a real number", "integer": "an integer", "point": "a point", "formula": "a truth value"}


@dataclass(frozen=True)
class Gloss:
    """`words` are Markdown. `formulas` are the definitions and declared conditions of the names."""

    names: Box
    words: str
    formulas: tuple[Box, ...]


@dataclass(frozen=True)
class _Described:
    """A row of a table: each name with the names of its arguments."""

    names: tuple[tuple[str, str], ...]
    words: str


def listed(boxes: Sequence[Box]) -> Box:
    return row(*[part for box in boxes for part in (Box("mark", ","), box)][1:])


def applied(name: str, arguments: Sequence[Box]) -> Box:
    return row(name_box(name), fenced(listed(arguments))) if arguments else name_box(name)


def without_tables(prose: str, shown: Sequence[Gloss] | None = None) -> str:
    """Less the tables that a glossary takes its words from, or only those whose every row is `shown`."""
    words = {gloss.words for gloss in shown or ()}

    def is_shown(line: str) -> bool:
        found = _ROW.fullmatch(line)
        return shown is None or (found is not None and found[2].strip() in words)

    return _TABLE.sub(lambda table: "" if all(map(is_shown, table[1].splitlines())) else table[0], prose)


def _rows(document: Document) -> Iterator[_Described]:
    for prose in (part for part in document.parts if isinstance(part, str)):
        for line in (line for table in _TABLE.findall(prose) for line in table.splitlines()):
            if found := _ROW.fullmatch(line):
                yield _Described(tuple(_NAME.findall(found[1])), found[2].strip())


def _declared(meaning: Meaning) -> str:
    """What its declaration says of a name."""
    if isinstance(meaning, Abbreviation):
        return ""
    if isinstance(meaning, Average):
        return f"the mean over `{meaning.source}`"
    if isinstance(meaning, Symbol):
        words = _SORTS[meaning.gives] + (" for each argument" if meaning.takes else "")
        sources = ", ".join(f"`{source}`" for source in meaning.sources)
        return f"{words} that depends on {sources}" if sources else words
    if meaning.op == "source":
        kinds = {"space": "a source of randomness", "integer": "an index"}
        return kinds.get(meaning.value.kind, "a random point")
    return _SORTS["integer" if meaning.op == "int" else meaning.kind]


def _is_named(term: Term) -> bool:
    return term.op in (*t.VARIABLES, "apply")


def _spelling(named: Term) -> str:
    """As it was typed, without what keeps it apart from another of that name."""
    return named.name.partition("#")[0]


class Glossary:
    def __init__(self, phrasing: Phrasing) -> None:
        self._phrasing, self._scope = phrasing, phrasing.document.scope
        self._described = {
            name: described
            for document in with_used(phrasing.document)
            for described in _rows(document)
            for name, _ in described.names
            if name in document.scope.names
        }
        #: A row for a name that the file does not declare is about its parameters and bound variables.
        self._local = {
            name: described
            for described in _rows(phrasing.document)
            for name, _ in described.names
            if name not in self._scope.names
        }

    def of(self, terms: Sequence[Term], names: Sequence[str] = ()) -> list[Gloss]:
        """For these names, those in the terms, and those in their definitions.

        The file's come in the order of their declaration, and then the parameters that a table describes.
        """
        definitions = self._phrasing.notation.behind(terms)
        defined = {name.name: self._phrasing.definition(name, body) for name, body in definitions}
        used = {*self._names([*terms, *(body for _, body in definitions)]), *self._of_the_file(names, terms)}
        used |= set(
            self._names([self._scope.origins[name].condition for name in used & self._scope.origins.keys()])
        )
        groups: dict[_Described, list[str]] = {}
        for name, meaning in self._scope.names.items():
            if name in used:
                described = self._described.get(name) or _Described(((name, ""),), _declared(meaning))
                groups.setdefault(described, []).append(name)
        lettered = {*names, *map(_spelling, filter(_is_named, t.subterms(*terms)))}
        groups |= {
            described: []
            for name, described in self._local.items()
            if name in lettered and described not in groups
        }
        return [self._gloss(described, own, defined) for described, own in groups.items()]

    def _of_the_file(self, names: Sequence[str], terms: Sequence[Term]) -> set[str]:
        """A witness also gives values to parameters, which may be spelled like a name of the file."""
        variables = (part for part in t.subterms(*terms) if part.op in t.VARIABLES)
        return set(names) - {_spelling(v) for v in variables if self._scope.names.get(v.name) is not v}

    def _names(self, terms: Sequence[Term]) -> Iterator[str]:
        """A bound variable or a parameter is not the file's, whatever it is called."""
        for part in t.subterms(*terms):
            meaning = self._scope.names.get(part.name) if _is_named(part) else None
            if meaning is part or (part.op == "apply" and isinstance(meaning, Abbreviation | Symbol)):
                yield part.name
            if part.op == "source" and meaning is part and part.value.kind == "point":
                yield part.value.operator

    def _gloss(self, described: _Described, used: list[str], defined: dict[str, Box]) -> Gloss:
        names = [
            applied(name, [name_box(argument) for argument in re.findall(r"\w+", arguments)])
            for name, arguments in described.names
        ]
        formulas = (defined.get(name) or self._condition(name) for name in used)
        return Gloss(listed(names), described.words, tuple(dict.fromkeys(filter(None, formulas))))

    def _condition(self, name: str) -> Box | None:
        meaning, typeset = self._scope.names[name], self._phrasing.typeset
        if not isinstance(meaning, Symbol):
            parts = t.conjuncts(self._scope.origins[name].condition)
            condition = t.all_of(*(part for part in parts if not part.args or part.args[0].op != "size"))
            return None if condition is t.TRUE else typeset(condition)
        if meaning.low is None and meaning.high is None:
            return None
        low = [] if meaning.low is None else [typeset(t.num(meaning.low)), sign("<=")]
        high = [] if meaning.high is None else [sign("<="), typeset(t.num(meaning.high))]
        return row(*low, name_box(name), *high)
