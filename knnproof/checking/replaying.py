"""Putting saved certificates to the judge again, with no search."""

from __future__ import annotations

from collections import Counter
from pathlib import Path

from knnproof.checking.certificate_files import SavedCase, damaged, load
from knnproof.checking.verdicts import Verdict, judged
from knnproof.derivation.scope import FORMS
from knnproof.derivation.shelves import axioms
from knnproof.derivation.tokens import RESERVED
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.judge import Citation, Premise, Theorem
from knnproof.kernel.printer import plain
from knnproof.kernel.rules import Statement
from knnproof.locking import exclusively

REPLAY_SECONDS = 120
MAX_DEPTH = 150


def _is_ordinary(name: str, is_called: bool) -> bool:
    stem = plain(name).rstrip("'")
    return stem.isidentifier() and stem not in RESERVED and not (is_called and stem in {*t.FUNCTIONS, *FORMS})


def _reads_as_it_prints(case: SavedCase) -> bool:
    """Whether the question can be shown truthfully: its names are ordinary, and no two things print alike."""
    question = case.question
    formulas = [question.claim, question.condition, *question.facts, *question.reservations, *question.links]
    statements = [Statement(question.parameters, formula) for formula in formulas]
    statements += [statement for _, statement in question.hypotheses]
    statements += [premise for premise in case.premises.values() if isinstance(premise, Statement)]
    if not all(s.formula.kind == "formula" and s.formula.depth <= MAX_DEPTH for s in statements):
        return False
    for sub in t.subterms(*(statement.formula for statement in statements)):
        if sub.op in (*t.VARIABLES, "apply") and not _is_ordinary(sub.name, is_called=sub.op == "apply"):
            return False
        if sub.op == "source" and sub.value.operator and not _is_ordinary(sub.value.operator, is_called=True):
            return False
    # A parameter may hide a name of the file, which is then shown with a prime, but not in the claim itself.
    outer = {name for s in statements for name in t.names_in(s.formula).difference(s.parameters)}
    groups = [outer, t.names_in(t.all_of(question.claim, question.condition))]
    groups += [t.names_in(statement.formula) for statement in statements]
    return all(max(Counter(plain(name.name) for name in group).values(), default=1) == 1 for group in groups)


def _replayed(case: SavedCase, earlier: dict[SavedCase, Verdict]) -> Verdict:
    theorems: dict[str, Premise] = {}
    for name, premise in case.premises.items():
        if isinstance(premise, Statement):
            theorems[name] = Citation(premise)
        elif isinstance(ruling := earlier[premise].ruling, Theorem):
            theorems[name] = ruling
        else:
            return Verdict(case.question, reason=f"it rests on {name}, whose certificate is not accepted")
    # A proof of format 1 has the statements of knn among its hypotheses, as 0.2.0 showed them.
    needs_shelves = bool(case.question.meaning.values)
    with limited(seconds=REPLAY_SECONDS):
        try:
            return judged(case.question, case.certificate, {**theorems, **axioms(whole=needs_shelves)})
        except (ValueError, TypeError, LookupError, AttributeError):
            return Verdict(case.question, reason="the kernel rejects the certificate: a step is malformed")
    return Verdict(case.question, reason="the replay took too long")


@exclusively()
def replay(path: str | Path) -> list[Verdict]:
    """Check saved certificates again, by the kernel alone."""
    saved, everything = load(path)
    if not all(map(_reads_as_it_prints, everything)):
        raise damaged(path)
    verdicts: dict[SavedCase, Verdict] = {}
    for case in everything:
        verdicts[case] = _replayed(case, verdicts)
    return [verdicts[case] for case in saved]
