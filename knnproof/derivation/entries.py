"""Reading the named statements of a file: claims with their chains and hints, conditions and citations."""

from __future__ import annotations

from dataclasses import replace

from knnproof.derivation import declarations
from knnproof.derivation.annotations import Annotation, annotation
from knnproof.derivation.blocks import Segment, Written
from knnproof.derivation.document import CHECKED, TRUSTED, Document, Entry, Hint, Line, closure
from knnproof.derivation.growth import Order
from knnproof.derivation.parser import Parser
from knnproof.derivation.scope import Scope
from knnproof.derivation.tokens import Place
from knnproof.errors import suggestion
from knnproof.kernel import terms as t
from knnproof.kernel.questions import general, joined
from knnproof.kernel.rules import Rejected
from knnproof.kernel.terms import Parameter, Symbol, Term

#: Stands for the constant of an O() until `with` has given it.
ORDER_CONSTANT = t.var("O#0")
_LINKS = t.RELATIONS.keys() - {"!="}


def _note(rows: list[Segment]) -> str:
    return " ".join(row.words for row in rows if row.words)


def _annotated(entry: Entry, written: Written) -> Entry:
    """Labelled rows belong to the printed line above them, or else to the whole statement."""
    links = [row for row in written.rows if not row.is_words]
    if entry.role not in CHECKED:
        places = [row for row in (written.head, *links) if row.at]
        for row in places[1:]:
            raise row.place.error(f"this already has the place {places[0].at}")
        return replace(entry, annotation=Annotation(places[0].at if places else ""))
    lines, own = list(entry.lines), list[Segment]()
    number, under = len(lines) - len(links) - 1, dict[int, list[Segment]]()
    for row in written.rows:
        if not row.is_words:
            number += 1
            lines[number] = replace(lines[number], annotation=Annotation(row.at))
            if lines[number].printed:
                under[number] = []
        elif row.label:
            under.get(number, own).append(row)
    for number, rows in under.items():
        at = lines[number].annotation.at or lines[number - 1].annotation.at
        lines[number] = replace(lines[number], annotation=annotation(at, rows, "printed"))
    return replace(entry, lines=tuple(lines), annotation=annotation(written.head.at, own, entry.role))


