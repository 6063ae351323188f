"""Near an end at which the goal is tight: differentiate until a derivative is plainly positive there."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from flint import ctx

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import derivative, regular
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Stuck, Tactic, first, glance, quick, solve
from knnproof.search.engine.logic import taken_apart
from knnproof.search.engine.numeric import Point, sign, simplest_between
from knnproof.search.scalar import calculus, subdivision
from knnproof.search.scalar.algebra import core

MAX_ORDER = 12


def _sign_at(term: Term, variable: Term, place: Term) -> int | None:
    with ctx.workprec(sampling.PRECISION):
        return sign(Point({})(t.substitute(term, {variable: place})))


def _slope(goal: Goal, value: Term, variable: Term) -> Term:
    if not shapes.is_differentiable(value, variable):
        raise Stuck
    return po.to_term(goal.given(regular(value, variable, True)).normal(derivative(value, variable)))


def _descend(goal: Goal, end: Term, way: int, value: Term | None = None) -> Proof:
    """The goal by intervals, or else from the same for its derivative."""
    again = partial(_descend, end=end, way=way)
    if proof := taken_apart(goal, again):
        return proof
    variables = shapes.variables(goal.formula)
    if goal.formula.op not in (">", ">=", "<", "<=") or len(variables) != 1:
        return first(goal, [glance, subdivision.by_intervals, quick], 1)
    [variable], value = variables, value or po.to_term(goal.normal(shapes.difference(goal.formula)))
    anchors = [
        bound for bound in shapes.bounds(goal.context, variable) if bound.side == way and bound.value is end
    ]
    if goal.context.decide(goal.formula) or not anchors or _sign_at(value, variable, end) != 0:
        return first(goal, [glance, subdivision.enclosing, quick], 0.7)
    form = calculus.Form(variable, t.ONE, value, _slope(goal, value, variable), ())
    return first(
        goal, [partial(calculus.monotone, form=form, way=way, anchor=anchors[0], slope=again), quick], 0.9
    )


def _near_then_far(goal: Goal, variable: Term, way: int, span: subdivision.Range) -> Proof:
    end = span.ends[way]
    forms = (po.to_term(goal.normal(shapes.difference(goal.formula))), po.to_term(core(goal)))
    value = highest = next((form for form in forms if _sign_at(form, variable, end) == 0), t.ZERO)
    for _ in range(MAX_ORDER):
        if (at_end := _sign_at(highest, variable, end)) != 0 or highest is t.ZERO or highest.size > 3_000:
            break
        highest = _slope(goal, highest * way, variable)
    if at_end != 1:
        raise Stuck
    signs = [sign(found) for found in span.values(highest)][::way]
    good = min(next((n for n, found in enumerate(signs) if found != 1), len(signs)), 29) - 2
    if good < 2:
        raise Stuck
    places = sorted(span.place(n if way > 0 else len(signs) - 1 - n) for n in (good - 1, good))
    near = t.rel(variable, "<=" if way > 0 else ">=", simplest_between(*places))
    return goal.deeper().cases(near, partial(_descend, end=end, way=way, value=value), solve)


def moves(goal: Goal, variable: Term, waves_only: bool) -> Iterator[Tactic]:
    """Sines never differentiate away, so for them this comes before the search for a simpler derivative."""
    waves = any(
        atom.op in ("sin", "cos") and atom.free for atom in shapes.deep_atoms(goal.context, core(goal))
    )
    if variable.op == "var" and waves == waves_only and shapes.variables(goal.formula) == [variable]:
        span = subdivision.Range(goal, variable)
        yield from (partial(_near_then_far, variable=variable, way=way, span=span) for way in span.ends)
