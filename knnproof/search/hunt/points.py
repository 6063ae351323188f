"""Looking for points at which a formula fails. What turns up is only a candidate until the kernel agrees.

The hunt samples boundaries, round numbers and extreme scales, walks downhill from the tightest points, and
probes around them at ever finer distances. z3 adds models of its own.
"""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from flint import arb, ctx

from knnproof.kernel import intervals as iv
from knnproof.kernel import terms as t
from knnproof.kernel.arithmetic import Query
from knnproof.kernel.budget import spend
from knnproof.kernel.context import Context
from knnproof.kernel.solver import ask
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.numeric import Point, ball, simplest_between
from knnproof.search.engine.sampling import Choice, Domain

Numbers: TypeAlias = dict[Term, Fraction]
Witness: TypeAlias = dict[Term, Term]
PRECISION = 400
_TOLERANCES = [Fraction(1, 2 * 10**n) for n in (0, 1, 2, 3, 4, 6, 9, 12, 16, 22, 30, 40, 60, 100)]
_PROBES = (-2, -4, -6, -8, -10, -13, -16, -20, -25, -32, -45, 3, 6, 9, 12, 16, 24, 40, 100, 900)
_SCALES = (0.5, 1.0, 1.5, 4.0, 12.0, 0.3, 40.0)


def _near(value: Fraction, variable: Term, tolerance: Fraction) -> Fraction:
    """The simplest number within a relative tolerance."""
    room = tolerance * abs(value)
    if abs(value) > 100 and room >= 1:
        unit: int = 10 ** (len(str(int(room))) - 1)
        return Fraction(round(value / unit) * unit)
    if 0 < abs(value) < Fraction(1, 100) and tolerance > Fraction(1, 200):
        return 1 / _near(1 / value, variable, tolerance)
    return value if variable.op == "int" and room < 1 else simplest_between(value - room, value + room)


def _simpler(value: Fraction, variable: Term) -> list[Fraction]:
    """Simpler numbers to try in a value's place: round ones, and ones that approach it."""

    def height(number: Fraction) -> int:
        return abs(number.numerator) + number.denominator

    anchor = value.limit_denominator(4) if abs(value) < 100 else Fraction(0)
    sizes = [
        Fraction(size)
        for size in (1, 2, 3, 4, 5, 10, 20, 100, *(10**n for n in (3, 4, 6, 9, 12, 15, 20, 30)))
    ]
    way = 1 if value > anchor else -1
    options = {anchor, *(anchor + way * step for size in sizes for step in (size, 1 / size))}
    options |= {Fraction(0), Fraction(1 if value > 0 else -1)}
    options |= {_near(value, variable, room) for room in _TOLERANCES[:8]}
    whole = [option for option in options if variable.op == "var" or option.denominator == 1]
    return sorted(
        (option for option in whole if height(option) < height(value)), key=lambda q: (height(q), q)
    )


def is_rational(witness: Witness) -> bool:
    return all(value.op == "num" for value in witness.values())


