"""One claim about numbers, decided with no hints."""

from __future__ import annotations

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


@exclusively()
def prove(claim: Any, given: Any = (), integers: Any = (), timeout: float = 5) -> Verdict:
    """Decide a claim for all values of its variables that meet the conditions `given`.

    The claim and each condition is text, LaTeX between `$` signs, or a SymPy relation. Variables are real
    unless named in `integers`.

    >>> prove("log(1 + x) <= x", given=["x > -1"]).status
    'proved'
    >>> prove("log(1 + x) < x", given=["x > -1"]).witness
    {'x': Fraction(0, 1)}
    """
    if not isinstance(timeout, int | float) or not 0 < timeout <= inf:
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    question = read_question(claim, given, integers)
    with limited(seconds=0.96 * timeout):  # Stopping takes a moment too.
        try:
            return _decided(question)
        except NOT_A_TACTICS:
            raise
        except Exception as error:
            return after_a_fault(question, described(error))
    return Verdict(question, reason=f"no proof and no counterexample was found in {timeout:g} s")


def _decided(question: Question) -> Verdict:
    if consistency.contradict(t.conjuncts(question.condition)):
        raise InputError("the conditions contradict each other, so every claim would follow from them")
    searcher, rejected = Searcher(Task(question)), None
    for certificate in searcher.certificates(len(TURNS)):
        if (verdict := judged(question, certificate, axioms())).ruling:
            return verdict
        rejected = verdict
    return Verdict(question, reason=searcher.reason) if rejected is None else rejected
