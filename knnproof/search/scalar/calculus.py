"""Inequalities by the sign of a derivative: moving a variable to where the goal is tightest."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import derivative, regular
from knnproof.kernel.polynomials import Poly
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, solve
from knnproof.search.engine.shapes import Edge
from knnproof.search.scalar import limits
from knnproof.search.scalar.algebra import conclude, core, sense

MAX_TERMS = 150


@dataclass(frozen=True)
class Form:
    """The goal's core divided by a term of one sign, as a function of one variable, with its derivative."""

    variable: Term
    divisor: Term
    value: Term
    slope: Term
    cost: tuple[int, ...]


def _cost(goal: Goal, p: Poly, variable: Term) -> tuple[int, ...]:
    """How far a derivative is from being algebraic in the variable."""
    powers = po.factors(p)[1]
    hard = [
        po.of_term(base)
        for base, e in powers
        if e > 0 and variable in base.free and len(goal.context.atom_sign(base)) > 1
    ]
    atoms = [atom for atom in shapes.deep_atoms(goal.context, *hard) if variable in atom.free]
    curved = [atom for atom in atoms if atom.op not in ("var", "int", "add")]
    inverse = sum(max(shapes.by_power(q, atom)) for q in hard for atom in curved if atom.op != "exp")
    waves = len({tuple(w for w in m if w[0] in curved and w[0].op == "exp") for q in hard for m in q})
    mixed = bool(curved) and any(variable in po.atoms(q) for q in hard)
    degree = sum(max(shapes.by_power(q, variable)) for q in hard) if curved else 0
    length = sum(map(len, hard))
    if (
        mixed
    ):  # The variable stands both bare and inside a function, which takes a further derivative to undo.
        return int(inverse) + 1, waves, int(degree), length
    return int(inverse), 0, int(degree), length


def forms(goal: Goal, variable: Term) -> list[Form]:
    """Divisors are chosen so that differentiating removes a logarithm, an exponential or a power."""
    key = ("forms", goal.context, goal.formula, variable)
    if key in goal.search.memory:
        return list(goal.search.memory[key])
    p, whole = core(goal), goal.normal(shapes.difference(goal.formula))
    if (
        not shapes.depends(p, variable)
        or len(p) > MAX_TERMS
        or not shapes.is_differentiable(po.to_term(p), variable)
    ):
        return []
    moving = [atom for atom in po.atoms(p) if variable in atom.free]
    divisors = [po.ONE]
    for atom in moving:
        groups = shapes.by_power(p, atom)
        if atom.op == "exp":
            divisors += [po.product([(atom, e)]) for e in groups if e]
        top = groups[max(groups)]
        divisors.append(
            po.times(top, po.product([(atom, max(groups))])) if atom.op in ("exp", "add") else top
        )
    found: dict[Term, Form] = {}
    for divisor in [*divisors, None]:
        if divisor is None:
            below, value = t.ONE, po.to_term(whole)
        else:
            powers = [(base, e) for base, e in po.factors(divisor)[1] if variable in base.free]
            below = po.to_term(po.product(powers))
            if not (side := sampling.side(goal, below)):
                continue
            below = goal.tidy(below * side)
            value = goal.given(t.rel(below, ">", 0)).tidy(po.to_term(p) / below)
        if value not in found and variable in value.free and shapes.is_differentiable(value, variable):
            inner = goal.given(t.rel(below, ">", 0)).given(regular(value, variable, True))
            try:
                slope = inner.tidy(derivative(value, variable))
                found[value] = Form(variable, below, value, slope, _cost(inner, po.of_term(slope), variable))
            except OverflowError:
                continue
    goal.search.memory[key] = sorted(found.values(), key=lambda form: form.cost)
    return list(goal.search.memory[key])


def usable_bounds(goal: Goal, variable: Term) -> list[Edge]:
    return [
        b
        for b in shapes.bounds(goal.context, variable)
        if not any(s.op == "floor" for s in t.subterms(b.value)) and shapes.is_scalar(b.value)
    ]


