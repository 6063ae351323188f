"""The signs that normal forms wait for: of variables, denominators, bases and arguments of log."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.enclosure import rounded
from knnproof.kernel.operators import OPAQUE
from knnproof.kernel.polynomials import Poly
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Tactic, attempt, quick, solve
from knnproof.search.engine.smt import arithmetic


def _doubts(goal: Goal, about: Term) -> Iterator[Poly]:
    polys = [goal.context.gap(relation) for relation in shapes.relations(about)]
    for atom in reversed(shapes.deep_atoms(goal.context, *polys)):
        args = shapes.inner_polys(goal.context, atom)
        if atom.op in ("var", "int"):
            yield po.atom(atom)
        elif atom.op == "binomial":
            yield from (*args, po.minus(*args))
        elif atom.op in ("min", "max"):
            yield po.minus(*args)
        elif atom.op in ("abs", "erfc", "atan") or (atom.value == OPAQUE and args):
            yield from (po.of_term(base) for base, _ in po.factors(args[0])[1])
            may_be_power_of_zero = atom.op == "pow" and 0 in goal.context.sign(args[0])
            yield args[0]
            if may_be_power_of_zero:
                yield args[1]
        elif atom.op == "Gamma":
            # The normal form moves the whole part of a constant out of the argument, if the rest is positive.
            if () in args[0]:
                yield po.minus(args[0], po.constant(args[0][()].floor() * po.ONE[()]))
            else:
                yield args[0]
    for binder in shapes.outside_binders(about):
        if binder.op in ("integral", "sum"):
            if not any(map(t.is_infinite, binder.args[2:])):
                length = binder.args[3] - binder.args[2]
                yield goal.normal(length + 1 if binder.op == "sum" else length)
            yield from (goal.normal(end) for end in binder.args[2:] if not t.is_infinite(end))
        if binder.op in t.BINDERS:
            yield from (po.atom(variable) for variable in shapes.variables(binder))


def guesses(goal: Goal, term: Term) -> list[Term]:
    """Claims about the sign of a term that are worth trying and would be news, strongest first."""
    possible = goal.context.sign(goal.normal(term))
    seen = sampling.signs(goal, term) if shapes.is_scalar(term) else set()
    claims = [
        op for op in (">", "<", ">=", "<=") if seen <= t.RELATIONS[op] and not possible <= t.RELATIONS[op]
    ]
    claims = [op for op in claims if (possible & t.RELATIONS[op]) - {0} and (seen or op[0] == ">")]
    return [t.rel(term, op, 0) for op in claims]


def establish(script: Script, term: Term, tactic: Tactic, share: float = 0.3) -> bool:
    """Try to learn the sign of a term."""
    memory = script.goal.search.memory
    if not term.free or len(script.goal.context.sign(script.goal.normal(term))) <= 1:
        return False
    facts = [fact for fact in shapes.connected(script.goal.context, term) if not shapes.predicates_in(fact)]
    if term.op in ("apply", "mean", "var", "int"):  # Only a fact about it could tell.
        if not any(term in shapes.unknowns(script.goal.context, fact) for fact in facts):
            return False
    key = ("sign", tactic, term, *facts)
    if key in memory:
        return False
    before = script.goal.search.cut_short
    claims = guesses(script.goal, term)
    if (
        not shapes.is_scalar(term)
        and len(claims) == 2
        and not attempt(script.goal.of(claims[1]), tactic, share)
    ):
        claims = []  # With no sample to go by, most guesses fail. Where >= does, > need not be tried.
    if any(script.try_have(claim, tactic, share) for claim in claims):
        return True
    if script.goal.search.cut_short == before:
        memory[key] = None
    return False


def project(script: Script) -> None:
    """Give each variable the constant bounds that its bounds by other variables imply."""
    goal = script.goal
    variables = shapes.variables(*shapes.connected(goal.context, goal.formula))
    for variable in [*variables, *variables]:  # Twice, so that a later variable can bound an earlier one.
        for bound in shapes.bounds(script.goal.context, variable):
            low, high = script.goal.context.bounds(po.of_term(bound.value))
            end = high if bound.side < 0 else low
            if bound.value.free and (level := rounded(end, bound.side < 0, 10)) is not None:
                strict = bound.strict or script.goal.knows(bound.value, "!=", level)
                claim = shapes.Edge(t.num(level), bound.side, strict).on(variable)
                if not script.goal.context.decide(claim):
                    script.try_have(claim, arithmetic, 0.1)


def solved_bounds(script: Script) -> None:
    """Restate a fact about one variable, such as log(x) <= 1 or abs(x) <= 1, as bounds on it."""
    goal = script.goal
    for fact in shapes.connected(goal.context, goal.formula):
        if fact.op not in ("<", "<=", ">", ">=") or not shapes.is_plain(fact):
            continue
        gap = goal.context.gap(fact)
        moving = [atom for atom in po.atoms(gap) if atom.free]
        if len(fact.free) != 1 or len(moving) != 1 or moving[0].op not in ("abs", "exp", "log"):
            continue
        [variable], [atom] = fact.free, moving
        inside = [atom.args[0], -atom.args[0]] if atom.op == "abs" else [atom]
        for piece in inside:
            place = shapes.solved(
                goal.context, goal.normal(t.replace(po.to_term(gap), atom, piece)), variable
            )
            if place is not None and (side := sampling.side(goal, variable - place)):
                claim = shapes.Edge(place, side, "=" not in fact.op).on(variable)
                if not script.goal.context.decide(claim):
                    script.try_have(claim, quick, 0.1)


def rounding_bounds(script: Script) -> None:
    """For a variable that the facts define by floor or ceil, add the bounds that this gives."""
    goal = script.goal
    equations = [fact.args for fact in shapes.connected(goal.context, goal.formula) if fact.op == "=="]
    for variable, value in (pair for sides in equations for pair in (sides, sides[::-1])):
        if variable in goal.formula.free and value.op in ("floor", "ceil"):
            way, inside = (1 if value.op == "ceil" else -1), value.args[0]
            script.try_have(t.rel((variable - inside) * way, ">=", 0), arithmetic)
            script.try_have(t.rel((variable - inside) * way, "<", 1), arithmetic)
            positive = t.rel(inside, ">", 0) if way > 0 else t.rel(inside, ">=", 1)
            for relation, reason in ((">=", t.rel(inside, ">=", 0)), (">", positive)):
                wanted = not script.goal.knows(variable, relation, 0) and not sampling.seen_false(
                    goal.of(reason)
                )
                if wanted and script.try_have(reason, solve, 0.2):
                    script.try_have(t.rel(variable, relation, 0), partial(arithmetic, using=[reason]))


def prepare(script: Script, tactic: Tactic = arithmetic, about: Term | None = None) -> None:
    """Learn what signs can be learnt, until the normal form stops changing."""
    tried: set[Term] = set()
    while True:
        goal = script.goal
        doubts = dict.fromkeys(po.to_term(p) for p in _doubts(goal, about or goal.formula))
        fresh = [doubt for doubt in doubts if doubt not in tried]
        tried.update(fresh)
        learnt = [
            establish(script, doubt, arithmetic if doubt.op in ("var", "int") else tactic) for doubt in fresh
        ]
        if not any(learnt):
            return
