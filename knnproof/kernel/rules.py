"""Certificates and their replay.

A `Proof` proves a goal in a context. Five rules are plain logic:

    arithmetic   the goal follows from the listed facts by normal forms and z3
    have         prove the listed formulas, then the goal with them as facts
    cases        prove the goal with a formula, and with its negation
    assume       for a goal `A => B`, prove B with A as a fact
    fix          for a goal `forall(v: A)`, prove A of a new variable, or of an unknown value of the source

Each of the others yields a true formula. That must be the goal, or `premise => goal` with a proof of it:

    instance     a trusted statement, hypothesis or earlier claim, with terms for its parameters
    specialise   `forall(v: A) => A` of a term
    average      a comparison of means, sums or integrals, from the same comparison at each point
    bounded      a term is bounded, or a mean or integral finite, by its shape or by a given bound
    enclose      a formula holds over a box, by interval arithmetic
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Protocol, Self, TypeVar

from flint import ctx

from knnproof.kernel import intervals as iv
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import bounded, everywhere, expanded
from knnproof.kernel.arithmetic import METHODS, follows
from knnproof.kernel.budget import spend
from knnproof.kernel.context import Context
from knnproof.kernel.enclosure import Enclosure, holds_on
from knnproof.kernel.terms import Symbol, Term, all_of, call, implies, rel

REPLAY_EFFORT = 20_000_000
MAX_BOXES = 20_000
MAX_PRECISION = 8_192


class Rejected(Exception):
    """The certificate does not prove the goal. This says nothing against the goal."""

    def __str__(self) -> str:
        return " ".join(map(str, self.args))


@dataclass(frozen=True, eq=False)
class Proof:
    rule: str
    terms: tuple[Term, ...] = ()
    parts: tuple[Proof, ...] = ()
    detail: str = ""

    def steps(self) -> set[Proof]:
        """It and its parts, at any depth."""
        seen, waiting = {self}, [self]
        while waiting:
            new = [part for part in waiting.pop().parts if part not in seen]
            seen.update(new)
            waiting += new
        return seen

    def names(self) -> set[str]:
        """The statements of which it takes instances."""
        return {step.detail for step in self.steps() if step.rule == "instance"}


@dataclass(frozen=True)
class Statement:
    """A formula that holds for all values of its parameters: variables, symbols and sources."""

    parameters: tuple[Term | Symbol, ...]
    formula: Term


class Holding(Protocol):
    """The facts in force, as the logical rules see them."""

    free: frozenset[Term]

    def assume(self, formula: Term) -> Self: ...
    def without(self, source: Term) -> Self: ...


Held = TypeVar("Held", bound=Holding)


def require(holds: object, *otherwise: object) -> None:
    if not holds:
        raise Rejected(*otherwise)


def certify(context: Context, statement: Statement, proof: Proof, known: Mapping[str, Statement]) -> set[str]:
    """Replay a proof from the facts of a root context. Returns which of the `known` statements it used."""
    held = {name for fact in context.facts for name in t.names_in(fact)}
    require(context.is_root and held.isdisjoint(statement.parameters), "a parameter is not arbitrary")
    uses: set[str] = set()
    seen: set[tuple[Context, Term, Proof]] = set()
    waiting = [(context, statement.formula, proof)]
    while waiting:
        step = waiting.pop()
        if step in seen:  # Proofs share their parts. None holds itself, since they are frozen.
            continue
        seen.add(step)
        spend()
        inner, goal, part = step
        if part.rule == "instance":
            uses.add(part.detail)
        goals = subgoals(inner, goal, part, known)
        require(len(goals) == len(part.parts), f"{part.rule} leaves {len(goals)} goal(s)")
        waiting += reversed([(*left, below) for left, below in zip(goals, part.parts, strict=True)])
    for name in uses:
        fixed = t.names_in(known[name].formula).difference(known[name].parameters)
        require(fixed.isdisjoint(statement.parameters), f"{name} is about a parameter of the claim")
        require(not any("#" in variable.name for variable in fixed), f"{name} is about a reserved name")
    return uses


def subgoals(
    context: Context, goal: Term, proof: Proof, known: Mapping[str, Statement]
) -> list[tuple[Context, Term]]:
    """What is left to prove after one rule."""
    if proof.rule != "arithmetic":
        return reduced(context, goal, proof, known)
    require(proof.detail in METHODS, "no such method")
    require(
        follows(context, proof.terms, goal, proof.detail, REPLAY_EFFORT), "arithmetic does not give", goal
    )
    return []


def reduced(
    context: Held, goal: Term, proof: Proof, known: Mapping[str, Statement]
) -> list[tuple[Held, Term]]:
    """The same for the rules that only keep track of facts, which the second opinion walks through too."""
    rule, terms = proof.rule, proof.terms
    if rule == "have":
        return [*((context, formula) for formula in terms), (context.assume(all_of(*terms)), goal)]
    if rule == "cases":
        return [(context.assume(case), goal) for case in (terms[0], t.negation(terms[0]))]
    if rule == "assume":
        require(goal.op == "implies", "the goal is no implication")
        return [(context.assume(goal.args[0]), goal.args[1])]
    if rule == "fix":
        require(goal.op == "forall", "the goal is no forall")
        variable, body = goal.args
        if variable.op == "source":
            return [(context.without(variable), body)]
        new = terms[0]
        require(new.op == variable.op and "#" in new.name and new not in context.free | goal.free, "not new")
        return [(context, t.substitute(body, {variable: new}))]
    if rule == "instance":
        require(proof.detail in known, f"{proof.detail} is not stated before this claim")
        formula = instance(known[proof.detail], terms)
    else:
        require(rule in _AXIOMS, f"no rule {rule}")
        formula = _AXIOMS[rule](goal, terms, proof.detail)
    if formula is goal:
        return []
    require(formula.op == "implies" and formula.args[1] is goal, rule, "gives", formula, "and not", goal)
    return [(context, formula.args[0])]


def _fits(parameter: Term | Symbol, value: Term) -> bool:
    if isinstance(parameter, Symbol):
        variables, body = t.opened(value)
        sorts = [{"real": "var", "integer": "int"}.get(kind, kind) for kind in parameter.takes]
        plain = parameter.low is None and parameter.high is None and parameter.gives != "integer"
        pairs = zip(variables, sorts, strict=False)
        alike = len(sorts) == len(variables) and all(
            v.op == s or (v.op, s) == ("var", "int") for v, s in pairs
        )
        return plain and alike and body.kind == parameter.gives
    if parameter.op == "source":
        return value.op == "source" and parameter.value.kind in ("space", value.value.kind)
    whole = parameter.op != "int" or t.is_integer(value)
    return whole and value.kind == parameter.kind


@lru_cache(maxsize=2**9)
def instance(statement: Statement, values: tuple[Term, ...]) -> Term:
    try:
        return expanded(filled_in(statement, values))
    except t.CaptureError as error:
        raise Rejected(str(error)) from None


def filled_in(statement: Statement, values: tuple[Term, ...]) -> Term:
    """An instance whose derivatives have yet to be worked out. May raise `CaptureError`."""
    require(len(values) == len(statement.parameters), "wrong number of arguments")
    given = dict(zip(statement.parameters, values, strict=True))
    for parameter, value in given.items():
        require(_fits(parameter, value), value, "cannot stand for", parameter.name)
    sources = {p: v for p, v in given.items() if isinstance(p, Term) and p.op == "source"}

    def moved(symbol: Symbol) -> Symbol:
        return replace(symbol, sources=tuple(sources.get(source, source) for source in symbol.sources))

    def renamed(term: Term) -> Term:
        if term.op == "source":
            require(term in sources or term not in sources.values(), "the statement already uses", term)
            return sources.get(term, term)
        value = term.value
        if term.op == "apply":
            for source in value.sources:  # A source that a symbol only depends on must not clash either.
                renamed(source)
            value = moved(value)
        elif term.op == "size":
            value = renamed(value)
        return Term(term.op, tuple(map(renamed, term.args)), value)

    require(len(set(sources.values())) == len(sources), "the sources must differ")
    others = {moved(p) if isinstance(p, Symbol) else p: v for p, v in given.items() if p not in sources}
    return t.substitute(renamed(statement.formula) if sources else statement.formula, others)


def _specialise(goal: Term, terms: tuple[Term, ...], _: str) -> Term:
    general, value = terms
    require(general.op == "forall" and general.args[0].op != "source", "not a forall over a variable")
    return implies(general, instance(Statement(general.args[:1], general.args[1]), (value,)))


def boundedness(goal: Term, terms: tuple[Term, ...] = (), _: str = "") -> Term:
    require(goal.op in ("bounded", "finite"), "the goal is not about size")
    subject = goal.args[0]
    if goal.op == "finite":
        variable, body, *ends = subject.args
        require(subject.op != "sum" and not any(map(t.is_infinite, ends)), "the range is not finite")
        condition = bounded(body, frozenset({variable}))
        require(variable not in condition.free, "the condition varies")
        return implies(condition, goal)
    sources, body = t.opened(subject)
    require(all(source.op == "source" for source in sources), "only sources can vary freely")
    if not terms:
        return implies(t.for_all(sources, bounded(body, frozenset(sources))), goal)
    require(terms[0].free.isdisjoint(sources), "the bound varies")
    return implies(t.for_all(sources, rel(call("abs", body), "<=", terms[0])), goal)


def stripped(
    term: Term, like: Term, inner: Callable[[Term], Term], kept: tuple[Term, ...]
) -> tuple[Term, Term]:
    """The term with `inner(b)` for each binder b that is like `like` and on which it depends affinely,
    and the condition under which the binder can be moved to the outside."""
    # The caller sees to it that the binder's variable is not free in the term, so all that stays is constant
    # in it. Going only through sums, negations, numerators and one factor of a product, this reads the term
    # as c + a1*B1 + ... + am*Bm, and gives c + a1*b1 + ... + am*bm, where b is the body of B. A binder that
    # stands anywhere else is part of a constant. Linearity needs each B to converge absolutely, as a finite
    # sum does. A mean also moves out of a finite sum, by linearity, and out of a mean over another source, by
    # Fubini's theorem, for which the body must be bounded in both together.
    op, args = term.op, term.args
    if term in kept:
        return term, t.TRUE
    if op == like.op and (args[0] is like.args[0] if op == "mean" else args[2:] == like.args[2:]):
        finite_sum = op == "sum" and args[3] is not t.INFINITY
        return inner(term), t.TRUE if finite_sum else call("finite", term)
    if op in ("add", "neg"):
        parts = [stripped(arg, like, inner, kept) for arg in args]
        return term.with_args(part for part, _ in parts), all_of(*(condition for _, condition in parts))
    if op in ("mul", "div"):
        for n, arg in enumerate(args[:1] if op == "div" else args):
            part, condition = stripped(arg, like, inner, kept)
            if part is not arg:
                return term.with_args((*args[:n], part, *args[n + 1 :])), condition
    if like.op == "mean" and (op == "mean" or (op == "sum" and args[3] is not t.INFINITY)):
        part, condition = stripped(args[1], like, inner, kept)
        if part is not args[1]:
            fubini = call("bounded", t.function([args[0], like.args[0]], part)) if op == "mean" else t.TRUE
            return term.with_args((args[0], part, *args[2:])), all_of(everywhere(term, condition), fubini)
    return term, t.TRUE


def averaged(goal: Term, terms: tuple[Term, ...], mode: str) -> Term:
    """`terms` are a binder like those to remove, then any to leave alone. A mean, and a sum or integral in
    the mode `spread`, share the rest of the goal out over the range. Otherwise the rest must hold alone."""
    # By `stripped`, each side is affine in the binders. A mean keeps constants, so each side is the mean of
    # its stripped form, and a relation that holds at every value holds of the means. That is so for < too, as
    # a positive function has a positive mean, but not for !=. With `spread`, a sum or an integral over a
    # range of length L > 0 is the uniform mean of L times its body. Otherwise the range may be empty or
    # infinite, and constants cannot go inside. So the linear parts are compared weakly at each point, which
    # summing or integrating forwards preserves, and the rests, which alone can make it strict, are compared
    # apart.
    like, *kept = terms
    require(
        goal.op in t.RELATIONS.keys() - {"!="} and like.op in ("mean", "sum", "integral"),
        "nothing to average",
    )
    variable, _, *ends = like.args
    if ends:
        variable = t.fresh(variable, goal.free | like.free)
    require(variable not in goal.free, "the goal depends on", variable)
    binder = like.with_args((variable, t.ZERO, *ends))

    def sides(inner: Callable[[Term], Term]) -> tuple[Term, Term]:
        parts = [stripped(side, like, inner, tuple(kept)) for side in goal.args]
        return goal.with_args(part for part, _ in parts), all_of(*(condition for _, condition in parts))

    def body(b: Term) -> Term:
        return t.substitute(b.args[1], {b.args[0]: variable}) if ends else b.args[1]

    if not ends:
        pointwise, finite = sides(body)
        return implies(all_of(finite, everywhere(binder, pointwise)), goal)
    finite_ends = [end for end in ends if not t.is_infinite(end)]
    whole = all_of(*(call("integer", end) for end in finite_ends if like.op == "sum"))
    if mode == "spread":
        require(len(finite_ends) == 2, "the range is not finite")
        length = ends[1] - ends[0] + (1 if like.op == "sum" else 0)
        pointwise, finite = sides(lambda b: length * body(b))
        return implies(all_of(whole, rel(length, ">", 0), finite, everywhere(binder, pointwise)), goal)
    (rest, finite), (full, _) = sides(lambda _: t.ZERO), sides(body)
    weak = goal.op if "=" in goal.op else goal.op + "="
    pointwise = rel(full.args[0] - rest.args[0], weak, full.args[1] - rest.args[1])
    forwards = rel(ends[0], "<=", ends[1]) if like.op == "integral" and len(finite_ends) == 2 else t.TRUE
    return implies(all_of(whole, forwards, finite, rest, everywhere(binder, pointwise)), goal)


def enclosed(goal: Term, terms: tuple[Term, ...], precision: str) -> Term:
    """`terms` are the sides of a box, each `variable <= end` or `variable >= end`."""
    require(precision.isdigit() and 32 <= int(precision) <= MAX_PRECISION, "precision out of range")
    box = {variable: iv.WHOLE for variable in t.ordered(goal.free) if variable.op in ("var", "int")}
    with ctx.workprec(int(precision)):
        for side in terms:
            require(side.op in ("<=", ">=") and side.args[0] in box, "not a side of a box")
            low, high = Enclosure({}).value(side.args[1])
            box[side.args[0]] = iv.meet(
                box[side.args[0]], (low, iv.INF) if side.op == ">=" else (-iv.INF, high)
            )
        require(holds_on(goal, box, MAX_BOXES), "intervals do not give", goal)
    return implies(all_of(*terms), goal)


_AXIOMS: dict[str, Callable[[Term, tuple[Term, ...], str], Term]] = {
    "specialise": _specialise,
    "average": averaged,
    "bounded": boundedness,
    "enclose": enclosed,
}
