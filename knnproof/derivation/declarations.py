"""Reading declarations of variables, symbols, sources, definitions and models."""

from __future__ import annotations

from fractions import Fraction

from knnproof.derivation.blocks import Segment
from knnproof.derivation.document import Law, Parameter, index_facts
from knnproof.derivation.parser import KEYWORDS, NOT_RANDOM, SORTS, Parser
from knnproof.derivation.scope import Average, Scope
from knnproof.derivation.tokens import Token
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Source, Symbol, Term

_GIVES = {"predicate": "formula"}


def declare(scope: Scope, token: Token, meaning: Term | Symbol | Average) -> None:
    if scope.names.get(token.text, meaning) != meaning:
        raise token.place.error(f"{token.text} already has another meaning")
    if token.text in t.FUNCTIONS.keys() | {"e", "pi", "oo", "O", "integral", "sum"}:
        raise token.place.error(f"{token.text} is built in; choose another name")
    scope.names[token.text] = meaning


def _named(parser: Parser) -> Token:
    parser.name()
    return parser.peek(-1)


def _is_source(parser: Parser, ahead: int) -> bool:
    meaning = parser.scope.names.get(parser.peek(ahead).text)
    return isinstance(meaning, Term) and meaning.op == "source"


def _sort(parser: Parser) -> str:
    sort = parser.accept(*SORTS)
    if sort is None:
        raise parser.unexpected("real, integer or point")
    return sort


def _signature(parser: Parser) -> tuple[tuple[str, ...], tuple[Term, ...]]:
    """`(integer, point) on features, noise`: the kinds of a symbol's arguments, and its sources."""
    takes, sources = [], []
    if parser.accept("("):
        takes = parser.several(lambda: _sort(parser))
        parser.expect(")")
    if parser.accept("on"):
        sources = [parser.source()]
        while parser.peek().text == "," and _is_source(parser, 1):
            parser.take()
            sources.append(parser.source())
    return tuple(takes), tuple(sources)


def _has_signature(parser: Parser) -> bool:
    return parser.peek(1).text == "on" or (parser.peek(1).text == "(" and parser.peek(2).text in SORTS)


def _range_end(parser: Parser, closed: bool, end: Term) -> Fraction | None:
    if t.is_infinite(end):
        return None
    if end.op != "num" or not closed:
        raise parser.peek(-1).place.error(
            "a symbol's range is closed and has numbers as ends; use assume for more"
        )
    return Fraction(end.value)


def variable_or_symbol(parser: Parser, sort: str) -> Term:
    """One item after `real`, `integer`, `point` or `predicate`. Returns the condition that it states."""
    scope = parser.scope
    if sort == "predicate" or _has_signature(parser):
        token, (takes, sources), low, high = _named(parser), _signature(parser), None, None
        if parser.accept("in"):
            opening = parser.accept("[", "(")
            low = _range_end(parser, opening == "[", parser.sum())
            parser.expect(",")
            end = parser.sum()
            high = _range_end(parser, parser.take().text == "]", end)
            whole = sort != "integer" or all(e is None or e.denominator == 1 for e in (low, high))
            if (
                sort not in ("real", "integer")
                or not whole
                or (low is not None and high is not None and low > high)
            ):
                raise token.place.error(f"{token.text} cannot lie in this range")
        declare(scope, token, Symbol(token.text, takes, _GIVES.get(sort, sort), sources, low, high))
        return t.TRUE
    if parser.peek(1).text in (",", ""):
        token = _named(parser)
        declare(scope, token, Term(SORTS[sort], (), token.text))
        return t.TRUE
    at, start, scope.implicit = parser.peek(), parser.position, True
    try:
        names = {variable.name for variable in parser.of_kind("formula").free} - scope.names.keys()
    finally:
        scope.implicit = False
    for token in parser.tokens[start : parser.position]:
        if token.text in names and token.text not in KEYWORDS:
            declare(scope, token, Term(SORTS[sort], (), token.text))
    parser.position = start
    condition = parser.of_kind("formula")
    if not any(variable.op == SORTS[sort] for variable in condition.free):
        raise at.place.error(f"this declares no {sort} variable; state a condition with assume")
    return condition


