"""Votes and neighbours from a kd-tree.

A vote seldom needs the neighbours themselves. If some ball around the query holds c points with label sum s,
the k nearest differ from them by |c - k| points, so the vote is settled once |s| > |c - k|. Queries are taken
in the order of the leaves, each starts from the radius of the one before, and only those that no ball settles
get a full search. All radii here are squared.

For a small k the shortlists of `rho_tree` are faster, and only queries with a near tie get the full search.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnproof.neighbours.all_pairs import rounding_slack
from knnproof.neighbours.arrays import Floats, Integers, Mask, magnitude_of
from knnproof.neighbours.compiling import compiled
from knnproof.neighbours.kd_order import MAX_PARTS, select
from knnproof.neighbours.kd_tree import (
    AXIS,
    CHILD,
    COUNT,
    START,
    STOP,
    SUM,
    Tree,
    build_tree,
    homes_of,
    whole_blocks,
)
from knnproof.neighbours.rho_keys import Gauge
from knnproof.neighbours.rho_tree import shortlister

# With fewer neighbours for each axis, the count in a ball is too erratic for a guessed radius to pay.
_LEAST_K_FOR_BALLS = 3
# Shortlists cost time for each neighbour, and read leaves in double precision, which tells in a large search.
_MOST_K_FOR_SHORTLISTS, _FEW_AXES, _FEW_COORDINATES = 11, 6, 1 << 15
_BATCH = 1 << 14


class _Scratch(NamedTuple):
    squares: Floats  # the candidates' squared distances
    tags: Integers
    stack: Integers  # nodes still to visit
    parts: Floats
    # A search is limited by reading the leaves, so it first sifts them in single precision.
    scale: float  # brings every coordinate into single precision's range
    rough_columns: NDArray[np.float32]
    rough_query: NDArray[np.float32]
    rough_squares: NDArray[np.float32]


def tree_votes(points: Floats, labels: Integers, queries: Floats, k: int) -> Mask:
    """Whether the labels of each query's `k` nearest points have a positive sum."""
    positive = np.empty(len(queries), dtype=np.bool_)
    _run(points, labels, queries, k, positive, np.empty((0, k), dtype=np.int64))
    return positive


def tree_neighbours(points: Floats, queries: Floats, k: int) -> Integers:
    """The indices of each query's `k` nearest points."""
    indices = np.empty((len(queries), k), dtype=np.int64)
    _run(points, np.zeros(len(points), dtype=np.int64), queries, k, np.empty(len(queries), np.bool_), indices)
    return indices


