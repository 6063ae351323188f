"""Putting a bound in the place of a sum or an integral."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined, in_range
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, first
from knnproof.search.engine.smt import arithmetic
from knnproof.search.scalar.algebra import conclude
from knnproof.search.scalar.averaging import termwise


def _line(goal: Goal, term: Term) -> tuple[Term, Term]:
    """The slope and the rest of an inequality that is affine in the term."""
    hole = goal.fresh(t.var("h"))
    line = shapes.linear(goal.normal(t.replace(shapes.difference(goal.formula), term, hole)), hole)
    if goal.formula.op in ("==", "!=") or line is None:
        raise Stuck
    return po.to_term(line[0]), po.to_term(line[1])


def direction(goal: Goal, term: Term) -> str:
    """Which bound on the term would serve the goal."""
    if not (side := sampling.side(goal, _line(goal, term)[0])):
        raise Stuck
    return "<=" if side < 0 else ">="


def serves(goal: Goal, term: Term, bound: Term) -> bool:
    """Whether the goal seems to survive the bound. Far out, a series may be too long to estimate."""
    gaps = sampling.values(goal, t.replace(shapes.difference(goal.formula), term, bound))
    estimated = [gap for gap in gaps if gap.is_finite()]
    return not any(gap < 0 for gap in gaps) and 4 * len(estimated) >= 3 * len(gaps)


def replaced(script: Script, term: Term, relation: str, bound: Term) -> Proof:
    """For a script that has the comparison of the term with the bound, in some form."""
    link, stronger = t.rel(term, relation, bound), t.replace(script.goal.formula, term, bound)
    script.have(link, arithmetic)
    script.have(stronger)
    return conclude(script, link, stronger)


def own_bound(goal: Goal, term: Term, end: Term, variable: Term) -> Term | None:
    """The bound that the goal asks for, as a function of a variable that stands for one end of the range."""
    slope, rest = _line(goal, term)
    for name in shapes.variables(end):
        place = shapes.solved(goal.context, goal.normal(end - variable), name)
        if place is not None and name not in term.args[1].free and shapes.is_plain(rest):
            return t.substitute(goal.tidy(-rest / slope), {name: place})
    return None


def simpler(goal: Goal, term: Term, relation: str) -> Iterator[Term]:
    """Sums or integrals that seem to bound this one point by point.

    One factor is held at an end of the range, or is (1 + u)^q and becomes exp(q*u).
    """
    variable = t.fresh(term.args[0], goal.context.free | goal.formula.free | term.free)
    body, inside = t.substitute(term.args[1], {term.args[0]: variable}), in_range(term, variable)
    within = goal.given(inside.args[0] if inside.op == "or" else inside).of(t.rel(body, "==", variable))
    factors = shapes.written_factors(body)
    for n in (n for n, factor in enumerate(factors) if variable in factor.free):
        held = [t.substitute(factors[n], {variable: end}) for end in term.args[2:] if not t.is_infinite(end)]
        options = [value for value in held if all(seen.is_finite() for seen in sampling.values(goal, value))]
        if factors[n].op == "pow" and factors[n].args[0].op == "add" and factors[n].args[1].free:
            options.append(t.call("exp", (factors[n].args[0] - 1) * factors[n].args[1]))
        for other in (t.mul(*factors[:n], option, *factors[n + 1 :]) for option in options):
            endless = variable not in other.free and any(map(t.is_infinite, term.args[2:]))
            if not endless and sampling.side(within, other - body) == (1 if relation == "<=" else -1):
                yield term.with_args((variable, other, *term.args[2:]))


def _by_simpler(goal: Goal, term: Term) -> Proof:
    relation = direction(goal, term)

    def using(goal: Goal, bound: Term) -> Proof:
        script = Script(goal.deeper().deeper())
        script.have(defined(bound))
        script.have(t.rel(term, relation, bound), termwise)
        return replaced(script, term, relation, bound)

    found = simpler(goal, term, relation)
    return first(goal, (partial(using, bound=bound) for bound in found if serves(goal, term, bound)))


def moves(goal: Goal) -> Iterator[Tactic]:
    if goal.formula.free:
        for term in shapes.outside_binders(goal.formula):
            if term.op in ("sum", "integral"):
                yield partial(_by_simpler, term=term)
