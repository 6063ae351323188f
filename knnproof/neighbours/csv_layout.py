"""Finding the table in the text of a CSV file: its separator, its header and its rows."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from typing import NamedTuple

from knnproof.errors import InputError
from knnproof.neighbours.csv_numbers import is_numeric

MAX_CELLS = 50_000_000
_SEPARATORS = "\t;|, "
_SAMPLE = 200
_HEADER_WORDS = {"label", "labels", "class"}
_FENCE = re.compile(r"```\w*")


class CsvRow(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def has_number(self) -> bool:
        return any(map(is_numeric, self.cells))

    @property
    def is_comment(self) -> bool:
        """A remark starts with "# "; a label such as #ff0000 does not."""
        return self.cells[0] == "#" or self.cells[0].startswith("# ")


class Layout(NamedTuple):
    separator: str
    header: CsvRow | None
    columns: list[list[str]]
    lines: list[int]


def find_table(text: str) -> Layout:
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(
            "there is a NUL character here; remove it, or save the file as CSV in UTF-8", line=line
        )
    separator = _separator(text)
    header, rows = _header_and_data(list(_rows(text, separator)))
    return Layout(separator, header, _columns(rows, header), [row.line for row in rows])


def _rows(text: str, separator: str) -> Iterator[CsvRow]:
    """The rows that are neither blank nor a Markdown fence, without their blank cells at the end."""
    source = (line.strip() + "\n" for line in io.StringIO(text)) if separator == " " else io.StringIO(text)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=False)
    line = 1
    try:
        for fields in reader:
            if reader.line_num > line and any(
                field.count(separator) > 1 for field in fields if "\n" in field
            ):
                raise InputError("a quotation mark opens here and takes in the rows below it", line=line)
            cells = list(map(str.strip, fields))
            while cells and not cells[-1]:
                cells.pop()
            if cells[1:] or (cells and not _FENCE.fullmatch(cells[0])):
                yield CsvRow(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"this is not CSV, or a quotation mark is not closed: {error}", line=line) from None


def _separator(text: str) -> str:
    """The one that most often leaves a number beside another cell. Commas may be decimal, so rank low."""
    sample = list(islice((line for line in io.StringIO(text) if line.strip(_SEPARATORS + "\n")), _SAMPLE))

    def score(separator: str) -> int:
        rows = (next(csv.reader([line[:10_000].strip()], delimiter=separator), []) for line in sample)
        return sum(len(cells) > 1 and any(is_numeric(cell.strip(' "')) for cell in cells) for cells in rows)

    scores = {separator: score(separator) for separator in _SEPARATORS}
    best = max(scores.values())
    return next(separator for separator in _SEPARATORS if 3 * scores[separator] > 2 * best) if best else ","


def _header_and_data(rows: list[CsvRow]) -> tuple[CsvRow | None, list[CsvRow]]:
    """Rows above the header are titles. A row that might be a point or the header is never skipped."""
    if not rows:
        raise InputError("the file has no points")
    top = rows[:_SAMPLE]
    uses = Counter(cell.casefold() for row in top for cell in row.cells)

    def is_named(row: CsvRow) -> bool:
        return any(cell.casefold() in _HEADER_WORDS and uses[cell.casefold()] == 1 for cell in row.cells)

    numeric = [row for row in top if row.has_number and not row.is_comment and not is_named(row)]
    if not numeric:
        raise InputError("no points found: each row needs numbers and a label", line=rows[0].line)
    widths = Counter(row.filled for row in numeric)
    width = max(widths, key=lambda count: (widths[count], count))
    if width < 2:
        raise InputError("each row needs numbers and a label, in columns", line=numeric[0].line)

    above = top[: top.index(next(row for row in numeric if row.filled >= width))]
    wide = [row for row in above if len(row.cells) >= width and (is_named(row) or not row.has_number)]
    wide = [row for row in wide if not row.is_comment] or [row for row in wide if row is above[-1]]
    if wide:
        # A title may be as wide as the table. Then a name such as "label" or a blank line marks the header.
        after_gap = [row for before, row in pairwise(above) if row in wide and row.line > before.line + 1]
        header = next(chain(filter(is_named, wide), after_gap[-1:], wide))
        return _uncommented(header, width), rows[top.index(header) + 1 :]

    start = top.index(numeric[0])
    if start and (before := top[start - 1]).filled > 1 and not before.is_comment:
        cause = (
            f"this may be the header, but it names {before.filled} columns and the rows have {width} cells"
        )
        raise InputError(cause, line=before.line)
    if width > 2 and top[start].cells == [str(number) for number in range(width)]:
        raise InputError(
            "this row may be a point or the numbers of the columns; put a header of names in its place, "
            "or above it if it is a point",
            line=top[start].line,
        )
    return None, rows[start:]


def _uncommented(header: CsvRow, width: int) -> CsvRow:
    """Without the "# " that NumPy puts before a header."""
    first, *rest = header.cells
    if first == "#" and header.filled > width:
        return CsvRow(header.line, rest)
    return CsvRow(header.line, [first.removeprefix("# ").strip(), *rest])


def _columns(rows: list[CsvRow], header: CsvRow | None) -> list[list[str]]:
    width = len(header.cells) if header else Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if len(row.cells) > width:
            model = f"the header on line {header.line} has" if header else "most rows have"
            raise InputError(
                f"this row has {len(row.cells)} cells, but {model} {width}; "
                "a cell with the separator in it needs quotation marks",
                line=row.line,
            )
    if width * len(rows) > MAX_CELLS:
        raise InputError(f"the table has more than {MAX_CELLS:,} cells")
    return [[cells[place] if place < len(cells) else "" for _, cells in rows] for place in range(width)]