class Hunt:
    """For points of the context's domain where the formula is false."""

    def __init__(self, context: Context, facts: list[Term], formula: Term) -> None:
        self.context, self.facts, self.formula = context, facts, formula
        self.domain = Domain(context, t.all_of(formula, *facts))
        self.variables = [variable for variable, *_ in self.domain.order]
        self.definitions = self.domain.definitions
        self.chance = random.Random(0)
        self.size = formula.size // 3
        self.costly = any(sub.op in t.BINDERS for sub in t.subterms(formula))
        self.noise = 1e-3 if any(sub.op in shapes.PIECEWISE for sub in t.subterms(formula)) else 1e-9
        self.seen: list[tuple[arb, int, list[Choice]]] = []
        self.offered: set[tuple[Term, ...]] = set()
        self.ties = self.roundings_left = 0

    def _margin(self, formula: Term, point: Point) -> arb:
        """How safely the formula holds, relative to the size of its sides. Negative where it fails."""
        op, args = formula.op, formula.args
        if op in ("and", "or", "implies"):
            parts = [
                self._margin(t.negation(a) if op == "implies" and n == 0 else a, point)
                for n, a in enumerate(args)
            ]
            finite = [part for part in parts if part.is_finite()]
            return (min if op == "and" else max)(finite, key=arb.mid) if finite else parts[0]
        if op not in t.RELATIONS:
            return arb({True: 1, False: -1, None: 1}[point.truth(formula)])
        left, right = point(args[0]), point(args[1])
        gap = left - right if op[0] == ">" else right - left
        scale = (abs(left) + abs(right)).upper()
        if t.ZERO in args:
            summands = shapes.difference(formula) if op[0] in "<>" else args[0]
            scale = (
                sum((abs(point(part)) for part in summands.args), arb(0)).upper()
                if summands.op == "add"
                else scale + 1
            )
        margin = gap / scale if scale > 0 else gap
        return {"==": -abs(margin), "!=": abs(margin)}.get(op, margin)

    def _fails(self, point: Point) -> bool:
        return point.truth(self.formula) is False

    def _score(self, choices: list[Choice]) -> tuple[arb | None, Point | None]:
        point = self.domain.place(choices)
        spend(self.size)
        margin = self._margin(self.formula, point) if point else None
        return (margin, point) if margin is not None and margin.is_finite() else (None, None)

    def _offer(self, point: Point, margin: arb) -> Iterator[Witness]:
        """A failing point, first rounded as far as it keeps failing."""
        if not self.roundings_left or not self._fails(point):
            return
        if self.costly and not margin < -self.noise:  # The quadrature is not to be trusted further.
            return
        if not margin < 0:
            self.ties += 1
            if self.ties > 60:
                return
        values = {v: point.values[v] for v in self.variables}
        if not all(
            abs(value) < 2**4000 and (abs(value) > 2.0**-1000 or value.contains(0))
            for value in values.values()
        ):
            return
        exact = {
            v: Fraction(0) if value.contains(0) else iv.rational(value.mid()) for v, value in values.items()
        }
        found = self._rounded(exact, certain=bool(margin < 0))
        if found is None:
            return
        self.roundings_left -= 1
        if (key := tuple(found.values())) not in self.offered:
            self.offered.add(key)
            yield found

    def _holds_up(self, free: Numbers, certain: bool, rational: bool = False) -> bool:
        spend(self.size)
        point = Point({variable: ball(value) for variable, value in free.items()})
        for variable, value in self.definitions.items():
            point.set(variable, point(value))
        if not all(point.truth(fact) for fact in self.facts) or not self._fails(point):
            return False
        if certain and not self._margin(self.formula, point) < 0:
            return False
        return not rational or is_rational(self._completed(free))

    def _rounded(self, exact: Numbers, certain: bool) -> Witness | None:
        """All the values as coarsely as possible, and then each by itself. Rational points come first."""
        exact = {variable: value for variable, value in exact.items() if variable not in self.definitions}
        tries = [(True, room) for room in _TOLERANCES[:4] if self.definitions]
        for rational, room in [*tries, *((False, room) for room in _TOLERANCES)]:
            free = {variable: _near(value, variable, room) for variable, value in exact.items()}
            if self._holds_up(free, certain, rational):
                break
        else:
            return None
        rational = is_rational(self._completed(free))
        for variable in exact:
            options = _simpler(free[variable], variable)
            tens = [value for value in options[4:] if value in (10, 100, 1000, 10_000)]
            for value in options[:4] + tens if self.costly else options[:40]:
                if self._holds_up(other := free | {variable: value}, certain, rational):
                    free = other
                    break
        return self._completed(free)

    def _completed(self, free: Numbers) -> Witness:
        """Variables that an equation defines follow the others, as formulas where they are irrational."""
        witness = {variable: t.num(value) for variable, value in free.items()}
        for variable in self.definitions:
            witness[variable] = self.domain.defined_value(variable, witness)
        return witness

    def sample(self, count: int) -> Iterator[Witness]:
        count = count // 8 if self.costly else count
        for n in range(count):
            with ctx.workprec(PRECISION):
                choices = self.domain.random_choices(
                    self.chance, _SCALES[n % (2 if self.costly and self.formula.op == "==" else len(_SCALES))]
                )
                if self.domain.is_curved and n % 3 == 2:
                    choices = self.domain.at_edge(choices, self.chance.randrange(len(choices)))
                margin, point = self._score(choices)
                if margin is None or point is None:
                    continue
                self.seen.append((margin.mid(), len(self.seen), choices))
                found = list(self._offer(point, margin))
            yield from found

    def round_points(self, count: int, failing: bool = False) -> Iterator[Witness]:
        """Simple points of the domain: all, or those at which the formula seems to fail."""
        seen: list[Numbers] = []
        for n in range(40):
            with ctx.workprec(PRECISION):
                offsets = [arb(1 if n < 2 else self.chance.choice((0, 0.5, 1, 2, 3))) for _ in self.variables]
                point = self.domain.place([Choice(("low", "high")[n % 2], offset) for offset in offsets])
                if not point or not all(abs(value) < 1e9 for value in point.values.values()):
                    continue
                free = {
                    variable: iv.rational(value.mid()).limit_denominator(10**6)
                    for variable, value in point.values.items()
                    if variable not in self.definitions
                }
                if free in seen or len(seen) == count:
                    continue
                seen.append(free)
                wanted = not failing or self._holds_up(free, certain=False)
            if wanted:
                yield self._completed(free)

    def _starts(self, count: int) -> list[list[Choice]]:
        """The tightest points seen; the tightest of moderate size; and some at random."""

        def moderate(choices: list[Choice]) -> bool:
            return all(1 / 30 < abs(choice.offset) < 30 for choice in choices)

        ranked = [
            choices for margin, _, choices in sorted(self.seen, key=lambda row: row[:2]) if margin > 1e-100
        ]
        tame = [choices for choices in ranked if moderate(choices)]
        exact = [choices for margin, _, choices in self.seen if not margin > 1e-100]
        groups = [
            tame[:count],
            ranked[:count],
            self.chance.sample(exact, min(count, len(exact))),
            self.chance.sample(tame, min(count, len(tame))),
        ]
        return [group[n] for n in range(count) for group in groups if n < len(group)][:count]

    def _probe(self, choices: list[Choice]) -> list[Witness]:
        """Step off a point by each power of ten, in each variable."""
        for n, choice in enumerate(choices):
            for size in (arb(10) ** power for power in _PROBES):
                for offset in (choice.offset + size, choice.offset - size):
                    margin, point = self._score(
                        [*choices[:n], replace(choice, offset=offset.mid()), *choices[n + 1 :]]
                    )
                    if (
                        margin is not None
                        and point is not None
                        and (found := list(self._offer(point, margin)))
                    ):
                        return found
        return []

    def _descend(self, choices: list[Choice], steps: int) -> list[Witness]:
        """A pattern search on the logarithms of the offsets, with a step of its own for each direction."""
        best, _ = self._score(choices)
        size = len(choices)
        ways = [{n: 1} for n in range(size)] + [
            {n: 1, m: s} for n in range(size) for m in range(n) for s in (1, -1)
        ][:12]
        strides = [arb(0.7)] * len(ways)
        for step in range(steps):
            k, moved = step % len(ways), False
            for stride in (strides[k], -strides[k]):
                trial = [
                    replace(c, offset=(c.offset * (stride * ways[k][n]).exp()).mid()) if n in ways[k] else c
                    for n, c in enumerate(choices)
                ]
                margin, point = (
                    self._score(trial) if all(abs(c.offset) < 2**3900 for c in trial) else (None, None)
                )
                if margin is not None and point is not None and best is not None and margin < best:
                    if found := list(self._offer(point, margin)):
                        return found
                    choices[:], best, strides[k], moved = (
                        trial,
                        margin,
                        (stride * 2 if abs(stride) < 40 else stride),
                        True,
                    )
                    break
            if not moved:
                strides[k] /= 4
                if all(abs(stride) < 1e-45 for stride in strides):
                    break
        return []

    def refine(self, starts: int, steps: int) -> Iterator[Witness]:
        for choices in self._starts(starts // 3 + 1 if self.costly else starts):
            with ctx.workprec(PRECISION):
                start = list(choices)
                found = self._descend(start, steps * len(start) // (6 if self.costly else 1)) or self._probe(
                    start
                )
            yield from found

    def by_solver(self, effort: int) -> Iterator[Witness]:
        """A model of z3's, where the formula is algebraic enough for it to mean something."""
        whole = any(variable.op == "int" for variable in self.variables)
        try:
            question = Query(
                self.context, [*self.facts, t.negation(self.formula)], "integer" if whole else "real"
            )
        except OverflowError:
            return
        names = {v: question.names[v, 1] for v in self.variables if (v, 1) in question.names}
        wanted = "".join(f"(eval {name} :completion true)" for name in names.values())
        answer = ask(
            f"(set-option :pp.decimal true)(set-option :pp.decimal_precision 60){question.text}{wanted}",
            effort,
        )
        if answer[:1] != ["sat"] or len(answer) != len(names) + 1:
            return
        exact = dict.fromkeys(self.variables, Fraction(1))
        for variable, line in zip(names, answer[1:], strict=True):
            digits = re.search(r"\d+(\.\d+)?", line)
            exact[variable] = Fraction(digits[0] if digits else 0) * (-1 if "-" in line else 1)
        with ctx.workprec(PRECISION):
            found = self._rounded(exact, True) or self._rounded(exact, False)
        if found is not None:
            yield found

    def rounds(self, effort: int) -> Iterator[Witness]:
        """Effort 0 is a first look; each further one costs about four times as much."""
        self.roundings_left = 4 + 8 * effort
        if not self.variables:  # A plain success is only doubted late: quadrature can be wrong.
            with ctx.workprec(PRECISION):
                holds = self.costly and Point({}).truth(self.formula)
            if not holds or effort >= 2:
                yield {}
            return
        if effort == 1 and self.costly and self.formula.op in ("<", ">", "!="):
            yield from self.round_points(6, failing=True)  # Sampling passes over sides that tie.
        yield from self.sample(60 * 4**effort)
        if effort and not self.costly:
            yield from self.by_solver(50_000 * 4**effort)
        if effort and not (self.costly and self.formula.op == "=="):
            yield from self.refine(*((4, 40) if effort == 1 else (4 * effort**2, 120)))
