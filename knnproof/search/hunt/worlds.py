"""Looking through small models for those that meet some hypotheses, and for values at which to try a line."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import Any

from knnproof.derivation.linking import behind
from knnproof.kernel import terms as t
from knnproof.kernel.obligations import declared_ranges
from knnproof.kernel.questions import SmallModel, general
from knnproof.kernel.terms import Symbol, Term
from knnproof.search.engine import shapes
from knnproof.semantics.interpretation import Valuation, as_term, rational
from knnproof.semantics.world import MAX_STEPS, Draws, World, reduced

MAX_GUESSES = 100
_ROUND = [
    Fraction(n, d)
    for n, d in ((1, 2), (1, 1), (2, 1), (1, 4), (3, 4), (3, 1), (1, 10), (10, 1), (0, 1), (-1, 1))
]


@lru_cache(maxsize=2**12)
def _holds(formula: Term, *parts: frozenset[tuple[Any, Any]]) -> bool:
    laws, values, lengths = map(dict, parts)
    return World(SmallModel("", laws, values), lengths).meets(formula)


class TriedWorld(World):
    """It shares its answers with every model that has the same parts behind a formula.

    The judge's does not.
    """

    def __init__(self, model: SmallModel, lengths: Mapping[Term, Term]) -> None:
        super().__init__(model, lengths)
        self._met: dict[Term, bool] = {}

    def meets(self, formula: Term) -> bool:
        if formula not in self._met:
            names = behind(formula, self.model, self.lengths)
            tables: list[Mapping[Any, Any]] = [self.model.laws, self.model.values, self.lengths]
            parts = (frozenset((name, table[name]) for name in names & table.keys()) for table in tables)
            self._met[formula] = _holds(formula, *parts)
        return self._met[formula]

    def outcomes(self, about: Term, conditions: Term, count: int) -> Iterator[Outcome]:
        """Values of the free variables and sources at which the conditions hold."""
        free = [v for v in t.ordered(about.free | conditions.free) if v not in self.model.values]
        chance, seen = random.Random(0), set()
        self.interpretation.steps_left = MAX_STEPS
        pools: list[Sequence[Any]] = [
            list(self.interpretation.outcomes(v)) if v.op == "source" else _round_values(v, _ROUND)
            for v in free
        ]
        for _ in range(12 * count):
            picks = tuple(chance.randrange(len(pool)) for pool in pools)
            if picks not in seen and count:
                seen.add(picks)
                values: dict[Term, Any] = {
                    v: pool[pick] for v, pool, pick in zip(free, pools, picks, strict=True)
                }
                draws = {
                    v: tuple(as_term(place).value for place in values.pop(v))
                    for v in free
                    if v.op == "source"
                }
                outcome = Outcome(self, values, draws)
                if all(self._meets_at(part, outcome) for part in t.conjuncts(conditions)):
                    count -= 1
                    yield outcome

    def _meets_at(self, condition: Term, outcome: Outcome) -> bool:
        """A condition that speaks of all values is costly, and many lines share it, so its answer is kept."""
        if condition.op == "forall" and all(v.op in ("var", "int") for v in condition.free):
            numbers = {v: t.num(q) for v, q in outcome.numbers.items() if v in condition.free}
            return self.meets(t.substitute(condition, numbers))
        return outcome.valuation().truth(condition)


@dataclass(frozen=True)
class Outcome:
    """A model with values for the variables and sources that it leaves free."""

    world: World
    numbers: Mapping[Term, Fraction]
    draws: Draws

    def valuation(self, steps: int = MAX_STEPS) -> Valuation:
        at = self.world.at(self.draws, steps)
        return Valuation(at.interpretation, {**at.drawn, **{v: rational(q) for v, q in self.numbers.items()}})

    def reduced(self, formula: Term, steps: int = MAX_STEPS) -> Term:
        return reduced(formula, self.valuation(steps))

    def __str__(self) -> str:
        values: dict[Term, object] = {
            source: ", ".join(map(str, drawn)) for source, drawn in self.draws.items()
        }
        values |= self.numbers
        return ", ".join(
            [f"model {self.world.model.name}", *(f"{v} = {values[v]}" for v in t.ordered(values))]
        )


def _round_values(variable: Term, values: Sequence[Fraction]) -> list[Fraction]:
    return [value for value in values if variable.op != "int" or value.denominator == 1]


def _cost(model: SmallModel) -> tuple[int, int]:
    return sum(law.interval is not None for law in model.laws.values()), len(model.meets)


def _without_later_symbols(model: SmallModel, fixed: SmallModel, lengths: Mapping[Term, Term]) -> SmallModel:
    """A symbol on an index that is declared only after the line has no range to be checked over."""

    def is_later(name: t.Parameter) -> bool:
        indices = [s for s in name.sources if t.is_integer(s)] if isinstance(name, Symbol) else []
        return name not in fixed.values and not lengths.keys() >= set(indices)

    return replace(model, values={name: value for name, value in model.values.items() if not is_later(name)})


def worlds_meeting(
    models: Iterable[SmallModel],
    fixed: SmallModel,
    lengths: Mapping[Term, Term],
    demands: Sequence[Term],
    about: Term = t.TRUE,
    tries: int = 1,
    preset: Mapping[Term, Term] | None = None,
    semantics: Callable[[SmallModel, Mapping[Term, Term]], TriedWorld] = TriedWorld,
) -> Iterator[TriedWorld]:
    """Up to `tries` worlds of each model that meet the demands. Variables get the `preset` values, or the
    model's own, or round ones.

    With one try only, models are taken from the simplest up; else the file's own come first."""
    preset = preset or {}
    if any(fixed.values.get(variable, value) is not value for variable, value in preset.items()):
        return
    for model in sorted(models, key=_cost) if tries == 1 else models:
        model = _without_later_symbols(model, fixed, lengths)
        formulas = t.ordered([*demands, *map(general, model.meets)])
        needed = shapes.variables(*formulas, *model.values.values())
        unset = [variable for variable in needed if variable not in model.values and variable not in preset]
        chance, found, seen = random.Random(0), 0, set()
        for _ in range(MAX_GUESSES * tries if unset else 1):
            guess = tuple(t.num(chance.choice(_round_values(v, _ROUND[:9]))) for v in unset)
            if guess in seen:
                continue
            seen.add(guess)
            world = semantics(model.with_values({**dict(zip(unset, guess, strict=True)), **preset}), lengths)
            if all(map(world.meets, formulas)) and all(map(world.meets, declared_ranges(world.model, fixed))):
                yield world
                found += 1
                if found == tries or about.free.isdisjoint(unset):
                    break
