"""Antiderivatives and closed forms of sums, as guesses that the kernel will check by differencing.

Most come from a greedy integration or summation by parts. SymPy is asked for the rest.
"""

from __future__ import annotations

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import derivative
from knnproof.kernel.budget import seconds_left, spend, work_left
from knnproof.kernel.polynomials import Monomial, Poly
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal

MAX_PARTS = 14
#: SymPy takes about a second to start and answer, and is charged for it.
SYMPY_WORK = 60_000
#: By the clock, as a backstop to the limit that `closed_forms` sets itself.
SYMPY_SECONDS = 20


def _by_sympy(goal: Goal, task: str, body: Term, variable: Term) -> Term | None:
    """In a process of its own, since SymPy can run for ever in one call."""
    if not shapes.is_scalar(body):  # Symbols and means do not survive the way back from SymPy.
        return None
    names = {v: t.var(f"v{n}", v.op == "int") for n, v in enumerate(shapes.variables(body, variable))}
    question = (
        task,
        t.substitute(body, names),
        names[variable],
        tuple(names[v] for v in names if goal.knows(v, ">", 0)),
    )
    memory = goal.search.memory
    if question not in memory:
        if work_left() < 2.5 * SYMPY_WORK:
            goal.search.cut_short += 1
            return None
        spend(SYMPY_WORK)
        command = [sys.executable, "-P", "-m", "knnproof.search.scalar.closed_forms"]
        try:
            limit = min(seconds_left(), SYMPY_SECONDS)
            done = subprocess.run(
                command, input=pickle.dumps(question), capture_output=True, timeout=limit, check=True
            )
            memory[question] = pickle.loads(done.stdout)
        except subprocess.SubprocessError:  # Our timeout, or its own limit on processor time.
            memory[question] = None
    if memory[question] is None:
        return None
    return t.substitute(memory[question], {new: old for old, new in names.items()})


def _by_shape(p: Poly, x: Term) -> dict[Monomial, Poly]:
    """The coefficient of each product of the atoms that hold x."""
    groups: dict[Monomial, dict[Monomial, object]] = {}
    for monomial, coefficient in p.items():
        shape = tuple(power for power in monomial if x in power[0].free)
        groups.setdefault(shape, {})[tuple(power for power in monomial if power not in shape)] = coefficient
    return dict(groups)


def _rank(shape: Monomial, x: Term) -> tuple[po.Exponent, ...]:
    """The shapes that parts turn into lower ones come first."""
    inverse = sum(e for base, e in shape if base.op in ("log", "atan", "erfc"))
    return inverse, dict(shape).get(x, 0), sum(e for base, e in shape if base.op == "add"), len(shape)


def _by_parts(
    goal: Goal,
    body: Term,
    x: Term,
    change: Callable[[Term], Term],
    trials: Callable[[Monomial], Iterator[Term]],
) -> Term | None:
    """Cancel the highest shape of what is left by the change of a trial function, until nothing is left."""
    found, left = t.ZERO, po.divided_out(goal.normal(body))
    for _ in range(MAX_PARTS):
        groups = _by_shape(left, x)
        if not po.together(left)[0]:
            return (
                goal.tidy(found) if len(po.atoms(goal.normal(found))) < 3 else po.to_term(goal.normal(found))
            )
        shape = max(groups, key=lambda shape: _rank(shape, x))
        options: list[tuple[int, int, Term, dict[Monomial, Poly]]] = []
        for trial in trials(shape):
            made = po.divided_out(goal.normal(change(trial)))
            for form in (made, po.divided_out(po.cancelled(made))):
                if shape in (parts := _by_shape(form, x)) and po.together(parts[shape])[0]:
                    goal = goal.given(t.rel(po.to_term(parts[shape]), "!=", 0))
                    weight = goal.tidy(po.to_term(groups[shape]) / po.to_term(parts[shape]))
                    rest = _by_shape(po.minus(left, po.times(goal.normal(weight), form)), x)
                    rest = {s: c for s, q in rest.items() if (c := po.cancelled(q))}
                    new = [s for s in rest if s not in groups]
                    if all(_rank(s, x) < _rank(shape, x) for s in new) and not any(
                        dict(s).get(x, 0) < min(Fraction(-3, 4), dict(shape).get(x, 0)) for s in new
                    ):
                        options.append((len(rest), len(options), weight * trial, rest))
        if not options:
            return None
        *_, piece, rest = min(options)
        found, left = found + piece, po.total(po.times({s: po.ONE[()]}, c) for s, c in rest.items())
    return None


