"""Checking derivation files: every line on its own, then the claims in the order in which they rest."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from knnproof.checking import consistency
from knnproof.checking.lines import Checked, Job, facts_of, model_for
from knnproof.checking.results import Claim, Report, Result, Step, worst
from knnproof.checking.workers import run_all
from knnproof.derivation.document import (
    CHECKED,
    TRUSTED,
    Document,
    Entry,
    Line,
    closure,
    hypotheses,
    with_used,
)
from knnproof.derivation.loading import AUDITED, Loader, is_paper, shipped
from knnproof.errors import InputError
from knnproof.kernel import terms as t

LINES_IN_A_JOB = 16


class Unsound(Exception):
    """The kernel has certified both a line and a counterexample to it. This is a fault in knnproof."""


def audit() -> Report:
    """Check both papers' derivations, and those of the general inequalities that they use, from scratch."""
    loader = Loader()
    documents = [loader.load(path) for path in shipped(*AUDITED)]
    return check_documents([document for document in documents if _stated(document)])


def check(*paths: str | Path, given: Iterable[str] = (), integers: Iterable[str] = ()) -> Report:
    """Check derivation files, with those claims of other files that they use, and the displays of .tex files.

    `given` are hypotheses for the .tex files, and `integers` name their integer variables.
    """
    if any(map(is_paper, paths)):
        from knnproof.checking.papers import check_with_papers

        return check_with_papers(paths, given, integers)
    if given or integers:
        raise InputError("--given and --integer are for .tex files; a derivation states its own hypotheses")
    loader = Loader()
    documents = list(dict.fromkeys(loader.load(path) for path in paths))
    stating = [document for document in documents if _stated(document)]
    used = with_used(*stating)  # `check *.md` also names the files that hold only definitions.
    for document in documents:
        if document not in used:
            raise InputError("there is nothing to check: no claim stands in a ```chain block", document.path)
    return check_documents(stating)


def _stated(document: Document) -> list[Entry]:
    return [entry for entry in document.entries if entry.role in (*CHECKED, "cite", "informal")]


def _refuse_contradictions(document: Document) -> None:
    for condition in filter(consistency.is_false, document.assumed):
        raise condition.place.error(f"the hypothesis {condition.name} is false, so anything would follow")
    assumed = [fact for condition in document.assumed for fact in consistency.instances(condition)]
    if consistency.contradict([*document.standing, *assumed], facts_of(document)):
        places = [
            part.place.line
            for part in document.parts
            if not isinstance(part, str)
            and part.text.lower().lstrip().startswith(("assume", "real", "integer"))
        ]
        raise InputError(
            "the hypotheses contradict each other",
            document.path,
            max(places, key=lambda n: n or 0, default=None),
        )


def check_documents(
    documents: Sequence[Document],
    only: Sequence[Entry] = (),
    evidence: bool = True,
    checked: dict[Line, Checked] | None = None,
) -> Report:
    """With `only`, just those claims and what they rest on. `checked` holds and gains finished lines."""
    checked = {} if checked is None else checked
    homes = {entry: document for document in with_used(*documents) for entry in document.entries}
    shown = {
        document: [e for e in (*_stated(document), *document.results) if not only or e in only]
        for document in documents
    }
    entries = closure(*(entry for listed in shown.values() for entry in listed))
    jobs: list[Job] = []
    for entry in (entry for entry in entries if entry.role in CHECKED):
        home = homes[entry]
        for line in (line for line in entry.lines if line not in checked):
            if not jobs or jobs[-1].document is not home or len(jobs[-1].lines) == LINES_IN_A_JOB:
                jobs.append(Job(home, evidence and home in documents))
            if (home in documents and not only) or not line.printed:
                jobs[-1].lines.append((entry, line))

    def survey(document: Document) -> str:
        """The name of a model of the hypotheses. Without one they may be contradictory."""
        model = model_for(document)
        if not model:
            _refuse_contradictions(document)
        return model

    surveyed = list(dict.fromkeys([*documents, *(job.document for job in jobs)]))
    tasks: list[Callable[[], Any]] = [*(partial(survey, d) for d in surveyed), *(job.run for job in jobs)]
    answers = run_all(tasks, parallel=len(jobs) > 2)
    models = dict(zip(surveyed, answers, strict=False))
    checked |= {
        line: found
        for job, answer in zip(jobs, answers[len(surveyed) :], strict=True)
        for (_, line), found in zip(job.lines, answer, strict=True)
    }
    claims: dict[str, Claim] = {}
    by_id = {entry.id: entry for entry in homes}
    for entry in entries:
        if entry.role not in (*TRUSTED, "condition"):
            claims[entry.id] = _assembled(entry, checked, claims, by_id)
    return Report(
        tuple(
            _result(document, list(dict.fromkeys(shown[document])), claims, models[document])
            for document in documents
        )
    )


