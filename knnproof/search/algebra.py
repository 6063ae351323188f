"""Moves that restate an inequality: by factors, by cases, by squaring, or for all values of a subterm."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import permutations

from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel.context import NONNEGATIVE
from knnproof.kernel.polynomials import Poly
from knnproof.kernel.rules import Proof
from knnproof.language import terms as t
from knnproof.language.terms import Term
from knnproof.search import sampling, shapes
from knnproof.search.goals import (
    Goal,
    Script,
    Stuck,
    Tactic,
    first,
    glance,
    parts_of,
    quick,
    rewritten,
    solve,
)
from knnproof.search.logic import contradiction
from knnproof.search.smt import arithmetic, compared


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


def pinned(goal: Goal, rest: Tactic = solve) -> Iterator[Tactic]:
    """Put in the value of a variable that the facts fix."""
    context = goal.context
    for fact in reversed(context.facts):
        if fact.op in t.RELATIONS and fact.free & goal.formula.free:
            gap = context.gap(fact)
            if fact.op != "==" and context.sign(gap) != {0}:
                lone = [v for v in fact.args if v.op == "int" and len(fact.free) == 1]
                if not lone or (ends := context.atom_bounds(lone[0]))[0] != ends[1]:
                    continue
                gap = goal.normal(lone[0] - iv.rational(ends[0]))
            leading = [fact.args[0]] if fact.args[0] in goal.formula.free else []
            for variable in leading or shapes.variables(fact):
                value = shapes.solved(context, gap, variable) if variable in goal.formula.free else None
                if (
                    value is None
                    or not shapes.is_scalar(value)
                    or any(sub.op in ("floor", *t.BINDERS) for sub in t.subterms(value))
                ):
                    continue
                if variable.op == "var" or t.is_integer(value):
                    if ("pinned", fact) not in goal.search.memory or goal.search.memory[
                        "pinned", fact
                    ] is variable:
                        goal.search.memory["pinned", fact] = variable
                        yield partial(rewritten, old=variable, new=value, rest=rest)
                        return


def open_case(goal: Goal, facts: Iterable[Term] = ()) -> Term | None:
    """A condition that the normal form is waiting for: the base of a power first, then abs, min, max, events."""
    context = goal.context
    atoms = shapes.deep_atoms(context, *compared(context, [goal.formula, *facts]))[::-1]
    for atom in atoms:
        if atom.op == "pow" and atom.args[1].op != "num":
            for base, _ in po.factors(po.of_term(atom.args[0]))[1]:
                if len(signs := context.atom_sign(base)) > 1:
                    case = t.rel(base, ">" if 1 in signs else "<", 0)
                    if context.decide(case) is None:
                        return case
            if (
                goal.knows(atom.args[0], "==", 0)
                and context.decide(case := t.rel(atom.args[1], ">", 0)) is None
            ):
                return case
    for atom in shapes.deep_atoms(context, *compared(context, [goal.formula]))[::-1]:
        if (
            atom.op in shapes.PIECEWISE
            and (atom.free or not shapes.is_scalar(atom))
            and (atom.op != "abs" or atom.args[0].op != "apply")
        ):
            other = atom.args[1] if atom.op in ("min", "max") else t.ZERO
            cases = shapes.relations(atom.args[0]) if atom.op == "ind" else [t.rel(atom.args[0], ">=", other)]
            for case in cases:
                if context.decide(case) is None and t.negation(case) not in context.facts:
                    return case
    return None


def zero_base(goal: Goal) -> Term | None:
    """That the base of a power under a sum or an integral is not 0, if only that is in doubt."""
    for binder in (sub for sub in t.subterms(goal.formula) if sub.op in ("sum", "integral")):
        for power in (
            sub for sub in t.subterms(binder) if sub.op == "pow" and binder.args[0] in sub.args[1].free
        ):
            if (
                power.args[0].free <= goal.formula.free
                and goal.context.sign(goal.normal(power.args[0])) == NONNEGATIVE
            ):
                return t.rel(power.args[0], ">", 0)
    return None


def by_factors(goal: Goal) -> Proof:
    script = Script(goal)
    powers = po.factors(core(goal))[1]
    if len(powers) < 2 and all(exponent == 1 for _, exponent in powers):
        raise Stuck
    facts = []
    for base, exponent in powers:
        side = sampling.side(goal, base)
        if exponent == 2 and sense(goal) == ">=":
            continue
        if not side:
            case = t.rel(
                min((b for b, _ in powers if not sampling.side(goal, b)), key=lambda b: b.size), ">", 0
            )
            return goal.deeper().cases(case, solve)
        facts.append(t.rel(base * side, sense(goal), 0))
    for fact in facts:
        script.have(fact)
    return conclude(script, *facts)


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
            strict = [part for part in sums if sense(goal) == ">" and sampling.signs(goal, part) == {1}][-1:]
            return through(goal.deeper(), *(t.rel(part, ">" if part in strict else ">=", 0) for part in sums))
    raise Stuck


def rounding_bounds(script: Script) -> None:
    """For a variable that the facts define by floor or ceil, add the bounds that this gives."""
    goal = script.goal
    for fact in shapes.connected(goal.context, goal.formula):
        for variable, value in (fact.args, fact.args[::-1]) if fact.op == "==" else ():
            if variable in goal.formula.free and value.op in ("floor", "ceil"):
                way, inside = (1 if value.op == "ceil" else -1), value.args[0]
                script.try_have(t.rel((variable - inside) * way, ">=", 0), arithmetic)
                script.try_have(t.rel((variable - inside) * way, "<", 1), arithmetic)
                for relation in (">=", ">"):
                    level = int(value.op == "floor" and relation == ">")
                    if -1 not in sampling.signs(goal, inside - level) and not script.goal.knows(
                        variable, relation, 0
                    ):
                        claim = t.rel(inside, ">=" if level else relation, level)
                        if script.try_have(claim, solve, 0.2):
                            script.try_have(t.rel(variable, relation, 0), partial(arithmetic, using=[claim]))


def generalised(goal: Goal, values: dict[Term, Term], statement: Term, tactic: Tactic = solve) -> Proof:
    """Prove `statement` for all values of some new variables, and the goal from its case at `values`."""
    general = reduce(lambda inner, variable: Term("forall", (variable, inner)), reversed(values), statement)
    script = Script(goal)
    script.have(general, tactic)
    for value in values.values():
        special = t.substitute(general.args[1], {general.args[0]: value})
        script.have(special, lambda inner: inner.by("specialise", [general, value], glance))  # noqa: B023
        general = special
    premise, conclusion = parts_of(general)
    if premise is t.TRUE:
        return conclude(script, *t.conjuncts(general))
    script.have(premise, quick)
    return conclude(script, general, *t.conjuncts(premise))


def _abstracted(goal: Goal, parts: list[Term], facts: list[Term]) -> Proof:
    holes: dict[Term, Term] = {}
    statement = t.implies(t.all_of(*facts), goal.formula)
    for part in sorted(parts, key=lambda part: -part.size):
        hole = t.fresh(t.var("v", t.is_integer(part)), goal.context.free | goal.formula.free | holes.keys())
        statement, holes[hole] = t.replace(statement, part, hole), part
    return generalised(goal.deeper(), holes, statement)


def without_rounding(goal: Goal) -> Proof:
    """Treat floor(u) or ceil(u) as an integer variable that a fact defines."""
    parts = [sub for sub in shapes.outside_binders(goal.formula) if sub.op in ("floor", "ceil") and sub.free]
    if not parts:
        raise Stuck
    hole = goal.fresh(t.var("m", integer=True))
    statement = t.implies(t.rel(hole, "==", parts[-1]), t.replace(goal.formula, parts[-1], hole))
    return generalised(goal.deeper(), {hole: parts[-1]}, statement)


def as_numbers(goal: Goal, facts: list[Term]) -> Proof:
    """Forget what the symbols and means in a goal stand for, but not what the facts say of them."""

    def opaque(formula: Term) -> list[Term]:
        inside = t.subterms(
            formula,
            enter=lambda sub: (
                sub.op not in ("apply", "mean") and not (sub.op in t.BINDERS and not shapes.is_scalar(sub))
            ),
        )
        return [
            s
            for s in inside
            if s.op in ("apply", "mean", "source", "size") or (s.op in t.BINDERS and not shapes.is_scalar(s))
        ]

    parts = opaque(t.all_of(goal.formula, *facts))
    known = [
        fact
        for fact in goal.context.facts
        if (own := opaque(fact))
        and set(own) <= set(parts)
        and all(t.kind(p) == "real" for p in own)
        and not any(s.op in t.PREDICATES for s in t.subterms(fact))
    ]
    parts = [part for part in parts if t.kind(part) == "real"]
    if not parts:
        return solve(goal)
    for part in parts:
        low, high = goal.context.bounds(goal.normal(part))
        known[:0] = [
            t.rel(part, op, iv.rational(end)) for op, end in ((">=", low), ("<=", high)) if end.is_finite()
        ]
    return _abstracted(goal, parts, known)


def settling(goal: Goal, case: Term) -> Iterator[Tactic]:
    """Where the sample sees only one side of a case, prove that side instead of splitting."""

    def settled(goal: Goal, fact: Term) -> Proof:
        script = Script(goal)
        script.have(fact)
        return script.close()

    seen = sampling.signs(goal, gap := case.args[0] - case.args[1])
    for relation in (">", "<", ">=", "<="):
        if seen and seen <= t.RELATIONS[relation] and not goal.knows(gap, relation, 0):
            yield partial(settled, fact=t.rel(gap, relation, 0))
            return


def against_last_fact(goal: Goal) -> Proof:
    """The facts seem to leave no point: show that the earlier ones contradict the last."""
    context = goal.context
    while context.parent and context.fact and not context.is_root:
        context, fact = context.parent, context.fact
        if fact.op in t.RELATIONS.keys() - {"==", "!="} and sampling.points(
            replace(goal, context=context, formula=fact)
        ):
            names = {
                v: t.fresh(v, goal.context.free | goal.formula.free)
                for v in shapes.variables(fact, *shapes.connected(context, fact))
            }
            earlier = t.all_of(*(f for f in shapes.connected(context, fact) if shapes.is_scalar(f)))
            statement = t.substitute(t.implies(earlier, t.negation(fact)), names)
            script = Script(goal.deeper().deeper())
            script.have(
                t.negation(fact),
                lambda inner: generalised(inner, {new: old for old, new in names.items()}, statement),
            )  # noqa: B023
            return script.close(contradiction)
    raise Stuck


def squarings(goal: Goal) -> Iterator[Tactic]:
    """Put the square roots on one side and square, where z3 could not deal with them."""
    p = core(goal)
    rooted = {
        m: c for m, c in p.items() if any(b.free and b.op != "exp" and e.denominator == 2 for b, e in m)
    }
    one, rest = po.to_term(rooted), po.to_term(po.minus(rooted, p))
    radicals = {tuple(b for b, e in m if b.op != "exp" and b.free and e.denominator == 2) for m in rooted}
    if (
        len(radicals) != 1
        or any(b.op in ("var", "int") for b in min(radicals))
        or shapes.is_algebraic(goal.context, p)
    ):
        return
    big, small = (one, rest) if sampling.side(goal, one) > 0 else (-rest, -one)
    if goal.depth < 3 and sampling.side(goal, big) > 0 and sampling.side(goal, small) > 0:
        facts = t.rel(big, ">=", 0), t.rel(goal.tidy(big**2 - small**2), sense(goal), 0)
        yield lambda goal: through(goal.deeper(), *facts)
