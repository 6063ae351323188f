"""Whether SymPy establishes one leaf of a certificate."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from knnproof.crosscheck.symbolic import calculus
from knnproof.crosscheck.symbolic import formulas as fo
from knnproof.crosscheck.symbolic.boxes import box_of, holds_on
from knnproof.crosscheck.symbolic.cases import impossible
from knnproof.crosscheck.symbolic.certificates import Leaf
from knnproof.crosscheck.symbolic.elimination import consequences, refuted, with_definitions
from knnproof.crosscheck.symbolic.expressions import NoAnswer
from knnproof.crosscheck.symbolic.facts import Facts
from knnproof.crosscheck.symbolic.ranges import precision
from knnproof.crosscheck.symbolic.signs import SignTable
from knnproof.crosscheck.symbolic.term_ranges import TermRanges
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.questions import is_about_numbers
from knnproof.kernel.terms import Term

#: Each try: the rounds of products, and the work allowed.
TRIES = ((0, 5_000), (1, 20_000), (3, 50_000))
ELIMINATION_WORK = 25_000
BOX_WORK = 100_000
CONSTANT_BITS = 200
MAX_SIDES = 2


def computed(leaf: Leaf) -> Leaf:
    """A derivative or a limit as an equation: SymPy's answer and the kernel's. May raise `NoAnswer`."""
    if leaf.kind == "derivative":
        slope, theirs = leaf.goal.args
        variable, body = slope.args[0].args
        return leaf._replace(goal=t.rel(calculus.derivative(body, variable), "==", theirs))
    if leaf.kind == "limit":
        function, theirs = leaf.goal.args
        return leaf._replace(goal=t.rel(calculus.limit(function, leaf.facts), "==", theirs))
    return leaf


def established(leaf: Leaf) -> bool:
    """The leaf must have been `computed`."""
    if leaf.kind == "enclosure":
        with limited(BOX_WORK), precision(leaf.bits + 16):
            if holds_on(leaf.goal, box_of(leaf.listed, leaf.goal)):
                return True
    return _follows(leaf.facts, leaf.listed, leaf.goal)


def _follows(facts: Facts, listed: Sequence[Term], goal: Term) -> bool:
    if _is_held(facts, goal):
        return True
    if goal.op == "and":
        return all(_follows(facts, listed, part) for part in goal.args)
    if not t.names_in(goal) and _holds_of_constants(goal):
        return True
    encoder = facts.encoder
    opposite = encoder.signs.simplified(fo.negation(encoder.formula(goal, by_facts=True)))
    if opposite == fo.FALSE:
        return True
    if opposite != fo.TRUE:
        opposite = fo.negation(encoder.formula(goal))
    known = [encoder.formula(fact) for fact in listed]
    if encoder.signs.simplified(with_definitions(opposite, known)) == fo.FALSE:
        return True
    for rounds, work in TRIES:
        with limited(work):
            if impossible(opposite, known, encoder.signs, rounds):
                return True
        if not rounds and _by_elimination(opposite, known, encoder.signs):
            return True
        if not rounds and _factor_by_factor(facts, listed, goal):
            return True
        if rounds == 1 and _holds_on_ranges(facts, t.implies(t.all_of(*listed), goal)):
            return True
    return False


def _by_elimination(opposite: fo.Formula, known: list[fo.Formula], signs: SignTable) -> bool:
    if isinstance(opposite, fo.Literal):
        with limited(ELIMINATION_WORK):
            facts = list(consequences(known, signs))
            return any(refuted(opposite, facts, signs, depth) for depth in (1, 2, 3))
    return False


def _factor_by_factor(facts: Facts, listed: Sequence[Term], goal: Term) -> bool:
    if goal.op in (">", ">=") and goal.args[0].op == "mul" and goal.args[1] is t.ZERO:
        with limited(ELIMINATION_WORK):
            return all(_follows(facts, listed, t.rel(factor, goal.op, 0)) for factor in goal.args[0].args)
    return False


def _holds_on_ranges(facts: Facts, formula: Term) -> bool:
    """Over the box of the ranges that the facts give its variables."""
    if not is_about_numbers(formula) or len(formula.free) > MAX_SIDES:
        return False
    with suppress(NoAnswer), limited(BOX_WORK // 10):
        encoder = facts.encoder
        return holds_on(formula, {v: encoder.signs.range(encoder(v)) for v in t.ordered(formula.free)})
    return False


def _holds_of_constants(goal: Term) -> bool:
    with limited(BOX_WORK // 10), precision(CONSTANT_BITS):
        return TermRanges({}).truth(goal)
    return False


def _is_held(facts: Facts, goal: Term) -> bool:
    if goal in facts.held or goal is t.TRUE or (goal.op == "==" and goal.args[0] is goal.args[1]):
        return True
    return goal.op in ("and", "or") and (all if goal.op == "and" else any)(
        _is_held(facts, a) for a in goal.args
    )
