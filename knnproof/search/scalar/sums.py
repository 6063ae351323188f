"""Moves for a goal that holds a sum or a series."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, first, quick, rewritten, solve
from knnproof.search.engine.signs import establish
from knnproof.search.engine.smt import arithmetic
from knnproof.search.scalar import integers
from knnproof.search.scalar.averaging import termwise
from knnproof.search.scalar.bounding import direction, own_bound, replaced, serves
from knnproof.search.scalar.series import Sum


def _evaluated(goal: Goal, term: Term) -> Proof:
    script = Script(goal)
    series = Sum(script, term)
    if not series.infinite and not goal.knows(series.high - series.low + 1, ">=", 0):
        establish(script, series.high - series.low + 1, quick)
        if not script.goal.knows(series.high - series.low + 1, ">=", 0):
            return goal.deeper().cases(
                t.rel(series.high, ">=", series.low), solve, partial(_empty, term=term)
            )
    value = series.value()
    return script.close(partial(rewritten, old=term, new=value, equal=arithmetic))


def _empty(goal: Goal, term: Term) -> Proof:
    script = Script(goal)
    script.use("empty_sum", Sum(script, term).function, *term.args[2:])
    return script.close(partial(rewritten, old=term, new=t.ZERO, equal=arithmetic))


def _compared(goal: Goal, term: Term) -> Proof:
    """A sum that is shorter than the terms to be kept is a case of its own."""
    relation, series = direction(goal, term), Sum(Script(goal), term)

    def using(goal: Goal, head: int, primitive: Term) -> Proof:
        script = Script(goal.deeper())
        return replaced(script, term, relation, Sum(script, term).bound(relation, head, primitive))

    def ways() -> Iterator[Tactic]:
        later = []
        for head, primitive, bound in series.comparisons(relation):
            way = partial(using, head=head, primitive=primitive)
            spare = None if series.infinite else series.high - series.low + (1 - head)
            if spare is None or -1 not in sampling.signs(goal, spare):
                if serves(goal, term, bound):
                    yield way
            elif head < 10 and serves(goal.given(long := t.rel(spare, ">=", 0)), term, bound):
                later.append(partial(Goal.cases, formula=long, tactic=way, otherwise=_listed))
        yield from later

    return first(goal, ways())


def _listed(goal: Goal) -> Proof:
    return first(goal, integers.listing(goal, 10), 1)


def _under_roof(goal: Goal, term: Term) -> Proof:
    """A series is its first terms, give or take a bound on the rest, which the goal may suggest."""
    relation, series = direction(goal, term), Sum(Script(goal), term)
    way = 1 if relation == "<=" else -1

    def using(goal: Goal, start: Term, roof: Term) -> Proof:
        script = Script(goal.deeper())
        head, error = Sum(script, term).under(start, roof)
        return replaced(script, term, relation, head + error * way)

    def options() -> Iterator[tuple[Term, Term]]:
        if way > 0 and (own := own_bound(goal, term, series.low, series.j)):
            yield series.low, own
        for start, roof in series.roofs(0, 2, 12, 100):
            if serves(
                goal, term, series.over(series.low, start - 1) + t.substitute(roof, {series.j: start}) * way
            ):
                yield start, roof

    if not series.infinite:
        raise Stuck
    return first(goal, (partial(using, start=start, roof=roof) for start, roof in options()))


def _completed(goal: Goal, term: Term) -> Proof:
    """A finite sum of terms that are not negative is at most the whole series."""
    script = Script(goal.deeper())
    series = Sum(script, term)
    whole = series.over(series.low, t.INFINITY)
    if series.infinite or direction(goal, term) != "<=" or not serves(goal, term, whole):
        raise Stuck
    script.use("partial_sum", series.function, series.low, series.high)
    return replaced(script, term, "<=", whole)


def _truncated(goal: Goal, term: Term) -> Proof:
    """A series of terms that are not negative is at least the sum of its first ones."""
    script = Script(goal.deeper())
    series = Sum(script, term)
    if series.infinite and direction(goal, term) == ">=":
        for head in (
            series.over(series.low, goal.tidy(series.low + more)) for more in (0, 3, 20, 300, 20_000)
        ):
            if -1 not in sampling.signs(goal, t.replace(shapes.difference(goal.formula), term, head)):
                script.use("partial_sum", series.function, *head.args[2:])
                return replaced(script, term, ">=", head)
    raise Stuck


def _tilted(goal: Goal, term: Term, n: Term, low: Term, high: Term) -> Proof:
    """Binomial coefficients from `low` to `high` add up to at most (1 + x)^n/x^high, for 0 < x <= 1."""
    tilts = [
        x
        for x in (t.ONE, high / n, high / (n - high))
        if sampling.signs(goal, t.call("min", x, t.ONE - x)) <= {0, 1}
    ]
    gaps = (t.replace(shapes.difference(goal.formula), term, (x + 1) ** n / x**high) for x in tilts)
    x = next((x for x, gap in zip(tilts, gaps, strict=True) if -1 not in sampling.signs(goal, gap)), None)
    if x is None or direction(goal, term) != "<=":
        raise Stuck
    script = Script(goal.deeper())
    script.have(t.all_of(t.rel(x, ">", 0), t.rel(x, "<=", 1)))
    series = Sum(script, script.use("binomial_theorem", x, 1, n).args[0])
    script.use("split_sum", series.function, 0, high, n)
    script.use("split_sum", series.function, 0, low - 1, high)
    for part in (series.over(t.ZERO, low - 1), series.over(high + 1, n)):
        script.have(t.rel(part, ">=", 0), termwise)
    script.have(t.rel(term * x**high, "<=", series.over(low, high)), termwise)
    return replaced(script, term, "<=", (x + 1) ** n / x**high)


def binomial_bounds(goal: Goal) -> Iterator[Tactic]:
    for term in shapes.outside_binders(goal.formula):
        if term.op == "binomial" and all(map(t.is_integer, term.args)) and all(arg.free for arg in term.args):
            yield partial(_tilted, term=term, n=term.args[0], low=term.args[1], high=term.args[1])
        elif term.op == "sum" and term.args[1].op == "binomial" and term.args[1].args[1] is term.args[0]:
            if all(map(t.is_integer, (term.args[1].args[0], *term.args[2:]))):
                yield partial(_tilted, term=term, n=term.args[1].args[0], low=term.args[2], high=term.args[3])


def moves(goal: Goal) -> Iterator[Tactic]:
    for term in (sub for sub in shapes.outside_binders(goal.formula) if sub.op == "sum"):
        if any(atom.op == "sum" for atom in po.atoms(goal.normal(term))):
            yield from (
                partial(move, term=term)
                for move in (_evaluated, _truncated, _under_roof, _compared, _completed)
            )
