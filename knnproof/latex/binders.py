"""Sums, products, integrals, indicators and cases: what holds a variable or a condition of its own."""

from __future__ import annotations

from collections.abc import Sequence

from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.latex import names
from knnproof.latex import vocabulary as v
from knnproof.latex.comparisons import branches, conjunction, infinity
from knnproof.latex.groups import split
from knnproof.latex.names import Name
from knnproof.latex.side_reader import SideReader
from knnproof.latex.tex_tokens import TexToken, Unreadable

MAX_INTEGRALS = 50
_AFTER_A_DIFFERENTIAL = frozenset({"", "d", "|", "\\int", v.DIFFERENTIAL, *v.OPERATORS})


def scripts(parser: SideReader) -> dict[str, tuple[TexToken, ...]]:
    found: dict[str, tuple[TexToken, ...]] = {}
    while parser.peek().text not in found and (mark := parser.accept("_", "^")):
        found[mark] = parser.argument()
    return found


def _limits(
    parser: SideReader, command: TexToken, low: Sequence[TexToken], high: Sequence[TexToken] | None
) -> list[Term]:
    limits = [
        infinity(low) or parser.read(low),
        t.INFINITY if high is None else infinity(high) or parser.read(high),
    ]
    if (
        limits[0] is t.INFINITY
        or limits[1] is -t.INFINITY
        or (command.text != "\\int" and limits[0] is -t.INFINITY)
    ):
        raise Unreadable("a sum may run up to \\infty, and an integral from -\\infty up to \\infty", command)
    return limits


def _bound(parser: SideReader, name: Name, integer: bool, at: TexToken) -> dict[str, Term]:
    text = parser.notation.spelling(name)
    if text in ("e", "pi"):
        raise Unreadable(f"{text} is read as a constant; give the variable another name", at)
    return {text: t.var(text, integer)}


def _has_constant(product: Term, bound: dict[str, Term]) -> bool:
    """Whether it ends in a factor that is free of the index, and so may stand outside."""
    return product.args[-1].free.isdisjoint(bound.values()) if product.op == "mul" else True


def summation(parser: SideReader, command: TexToken) -> Term:
    """The summand is the next product. The range is `_{i=a}^b`, `_{a \\le i \\le b}` or `_{i \\ge a}`.

    A product is the exponential of a sum of logarithms, which is exact where its factors are positive.
    """
    given = scripts(parser)
    parts, signs = split(given.get("_", ()), v.LINKS)
    form, high = ([sign.text for sign in signs], "^" in given), given.get("^")
    index, low, upper = parts[0], parts[-1], None if high is None else list(high)
    if form == (["\\le", "\\le"], False):
        low, index, upper = parts
    name = names.lone_name(index)
    if name is None or form not in ((["="], True), (["\\ge"], False), (["\\le", "\\le"], False)):
        raise Unreadable(f"{command.text} needs its whole range, as in {command.text}_{{i=1}}^{{n}}", command)
    limits, bound, outer = (
        _limits(parser, command, low, upper),
        _bound(parser, name, True, command),
        parser.bound,
    )
    is_divisor = parser.tokens[parser.position - 1 - 2 * len(given) - 1].text == "/"
    parser.bound = outer | bound
    start, body = parser.position, parser.product()
    parser.bound = outer
    is_detached = any(
        token.text in ("\\cdot", "/", "\\prod", "\\sum")
        for token in parser.tokens[start + 1 : parser.position]
    )
    if command.text == "\\prod" and parser.shape != "factor" and (is_detached or _has_constant(body, bound)):
        raise Unreadable("it is unclear how far this product reaches; put its factor in brackets", command)
    if is_divisor and parser.shape != "factor":
        raise Unreadable("it is unclear how far this sum reaches after the /; write \\frac", command)
    if command.text == "\\prod":
        return t.call("exp", t.call("sum", *bound.values(), t.call("log", body), *limits))
    return t.call("sum", *bound.values(), body, *limits)


def _differential_at(tokens: Sequence[TexToken], position: int) -> tuple[Name, int] | None:
    """An upright d is always a differential. A slanted one is if it and its letter end a product."""
    mark = names.at(tokens, position).text
    if mark not in ("d", v.DIFFERENTIAL) or names.at(tokens, position - 1).text in ("^", "_"):
        return None
    found = names.name_at(tokens, position + 1)
    if found is None or found[0].power:
        return None
    after = names.at(tokens, found[1])
    is_clear = mark == v.DIFFERENTIAL and not names.opens_arguments(after)
    return found if is_clear or after.text in _AFTER_A_DIFFERENTIAL else None