def _result(document: Document, entries: list[Entry], claims: dict[str, Claim], model: str) -> Result:
    about = [claims[entry.id] for entry in document.results or entries if entry in entries]
    rests_on = _sorted(item for claim in about for item in claim.rests_on)
    own = tuple(claims[entry.id] for entry in entries)
    status, names = worst(claim.status for claim in about), tuple(claim.name for claim in about)
    behind = closure(*(document.results or entries), *(entry for entry in entries if entry.role == "refute"))
    slips = [
        f"{e.place.file}:{s.line}"
        for e in behind
        if e.id in claims
        for s in claims[e.id].steps
        if s.status == s.expected == "refuted"
    ]
    return Result(
        document.id,
        document.path,
        document.title or document.id,
        status,
        names,
        own,
        rests_on,
        model,
        document,
        tuple(slips),
        tuple(document.examples),
    )


def _sorted(items: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set(items)))


def _grounds(
    entry: Entry, uses: Iterable[str], claims: dict[str, Claim], by_id: dict[str, Entry]
) -> list[str]:
    kinds = {"condition": "hypothesis", **dict.fromkeys(TRUSTED, "trusted")}
    found = [f"hypothesis: {fact}" for fact in hypotheses(entry.standing) if fact in entry.standing]
    for used in uses:
        found += (
            claims[used].rests_on if used in claims else [f"{kinds[by_id[used].role]}: {by_id[used].name}"]
        )
    return found


def _assembled(
    entry: Entry, checked: dict[Line, Checked], claims: dict[str, Claim], by_id: dict[str, Entry]
) -> Claim:
    place = entry.place.line or 0
    if entry.role == "informal":
        return Claim(entry.name, place, entry.text, "informal", "informal", note=entry.note)
    statement = f"{entry.body}" + (f"  if {entry.condition}" if entry.condition is not t.TRUE else "")
    statement = entry.text if entry.body is t.TRUE else statement
    if entry.role == "cite":
        return Claim(
            entry.name, place, statement, "cited", "cited", (), (f"cited: {entry.name}",), entry.note
        )
    steps, grounds = [], []
    for line in (line for line in entry.lines if line in checked):
        verdict, evidence = checked[line]
        status, reason = verdict.status, verdict.reason
        for used in (claims[name] for name in sorted(verdict.uses) if name in claims):
            if used.status == "cited":
                status = worst([status, "cited"])
            elif used.status != "proved":
                status, reason = "undecided", f"it follows from {used.name}, which is {used.status}"
        if evidence.contradicted and status == "proved":
            raise Unsound(f"{entry.id}: {line.text} was proved, but it fails at {evidence.where}")
        expected = "refuted" if line.printed else CHECKED[entry.role]
        hints = tuple(hint.entry.name for hint in line.hints)
        note = line.note or (entry.note if entry.role == "refute" else "")
        steps.append(
            Step(
                entry.name,
                line.place.line or 0,
                line.place.column,
                line.text,
                hints,
                line.printed,
                status,
                expected,
                verdict,
                evidence,
                note,
                reason,
            )
        )
        grounds += [] if line.printed else _grounds(entry, verdict.uses, claims, by_id)
    chain = [step for step in steps if not step.printed]
    status = worst(step.status for step in chain)
    if len(chain) > 1:
        # A false link breaks the proof; it does not make the two ends wrong.
        ends_undefined = status == "undefined" and all(step.status == status for step in chain)
        status = "undecided" if status in ("refuted", "undefined") and not ends_undefined else status
    return Claim(
        entry.name, place, statement, status, CHECKED[entry.role], tuple(steps), _sorted(grounds), entry.note
    )
