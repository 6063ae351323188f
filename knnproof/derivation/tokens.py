"""Formulas as typed or pasted, cut into tokens."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

from knnproof.errors import InputError

MAX_CHARACTERS = 20_000
MAX_DIGITS = 1_000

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
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿ"
_FRACTIONS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"
_UNSEEN = "\u200b\u2060\ufeff"  # Spaces of no width, which web pages put into formulas.
_TOKEN = re.compile(
    rf"""(?P<space>[\s{_UNSEEN}]+)
      | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
      | (?P<raised>[{_RAISED}]+)
      | (?P<name>[^\W\d{_RAISED}{_FRACTIONS}][^\W{_RAISED}{_FRACTIONS}]*'*)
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


def plain_name(name: str) -> str:
    """A name with Greek letters and subscripts spelled out: `α₁` is `alpha_1`."""
    letters = []
    for letter in unicodedata.normalize("NFKC", re.sub(r"(?<![_₀-₉])(?=[₀-₉])", "_", name)):
        words = unicodedata.name(letter, "").split()
        if words[:1] == ["GREEK"]:
            letter = words[-1].lower().replace("lamda", "lambda")
            letter = letter.capitalize() if "CAPITAL" in words else letter
        letters.append(letter)
    return "".join(letters)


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
        words = [(kind, word)]
        if kind == "space":
            words = []
            if "\n" in word and line is not None:
                line, margin = line + word.count("\n"), found.start() + word.rindex("\n")
        elif kind == "raised" or word in _FRACTIONS:
            inner = tokenize(unicodedata.normalize("NFKC", word), place)[:-1]
            words = [("mark", "^")] * (kind == "raised") + [("mark", "(")]
            words += [*((token.kind, token.text) for token in inner), ("mark", ")")]
        elif kind != "number":
            word = _SPELLINGS.get(word, word) if kind == "mark" else plain_name(word)
            words = [("name" if word.isalpha() else kind, word)]
        tokens += [Token(sort, spelling, place, *found.span()) for sort, spelling in words]
    return [*tokens, Token("end", "", Place(start.file, line, len(text) - margin), len(text), len(text))]
