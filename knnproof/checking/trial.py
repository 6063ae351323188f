"""Putting the claims of some documents to the judge, in the order in which they rest on each other.

The search runs ahead on other cores, with the claims that each line names taken as given. Here a claim counts
only once the judge has made it a theorem.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby

from knnproof.checking.assignments import Assigner, Assignment, Attempt
from knnproof.checking.cache import Cache
from knnproof.checking.verdicts import Verdict, after_a_fault, judged
from knnproof.checking.workers import Workers
from knnproof.crosscheck.opinion import Opinion
from knnproof.derivation.document import CHECKED, Document, Entry, Line, closure, with_used
from knnproof.derivation.shelves import axioms
from knnproof.kernel.judge import Citation, Premise, Theorem
from knnproof.kernel.questions import Certificate, Question

LINES_IN_A_BATCH = 16
#: Fewer are done before the workers would have started.
LINES_FOR_WORKERS = 40


@dataclass(frozen=True)
class Heard:
    line: Line
    assignment: Assignment
    attempt: Attempt
    verdict: Verdict


class Trial:
    """After `run`, `lines` and `verdicts` hold each claim's, and `models` a model of each file's
    hypotheses."""

    def __init__(self, documents: Sequence[Document], workers: Workers, known: Cache) -> None:
        self._workers, self._known = workers, known
        self.homes = {entry: document for document in with_used(*documents) for entry in document.entries}
        self.names = {entry.id: entry.name for entry in self.homes}
        self.lines: dict[Entry, list[Heard]] = {}
        self.verdicts: dict[Entry, Verdict] = {}
        self.models: dict[Document, str] = {}
        self._assigner = cache(Assigner)
        self._theorems: dict[str, Premise] = dict(axioms(whole=any(d.meaning.values for d in documents)))
        self._unproved: dict[str, Entry] = {}
        self._faults: dict[Document, str] = {}
        self._waiting: dict[str, Callable[[], Attempt]] = {}

    def run(self, entries: Sequence[Entry], reported: Sequence[Document]) -> None:
        """Only in the `reported` documents are printed lines checked, and a second opinion sought."""
        entries = closure(*entries, printed=bool(reported))
        plan = {}
        for entry in (entry for entry in entries if entry.role in CHECKED):
            is_reported = self.homes[entry] in reported
            question, assignments = self._assigner(self.homes[entry]).lines(entry, is_reported)
            pairs = zip(entry.lines, assignments, strict=True)
            plan[entry] = question, [pair for pair in pairs if is_reported or not pair[0].printed]
        new = [
            (self.homes[e], a) for e, (_, pairs) in plan.items() for _, a in pairs if not self._known.get(a)
        ]
        self._search(new, reported)
        for entry in entries:
            if entry.role == "cite":
                self._theorems[entry.id] = Citation(entry.statement)
            elif entry in plan:
                self._hear(entry, *plan[entry])

    def _search(self, assignments: list[tuple[Document, Assignment]], reported: Sequence[Document]) -> None:
        if len(assignments) >= LINES_FOR_WORKERS:
            self._workers.start()
        files = dict.fromkeys([*reported, *(document for document, _ in assignments)])
        surveys = {file: self._workers.submit("survey", self._assigner(file).survey()) for file in files}
        for batch in _batches(assignments):
            answers = cache(self._workers.submit("search_lines", batch))
            for number, assignment in enumerate(batch):
                self._waiting[assignment.key] = partial(_nth, answers, number)
        for file, answer in surveys.items():
            self.models[file], self._faults[file] = answer()

    def _hear(self, entry: Entry, question: Question, pairs: list[tuple[Line, Assignment]]) -> None:
        self.lines[entry] = [self._heard(entry, line, assignment) for line, assignment in pairs]
        links = [heard for heard in self.lines[entry] if not heard.line.printed]
        if not question.links:
            verdict = links[0].verdict
        elif all(isinstance(heard.verdict.ruling, Theorem) for heard in links):
            theorems = {
                h.assignment.key: h.verdict.ruling for h in links if isinstance(h.verdict.ruling, Theorem)
            }
            verdict = judged(question, Certificate("proved", links=tuple(theorems)), theorems)
        else:  # A false link breaks the proof; it does not make the two ends wrong.
            verdict = Verdict(question)
        self.verdicts[entry] = verdict
        if isinstance(verdict.ruling, Theorem):
            self._theorems[entry.id] = verdict.ruling
        else:
            self._unproved[entry.id] = entry

    def _heard(self, entry: Entry, line: Line, assignment: Assignment) -> Heard:
        if assignment.key in self._waiting:
            attempt = self._waiting.pop(assignment.key)()
            verdict = self._verdict(entry, assignment, attempt)
        else:
            attempt = self._known.get(assignment) or Attempt(None)
            verdict = self._verdict(entry, assignment, attempt)
            if verdict.ruling is None and not self._lacking(attempt):  # The cache was stale or damaged.
                [attempt] = self._workers.submit("search_lines", [assignment])()
                verdict = self._verdict(entry, assignment, attempt)
        if verdict.ruling:
            attempt.opinion.uphold(f"{line.place.file}:{line.place.line}: {line.text}", verdict.status)
            self._known.put(assignment, attempt)
        elif attempt.certificate and attempt.certificate.status != "proved":
            attempt = replace(attempt, opinion=Opinion())  # Its sides are those at a witness that is none.
        else:
            attempt = replace(attempt, opinion=attempt.opinion.unconfirmed())
        return Heard(line, assignment, attempt, verdict)

    def _lacking(self, attempt: Attempt) -> list[Entry]:
        """The claims that a proof names and that have not been proved."""
        names = attempt.certificate.proof.names() if attempt.certificate else set()
        return [self._unproved[name] for name in sorted(names) if name in self._unproved]

    def _verdict(self, entry: Entry, assignment: Assignment, attempt: Attempt) -> Verdict:
        question = assignment.task.question
        if fault := attempt.fault or self._faults.get(self.homes[entry]):
            return after_a_fault(question, fault)
        if attempt.certificate is None:
            return Verdict(question, reason=attempt.reason)
        for other in self._lacking(attempt):
            return Verdict(
                question, reason=f"it rests on {other.name}, which is {self.verdicts[other].status}"
            )
        return judged(question, attempt.certificate, self._theorems, attempt.reason)


def _nth(answers: Callable[[], list[Attempt]], number: int) -> Attempt:
    return answers()[number]


def _batches(assignments: list[tuple[Document, Assignment]]) -> Iterator[list[Assignment]]:
    """Lines of one document, which share their contexts."""
    for _, group in groupby(assignments, key=lambda pair: pair[0]):
        own = [assignment for _, assignment in group]
        for start in range(0, len(own), LINES_IN_A_BATCH):
            yield own[start : start + LINES_IN_A_BATCH]
