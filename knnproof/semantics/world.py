"""What the judge asks of a model: whether it meets a formula, and what a line comes to in it."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import TypeAlias

from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined
from knnproof.kernel.context import Context
from knnproof.kernel.questions import SmallModel
from knnproof.kernel.terms import Term
from knnproof.semantics.interpretation import Interpretation, Valuation, as_term, rational
from knnproof.semantics.sweep import Unsupported

MAX_STEPS = 400_000
#: The coordinates that each free source has drawn.
Draws: TypeAlias = Mapping[Term, tuple[Fraction, ...]]


def _decided(comparison: Term) -> bool | None:
    context = Context()
    return context.decide(comparison) if context.decide(defined(comparison)) else None


class World:
    """A model with the lengths of the indices."""

    def __init__(self, model: SmallModel, lengths: Mapping[Term, Term]) -> None:
        self.model, self.lengths = model, lengths
        self.interpretation = Interpretation(model, lengths, _decided)

    def at(self, draws: Draws, steps: int = MAX_STEPS) -> Valuation:
        """The draws must be possible ones."""
        self.interpretation.steps_left = steps
        values = {source: tuple(map(rational, drawn)) for source, drawn in draws.items()}
        for source, drawn in values.items():
            if not self.interpretation.is_outcome(source, drawn):
                raise Unsupported(f"{source} cannot take this value")
        return Valuation(self.interpretation, values)

    def meets(self, formula: Term) -> bool:
        """Whether a formula is known to hold here, at all values of the sources."""
        sources = [variable for variable in t.ordered(formula.free) if variable.op == "source"]
        try:
            return self.at({}).truth(t.for_all(sources, formula))
        except (Unsupported, RecursionError):
            return False

    def reduced(self, formula: Term, draws: Draws, steps: int = MAX_STEPS) -> Term:
        """The formula about numbers that a formula comes to."""
        return reduced(formula, self.at(draws, steps))


def reduced(formula: Term, at: Valuation) -> Term:
    if formula.op in t.CONNECTIVES:
        return formula.with_args(reduced(part, at) for part in formula.args)
    if formula.op in t.RELATIONS:
        return formula.with_args(as_term(at(side)) for side in formula.args)
    return t.TRUE if at.truth(formula) else t.FALSE
