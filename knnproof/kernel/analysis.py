"""Conditions read off the shape of a term: defined, bounded, continuous, smooth. And the derivative."""

from __future__ import annotations

from functools import lru_cache

from knnproof.kernel import terms as t
from knnproof.kernel.terms import FALSE, ONE, TRUE, ZERO, Term, all_of, any_of, call, implies, rel

_BOUNDED_ANYWHERE = frozenset({"ind", "sin", "cos", "atan", "tanh", "erf", "erfc"})
_KEEP_BOUNDED = frozenset(
    {"add", "mul", "neg", "abs", "min", "max", "exp", "sinh", "cosh", "sqrt", "floor", "ceil"}
)
_SMOOTH_WHERE_DEFINED = frozenset(
    {
        "add",
        "mul",
        "neg",
        "div",
        "exp",
        "log",
        "sin",
        "cos",
        "tan",
        "atan",
        "sinh",
        "cosh",
        "tanh",
        "erf",
        "erfc",
    }
)


def in_range(binder: Term, variable: Term) -> Term:
    """That the variable lies in the range of a sum, or strictly inside that of an integral."""
    low, high = binder.args[2:]
    below = "<=" if binder.op == "sum" else "<"
    ends = ((low, variable), (variable, high))
    inside = all_of(*(rel(a, below, b) for a, b in ends if not (t.is_infinite(a) or t.is_infinite(b))))
    if binder.op == "sum" or t.is_infinite(low) or t.is_infinite(high):
        return inside
    return any_of(inside, all_of(rel(high, "<", variable), rel(variable, "<", low)))


def everywhere(binder: Term, formula: Term) -> Term:
    """That a formula about a binder's variable holds all through its range."""
    variable = binder.args[0]
    if binder.op == "mean" or formula is TRUE:
        return t.forall(variable, formula)
    other = t.fresh(variable, binder.free | formula.free) if variable in binder.free else variable
    return t.forall(other, implies(in_range(binder, other), t.substitute(formula, {variable: other})))


def _integer(term: Term) -> Term:
    return TRUE if t.is_integer(term) else FALSE if term.op == "num" else call("integer", term)


def _domain(term: Term) -> Term:
    """When the outermost operation has a value, given that its arguments have."""
    op, args = term.op, term.args
    positive = [arg.op == "num" and arg.value > 0 for arg in args]
    if op in ("div", "log", "sqrt", "pow") and positive[0 if op == "pow" else -1]:
        return TRUE
    if op in ("div", "log", "sqrt"):
        return rel(args[-1], {"div": "!=", "log": ">", "sqrt": ">="}[op], 0)
    if op == "tan":
        return rel(call("cos", args[0]), "!=", 0)
    if op in ("Gamma", "factorial"):
        return any_of(rel(args[0], ">", 0 if op == "Gamma" else -1), t.negation(_integer(args[0])))
    if op == "binomial":
        return any_of(_integer(args[1]), rel(args[0], ">", -1), t.negation(_integer(args[0])))
    if op == "pow":
        base, exponent = args
        if exponent.op == "num":
            whole, upward = t.is_integer(exponent), exponent.value >= 0
            return TRUE if whole and upward else rel(base, "!=" if whole else ">=" if upward else ">", 0)
        signed = any_of(rel(base, "!=", 0), rel(exponent, ">=", 0))
        return all_of(any_of(rel(base, ">=", 0), _integer(exponent)), signed)
    return TRUE


@lru_cache(maxsize=2**12)
def defined(term: Term, necessary: bool = False) -> Term:
    """A condition under which the term has a value. With `necessary`, one without which it has none.

    The two differ at integrals and series: they are defined when they converge absolutely, and undefined
    when they diverge. A later part of `and`, `or` or `=>` matters only where the earlier parts leave it open.
    """
    op, args = term.op, term.args
    if op in ("and", "or", "implies"):
        before = [t.negation(arg) if op == "or" else arg for arg in args]
        return all_of(*(implies(all_of(*before[:n]), defined(arg, necessary)) for n, arg in enumerate(args)))
    if op == "forall":
        return t.forall(args[0], defined(args[1], necessary))
    if op in t.PREDICATES - {"integer"} and (necessary or op == "tends"):
        return TRUE
    if op in ("finite", "diverges"):
        return all_of(
            *(part for part in t.conjuncts(defined(args[0])) if part is not call("finite", args[0]))
        )
    if op in ("bounded", "independent"):
        sources, body = t.opened(args[0])
        return t.for_all(sources, defined(body))
    if op not in t.BINDERS:
        return all_of(*(defined(arg, necessary) for arg in args), _domain(term))
    ends = [end for end in args[2:] if not t.is_infinite(end)]
    parts = [defined(end, necessary) for end in ends] + [_integer(end) for end in ends if op == "sum"]
    if op == "sum" or not necessary:
        parts.append(everywhere(term, defined(args[1], necessary)))
    if op != "sum" or len(ends) < 2:
        parts.append(call("not", call("diverges", term)) if necessary else call("finite", term))
    return all_of(*parts)


