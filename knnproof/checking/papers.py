"""Checking a .tex file: each line that was read is a claim of its own, and the others are listed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from knnproof.checking import consistency
from knnproof.checking.assignments import Assignment, Attempt
from knnproof.checking.cache import Cache
from knnproof.checking.documents import check_documents
from knnproof.checking.results import Claim, Reading, Result, Step, Support
from knnproof.checking.verdicts import Verdict
from knnproof.crosscheck.opinion import Opinion
from knnproof.derivation import shelves
from knnproof.derivation.document import Document, Entry, Line
from knnproof.derivation.linking import linked
from knnproof.errors import InputError
from knnproof.files import read_text
from knnproof.kernel import terms as t
from knnproof.kernel.questions import Question
from knnproof.kernel.terms import Symbol, Term
from knnproof.latex.binders import may_lack_a_value
from knnproof.latex.paper import read_paper
from knnproof.latex.paper_lines import Paper, PaperLine
from knnproof.latex.source import MAX_BYTES
from knnproof.locking import exclusively
from knnproof.search.engine import shapes

#: Stands in a verdict for a line that has no formula.
NOT_READ = Symbol("(not read)", gives="formula")()
Found = list[tuple[Assignment, Attempt]]
_FAILED = ("refuted", "undefined")


@exclusively()
def load_paper(path: str | Path, given: Iterable[str] = (), integers: Iterable[str] = ()) -> Paper:
    paper = read_paper(read_text(path, MAX_BYTES), str(path), given, integers)
    if all(line.kind in ("definition", "skipped") for line in paper.lines):
        raise InputError(
            "there is nothing to check: no display such as equation or align makes a claim", str(path)
        )
    return paper


def as_list(texts: Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)


@exclusively()
def check_paper(paper: Paper, id: str, known: Cache | None = None) -> Result:
    contradict = cache(consistency.contradict)
    for place, facts, new in paper.premises:
        if not all(map(shapes.is_scalar, facts)):
            raise place.error("a hypothesis must compare numbers, as in x > 0")
        if contradict(tuple(linked(facts, new.free))):
            raise place.error("the hypotheses contradict each other, so every line would follow from them")
    reason = "its conditions contradict each other or the hypotheses"
    lines = [
        replace(line, kind="unread", reason=reason)
        if line.hypotheses and contradict(line.hypotheses)
        else line
        for line in paper.lines
    ]
    found: Found = []
    decided = partial(_decided, id=id, path=paper.path, known=known or Cache(), found=found)
    claims = _claims(lines, decided, contradict)
    about = [claim for claim in claims if claim.steps]
    return Result(id, paper.path, Path(paper.path).name, tuple(claims), tuple(about), found=tuple(found))


def _claims(
    lines: Sequence[PaperLine],
    decided: Callable[[Sequence[PaperLine]], dict[str, Claim]],
    contradict: Callable[[tuple[Term, ...]], bool],
) -> list[Claim]:
    """A line that is not proved is decided a second time, under the remarks of the prose."""
    first = decided([line for line in lines if line.kind == "claim"])
    failed = [line for line in lines if line.name in first and first[line.name].status != "proved"]
    wider = {line.name: other for line in failed if (other := _with_remarks(line, contradict)) != line}
    second, claims = decided(list(wider.values())), []
    for line in lines:
        if line.name in wider:
            claims.append(_second_look(line, first[line.name], wider[line.name], second[line.name]))
        else:
            claims.append(_checked(line, first[line.name]) if line.name in first else _listed(line))
    return claims


def _decided(lines: Sequence[PaperLine], id: str, path: str, known: Cache, found: Found) -> dict[str, Claim]:
    """`found` gains the certificates."""
    document = Document(id, path, uses=shelves.prelude())
    for line in lines:
        entry = Entry(f"{id}:{line.name}", line.name, "claim", line.place, line.text, body=line.formula)
        link = Line(line.place, line.text, line.formula)
        document.entries.append(replace(entry, lines=(link,), standing=line.hypotheses))
    [result] = check_documents([document], known).results
    found += result.found
    return {claim.name: claim for claim in result.claims}


def _with_remarks(line: PaperLine, contradict: Callable[[tuple[Term, ...]], bool]) -> PaperLine:
    """Where the prose says different things of a variable, the nearest counts."""
    for quote in line.remarks:
        if not contradict((wider := line.quoting(quote)).hypotheses):
            line = wider
    return line


def _second_look(line: PaperLine, claim: Claim, wider: PaperLine, again: Claim) -> Claim:
    """A counterexample must meet the remarks of the prose too. A proof from them is only reported."""
    remarks = ", ".join(map(str, wider.quoted[len(line.quoted) :]))
    if again.status in _FAILED:
        return _checked(wider, again)
    if again.status == "proved":
        return _checked(line, claim, f"it holds if {remarks}; to assume that, use --given or a comment")
    return _checked(replace(line, doubt=f"the paper may assume {remarks}, and then it is not settled"), claim)


def _hypotheses(line: PaperLine) -> tuple[str, ...]:
    quoted = {part: quote.line for quote in line.quoted for part in quote.parts}
    facts = [*map(str, line.hypotheses), *sorted(f"integer {x}" for x in line.variables if x.op == "int")]
    return (
        *(f"{definition} (line {definition.line})" for definition in line.definitions),
        *(f"{unknown} = {latex}" for latex, unknown in line.unknowns),
        *(f"{fact} (line {quoted[fact]})" if fact in quoted else fact for fact in facts),
    )


def _terms_of_failure(line: PaperLine) -> str:
    """A counterexample counts only against the line as it was read, and most of the prose was not."""
    listed, operations = ", ".join(_hypotheses(line)), {part.op for part in t.subterms(line.formula)}
    parts = [f"under these hypotheses only: {listed}" if listed else "under no hypotheses"]
    if reals := sorted(str(x) for x in line.variables if x.op == "var"):
        parts.append(f"real variables: {', '.join(reals)}")
    if "log" in operations:
        parts.append("log is the natural logarithm")
    if "exp" in operations:
        parts.append("e is Euler's number")
    free = sorted(map(str, line.formula.free.difference(*(fact.free for fact in line.hypotheses))))
    if free and listed:
        parts.append(f"nothing bounds {', '.join(free)}")
    advice = "Most of the prose was not read; if it assumes more, add that with --given."
    return f"The line was read {'; '.join(parts)}. {advice}"


def _withheld(line: PaperLine, step: Step) -> str:
    """Why a counterexample does not count against the paper, if it does not."""
    if step.status == "undefined" and may_lack_a_value(line.formula):
        return (
            line.doubt
            or "that may be due only to a case that does not apply, or a factor that is not positive"
        )
    return line.doubt


def _checked(line: PaperLine, claim: Claim, condition: str = "") -> Claim:
    """`condition` says what would make the line hold."""
    [step] = claim.steps
    if line.unknowns and step.status != "proved" and not condition:
        listed = ", ".join(latex for latex, _ in line.unknowns[:3])
        reason = f"it needs more than arithmetic on {listed}; norms and probabilities need a derivation file"
        return _listed(replace(line, kind="unread", reading="", reason=reason))
    verdict, evidence = step.verdict, step.evidence
    if step.status in _FAILED and not line.unknowns and (doubt := condition or _withheld(line, step)):
        outcome = "fails" if step.status == "refuted" else "has no value"
        where = f" at {verdict.point}" if verdict.point else ""
        condition = f"as read it {outcome}{where}, but {doubt}"
    if condition:
        verdict, evidence = Verdict(verdict.question, reason=condition), Opinion()
    elif step.status in _FAILED:
        verdict = replace(verdict, reason=_terms_of_failure(line))
    step = replace(step, verdict=verdict, evidence=evidence, reading=Reading(line.reading, _hypotheses(line)))
    defined = {Support("hypothesis", str(definition)) for definition in line.definitions}
    return replace(claim, verdict=verdict, steps=(step,), supports=claim.supports | defined)


def _listed(line: PaperLine) -> Claim:
    number = line.place.line or 0
    if line.kind != "unread":
        statement = f"definition: {line.reading}" if line.kind == "definition" else f"skipped: {line.text}"
        return Claim(line.name, number, statement, "informal")
    verdict = Verdict(Question(NOT_READ), reason=f"not checked: {line.reason}")
    reading = Reading(line.reading, alternatives=line.alternatives, checked=False)
    step = Step(
        line.name, number, line.place.column, line.text, (), False, "proved", verdict, reading=reading
    )
    return Claim(line.name, number, line.text, "proved", verdict, (step,))
