"""Moves through exp and log: taking logarithms, undoing them, and bounding by tangents."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.context import NEGATIVE, POSITIVE
from knnproof.kernel.operators import OPAQUE
from knnproof.kernel.polynomials import Poly
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, cheapest, glance, quick, solve
from knnproof.search.engine.smt import arithmetic, with_function_facts
from knnproof.search.scalar.algebra import conclude, core, sense


def _is_power(base: Term, exponent: po.Exponent) -> bool:
    """Whether a factor is one that a logarithm makes simpler: Gamma, or a power that is high or varies."""
    if base.op == "exp":
        return bool(base.free) and any(atom.op == "log" for atom in po.atoms(po.of_term(base.args[0])))
    return bool(base.free) and (base.op == "Gamma" or exponent.denominator > 4 or exponent > 12)


def splits(goal: Goal) -> tuple[list[Tactic], list[Tactic]]:
    """Readings of the goal as A >= B, both positive: those that logarithms plainly simplify, and others."""
    p = core(goal)
    written = goal.formula.args[::-1] if "<" in goal.formula.op else goal.formula.args  # The larger first.
    products = [q for q in map(goal.normal, written) if len(q) == 1]
    if any(b.op == "exp" and b.args[0].args and b.free for q in products for b in po.atoms(q)):
        sums = [q for q in map(goal.normal, written) if len(q) > 1]
        simple = not any(
            a.op in ("log", "erfc") or _is_power(a, 1) for q in sums for a in po.atoms(q) if a.free
        )
        has_erfc = any(a.op == "erfc" and a.free for q in products for a in po.atoms(q))
        if sums and simple and not has_erfc and all(sampling.side(goal, side) > 0 for side in written):
            return [partial(by_logarithms, big=written[0], small=written[1])], []
    curved = {b for m in p for b, e in m if _is_power(b, e) or (b.op == "exp" and b.free)}
    groups: dict[po.Monomial, dict[po.Monomial, object]] = {}
    for monomial, c in p.items():
        groups.setdefault(tuple(power for power in monomial if power[0] in curved), {})[monomial] = c
    found: list[Tactic] = []
    for shape in sorted(groups, key=lambda shape: -len(shape))[: min(2, len(groups) - 1)]:
        one, rest = po.to_term(groups[shape]), po.to_term(po.minus(groups[shape], p))
        if (side := sampling.side(goal, one)) and side == sampling.side(goal, rest):
            big, small = (one, rest) if side > 0 else (goal.tidy(-rest), goal.tidy(-one))
            found.append(partial(by_logarithms, big=big, small=small))
    powers = any(_is_power(*power) for shape in groups for power in shape)
    high = any(b.op == "exp" and b.args[0].op not in ("var", "int") for b in curved) and not any(
        a.op in ("log", "erfc", "atan") and a.free for a in po.atoms(p)
    )
    plain = (len(groups) == 2 and (powers or high)) or (len(groups) == 3 and high and not powers)
    return (found[:1], found[1:]) if plain else ([], found)


def by_logarithms(goal: Goal, big: Term, small: Term) -> Proof:
    script = Script(goal)
    for side in (big, small):
        if not script.goal.knows(side, ">", 0):
            if 0 in sampling.signs(goal, side):
                return goal.deeper().cases(t.rel(side, ">", 0), solve)
            script.have(t.rel(side, ">", 0))
    logs = t.rel(t.call("log", big), sense(goal), t.call("log", small))
    script.have(logs, lambda inner: solve(inner.deeper()))
    return conclude(script, logs, script.use("log_order", big, small, premise=glance))


def by_exponentials(goal: Goal) -> Proof:
    """Isolate a logarithm and undo it."""
    p = core(goal)
    logs = [atom for atom in po.atoms(p) if atom.op == "log" and atom.value != OPAQUE and atom.free]
    for atom in logs[::-1][:3]:
        groups = shapes.by_power(p, atom)
        if groups.keys() == {0, 1} and (slope := goal.context.sign(groups[1])) in (POSITIVE, NEGATIVE):
            level = goal.tidy(-po.to_term(groups[0]) / po.to_term(groups[1]))
            pair = (atom, level) if slope == POSITIVE else (level, atom)
            fact = t.rel(t.call("exp", pair[0]), sense(goal), t.call("exp", pair[1]))
            script = Script(goal.deeper())
            simpler = not any(a.op == "exp" and a.free for a in po.atoms(goal.normal(t.call("exp", level))))
            if script.try_have(
                fact, solve if simpler and shapes.is_nested(goal.context, atom) else quick, 0.9
            ):
                return conclude(script, fact, script.use("exp_order", *pair))
    raise Stuck


def by_tangents(goal: Goal) -> Proof:
    return with_function_facts(goal, tangents=True)


def _weakened(goal: Goal, name: str, at: Term, slack: Term, weight: Term, rest: Term) -> Proof:
    script = Script(goal.deeper().deeper())
    script.have(t.rel(rest, sense(goal), 0))
    script.have(t.rel(weight, ">=", 0))
    touching = 1 if name == "log_tangent" else 0
    tangent = script.use(name, at, touching)
    script.have(t.rel(slack, ">=", 0), partial(arithmetic, using=[tangent]))
    return conclude(script, t.rel(rest, sense(goal), 0), t.rel(weight, ">=", 0), t.rel(slack, ">=", 0))


def _tangents(p: Poly) -> Iterator[tuple[str, Term, Term]]:
    """Triples of a statement, its argument, and the term that it says is not negative."""
    logs = [atom.args[0] for atom in po.atoms(p) if atom.op == "log" and atom.value != OPAQUE and atom.free]
    for inner in (*logs, *(a / b for a, b in combinations(logs[:4], 2))):
        yield from (("log_tangent", u, u - 1 - t.call("log", u)) for u in (inner, t.ONE / inner))
    for atom in (atom for atom in po.atoms(p) if atom.op == "exp" and atom.free):
        exponents = (atom.args[0] * e for e in shapes.by_power(p, atom) if e)
        yield from (("exp_tangent", u, t.call("exp", u) - 1 - u) for u in exponents)


def weakenings(goal: Goal) -> list[Tactic]:
    """Get rid of a function by log(u) <= u - 1 or exp(u) >= 1 + u, where the goal seems to survive that."""
    p, found = core(goal), list[tuple[int, Tactic]]()
    for name, at, slack in _tangents(p):
        atom = next((a for a in po.atoms(goal.normal(slack))[::-1] if a.op in ("log", "exp")), t.ZERO)
        ours, theirs = shapes.by_power(p, atom), shapes.by_power(goal.normal(slack), atom)
        if len(powers := theirs.keys() - {0}) == 1 and ours.keys() - {0} == powers:
            weight = goal.tidy(po.to_term(ours[max(powers)]) / po.to_term(theirs[max(powers)]))
            rest = goal.tidy(po.to_term(p) - weight * slack)
            if sampling.side(goal, weight) > 0 and -1 not in sampling.signs(goal, rest):
                found.append(
                    (rest.size, partial(_weakened, name=name, at=at, slack=slack, weight=weight, rest=rest))
                )
    return cheapest(2, found)
