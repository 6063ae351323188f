"""Which variables may not stand in the constant of an O()."""

from __future__ import annotations

from collections.abc import Iterable

from knnproof.kernel import terms as t
from knnproof.kernel.terms import Symbol, Term


def _names(fact: Term) -> set[Term | Symbol]:
    return {*fact.free, *(sub.value for sub in t.subterms(fact) if sub.op in ("apply", "size"))}


def tied_to(growing: set[Term], facts: Iterable[Term]) -> set[Term | Symbol]:
    """The variables that grow, and what a fact might force to grow with them.

    A fact does not if it only bounds a growing variable from below, or defines one by another."""

    def harmless(fact: Term) -> bool:
        sides = fact.args[:: -1 if fact.op in ("<", "<=") else 1]
        if fact.op not in t.RELATIONS or sides[0] not in growing or sides[0] in sides[1].free:
            return False
        return fact.op != "==" or not growing.isdisjoint(sides[1].free)

    tied: set[Term | Symbol] = set(growing)
    links = [_names(part) for fact in facts for part in t.conjuncts(fact) if not harmless(part)]
    while more := [link for link in links if link & tied and not link <= tied]:
        tied.update(*more)
    return tied
