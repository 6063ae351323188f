"""Candidates for a counterexample in numbers alone, with a value for every variable that the judge asks
for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from knnproof.derivation.linking import linked
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined
from knnproof.kernel.context import Context
from knnproof.kernel.obligations import set_aside
from knnproof.kernel.questions import Question, is_about_numbers, meant
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.hunt.points import Hunt, Witness, is_rational


def _plain_facts(conditions: Term) -> list[Term]:
    """Those that a point can be tested against, and one that is always true for each variable that they
    lack."""
    facts = [fact for fact in t.conjuncts(meant(conditions)) if not shapes.predicates_in(fact)]
    named = t.all_of(*facts).free
    return facts + [t.rel(v, "==", v) for v in shapes.variables(conditions) if v not in named]


def _point_meeting(conditions: Sequence[Term]) -> Witness:
    """Empty if none is found."""
    facts = _plain_facts(t.all_of(*conditions))
    hunt = Hunt(Context().assume(t.all_of(*facts)), facts, t.FALSE)
    return next((point for effort in (0, 1) for point in hunt.rounds(effort)), {})


class Candidates:
    """`is_plain(context, formula)` tries a quick proof."""

    def __init__(self, question: Question, is_plain: Callable[[Context, Term], object]) -> None:
        self.question, self._is_plain = question, is_plain
        self._numeric = list(filter(is_about_numbers, question.demands))

    @cached_property
    def domain(self) -> Term:
        """The conditions in numbers that bear on the claim."""
        start = self.question.claim.free | self.question.condition.free
        return t.all_of(*linked(self._numeric, start), self.question.condition)

    @cached_property
    def need_no_model(self) -> bool:
        """Whether numbers are all that a counterexample needs."""
        about = t.all_of(self.question.claim, self.domain)
        apart = set_aside(self.question, about.free)
        rest = [demand for demand in self.question.demands if demand not in apart]
        return shapes.is_scalar(t.all_of(self.question.claim, self.question.condition)) and all(
            map(is_about_numbers, rest)
        )

    def completed(self, witness: Witness) -> Witness:
        """With values for the variables of the hypotheses that do not bear on the claim."""
        return witness if set_aside(self.question, witness.keys()) else self._elsewhere | witness

    @cached_property
    def _elsewhere(self) -> Witness:
        found: Witness = {}
        near = t.all_of(self.question.claim, self.domain).free
        waiting = [fact for fact in self._numeric if fact.free and fact.free.isdisjoint(near)]
        while waiting:
            group = linked(waiting, waiting[0].free)
            found |= _point_meeting(group)
            waiting = [fact for fact in waiting if fact not in group]
        return found

    @cached_property
    def _hunts(self) -> list[tuple[str, Hunt]]:
        """First for a point with no value, unless there plainly is none; then for a false one."""
        claim, facts = self.question.claim, _plain_facts(self.domain)
        context = Context().assume(t.all_of(*facts))
        needs = [part for part in t.conjuncts(defined(claim)) if not shapes.predicates_in(part)]
        hunts = [("refuted", Hunt(context, facts, claim))]
        if doubtful := [part for part in needs if not self._is_plain(context, part)]:
            every_variable = [t.rel(v, "==", v) for v in shapes.variables(claim)]
            hunts.insert(0, ("undefined", Hunt(context, [*facts, *every_variable], t.all_of(*doubtful))))
        return hunts

    @property
    def may_diverge(self) -> bool:
        return self._hunts[-1][1].costly

    def at_effort(self, effort: int) -> Iterator[tuple[str, Witness]]:
        """A point with an irrational value is tried from the second round on, after the rational ones."""
        for status, hunt in self._hunts:
            irrational = []
            for witness in islice(hunt.rounds(effort), 2 * effort + (10 if hunt.definitions else 2)):
                if is_rational(witness):
                    yield status, witness
                elif effort:
                    irrational.append(witness)
            yield from ((status, witness) for witness in irrational[:2])
        if effort == 1 and self.may_diverge:  # No sampling shows that an integral diverges: try round points.
            yield from (("undefined", witness) for witness in self._hunts[-1][1].round_points(6))
