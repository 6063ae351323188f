"""The work that a document gives the search, and what comes back. All of it can cross to another process."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from knnproof.crosscheck.opinion import Opinion
from knnproof.derivation.asking import question_of
from knnproof.derivation.document import Declared, Document, Entry, Hint, closure
from knnproof.derivation.growth import Order
from knnproof.derivation.tokens import Place
from knnproof.kernel import terms as t
from knnproof.kernel.questions import Certificate, Question, SmallModel
from knnproof.search.hunt.stock_models import stock_models
from knnproof.search.tasks import Lemma, Task


@dataclass(frozen=True)
class Assignment:
    """One line. Equal assignments have the same answer, wherever they stand in whatever file."""

    task: Task
    wants_opinion: bool
    #: For the first line of a claim: its condition is to be held against the hypotheses.
    is_first: bool
    order: Order | None
    #: A name that stays while the file does, and what an error should point at.
    key: str = field(compare=False)
    claim: str = field(compare=False)
    claim_place: Place = field(compare=False)
    place: Place = field(compare=False)


@dataclass(frozen=True)
class Attempt:
    """What the search made of an assignment. It is no verdict: the certificate has yet to be judged."""

    certificate: Certificate | None
    reason: str = ""
    opinion: Opinion = field(default_factory=Opinion)
    fault: str = ""  # an exception that was raised on the way


@dataclass(frozen=True)
class Survey:
    """A file's hypotheses, to be shown consistent by a model or else searched for a contradiction."""

    setting: Task
    #: Each named hypothesis as a question of its own.
    named: tuple[tuple[str, Place, Question], ...]
    place: Place


def _lemma(hint: Hint) -> Lemma:
    entry = hint.entry
    hypotheses = tuple(other.statement for other in closure(entry) if other.role in ("condition", "cite"))
    return Lemma(entry.id, entry.name, entry.statement, tuple(hint.arguments.items()), False, hypotheses)


class Assigner:
    """It works out once what all the lines of one document share."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.models: tuple[SmallModel, ...] = (*document.models.values(), *stock_models(document))

    def _facts(self, standing: Entry | Document) -> tuple[Lemma, ...]:
        """The statements of the library that are used without being named, once their shelf is in use."""
        visible = (
            entry for shelf in (self.document, *self.document.uses) for entry in shelf.visible.values()
        )
        facts = dict.fromkeys(entry for entry in visible if entry.role == "fact")
        in_force = set(standing.standing)
        return tuple(
            Lemma(e.id, e.name, e.statement, unasked=True) for e in facts if in_force.issuperset(e.standing)
        )

    def lines(self, entry: Entry, wants_opinion: bool) -> tuple[Question, list[Assignment]]:
        """The question of a claim, and an assignment for each of its lines."""
        question = question_of(entry, self.document, doubted=entry.role == "refute")
        return question, list(self._lines(entry, question, wants_opinion))

    def _lines(self, entry: Entry, question: Question, wants_opinion: bool) -> Iterator[Assignment]:
        facts = self._facts(entry)
        for number, line in enumerate(entry.lines):
            setting = question_of(entry, self.document, doubted=True) if line.printed else question
            task = Task(
                setting.about(line.goal),
                (*map(_lemma, line.hints), *facts),
                self.models,
                doubted=line.printed or entry.role == "refute",
                offered=None if line.witness is None else tuple(line.witness.items()),
            )
            key = f"{entry.id}#{number}"
            yield Assignment(
                task, wants_opinion, number == 0, line.order, key, entry.name, entry.place, line.place
            )

    def survey(self) -> Survey:
        document = self.document
        hypotheses = tuple((entry.id, entry.statement) for entry in document.assumed)
        setting = Question(
            t.TRUE, facts=tuple(document.standing), hypotheses=hypotheses, meaning=document.meaning
        )
        named = tuple(
            (e.name, e.place, Question(e.body, e.condition, e.parameters)) for e in document.assumed
        )
        places = [
            part.place
            for part in document.parts
            if part in document.assumed
            or (isinstance(part, Declared) and part.keyword in ("assume", "real", "integer", "index", "use"))
            if not isinstance(part, str)
        ]
        place = Place(document.path, places[-1].line if places else None)
        return Survey(Task(setting, self._facts(document), self.models), named, place)
