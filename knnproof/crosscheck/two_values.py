"""A claim about any random variables, in the case where each takes two values.

The values and their probability become variables, so the claim becomes one about numbers. A symbol on an
index and a source is a row of independent copies. A function of numbers is a quadratic in their sum.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product

from knnproof.kernel import terms as t
from knnproof.kernel.budget import spend
from knnproof.kernel.terms import Symbol, Term
from knnproof.semantics.sweep import Unsupported

#: The length of every index, and so the number of tosses of a source.
LENGTH = 2
#: For an index its value, and for another source its tosses.
Outcome = Mapping[Term, tuple[int, ...]]


class TwoValues:
    """`conditions` gathers what the new variables must meet."""

    def __init__(self, formulas: list[Term]) -> None:
        self.conditions: dict[Term, None] = {}
        symbols = {name for formula in formulas for name in t.names_in(formula) if isinstance(name, Symbol)}
        self._rows = {source for symbol in symbols if _indices(symbol) for source in symbol.sources}

    def everywhere(self, formula: Term) -> Term:
        """That the formula holds at all values of its free sources."""
        return self.expanded(t.for_all(_sources(formula), formula), {})

    def somewhere(self, formula: Term) -> Term:
        """The formula at one value of each free source, the same for every formula."""
        return self.expanded(
            formula, {source: next(self._outcomes(source))[0] for source in _sources(formula)}
        )

    def expanded(self, term: Term, outcome: Outcome) -> Term:
        spend()
        op, args = term.op, term.args
        if op == "size":
            return t.num(LENGTH)
        if op == "source" and t.is_integer(term):
            return t.num(outcome[term][0])
        if op in ("source", "point", "draw") or term.kind == "point":
            raise Unsupported("a point is no number")
        if op == "apply":
            return self._applied(term, outcome)
        if op == "bounded" or (op == "finite" and args[0].op == "mean"):
            return t.TRUE  # There are finitely many outcomes.
        if op == "independent":
            return _independent(term)
        if op in ("mean", "forall") and args[0].op == "source":
            rows = [
                (weight, self.expanded(args[1], {**outcome, args[0]: at}))
                for at, weight in self._outcomes(args[0])
            ]
            if op == "mean":
                return t.add(*(weight * value for weight, value in rows))
            return t.all_of(*(value for _, value in rows))
        return term.with_args(self.expanded(arg, outcome) for arg in args)

    def _outcomes(self, source: Term) -> Iterator[tuple[tuple[int, ...], Term]]:
        """Each with its probability."""
        if t.is_integer(source):
            yield from (((j,), t.num(Fraction(1, LENGTH))) for j in range(1, LENGTH + 1))
            return
        chance = t.var(f"P({source} = 1)")
        self.conditions |= dict.fromkeys([t.rel(chance, ">", 0), t.rel(chance, "<", 1)])
        for tosses in product((1, 2), repeat=LENGTH if source in self._rows else 1):
            yield tosses, t.mul(*(chance if toss == 1 else t.ONE - chance for toss in tosses))

    def _applied(self, term: Term, outcome: Outcome) -> Term:
        symbol: Symbol = term.value
        indices = {index: outcome[index][0] for index in _indices(symbol)}
        position = [1, *indices.values()][-1]
        tosses = {s: outcome[s][position - 1] for s in symbol.sources if not t.is_integer(s)}
        case = [f"{source}={value}" for source, value in (tosses or indices).items()]
        ends = [(end, op) for end, op in ((symbol.low, ">="), (symbol.high, "<=")) if end is not None]
        value = t.var(f"{symbol.name}({', '.join(case)})" if case else symbol.name, symbol.gives == "integer")
        if term.args:
            if symbol.gives == "integer":
                raise Unsupported("a quadratic is not whole")
            place = t.add(*(self.expanded(arg, outcome) for arg in term.args))
            at_0 = ", ".join(["0", *case])
            height, slope, bend = (t.var(f"{symbol.name}{primes}({at_0})") for primes in ("", "'", "''"))
            value = height + slope * place + bend * place**2 / 2
            for end, op in ends:
                value = t.call("max" if op == ">=" else "min", value, end)
        else:
            self.conditions |= dict.fromkeys(t.rel(value, op, end) for end, op in ends)
        return t.rel(value, ">", 0) if symbol.gives == "formula" else value


def _sources(formula: Term) -> list[Term]:
    return [name for name in t.ordered(formula.free) if name.op == "source"]


def _indices(symbol: Symbol) -> list[Term]:
    return [source for source in symbol.sources if t.is_integer(source)]


def _independent(formula: Term) -> Term:
    """Terms are independent if each sees only the toss that belongs to its index."""
    (index, source), body = t.opened(formula.args[0])
    for part in t.subterms(body):
        sees_other_tosses = (
            part.op == "apply" and source in part.free and _indices(part.value)[-1:] != [index]
        )
        if sees_other_tosses or (part.op in t.BINDERS and part.args[0] is index):
            raise Unsupported("cannot tell whether", formula)
    return t.TRUE
