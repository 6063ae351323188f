"""SymPy's opinion of a step: whether expanding the difference of its sides settles it."""

from __future__ import annotations

from math import comb, prod
from typing import Any

import sympy as sp

from knnproof.derivation.sympy_out import is_tame, to_sympy
from knnproof.fold import Fold
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.search.attempts import Searcher
from knnproof.search.engine import shapes

#: SymPy cannot be stopped part of the way, so it gets only what is this small, before and after expanding.
MAX_NODES = 100
MAX_SUMMANDS = 40
_SIGN_OF_THE_GAP = {
    "==": "is_zero",
    "!=": "is_nonzero",
    "<": "is_negative",
    "<=": "is_nonpositive",
    ">": "is_positive",
    ">=": "is_nonnegative",
}


class _Summands(Fold[int]):
    """How many terms expanding gives at most, with those inside functions counted too."""

    def operation(self, term: Term, args: list[int]) -> int:
        if term.op == "pow" and term.args[1].op == "num":
            degree = int(abs(term.args[1].value)) + 1
            return comb(min(args[0], MAX_SUMMANDS) + degree - 2, degree - 1) + args[0] - 1
        return prod(args) if term.op in ("mul", "div") else max(sum(args), 1)


def _is_hopeful(searcher: Searcher) -> bool:
    claim = searcher.question.claim
    if claim.op not in t.RELATIONS or claim.size > MAX_NODES or _Summands({})(claim) > MAX_SUMMANDS:
        return False
    left, right = ({sub for sub in shapes.outside_binders(side) if sub.op == "mean"} for side in claim.args)
    return all(lemma.unasked for lemma in searcher.task.lemmas) and (claim.op == "==" or left == right)


def _agrees(relation: Any, op: str) -> bool:
    gap = sp.powsimp(sp.expand(relation.lhs - relation.rhs))
    # Asking for the sign of a sum or an integral would set SymPy computing it.
    return not gap.has(sp.Sum, sp.Integral) and bool(getattr(gap, _SIGN_OF_THE_GAP[op]))


def by_sympy(searcher: Searcher) -> tuple[str, str]:
    """The step as SymPy writes it, and `agrees` or `open`."""
    claim, text = searcher.question.claim, ""
    if not is_tame(claim):
        return text, "open"
    context = searcher.root.assume(searcher.question.condition)
    positive = [v for v in shapes.variables(claim) if context.decide(t.rel(v, ">", 0))]
    try:
        relation = to_sympy(claim, positive)
        text = sp.sstr(relation, order="none")
        return text, "agrees" if _is_hopeful(searcher) and _agrees(relation, claim.op) else "open"
    except Exception:  # SymPy raises many kinds on terms with no value. It then has no opinion.
        return text, "open"
