"""Moves for integer variables: induction, going through the values, and remainders."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import ceil, floor, lcm

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Script, Stuck, Tactic, first, quick, rewritten, solve
from knnproof.search.engine.smt import arithmetic
from knnproof.search.scalar.algebra import conclude
from knnproof.search.scalar.generalising import generalised

MAX_LISTED = 130


def constant_range(goal: Goal, n: Term) -> tuple[int | None, int | None]:
    ends = [(b.side, po.value(po.of_term(b.value)), b.strict) for b in shapes.bounds(goal.context, n)]
    lows = [floor(v) + 1 if strict else ceil(v) for side, v, strict in ends if side > 0 and v is not None]
    highs = [ceil(v) - 1 if strict else floor(v) for side, v, strict in ends if side < 0 and v is not None]
    return max(lows, default=None), min(highs, default=None)


def _listed(goal: Goal, n: Term, low: int, high: int) -> Proof:
    """For an n known to lie between two numbers."""
    if low == high:
        return rewritten(goal, n, t.num(low))
    middle = (low + high) // 2
    below, above = (
        partial(_listed, n=n, low=low, high=middle),
        partial(_listed, n=n, low=middle + 1, high=high),
    )
    return goal.cases(t.rel(n, "<=", middle), below, above)


def listing(goal: Goal, most: int) -> Iterator[Tactic]:
    for n in shapes.variables(goal.formula):
        low, high = constant_range(goal, n) if n.op == "int" else (None, None)
        if low is not None and high is not None and 0 <= high - low < most:
            yield partial(_listed, n=n, low=low, high=high)


def _after_first(goal: Goal, n: Term, low: int, count: int) -> Proof:
    """The later values come first, since they are the part that may fail."""
    early = partial(_listed, n=n, low=low, high=low + count - 1)
    return goal.deeper().deeper().cases(t.rel(n, ">=", low + count), solve, early)


def split_last_terms(script: Script, claim: Term, n: Term, m: Term) -> list[tuple[Term, Term]]:
    """Each sum whose range grows with n, at m + 1, with the fact that it is the sum to m and the rest."""
    found = []
    for term in (sub for sub in shapes.outside_binders(claim) if sub.op == "sum" and n in sub.args[3].free):
        grown, top = t.substitute(term, {n: m + 1}), t.substitute(term.args[3], {n: m})
        body, (low, high) = t.function(grown.args[:1], grown.args[1]), grown.args[2:]
        found.append((grown, script.use("split_sum", body, low, top, high)))
    return found


def caps(goal: Goal, n: Term) -> Term:
    return t.all_of(*(bound.on(n) for bound in shapes.bounds(goal.context, n) if bound.side < 0))


def starts(goal: Goal, n: Term) -> list[Term]:
    """The lower bound from which to run an induction on n, if it has one."""
    lows = (b.value for b in shapes.bounds(goal.context, n) if b.side > 0 and not b.strict)
    return sorted(filter(t.is_integer, lows), key=lambda start: -len(start.free))[:1]


def _margin(relation: Term) -> Term:
    return relation.args[0] - relation.args[1] if relation.op == "==" else shapes.difference(relation)


def _step(goal: Goal, n: Term, m: Term, claim: Term) -> Proof:
    """From the claim at m, a fact by now, to the claim at m + 1."""
    script = Script(goal)
    later, now = _margin(goal.formula), t.substitute(_margin(claim), {n: m})
    facts = [t.substitute(claim, {n: m})]
    for grown, split in split_last_terms(script, claim, n, m):
        facts.append(split)
        later = t.replace(later, grown, split.args[1])
    script.try_have(defined(t.substitute(claim, {n: m})), quick, 0.1)
    heavy = [a for a in po.atoms(script.goal.normal(now)) if a.op in ("sum", "Gamma", "exp") and m in a.free]
    # A multiple of the claim at m is taken from the claim at m + 1, so that a sum or a fast factor cancels.
    scales = [t.ONE]
    for atom in sorted(heavy, key=lambda atom: atom.op != "sum")[:2]:
        old, new = (shapes.by_power(script.goal.normal(side), atom) for side in (now, later))
        if (power := max(old)) in new:
            ratio = script.goal.tidy(po.to_term(new[power]) / po.to_term(old[power]))
            if atom.op == "sum":
                scales.insert(0, ratio)
            else:
                scales.append(ratio)

    def growing(goal: Goal, scale: Term) -> Proof:
        script = Script(goal)
        gain = t.rel(goal.tidy(later - scale * now), "==" if claim.op == "==" else ">=", 0)
        if any(sub.op == "sum" for sub in t.subterms(gain)) or -1 in sampling.signs(
            goal.of(gain), gain.args[0]
        ):
            raise Stuck
        script.have(gain)
        if claim.op != "==":
            script.have(t.rel(scale, ">", 0))
        return conclude(script, gain, *facts)

    ways = [partial(growing, scale=scale) for scale in dict.fromkeys(scales)]
    return script.close(partial(first, tactics=[partial(arithmetic, using=facts), *ways]))


def _induction(goal: Goal, n: Term, start: Term) -> Proof:
    """Upper bounds on n stay with the claim, as its condition."""
    claim = goal.formula
    upper = caps(goal, n)
    script, m = Script(goal.deeper().deeper()), goal.fresh(n)
    statement = t.implies(upper, claim)

    def at(value: Term) -> Term:
        return t.substitute(statement, {n: value})

    def step(goal: Goal) -> Proof:
        if goal.formula.op == "forall":
            return goal.by("fix", [m], step)
        if goal.formula.op == "implies":
            return goal.by("assume", (), step)
        script = Script(goal)
        script.have(t.substitute(upper, {n: m}), quick)
        script.have(t.substitute(claim, {n: m}), partial(arithmetic, using=[at(m)]))
        return script.close(partial(_step, n=n, m=m, claim=claim))

    values = (t.function([n], statement), start, n)
    *_, base, onward = t.conjuncts(script.instance("induction", *values).args[0])
    if onward.op != "forall":
        raise Stuck
    at_start = sampling.signs(goal, t.substitute(shapes.difference(claim), {n: start}))
    if -1 in at_start and claim.op != "==":
        raise Stuck
    script.have(onward, step)
    script.have(base)
    script.use("induction", *values)
    return conclude(script, statement)


def inductions(goal: Goal) -> Iterator[Tactic]:
    atoms = shapes.deep_atoms(goal.context, goal.context.gap(goal.formula))
    for n in shapes.variables(goal.formula):
        if n.op == "int" and any(
            n in a.free and a.op in ("sum", "Gamma", "binomial", "exp", "pow") for a in atoms
        ):
            yield from (partial(_induction, n=n, start=start) for start in starts(goal, n))


def first_values_apart(goal: Goal) -> Iterator[Tactic]:
    for n in shapes.variables(goal.formula):
        low, high = constant_range(goal, n) if n.op == "int" and goal.depth < 6 else (None, None)
        if low is not None and high is None:
            yield from (partial(_after_first, n=n, low=low, count=count) for count in (1, 4, 24))


def between_integers(goal: Goal) -> Proof:
    """Where both sides are integers and one holds a power, it is enough to miss by less than 1."""
    powers = [sub for sub in shapes.outside_binders(goal.formula) if sub.op == "pow" and sub.args[1].free]
    gap = plain = shapes.difference(goal.formula)
    for power in powers:
        plain = t.replace(plain, power, t.call("floor", power))
    if not powers or "=" not in goal.formula.op or not t.is_integer(plain):
        raise Stuck
    script = Script(goal.deeper())
    facts = [script.use("whole_power", *power.args) for power in powers]
    script.have(near := t.rel(gap, ">", -1))
    rounded = [t.rel(plain, ">", -1), t.rel(plain, ">=", 0)]
    for fact, reasons in zip(rounded, ([near, *facts], rounded[:1]), strict=True):
        script.have(fact, partial(arithmetic, using=reasons))
    return conclude(script, rounded[1], *facts)


def by_remainders(goal: Goal) -> Proof:
    """Write x as c*q + r with 0 <= r < c, where the goal rounds multiples of x/c."""
    atoms = [
        atom for atom in shapes.deep_atoms(goal.context, goal.context.gap(goal.formula)) if atom.op == "floor"
    ]
    for x in shapes.variables(*atoms):
        lines = [shapes.linear(po.of_term(atom.args[0]), x) for atom in atoms]
        slopes = [value for line in lines if line and (value := po.value(line[0])) is not None]
        period = lcm(*(slope.denominator for slope in slopes))
        if (
            slopes
            and period <= 24
            and len({b.side for b in shapes.bounds(goal.context, x) if not b.value.free}) < 2
        ):
            q, r, whole = (
                goal.fresh(t.var("q", True)),
                goal.fresh(t.var("r", x.op == "int")),
                t.call("floor", x / period),
            )
            facts = t.all_of(*(f for f in goal.context.facts if x in f.free and f.op in t.RELATIONS))
            premise = t.all_of(
                t.rel(r, ">=", 0), t.rel(r, "<", period), t.substitute(facts, {x: q * period + r})
            )
            statement = t.implies(premise, t.substitute(goal.formula, {x: q * period + r}))
            return generalised(goal.deeper(), {q: whole, r: x - whole * period}, statement)
    raise Stuck
