"""Terms to and from SymPy. No text goes through `sympify`, and nothing that comes back is believed."""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection
from fractions import Fraction
from inspect import CO_GENERATOR
from traceback import walk_stack
from types import FrameType
from typing import Any, TypeVar

import sympy as sp

from knnproof.errors import InputError
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term

_FUNCTIONS: dict[str, Any] = {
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
_OPS = {function: op for op, function in _FUNCTIONS.items()}
_CONSTANTS = {
    t.PI: sp.pi,
    t.INFINITY: sp.oo,
    -t.INFINITY: -sp.oo,
    t.TRUE: sp.true,
    t.FALSE: sp.false,
    t.call("exp", 1): sp.E,
}
T = TypeVar("T")


def to_sympy(term: Term, positive: Collection[Term] = ()) -> Any:
    """SymPy simplifies the sides of a relation as it builds them, but leaves the relation itself standing.

    A mean over an index is a `Sum`. Other means, indicators and predicates are undefined functions."""
    done: dict[Term, Any] = {}

    def convert(node: Term) -> Any:
        if node not in done:
            done[node] = built(node)
        return done[node]

    def built(node: Term) -> Any:
        op = node.op
        if node in _CONSTANTS:
            return _CONSTANTS[node]
        if op == "num":
            return sp.Rational(node.value.numerator, node.value.denominator)
        if op in t.VARIABLES or op == "size":
            counts = node in positive or op == "size"
            name = f"size_{node.name}" if op == "size" else str(node)
            return sp.Symbol(name, real=True, integer=t.is_integer(node) or None, positive=counts or None)
        args = [convert(arg) for arg in node.args]
        if op in t.RELATIONS or op in ("min", "max"):
            return _FUNCTIONS[op](*args, evaluate=False)
        if op in ("neg", "div"):
            return -args[0] if op == "neg" else args[0] / args[1]
        if op in ("integral", "sum"):
            return (sp.Integral if op == "integral" else sp.Sum)(args[1], (args[0], *args[2:]))
        if op == "mean" and t.is_integer(node.args[0]):
            size = convert(Term("size", (), node.args[0]))
            return sp.Sum(args[1], (args[0], 1, size)) / size
        if op == "mean":
            return sp.Function(node.args[0].value.operator or f"E_{args[0]}", real=True)(args[1])
        if op in _FUNCTIONS:
            return _FUNCTIONS[op](*args)
        if t.kind(node) == "formula":
            return sp.Symbol(str(node))
        if op == "ind":
            return sp.Function("ind", nonnegative=True)(*args)
        return sp.Function(node.name or op, real=True)(*args) if args else sp.Symbol(node.name, real=True)

    return convert(term)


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
    return term.size < 2_000


def from_sympy(expression: Any, integers: Collection[str] = ()) -> Term:
    """A float is read as the decimal that it prints as."""

    def convert(node: Any, whole: frozenset[str]) -> Term:
        for term, constant in _CONSTANTS.items():
            if node is constant:
                return term
        if node.is_Rational or node.is_Float:
            return t.num(Fraction(int(node.p), int(node.q)) if node.is_Rational else Fraction(str(node)))
        if node.is_Symbol and "#" not in node.name:
            return t.var(node.name, integer=bool(node.is_integer) or node.name in whole)
        if isinstance(node, sp.Sum | sp.Integral) and all(len(limit) == 3 for limit in node.limits):
            names = frozenset(limit[0].name for limit in node.limits)
            op, inside = ("sum", whole | names) if isinstance(node, sp.Sum) else ("integral", whole - names)
            result = convert(node.function, inside)
            for n, (variable, low, high) in enumerate(node.limits):
                outer = {limit[0].name for limit in node.limits[n + 1 :]}
                ends = [convert(end, whole | outer if op == "sum" else whole - outer) for end in (low, high)]
                bound = convert(variable, inside)
                if (
                    (bound.op == "int") != (op == "sum")
                    or ends[0] is t.INFINITY
                    or ends[1] is -t.INFINITY
                    or (op, ends[0]) == ("sum", -t.INFINITY)
                ):
                    raise InputError(f"cannot read the range of {node}")
                result = t.call(op, bound, result, *ends)
            return result
        if node.func not in _OPS or (node.func is sp.log and len(node.args) > 1):
            raise InputError(f"{type(node).__name__} is not among the functions that can be checked: {node}")
        op, args = _OPS[node.func], [convert(arg, whole) for arg in node.args]
        if any(map(t.is_infinite, args)):
            raise InputError("oo can only be a limit of an integral or a sum")
        while op in ("min", "max") and len(args) > 2:
            args = [t.call(op, *args[:2]), *args[2:]]
        return t.call(op, *args)

    if not isinstance(expression, sp.Basic):
        raise InputError(f"expected text or a SymPy expression, not {expression!r}")
    return convert(expression, frozenset(integers))


def assumptions(expression: Any, integers: Collection[str]) -> list[Term]:
    """What SymPy's symbols are declared to satisfy. SymPy may already have simplified by it."""
    relations = {"positive": ">", "negative": "<", "nonnegative": ">=", "nonpositive": "<=", "nonzero": "!="}
    found = []
    for symbol in sorted(expression.free_symbols, key=str):
        variable = from_sympy(symbol, integers)
        found += [t.rel(variable, op, 0) for word, op in relations.items() if getattr(symbol, f"is_{word}")][
            :1
        ]
        for word in ("even", "odd"):
            found += [t.call("integer", (variable + int(word == "odd")) / 2)] * bool(
                getattr(symbol, f"is_{word}")
            )
        if (
            symbol.is_prime
            or symbol.is_composite
            or symbol.is_irrational
            or symbol.is_real is False
            or symbol.is_integer is False
        ):
            raise InputError(f"the assumptions on the symbol {symbol} cannot be stated as conditions")
    return found


class _Overrun(BaseException):
    """Not an Exception, so that SymPy's own handlers let it pass."""


def within(calls: int, work: Callable[[], T]) -> T | None:
    """The result of some SymPy work, or None if it fails or makes more function calls than this."""
    left, previous = calls, sys.gettrace()

    def count(frame: FrameType, *_: object) -> None:
        nonlocal left
        left -= 1
        if left < 0:
            # An exception would be lost in a finaliser or a generator, and would leave an import half done.
            if any(outer.f_code.co_name == "_find_and_load" for outer, _ in walk_stack(frame)):
                left = calls
            elif (
                frame.f_globals.get("__name__", "").startswith("sympy")
                and not frame.f_code.co_flags & CO_GENERATOR
            ):
                raise _Overrun
            else:
                left = 0

    try:
        sys.settrace(count)
        return work()
    except (_Overrun, Exception):
        return None
    finally:
        sys.settrace(previous)
