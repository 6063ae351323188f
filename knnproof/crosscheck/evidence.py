"""The second opinion on a step: SymPy's check of its certificate, and mpmath's of its values."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import replace

import sympy as sp

from knnproof.crosscheck.numerical import with_numbers
from knnproof.crosscheck.opinion import Opinion
from knnproof.crosscheck.symbolic.confirmation import with_leaves
from knnproof.derivation.sympy_out import is_tame, relation_of
from knnproof.errors import SearchFault, described
from knnproof.kernel.budget import Exhausted, limited
from knnproof.kernel.questions import Certificate, Question
from knnproof.kernel.rules import Rejected
from knnproof.search.attempts import Searcher

Check = Callable[[Opinion, Searcher, Certificate | None], Opinion]
CHECKS: dict[str, Check] = {"mpmath": with_numbers, "SymPy": with_leaves}


def gather(searcher: Searcher, certificate: Certificate | None, seconds: float) -> Opinion:
    """Each check counts its own work, and `seconds` is a backstop for both together."""
    opinion = Opinion()
    with limited(seconds=seconds):
        for name, check in CHECKS.items():
            opinion = _guarded(name, check, opinion, searcher, certificate)
        return opinion
    return replace(opinion, left_open="the time ran out")


def _guarded(
    name: str, check: Check, opinion: Opinion, searcher: Searcher, certificate: Certificate | None
) -> Opinion:
    """A check that breaks down confirms nothing, and costs the step nothing else."""
    try:
        return check(opinion, searcher, certificate)
    except (Exhausted, MemoryError, ImportError):
        raise
    except (Rejected, OverflowError, RecursionError):
        return opinion
    except Exception as error:
        fault = f"the check by {name} failed with an internal error: {described(error)}"
        warnings.warn(fault, SearchFault, stacklevel=2)
        return replace(opinion, left_open=fault)


def in_sympy(question: Question) -> str:
    """The step as SymPy writes it, if it can."""
    try:
        return str(sp.sstr(relation_of(question), order="none")) if is_tame(question.claim) else ""
    except Exception:  # SymPy raises many kinds on terms with no value.
        return ""