def source(parser: Parser, is_index: bool) -> Term:
    """`features`, `x as mu`, or for an index `i in 1..k as avg`. Returns what it says about the index."""
    token, size = _named(parser), t.ONE
    if is_index:
        for word in ("in", "1", ".."):
            parser.expect(word)
        size = parser.of_kind("integer", parser.sum)
        if any(variable.op == "source" for variable in size.free):
            raise token.place.error("the length of an index may not be random")
    operator = _named(parser) if parser.accept("as") else None
    kind = "integer" if is_index else "point" if operator else "space"
    term = Term("source", (), Source(token.text, kind, operator.text if operator else ""))
    declare(parser.scope, token, term)
    if operator:
        declare(parser.scope, operator, Average(term))
    return t.all_of(*index_facts(term, size)) if is_index else t.TRUE


def parameters(parser: Parser, variables_only: bool = False) -> tuple[Parameter, ...]:
    """`(t, integer j, index i, source w, Z on i, w, f(real))`, if present. The parser's scope gains them."""
    scope = parser.scope = parser.scope.extended({})

    def one() -> Parameter:
        sorts = [*SORTS] if variables_only else [*SORTS, "predicate", "source", "index"]
        sort = (parser.accept(*sorts) if parser.peek(1).kind == "name" else None) or "real"
        is_symbol = not variables_only and (sort == "predicate" or _has_signature(parser))
        token = _named(parser)
        if token.text in taken:
            raise token.place.error(f"{token.text} is a parameter twice")
        taken.add(token.text)
        found: Parameter = scope.local(token.text, SORTS.get(sort, "var"))
        if is_symbol:
            takes, sources = _signature(parser)
            found = Symbol(found.name, takes, _GIVES.get(sort, sort), sources)
        elif sort in ("source", "index"):
            found = Term("source", (), Source(found.name, "integer" if sort == "index" else "space"))
        scope.names[token.text] = found
        return found

    taken: set[str] = set()
    if not parser.accept("("):
        return ()
    listed = tuple(parser.several(one))
    parser.expect(")")
    return listed


def definition(parser: Parser) -> tuple[Token, Term]:
    """`name = term` or `name(arguments) = term`."""
    token, outer = _named(parser), parser.scope
    variables = [p for p in parameters(parser, variables_only=True) if isinstance(p, Term)]
    parser.expect("==")
    at, body = parser.peek(), parser.anything()
    parser.scope = outer
    after_arrow, body = t.opened(body)
    variables += after_arrow
    marked = {
        v: Term(v.op, (), v.name.partition("#")[0] + NOT_RANDOM) for v in variables if v in parser.averaged
    }
    variables, body = [marked.get(v, v) for v in variables], t.substitute(body, marked)
    return token, t.function(variables, parser.checked(body, t.kind(body), at))


def _law(parser: Parser) -> Law:
    draws = t.ONE
    if any(token.text == "of" for token in parser.tokens):
        draws = parser.of_kind("real", parser.sum)
        parser.expect("of")

    def pair(separator: str) -> tuple[Term, Term]:
        first = parser.of_kind("real")
        parser.expect(separator)
        return first, parser.of_kind("real")

    if parser.accept("uniform"):
        parser.expect("(")
        law = Law(draws, interval=pair(","))
        parser.expect(")")
    elif parser.accept("{"):
        law = Law(draws, atoms=tuple(parser.several(lambda: pair(":"))))
        parser.expect("}")
    else:
        law = Law(draws, like=parser.source())
    return law


def model_row(row: Segment, scope: Scope, laws: dict[Term, Law], values: dict[Parameter, Term]) -> None:
    """One row of a model: a law, a `let`, or values for variables and symbols."""
    parser = Parser(row.text, scope, row.place)

    def assign() -> None:
        token, value = definition(parser)
        target = scope.names.get(token.text)
        if not isinstance(target, Symbol) and not (
            isinstance(target, Term) and target.op in ("var", "int", "point")
        ):
            raise token.place.error(f"{token.text} is not a declared variable or symbol")
        (variables, body), takes = t.opened(value), target.takes if isinstance(target, Symbol) else ()
        gives_formula = isinstance(target, Symbol) and target.gives == "formula"
        if len(variables) != len(takes) or (t.kind(body) == "formula") != gives_formula:
            raise token.place.error(f"this does not fit the declaration of {token.text}")
        allowed = target.sources if isinstance(target, Symbol) else ()
        for other in t.ordered(value.free):
            if other.op == "source" and other not in allowed:
                raise token.place.error(f"{token.text} was not declared to depend on {other}")
        values[target] = value

    if parser.peek(1).text == "~":
        random = parser.source()
        if random.value.kind == "integer":
            raise row.place.error("an index is always uniform")
        parser.take()
        laws[random] = _law(parser)
    elif parser.accept("let"):
        declare(scope, *definition(parser))
    else:
        parser.several(assign)
    parser.expect("")
