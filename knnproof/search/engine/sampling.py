"""Points at which the facts of a context hold.

Variables are drawn one after another, each within the bounds that the facts give it once the earlier ones
are known. A `Choice` says where within them, so that a point on a boundary stays on it as others move.
"""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from flint import arb, ctx

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.budget import spend
from knnproof.kernel.context import Context
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal
from knnproof.search.engine.numeric import Point, sign

PRECISION = 256
POINTS, COSTLY_POINTS = 40, 8
_SPREADS = (0.4, 0.8, 0.3, 2.0, 0.6, 1.2, 0.4, 9.0)
_ROUND = (0.5, 1, 1, 2, 2, 3, 0.25, 4, 1.5, 10)


@dataclass(frozen=True)
class Choice:
    """An offset from the `low` or `high` bound, from `zero`, or from the variable drawn `before`."""

    anchor: str
    offset: arb


class Domain:
    def __init__(self, context: Context, formula: Term) -> None:
        facts = [fact for fact in shapes.connected(context, formula) if shapes.is_plain(fact)]
        self.order: list[tuple[Term, list[tuple[Term, Term, t.Signs]], list[Term]]] = []
        waiting = shapes.variables(formula, *facts)
        while waiting:  # Each round picks the variable to be drawn last of those that are left.
            options = []
            for variable in waiting:
                own = [fact for fact in facts if variable in fact.free]
                lines = [
                    (fact, shapes.linear(context.gap(fact), variable))
                    for fact in own
                    if fact.op in t.RELATIONS
                ]
                edges = [
                    (po.to_term(p[0]), po.to_term(p[1]), t.RELATIONS[f.op])
                    for f, p in lines
                    if p and f.op != "!="
                ]
                defined = any(signs == {0} for *_, signs in edges)
                # An integer is best drawn early, unless a fact bounds it by a formula in other variables.
                led = any(variable in f.args and len(f.free) > 2 and f.op != "==" for f in own)
                fractional = variable.op == "int" and len(waiting) > 1
                rank = (
                    len(own) - len(edges),
                    not defined,
                    variable in formula.free,
                    not led,
                    fractional,
                    variable.key,
                )
                options.append((rank, variable, edges, own))
            _, variable, edges, own = min(options, key=lambda option: option[0])
            self.order.insert(0, (variable, edges, own))
            waiting.remove(variable)
            facts = [fact for fact in facts if fact not in own]

    def place(self, choices: Sequence[Choice]) -> Point | None:
        point, before = Point({}), arb(0)
        spend(2 + 2 * len(self.order))
        for (variable, edges, facts), choice in zip(self.order, choices, strict=True):
            ends: dict[int, tuple[arb, bool]] = {}
            for slope, rest, signs in edges:
                way, edge = sign(point(slope)), -point(rest) / point(slope)
                if not way or not edge.is_finite():
                    continue
                for side in (1, -1):
                    if -side * way in signs:  # The fact lets the variable pass the edge from this side.
                        continue
                    strict = 0 not in signs
                    if variable.op == "int":
                        edge, strict = _whole(edge, side, strict), False
                    if (
                        side not in ends
                        or (edge - ends[side][0]) * side > 0
                        or (strict and edge.overlaps(ends[side][0]))
                    ):
                        ends[side] = edge, strict
            value = before = _chosen(choice, ends, before, variable.op == "int")
            point.set(variable, value)
            if not value.is_finite() or not all(point.truth(fact) for fact in facts):
                return None
        return point

    @cached_property
    def definitions(self) -> dict[Term, Term]:
        """The value of each variable that an equation fixes, as it is written where it stands alone."""
        found = {}
        for variable, edges, facts in self.order:
            sides = [pair for fact in facts if fact.op == "==" for pair in (fact.args, fact.args[::-1])]
            values = [value for name, value in sides if name is variable and variable not in value.free]
            values += [-rest / slope for slope, rest, signs in edges if signs == {0}]
            if values:
                found[variable] = values[0]
        return found

    def defined_value(self, variable: Term, earlier: Mapping[Term, Term]) -> Term:
        """A number, or a formula in numbers where it is irrational."""
        formula = t.substitute(self.definitions[variable], earlier)
        number = po.value(Context().normal(formula))
        return formula if number is None else t.num(number)

    @cached_property
    def is_curved(self) -> bool:
        """Whether a fact is not a bound on a variable, so that no choice aims at its edge."""
        return any(len(edges) < sum(fact.op != "!=" for fact in facts) for _, edges, facts in self.order)

    def at_edge(self, choices: list[Choice], n: int) -> list[Choice]:
        """The choices with one offset scaled until the point is only just in the domain, if that can be."""

        def scaled(power: float) -> list[Choice]:
            offset = (choices[n].offset * arb(2) ** power).mid()
            return [*choices[:n], Choice(choices[n].anchor, offset), *choices[n + 1 :]]

        inside = bool(self.place(choices))
        other = next(
            (p for p in (2.0, -2.0, 8.0, -8.0, 40.0, -40.0) if bool(self.place(scaled(p))) != inside), None
        )
        if other is None:
            return choices
        good, bad = (0.0, other) if inside else (other, 0.0)
        for _ in range(20):
            middle = (good + bad) / 2
            good, bad = (middle, bad) if self.place(scaled(middle)) else (good, middle)
        return scaled(good)

    def random_choices(self, chance: random.Random, wildness: float) -> list[Choice]:
        """`wildness` is the usual number of decades by which an offset differs from 1."""
        choices = []
        for _ in self.order:
            anchor = chance.choice(("low", "low", "high", "high", "zero", "zero", "before"))
            draw = chance.random()
            if draw < 0.12:
                size = 0.0
            elif draw < 0.3:
                size = chance.choice(_ROUND)
            else:
                size = 10 ** max(-290, min(290, chance.gauss(0, wildness)))  # Within the range of a float.
            way = 1 if anchor in ("low", "high") else chance.choice((1, 1, -1))
            choices.append(Choice(anchor, arb(size) * way))
        return choices


