"""Moves that restate an inequality: by factors, term by term, or by squaring."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.polynomials import Poly
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, first, glance, solve
from knnproof.search.engine.smt import arithmetic, with_function_facts


def core(goal: Goal) -> Poly:
    """What must be positive, or not negative, once factors of known sign are gone."""
    direction, rest = goal.context.core(goal.normal(shapes.difference(goal.formula)))
    return po.scaled(rest, direction)


def sense(goal: Goal) -> str:
    return ">=" if "=" in goal.formula.op else ">"


def conclude(script: Script, *facts: Term) -> Proof:
    return script.close(partial(first, tactics=[glance, partial(arithmetic, using=facts)], share=1))


def through(goal: Goal, *facts: Term, tactic: Tactic = solve) -> Proof:
    """Prove these, and the goal from them by arithmetic."""
    script = Script(goal)
    for fact in facts:
        script.have(fact, tactic)
    return conclude(script, *facts)


def restated(goal: Goal, tactic: Tactic) -> Proof:
    """Use a tactic on the normal form of the goal."""
    return through(goal, t.rel(po.to_term(goal.context.gap(goal.formula)), goal.formula.op, 0), tactic=tactic)


def by_factors(goal: Goal) -> Proof:
    """Prove each factor's sign, or split on the simplest factor whose sign varies."""
    powers = po.factors(core(goal))[1]
    if len(powers) < 2 and all(exponent == 1 for _, exponent in powers):
        raise Stuck
    bases = [base for base, exponent in powers if exponent != 2 or sense(goal) == ">"]
    if varying := [base for base in bases if not sampling.side(goal, base)]:
        factor = t.ordered(varying)[0]
        roots = ((v, shapes.solved(goal.context, po.of_term(factor), v)) for v in shapes.variables(factor))
        clean = (
            t.rel(v, ">", root) for v, root in roots if root and {-1, 1} <= sampling.signs(goal, v - root)
        )
        return goal.deeper().cases(next(clean, t.rel(factor, ">", 0)), solve)
    return through(goal, *(t.rel(base * sampling.side(goal, base), sense(goal), 0) for base in bases))


def term_by_term(goal: Goal) -> Proof:
    """Outweigh each negative term by a positive one of its own."""
    p = goal.normal(shapes.difference(goal.formula))
    terms = [po.to_term({monomial: c}) for monomial, c in p.items()]
    above, below = ([term for term in terms if sampling.side(goal, term) == side] for side in (1, -1))
    if not (2 < len(p) == len(above) + len(below) <= 7):
        raise Stuck
    for chosen in permutations(above, len(below)):
        sums = [a + b for a, b in zip(chosen, below, strict=True)] + [a for a in above if a not in chosen]
        if all(-1 not in sampling.signs(goal, part) for part in sums):
            strict = []
            if sense(goal) == ">":  # One strict part is enough.
                strict = [part for part in sums if sampling.signs(goal, part) == {1}][-1:]
            return through(goal.deeper(), *(t.rel(part, ">" if part in strict else ">=", 0) for part in sums))
    raise Stuck


def by_largest(goal: Goal) -> Proof:
    """Where the larger of two positive terms outweighs the negative one, take the cases of which that is."""
    terms = [po.to_term({m: c}) for m, c in goal.normal(shapes.difference(goal.formula)).items()]
    above, below = ([term for term in terms if sampling.side(goal, term) == side] for side in (1, -1))
    if (len(terms), len(above), len(below)) != (3, 2, 1) or -1 in sampling.signs(
        goal, t.call("max", *above) + below[0]
    ):
        raise Stuck
    one, other = (t.rel(term + below[0], ">=", 0) for term in above)
    return goal.deeper().cases(one, arithmetic, lambda rest: through(rest, other, tactic=with_function_facts))


def squarings(goal: Goal) -> Iterator[Tactic]:
    """Put the square roots on one side and square, where z3 could not deal with them."""
    p = core(goal)
    radicals = {m: tuple(b for b, e in m if b.op != "exp" and b.free and e.denominator == 2) for m in p}
    kinds = set(radicals.values()) - {()}
    if not kinds or (len(kinds) > 1 and len(p) > 2) or goal.depth > 2 or shapes.is_algebraic(goal.context, p):
        return
    kind = max(kinds, key=lambda bases: [base.key for base in bases])
    rooted = {monomial: c for monomial, c in p.items() if radicals[monomial] == kind}
    one, rest = po.to_term(rooted), po.to_term(po.minus(rooted, p))
    big, small = (one, rest) if sampling.side(goal, one) > 0 else (-rest, -one)
    if (all(base.args for base in kind) or len(kinds) > 1) and sampling.side(goal, big) == sampling.side(
        goal, small
    ) == 1:
        facts = t.rel(big, ">=", 0), t.rel(goal.tidy(big**2 - small**2), sense(goal), 0)
        yield lambda goal: through(goal.deeper(), *facts)
