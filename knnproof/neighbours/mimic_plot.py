"""Pictures of Voronoi cells under rho_p, and of a mimic beside its teacher."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from knnproof.errors import printable
from knnproof.locking import exclusively
from knnproof.neighbours.array_checks import Exponent
from knnproof.neighbours.arrays import Floats, Indices
from knnproof.neighbours.mimicking import Mimic
from knnproof.neighbours.rho_search import nearest

_PIXELS = 480
_MOST_DOTS, _MOST_CELLS, _MOST_LINES, _MOST_LEGEND_LABELS = 5000, 1000, 80, 10
_PALETTE = np.array(
    [
        (166, 206, 227), (253, 208, 140), (178, 223, 138), (202, 178, 214), (255, 245, 160),
        (141, 211, 199), (250, 190, 205), (200, 200, 200), (215, 185, 155), (140, 165, 215),
    ],
    np.uint8,
)  # fmt: skip
_PLAIN_TEXT: Any = {"text.parse_math": False, "text.usetex": False}
_RED, _INK = "#d7191c", (60, 60, 60)


class Canvas:
    """A box of the plane, drawn as the unit square so that coordinates of any size can be shown."""

    def __init__(self, window: Floats, margin: float = 0.0) -> None:
        extent = window[1] - window[0]
        spare = np.where(extent > 0, extent * margin, (extent.max() or np.abs(window).max() or 1) / 2)
        self.window = window
        self.low, self.extent = window[0] - spare, extent + 2 * spare
        xs, ys = (self.low + (np.arange(_PIXELS)[:, None] + 0.5) / _PIXELS * self.extent).T
        self.pixels: Floats = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)

    def place(self, points: Floats) -> Floats:
        places: Floats = (points - self.low) / self.extent
        return places

    def regions(
        self,
        axes: Axes,
        colours: Indices,
        cells: Indices | None = None,
        marked: NDArray[np.bool_] | None = None,
    ) -> None:
        """One colour number for each pixel, with the borders between `cells` and the `marked` pixels dark."""
        image = _PALETTE[colours % len(_PALETTE)]
        if marked is not None:
            image = 255 - (255 - image) // 3
            image[marked] = _INK
        image = image.reshape(_PIXELS, _PIXELS, 3)
        if cells is not None:
            square = cells.reshape(_PIXELS, _PIXELS)
            image[1:][square[1:] != square[:-1]] = _INK
            image[:, 1:][square[:, 1:] != square[:, :-1]] = _INK
        aspect = np.exp2(np.diff(np.log2(self.extent)).clip(-1, 1))
        axes.imshow(image, extent=(0, 1, 0, 1), origin="lower", aspect=float(aspect[0]))
        axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])

    def sites(self, axes: Axes, points: Floats) -> None:
        if len(points) <= _MOST_DOTS:
            size = float(np.clip(1500 / len(points), 1, 26))
            xs, ys = self.place(points).T
            axes.scatter(xs, ys, s=size, c=_RED, linewidths=0, zorder=4)

    def grid(self, axes: Axes, student: Mimic) -> None:
        """The lines and the points, each unless they are too many to tell apart."""
        if max(map(len, student.axes)) <= _MOST_LINES:
            xs, ys = ((student.axes[axis] - self.low[axis]) / self.extent[axis] for axis in (0, 1))
            axes.vlines(xs, 0, 1, colors="white", linewidths=0.5)
            axes.hlines(ys, 0, 1, colors="white", linewidths=0.5)
        if len(student) <= _MOST_DOTS:
            size = float(np.clip(3000 / len(student), 2, 14))
            xs, ys = self.place(student.points).T
            axes.scatter(xs, ys, s=size, c="white", ec="0.3", lw=0.4, zorder=3)


def plot_mimic(
    student: Mimic, path: str | Path, names: Sequence[str] = ("x", "y"), cells_under: Exponent | None = None
) -> None:
    """The teacher, the grid and their disagreement. `cells_under` is the p of the cells to outline."""
    canvas = Canvas(student.window, margin=0.04)
    taught, learnt = student.teacher(canvas.pixels), student.predict(canvas.pixels)
    classes = student.classes
    taught, learnt = _class_numbers(taught, classes), _class_numbers(learnt, classes)
    corners = canvas.place(student.window)
    cells = None
    if cells_under is not None and len(student.sites) <= _MOST_CELLS:
        cells = nearest(student.sites, canvas.pixels, cells_under)
    found = student.disagreement()

    # Matplotlib's settings and the warning filters belong to the whole process.
    with exclusively(), matplotlib.rc_context(_PLAIN_TEXT), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(12, 4.7), layout="constrained")
        left, middle, right = figure.subplots(1, 3)
        canvas.regions(left, taught, cells=cells)
        canvas.regions(middle, learnt)
        canvas.grid(middle, student)
        canvas.regions(right, taught, marked=taught != learnt)
        right.plot(corners[[0, 1, 1, 0, 0], 0], corners[[0, 0, 1, 1, 0], 1], "--", color="0.5", linewidth=0.8)
        left.set_title("Teacher")
        middle.set_title(f"{len(student):,} points of a {' × '.join(str(len(a)) for a in student.axes)} grid")
        right.set_title(f"Disagreement: {100 * found.share:.2g} % of the dashed box")
        for axes in (left, middle, right):
            canvas.sites(axes, student.sites)
            for axis, scale in enumerate((axes.xaxis, axes.yaxis)):
                scale.set_ticks(corners[:, axis], [f"{end:.6g}" for end in student.window[:, axis]])
                scale.set_label_text(_caption(names[axis]))
        _legend(figure, classes)
        figure.savefig(path, dpi=100)


def _class_numbers(labels: NDArray[Any], classes: NDArray[Any]) -> Indices:
    if classes.dtype != object:
        order = classes.argsort()
        return order[classes.searchsorted(labels, sorter=order)]
    # A mimic hands out the very objects in `classes`, which need be neither ordered nor hashable.
    numbers = {id(label): number for number, label in enumerate(classes)}
    return np.array([numbers[id(label)] for label in labels])


def _legend(figure: Figure, classes: NDArray[Any]) -> None:
    shown = list(classes) if len(classes) <= _MOST_LEGEND_LABELS else []
    handles: list[Any] = [Patch(color=tuple(_PALETTE[number] / 255)) for number in range(len(shown))]
    handles.append(Line2D([], [], linestyle="", marker="o", color=_RED))
    handles.append(Line2D([], [], linestyle="", marker="o", color="0.3", markerfacecolor="white"))
    legend = figure.legend(handles, ["-"] * len(handles), loc="outside lower center", ncols=6, frameon=False)
    # Set afterwards, as a legend may hide a label that starts with an underscore.
    for text, label in zip(legend.get_texts(), [*shown, "given points", "added points"], strict=True):
        text.set_text(_caption(label))


def _caption(value: object) -> str:
    text = printable(str(value), keep="")
    return text if len(text) <= 30 else text[:29] + "…"
