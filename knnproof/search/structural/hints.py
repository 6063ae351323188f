"""Applying hints: choosing the instances that bear on a goal, and proving their premises."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof, Rejected, instance
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, attempt, cheapest, parts_of
from knnproof.search.scalar import averaging
from knnproof.search.structural.matching import Matcher, anchors
from knnproof.search.tasks import Lemma

MAX_INSTANCES = 8


@dataclass
class Obstacles:
    """Why the hints did not apply, what those that did gave, and the last goal that was left."""

    hints: dict[str, str] = field(default_factory=dict)
    applied: dict[str, Term] = field(default_factory=dict)
    left: Term | None = None


def _subjects(goal: Goal, formula: Term) -> set[Term]:
    """The symbols, means, integrals and predicates that a formula is about."""
    unknowns = shapes.unknowns(goal.context, formula)
    functions = [po.atom(u) for u in unknowns if u.kind == "real" and u.op != "apply"]
    found = (*unknowns, *shapes.deep_atoms(goal.context, *functions))
    return {u for u in found if u.op in t.BINDERS or u.op in t.PREDICATES or u.op == "apply"}


def _bears_on(goal: Goal, wanted: set[Term], hint: Lemma, conclusion: Term) -> bool:
    own = _subjects(goal, conclusion)
    if hint.unasked:  # It comes in unasked, so its whole left side must be there.
        left = _subjects(goal, t.rel(conclusion.args[0], "==", 0)) if conclusion.op in t.RELATIONS else own
        return set() < left <= wanted
    sources = {variable for variable in conclusion.free if variable.op == "source"}
    spelled_out = (
        len(hint.arguments) == len(hint.statement.parameters) and set() < sources <= goal.formula.free
    )
    return spelled_out or not own or not own.isdisjoint(wanted)


@dataclass
class Hints:
    """`premises(hint)` proves that hint's premises about functions and sources; `plain` tries the others."""

    listed: Sequence[Lemma]
    obstacles: Obstacles
    premises: Callable[[Lemma], Tactic]
    plain: Tactic

    @property
    def named(self) -> list[Lemma]:
        return [hint for hint in self.listed if not hint.unasked]

    def _value(self, goal: Goal, term: Term) -> Term:
        """What the facts and hints say that a term equals."""
        equations = list(goal.context.facts)
        for hint in self.listed:
            if parts_of(goal.search.known[hint.id].formula)[1].op == "==" and term.op != "size":
                equations += [parts_of(found)[1] for _, found in self._instances(goal, hint, [term])]
        pairs = (pair for fact in equations if fact.op == "==" for pair in (fact.args, fact.args[::-1]))
        return next((other for one, other in pairs if goal.normal(one) == goal.normal(term)), term)

    def _instances(
        self, goal: Goal, hint: Lemma, about: list[Term]
    ) -> Iterator[tuple[tuple[Term, ...], Term]]:
        statement, name = goal.search.known[hint.id], hint.name
        for binding in Matcher(goal, statement).bindings(dict(hint.arguments), anchors(*about), self._value):
            if missing := [p.name.partition("#")[0] for p in statement.parameters if p not in binding]:
                advice = f"nothing here fits it; give {', '.join(missing)}, as in {name}({missing[0]} = ...)"
                self.obstacles.hints.setdefault(name, advice)
                continue
            values = tuple(binding[parameter] for parameter in statement.parameters)
            try:
                yield values, instance(statement, values)
            except Rejected as error:
                self.obstacles.hints[name] = str(error)

    def bring_in(self, script: Script, *clues: Term) -> list[Term]:
        """Establish each instance that bears on the goal, or on another such instance.

        Arguments that the goal does not show are looked for in the `clues`.
        """
        facts: list[Term] = []
        tried: set[Term] = set()
        named = self.named
        again = (
            named if len(named) > 1 else []
        )  # What one hint gives may show the arguments of an earlier one.
        for hint in [*named, *again, *(hint for hint in self.listed if hint.unasked)]:
            goal, about = script.goal, [script.goal.formula, *facts]
            wanted = _subjects(goal, t.all_of(*about))
            options = [
                (len(_subjects(goal, parts_of(formula)[1]) - wanted), (values, formula))
                for values, formula in (
                    self._instances(goal, hint, [*about, *clues]) if wanted or not hint.unasked else ()
                )
                if formula not in tried and _bears_on(goal, wanted, hint, parts_of(formula)[1])
            ]
            for values, formula in cheapest(MAX_INSTANCES, options):
                tried.add(formula)
                if fact := self._apply(script, hint, values, formula):
                    facts.append(fact)
        return facts

    def _premise(self, goal: Goal, hint: Lemma) -> Proof:
        try:
            return self.premises(hint)(goal)
        except Stuck:
            self.obstacles.hints[hint.name] = f"its premise {goal.formula} is not shown"
            raise

    def _apply(self, script: Script, hint: Lemma, values: tuple[Term, ...], formula: Term) -> Term | None:
        """Plain comparisons that cannot be shown yet stay as conditions of the fact that is returned."""
        (premise, conclusion), goal, name = parts_of(formula), script.goal, hint.name
        plain = {p: goal.context.decide(p) for p in t.conjuncts(premise) if not shapes.predicates_in(p)}
        for part in (part for part, known in plain.items() if known is False):
            self.obstacles.hints.setdefault(name, f"its premise {part} is false here")
            return None
        waiting = t.all_of(
            *(p for p, known in plain.items() if not known and not attempt(goal.of(p), self.plain, 0.2))
        )

        def premises(goal: Goal) -> Proof:
            return averaging.side_by_side(goal, t.conjuncts(goal.formula), partial(self._premise, hint=hint))

        def by_instance(goal: Goal) -> Proof:
            if goal.formula is not conclusion:
                return goal.by("assume", (), by_instance)
            return goal.by("instance", values, premises, detail=hint.id)

        if not script.try_have(fact := t.implies(waiting, conclusion), by_instance, 0.6):
            return None
        if waiting is t.TRUE:
            self.obstacles.applied.setdefault(name, conclusion)
        else:
            self.obstacles.hints[name] = f"its premise {waiting} is not shown"
        return fact
