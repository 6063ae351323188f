"""A kd-tree whose nodes know their bounding box, their number of points and the sum of their labels."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnproof.neighbours.arrays import Floats, Integers
from knnproof.neighbours.compiling import compiled

# The columns of `Tree.nodes`. A leaf has CHILD = 0; otherwise the children are CHILD and CHILD + 1.
START, STOP, CHILD, PARENT, AXIS, COUNT, SUM = range(7)
# Leaves are read in whole blocks of this many points, so that no loop ends in a scalar remainder.
BLOCK = 32
_PROBES = 15


@compiled(inline=True)
def whole_blocks(count: int) -> np.uint64:
    return np.uint64((count + BLOCK - 1) & -BLOCK)


class Tree(NamedTuple):
    columns: Floats  # one row an axis: the coordinates in the order of the leaves, then padding
    tags: Integers  # in the same order: twice the point's index, plus 1 if its label is +1
    nodes: Integers
    boxes: Floats  # (nodes, 2d): lower and upper bound, axis by axis
    cuts: Floats  # the second child has the points with coordinate >= cut


def build_tree(points: Floats, labels: Integers | int, k: int) -> Tree:
    """A tree for searches of at most `k` neighbours: of identical points it keeps only the first `k`."""
    n, d = points.shape
    columns = np.zeros((d, n + BLOCK))
    columns[:, :n] = points.T
    tags = np.arange(0, 2 * (n + BLOCK), 2)
    tags[:n] += labels > 0
    leaf = BLOCK * (4 if d <= 4 else 6)
    capacity = 8 * n // leaf + 16
    while True:
        nodes, cuts = np.zeros((capacity, 7), dtype=np.int64), np.zeros(capacity)
        used = _split(columns, tags, nodes, cuts, np.empty(n + 2, dtype=np.uint32), np.empty(_PROBES), leaf)
        if used:
            break
        capacity *= 4
    nodes, boxes = nodes[:used], np.empty((used, 2 * d))
    for pile in np.flatnonzero((nodes[:, CHILD] == 0) & (nodes[:, STOP] - nodes[:, START] > max(leaf, k))):
        tags[nodes[pile, START] : nodes[pile, STOP]].sort()
        nodes[pile, STOP] = nodes[pile, START] + k
    _summarise(columns, tags, nodes, boxes)
    return Tree(columns, tags, nodes, boxes, cuts)


def homes_of(tree: Tree, queries: Floats) -> tuple[Integers, Integers]:
    """The leaf into which each query falls, and the rows in the order of the leaves, to suit the cache."""
    homes = np.zeros(len(queries), dtype=np.int64)
    _descend(tree.nodes, tree.cuts, np.require(queries, requirements=["C", "W", "A"]), homes)
    places = (tree.nodes[:, START] * 0xFFFF // len(tree.tags)).astype(np.uint16)  # These sort by radix.
    return homes, places.take(homes).argsort(kind="stable")


@compiled()
def _descend(nodes: Integers, cuts: Floats, queries: Floats, homes: Integers) -> None:
    """A block of queries goes down level by level, so that the processor overlaps their steps."""
    for start in range(0, len(queries), BLOCK):
        moving = 1
        while moving:
            moving = 0
            for row in range(np.uint64(start), np.uint64(min(start + BLOCK, len(queries)))):
                node = np.uint64(homes[row])
                child = nodes[node, CHILD]
                side = queries[row, np.uint64(nodes[node, AXIS])] >= cuts[node]
                homes[row] = max(homes[row], child + (side & (child > 0)))
                moving |= child


@compiled()
def _split(
    columns: Floats,
    tags: Integers,
    nodes: Integers,
    cuts: Floats,
    strays: NDArray[np.uint32],
    probes: Floats,
    leaf: int,
) -> int:
    """Halve nodes until each is small or a pile of identical points. Gives their number, or 0 if no room."""
    nodes[0, START], nodes[0, STOP] = 0, len(tags) - BLOCK
    node, used = 0, 1
    while node < used:
        start, stop = nodes[node, START], nodes[node, STOP]
        if stop - start > leaf:
            axis, cut = _choose_cut(columns, start, stop, probes)
            if axis >= 0:
                if used + 2 > len(nodes):
                    return 0
                middle = _partition(columns, tags, start, stop, axis, cut, strays)
                nodes[node, CHILD], nodes[node, AXIS], cuts[node] = used, axis, cut
                nodes[used, START], nodes[used, STOP] = start, middle
                nodes[used + 1, START], nodes[used + 1, STOP] = middle, stop
                nodes[used, PARENT] = nodes[used + 1, PARENT] = node
                used += 2
        node += 1
    return used


@compiled()
def _choose_cut(columns: Floats, start: int, stop: int, probes: Floats) -> tuple[int, float]:
    """The axis on which a few points spread most, and a cut with points on both sides; -1 for a pile."""
    size = stop - start
    for stride in (size // _PROBES, 1):  # If the probes coincide, look at every point.
        axis, widest, top, bottom = -1, 0.0, 0.0, 0.0
        for candidate in range(len(columns)):
            low = high = columns[candidate, start]
            for i in range(start + stride // 2, stop, stride):
                value = columns[candidate, np.uint64(i)]
                low, high = min(low, value), max(high, value)
            if high - low > widest:
                axis, widest, bottom, top = candidate, high - low, low, high
        if axis >= 0:
            break
    if axis < 0:
        return -1, 0.0
    stride = size // _PROBES
    for i in range(_PROBES):
        probes[i] = columns[axis, start + stride // 2 + i * stride]
    # The mean of the probes' middle half: steadier than their median, and as safe from outliers.
    total, count = 0.0, 0
    for i in range(_PROBES):
        below = equal = 0
        for j in range(_PROBES):
            below += probes[j] < probes[i]
            equal += probes[j] == probes[i]
        central = (below + equal > _PROBES // 4) & (below < _PROBES - _PROBES // 4)
        total += probes[i] * central
        count += central
    cut = total / count
    return axis, min(top, max(cut, np.nextafter(bottom, top)))


@compiled()
def _partition(
    columns: Floats, tags: Integers, start: int, stop: int, axis: int, cut: float, strays: NDArray[np.uint32]
) -> int:
    """Move the points below the cut to the front, without a branch that depends on the data."""
    values = columns[axis]
    middle = start
    for i in range(np.uint64(start), np.uint64(stop)):
        middle += values[i] < cut
    found = np.uint64(0)
    for i in range(np.uint64(start), np.uint64(middle)):
        strays[found] = i
        found += np.uint64(values[i] >= cut)
    pairs = found
    for i in range(np.uint64(middle), np.uint64(stop)):
        strays[found] = i
        found += np.uint64(values[i] < cut)
    for column in range(len(columns)):
        values = columns[column]
        for i in range(pairs):
            a, b = strays[i], strays[pairs + i]
            values[a], values[b] = values[b], values[a]
    for i in range(pairs):
        a, b = strays[i], strays[pairs + i]
        tags[a], tags[b] = tags[b], tags[a]
    return middle


@compiled()
def _summarise(columns: Floats, tags: Integers, nodes: Integers, boxes: Floats) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        child = nodes[node, CHILD]
        if child:
            nodes[node, COUNT] = nodes[child, COUNT] + nodes[child + 1, COUNT]
            nodes[node, SUM] = nodes[child, SUM] + nodes[child + 1, SUM]
            for low in range(0, 2 * len(columns), 2):
                boxes[node, low] = min(boxes[child, low], boxes[child + 1, low])
                boxes[node, low + 1] = max(boxes[child, low + 1], boxes[child + 1, low + 1])
            continue
        start, stop = np.uint64(nodes[node, START]), np.uint64(nodes[node, STOP])
        positive = 0
        for i in range(start, stop):
            positive += tags[i] & 1
        nodes[node, COUNT] = nodes[node, STOP] - nodes[node, START]
        nodes[node, SUM] = 2 * positive - nodes[node, COUNT]
        for axis in range(len(columns)):
            least = most = columns[axis, start]
            for i in range(start, stop):
                least, most = min(least, columns[axis, i]), max(most, columns[axis, i])
            boxes[node, 2 * axis], boxes[node, 2 * axis + 1] = least, most
