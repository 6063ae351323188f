"""A mimic of the points in a file, with errors that name its lines and a few words on the outcome."""

from __future__ import annotations

import math
from typing import Any

from knnproof.errors import InputError
from knnproof.neighbours.array_checks import Exponent
from knnproof.neighbours.disagreement import SAMPLING_RISK, Disagreement
from knnproof.neighbours.mimicking import Mimic, TwoLabels, mimic
from knnproof.neighbours.points_csv import PointTable


def mimic_table(table: PointTable, path: str, p: Exponent, lines: int, **options: Any) -> Mimic:
    """As `mimic`, for the table that was read from `path`."""
    try:
        return mimic(table.points, table.labels, p, lines, **options)
    except TwoLabels as error:
        first, second = (table.lines[row] for row in error.rows)
        raise InputError(f"{error.cause}, on line {first} and here", path, second) from None
    except InputError as error:
        raise InputError(error.cause, path) from None


def mimic_lines(table: PointTable, student: Mimic, found: Disagreement, output: str) -> list[str]:
    """What was read, what was written to `output`, and how far that is from the teacher."""
    *coordinates, label = map(repr, table.names)
    shape = " x ".join(str(len(axis)) for axis in student.axes)
    return [
        f"Read {len(table.labels):,} points in {', '.join(coordinates)}, with {_labels(student)} in {label}.",
        f"Wrote {len(student):,} points of a {shape} grid to {output}.",
        _summary(found, len(student.axes)),
    ]


def _labels(student: Mimic) -> str:
    classes = sorted(student.classes.tolist())
    if len(classes) > 6:
        return f"{len(classes):,} different labels"
    return ("the labels " if classes[1:] else "the label ") + ", ".join(map(repr, classes))


def _summary(found: Disagreement, dimension: int) -> str:
    if found.share == found.share_error == 0:
        return "It agrees with the teacher everywhere."
    size = {1: "length", 2: "area"}.get(dimension, "volume")
    basis = "a certain bound" if found.certain else f"sampled; wrong with probability below {SAMPLING_RISK:g}"
    percent = _with_error(100 * found.share, 100 * found.share_error)
    return (
        f"It disagrees with the teacher on {percent} % of the "
        f"box around the points, {size} {_with_error(found.area, found.error)} ({basis})."
    )


def _with_error(value: float, error: float) -> str:
    """Rounded so that the printed interval contains the computed one."""
    shown = f"{value:.3g}"
    if not math.isfinite(value + error):
        return "past the range of a float"
    # Two digits move a number by at most 5 % of itself.
    return f"{shown} +/- {1.053 * (error + abs(float(shown) - value)):.2g}"
