"""Checking lines of a derivation, each with the claims that it names taken as given."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

from knnproof.checking import consistency, obligations
from knnproof.checking.decision import Question, named
from knnproof.checking.results import Evidence, Verdict
from knnproof.crosscheck.digits import evaluate
from knnproof.derivation.document import Document, Entry, Hint, Line, closure, hypotheses, index_lengths
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.context import Context
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.hunt.stock_models import stock_models
from knnproof.search.hunt.worlds import Worlds
from knnproof.semantics.sweep import Unsupported

Checked: TypeAlias = tuple[Verdict, Evidence]
TURNS = 3
LINE_WORK = 400_000
#: Work is what limits a line. This only stops one that has stopped counting.
HARD_STOP_SECONDS = 120


def facts_of(document: Document) -> list[Hint]:
    """The statements of the library that are used without being named."""
    shelves = [document, *document.uses]
    return [
        Hint(entry)
        for entry in dict.fromkeys(e for shelf in shelves for e in shelf.visible.values())
        if entry.role == "fact"
    ]


def _worlds(document: Document) -> Worlds:
    return Worlds([*document.models.values(), *stock_models(document)], document.meaning)


def model_for(document: Document) -> str:
    """The name of a model that meets all of a file's hypotheses, if there is one."""
    return next(
        (
            world.model.name
            for world in _worlds(document).meeting(document.standing, document.assumed, t.TRUE, 1)
        ),
        "",
    )


@dataclass
class Job:
    """Lines that are checked together. A job starts from nothing, so its verdicts depend on no other's."""

    document: Document
    with_evidence: bool
    lines: list[tuple[Entry, Line]] = field(default_factory=list)

    @cached_property
    def worlds(self) -> Worlds:
        return _worlds(self.document)

    def run(self) -> list[Checked]:
        roots: dict[tuple[Term, ...], Context] = {}
        memory: dict[tuple[Any, ...], Any] = {}
        facts, found = facts_of(self.document), []
        for entry, line in self.lines:
            if entry.standing not in roots:
                roots[entry.standing] = obligations.root_context(entry.standing)
            if line is entry.lines[0]:
                self._refuse_empty_condition(entry)
            question = Question(
                line.goal,
                entry.condition,
                entry.parameters,
                entry.standing,
                [*line.hints, *facts],
                roots[entry.standing],
                memory,
            )
            verdict, at = question.verdict("undecided", reason="the search was stopped"), None
            with limited(seconds=HARD_STOP_SECONDS):
                if line.witness is not None:
                    verdict = question.refuted_at(line.witness, LINE_WORK)
                else:
                    verdict, at = self._decided(question, doubted=line.printed or entry.role == "refute")
            found.append(
                (verdict, self._evidence(question, line, verdict, at) if self.with_evidence else Evidence())
            )
        return found

    def _refuse_empty_condition(self, entry: Entry) -> None:
        """A condition holds only at the present values of the sources, so only its other parts count."""
        parts = [
            part for part in t.conjuncts(entry.condition) if not any(v.op == "source" for v in part.free)
        ]
        parts = [part for part in parts if part.op in t.RELATIONS or shapes.is_scalar(part)]
        if parts and consistency.contradict([*entry.standing, *parts], facts_of(self.document), parts):
            raise entry.place.error(f"the condition of {entry.name} contradicts itself or the hypotheses")

    def _conditions(self, question: Question) -> list[Entry]:
        """What a counterexample must meet: each hypothesis of the file, and what the line cites."""
        behind = closure(*(hint.entry for hint in question.hints))
        return [*self.document.assumed, *(entry for entry in behind if entry.role == "cite")]

    def _is_free(self, question: Question) -> bool:
        """Whether any values of a claim's variables that meet the plain conditions also meet the rest."""
        rest = [fact for fact in hypotheses(question.standing) if not shapes.is_scalar(fact)]
        rest += [t.all_of(entry.condition, entry.body) for entry in self._conditions(question)]
        if rest:  # Indices and the library's symbols depend on some variables without showing it.
            rest += [
                *index_lengths(question.standing).values(),
                *(v for v in self.document.meaning.values if isinstance(v, Term)),
            ]
        variables = set(shapes.variables(question.claim, question.domain))
        return question.is_scalar and all(variables.isdisjoint(fact.free) for fact in rest)

    def _decided(self, question: Question, doubted: bool) -> tuple[Verdict, tuple[Term, str] | None]:
        if doubted and not self._is_free(question) and (found := self._in_a_model(question)):
            return found
        if question.is_scalar:
            verdict = question.decide(TURNS, doubt_first=doubted)
            if verdict.certificate is None or verdict.witness is None:
                return verdict, None
            where = verdict.point
            if self._is_free(question):
                return verdict, (t.substitute(question.claim, verdict.certificate.witness), where)
            if found := self._in_a_model(question, verdict.certificate.witness):
                return found
            reason = f"it fails at {where}, unless a hypothesis that the line does not use rules that out"
        else:
            if (proved := question.proof(LINE_WORK)) is not None:
                return proved, None
            reason = question.left_over()
        found = None if doubted else self._in_a_model(question)
        if found and not question.is_scalar:
            return replace(found[0], reason=question.left_over(otherwise="")), found[1]
        return found or (question.verdict("undecided", reason=reason), None)

    def _in_a_model(
        self, question: Question, preset: Mapping[Term, Term] | None = None
    ) -> tuple[Verdict, tuple[Term, str]] | None:
        claim, document = question.claim, self.document
        for world in self.worlds.meeting(document.standing, self._conditions(question), claim, 12, preset):
            try:
                for case in world.cases(claim, question.given, 12):
                    numbers = case.reduced(claim)
                    for status in _suspected(numbers):
                        if certificate := question.counterexample(status, numbers, t.TRUE, {}):
                            details = {
                                "witness": named(case.numbers()),
                                "model": world.model.name,
                                "draws": case.draws(),
                            }
                            return question.verdict(status, certificate=certificate, **details), (
                                numbers,
                                str(case),
                            )
            except (Unsupported, RecursionError):
                continue
        return None

    def _evidence(
        self, question: Question, line: Line, verdict: Verdict, at: tuple[Term, str] | None
    ) -> Evidence:
        from knnproof.crosscheck.evidence import gather

        behind = closure(*(hint.entry for hint in line.hints))
        conditions = [entry for entry in behind if entry.role in ("condition", "cite")]
        plain = question.is_scalar and not conditions
        worlds = [] if plain or at else self.worlds.meeting(question.standing, conditions, question.claim, 1)
        return gather(question, bool(verdict), None if plain else worlds, at)


def _suspected(numbers: Term) -> list[str]:
    """What mpmath makes of a formula about numbers; the kernel is asked only about that."""
    try:
        if numbers.op not in t.RELATIONS:
            return [] if evaluate(t.call("ind", numbers)) else ["refuted"]
        left, right = map(evaluate, numbers.args)
    except Unsupported:
        return ["undefined"]
    tie = abs(left - right) <= 1e-20 * (abs(left) + abs(right))
    return [] if (0 if tie else 1 if left > right else -1) in t.RELATIONS[numbers.op] else ["refuted"]
