"""The walk from a certificate's goal to its leaves. The rules that only keep track of facts stay trusted."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from knnproof.crosscheck.symbolic.facts import Facts
from knnproof.kernel import analysis
from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof, Statement, filled_in, reduced, require
from knnproof.kernel.terms import Term


class Leaf(NamedTuple):
    """Something that the kernel worked out for itself: that the `goal` holds wherever the `facts` do.

    `kind` is arithmetic, enclosure, derivative or limit. The `listed` facts are those that it named. For a
    derivative, the left side of the goal is a `deriv` term.
    """

    kind: str
    facts: Facts
    listed: tuple[Term, ...]
    goal: Term
    #: For an enclosure, the precision that the kernel needed.
    bits: int = 0


def leaves(root: Facts, goal: Term, proof: Proof, known: Mapping[str, Statement]) -> Iterator[Leaf]:
    """Raises `Rejected` where the certificate does not fit its goal."""
    seen, waiting = set(), [(root, goal, proof, False)]
    while waiting:
        step = waiting.pop()
        if step in seen:
            continue
        seen.add(step)
        facts, goal, proof, is_in_limit = step
        if proof.rule == "arithmetic":
            yield Leaf("arithmetic", facts, proof.terms, goal)
            continue
        if proof.rule == "enclose":
            yield Leaf(
                "enclosure", Facts().assume(t.all_of(*proof.terms)), proof.terms, goal, int(proof.detail)
            )
            goals = [(facts, t.all_of(*proof.terms))] if proof.terms else []
        else:
            goals = reduced(facts, goal, proof, known)
        if proof.rule == "instance":
            yield from _derivatives(filled_in(known[proof.detail], proof.terms))
        if goal.op == "tends" and not is_in_limit:  # SymPy finds the whole limit, in a way of its own.
            yield Leaf("limit", facts, (), goal)
        require(len(goals) == len(proof.parts), "the certificate has too many parts, or too few")
        is_in_limit = is_in_limit or goal.op == "tends"
        waiting += reversed(
            [(*left, part, is_in_limit) for left, part in zip(goals, proof.parts, strict=True)]
        )


def _derivatives(formula: Term) -> Iterator[Leaf]:
    for function in dict.fromkeys(sub.args[0] for sub in t.subterms(formula) if sub.op == "deriv"):
        variable, body = function.args[0], analysis.expanded(function.args[1])
        where = t.all_of(analysis.regular(body, variable, True), analysis.defined(body))
        if t.FALSE not in t.conjuncts(where):
            slope = t.call("deriv", t.function([variable], body), variable)
            goal = t.rel(slope, "==", analysis.expanded(slope))
            yield Leaf("derivative", Facts().assume(where), (), goal)
