"""A checked file to look through in a notebook."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from knnproof.checking.cache import Cache
from knnproof.checking.documents import check_documents
from knnproof.checking.papers import as_list, check_paper
from knnproof.checking.results import Result, Step
from knnproof.derivation.loading import MAX_BYTES, SHIPPED, Loader, is_paper
from knnproof.errors import InputError, printable, suggestion
from knnproof.files import read_text
from knnproof.latex.paper import read_paper
from knnproof.locking import exclusively
from knnproof.report import pictures, tally, wording
from knnproof.report import report_markdown as markdown
from knnproof.report.outline import outline
from knnproof.report.prose import code_block, escaped, table

MAX_PICTURED = 6


@dataclass(frozen=True, repr=False)
class Shown:
    """Something for Jupyter to display. Elsewhere it prints as its plain text."""

    data: dict[str, str]

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return dict(self.data)

    def __repr__(self) -> str:
        return self.data["text/plain"]


def _shown(rich: str, plain: str) -> Shown:
    return Shown({"text/markdown": rich, "text/plain": printable(plain)})


def is_shipped(result: Result) -> bool:
    return result.path == f"derivations/{result.id}.md" and (SHIPPED / f"{result.id}.md").is_file()


class Explorer:
    """`result` is what `check` gives for the file at `path`, with these options if it is a .tex file."""

    def __init__(self, result: Result, given: Sequence[str] = (), integers: Sequence[str] = ()) -> None:
        self.given, self.integers = (
            as_list(texts) if is_paper(result.path) else [] for texts in (given, integers)
        )
        self.result, self.outline = result, outline(result)
        self.path = SHIPPED / f"{result.id}.md" if is_shipped(result) else Path(result.path).resolve()

    def __repr__(self) -> str:
        return printable(f"{self.result.id}: {tally.standing(self.result)}")

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, str]:
        return _shown(markdown.of_outline(self.outline), repr(self)).data

    def claim(self, name: str) -> Shown:
        """A claim's chain, with each step's verdict, slack and SymPy relation."""
        chains = {chain.claim.name: chain for chain in reversed(self.outline.chains)}
        if name not in chains:
            raise InputError(f"there is no claim {name}{suggestion(str(name), chains)}", self.result.path)
        return _shown(markdown.of_chain(chains[name]), f"{name}: {chains[name].claim.status}")

    def step(self, line: int) -> Step:
        """The step that starts on this line of the file."""
        steps = {step.line: step for step in reversed(self.result.steps)}
        if line not in steps:
            known = ", ".join(map(str, sorted(steps))) or "none"
            raise InputError(
                f"no step starts on line {line}; those that have one are {known}", self.result.path
            )
        return steps[line]

    def panels(self) -> list[pictures.Panel]:
        panels = pictures.of_conclusions(self.outline) + pictures.of_losses(self.outline)
        for step in [step for step in self.result.steps if step.verdict.witness is not None][:MAX_PICTURED]:
            panels += pictures.of_counterexample(self.result, step)
        return panels

    def plots(self) -> Shown:
        """Bound against truth, the factors that the steps give away, and the counterexamples."""
        panels = self.panels()
        if not panels:
            return Shown({"text/plain": "This file has no bound, loss or counterexample to draw."})
        captions = printable("; ".join(panel.caption for panel in panels))
        return Shown({"image/png": b64encode(pictures.png(panels)).decode(), "text/plain": captions})

    def lines(self) -> list[str]:
        return read_text(self.path, MAX_BYTES).split("\n")

    def changed(self, line: int, to: str) -> Shown:
        """What comes out differently with one line of the file rewritten. The file itself is not touched."""
        lines = self.lines()
        if not isinstance(line, int) or not 1 <= line <= len(lines):
            raise InputError(f"line must be a number from 1 to {len(lines)}, not {line!r}", self.result.path)
        if not isinstance(to, str) or len(to.strip().splitlines()) > 1:
            raise InputError("`to` must be one line of text", self.result.path, line)
        old = lines[line - 1].strip()
        lines[line - 1] = lines[line - 1].replace(old, to.strip(), 1)
        after = self._checked("\n".join(lines))
        edit = code_block(f"- {' '.join(old.split())}\n+ {' '.join(to.split())}", "diff")
        verdict = f"The file as it is: {markdown.standing(self.result)}. Changed: {markdown.standing(after)}."
        rich = markdown.paragraphs(edit, self._differences(after), verdict)
        return _shown(rich, f"{tally.standing(self.result)} before, {tally.standing(after)} after")

    @exclusively()
    def _checked(self, text: str) -> Result:
        """Only the lines that the edit reaches are searched again. All are judged again."""
        known = Cache(self.result.found)
        if is_paper(self.path):
            return check_paper(
                read_paper(text, self.result.path, self.given, self.integers), self.result.id, known
            )
        return check_documents([Loader().load(self.path, text)], known).results[0]

    def _differences(self, after: Result) -> str:
        before = {(step.claim, step.line): step.status for step in self.result.steps}
        rows = [
            [str(step.line), escaped(wording.subject(claim, step)), markdown.status(step.status)]
            + [escaped(wording.counterexample(step) or step.reason[:200])]
            for claim in after.claims
            for step in claim.steps
            if before.get((step.claim, step.line)) != step.status
        ]
        return table(["Line", "Statement", "Now", "Why"], rows) if rows else "No line's verdict changes."
