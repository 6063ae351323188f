"""Terms as SymPy expressions. No text goes through `sympify`, and nothing that SymPy says is believed.

The expression has the term's value wherever the term has one and the symbols meet their assumptions.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from math import inf, log2
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from knnproof.derivation.linking import linked
from knnproof.derivation.symbolic.assumptions import assumptions_of, declared_assumptions
from knnproof.derivation.symbolic.domains import with_its_domain
from knnproof.derivation.symbolic.objects import Exists, ForAll, Indicator, Mean, Property
from knnproof.derivation.symbolic.ranges import Integral, Sum
from knnproof.derivation.symbolic.relations import RELATIONS, And, Not, Or
from knnproof.errors import InputError, suggestion
from knnproof.fold import Fold
from knnproof.kernel import terms as t
from knnproof.kernel.printer import plain
from knnproof.kernel.questions import Question, index_lengths, stated
from knnproof.kernel.terms import Parameter, Term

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
#: A number with more bits than this is not worked out as the expression is built.
MAX_BITS = 100_000


def relation_of(question: Question) -> Any:
    """What `as_sympy()` gives: the claim, in symbols that know what was declared of them."""
    return expressions_of([question.claim], question)[0]


def conditions_of(question: Question) -> list[Any]:
    """The claim's condition, and the hypotheses with no name that bear on it, in the same symbols."""
    near = t.all_of(question.claim, question.condition)
    facts = linked(stated(question.facts), near.free)
    return expressions_of(t.conjuncts(t.all_of(question.condition, *facts)), question)


def expressions_of(terms: Sequence[Term], question: Question) -> list[Any]:
    """Any terms of a question, in the symbols of `relation_of`."""
    lengths = index_lengths([*question.facts, *t.conjuncts(question.condition)])
    lengths = {index: length for index, length in lengths.items() if _is_fixed(length)}
    assumptions = declared_assumptions(question.facts, question.condition)
    converter = _Converter([question.claim, *terms], assumptions, lengths)
    return [converter(term, {}) for term in terms]


def to_sympy(term: Term, positive: Collection[Term] = ()) -> Any:
    """A term for SymPy's algorithms, of whose variables these are `positive`. Here `x/x` is 1."""
    assumptions: dict[Parameter, dict[str, bool]] = {variable: {"positive": True} for variable in positive}
    return _Converter([term], assumptions, {}, keeps_domains=False)(term, {})


def symbols_of(expression: Any, names: str | None = None) -> Any:
    """The symbols and functions of a SymPy object, bound ones too, with the assumptions that they have there.

    Without `names` it is a dict by name. With them it is one symbol, or a tuple, as from `sympy.symbols`.

    >>> import knnproof
    >>> relation = knnproof.prove("log(x) <= x - 1", given="x > 0").as_sympy()
    >>> relation.rhs.subs(symbols_of(relation, "x"), 3)
    2
    """
    if not isinstance(expression, sp.Basic):
        raise InputError(f"expected a SymPy object, such as step.as_sympy(), not {type(expression).__name__}")
    found = [*expression.atoms(sp.Symbol), *(use.func for use in expression.atoms(AppliedUndef))]
    known = {each.name: each for each in sorted(found, key=lambda each: each.name)}
    if len(known) < len(set(found)):
        raise InputError("two different symbols of this expression have one name")
    if names is None:
        return known
    if not isinstance(names, str) or not (wanted := names.replace(",", " ").split()):
        raise InputError(f"names must be text such as 'k alpha', not {names!r}")
    for name in wanted:
        if name not in known:
            there = ", ".join(known) or "none"
            raise InputError(
                f"there is no symbol {name}{suggestion(name, known)}; the expression has {there}"
            )
    return known[wanted[0]] if len(wanted) == 1 else tuple(known[name] for name in wanted)


def _is_fixed(length: Term) -> bool:
    return not any(isinstance(name, Term) and name.op == "source" for name in t.names_in(length))