def _whole(edge: arb, side: int, strict: bool) -> arb:
    """The first integer on the inner side of an edge."""
    nearest = (edge.mid() + 0.5).mid().floor().mid()
    if edge.overlaps(nearest):
        return nearest + side if strict else nearest
    return edge.mid().ceil().mid() if side > 0 else edge.mid().floor().mid()


def _chosen(choice: Choice, ends: dict[int, tuple[arb, bool]], before: arb, whole: bool) -> arb:
    offset, side = choice.offset, {"low": 1, "high": -1}.get(choice.anchor, 0)
    if side and side not in ends:
        side, offset = (-side, offset) if -side in ends else (0, offset * side)
    if not side:
        value = offset + (before if choice.anchor == "before" else 0)
        value = (value + 0.5).mid().floor().mid() if whole else value
        beyond = [s for s, (end, _) in ends.items() if (value - end) * s < 0]
        if not beyond:
            return value
        side, offset = beyond[0], abs(offset)
    if len(ends) == 2:
        width = ends[-1][0] - ends[1][0]
        if width > 0:  # Squeeze the offset into the range. In a long one, small offsets keep their size.
            scale = width if whole or width > 30 else 1
            offset = offset * width / (offset + scale)
        else:
            offset = arb(0)
    return ends[side][0] + side * ((offset + 0.5).mid().floor().mid() if whole else offset.mid())


def has_point(context: Context, formula: Term) -> bool:
    domain, chance = Domain(context, formula), random.Random(0)
    with ctx.workprec(PRECISION):
        return any(domain.place(domain.random_choices(chance, 1 + n % 3)) for n in range(POINTS))


def points(goal: Goal, about: Term | None = None) -> list[Point]:
    """A fixed sample of the domain of the variables of the goal, or of a term."""
    formula = t.all_of(*(t.rel(v, "==", v) for v in shapes.variables(about or goal.formula)))
    key = ("points", formula, *(fact for fact in shapes.connected(goal.context, formula) if fact.free))
    if key not in goal.search.memory:
        domain, chance = Domain(goal.context, formula), random.Random(0)
        wanted, found = POINTS if domain.order else 1, list[Point]()
        with ctx.workprec(PRECISION):
            for n in range(5 * wanted):
                point = domain.place(domain.random_choices(chance, _SPREADS[n % len(_SPREADS)]))
                if point:
                    found.append(point)
                if len(found) == wanted:
                    break
            if len(found) > COSTLY_POINTS:  # The few that a costly term gets include the farthest out.
                far = max(
                    found[COSTLY_POINTS - 1 :], key=lambda p: max(abs(v).mid() for v in p.values.values())
                )
                found.insert(COSTLY_POINTS - 1, found.pop(found.index(far)))
        goal.search.memory[key] = found
    sample: list[Point] = goal.search.memory[key]
    return sample


def _is_costly(term: Term) -> bool:
    short = term.op == "sum" and not term.free and term.args[3].op == "num" and term.args[3].value < 10
    return term.op in t.BINDERS and not short


def values(goal: Goal, term: Term) -> list[arb]:
    """A term's values on the sample. Integrals and sums are costly, so they get fewer points."""
    sample = points(goal, t.rel(term, "==", t.add(*shapes.variables(goal.formula))))
    sample = sample[:COSTLY_POINTS] if any(map(_is_costly, t.subterms(term))) else sample
    spend(len(sample) * min(term.size, 300) // 12)
    with ctx.workprec(PRECISION):
        return [point(term) for point in sample]


def signs(goal: Goal, term: Term) -> set[int]:
    """The signs that a term is seen to take."""
    return {found for value in values(goal, term) if (found := sign(value)) is not None}


def seen_false(goal: Goal) -> bool:
    """Whether the sample plainly breaks a relation, at a point that also meets the facts about sums."""
    facts, gap = shapes.connected(goal.context, goal.formula), goal.formula.args[0] - goal.formula.args[1]
    ignored = [fact for fact in facts if fact.op in t.RELATIONS and fact.free and not shapes.is_plain(fact)]
    if ignored and (not all(map(shapes.is_scalar, ignored)) or any(map(_is_costly, t.subterms(gap)))):
        return False
    if any(sub.op == "integral" or sub is t.INFINITY for sub in t.subterms(gap)):
        return False  # Quadrature can miss a peak altogether.
    with ctx.workprec(PRECISION):
        return any(
            (found := sign(value)) is not None
            and found not in t.RELATIONS[goal.formula.op]
            and (found or value.is_zero())
            and all(map(point.truth, ignored))
            for point, value in zip(points(goal), values(goal, gap), strict=False)
        )


def side(goal: Goal, term: Term) -> int:
    """1 or -1 if the term is seen on that side of 0 and never on the other, else 0."""
    return sum(signs(goal, term))
