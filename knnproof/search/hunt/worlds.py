"""Lines in concrete models: whether a model meets the hypotheses, and what a line comes to there."""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import chain
from typing import Any

from knnproof.derivation.document import Entry, Law, Parameter, SmallModel, hypotheses, index_lengths
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined
from knnproof.kernel.context import Context
from knnproof.kernel.terms import Symbol, Term
from knnproof.search.engine import shapes
from knnproof.semantics.interpretation import Interpretation, Values, as_term, rational
from knnproof.semantics.sweep import Unsupported

MAX_STEPS = 400_000
MAX_GUESSES = 100
_ROUND = [
    Fraction(n, d)
    for n, d in ((1, 2), (1, 1), (2, 1), (1, 4), (3, 4), (3, 1), (1, 10), (10, 1), (0, 1), (-1, 1))
]


def as_formula(condition: Entry) -> Term:
    if any(isinstance(p, Symbol) or p.op == "source" for p in condition.parameters):
        return t.call("diverges", t.ONE)  # No model can settle this, as none can a claim about all functions.
    variables = [p for p in condition.parameters if isinstance(p, Term)]
    return t.for_all(variables, t.implies(condition.condition, condition.body))


def _decided(comparison: Term) -> bool | None:
    context = Context()
    return context.decide(comparison) if context.decide(defined(comparison)) else None


@lru_cache(maxsize=2**12)
def _names_in(term: Term) -> frozenset[Parameter]:
    found: set[Parameter] = set()
    for sub in t.subterms(term):
        if sub.op in ("apply", "draw", "size"):
            found |= {sub.value, *(sub.value.sources if sub.op == "apply" else ())}
        elif sub.op in t.VARIABLES or sub.op == "source":
            found.add(sub)
    return frozenset(found)


def _terms_of(law: Law) -> list[Term]:
    return [law.draws, *chain(*law.atoms), *(law.interval or ()), *([law.like] if law.like else [])]


@lru_cache(maxsize=2**12)
def _holds(formula: Term, *parts: frozenset[tuple[Any, Any]]) -> bool:
    """Worked out from nothing but these parts of a model, so all models that have them share the answer."""
    laws, values, sizes = map(dict, parts)
    meaning = Interpretation(SmallModel("", "", laws, values), _decided)
    meaning.sizes, meaning.steps_left = sizes, MAX_STEPS
    sources = [v for v in t.ordered(formula.free) if v.op == "source"]
    try:
        return meaning.truth(t.for_all(sources, formula), {})
    except (Unsupported, RecursionError):
        return False


@dataclass(frozen=True)
class Outcome:
    """A model with values for the variables and sources that it leaves free."""

    world: World
    values: Values

    def reduced(self, formula: Term, steps: int = MAX_STEPS) -> Term:
        """The formula about numbers that a relation comes to."""
        if formula.op in t.CONNECTIVES:
            return formula.with_args(map(self.reduced, formula.args))
        meaning = self.world.fresh(steps)
        if formula.op not in t.RELATIONS:
            return t.TRUE if meaning.truth(formula, self.values) else t.FALSE
        return formula.with_args(as_term(meaning.value(side, self.values)) for side in formula.args)

    def numbers(self) -> dict[Term, Fraction]:
        given = {v: self.world.fresh().value(v, {}) for v in self.world.model.values if isinstance(v, Term)}
        found = {v: as_term(value) for v, value in (given | dict(self.values)).items() if v.op != "source"}
        return {variable: term.value for variable, term in found.items() if term.op == "num"}

    def draws(self) -> dict[str, tuple[Fraction, ...]]:
        return {
            str(s): tuple(as_term(c).value for c in drawn)
            for s, drawn in self.values.items()
            if s.op == "source"
        }

    def __str__(self) -> str:
        shown = {
            str(v): ", ".join(map(str, value)) if isinstance(value, tuple) else value
            for v, value in self.values.items()
        }
        return ", ".join(
            [f"model {self.world.model.name}", *(f"{name} = {value}" for name, value in shown.items())]
        )


