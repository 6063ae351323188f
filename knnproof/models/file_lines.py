"""The lines of a model file, `name = value`, and the lists, formulas and numbers in their values."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise

from knnproof.derivation.scope import CONSTANTS
from knnproof.derivation.spelling import plain_name
from knnproof.derivation.tokens import Place
from knnproof.errors import suggestion
from knnproof.kernel.terms import FUNCTIONS
from knnproof.models.formulas import Formula, axis_of, to_float
from knnproof.models.model import MAX_DIMENSION

_KEYS = ("name", "dimension", "x", "density", "support", "points", "masses", "d", "alpha")
_SPELLINGS = {"dim": "dimension", "f": "density", "pdf": "density", "mass": "masses", "p": "masses"}
_LINE = re.compile(r"\s*(\w+)\s*(?:\([^()=]*\))?\s*(?::=|[=~:∼≔＝])\s*")
_WORDS = {name.lower(): name for name in (*FUNCTIONS, *CONSTANTS, "ln", "arctan", "and", "or", "not")}
DECIMAL_POINT = "write decimals with a point, and put a space after each comma that separates"


@dataclass(frozen=True)
class Text:
    """A piece of a line, with the place where it starts."""

    text: str
    place: Place

    def part(self, start: int, stop: int | None = None) -> Text:
        piece = self.text[start:stop]
        column = self.place.column + start + len(piece) - len(piece.lstrip())
        return Text(piece.strip(), replace(self.place, column=column))

    def items(self) -> list[Text]:
        """The parts between the commas or semicolons that are outside all brackets."""
        cuts = [-1, *(at for at, opening in _separators(self.text) if opening < 0), len(self.text)]
        parts = [self.part(start + 1, stop) for start, stop in pairwise(cuts)]
        return parts[:-1] if len(parts) > 1 and not parts[-1].text else parts

    def listed(self) -> list[Text]:
        """The items of a list, which may stand in brackets."""
        if gap := re.search(r"\d\s+\d", self.text):
            raise self.part(gap.end() - 1).place.error("put a comma between values, and no space in a number")
        inner = self.part(1, -1)
        wrapped = self.text[:1] in tuple("([{") and len(self.items()) == 1 and len(inner.items()) > 1
        return (inner if wrapped else self).items()

    def formula(self, d: int) -> Formula:
        def spelled(word: re.Match[str]) -> str:
            return _WORDS.get(word[0].lower(), word[0])

        if len(self.items()) > 1:
            raise self.place.error(f"one value is expected here; {DECIMAL_POINT}")
        return Formula.parse(re.sub(r"\b[A-Za-z]+\b", spelled, self.text), d, self.place)

    def number(self) -> Fraction | float:
        value = self.formula(0).at()
        if not math.isfinite(to_float(value)):
            raise self.place.error(f"{self.text[:40]} is not a finite number")
        return value


def _separators(text: str) -> Iterator[tuple[int, int]]:
    """The position of each comma and semicolon, and that of the bracket it is in, or -1."""
    openings = [-1]
    for at, mark in enumerate(text):
        if mark in "([{":
            openings.append(at)
        elif mark in ")]}" and len(openings) > 1:
            openings.pop()
        elif mark in ",;":
            yield at, openings[-1]


def _refuse_decimal_commas(value: Text) -> None:
    """In `min(0,5, x)` or `0,5; 1,5` the commas between digits may be decimal, so no guess is made."""
    tight: dict[int, list[int]] = {}
    loose: set[int] = set()
    separators = list(_separators(value.text))
    counts = Counter(opening for _, opening in separators)
    extrema = {found.end() - 1 for found in re.finditer(r"(?i)(min|max)\s*\(", value.text)}
    for at, opening in separators:
        if re.fullmatch(r"\d,\d", value.text[max(at - 1, 0) : at + 2]):
            tight.setdefault(opening, []).append(at)
        elif re.match(r";|,\s", value.text[at : at + 2]):
            loose.add(opening)
    for opening, commas in tight.items():
        if opening in loose or (opening in extrema and counts[opening] > 1):
            raise value.part(commas[0]).place.error(f"this may be a decimal comma; {DECIMAL_POINT}")


def read_lines(text: str, file: str) -> dict[str, Text]:
    lines: dict[str, Text] = {}
    for number, whole in enumerate(text.split("\n"), 1):
        line = Text(whole.partition("#")[0], Place(file, number))
        if not line.text.strip():
            continue
        found = _LINE.match(line.text)
        if not found:
            raise line.place.error("write `name = value`, such as `D = 2*x - 1`; a comment starts with #")
        key = plain_name(found[1]).lower().replace("_", "")
        key, value = _SPELLINGS.get(key, key), line.part(found.end())
        if key not in _KEYS and axis_of(key, MAX_DIMENSION) is None:
            known = "name, dimension, X, X1, X2, ..., density, support, points, masses, D and alpha"
            hint = suggestion(key, _KEYS) or f"; the names are {known}"
            raise line.place.error(f"{found[1]} means nothing in a model file{hint}")
        if key in lines:
            hint = "; the number of coordinates is called `dimension`" if key == "d" else ""
            raise line.place.error(f"{found[1]} was already given in line {lines[key].place.line}{hint}")
        if not value.text:
            raise line.place.error(f"{found[1]} has no value")
        if key != "name":
            _refuse_decimal_commas(value)
        lines[key] = value
    return lines
