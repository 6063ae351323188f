"""Redraws the three figures of "Mimicking learning for 1-NN classifiers" from their captions.

    python docs/figures/draw_mimicking.py [FOLDER]

The paper does not list its eight points, so these are our own.
"""

from __future__ import annotations

import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from knnproof import mimic, nearest
from knnproof.neighbours.mimic_plot import Canvas

SITES = np.array([(8, 62), (21, 18), (33, 88), (42, 47), (57, 9), (66, 72), (79, 34), (92, 81)]) / 100
CELLS = np.arange(len(SITES))
WINDOW = np.array([(0.0, 0.0), (1.0, 1.0)])
QUARTER = Fraction(1, 4)
CANVAS = Canvas(WINDOW)


def draw_cells(axes: Axes, p: Fraction | int) -> None:
    cells = nearest(SITES, CANVAS.pixels, p)
    CANVAS.regions(axes, cells, cells=cells)
    CANVAS.sites(axes, SITES)
    axes.set_title(f"S, p = {p}")


def draw_mimic(axes: Axes, p: Fraction | int, lines: int, q: int) -> None:
    """The picture comes from a search of the augmented set under rho_q, not from the axis-by-axis rule."""
    student = mimic(SITES, CELLS, p, lines, window=WINDOW)
    cells = student.labels[nearest(student.points, CANVAS.pixels, q)]
    CANVAS.regions(axes, cells, cells=cells)
    CANVAS.grid(axes, student)
    CANVAS.sites(axes, SITES)
    axes.set_title(f"A ({len(student.axes[0])} × {len(student.axes[1])}), q = {q}")


def main(folder: Path) -> None:
    figures = [Figure(figsize=(2.6 * count, 3.0), layout="constrained") for count in (4, 4, 3)]
    for axes, p in zip(figures[0].subplots(1, 4), (QUARTER, 1, 2, 4), strict=True):
        draw_cells(axes, p)

    original, *copies = figures[1].subplots(1, 4)
    draw_cells(original, QUARTER)
    for axes, q in zip(copies, (1, 2, 4), strict=True):
        draw_mimic(axes, QUARTER, 0, q)

    original, crude, fine = figures[2].subplots(1, 3)
    draw_cells(original, 2)
    draw_mimic(crude, 2, 0, 1)
    draw_mimic(fine, 2, 8, 1)

    for number, figure in enumerate(figures, 1):
        figure.savefig(folder / f"mimicking-{number}.png", dpi=90)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
