"""The text of a `chain` block, cut into statements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from knnproof.derivation.tokens import RESERVED, Place
from knnproof.errors import suggestion

KEYWORDS = (
    *("use", "real", "integer", "point", "predicate", "source", "index", "let", "assume", "asymptotic"),
    *("condition", "cite", "claim", "refute", "informal", "theorem", "fact", "model", "result", "examples"),
)
#: The head of a claim, up to its colon.
CLAIM = re.compile(r"(claim|refute)(\s+[\w'.-]+\s*(\(.*\))?(\s+if\b[^:]*)?)?\s*:", re.IGNORECASE)
_LABEL = re.compile(r"\w+\s+[\w'.-]+(\(.*\))?:")
_COMPARES = re.compile(r"[<>=≤≥⩽⩾≦≧≠]|\bin [\[(]")
_IN_WORDS = re.compile(r"informal\b|cite\b[^:]*:\s*[\"“]", re.IGNORECASE)
_STATEMENT = re.compile(rf"({'|'.join(KEYWORDS)})(?=\s+[^\s*/^<>=+]|\s*:|$)", re.IGNORECASE)
_LINK = re.compile(r"[<>=≤≥⩽⩾≦≧]|printed\b|note:", re.IGNORECASE)
_CARRIES_ON = re.compile(r"[-+*/!]|(if|by|with|and)\b")
_WORD_PAIRS = re.compile(r"\b(?=([^\W\d]\w*)\s+([^\W\d]\w*))")


@dataclass
class Segment:
    place: Place
    text: str

    @property
    def is_note(self) -> bool:
        return self.text.lower().startswith("note:")


@dataclass
class Written:
    """One statement: its keyword, the rest of its head, and the rows of its chain or model."""

    keyword: str
    head: Segment
    rows: list[Segment]
    text: str
    column: int

    @property
    def in_words(self) -> bool:
        """Whether it is prose: an informal statement, or a citation in quotation marks."""
        quoted = self.head.text.partition(":")[2].lstrip().startswith(('"', "“"))
        return self.keyword == "informal" or (self.keyword == "cite" and quoted)

    @property
    def last(self) -> Segment:
        return (self.rows or [self.head])[-1]

    def joined(self, rows: list[Segment]) -> str:
        """The head with these rows back in their places, for a statement that is no chain."""
        whole = Segment(self.head.place, self.head.text)
        for row in rows:
            _extend(whole, row)
        return whole.text


def _extend(segment: Segment, more: Segment) -> None:
    gap = (more.place.line or 0) - (segment.place.line or 0) - segment.text.count("\n")
    segment.text += "\n" * gap + " " * (more.place.column - 1) + more.text


def is_wordy(text: str) -> bool:
    """Whether this is a sentence. In a formula, two names never stand side by side."""
    grammar = {*RESERVED, "real", "integer", "point", "predicate", "source", "index"}
    return any(grammar.isdisjoint(pair) for pair in _WORD_PAIRS.findall(text))


def states_a_formula(text: str) -> bool:
    """Whether a line is a claim, or another statement that compares something, and no sentence."""
    if claim := CLAIM.match(text):
        return not is_wordy(text[claim.end() :])
    start = _STATEMENT.match(text)
    return bool(start and _COMPARES.search(text) and not is_wordy(text[start.end() :]))


def _starts_a_statement(row: Segment, indented: bool, current: Written | None) -> bool:
    keyword = _STATEMENT.match(row.text)
    if keyword is None or current is None or not indented:
        return keyword is not None
    if _is_prose(current):
        return row.place.column <= current.column
    return not _in_brackets(current) and (current.keyword, keyword[1]) != ("model", "let")


def _is_prose(current: Written) -> bool:
    return current.in_words or current.last.is_note


def _in_brackets(current: Written) -> bool:
    text = current.last.text
    return not _is_prose(current) and sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))


def _may_be_no_prose(row: Segment, prose: Segment) -> bool:
    if states_a_formula(row.text):
        return True
    if not prose.is_note or row.place.column > prose.place.column:
        return False
    label = _LABEL.match(row.text)  # A claim with its keyword misspelt.
    rest = row.text[label.end() :] if label else row.text
    return bool(_CARRIES_ON.match(rest) or _COMPARES.search(rest)) and not is_wordy(rest)


def _without_comment(line: str, current: Written | None) -> str:
    """Among words, the # of `Theorem #2` starts none."""
    text = line.lstrip()
    if text.lower().startswith("note:"):
        return line
    carries_on = current is not None and _is_prose(current) and text != line and not _STATEMENT.match(text)
    return re.split(r"^\s*#|#(?!\w)" if _IN_WORDS.match(text) or carries_on else "#", line)[0].rstrip()


def _continue(current: Written, row: Segment) -> None:
    last = current.last
    if not _in_brackets(current) and (current.keyword == "model" or _LINK.match(row.text)):
        current.rows.append(row)
        return
    if _is_prose(current) and _may_be_no_prose(row, last):
        what = "note" if last.is_note else "sentence"
        raise row.place.error(
            f"it is unclear whether this line is part of the {what} above; "
            "if so, wrap the words differently, and if not, move it or indent it like the other statements"
        )
    _extend(last, row)


def statements(block: str, file: str, first_line: int, margins: list[str]) -> Iterator[Written]:
    """`margins` are the block's lines as the file has them, with any indentation or `>` before them."""
    current: Written | None = None
    for offset, line in enumerate(block.split("\n")):
        code = _without_comment(line, current)
        text = code.lstrip()
        if not text:
            continue
        column = max(margins[offset].find(text), 0) + 1
        row, indented = Segment(Place(file, first_line + offset, column), text), code[0].isspace()
        if _starts_a_statement(row, indented, current) and (keyword := _STATEMENT.match(text)):
            if current:
                yield current
            head = Segment(Place(file, row.place.line, column + keyword.end()), text[keyword.end() :])
            current = Written(keyword[1].lower(), head, [], code, column)
        elif current and (indented or _in_brackets(current) or _LINK.match(text)):
            current.text += f"\n{code}"
            _continue(current, row)
        else:
            word = text.split()[0]
            raise row.place.error(f"a statement cannot start with '{word}'{suggestion(word, KEYWORDS)}")
    if current:
        yield current
