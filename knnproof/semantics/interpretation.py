"""A term in a model, reduced to a term about numbers alone.

Rational arithmetic, comparisons, and means of piecewise polynomials are carried out exactly. What is left,
such as exp(-1/8) or the integral of a smooth function between two rationals, stays a term: mpmath can
evaluate it, and the kernel can certify its sign.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly

from knnproof.derivation.document import Law, SmallModel
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.semantics.sweep import MAX_NESTING, Exact, Sweeps, Unsupported, level_of, settled

#: An exact value, a term that is left over, or for a source the tuple of its coordinates.
Value: TypeAlias = Any
Values: TypeAlias = Mapping[Term, Value]
MAX_DRAWS = 6
MAX_SUMMANDS = 2_000
_SWEPT = [t.var(f"v#{level + 1}") for level in range(MAX_NESTING)]
_ZERO, _ONE = fmpq(0), fmpq(1)


def rational(value: Fraction | int) -> Exact:
    return fmpq(value.numerator, value.denominator)


def as_term(value: Value) -> Term:
    if isinstance(value, fmpq):
        return t.num(Fraction(int(value.p), int(value.q)))
    if isinstance(value, fmpq_mpoly):
        rows = ((c, (v ** int(e) for v, e in zip(_SWEPT, row, strict=True) if e)) for row, c in value.terms())
        return t.add(*(t.mul(as_term(c), *powers) for c, powers in rows))
    term: Term = value
    return term


@lru_cache(maxsize=2**12)
def _is_total(term: Term) -> bool:
    """Whether the term has a value whatever its variables are, so that a factor 0 may skip it."""
    if term.op in ("div", "pow"):
        other = term.args[1]
        return other.op == "num" and other.value > 0 and t.is_integer(other) and _is_total(term.args[0])
    return term.op not in ("log", "sqrt", "tan", "Gamma", "factorial", "binomial", "integral") and all(
        map(_is_total, term.args)
    )


def _level(value: Value) -> int:
    if isinstance(value, Term):
        return max((_SWEPT.index(variable) for variable in value.free), default=-1)
    return max(map(_level, value)) if isinstance(value, tuple) else level_of(value)


class Interpretation:
    """`decide` settles a comparison between constants that are not rational, or returns None."""

    def __init__(self, model: SmallModel, decide: Callable[[Term], bool | None]) -> None:
        self.model, self.decide, self.sweeps = model, decide, Sweeps()
        self.steps_left = 0
        self.sizes: dict[Term, Term] = {}
        self._memo: dict[Any, Any] = {}

    def value(self, term: Term, values: Values) -> Value:
        op = term.op
        if op == "num":
            return rational(term.value)
        if term in values:
            found = values[term]
            return found[0] if isinstance(found, tuple) else found
        self.steps_left -= 1
        if self.steps_left < 0:
            raise Unsupported("this model is too large to go through")
        if op in ("apply", "mean", "sum", "integral"):
            return self._remembered(term, values)
        if op == "ind":
            return _ONE if self.truth(term.args[0], values) else _ZERO
        if op == "mul":
            return self._product(term, values)
        if op == "draw":
            coordinates, position = values.get(term.value, ()), self.whole(term.args[0], values)
            if not 1 <= position <= len(coordinates):
                raise Unsupported(f"{term.name} has no draw {position}")
            return coordinates[position - 1]
        if op in t.VARIABLES or op == "size":
            return self._own(self.value(self._given(term), {}))
        return self._operation(term, [self.value(arg, values) for arg in term.args])

    def _given(self, name: Any) -> Term:
        found = (
            self.sizes.get(name.value)
            if isinstance(name, Term) and name.op == "size"
            else self.model.values.get(name)
        )
        if found is None:
            raise Unsupported(f"the model gives no value to {name.name}")
        return found

    def _own(self, value: Value) -> Value:
        """A model must give each symbol a value; where its formula may have none, it says nothing."""
        doubtful = isinstance(value, Term) and not _is_total(value)
        if doubtful and (value.free or not self.decide(t.rel(value, "==", value))):
            raise Unsupported(f"{value} may have no value")
        return value

    def whole(self, term: Term, values: Values) -> int:
        value = self.value(term, values)
        if not isinstance(value, fmpq) or value.q != 1:
            raise Unsupported(f"{term} is not an integer here")
        return int(value.p)

    def _product(self, term: Term, values: Values) -> Value:
        factors = []
        for arg in term.args:
            factors.append(self.value(arg, values))
            if isinstance(factors[-1], fmpq) and not factors[-1] and _is_total(term):
                return _ZERO
        if any(isinstance(factor, Term) for factor in factors):
            return t.mul(*map(as_term, factors))
        return settled(prod(factors[1:], start=factors[0]))

    def _operation(self, term: Term, args: list[Value]) -> Value:
        op = term.op
        if args and not any(isinstance(arg, Term) for arg in args):
            a, b = args[0], args[-1]
            if op in ("add", "neg"):
                return settled(sum(args[1:], a)) if op == "add" else -a
            if op in ("abs", "min", "max"):
                b = -a if op == "abs" else b
                return a if (self.sweeps.sign(a - b) > 0) == (op != "min") else b
            if op == "div" and isinstance(b, fmpq) and b:
                return a / b
            if (
                op == "pow"
                and isinstance(b, fmpq)
                and b.q == 1
                and abs(b) <= 64
                and (b >= 0 or (isinstance(a, fmpq) and a))
            ):
                return settled(a ** int(b.p))
            if op in ("floor", "ceil") and isinstance(a, fmpq):
                return fmpq(getattr(a, op)())
        return term.with_args(map(as_term, args))

    def _remembered(self, term: Term, values: Values) -> Any:
        """Kept for as long as the cells of the variables that it depends on last."""
        if term.op == "apply":
            variables, body = t.opened(self._given(term.value))
            args = [self.value(arg, values) for arg in term.args]
            values = {s: values[s] for s in term.value.sources if s in values} | dict(
                zip(variables, args, strict=True)
            )
        else:
            body, values = (
                term,
                {variable: values[variable] for variable in t.ordered(term.free) if variable in values},
            )
        level = max(map(_level, values.values()), default=-1)
        memo = self.sweeps.cells[level].memo if level >= 0 else self._memo
        key = (
            body,
            *values,
            *(value if isinstance(value, Term) else str(value) for value in values.values()),
        )
        if key not in memo:
            if term.op == "apply":
                memo[key] = (
                    self.truth(body, values)
                    if t.kind(term) == "formula"
                    else self._own(self.value(body, values))
                )
            else:
                memo[key] = getattr(self, f"_{term.op}")(term, values)
        return memo[key]

    def _total(self, parts: list[Value]) -> Value:
        exact = settled(sum((part for part in parts if not isinstance(part, Term)), _ZERO))
        left = [part for part in parts if isinstance(part, Term)]
        return t.add(*left, as_term(exact)) if left else exact

    def _scaled(self, value: Value, factor: Exact) -> Value:
        return t.mul(as_term(factor), value) if isinstance(value, Term) else settled(value * factor)

    def _sum(self, term: Term, values: Values) -> Value:
        variable, body, low, high = term.args
        if high is t.INFINITY:
            raise Unsupported("a series")
        indices = range(self.whole(low, values), self.whole(high, values) + 1)
        if indices.stop - indices.start > MAX_SUMMANDS:
            raise Unsupported("a long sum")
        return self._total([self.value(body, {**values, variable: fmpq(j)}) for j in indices])

    def _area(self, low: Exact, high: Exact | None, height: Callable[[Exact], Value]) -> Value:
        parts, variable = [], _SWEPT[min(len(self.sweeps.cells), MAX_NESTING - 1)]
        for cell, value in self.sweeps.across(low, high, height):
            if cell.end is None and isinstance(value, fmpq) and not value:
                continue
            if cell.end is not None and not isinstance(value, Term):
                parts.append(self.sweeps.integral(value, cell))
            elif cell.end is not None and variable not in value.free:
                parts.append(self._scaled(value, settled(cell.end - cell.start)))
            else:
                end = t.INFINITY if cell.end is None else as_term(cell.end)
                parts.append(t.call("integral", variable, as_term(value), as_term(cell.start), end))
                if parts[-1].free:
                    raise Unsupported("an integral that is not of a polynomial lies inside another")
        return self._total(parts)

    def _integral(self, term: Term, values: Values) -> Value:
        variable, body = term.args[:2]
        low, high = (None if t.is_infinite(end) else self.value(end, values) for end in term.args[2:])

        def height(way: int) -> Callable[[Exact], Value]:
            return lambda place: self.value(body, {**values, variable: place * way})

        if isinstance(low, Term) or isinstance(high, Term):
            rest = {v: as_term(self.value(v, values)) for v in t.ordered(term.free) if v.op in ("var", "int")}
            if any(sub.op in ("apply", "source", "size") for sub in t.subterms(term)):
                raise Unsupported("a limit of an integral is not rational")
            return t.substitute(term, rest)
        if low is None:
            split = _ZERO if high is None else high
            return self._total([self._area(-split, None, height(-1)), self._area(split, high, height(1))])
        if high is not None and self.sweeps.sign(high - low) < 0:
            return self._scaled(self._area(high, low, height(1)), -_ONE)
        return self._area(low, high, height(1))

    def law(self, source: Term) -> tuple[int, list[tuple[Exact, Exact]], tuple[Exact, Exact] | None]:
        """The number of draws, and the atoms with their weights or the interval."""
        if t.is_integer(source):
            size = self.whole(Term("size", (), source), {})
            if not 1 <= size <= MAX_SUMMANDS:
                raise Unsupported(f"the index {source} is empty or long")
            return 1, [(fmpq(j), fmpq(1, size)) for j in range(1, size + 1)], None
        law: Law | None = self.model.laws.get(source)
        draws = self.whole(law.draws, {}) if law else 0
        law = self.model.laws.get(law.like) if law and law.like else law
        if law is None or not 1 <= draws <= (1 if source.value.kind == "point" else MAX_DRAWS):
            raise Unsupported(f"the model gives {source} no law with few draws")
        pairs = [
            (self.value(a, {}), self.value(b, {}))
            for a, b in (*law.atoms, *([law.interval] if law.interval else []))
        ]
        if not pairs or not all(isinstance(number, fmpq) for pair in pairs for number in pair):
            raise Unsupported(f"the law of {source} is not rational")
        if law.interval and pairs[0][0] < pairs[0][1]:
            return draws, [], pairs[0]
        if law.interval or sum(weight for _, weight in pairs) != 1 or min(weight for _, weight in pairs) <= 0:
            raise Unsupported(f"the law of {source} is not a probability")
        return draws, pairs, None

    def _mean(self, term: Term, values: Values) -> Value:
        source, body = term.args
        if source not in body.free:
            return self.value(body, values)
        draws, atoms, interval = self.law(source)

        def given(drawn: tuple[Exact, ...]) -> Value:
            if len(drawn) == draws:
                return self.value(body, {**values, source: drawn})
            if interval:
                area = self._area(*interval, lambda place: given((*drawn, place)))
                return self._scaled(area, 1 / (interval[1] - interval[0]))
            return self._total([self._scaled(given((*drawn, place)), weight) for place, weight in atoms])

        return given(())

    def truth(self, formula: Term, values: Values) -> bool:
        op, args = formula.op, formula.args
        if op in t.RELATIONS:
            left, right = self.value(args[0], values), self.value(args[1], values)
            if not isinstance(left, Term) and not isinstance(right, Term):
                return self.sweeps.sign(left - right) in t.RELATIONS[op]
            comparison = t.rel(as_term(left), op, as_term(right))
            if comparison.free or (found := self.decide(comparison)) is None:
                raise Unsupported(f"cannot tell whether {comparison}")
            return found
        if op in ("and", "or", "true", "false"):
            return (all if op in ("and", "true") else any)(self.truth(arg, values) for arg in args)
        if op in ("not", "implies"):
            return not self.truth(args[0], values) or (op == "implies" and self.truth(args[1], values))
        if op == "apply":
            return bool(self._remembered(formula, values))
        if op == "forall":
            return self._always(args[0], args[1], values)
        if op == "integer":
            return self._is_whole(self.value(args[0], values))
        if op == "finite" and not isinstance(self.value(args[0], values), Term):
            return True
        if op == "bounded":  # A piecewise polynomial of finitely many draws is.
            return self.truth(t.call("finite", _means(*t.opened(args[0]))), values)
        if op == "independent":
            return self._independent(formula, values)
        raise Unsupported(f"cannot tell whether {formula}")

    def _is_whole(self, value: Value) -> bool:
        if isinstance(value, fmpq):
            return bool(value.q == 1)
        if isinstance(value, Term) or any(cell.null_sets_matter for cell in self.sweeps.cells):
            raise Unsupported("cannot tell whether a value that varies is an integer")
        return False  # Almost everywhere.

    def _independent(self, formula: Term, values: Values) -> bool:
        """Whether the joint distribution function of the terms is the product of their own."""
        (index, source), body = t.opened(formula.args[0])
        if len(self.law(source)[1]) == 1:  # Constants are independent.
            return True
        size = len(self.law(index)[1])
        levels = [t.var(f"level#{j}") for j in range(1, size + 1)]
        events = [
            t.call("ind", t.rel(_at_index(body, index, j + 1), "<=", level)) for j, level in enumerate(levels)
        ]
        claim = t.rel(
            _means([source], t.mul(*events)), "==", t.mul(*(_means([source], event) for event in events))
        )
        return self.truth(t.for_all(levels, claim), values)

    def _always(self, variable: Term, body: Term, values: Values) -> bool:
        def on_range(low: Exact, high: Exact | None, holds: Callable[[Exact], bool]) -> bool:
            cells = self.sweeps.across(low, high, holds, null_sets_matter=True)
            return holds(low) and all(
                inside and (cell.end is None or holds(cell.end)) for cell, inside in cells
            )

        if variable.op == "int":
            raise Unsupported("a statement about all integers")
        if variable.op != "source":

            def at(place: Exact) -> bool:
                return self.truth(body, {**values, variable: place})

            return on_range(_ZERO, None, at) and on_range(_ZERO, None, lambda place: at(-place))
        draws, atoms, interval = self.law(variable)

        def given(drawn: tuple[Exact, ...]) -> bool:
            if len(drawn) == draws:
                return self.truth(body, {**values, variable: drawn})
            if interval:
                return on_range(*interval, lambda place: given((*drawn, place)))
            return all(given((*drawn, place)) for place, _ in atoms)

        return given(())

    def outcomes(self, source: Term) -> Iterator[tuple[Exact, ...]]:
        """Some values of a source: all of them if it has atoms, else points of a grid in general position."""
        draws, atoms, interval = self.law(source)
        places = [place for place, _ in atoms]
        if interval:
            shares = [fmpq(n + len(source.name) % 3, 101) for n in (89, 7, 56, 30, 71)]
            places = [interval[0] + (interval[1] - interval[0]) * share for share in shares]
        return product(places, repeat=draws)


def _means(sources: list[Term], body: Term) -> Term:
    for source in sources:
        body = t.call("mean", source, body)
    return body


def _at_index(term: Term, index: Term, j: int) -> Term:
    """The term at one value of the index, as a mean so that symbols which depend on it unseen follow."""
    return t.call("mean", index, t.call("ind", t.rel(index, "==", j)) * term) * Term("size", (), index)