class EntryReader:
    """It reads in the light of what the document holds so far, and adds nothing to it."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self._needs: dict[Entry, frozenset[Entry]] = {}

    def named(self, parser: Parser) -> Entry:
        token, visible = parser.peek(), self.document.visible
        if parser.name() not in visible:
            cause = f"no statement named {token.text} comes before this line{suggestion(token.text, visible)}"
            raise token.place.error(cause)
        return visible[token.text]

    def condition(self, parser: Parser) -> Entry:
        token, entry = parser.peek(), self.named(parser)
        if entry.role != "condition":
            raise token.place.error(f"{token.text} is not a condition")
        return entry

    def read(self, written: Written, role: str) -> Entry:
        entry = _annotated(self._statement(written, role), written)
        entry = replace(entry, shares=tuple(self._shared(entry, name) for name in entry.annotation.shares))
        self._conditions_behind(entry)  # Now, so that a long row of claims needs no deep recursion later.
        return entry

    def _shared(self, entry: Entry, name: str) -> Entry:
        visible = self.document.visible
        if name not in visible:
            raise entry.place.error(
                f"no statement named {name} comes before this one{suggestion(name, visible)}"
            )
        other = visible[name]
        if entry.role == "refute":
            if other.role != "refute" or not other.annotation.kind or other not in self.document.entries:
                raise entry.place.error(f"{name} is not a refute of this file with a finding to share")
        elif other.annotation.kind != "slip" and not any(line.printed for line in other.lines):
            raise entry.place.error(f"{name} has no slip to share")
        return other

    def _statement(self, written: Written, role: str) -> Entry:
        document, head = self.document, written.head
        rows = [row for row in written.rows if not row.label]
        notes = [row for row in rows if row.is_note]
        if role in TRUSTED and not document.scope.trusted:
            raise head.place.error(f"only the library may state a {role}; use claim, assume or cite")
        text = head.text if role in CHECKED else written.joined([row for row in rows if not row.is_note])
        parser = Parser(text.partition(":")[0] if written.in_words else text, document.scope, head.place)
        place = parser.peek().place
        name = f"line_{place.line}" if parser.peek().text == ":" else parser.name()
        id = name if document.scope.trusted else f"{document.id}:{name}"
        if name in document.visible and document.visible[name].id == id:
            raise place.error(f"this file already has a statement named {name}")
        entry = Entry(
            id,
            name,
            role,
            place,
            written.text,
            standing=tuple(document.standing),
            assumed=tuple(document.assumed),
            note=_note(notes),
        )
        if written.in_words:
            return replace(entry, text=" ".join(text.partition(":")[2].split()).strip('"“”'))
        parameters = declarations.parameters(parser)
        before = parser.of_kind("formula") if parser.accept("if") else t.TRUE
        parser.expect(":")
        first, body = parser.peek(), parser.anything()
        left = parser.since(first)
        after = parser.of_kind("formula") if parser.accept("if") else t.TRUE
        starts_a_chain = role in CHECKED and body.kind != "formula" and len(notes) < len(rows)
        body = parser.checked(body, "real" if starts_a_chain else "formula", first)
        entry = replace(entry, parameters=parameters, condition=t.all_of(before, after), body=body)
        if role == "refute" and not starts_a_chain and parser.accept("with"):
            if len(notes) < len(rows):
                raise place.error("a counterexample given by `with` is for one formula, not for a chain")
            witness, hints = self._witness(parser, entry)
            return replace(entry, lines=(Line(first.place, left, body, hints, witness=witness),))
        if role in CHECKED and not starts_a_chain:
            entry = replace(entry, lines=(Line(first.place, left, body, self._hints(parser)),))
        parser.expect("")
        if role in CHECKED:
            entry = self._chain(replace(entry, note=""), left, rows, parser.scope)
        return entry

    def _conditions_behind(self, entry: Entry) -> frozenset[Entry]:
        if entry.role == "condition":
            return frozenset([entry])
        if entry not in self._needs:
            for other in closure(entry) if entry.place.file != self.document.path else [entry]:
                named = [hint.entry for line in other.lines if not line.printed for hint in line.hints]
                self._needs[other] = frozenset[Entry]().union(*map(self._conditions_behind, named))
        return self._needs[entry]

    def _hint(self, parser: Parser) -> Hint:
        token, entry = parser.peek(), self.named(parser)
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
                arguments[parameter] = parser.of_kind("integer" if parameter.op == "int" else parameter.kind)

        if parser.accept("("):
            parser.several(argument)
            parser.expect(")")
        return Hint(entry, arguments)

    def _hints(self, parser: Parser) -> tuple[Hint, ...]:
        hints = parser.several(lambda: self._hint(parser)) if parser.accept("by") else []
        parser.expect("")
        return tuple(hints)

    def _witness(self, parser: Parser, entry: Entry) -> tuple[dict[Term, Term], tuple[Hint, ...]]:
        """`c = 1, t = 1/(C + 2)`: numbers for the variables, and terms for those that `forall` binds."""
        quantified = [sub.args[0] for sub in t.subterms(entry.body) if sub.op == "forall"]
        hypotheses = t.all_of(*entry.standing, *(general(other.statement) for other in entry.assumed))
        variables = [
            *t.ordered(hypotheses.free),
            *t.ordered(entry.body.free | entry.condition.free),
            *quantified,
        ]
        by_name = {v.name.partition("#")[0]: v for v in variables if v.op in ("var", "int")}
        witness: dict[Term, Term] = {}

        def value() -> None:
            token = parser.peek()
            if (variable := by_name.get(parser.name())) is None:
                raise token.place.error(f"{token.text} is not a variable of this statement")
            if variable in witness:
                raise token.place.error(f"{token.text} is given twice")
            parser.expect("==")
            witness[variable] = parser.of_kind("integer" if variable.op == "int" else "real", parser.sum)

        with parser.binding(by_name):
            parser.several(value)
            at, hints = parser.peek(), self._hints(parser)
        for other in closure(*(hint.entry for hint in hints)):
            if other.standing or other.role in ("condition", "cite"):
                raise at.place.error(
                    f"a counterexample can use no hypothesis or citation, but {other.name} needs one"
                )
        return witness, hints

    def _chain(self, entry: Entry, left: str, rows: list[Segment], scope: Scope) -> Entry:
        """Add the links to an entry whose body is so far its first side, or its first link."""
        lines, body, sides = list(entry.lines), entry.body, [(entry.body, left)]
        if lines and body.op in _LINKS:
            sides = [(side, str(side)) for side in body.args]
        for row in rows:
            if row.is_note and lines and lines[-1].printed:
                lines[-1] = replace(lines[-1], note=f"{lines[-1].note} {_note([row])}".strip())
            elif row.is_note:
                entry = replace(entry, note=f"{entry.note} {_note([row])}".strip())
            else:
                line, shown = self._link(
                    Parser(row.text, scope.extended({"O": ORDER_CONSTANT}), row.place), sides, entry
                )
                lines.append(line)
                if not line.printed:
                    sides.append((line.goal.args[1], shown))
                    body = _composed(body, line)
        return replace(entry, body=body, lines=tuple(lines))

    def _link(self, parser: Parser, sides: list[tuple[Term, str]], entry: Entry) -> tuple[Line, str]:
        """A line with its right side as it was typed. `sides` are those of the chain so far."""
        place, printed = parser.peek().place, parser.peek().text.lower() == "printed"
        if printed:
            parser.take()
        if sides[-1][0].kind != "real" or (printed and len(sides) < 2):
            raise place.error("there is no line above for this one to continue or stand beside")
        first, relation = parser.peek(), parser.accept(*_LINKS)
        if relation is None:
            raise parser.unexpected("=, <=, <, >= or >")
        second, right, order = parser.peek(), parser.of_kind("real", parser.sum), None
        left, typed = sides[-2 if printed else -1]
        text, shown = f"{typed} {parser.since(first)}", parser.since(second)
        if ORDER_CONSTANT in right.free:
            order = self._order(parser, relation, entry)
            right = t.substitute(right, {ORDER_CONSTANT: order.constant})
        return Line(
            place, text, t.rel(left, relation, right), self._hints(parser), printed, order=order
        ), shown

    def _order(self, parser: Parser, relation: str, entry: Entry) -> Order:
        """`O(r) with K` is `K*r`, for a constant K."""
        growing, at = frozenset(self.document.asymptotic), parser.peek()
        if not growing or relation != "<=" or not parser.accept("with"):
            raise at.place.error(
                "write `<= O(rate) with constant`, after `asymptotic` has named the variables that grow"
            )
        for name in sorted(parser.scope.local_names.intersection(variable.name for variable in growing)):
            raise at.place.error(f"O() is about the file's {name}, which a parameter hides here; rename it")
        at, constant = parser.peek(), parser.of_kind("real")
        named = [general(hypothesis.statement) for hypothesis in entry.assumed]
        order = Order(constant, growing, (*entry.standing, *named, entry.condition), self.document.meaning)
        _refuse_growth(order, at.place)
        return order

    def refuse_later_growth(self) -> None:
        """At the end of a file: a later hypothesis must not tie the constant of an earlier O() either."""
        later = [*self.document.standing, *(general(entry.statement) for entry in self.document.assumed)]
        for line in (line for entry in self.document.entries for line in entry.lines):
            if line.order:
                _refuse_growth(replace(line.order, facts=(*line.order.facts, *later)), line.place)


def _refuse_growth(order: Order, place: Place) -> None:
    tied = order.tied()
    for part in t.subterms(order.constant):
        if part in tied or part.op in ("apply", "source", "size") or part is ORDER_CONSTANT:
            raise place.error(f"the constant of O() may not depend on {part}, which may grow")


def _composed(so_far: Term, line: Line) -> Term:
    """The claim of a chain with one more link. The judge works this out again from all the links."""
    try:
        return joined([so_far, line.goal] if so_far.kind == "formula" else [line.goal])
    except Rejected:
        raise line.place.error(f"a chain cannot go on with {line.goal.op} after {so_far.op}") from None
