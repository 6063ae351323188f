"""Lists in which one bound may be meant for several names: `a, b > 0` and `0 < p, q < 1`."""

from __future__ import annotations

from collections.abc import Sequence

from knnproof.derivation.tokens import Place
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term


def subject(condition: Term) -> Term | None:
    """The variable that a condition such as `b > 0`, `0 < b < 1` or `b in [0, 1]` is about."""
    links = t.conjuncts(condition)
    if not links or any(link.op not in t.RELATIONS for link in links):
        return None
    side = links[0].args[0] if len(links) == 1 else links[0].args[1]
    return side if side.op in ("var", "int") else None


def shared(items: Sequence[Term]) -> list[Term]:
    """What the list may say beyond its conditions one by one. An item is a condition or a bare variable."""
    found, names, opening = [], list[Term](), t.TRUE
    for item in items:
        if item.kind != "formula":
            if item.kind == "real":
                names.append(item)
            continue
        if (last := subject(item)) is not None and item.free.isdisjoint(names):
            found += [t.substitute(item, {last: name}) for name in names]
            if opening.op[0] == item.op[0] and item.op[0] in "<>":
                first = opening.args[1]
                if first not in item.free and opening.free.isdisjoint([last, *names]):
                    found.append(t.substitute(item, {last: first}))
                    found += [t.substitute(opening, {first: name}) for name in (*names, last)]
        # `a <= b, c <= d` is two conditions, but `-M <= x, y <= M` may be one.
        sides = [side.op in ("var", "int") for side in item.args] if item.op in t.RELATIONS else []
        names, opening = [], item if sides == [False, True] else t.TRUE
    return found


def conditions_in(items: Sequence[Term], place: Place) -> tuple[list[Term], list[Term]]:
    """For a list that declares nothing: its conditions, and those that it may also mean.

    There a bare name can only be sharing the next bound."""
    conditions = [item for item in items if item.kind == "formula"]
    reservations: list[Term] = []
    bare = [item for item in items if item.kind != "formula"]
    for fact in shared(items):
        (reservations if fact.free.isdisjoint(bare) else conditions).append(fact)
    for name in bare:
        if not any(name in fact.free for fact in shared(items)):
            raise place.error(f"{name} alone is no condition; write one such as {name} > 0")
    return conditions, reservations
