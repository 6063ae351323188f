"""Terms as SymPy expressions. No text goes through `sympify`, and nothing that SymPy says is believed."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

import sympy as sp

from knnproof.fold import Fold
from knnproof.kernel import terms as t
from knnproof.kernel.questions import Question
from knnproof.kernel.terms import Term

FUNCTIONS: dict[str, Any] = {
    **{name: getattr(sp, name) for name in t.FUNCTIONS if name not in ("Gamma", "abs", "min", "max", "ceil")},
    "Gamma": sp.gamma,
    "abs": sp.Abs,
    "min": sp.Min,
    "max": sp.Max,
    "ceil": sp.ceiling,
    "add": sp.Add,
    "mul": sp.Mul,
    "pow": sp.Pow,
    "and": sp.And,
    "or": sp.Or,
    "not": sp.Not,
    "<": sp.Lt,
    "<=": sp.Le,
    "==": sp.Eq,
    "!=": sp.Ne,
    ">=": sp.Ge,
    ">": sp.Gt,
    "implies": sp.Implies,
}
CONSTANTS = {
    t.PI: sp.pi,
    t.INFINITY: sp.oo,
    -t.INFINITY: -sp.oo,
    t.TRUE: sp.true,
    t.FALSE: sp.false,
    t.call("exp", 1): sp.E,
}


def relation_of(question: Question) -> Any:
    """What `as_sympy()` gives."""
    return to_sympy(question.claim)


def to_sympy(term: Term, positive: Collection[Term] = ()) -> Any:
    """SymPy simplifies the sides of a relation as it builds them, but leaves the relation itself standing.

    A mean over an index is a `Sum`. Other means, indicators and predicates are undefined functions."""
    return _AsSympy(positive)(term)


class _AsSympy(Fold[Any]):
    def __init__(self, positive: Collection[Term]) -> None:
        super().__init__(CONSTANTS)
        self.positive = positive

    def operation(self, term: Term, args: list[Any]) -> Any:
        op = term.op
        if op == "num":
            return sp.Rational(term.value.numerator, term.value.denominator)
        if op in t.VARIABLES or op == "size":
            counts = term in self.positive or op == "size"
            name = f"size_{term.name}" if op == "size" else str(term)
            return sp.Symbol(name, real=True, integer=t.is_integer(term) or None, positive=counts or None)
        if op in t.RELATIONS or op in ("min", "max"):
            return FUNCTIONS[op](*args, evaluate=False)
        if op in ("neg", "div"):
            return -args[0] if op == "neg" else args[0] / args[1]
        if op in ("integral", "sum"):
            return (sp.Integral if op == "integral" else sp.Sum)(args[1], (args[0], *args[2:]))
        if op == "mean" and t.is_integer(term.args[0]):
            size = self(Term("size", (), term.args[0]))
            return sp.Sum(args[1], (args[0], 1, size)) / size
        if op == "mean":
            return sp.Function(term.args[0].value.operator or f"E_{args[0]}", real=True)(args[1])
        if op in FUNCTIONS:
            return FUNCTIONS[op](*args)
        if term.kind == "formula":
            return sp.Symbol(str(term))
        if op == "ind":
            return sp.Function("ind", nonnegative=True)(*args)
        return sp.Function(term.name or op, real=True)(*args) if args else sp.Symbol(term.name, real=True)


def is_tame(term: Term) -> bool:
    """Whether SymPy can build and expand the term without working out a huge number or polynomial."""
    growing = ("pow", "factorial", "Gamma", "binomial")
    for node in (sub for sub in t.subterms(term) if sub.op in growing):
        for driver in node.args[1:] if node.op == "pow" else node.args:
            inside = list(t.subterms(driver))
            if any(sub.op == "num" and max(map(abs, sub.value.as_integer_ratio())) > 64 for sub in inside):
                return False
            if any(sub.op in growing and not sub.free for sub in inside):
                return False
    for node in (sub for sub in t.subterms(term) if sub.op in (*t.FUNCTIONS, "pow", "ind") and not sub.free):
        if any(
            sub.op in ("sum", "integral") for sub in t.subterms(node)
        ):  # SymPy would compute it for its sign.
            return False
    return term.size < 2_000