def _integrands(tokens: Sequence[TexToken], start: int) -> list[tuple[list[TexToken], Name, int, bool]]:
    """For each differential: the tokens before it, its variable, where it ends and whether it is upright."""
    found = []
    for position in range(start, len(tokens)):
        token, above = tokens[position], names.at(tokens, position + 1)
        if mark := _differential_at(tokens, position):
            found.append((list(tokens[start:position]), *mark, token.text == v.DIFFERENTIAL))
        elif token.text == "\\frac" and all(part.text != "\\int" for part in above.inner):
            for offset, part in enumerate(above.inner):
                if (mark := _differential_at(above.inner, offset)) and mark[1] == len(above.inner):
                    rest = above._replace(inner=above.inner[:offset] or (part.spelled("1"),))
                    body = [*tokens[start : position + 1], rest, *tokens[position + 2 : position + 3]]
                    found.append((body, mark[0], position + 3, part.text == v.DIFFERENTIAL))
    return found


def integral(parser: SideReader, command: TexToken) -> Term:
    """The integrand reaches up to the differential that belongs to this sign."""
    given = scripts(parser)
    if len(given) < 2:
        raise Unreadable("an integral needs both its limits, as in \\int_0^1", command)
    limits = _limits(parser, command, given["_"], given["^"])
    signs = [n for n in range(parser.position, len(parser.tokens)) if parser.tokens[n].text == "\\int"]
    if len(signs) >= MAX_INTEGRALS:
        raise Unreadable(f"more integrals stand side by side than the limit of {MAX_INTEGRALS}", command)
    candidates = _integrands(parser.tokens, parser.position)
    if len(candidates) != len(signs) + 1:
        candidates = [item for item in candidates if item[3]]
    if len(candidates) != len(signs) + 1:
        cause = "it is unclear where this integrand ends; close each integral with \\,\\mathrm{d}x"
        raise Unreadable(cause, command)
    tokens, name, parser.position, _ = next(
        item for count, item in enumerate(candidates) if sum(n < item[2] for n in signs) <= count
    )
    bound = _bound(parser, name, False, command)
    if not tokens and parser.peek().text not in _AFTER_A_DIFFERENTIAL - {"\\int", "\\cdot"}:
        raise Unreadable("write the integrand before its differential", command)
    inner = parser.inside(tokens or [command.spelled("1")])
    inner.bound = parser.bound | bound
    body = inner.whole()
    unknown = sorted({x.name for x in body.free} - parser.bound.keys() - parser.notation.declared)
    if unknown and body.free.isdisjoint(bound.values()):
        cause = f"{unknown[0]} may depend on {name.plain}; if it is a constant, give a hypothesis on it"
        raise Unreadable(cause, command)
    return t.call("integral", *bound.values(), body, *limits)


def indicator(parser: SideReader, command: TexToken) -> Term:
    """`\\mathbb{1}\\{x > 0\\}` or `\\mathbb{1}_{x > 0}`."""
    tokens = parser.argument() if parser.accept("_") else (parser.take(),)
    if len(tokens) == 1 and tokens[0].text in ("\\{", "(", "["):
        tokens = tokens[0].inner
    return t.call("ind", _comparison(conjunction(tokens, parser.side, command), command))


def _comparison(formula: Term, at: TexToken) -> Term:
    if any(part.op == "integer" for part in t.subterms(formula)):
        raise Unreadable("only comparisons of numbers are read as a case", at)
    return formula


def cases(parser: SideReader, group: TexToken) -> Term:
    """The value of the first row whose condition holds, and no value if none does."""
    parts, earlier = [], list[Term]()
    for case, value in branches(group, parser.side):
        none_before = t.negation(t.any_of(*earlier))
        parts.append(t.call("ind", t.all_of(none_before, _comparison(case, group))) * value)
        earlier.append(case)
    return t.add(*parts) if case is none_before else only_where(t.any_of(*earlier), t.add(*parts))


def only_where(condition: Term, term: Term) -> Term:
    """The term where the condition holds. Elsewhere it has no value."""
    return term / t.call("ind", condition)


def may_lack_a_value(formula: Term) -> bool:
    """Whether it may have no value where the LaTeX has one: at a case that is off, or a factor that is 0."""
    return any(
        part.op == "ind" or (part.op == "exp" and part.args[0].op == "sum") for part in t.subterms(formula)
    )
