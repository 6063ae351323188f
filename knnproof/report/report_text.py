"""A report in the terminal: a table of results, the findings, what failed, and every step on request."""

from __future__ import annotations

from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from knnproof.checking.results import Claim, Report, Result, Step
from knnproof.errors import printable
from knnproof.report import wording
from knnproof.report.wording import counterexample, survival, three_answers

_COLOURS = {"proved": "green", "refuted": "red", "undefined": "red", "undecided": "yellow"}


def _plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _status(status: str) -> Text:
    return Text(status, _COLOURS.get(status, "cyan"))


def _indented(text: str, style: str = "", depth: int = 4) -> RenderableType:
    return Padding(_plain(text, style), (0, 0, 0, depth), expand=False)


def _table(report: Report) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Result", no_wrap=True)
    table.add_column("Status", no_wrap=True)
    table.add_column("Steps", justify="right", no_wrap=True)
    table.add_column("Title")
    for result in report:
        steps = [step for step in result.steps if not step.printed]
        count = f"{sum(step.as_expected for step in steps)}/{len(steps)}" if steps else ""
        table.add_row(_plain(result.id), _status(result.status), count, _plain(result.title))
    return table


def _questions(report: Report) -> Table:
    table = Table("Theorem", "True?", "Printed proof valid?", "Examples covered?", box=None, pad_edge=False)
    for result in (result for result in report if result.examples):
        table.add_row(*map(_plain, (result.id, *three_answers(report, result))))
    return table


def _located(result: Result, step: Step) -> Iterator[RenderableType]:
    what = f"printed line of {step.claim}" if step.printed else step.claim
    surprise = (
        "" if step.as_expected or step.expected == "proved" else f", where the file expects {step.expected}"
    )
    yield Text.assemble(
        printable(f"{result.path}:{step.line}:{step.column}: {what} is "), _status(step.status), surprise
    )
    yield _indented(step.text, "bold")
    if step.reading:
        yield _indented(f"read as {step.reading.formula}")
    for line in (wording.as_judged(step), counterexample(step), step.reason, step.note):
        if line:
            yield _indented(line)


def _step(step: Step) -> Iterator[RenderableType]:
    text = f"{step.text}  by {', '.join(step.hints)}" if step.hints else step.text
    line = Text.assemble(
        f"{step.line}: ", _status(step.status), " printed  " if step.printed else "  ", printable(text)
    )
    yield Padding(line, (0, 0, 0, 4), expand=False)
    if judged := wording.as_judged(step):
        yield _indented(judged, "dim", 8)
    evidence = step.evidence
    remark = "no slack was computed" if evidence.slack is None else f"slack {evidence.slack:.4g}"
    if evidence.where:
        remark += f" at {evidence.where}"
    if evidence.symbolic == "agrees":
        remark += "; SymPy agrees"
    yield _indented(remark, "dim", 8)


def _claim(claim: Claim) -> Iterator[RenderableType]:
    yield Text.assemble("  ", _plain(claim.name, "bold"), "  ", _status(claim.status))
    if not any(step.reading for step in claim.steps):
        yield _indented(claim.statement)
    for step in claim.steps:
        yield from _step(step)


def _readings(result: Result) -> Iterator[RenderableType]:
    """Each line of a .tex file, with what it was taken to say."""
    yield _plain(f"How {result.path} was read", "bold")
    for claim in result.claims:
        if not claim.steps:
            yield _indented(f"{claim.line}: {claim.statement}", depth=2)
        for step, reading in ((step, step.reading) for step in claim.steps if step.reading):
            status = _status(step.status) if reading.checked else Text("not checked", "yellow")
            line = Text.assemble(f"{step.line}: ", status, "  ", printable(step.text))
            yield Padding(line, (0, 0, 0, 2), expand=False)
            if reading.formula:
                yield _indented(f"read as {reading.formula}", depth=6)
            if reading.hypotheses:
                yield _indented(f"given {', '.join(reading.hypotheses)}", depth=6)
            if not reading.checked:
                yield _indented(step.reason.removeprefix("not checked: "), depth=6)
    yield ""


def _grounds(result: Result) -> Iterator[str]:
    for kind in wording.GROUNDS:
        if items := wording.grounds(result, kind):
            yield f"{'hypotheses' if kind == 'hypothesis' else kind}: {', '.join(items)}"


def _parts(report: Report, steps: bool, grounds: bool) -> Iterator[RenderableType]:
    for result in report if steps else ():
        yield _plain(f"{result.id}: {result.title}", "bold underline")
        for claim in result.claims:
            yield from _claim(claim)
        yield ""
    for result in report:
        if any(step.reading for step in result.steps):
            yield from _readings(result)
    yield _table(report)
    if not grounds and any(result.examples for result in report):
        yield from ("", _questions(report))
    for result in report if steps or grounds else ():
        if lines := list(_grounds(result)):
            yield _plain(f"\n{result.id} rests on")
            yield from map(_indented, lines)
    findings = [
        (result, step) for result in report for step in result.findings if step.printed or steps or grounds
    ]
    if findings:
        yield Text("\nFindings", "bold")
        for result, step in findings:
            yield from _located(result, step)
        yield _plain(f"\n{survival(report)}".rstrip())
    failed = [(r, step) for r in report for step in r.steps if not step.as_expected]
    failed = [(result, step) for result, step in failed if not step.reading or step.reading.checked]
    # A chain whose links all hold, and whose ends the judge did not accept.
    unjoined = [
        (r, c) for r in report for c in r.claims if not c.as_expected and all(s.as_expected for s in c.steps)
    ]
    if failed or unjoined:
        yield Text("\nNot as stated", "bold")
    for result, step in failed:
        yield from _located(result, step)
    for result, claim in unjoined:
        yield Text.assemble(printable(f"{result.path}:{claim.line}: {claim.name} is "), _status(claim.status))
        yield _indented(claim.statement, "bold")
        if claim.verdict is not None and claim.verdict.reason:
            yield _indented(claim.verdict.reason)


def show(report: Report, steps: bool = False, grounds: bool = False) -> None:
    """With `grounds`, also what each result rests on; with `steps`, that and every step."""
    console = Console(highlight=False, markup=False, emoji=False)
    console.width = console.width if console.is_terminal else 120
    with console.capture() as captured:
        for part in _parts(report, steps, grounds):
            console.print(part)
    print("\n".join(line.rstrip() for line in captured.get().rstrip().split("\n")))
