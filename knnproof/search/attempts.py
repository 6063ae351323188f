"""Working on one task: the search for a proof and the hunt for a counterexample take turns.

What comes out is only a certificate. Whether it settles anything is for the judge to say.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain
from typing import Any

from flint import ctx

from knnproof.derivation import shelves
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.context import Context
from knnproof.kernel.obligations import obligation
from knnproof.kernel.questions import Certificate, Question, SmallModel, index_lengths, meant
from knnproof.kernel.rules import Proof, Rejected, Statement
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal, Tactic, attempt, quick, solve
from knnproof.search.engine.numeric import Point
from knnproof.search.hunt.numbers import Candidates
from knnproof.search.hunt.points import Witness
from knnproof.search.hunt.worlds import TriedWorld, worlds_meeting
from knnproof.search.scalar.order import new_search
from knnproof.search.structural.hints import Obstacles
from knnproof.search.structural.line_prover import prove_line
from knnproof.search.tasks import Task

#: Each turn: the effort of the hunt, then the work allowed to the search and its caution. Turns that spread
#: the work over many moves alternate with turns that trust the first ones.
TURNS = (
    (0, 45_000, 0.7),
    (1, 130_000, 0.25),
    (2, 200_000, 1.0),
    (2, 700_000, 0.4),
    (3, 2_000_000, 1.0),
    (4, 9_000_000, 0.5),
)
#: A line of a derivation gets so many turns if it is about numbers, and otherwise so much work.
LINE_TURNS = 3
LINE_WORK = 400_000
WITNESS_WORK = 150_000


@cache
def library() -> dict[str, Statement]:
    return {name: axiom.statement for name, axiom in shelves.axioms().items()}


@dataclass
class Workspace:
    """What the tasks of one batch share: the contexts of their facts, and what has been learnt in them."""

    roots: dict[tuple[Term, ...], Context] = field(default_factory=dict)
    memory: dict[tuple[Any, ...], Any] = field(default_factory=dict)
    worlds: dict[Any, TriedWorld] = field(default_factory=dict)

    def world(self, model: SmallModel, lengths: Mapping[Term, Term]) -> TriedWorld:
        if (key := (model, *model.values.values(), *lengths.items())) not in self.worlds:
            self.worlds[key] = TriedWorld(model, lengths)
        return self.worlds[key]

    def root(self, facts: tuple[Term, ...]) -> Context:
        if facts not in self.roots:
            self.roots[facts] = Context.standing(meant(t.all_of(*facts)))
        return self.roots[facts]


class Searcher:
    """`reason` says what was left over, once the certificates have run out."""

    def __init__(self, task: Task, workspace: Workspace | None = None) -> None:
        self.task, self.question, workspace = task, task.question, workspace or Workspace()
        self.root, self._bare = workspace.root(self.question.facts), Context()
        self.search = new_search(
            {lemma.id: lemma.statement for lemma in task.lemmas} | library(), workspace.memory
        )
        self.is_scalar = shapes.is_scalar(t.all_of(self.question.claim, self.question.condition))
        self.candidates = Candidates(
            self.question, lambda context, part: self._found(context, part, quick, 3_000)
        )
        self.world = workspace.world
        self.obstacles, self.reason = Obstacles(), ""
        self._unfinished: list[tuple[str, Witness]] = []

    def certificates(self, turns: int) -> Iterator[Certificate]:
        """The first is nearly always right. Asking for another goes on as if it had not been found."""
        if self.task.offered is not None:
            yield from self._at_offered(dict(self.task.offered))
            return
        if self.task.doubted and not self.candidates.need_no_model:
            yield from self._in_models()
        if self.is_scalar:
            yield from self._in_turns(turns)
        else:
            yield from self.proofs(LINE_WORK)
            self.reason = self._left_over(otherwise="")
        if not self.task.doubted:
            yield from self._in_models()
        self.reason = self.reason or self._but_for_reservations() or self._left_over()

    def _found(self, root: Context, formula: Term, tactic: Tactic, work: float) -> Proof | None:
        with limited(work):
            try:
                return attempt(Goal(self.search, root, formula), tactic)
            except RecursionError:
                return None
        self.search.cut_short += 1
        return None

    def _by_hints(self, goal: Goal) -> Proof:
        return prove_line(goal, self.task.lemmas, self.obstacles)

    def proofs(self, work: float) -> Iterator[Certificate]:
        is_plain = self.is_scalar and all(lemma.unasked for lemma in self.task.lemmas)
        goal = obligation(self.question, Certificate("proved"))
        if proof := self._found(self.root, goal, solve if is_plain else self._by_hints, work):
            yield Certificate("proved", proof)

    def confirmed(
        self, question: Question, draft: Certificate, work: float = WITNESS_WORK
    ) -> Certificate | None:
        """A counterexample with the proof that it is one."""
        with suppress(Rejected, OverflowError):
            if proof := self._found(self._bare, obligation(question, draft, self.world), solve, work):
                return replace(draft, proof=proof)
        return None

    def _at_offered(self, witness: Witness) -> Iterator[Certificate]:
        draft = Certificate("refuted", witness=self.candidates.completed(witness))
        try:
            goal = obligation(self.question, draft)
        except (Rejected, OverflowError) as error:
            self.reason = str(error)
            return
        if proof := self._found(self._bare, goal, self._by_hints, LINE_WORK):
            yield replace(draft, proof=proof)
        self.reason = self._left_over("the values given are not shown to be a counterexample")
        for demand in (*self.question.demands, *t.conjuncts(self.question.condition)):
            if demand.free <= witness.keys() and self._bare.decide(t.substitute(demand, witness)) is False:
                self.reason = f"the values given do not meet {demand}"

    def _in_turns(self, turns: int) -> Iterator[Certificate]:
        worth_more = True
        for effort, work, caution in TURNS[:turns]:
            self.search.caution = caution
            if self.task.doubted:
                yield from self.refutations(work / 3, effort)
            before = self.search.cut_short
            if worth_more and not self.reason:
                yield from self.proofs(work)
            worth_more = self.search.cut_short != before
            if not self.task.doubted:
                yield from self.refutations(work / 3, effort)
            if self.reason:
                return

    def refutations(self, work: float, effort: int) -> Iterator[Certificate]:
        """The first candidate that ran out of work is tried again in each later round, with more."""
        again, self._unfinished = self._unfinished[:1], []
        with suppress(OverflowError, RecursionError):
            for status, witness in chain(again, self.candidates.at_effort(effort)):
                before = self.search.cut_short
                yield from self._at_point(status, witness, work)
                if status == "refuted" and self.candidates.may_diverge and not self.reason:
                    yield from self._at_point("undefined", witness, work)
                if self.reason:
                    return
                if status == "refuted" and witness and self.search.cut_short != before:
                    self._unfinished.append((status, witness))

    def _at_point(self, status: str, witness: Witness, work: float) -> Iterator[Certificate]:
        """A point that meets only the hypotheses which bear on the claim gives a `reason`, and ends the
        turns."""
        near = Question(self.question.claim, self.candidates.domain)
        found = self.confirmed(near, Certificate(status, witness=witness), work)
        if found is None:
            return
        if self.candidates.need_no_model:
            # Where nothing else is demanded, this is the same goal, and the search remembers its proof.
            whole = self.confirmed(
                self.question, replace(found, witness=self.candidates.completed(witness)), work
            )
            if whole:
                yield whole
                return
        else:
            yield from self._in_models(witness)
        self.reason = f"{_failure(found)}, but nothing was found that meets all the other hypotheses too"

    def worlds(self, demands: list[Term], tries: int, preset: Witness | None = None) -> Iterator[TriedWorld]:
        question, lengths = self.question, index_lengths(self.question.facts)
        return worlds_meeting(
            self.task.models, question.meaning, lengths, demands, question.claim, tries, preset, self.world
        )

    def _in_models(self, preset: Witness | None = None) -> Iterator[Certificate]:
        question, claim = self.question, self.question.claim
        # A demand on a parameter is met as the condition is, by trying values in each model.
        local = [demand for demand in question.demands if not demand.free.isdisjoint(question.parameters)]
        demands = [demand for demand in question.demands if demand not in local]
        for world in self.worlds(demands, 12, preset):
            with suppress(Rejected, RecursionError):
                for outcome in world.outcomes(claim, t.all_of(question.condition, *local), 12):
                    if status := _suspected(outcome.reduced(claim)):
                        witness = {variable: t.num(value) for variable, value in outcome.numbers.items()}
                        draft = Certificate(status, witness=witness, model=world.model, draws=outcome.draws)
                        if found := self.confirmed(question, draft):
                            yield found

    def _but_for_reservations(self) -> str:
        if not self.question.reservations or not self.is_scalar:
            return ""
        literal = Searcher(Task(replace(self.question, reservations=())))
        found = next(chain(literal.refutations(15_000, 0), literal.refutations(40_000, 1)), None)
        if found is None:
            return ""
        shown = self.question.claim.free | self.question.condition.free
        near = replace(found, witness={v: value for v, value in found.witness.items() if v in shown})
        return (
            f"{_failure(near)}, unless {', '.join(map(str, self.question.reservations))} is meant too; "
            "if so, state that as a hypothesis, and if not, reorder the conditions or rename the parameter"
        )

    def _left_over(self, otherwise: str = "no proof and no counterexample was found") -> str:
        hints, applied, left = self.obstacles.hints, self.obstacles.applied, self.obstacles.left
        named = [lemma.name for lemma in self.task.lemmas if not lemma.unasked]
        if blocked := [name for name in named if name in hints and name not in applied]:
            return "; ".join(f"{name}: {hints[name]}" for name in blocked)
        gave = [f"{name} gives {applied[name]}" for name in named if name in applied]
        return "; ".join(filter(None, [*gave, f"left to show: {left}" if left else otherwise]))


def _failure(found: Certificate) -> str:
    what = "it fails" if found.status == "refuted" else "a side has no value"
    values = ", ".join(sorted(f"{variable} = {value}" for variable, value in found.witness.items()))
    return f"{what} at {values}" if values else f"{what} as it stands"


def _suspected(numbers: Term) -> str:
    """What a formula about numbers looks like at 100 bits. Only that is put to the kernel."""
    with ctx.workprec(100):
        return {True: "", False: "refuted", None: "undefined"}[Point({}).truth(numbers)]
