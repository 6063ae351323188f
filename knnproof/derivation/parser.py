"""From text to terms. Nothing is evaluated or simplified on the way."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from itertools import pairwise

from knnproof.derivation import spelling
from knnproof.derivation.cursor import Cursor
from knnproof.derivation.scope import CONSTANTS, FORMS, Abbreviation, Average, Meaning, Scope, sources_of
from knnproof.derivation.tokens import RAISED, RESERVED, Place, Token, number
from knnproof.errors import suggestion
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Symbol, Term

MAX_NESTING = 60
MAX_SIZE = 50_000

SORTS = {"real": "var", "integer": "int", "point": "point"}
_ALIASES = {"ln": "log", "arctan": "atan", "ceiling": "ceil"}
_SPELT_OUT = {
    **dict.fromkeys(("sign", "sgn"), "; write [x > 0] - [x < 0]"),
    "O": "; O() stands on a line of its own, as in `<= O(rate) with constant`",
    "Phi": "; the normal distribution function is erfc(-x/sqrt(2))/2",
}
_BRACKETS = {"|": ("|", "abs"), "⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil"), "[": ("]", "ind")}
#: The argument kinds of the predicates that speak about functions. Only trusted statements may use them.
_ANALYSIS = dict.fromkeys((*t.SCHEMATIC, "tends"), ("function", "real"))
_KINDS = {
    "real": "a number",
    "formula": "a condition, such as x <= 1",
    "point": "a point",
    "space": "a source",
    "function": "a function, such as t -> t^2",
}


class Parser(Cursor):
    """Recursive descent over one statement's tokens."""

    def __init__(self, text: str, scope: Scope, start: Place) -> None:
        super().__init__(text, start)
        self.scope, self.nesting = scope, 0
        #: Variables that stand under an E or a P, which averages over no source for their sake.
        self.averaged: set[Term] = set()
        #: The names of the file that have been used, also through abbreviations.
        self.mentioned: set[str] = set()
        for token in self.tokens:
            typed = text[token.start : token.stop]
            is_name = (
                token.kind == "name" and typed[0] not in RAISED and spelling.plain_name(typed) == token.text
            )
            if is_name and (other := spelling.note(typed, scope.spellings)):
                raise token.place.error(
                    f"it is unclear whether {typed} and {other} are one name; respell one"
                )

    def condition_or_name(self) -> Term:
        """An item of a list such as `a, b > 0`. See `shared_bounds`."""
        at, item = self.peek(), self.anything()
        return item if item.op in ("var", "int") else self.checked(item, "formula", at)

    def conditions(self) -> list[Term]:
        """Such items, to the end of the text."""
        items = [self.condition_or_name()]
        while not self.at_decimal_comma() and self.accept(","):
            items.append(self.condition_or_name())
        self.expect("")
        return items

    @contextmanager
    def binding(self, names: Mapping[str, Meaning]) -> Iterator[None]:
        outer, self.scope = self.scope, self.scope.binding(names)
        try:
            yield
        finally:
            self.scope = outer

    def checked(self, term: Term, kind: str, at: Token) -> Term:
        if t.is_infinite(term):
            raise at.place.error("oo can only be a limit of an integral or a sum")
        if self.scope.concrete and (kind, term.kind) == ("point", "real"):
            term = term.args[0] if term.op == "coordinate" else t.call("located", term)
        if term.kind != kind.replace("integer", "real"):
            raise at.place.error(f"expected {_KINDS.get(kind, 'an integer')}, found {_KINDS[term.kind]}")
        if kind == "integer" and not t.is_integer(term) and not self.scope.concrete:
            raise at.place.error(f"expected an integer, found {term}")
        if term.size > MAX_SIZE or term.depth > 2 * MAX_NESTING:
            raise at.place.error("this expression is past the limit on size or nesting")
        return term

    def of_kind(self, kind: str, level: Callable[[], Term] | None = None) -> Term:
        at = self.peek()
        return self.checked((level or self.anything)(), kind, at)

    def anything(self) -> Term:
        if self.peek(1).text == "->":
            variable = self.scope.local((token := self.named()).text)
            self.take()
            with self.binding({token.text: variable}):
                body = self._nested(self.anything)
            return t.function(
                [variable], self.checked(body, "real" if t.is_infinite(body) else body.kind, token)
            )
        at, left = self.peek(), self._joined("or", lambda: self._joined("and", self._negated))
        if self.accept("=>"):
            return t.implies(self.checked(left, "formula", at), self.of_kind("formula", self._implication))
        return left

    def _implication(self) -> Term:
        return self._nested(self.anything)

    def _nested(self, level: Callable[[], Term]) -> Term:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise self.peek().place.error(f"this is nested deeper than the limit of {MAX_NESTING}")
        term = level()
        self.nesting -= 1
        return term

    def _joined(self, word: str, level: Callable[[], Term]) -> Term:
        at, parts = self.peek(), [level()]
        while self.accept(word):
            parts.append(self.of_kind("formula", level))
            self.checked(parts[0], "formula", at)
        return Term(word, tuple(parts)) if len(parts) > 1 else parts[0]

    def _negated(self) -> Term:
        if self.accept("not"):
            return t.call("not", self.of_kind("formula", lambda: self._nested(self._negated)))
        at, sides, relations = self.peek(), [self.sum()], []
        if self.peek().text == "in" and self.peek(1).text in ("(", "["):
            self.take()
            relations = ["<" if self.take().text == "(" else "<="]
            low, _, high = self.sum(), self.accept(","), self.sum()
            relations.append("<=" if self.accept("]") else "<")
            if relations[1] == "<":
                self.expect(")")
            sides = [low, sides[0], high]
        while relation := self.accept(*t.RELATIONS):
            glued = relation == "!=" and self.peek(-2).stop == self.peek(-1).start
            if glued and any(token.text == "!" for token in self.tokens):
                raise self.peek(-1).place.error(
                    "it is unclear whether this ! is a factorial; put spaces round the sign"
                )
            relations.append(relation)
            sides.append(self.sum())
        if not relations:
            return sides[0]
        links = [self._link(op, *pair, at) for op, pair in zip(relations, pairwise(sides), strict=True)]
        return t.all_of(*links)

    def _link(self, relation: str, left: Term, right: Term, at: Token) -> Term:
        low, high = (left, right) if relation in ("<", "<=") else (right, left)
        if relation not in ("==", "!=") and (high is t.INFINITY) != (low is -t.INFINITY):
            side = self.checked(low if high is t.INFINITY else high, "real", at)
            return t.rel(side, "==", side)  # Every real number is finite, but the side must be defined.
        return t.rel(self.checked(left, "real", at), relation, self.checked(right, "real", at))

    def sum(self) -> Term:
        at, parts = self.peek(), [self._product()]
        while sign := self.accept("+", "-"):
            part = self.of_kind("real", self._product)
            parts.append(part if sign == "+" else -part)
            self.checked(parts[0], "real", at)
        return Term("add", tuple(parts)) if len(parts) > 1 else parts[0]

    def _product(self) -> Term:
        at, left = self.peek(), self._signed()
        while op := self.accept("*", "/"):
            left, right = self.checked(left, "real", at), self.of_kind("real", self._signed)
            if op == "*":
                left = Term("mul", (*(left.args if left.op == "mul" else [left]), right))
            elif left.op == right.op == "num" and right.value:
                left = t.num(left.value / right.value)
            else:
                left = left / right
        return left

    def _signed(self) -> Term:
        at = self.peek()
        if sign := self.accept("-", "+"):
            term = self._nested(self._signed)
            term = term if t.is_infinite(term) else self.checked(term, "real", at)
            return -term if sign == "-" else term
        base = self._nested(self._primary)
        if self.accept("!"):
            base = t.call("factorial", self.checked(base, "real", at))
        if self.accept("^"):
            exponent = self.of_kind("real", lambda: self._nested(self._signed))
            base = self.checked(base, "real", at)
            return t.call("exp", exponent) if base is CONSTANTS["e"] else base**exponent
        return base

    def _primary(self) -> Term:
        token = self.peek()
        if token.kind == "number":
            if (
                self.peek(-1).text == ","
                and self.peek(-1).stop == token.start
                and re.match(r"0\d", token.text)
            ):
                raise token.place.error("a number is written with a point and no commas")
            return t.num(number(self.take()))
        if opening := self.accept("(", "{"):
            term = self.anything()
            self.expect(")" if opening == "(" else "}")
            return term
        if self.accept("√"):
            root = t.call("sqrt", self.of_kind("real", lambda: self._nested(self._primary)))
            if self.peek().text in ("^", "!") and self.peek(-1).text != ")":
                raise token.place.error("it is unclear how far this root reaches; use brackets")
            return root
        if self.accept(*_BRACKETS):
            closing, op = _BRACKETS[token.text]
            term = self.anything() if op == "ind" else self.of_kind("real", self.sum)
            self.expect(closing)
            return term if op == "ind" and term.kind == "real" else self._applied(op, [term], token)
        if token.kind != "name" or token.text in RESERVED:
            raise self.unexpected("a number, a name or a bracket")
        self.take()
        try:
            term = self._call(token) if self.accept("(") else self._named(token)
        except t.CaptureError as error:
            raise token.place.error(f"in {token.text}(...), {error}") from None
        return t.call("coordinate", term) if self.scope.concrete and term.kind == "point" else term

    def _meaning(self, token: Token) -> Meaning | None:
        """Every use of a name comes through here, so none is read under a local name that would capture
        it."""
        name, meaning = token.text, self.scope.names.get(token.text)
        for hidden in self.scope.hidden_from(name):
            raise token.place.error(
                f"{name} depends on an outer {hidden}, which a local {hidden} hides here; "
                f"rename the local one, or make {hidden} an argument of {name}"
            )
        if name not in self.scope.local_names and (meaning is not None or name in CONSTANTS):
            self.mentioned.update([name, *self.scope.equations.get(name, ())])
            self.mentioned.update(source.name for source in sources_of(meaning))
            self.mentioned.update(meaning.mentions if isinstance(meaning, Abbreviation) else ())
        return meaning

    def _named(self, token: Token) -> Term:
        meaning = self._meaning(token) or CONSTANTS.get(token.text)
        if isinstance(meaning, Abbreviation):
            self.averaged |= meaning.not_random
            return meaning.term
        if isinstance(meaning, Symbol):
            sorts = ("point" if sort == "point" else "var" for sort in meaning.takes)
            variables = [Term(sort, (), f"t#{n}") for n, sort in enumerate(sorts)]
            return t.function(variables, meaning(*variables))
        if isinstance(meaning, Term):
            if meaning.op == "source" and self.scope.concrete and self.accept("["):
                position = self.of_kind("real")
                self.expect("]")
                return Term("draw", (position,), meaning)
            return meaning
        if meaning is not None or _ALIASES.get(token.text, token.text) in t.FUNCTIONS.keys() - {"Gamma"}:
            raise token.place.error(f"{token.text} needs its argument in brackets")
        if self.scope.implicit and token.text.lower() in ("inf", "infty", "infinity"):
            raise token.place.error("infinity is written oo")
        if self.scope.implicit:
            return t.var(token.text)
        hint = suggestion(token.text, self.scope.names) or f"; declare it with `real {token.text}`"
        raise token.place.error(f"{token.text} is not declared{hint}")

    def _call(self, token: Token) -> Term:
        name, meaning = _ALIASES.get(token.text, token.text), self._meaning(token)
        if isinstance(meaning, Term) and meaning.op == "lambda":
            meaning = Abbreviation(meaning)
        if isinstance(meaning, Average):
            term = t.call("mean", meaning.source, self._averaged(self.of_kind("real"), token))
        elif isinstance(meaning, Symbol):
            term = meaning(*self._arguments(meaning.takes, token))
        elif isinstance(meaning, Abbreviation) and meaning.term.op == "lambda":
            term = self._expanded(meaning, token)
        elif name in t.FUNCTIONS:
            term = self._applied(name, self.several(lambda: self.of_kind("real")), token)
        elif name in ("log2", "log10") and meaning is None:
            term = t.call("log", self.of_kind("real")) / t.call("log", int(name[3:]))
        elif name in ("E", "P") and self.scope.random_sources():
            term = self._expectation(token)
        elif name in _ANALYSIS and self.scope.trusted:
            term = t.call(name, *self._arguments(_ANALYSIS[name], token))
        elif name in FORMS:
            term = self._form(name, token)
        elif name == "O" and isinstance(meaning, Term):
            term = meaning * self.of_kind("real")
        else:
            functions = [other for other, found in self.scope.names.items() if not isinstance(found, Term)]
            known = [*t.FUNCTIONS, "integral", "sum", *functions]
            hint = (_SPELT_OUT.get(name) or suggestion(name, known)) if meaning is None else ""
            raise token.place.error(
                f"{name} is not a function{hint or f'; a product is written {name}*(...)'}"
            )
        self.expect(")")
        return term

    def _expanded(self, definition: Abbreviation, token: Token) -> Term:
        variables, body = t.opened(definition.term)
        kinds = ["integer" if variable.op == "int" else variable.kind for variable in variables]
        values = dict(zip(variables, self._arguments(kinds, token), strict=True))
        for variable, value in values.items():
            if variable in definition.not_random:
                self.averaged |= value.free
                for source in value.free.intersection(self.scope.random_sources()):
                    raise t.CaptureError(f"{variable} stands under E or P, so it may not depend on {source}")
        return t.substitute(body, values)

    def _arguments(self, kinds: Iterable[str], token: Token) -> list[Term]:
        given, wanted = self.several(lambda: (self.peek(), self.anything())), list(kinds)
        if len(given) != len(wanted):
            raise token.place.error(f"{token.text} takes {len(wanted)} argument(s), not {len(given)}")
        return [self.checked(term, kind, at) for (at, term), kind in zip(given, wanted, strict=True)]

    def _applied(self, op: str, args: list[Term], token: Token) -> Term:
        if op == "ind":
            self.checked(args[0], "formula", token)
            if any(sub.op in t.PREDICATES - {"integer"} for sub in t.subterms(args[0])):
                raise token.place.error("an event may hold only comparisons, joined by and, or and not")
        elif op in ("min", "max") and len(args) > 2:
            return reduce(lambda a, b: self.checked(t.call(op, a, b), "real", token), args)
        elif len(args) != t.FUNCTIONS[op]:
            raise token.place.error(f"{op} takes {t.FUNCTIONS[op]} argument(s), not {len(args)}")
        return t.call(op, *args)

    def source(self) -> Term:
        token = self.peek()
        source = self._meaning(self.named())
        source = source.term if isinstance(source, Abbreviation) else source
        if not isinstance(source, Term) or source.op != "source":
            raise token.place.error(f"{token.text} is not a source")
        return source

    def _averaged(self, body: Term, token: Token) -> Term:
        for variable in t.ordered(body.free & self.scope.false_constants):
            raise token.place.error(
                f"the local {variable} is a constant, but it hides a random {variable}; rename it"
            )
        return body

    def _expectation(self, token: Token) -> Term:
        body = self._applied("ind", [self.anything()], token) if token.text == "P" else self.of_kind("real")
        fixed = self.several(self.source) if self.accept("given") else []
        self.averaged |= self._averaged(body, token).free
        for source in reversed(self.scope.random_sources()):
            if source in body.free and source not in fixed:
                body = t.call("mean", source, body)
        return body

    def _bound_name(self, token: Token) -> Token:
        """The name after the first comma of this call: the body that uses it comes first."""
        level = 0
        for ahead in range(len(self.tokens) - self.position):
            word = self.peek(ahead).text
            level += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
            if level < 0 or (level == 0 and word == "," and self.peek(ahead + 1).kind != "name"):
                break
            if level == 0 and word == ",":
                return self.peek(ahead + 1)
        raise token.place.error(f"write {token.text}(term, variable, from, to)")

    def _form(self, name: str, token: Token) -> Term:
        if name in ("integral", "sum"):
            bound = self._bound_name(token)
            variable = self.scope.local(bound.text, "int" if name == "sum" else "var")
            with self.binding({bound.text: variable}):
                body = self.of_kind("real")
            self.expect(",")
            self.take()
            limits = []
            for _ in range(2):
                self.expect(",")
                at, limit = self.peek(), self.anything()
                limits.append(limit if t.is_infinite(limit) else self.checked(limit, "real", at))
            if (
                limits[0] is t.INFINITY
                or limits[1] is -t.INFINITY
                or (name, limits[0]) == ("sum", -t.INFINITY)
            ):
                raise token.place.error("a sum may run up to oo, and an integral from -oo up to oo")
            return t.call(name, variable, body, *limits)
        if name in ("forall", "exists"):
            variables = self.several(self._quantified)
            self.expect(":")
            with self.binding({variable.name.partition("#")[0]: variable for variable in variables}):
                body = self.of_kind("formula")
            if name == "forall":
                return reduce(lambda inner, bound: Term("forall", (bound, inner)), reversed(variables), body)
            if all(variable.op == "source" and t.is_integer(variable) for variable in variables):
                for index in variables:  # Said with a mean, this can be an event.
                    body = t.rel(t.call("mean", index, self._applied("ind", [body], token)), ">", 0)
                return body
            if any(variable.op == "source" for variable in variables):
                raise token.place.error("exists takes indices, or numbers and points")
            return t.call("not", t.for_all(variables, t.call("not", body)))
        if name == "size":
            if not t.is_integer(index := self.source()):
                raise token.place.error("size takes an index")
            return Term("size", (), index)
        body = self.anything() if name == "independent" else self.of_kind("real")
        if body.kind not in ("real", "point", "formula"):
            raise token.place.error("write independent(term, index, source)")
        if name in ("finite", "diverges") and body.op not in ("integral", "sum", "mean"):
            raise token.place.error(f"{name} takes an integral, a sum or a mean")
        if name in ("integer", "finite", "diverges"):
            return t.call(name, body)
        self.expect(",")
        sources = self.several(self.source)
        if name == "mean":
            self._averaged(body, token)
            return reduce(lambda inner, source: t.call("mean", source, inner), reversed(sources), body)
        if name == "independent" and [s.value.kind == "integer" for s in sources] != [True, False]:
            raise token.place.error("write independent(term, index, source)")
        return t.call(name, t.function(sources, body))

    def _quantified(self) -> Term:
        sort = self.accept("integer", "point")
        meaning = self.scope.names.get((token := self.named()).text)
        if isinstance(meaning, Term) and meaning.op == "source":
            if sort is not None:
                raise token.place.error(
                    f"{token.text} is an index or a source here; "
                    f"leave out `{sort}` to range over it, or use another name"
                )
            return meaning
        return self.scope.local(token.text, SORTS[sort or "real"])


def _parse(text: str, kind: str, integers: Iterable[str], start: Place | None) -> Term:
    scope = Scope({name: t.var(name, integer=True) for name in integers}, implicit=True)
    parser = Parser(text, scope, start or Place())
    at, term = parser.peek(), parser.anything()
    parser.expect("")
    return parser.checked(term, kind, at)


def parse_term(text: str, integers: Iterable[str] = (), start: Place | None = None) -> Term:
    """A real-valued expression in which any unknown name is a variable. `start` places its errors."""
    return _parse(text, "real", integers, start)


def parse_formula(text: str, integers: Iterable[str] = (), start: Place | None = None) -> Term:
    """A condition, such as `0 < p < 1`, in which any unknown name is a variable."""
    return _parse(text, "formula", integers, start)
