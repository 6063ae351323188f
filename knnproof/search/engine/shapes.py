"""Reading the structure of normal forms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from weakref import WeakKeyDictionary

from knnproof.derivation.linking import linked
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import regular
from knnproof.kernel.context import Context
from knnproof.kernel.operators import OPAQUE
from knnproof.kernel.polynomials import Exponent, Poly
from knnproof.kernel.terms import Term

PIECEWISE = frozenset({"abs", "min", "max", "ind"})
#: Atoms whose meaning z3 is told in full.
_TRANSPARENT = PIECEWISE | {"add", "num", "floor"}


def variables(*terms: Term) -> list[Term]:
    return t.ordered({v for term in terms for v in term.free if v.op in ("var", "int")})


@lru_cache(maxsize=2**12)
def is_scalar(term: Term) -> bool:
    """Whether the term is about numbers alone, with no symbol, source or predicate in it."""
    others = t.PREDICATES - {"integer"} | {"apply", "source", "size", "mean", "point"}
    return not any(sub.op in others for sub in t.subterms(term))


def is_plain(term: Term) -> bool:
    """Whether the term is about numbers and has no sum or integral."""
    return is_scalar(term) and not any(sub.op in t.BINDERS for sub in t.subterms(term))


def term_of(monomial: po.Monomial) -> Term:
    return po.to_term({monomial: po.ONE[()]})


def has_factorial(body: Term, j: Term) -> bool:
    return any(sub.op in ("factorial", "Gamma", "binomial") and j in sub.free for sub in t.subterms(body))


def is_differentiable(term: Term, variable: Term) -> bool:
    """Whether the kernel has a derivative for the term anywhere. Ask before calling `derivative`.

    It has none for an indicator, a declared symbol or a tail integral. That of min or max holds indicators.
    """
    return t.FALSE not in t.subterms(regular(term, variable, True))


def written_factors(term: Term) -> list[Term]:
    if term.op == "div":
        return written_factors(term.args[0]) + [t.ONE / part for part in written_factors(term.args[1])]
    return [part for arg in term.args for part in written_factors(arg)] if term.op == "mul" else [term]


def outside_binders(*terms: Term) -> Iterator[Term]:
    return t.subterms(
        *terms, enter=lambda term: term.op not in t.BINDERS and term.op not in t.PREDICATES - {"integer"}
    )


def predicates_in(formula: Term) -> set[str]:
    parts = t.subterms(formula, enter=lambda f: f.op in t.CONNECTIVES)
    return {part.op for part in parts} - t.CONNECTIVES - t.RELATIONS.keys() - {"integer"}


def relations(formula: Term) -> Iterator[Term]:
    return (
        sub for sub in t.subterms(formula, enter=lambda f: f.op in t.CONNECTIVES) if sub.op in t.RELATIONS
    )


def inner_polys(context: Context, atom: Term) -> list[Poly]:
    if atom.op == "ind":
        return [context.gap(relation) for relation in relations(atom.args[0])]
    if atom.op in t.BINDERS or atom.op == "mul":
        return []
    return [po.of_term(atom)] if atom.op == "add" else [po.of_term(arg) for arg in atom.args]


def deep_atoms(context: Context, *polys: Poly, transparent_only: bool = False) -> list[Term]:
    """The atoms, with those in their arguments."""
    found: dict[Term, None] = {}
    waiting = list(polys)
    while waiting:
        for atom in po.atoms(waiting.pop()):
            if atom not in found:
                found[atom] = None
                if not transparent_only or is_transparent(atom):
                    waiting += inner_polys(context, atom)
    return list(found)


def is_transparent(atom: Term) -> bool:
    return atom.op in _TRANSPARENT or (atom.op == "pow" and atom.args[1] in (-t.ONE, t.num(Fraction(1, 2))))


def is_nested(context: Context, atom: Term) -> bool:
    """Whether a function is applied to a logarithm, an exponential or a root, other than to make a power."""
    inner = [(b, e) for p in inner_polys(context, atom) for m in p for b, e in m if b.free]
    outer = atom.op in ("log", "erfc", "atan", "sin", "cos")
    return outer and any(b.op == "log" or (b.op != "exp" and e.denominator > 1) for b, e in inner)


def is_tower(atom: Term) -> bool:
    """Whether this is the exponential of an exponential."""
    return atom.op == "exp" and any(a.op == "exp" and a.free for a in po.atoms(po.of_term(atom.args[0])))


def unknowns(context: Context, formula: Term) -> frozenset[Term]:
    """What z3 would take as unknown in the formula."""
    found: set[Term] = set()
    for part in t.subterms(formula, enter=lambda f: f.op in t.CONNECTIVES):
        if part.op in t.RELATIONS or part.op == "integer":
            p = context.gap(part) if part.op in t.RELATIONS else context.normal(part.args[0])
            found.update(a for a in deep_atoms(context, p, transparent_only=True) if not is_transparent(a))
        elif part.op not in t.CONNECTIVES:
            found.add(context.normal.predicate(part))
    return frozenset(found)


def is_algebraic(context: Context, p: Poly) -> bool:
    """Whether z3 knows all that there is to know about `p`, apart from the last digits of constants."""
    atoms = deep_atoms(context, p, transparent_only=True)
    tame = all(e.denominator <= 8 and -24 <= e <= 24 for monomial in p for base, e in monomial if base.free)
    return tame and all(
        a.op in ("var", "int") or not a.free or (a.op in _TRANSPARENT and a.value != OPAQUE) for a in atoms
    )


def by_power(p: Poly, atom: Term) -> dict[Exponent, Poly]:
    """The coefficient of each power of an atom."""
    groups: dict[Exponent, dict[po.Monomial, object]] = {}
    for monomial, coefficient in p.items():
        rest = tuple(power for power in monomial if power[0] is not atom)
        groups.setdefault(dict(monomial).get(atom, 0), {})[rest] = coefficient
    return dict(groups)


def _as_power(atom: Term, variable: Term) -> tuple[Term, Term]:
    inner = po.of_term(atom.args[0]) if atom.op == "exp" else {}
    for log in (log for log in po.atoms(inner) if log.op == "log" and variable in log.free):
        if (line := linear(inner, log)) and not depends(line[0], variable):
            return log.args[0], po.to_term(line[0])
    return atom, t.ONE


def with_powers(p: Poly, variable: Term) -> Term:
    """`p` with each exp(q*log(b)) in which b varies written as b^q, which also has a value at b = 0."""
    summands = []
    for monomial, coefficient in p.items():
        exponents: dict[Term, Term] = {}
        for atom, exponent in monomial:
            base, power = _as_power(atom, variable)
            exponents[base] = exponents.get(base, t.ZERO) + power * exponent
        powers = (base if exponent is t.ONE else base**exponent for base, exponent in exponents.items())
        summands.append(t.mul(t.num(po.fraction(coefficient)), *powers))
    return t.add(*summands)


def holds(term: Term, part: Term) -> bool:
    return part in term.free if part.op in t.VARIABLES else part in t.subterms(term)


def depends(p: Poly, variable: Term) -> bool:
    return any(holds(base, variable) for monomial in p for base, _ in monomial)


def linear(p: Poly, variable: Term) -> tuple[Poly, Poly] | None:
    """The slope and the rest, if `p` is affine in the variable."""
    groups = by_power(p, variable)
    if 1 not in groups or not groups.keys() <= {0, 1} or any(depends(q, variable) for q in groups.values()):
        return None
    return groups[1], groups.get(0, {})


def solved(context: Context, p: Poly, variable: Term) -> Term | None:
    """A value of the variable at which `p` is 0, if undoing one operation after another finds one."""
    p = po.together(p)[0]
    moving = [atom for atom in po.atoms(p) if variable in atom.free]
    groups = by_power(p, moving[0]) if len(moving) == 1 else {}
    if len(groups) > 2 or not groups:
        return None
    atom, (low, high) = moving[0], (min(groups), max(groups))
    target = -po.to_term(groups[low]) / po.to_term(groups[high]) if high != low else t.ZERO
    if high - low not in (0, 1):
        target = target ** (1 / Fraction(high - low))
    if atom is variable:
        return po.to_term(po.cancelled(context.normal(target)))
    if atom.op in ("exp", "log"):
        return solved(
            context,
            context.normal(atom.args[0] - t.call("log" if atom.op == "exp" else "exp", target)),
            variable,
        )
    if atom.op == "add":
        return solved(context, po.minus(po.of_term(atom), context.normal(target)), variable)
    return None


@dataclass(frozen=True)
class Edge:
    """The variable is at least (side 1) or at most (side -1) this value."""

    value: Term
    side: int
    strict: bool

    def on(self, variable: Term, strict: bool | None = None) -> Term:
        if strict is None:
            strict = self.strict
        relation = ">" if self.side > 0 else "<"
        if not strict:
            relation += "="
        return t.rel(variable, relation, self.value)


_BOUNDS: WeakKeyDictionary[Context, dict[Term, list[Edge]]] = WeakKeyDictionary()


def bounds(context: Context, variable: Term) -> list[Edge]:
    """The bounds that the facts give outright, without those that another plainly implies."""
    known = _BOUNDS.setdefault(context, {})
    if variable not in known:
        known[variable] = _bounds(context, variable)
    return known[variable]


def _bounds(context: Context, variable: Term) -> list[Edge]:
    found: list[Edge] = []
    for fact in context.facts:
        if fact.op not in t.RELATIONS or fact.op == "!=" or not variable.free <= fact.free:
            continue
        gap = context.gap(fact)
        parts, turn = linear(gap, variable), 1
        if parts is None and (below := po.together(gap)[1]):
            # Clear a denominator of known sign. A negative one turns the relation round.
            signs = context.monomial_sign(tuple(below.items()))
            if len(signs) == 1:
                parts, turn = linear(po.together(gap)[0], variable), min(signs)
        if parts is None or (slope := context.sign(parts[0])) not in (t.RELATIONS[">"], t.RELATIONS["<"]):
            continue
        value = po.to_term(po.cancelled(context.normal(-po.to_term(parts[1]) / po.to_term(parts[0]))))
        strict = "=" not in fact.op
        for side in {"=": (1, -1), ">": (1,), "<": (-1,)}[fact.op[0]]:
            side *= min(slope) * turn
            whole = strict and variable.op == "int" and po.is_whole(po.of_term(value))
            closed = po.to_term(context.normal(value + side))
            found.append(Edge(closed, side, False) if whole else Edge(value, side, strict))

    def implied(weak: Edge, strong: Edge) -> bool:
        gap = context.sign(context.normal((strong.value - weak.value) * weak.side))
        plain = variables(weak.value) == variables(strong.value)
        return (
            plain
            and weak.side == strong.side
            and -1 not in gap
            and (0 not in gap or strong.strict or not weak.strict)
        )

    found = list(dict.fromkeys(found))
    return [weak for weak in found if not any(strong != weak and implied(weak, strong) for strong in found)]


def connected(context: Context, formula: Term) -> list[Term]:
    return linked(context.facts, formula.free)


def difference(formula: Term) -> Term:
    """For an inequality, the term that it says is positive or not negative."""
    left, right = formula.args if formula.op[0] != "<" else formula.args[::-1]
    return left if right is t.ZERO else left - right
