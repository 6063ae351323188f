"""From the text of a derivation file to a `Document`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from knnproof.derivation import blocks, declarations
from knnproof.derivation.blocks import Segment, Written
from knnproof.derivation.document import (
    CHECKED,
    TRUSTED,
    Declared,
    Document,
    Entry,
    Hint,
    Line,
    Parameter,
    SmallModel,
    closure,
)
from knnproof.derivation.growth import tied_to
from knnproof.derivation.parser import Parser
from knnproof.derivation.scope import Scope
from knnproof.derivation.tokens import Place, Token
from knnproof.errors import suggestion
from knnproof.kernel import terms as t
from knnproof.kernel.terms import RELATION_OF, RELATIONS, Symbol, Term

_CONSTANT = t.var("O#0")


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
    reader.document.title, parts = blocks.parts(text, path)
    for part in parts:
        if isinstance(part, str):
            reader.document.parts.append(part)
        else:
            reader.read(part)
    return reader.document


def _has_a_name(text: str) -> bool:
    """Whether a colon stands outside all brackets, as in `margin(t): ...` and not in `forall(t: ...)`."""
    before, colon, _ = text.partition(":")
    return bool(colon) and before.count("(") == before.count(")")


def _composed(first: str, second: str, place: Place) -> str:
    a, b = RELATIONS[first], RELATIONS[second]
    if {-1, 1} <= a | b:
        raise place.error(f"a chain cannot go on with {second} after {first}")
    return RELATION_OF[(a | b) - ({0} if 0 not in a & b else set())]


class _Reader:
    def __init__(self, document: Document, use: Callable[[str, Place], Document]) -> None:
        self.document, self.use = document, use
        self._seen: set[Entry] = set()  # A later file's statement hides an earlier one of the same name.
        self._needs: dict[Entry, frozenset[Entry]] = {}

    def take_over(self, other: Document, place: Place) -> None:
        document = self.document
        for name, meaning in other.scope.names.items():
            declarations.declare(document.scope, Token("name", name, place, 0, 0), meaning)
        document.uses.append(other)
        document.standing += [fact for fact in other.standing if fact not in document.standing]
        document.asymptotic |= other.asymptotic
        for name, entry in other.visible.items():
            if entry not in self._seen and document.visible.get(name) not in document.entries:
                document.visible[name] = entry
        self._seen.update(other.visible.values())
        document.models = document.models | {
            n: m for n, m in other.models.items() if n not in document.models
        }
        ours, theirs = document.meaning, other.meaning
        document.meaning = replace(
            ours, laws={**ours.laws, **theirs.laws}, values={**ours.values, **theirs.values}
        )
        document.models = {name: self._completed(model, place) for name, model in document.models.items()}

    def _completed(self, model: SmallModel, place: Place) -> SmallModel:
        """The model with the library's meaning of its symbols."""
        fixed = self.document.meaning
        changed = [key for key, law in fixed.laws.items() if model.laws.get(key, law) != law]
        for key in [
            *changed,
            *(k for k, value in fixed.values.items() if model.values.get(k, value) is not value),
        ]:
            raise place.error(f"the library defines {key.name}; the model {model.name} cannot change it")
        if fixed.laws.keys() <= model.laws.keys() and fixed.values.keys() <= model.values.keys():
            return model
        return replace(model, laws={**model.laws, **fixed.laws}, values={**model.values, **fixed.values})

    def read(self, written: Written) -> None:
        document, keyword, head = self.document, written.keyword, written.head
        names_entry = keyword == "assume" and _has_a_name(head.text)
        if keyword in (*CHECKED, *TRUSTED, "condition", "cite", "informal") or names_entry:
            entry = self._entry(written, "condition" if names_entry else keyword)
            document.entries.append(entry)
            document.parts.append(entry)
            document.visible[entry.name] = entry
            document.assumed += [entry] * names_entry
            return
        document.parts.append(Declared(head.place, written.text))
        if keyword == "use":
            for name in head.text.split(","):
                self.take_over(self.use(name.strip(), head.place), head.place)
        elif keyword == "examples":
            document.examples += [name.strip() for name in head.text.split(",")]
        elif keyword == "model":
            self._model(written)
        else:
            parser = Parser(_joined(head, written.rows), document.scope, head.place)
            for fact in parser.several(lambda: self._item(keyword, parser)):
                document.standing += [part for part in t.conjuncts(fact) if part not in document.standing]
            parser.expect("")

    def _item(self, keyword: str, parser: Parser) -> Term:
        document, token = self.document, parser.peek()
        if keyword in ("source", "index"):
            return declarations.source(parser, keyword == "index")
        if keyword == "let":
            declarations.declare(document.scope, *declarations.definition(parser))
        elif keyword == "asymptotic":
            document.asymptotic |= parser.of_kind("real").free
        elif keyword == "result":
            if (entry := self._named_entry(parser)).role in ("condition", *TRUSTED):
                raise token.place.error(f"{token.text} is not a claim")
            document.results.append(entry)
        elif keyword == "assume" and parser.peek(1).text in (",", "") and token.text in document.visible:
            document.assumed.append(self._condition(parser))
        elif keyword == "assume":
            return parser.of_kind("formula")
        else:
            return declarations.variable_or_symbol(parser, keyword)
        return t.TRUE

    def _named_entry(self, parser: Parser) -> Entry:
        token, visible = parser.peek(), self.document.visible
        if parser.name() not in visible:
            cause = f"no statement named {token.text} comes before this line{suggestion(token.text, visible)}"
            raise token.place.error(cause)
        return visible[token.text]

    def _condition(self, parser: Parser) -> Entry:
        token, entry = parser.peek(), self._named_entry(parser)
        if entry.role != "condition":
            raise token.place.error(f"{token.text} is not a condition")
        return entry

    def _conditions_behind(self, entry: Entry) -> frozenset[Entry]:
        if entry not in self._needs:
            named = [hint.entry for line in entry.lines if not line.printed for hint in line.hints]
            self._needs[entry] = frozenset([entry] * (entry.role == "condition")).union(
                *map(self._conditions_behind, named)
            )
        return self._needs[entry]

    def _hint(self, parser: Parser) -> Hint:
        token, entry = parser.peek(), self._named_entry(parser)
        if entry.role == "refute" or entry.body is t.TRUE:
            raise token.place.error(
                f"{entry.name} is not a formula put forward as true, so no line can rest on it"
            )
        if missing := sorted(
            c.name for c in self._conditions_behind(entry).difference(self.document.assumed)
        ):
            raise token.place.error(
                f"{entry.name} needs `assume {', '.join(missing)}`, which this file does not say"
            )
        arguments: dict[Parameter, Term] = {}
        by_name = {parameter.name.partition("#")[0]: parameter for parameter in entry.parameters}

        def argument() -> None:
            parameter = next((p for p in entry.parameters if p not in arguments), None)
            if parser.peek(1).text == "==" and parser.peek().kind == "name":
                parameter = by_name.get(parser.name())
                parser.take()
            if parameter is None:
                raise token.place.error(f"the parameters of {entry.name} are: {', '.join(by_name) or 'none'}")
            if isinstance(parameter, Symbol):
                arguments[parameter] = parser.of_kind("function" if parameter.takes else parameter.gives)
            elif parameter.op == "source":
                arguments[parameter] = parser.source()
            else:
                arguments[parameter] = parser.of_kind(
                    "integer" if parameter.op == "int" else t.kind(parameter)
                )

        if parser.accept("("):
            parser.several(argument)
            parser.expect(")")
        return Hint(entry, arguments)

    def _hints(self, parser: Parser) -> tuple[Hint, ...]:
        hints = parser.several(lambda: self._hint(parser)) if parser.accept("by") else []
        parser.expect("")
        return tuple(hints)

    def _entry(self, written: Written, role: str) -> Entry:
        document, head = self.document, written.head
        notes = [row for row in written.rows if row.text.lower().startswith("note:")]
        if role in TRUSTED and not document.scope.trusted:
            raise head.place.error(f"only the library may state a {role}; use claim, assume or cite")
        text = (
            head.text if role in CHECKED else _joined(head, [row for row in written.rows if row not in notes])
        )
        in_words = blocks.in_words(written)
        parser = Parser(text.partition(":")[0] if in_words else text, document.scope, head.place)
        place = parser.peek().place
        name = f"line_{place.line}" if parser.peek().text == ":" else parser.name()
        if document.visible.get(name) in document.entries:
            raise place.error(f"this file already has a statement named {name}")
        entry = Entry(
            name if document.scope.trusted else f"{document.id}:{name}",
            name,
            role,
            place,
            written.text,
            standing=tuple(document.standing),
        )
        if in_words:
            return replace(
                entry, text=" ".join(text.partition(":")[2].split()).strip('"“”'), note=_note(notes)
            )
        parameters = declarations.parameters(parser)
        condition = parser.of_kind("formula") if parser.accept("if") else t.TRUE
        parser.expect(":")
        first, body = parser.peek(), parser.anything()
        left = parser.since(first)
        condition = t.all_of(condition, parser.of_kind("formula") if parser.accept("if") else t.TRUE)
        entry = replace(entry, parameters=parameters, condition=condition, note=_note(notes))
        if role not in CHECKED:
            parser.expect("")
            return replace(entry, body=parser.checked(body, "formula", first))
        lines = []
        if role == "refute" and parser.accept("with"):
            witness, hints = self._witness(
                parser, replace(entry, body=parser.checked(body, "formula", first))
            )
            behind = closure(*(hint.entry for hint in hints))
            if (
                entry.standing
                or len(notes) < len(written.rows)
                or any(e.role in ("condition", "cite") for e in behind)
            ):
                raise place.error(
                    "a counterexample given by `with` must stand before any hypothesis, and use none"
                )
            return replace(entry, body=body, lines=(Line(first.place, left, body, hints, witness=witness),))
        if t.kind(body) == "formula" or len(notes) == len(written.rows):
            lines = [Line(first.place, left, parser.checked(body, "formula", first), self._hints(parser))]
        else:
            parser.checked(body, "real", first)
            parser.expect("")
        entry = self._chain(
            replace(entry, body=body, lines=tuple(lines), note=""), left, written.rows, parser.scope
        )
        self._conditions_behind(entry)
        return entry

    def _witness(self, parser: Parser, entry: Entry) -> tuple[dict[Term, Term], tuple[Hint, ...]]:
        """`c = 1, t = 1/(C + 2)`: numbers for the variables, and terms for those that `forall` binds."""
        quantified = [sub.args[0] for sub in t.subterms(entry.body) if sub.op == "forall"]
        variables = [
            v
            for v in (*t.ordered(entry.body.free | entry.condition.free), *quantified)
            if v.op in ("var", "int")
        ]
        by_name = {variable.name.partition("#")[0]: variable for variable in variables}

        def value() -> tuple[Term, Term]:
            token = parser.peek()
            if (variable := by_name.get(parser.name())) is None:
                raise token.place.error(f"{token.text} is not a variable of this statement")
            parser.expect("==")
            return variable, parser.of_kind("integer" if variable.op == "int" else "real", parser.sum)

        with parser.binding(dict(by_name)):
            return dict(parser.several(value)), self._hints(parser)

    def _chain(self, entry: Entry, left: str, rows: list[Segment], scope: Scope) -> Entry:
        """Add the links to an entry whose body is so far its first side, or its first link."""
        lines, start, relation = list(entry.lines), entry.body, "=="
        sides = [(start, left)]
        if lines and start.op in RELATIONS.keys() - {"!="}:
            relation, sides, start = start.op, [(side, str(side)) for side in start.args], start.args[0]
        for row in rows:
            if row.text.lower().startswith("note:"):
                if lines and lines[-1].printed:
                    lines[-1] = replace(lines[-1], note=_note([row]))
                else:
                    entry = replace(entry, note=f"{entry.note} {_note([row])}".strip())
                continue
            parser = Parser(row.text, scope.extended({"O": _CONSTANT}), row.place)
            printed = parser.peek().text.lower() == "printed" and bool(parser.take())
            if t.kind(sides[-1][0]) != "real" or len(sides) < 1 + printed:
                raise row.place.error("there is no line above for this one to continue or stand beside")
            first, link = parser.peek(), parser.accept(*RELATIONS.keys() - {"!="})
            if link is None:
                raise parser.unexpected("=, <=, <, >= or >")
            second, right = parser.peek(), parser.of_kind("real", parser.sum)
            shown = parser.since(second)
            before, text = sides[-2 if printed else -1]
            text = f"{text} {parser.since(first)}"
            if _CONSTANT in right.free:
                right = self._order(parser, link, right, entry.condition)
            lines.append(Line(row.place, text, t.rel(before, link, right), self._hints(parser), printed))
            if not printed:
                relation = _composed(relation, link, row.place)
                sides.append((right, shown))
        body = t.rel(start, relation, sides[-1][0]) if len(sides) > 1 else entry.body
        return replace(entry, body=body, lines=tuple(lines))

    def _order(self, parser: Parser, link: str, right: Term, condition: Term) -> Term:
        """`O(r) with K` is `K*r`, for a constant K."""
        growing = self.document.asymptotic
        if not growing or link != "<=" or not parser.accept("with"):
            cause = "write `<= O(rate) with constant`, after `asymptotic` has named the variables that grow"
            raise parser.peek().place.error(cause)
        at, constant = parser.peek(), parser.of_kind("real")
        named = [
            e.body if e.condition is t.TRUE else t.implies(e.condition, e.body) for e in self.document.assumed
        ]
        tied = tied_to(growing, [*self.document.standing, *named, condition])
        for part in t.subterms(constant):
            if part in tied or part.op in ("apply", "source", "size") or part is _CONSTANT:
                raise at.place.error(f"the constant of O() may not depend on {part}, which may grow")
        return t.substitute(right, {_CONSTANT: constant})

    def _model(self, written: Written) -> None:
        document = self.document
        scope = replace(document.scope.extended({}), concrete=True)
        parser = Parser(written.head.text, scope, written.head.place)
        name, base = parser.name(), document.meaning
        if parser.accept(":") and (token := parser.peek()).text:
            if parser.name() not in document.models:
                raise token.place.error(
                    f"no model named {token.text}{suggestion(token.text, document.models)}"
                )
            base = document.models[token.text]
        parser.expect("")
        laws, values, meets = dict(base.laws), dict(base.values), list(base.meets)
        for row in written.rows:
            parser = Parser(row.text, scope, row.place)
            if parser.accept("meets"):
                meets += parser.several(lambda: self._condition(parser))  # noqa: B023
                parser.expect("")
            else:
                declarations.model_row(row, scope, laws, values)
        model = self._completed(
            SmallModel(name, written.text, laws, values, tuple(meets)), written.head.place
        )
        if scope.trusted and name == "meaning":
            document.meaning = model
        else:
            document.models = {name: model} | {n: m for n, m in document.models.items() if n != name}


def _joined(head: Segment, rows: list[Segment]) -> str:
    """A statement that is no chain, with its rows back in their places."""
    text = head.text
    for row in rows:
        gap = (row.place.line or 0) - (head.place.line or 0) - text.count("\n")
        text += "\n" * gap + " " * (row.place.column - 1) + row.text
    return text


def _note(rows: list[Segment]) -> str:
    return " ".join(word for row in rows for word in row.text[len("note:") :].split())
