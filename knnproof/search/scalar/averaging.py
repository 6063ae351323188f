"""Comparing means, sums and integrals point by point."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import partial

from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof, Rejected, averaged
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal, Tactic, first, parts_of, solve
from knnproof.search.engine.smt import arithmetic


def side_by_side(goal: Goal, parts: list[Term], tactic: Tactic) -> Proof:
    """Prove the parts of a conjunction so that none is burdened with the others."""
    if parts == [goal.formula]:
        return tactic(goal)
    return goal.by("have", parts, *[tactic] * len(parts), arithmetic)


def _pointwise_first(goal: Goal, inner: Tactic) -> Proof:
    *conditions, pointwise = t.conjuncts(goal.formula)
    return side_by_side(goal, [pointwise, *conditions], inner)


def _averaged(goal: Goal, binders: tuple[Term, ...], mode: str, inner: Tactic) -> Proof:
    return goal.by("average", binders, partial(_pointwise_first, inner=inner), detail=mode)


def moves(goal: Goal, inner: Tactic, mentioned: Collection[Term] = ()) -> Iterator[Tactic]:
    """Each way of removing one kind of binder, with and without those that facts have something to say of."""
    ops = ("mean", "sum", "integral")
    outermost = [sub for sub in shapes.outside_binders(goal.formula) if sub.op in ops]
    nested = [sub for sub in t.subterms(*outermost, enter=lambda sub: sub.op != "ind") if sub.op == "mean"]
    tried = set()
    for kept in dict.fromkeys([(), tuple(binder for binder in outermost if binder in mentioned)]):
        for like in dict.fromkeys(outermost + nested):
            modes = ["spread"] if like.op == "mean" else ["linear", "spread"]
            for mode in modes:
                try:
                    premise = parts_of(averaged(goal.formula, (like, *kept), mode))[0]
                except Rejected:
                    continue
                if premise not in tried and goal.formula not in t.subterms(premise):
                    tried.add(premise)
                    yield partial(_averaged, binders=(like, *kept), mode=mode, inner=inner)


def termwise(goal: Goal, step: Tactic = solve) -> Proof:
    return first(goal, [arithmetic, *moves(goal, step)])
