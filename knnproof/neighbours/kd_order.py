"""The exact order of points by distance and then by index, for the compiled searches.

Computed distances decide wherever they differ by more than their rounding error. The rest is decided by the
sign of a sum of products, each kept without error as two doubles.
"""

from __future__ import annotations

from knnproof.neighbours.arrays import Floats, Integers
from knnproof.neighbours.compiling import compiled

# A sum of doubles never needs more parts than there are binary places in their range.
MAX_PARTS = 2200


@compiled(exact=True)
def _add(parts: Floats, size: int, value: float) -> int:
    """Add to a sum held as `size` nonzero parts that share no binary place, in ascending size."""
    kept = 0
    for i in range(size):
        total = value + parts[i]
        share = total - value
        error = (value - (total - share)) + (parts[i] - share)
        value = total
        if error != 0:
            parts[kept] = error
            kept += 1
    parts[kept] = value
    return kept + int(value != 0)


@compiled(exact=True)
def _add_product(parts: Floats, size: int, a: float, b: float) -> int:
    splitter = 2.0**27 + 1
    a_high, b_high = splitter * a - (splitter * a - a), splitter * b - (splitter * b - b)
    a_low, b_low = a - a_high, b - b_high
    product = a * b
    error = ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low
    return _add(parts, _add(parts, size, error), product)


@compiled(exact=True)
def _excess(points: Floats, a: int, b: int, query: Floats, parts: Floats) -> float:
    """A number with the sign of |points[a] - query|^2 - |points[b] - query|^2."""
    size = len(query) * 0
    for axis in range(len(query)):
        u, v, twice = points[a, axis], points[b, axis], 2 * query[axis]
        if u != v:
            for left, right in ((u, u), (-v, v), (-twice, u), (twice, v)):
                size = _add_product(parts, size, left, right)
    return float(parts[size - 1]) if size else 0.0


@compiled(exact=True)
def select(
    squares: Floats,
    tags: Integers,
    size: int,
    k: int,
    points: Floats,
    query: Floats,
    slack: float,
    parts: Floats,
) -> None:
    """Bring the `k` nearest of `size` candidates to the front, with the farthest of them last."""
    low, high, seed = 0, size - 1, size
    while low < high:
        seed = (seed * 1103515245 + 12345) & 0x7FFFFFFF
        pivot = low + (seed * (high - low + 1) >> 31)
        square, tag = squares[pivot], tags[pivot]
        squares[pivot], tags[pivot] = squares[high], tags[high]
        front = low
        for i in range(low, high):
            other_square, other_tag = squares[i], tags[i]
            nearer = other_square < square
            if abs(other_square - square) <= slack * square:
                gap = _excess(points, other_tag >> 1, tag >> 1, query, parts) if slack else 0.0
                nearer = gap < 0 or (gap == 0 and other_tag < tag)
            squares[i], tags[i] = squares[front], tags[front]
            squares[front], tags[front] = other_square, other_tag
            front += nearer
        squares[high], tags[high] = squares[front], tags[front]
        squares[front], tags[front] = square, tag
        if front >= k - 1:
            high = front - 1
        if front <= k - 1:
            low = front + 1
