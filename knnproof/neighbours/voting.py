"""The k-nearest-neighbour rule under the Euclidean distance.

Distances are compared as real numbers: two points tie only when their distances from the query are exactly
equal, and then the one with the lower index is nearer. Three searches give the same answers. One dimension
uses a sorted line, small searches are made pair by pair, and everything else goes to a compiled kd-tree.
"""

from __future__ import annotations

import math
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from knnproof.errors import InputError
from knnproof.neighbours.all_pairs import all_pairs_neighbours
from knnproof.neighbours.array_checks import as_floats
from knnproof.neighbours.arrays import Floats, Integers
from knnproof.neighbours.compiling import worth_loading
from knnproof.neighbours.sorted_line import SortedLine

MAX_POINTS = 1_000_000_000
MAX_DIMENSION = 1_000_000

# Between 2^-450 and 2^450 a product of two coordinates is exactly the sum of two doubles.
_SAFE_EXPONENT = 450


def vote(X: ArrayLike, y: ArrayLike, queries: ArrayLike, k: int) -> Integers:
    """The sign of the sum of the labels of each query's `k` nearest points, with sign(0) = -1.

    `X` has shape (n, d), `queries` has shape (m, d), and `y` holds n labels, each +1 or -1. In one dimension
    flat arrays will do.

    >>> vote([0, 1, 2, 3], [1, 1, -1, -1], [0.2, 1.5, 2.9], k=2).tolist()
    [1, -1, -1]
    """
    points, targets, k = _checked(X, queries, k)
    labels = _labels(y, len(points))
    in_range = _rescaled(points, targets)
    seconds_by_pairs = len(points) * len(targets) * (3 + points.shape[1]) * 1e-9
    if in_range is not None and points.shape[1] == 1:
        positive = SortedLine(in_range[0][:, 0]).label_sums(labels, in_range[1][:, 0], k) > 0
    elif in_range is None or not worth_loading("kd_search", seconds_by_pairs):
        positive = np.empty(len(targets), dtype=np.bool_)
        for rows, found in all_pairs_neighbours(*(in_range or (points, targets)), k):
            positive[rows] = labels[found].sum(axis=1) > 0
    else:
        from knnproof.neighbours.kd_search import tree_votes

        positive = tree_votes(in_range[0], labels, in_range[1], k)
    return np.where(positive, 1, -1)


def neighbour_indices(X: ArrayLike, queries: ArrayLike, k: int) -> Integers:
    """The indices of the `k` points that `vote` consults for each query: shape (m, k), in no set order."""
    points, targets, k = _checked(X, queries, k)
    in_range = _rescaled(points, targets)
    if in_range is None:
        indices = np.empty((len(targets), k), dtype=np.int64)
        for rows, found in all_pairs_neighbours(points, targets, k):
            indices[rows] = found
        return indices
    if points.shape[1] == 1:
        return SortedLine(in_range[0][:, 0]).neighbours(in_range[1][:, 0], k)
    from knnproof.neighbours.kd_search import tree_neighbours

    return tree_neighbours(*in_range, k)


def _checked(X: ArrayLike, queries: ArrayLike, k: int) -> tuple[Floats, Floats, int]:
    points, targets = _coordinates(X, "X"), _coordinates(queries, "queries")
    n, d = points.shape
    if n == 0 or d == 0:
        raise InputError(f"X has shape {points.shape}; it needs at least one point and one coordinate")
    if n > MAX_POINTS or d > MAX_DIMENSION:
        raise InputError(f"X has shape {points.shape}, and the limit is ({MAX_POINTS}, {MAX_DIMENSION})")
    if len(targets) == 0:
        targets = np.empty((0, d))
    if targets.shape[1] != d:
        raise InputError(
            f"queries has shape {np.shape(queries)}, but the points of X have {d} coordinate(s); "
            f"give one query a row, in shape (m, {d})"
        )
    if isinstance(k, bool) or not isinstance(k, Integral):
        raise InputError(f"k must be an integer, not {k!r}")
    if not 1 <= k <= n:
        raise InputError(f"k must be between 1 and the number of points, {n}, but it is {k}")
    return points, targets, int(k)


def _coordinates(values: ArrayLike, name: str) -> Floats:
    array = as_floats(values, name)
    if array.ndim not in (1, 2):
        raise InputError(f"{name} has shape {array.shape}; give one point a row")
    return np.require(array[:, None] if array.ndim == 1 else array, requirements=["C", "W", "A"])


def _labels(y: ArrayLike, n: int) -> Integers:
    labels = as_floats(y, "y")
    if labels.shape != (n,):
        raise InputError(f"y has shape {labels.shape}; it needs one label for each point, in shape ({n},)")
    wrong = np.flatnonzero(np.abs(labels) != 1)
    if len(wrong):
        advice = "; turn 0/1 labels into -1/+1 with 2*y - 1" if labels[wrong[0]] == 0 else ""
        raise InputError(f"labels must be +1 or -1, but y[{wrong[0]}] is {labels[wrong[0]]:g}{advice}")
    return labels.astype(np.int64)


def _rescaled(points: Floats, targets: Floats) -> tuple[Floats, Floats] | None:
    """Both arrays times a power of two that brings them into the safe range, or None if there is none."""
    largest, least = 0.0, math.inf
    for array in (points, targets):
        sizes = np.abs(array)
        largest = max(largest, sizes.max(initial=0))
        least = min(least, sizes.min(initial=math.inf) or sizes[sizes > 0].min(initial=math.inf))
    if largest == 0:
        return points, targets
    top, bottom = math.frexp(largest)[1], math.frexp(least)[1]
    if bottom >= -_SAFE_EXPONENT and top <= _SAFE_EXPONENT:
        return points, targets
    if top - bottom > 2 * _SAFE_EXPONENT:
        return None
    return np.ldexp(points, _SAFE_EXPONENT - top), np.ldexp(targets, _SAFE_EXPONENT - top)
