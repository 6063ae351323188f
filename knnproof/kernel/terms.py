"""Frozen terms, and substitution into them.

A term keeps the shape in which it was written: `x/x` stays a quotient, so its domain is never lost. Equal
terms are one object, so `is` and `==` agree and take constant time. `operators` has their table.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from operator import attrgetter
from threading import RLock
from typing import Any, TypeAlias
from weakref import ref
from zlib import crc32

from knnproof.kernel import operators
from knnproof.kernel.printer import show

FUNCTIONS, RELATIONS, VARIABLES = operators.FUNCTIONS, operators.RELATIONS, operators.VARIABLES
Signs: TypeAlias = operators.Signs
Source: TypeAlias = operators.Source
RELATION_OF = {signs: name for name, signs in RELATIONS.items()}
ANY_SIGN: Signs = frozenset({-1, 0, 1})
BINDERS = frozenset(operators.BOUND_BY)
#: Worked out when a statement of the library is instantiated.
SCHEMATIC = frozenset({"deriv", "smooth", "continuous"})
CONNECTIVES = frozenset({"and", "or", "not", "implies", "true", "false"})
PREDICATES = frozenset(
    {"forall", "integer", "finite", "diverges", "bounded", "independent", "tends", "smooth", "continuous"}
)


class CaptureError(ValueError):
    """A substitution would move a term under a mean over a source on which it depends."""


class Symbol(operators.Declaration):
    """A declared function."""

    sources: tuple[Term, ...]

    def __call__(self, *args: Term) -> Term:
        return Term("apply", args, self)


Operand: TypeAlias = "Term | Fraction | int"
#: What a statement can be about, and what it can hold for all values of.
Parameter: TypeAlias = "Term | Symbol"
#: As a WeakValueDictionary, whose methods would take a tenth of the time of a search.
_TERMS: dict[tuple[Any, ...], ref[Term]] = {}
_LATEST: deque[Term] = deque(maxlen=30_000)  # Most terms are soon built again, so these are kept alive.
_BUILDING = RLock()  # Two threads must not each make the one object for a term.
_NOTHING: frozenset[Term] = frozenset()


class Term:
    """A node. `free` holds its free variables and sources; `key` orders terms alike in every process."""

    __slots__ = ("__weakref__", "op", "args", "value", "kind", "free", "size", "depth", "key")
    op: str
    args: tuple[Term, ...]
    value: Any
    kind: str
    free: frozenset[Term]
    size: int
    depth: int
    key: int

    def __new__(cls, op: str, args: tuple[Term, ...] = (), value: Any = None) -> Term:
        # A pair of integers is hashed much faster than a Fraction.
        identity = (op, args, value.as_integer_ratio() if type(value) is Fraction else value)
        known = _TERMS.get(identity)
        if known is None or (self := known()) is None:
            self = object.__new__(cls)
            self._fill(op, args, value)
            with _BUILDING:
                if (known := _TERMS.get(identity)) is not None and (other := known()) is not None:
                    return other
                _TERMS[identity] = ref(self, partial(_forget, identity))
            _LATEST.append(self)
        return self

    def _fill(self, op: str, args: tuple[Term, ...], value: Any) -> None:
        put = object.__setattr__
        put(self, "kind", operators.kind_of(op, args, value))
        if op == "apply":
            free = frozenset(value.sources)
        elif op == "draw" or op in VARIABLES:
            free = frozenset([value if op == "draw" else self])
        elif op in BINDERS:
            free = args[1].free - {args[0]}
        else:
            free = _NOTHING
        for arg in args[2:] if op in BINDERS else args:
            if not arg.free <= free:
                free = arg.free if free <= arg.free else free | arg.free
        size, depth, keys = 1, 0, [_digest(op, value)]
        for arg in args:
            size += arg.size
            keys.append(arg.key)
            if arg.depth > depth:
                depth = arg.depth
        put(self, "op", op)
        put(self, "args", args)
        put(self, "value", value)
        put(self, "free", free)
        put(self, "size", size)
        put(self, "depth", depth + 1)
        put(self, "key", size << 60 | hash(tuple(keys)) % 2**60)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("terms are frozen")

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        return show(self)

    @property
    def name(self) -> str:
        return _label(self.value)

    def with_args(self, args: Iterable[Term]) -> Term:
        return Term(self.op, tuple(args), self.value)

    def __add__(self, other: Operand) -> Term:
        return add(self, lift(other))

    def __sub__(self, other: Operand) -> Term:
        return add(self, -lift(other))

    def __mul__(self, other: Operand) -> Term:
        return mul(self, lift(other))

    def __truediv__(self, other: Operand) -> Term:
        return Term("div", (self, lift(other)))

    def __pow__(self, other: Operand) -> Term:
        return Term("pow", (self, lift(other)))

    def __neg__(self) -> Term:
        if self.op == "num":
            return num(-self.value)
        return self.args[0] if self.op == "neg" and self.kind == "infinity" else Term("neg", (self,))


def _forget(identity: tuple[Any, ...], gone: ref[Term]) -> None:
    with _BUILDING:
        if _TERMS.get(identity) is gone:
            del _TERMS[identity]


def _label(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else str(value.name)


def _digest(op: str, value: Any) -> int:
    """Python's own hash of a string differs from one process to the next."""
    label = f"{value.numerator:x}/{value.denominator:x}" if op == "num" else _label(value)
    return crc32(f"{op} {label}".encode())


