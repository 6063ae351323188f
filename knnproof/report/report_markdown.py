"""Verdicts, steps, claims, results and reports as Markdown with LaTeX, which is what Jupyter shows."""

from __future__ import annotations

from collections.abc import Iterable

from knnproof.checking.results import Report, Result, Step, Verdict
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
    return "\n".join(f"- {f'{code_span(f.label)}: ' * bool(f.label)}{math(f.formula)}" for f in items)


@exclusively()  # Typesetting builds terms.
def of_verdict(verdict: Verdict) -> str:
    typeset = Typesetter()
    given = f" given {math(typeset(verdict.given))}" * (verdict.given is not t.TRUE)
    backing = wording.outcome(verdict).split("\n")[1 + bool(given) :]
    return paragraphs(
        f"{status(verdict.status)}: {math(typeset(verdict.claim))}{given}", *map(escaped, backing)
    )


def _remarks(step: Step, note: str) -> str:
    said = " ".join(escaped(text) for text in (wording.counterexample(step), step.reason, note) if text)
    return f"**Line {step.line}.** {said}" * bool(said)


def _as_written(step: Step) -> str:
    """The source of a line of LaTeX, which the formula after it is a reading of."""
    if step.reading is None:
        return ""
    given = ", ".join(step.reading.hypotheses)
    return paragraphs(code_block(step.text), f"Read with {escaped(given)}:" * bool(given))


def _cells(row: Row) -> list[str]:
    step = row.step
    line = f"{step.line}{', as printed' * step.printed}{', repaired' * bool(row.printed)}"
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
        label = f"{'printed, ' * row.step.printed}{row.step.line}"
        lines.append(rf"&\scriptstyle\text{{{label}}}& &\quad {latex(row.formula)}")
    return "$\\displaystyle\\begin{aligned}" + r" \\ ".join(lines) + "\\end{aligned}$"


def _sympy(steps: Iterable[Step]) -> str:
    lines = [
        f"{step.line}: {step.evidence.sympy}"
        + "  # SymPy confirms this by itself" * (step.evidence.symbolic == "agrees")
        for step in steps
        if step.evidence.sympy
    ]
    return code_block("\n".join([SYMPY_HEADING, *lines]), "python") * bool(lines)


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
        *(_remarks(row.step, row.step.note * row.step.printed) for row in rows),
        escaped(claim.note),
        _sympy(row.step for row in rows),
    )


def of_step(step: Step) -> str:
    slack = summary.slack(step)
    return paragraphs(
        f"{code_span(step.claim)}, {'printed ' * step.printed}line {step.line}: {status(step.status)}",
        _as_written(step),
        math(bare_formula(step)),
        f"Slack {slack}{f' at {escaped(step.evidence.where)}' * bool(step.evidence.where)}." * bool(slack),
        _remarks(step, step.note),
        _sympy([step]),
    )


def _faults(result: Result) -> str:
    return "\n".join(
        f"- {escaped(result.id)}, {'printed ' * step.printed}line {step.line} of {code_span(step.claim)}: "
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
        "Lines that are not proved:" * bool(faults),
        faults,
        *grounds,
    )


def of_report(report: Report) -> str:
    rows = [[escaped(r.id), status(r.status), str(len(r.steps)), escaped(r.title)] for r in report]
    faults = "\n".join(filter(None, map(_faults, report)))
    return paragraphs(
        table(["Result", "Status", "Lines", "Title"], rows), faults, escaped(wording.survival(report))
    )