def _as_function(goal: Goal, term: Term, variable: Term) -> Term:
    real = goal.fresh(t.var(variable.name))
    return t.function([real], t.substitute(term, {variable: real}))


def _divided(goal: Goal, form: Form, rest: Tactic) -> Proof:
    """Make sure that the divisor is positive. Where it vanishes the goal is proved apart."""
    if goal.knows(form.divisor, ">", 0):
        return rest(goal)
    script = Script(goal)
    for base, _ in po.factors(goal.normal(form.divisor))[1]:
        if len(script.goal.context.atom_sign(base)) > 1:
            signed = base * sampling.side(goal, base)
            weak = 0 in sampling.signs(goal, base)
            script.have(t.rel(signed, ">=" if weak else ">", 0))
            if weak:
                again = partial(_divided, form=form, rest=rest)
                return script.close(lambda inner: inner.deeper().cases(t.rel(signed, ">", 0), again, solve))  # noqa: B023
    script.have(t.rel(form.divisor, ">", 0))
    return script.close(rest)


def monotone(goal: Goal, form: Form, way: int, anchor: Edge | None, slope: Tactic = solve) -> Proof:
    """The form grows in the direction `way`, from the anchor or from infinity."""
    variable, script = form.variable, Script(goal.deeper())
    function = _as_function(goal, form.value, variable)
    ends = [bound for bound in usable_bounds(goal, variable) if bound.side != way or bound == anchor]
    if anchor is None and -1 in sampling.signs(
        goal, t.substitute(form.value, {variable: t.num(-way * 10**30)})
    ):
        raise Stuck
    region = _as_function(goal, t.all_of(*(bound.on(variable, strict=True) for bound in ends)), variable)
    start = t.substitute(form.value, {variable: anchor.value}) if anchor else None
    if anchor and start is not None and all(value.is_finite() for value in sampling.values(goal, start)):
        name, where = "monotone", [anchor.value, variable]
    else:
        if anchor and not goal.context.decide(anchor.on(variable, strict=True)):
            return goal.deeper().cases(anchor.on(variable, strict=True), solve)
        near = goal.fresh(t.var("u"))
        place = anchor.value + near * way if anchor else t.num(-way) / near
        start = limits.establish(script, t.function([near], t.substitute(form.value, {variable: place})))
        if anchor:
            name, where = "monotone_from_end", [anchor.value, variable, start]
        else:
            name, where = "monotone_from_infinity", [variable, start]
    seen = sampling.signs(goal, start)
    if -1 in seen:
        raise Stuck
    strict = sense(goal) == ">" and 0 in seen
    first_value = t.rel(start, ">=" if strict else sense(goal), 0)
    script.have(first_value, lambda inner: solve(replace(inner, moved=inner.moved | {variable})))
    grown = script.use(name, function, region, t.TRUE if strict else t.FALSE, way, *where, premise=slope)
    positive = t.rel(form.value, sense(goal), 0)
    script.have(positive, lambda inner: conclude(Script(inner), first_value, *t.conjuncts(grown)))
    return conclude(script, positive)


def from_ends(goal: Goal, form: Form) -> Iterator[Tactic]:
    way = sampling.side(goal, form.slope)
    if not way and not goal.normal(form.slope):  # A constant grows either way.
        way = 1
    if not way:
        return
    anchors = [bound for bound in usable_bounds(goal, form.variable) if bound.side == way]
    near = [bound for bound in anchors if bound.value.free <= goal.formula.free]
    far = [bound for bound in anchors if bound not in near and goal.moved.isdisjoint(bound.value.free)]
    options: list[Edge | None] = [*near, *far] if near else [None, *far]
    for anchor in options:
        if anchor is None or -1 not in sampling.signs(
            goal, t.substitute(form.value, {form.variable: anchor.value})
        ):
            yield partial(_divided, form=form, rest=partial(monotone, form=form, way=way, anchor=anchor))
    rivals = [bound.value for bound in near if bound.value.free]
    if len(rivals) == 2 and {-1, 1} <= sampling.signs(goal, gap := rivals[0] - rivals[1]):
        yield lambda goal: goal.deeper().cases(t.rel(gap, ">=", 0), solve)  # Which end is the nearer.


