"""SymPy's expressions as terms, with the meaning that SymPy gives them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from typing import Any

import sympy as sp

from knnproof.derivation.symbolic.objects import Indicator
from knnproof.derivation.sympy_out import CONSTANTS, FUNCTIONS
from knnproof.errors import InputError
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import in_range
from knnproof.kernel.context import Context
from knnproof.kernel.operators import IllFormed
from knnproof.kernel.terms import Term

_OPS = {Indicator: "ind", **{function: op for op, function in FUNCTIONS.items()}}
_TERMS = {constant: term for term, constant in CONSTANTS.items()}
_SIGNS = {
    "zero": "==",
    "extended_positive": ">",
    "extended_negative": "<",
    "extended_nonnegative": ">=",
    "extended_nonpositive": "<=",
    "extended_nonzero": "!=",
}


def refuse_namesakes(expressions: Iterable[Any]) -> None:
    """To SymPy, Symbol("x") and Symbol("x", positive=True) are two variables, and so are two Dummy("x")."""
    seen: dict[str, Any] = {}
    for symbol in (symbol for expression in expressions for symbol in expression.free_symbols):
        if re.search(r"[-+/<>=\s]", re.sub(r"\{.*\}", "", str(symbol))):
            raise InputError(
                f"the name of the SymPy symbol {symbol} would read as a formula; give it another"
            )
        if seen.setdefault(str(getattr(symbol, "name", symbol)), symbol) != symbol:
            raise InputError(
                f"two different SymPy symbols are named {symbol.name}; use one, or name them apart"
            )


def from_sympy(expression: Any, integers: Collection[str] = (), facts: Iterable[Term] = ()) -> Term:
    """A float is read as the decimal that it prints as. The term is equal to it where the `facts` hold."""
    if not isinstance(expression, sp.Basic):
        raise InputError(f"expected text or a SymPy expression, not {expression!r}")
    free = {
        symbol: t.var(symbol.name, integer=bool(symbol.is_integer) or symbol.name in integers)
        for symbol in expression.free_symbols
        if symbol.is_Symbol and "#" not in symbol.name
    }
    try:
        return _converted(expression, free, tuple(facts))
    except IllFormed:
        raise InputError(
            "oo can only be a limit of an integral or a sum, and a number is no condition"
        ) from None


def _converted(node: Any, variables: Mapping[Any, Term], facts: tuple[Term, ...]) -> Term:
    if node.is_Rational or node.is_Float:
        return t.num(Fraction(int(node.p), int(node.q)) if node.is_Rational else Fraction(str(node)))
    if node.is_Atom and (node in _TERMS or node in variables):
        return _TERMS[node] if node in _TERMS else variables[node]
    if isinstance(node, sp.Sum | sp.Integral) and all(len(limit) == 3 for limit in node.limits):
        return _binder("sum" if isinstance(node, sp.Sum) else "integral", node, node.limits, variables, facts)
    op = next((_OPS[kind] for kind in type(node).__mro__ if kind in _OPS), None)
    if op is None or (node.func is sp.log and len(node.args) > 1):
        raise InputError(f"{type(node).__name__} is not among the functions that can be checked: {node}")
    args = [_converted(arg, variables, facts) for arg in node.args]
    while op in ("min", "max") and len(args) > 2:
        args = [t.call(op, *args[:2]), *args[2:]]
    return t.call(op, *args)


def _binder(op: str, node: Any, limits: Any, variables: Mapping[Any, Term], facts: tuple[Term, ...]) -> Term:
    """The last of the limits is the outermost."""
    if not limits:
        return _converted(node.function, variables, facts)
    symbol, *ends = limits[-1]
    low, high = (_converted(end, variables, facts) for end in ends)
    if low is t.INFINITY or high is -t.INFINITY or (op == "sum" and low is -t.INFINITY):
        raise InputError(f"cannot read the range of {node}")
    variable = t.var(str(symbol).replace("#", "_"), integer=op == "sum")
    taken = {*variables.values(), *(free for fact in facts for free in fact.free)}
    if any(other.name == variable.name for other in taken):
        variable = t.fresh(variable, taken)
    inside = {**variables, symbol: variable}

    def over(start: Term, stop: Term) -> Term:
        within = in_range(t.call(op, variable, t.ZERO, start, stop), variable)
        return t.call(op, variable, _binder(op, node, limits[:-1], inside, (*facts, within)), start, stop)

    if op == "integral" or high is t.INFINITY:
        return over(low, high)
    # Where the limits are reversed our sum is empty, and SymPy's is minus the sum of the terms between them.
    forwards = Context().assume(t.all_of(*facts)).decide(t.rel(high + 1, ">=", low))
    if forwards:
        return over(low, high)
    backwards = -over(high + 1, low - 1)
    return backwards if forwards is False else over(low, high) + backwards


def assumptions(expression: Any, integers: Collection[str]) -> list[Term]:
    """What SymPy's symbols are declared to satisfy. SymPy may already have simplified by it."""
    found = []
    for symbol in sorted(expression.free_symbols, key=str):
        variable = from_sympy(symbol, integers)
        relation = next((op for word, op in _SIGNS.items() if getattr(symbol, f"is_{word}")), None)
        if relation is None and symbol.is_real is not False:  # What it is declared not to be.
            denied = next(
                (
                    op
                    for word, op in _SIGNS.items()
                    if getattr(symbol, f"is_{word.removeprefix('extended_')}") is False
                ),
                None,
            )
            relation = t.negation(t.rel(variable, denied, 0)).op if denied else None
        if relation:
            found.append(t.rel(variable, relation, 0))
        if symbol.is_even or symbol.is_odd:
            found.append(t.call("integer", (variable + 1 if symbol.is_odd else variable) / 2))
        elif symbol.is_integer is not False and False in (symbol.is_even, symbol.is_odd):
            raise InputError(f"the assumptions on the symbol {symbol} cannot be stated as conditions")
        unreal = False in (symbol.is_real, symbol.is_integer, symbol.is_rational)
        if unreal or symbol.is_prime or symbol.is_composite:
            raise InputError(f"the assumptions on the symbol {symbol} cannot be stated as conditions")
    return found
