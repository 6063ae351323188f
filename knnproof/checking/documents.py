"""From documents to results: the verdicts of a trial, with what each claim rests on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace

from knnproof.checking.cache import Cache
from knnproof.checking.results import Claim, Report, Result, Site, Step, Support
from knnproof.checking.trial import Heard, Trial
from knnproof.checking.workers import Workers
from knnproof.derivation.document import CHECKED, Document, Entry, closure
from knnproof.kernel import terms as t
from knnproof.kernel.questions import stated
from knnproof.kernel.terms import Term
from knnproof.locking import exclusively


@exclusively()
def check_documents(
    documents: Sequence[Document], known: Cache | None = None, workers: Workers | None = None
) -> Report:
    listed = {document: list(dict.fromkeys([*document.stated, *document.results])) for document in documents}
    with nullcontext(workers) if workers else Workers() as running:
        trial = Trial(documents, running, known or Cache())
        trial.run([entry for entries in listed.values() for entry in entries], documents)
    return Report(tuple(_result(document, entries, trial) for document, entries in listed.items()))


@exclusively()
def check_claims(claims: Sequence[tuple[Document, Entry]], known: Cache) -> list[Claim]:
    """Just these claims and what they rest on, without their printed lines or a second opinion."""
    with Workers() as workers:
        trial = Trial([document for document, _ in claims], workers, known)
        trial.run([entry for _, entry in claims], [])
    return [_claim(entry, trial) for _, entry in claims]


def _result(document: Document, entries: list[Entry], trial: Trial) -> Result:
    claims = {entry: _claim(entry, trial) for entry in entries}
    behind = closure(*(document.results or entries), *(entry for entry in entries if entry.role == "refute"))
    behind = _with_shared(behind)
    # A result that borrows a lemma from another paper does not take on the slips of that paper's proof.
    homes = {entry: trial.homes[entry] for entry in _with_shared([*behind, *entries])}
    alike = [(home.id, entry) for entry, home in homes.items() if home.publication == document.publication]
    slips = [
        f"{entry.place.file}:{heard.line.place.line}"
        for entry in behind
        for heard in trial.lines.get(entry, ())
        if heard.verdict.status == _expected(entry, heard) == "refuted"
    ]
    everything = (heard for entry in closure(*entries, printed=True) for heard in trial.lines.get(entry, ()))
    needed = (entry for entry in closure(*(document.results or entries)) if entry.role == "claim")
    unproved = [entry for entry in needed if trial.verdicts[entry].status not in ("proved", "cited")]
    return Result(
        document.id,
        document.path,
        document.title or document.id,
        tuple(claims.values()),
        tuple(claims[entry] for entry in document.results or entries),
        trial.models[document],
        document,
        tuple(slips),
        tuple(document.examples),
        tuple((heard.assignment, heard.attempt) for heard in everything if heard.attempt.certificate),
        document.publication,
        document.at,
        tuple(site for id, entry in alike for site in _announced(id, entry)),
        tuple((Site(id, entry.name), entry.annotation) for id, entry in alike if entry.annotation.replaces),
        tuple(_claim(entry, trial) for entry in unproved),
    )


def _with_shared(entries: list[Entry]) -> list[Entry]:
    return list(dict.fromkeys([*entries, *(other for entry in entries for other in entry.shares)]))


def _announced(id: str, entry: Entry) -> Iterator[Site]:
    if entry.annotation.kind == "slip":
        yield Site(id, entry.name)
    yield from (Site(id, entry.name, line.place.line or 0) for line in entry.lines if line.printed)


def _expected(entry: Entry, heard: Heard) -> str:
    return "refuted" if heard.line.printed else CHECKED[entry.role]


def _step(entry: Entry, heard: Heard) -> Step:
    line = heard.line
    return Step(
        entry.name,
        line.place.line or 0,
        line.place.column,
        line.text,
        tuple(hint.entry.name for hint in line.hints),
        line.printed,
        _expected(entry, heard),
        heard.verdict,
        heard.attempt.opinion,
        line.note or (entry.note if entry.role == "refute" else ""),
        place=line.annotation.at or entry.annotation.at,
        annotation=line.annotation,
    )


def _in_words(body: Term, condition: Term) -> str:
    return str(body) if condition is t.TRUE else f"{body}  if {condition}"


def _claim(entry: Entry, trial: Trial) -> Claim:
    claim = Claim(
        entry.name,
        entry.place.line or 0,
        entry.text,
        "informal",
        note=entry.note,
        annotation=entry.annotation,
        home=trial.homes[entry].id,
    )
    if entry.role == "informal":
        return claim
    if entry.role == "cite":
        statement = entry.text if entry.body is t.TRUE else _in_words(entry.body, entry.condition)
        supports = frozenset([Support("cited", entry.name)])
        return replace(claim, statement=statement, expected="cited", supports=supports)
    verdict = trial.verdicts[entry]
    return replace(
        claim,
        statement=_in_words(verdict.claim, verdict.question.condition),
        expected=CHECKED[entry.role],
        verdict=verdict,
        steps=tuple(_step(entry, heard) for heard in trial.lines[entry]),
        supports=frozenset(_supports(entry, trial)),
    )


def _supports(entry: Entry, trial: Trial) -> Iterator[Support]:
    question = trial.verdicts[entry].question
    facts = question.facts
    for fact in stated(facts):
        # That an index is not empty goes without saying if its length is a number, or if it has been said.
        is_said = fact not in facts and (fact.args[0].op == "num" or t.rel(1, "<=", fact.args[0]) in facts)
        if not is_said:
            yield Support("hypothesis", str(fact))
    for variable in t.all_of(question.claim, question.condition, *facts).free.difference(question.parameters):
        if variable.op == "int":
            yield Support("hypothesis", f"integer {variable}")
    for heard in (heard for heard in trial.lines[entry] if not heard.line.printed):
        if heard.line.order and heard.line.order.assumption:
            yield Support("hypothesis", heard.line.order.assumption)
        for ground in heard.verdict.ruling.grounds if heard.verdict.ruling else ():
            yield Support(ground.kind, trial.names[ground.name])
