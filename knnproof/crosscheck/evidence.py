"""The two checks that stand beside the kernel's on each step: SymPy's and mpmath's."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

import sympy as sp
from flint import ctx

from knnproof.checking.decision import Question
from knnproof.checking.results import Evidence
from knnproof.crosscheck.digits import evaluate
from knnproof.derivation import symbolic
from knnproof.kernel import intervals as iv
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.context import Context
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal
from knnproof.search.engine.numeric import simplest_between
from knnproof.search.hunt.worlds import World
from knnproof.semantics.sweep import Unsupported

SYMPY_CALLS = 15_000
CASES = 2
MODEL_STEPS = 20_000
#: Less relative slack than this is rounding. A proved line that is further below 0 is put to the kernel.
TOLERANCE = 1e-15


def _symbolic(question: Question) -> tuple[str, str]:
    claim = question.claim
    if not symbolic.is_tame(claim):
        return "", "open"
    context = question.root.assume(question.given)
    positive = [v for v in shapes.variables(claim) if context.decide(t.rel(v, ">", 0))]
    relation: Any = symbolic.within(20 * SYMPY_CALLS, lambda: symbolic.to_sympy(claim, positive))

    def agrees() -> bool:
        gap = sp.powsimp(sp.expand(relation.lhs - relation.rhs))
        word = {
            "==": "zero",
            "!=": "nonzero",
            "<": "negative",
            "<=": "nonpositive",
            ">": "positive",
            ">=": "nonnegative",
        }
        return bool(getattr(gap, f"is_{word[claim.op]}"))

    sides = [{sub for sub in shapes.outside_binders(side) if sub.op == "mean"} for side in claim.args]
    unaided = all(hint.entry.role == "fact" for hint in question.hints)
    alike = claim.op == "==" or (claim.op in t.RELATIONS and sides[0] == sides[1])
    hopeful = relation is not None and unaided and alike
    text = "" if relation is None else sp.sstr(relation, order="none")
    return text, "agrees" if hopeful and symbolic.within(SYMPY_CALLS, agrees) else "open"


def _at_tightest_point(question: Question) -> Iterator[tuple[Term, str]]:
    """The claim at the sample point of its domain where its sides are closest."""
    claim = question.claim
    goal = Goal(question.search, Context().assume(question.domain), claim)
    gap = (claim.args[0] - claim.args[1]) / (t.call("abs", claim.args[0]) + t.call("abs", claim.args[1]))
    with ctx.workprec(sampling.PRECISION):
        points = [
            p
            for p in sampling.points(goal)
            if all(v.is_zero() or 1e-3 < abs(v) < 1e3 for v in p.values.values())
        ]
        rated = [
            (abs(p(gap)).mid(), n)
            for n, p in enumerate(points[: 1 if claim.op == "==" else 12])
            if p(gap).is_finite()
        ]
        for point in [points[min(rated)[1]]] if rated else points[:1]:
            exact = {v: iv.rational(value.mid()) for v, value in point.values.items()}
            for room in (Fraction(1, 50), Fraction(1, 10**60)):
                values = {
                    v: t.num(
                        simplest_between(
                            q - abs(q) * room * (v.op == "var"), q + abs(q) * room * (v.op == "var")
                        )
                    )
                    for v, q in exact.items()
                }
                if Context().decide(t.substitute(question.domain, values)):
                    yield (
                        t.substitute(claim, values),
                        ", ".join(f"{v} = {values[v]}" for v in shapes.variables(claim)),
                    )
                    return


def _in_models(question: Question, worlds: Iterable[World]) -> Iterator[tuple[Term, str]]:
    """The claim in the first model where it can be evaluated."""
    for world in worlds:
        try:
            cases = [
                (case.reduced(question.claim, MODEL_STEPS), str(case))
                for case in world.cases(question.claim, question.given, CASES)
            ]
        except Unsupported:
            continue
        yield from cases
        if cases:
            return


def sides_of(relation: Term) -> list[Any]:
    return [evaluate(side) for side in relation.args]


def gather(
    question: Question, proved: bool, worlds: Iterable[World] | None, at: tuple[Term, str] | None = None
) -> Evidence:
    """`at` is a counterexample, where there is one: the claim with its numbers put in, and its name."""
    text, agreement = _symbolic(question)
    op, rows = question.claim.op, []
    with limited(300_000):
        found = (
            []
            if op not in t.RELATIONS
            else [at]
            if at
            else _in_models(question, worlds)
            if worlds is not None
            else _at_tightest_point(question)
        )
        for relation, where in found:
            try:
                left, right = sides_of(relation)
            except Unsupported:
                continue
            slack = {"<": right - left, ">": left - right, "=": -abs(left - right), "!": abs(left - right)}[
                op[0]
            ]
            relative = slack / (abs(left) + abs(right)) if slack else slack
            if proved and relative < -TOLERANCE and question.counterexample("refuted", relation, t.TRUE, {}):
                return Evidence(text, agreement, (float(left), float(right)), float(slack), where, True)
            slack = 0 if abs(relative) < TOLERANCE**1.5 else slack
            if not proved or relative >= -TOLERANCE:
                rows.append((not (left or right), relative, float(slack), (float(left), float(right)), where))
    if not rows:
        return Evidence(text, agreement)
    *_, slack, sides, where = min(rows)
    return Evidence(text, agreement, sides, slack, where)
