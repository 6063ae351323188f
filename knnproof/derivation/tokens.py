"""Formulas as typed or pasted, cut into tokens."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

from knnproof.derivation.spelling import plain_name
from knnproof.errors import InputError

MAX_CHARACTERS = 20_000
MAX_DIGITS = 1_000
RESERVED = frozenset({"and", "or", "not", "if", "by", "given", "with", "in", "on", "as"})

_SPELLINGS = {
    "≤": "<=",
    "⩽": "<=",
    "≦": "<=",
    "≥": ">=",
    "⩾": ">=",
    "≧": ">=",
    "≠": "!=",
    "=": "==",
    "**": "^",
    "−": "-",
    "–": "-",
    "·": "*",
    "⋅": "*",
    "×": "*",
    "∗": "*",
    "÷": "/",
    "∕": "/",
    "⁄": "/",
    "∞": "oo",
    "→": "->",
    "↦": "->",
    "∧": "and",
    "∨": "or",
    "¬": "not",
    "∈": "in",
    "⇒": "=>",
    "∣": "|",
}
RAISED = "".join(
    character
    for block in (
        range(0xAA, 0xBB),
        range(0x2B0, 0x2E5),
        range(0x1D2C, 0x1DC0),
        range(0x2070, 0x2080),
        [0x2C7D],
    )
    for character in map(chr, block)
    if unicodedata.decomposition(character).startswith("<super>")
)
_FRACTIONS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"
_UNSEEN = "\u200b\u2060\ufeff"  # Spaces of no width, which web pages put into formulas.
_TOKEN = re.compile(
    rf"""(?P<space>[\s{_UNSEEN}]+)
      | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<raised>[{RAISED}]+)
      | (?P<name>[^\W\d{RAISED}{_FRACTIONS}][^\W{RAISED}{_FRACTIONS}]*'*)
      | (?P<mark>\*\*|<=|>=|==|!=|=>|->|\.\.|.)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Place:
    file: str | None = None
    line: int | None = None
    column: int = 1

    def error(self, cause: str) -> InputError:
        if self.line is None:
            return InputError(f"{cause} (at character {self.column})", self.file)
        return InputError(cause, self.file, self.line, self.column)


@dataclass(frozen=True)
class Token:
    kind: str  # number, name, mark or end
    text: str
    place: Place
    start: int
    stop: int


def number(token: Token) -> Fraction:
    mantissa, _, exponent = token.text.lower().partition("e")
    if len(token.text) > MAX_DIGITS or len(mantissa) + abs(int(exponent or 0)) > MAX_DIGITS:
        raise token.place.error(f"this number has more than {MAX_DIGITS:,} digits")
    return Fraction(token.text)


def tokenize(text: str, start: Place) -> list[Token]:
    if len(text) > MAX_CHARACTERS:
        raise start.error(f"this is longer than the limit of {MAX_CHARACTERS:,} characters")
    tokens, line, margin = [], start.line, -start.column
    for found in _TOKEN.finditer(text):
        kind, word, place = str(found.lastgroup), found[0], Place(start.file, line, found.start() - margin)
        if kind != "space":
            tokens += [
                Token(sort, spelled, place, *found.span()) for sort, spelled in _spelled(kind, word, place)
            ]
        elif "\n" in word and line is not None:
            line, margin = line + word.count("\n"), found.start() + word.rindex("\n")
    return [*tokens, Token("end", "", Place(start.file, line, len(text) - margin), len(text), len(text))]


def _spelled(kind: str, word: str, place: Place) -> list[tuple[str, str]]:
    """The plain tokens for a stretch of text, each as its kind and its spelling."""
    if kind == "number":
        return [(kind, word)]
    if kind == "raised" or word in _FRACTIONS:
        inner = [
            (token.kind, token.text) for token in tokenize(unicodedata.normalize("NFKC", word), place)[:-1]
        ]
        if any(sort == "name" and len(spelled) > 1 and len(word) > 1 for sort, spelled in inner):
            raise place.error(f"cannot tell what the exponent {word} says; write it with ^ and *")
        bracketed = [("mark", "("), *inner, ("mark", ")")]
        return [("mark", "^"), *bracketed] if kind == "raised" else bracketed
    word = _SPELLINGS.get(word, word) if kind == "mark" else plain_name(word)
    return [("name" if word.isalpha() else kind, word)]
