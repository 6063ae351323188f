"""The order in which moves are tried on an inequality between numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial

from knnproof.kernel import polynomials as po
from knnproof.kernel.rules import Proof, Statement
from knnproof.language import terms as t
from knnproof.search import (
    algebra,
    averaging,
    calculus,
    gamma,
    integers,
    integrals,
    predicates,
    sampling,
    shapes,
    subdivision,
    sums,
)
from knnproof.search.goals import Goal, Script, Search, Stuck, Tactic, attempt, first, glance, remembered
from knnproof.search.logic import taken_apart
from knnproof.search.signs import prepare, project
from knnproof.search.smt import arithmetic, with_function_facts

MAX_DEPTH = 16


def new_search(known: Mapping[str, Statement]) -> Search:
    return Search(known, solve, quick)


@remembered
def quick(goal: Goal) -> Proof:
    """Look-up, intervals for constants, and z3."""
    if proof := taken_apart(goal, quick):
        return proof
    if goal.formula.op not in t.RELATIONS:
        return predicates.prove(goal, quick)
    constants = [subdivision.of_constants] * (not goal.formula.free)
    return first(goal, [*constants, arithmetic, with_function_facts], 1)


@remembered
def solve(goal: Goal) -> Proof:
    if (
        not goal.formula.free
        and goal.formula.op in t.RELATIONS
        and (proof := attempt(goal, subdivision.by_intervals, 0.5))
    ):
        return proof
    if proof := taken_apart(goal, solve):
        return proof
    op = goal.formula.op
    if op not in t.RELATIONS:
        binder = goal.formula.args[0].op if op in ("finite", "diverges") else None
        special = {"integral": integrals.convergence, "sum": sums.convergence}.get(binder or "")
        constants = [subdivision.of_constants] * (op in ("integer", "not") and not goal.formula.free)
        return first(
            goal, [*constants, partial(predicates.prove, inner=solve), *([special] if special else [])], 1
        )
    if not shapes.is_scalar(goal.formula):
        return quick(goal)
    if goal.depth > MAX_DEPTH or sampling.seen_false(goal):
        raise Stuck(goal.formula)
    script = Script(goal)
    project(script)
    algebra.rounding_bounds(script)
    prepare(script, quick)
    return script.close(lambda inner: first(inner, _moves(inner), 0.75))


def _sharing(tactic: Tactic, share: float) -> Tactic:
    return partial(first, tactics=[tactic], share=share)


def _moves(goal: Goal) -> Iterator[Tactic]:
    context, formula = goal.context, goal.formula
    yield glance
    yield from algebra.pinned(goal)
    gap = context.gap(formula)
    atoms = shapes.deep_atoms(context, gap)
    variables = shapes.variables(po.to_term(gap))
    algebraic = shapes.is_algebraic(context, gap)
    if any(atom.op in t.BINDERS for atom in atoms):
        yield _sharing(arithmetic, 0.1)
        if not variables:
            yield _sharing(subdivision.of_constants, 0.3)
        yield from integrals.moves(goal)
        yield from integers.inductions(goal)
        yield from sums.moves(goal, cheap=True)
        yield from sums.moves(goal, cheap=False)
        yield from averaging.moves(goal.deeper(), lambda inner: solve(inner.deeper()))
    if not variables:
        yield subdivision.of_constants
        yield partial(algebra.restated, tactic=subdivision.of_constants)
        yield arithmetic
        return
    yield _sharing(arithmetic, 0.6 if algebraic else 0.1)
    yield _sharing(with_function_facts, 0.1)
    if case := algebra.open_case(goal):
        yield lambda goal: goal.cases(case, solve)
        return
    if formula.op in ("==", "!="):
        yield from _equations(goal)
        return
    yield from integers.listing(goal, 6)
    yield integers.by_remainders
    yield algebra.without_rounding
    yield algebra.by_factors
    yield from (
        partial(algebra.by_logarithms, big=a, small=b)
        for a, b in algebra.logarithm_splits(goal)
        if algebra.has_powers(goal)
    )
    variables = shapes.variables(po.to_term(algebra.core(goal)))
    if len(variables) > 1:
        yield _sharing(algebra.by_exponentials, 0.2)
        yield _sharing(algebra.by_tangents, 0.1)
        yield from algebra.renamings(goal, fewer_variables=True)
    elif subdivision.is_compact(goal):
        yield _sharing(subdivision.enclosing, 0.3)
    if any(atom.op == "Gamma" and atom.free for atom in atoms):
        yield from (_sharing(move, 0.3) for move in integers.inductions(goal))
        yield from gamma.moves(goal)
    forms = sorted((form for v in variables for form in calculus.forms(goal, v)), key=lambda form: form.cost)
    holes = [(v, place) for v in variables for place in calculus.tight_points(goal, v)]
    best = [form for form in forms if form.cost[:2] == forms[0].cost[:2]]
    for group in (best, [form for form in forms if form not in best]):
        for form in group:
            yield from calculus.from_ends(goal, form)
        for form in group:
            yield from calculus.between_ends(goal, form)
        if group is best:
            holes += [
                (form.variable, place) for form in forms for place in calculus.turning_points(goal, form)
            ]
            yield from (
                partial(calculus.split_at, variable=v, place=place)
                for v, place in list(dict.fromkeys(holes))[:3]
            )
            if len(variables) == 1 and variables[0].op == "var":
                yield from subdivision.moves(goal, variables[0])
    yield from integers.listing(goal, integers.MAX_LISTED)
    yield from integers.inductions(goal)
    yield algebra.term_by_term
    yield from algebra.renamings(goal, fewer_variables=False)
    if not algebra.has_powers(goal):
        yield from (partial(algebra.by_logarithms, big=a, small=b) for a, b in algebra.logarithm_splits(goal))
    if len(variables) == 1 and variables[0].op == "int":
        yield from subdivision.moves(goal, variables[0])
    if len(variables) == 1 or subdivision.is_compact(goal):
        yield subdivision.enclosing
    yield from integers.first_values_apart(goal)


def _equations(goal: Goal) -> Iterator[Tactic]:
    left, right = goal.formula.args
    if goal.formula.op == "==":
        yield integers.by_remainders
        yield from integers.listing(goal, integers.MAX_LISTED)
        yield from integers.inductions(goal)
        yield lambda goal: algebra.through(goal.deeper(), t.rel(left, "<=", right), t.rel(left, ">=", right))
    elif side := sampling.side(goal, left - right):
        yield lambda goal: algebra.through(goal, t.rel(left, ">" if side > 0 else "<", right))
    else:
        powers = po.factors(goal.context.gap(goal.formula))[1]
        for variable in shapes.variables(goal.formula):
            for fact in goal.context.facts:
                if fact.op == "!=" and (
                    place := shapes.solved(goal.context, goal.context.gap(fact), variable)
                ):
                    yield partial(calculus.split_at, variable=variable, place=place)
        if len(powers) > 1:
            yield lambda goal: algebra.through(goal, *(t.rel(base, "!=", 0) for base, _ in powers))
