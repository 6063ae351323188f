"""The notebooks under derivations/notebooks/: which results each holds, and whether a saved one is stale."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from difflib import unified_diff
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from knnproof.checking.results import Result
from knnproof.report.notebook import SYMPY_TAG
from knnproof.report.report_markdown import SYMPY_HEADING

#: The titles of the notebooks that gather several files.
TITLES = {
    "scope-findings": "Scope findings: where the theorems apply and where they do not",
    "sharper-bounds": "Sharper bounds",
    "mimicking": "The mimicking paper",
}
_FOLDERS = ("knn-rates/", "mimicking/", "probability/")
_SYMPY_LISTING = re.compile(rf"\n\n```python\n{SYMPY_HEADING}\n.*?\n```", re.DOTALL)


def notebook_name(id: str) -> str:
    folder, _, name = id.rpartition("/")
    if folder != "knn-rates":
        return folder
    if name.endswith(("-sharp", "-numerical")):
        return "sharper-bounds"
    return name if re.fullmatch(r"lemma-.+|(theorem|proposition)-\d+", name) else "scope-findings"


def grouped(results: Iterable[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in (result for result in results if result.id.startswith(_FOLDERS)):
        groups.setdefault(notebook_name(result.id), []).append(result)
    return groups


def executed(book: Any, folder: Path) -> Any:
    """Run by a real kernel, and without the timings, versions and warnings that such a run leaves."""
    from nbclient import NotebookClient
    from traitlets.config import Config

    metadata = dict(book.metadata)
    with TemporaryDirectory() as private:
        sockets = {"transport": "ipc", "ip": f"{private}/kernel"} if os.name == "posix" else {}
        config, resources = Config({"KernelManager": sockets}), {"metadata": {"path": str(folder)}}
        NotebookClient(book, timeout=1800, record_timing=False, resources=resources, config=config).execute()
    book.metadata = metadata
    for cell in (cell for cell in book.cells if cell.cell_type == "code"):
        cell.outputs = [output for output in cell.outputs if output.output_type != "stream"]
    return book


def _substance(book: Any) -> Iterator[str]:
    """What a notebook says, less its plots' bytes and whatever SymPy prints."""
    for cell in book.cells:
        yield from f"[{cell.cell_type}]\n{cell.source}".split("\n")
        for output in cell.get("outputs", ()):
            for kind, content in sorted(output.get("data", {}).items()):
                yield f"[{output.output_type}: {kind}]"
                if kind.startswith("text/") and SYMPY_TAG not in cell.metadata.get("tags", ()):
                    yield from _SYMPY_LISTING.sub("", content).split("\n")


def differences(saved: Any, fresh: Any) -> list[str]:
    """The lines of a diff, and none if the saved notebook is up to date."""
    return list(unified_diff([*_substance(saved)], [*_substance(fresh)], "saved", "fresh", lineterm="", n=0))
