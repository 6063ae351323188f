"""Labelled points from a CSV file as people save it, and back to a plain one."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from knnproof.errors import InputError
from knnproof.files import read_text
from knnproof.neighbours.arrays import Floats
from knnproof.neighbours.csv_layout import CsvRow, find_table
from knnproof.neighbours.csv_numbers import is_numeric, read_numbers
from knnproof.neighbours.mimicking import Mimic

MAX_BYTES = 100_000_000
_LABEL_NAMES = {"label", "labels", "class", "classes", "category", "target"}
_NOTE_NAMES = {"note", "notes", "remark", "remarks", "comment", "comments", "description"}
_TOTAL_NAMES = {"total", "totals", "grand total", "sum", "mean", "average"}
_ROW_NUMBER_NAMES = {"", "id", "index", "idx", "#", "no", "no.", "nr", "row", "unnamed: 0"}

_FORMULA = re.compile(r"(?![-+]+$|[-+](\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?$)[-+=@]")


@dataclass(frozen=True)
class PointTable:
    points: Floats
    labels: list[str]
    lines: list[int]
    """The line of the file on which each point stands."""
    names: list[str]
    """The coordinates' names and then the label's; "column 1" and so on if the file has no header."""
    has_header: bool
    label_position: int
    """How many coordinates stand before the label."""


def read_points(
    path: str,
    label: str | None = None,
    columns: Sequence[str] | None = None,
    decimal: str | None = None,
    exact_labels: bool = False,
) -> PointTable:
    """`label` and `columns` choose columns by name or by number from 1; `decimal` is "." or ","."""
    text = read_text(path, MAX_BYTES)
    try:
        separator, header, table, lines = find_table(text)
        names = [_unguarded(name) for name in header.cells] if header else []
        names += [""] * (len(table) - len(names))
        coordinates, chosen = _choose_columns(table, names, header, label, columns)
        titles = [name or f"column {place + 1}" for place, name in enumerate(names)]
        points = read_numbers(
            {place: table[place] for place in coordinates}, titles, lines, separator, decimal
        )
        if "" in table[chosen]:
            raise InputError(
                f"the label is missing in {titles[chosen]!r}", line=lines[table[chosen].index("")]
            )
        labels = _labels(table[chosen])
        if not exact_labels:
            _check_labels(labels, lines)
    except InputError as error:
        raise InputError(error.cause, path, error.line) from None
    return PointTable(
        points,
        labels,
        lines,
        [titles[place] for place in (*coordinates, chosen)],
        header is not None,
        sum(place < chosen for place in coordinates),
    )


def write_points(path: Path, student: Mimic, like: PointTable) -> None:
    """Commas and decimal points, with every coordinate spelt so that it reads back as the same float."""
    numbers = [
        np.array([repr(x + 0.0).removesuffix(".0") for x in axis.tolist()], object) for axis in student.axes
    ]
    fields = {label: _field(label) for label in student.classes.tolist()}
    with path.open("w", encoding="utf-8", newline="") as file:
        if like.has_header:
            names = like.names[:-1]
            names.insert(like.label_position, like.names[-1])
            file.write(",".join(map(_field, names)) + "\n")
        for start in range(0, len(student), 1 << 16):
            batch = slice(start, start + (1 << 16))
            columns = [
                spelt[axis.searchsorted(values)].tolist()
                for spelt, axis, values in zip(numbers, student.axes, student.points[batch].T, strict=True)
            ]
            columns.insert(like.label_position, map(fields.get, student.labels[batch].tolist()))
            file.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")


def _field(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. Numbers and bare signs need none."""
    if _FORMULA.match(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;|\t\n]', text) else text


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def _choose_columns(
    table: list[list[str]],
    names: list[str],
    header: CsvRow | None,
    label: str | None,
    columns: Sequence[str] | None,
) -> tuple[list[int], int]:
    """The places of the coordinates, in the file's order, and that of the label."""
    folded = [name.casefold() for name in names]
    line = header.line if header else None

    def find(wanted: str) -> int:
        wanted = wanted.strip()
        for known, key in ((names, wanted), (folded, wanted.casefold())):
            if known.count(key) == 1:
                return known.index(key)
        if re.fullmatch("[1-9][0-9]{0,5}", wanted) and int(wanted) <= len(names):
            return int(wanted) - 1
        choices = f"one of {names[:20]} or " if header else ""
        raise InputError(f"{wanted!r} names no single column; use {choices}1 to {len(names)}", line=line)

    used = [place for place, cells in enumerate(table) if names[place] or any(cells)]
    used = [place for place in used if folded[place] not in _NOTE_NAMES]
    coordinates = sorted({find(name) for name in columns or ()})
    if label is not None:
        chosen = find(label)
    else:
        chosen = _label_column(table, folded, [place for place in used if place not in coordinates], line)
    if columns is None:
        coordinates = [place for place in used if place != chosen]
        for place in coordinates:
            if header and folded[place] in _ROW_NUMBER_NAMES:
                raise InputError(
                    f"column {place + 1} ({names[place] or 'no name'}) may number the rows and not be a "
                    "coordinate; name the coordinates with --columns",
                    line=line,
                )
    if not coordinates or chosen in coordinates:
        raise InputError(
            "one column is needed for the label and at least one other for coordinates", line=line
        )
    return coordinates, chosen


