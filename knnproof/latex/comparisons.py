"""Hypotheses: comparisons, ranges such as `x, y \\in (0, 1]` and `i = 1, \\dots, n`, and sets of numbers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

from knnproof.derivation.scope import CONSTANTS
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.latex import vocabulary as v
from knnproof.latex.groups import split
from knnproof.latex.names import lone_name
from knnproof.latex.tex_tokens import END, WORDS, TexToken, Unreadable, written

#: Reads one side of a relation. The token places the error if the side is missing.
Side: TypeAlias = Callable[[Sequence[TexToken], TexToken], Term]
MAX_LISTED = 50
#: What a script of R or Z says about its members. Whether `R_+` holds 0 varies, and so it is left out.
_SCRIPTS = {
    "+": (">", 0),
    ">0": (">", 0),
    "++": (">", 0),
    "*": ("!=", 0),
    "\\ge0": (">=", 0),
    "\\ge1": (">=", 1),
}


def infinity(tokens: Sequence[TexToken]) -> Term | None:
    spelled = "".join(token.text for token in tokens[:3])
    return {"\\infty": t.INFINITY, "+\\infty": t.INFINITY, "-\\infty": -t.INFINITY}.get(spelled)


def compared(left: Sequence[TexToken], sign: TexToken, right: Sequence[TexToken], read: Side) -> Term:
    """One link of a chain."""
    if sign.text == "\\in":
        return membership(read(left, sign), right, read, sign)
    if sign.text not in v.RELATIONS:
        label = f"a relation marked {sign.words}" if sign.words else sign.text
        raise Unreadable(f"{label} is not a comparison of numbers that can be checked", sign)
    relation = v.RELATIONS[sign.text]
    for cases, other, order in ((right, left, 1), (left, right, -1)):
        if [token.text for token in cases] == [v.CASES]:
            side, found = read(other, sign), branches(cases[0], read)
            return t.all_of(
                *(t.implies(case, t.call(relation, *(side, value)[::order])) for case, value in found)
            )
    low, high = (left, right) if relation in ("<", "<=") else (right, left)
    if relation not in ("==", "!=") and (infinity(high) is t.INFINITY) != (infinity(low) is -t.INFINITY):
        side = read(low if infinity(high) is t.INFINITY else high, sign)
        return t.rel(side, "==", side)  # Every real number is finite, but the side must be defined.
    return t.rel(read(left, sign), relation, read(right, sign))


def membership(member: Term, tokens: Sequence[TexToken], read: Side, at: TexToken) -> Term:
    if len(tokens) == 1 and tokens[0].closing:
        group, items = tokens[0], split(tokens[0].inner, ",;")[0]
        if group.text in ("(", "[") and group.closing in (")", "]") and len(items) == 2:
            return _interval(member, group, items, read)
        if (group.text, group.closing, len(items)) == ("[", "]", 1):  # [n] is 1, ..., n.
            last = read(items[0], at)
            return t.all_of(t.call("integer", member), t.rel(1, "<=", member), t.rel(member, "<=", last))
        if (group.text, group.closing) == ("\\{", "\\}"):
            return _listed(member, items, read, at)
    spelled = "".join(written(tokens).replace("{", "").replace("}", "").split())
    letter, script = spelled.removeprefix("\\mathbb")[:1], spelled.removeprefix("\\mathbb")[1:]
    whole = t.call("integer", member)
    if spelled.startswith("\\mathbb") and letter == "N" and script in ("", "_0", "^*", "_+", "^+"):
        return t.all_of(whole, t.rel(member, ">=", 0 if script == "_0" else 1))
    if spelled.startswith("\\mathbb") and letter in ("R", "Z") and (not script or script[1:] in _SCRIPTS):
        if not script:
            return whole if letter == "Z" else t.rel(member, "==", member)
        restriction = t.rel(member, *_SCRIPTS[script[1:]])
        return t.all_of(whole, restriction) if letter == "Z" else restriction
    raise Unreadable(f"cannot read {written(tokens)} as a set of numbers", at)


def _interval(member: Term, group: TexToken, ends: list[list[TexToken]], read: Side) -> Term:
    low, high, parts = *ends, []
    if infinity(low) is not -t.INFINITY:
        parts.append(t.rel(read(low, group), "<" if group.text == "(" else "<=", member))
    if infinity(high) is not t.INFINITY:
        parts.append(t.rel(member, "<" if group.closing == ")" else "<=", read(high, group)))
    return t.all_of(*parts) if parts else t.rel(member, "==", member)


def _listed(member: Term, items: list[list[TexToken]], read: Side, at: TexToken) -> Term:
    """Dots are read only between whole numbers that go up by one."""
    dots = next((n for n, item in enumerate(items) if written(item) == v.DOTS), None)
    if dots is None:
        return t.any_of(*(t.rel(member, "==", read(item, at)) for item in items))
    first = [read(item, at) for item in items[:dots]]
    counts = bool(first) and all(term.op == "num" and t.is_integer(term) for term in first)
    if not counts or any(b.value != a.value + 1 for a, b in pairwise(first)) or len(items) > dots + 2:
        raise Unreadable("dots are read only in a list such as 1, 2, \\dots, n", at)
    last = [t.rel(member, "<=", read(item, at)) for item in items[dots + 1 :]]
    return t.all_of(t.call("integer", member), t.rel(first[0], "<=", member), *last)


def unwrapped(tokens: Sequence[TexToken]) -> Sequence[TexToken]:
    """`(x > 0)` without its brackets."""
    is_wrapped = len(tokens) == 1 and tokens[0].text in ("(", "{")
    return tokens[0].inner if is_wrapped and any(part.text in v.LINKS for part in tokens[0].inner) else tokens


def read_condition(tokens: Sequence[TexToken], read: Side) -> Term:
    """A chain of comparisons, in which one side may be a list of names."""
    sides, signs = split(unwrapped(tokens), v.LINKS)
    if not signs:
        if all(map(lone_name, members := split(tokens, ",")[0])):  # As in `for all x, y`.
            variables = [read(member, tokens[0]) for member in members]
            return t.all_of(*(t.rel(variable, "==", variable) for variable in variables))
        raise Unreadable("expected a condition, such as x \\le 1", tokens[0])
    lists = [parts if all(map(lone_name, parts := split(side, ",")[0])) else [side] for side in sides]
    if any(len(members) > 1 for members in lists[1:-1]) and len(signs) == 2 and lone_name(sides[0]):
        raise Unreadable("this may be one condition or two; join two with \\text{ and }", signs[0])
    if max(map(len, lists)) > MAX_LISTED:
        raise Unreadable(f"this lists more names than the limit of {MAX_LISTED}", tokens[0])
    links = []
    for sign, (lefts, rights) in zip(signs, pairwise(lists), strict=True):
        for left, right in ((left, right) for left in lefts for right in rights):
            if sign.text == "=" and any(token.text == v.DOTS for token in right):
                links.append(_listed(read(left, sign), split(right, ",")[0], read, sign))
            else:
                links.append(
                    compared(left, sign.spelled("=") if sign.text == v.DEFINES else sign, right, read)
                )
    return refuse_constants(t.all_of(*links), tokens[0])


def subjects(tokens: Sequence[TexToken]) -> list[list[TexToken]]:
    """The names that a condition is about, such as `x` and `y` in `0 < x, y < n`."""
    lists = (split(side, ",")[0] for side in split(tokens, v.LINKS)[0])
    return next((members for members in lists if all(map(lone_name, members))), [])


def branches(cases: TexToken, read: Side) -> list[tuple[Term, Term]]:
    """The condition and the value of each row of `cases`."""
    found: list[tuple[Term, Term]] = []
    for row in filter(None, split([token for token in cases.inner if token.text != v.GAP], [v.ROW])[0]):
        value, *beside = map(_unpunctuated, split(row, "&")[0])
        if len(beside) != 1 or not beside[0] or cases.closing != v.BRACKETS[v.CASES]:
            raise Unreadable("each row of cases needs a value, one & and a condition", row[0])
        [tokens], word = beside, beside[0][0].words.lower()
        if word in ("otherwise", "else") and len(tokens) == 1 and found:
            case = t.negation(t.any_of(*(earlier for earlier, _ in found)))
        else:
            condition = tokens[1:] if word in ("if", "for", "when") else tokens
            case = conjunction(condition, read, tokens[0])
        found.append((case, read(value, row[0])))
    if not found:
        raise Unreadable("these cases have no rows", cases)
    return found


def _unpunctuated(tokens: list[TexToken]) -> list[TexToken]:
    return tokens[:-1] if tokens and tokens[-1].text in (",", ";", ".") else tokens


def conjunction(tokens: Sequence[TexToken], read: Side, at: TexToken) -> Term:
    """Comparisons that are joined by `and`."""
    marked = [
        token.spelled("and") if (token.text, token.words) == (WORDS, "and") else token for token in tokens
    ]
    parts = split(marked, ["and"])[0]
    if not all(any(token.text in v.LINKS for token in part) for part in parts):
        raise Unreadable("expected a comparison of numbers, such as x \\le 1", at)
    return t.all_of(*(read_condition(part, read) for part in parts))


def refuse_constants(condition: Term, at: TexToken = END) -> Term:
    """A hypothesis such as `e > 0` shows that its writer takes `e` for a variable."""
    for part in t.conjuncts(condition):
        for name in ("e", "pi"):
            if CONSTANTS[name] in part.args and not part.free:
                raise Unreadable(f"{name} is read as a constant; give the variable another name", at)
    return condition


def with_integers(formulas: Iterable[Term], integers: Iterable[str]) -> tuple[list[Term], set[str]]:
    """The formulas with `integer(n)` turned into the sort of `n`, and the names of all the integers."""
    listed = list(formulas)
    sorts = {
        p for f in listed for p in t.conjuncts(f) if p.op == "integer" and p.args[0].op in ("var", "int")
    }
    whole = {*integers, *(part.args[0].name for part in sorts)}
    kept = [t.all_of(*(part for part in t.conjuncts(formula) if part not in sorts)) for formula in listed]
    return [typed(formula, whole) for formula in kept], whole


def typed(formula: Term, integers: set[str]) -> Term:
    return t.substitute(formula, {x: t.var(x.name, True) for x in formula.free if x.name in integers})


def says_something(condition: Term) -> bool:
    """`x == x` only names a variable."""
    return not (
        condition.op == "==" and condition.args[0] is condition.args[1] and not condition.args[0].args
    )