@lru_cache(maxsize=2**12)
def num(value: Fraction | int) -> Term:
    return Term("num", (), Fraction(value))


def lift(value: Operand) -> Term:
    return value if isinstance(value, Term) else num(value)


def var(name: str, integer: bool = False) -> Term:
    return Term("int" if integer else "var", (), name)


def call(op: str, *args: Operand) -> Term:
    return Term(op, tuple(map(lift, args)))


ZERO, ONE, PI, INFINITY, TRUE, FALSE = num(0), num(1), Term("pi"), Term("oo"), Term("true"), Term("false")


def _joined(op: str, unit: Term, parts: Iterable[Term]) -> Term:
    kept = tuple([part for part in parts if part is not unit])
    return Term(op, kept) if len(kept) > 1 else kept[0] if kept else unit


def add(*parts: Term) -> Term:
    return _joined("add", ZERO, parts)


def mul(*parts: Term) -> Term:
    return _joined("mul", ONE, parts)


def rel(left: Operand, relation: str, right: Operand) -> Term:
    return call(relation, left, right)


def conjuncts(formula: Term) -> list[Term]:
    if formula.op == "and":
        return [part for arg in formula.args for part in conjuncts(arg)]
    return [] if formula is TRUE else [formula]


def all_of(*parts: Term) -> Term:
    return _joined("and", TRUE, dict.fromkeys(piece for part in parts for piece in conjuncts(part)))


def any_of(*parts: Term) -> Term:
    return TRUE if TRUE in parts else _joined("or", FALSE, parts)


def implies(premise: Term, conclusion: Term) -> Term:
    return conclusion if TRUE in (premise, conclusion) else Term("implies", (premise, conclusion))


def negation(formula: Term) -> Term:
    if formula.op in RELATIONS:
        return Term(RELATION_OF[ANY_SIGN - RELATIONS[formula.op]], formula.args)
    if formula.op in ("and", "or"):
        return (any_of if formula.op == "and" else all_of)(*map(negation, formula.args))
    if formula.op == "implies":
        return all_of(formula.args[0], negation(formula.args[1]))
    if formula.op in ("true", "false"):
        return FALSE if formula is TRUE else TRUE
    return formula.args[0] if formula.op == "not" else Term("not", (formula,))


def forall(variable: Term, formula: Term) -> Term:
    return Term("forall", (variable, formula)) if variable in formula.free else formula


def for_all(variables: Iterable[Term], formula: Term) -> Term:
    for variable in reversed(list(variables)):
        formula = forall(variable, formula)
    return formula


def function(variables: Iterable[Term], body: Term) -> Term:
    for variable in reversed(list(variables)):
        body = Term("lambda", (variable, body))
    return body


def opened(term: Term, op: str = "lambda") -> tuple[list[Term], Term]:
    """The variables and the body of a nest of binders."""
    variables = []
    while term.op == op:
        variables.append(term.args[0])
        term = term.args[1]
    return variables, term


def is_infinite(term: Term) -> bool:
    return term.kind == "infinity"