def _label_column(table: list[list[str]], folded: list[str], places: list[int], line: int | None) -> int:
    """The column named like a label, or else the only one of text, or else the last."""
    named = [place for place in places if folded[place] in _LABEL_NAMES]
    textual = [place for place in places if any(table[place]) and not any(map(is_numeric, table[place]))]
    candidates = named or textual or places[-1:]
    others = [set(table[place]) for place in places if place not in candidates]
    # Beside a column of names, a last column of 0 and 1 may be the labels as well as a third coordinate.
    binary = [cells <= {"0", "1", "-1", "+1"} for cells in others]
    if len(candidates) != 1 or (textual and not named and binary[2:] and binary[-1] and not all(binary)):
        raise InputError("it is not clear which column has the labels; name it with --label", line=line)
    cells = table[candidates[0]]
    if not named and not textual and len(set(cells)) > 2 and any(re.search(r"[.,]0*[1-9]", c) for c in cells):
        raise InputError(
            "the last column looks like a coordinate; add a column of labels, or name it with --label",
            line=line,
        )
    return candidates[0]


def _labels(cells: list[str]) -> list[str]:
    """An accent may be typed with its letter or after it. Both are one label, spelt as it first was."""
    first: dict[str, str] = {}
    spelling = {
        cell: first.setdefault(unicodedata.normalize("NFC", cell), _unguarded(cell))
        for cell in dict.fromkeys(cells)
    }
    return [spelling[cell] for cell in cells]


def _check_labels(labels: list[str], lines: list[int]) -> None:
    """Stop at what may be a slip: two spellings of one label, or a row of totals at the end."""
    spellings: dict[object, str] = {}
    for label in dict.fromkeys(labels):
        plain = unicodedata.normalize("NFKC", label).casefold().replace("\u2212", "-")
        number = re.fullmatch(r"([-+]?[0-9]{1,100})([.,]0*)?", plain)
        if (other := spellings.setdefault(int(number[1]) if number else plain, label)) != label:
            raise InputError(
                f"the label {label!r} may be {other!r} from line {lines[labels.index(other)]}; "
                "spell them alike, or keep them apart with --exact-labels",
                line=lines[labels.index(label)],
            )
    if labels[-1].casefold().rstrip(":") in _TOTAL_NAMES and labels.count(labels[-1]) == 1:
        raise InputError(
            f"the row {labels[-1]!r} may not be a point; remove it, or keep it with --exact-labels",
            line=lines[-1],
        )
