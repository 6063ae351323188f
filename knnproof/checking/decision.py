"""Deciding one relation: the search and the hunt take turns, and the kernel has the last word."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice
from typing import Any

from knnproof.checking import obligations
from knnproof.checking.certificates import Certificate
from knnproof.checking.results import Verdict
from knnproof.derivation.document import Hint, Parameter, hypotheses
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined
from knnproof.kernel.budget import limited
from knnproof.kernel.context import Context
from knnproof.kernel.rules import Proof, Rejected, Statement
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal, Tactic, attempt, quick, solve
from knnproof.search.hunt.points import Hunt, Witness, is_rational
from knnproof.search.scalar.order import new_search
from knnproof.search.structural.hints import Obstacles
from knnproof.search.structural.line_prover import prove_line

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
WITNESS_WORK = 150_000


@dataclass
class Question:
    """Whether `claim` holds where `given` does, in a `root` context made of the `standing` facts."""

    claim: Term
    given: Term = t.TRUE
    parameters: tuple[Parameter, ...] = ()
    standing: tuple[Term, ...] = ()
    hints: Sequence[Hint] = ()
    root: Context = field(default_factory=Context)
    memory: dict[tuple[Any, ...], Any] = field(
        default_factory=dict
    )  # what the search has learnt in that root

    def __post_init__(self) -> None:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), obligations.RECURSION_LIMIT))
        self.lemmas: dict[str, Statement] = {
            h.entry.id: obligations.statement_of(h.entry) for h in self.hints
        }
        self.search = new_search({**self.lemmas, **obligations.trusted()}, self.memory)
        self.obstacles, self._bare = Obstacles(), Context()
        self._unfinished: list[tuple[str, Witness]] = []
        self.is_scalar = shapes.is_scalar(t.all_of(self.claim, self.given))

    def verdict(self, status: str, **details: object) -> Verdict:
        return Verdict(status, self.claim, self.given, **details)  # type: ignore[arg-type]

    def _found(self, root: Context, formula: Term, tactic: Tactic, work: float) -> Proof | None:
        with limited(work):
            try:
                return attempt(Goal(self.search, root, formula), tactic)
            except RecursionError:
                return None
        self.search.cut_short += 1
        return None

    def proof(self, work: float) -> Verdict | None:
        plain = self.is_scalar and all(hint.entry.role == "fact" for hint in self.hints)
        tactic: Tactic = solve if plain else lambda goal: prove_line(goal, self.hints, self.obstacles)
        found = self._found(
            self.root, obligations.for_status("proved", self.given, self.claim, {}), tactic, work
        )
        if found is None:
            return None
        certificate = Certificate(
            "proved", self.claim, self.given, found, {}, self.parameters, self.standing, self.lemmas
        )
        try:
            uses = certificate.replay(self.root).uses
        except (Rejected, OverflowError) as error:
            self.obstacles.hints[""] = f"the kernel did not accept the proof that was found: {error}"
            return None
        return self.verdict("proved", certificate=certificate, uses=uses)

    def counterexample(
        self, status: str, claim: Term, given: Term, witness: Witness, work: float = WITNESS_WORK
    ) -> Certificate | None:
        """A certificate that the claim is false, or undefined, at a point where `given` holds."""
        try:
            goal, root = obligations.for_status(status, given, claim, witness), self._bare
            if found := self._found(root, goal, solve, work):
                certificate = Certificate(status, claim, given, found, witness)
                certificate.replay(root)
                return certificate
        except (Rejected, OverflowError):
            pass
        return None

    def refuted_at(self, witness: Mapping[Term, Term], work: float) -> Verdict:
        """Check a counterexample that a file offers. It may lean on the hints, which have no hypotheses."""
        try:
            goal = obligations.for_status("refuted", self.given, self.claim, witness)
            found = self._found(
                self._bare, goal, lambda goal: prove_line(goal, self.hints, self.obstacles), work
            )
            if found is None:
                return self.verdict("undecided", reason=self.left_over())
            certificate = Certificate("refuted", self.claim, self.given, found, witness, lemmas=self.lemmas)
            uses = certificate.replay(self._bare).uses
        except (Rejected, OverflowError) as error:
            return self.verdict("undecided", reason=str(error))
        return self.verdict("refuted", certificate=certificate, uses=uses).at(witness)

    @cached_property
    def domain(self) -> Term:
        """The conditions on the variables of a claim about numbers."""
        facts = filter(shapes.is_scalar, hypotheses(self.standing))
        return t.all_of(*shapes.linked(facts, t.all_of(self.claim, self.given)), self.given)

    @cached_property
    def _hunts(self) -> list[tuple[str, Hunt]]:
        """First for a point with no value, unless there plainly is none; then for a false one."""
        facts = t.conjuncts(obligations.meant(self.domain))
        facts = [fact for fact in facts if not shapes.predicates_in(fact)]
        context = Context().assume(t.all_of(*facts))
        needs = [part for part in t.conjuncts(defined(self.claim)) if not shapes.predicates_in(part)]
        doubtful = [part for part in needs if not self._found(context, part, quick, 3_000)]
        rest = t.all_of(*(t.rel(v, "==", v) for v in shapes.variables(self.claim)))
        hunts = (
            [("undefined", Hunt(context, [*facts, *t.conjuncts(rest)], t.all_of(*doubtful)))]
            if doubtful
            else []
        )
        return [*hunts, ("refuted", Hunt(context, facts, self.claim))]

    def _candidates(self, effort: int) -> Iterator[tuple[str, Witness]]:
        """A point with an irrational value is tried from the second round on, after the rational ones."""
        for status, hunt in self._hunts:
            irrational = []
            for witness in islice(hunt.rounds(effort), 2 + 2 * effort + 8 * bool(hunt.definitions)):
                if is_rational(witness):
                    yield status, witness
                elif effort:
                    irrational.append(witness)
            yield from ((status, witness) for witness in irrational[:2])
        hunt = self._hunts[-1][1]
        if effort == 1 and hunt.costly:  # No sampling shows that an integral diverges: try round points.
            yield from (("undefined", witness) for witness in hunt.round_points(6))

    def refutation(self, work: float, effort: int) -> Verdict | None:
        """The first candidate that ran out of work is tried again in each later round, with more."""
        again, self._unfinished = self._unfinished[:1], []
        with suppress(OverflowError, RecursionError):
            for status, witness in chain(again, self._candidates(effort)):
                before, may_diverge = self.search.cut_short, status == "refuted" and self._hunts[-1][1].costly
                for attempted in [status] + ["undefined"] * may_diverge:
                    if certificate := self.counterexample(attempted, self.claim, self.domain, witness, work):
                        return self.verdict(attempted, certificate=certificate).at(certificate.witness)
                if status == "refuted" and witness and self.search.cut_short != before:
                    self._unfinished.append((status, witness))
        return None

    def decide(self, turns: int, doubt_first: bool = True) -> Verdict:
        """Take up to so many turns. Without `doubt_first`, each hunt comes after its search."""
        worth_more = True
        for effort, work, self.search.caution in TURNS[:turns]:
            if doubt_first and (verdict := self.refutation(work / 3, effort)) is not None:
                return verdict
            before = self.search.cut_short
            if worth_more and (verdict := self.proof(work)) is not None:
                return verdict
            worth_more = self.search.cut_short != before
            if not doubt_first and (verdict := self.refutation(work / 3, effort)) is not None:
                return verdict
        return self.verdict("undecided", reason=self.left_over())

    def left_over(self, otherwise: str = "no proof and no counterexample was found") -> str:
        named_hints = ["", *(hint.entry.name for hint in self.hints if hint.entry.role != "fact")]
        blocked = [n for n in named_hints if n in self.obstacles.hints and n not in self.obstacles.applied]
        reasons = [f"{name}: {self.obstacles.hints[name]}".removeprefix(": ") for name in blocked]
        applied, left = self.obstacles.applied, self.obstacles.left
        gave = [f"{name} gives {applied[name]}" for name in named_hints if name in applied]
        rest = [f"left to show: {left}" if left else otherwise]
        return "; ".join(filter(None, reasons or gave + rest))


def named(witness: Mapping[Term, Fraction]) -> dict[str, Fraction]:
    return dict(sorted((str(variable), value) for variable, value in witness.items()))
