"""Moves that restate an inequality: by factors, by cases, through logarithms, or in other variables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial, reduce
from itertools import permutations

from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel.context import NONNEGATIVE, POSITIVE
from knnproof.kernel.normal import OPAQUE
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
from knnproof.search.signs import establish
from knnproof.search.smt import arithmetic, compared, with_function_facts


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
    for atom in shapes.deep_atoms(context, *compared(context, [goal.formula]))[::-1]:
        if (
            atom.op in shapes.PIECEWISE
            and atom.free
            and not (atom.op == "abs" and not shapes.is_scalar(atom))
        ):
            other = atom.args[1] if atom.op in ("min", "max") else t.ZERO
            cases = shapes.relations(atom.args[0]) if atom.op == "ind" else [t.rel(atom.args[0], ">=", other)]
            for case in cases:
                if context.decide(case) is None and t.negation(case) not in context.facts:
                    return case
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


def _power_weight(p: Poly) -> int:
    """How many atoms are powers with a varying exponent, or values of Gamma: logarithms make those simpler."""
    return sum(
        bool(a.free) and (a.op == "Gamma" or (a.op == "exp" and a.args[0].op not in ("var", "int")))
        for a in po.atoms(p)
    )


def has_powers(goal: Goal) -> bool:
    p = core(goal)
    return bool(_power_weight(p)) or any(
        b.free and b.op != "exp" and (e.denominator > 4 or e > 12) for m in p for b, e in m
    )


def logarithm_splits(goal: Goal) -> Iterator[tuple[Term, Term]]:
    """Ways of reading the goal as A >= B with both positive and one of them a product."""
    p = core(goal)
    curved = [atom for atom in po.atoms(p) if atom.free and atom.op in ("exp", "Gamma")]
    curved += [base for monomial in p for base, e in monomial if base.free and (e.denominator > 4 or e > 12)]
    groups: dict[po.Monomial, dict[po.Monomial, object]] = {}
    for monomial, c in p.items():
        groups.setdefault(tuple(power for power in monomial if power[0] in curved), {})[monomial] = c
    if len(groups) < 2:
        return
    heavy = sorted(groups.values(), key=lambda group: -_power_weight(group))
    for group in heavy[: 1 if len(groups) == 2 else 2]:
        if len(groups) == 2 or _power_weight(group):
            one, rest = po.to_term(group), po.to_term(po.minus(group, p))
            if (side := sampling.side(goal, one)) and side == sampling.side(goal, rest):
                yield (one, rest) if side > 0 else (goal.tidy(-rest), goal.tidy(-one))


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
    for atom in [a for a in po.atoms(p) if a.op == "log" and a.value != OPAQUE and a.free][:3]:
        groups = shapes.by_power(p, atom)
        if groups.keys() == {0, 1} and len(slope := goal.context.sign(groups[1])) == 1:
            level = goal.tidy(-po.to_term(groups[0]) / po.to_term(groups[1]))
            pair = (atom, level) if slope == POSITIVE else (level, atom)
            fact, script = t.rel(t.call("exp", pair[0]), sense(goal), t.call("exp", pair[1])), Script(goal)
            if script.try_have(fact, quick):
                return conclude(script, fact, script.use("exp_order", *pair))
    raise Stuck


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


def _complexity(goal: Goal) -> tuple[int, int]:
    """The number of variables, and how deep and many the functions are."""
    p = core(goal)
    atoms = [atom for atom in shapes.deep_atoms(goal.context, p) if atom.free]
    weight = sum(min(atom.depth, 6) for atom in atoms if atom.op not in ("var", "int", "add"))
    weight += sum(
        e.denominator > 1 for monomial in p for base, e in monomial if base.free and base.op != "exp"
    )
    return len(shapes.variables(po.to_term(p))), weight


def _changed(goal: Goal, variable: Term, name: Term, inverse: Term, new: Term) -> tuple[Term, Term]:
    """What is known of the new variable, and the old goal with the facts that it needs."""
    sign = t.RELATION_OF.get(goal.context.sign(goal.normal(name)))
    facts = [fact for fact in goal.context.facts if variable in fact.free and shapes.is_scalar(fact)]
    facts = [f for f in facts if not any(sub.op in t.BINDERS for sub in t.subterms(f))]
    return t.rel(new, sign, 0) if sign else t.TRUE, t.implies(t.all_of(*facts), goal.formula)


def renamed(goal: Goal, variable: Term, name: Term, inverse: Term, new: Term) -> Proof:
    """Prove the goal in the new variable `new` = `name`, in terms of which the old one is `inverse`."""
    domain, claim = _changed(goal, variable, name, inverse, new)
    hole = t.fresh(t.var("h"), claim.free | goal.context.free | {new})
    values = [
        t.function([hole], t.substitute(claim, {variable: hole})),
        t.function([new], domain),
        t.function([new], inverse),
    ]
    script = Script(goal.deeper())
    script.use("change_of_variable", *values, name, variable)
    return conclude(script, claim)


def renamings(goal: Goal, fewer_variables: bool) -> Iterator[Tactic]:
    """Changes of variable that leave fewer variables or fewer functions, best first."""
    context, present = goal.context, shapes.variables(po.to_term(core(goal)))
    atoms = [
        atom for atom in shapes.deep_atoms(context, core(goal)) if atom.free and atom.op not in ("var", "int")
    ]
    if any(atom.op in t.BINDERS for atom in atoms):
        return
    written = [
        sub for sub in shapes.outside_binders(goal.formula) if sub.op in t.FUNCTIONS or sub.op == "pow"
    ]
    names = [arg for sub in written for arg in sub.args if arg.args and arg.free]
    names += [
        po.to_term({m: po.ONE[()]})
        for arg in list(names)
        for m in goal.normal(arg)
        if len(m) > 1 and len(goal.normal(arg)) <= 2
    ]
    names += [
        a / b
        for a, b in permutations(present, 2)
        if len(context.sign(goal.normal(b))) == 1 and len(present) < 5
    ]
    names += [atom for atom in atoms if atom.op in ("exp", "log") and atom.value != OPAQUE]
    names += [
        base**e for m in core(goal) for base, e in m if base.free and e.denominator == 2 and base.op != "exp"
    ]
    new, before, found = goal.fresh(t.var("s")), _complexity(goal), []
    for name in list(dict.fromkeys(map(goal.tidy, names)))[:14]:
        signed = goal.given(_changed(goal, new, name, new, new)[0])
        for variable in shapes.variables(name):
            inverse = shapes.solved(signed.context, signed.normal(name - new), variable)
            if inverse is not None and variable in present and name is not variable:
                facts, formula = parts_of(
                    t.substitute(_changed(goal, variable, name, inverse, new)[1], {variable: inverse})
                )
                if (after := _complexity(signed.given(facts).of(formula))) < before and (
                    after[0] < before[0]
                ) == fewer_variables:
                    found.append(
                        (
                            after,
                            len(found),
                            partial(renamed, variable=variable, name=name, inverse=inverse, new=new),
                        )
                    )
                    break
    yield from (tactic for *_, tactic in sorted(found)[:3])


def by_tangents(goal: Goal) -> Proof:
    return with_function_facts(goal, tangents=True)
