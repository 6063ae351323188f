"""The order in which moves are tried on an inequality between numbers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof, Statement
from knnproof.kernel.terms import Term
from knnproof.search.engine import predicates, sampling, shapes
from knnproof.search.engine.goals import (
    Goal,
    Script,
    Search,
    Stuck,
    Tactic,
    attempt,
    first,
    glance,
    remembered,
)
from knnproof.search.engine.logic import contradiction, taken_apart
from knnproof.search.engine.signs import prepare, project, rounding_bounds, solved_bounds
from knnproof.search.engine.smt import QUICK_EFFORT, arithmetic, with_function_facts
from knnproof.search.scalar import (
    algebra,
    averaging,
    bounding,
    calculus,
    cases,
    gamma,
    generalising,
    improper,
    integers,
    integrals,
    logarithms,
    renaming,
    series,
    subdivision,
    sums,
    taylor,
)

MAX_DEPTH = 20
MAX_SIZE = 20_000


def new_search(known: Mapping[str, Statement], memory: dict[tuple[Any, ...], Any]) -> Search:
    return Search(known, solve, quick, memory)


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
        if op == "finite" and (case := cases.zero_base(goal)):
            return goal.cases(case, solve)
        binder = goal.formula.args[0].op if op in ("finite", "diverges") else None
        special = {"integral": improper.convergence, "sum": series.convergence}.get(binder or "")
        constants = [subdivision.of_constants] * (op in ("integer", "not") and not goal.formula.free)
        return first(
            goal, [*constants, partial(predicates.prove, inner=solve), *([special] if special else [])], 1
        )
    if not shapes.is_scalar(goal.formula):
        return quick(goal)
    if goal.depth > MAX_DEPTH or goal.formula.size > MAX_SIZE or sampling.seen_false(goal):
        raise Stuck(goal.formula)
    script = Script(goal)
    solved_bounds(script)
    project(script)
    rounding_bounds(script)
    prepare(script, quick)
    return script.close(lambda inner: first(inner, _moves(inner), 1))


def _sharing(share: float, *tactics: Tactic) -> Iterator[Tactic]:
    """Each may use this share of the work that is left when its turn comes."""
    return (partial(first, tactics=[tactic], share=share) for tactic in tactics)


def _moves(goal: Goal) -> Iterator[Tactic]:
    """First the moves that lose nothing, which get all the work; then the guesses."""
    context, formula = goal.context, goal.formula
    yield glance
    yield from cases.pinned(goal)
    gap = context.gap(formula)
    atoms, algebraic = shapes.deep_atoms(context, gap), shapes.is_algebraic(context, gap)
    yield from _sharing(0.4, *sums.binomial_bounds(goal))
    if any(atom.op in t.BINDERS for atom in atoms):
        yield from _with_binders(goal)
    if not any(atom.free for atom in atoms):
        yield from _sharing(
            0.5, subdivision.of_constants, partial(algebra.restated, tactic=subdivision.of_constants)
        )
        yield arithmetic
        return
    yield partial(arithmetic, most=QUICK_EFFORT)
    yield from _sharing(0.2, with_function_facts)
    yield from _sharing(0.3, *[generalising.in_one_variable] * (not algebraic))
    if not sampling.points(goal):
        yield from _sharing(0.5, contradiction, cases.against_last_fact)
    if case := cases.open_case(goal, shapes.connected(context, formula)):
        yield from _sharing(0.4, *cases.settling(goal, case))
        yield lambda goal: goal.cases(case, solve)
        return
    yield from integers.listing(goal, 6)
    yield from _sharing(0.6, integers.by_remainders)
    if formula.op in ("==", "!="):
        yield from _sharing(0.4, *[arithmetic] * algebraic)
        yield from _equations(goal)
        return
    yield from _sharing(0.15, integers.between_integers)
    yield from _sharing(0.8, generalising.without_rounding, algebra.by_factors)
    yield from _sharing(0.5, *[arithmetic] * algebraic)
    yield from _inequality(goal)


def _with_binders(goal: Goal) -> Iterator[Tactic]:
    yield partial(arithmetic, most=QUICK_EFFORT)
    if case := cases.zero_base(goal):
        yield lambda goal: goal.cases(case, solve)
    termwise = list(averaging.moves(goal, lambda inner: solve(inner.deeper())))
    ranges = [sub.args[2:] for sub in shapes.outside_binders(goal.formula) if sub.op in ("sum", "integral")]
    yield from _sharing(0.3, *termwise[: len(set(ranges)) < len(ranges)])
    yield from _sharing(0.7, *integrals.evaluations(goal))
    yield from _sharing(0.3, *[subdivision.of_constants] * (not goal.formula.free))
    yield from _sharing(0.4, *integers.inductions(goal), *sums.moves(goal), *improper.estimates(goal))
    yield from _sharing(0.4, *bounding.moves(goal), *termwise)


def _inequality(goal: Goal) -> Iterator[Tactic]:
    core = algebra.core(goal)
    variables, atoms = shapes.variables(po.to_term(core)), shapes.deep_atoms(goal.context, core)
    plain, mixed = logarithms.splits(goal)
    if len(variables) == 1 and any(map(shapes.is_tower, atoms)):
        yield from _sharing(0.5, *renaming.moves(goal, fewer_variables=False)[:1])
    yield from _sharing(0.85, *plain)
    holes = [(v, place) for v in variables for place in calculus.tight_points(goal, v)]
    if len(variables) > 1:
        yield from _sharing(0.15, logarithms.by_exponentials, logarithms.by_tangents)
        yield from _sharing(0.4, algebra.term_by_term, algebra.by_largest)
        yield from _sharing(0.6, *renaming.moves(goal, fewer_variables=True))
        yield from _sharing(0.5, *logarithms.weakenings(goal))
    elif variables:
        yield from _sharing(0.1, logarithms.by_exponentials)
        yield from _sharing(0.3, *[subdivision.enclosing] * (not holes and subdivision.is_compact(goal)))
        yield from _sharing(0.6, *taylor.moves(goal, variables[0], waves_only=True))
    nested = any(shapes.is_nested(goal.context, atom) for atom in atoms)
    if nested:
        yield from _sharing(0.4, logarithms.by_exponentials, *renaming.moves(goal, fewer_variables=False))
    if any(atom.op == "Gamma" and atom.free for atom in atoms):
        yield from _sharing(0.35, *integers.inductions(goal))
        yield from _sharing(0.5, *gamma.moves(goal))
    yield from _sharing(0.6, *algebra.squarings(goal))
    yield from _by_derivatives(goal, variables, holes)
    yield from _sharing(0.6, *integers.listing(goal, integers.MAX_LISTED), *integers.inductions(goal), *mixed)
    if not nested:
        yield from _sharing(0.5, *renaming.moves(goal, fewer_variables=False))
    if len(variables) == 1:
        yield from _sharing(0.4, algebra.term_by_term, *logarithms.weakenings(goal))
        yield from _sharing(0.6, *(subdivision.moves(goal, variables[0]) if variables[0].op == "int" else ()))
    if (
        not holes
        and 0 not in sampling.signs(goal, po.to_term(core))
        and (len(variables) == 1 or subdivision.is_compact(goal))
    ):
        yield from _sharing(0.4, subdivision.enclosing)
    yield from _sharing(0.6, *integers.first_values_apart(goal))


def _by_derivatives(goal: Goal, variables: list[Term], holes: list[tuple[Term, Term]]) -> Iterator[Tactic]:
    """The forms whose derivatives are nearest to algebraic get every chance before the others get one."""
    forms = sorted((form for v in variables for form in calculus.forms(goal, v)), key=lambda form: form.cost)
    best = [form for form in forms if form.cost[:2] == forms[0].cost[:2]]
    share = 0.8 if len(variables) == 1 else 0.55

    def along(group: list[calculus.Form]) -> Iterator[Tactic]:
        for way in (calculus.from_ends, calculus.between_ends):
            for form in group:
                yield from _sharing(share, *way(goal, form))

    def splitting(places: list[tuple[Term, Term]], share: float) -> Iterator[Tactic]:
        return _sharing(
            share, *(partial(calculus.split_at, variable=v, place=place) for v, place in places[:2])
        )

    yield from along(best)
    yield from splitting(holes, 0.8)
    if len(variables) > 1:
        yield from along([form for form in forms if form not in best])
    turns = [(form.variable, place) for form in forms for place in calculus.turning_points(goal, form)]
    turns = sorted(
        (turn for turn in dict.fromkeys(turns) if turn not in holes), key=lambda turn: turn[1].size
    )
    yield from splitting(turns, 0.6)
    if len(variables) == 1:
        yield from _sharing(0.7, *(subdivision.moves(goal, variables[0]) if variables[0].op == "var" else ()))
        yield from along([form for form in forms if form not in best])
        yield from _sharing(0.6, *taylor.moves(goal, variables[0], waves_only=False))


def _equations(goal: Goal) -> Iterator[Tactic]:
    context, (left, right) = goal.context, goal.formula.args
    if goal.formula.op == "==":
        yield from _sharing(0.5, *integers.listing(goal, integers.MAX_LISTED), *integers.inductions(goal))
        yield from _sharing(
            0.4, *islice(integers.first_values_apart(goal), not shapes.is_plain(goal.formula))
        )
        yield lambda goal: algebra.through(goal.deeper(), t.rel(left, "<=", right), t.rel(left, ">=", right))
    elif side := sampling.side(goal, left - right):
        yield lambda goal: algebra.through(goal, t.rel(left, ">" if side > 0 else "<", right))
    else:
        if len(powers := po.factors(context.gap(goal.formula))[1]) > 1:
            yield lambda goal: algebra.through(goal, *(t.rel(base, "!=", 0) for base, _ in powers))
        for variable in shapes.variables(goal.formula):
            for fact in (fact for fact in context.facts if fact.op == "!="):
                place = shapes.solved(context, context.gap(fact), variable)
                if place is not None and calculus.is_inside(goal, variable, place):
                    yield partial(calculus.split_at, variable=variable, place=place)
