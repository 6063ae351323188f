"""Numbers as people write them in a table: either decimal mark, grouped thousands, typographic signs."""

from __future__ import annotations

import re

import numpy as np

from knnproof.errors import InputError
from knnproof.neighbours.arrays import Floats

# The typographic minus and the full-width forms. Unicode's own folding would also turn 10² into 102.
_TO_ASCII = {0x2212: "-", **{ord(character) + 0xFEE0: character for character in "+-.,0123456789"}}
_LOOKS_NUMERIC = re.compile(r"[-+]?[.,]?\d[\d.,'\u2019\s]*([eE][-+]?\d+)?")
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def _number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"([0-9]+|[1-9][0-9]{{0,2}}([{thousands}'\u2019 \u00a0\u202f][0-9]{{3}})+)"
    return re.compile(rf"[-+]?({whole}([{decimal}][0-9]*)?|[{decimal}][0-9]+)([eE][-+]?[0-9]+)?")


_NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}
_GROUPING = dict.fromkeys(map(ord, "'\u2019 \u00a0\u202f"))
_TO_PYTHON = {".": {**_GROUPING, ord(","): None}, ",": {**_GROUPING, ord("."): None, ord(","): "."}}


def is_numeric(cell: str) -> bool:
    """Whether the cell was meant as a number, even if it cannot be read as one."""
    return _LOOKS_NUMERIC.fullmatch(_in_ascii(cell)) is not None


def _in_ascii(cell: str) -> str:
    return cell if cell.isascii() else cell.translate(_TO_ASCII)


def read_numbers(
    columns: dict[int, list[str]], titles: list[str], lines: list[int], separator: str, decimal: str | None
) -> Floats:
    """The cells of these columns, one point to a row. One decimal mark holds for the whole file."""

    def fault(cell: str, cause: str) -> InputError:
        row, place = min((cells.index(cell), place) for place, cells in columns.items() if cell in cells)
        if not cell:
            return InputError(f"a number is missing in {titles[place]!r}", line=lines[row])
        if not any(map(is_numeric, columns[place])):
            cause += "; name the coordinates with --columns to leave this column out"
        return InputError(f"{cell[:40]!r} in {titles[place]!r} {cause}", line=lines[row])

    in_reading_order = dict.fromkeys(cell for row in zip(*columns.values(), strict=True) for cell in row)
    spelt = {cell: _in_ascii(cell) for cell in in_reading_order}
    if decimal is None:
        marked = [cell for cell, text in spelt.items() if "." in text or "," in text]
        clear = (
            mark
            for cell in marked
            for mark, other in (".,", ",.")
            if _NUMBER[mark].fullmatch(spelt[cell]) and not _NUMBER[other].fullmatch(spelt[cell])
        )
        decimal = next(clear, None)
        unclear = (cell for cell in marked if _THOUSANDS_OR_DECIMAL.fullmatch(spelt[cell]))
        # Where commas, blanks or tabs separate the cells, a point is a decimal point by convention.
        if decimal is None and (
            cell := next((c for c in unclear if "," in spelt[c] or separator == ";"), None)
        ):
            raise fault(cell, "may have decimals or thousands; say which mark is decimal with --decimal")
    decimal = decimal or "."
    values = {}
    for cell, text in spelt.items():
        if not _NUMBER[decimal].fullmatch(text):
            mixed = any(pattern.fullmatch(text) for pattern in _NUMBER.values())
            raise fault(
                cell, f"does not have the file's decimal mark {decimal!r}" if mixed else "is not a number"
            )
        plain = text.translate(_TO_PYTHON[decimal])
        values[cell] = value = float(plain)
        if abs(value) == np.inf or (value == 0 and re.match(r"[^eE]*[1-9]", plain)):
            raise fault(cell, "is outside the range of a float")
    return np.array([[values[cell] for cell in cells] for cells in columns.values()]).T
