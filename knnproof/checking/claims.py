"""One claim about numbers, decided with no hints."""

from __future__ import annotations

import time
from dataclasses import replace
from math import inf
from typing import Any

from knnproof.checking import consistency
from knnproof.checking.claim_reading import read_question
from knnproof.checking.jobs import NOT_A_TACTICS
from knnproof.checking.verdicts import Verdict, after_a_fault, judged
from knnproof.derivation.shelves import axioms
from knnproof.errors import InputError, described
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.questions import Question
from knnproof.locking import exclusively
from knnproof.search.attempts import TURNS, Searcher
from knnproof.search.tasks import Task

#: The share of the timeout that SymPy and mpmath get even so, when a verdict comes late.
LEAST_FOR_CHECKS = 0.2


@exclusively()
def prove(claim: Any, given: Any = (), integers: Any = (), timeout: float = 5) -> Verdict:
    """Decide a claim for all values of its variables that meet the conditions `given`.

    The claim and each condition is text, LaTeX between `$` signs, or a SymPy relation. Variables are real
    unless named in `integers`. `timeout` is in seconds.

    >>> prove("log(1 + x) <= x", given=["x > -1"]).status
    'proved'
    >>> prove("log(1 + x) < x", given=["x > -1"]).witness
    {'x': Fraction(0, 1)}
    """
    if not isinstance(timeout, int | float) or not 0 < timeout <= inf:
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    question = read_question(claim, given, integers)
    searcher, deadline = None, time.monotonic() + timeout
    verdict = Verdict(question, reason=f"no proof and no counterexample was found in {timeout:g} s")
    with limited(seconds=0.96 * timeout):  # Stopping takes a moment too.
        try:
            searcher = _searcher(question)
            verdict = _decided(searcher)
        except NOT_A_TACTICS:
            raise
        except Exception as error:
            return after_a_fault(question, described(error))
    if searcher is None or verdict.ruling is None:
        return verdict
    return _checked_again(verdict, searcher, max(deadline - time.monotonic(), LEAST_FOR_CHECKS * timeout))


def _searcher(question: Question) -> Searcher:
    if consistency.contradict(t.conjuncts(question.condition)):
        raise InputError("the conditions contradict each other, so every claim would follow from them")
    return Searcher(Task(question))


def _decided(searcher: Searcher) -> Verdict:
    rejected = None
    for certificate in searcher.certificates(len(TURNS)):
        if (verdict := judged(searcher.question, certificate, axioms())).ruling:
            return verdict
        rejected = verdict
    return Verdict(searcher.question, reason=searcher.reason) if rejected is None else rejected


def _checked_again(verdict: Verdict, searcher: Searcher, seconds: float) -> Verdict:
    from knnproof.crosscheck.evidence import gather
    from knnproof.crosscheck.symbolic.forms import forget

    opinion = gather(searcher, verdict.certificate, seconds)
    forget()
    opinion.uphold(str(verdict.claim), verdict.status)
    return replace(verdict, opinion=opinion)
