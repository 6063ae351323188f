"""Closing a goal by z3: which facts to hand it, and what to tell it about the functions in them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations

from knnproof.derivation.linking import linked
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.arithmetic import follows
from knnproof.kernel.budget import work_left
from knnproof.kernel.context import POSITIVE, Context
from knnproof.kernel.operators import OPAQUE
from knnproof.kernel.polynomials import Poly
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import AT_A_GLANCE, Goal, Script, Stuck, glance, parts_of

#: z3's resource units for one question, at least and at most.
EFFORT = (30_000, 3_000_000)
QUICK_EFFORT = 60_000
MAX_FACTS = 40


def _unknowns(goal: Goal, formula: Term) -> frozenset[Term]:
    key = ("unknowns", goal.context, formula)
    if key not in goal.search.memory:
        goal.search.memory[key] = shapes.unknowns(goal.context, formula)
    found: frozenset[Term] = goal.search.memory[key]
    return found


def _selections(goal: Goal, wanted: Iterable[Term]) -> list[tuple[Term, ...]]:
    """The facts that bring in no new unknown, and those that any chain of unknowns leads to."""
    needed = [fact for formula in wanted for fact in t.conjuncts(formula) if fact in goal.context.facts]
    about = t.all_of(goal.formula, *needed)
    asked = shapes.predicates_in(about)
    facts = {
        f: _unknowns(goal, f)
        for f in shapes.connected(goal.context, about)
        if shapes.predicates_in(f) <= asked
    }
    reached = _unknowns(goal, about)
    near = tuple(fact for fact, unknowns in facts.items() if unknowns <= reached)
    far = tuple(linked(facts, reached, facts.__getitem__))
    reached = reached.union(*(facts[fact] for fact in far))
    return [far] if near == far or len(reached) <= 4 else [near, far]


def _rounds(formula: Term, *others: str) -> bool:
    return any(sub.op in ("floor", "ceil", *others) for sub in shapes.outside_binders(formula))


def arithmetic(goal: Goal, using: Iterable[Term] = (), most: int = EFFORT[1]) -> Proof:
    """The goal from the facts, by z3 alone."""
    context = goal.context
    if context.decide(goal.formula):
        return AT_A_GLANCE
    effort = int(min(max(EFFORT[0], 20 * work_left()), most))
    if effort != most:  # Round figures let z3's answers be reused.
        effort = 2 ** effort.bit_length() // 2
    for facts in _selections(goal, using):
        # A power brings `x >= 0 or integer(q)` among the facts, which is no reason to count in integers.
        whole = _rounds(goal.formula, "integer") or any(_rounds(f) or f.op == "integer" for f in facts)
        # Where a few facts about long terms just add up, linear arithmetic sees it and nlsat may not.
        long = (using and goal.formula.size > 40) or (
            shapes.is_scalar(goal.formula) and not shapes.is_plain(goal.formula)
        )
        methods = ["linear", "real"] if long else ["real"]
        if whole:
            methods.append("integer")
        for method in methods:
            key = ("effort", context, facts, goal.formula, method)
            if goal.search.memory.get(key, 0) >= effort:
                answer = None
            else:
                answer = follows(
                    context,
                    facts,
                    goal.formula,
                    method,
                    effort // 3 if method == "integer" else effort,
                )
            if answer:
                return Proof("arithmetic", facts, (), method)
            if answer is None:
                goal.search.memory[key] = max(effort, goal.search.memory.get(key, 0))
                if effort < most:
                    goal.search.cut_short += 1
    raise Stuck(goal.formula)


def compared(context: Context, formulas: Iterable[Term]) -> list[Poly]:
    """The differences whose signs these formulas speak of, with those inside their indicators."""
    found = [context.gap(relation) for formula in formulas for relation in shapes.relations(formula)]
    atoms = shapes.deep_atoms(context, *found, transparent_only=True)
    return found + [
        p for atom in atoms if atom.op in shapes.PIECEWISE for p in shapes.inner_polys(context, atom)
    ]


def two_products(context: Context, p: Poly) -> tuple[Term, Term] | None:
    """Positive A and B such that `p` is A - B, each a single product."""
    sides = [po.to_term({monomial: abs(c)}) for monomial, c in sorted(p.items(), key=lambda item: -item[1])]
    if len(p) != 2 or min(p.values()) > 0 or max(p.values()) < 0:
        return None
    return (
        (sides[0], sides[1]) if all(context.monomial_sign(monomial) == POSITIVE for monomial in p) else None
    )


def _instances(
    context: Context, formulas: list[Term], tangents: bool
) -> Iterator[tuple[str, tuple[Term, ...]]]:
    polys = compared(context, formulas)
    atoms = shapes.deep_atoms(context, *polys, transparent_only=True)
    exponents: dict[Term, None] = {}
    for p in polys + [po.of_term(atom) for atom in atoms if atom.op == "add"]:
        sides = two_products(context, p)
        if sides and any(atom.op == "exp" and atom.free for atom in po.atoms(p)):
            yield "log_order", sides
            atoms += [
                a
                for a in po.atoms(context.normal(t.call("log", sides[0]) - t.call("log", sides[1])))
                if a not in atoms
            ]
            continue
        for monomial in p:
            if parts := [atom.args[0] * e for atom, e in monomial if atom.op == "exp"]:
                exponents[po.to_term(context.normal(t.add(*parts)))] = None
    by_op = {
        op: [a.args[0] for a in atoms if a.op == op and a.value != OPAQUE] for op in ("log", "atan", "erfc")
    }
    for op, args in (("exp", list(exponents)), *by_op.items()):
        for a, b in combinations([*args[:6], t.ONE if op == "log" else t.ZERO], 2):
            if a.free or b.free:
                if tangents and op in ("exp", "log"):
                    yield from ((f"{op}_tangent", pair) for pair in ((a, b), (b, a)))
                else:
                    yield f"{op}_order", (a, b)
    for a, b in combinations([atom for atom in atoms if atom.op == "pow"], 2):
        if a.args[1] is b.args[1]:
            yield "power_order", (a.args[0], *b.args)
    angles = dict.fromkeys(atom.args[0] for atom in atoms if atom.op in ("sin", "cos") and atom.free)
    for angle in angles:
        yield from (("pythagoras", (angle,)), ("half_turn", (angle,)))
    for a, b in ((a, b) for a in angles for b in angles if a.key <= b.key):
        if any(not context.normal(a + b - c) or not context.normal(a + b + c) for c in angles):
            yield "angle_sum", (a, b)
        if a is not b and any(not context.normal(a - b - c) or not context.normal(a - b + c) for c in angles):
            yield "angle_sum", (a, -b)


def with_function_facts(goal: Goal, using: Iterable[Term] = (), tangents: bool = False) -> Proof:
    """The goal by z3, told that the functions in it are monotone, or that they lie beside their tangents."""
    script, wanted = Script(goal), list(using)
    seen = _unknowns(goal, t.all_of(goal.formula, *wanted))
    reach = frozenset().union(*(atom.free for atom in seen))
    known = [f for f in goal.context.facts if f.op in t.RELATIONS and f.free <= reach and f.free]
    curved = [f for f in known if any(u.op in ("exp", "log") and u.free for u in _unknowns(goal, f))]
    found = list(dict.fromkeys(_instances(goal.context, [goal.formula, *wanted, *curved], tangents)))
    for name, values in found[:MAX_FACTS]:
        if script.goal.context.decide(parts_of(script.instance(name, *values))[0]):
            wanted.append(script.use(name, *values, premise=glance))
    if script.goal is goal:
        raise Stuck(goal.formula)
    return script.close(lambda last: arithmetic(last, [*wanted, *curved], 4 * QUICK_EFFORT))
