"""Goals that say that something is finite, bounded or independent."""

from __future__ import annotations

from collections.abc import Iterator

from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof, Rejected, boundedness
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, first, parts_of
from knnproof.search.engine.smt import arithmetic


def from_facts(goal: Goal) -> Proof:
    alike = [fact for fact in goal.context.facts if goal.formula.op in shapes.predicates_in(fact)]
    if not alike:
        raise Stuck(goal.formula)
    plain = [fact for fact in alike if fact.op == goal.formula.op]
    same = [
        f for f in plain if goal.context.normal.predicate(f) is goal.context.normal.predicate(goal.formula)
    ]
    if same:
        return Proof("arithmetic", (same[0],), (), "real")
    if plain == alike:  # z3 can help only where the predicate stands under a connective.
        raise Stuck(goal.formula)
    return arithmetic(goal, alike)


def by_shape(goal: Goal, inner: Tactic) -> Proof:
    try:
        premise = parts_of(boundedness(goal.formula))[0]
    except Rejected:
        raise Stuck(goal.formula) from None
    if goal.formula in t.subterms(premise) or t.FALSE in t.conjuncts(premise):
        raise Stuck(goal.formula)
    return goal.by("bounded", (), inner)


def by_stated_bounds(goal: Goal, inner: Tactic) -> Proof:
    sources, body = t.opened(goal.formula.args[0])
    ends = [
        bound.value
        for bound in shapes.bounds(goal.context, goal.tidy(body))
        if bound.value.free.isdisjoint(sources)
    ]
    return goal.by("bounded", [t.add(t.ONE, *(t.call("abs", end) for end in ends))], inner)


def _as_function(goal: Goal, inner: Tactic) -> Proof:
    """Independent terms stay so when a function that is not random is applied to each."""
    (index, source), body = t.opened(goal.formula.args[0])
    inside = t.subterms(body, enter=lambda sub: sub.op != "apply" or source not in sub.value.sources)
    random = [sub for sub in inside if sub.op == "apply" and source in sub.value.sources]
    if len(random) != 1 or random[0] is body:
        raise Stuck(goal.formula)
    if random[0].kind == "formula":  # The library has functions of numbers and of points, not of events.
        raise Stuck(goal.formula)
    if random[0].kind == "point":
        name, hole = "function_of_independent_points", goal.fresh(Term("point", (), "h"))
    else:
        name, hole = "function_of_independent", goal.fresh(t.var("h"))
    script = Script(goal)
    script.use(
        name, index, source, random[0], t.function([hole], t.replace(body, random[0], hole)), premise=inner
    )
    return script.close(from_facts)


def moves(goal: Goal, inner: Tactic) -> Iterator[Tactic]:
    op = goal.formula.op
    if op in ("finite", "bounded"):
        yield lambda goal: by_shape(goal, inner)
    yield from_facts
    if op == "bounded":
        yield lambda goal: by_stated_bounds(goal, inner)
    if op == "independent":
        yield lambda goal: _as_function(goal, inner)
    if op == "integer":
        yield arithmetic


def prove(goal: Goal, inner: Tactic) -> Proof:
    return first(goal, moves(goal, inner), 1)
