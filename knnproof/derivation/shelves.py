"""Reading the trusted library. Nothing else makes an `Axiom`."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from knnproof.derivation.document import TRUSTED, Document
from knnproof.derivation.reader import read_document
from knnproof.kernel.axioms import Axiom

FOLDER = Path(__file__).resolve().parent.parent / "library"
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


@cache
def axioms(whole: bool = False) -> Mapping[str, Axiom]:
    """The statements that every proof may use, or those of the whole library."""
    entries = (entry for name in (names() if whole else PRELUDE) for entry in shelf(name).entries)
    return {entry.id: Axiom(entry.statement, entry.standing) for entry in entries if entry.role in TRUSTED}
