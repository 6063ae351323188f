"""Markdown cut into prose and the statements of its `chain` blocks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from markdown_it import MarkdownIt

from knnproof.derivation.tokens import Place
from knnproof.errors import suggestion

KEYWORDS = (
    *("use", "real", "integer", "point", "predicate", "source", "index", "let", "assume", "asymptotic"),
    *("condition", "cite", "claim", "refute", "informal", "theorem", "fact", "model", "result", "examples"),
)
_STATEMENT = re.compile(rf"({'|'.join(KEYWORDS)})(?=\s+[^\s*/^<>=+]|\s*:|$)", re.IGNORECASE)
_LINK = re.compile(r"[<>=≤≥⩽⩾≦≧]|printed\b|note:", re.IGNORECASE)


@dataclass
class Segment:
    place: Place
    text: str


@dataclass
class Written:
    """One statement: its keyword, the rest of its head, and the rows of its chain or model."""

    keyword: str
    head: Segment
    rows: list[Segment]
    text: str


def in_words(statement: Written) -> bool:
    """Whether a statement is prose: an informal one, or a citation in quotation marks."""
    quoted = statement.head.text.partition(":")[2].lstrip().startswith(('"', "“"))
    return statement.keyword == "informal" or (statement.keyword == "cite" and quoted)


def _statements(block: str, file: str, first_line: int, margins: list[str]) -> Iterator[Written]:
    current: Written | None = None
    for offset, row in enumerate(block.split("\n")):
        is_note = row.lstrip().lower().startswith("note:")
        code = row if is_note else row.partition("#")[0].rstrip()
        text = code.lstrip()
        if not text:
            continue
        column = margins[offset].find(text[0]) + 1
        place = Place(file, first_line + offset, column)
        last = (current.rows or [current.head])[-1] if current else None
        is_prose = bool(current and last and (in_words(current) or last.text.lower().startswith("note:")))
        inside = bool(
            last and not is_prose and sum(map(last.text.count, "([{")) > sum(map(last.text.count, ")]}"))
        )
        keyword = _STATEMENT.match(text)
        in_model = current is not None and current.keyword == "model"
        if keyword and not (code[0].isspace() and (inside or is_prose or (in_model and keyword[1] == "let"))):
            if current:
                yield current
            head = Segment(Place(file, place.line, column + keyword.end()), text[keyword.end() :])
            current = Written(keyword[1].lower(), head, [], code)
            continue
        if current is None or last is None or not (code[0].isspace() or inside or _LINK.match(text)):
            word = text.split()[0]
            raise place.error(f"a statement cannot start with '{word}'{suggestion(word, KEYWORDS)}")
        current.text += f"\n{code}"
        if not inside and (in_model or _LINK.match(text)):
            current.rows.append(Segment(place, text))
        else:
            gap = first_line + offset - (last.place.line or 0) - last.text.count("\n")
            last.text += "\n" * gap + " " * (column - 1) + text
    if current:
        yield current


def parts(text: str, file: str) -> tuple[str, list[str | Written]]:
    """The first heading, and the stretches of prose and the statements in their order."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")
    rows, title, done = text.split("\n"), "", 0
    found: list[str | Written] = []
    tokens = MarkdownIt().disable("inline").parse(text)
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and not title:
            title = tokens[index + 1].content
        if token.type == "fence" and token.info.lower().split()[:1] == ["chain"] and token.map:
            start, stop = token.map
            found += [
                "\n".join(rows[done:start]),
                *_statements(token.content, file, start + 2, rows[start + 1 : stop + 1]),
            ]
            done = stop
        elif (
            token.type in ("code_block", "html_block")
            and token.map
            and re.search(r"(```|~~~)\s*chain", token.content)
        ):
            cause = "this chain block is indented or inside HTML, where Markdown takes it for plain text"
            if not token.content.lstrip().startswith("<!--"):
                raise Place(file, token.map[0] + 1).error(cause)
    found.append("\n".join(rows[done:]))
    return title, [part for part in found if not isinstance(part, str) or part.strip()]
