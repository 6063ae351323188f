"""Inequalities that are linear in logarithms of Gamma: by its convexity, or by Stirling's series."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import pairwise, permutations

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, quick, solve
from knnproof.search.engine.signs import establish
from knnproof.search.scalar import calculus
from knnproof.search.scalar.algebra import conclude, core


def _serves(goal: Goal, term: Term) -> bool:
    return not any(sub.op == "Gamma" and sub.free for sub in t.subterms(term)) and -1 not in sampling.signs(
        goal, term
    )


def _main_part(x: Term) -> Term:
    return (x - Fraction(1, 2)) * t.call("log", x) - x + t.call("log", t.PI * 2) / 2


def _terms_kept(goal: Goal, slope: Term, order: int) -> int:
    """Stirling's partial sums lie below and above in turn, so a negative weight takes one term more."""
    return 2 * order + 1 if sampling.side(goal, slope) < 0 else 2 * order


def _stirling(goal: Goal, logs: dict[Term, Term], order: int, shift: int) -> Proof:
    """Each logarithm is replaced by the partial sum on its safe side, taken at its argument plus a shift."""
    script, lower, facts = Script(goal.deeper()), po.to_term(core(goal)), []
    for atom, slope in logs.items():
        x = atom.args[0].args[0] + shift
        series = [t.ONE / (x * 12), -t.ONE / (x**3 * 360), t.ONE / (x**5 * 1260)]
        remainder = t.add(*series[: _terms_kept(goal, slope, order)])
        lower += slope * (_main_part(x) + remainder - t.call("log", t.call("Gamma", x)))
    if not _serves(goal, lower := po.to_term(goal.normal(lower))):
        raise Stuck
    script.have(t.rel(lower, ">=", 0))
    for atom, slope in logs.items():
        x = atom.args[0].args[0] + shift
        establish(script, slope, quick)
        bounds = t.conjuncts(script.use("stirling", x, t.call("log", t.call("Gamma", x)) - _main_part(x)))
        facts.append(bounds[_terms_kept(goal, slope, order)])
    return conclude(script, t.rel(lower, ">=", 0), *facts)


def _convex(goal: Goal, points: tuple[Term, ...], weight: Term, rest: Term) -> Proof:
    for low, high in pairwise(points):
        if 0 in sampling.signs(goal, high - low):
            return goal.deeper().cases(t.rel(high, ">", low), solve)
    script, facts = Script(goal.deeper()), [t.rel(weight, ">", 0), t.rel(rest, ">=", 0)]
    for needed in facts:
        script.have(needed)
    return conclude(script, *facts, script.use("gamma_convex", *points))


def _convexities(goal: Goal, atoms: list[Term], slope: Term) -> Iterator[Tactic]:
    """Three arguments between which convexity cancels every logarithm of Gamma.

    Where the goal has fewer, the others are shifts of them, or places at which Gamma is known.
    """
    shifts = range(1 if len(atoms) == 3 else len(atoms) + 1)
    places = [goal.tidy(atom.args[0].args[0] + shift) for atom in atoms for shift in shifts]
    if len(atoms) == 1:
        places += [t.num(Fraction(halves, 2)) for halves in (1, 2, 4, 6)]
    for points in permutations(places, 3):
        if all(sampling.side(goal, b - a) > 0 for a, b in pairwise(points)):
            slack = shapes.difference(Script(goal).instance("gamma_convex", *points).args[1])
            if line := shapes.linear(goal.normal(slack), atoms[0]):
                weight = goal.given(t.rel(own := po.to_term(line[0]), "!=", 0)).tidy(slope / own)
                rest = goal.given(t.rel(own, "!=", 0)).tidy(po.to_term(core(goal)) - weight * slack)
                if _serves(goal, rest) and sampling.side(goal, weight) > 0:
                    yield partial(_convex, points=points, weight=weight, rest=rest)


def moves(goal: Goal) -> Iterator[Tactic]:
    p = core(goal)
    atoms = [atom for atom in po.atoms(p) if atom.op == "log" and atom.args[0].op == "Gamma" and atom.free]
    lines = {atom: shapes.linear(p, atom) for atom in atoms}
    logs = {atom: po.to_term(line[0]) for atom, line in lines.items() if line}
    if not atoms or len(logs) < len(atoms):
        return
    if len(atoms) <= 3:
        yield from _convexities(goal, atoms, logs[atoms[0]])
    yield from (
        partial(_stirling, logs=logs, order=order, shift=shift) for shift in (0, 1, 3) for order in (0, 1)
    )
    variables = shapes.variables(goal.formula)
    if len(variables) == 1 and variables[0].op == "var" and goal.depth < 4:
        yield from (
            partial(calculus.split_at, variable=variables[0], place=t.num(c))
            for c in (2, Fraction(1, 2), 10)
            if not goal.knows(variables[0], ">=", c) and not goal.knows(variables[0], "<=", c)
        )
