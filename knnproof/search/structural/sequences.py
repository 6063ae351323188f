"""Lines about sequences that a file declares: sums that telescope, and induction on the line itself."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, rewritten
from knnproof.search.engine.smt import arithmetic
from knnproof.search.scalar import integers
from knnproof.search.scalar.averaging import termwise
from knnproof.search.scalar.series import Sum


def _telescoped(goal: Goal, term: Term, rest: Tactic) -> Proof:
    """The terms of the body that come back with the next index and the other sign cancel in pairs."""
    script = Script(goal)
    series = Sum(script, term)
    j, inside = series.j, series.inside(series.j)
    body = inside.normal(series.body)

    def cancels(part: Term) -> bool:
        later = inside.normal(t.substitute(part, {j: j + 1}))
        return (
            not shapes.is_scalar(part) and j in part.free and all(body.get(m) == -c for m, c in later.items())
        )

    earlier = t.add(*filter(cancels, (po.to_term({m: c}) for m, c in body.items())))
    if series.infinite or earlier is t.ZERO:
        raise Stuck
    steps, change = script.use(
        "telescope", t.function([j], -earlier), series.low, series.high, premise=rest
    ).args
    left = inside.tidy(series.body + t.substitute(earlier, {j: j + 1}) - earlier)
    others = t.ZERO if left is t.ZERO else series.over(series.low, series.high, left)
    script.have(t.rel(term, "==", steps + others), termwise)
    return script.close(partial(rewritten, old=term, new=change + others, equal=arithmetic, rest=rest))


def telescopings(goal: Goal, rest: Tactic) -> Iterator[Tactic]:
    for term in shapes.outside_binders(goal.formula):
        if term.op == "sum" and not shapes.is_scalar(term):
            yield partial(_telescoped, term=term, rest=rest)


def _step(goal: Goal, claim: Term, n: Term, rest: Tactic) -> Proof:
    """Each sum that grows with n gets its last term split off."""
    m = goal.fresh(n)

    def opened(goal: Goal) -> Proof:
        if goal.formula.op == "implies":
            return goal.by("assume", (), opened)
        script = Script(goal)
        integers.split_last_terms(script, claim, n, m)
        return script.close(rest)

    return goal.by("fix", [m], opened)


def _by_induction(goal: Goal, n: Term, start: Term, rest: Tactic) -> Proof:
    script = Script(goal)
    values = (t.function([n], t.implies(integers.caps(goal, n), goal.formula)), start, n)
    script.have(
        t.conjuncts(script.instance("induction", *values).args[0])[-1],
        partial(_step, claim=goal.formula, n=n, rest=rest),
    )
    return script.close(partial(arithmetic, using=[script.use("induction", *values, premise=rest)]))


def inductions(goal: Goal, rest: Tactic) -> Iterator[Tactic]:
    """On each integer variable, from its lower bound."""
    for n in (n for n in shapes.variables(goal.formula) if n.op == "int"):
        yield from (partial(_by_induction, n=n, start=start, rest=rest) for start in integers.starts(goal, n))
