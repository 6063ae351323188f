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

from knnproof.fold import Fold
from knnproof.kernel import terms as t
from knnproof.kernel.questions import SmallModel
from knnproof.kernel.terms import Parameter, Term
from knnproof.semantics.sweep import MAX_NESTING, Exact, Sweeps, Unsupported, level_in, settled

#: An exact value, a term that is left over, or for a source the tuple of its coordinates.
Value: TypeAlias = Any
Values: TypeAlias = Mapping[Term, Value]
MAX_DRAWS = 6
MAX_SUMMANDS = 2_000
_SWEPT = [t.var(f"v#{level + 1}") for level in range(MAX_NESTING)]
_ZERO, _ONE = fmpq(0), fmpq(1)
_opened = lru_cache(maxsize=2**8)(t.opened)


def rational(value: Fraction | int) -> Exact:
    return fmpq(value.numerator, value.denominator)


@lru_cache(maxsize=2**10)
def _number(term: Term) -> Exact:
    return rational(term.value)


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
    if term.op in ("log", "sqrt", "tan", "Gamma", "factorial", "binomial", "integral"):
        return False
    return term is not t.INFINITY and all(map(_is_total, term.args))


def _tag(value: Value) -> tuple[Any, int]:
    """A key for a value, and the innermost sweep that it depends on."""
    if isinstance(value, Term):
        return value, max((_SWEPT.index(variable) for variable in value.free), default=-1)
    text = " ".join([part.str() for part in value]) if isinstance(value, tuple) else value.str()
    return text, level_in(text)


def _total(parts: list[Value]) -> Value:
    exact = settled(sum((part for part in parts if not isinstance(part, Term)), _ZERO))
    left = [part for part in parts if isinstance(part, Term)]
    return t.add(*left, as_term(exact)) if left else exact


def _scaled(value: Value, factor: Exact) -> Value:
    return t.mul(as_term(factor), value) if isinstance(value, Term) else settled(value * factor)