def _gaussian(goal: Goal, exponent: Poly, x: Term) -> Iterator[Term]:
    groups = shapes.by_power(exponent, x)
    if 2 in groups and groups.keys() <= {1, 2} and goal.knows(curve := -po.to_term(groups[2]), ">", 0):
        yield t.call("erfc", t.call("sqrt", curve) * (x - po.to_term(groups.get(1, {})) / (curve * 2)))


def _decay(goal: Goal, exponent: Poly, base: Term, x: Term) -> Term | None:
    """The rate c > 0 at which the exponent falls as the base grows, if both are affine in x."""
    falling, growing = shapes.linear(exponent, x), shapes.linear(po.of_term(base), x)
    if falling is None or growing is None:
        return None
    rate = goal.tidy(-po.to_term(falling[0]) / po.to_term(growing[0]))
    return rate if goal.knows(rate, ">", 0) else None


def _has_no_slope(term: Term) -> bool:
    """Whether `derivative` can make nothing of the outermost operation.

    A sum, a floor or Gamma passes: it is taken as constant, and the guess may still bound a sum of it.
    """
    if term.op == "integral":
        return any(map(t.is_infinite, term.args[2:]))
    return term.op in ("ind", "apply", "mean")


def antiderivative(inside: Goal, body: Term, x: Term) -> Term | None:
    """`inside` knows the range of x."""
    goal = inside.given(t.rel(x, "!=", 0))

    def trials(shape: Monomial) -> Iterator[Term]:
        term = shapes.term_of(shape)
        if any(x in sub.free and _has_no_slope(sub) for sub in t.subterms(term)):
            return
        exponent = goal.normal(t.add(*(base.args[0] * e for base, e in shape if base.op == "exp")))
        yield term * x
        if exponent:
            yield from (term, term / x, *_gaussian(goal, exponent, x))
            yield from (term * x ** (1 - e) for e in shapes.by_power(exponent, x) if e.denominator > 1)
            yield from (term * log.args[0] for log in po.atoms(exponent) if log.op == "log" and x in log.free)
        for base, power in shape:
            if base.op in ("sin", "cos"):
                yield term / base * t.call("cos" if base.op == "sin" else "sin", base.args[0])
            if power == Fraction(-1, 2) and (rate := _decay(goal, exponent, base, x)):
                yield t.call("erfc", t.call("sqrt", rate * base))
            if base.op in ("add", "log") or base is x:
                raised = term * base * (t.call("log", t.call("abs", base)) if power == -1 else 1)
                yield from (raised, raised / x, raised * x)
                if base.op == "log":
                    yield raised * base.args[0]
                groups = shapes.by_power(po.of_term(base), x)
                if base.op == "add" and power == -1 and groups.keys() == {0, 2}:
                    yield t.call("atan", x * t.call("sqrt", po.to_term(groups[2]) / po.to_term(groups[0])))

    return _by_parts(goal, body, x, lambda term: derivative(term, x), trials) or _by_sympy(
        inside, "integral", body, x
    )


def antidifference(inside: Goal, body: Term, j: Term) -> Term | None:
    """F with F(j + 1) - F(j) equal to the body."""

    def change(term: Term) -> Term:
        return t.substitute(term, {j: j + 1}) - term

    def trials(shape: Monomial) -> Iterator[Term]:
        yield from (term := shapes.term_of(shape), term * j)

    powers = po.factors(inside.normal(body))[1]
    below = [base for base, e in powers if e < 0 and j in base.free and base.op in ("int", "add")]
    if len(below) > 1:  # As for 1/(j*(j + 1)): a multiple of the body without one of its denominators.
        for factor in below:
            if j not in (ratio := inside.tidy(body / change(body * factor))).free:
                return inside.tidy(body * factor * ratio)
    growth = inside.normal(change(body) / body)
    hypergeometric = all(
        atom.op in ("int", "add") or j not in atom.free for atom in po.atoms(po.cancelled(growth))
    )
    whole = all(e.denominator == 1 for base, e in powers if base.op != "exp")
    hopeful = hypergeometric and whole and len([base for base, _ in powers if j in base.free]) > 1
    found = _by_parts(inside, body, j, change, trials)
    if found is None and hopeful:
        return _by_sympy(inside, "sum", body, j)
    return found
