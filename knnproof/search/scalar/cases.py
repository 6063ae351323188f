"""Splitting into cases, and making use of what a case says."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.context import NONNEGATIVE, Context
from knnproof.kernel.polynomials import Poly
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, rewritten, solve
from knnproof.search.engine.logic import contradiction
from knnproof.search.engine.smt import compared
from knnproof.search.scalar.generalising import generalised


def _vanishing(goal: Goal, fact: Term) -> Poly | None:
    """What a fact shows to be 0, alone or with the facts that close in on it from the other side."""
    gap = goal.context.gap(fact)
    if fact.op == "==" or goal.context.sign(gap) == {0}:
        return gap
    for variable in (side for side in fact.args if side.op == "int" and fact.free == {side}):
        low, high = goal.context.atom_bounds(variable)
        if low == high:
            return goal.normal(variable - iv.rational(low))
    return None


def _can_stand_for(value: Term, variable: Term) -> bool:
    plain = shapes.is_scalar(value) and not any(sub.op in ("floor", *t.BINDERS) for sub in t.subterms(value))
    return plain and (variable.op == "var" or t.is_integer(value))


def _put_in(goal: Goal, variable: Term, value: Term, rest: Tactic) -> Proof:
    return rewritten(replace(goal, moved=goal.moved | {variable}), variable, value, rest=rest)


def pinned(goal: Goal, rest: Tactic = solve) -> Iterator[Tactic]:
    """Put in the value of a variable that the facts fix. A fact always removes the same variable."""
    for fact in reversed(goal.context.facts):
        present = fact.free & goal.formula.free
        if fact.op not in t.RELATIONS or not present or (gap := _vanishing(goal, fact)) is None:
            continue
        # A fact `v == ...` reads as a definition of v, so no other variable is solved for.
        candidates = [fact.args[0]] if fact.args[0] in present else shapes.variables(*present)
        for variable in candidates:
            value = shapes.solved(goal.context, gap, variable)
            usable = (
                value is not None and _can_stand_for(value, variable) and value.free.isdisjoint(goal.moved)
            )
            if value and usable and goal.search.memory.setdefault(("pinned", fact), variable) is variable:
                yield partial(_put_in, variable=variable, value=value, rest=rest)
                return


def _about_powers(context: Context, formulas: list[Term]) -> Iterator[Term]:
    for atom in reversed(shapes.deep_atoms(context, *compared(context, formulas))):
        if atom.op == "pow" and atom.args[1].op != "num":
            for base, _ in po.factors(po.of_term(atom.args[0]))[1]:
                if len(signs := context.atom_sign(base)) > 1:
                    yield t.rel(base, ">" if 1 in signs else "<", 0)
            if context.decide(t.rel(atom.args[0], "==", 0)):
                yield t.rel(atom.args[1], ">", 0)


def _about_pieces(context: Context, formula: Term) -> Iterator[Term]:
    for atom in reversed(shapes.deep_atoms(context, *compared(context, [formula]))):
        if atom.op == "ind":
            yield from shapes.relations(atom.args[0])
        elif atom.op in ("min", "max"):
            yield t.rel(atom.args[0], ">=", atom.args[1])
        elif atom.op == "abs" and atom.args[0].op != "apply":
            yield t.rel(atom.args[0], ">=", 0)


def open_case(goal: Goal, facts: Iterable[Term] = ()) -> Term | None:
    """A condition that the normal form waits for: about the base of a power first, then about a piece."""
    context = goal.context
    found = chain(_about_powers(context, [goal.formula, *facts]), _about_pieces(context, goal.formula))
    return next((c for c in found if context.decide(c) is None and t.negation(c) not in context.facts), None)


def zero_base(goal: Goal) -> Term | None:
    """That the base of a power under a sum or an integral is not 0, if only that is in doubt."""
    for binder in (sub for sub in t.subterms(goal.formula) if sub.op in ("sum", "integral")):
        for base, exponent in (sub.args for sub in t.subterms(binder) if sub.op == "pow"):
            varies = binder.args[0] in exponent.free and base.free <= goal.formula.free
            if varies and goal.context.sign(goal.normal(base)) == NONNEGATIVE:
                return t.rel(base, ">", 0)
    return None


def _settled(goal: Goal, fact: Term) -> Proof:
    script = Script(goal)
    script.have(fact)
    return script.close()


def settling(goal: Goal, case: Term) -> Iterator[Tactic]:
    """Where the sample sees only one side of a case, prove that side instead of splitting."""
    seen = sampling.signs(goal, gap := case.args[0] - case.args[1])
    for relation in (">", "<", ">=", "<="):
        if seen and seen <= t.RELATIONS[relation] and not goal.knows(gap, relation, 0):
            yield partial(_settled, fact=t.rel(gap, relation, 0))
            return


def against_last_fact(goal: Goal) -> Proof:
    """The facts seem to leave no point: show that those before one of them contradict it."""
    context = goal.context
    while not context.is_root and context.parent and (fact := context.fact):
        context = context.parent
        if fact.op in ("<", "<=", ">", ">=") and sampling.points(
            replace(goal, context=context, formula=fact)
        ):
            earlier = t.all_of(*filter(shapes.is_scalar, shapes.connected(context, fact)))
            names = {goal.fresh(variable): variable for variable in shapes.variables(fact, earlier)}
            statement = t.substitute(
                t.implies(earlier, t.negation(fact)), {v: new for new, v in names.items()}
            )
            script = Script(goal.deeper().deeper())
            script.have(t.negation(fact), partial(generalised, values=names, statement=statement))
            return script.close(contradiction)
    raise Stuck