def _concave(goal: Goal, form: Form, low: Term, high: Term) -> Proof:
    script = Script(goal.deeper())
    ends = [t.substitute(form.value, {form.variable: end}) for end in (low, high)]
    strict = sense(goal) == ">" and any(0 in sampling.signs(goal, end) for end in ends)
    facts = [
        t.rel(end, ">" if sense(goal) == ">" and 0 not in sampling.signs(goal, end) else ">=", 0)
        for end in ends
    ]
    for fact in facts:
        script.have(fact)
    function = _as_function(goal, form.value, form.variable)
    above = script.use("concave", function, t.TRUE if strict else t.FALSE, low, high, form.variable)
    positive = t.rel(form.value, sense(goal), 0)
    script.have(positive, lambda inner: conclude(Script(inner), *facts, *t.conjuncts(above)))
    return conclude(script, positive)


def between_ends(goal: Goal, form: Form) -> Iterator[Tactic]:
    ends = usable_bounds(goal, form.variable)
    pairs = [(low.value, high.value) for low in ends for high in ends if low.side > high.side]
    if (
        pairs
        and not sampling.side(goal, form.slope)
        and shapes.is_differentiable(form.slope, form.variable)
        and 1 not in sampling.signs(goal, derivative(form.slope, form.variable))
    ):
        for low, high in pairs:
            values = [
                v
                for end in (low, high)
                for v in sampling.values(goal, t.substitute(form.value, {form.variable: end}))
            ]
            if all(value.is_finite() and not value < 0 for value in values):
                yield partial(_divided, form=form, rest=partial(_concave, form=form, low=low, high=high))


def turning_points(goal: Goal, form: Form) -> list[Term]:
    """Where a factor of the derivative changes sign, if that can be solved for."""
    bases = [
        base for base, e in po.factors(po.of_term(form.slope))[1] if form.variable in base.free and e % 2 == 1
    ]
    places = [
        shapes.solved(goal.context, po.of_term(b), form.variable) for b in bases if not sampling.side(goal, b)
    ]
    return [place for place in places if place is not None and is_inside(goal, form.variable, place)]


def tight_points(goal: Goal, variable: Term) -> list[Term]:
    """Values inside the variable's range at which the goal holds with equality, or has no value."""
    p = core(goal)
    atoms = [
        atom
        for atom in shapes.deep_atoms(goal.context, p)
        if variable in atom.free and atom.op in ("exp", "log")
    ]
    levels = [po.minus(po.of_term(atom.args[0]), po.ONE if atom.op == "log" else {}) for atom in atoms]
    places = [t.ZERO, t.ONE, *(v for v in shapes.variables(po.to_term(p)) if v is not variable)]
    places += [
        place for level in levels if (place := shapes.solved(goal.context, level, variable)) is not None
    ]
    inside = [place for place in dict.fromkeys(places) if is_inside(goal, variable, place)]
    return [
        place
        for place in inside
        if sampling.signs(goal, t.substitute(po.to_term(p), {variable: place})) <= {0}
    ]


def is_inside(goal: Goal, variable: Term, place: Term) -> bool:
    gaps = sampling.values(goal, variable - place)
    return all(gap.is_finite() for gap in gaps) and {-1, 1} <= sampling.signs(goal, variable - place)


def split_at(goal: Goal, variable: Term, place: Term) -> Proof:
    """A variable that is known to miss the place gets two open sides."""
    goal = goal.deeper()
    if goal.knows(variable, "!=", place):

        def below(inner: Goal) -> Proof:
            script = Script(inner)
            script.have(t.rel(variable, "<", place))
            return script.close()

        return goal.cases(t.rel(variable, ">", place), solve, below)
    return goal.cases(t.rel(variable, ">=", place), solve)
