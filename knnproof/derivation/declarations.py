"""Reading declarations of variables, symbols, sources, parameters and abbreviations."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from knnproof.derivation.parser import SORTS, Parser
from knnproof.derivation.scope import CONSTANTS, Abbreviation, Average, Origin
from knnproof.derivation.shared_bounds import shared, subject
from knnproof.derivation.tokens import Token
from knnproof.kernel import terms as t
from knnproof.kernel.operators import IllFormed
from knnproof.kernel.questions import index_facts
from knnproof.kernel.terms import Parameter, Source, Symbol, Term

_GIVES = {"predicate": "formula"}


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


def _refuse_one_on_for_two(before: Token, symbol: Symbol, remedy: str) -> None:
    """Taking A in `A, B on w` for a constant would prove E(A*B) == E(A)*E(B).

    In `c, Z on w` the letters tell.
    """
    if before.text[0].islower() and symbol.name[0].isupper():
        return
    sources = ", ".join(source.name for source in symbol.sources)
    raise before.place.error(
        f"it is unclear whether {before.text} depends on {sources} too; "
        f"write `{before.text} on {sources}`, or {remedy}"
    )


def _symbol(parser: Parser, sort: str) -> Symbol:
    token, (takes, sources), low, high = parser.named(), _signature(parser), None, None
    if parser.accept("in"):
        opening = parser.accept("[", "(")
        low = _range_end(parser, opening == "[", parser.sum())
        parser.expect(",")
        end = parser.sum()
        high = _range_end(parser, parser.take().text == "]", end)
    try:
        symbol = Symbol(token.text, takes, _GIVES.get(sort, sort), sources, low, high)
    except IllFormed:
        raise token.place.error(f"{token.text} cannot lie in this range") from None
    parser.scope.declare(token.text, symbol, Origin(token.place))
    return symbol


def _conditioned(parser: Parser, sort: str, declared: set[str]) -> Term:
    """A condition such as `0 < p < 1`.

    It declares the new names that are whole sides of it, and no others.
    """
    scope, at, start = parser.scope, parser.peek(), parser.position
    parser.scope = replace(scope, implicit=True)
    draft = parser.of_kind("formula")
    parser.scope, typed = scope, parser.tokens[start : parser.position]
    links = [
        part for part in t.subterms(draft, enter=lambda f: f.op in t.CONNECTIVES) if part.op in t.RELATIONS
    ]
    sides = {side.name for link in links for side in link.args if side.op in ("var", "int")}
    new = {token.text: token for token in reversed(typed) if token.text in sides - scope.names.keys()}
    if not new and declared.isdisjoint(variable.name for variable in draft.free):
        # Declaring the name again gives the error that says where it comes from.
        for token in (token for token in typed if token.text in sides or token.text in CONSTANTS):
            scope.declare(token.text, Term(SORTS[sort], (), token.text), Origin(token.place, t.FALSE))
        raise at.place.error("this declares no variable; name it first, and state the condition with assume")
    if sort == "integer" and len(links) == 1 and len(new) == 2 and links[0].op not in ("<", "<="):
        raise at.place.error(
            f"it is unclear whether both {' and '.join(sorted(new))} are integers; declare them first"
        )
    variables = {name: Term(SORTS[sort], (), name) for name in sorted(new, key=lambda name: new[name].start)}
    parser.scope, parser.position = scope.extended(variables), start
    condition = parser.of_kind("formula")
    parser.scope = scope
    for name, variable in variables.items():
        scope.declare(name, variable, Origin(new[name].place, condition))
    declared.update(variables)
    return condition


def variables_and_symbols(parser: Parser, sort: str) -> tuple[list[Term], list[Term]]:
    """The list after `real`, `integer`, `point` or `predicate`: the conditions that it states, and those that
    it may also mean, as `real a, b > 0` may mean a > 0."""
    items: list[Term] = []
    reservations: list[Term] = []
    unranged: list[Symbol] = []
    declared: set[str] = set()
    fixed: Token | None = None  # The item before, if it has neither sources nor a condition.
    while not items or parser.accept(","):
        token = parser.peek()
        if sort == "predicate" or _has_signature(parser):
            symbol = _symbol(parser, sort)
            has_range = (symbol.low, symbol.high) != (None, None)
            if fixed and symbol.sources:
                _refuse_one_on_for_two(fixed, symbol, "declare it on a line of its own")
            if has_range:
                reservations += [_in_range_of(symbol, other) for other in unranged]
            unranged = [] if has_range else [*unranged, symbol]
            fixed = None if symbol.sources or has_range else token
            items.append(t.TRUE)
        elif parser.peek(1).text in (",", ""):
            variable = Term(SORTS[sort], (), parser.name())
            parser.scope.declare(token.text, variable, Origin(token.place))
            declared.add(token.text)
            items.append(variable)
            fixed = token
        else:
            condition = _conditioned(parser, sort, declared)
            if str(subject(condition)) != token.text:  # In `x, 0 < p < 1` nothing is said of x.
                items.append(t.TRUE)
            items.append(condition)
            fixed = None
    return [item for item in items if item.kind == "formula"], [*shared(items), *reservations]


def _in_range_of(ranged: Symbol, other: Symbol) -> Term:
    variables = [
        Term("point" if sort == "point" else "var", (), f"t#{n}") for n, sort in enumerate(other.takes)
    ]
    ends = ((">=", ranged.low), ("<=", ranged.high))
    links = (t.rel(other(*variables), relation, end) for relation, end in ends if end is not None)
    return t.for_all(variables, t.all_of(*links))


def source(parser: Parser, is_index: bool) -> Term:
    """`features`, `x as mu`, or for an index `i in 1..k as avg`. Returns what it says about the index."""
    token, length = parser.named(), t.ONE
    if is_index:
        for word in ("in", "1", ".."):
            parser.expect(word)
        length = parser.of_kind("integer", parser.sum)
        if any(variable.op == "source" for variable in length.free):
            raise token.place.error("the length of an index may not be random")
    operator = parser.named() if parser.accept("as") else None
    kind = "point" if operator else "space"
    if is_index:
        kind = "integer"
    term = Term("source", (), Source(token.text, kind, operator.text if operator else ""))
    facts = t.all_of(*index_facts(term, length)) if is_index else t.TRUE
    parser.scope.declare(token.text, term, Origin(token.place, facts))
    if operator:
        parser.scope.declare(operator.text, Average(term), Origin(operator.place))
    return facts


def parameters(parser: Parser, variables_only: bool = False) -> tuple[Parameter, ...]:
    """`(t, integer j, index i, source w, Z on i, w, f(real))`, if present. The parser's scope gains them."""
    sorts = [*SORTS] if variables_only else [*SORTS, "predicate", "source", "index"]
    listed: dict[str, Parameter] = {}
    bare: Token | None = None  # The parameter before, if nothing says that it is not random.
    if not parser.accept("("):
        return ()
    while not listed or parser.accept(","):
        word = parser.accept(*sorts) if parser.peek(1).kind == "name" else None
        sort = word or "real"
        is_symbol = not variables_only and (sort == "predicate" or _has_signature(parser))
        token = parser.named()
        if token.text in listed:
            raise token.place.error(f"{token.text} is a parameter twice")
        found: Parameter = parser.scope.local(token.text, SORTS.get(sort, "var"))
        if is_symbol:
            takes, sources = _signature(parser)
            found = Symbol(found.name, takes, _GIVES.get(sort, sort), sources)
            # In `(Z on w, t, b on i)` the writer has shown that each name gets an `on` of its own.
            is_shown = any(isinstance(other, Symbol) and other.sources for other in listed.values())
            if bare and sources and isinstance(listed[bare.text], Symbol):
                _refuse_one_on_for_two(bare, found, "put it last")
            if bare and sources and not word and not (is_shown and bare.text.islower()):
                _refuse_one_on_for_two(bare, found, f"`real {bare.text}` for a constant")
        elif sort in ("source", "index"):
            found = Term("source", (), Source(found.name, "integer" if sort == "index" else "space"))
        is_fixed_event = isinstance(found, Symbol) and sort == "predicate" and not found.sources
        bare = token if is_fixed_event or not (word or is_symbol) else None
        listed[token.text] = found
        parser.scope = parser.scope.binding({token.text: found})
    parser.expect(")")
    return tuple(listed.values())


def definition(parser: Parser) -> tuple[Token, Abbreviation]:
    """`name = term` or `name(arguments) = term`."""
    token, outer = parser.named(), parser.scope
    parser.mentioned, parser.averaged = set(), set()
    variables = [p for p in parameters(parser, variables_only=True) if isinstance(p, Term)]
    parser.expect("==")
    at, body = parser.peek(), parser.anything()
    parser.scope = outer
    term = t.function(variables, parser.checked(body, "real" if t.is_infinite(body) else body.kind, at))
    not_random = frozenset(parser.averaged.intersection(t.opened(term)[0]))
    return token, Abbreviation(term, frozenset(parser.mentioned), not_random)