def _run(
    points: Floats, labels: Integers, queries: Floats, k: int, positive: Mask, indices: Integers
) -> None:
    """Fill in `positive`, and `indices` too unless it has no rows."""
    tree = build_tree(points, labels, k)
    homes, rows = homes_of(tree, queries)
    if k <= _MOST_K_FOR_SHORTLISTS and (points.shape[1] <= _FEW_AXES or points.size <= _FEW_COORDINATES):
        gauge = Gauge(2.0, points, magnitude_of(queries))
        shortlist, tied = shortlister(tree, gauge, k), []
        for batch in np.array_split(rows, 1 + len(rows) * k // _BATCH):
            keys, found = shortlist(queries.take(batch, axis=0), homes.take(batch), k + 1)
            positive[batch] = labels.take(found)[:, :k] @ np.ones(k, np.int64) > 0
            if len(indices):
                indices[batch] = found[:, :k]
            with np.errstate(over="ignore"):
                tied.append(batch[keys[:, k] <= gauge.reach(keys[:, k - 1])])
        rows = np.concatenate(tied)
    if len(rows):
        slack = rounding_slack(points, queries)
        _answer(tree, _scratch(tree, queries), points, queries, rows, k, slack, positive, indices)


def _scratch(tree: Tree, queries: Floats) -> _Scratch:
    room = len(tree.tags)
    largest = max(magnitude_of(tree.boxes[0]), magnitude_of(queries))
    scale = 2.0 ** (40 - math.frexp(largest)[1])
    return _Scratch(
        squares=np.empty(room),
        tags=np.empty(room, dtype=np.int64),
        stack=np.empty(len(tree.nodes), dtype=np.int64),
        parts=np.empty(MAX_PARTS),
        scale=scale,
        rough_columns=np.multiply(tree.columns, scale, out=np.empty(tree.columns.shape, dtype=np.float32)),
        rough_query=np.empty(len(tree.columns), dtype=np.float32),
        rough_squares=np.empty(room, dtype=np.float32),
    )


@compiled()
def _answer(
    tree: Tree,
    scratch: _Scratch,
    points: Floats,
    queries: Floats,
    order: Integers,
    k: int,
    slack: float,
    positive: Mask,
    indices: Integers,
) -> None:
    """Fill in `positive`, and `indices` too unless it has no rows."""
    radius = 0.0
    for row in order:
        query, sign = queries[row], 0
        if k >= _LEAST_K_FOR_BALLS * len(query) and radius > 0 and len(indices) == 0:
            sign, radius = _settle(tree, scratch, query, k, slack, radius)
        if sign == 0:
            _search(tree, scratch, points, query, k, slack)
            radius = scratch.squares[k - 1]
            for i in range(k):
                sign += 2 * (scratch.tags[i] & 1) - 1
            for i in range(k if len(indices) else 0):
                indices[row, i] = scratch.tags[i] >> 1
        positive[row] = sign > 0


@compiled(inline=True)
def _reach(boxes: Floats, node: int, query: Floats) -> tuple[float, float]:
    """The squared distances to the nearest and the farthest point of a node's box."""
    near = far = 0.0
    for axis in range(np.uint64(len(query))):
        below = boxes[np.uint64(node), axis + axis] - query[axis]
        above = query[axis] - boxes[np.uint64(node), axis + axis + np.uint64(1)]
        near += max(below, above, 0.0) ** 2
        far += min(below, above) ** 2
    return near, far


@compiled(inline=True)
def _measure(
    columns: NDArray[Any], start: int, count: int, query: NDArray[Any], squares: NDArray[Any], at: int
) -> None:
    """Write the squared distances of `count` points, rounded up to whole blocks, from position `at` on."""
    source, target, length = np.uint64(start), np.uint64(at), whole_blocks(count)
    u, v, a, b = columns[0], columns[1], query[0], query[1]
    for i in range(length):
        squares[target + i] = (u[source + i] - a) ** 2 + (v[source + i] - b) ** 2
    axis = 2
    while axis + 3 <= len(query):  # Three axes a pass save two trips through `squares`.
        u, v, w = columns[axis], columns[axis + 1], columns[axis + 2]
        a, b, c = query[axis], query[axis + 1], query[axis + 2]
        for i in range(length):
            j = source + i
            squares[target + i] += (u[j] - a) ** 2 + (v[j] - b) ** 2 + (w[j] - c) ** 2
        axis += 3
    for last in range(axis, len(query)):
        u, a = columns[last], query[last]
        for i in range(length):
            squares[target + i] += (u[source + i] - a) ** 2


@compiled()
def _search(tree: Tree, scratch: _Scratch, points: Floats, query: Floats, k: int, slack: float) -> None:
    """Leave the `k` nearest points at the front of the scratch arrays, with the farthest of them last."""
    nodes, squares, tags, stack = tree.nodes, scratch.squares, scratch.tags, scratch.stack
    rough, d = scratch.rough_squares, len(query)
    size, depth, bound, rough_bound, norm = d * 0, 1, np.inf, np.float32(np.inf), 0.0
    stack[0] = 0
    for axis in range(d):
        scratch.rough_query[axis] = query[axis] * scratch.scale
        norm += query[axis] ** 2
    while depth:
        depth -= 1
        node = stack[depth]
        if _reach(tree.boxes, node, query)[0] > bound:
            continue
        child = nodes[node, CHILD]
        if child:
            side = query[nodes[node, AXIS]] >= tree.cuts[node]
            stack[depth], stack[depth + 1] = child + 1 - side, child + side
            depth += 2
            continue
        start, count = nodes[node, START], nodes[node, COUNT]
        _measure(scratch.rough_columns, start, count, scratch.rough_query, rough, 0)
        hits = np.int32(0)
        for i in range(whole_blocks(count)):
            hits = np.int32(hits + (rough[i] <= rough_bound))
        for i in range(count if hits else 0):
            if rough[np.uint64(i)] > rough_bound:
                continue
            square, at = 0.0, np.uint64(start + i)
            for axis in range(np.uint64(d)):
                square += (tree.columns[axis, at] - query[axis]) ** 2
            squares[size], tags[size] = square, tree.tags[at]
            size += square <= bound
            if size > k + k // 2:
                select(squares, tags, size, k, points, query, slack, scratch.parts)
                size, bound = k, squares[k - 1] * (1 + slack)
                # Rounding moves a point or the query by 2^-24 of its norm, or by underflow; then the
                # sum of squares loses at most d + 2 more roundings.
                reach = (np.sqrt(bound) + 2.0**-22 * np.sqrt(norm)) * scratch.scale + 2.0**-40
                rough_bound = np.float32(reach * reach * (1 + (d + 8) * 2.0**-22))
    select(squares, tags, size, k, points, query, slack, scratch.parts)


@compiled()
def _gather(tree: Tree, scratch: _Scratch, query: Floats, inner: float, outer: float) -> tuple[int, int, int]:
    """The count and label sum of the nodes wholly within `inner`, and the number of candidates.

    The candidates, left in the scratch arrays, include every other point within `outer`.
    """
    nodes, stack, tags, all_tags = tree.nodes, scratch.stack, scratch.tags, tree.tags
    count = total = size = len(query) * 0  # A literal 0 would have `_measure` compiled a second time.
    depth, stack[0] = 1, 0
    while depth:
        depth -= 1
        node = stack[depth]
        near, far = _reach(tree.boxes, node, query)
        if near > outer:
            continue
        if far < inner:
            count += nodes[node, COUNT]
            total += nodes[node, SUM]
        elif nodes[node, CHILD]:
            stack[depth], stack[depth + 1] = nodes[node, CHILD] + 1, nodes[node, CHILD]
            depth += 2
        else:
            start, length = nodes[node, START], nodes[node, STOP] - nodes[node, START]
            _measure(tree.columns, start, length, query, scratch.squares, size)
            for i in range(whole_blocks(length)):
                tags[np.uint64(size) + i] = all_tags[np.uint64(start) + i]
            size += length
    return count, total, size


@compiled()
def _settle(
    tree: Tree, scratch: _Scratch, query: Floats, k: int, slack: float, radius: float
) -> tuple[int, float]:
    """The vote if a ball near `radius` settles it and otherwise 0, and a better guess at the k-th radius."""
    squares, tags, power = scratch.squares, scratch.tags, 2 / len(query)
    width = 1 + 2 * power / np.sqrt(k)
    inner = outer = -1.0
    too_small, too_large = 0.0, np.inf
    whole_count = whole_total = size = gathers = 0
    for _ in range(12):
        if not inner <= radius <= outer:
            gathers += 1
            if gathers > 4:
                break
            inner, outer = radius / width, radius * width
            whole_count, whole_total, size = _gather(
                tree, scratch, query, inner * (1 - 2 * slack), outer * (1 + 2 * slack)
            )
        surely, possibly = radius * (1 - slack), radius * (1 + slack)
        inside = positive = reached = 0
        for i in range(np.uint64(size)):
            inside += squares[i] <= surely
            positive += (squares[i] <= surely) & tags[i]
            reached += squares[i] <= possibly
        count, total = whole_count + inside, whole_total + 2 * positive - inside
        # A point within rounding error of the sphere could be in the ball, and so change both s and c.
        doubt = abs(count - k) + 2 * (reached - inside)
        guess = radius * min(2.0, (k / (count + 1e-9)) ** power)
        if total - doubt > 0 or total + doubt <= 0:
            return (1 if total > 0 else -1), guess
        if count < k:
            too_small = radius
        else:
            too_large = radius
        radius = guess if too_small < guess < too_large else (too_small + min(too_large, 2 * radius)) / 2
    return 0, radius
