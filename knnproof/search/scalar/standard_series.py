"""Recognising the binomial theorem and the library's series by the ratio of consecutive terms."""

from __future__ import annotations

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal, Stuck

SHIFTS = (0, -1, 1, -2, 2, -3, -4)


def generic(inside: Goal, body: Term, j: Term) -> Goal:
    """The goal away from the cases in which the base of a power is 0. It is only for guessing."""
    bases = [sub.args[0] for sub in t.subterms(body) if sub.op == "pow" and j in sub.args[1].free]
    return inside.given(t.all_of(*(t.rel(base, ">", 0) for base in bases if not inside.knows(base, "<", 0))))


def recognised(inside: Goal, body: Term, j: Term, high: Term) -> tuple[str, list[Term], int]:
    """A statement, its arguments, and what to add to j to get the index of the statement's own sum."""
    infinite, factorial = high is t.INFINITY, shapes.has_factorial(body, j)
    if not infinite and not factorial:
        raise Stuck
    goal = generic(inside, body, j).given(
        t.all_of(t.rel(j, ">", 8), t.TRUE if infinite else t.rel(j, "<", high))
    )
    moving = t.mul(*(factor for factor in shapes.written_factors(body) if j in factor.free))
    ratio = goal.tidy(t.substitute(moving, {j: j + 1}) / moving)
    for shift in SHIFTS:
        i = j + shift
        if not infinite:
            powers = (sub.args for sub in t.subterms(body) if sub.op == "pow")
            other = next((base for base, e in powers if j not in goal.tidy(e + j).free), t.ONE)
            name, values = "binomial_theorem", [ratio * (i + 1) / (high - j) * other, other, high + shift]
        elif factorial:
            name, values = "exp_series", [ratio * (i + 1)]
        elif not po.cancelled(goal.normal(ratio * (i + 1) ** 2 - i**2)):
            return "basel", [], shift
        else:
            name, values = "log_series", [ratio * (i + 1) / i]
        values = [goal.tidy(value) for value in values]
        if all(j not in value.free for value in values):
            return name, values, shift
    raise Stuck


def by_falling_powers(inside: Goal, body: Term, j: Term) -> tuple[Term, Term]:
    """The body as two parts, one with the weight c*j*(j - 1)*... and one with a weight of lower degree."""
    factors = shapes.written_factors(body)
    weights = [
        factor
        for factor in factors
        if all(a is j or j not in a.free for a in po.atoms(inside.normal(factor)))
    ]
    weights = [
        w for w in weights if j in w.free and all(e >= 0 for e in shapes.by_power(inside.normal(w), j))
    ]
    groups = shapes.by_power(inside.normal(t.mul(*weights)), j)
    if not shapes.has_factorial(body, j) or (degree := max(groups, default=0)) not in (1, 2, 3, 4):
        raise Stuck
    core = t.mul(*(factor for factor in factors if factor not in weights))
    head = t.mul(po.to_term(groups[degree]), *(j - n for n in range(int(degree))))
    if (rest := inside.tidy(t.mul(*weights) - head)) is t.ZERO:
        raise Stuck
    return head * core, rest * core
