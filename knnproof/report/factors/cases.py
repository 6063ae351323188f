"""Concrete cases of a proved inequality, and the values that terms have in them."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import islice

from knnproof.crosscheck.digits import evaluate
from knnproof.derivation.linking import behind, linked
from knnproof.kernel import terms as t
from knnproof.kernel.judge import Theorem
from knnproof.kernel.obligations import declared_ranges
from knnproof.kernel.questions import SmallModel, general, index_lengths, is_about_numbers, stated
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.semantics.interpretation import MAX_DRAWS, Valuation, as_term
from knnproof.semantics.sweep import Unsupported
from knnproof.semantics.world import Draws, World

#: Effort is counted in the steps of a `Valuation`. One term or hypothesis may take so many.
STEPS_FOR_ONE = 40_000
_STEPS_TO_START, _STEPS_FOR_QUADRATURE = 20, 200
_GUESSES, _CASES_OF_A_MODEL = 1_000, 12
_ROUND = [Fraction(text) for text in ("1", "2", "1/2", "3", "1/4", "5", "3/4", "10", "1/10", "100", "-1")]
#: So that the ratio of any two values is a float too.
_SMALLEST, _LARGEST = 1e-150, 1e150

Point = Mapping[str, Fraction]


@dataclass
class Effort:
    """What may still be spent."""

    left: int


class Case:
    """A model with a value for each variable, and for each source that the inequality leaves free."""

    def __init__(self, world: World, draws: Draws, effort: Effort) -> None:
        self.world, self.draws, self.effort = world, draws, effort
        #: Whether a value has been asked for that could not be given.
        self.has_failed = False

    @contextmanager
    def _counted(self) -> Iterator[Valuation]:
        self.effort.left -= _STEPS_TO_START
        if (allowed := min(STEPS_FOR_ONE, self.effort.left)) <= 0:
            raise Unsupported("the effort is spent")
        try:
            yield self.world.at(self.draws, allowed)
        finally:
            self.effort.left -= allowed - self.world.interpretation.steps_left

    def holds(self, formula: Term) -> bool:
        """Whether it is known to."""
        with suppress(Unsupported, RecursionError), self._counted() as at:
            return at.truth(formula)
        return False

    def _in_numbers(self, term: Term) -> Term:
        with self._counted() as at:
            try:
                return as_term(at(term))
            except Unsupported:
                if not is_about_numbers(term):
                    raise
            return t.substitute(term, {v: as_term(at(v)) for v in term.free})  # Such as a series.

    def value(self, term: Term) -> float | None:
        """None where there is no value, or none that can be had with the effort allowed."""
        with suppress(Unsupported, RecursionError):
            numbers = self._in_numbers(term)
            binders = [part for part in t.subterms(numbers) if part.op in t.BINDERS]
            nested = any(inner.op in t.BINDERS for part in binders for inner in t.subterms(part.args[1]))
            cost = sum(_STEPS_FOR_QUADRATURE * part.args[1].size for part in binders)
            if not nested and cost <= self.effort.left:
                self.effort.left -= cost
                value = evaluate(numbers, {}, 20)
                if not value or _SMALLEST < abs(value) < _LARGEST:
                    return float(value)
        self.has_failed = True
        return None

    def described(self, about: Sequence[Term]) -> list[str]:
        """The values that these terms depend on at first hand, each as `name = value`."""
        model, lengths = self.world.model, self.world.lengths
        named = t.names_in(t.all_of(*about))
        constants = [model.values[name] for name in named if name in model.values]
        sizes = [*lengths.values(), *(law.draws for law in model.laws.values())]
        values = {str(v): str(model.values[v]) for v in shapes.variables(*about, *constants, *sizes)}
        values |= {str(source): ", ".join(map(str, drawn)) for source, drawn in self.draws.items()}
        return [f"{name} = {values[name]}" for name in sorted(values, key=str.lower)]


def _hypotheses(theorem: Theorem) -> list[Term]:
    """Those in force and the citations used, each said of all values of the sources."""
    question = theorem.question
    cited = [ground.statement for ground in theorem.grounds if ground.kind == "cited"]
    named = [statement for _, statement in question.hypotheses]
    return list(map(_everywhere, t.ordered([*stated(question.facts), *map(general, [*named, *cited])])))


def _everywhere(formula: Term) -> Term:
    return t.for_all([v for v in t.ordered(formula.free) if v.op == "source"], formula)


def _is_declared(name: t.Parameter, lengths: Mapping[Term, Term]) -> bool:
    """Not so for a symbol on an index that is declared only after the claim."""
    return isinstance(name, Term) or all(s in lengths for s in name.sources if t.is_integer(s))


def families(
    theorem: Theorem, models: Sequence[SmallModel], points: Sequence[Point], effort: Effort
) -> list[Family]:
    """One for each model, the cheapest first. A claim about numbers has one, and needs no model."""
    question, hypotheses = theorem.question, _hypotheses(theorem)
    about = t.all_of(question.claim, question.condition, *question.links)
    family = partial(Family, question.condition, about, points, effort)
    near = linked(hypotheses, about.free)
    if all(map(is_about_numbers, [about, *near])):
        return [family(SmallModel(), {}, near)]
    lengths, found = index_lengths(question.facts), []
    for model in sorted(models, key=lambda m: sum(law.interval is not None for law in m.laws.values())):
        own = replace(model, values={n: v for n, v in model.values.items() if _is_declared(n, lengths)})
        ranges = map(_everywhere, declared_ranges(own, question.meaning))
        found.append(family(own, lengths, [*hypotheses, *ranges]))
    return found


@dataclass
class Family:
    """The cases of one model that meet the `condition` and the `demands`.

    The variables that it leaves open get round values, or those of the `points` if no round ones will do.
    """

    condition: Term
    about: Term
    points: Sequence[Point]
    effort: Effort
    model: SmallModel
    lengths: Mapping[Term, Term]
    demands: list[Term]

    def __post_init__(self) -> None:
        named = shapes.variables(self.about, *self.demands, *self.model.values.values())
        named += [variable for variable in t.ordered(self.about.free) if variable.op == "point"]
        self.unset = [variable for variable in dict.fromkeys(named) if variable not in self.model.values]
        self.demands = [*filter(is_about_numbers, t.conjuncts(self.condition)), *self.demands]
        self._behind = {demand: behind(demand, self.model, self.lengths) for demand in self.demands}
        self._met: dict[tuple[Term, tuple[Fraction, ...]], bool] = {}

    def cases(self) -> Iterator[Case]:
        pools = {variable: self._pool(variable) for variable in self.unset}
        for points in ([{}] * _GUESSES, self.points):
            found = self._meeting(pools, points)
            if (first := next(found, None)) is not None:
                yield first
                yield from islice(found, _CASES_OF_A_MODEL - 1)
                return

    def _case(self, values: Mapping[Term, Fraction]) -> Case:
        model = self.model.with_values({variable: t.num(value) for variable, value in values.items()})
        return Case(World(model, self.lengths), {}, self.effort)

    def _pool(self, variable: Term) -> list[Fraction]:
        """The round values that meet what is said of this variable alone."""
        parts = t.conjuncts(t.all_of(*self.demands))
        own = t.all_of(*(part for part in parts if part.free == {variable} and is_about_numbers(part)))
        values = [value for value in _ROUND if variable.op != "int" or value.denominator == 1]
        if variable in [*self.lengths.values(), *(law.draws for law in self.model.laws.values())]:
            values = [value for value in values if value <= MAX_DRAWS]
        return [value for value in values if self._case({variable: value}).holds(own)] or [Fraction(0)]

    def _meets(self, case: Case, values: Mapping[Term, Fraction]) -> bool:
        """A demand is evaluated once for the values that bear on it. One that fails is tried first next."""
        keys = {d: (d, tuple(values[v] for v in values if v in self._behind[d])) for d in self.demands}
        if not all(self._met.get(key, True) for key in keys.values()):
            return False
        for demand, key in keys.items():
            if key not in self._met:
                self._met[key] = case.holds(demand)
            if not self._met[key]:
                self.demands = [demand, *(other for other in self.demands if other is not demand)]
                return False
        return True

    def _meeting(self, pools: Mapping[Term, list[Fraction]], points: Sequence[Point]) -> Iterator[Case]:
        chance, seen = random.Random(0), set()
        for point in points:
            values = {v: point.get(str(v), chance.choice(pool)) for v, pool in pools.items()}
            is_whole = all(value.denominator == 1 for v, value in values.items() if v.op == "int")
            if is_whole and self.effort.left > 0 and (key := tuple(values.values())) not in seen:
                seen.add(key)
                if self._meets(case := self._case(values), values):
                    yield from (drawn for drawn in self._drawn(case) if drawn.holds(self.condition))

    def _drawn(self, case: Case) -> list[Case]:
        """The case at a few values of the free sources."""
        sources = [variable for variable in t.ordered(self.about.free) if variable.op == "source"]
        interpretation, chance = case.world.interpretation, random.Random(0)
        interpretation.steps_left = STEPS_FOR_ONE
        try:
            pools = [list(islice(interpretation.outcomes(source), 1000)) for source in sources]
        except Unsupported:
            return []
        picks = dict.fromkeys(
            tuple(tuple(as_term(place).value for place in chance.choice(pool)) for pool in pools)
            for _ in range(8)
        )
        return [Case(case.world, dict(zip(sources, pick, strict=True)), self.effort) for pick in picks]
