"""One leaf of a certificate."""

from __future__ import annotations

from collections.abc import Sequence

from knnproof.crosscheck.symbolic import formulas as fo
from knnproof.crosscheck.symbolic.cases import impossible
from knnproof.crosscheck.symbolic.facts import Facts
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.terms import Term

#: Each try: the rounds of products, and the work allowed.
TRIES = ((0, 10_000), (1, 40_000), (3, 150_000))


def established(facts: Facts, listed: Sequence[Term], goal: Term) -> bool:
    if _is_held(facts, goal):
        return True
    if goal.op == "and":
        return all(established(facts, listed, part) for part in goal.args)
    encoder = facts.encoder
    opposite = encoder.signs.simplified(fo.negation(encoder.formula(goal, by_facts=True)))
    if opposite == fo.FALSE:
        return True
    if opposite != fo.TRUE:
        opposite = fo.negation(encoder.formula(goal))
    for rounds, work in TRIES:
        with limited(work):
            if impossible(opposite, map(encoder.formula, listed), encoder.signs, rounds):
                return True
    return False


def _is_held(facts: Facts, goal: Term) -> bool:
    if goal in facts.held or goal is t.TRUE:
        return True
    return goal.op in ("and", "or") and (all if goal.op == "and" else any)(_is_held(facts, a) for a in goal.args)
