"""Antiderivatives and closed forms of sums, as guesses that the kernel will check by differencing."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from math import factorial
from typing import Any

from knnproof.kernel import polynomials as po
from knnproof.kernel.analysis import derivative
from knnproof.kernel.budget import seconds_left, spend
from knnproof.language import terms as t
from knnproof.language.terms import Term
from knnproof.search import shapes
from knnproof.search.goals import Goal

SYMPY_CALLS = 1_500_000


def _by_sympy(goal: Goal, body: Term, variable: Term, work: Callable[[Any, Any, Any], Any]) -> Term | None:
    from knnproof.language import symbolic

    # Plain names, so that the answer can be read back.
    names = {v: t.var(f"v{n}", v.op == "int") for n, v in enumerate(shapes.variables(body, variable))}
    positive = [names[v] for v in names if goal.knows(v, ">", 0)]

    def run() -> Term:
        found = work(
            symbolic.sp,
            *(symbolic.to_sympy(t.substitute(part, names), positive) for part in (body, variable)),
        )
        found = found.replace(
            symbolic.sp.Piecewise,
            lambda *pieces: next((e for e, c in pieces if not c.is_Equality), pieces[0][0]),
        )
        return t.substitute(symbolic.from_sympy(found), {new: old for old, new in names.items()})

    key = ("sympy", work, t.substitute(body, names), names[variable], *positive, *names)
    if key not in goal.search.memory:
        spend(3_000)
        goal.search.memory[key] = symbolic.within(SYMPY_CALLS, run, lambda: seconds_left() > 0)
    found: Term | None = goal.search.memory[key]
    return found


def _by_table(goal: Goal, term: Term, x: Term) -> Term | None:
    """For a power of a linear function, or a whole power of x times an exponential."""
    if x not in term.free:
        return term * x
    growth = goal.normal(derivative(term, x) / term)
    if not shapes.depends(ratio := po.cancelled(goal.normal(t.ONE / po.to_term(growth))), x):
        return term * po.to_term(ratio)
    if line := shapes.linear(ratio, x):  # term = c*(x - root)^q, with ratio = (x - root)/q
        slope, shifted = po.to_term(line[0]), x + po.to_term(line[1]) / po.to_term(line[0])
        return (
            term * shifted * t.call("log", t.call("abs", shifted))
            if slope is -t.ONE
            else term * po.to_term(ratio) / (slope + 1)
        )
    groups = shapes.by_power(growth, x)
    n = po.value(groups.get(-1, {}))
    if groups.keys() == {-1, 0} and n is not None and n in range(1, 12) and not shapes.depends(groups[0], x):
        rate = po.to_term(groups[0])
        steps = (
            t.num(Fraction((-1) ** j * factorial(int(n)), factorial(int(n) - j))) / (rate ** (j + 1) * x**j)
            for j in range(int(n) + 1)
        )
        return term * t.add(*steps)
    return None


def _integrate(sp: Any, body: Any, x: Any) -> Any:
    from sympy.integrals.manualintegrate import manualintegrate

    found = manualintegrate(body, x)
    found = sp.integrate(body, x, conds="none") if found.has(sp.Integral) else found
    return found.replace(sp.log, lambda inner: sp.log(sp.Abs(inner, evaluate=False), evaluate=False))


def antiderivative(inside: Goal, body: Term, x: Term) -> Term | None:
    """`inside` knows the range of x."""
    terms = [po.to_term({monomial: c}) for monomial, c in inside.normal(body).items()]
    away = inside.given(
        t.all_of(
            t.rel(x, "!=", 0),
            *(t.rel(term, "!=", 0) for term in terms if inside.context.decide(t.rel(term, "!=", 0)) is None),
        )
    )
    parts = [_by_table(away, term, x) for term in terms]
    if all(parts):
        return t.add(*(away.tidy(part) for part in parts if part))
    return _by_sympy(inside, body, x, _integrate)


def _gosper(sp: Any, body: Any, j: Any) -> Any:
    from sympy.concrete.gosper import gosper_term

    return sp.Add(
        *(
            sp.factor(gosper_term(part, j)) * part
            for part in ([body] if gosper_term(body, j) is not None else sp.Add.make_args(sp.expand(body)))
        )
    )


def antidifference(inside: Goal, body: Term, j: Term) -> Term | None:
    """F with F(j + 1) - F(j) equal to the body."""
    return _by_sympy(inside, body, j, _gosper)
