"""A report in the terminal: the answer on one screen, and the details and every step on request."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from knnproof.checking.results import Claim, Report, Result, Step
from knnproof.errors import printable
from knnproof.report import findings, overview, tally, wording
from knnproof.report.findings import Finding
from knnproof.report.overview import Fault, Paper

#: Details that fit in so many lines are shown unasked.
SCREEN = 40
#: The short form names so many faults, and beside a table of theorems lists so many files.
FAULTS_NAMED, FILES_LISTED = 10, 8
_COLOURS = {"proved": "green", "refuted": "red", "undefined": "red", "undecided": "yellow"}


def _plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _status(status: str) -> Text:
    return Text(status, _COLOURS.get(status, "cyan"))


def _inset(part: RenderableType, depth: int) -> RenderableType:
    return Padding(part, (0, 0, 0, depth), expand=False)


def _indented(text: str, style: str = "", depth: int = 4) -> RenderableType:
    return _inset(_plain(text, style), depth)


def _labelled(rows: Iterable[tuple[str, RenderableType]], depth: int) -> RenderableType:
    table = Table.grid(padding=(0, 2))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for label, text in rows:
        if text:
            table.add_row(_plain(label), text)
    return _inset(table, depth)


def _files(results: Iterable[Result]) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("Result", no_wrap=True)
    table.add_column("Status", max_width=20)
    table.add_column("Steps", justify="right", no_wrap=True)
    table.add_column("Title", overflow="fold")
    for result in results:
        steps = result.steps
        count = f"{sum(step.as_expected for step in steps)}/{len(steps)}" if steps else ""
        table.add_row(_plain(result.id), _status(tally.standing(result)), count, _plain(result.title))
    return table


def _theorems(paper: Paper) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in ("Result", *paper.questions):
        table.add_column(heading, overflow="fold")
    for theorem in paper.theorems:
        answers = theorem.answers[: len(paper.questions)]
        table.add_row(_plain(theorem.name), *(_plain(str(answer)) for answer in answers))
    return table


@dataclass(frozen=True)
class _Packed:
    """Items side by side, with the lines broken between them."""

    items: Sequence[str]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        lines: list[str] = []
        for item in self.items:
            if lines and len(f"{lines[-1]}  {item}") <= options.max_width:
                lines[-1] += f"  {item}"
            else:
                lines.append(item)
        yield from map(_plain, lines)


def _places(paper: Paper) -> Iterator[RenderableType]:
    yield _indented(findings.total(paper.findings), "bold", 2)
    groups = findings.by_kind(paper.findings)
    width = max(len(findings.name_of(alike)) for alike in groups.values())
    for kind, alike in groups.items():
        name = findings.name_of(alike).capitalize().ljust(width)
        places = _Packed([f"[{finding.number}] {finding.place}" for finding in alike])
        yield _labelled([(name, places)], 2)
        if kind == "slip" and paper.survival:
            yield _indented(paper.survival, depth=4)


def _paper(paper: Paper, in_full: bool) -> Iterator[RenderableType]:
    if not (paper.publication or paper.theorems or paper.findings):
        return
    if paper.publication:
        yield _plain(paper.publication.title, "bold")
        if paper.publication.authors:
            yield _plain(f"by {paper.publication.authors}")
    if paper.theorems:
        yield _inset(_theorems(paper), 2)
    for remark in (remark for theorem in paper.theorems for remark in theorem.remarks):
        yield _indented(f"{remark.sentence} {remark.detail}" if in_full else remark.sentence, depth=2)
    if paper.findings:
        yield from _places(paper)
    yield ""


def _repair(finding: Finding, repair: Claim) -> Text:
    """A chain is given link by link, since its ends alone may say nothing."""
    steps = [finding.mended] if finding.mended else [step for step in repair.steps if not step.printed]
    lines = [*(step.text for step in steps[:-1]), wording.as_typed(steps[-1]) if steps else repair.statement]
    formulas = "\n  ".join(["", *lines]) if len(lines) > 1 else f" {lines[0]}"
    return Text.assemble(_status((finding.mended or repair).status), printable(f":{formulas}"))


def _account(finding: Finding) -> Iterator[tuple[str, Text]]:
    """The verdict comes after the statement that it is about, and before what was found."""
    yield "The paper says", _plain(finding.says)
    formulas = [*map(wording.as_typed, finding.refuted)] or [finding.claim.statement]
    stated = "\n".join(filter(None, [finding.words, *formulas]))
    yield "The paper says" if finding.is_the_papers else "Tested here", _plain(stated)
    verdict = Text.assemble(_status(finding.status), "." if finding.is_the_papers else ", as tested here.")
    for step in finding.refuted:
        verdict.append(printable(" ".join(["", wording.counterexample(step), step.reason]).rstrip()))
    yield "Verdict", verdict
    yield "Finding", _plain(finding.note)
    for repair in finding.repairs:
        yield "Repair", _repair(finding, repair)
    yield "In", _plain(f"{finding.result.path}:{(finding.printed or finding.claim).line}", "dim")


def _findings(paper: Paper) -> Iterator[RenderableType]:
    for finding in paper.findings:
        yield _plain(f"{finding.label}: {finding.place}", "bold")
        yield from (_labelled(_account(finding), 4), "")


def _headline(fault: Fault) -> Text:
    claim, step = fault.claim, fault.step
    where = f"{step.line}:{step.column}" if step else claim.line
    expected = step.expected if step else claim.expected
    return Text.assemble(
        printable(f"{fault.result.path}:{where}: {wording.subject(claim, step)} is "),
        _status(fault.status),
        "" if expected == "proved" else f", where the file expects {expected}",
    )


def _fault(fault: Fault) -> Iterator[RenderableType]:
    claim, step = fault.claim, fault.step
    yield _headline(fault)
    yield _indented(step.text if step else claim.statement, "bold")
    if step is None:
        lines = [claim.verdict.reason if claim.verdict is not None else ""]
    else:
        reading = f"read as {step.reading.formula}" if step.reading else wording.as_judged(step)
        lines = [reading, wording.counterexample(step), step.reason]
    yield from map(_indented, filter(None, lines))


def _faults(faults: Sequence[Fault], explained: int | None) -> Iterator[RenderableType]:
    """All in full, or else so many, and a line each for a few more."""
    if not faults:
        return
    yield Text("Not as stated", "bold")
    listed = faults if explained is None else faults[:FAULTS_NAMED]
    for number, fault in enumerate(listed):
        yield from _fault(fault) if explained is None or number < explained else [_headline(fault)]
    if len(faults) > len(listed):
        yield f"and {len(faults) - len(listed)} more"
    yield ""


def _step(step: Step) -> Iterator[RenderableType]:
    text = f"{step.text}  by {', '.join(step.hints)}" if step.hints else step.text
    if step.annotation.at:
        text += f"  @ {step.annotation.at}"
    line = Text.assemble(
        f"{step.line}: ", _status(step.status), " printed  " if step.printed else "  ", printable(text)
    )
    yield _inset(line, 4)
    if judged := wording.as_judged(step):
        yield _indented(judged, "dim", 8)
    yield _indented(wording.second_opinion(step.evidence), "dim", 8)


def _claim(claim: Claim) -> Iterator[RenderableType]:
    after = f" {wording.proviso(claim)}".rstrip() + (f"  @ {claim.place}" if claim.place else "")
    yield Text.assemble("  ", _plain(claim.name, "bold"), "  ", _status(claim.status), printable(after))
    if not any(step.reading for step in claim.steps):
        yield _indented(claim.statement)
    for step in claim.steps:
        yield from _step(step)


def _steps(report: Report) -> Iterator[RenderableType]:
    for result in report:
        yield _plain(f"{result.id}: {result.title}", "bold underline")
        for claim in result.claims:
            yield from _claim(claim)
        yield ""


def _readings(result: Result) -> Iterator[RenderableType]:
    """Each line of a .tex file, with what it was taken to say."""
    yield _plain(f"How {result.path} was read", "bold")
    for claim in result.claims:
        if not claim.steps:
            yield _indented(f"{claim.line}: {claim.statement}", depth=2)
        for step, reading in ((step, step.reading) for step in claim.steps if step.reading):
            status = _status(step.status) if reading.checked else Text("not checked", "yellow")
            yield _inset(Text.assemble(f"{step.line}: ", status, "  ", printable(step.text)), 2)
            if reading.formula:
                yield _indented(f"read as {reading.formula}", depth=6)
            if reading.hypotheses:
                yield _indented(f"given {', '.join(reading.hypotheses)}", depth=6)
            if not reading.checked:
                yield _indented(step.reason.removeprefix("not checked: "), depth=6)
    yield ""


def _grounds(result: Result) -> Iterator[RenderableType]:
    if result.supports:
        yield _plain(f"{result.id} rests on")
        for kind in wording.GROUNDS:
            if items := wording.grounds(result, kind):
                yield _indented(f"{'hypotheses' if kind == 'hypothesis' else kind}: {', '.join(items)}")
        yield ""


def _parts(report: Report, grounds: bool = False, explained: int | None = None) -> Iterator[RenderableType]:
    """In full, or else the short form that explains so many faults."""
    papers, in_full = overview.papers(report), explained is None
    for result in report:
        if in_full and any(step.reading for step in result.steps):
            yield from _readings(result)
    for paper in papers:
        yield from _paper(paper, in_full)
        if in_full:
            yield from _findings(paper)
    if in_full or len(report.results) <= FILES_LISTED or not any(paper.theorems for paper in papers):
        yield from (_files(result for paper in papers for result in paper.results), "")
    if grounds:
        for result in report:
            yield from _grounds(result)
    yield from _faults([fault for fault in overview.faults(report) if fault.was_checked], explained)
    yield from filter(None, (tally.totals(report), tally.confirmed(report)))
    if not in_full:
        yield Text("For more, add --details, --steps or --html FILE.", "dim")


def _lines(parts: Iterable[RenderableType]) -> list[str]:
    console = Console(highlight=False, markup=False, emoji=False)
    console.width = console.width if console.is_terminal else 120
    with console.capture() as captured:
        for part in parts:
            console.print(part)
    return [line.rstrip() for line in captured.get().rstrip().split("\n")]


def show(report: Report, details: bool = False, steps: bool = False, grounds: bool = False) -> None:
    """With `grounds`, the details include what each result rests on; `steps` adds that and every step."""
    lines = _lines([*(_steps(report) if steps else ()), *_parts(report, grounds or steps)])
    explained = max(1, min(FAULTS_NAMED, len(overview.faults(report))))
    while len(lines) > SCREEN and explained and not (details or steps):
        lines, explained = _lines(_parts(report, explained=explained)), explained - 1
    print("\n".join(lines))
