"""Checking an edited file again without deciding the lines that the edit leaves as they were."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from knnproof.checking.documents import check_documents
from knnproof.checking.lines import Checked, Job, facts_of
from knnproof.checking.results import Result
from knnproof.derivation.document import CHECKED, Declared, Document, Entry, Line, closure, with_used


def _lines(document: Document) -> list[tuple[Entry, Line]]:
    return [(entry, line) for entry in document.entries for line in entry.lines]


def _statement(entry: Entry) -> Hashable:
    return entry.id, entry.role, entry.parameters, entry.standing, entry.condition, entry.body


def _setting(document: Document) -> Hashable:
    """What bears on every line: the declarations and models, the hypotheses and the library's facts."""
    declared = (part.text for d in with_used(document) for part in d.parts if isinstance(part, Declared))
    unnamed = [*document.assumed, *(fact.entry for fact in facts_of(document))]
    return *declared, *map(_statement, unnamed)


def _question(entry: Entry, line: Line) -> Hashable:
    """All else that a line's verdict depends on. Of a claim that it names, that is only the statement."""
    hints = [(_statement(hint.entry), *hint.arguments.items()) for hint in line.hints]
    behind = [_statement(e) for e in closure(*(hint.entry for hint in line.hints)) if e.role not in CHECKED]
    own = entry.role, entry.parameters, entry.standing, entry.condition, line.goal, line.printed
    return own, None if line.witness is None else tuple(line.witness.items()), *hints, *behind


def _doubted(document: Document, entry: Entry, line: Line) -> Checked:
    """As for a printed line, a counterexample is sought first. A search for a proof is slow to fail."""
    suspect = replace(line, printed=True)
    return Job(document, True, [(replace(entry, lines=(suspect,)), suspect)]).run()[0]


def rechecked(before: Result, edited: Document, number: int) -> Result:
    """`number` is that of the edited line of the file."""
    known: dict[Hashable, Checked] = {}
    if before.document and _setting(before.document) == _setting(edited):
        steps = {(step.claim, step.line): step for step in before.steps}
        for entry, line in _lines(before.document):
            if step := steps.get((entry.name, line.place.line or 0)):
                known[_question(entry, line)] = step.verdict, step.evidence
    checked = {}
    for entry, line in _lines(edited):
        if (question := _question(entry, line)) in known:
            checked[line] = known[question]
        elif line.place.line == number:
            checked[line] = _doubted(edited, entry, line)
    return check_documents([edited], checked=checked).results[0]