def bounded(term: Term, over: frozenset[Term]) -> Term:
    """A condition under which the term stays bounded as these sources, or bounded variables, vary."""
    moving = term.free & over
    op, args = term.op, term.args
    if all(v.op == "source" and t.is_integer(v) for v in moving) or op in _BOUNDED_ANYWHERE or op == "var":
        return TRUE
    if op == "apply" and None not in (term.value.low, term.value.high):
        return TRUE
    if op in _KEEP_BOUNDED:
        return all_of(*(bounded(arg, over) for arg in args))
    if op in ("div", "pow") and over.isdisjoint(args[1].free):
        return all_of(bounded(args[0], over), rel(args[1], ">=", 0) if op == "pow" else TRUE)
    if op == "mean":
        return t.forall(args[0], bounded(args[1], over | {args[0]}))
    if op == "sum" and args[3] is not t.INFINITY and over.isdisjoint(args[2].free | args[3].free):
        return everywhere(term, bounded(args[1], over))
    if all(v.op == "source" for v in moving):
        # An index takes finitely many values, and every caller quantifies over it.
        return call("bounded", t.function(t.ordered(v for v in moving if not t.is_integer(v)), term))
    return FALSE


@lru_cache(maxsize=2**12)
def regular(term: Term, variable: Term, smooth: bool) -> Term:
    """A condition on the variable. The term is continuous on the set where it holds, or, with `smooth`,
    has `derivative` as its derivative at each such point."""
    op, args = term.op, term.args
    if variable not in term.free or term is variable:
        return TRUE
    if (
        op == "integral"
        and variable not in args[1].free - {args[0]}
        and not any(map(t.is_infinite, args[2:]))
    ):
        u = t.fresh(t.var("u"), term.free)
        between = rel((u - args[2]) * (args[3] - u), ">=", 0)
        integrand = regular(t.substitute(args[1], {args[0]: u}), u, True)
        ends = [regular(end, variable, smooth) for end in args[2:]]
        return all_of(*ends, t.forall(u, implies(between, integrand)))
    if op in _SMOOTH_WHERE_DEFINED or (op == "pow" and args[1].op == "num" and t.is_integer(args[1])):
        own = _domain(term)
    elif op in ("sqrt", "pow"):
        own = rel(args[0], ">", 0)
        if not smooth:
            own = any_of(own, all_of(rel(args[0], "==", 0), rel(args[1], ">", 0) if op == "pow" else TRUE))
    elif op in ("abs", "min", "max"):
        own = rel(args[0], "!=", 0 if op == "abs" else args[1]) if smooth else TRUE
    else:
        return FALSE
    return all_of(*(regular(arg, variable, smooth) for arg in args), own)


def _slope(term: Term) -> Term:
    """The derivative of a function of one argument, at that argument."""
    if term.op != "neg" and term.op not in t.FUNCTIONS:
        return ZERO
    u = term.args[0]
    bell = call("exp", -(u**2)) * 2 / call("sqrt", t.PI)
    return {
        "neg": -ONE,
        "exp": term,
        "log": ONE / u,
        "sqrt": ONE / (term * 2),
        "abs": u / term,
        "sin": call("cos", u),
        "cos": -call("sin", u),
        "tan": term**2 + 1,
        "atan": ONE / (u**2 + 1),
        "sinh": call("cosh", u),
        "cosh": call("sinh", u),
        "tanh": ONE - term**2,
        "erf": bell,
        "erfc": -bell,
    }.get(term.op, ZERO)


@lru_cache(maxsize=2**12)
def derivative(term: Term, variable: Term) -> Term:
    """Meaningful only where `regular(term, variable, True)` holds."""
    op, args = term.op, term.args
    if variable not in term.free or not args:
        return ONE if term is variable else ZERO

    def times(factor: Term, inner: Term) -> Term:
        return factor * derivative(inner, variable) if variable in inner.free else ZERO

    if op == "add":
        return t.add(*(derivative(arg, variable) for arg in args))
    if op == "mul":
        return t.add(*(times(t.mul(*args[:n], *args[n + 1 :]), arg) for n, arg in enumerate(args)))
    if op == "div":
        return times(ONE / args[1], args[0]) + times(-(term / args[1]), args[1])
    if op == "pow":
        lowered = t.num(args[1].value - 1) if args[1].op == "num" else args[1] - 1
        by_base = ZERO if args[1] is ZERO else times(args[1] * args[0] ** lowered, args[0])
        return by_base + times(term * call("log", args[0]), args[1])
    if op in ("min", "max"):
        return t.add(*(times(call("ind", rel(term, "==", arg)), arg) for arg in args))
    if op == "integral" and not any(map(t.is_infinite, args[2:])):
        low, high = (times(t.substitute(args[1], {args[0]: end}), end) for end in args[2:])
        return high - low
    return times(_slope(term), args[0])


def expanded(term: Term) -> Term:
    """The term with each `deriv`, `smooth` and `continuous` of a trusted statement worked out."""
    if not any(sub.op in t.SCHEMATIC for sub in t.subterms(term)):
        return term
    term = term.with_args(map(expanded, term.args))
    if term.op not in t.SCHEMATIC:
        return term
    (variable, body), at = term.args[0].args, term.args[1]
    found = derivative(body, variable) if term.op == "deriv" else regular(body, variable, term.op == "smooth")
    return t.substitute(found, {variable: at})
