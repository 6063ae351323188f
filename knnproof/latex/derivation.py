"""The lines of a .tex file as a derivation file, in which hints and probability can be added."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from knnproof.errors import printable
from knnproof.kernel import terms as t
from knnproof.latex.paper_lines import Paper, PaperLine


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _statement(line: PaperLine, reals: set[str]) -> Iterator[str]:
    """The user's own text goes only into notes, which are never read as statements or as Markdown."""
    if line.kind == "definition":
        yield f"# Line {line.place.line} defines {line.reading}. The claims have that put in."
        return
    if line.kind == "claim" and not line.unknowns:
        local = sorted(f"integer {x}" for x in line.variables if x.op == "int" and x.name in reals)
        parameters = f"({', '.join(local)})" if local else ""
        condition = f"  if {t.all_of(*line.hypotheses)}" if line.hypotheses else ""
        yield f"claim {line.name}{parameters}: {line.formula}{condition}"
    else:
        yield f"informal {line.name}: this line was not checked"
    remarks = (f"the paper may also assume {quote}" for quote in line.remarks)
    notes = (line.text, line.reason, line.doubt, *remarks)
    yield from (f"  note: {_one_line(note)}" for note in notes if note)


def as_derivation(paper: Paper) -> str:
    variables = {variable for line in paper.lines if not line.unknowns for variable in line.variables}
    reals = {variable.name for variable in variables if variable.op == "var"}
    sorts = {"real": reals, "integer": {variable.name for variable in variables} - reals}
    title = re.sub(r"([^\w .-]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", _one_line(Path(paper.path).name))
    rows = [
        f"# The displays of {title}",
        "",
        "Each statement is named after its line in that file.",
        "",
        "```chain",
    ]
    rows += [f"{sort} {name}" for sort, names in sorts.items() for name in sorted(names)]
    for line in paper.lines:
        rows += ["", *_statement(line, reals)]
    return "\n".join([*rows, "```", ""])
