"""Checked files as a Jupyter notebook.

A file's words reach a code cell only as string literals and one-letter names. The stored outputs come from
the calls that the cells spell out, so writing a notebook needs no kernel.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import groupby, product
from math import inf
from pathlib import Path
from typing import Any

from knnproof.checking.results import Claim, Step
from knnproof.derivation.sympy_out import is_tame
from knnproof.errors import InputError
from knnproof.report import summary
from knnproof.report.explorer import Explorer, Shown, is_shipped
from knnproof.report.outline import Chain, Code, Equation, Part, Prose
from knnproof.report.prose import as_markdown, code_block, escaped
from knnproof.report.report_markdown import formulas, paragraphs, status
from knnproof.report.workings.choosing import Worked, workings

#: The tag of a cell whose output is SymPy's own printing.
SYMPY_TAG = "sympy"
_RIGHT_SIDE = re.compile(r"(?:^\s*|:[^<>=]*?\s)(<=?|>=?|==?)\s(?P<side>.*?)(?=\s(?:by|if|with)\s|[#@]|$)")
_LATEX_RIGHT_SIDE = re.compile(r"(?:\\[lg]eq?(?:slant)?\b|[<>=])(?P<side>.*?)(?=\\label|\\tag|%|$)")
#: The constants to change, by preference: a summand's coefficient, any coefficient, any whole number.
_CONSTANTS = (r"(?:^\s*|[+] )\d+(?=\*| ?[A-Za-z(\\])", r"(?<![\w./^])\d+(?=\*)", r"(?<![\w.])\d+(?![\w.])")
_GUIDE = (
    "Each cell checks or shows part of the derivation. A line's number is its place in the file. "
    "Its *slack* is the least room that mpmath found between its sides, with their ratio in "
    "brackets; it sets no verdict. Nor do the cells in which SymPy works on a line, "
    "which are there to be edited."
)


@dataclass(frozen=True)
class _Call:
    """A code cell, and the same call in this process."""

    source: str
    run: Callable[[], Shown | Explorer]
    tags: tuple[str, ...] = ()


def _tightened(text: str, step: Step, pattern: str) -> str | None:
    """A line with one constant of its right side halved, or doubled in a lower bound."""
    side = (_LATEX_RIGHT_SIDE if step.reading else _RIGHT_SIDE).search(text)
    found = re.search(pattern, side["side"]) if side else None
    if side is None or found is None or len(found[0]) > 20:
        return None
    digits, end = found[0].lstrip("+ \t"), side.start("side") + found.end()
    value = int(digits) * (2 if step.verdict.claim.op[0] == ">" else Fraction(1, 2)) or 1
    return text[: end - len(digits)] + (str(value) if value.denominator == 1 else f"({value})") + text[end:]


def _room(step: Step) -> float:
    """Halving a side breaks a step whose factor is below 2, and any equation."""
    return 2 if step.verdict.claim.op == "==" else round(summary.factor(step) or inf, 2)


def _edit(explorer: Explorer) -> tuple[int, str] | None:
    """A line to rewrite: by preference a coefficient of the inequality that has the least to spare."""
    lines, own = explorer.lines(), explorer.result.document
    places = {line.place.line for entry in (own.entries if own else ()) for line in entry.lines}
    steps = [step for step in explorer.result.steps if step.line in places or step.reading]
    steps = [step for step in steps if 0 < step.line <= len(lines)]
    proved = sorted((step for step in steps if step.status == "proved"), key=_room)
    for choice, pattern in product(([s for s in proved if _room(s) <= 2], proved), _CONSTANTS):
        for step in choice:
            if text := _tightened(lines[step.line - 1], step, pattern):
                return step.line, text
    return (steps[0].line, lines[steps[0].line - 1]) if steps else None


def _text(parts: list[Part], title: str, lower_by: int) -> Iterator[str]:
    for _, group in groupby(parts, type):
        alike = list(group)
        yield formulas(part for part in alike if isinstance(part, Equation))
        yield from (code_block(part.text) for part in alike if isinstance(part, Code))
        yield from (as_markdown(part.markdown, title, lower_by) for part in alike if isinstance(part, Prose))


def _which_line(step: Step, claim: Claim) -> str:
    """A place in the paper gets no status from a formula that only tests or replaces what stands there."""
    place = f", at {escaped(step.place)}," if step.place else ""
    if step.printed:
        return f"The printed version on line {step.line}{place}"
    if step.status == "refuted" or claim.annotation.kind or claim.annotation.replaces:
        return f"The formula on line {step.line}"
    return f"Line {step.line}{place}"


def _working(worked: Worked, claim: Claim) -> Iterator[str | _Call]:
    step, working = worked.step, worked.working
    yield f"**{working.title}.** {_which_line(step, claim)} is {status(step.status)}. {working.words}"
    yield _Call(working.source, lambda: worked.shown, (SYMPY_TAG,))


def _derivation(explorer: Explorer, name: str, folder: Path, lower_by: int) -> Iterator[str | _Call]:
    result, outline = explorer.result, explorer.outline
    address = result.id if is_shipped(result) else Path(os.path.relpath(explorer.path, folder)).as_posix()
    yield f"{'#' * (1 + lower_by)} {escaped(result.title)}"
    options = {"given": explorer.given, "integers": explorer.integers}
    arguments = [repr(address), *(f"{option}={texts!r}" for option, texts in options.items() if texts)]
    yield _Call(f"{name} = knnproof.explore({', '.join(arguments)})\n{name}", lambda: explorer)
    for heading, items in (("The file assumes", outline.hypotheses), ("From other files", outline.borrowed)):
        if items:
            yield paragraphs(f"{heading}:", formulas(items))
    worked = workings(explorer, name)
    for are_chains, group in groupby(outline.parts, lambda part: isinstance(part, Chain)):
        parts = list(group)
        yield from () if are_chains else _text(parts, result.title, lower_by)
        for claim in (part.claim for part in parts if isinstance(part, Chain)):
            yield _Call(f"{name}.claim({claim.name!r})", partial(explorer.claim, claim.name))
            for each in worked:
                if any(each.step is step for step in claim.steps):
                    yield from _working(each, claim)
    yield f"{'#' * (2 + lower_by)} Plots"
    yield _Call(f"{name}.plots()", explorer.plots)


def _as_sympy(step: Step) -> Shown:
    relation = step.as_sympy()
    return Shown({"text/latex": relation._repr_latex_(), "text/plain": str(relation)})


def _experiments(explorers: dict[str, Explorer]) -> Iterator[str | _Call]:
    for name, explorer in explorers.items():
        if edit := _edit(explorer):
            line, text = edit[0], " ".join(edit[1].split())
            yield "## Change a constant"
            yield f"The next cell checks *{escaped(explorer.result.title)}* again with one line rewritten."
            yield "Edit the line, or name another, and run it. The file stays as it is."
            yield _Call(f"{name}.changed(line={line}, to={text!r})", partial(explorer.changed, line, text))
            step = explorer.step(line)
            if step.status in ("proved", "cited", "refuted") and is_tame(step.verdict.claim):
                yield "Any step is also a SymPy relation to work with."
                yield _Call(f"{name}.step({line}).as_sympy()", partial(_as_sympy, step), (SYMPY_TAG,))
            return


def _items(files: Sequence[Explorer], folder: Path, title: str) -> Iterator[str | _Call]:
    several = len(files) > 1
    explorers = {f"proof_{n}" if several else "proof": explorer for n, explorer in enumerate(files, 1)}
    if several:
        yield f"# {escaped(title)}"
    for name, explorer in explorers.items():
        items = _derivation(explorer, name, folder, int(several))
        if name in ("proof", "proof_1"):
            heading, first = next(items), next(items)
            assert isinstance(first, _Call)
            yield from (_GUIDE, heading) if several else (heading, _GUIDE)
            yield _Call(f"import sympy as sp\n\nimport knnproof\n\n{first.source}", first.run)
        yield from items
    yield from _experiments(explorers)


def _code_cell(call: _Call, count: int, with_output: bool) -> dict[str, Any]:
    metadata = {"tags": list(call.tags)} if call.tags else {}
    cell = {"cell_type": "code", "source": call.source, "metadata": metadata}
    # A rewritten line may be unreadable. Its cell is then left for the reader to run.
    with suppress(InputError):
        if with_output:
            output = {"output_type": "execute_result", "data": call.run()._repr_mimebundle_(), "metadata": {}}
            return cell | {"execution_count": count, "outputs": [output | {"execution_count": count}]}
    return cell | {"execution_count": None, "outputs": []}


def notebook(
    files: Sequence[Explorer], folder: Path, title: str = "Derivations", outputs: bool = True
) -> Any:
    """For a file in `folder`, from which its cells find the derivations. `title` heads one of several."""
    import nbformat

    cells: list[dict[str, Any]] = []
    count = 0
    for is_text, group in groupby(filter(None, _items(files, folder, title)), lambda i: isinstance(i, str)):
        items = list(group)
        if is_text:
            cells.append({"cell_type": "markdown", "source": paragraphs(*map(str, items)), "metadata": {}})
        for call in (item for item in items if isinstance(item, _Call)):
            count += 1
            cells.append(_code_cell(call, count, outputs))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    numbered = [cell | {"id": f"cell-{number}"} for number, cell in enumerate(cells, 1)]
    content = {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": numbered}
    return nbformat.from_dict(content)  # type: ignore[no-untyped-call]


def as_text(book: Any) -> str:
    import nbformat

    return str(nbformat.writes(book)) + "\n"  # type: ignore[no-untyped-call]