class _Bits(Fold[float]):
    """About how long a number SymPy could work out as it builds a term."""

    def operation(self, term: Term, args: list[float]) -> float:
        if term.op == "num":
            return log2(max(map(abs, term.value.as_integer_ratio())))
        if max(args, default=0) > MAX_BITS:
            return inf
        if term.op == "pow":
            return args[0] * self._magnitude(term.args[1], args[1])
        if term.op in ("factorial", "Gamma", "binomial", "exp", "sinh", "cosh") and not term.free:
            return max(args) * 2 ** min(max(args), 64) + 2
        return sum(args) + (term.op in ("add", "pi"))

    @staticmethod
    def _magnitude(term: Term, bits: float) -> float:
        if term.op == "num":
            return float(min(abs(term.value), 2**64)) + 1
        # With a variable in it, an exponent is worked out only if that cancels.
        return 1 if term.free and bits < 24 else 2 ** min(bits, 64)


class _Converter:
    """Different variables get different names: a later one gains primes. `bound` has those of binders."""

    def __init__(
        self,
        terms: Sequence[Term],
        assumptions: Mapping[Parameter, Mapping[str, bool]],
        lengths: Mapping[Term, Term],
        keeps_domains: bool = True,
    ) -> None:
        self.keeps_domains = keeps_domains
        self.assumptions, self.lengths, self.bits = assumptions, lengths, _Bits({})
        self.free = {variable for term in terms for variable in term.free}
        self.names: dict[Parameter, str] = {}
        self.bound_sorts: dict[str, str] = {}
        self.known: dict[tuple[Term, tuple[Any, ...]], Any] = {}
        for term in terms:
            names = set(t.names_in(term))
            names.update(*(t.names_in(length) for index, length in lengths.items() if index in names))
            # A claim's parameter hides the file's variable, and so has the first call on their name.
            for name in sorted(names, key=lambda name: (not name.name.endswith("#0"), name.name, repr(name))):
                self._name(name)

    def _name(self, named: Parameter) -> str:
        if named not in self.names:
            name = plain(named.name)
            while name in self.names.values() or name in self.bound_sorts:
                name += "'"
            self.names[named] = name
        return self.names[named]

    def _variable(self, variable: Term, name: str, is_free: bool) -> Any:
        if variable.kind != "real":
            return sp.Symbol(name)
        if variable.op == "source":
            return sp.Symbol(name, integer=True, positive=True)
        sort = {"integer": True} if variable.op == "int" else {"real": True}
        return sp.Symbol(name, **{**sort, **(self.assumptions.get(variable, {}) if is_free else {})})

    def _binding(self, variable: Term, bound: Mapping[Term, Any]) -> Any:
        """A source has one symbol, but for an index that is also free: SymPy moves factors into a sum."""
        is_reused = variable.kind == "real" and (variable in bound or variable in self.free)
        if variable.op == "source" and not is_reused:
            return self._variable(variable, self._name(variable), False)
        name, taken = plain(variable.name), {*self.names.values(), *(each.name for each in bound.values())}
        while name in taken or self.bound_sorts.setdefault(name, variable.op) != variable.op:
            name += "'"
        return self._variable(variable, name, False)

    def __call__(self, term: Term, bound: Mapping[Term, Any]) -> Any:
        key = (term, tuple(bound.items()))
        if key not in self.known:
            self.known[key] = CONSTANTS[term] if term in CONSTANTS else self._built(term, bound)
        return self.known[key]

    def _built(self, term: Term, bound: Mapping[Term, Any]) -> Any:
        op = term.op
        if op == "num":
            return sp.Rational(term.value.numerator, term.value.denominator)
        if op in t.VARIABLES:
            return bound[term] if term in bound else self._variable(term, self._name(term), True)
        if op == "size" and term.value in self.lengths:
            return self(self.lengths[term.value], {})
        if op == "size":
            return sp.Symbol(f"size({self._name(term.value)})", integer=True, positive=True)
        if op in t.BINDERS:
            return self._binder(term, bound)
        if op == "apply":
            return self._use(term, bound)
        if op == "implies":
            return self(t.any_of(t.negation(term.args[0]), term.args[1]), bound)
        if op == "not":
            return self._denial(term.args[0], bound)
        return self._operation(term, [self(arg, bound) for arg in term.args])

    def _operation(self, term: Term, args: list[Any]) -> Any:
        def built(function: Any, *parts: Any) -> Any:
            if self.bits(term) > MAX_BITS:
                return function(*parts, evaluate=False)
            return with_its_domain(function, *parts) if self.keeps_domains else function(*parts)

        op = term.op
        if op in t.RELATIONS:  # It stands as written: SymPy would call `atan(n) != 0` true for any integer.
            return RELATIONS[op](*args, evaluate=False)
        if op in ("and", "or"):
            return (And if op == "and" else Or)(*args)
        if op == "ind":
            return Indicator(*args)
        if op == "integer":
            return RELATIONS["=="](built(sp.floor, *args), *args, evaluate=False)
        if op == "neg":
            return built(sp.Mul, -1, *args)
        if op == "div":
            return built(sp.Mul, args[0], built(sp.Pow, args[1], -1))
        if op == "sqrt":
            return built(sp.Pow, *args, sp.S.Half)
        if op in ("min", "max"):
            return FUNCTIONS[op](*args, evaluate=False)
        if op == "abs" and args[0].has(sp.Sum):
            return sp.Abs(*args, evaluate=False)  # SymPy would write the summand as -(b - a).
        if op in FUNCTIONS:
            return built(FUNCTIONS[op], *args)
        return Property(op, *args) if term.kind == "formula" else sp.Function(op)(*args)

    def _denial(self, formula: Term, bound: Mapping[Term, Any]) -> Any:
        if formula.op == "forall":
            variable, body = formula.args
            symbol = self._binding(variable, bound)
            failing = self(t.negation(body), {**bound, variable: symbol})
            if variable.op == "source" and variable.kind == "real":
                failing = And(RELATIONS["<="](symbol, self(Term("size", (), variable), bound)), failing)
            return Exists(failing, symbol)
        denied = t.negation(formula)
        if denied.op == "not" and denied.args[0] is formula:
            return Not(self(formula, bound))
        return self(denied, bound)

    def _use(self, term: Term, bound: Mapping[Term, Any]) -> Any:
        """The sources of a symbol are its last arguments. A predicate is a function that is 1 or 0."""
        symbol = term.value
        assumptions = assumptions_of(symbol, self.assumptions)
        name, args = self._name(symbol), [self(arg, bound) for arg in (*term.args, *symbol.sources)]
        use = sp.Function(name, **assumptions)(*args) if args else sp.Symbol(name, **assumptions)
        return RELATIONS["=="](use, 1) if symbol.gives == "formula" else use

    def _binder(self, term: Term, bound: Mapping[Term, Any]) -> Any:
        op, (variable, inner, *ends) = term.op, term.args
        symbol = self._binding(variable, bound)
        body = self(inner, {**bound, variable: symbol})
        if op == "lambda":
            return sp.Lambda(symbol, body)
        if variable.op == "source" and variable.kind == "real":
            size = self(Term("size", (), variable), bound)
            if op == "forall":
                return ForAll(Or(RELATIONS[">"](symbol, size), body), symbol)
            return Sum(body, (symbol, 1, size)) / size
        if op in ("mean", "forall"):
            return (Mean if op == "mean" else ForAll)(body, symbol)
        low, high = (self(end, bound) for end in ends)
        if op == "integral":
            return Integral(body, (symbol, low, high))
        # Where the limits are reversed our sum is empty, and SymPy's is minus the sum of the terms between.
        if high is not sp.oo and (self.bits(term) > MAX_BITS or not (high - low + 1).is_nonnegative):
            high = sp.Max(high, low - 1, evaluate=False)
        return Sum(body, (symbol, low, high))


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
