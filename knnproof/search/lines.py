"""Proving one line of a derivation: hints are applied, and means are removed until arithmetic sees the rest.

The search runs three times over the ways of removing means, each time with more at the leaves: z3 alone; then
cases on events and on zeros; then the whole strategy for inequalities between numbers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from knnproof.kernel import polynomials as po
from knnproof.kernel.rules import Proof, Rejected, instance
from knnproof.language import terms as t
from knnproof.language.document import Hint
from knnproof.language.terms import Term
from knnproof.search import algebra, averaging, predicates, shapes
from knnproof.search.goals import (
    Goal,
    Script,
    Stuck,
    Tactic,
    attempt,
    first,
    parts_of,
    quick,
    remembered,
    solve,
)
from knnproof.search.logic import taken_apart
from knnproof.search.matching import Matcher, anchors
from knnproof.search.signs import prepare
from knnproof.search.smt import arithmetic, with_function_facts

MAX_INSTANCES = 8


@dataclass
class Obstacles:
    """Why the hints did not apply, by name, and the last goal that was left."""

    hints: dict[str, str] = field(default_factory=dict)
    applied: set[str] = field(default_factory=set)
    left: Term | None = None


class LineProver:
    def __init__(self, hints: Sequence[Hint], level: int, obstacles: Obstacles) -> None:
        self.hints, self.level, self.obstacles = hints, level, obstacles
        self.run: Tactic = remembered(self._run)
        self._others: dict[int, LineProver] = {}

    def _without(self, hint: Hint) -> Tactic:
        """The prover for a hint's premises."""
        if id(hint) not in self._others:
            others = [other for other in self.hints if other is not hint]
            self._others[id(hint)] = LineProver(others, max(self.level, 1), Obstacles())
        return self._others[id(hint)].run

    def _run(self, goal: Goal) -> Proof:
        op = goal.formula.op
        named = any(hint.entry.role != "fact" for hint in self.hints)
        if op == "or" and named and (proof := attempt(goal, self._from_hints, 0.5)):
            return proof
        if proof := taken_apart(goal, self.run):
            return proof
        if op not in t.RELATIONS:
            numeric = [solve] if op in ("finite", "diverges") and goal.formula.args[0].op != "mean" else []
            return first(goal, [partial(predicates.prove, inner=self.run), self._from_hints, *numeric], 1)
        script = Script(goal)
        prepare(script)
        if script.goal.context.decide(goal.formula):
            return script.close(arithmetic)
        if facts := self._bring_in(script):
            prepare(script, about=t.all_of(goal.formula, *facts))
        elif self._is_plain(goal) and (proof := attempt(goal, solve, 0.6)):
            return proof
        return script.close(lambda inner: first(inner, self._moves(inner, facts), 0.7))

    def _is_plain(self, goal: Goal) -> bool:
        """Whether the goal is about numbers, with no integral or sum under which a hint might apply."""
        binders = any(sub.op in t.BINDERS for sub in t.subterms(goal.formula))
        return not self.level and shapes.is_scalar(goal.formula) and not binders

    def _from_hints(self, goal: Goal) -> Proof:
        script = Script(goal)
        facts = self._bring_in(script)
        if not facts:
            raise Stuck(goal.formula)
        return script.close(partial(arithmetic, using=facts))

    def _moves(self, goal: Goal, facts: list[Term]) -> Iterator[Tactic]:
        context = goal.context
        stated = [fact for fact in shapes.connected(context, goal.formula) if not shapes.predicates_in(fact)]
        told = shapes.unknowns(context, t.all_of(*stated))
        unexplained = [u for u in shapes.unknowns(context, goal.formula) - told if u.op in t.BINDERS]
        if not unexplained or self.level:
            self.obstacles.left = goal.formula if not unexplained else self.obstacles.left
            yield partial(arithmetic, using=facts)
            yield partial(with_function_facts, using=facts)
        if self.level:
            yield from algebra.pinned(goal, self.run)
        if self.level and (case := algebra.open_case(goal, facts)):
            yield lambda goal: goal.cases(case, self.run)
        yield from averaging.moves(goal, self.run, set(t.subterms(*facts)))
        hidden = [
            sub
            for sub in shapes.outside_binders(goal.formula)
            if sub.op in ("abs", "min", "max") and goal.tidy(sub).op != sub.op
        ]
        if self.level and any(sub.op == "mean" for sub in shapes.outside_binders(*hidden)):
            yield partial(algebra.restated, tactic=self.run)
        if self.level and unexplained and facts:
            yield partial(self._bridged, facts=facts)
        if self.level > 1:
            yield partial(algebra.as_numbers, facts=facts)

    def _bridged(self, goal: Goal, facts: list[Term]) -> Proof:
        """Compare the goal's means with those that the hints speak of, such as P(Z > t) with P(Z >= t)."""
        ours, theirs = (
            [b for b in shapes.outside_binders(*side) if b.op == "mean"] for side in ([goal.formula], facts)
        )
        script, plain = Script(goal), LineProver([], 1, Obstacles()).run
        pairs = [
            (a, b)
            for a in ours
            for b in theirs
            if a.args[0] is b.args[0] and a not in theirs and b not in ours
        ]
        links = [t.rel(a, op, b) for a, b in pairs[:4] for op in ("<=", ">=")]
        links = [link for link in links if script.try_have(link, plain, 0.2)]
        if not links:
            raise Stuck(goal.formula)
        return script.close(
            partial(
                first, tactics=[partial(f, using=facts + links) for f in (arithmetic, with_function_facts)]
            )
        )

    def _value(self, goal: Goal, term: Term) -> Term:
        """What the facts and hints say that a term equals."""
        equations = list(goal.context.facts)
        for hint in self.hints:
            if parts_of(goal.search.known[hint.entry.id].formula)[1].op == "==" and term.op != "size":
                equations += [parts_of(found)[1] for _, found in self._instances(goal, hint, [term])]
        for equation in equations:
            for one, other in (equation.args, equation.args[::-1]) if equation.op == "==" else ():
                if goal.normal(one) == goal.normal(term):
                    return other
        return term

    def _instances(
        self, goal: Goal, hint: Hint, about: list[Term]
    ) -> Iterator[tuple[tuple[Term, ...], Term]]:
        statement, name = goal.search.known[hint.entry.id], hint.entry.name
        for binding in Matcher(goal, statement).bindings(hint.arguments, anchors(*about), self._value):
            if missing := [p.name.partition("#")[0] for p in statement.parameters if p not in binding]:
                advice = f"nothing here fits it; give {', '.join(missing)}, as in {name}({missing[0]} = ...)"
                self.obstacles.hints.setdefault(name, advice)
                continue
            values = tuple(binding[parameter] for parameter in statement.parameters)
            try:
                yield values, instance(statement, values)
            except Rejected as error:
                self.obstacles.hints[name] = str(error)

    def _bring_in(self, script: Script) -> list[Term]:
        """Establish each instance of a hint that bears on the goal, or on another such instance."""
        facts: list[Term] = []
        tried: set[Term] = set()
        named = [hint for hint in self.hints if hint.entry.role != "fact"]
        for hint in [*named, *named * (len(named) > 1), *(hint for hint in self.hints if hint not in named)]:
            goal = script.goal
            about = [goal.formula, *facts]
            wanted, ranked = _subjects(goal, t.all_of(*about)), []
            for values, formula in self._instances(goal, hint, about) if wanted or hint in named else ():
                conclusion = parts_of(formula)[1]
                own = _subjects(goal, conclusion)
                if hint in named:
                    sources = {v for v in conclusion.free if v.op == "source"}
                    spelled_out = (
                        len(hint.arguments) == len(values) and sources and sources <= goal.formula.free
                    )
                    useful = bool(spelled_out) or not own or not own.isdisjoint(wanted)
                else:  # A fact comes in only when its whole left side is there.
                    left = (
                        _subjects(goal, t.rel(conclusion.args[0], "==", 0))
                        if conclusion.op in t.RELATIONS
                        else own
                    )
                    useful = bool(left) and left <= wanted
                if useful and formula not in tried:
                    ranked.append((len(own - wanted), len(ranked), values, formula))
            for *_, values, formula in sorted(ranked)[:MAX_INSTANCES]:
                tried.add(formula)
                if fact := self._apply(script, hint, values, formula):
                    facts.append(fact)
        return facts

    def _apply(self, script: Script, hint: Hint, values: tuple[Term, ...], formula: Term) -> Term | None:
        """Prove the premises that are about functions or sources. Plain comparisons may stay as conditions."""
        premise, conclusion = parts_of(formula)
        goal, inner = script.goal, self._without(hint)
        plain = [
            p for p in t.conjuncts(premise) if not shapes.predicates_in(p) and not goal.context.decide(p)
        ]
        if any(goal.context.decide(part) is False for part in plain):
            return None
        waiting = t.all_of(
            *(part for part in plain if not attempt(goal.of(part), quick if self.level else arithmetic, 0.2))
        )
        fact = t.implies(waiting, conclusion)

        def premises(goal: Goal) -> Proof:
            def one(part: Goal) -> Proof:
                try:
                    return inner(part)
                except Stuck:
                    self.obstacles.hints[hint.entry.name] = f"its premise {part.formula} is not shown"
                    raise

            return averaging.side_by_side(goal, t.conjuncts(goal.formula), one)

        def by_instance(goal: Goal) -> Proof:
            return goal.by("instance", values, premises, detail=hint.entry.id)

        if not script.try_have(
            fact, by_instance if waiting is t.TRUE else lambda g: g.by("assume", (), by_instance), 0.6
        ):
            return None
        if waiting is t.TRUE:
            self.obstacles.applied.add(hint.entry.name)
        else:
            self.obstacles.hints[hint.entry.name] = f"its premise {waiting} is not shown"
        return fact


def _subjects(goal: Goal, formula: Term) -> set[Term]:
    """The symbols, means, integrals and predicates that a formula is about."""
    unknowns = shapes.unknowns(goal.context, formula)
    inside = shapes.deep_atoms(
        goal.context, *(po.atom(u) for u in unknowns if t.kind(u) == "real" and u.op != "apply")
    )
    return {u for u in (*unknowns, *inside) if u.op in t.BINDERS or u.op in t.PREDICATES or u.op == "apply"}


def prove_line(goal: Goal, hints: Sequence[Hint], obstacles: Obstacles) -> Proof:
    levels = (LineProver(hints, level, obstacles).run for level in range(3))
    try:
        return first(goal, levels, 0.8)
    except OverflowError:
        raise Stuck(goal.formula) from None
