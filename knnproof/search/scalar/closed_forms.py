"""SymPy's guess at an antiderivative or an antidifference. `guessing` runs this as a program."""

from __future__ import annotations

import pickle
import signal
import sys
from typing import Any

import sympy as sp
from sympy.concrete.gosper import gosper_term
from sympy.integrals.manualintegrate import manualintegrate

from knnproof.derivation.sympy_in import from_sympy
from knnproof.derivation.sympy_out import to_sympy
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term

#: Seconds of this process's own time on a processor, which other programs on the machine do not use up.
#: They are counted after the imports. An answer usually takes a fraction of this.
PROCESSOR_SECONDS = 1.0


def _integral(body: Any, x: Any) -> Any:
    found = manualintegrate(body, x)
    found = sp.integrate(body, x, conds="none") if found.has(sp.Integral) else found
    return found.replace(sp.log, lambda inner: sp.log(sp.Abs(inner, evaluate=False), evaluate=False))


def _generic(*pieces: Any) -> Any:
    return next((value for value, condition in pieces if not condition.is_Equality), pieces[0][0])


def guess(task: str, body: Term, variable: Term, positive: tuple[Term, ...]) -> Term | None:
    """None where SymPy has no answer, or one that is no term of ours."""
    try:
        term, x = to_sympy(body, positive), to_sympy(variable, positive)
        found = _integral(term, x) if task == "integral" else sp.factor(gosper_term(term, x)) * term
        answer = from_sympy(found.replace(sp.Piecewise, _generic))
    except Exception:  # SymPy gives up with errors of every kind.
        return None
    return None if t.is_infinite(answer) else answer


def end_after(seconds: float) -> None:
    """Have the system end this process once it has computed for so much longer.

    The signal is left to its default action, since SymPy could swallow an exception, and no handler runs
    during one long multiplication. Windows has no such timer; there the caller's timeout is the only limit.
    """
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, seconds)


if __name__ == "__main__":
    question = pickle.load(sys.stdin.buffer)
    end_after(PROCESSOR_SECONDS)
    answer = guess(*question)
    end_after(0)  # This stops the timer, so that an answer is not lost while Python shuts down.
    pickle.dump(answer, sys.stdout.buffer)
