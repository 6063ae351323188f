"""The statements that a page names and that none of its articles states, by the file that has them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from knnproof.derivation.document import TRUSTED, Document, Entry
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.report.articles import Article
from knnproof.report.boxes import Box
from knnproof.report.glossary import Gloss, Glossary, without_tables
from knnproof.report.grounds import files_behind
from knnproof.report.model_boxes import TypesetModel, typeset_meaning
from knnproof.report.outline import Prose
from knnproof.report.phrasing import Phrasing


@dataclass(frozen=True)
class Stated:
    """One in words has no `formula`."""

    entry: Entry
    formula: Box | None


@dataclass(frozen=True)
class Excerpt:
    """Some statements of a file. A shelf of the library adds its prose, which gives their sources."""

    title: str
    is_trusted: bool
    parts: tuple[Prose | Stated, ...]
    glossary: Sequence[Gloss]
    meaning: TypesetModel | None


def _chosen(document: Document, wanted: Collection[str]) -> Iterator[str | Entry]:
    """The wanted entries; in the library, with the introduction and the prose that stands before each."""
    waiting = ""
    for number, part in enumerate(document.parts):
        if isinstance(part, str) and document.scope.trusted:
            waiting = part
        is_wanted = isinstance(part, Entry) and part.id in wanted
        if waiting and (number == 0 or is_wanted):
            yield waiting
            waiting = ""
        if isinstance(part, Entry) and is_wanted:
            yield part


def _excerpt(document: Document, wanted: Collection[str]) -> Excerpt:
    phrasing, terms = Phrasing(document), list[Term]()
    parts: list[Prose | Stated] = []
    for part in _chosen(document, wanted):
        if isinstance(part, str):
            parts.append(Prose(without_tables(part)))
        elif part.body is t.TRUE:
            parts.append(Stated(part, None))
        else:
            statement = phrasing.of(part).statement
            terms += statement.terms
            parts.append(Stated(part, statement.box))
    is_trusted = any(entry.role in TRUSTED for entry in document.entries)
    meaning = typeset_meaning(document) if is_trusted and document.meaning.values else None
    glossary = Glossary(phrasing).of(terms)
    return Excerpt(document.title or document.id, is_trusted, tuple(parts), glossary, meaning)


def appendix(articles: Sequence[Article]) -> list[Excerpt]:
    """The library comes last."""
    shown = {entry.id for article in articles for entry in article.outline.entries}
    wanted = {entry.id for article in articles for entry in article.named} - shown
    files = {file.id: file for article in articles for file in files_behind(article.result)}
    having = [file for file in files.values() if any(entry.id in wanted for entry in file.entries)]
    return sorted((_excerpt(file, wanted) for file in having), key=lambda excerpt: excerpt.is_trusted)