class Interpretation:
    """A model with the lengths of its indices: the laws of the sources, and integrals against them.

    `decide` settles a comparison between constants that are not rational, or returns None."""

    def __init__(
        self, model: SmallModel, lengths: Mapping[Term, Term], decide: Callable[[Term], bool | None]
    ) -> None:
        self.model, self.lengths, self.decide = model, lengths, decide
        self.sweeps, self.steps_left = Sweeps(), 0
        self.memo: dict[Any, Any] = {}
        self._tags: dict[
            int, tuple[Value, tuple[Any, int]]
        ] = {}  # By id. Holding the value keeps its id in use.

    def tag(self, value: Value) -> tuple[Any, int]:
        if id(value) not in self._tags:
            if len(self._tags) > 10_000:
                self._tags.clear()
            self._tags[id(value)] = value, _tag(value)
        return self._tags[id(value)][1]

    def has_a_value(self, value: Value) -> bool:
        if not isinstance(value, Term) or _is_total(value):
            return True
        return not value.free and bool(self.decide(t.rel(value, "==", value)))

    def given(self, name: Parameter) -> Term:
        if isinstance(name, Term) and name.op == "size":
            found = self.lengths.get(name.value)
        else:
            found = self.model.values.get(name)
        if found is None:
            raise Unsupported(f"the model gives no value to {name.name}")
        return found

    def law(self, source: Term) -> tuple[int, list[tuple[Exact, Exact]], tuple[Exact, Exact] | None]:
        """The number of draws, and the atoms with their weights or the interval."""
        constants = Valuation(self, {})
        if t.is_integer(source):
            size = constants.integer(Term("size", (), source))
            if not 1 <= size <= MAX_SUMMANDS:
                raise Unsupported(f"the index {source} is empty or long")
            return 1, [(fmpq(j), fmpq(1, size)) for j in range(1, size + 1)], None
        law = self.model.laws.get(source)
        draws = constants.integer(law.draws) if law else 0
        law = self.model.laws.get(law.like) if law and law.like else law
        if law is None or not 1 <= draws <= (1 if source.value.kind == "point" else MAX_DRAWS):
            raise Unsupported(f"the model gives {source} no law with few draws")
        pairs = [(constants(a), constants(b)) for a, b in ([law.interval] if law.interval else law.atoms)]
        if not pairs or not all(isinstance(number, fmpq) for pair in pairs for number in pair):
            raise Unsupported(f"the law of {source} is not rational")
        if law.interval and pairs[0][0] < pairs[0][1]:
            return draws, [], pairs[0]
        if law.interval or sum(weight for _, weight in pairs) != 1 or min(weight for _, weight in pairs) <= 0:
            raise Unsupported(f"the law of {source} is not a probability")
        return draws, pairs, None

    def is_outcome(self, source: Term, drawn: tuple[Exact, ...]) -> bool:
        if source.op != "source":
            return False
        draws, atoms, interval = self.law(source)
        if interval:
            return len(drawn) == draws and all(interval[0] <= place <= interval[1] for place in drawn)
        return len(drawn) == draws and all(any(place == atom for atom, _ in atoms) for place in drawn)

    def outcomes(self, source: Term) -> Iterator[tuple[Exact, ...]]:
        """Some values of a source: all of them if it has atoms, else points of a grid in general position."""
        draws, atoms, interval = self.law(source)
        places = [place for place, _ in atoms]
        if interval:
            shares = [fmpq(n + len(source.name) % 3, 101) for n in (89, 7, 56, 30, 71)]
            places = [interval[0] + (interval[1] - interval[0]) * share for share in shares]
        return product(places, repeat=draws)

    def area(self, low: Exact, high: Exact | None, height: Callable[[Exact], Value]) -> Value:
        parts, variable = [], _SWEPT[min(len(self.sweeps.cells), MAX_NESTING - 1)]
        for cell, value in self.sweeps.across(low, high, height):
            if cell.end is None and isinstance(value, fmpq) and not value:
                continue
            if cell.end is not None and not isinstance(value, Term):
                parts.append(self.sweeps.integral(value, cell))
            elif cell.end is not None and variable not in value.free:
                parts.append(_scaled(value, settled(cell.end - cell.start)))
            else:
                end = t.INFINITY if cell.end is None else as_term(cell.end)
                parts.append(t.call("integral", variable, as_term(value), as_term(cell.start), end))
                if parts[-1].free:
                    raise Unsupported("an integral that is not of a polynomial lies inside another")
        return _total(parts)

    def on_range(self, low: Exact, high: Exact | None, holds: Callable[[Exact], bool]) -> bool:
        cells = self.sweeps.across(low, high, holds, null_sets_matter=True)
        return holds(low) and all(inside and (cell.end is None or holds(cell.end)) for cell, inside in cells)


