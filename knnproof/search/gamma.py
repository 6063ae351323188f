"""Inequalities that are linear in logarithms of Gamma: by its convexity, or by Stirling's series."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import permutations

from knnproof.kernel import polynomials as po
from knnproof.kernel.rules import Proof
from knnproof.language import terms as t
from knnproof.language.terms import Term
from knnproof.search import calculus, sampling, shapes
from knnproof.search.algebra import conclude, core, sense
from knnproof.search.goals import Goal, Script, Stuck, Tactic
from knnproof.search.signs import establish


def _serves(goal: Goal, term: Term) -> bool:
    return not any(sub.op == "Gamma" and sub.free for sub in t.subterms(term)) and -1 not in sampling.signs(
        goal, term
    )


def _main_part(x: Term) -> Term:
    return (x - Fraction(1, 2)) * t.call("log", x) - x + t.call("log", t.PI * 2) / 2


def _stirling(goal: Goal, logs: dict[Term, Term], order: int, shift: int) -> Proof:
    """Each logarithm is replaced by the partial sum on its safe side, taken at its argument plus a shift."""
    script, lower, facts = Script(goal.deeper()), po.to_term(core(goal)), []
    for atom, slope in logs.items():
        x = atom.args[0].args[0] + shift
        series = [t.ONE / (x * 12), -t.ONE / (x**3 * 360), t.ONE / (x**5 * 1260)]
        remainder = t.add(*series[: 2 * order + (sampling.side(goal, slope) < 0)])
        lower += slope * (_main_part(x) + remainder - t.call("log", t.call("Gamma", x)))
    if not _serves(goal, lower := goal.tidy(lower)):
        raise Stuck
    script.have(t.rel(lower, ">=", 0))
    for atom, slope in logs.items():
        x = atom.args[0].args[0] + shift
        establish(script, slope, goal.search.quick)
        bounds = t.conjuncts(script.use("stirling", x, t.call("log", t.call("Gamma", x)) - _main_part(x)))
        facts.append(bounds[2 * order + (sampling.side(goal, slope) < 0)])
    return conclude(script, t.rel(lower, ">=", 0), *facts)


def _convex(goal: Goal, points: tuple[Term, ...], atom: Term, slope: Term) -> Proof:
    script = Script(goal.deeper())
    fact = script.instance("gamma_convex", *points).args[1]
    line = shapes.linear(goal.normal(shapes.difference(fact)), atom)
    if line is None:
        raise Stuck
    weight = goal.tidy(slope / po.to_term(line[0]))
    rest = goal.tidy(po.to_term(core(goal)) - weight * shapes.difference(fact))
    if sampling.side(goal, weight) <= 0 or not _serves(goal, rest):
        raise Stuck
    facts = [t.rel(weight, ">", 0), t.rel(rest, ">=", 0)]
    for needed in facts:
        script.have(needed)
    return conclude(script, *facts, script.use("gamma_convex", *points))


def _with_ends_apart(goal: Goal, tactic: Tactic, points: tuple[Term, ...]) -> Proof:
    for low, high in zip(points, points[1:], strict=False):
        if 0 in sampling.signs(goal, high - low):
            return goal.deeper().cases(t.rel(high, ">", low), goal.search.solve)
    return tactic(goal)


def moves(goal: Goal) -> Iterator[Tactic]:
    p = core(goal)
    atoms = [atom for atom in po.atoms(p) if atom.op == "log" and atom.args[0].op == "Gamma" and atom.free]
    lines = {atom: shapes.linear(p, atom) for atom in atoms}
    logs = {atom: po.to_term(line[0]) for atom, line in lines.items() if line}
    if not atoms or len(logs) < len(atoms):
        return
    if len(atoms) in (2, 3):
        places = [
            goal.tidy(atom.args[0].args[0] + shift)
            for atom in atoms
            for shift in range(1 if len(atoms) == 3 else 3)
        ]
        for points in permutations(places, 3):
            if all(sampling.side(goal, b - a) > 0 for a, b in zip(points, points[1:], strict=False)):
                tactic = partial(_convex, points=points, atom=atoms[0], slope=logs[atoms[0]])
                yield (
                    partial(_with_ends_apart, tactic=tactic, points=points) if sense(goal) == ">=" else tactic
                )
    yield from (
        partial(_stirling, logs=logs, order=order, shift=shift) for shift in (0, 1, 3) for order in (0, 1)
    )
    variables = shapes.variables(goal.formula)
    if len(variables) == 1 and variables[0].op == "var" and goal.depth < 4:
        yield from (
            partial(calculus.split_at, variable=variables[0], place=t.num(c))
            for c in (2, 10)
            if not goal.knows(variables[0], ">=", c) and not goal.knows(variables[0], "<=", c)
        )
