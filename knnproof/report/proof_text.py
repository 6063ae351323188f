"""A certificate as the few steps that a person would write. Steps that only do algebra are left out."""

from __future__ import annotations

from collections.abc import Iterator

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.context import Context
from knnproof.kernel.judge import Ruling
from knnproof.kernel.obligations import obligation
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term

MAX_LINES = 60
_ROUTINE = ("rewrite", "limit_", "lhopital", "exp_order", "log_order", "power_order", "continuous_integrable")


def _tidy(term: Term) -> Term:
    """The term with the arithmetic done wherever that makes it shorter, and needs no condition."""
    term = term.with_args(map(_tidy, term.args))
    if term.kind == "real" and term.args and not t.is_infinite(term) and term.size < 200:
        normal = po.to_term(Context().normal(term))
        if normal.size < term.size and not any(sub.op in t.BINDERS for sub in t.subterms(term)):
            return normal
    return term


def _at(function: Term, value: Term) -> Term:
    return _tidy(t.substitute(function.args[1], {function.args[0]: value}))


def _use(proof: Proof, goal: Term) -> str:
    name, values = proof.detail, proof.terms
    if name.startswith("monotone"):
        variable, trend = (
            values[4 if name.endswith("infinity") else 5],
            "rises" if values[3] is t.ONE else "falls",
        )
        if name == "monotone":
            end = f"{_at(values[0], values[4])}, its value at {_tidy(values[4])}"
        else:
            end = (
                f"{_tidy(values[-1])}, its limit at {'infinity' if name.endswith('infinity') else values[4]}"
            )
        function = _at(values[0], variable)
        return f"by its derivative, {function} {trend} with {_tidy(variable)}, so it is at least {end}"
    if name == "concave":
        return f"{_at(values[0], values[4])} is concave in {values[4]}, so it is least at an end"
    if name == "change_of_variable":
        return f"put {values[2].args[0]} = {values[3]}, so that {values[4]} = {values[2].args[1]}"
    if name == "induction":
        return f"induction on {values[2]}, from {values[1]}"
    return f"{_tidy(t.conjuncts(goal)[-1])}, by {name}"


def _is_side_condition(formula: Term) -> bool:
    return formula.op in ("finite", "bounded", "tends", "integer", "!=", "or")


def _steps(proof: Proof, goal: Term) -> Iterator[tuple[int, str]]:
    """Pairs of a depth and a sentence."""

    def nested(heading: str, inner: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        yield 0, heading + (":" if inner else "")
        yield from ((depth + 1, text) for depth, text in inner)

    rule, parts = proof.rule, proof.parts
    if rule == "have":
        for formula, part in zip(proof.terms, parts, strict=False):
            inner = [] if _is_side_condition(formula) else list(_steps(part, formula))
            if (
                formula.op in t.RELATIONS
                and formula is not goal
                and inner
                and part.rule not in ("instance", "enclose")
            ):
                yield from nested(str(_tidy(formula)), inner)
            else:
                yield from inner
        yield from _steps(parts[-1], goal)
    elif rule == "cases":
        for case, part in zip((proof.terms[0], t.negation(proof.terms[0])), parts, strict=True):
            inner = list(_steps(part, goal))
            yield from nested(f"if {case}" if inner else f"if {case}, by algebra", inner)
    elif rule == "assume":
        yield from _steps(parts[0], goal.args[1] if goal.op == "implies" else goal)
    elif rule == "fix":
        if goal.op == "forall":  # The premises of a library statement are told without their goals.
            goal = t.substitute(goal.args[1], dict(zip(goal.args[:1], proof.terms, strict=False)))
        yield from _steps(parts[0], goal)
    elif rule == "enclose":
        if any(sub.free or sub.op in t.FUNCTIONS for sub in t.subterms(_tidy(goal))):
            yield 0, f"{_tidy(goal)}, by interval arithmetic"
    elif rule in ("instance", "average") and not proof.detail.startswith(_ROUTINE):
        inner = [step for part in parts for step in _steps(part, t.TRUE)]
        yield from nested("compare term by term" if rule == "average" else _use(proof, goal), inner)


def explained(ruling: Ruling) -> list[str]:
    steps = list(_steps(ruling.certificate.proof, obligation(ruling.question, ruling.certificate)))
    if steps and steps[0][1] == f"{_tidy(ruling.question.claim)}:":
        steps = [(max(level - 1, 0), text) for level, text in steps[1:]]
    depth = max((depth for depth, _ in steps), default=0)
    while depth and sum(level <= depth for level, _ in steps) > MAX_LINES:
        depth -= 1
    lines = ["  " * level + text for level, text in steps if level <= depth]
    return lines or ["by algebra: normal forms, the order of exp and log, and polynomial arithmetic"]
