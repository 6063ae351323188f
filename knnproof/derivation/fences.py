"""Markdown cut into prose and `chain` blocks. What looks like a claim or a block is read or refused."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from markdown_it import MarkdownIt
from markdown_it.token import Token as MarkdownToken

from knnproof.derivation.blocks import CLAIM, Written, is_wordy, statements, states_a_formula
from knnproof.derivation.tokens import Place

#: Of a line outside the blocks. No statement has a longer head, and the patterns are slow on a huge line.
MAX_LOOKED_AT = 1_000
_FIRST_WORD = re.compile(r"[\s{.:]*(\w*)[}:,;]*(.*)")
_OPENER = re.compile(r"(?:`{2,}|~{2,}|'{3}|\"{3}|´{3}|:{3})[\s{.]*chain\b(?!\s*`)", re.IGNORECASE)
#: What may stand before the text of a line: the marks of quotations and lists, and HTML tags.
_MARGIN = re.compile(r"(?:[\s>*+-]|\d+[.)]|<\w+[^<>]*>)*")
_LINK = re.compile(r"\s*(<=|>=|[=<≤≥])\s")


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
        is_first = number == 0 or unread[number - 1] == "chain" or not rows[number - 1].strip(" \t`~")
        if unread[number] not in ("chain", "comment"):
            _refuse_unread(row[:MAX_LOOKED_AT], unread[number], is_first, Place(file, number + 1))
    found.append("\n".join(rows[done:]))
    return title, [part for part in found if not isinstance(part, str) or part.strip()]


def _kind(token: MarkdownToken, file: str) -> str:
    """One of chain, comment, code (in a named language), and plain."""
    if token.type != "fence":
        content = token.content.strip()
        is_comment = content.rfind("<!--") == 0 and content.endswith("-->")
        return "comment" if is_comment else "plain"
    label = _FIRST_WORD.match(token.info.lower())
    assert label and token.map
    place = Place(file, token.map[0] + 1)
    if label[1] == "chain":
        if CLAIM.match(label[2].strip()) or states_a_formula(label[2].strip()):
            raise place.error("a statement cannot stand on the line that opens its block")
        return "chain"
    if label[1] != "plain" and SequenceMatcher(None, label[1], "chain").ratio() >= 0.8:
        raise place.error(f"a block marked {label[1]} is not checked; did you mean chain?")
    return "code" if label[1] else "plain"


def _refuse_unread(row: str, kind: str, is_first: bool, place: Place) -> None:
    """`is_first` says that the row starts its paragraph or block."""
    margin = _MARGIN.match(row)
    text, opener = row[margin.end() if margin else 0 :], _OPENER.search(row)
    if _OPENER.match(text) or (opener and CLAIM.match(row[opener.end() :].lstrip())):
        raise place.error(
            "Markdown takes this chain block for plain text: it is indented, lacks its three backticks, "
            "or stands in a paragraph, inside HTML, or inside a block that was not closed"
        )
    is_claim = bool(CLAIM.match(text))
    if kind == "prose":  # A sentence may well start with "Claim A:", or be wrapped before "assume x > 0".
        is_lost = (
            text[:1].islower()
            and states_a_formula(text)
            and (is_claim or (is_first and text.startswith("assume")))
        )
    elif kind == "code":
        is_lost = is_claim or (text.startswith("assume") and states_a_formula(text))
    else:
        is_lost = (
            is_claim or states_a_formula(text) or bool(is_first and _LINK.match(row) and not is_wordy(row))
        )
    if is_lost:
        raise place.error(
            "this statement stands outside a ```chain block, where it would not be read; "
            "move it into one, or put # before it"
        )
