"""Taking a goal apart along its connectives and quantifiers."""

from __future__ import annotations

from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import AT_A_GLANCE, Goal, Script, Stuck, Tactic, attempt, first, glance
from knnproof.search.engine.signs import project
from knnproof.search.engine.smt import arithmetic


def _is_open(goal: Goal, formula: t.Term) -> bool:
    return goal.context.decide(formula) is None


def taken_apart(goal: Goal, whole: Tactic) -> Proof | None:
    """Use `whole` on each part. None if the goal is a single relation or predicate."""
    formula, context = goal.formula, goal.context
    if context.decide(formula):
        return AT_A_GLANCE
    if formula.op == "and":
        script = Script(goal)
        project(script)
        for part in t.conjuncts(formula):
            if not script.goal.context.decide(part):
                script.have(part, whole)
                if part.op == "implies" and script.goal.context.decide(part.args[0]):
                    script.have(part.args[1], lambda last, part=part: arithmetic(last, [part]))  # type: ignore[misc]
        return script.close(arithmetic)
    if formula.op == "implies":
        return goal.by("assume", (), lambda inner: _after_choices(inner, formula.args[0], whole))
    if formula.op == "forall":
        variable = formula.args[0]
        return goal.by("fix", () if variable.op == "source" else [goal.fresh(variable)], whole)
    if formula.op == "or":
        return _either(goal, whole)
    if formula.op == "not" and (pushed := t.negation(formula.args[0])) is not formula:
        script = Script(goal)
        script.have(pushed, whole)
        return script.close(lambda last: arithmetic(last, [pushed]))
    if formula.op == "not" and formula.args[0].op == "forall" and formula.args[0].args[0].op == "int":
        return _by_example(goal, formula.args[0])
    if formula is t.FALSE:
        return contradiction(goal)
    return None


def _by_example(goal: Goal, general: t.Term) -> Proof:
    """A formula fails for some integer: one near 0 or near a number that it mentions."""
    variable, body = general.args
    near = [t.ZERO, *(sub for sub in t.subterms(body) if t.is_integer(sub) and variable not in sub.free)]
    for value in (centre * way + step for centre in near[:8] for way in (1, -1) for step in (0, 1, -1)):
        if goal.context.decide(case := t.substitute(body, {variable: value})) is False:
            break
    else:
        raise Stuck(goal.formula)

    def absurd(inner: Goal) -> Proof:
        script = Script(inner)
        script.have(case, lambda last: last.by("specialise", [general, value], glance))
        return script.close(lambda last: arithmetic(last, [case]))

    return goal.cases(general, absurd, glance)


def contradiction(goal: Goal) -> Proof:
    """The goal, because the facts cannot all hold."""
    recent = [fact for fact in goal.context.facts if fact.op not in t.PREDICATES][-3:]
    script = Script(goal)
    script.have(t.FALSE, lambda false: arithmetic(false, recent))
    return script.close(lambda last: last.by("arithmetic", [t.FALSE], detail="real"))


def _after_choices(goal: Goal, assumed: t.Term, whole: Tactic) -> Proof:
    """Where what was assumed is a choice, take its branches one at a time."""
    for choice in t.conjuncts(assumed):
        if choice.op == "or" and not goal.context.decide(goal.formula):
            branch, rest = choice.args[0], t.any_of(*choice.args[1:])

            def taken(inner: Goal, branch: t.Term = branch) -> Proof:
                return first(inner, [glance, contradiction, lambda g: _after_choices(g, branch, whole)], 1)

            def others(inner: Goal, rest: t.Term = rest, choice: t.Term = choice) -> Proof:
                script = Script(inner)
                script.have(rest, lambda last: arithmetic(last, [choice]))
                return script.close(lambda last: taken(last, rest))

            return goal.cases(branch, taken, others)
    return whole(goal)


def _either(goal: Goal, whole: Tactic) -> Proof:
    options = [option for option in goal.formula.args if _is_open(goal, option)]

    def through(option: t.Term) -> Tactic:
        def tactic(goal: Goal) -> Proof:
            script = Script(goal)
            script.have(option, whole)
            return script.close(arithmetic)

        return tactic

    def last_resort(goal: Goal) -> Proof:
        if len(options) < 2:
            raise Stuck(goal.formula)
        return goal.cases(options[0], arithmetic, whole)

    plain = all(
        shapes.is_algebraic(goal.context, goal.context.gap(r)) for r in shapes.relations(goal.formula)
    )
    if plain and len(options) > 1 and (proof := attempt(goal, arithmetic, 0.3)):
        return proof
    return first(goal, [*map(through, options), last_resort], 1 if len(options) == 1 else 0.6)
