"""The signs and the integers that declarations and conditions state, under SymPy's names for them.

They are read off the shape of each condition, with none of the kernel's reasoning: a variable that is a whole
side of a relation takes a sign from the other side. So `1 <= k <= n` makes k and n positive, and
`k - 1 >= 0` says nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache

from knnproof.kernel import terms as t
from knnproof.kernel.terms import ANY_SIGN, Parameter, Signs, Symbol, Term

_ZERO, _POSITIVE, _NOT_NEGATIVE = frozenset({0}), frozenset({1}), frozenset({0, 1})
#: A variable that can only be 0 is called not negative, since SymPy would drop it from the expression.
_WORDS = {
    _POSITIVE: "positive",
    _NOT_NEGATIVE: "nonnegative",
    _ZERO: "nonnegative",
    frozenset({-1}): "negative",
    frozenset({-1, 0}): "nonpositive",
    frozenset({-1, 1}): "nonzero",
}


def _opposite(signs: Signs) -> Signs:
    return frozenset(-sign for sign in signs)


def _of_sum(first: Signs, second: Signs) -> Signs:
    if any(a * b < 0 for a in first for b in second):
        return ANY_SIGN
    return frozenset(a or b for a in first for b in second)


def _of_range(symbol: Symbol) -> Signs:
    least = -1 if symbol.low is None else (symbol.low > 0) - (symbol.low < 0)
    most = 1 if symbol.high is None else (symbol.high > 0) - (symbol.high < 0)
    return frozenset(range(least, most + 1))


def _signs(term: Term, known: Mapping[Parameter, Signs]) -> Signs:
    """Those that the term can have where it has a value."""
    op = term.op
    if op == "num":
        return frozenset({(term.value > 0) - (term.value < 0)})
    if op in ("pi", "exp", "size"):
        return _POSITIVE
    if op in ("abs", "ind"):
        return _NOT_NEGATIVE
    if op == "sqrt":
        return _POSITIVE if _signs(term.args[0], known) == _POSITIVE else _NOT_NEGATIVE
    if op == "neg":
        return _opposite(_signs(term.args[0], known))
    if op == "pow":
        base, exponent = _signs(term.args[0], known), term.args[1]
        is_even = exponent.op == "num" and exponent.value % 2 == 0
        return _POSITIVE if base == _POSITIVE else _NOT_NEGATIVE if is_even or -1 not in base else ANY_SIGN
    if op in ("add", "mul", "div"):
        found, *others = (_signs(arg, known) for arg in term.args)
        for signs in others:
            found = _of_sum(found, signs) if op == "add" else frozenset(a * b for a in found for b in signs)
        return found
    return known.get(term.value, _of_range(term.value)) if op == "apply" else known.get(term, ANY_SIGN)


def _parts(formula: Term, everywhere: frozenset[Term]) -> Iterator[tuple[Term, frozenset[Term]]]:
    """Each part of a formula, with the sources at all values of which it is said to hold."""
    for part in t.conjuncts(formula):
        if part.op == "forall" and part.args[0].op == "source":
            yield from _parts(part.args[1], everywhere | {part.args[0]})
        else:
            yield part, everywhere


def _subject(side: Term, everywhere: frozenset[Term]) -> Parameter | None:
    """The variable or the symbol of which a relation with this side says all that there is to say."""
    if side.op in ("var", "int"):
        return side
    if side.op == "apply" and not side.args and side.free <= everywhere:
        return side.value  # type: ignore[no-any-return]
    return None


def assumptions_of(symbol: Symbol, declared: Mapping[Parameter, Mapping[str, bool]]) -> dict[str, bool]:
    """What holds of every value of a symbol. A predicate is a function that is 1 or 0."""
    if symbol.gives == "point":
        return {}
    if symbol.gives == "formula":
        return {"integer": True, "nonnegative": True}
    word = _WORDS.get(_of_range(symbol))
    return {symbol.gives: True, **({word: True} if word else {}), **declared.get(symbol, {})}


@lru_cache(maxsize=64)
def declared_assumptions(facts: tuple[Term, ...], condition: Term) -> Mapping[Parameter, Mapping[str, bool]]:
    """The facts hold at all values of the sources, and the condition at those that it names."""
    parts = [*(part for fact in facts for part in _parts(fact, fact.free)), *_parts(condition, frozenset())]
    found: dict[Parameter, dict[str, bool]] = {}
    bounds: list[tuple[Parameter, Signs, Term]] = []  # A subject, the signs of its excess, and over what.
    for part, everywhere in parts:
        if part.op == "integer" and (subject := _subject(part.args[0], everywhere)):
            found[subject] = {"integer": True}
        if part.op not in t.RELATIONS:
            continue
        (left, right), excess = part.args, t.RELATIONS[part.op]
        for side, signs, other in ((left, excess, right), (right, _opposite(excess), left)):
            if subject := _subject(side, everywhere):
                bounds.append((subject, signs, other))
                if part.op == "==" and other.op == "size":
                    found[subject] = {"integer": True}
    known: dict[Parameter, Signs] = {}
    before = None
    while known != before:
        before = dict(known)
        for subject, excess, other in bounds:
            so_far = known.get(subject, _of_range(subject) if isinstance(subject, Symbol) else ANY_SIGN)
            known[subject] = so_far & _of_sum(_signs(other, known), excess)
    for subject, signs in known.items():
        if signs in _WORDS:
            found.setdefault(subject, {})[_WORDS[signs]] = True
    return found
