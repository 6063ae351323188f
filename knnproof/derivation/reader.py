"""From the text of a derivation file to a `Document`."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from knnproof.derivation import declarations, fences
from knnproof.derivation.annotations import publication
from knnproof.derivation.blocks import Written, has_a_name
from knnproof.derivation.document import CHECKED, TRUSTED, Declared, Document, Entry
from knnproof.derivation.entries import EntryReader
from knnproof.derivation.model_blocks import completed, read_model
from knnproof.derivation.parser import Parser
from knnproof.derivation.scope import Origin, Scope
from knnproof.derivation.shared_bounds import conditions_in
from knnproof.derivation.tokens import Place
from knnproof.errors import suggestion
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term


def read_document(
    text: str,
    id: str,
    path: str,
    use: Callable[[str, Place], Document],
    prelude: list[Document],
    trusted: bool = False,
) -> Document:
    """`use` finds the file that a `use` statement names. Only a `trusted` file may state theorems."""
    reader = _Reader(Document(id, path, scope=Scope(trusted=trusted)), use)
    for document in prelude:
        reader.take_over(document, Place(path))
    reader.document.title, parts = fences.parts(text, path)
    for part in parts:
        if isinstance(part, str):
            reader.document.parts.append(part)
        else:
            reader.read(part)
    reader.entries.refuse_later_growth()
    _refuse_loose_annotations(reader.document, [part for part in parts if not isinstance(part, str)])
    return reader.document


def _refuse_loose_annotations(document: Document, statements: list[Written]) -> None:
    """Only at the end is it known which claims a file has, and whether it uses annotations at all."""
    claims = [entry.name for entry in document.entries if entry.role == "claim"]
    for entry in document.entries:
        for name in (name for name in entry.annotation.repairs if name not in claims):
            raise entry.place.error(f"its repair {name} is no claim of this file{suggestion(name, claims)}")
    rows = (row for written in statements for row in (written.head, *written.rows))
    if document.publication or any(row.at or row.label for row in rows):
        for row in (row for written in statements for row in written.doubtful):
            raise row.place.error(
                f"it is unclear whether the `{row.text}` below is part of this note; "
                "if so, indent it further, and if not, put it above the note"
            )


class _Reader:
    def __init__(self, document: Document, use: Callable[[str, Place], Document]) -> None:
        self.document, self.use, self.entries = document, use, EntryReader(document)
        self._seen: set[Entry] = set()  # A later file's statement hides an earlier one of the same name.
        self._standing: set[Term] = set()

    def _stand(self, facts: Iterable[Term]) -> None:
        for part in t.conjuncts(t.all_of(*facts)):
            if part not in self._standing:
                self._standing.add(part)
                self.document.standing.append(part)
                self.document.scope.note_equation(part)

    def take_over(self, other: Document, place: Place) -> None:
        document = self.document
        for name, meaning in other.scope.names.items():
            document.scope.declare(name, meaning, other.scope.origins[name], place)
        document.uses.append(other)
        self._stand(other.standing)
        document.reservations += [fact for fact in other.reservations if fact not in document.reservations]
        document.asymptotic |= other.asymptotic
        own = set(document.entries)
        for name, entry in other.visible.items():
            if entry not in self._seen and document.visible.get(name) not in own:
                document.visible[name] = entry
        self._seen.update(other.visible.values())
        ours, theirs = document.meaning, other.meaning
        document.meaning = replace(
            ours, laws={**ours.laws, **theirs.laws}, values={**ours.values, **theirs.values}
        )
        for name, model in other.models.items():
            document.models.setdefault(name, model)
        document.models = {
            name: completed(model, document.meaning, place) for name, model in document.models.items()
        }

    def read(self, written: Written) -> None:
        document, keyword, head = self.document, written.keyword, written.head
        names_entry = keyword == "assume" and has_a_name(head.text)
        if keyword in (*CHECKED, *TRUSTED, "condition", "cite", "informal") or names_entry:
            entry = self.entries.read(written, "condition" if names_entry else keyword)
            document.entries.append(entry)
            document.parts.append(entry)
            document.visible[entry.name] = entry
            if names_entry:
                document.assumed.append(entry)
            return
        if keyword == "paper":
            self._paper(written)
            return
        for row in (row for row in (head, *written.rows) if row.at):
            if keyword != "result":
                raise row.place.error("only a named statement, a step or `result` can have a place after @")
            if document.at:
                raise row.place.error(f"the results of this file already have the place {document.at}")
            document.at = row.at
        document.parts.append(Declared(head.place, keyword, written.text))
        if keyword == "model":
            self._model(written)
        elif keyword in ("use", "examples"):
            self._files(written)
        else:
            parser = Parser(written.joined(written.rows), document.scope, head.place)
            self._list(keyword, parser)
            parser.expect("")

    def _paper(self, written: Written) -> None:
        place, given = written.head.place, publication(written)
        if self.document.publication:
            raise place.error("this file has already named its paper")
        self.document.publication = self.use(given, place).publication if isinstance(given, str) else given
        if self.document.publication is None:
            raise place.error(f"{given} names no paper")

    def _files(self, written: Written) -> None:
        for row in written.rows:
            raise row.place.error("there is no claim above for this line to continue")
        names = [name.strip() for name in written.head.text.split(",")]
        if written.keyword == "examples":
            self.document.examples += names
            return
        for name in names:
            self.take_over(self.use(name, written.head.place), written.head.place)

    def _list(self, keyword: str, parser: Parser) -> None:
        document = self.document
        if keyword == "assume":
            at, items = parser.peek(), parser.several(lambda: self._assumption(parser))
            facts, reservations = conditions_in(items, at.place)
        elif keyword in ("real", "integer", "point", "predicate"):
            facts, reservations = declarations.variables_and_symbols(parser, keyword)
        else:
            facts, reservations = parser.several(lambda: self._item(keyword, parser)), []
        self._stand(facts)
        document.reservations += reservations

    def _assumption(self, parser: Parser) -> Term:
        token = parser.peek()
        if parser.peek(1).text in (",", "") and token.text in self.document.visible:
            if token.text in parser.scope.names:
                raise token.place.error(f"{token.text} names both a statement and a term; rename one")
            self.document.assumed.append(self.entries.condition(parser))
            return t.TRUE
        return parser.condition_or_name()

    def _item(self, keyword: str, parser: Parser) -> Term:
        document, token = self.document, parser.peek()
        if keyword in ("source", "index"):
            return declarations.source(parser, keyword == "index")
        if keyword == "let":
            document.scope.declare(token.text, declarations.definition(parser)[1], Origin(token.place))
        elif keyword == "asymptotic":
            document.asymptotic |= parser.of_kind("real").free
        else:
            if (entry := self.entries.named(parser)).role in ("condition", *TRUSTED):
                raise token.place.error(f"{token.text} is not a claim")
            document.results.append(entry)
        return t.TRUE

    def _model(self, written: Written) -> None:
        document = self.document
        model = read_model(written, document, self.entries.condition)
        if document.scope.trusted and model.name == "meaning":
            document.meaning = model
        else:  # The file's latest model is tried first.
            others = {name: other for name, other in document.models.items() if name != model.name}
            document.models = {model.name: model} | others
