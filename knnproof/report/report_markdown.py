"""Verdicts, steps, claims, results and reports as Markdown with LaTeX, which is what Jupyter shows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from knnproof.checking.results import Claim, Report, Result, Step
from knnproof.checking.verdicts import Verdict
from knnproof.kernel import terms as t
from knnproof.locking import exclusively
from knnproof.report import findings, overview, summary, tally, wording
from knnproof.report.boxes import Box, latex
from knnproof.report.findings import Finding
from knnproof.report.outline import Chain, Equation, Outline, Row, bare_formula, outline
from knnproof.report.overview import Paper
from knnproof.report.prose import code_block, code_span, escaped, table
from knnproof.report.typesetting import Typesetter

#: The first line of a listing whose text depends on SymPy's version.
SYMPY_HEADING = "# SymPy"


def paragraphs(*parts: str) -> str:
    return "\n\n".join(part for part in parts if part)


def math(box: Box) -> str:
    return rf"$\displaystyle {latex(box)}$"


def status(word: str) -> str:
    marked = f"{escaped(summary.MARKS[word])}\N{NO-BREAK SPACE}{word}"
    return marked if word == "proved" else f"**{marked}**"


def formulas(items: Iterable[Equation]) -> str:
    lines = []
    for item in items:
        label = f"{code_span(item.label)}: " if item.label else ""
        lines.append(f"- {label}{math(item.formula)}")
    return "\n".join(lines)


@exclusively()  # Typesetting builds terms.
def of_verdict(verdict: Verdict) -> str:
    typeset = Typesetter()
    given = f" given {math(typeset(verdict.given))}" if verdict.given is not t.TRUE else ""
    return paragraphs(
        f"{status(verdict.status)}: {math(typeset(verdict.claim))}{given}",
        *map(escaped, wording.backing(verdict)),
    )


def _line_name(step: Step) -> str:
    return f"printed line {step.line}" if step.printed else f"line {step.line}"


def _outcome(step: Step) -> str:
    return " ".join(escaped(text) for text in (wording.counterexample(step), step.reason) if text)


def _found(note: str) -> str:
    """What was found stands apart, since the verdict before it is about the opposite."""
    return f"**Finding.** {escaped(note)}" if note else ""


def _remarks(row: Row) -> str:
    """On a step that is not proved, which is given with both its sides."""
    step = row.step
    if not _outcome(step):
        return ""
    name = escaped(step.annotation.at) or f"Line {step.line}"
    return paragraphs(
        f"**{name}{', as printed' if step.printed else ''}.** {escaped(step.annotation.words)}".rstrip(),
        f"{status(step.status)}: {math(row.whole)}",
        _outcome(step),
        _found(step.note) if step.printed and step.as_expected else "",
    )


def _as_written(step: Step) -> str:
    """The source of a line of LaTeX, which the formula after it is a reading of."""
    if step.reading is None:
        return ""
    given = ", ".join(step.reading.hypotheses)
    return paragraphs(code_block(step.text), f"Read with {escaped(given)}:" if given else "")


def _cells(row: Row) -> list[str]:
    step = row.step
    line = f"{step.line}: {escaped(step.annotation.at)}" if step.annotation.at else str(step.line)
    if step.printed:
        line += ", as printed"
    if row.printed:
        line += ", repaired"
    return [
        line,
        status(step.status),
        escaped(", ".join(step.hints)),
        summary.slack(step) or "not measured",
        escaped(step.evidence.where),
    ]


def _display(chain: Chain) -> str:
    """The chain, with each line's number at its left."""
    lines = [f"&& &{latex(chain.start)}"] if chain.start else []
    for row in chain.all_rows:
        label = f"printed, {row.step.line}" if row.step.printed else str(row.step.line)
        lines.append(rf"&\scriptstyle\text{{{label}}}& &\quad {latex(row.formula)}")
    return "$\\displaystyle\\begin{aligned}" + r" \\ ".join(lines) + "\\end{aligned}$"


def _sympy(steps: Iterable[Step]) -> str:
    lines = []
    for step in steps:
        if step.evidence.sympy:
            comment = "  # SymPy confirms this by itself" if step.evidence.symbolic == "agrees" else ""
            lines.append(f"{step.line}: {step.evidence.sympy}{comment}")
    return code_block("\n".join([SYMPY_HEADING, *lines]), "python") if lines else ""


def _stated(claim: Claim, printed: Step | None = None) -> list[str]:
    """What the paper says, and the statement that was judged with its verdict."""
    annotation = printed.annotation if printed else claim.annotation
    says = [f"The paper says: {escaped(annotation.says)}"] if annotation.says else []
    lead = "The paper says" if annotation.kind in findings.THE_PAPERS else "Tested here"
    verdict = status((printed or claim).status)
    return [*says, f"{lead}: {escaped(annotation.words)} {verdict}"] if annotation.words else says


