"""Proving one line of a derivation: hints are applied, and means are removed until arithmetic sees the rest.

The search runs three times over the ways of removing means, each time with more at the leaves: z3 alone; then
cases on events and on zeros; then the whole strategy for inequalities between numbers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from knnproof.kernel import terms as t
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import predicates, shapes
from knnproof.search.engine.goals import (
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
from knnproof.search.engine.logic import taken_apart
from knnproof.search.engine.signs import prepare
from knnproof.search.engine.smt import arithmetic, with_function_facts
from knnproof.search.scalar import algebra, averaging, cases, generalising
from knnproof.search.structural import sequences
from knnproof.search.structural.hints import Hints, Obstacles
from knnproof.search.tasks import Lemma


def _has_mean_within_its_own(formula: Term) -> bool:
    """Whether a mean holds another over the same source, as a variance does."""
    means = (sub for sub in shapes.outside_binders(formula) if sub.op == "mean")
    return any(
        s.op == "mean" and s.args[0] is mean.args[0] for mean in means for s in t.subterms(mean.args[1])
    )


class LineProver:
    def __init__(self, hints: Sequence[Lemma], level: int, obstacles: Obstacles, line: Term = t.TRUE) -> None:
        self.level, self.obstacles, self.line = level, obstacles, line
        self.hints = Hints(hints, obstacles, self._without, quick if level else arithmetic)
        self.run: Tactic = remembered(self._run)
        self._others: dict[Lemma, LineProver] = {}
        bare = (hint for hint in hints if hint.id == "induction" and not hint.arguments)
        self._induction = next((partial(self._by_induction, hint=hint) for hint in bare), None)

    def _without(self, hint: Lemma) -> Tactic:
        """The prover for a hint's premises."""
        if hint not in self._others:
            others = [other for other in self.hints.listed if other is not hint]
            self._others[hint] = LineProver(others, max(self.level, 1), Obstacles())
        return self._others[hint].run

    def _run(self, goal: Goal) -> Proof:
        op = goal.formula.op
        if op == "or" and self.hints.named and (proof := attempt(goal, self._from_hints, 0.5)):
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
        if self._induction:
            with suppress(Stuck):
                return script.close(partial(first, tactics=[self._induction], share=0.8))
        if facts := self.hints.bring_in(script):
            prepare(script, about=t.all_of(goal.formula, *facts))
        elif not self.level and shapes.is_plain(goal.formula) and (proof := attempt(goal, solve, 0.6)):
            return proof
        return script.close(lambda inner: first(inner, self._moves(inner, facts), 0.7))

    def _by_induction(self, goal: Goal, hint: Lemma) -> Proof:
        others = [other for other in self.hints.listed if other is not hint]
        self.obstacles.hints[hint.name] = "its start or its step is not shown"
        return first(goal, sequences.inductions(goal, LineProver(others, self.level, self.obstacles).run))

    def _from_hints(self, goal: Goal) -> Proof:
        script = Script(goal)
        clues = [self.line] if goal.formula.op == "finite" else []
        facts = self.hints.bring_in(script, *clues)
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
            yield from cases.pinned(goal, self.run)
        if self.level and (case := cases.open_case(goal, facts)):
            yield lambda goal: goal.cases(case, self.run)
        yield from sequences.telescopings(goal, self.run)
        yield from averaging.moves(goal, self.run, set(t.subterms(*facts)))
        hidden = [
            sub
            for sub in shapes.outside_binders(goal.formula)
            if sub.op in ("abs", "min", "max") and goal.tidy(sub).op != sub.op
        ]
        inside_piece = any(sub.op == "mean" for sub in shapes.outside_binders(*hidden))
        if self.level and (inside_piece or _has_mean_within_its_own(goal.formula)):
            yield partial(algebra.restated, tactic=self.run)
        if self.level and unexplained and facts:
            yield partial(self._bridged, facts=facts)
        if self.level > 1:
            yield partial(generalising.as_numbers, facts=facts)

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


def prove_line(goal: Goal, hints: Sequence[Lemma], obstacles: Obstacles) -> Proof:
    line = t.conjuncts(parts_of(goal.formula)[1])[-1:]
    return first(goal, (LineProver(hints, level, obstacles, *line).run for level in range(3)), 0.8)
