"""The trusted statements: textbook theorems, kept as derivation files beside this module."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from knnproof.derivation.document import Document
from knnproof.derivation.reader import read_document

FOLDER = Path(__file__).parent
#: These are in scope in every derivation. The others are asked for with `use`.
PRELUDE = ("functions", "calculus", "series", "probability")


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.md"))


@cache
def shelf(name: str) -> Document:
    text = (FOLDER / f"{name}.md").read_text(encoding="utf-8")
    before = [] if name in PRELUDE else prelude()
    return read_document(text, name, f"{name}.md", lambda other, _: shelf(other), before, trusted=True)


def prelude() -> list[Document]:
    return [shelf(name) for name in PRELUDE]
