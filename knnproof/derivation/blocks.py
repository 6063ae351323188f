"""The text of a `chain` block, cut into statements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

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
_PAPER = re.compile(r"(paper)(?=\s|$)", re.IGNORECASE)
_ANNOTATION = re.compile(r"(slip|false|limit|says|repair|shares|replaces):", re.IGNORECASE)
_WORD_PAIRS = re.compile(r"\b(?=([^\W\d]\w*)\s+([^\W\d]\w*))")


@dataclass
class Segment:
    place: Place
    text: str
    #: The place in the paper, which follows an @.
    at: str = ""
    #: The word that opens an annotation, such as `slip`.
    label: str = ""

    @property
    def is_note(self) -> bool:
        return self.text.lower().startswith("note:")

    @property
    def is_words(self) -> bool:
        return self.is_note or bool(self.label)

    @property
    def words(self) -> str:
        """Those of a note or an annotation."""
        return " ".join(self.text.partition(":")[2].split())


@dataclass
class Written:
    """One statement: its keyword, the rest of its head, and the rows of its chain or model."""

    keyword: str
    head: Segment
    rows: list[Segment]
    text: str
    column: int
    #: Lines of a note that may have been meant as annotations.
    doubtful: list[Segment] = field(default_factory=list)

    @property
    def in_words(self) -> bool:
        """Whether it is prose: an informal statement, a paper's title, or a citation in quotation marks."""
        quoted = self.head.text.partition(":")[2].lstrip().startswith(('"', "“"))
        return self.keyword in ("informal", "paper") or (self.keyword == "cite" and quoted)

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
    if segment.at and more.at:
        raise more.place.error(f"this already has the place {segment.at}")
    segment.at = segment.at or more.at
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


def _keyword(row: Segment, indented: bool, current: Written | None) -> re.Match[str] | None:
    """`paper` is one only where it can be neither a name nor a word of a note."""
    if _starts_a_statement(row, indented, current):
        return _STATEMENT.match(row.text)
    if current is None or not (indented or _in_brackets(current)):
        return _PAPER.match(row.text)
    return None


def has_a_name(text: str) -> bool:
    """Whether a colon stands outside all brackets, as in `margin(t): ...` and not in `forall(t: ...)`."""
    colons = (found.start() for found in re.finditer(":", text))
    return any(text.count("(", 0, colon) == text.count(")", 0, colon) for colon in colons)


def _label(line: str, column: int, current: Written | None) -> str:
    """That of an annotation. Before a claim's colon, in brackets or in a note, such a word is none."""
    found = _ANNOTATION.match(line.lstrip())
    if not found or current is None or current.keyword not in ("claim", "refute"):
        return ""
    last = current.last
    if last.is_note and column <= last.place.column:
        current.doubtful.append(Segment(last.place, found[0]))
    if last.is_note or (last.label and column > last.place.column):
        return ""
    return found[1].lower() if has_a_name(current.head.text) and not _in_brackets(current) else ""


def _is_prose(current: Written) -> bool:
    return current.in_words or current.last.is_words


def _in_brackets(current: Written) -> bool:
    text = current.last.text
    return not _is_prose(current) and sum(map(text.count, "([{")) > sum(map(text.count, ")]}"))


def _may_be_no_prose(row: Segment, prose: Segment) -> bool:
    if states_a_formula(row.text):
        return True
    if not prose.is_words or row.place.column > prose.place.column:
        return False
    label = _LABEL.match(row.text)  # A claim with its keyword misspelt.
    rest = row.text[label.end() :] if label else row.text
    return bool(_CARRIES_ON.match(rest) or _COMPARES.search(rest)) and not is_wordy(rest)


def _without_comment(line: str, current: Written | None) -> str:
    """Among words, the # of `Theorem #2` starts none."""
    text = line.lstrip()
    if text.lower().startswith("note:") or _PAPER.match(line) and not (current and _in_brackets(current)):
        return line
    carries_on = current is not None and _is_prose(current) and text != line and not _STATEMENT.match(text)
    if _IN_WORDS.match(text) or carries_on:
        return re.split(r"^\s*#|#(?!\w)", line)[0].rstrip()
    formula, sign, place = line.partition("@")
    return (
        formula.partition("#")[0] if "#" in formula else formula + sign + re.split(r"#(?!\w)", place)[0]
    ).rstrip()


def _take_place(row: Segment, before_colon: bool = False) -> None:
    """Move what follows an @ out of the text. In a statement in words, it ends at the colon."""
    text, colon, words = row.text.partition(":") if before_colon else (row.text, "", "")
    text, sign, at = text.partition("@")
    if sign and not at.strip():
        raise row.place.error("no place in the paper follows this @")
    if sign:
        row.text, row.at = text.rstrip() + colon + words, " ".join(at.split())


def _begun(row: Segment, keyword: re.Match[str], code: str) -> Written:
    place, rest = row.place, row.text[keyword.end() :]
    head = Segment(Place(place.file, place.line, place.column + keyword.end()), rest)
    written = Written(keyword[1].lower(), head, [], code, place.column)
    if written.keyword != "paper":
        _take_place(head, before_colon=written.in_words)
        written.text = code.removesuffix(rest) + head.text
    return written


def _continue(current: Written, row: Segment, code: str) -> None:
    last, margin = current.last, code.removesuffix(row.text)
    is_row = not _in_brackets(current) and bool(
        current.keyword == "model" or row.label or _LINK.match(row.text)
    )
    if not (current.in_words or row.is_words or (last.is_words and not is_row)):
        _take_place(row)
    elif last.label and row.text.startswith("@") and row.place.column <= last.place.column:
        raise row.place.error(f"a place goes with its formula, above `{last.label}:`")
    elif last.is_note and row.text.startswith("@") and row.place.column <= last.place.column:
        current.doubtful.append(Segment(last.place, "@"))
    current.text += f"\n{margin}{row.text}".rstrip(" ")
    if is_row:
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
        label = _label(line, max(margins[offset].find(line.strip()), 0) + 1, current)
        code = line.rstrip() if label else _without_comment(line, current)
        text = code.lstrip()
        if not text:
            continue
        column = max(margins[offset].find(text), 0) + 1
        row, indented = (
            Segment(Place(file, first_line + offset, column), text, label=label),
            code[0].isspace(),
        )
        if keyword := _keyword(row, indented, current):
            if current:
                yield current
            current = _begun(row, keyword, code)
        elif current and (indented or label or _in_brackets(current) or _LINK.match(text)):
            _continue(current, row, code)
        else:
            word = text.split()[0]
            raise row.place.error(
                f"a statement cannot start with '{word}'{suggestion(word, (*KEYWORDS, 'paper'))}"
            )
    if current:
        yield current
