"""Markdown cut into prose and `chain` blocks. What looks like a claim or a block is read or refused."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from markdown_it import MarkdownIt
from markdown_it.token import Token as MarkdownToken

from knnproof.derivation.blocks import CLAIM, Written, looks_like_a_statement, statements
from knnproof.derivation.tokens import Place

_FIRST_WORD = re.compile(r"[\s{.:]*(\w*)[}:,;]*(.*)")
_OPENER = re.compile(r"(?:`{2,}|~{2,}|'{3}|\"{3}|´{3}|:{3})[\s{.]*chain\b(?!\s*`)", re.IGNORECASE)
#: What may stand before the text of a line: the marks of quotations and lists, and HTML tags.
_MARGIN = re.compile(r"(?:[\s>*+-]|\d+[.)]|<\w+[^<>]*>)*")
_A_FORMULA_FOLLOWS = re.compile(r"[<>=≤≥⩽⩾≦≧≠]")
_HYPOTHESIS = re.compile(r"(assume|real|integer)\s", re.IGNORECASE)


def parts(text: str, file: str) -> tuple[str, list[str | Written]]:
    """The first heading, and the stretches of prose and the statements in their order."""
    text = re.sub(r"\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ")
    rows, title, done = text.split("\n"), "", 0
    found: list[str | Written] = []
    unread = dict.fromkeys(range(len(rows)), "prose")
    tokens = MarkdownIt().disable("inline").parse(text)
    for index, token in enumerate(tokens):
        if token.type == "heading_open" and not title:
            title = tokens[index + 1].content
        if token.map and token.type in ("fence", "code_block", "html_block"):
            (start, stop), kind = token.map, _kind(token, file)
            unread.update(dict.fromkeys(range(start, stop), kind))
            if kind == "chain":
                found.append("\n".join(rows[done:start]))
                found += statements(token.content, file, start + 2, rows[start + 1 : stop + 1])
                done = stop
    for number, row in enumerate(rows):
        _refuse_unread(row, unread[number], rows[number + 1 : number + 2], Place(file, number + 1))
    found.append("\n".join(rows[done:]))
    return title, [part for part in found if not isinstance(part, str) or part.strip()]


def _kind(token: MarkdownToken, file: str) -> str:
    """One of chain, comment, code (in a named language), and plain."""
    if token.type != "fence":
        content = token.content.strip()
        return "comment" if content.startswith("<!--") and content.endswith("-->") else "plain"
    label = _FIRST_WORD.match(token.info.lower())
    assert label and token.map
    place = Place(file, token.map[0] + 1)
    if label[1] == "chain":
        if looks_like_a_statement(label[2].strip()):
            raise place.error("a statement cannot stand on the line that opens its block")
        return "chain"
    if label[1] != "plain" and SequenceMatcher(None, label[1], "chain").ratio() >= 0.8:
        raise place.error(f"a block marked {label[1]} is not checked; did you mean chain?")
    return "code" if label[1] else "plain"


def _refuse_unread(row: str, kind: str, following: list[str], place: Place) -> None:
    if kind in ("chain", "comment"):
        return
    margin = _MARGIN.match(row)
    text = row[margin.end() if margin else 0 :]
    if _OPENER.match(text):
        raise place.error(
            "Markdown takes this chain block for plain text: it is indented, lacks its three backticks, "
            "or stands inside HTML or inside a block that was not closed"
        )
    # A paragraph may well start with "Claim A: the error is ...".
    is_claim = CLAIM.match(text) and (
        kind != "prose" or (text[0].islower() and _A_FORMULA_FOLLOWS.search(" ".join([text, *following])))
    )
    if is_claim or (kind == "plain" and _HYPOTHESIS.match(text) and looks_like_a_statement(text)):
        raise place.error(
            "this statement stands outside a ```chain block, where it would not be read; "
            "move it into one, or put # before it"
        )