class World:
    """A model in which all the variables of the hypotheses have values."""

    def __init__(self, model: SmallModel, standing: Sequence[Term]) -> None:
        self.model, self._meaning = model, Interpretation(model, _decided)
        self._meaning.sizes = index_lengths(standing)
        self._met: dict[Term, bool] = {}

    def fresh(self, steps: int = MAX_STEPS) -> Interpretation:
        self._meaning.steps_left = steps
        return self._meaning

    def meets(self, formula: Term) -> bool:
        """Whether a formula is known to hold here, at all values of the sources."""
        if formula not in self._met:
            self._met[formula] = _holds(formula, *self._parts_behind(formula))
        return self._met[formula]

    def _parts_behind(self, formula: Term) -> list[frozenset[tuple[Any, Any]]]:
        """The laws, values and lengths of indices that a formula depends on."""
        tables: list[Mapping[Any, Any]] = [self.model.laws, self.model.values, self._meaning.sizes]
        reached: set[Parameter] = set()
        waiting = [formula]
        while waiting:
            for name in _names_in(waiting.pop()) - reached:
                reached.add(name)
                for found in (table[name] for table in tables if name in table):
                    waiting += _terms_of(found) if isinstance(found, Law) else [found]
        return [frozenset((name, table[name]) for name in reached & table.keys()) for table in tables]

    def cases(self, about: Term, condition: Term, count: int) -> Iterator[Outcome]:
        """Values of the free variables and sources at which the condition holds."""
        free = [v for v in t.ordered(about.free | condition.free) if v not in self.model.values]
        chance, seen = random.Random(0), set()
        pools = [
            list(self.fresh().outcomes(v))
            if v.op == "source"
            else [rational(q) for q in _ROUND if v.op != "int" or q.denominator == 1]
            for v in free
        ]
        for _ in range(12 * count):
            picks = tuple(chance.randrange(len(pool)) for pool in pools)
            if picks not in seen and count:
                seen.add(picks)
                values = {v: pool[pick] for v, pool, pick in zip(free, pools, picks, strict=True)}
                if self.fresh().truth(condition, values):
                    count -= 1
                    yield Outcome(self, values)


def _declared_ranges(model: SmallModel, fixed: SmallModel) -> list[Term]:
    """That the model's own formulas give values of the declared kind."""
    found = []
    for name in model.values:
        if isinstance(name, Term):
            found += [t.call("integer", name)] * (name.op == "int")
        elif name not in fixed.values:
            variables = [t.var(f"argument#{n}") for n, _ in enumerate(name.takes)]
            value = name(*variables)
            parts = [
                t.rel(value, op, end) for op, end in ((">=", name.low), ("<=", name.high)) if end is not None
            ]
            found.append(
                t.for_all(
                    variables, t.all_of(*parts, *[t.call("integer", value)] * (name.gives == "integer"))
                )
            )
    return found


def _cost(model: SmallModel) -> tuple[int, int]:
    return sum(law.interval is not None for law in model.laws.values()), len(model.meets)


class Worlds:
    """The models of a document, each tried with round values for the variables that it leaves open."""

    def __init__(self, models: Iterable[SmallModel], fixed: SmallModel) -> None:
        self.models, self.fixed = list(models), fixed
        self._worlds: dict[tuple[object, ...], World] = {}

    def _completed(self, model: SmallModel, values: Mapping[Term, Term], standing: Sequence[Term]) -> World:
        key = (model, *values, *values.values(), *standing)
        if key not in self._worlds:
            completed = dict(model.values)
            completed.update(values.items())
            self._worlds[key] = World(replace(model, values=completed), standing)
        return self._worlds[key]

    def meeting(
        self,
        standing: Sequence[Term],
        conditions: Iterable[Entry],
        about: Term,
        tries: int,
        preset: Mapping[Term, Term] | None = None,
    ) -> Iterator[World]:
        """Up to `tries` worlds of each model that meet the hypotheses, with the `preset` values.

        With one try only, models are taken from the simplest up; else the file's own come first."""
        conditions, preset = list(conditions), preset or {}
        if any(self.fixed.values.get(variable, value) is not value for variable, value in preset.items()):
            return
        for model in sorted(self.models, key=_cost) if tries == 1 else self.models:
            formulas = t.ordered([*hypotheses(standing), *map(as_formula, (*conditions, *model.meets))])
            needed = shapes.variables(*formulas, *model.values.values())
            unset = [
                variable for variable in needed if variable not in model.values and variable not in preset
            ]
            chance, found = random.Random(0), 0
            for _ in range(MAX_GUESSES * tries if unset else 1):
                values = {
                    v: t.num(chance.choice([q for q in _ROUND[:9] if v.op == "var" or q.denominator == 1]))
                    for v in unset
                }
                world = self._completed(model, {**values, **preset}, standing)
                if all(map(world.meets, formulas)) and all(
                    map(world.meets, _declared_ranges(world.model, self.fixed))
                ):
                    yield world
                    found += 1
                    if found == tries or about.free.isdisjoint(unset):
                        break
