"""Training sets on a grid, on which every 1-NN rule imitates a given teacher whatever its rho_q."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from knnproof.errors import InputError
from knnproof.neighbours.array_checks import Exponent, as_count, as_exponent, as_floats, as_queries, as_sites
from knnproof.neighbours.arrays import Codes, Floats, Indices, magnitude_of
from knnproof.neighbours.disagreement import Disagreement, measure
from knnproof.neighbours.grid import Grid, check_size, widest_side
from knnproof.neighbours.labels import LabelBook, Labels, as_labels
from knnproof.neighbours.line_placement import PLACEMENTS, place_lines
from knnproof.neighbours.teachers import FunctionRule, NeighbourRule, Teacher

MAX_DIMENSION = 24
MAX_LINES = 1_000_000
MAX_MAGNITUDE = 1e300


class TwoLabels(InputError):
    """One point is given twice, with different labels, in these two rows."""

    rows: tuple[int, int]


def mimic(
    X: ArrayLike,
    y: Any,
    p: Exponent | None = None,
    lines: int = 0,
    *,
    k: int = 1,
    teacher: Callable[[Floats], Any] | None = None,
    placement: str = "even",
    tolerance: float | None = None,
    window: ArrayLike | None = None,
    seed: int = 0,
) -> Mimic:
    """The grid through the points X and `lines` more lines on each axis, labelled by a teacher.

    The teacher is the k-NN rule of (X, y) under rho_p, or else the function `teacher`, which takes points,
    one to a row, and returns their labels. The points of X keep the labels y.

    `placement` is "even", "random" or "fitted". `window` is (lowest corner, highest corner), by default the
    box around X. With `tolerance`, lines are added until the share of the window on which the grid and the
    teacher disagree, error bound included, is at most that.

    >>> student = mimic([(0, 0), (2, 1)], ["a", "b"], p=2)
    >>> student.points.tolist(), student.labels.tolist()
    ([[0.0, 0.0], [0.0, 1.0], [2.0, 0.0], [2.0, 1.0]], ['a', 'a', 'b', 'b'])
    """
    lines, k, seed = as_count(lines, "lines", 0), as_count(k, "k", 1), as_count(seed, "seed", 0)
    if teacher is not None and (not callable(teacher) or k != 1):
        raise InputError("teacher must be a function from points to labels, and cannot be combined with k")
    if placement not in PLACEMENTS:
        raise InputError(f"placement must be one of {', '.join(PLACEMENTS)}, not {placement!r}")
    if tolerance is not None:
        _check_share(tolerance, "tolerance")
    exponent = math.inf if teacher is not None and p is None else as_exponent(p)
    sites = as_sites(X, "X").copy()
    if k > len(sites):
        raise InputError(f"k is {k}, but there are only {len(sites)} points")
    book = LabelBook()
    lesson = _Lesson(sites, book.encode(as_labels(y, len(sites), "y")), book, exponent, k, teacher)
    axes = lesson.own_axes()
    box = _window(axes, window)

    def student(lines: int) -> Mimic:
        added = [lines if low < high else 0 for low, high in zip(*box.tolist(), strict=True)]
        check_size([len(axis) + extra for axis, extra in zip(axes, added, strict=True)])
        if lines > MAX_LINES:
            raise InputError(f"the limit is {MAX_LINES:,} lines on an axis")
        return Mimic(lesson, Grid(place_lines(axes, box, lines, placement, lesson.rule(), seed)), box, seed)

    return student(lines) if tolerance is None else _refined(student, lines, tolerance)


@dataclass(eq=False)
class _Lesson:
    """The set S and the recipe for its teacher."""

    sites: Floats
    codes: Codes
    book: LabelBook
    p: Exponent
    k: int
    function: Callable[[Floats], Any] | None

    def rule(self) -> Teacher:
        if self.function is not None:
            return FunctionRule(self.function, self.book)
        return NeighbourRule(self.sites, self.codes, self.p, self.k)

    def own_axes(self) -> list[Floats]:
        """The lines through S, once S is known to be usable."""
        if self.sites.shape[1] > MAX_DIMENSION:
            raise InputError(
                f"the points have {self.sites.shape[1]} coordinates; the limit is {MAX_DIMENSION}"
            )
        axes = [np.unique(column) for column in self.sites.T]
        if max(max(-axis[0], axis[-1]) for axis in axes) > MAX_MAGNITUDE:
            raise InputError(f"a coordinate is larger in size than the limit of {MAX_MAGNITUDE:g}")
        if max(map(len, axes)) < len(self.sites):
            order = np.lexsort(self.sites.T)
            sites, codes = self.sites[order], self.codes[order]
            clashes = np.flatnonzero((sites[1:] == sites[:-1]).all(axis=1) & (codes[1:] != codes[:-1]))
            if clashes.size:
                first, second = order[clashes[0] : clashes[0] + 2].tolist()
                names = self.book.classes[self.codes[[first, second]]].tolist()
                point = tuple(self.sites[first].tolist())
                error = TwoLabels(f"the point {point} has two labels, {names[0]!r} and {names[1]!r}")
                error.rows = first, second
                raise error
        return axes


class _LabelledGrid:
    """The labelled grid and what is derived from it. Never changed, so copies of a mimic can share it."""

    def __init__(self, lesson: _Lesson, grid: Grid, window: Floats) -> None:
        self.lesson, self.grid, self.window = lesson, grid, window
        self.own_nodes = grid.numbers_of(lesson.sites)
        codes = lesson.rule().codes_on(grid)
        codes.put(self.own_nodes, lesson.codes)
        self.codes = codes
        self.measured: dict[float, Disagreement] = {}

    @cached_property
    def needed(self) -> Indices:
        """The nodes of S, and those with a differently labelled neighbour along an axis."""
        needed = np.zeros(self.grid.shape, bool)
        for axis in range(needed.ndim):
            codes, marks = np.moveaxis(self.codes, axis, 0), np.moveaxis(needed, axis, 0)
            differing = codes[1:] != codes[:-1]
            marks[1:] |= differing
            marks[:-1] |= differing
        needed.put(self.own_nodes, True)
        return np.flatnonzero(needed)


class Mimic:
    """An augmented training set, made by `mimic`. Its arrays are read-only."""

    def __init__(self, lesson: _Lesson, grid: Grid, window: Floats, seed: int) -> None:
        self._state = _LabelledGrid(lesson, grid, window)
        self._seed, self._is_pruned = seed, False
        self._points: Floats | None = None
        self._labels: Labels | None = None

    def __len__(self) -> int:
        return len(self._state.needed) if self._is_pruned else self._state.grid.size

    def __repr__(self) -> str:
        return f"<Mimic: {len(self):,} points of a {' x '.join(map(str, self._state.grid.shape))} grid>"

    @property
    def points(self) -> Floats:
        """The points, one to a row, sorted by the first coordinate, then the second, and so on."""
        if self._points is None:
            grid = self._state.grid
            self._points = _read_only(grid.nodes_at(self._state.needed) if self._is_pruned else grid.nodes())
        return self._points

    @property
    def labels(self) -> Labels:
        if self._labels is None:
            codes = self._state.codes.ravel()
            self._labels = _read_only(self._decoded(codes[self._state.needed] if self._is_pruned else codes))
        return self._labels

    @property
    def axes(self) -> tuple[Floats, ...]:
        """The lines of the grid on each axis."""
        return tuple(map(_read_only, self._state.grid.axes))

    @property
    def window(self) -> Floats:
        """The lowest and the highest corner of the box in which lines are placed and areas measured."""
        return _read_only(self._state.window)

    @property
    def sites(self) -> Floats:
        """The points of S: those given to `mimic`, then those given to `add`."""
        return _read_only(self._state.lesson.sites)

    @property
    def classes(self) -> Labels:
        """The distinct labels."""
        return _read_only(self._state.lesson.book.classes)

    def predict(self, queries: ArrayLike) -> Labels:
        """The labels that 1-NN on `points` gives, under any rho_q with a finite q, ties included."""
        grid, codes = self._state.grid, self._state.codes.ravel()
        points = as_queries(queries, len(grid.axes))
        if 16 * grid.size < len(points):
            return grid.look_up(self._decoded(codes), points)
        return self._decoded(grid.look_up(codes, points))

    def teacher(self, queries: ArrayLike) -> Labels:
        """The labels that the teacher gives."""
        return self._decoded(self._state.lesson.rule().codes_at(as_queries(queries, len(self.axes))))

    def add(self, x: ArrayLike, label: Any) -> Mimic:
        """Add a pattern to S, in place, and return this mimic. On an error nothing changes.

        Every line stays, the lines through x join them, and the teacher labels the grid anew. A k-NN teacher
        has learnt the pattern by then.
        """
        old = self._state
        point = as_queries(x, len(old.grid.axes), "x")
        if len(point) != 1:
            raise InputError(f"x must be one point, not {len(point)}")
        book = old.lesson.book.copy()
        codes = np.concatenate([old.lesson.codes, book.encode(as_labels([label], 1, "label"))])
        lesson = replace(old.lesson, sites=np.vstack([old.lesson.sites, point]), codes=codes, book=book)
        grid = Grid([np.union1d(*axes) for axes in zip(old.grid.axes, lesson.own_axes(), strict=True)])
        window = np.array([np.minimum(old.window[0], point[0]), np.maximum(old.window[1], point[0])])
        self._state = _LabelledGrid(lesson, grid, window)
        self._points = self._labels = None
        return self

    def pruned(self) -> Mimic:
        """The same classifier from fewer points: S, and the nodes with a differently labelled neighbour."""
        pruned = copy.copy(self)
        pruned._is_pruned, pruned._points, pruned._labels = True, None, None
        return pruned

    def disagreement(self, rel_error: float = 0.05) -> Disagreement:
        """The part of the window that the teacher labels differently. The error bound aims at `rel_error`."""
        _check_share(rel_error, "rel_error")
        state = self._state
        if rel_error not in state.measured:
            state.measured[rel_error] = measure(
                state.lesson.rule(), state.grid, state.codes, state.window, rel_error, self._seed
            )
        return state.measured[rel_error]

    def _decoded(self, codes: Codes) -> Labels:
        classes = self._state.lesson.book.classes
        labels = np.empty(len(codes), classes.dtype)
        for start in range(0, len(codes), 1 << 15):  # `take` widens the codes, so it gets few at a time.
            batch = slice(start, start + (1 << 15))
            classes.take(codes[batch], out=labels[batch], mode="clip")
        return labels


def _read_only(array: Labels) -> Labels:
    view = array.view()
    view.flags.writeable = False
    return view


def _check_share(value: object, name: str) -> None:
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must be a share between 0 and 1, such as 0.01, not {value!r}")


def _window(axes: list[Floats], window: ArrayLike | None) -> Floats:
    around = np.array([[axis[0] for axis in axes], [axis[-1] for axis in axes]])
    if window is None:
        return around
    box = as_floats(window, "window").copy()
    if box.shape != around.shape:
        raise InputError(f"window must be two corners with {len(axes)} coordinates each")
    if (box[0] > around[0]).any() or (box[1] < around[1]).any():
        raise InputError(f"window must contain the points, whose own box is {around.tolist()}")
    if magnitude_of(box) > MAX_MAGNITUDE:
        raise InputError(f"a corner of window is larger in size than the limit of {MAX_MAGNITUDE:g}")
    return box


def _refined(student: Callable[[int], Mimic], lines: int, tolerance: float) -> Mimic:
    """The area falls like 1/L but not at every step, so that law only suggests the next grid to measure."""
    attempt = student(lines)
    while True:
        found = attempt.disagreement()
        bound = found.share + found.share_error
        if bound <= tolerance:
            return attempt
        side = max(map(len, attempt.axes))
        widest = min(MAX_LINES, widest_side(len(attempt.axes)))
        shortfall = f"a tolerance of {float(tolerance):g} is out of reach: {lines:,} lines give {bound:.2g}"
        if lines >= 64 and (found.share - found.share_error) / tolerance * side > 10 * widest:
            raise InputError(f"{shortfall}, and the grid needed is far past the size limit")
        lines += math.ceil(max(side, lines) * (min(max(1.02 * bound / tolerance, 1.1), 4) - 1))
        try:
            attempt = student(lines)
        except InputError as error:
            raise InputError(f"{shortfall}, and at the next step {error.cause}") from None