class Valuation(Fold[Value]):
    """Terms at some values of variables and sources. The model gives the other variables theirs.

    One is made for each cell of a sweep, so what it remembers holds all through its life.
    """

    def __init__(self, interpretation: Interpretation, values: Values) -> None:
        # A source stands for its first coordinate.
        super().__init__({v: x[0] if isinstance(x, tuple) else x for v, x in values.items()})
        self.interpretation, self.sweeps, self.drawn = interpretation, interpretation.sweeps, values

    def at(self, variable: Term, value: Value) -> Valuation:
        return Valuation(self.interpretation, {**self.drawn, variable: value})

    def integer(self, term: Term) -> int:
        value = self(term)
        if not isinstance(value, fmpq) or value.q != 1:
            raise Unsupported(f"{term} is not an integer here")
        return int(value.p)

    def _step(self) -> None:
        self.interpretation.steps_left -= 1
        if self.interpretation.steps_left < 0:
            raise Unsupported("this model is too large to go through")

    def operation(self, term: Term, args: list[Value]) -> Value:
        op = term.op
        if op == "num":
            return _number(term)
        if op in ("coordinate", "located"):
            return args[0]
        self._step()
        if op in t.VARIABLES or op == "size":
            given = self.interpretation.given(term)
            return _number(given) if given.op == "num" else Valuation(self.interpretation, {})._defined(given)
        if args and not any(isinstance(arg, Term) for arg in args):
            a, b = args[0], args[-1]
            if op in ("add", "neg"):
                return settled(sum(args[1:], a)) if op == "add" else -a
            if op in ("abs", "min", "max"):
                b = -a if op == "abs" else b
                return a if (self.sweeps.sign(a - b) > 0) == (op != "min") else b
            if op == "div" and isinstance(b, fmpq) and b:
                return a / b
            if op == "pow" and isinstance(b, fmpq) and b.q == 1 and abs(b) <= 64:
                if b >= 0 or (isinstance(a, fmpq) and a):
                    return settled(a ** int(b.p))
            if op in ("floor", "ceil") and isinstance(a, fmpq):
                return fmpq(getattr(a, op)())
        return term.with_args(map(as_term, args))

    def _indicator(self, term: Term) -> Value:
        self._step()
        return _ONE if self.truth(term.args[0]) else _ZERO

    def _draw(self, term: Term) -> Value:
        coordinates, position = self.drawn.get(term.value, ()), self.integer(term.args[0])
        if not 1 <= position <= len(coordinates):
            raise Unsupported(f"{term.name} has no draw {position}")
        return coordinates[position - 1]

    def _product(self, term: Term) -> Value:
        self._step()
        factors = []
        for arg in term.args:
            factors.append(self(arg))
            if isinstance(factors[-1], fmpq) and not factors[-1] and _is_total(term):
                return _ZERO
        if any(isinstance(factor, Term) for factor in factors):
            return t.mul(*map(as_term, factors))
        return settled(prod(factors[1:], start=factors[0]))

    def _remembered(self, body: Term, values: Values, evaluate: Callable[[Valuation, Term], Any]) -> Any:
        """Kept for as long as the cells of the variables that it depends on last."""
        self._step()
        level, parts = -1, [body, evaluate, *values]
        for value in values.values():
            tag, own = self.interpretation.tag(value)
            parts.append(tag)
            if own > level:
                level = own
        memo, key = self.sweeps.cells[level].memo if level >= 0 else self.interpretation.memo, tuple(parts)
        if key not in memo:
            memo[key] = evaluate(Valuation(self.interpretation, values), body)
        return memo[key]

    def _applied(self, term: Term) -> Any:
        """A symbol's formula sees its arguments and the sources that it was declared on, and nothing else."""
        variables, body = _opened(self.interpretation.given(term.value))
        if len(variables) != len(term.args) or (body.kind == "formula") != (term.kind == "formula"):
            raise Unsupported(f"the formula of {term.name} does not fit its declaration")
        values = {source: self.drawn[source] for source in term.value.sources if source in self.drawn}
        values.update(zip(variables, map(self, term.args), strict=True))
        return self._remembered(
            body, values, Valuation.truth if term.kind == "formula" else Valuation._defined
        )

    def _defined(self, term: Term) -> Value:
        """A model must give each name a value; where its formula may have none, it says nothing."""
        if not self.interpretation.has_a_value(value := self(term)):
            raise Unsupported(value, "may have no value")
        return value

    def _binder(self, term: Term) -> Value:
        values = {
            variable: self.drawn[variable] for variable in t.ordered(term.free) if variable in self.drawn
        }
        return self._remembered(term, values, getattr(Valuation, f"_{term.op}"))

    def _sum(self, term: Term) -> Value:
        variable, body, low, high = term.args
        if high is t.INFINITY:
            raise Unsupported("a series")
        indices = range(self.integer(low), self.integer(high) + 1)
        if indices.stop - indices.start > MAX_SUMMANDS:
            raise Unsupported("a long sum")
        return _total([self.at(variable, _number(t.num(j)))(body) for j in indices])

    def _integral(self, term: Term) -> Value:
        (variable, body), area = term.args[:2], self.interpretation.area
        low, high = (None if t.is_infinite(end) else self(end) for end in term.args[2:])

        def height(way: int) -> Callable[[Exact], Value]:
            return lambda place: self.at(variable, place * way)(body)

        if isinstance(low, Term) or isinstance(high, Term):
            if any(sub.op in ("apply", "source", "size", "point", "draw") for sub in t.subterms(term)):
                raise Unsupported("a limit of an integral is not rational")
            return t.substitute(term, {free: as_term(self(free)) for free in t.ordered(term.free)})
        if low is None:
            split = _ZERO if high is None else high
            return _total([area(-split, None, height(-1)), area(split, high, height(1))])
        if high is not None and self.sweeps.sign(high - low) < 0:
            return _scaled(area(high, low, height(1)), -_ONE)
        return area(low, high, height(1))

    def _mean(self, term: Term) -> Value:
        source, body = term.args
        if source not in body.free:
            return self(body)
        draws, atoms, interval = self.interpretation.law(source)

        def given(drawn: tuple[Exact, ...]) -> Value:
            if len(drawn) == draws:
                return self.at(source, drawn)(body)
            if interval:
                area = self.interpretation.area(*interval, lambda place: given((*drawn, place)))
                return _scaled(area, 1 / (interval[1] - interval[0]))
            return _total([_scaled(given((*drawn, place)), weight) for place, weight in atoms])

        return given(())

    whole = {
        "ind": _indicator,
        "draw": _draw,
        "mul": _product,
        "apply": _applied,
        **dict.fromkeys(("sum", "integral", "mean"), _binder),
    }

    def truth(self, formula: Term) -> bool:
        op, args = formula.op, formula.args
        if op in t.RELATIONS:
            left, right = self(args[0]), self(args[1])
            if not isinstance(left, Term) and not isinstance(right, Term):
                return self.sweeps.sign(left - right) in t.RELATIONS[op]
            comparison = t.rel(as_term(left), op, as_term(right))
            if comparison.free or (found := self.interpretation.decide(comparison)) is None:
                raise Unsupported(f"cannot tell whether {comparison}")
            return found
        if op in ("and", "or", "true", "false"):
            return (all if op in ("and", "true") else any)(map(self.truth, args))
        if op in ("not", "implies"):
            return not self.truth(args[0]) or (op == "implies" and self.truth(args[1]))
        if op == "apply":
            return bool(self._applied(formula))
        if op == "forall":
            return self._always(args[0], args[1])
        if op == "integer":
            return self._is_whole(self(args[0]))
        if op == "finite" and self.interpretation.has_a_value(self(args[0])):
            return True
        if op == "bounded" and not isinstance(self(_means(*t.opened(args[0]))), Term):
            return True  # A piecewise polynomial of finitely many draws is.
        if op == "independent":
            return self._independent(formula)
        raise Unsupported(f"cannot tell whether {formula}")

    def _is_whole(self, value: Value) -> bool:
        if isinstance(value, fmpq):
            return bool(value.q == 1)
        if isinstance(value, Term) or any(cell.null_sets_matter for cell in self.sweeps.cells):
            raise Unsupported("cannot tell whether a value that varies is an integer")
        return False  # Almost everywhere.

    def _independent(self, formula: Term) -> bool:
        """Whether the joint distribution function of the terms is the product of their own."""
        (index, source), body = t.opened(formula.args[0])
        if len(self.interpretation.law(source)[1]) == 1:  # Constants are independent.
            return True
        if body.kind != "real":
            body = t.call("ind" if body.kind == "formula" else "coordinate", body)
        levels = [t.var(f"level#{j + 1}") for j in range(len(self.interpretation.law(index)[1]))]
        events = [t.call("ind", t.rel(_at_index(body, index, j + 1), "<=", v)) for j, v in enumerate(levels)]
        apart = t.mul(*(_means([source], event) for event in events))
        return self.truth(t.for_all(levels, t.rel(_means([source], t.mul(*events)), "==", apart)))

    def _always(self, variable: Term, body: Term) -> bool:
        on_range = self.interpretation.on_range
        if variable.op == "int":
            raise Unsupported("a statement about all integers")
        if variable.op != "source":

            def holds(place: Exact) -> bool:
                return self.at(variable, place).truth(body)

            return on_range(_ZERO, None, holds) and on_range(_ZERO, None, lambda place: holds(-place))
        draws, atoms, interval = self.interpretation.law(variable)

        def given(drawn: tuple[Exact, ...]) -> bool:
            if len(drawn) == draws:
                return self.at(variable, drawn).truth(body)
            if interval:
                return on_range(*interval, lambda place: given((*drawn, place)))
            return all(given((*drawn, place)) for place, _ in atoms)

        return given(())


def _means(sources: list[Term], body: Term) -> Term:
    for source in sources:
        body = t.call("mean", source, body)
    return body


def _at_index(term: Term, index: Term, j: int) -> Term:
    """The term at one value of the index, as a mean so that symbols which depend on it unseen follow."""
    return t.call("mean", index, t.call("ind", t.rel(index, "==", j)) * term) * Term("size", (), index)