def is_integer(term: Term) -> bool:
    """Whether the term's shape makes it an integer."""
    if term.op in ("add", "mul", "neg", "abs", "min", "max"):
        return all(map(is_integer, term.args))
    if term.op == "num":
        return bool(term.value.denominator == 1)
    if term.op == "pow":
        return term.args[1].op == "num" and term.args[1].value >= 0 and all(map(is_integer, term.args))
    if term.op in ("apply", "source"):
        return bool((term.value.gives if term.op == "apply" else term.value.kind) == "integer")
    return term.op in ("int", "floor", "ceil", "ind", "size")


def ordered(terms: Iterable[Term]) -> list[Term]:
    return sorted(terms, key=attrgetter("key"))


def subterms(*roots: Term, enter: Callable[[Term], bool] | None = None) -> Iterator[Term]:
    """Each distinct subterm once, parents first, looking only inside those that `enter` accepts."""
    return iter(_all_subterms(roots) if enter is None else _walked(roots, enter))


@lru_cache(maxsize=2**12)
def _all_subterms(roots: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple(_walked(roots, None))


def _walked(roots: tuple[Term, ...], enter: Callable[[Term], bool] | None) -> dict[Term, None]:
    seen: dict[Term, None] = {}
    stack = list(roots[::-1])
    while stack:
        term = stack.pop()
        if term not in seen:
            seen[term] = None
            if term.args and (enter is None or enter(term)):
                stack += term.args[::-1]
    return seen


@lru_cache(maxsize=2**12)
def names_in(term: Term) -> frozenset[Parameter]:
    """The free variables, and the symbols and sources, that a term is about.

    A source counts under its mean too.
    """
    found: set[Parameter] = set(term.free)
    for sub in subterms(term):
        if sub.op == "apply":
            found.update((sub.value, *sub.value.sources))
        elif sub.op in ("source", "size", "draw"):
            found.add(sub if sub.op == "source" else sub.value)
    return frozenset(found)


def fresh(like: Term, taken: Iterable[Term]) -> Term:
    """A variable of the same sort that is none of `taken`. Its name has a `#`, which no input can."""
    stem, names = like.name.split("#")[0], {variable.name for variable in taken}
    return Term(
        like.op, (), next(f"{stem}#{n}" for n in range(1, len(names) + 2) if f"{stem}#{n}" not in names)
    )


def substitute(term: Term, values: Mapping[Any, Term]) -> Term:
    """Replace variables by terms and symbols by functions, all at once.

    Bound variables are renamed out of the way. A source cannot be renamed, so a value that depends on one is
    refused under its mean, unless it replaces a symbol which was declared to depend on that source.
    """
    symbols = {key for key in values if isinstance(key, Symbol)}
    done: dict[Term, Term] = {}

    def within(body: Term) -> list[Any]:
        used = {sub.value for sub in subterms(body) if sub.op == "apply"} if symbols else ()
        return [key for key in values if key in body.free or key in used]

    def visit(node: Term) -> Term:
        if not symbols and node.free.isdisjoint(values):
            return node
        if node not in done:
            done[node] = rebuilt(node)
        return done[node]

    def rebuilt(node: Term) -> Term:
        if node.op in VARIABLES:
            return values.get(node, node)
        if node.op == "apply" and node.value in symbols:
            variables, body = opened(values[node.value])
            return substitute(body, dict(zip(variables, map(visit, node.args), strict=True)))
        if node.op not in BINDERS:
            return node.with_args(map(visit, node.args))
        bound, body, *limits = node.args
        inner = {key: values[key] for key in within(body) if key is not bound}
        clashes = [key for key, value in inner.items() if bound in value.free]
        if bound.op == "source":
            for key in clashes:
                if key not in symbols or bound not in key.sources:
                    raise CaptureError(f"{key.name} may not depend on {bound.name}, but {inner[key]} does")
        elif clashes:
            bound = fresh(bound, body.free.union(*(value.free for value in inner.values())))
            inner[node.args[0]] = bound
        return node.with_args((bound, substitute(body, inner), *map(visit, limits)))

    return visit(term)


def replace(term: Term, old: Term, new: Term) -> Term:
    """The term with `new` for each occurrence of `old` that is under no binder of their variables."""
    done = {old: new}

    def visit(node: Term) -> Term:
        if node not in done and node.size > old.size:
            binds = node.op in BINDERS and (node.args[0] in old.free or node.args[0] in new.free)
            closed = 2 if binds else 0  # Its variable and its body stay, and its limits do not.
            done[node] = node.with_args((*node.args[:closed], *map(visit, node.args[closed:])))
        return done.get(node, node)

    return visit(term)
