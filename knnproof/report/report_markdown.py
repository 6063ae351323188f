"""Verdicts, steps, claims, results and reports as Markdown with LaTeX, which is what Jupyter shows."""

from __future__ import annotations

from collections.abc import Iterable

from knnproof.checking.results import Report, Result, Step
from knnproof.checking.verdicts import Verdict
from knnproof.kernel import terms as t
from knnproof.locking import exclusively
from knnproof.report import summary, wording
from knnproof.report.boxes import Box, latex
from knnproof.report.outline import Chain, Equation, Outline, Row, bare_formula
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


def _remarks(step: Step, note: str) -> str:
    said = " ".join(escaped(text) for text in (wording.counterexample(step), step.reason, note) if text)
    return f"**Line {step.line}.** {said}" if said else ""


def _as_written(step: Step) -> str:
    """The source of a line of LaTeX, which the formula after it is a reading of."""
    if step.reading is None:
        return ""
    given = ", ".join(step.reading.hypotheses)
    return paragraphs(code_block(step.text), f"Read with {escaped(given)}:" if given else "")


def _cells(row: Row) -> list[str]:
    step = row.step
    line = str(step.line)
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


def of_chain(chain: Chain) -> str:
    claim, rows = chain.claim, chain.all_rows
    heading = f"{code_span(claim.name)} {status(claim.status)}"
    if not rows:
        body = math(chain.statement) if chain.statement else escaped(claim.statement)
        return paragraphs(heading, body, escaped(claim.note))
    return paragraphs(
        heading + (f" {math(chain.condition)}" if chain.condition else ""),
        *(_as_written(row.step) for row in rows),
        _display(chain),
        table(["Line", "Verdict", "By", "Slack", "Measured at"], list(map(_cells, rows))),
        *(_remarks(row.step, row.step.note if row.step.printed else "") for row in rows),
        escaped(claim.note),
        _sympy(row.step for row in rows),
    )


def of_step(step: Step) -> str:
    slack = summary.slack(step)
    where = f" at {escaped(step.evidence.where)}" if step.evidence.where else ""
    return paragraphs(
        f"{code_span(step.claim)}, {_line_name(step)}: {status(step.status)}",
        _as_written(step),
        math(bare_formula(step)),
        f"Slack {slack}{where}." if slack else "",
        _remarks(step, step.note),
        _sympy([step]),
    )


def _faults(result: Result) -> str:
    return "\n".join(
        f"- {escaped(result.id)}, {_line_name(step)} of {code_span(step.claim)}: "
        f"{status(step.status)}. {escaped(wording.counterexample(step) or step.reason)}".rstrip()
        for step in result.steps
        if step.status not in ("proved", "cited")
    )


def of_outline(outline: Outline) -> str:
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
    faults = _faults(result)
    return paragraphs(
        f"**{escaped(result.title)}**: {status(result.status)}",
        "\n".join(stated),
        "Lines that are not proved:" if faults else "",
        faults,
        *grounds,
    )


def of_report(report: Report) -> str:
    rows = [[escaped(r.id), status(r.status), str(len(r.steps)), escaped(r.title)] for r in report]
    faults = "\n".join(filter(None, map(_faults, report)))
    return paragraphs(
        table(["Result", "Status", "Lines", "Title"], rows), faults, escaped(wording.survival(report))
    )
