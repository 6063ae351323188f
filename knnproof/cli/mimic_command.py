"""`knnproof mimic`: labelled points in, a training set on a grid out."""

from __future__ import annotations

import argparse
import math
import os
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path

from knnproof.errors import InputError
from knnproof.files import replacing, writable, writable_plot
from knnproof.neighbours.array_checks import Exponent, as_exponent
from knnproof.neighbours.line_placement import PLACEMENTS
from knnproof.neighbours.points_csv import read_points, write_points
from knnproof.neighbours.table_mimicking import mimic_lines, mimic_table


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("points", metavar="POINTS.csv", help="one point to a row: its coordinates and its label")
    add("-p", required=True, help="the teacher's distance rho_p: a number above 0, such as 2 or 1/4, or inf")
    add("-o", "--output", required=True, metavar="OUT.csv", help="where to write the augmented set")
    add("--lines", type=int, default=0, metavar="L", help="extra grid lines on each axis (default 0)")
    add("--prune", action="store_true", help="write only the points that the classifier needs")
    add("--plot", metavar="FILE", help="draw the cells, the grid and the disagreement (.png, .svg or .pdf)")
    add("-k", type=int, default=1, help="neighbours in the teacher's vote (default 1)")
    add("--placement", choices=PLACEMENTS, default="even", help="where the lines go (default even)")
    add("--tolerance", type=float, metavar="SHARE", help="add lines until at most this share disagrees")
    add("--seed", type=int, default=0, help="for random placement and for sampled areas (default 0)")
    add("--label", metavar="COLUMN", help="the column of labels, by name or by number from 1")
    add("--columns", metavar="A,B", help="the columns of coordinates (default: all but the label)")
    add("--exact-labels", action="store_true", help="accept labels such as Cat beside cat, or 1 beside 1.0")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, if the file leaves it open")


def run(args: argparse.Namespace) -> int:
    p = _exponent(args.p)
    _check_paths(args.points, args.output, args.plot)
    columns = None if args.columns is None else args.columns.split(",")
    table = read_points(args.points, args.label, columns, args.decimal, args.exact_labels)
    if args.plot is not None and table.points.shape[1] != 2:
        raise InputError(
            f"--plot needs 2 coordinates, and these points have {table.points.shape[1]}", args.points
        )
    options = {name: getattr(args, name) for name in ("k", "placement", "tolerance", "seed")}
    student = mimic_table(table, args.points, p, args.lines, **options)
    if args.prune:
        student = student.pruned()
    found = student.disagreement()
    with ExitStack() as outputs:
        write_points(outputs.enter_context(replacing(args.output)), student, table)
        if args.plot is not None:
            from knnproof.neighbours.mimic_plot import plot_mimic

            plot = outputs.enter_context(replacing(args.plot))
            plot_mimic(student, plot, table.names, cells_under=p if args.k == 1 else None)
    print("\n".join(mimic_lines(table, student, found, args.output)))
    return 0


def _exponent(text: str) -> Exponent:
    """Decimals and fractions are exact: 0.1 is one tenth."""
    if text.strip().lower() in ("inf", "infinity", "oo"):
        return math.inf
    try:
        parts = text.split("/", 1)
        if not all(0 < float(part) < math.inf for part in parts):
            raise ValueError
        value = Fraction(parts[0]) / (Fraction(parts[1]) if parts[1:] else 1)
    except ValueError:
        raise InputError(
            f"p must be a number greater than 0, such as 2, 0.5, 1/4 or inf, not {text!r}"
        ) from None
    return as_exponent(value)


def _check_paths(source: str, output: str, plot: str | None) -> None:
    paths = [Path(source), writable(output), *([] if plot is None else [writable_plot(plot)])]
    if len({os.path.realpath(path) for path in paths}) < len(paths):
        raise InputError("the input, the output and the plot must be different files", output)
