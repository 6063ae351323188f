"""The order in which moves are tried on a relation between numbers.

`solve` takes a goal apart and learns what signs it can. `_plan` then picks tables of moves, which are tried
from top to bottom. A move that loses nothing gets all the work that is left, and a guess gets a share of it,
so that a wrong guess leaves something for the moves below.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof, Statement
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
    bounding,
    calculus,
    cases,
    gamma,
    generalising,
    improper,
    integers,
    integrals,
    logarithms,
    occasions,
    renaming,
    series,
    subdivision,
    sums,
    taylor,
)
from knnproof.search.scalar.moves import Cut, Features, Move, first_of, found_by, tactics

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
    ways: list[Tactic] = [arithmetic, with_function_facts]
    if not goal.formula.free:
        ways.insert(0, subdivision.of_constants)
    return first(goal, ways, 1)


@remembered
def solve(goal: Goal) -> Proof:
    """The whole strategy."""
    is_relation = goal.formula.op in t.RELATIONS
    # Intervals come before any normal form, which for constants may be a huge number.
    if is_relation and not goal.formula.free and (proof := attempt(goal, subdivision.by_intervals, 0.5)):
        return proof
    if proof := taken_apart(goal, solve):
        return proof
    if not is_relation:
        return _predicate(goal)
    if not shapes.is_scalar(goal.formula):
        return quick(goal)
    if goal.depth > MAX_DEPTH or goal.formula.size > MAX_SIZE or sampling.seen_false(goal):
        raise Stuck(goal.formula)
    script = Script(goal)
    solved_bounds(script)
    project(script)
    rounding_bounds(script)
    prepare(script, quick)
    return script.close(_by_moves)


def _predicate(goal: Goal) -> Proof:
    op = goal.formula.op
    if op == "finite" and (case := cases.zero_base(goal)):
        return goal.cases(case, solve)
    ways: list[Tactic] = [partial(predicates.prove, inner=solve)]
    if op in ("integer", "not") and not goal.formula.free:
        ways.insert(0, subdivision.of_constants)
    if op in ("finite", "diverges"):
        if goal.formula.args[0].op == "integral":
            ways.append(improper.convergence)
        elif goal.formula.args[0].op == "sum":
            ways.append(series.convergence)
    return first(goal, ways, 1)


def _by_moves(goal: Goal) -> Proof:
    for share, tactic in offered(goal):
        if proof := attempt(goal, tactic, share):
            return proof
    raise Stuck(goal.formula)


def offered(goal: Goal) -> Iterator[tuple[float, Tactic]]:
    """The tactics for a relation, in order, each with its share. None is looked for before its turn."""
    features = Features(goal)
    for move in _plan(features):
        if move.when(features):
            for tactic in move.offers(features):
                yield move.share, tactic


def _plan(features: Features) -> Iterator[Move]:
    yield from OPENING
    if occasions.has_binders(features):
        yield from WITH_BINDERS
    if occasions.is_constant(features):
        yield from CONSTANTS
        return
    yield from WITH_VARIABLES
    if features.open_case is not None:  # Each case gets the whole plan again, with a better normal form.
        yield from CASES
        return
    yield from INTEGERS
    if features.goal.formula.op == "==":
        yield from EQUATION
    elif features.goal.formula.op == "!=":
        yield from DISEQUATION
    else:
        yield from RESTATING
        yield from SIMPLIFYING
        yield from DIFFERENTIATING
        yield from LAST_RESORTS


# Offers that take more than a call.


def _termwise(features: Features) -> Iterable[Tactic]:
    return features.termwise


def _on_zero_base(features: Features) -> Iterator[Tactic]:
    if case := cases.zero_base(features.goal):
        yield lambda goal: goal.cases(case, solve)


def _settling_open_case(features: Features) -> Iterator[Tactic]:
    if case := features.open_case:
        yield from cases.settling(features.goal, case)


def _on_open_case(features: Features) -> Iterator[Tactic]:
    if case := features.open_case:
        yield lambda goal: goal.cases(case, solve)


def _from_both_sides(goal: Goal) -> Proof:
    left, right = goal.formula.args
    return algebra.through(goal.deeper(), t.rel(left, "<=", right), t.rel(left, ">=", right))


def _from_its_side(features: Features) -> Iterator[Tactic]:
    left, right = features.goal.formula.args
    yield lambda goal: algebra.through(goal, t.rel(left, ">" if features.side > 0 else "<", right))


def _no_factor_vanishes(goal: Goal) -> Iterator[Tactic]:
    powers = po.factors(goal.context.gap(goal.formula))[1]
    if len(powers) > 1:
        yield lambda goal: algebra.through(goal, *(t.rel(base, "!=", 0) for base, _ in powers))


def _around_excluded_points(goal: Goal) -> Iterator[Tactic]:
    for variable in shapes.variables(goal.formula):
        for fact in (fact for fact in goal.context.facts if fact.op == "!="):
            place = shapes.solved(goal.context, goal.context.gap(fact), variable)
            if place is not None and calculus.is_inside(goal, variable, place):
                yield partial(calculus.split_at, variable=variable, place=place)


def _along(goal: Goal, forms: list[calculus.Form]) -> Iterator[Tactic]:
    """Monotonicity for every form before concavity for any, since that takes a second derivative."""
    for way in (calculus.from_ends, calculus.between_ends):
        for form in forms:
            yield from way(goal, form)


def _along_best_forms(features: Features) -> Iterable[Tactic]:
    return _along(features.goal, features.best_forms)


def _along_other_forms(features: Features) -> Iterable[Tactic]:
    return _along(features.goal, features.other_forms)


def _at_first_two(cuts: list[Cut]) -> Iterable[Tactic]:
    return [partial(calculus.split_at, variable=variable, place=place) for variable, place in cuts[:2]]


def _subdividing(features: Features) -> Iterable[Tactic]:
    return subdivision.moves(features.goal, features.variables[0])


def _taylor(features: Features, waves_only: bool) -> Iterable[Tactic]:
    return taylor.moves(features.goal, features.variables[0], waves_only)


_briefly_by_z3 = tactics(partial(arithmetic, most=QUICK_EFFORT))
_few_values = found_by(partial(integers.listing, most=6))
_many_values = found_by(partial(integers.listing, most=integers.MAX_LISTED))
_to_fewer_variables = found_by(partial(renaming.moves, fewer_variables=True))
_to_fewer_functions = found_by(partial(renaming.moves, fewer_variables=False))

# The tables.

OPENING = (
    Move(1, tactics(glance)),
    Move(1, found_by(cases.pinned)),
    # These go by the binomial coefficient as it is written, which later moves turn into Gamma.
    Move(0.4, found_by(sums.binomial_bounds)),
)

WITH_BINDERS = (
    Move(1, _briefly_by_z3),
    Move(1, _on_zero_base),
    # Two sums or integrals over one range are often in order point by point, and then need no closed form.
    Move(0.3, first_of(_termwise), when=occasions.two_binders_share_a_range),
    # A closed form loses nothing, so it comes before any estimate.
    Move(0.7, found_by(integrals.evaluations)),
    Move(0.3, tactics(subdivision.of_constants), when=occasions.written_without_variables),
    Move(0.4, found_by(integers.inductions, sums.moves, improper.estimates, bounding.moves)),
    Move(0.4, _termwise),
)

CONSTANTS = (
    Move(0.5, tactics(subdivision.of_constants)),
    Move(0.5, tactics(partial(algebra.restated, tactic=subdivision.of_constants))),
    Move(1, tactics(arithmetic)),
)

WITH_VARIABLES = (
    # Most goals are side conditions that z3 settles at once. It gets longer below, where it knows enough.
    Move(1, _briefly_by_z3),
    Move(0.2, tactics(with_function_facts)),
    Move(0.3, tactics(generalising.in_one_variable), when=occasions.not_algebraic),
    # The moves below steer by sample points, so they are blind where there are none.
    Move(0.5, tactics(contradiction, cases.against_last_fact), when=occasions.domain_seems_empty),
)

CASES = (
    Move(0.4, _settling_open_case),
    Move(1, _on_open_case),
)

INTEGERS = (
    Move(1, _few_values),
    Move(0.6, tactics(integers.by_remainders)),
)

EQUATION = (
    Move(0.4, tactics(arithmetic), when=occasions.algebraic),
    Move(0.5, _many_values),
    Move(0.5, found_by(integers.inductions)),
    Move(0.4, first_of(found_by(integers.first_values_apart)), when=occasions.written_with_binders),
    Move(1, tactics(_from_both_sides)),
)

DISEQUATION = (
    Move(0.4, tactics(arithmetic), when=occasions.algebraic),
    Move(1, _from_its_side, when=occasions.keeps_one_side),
    Move(1, found_by(_no_factor_vanishes, _around_excluded_points), when=occasions.keeps_no_side),
)

#: An inequality starts here. Factors come before z3's long turn, since each is of lower degree.
RESTATING = (
    Move(0.15, tactics(integers.between_integers)),
    Move(0.8, tactics(generalising.without_rounding, algebra.by_factors)),
    Move(0.5, tactics(arithmetic), when=occasions.algebraic),
)

#: Getting rid of a function or a variable, before derivatives make the goal longer.
SIMPLIFYING = (
    # One logarithm of exp(exp(x)) still leaves an exponential, so name the inner one first.
    Move(0.5, first_of(_to_fewer_functions), when=occasions.tower_in_one_variable),
    Move(0.85, lambda features: features.plain_logarithms),
    Move(0.15, tactics(logarithms.by_exponentials, logarithms.by_tangents), when=occasions.several_variables),
    Move(0.4, tactics(algebra.term_by_term, algebra.by_largest), when=occasions.several_variables),
    Move(0.6, _to_fewer_variables, when=occasions.several_variables),
    Move(0.5, found_by(logarithms.weakenings), when=occasions.several_variables),
    Move(0.1, tactics(logarithms.by_exponentials), when=occasions.one_variable),
    Move(0.3, tactics(subdivision.enclosing), when=occasions.slack_on_an_interval),
    # Sines, nested functions and Gamma do not differentiate away.
    Move(0.6, partial(_taylor, waves_only=True), when=occasions.one_variable),
    Move(0.4, tactics(logarithms.by_exponentials), when=occasions.nested),
    Move(0.4, _to_fewer_functions, when=occasions.nested),
    Move(0.35, found_by(integers.inductions), when=occasions.has_gamma),
    Move(0.5, found_by(gamma.moves), when=occasions.has_gamma),
    Move(0.6, found_by(algebra.squarings)),
)

#: The forms whose derivatives are nearest to algebraic get every chance before the others get one.
DIFFERENTIATING = (
    Move(0.8, _along_best_forms, when=occasions.one_variable),
    Move(0.55, _along_best_forms, when=occasions.several_variables),
    # A goal that is tight inside its range is monotone at best on each side of that point.
    Move(0.8, lambda features: _at_first_two(features.tight_points)),
    # Another variable may serve, which is cheaper than a cut. With only one, the cuts come first.
    Move(0.55, _along_other_forms, when=occasions.several_variables),
    Move(0.6, lambda features: _at_first_two(features.turning_points)),
    Move(0.7, _subdividing, when=occasions.one_real_variable),
    Move(0.8, _along_other_forms, when=occasions.one_variable),
    Move(0.6, partial(_taylor, waves_only=False), when=occasions.one_variable),
)

#: Moves that are slow, or that have not had their turn above because the goal did not call for them.
LAST_RESORTS = (
    Move(0.6, _many_values),
    Move(0.6, found_by(integers.inductions)),
    Move(0.6, lambda features: features.other_logarithms),
    Move(0.5, _to_fewer_functions, when=occasions.not_nested),
    Move(0.4, tactics(algebra.term_by_term), when=occasions.one_variable),
    Move(0.4, found_by(logarithms.weakenings), when=occasions.one_variable),
    Move(0.6, _subdividing, when=occasions.one_integer_variable),
    Move(0.4, tactics(subdivision.enclosing), when=occasions.nowhere_tight),
    Move(0.6, found_by(integers.first_values_apart)),
)