def of_chain(chain: Chain) -> str:
    claim, rows = chain.claim, chain.all_rows
    place = f" ({escaped(claim.place)})" if claim.place else ""
    heading = f"{code_span(claim.name)}{place} {status(claim.status)} {wording.proviso(claim)}".rstrip()
    if not rows:
        body = math(chain.statement) if chain.statement else escaped(claim.statement)
        return paragraphs(heading, body, escaped(claim.note))
    is_finding = claim.as_expected and (claim.annotation.kind or claim.expected == "refuted")
    replaces = escaped(claim.annotation.replaces)
    return paragraphs(
        heading + (f" {math(chain.condition)}" if chain.condition else ""),
        *_stated(claim),
        *(_as_written(row.step) for row in rows),
        _display(chain),
        table(["Line", "Verdict", "By", "Slack", "Measured at"], list(map(_cells, rows))),
        *(map(_remarks, rows) if len(rows) > 1 else [_outcome(rows[0].step)]),
        _found(claim.note) if is_finding else escaped(claim.note),
        f"This replaces a step of the paper, which is not checked. {replaces}" if replaces else "",
        _sympy(row.step for row in rows),
    )


def of_step(step: Step) -> str:
    slack = summary.slack(step)
    where = f" at {escaped(step.evidence.where)}" if step.evidence.where else ""
    place = f", at {escaped(step.place)}" if step.place else ""
    return paragraphs(
        f"{code_span(step.claim)}, {_line_name(step)}{place}",
        _as_written(step),
        f"{status(step.status)}: {math(bare_formula(step))}",
        f"Slack {slack}{where}." if slack else "",
        _outcome(step),
        _found(step.note) if step.status == step.expected == "refuted" else escaped(step.note),
        _sympy([step]),
    )


def _whole(outline: Outline, claim: Claim, step: Step | None) -> str:
    """A claim or one of its steps, with both its sides and its condition."""
    chain = outline.chain(claim)
    boxes = [chain.row(step).whole, chain.condition] if step else [chain.statement]
    return " ".join(math(box) for box in boxes if box)


def _finding(finding: Finding, name: str, outline: Outline) -> str:
    """An item of a list."""
    printed = finding.printed
    judged = [(finding.claim, printed)] if printed else [(claim, None) for claim in finding.claims]
    lines = [
        f"**{name}**: {escaped(finding.place)}",
        *_stated(finding.claim, printed),
        *(f"{status(finding.status)}: {_whole(outline, *pair)}" for pair in judged),
        *map(_outcome, finding.refuted),
        _found(finding.note),
    ]
    return "- " + "\n\n  ".join(filter(None, lines))


def _faults(outline: Outline) -> str:
    lines = []
    for fault in overview.faults(Report((outline.result,))):
        claim, step = fault.claim, fault.step
        where = f"{escaped(fault.result.id)}, line {(step or claim).line}"
        verdict = f"{escaped(wording.subject(claim, step))} is {status(fault.status)}"
        formula = f": {_whole(outline, claim, step)}" if fault.was_checked else ""
        lines.append(f"- {where}: {verdict}{formula}. {_outcome(step) if step else ''}".rstrip())
    return "\n".join(lines)


def _not_as_stated(outlines: Iterable[Outline]) -> str:
    faults = "\n".join(filter(None, map(_faults, outlines)))
    return paragraphs("Not as stated:", faults) if faults else ""


def standing(result: Result) -> str:
    words = tally.standing(result)
    return status(words) if words in summary.MARKS else words


def of_outline(outline: Outline) -> str:
    """Its findings have no numbers, which they get only among all those against a paper."""
    result = outline.result
    stated = [
        f"- {code_span(chain.claim.name)} {status(chain.claim.status)}"
        + (f": {math(chain.statement)}" if chain.statement else "")
        for chain in outline.conclusions
    ]
    grounds = [
        f"{heading}: {escaped(', '.join(items))}."
        for kind, heading in wording.GROUNDS.items()
        if (items := wording.grounds(result, kind))
    ]
    found = findings.confirmed(findings.announced([result]))
    return paragraphs(
        f"**{escaped(result.title)}**: {standing(result)}",
        "\n".join(stated),
        findings.total(found),
        *(
            _finding(finding, findings.KINDS[finding.kind].singular.capitalize(), outline)
            for finding in found
        ),
        _not_as_stated([outline]),
        *grounds,
    )


def _paper(paper: Paper, outlines: Mapping[str, Outline]) -> Iterator[str]:
    if paper.publication:
        authors = f", by {escaped(paper.publication.authors)}" if paper.publication.authors else ""
        yield f"**{escaped(paper.publication.title)}**{authors}"
    if paper.theorems:
        rows = [[each.name, *map(str, each.answers[: len(paper.questions)])] for each in paper.theorems]
        yield table(["Result", *paper.questions], [list(map(escaped, cells)) for cells in rows])
    yield from (escaped(f"{r.sentence} {r.detail}") for each in paper.theorems for r in each.remarks)
    yield findings.total(paper.findings)
    for kind, alike in findings.by_kind(paper.findings).items():
        yield from (_finding(finding, finding.label, outlines[finding.result.id]) for finding in alike)
        if kind == "slip":
            yield escaped(paper.survival)


def of_report(report: Report) -> str:
    outlines = {result.id: outline(result) for result in report}
    rows = [[escaped(r.id), standing(r), str(len(r.steps)), escaped(r.title)] for r in report]
    return paragraphs(
        *(part for paper in overview.papers(report) for part in _paper(paper, outlines)),
        table(["Result", "Status", "Steps", "Title"], rows),
        _not_as_stated(outlines.values()),
        f"{tally.totals(report)} {tally.confirmed(report)}",
    )
