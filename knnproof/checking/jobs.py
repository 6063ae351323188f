"""What a worker does. Nothing here decides a verdict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from knnproof.checking import consistency
from knnproof.checking.assignments import Assignment, Attempt, Survey
from knnproof.errors import InputError, InternalError, described
from knnproof.kernel.budget import Exhausted, limited
from knnproof.kernel.questions import index_lengths
from knnproof.search import attempts
from knnproof.search.attempts import Searcher, Workspace
from knnproof.search.hunt.worlds import worlds_meeting

#: Work is what limits a line. This only stops one that has stopped counting.
HARD_STOP_SECONDS = 120
#: These are not the fault of a tactic, so they end more than its line.
NOT_A_TACTICS = (InputError, InternalError, Exhausted, MemoryError, ImportError, OSError)


def search_lines(assignments: Sequence[Assignment]) -> list[Attempt]:
    """A batch starts from nothing, so what it finds depends on no other's."""
    workspace, found = Workspace(), []
    for assignment in assignments:
        try:
            found.append(_attempt(assignment, workspace))
        except NOT_A_TACTICS:
            raise
        except Exception as error:
            found.append(Attempt(None, fault=described(error)))
            workspace = Workspace()
    return found


def _refuse_vacuous(assignment: Assignment) -> None:
    task = assignment.task
    facts = tuple(lemma for lemma in task.lemmas if lemma.unasked)
    if assignment.is_first and consistency.is_empty(task.question, facts):
        raise assignment.claim_place.error(
            f"the condition of {assignment.claim} contradicts itself or the hypotheses"
        )
    if assignment.order and consistency.constant_must_grow(assignment.order):
        raise assignment.place.error(
            f"the constant of O() may not be {assignment.order.constant}, which may grow"
        )


def _attempt(assignment: Assignment, workspace: Workspace) -> Attempt:
    _refuse_vacuous(assignment)
    searcher, attempt = Searcher(assignment.task, workspace), Attempt(None, "the search was stopped")
    with limited(seconds=HARD_STOP_SECONDS):
        certificate = next(searcher.certificates(attempts.LINE_TURNS), None)
        attempt = Attempt(certificate, searcher.reason)
    if not assignment.wants_opinion:
        return attempt
    from knnproof.crosscheck.evidence import gather, in_sympy

    opinion = gather(searcher, attempt.certificate, HARD_STOP_SECONDS)
    return replace(attempt, opinion=replace(opinion, sympy=in_sympy(searcher.question)))


def survey(file: Survey) -> tuple[str, str]:
    """The name of a model of the hypotheses, if one is found, and any fault of the search."""
    try:
        return _surveyed(file), ""
    except NOT_A_TACTICS:
        raise
    except Exception as error:
        return "", described(error)


def _surveyed(file: Survey) -> str:
    setting = file.setting.question
    for world in worlds_meeting(
        file.setting.models, setting.meaning, index_lengths(setting.facts), setting.demands
    ):
        return world.model.name
    for name, place, hypothesis in file.named:
        if consistency.is_false(hypothesis):
            raise place.error(f"the hypothesis {name} is false, so anything would follow")
    assumed = [fact for _, hypothesis in setting.hypotheses for fact in consistency.instances(hypothesis)]
    if consistency.contradict([*setting.facts, *assumed], file.setting.lemmas):
        raise InputError("the hypotheses contradict each other", file.place.file, file.place.line)
    return ""
