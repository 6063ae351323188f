"""Proving a goal for all values of some of its subterms."""

from __future__ import annotations

from functools import partial, reduce

from knnproof.kernel import intervals as iv
from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, glance, parts_of, quick, solve
from knnproof.search.scalar.algebra import conclude


def _specialised(goal: Goal, general: Term, value: Term) -> Proof:
    return goal.by("specialise", [general, value], glance)


def generalised(goal: Goal, values: dict[Term, Term], statement: Term) -> Proof:
    """Prove `statement` for all values of some new variables, and the goal from its case at `values`."""
    general = reduce(lambda inner, variable: Term("forall", (variable, inner)), reversed(values), statement)
    script = Script(goal)
    script.have(general)
    for value in values.values():
        special = t.substitute(general.args[1], {general.args[0]: value})
        script.have(special, partial(_specialised, general=general, value=value))
        general = special
    premise = parts_of(general)[0]
    script.have(premise, quick)
    return conclude(script, general, *t.conjuncts(premise))


def without_rounding(goal: Goal) -> Proof:
    """Treat floor(u) or ceil(u) as an integer variable that a fact defines."""
    parts = [sub for sub in shapes.outside_binders(goal.formula) if sub.op in ("floor", "ceil") and sub.free]
    if not parts:
        raise Stuck
    hole = goal.fresh(t.var("m", integer=True))
    statement = t.implies(t.rel(hole, "==", parts[-1]), t.replace(goal.formula, parts[-1], hole))
    return generalised(goal.deeper(), {hole: parts[-1]}, statement)


def in_one_variable(goal: Goal) -> Proof:
    """Where several variables occur only within one argument of a function, name that argument."""
    applied = [sub for sub in shapes.outside_binders(goal.formula) if sub.op in (*t.FUNCTIONS, "pow")]
    hole = goal.fresh(t.var("s"))
    for part in reversed(t.ordered(shapes.outside_binders(*(arg for sub in applied for arg in sub.args)))):
        if len(part.free) < 2 or part.kind != "real" or t.is_integer(part):
            continue
        if (general := t.replace(goal.formula, part, hole)).free == {hole}:
            signs = t.RELATION_OF.get(goal.context.sign(goal.normal(part)))
            facts = [t.replace(fact, part, hole) for fact in goal.context.facts if shapes.is_plain(fact)]
            known = [fact for fact in facts if fact.free == {hole}]
            if signs:
                known.append(t.rel(hole, signs, 0))
            return generalised(goal.deeper(), {hole: part}, t.implies(t.all_of(*known), general))
    raise Stuck


def _is_opaque(term: Term) -> bool:
    """A sum or an integral is not, if all that is opaque in it stays fixed over its range."""
    if term.op in ("sum", "integral"):
        return any(term.args[0] in part.free for part in _opaque_parts(term.args[1]))
    return term.op in ("apply", "source", "size") or (term.op in t.BINDERS and not shapes.is_scalar(term))


def _opaque_parts(*formulas: Term) -> list[Term]:
    return list(filter(_is_opaque, t.subterms(*formulas, enter=lambda sub: not _is_opaque(sub))))


def as_numbers(goal: Goal, facts: list[Term]) -> Proof:
    """Forget what the symbols and means in a goal stand for, but not what the facts say of them."""
    parts = [part for part in _opaque_parts(goal.formula, *facts) if part.kind == "real"]
    if not parts:
        return solve(goal)
    known = []
    for part in parts:
        ends = zip((">=", "<="), goal.context.bounds(goal.normal(part)), strict=True)
        known += [t.rel(part, relation, iv.rational(end)) for relation, end in ends if end.is_finite()]
    for fact in goal.context.facts:
        mentioned = set(_opaque_parts(fact))
        if mentioned and mentioned <= set(parts):
            known.append(fact)
    holes: dict[Term, Term] = {}
    statement = t.implies(t.all_of(*(fact for fact in known if not shapes.predicates_in(fact))), goal.formula)
    for part in reversed(t.ordered(parts)):
        hole = t.fresh(t.var("v", t.is_integer(part)), goal.context.free | goal.formula.free | holes.keys())
        statement = t.replace(statement, part, hole)
        holes[hole] = part
    return generalised(goal.deeper(), holes, statement)
