"""The one table of operators, against which every term is checked as it is built.

A term is of one kind: real, formula, point, space (a source that stands for nothing else), function, or
infinity, which may only be a limit of a range. Integers are reals; `terms.is_integer` knows them by shape.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol, TypeAlias

FUNCTIONS = {
    **dict.fromkeys(("exp", "log", "sqrt", "abs", "floor", "ceil", "sin", "cos", "tan", "atan"), 1),
    **dict.fromkeys(("sinh", "cosh", "tanh", "erf", "erfc", "Gamma", "factorial"), 1),
    **dict.fromkeys(("min", "max", "binomial"), 2),
}
Signs: TypeAlias = frozenset[int]
#: For each relation, the signs of `left - right` at which it holds.
RELATIONS: dict[str, Signs] = {
    "<": frozenset({-1}),
    "<=": frozenset({-1, 0}),
    "==": frozenset({0}),
    "!=": frozenset({-1, 1}),
    ">=": frozenset({0, 1}),
    ">": frozenset({1}),
}
VARIABLES = frozenset({"var", "int", "point", "source"})
#: Each binder, with the variables that it may bind.
BOUND_BY = {
    "integral": frozenset({"var"}),
    "sum": frozenset({"int"}),
    "mean": frozenset({"source"}),
    "forall": VARIABLES,
    "lambda": VARIABLES,
}
#: The value with which a normal form marks an operation whose side condition is not known to hold.
OPAQUE = "opaque"
_MAY_BE_OPAQUE = ("pow", "log", "Gamma", "binomial", "mul")
_KIND_OF_SORT = {"real": "real", "integer": "real", "point": "point", "formula": "formula", "space": "space"}


class IllFormed(TypeError):
    """There is no such term."""


class Node(Protocol):
    """What the table and the printer see of a term."""

    @property
    def op(self) -> str: ...
    @property
    def args(self) -> Sequence[Node]: ...
    @property
    def value(self) -> Any: ...
    @property
    def kind(self) -> str: ...
    @property
    def free(self) -> frozenset[Node]: ...


@dataclass(frozen=True)
class Source:
    """An independent probability space. `kind` is what its name stands for: point, integer or space."""

    name: str
    kind: str = "space"
    operator: str = ""

    def __post_init__(self) -> None:
        names = isinstance(self.name, str) and isinstance(self.operator, str)
        if not names or self.kind not in ("space", "point", "integer"):
            raise IllFormed(f"there is no source {self}")


@dataclass(frozen=True)
class Declaration:
    """What is said of a symbol. Beside its arguments it may depend on `sources`, and on no other source."""

    name: str
    takes: tuple[str, ...] = ()
    gives: str = "real"
    sources: tuple[Any, ...] = ()
    low: Fraction | None = None
    high: Fraction | None = None

    def __post_init__(self) -> None:
        sorts = {"real", "integer", "point"}
        if (
            not isinstance(self.name, str)
            or not sorts >= set(self.takes)
            or self.gives not in {*sorts, "formula"}
        ):
            raise IllFormed(f"the symbol {self.name} has no such signature")
        if not all(source.op == "source" for source in self.sources):
            raise IllFormed(f"the symbol {self.name} can depend only on sources")
        # An empty range would be a contradiction that no hypothesis shows.
        ends = [end for end in (self.low, self.high) if end is not None]
        if not all(isinstance(end, Fraction) for end in ends) or ends != sorted(ends):
            raise IllFormed(f"the symbol {self.name} has an empty range")
        if ends and _KIND_OF_SORT[self.gives] != "real":
            raise IllFormed(f"the symbol {self.name} is no number, so it has no range")
        if self.gives == "integer" and any(end.denominator != 1 for end in ends):
            raise IllFormed(f"the range of the integer {self.name} does not end in integers")

    def __hash__(self) -> int:
        return hash(self.name)


_REAL, _FORMULA, _FUNCTION = "real", "formula", "function"
#: The operators that hold no value: the kinds that each takes, and the kind that it gives.
_FIXED: dict[str, tuple[tuple[str, ...], str]] = {
    "pi": ((), _REAL),
    "oo": ((), "infinity"),
    "true": ((), _FORMULA),
    "false": ((), _FORMULA),
    **{name: ((_REAL,) * count, _REAL) for name, count in FUNCTIONS.items()},
    "neg": ((_REAL,), _REAL),
    "div": ((_REAL, _REAL), _REAL),
    "pow": ((_REAL, _REAL), _REAL),
    "ind": ((_FORMULA,), _REAL),
    **dict.fromkeys(RELATIONS, ((_REAL, _REAL), _FORMULA)),
    "not": ((_FORMULA,), _FORMULA),
    "implies": ((_FORMULA, _FORMULA), _FORMULA),
    "integer": ((_REAL,), _FORMULA),
    # Of an integral, a sum or a mean.
    "finite": ((_REAL,), _FORMULA),
    "diverges": ((_REAL,), _FORMULA),
    # Of a term as a function of sources.
    "bounded": ((_FUNCTION,), _FORMULA),
    "independent": ((_FUNCTION,), _FORMULA),
    # In the library only: a function and a place, or for `tends` a limit.
    "tends": ((_FUNCTION, _REAL), _FORMULA),
    "smooth": ((_FUNCTION, _REAL), _FORMULA),
    "continuous": ((_FUNCTION, _REAL), _FORMULA),
    "deriv": ((_FUNCTION, _REAL), _REAL),
    # In models only, where a point is a number: each of these is the identity there.
    "coordinate": (("point",), _REAL),
    "located": ((_REAL,), "point"),
}
#: These take one or more arguments of the kind that they give.
_JOINING = {"add": _REAL, "mul": _REAL, "and": _FORMULA, "or": _FORMULA}
#: The leaves that hold a value: its type, and their kind.
_LEAVES = {"num": (Fraction, _REAL), "var": (str, _REAL), "int": (str, _REAL), "point": (str, "point")}


def kind_of(op: str, args: Sequence[Node], value: Any) -> str:
    """The kind of the term that these parts make. Raises `IllFormed` if they make none."""
    kinds = tuple([arg.kind for arg in args])
    if value is not None and not (op in _MAY_BE_OPAQUE and value == OPAQUE):
        found = _kind_with_value(op, kinds, value)
    elif op in _JOINING:
        found = _JOINING[op] if kinds and kinds.count(_JOINING[op]) == len(kinds) else None
    elif op in BOUND_BY:
        found = _kind_of_binder(op, args, kinds)
    else:
        found = _kind_of_fixed(op, args, kinds)
    if found is None:
        raise IllFormed(f"{op} does not take ({', '.join(kinds)})")
    return found


def _kind_of_fixed(op: str, args: Sequence[Node], kinds: tuple[str, ...]) -> str | None:
    if op == "neg" and len(args) == 1 and args[0].op == "oo":
        return "infinity"
    takes, gives = _FIXED.get(op, (None, None))
    if kinds != takes or (op in ("finite", "diverges") and args[0].op not in ("integral", "sum", "mean")):
        return None
    return gives


def _kind_with_value(op: str, kinds: tuple[str, ...], value: Any) -> str | None:
    if op == "apply" and isinstance(value, Declaration):
        fits = kinds == tuple(_KIND_OF_SORT[sort] for sort in value.takes)
        return _KIND_OF_SORT[value.gives] if fits else None
    if op in ("size", "draw") and getattr(value, "op", None) == "source":
        # The length of an index; and, in models only, one of the coordinates of a source.
        return _REAL if kinds == (() if op == "size" else (_REAL,)) else None
    if op == "source" and isinstance(value, Source) and not kinds:
        return _KIND_OF_SORT[value.kind]
    if op in _LEAVES and isinstance(value, _LEAVES[op][0]) and not kinds:
        return _LEAVES[op][1]
    return None


def _kind_of_binder(op: str, args: Sequence[Node], kinds: tuple[str, ...]) -> str | None:
    """The arguments are the variable, the body, and for a sum or an integral the two limits."""
    if len(args) != (4 if op in ("sum", "integral") else 2) or args[0].op not in BOUND_BY[op]:
        return None
    if op == "lambda":
        return None if kinds[1] == "infinity" else _FUNCTION
    if op == "forall":
        return _FORMULA if kinds[1] == _FORMULA else None
    if op == "mean":
        return _REAL if kinds[1] == _REAL else None
    from_below = op == "integral" and kinds[2] == "infinity" and args[2].op == "neg"
    fits = (
        kinds[1] == _REAL and (kinds[2] == _REAL or from_below) and (kinds[3] == _REAL or args[3].op == "oo")
    )
    return _REAL if fits else None
