"""SymPy's guess at an antiderivative or an antidifference. `guessing` runs this as a program."""

from __future__ import annotations

import pickle
import sys
from typing import Any

import sympy as sp
from sympy.concrete.gosper import gosper_term
from sympy.integrals.manualintegrate import manualintegrate

from knnproof.derivation import symbolic
from knnproof.kernel.terms import Term

CALLS = 1_000_000


def _integral(body: Any, x: Any) -> Any:
    found = manualintegrate(body, x)
    found = sp.integrate(body, x, conds="none") if found.has(sp.Integral) else found
    return found.replace(sp.log, lambda inner: sp.log(sp.Abs(inner, evaluate=False), evaluate=False))


def _generic(*pieces: Any) -> Any:
    return next((value for value, condition in pieces if not condition.is_Equality), pieces[0][0])


def guess(task: str, body: Term, variable: Term, positive: tuple[Term, ...]) -> Term:
    term, x = symbolic.to_sympy(body, positive), symbolic.to_sympy(variable, positive)
    found = _integral(term, x) if task == "integral" else sp.factor(gosper_term(term, x)) * term
    return symbolic.from_sympy(found.replace(sp.Piecewise, _generic))


if __name__ == "__main__":
    question = pickle.load(sys.stdin.buffer)
    pickle.dump(symbolic.within(CALLS, lambda: guess(*question)), sys.stdout.buffer)
