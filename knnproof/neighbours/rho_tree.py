"""A k-d tree that lists the sites with the smallest keys, for searches too large to try every pair.

Importing this module loads Numba, so only large searches do.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar, cast

import numba
import numpy as np

from knnproof.neighbours.rho_arguments import Floats, Indices
from knnproof.neighbours.rho_keys import LARGEST, Gauge, axis_term

_LEAF = 12
_Function = TypeVar("_Function", bound=Callable[..., object])


def _compiled(function: _Function) -> _Function:
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


_term = _compiled(axis_term)


class SiteTree:
    """A complete binary tree of boxes; node i has children 2i and 2i + 1, and the root is node 1."""

    def __init__(self, sites: Floats) -> None:
        count = len(sites)
        depth = ((count - 1) // _LEAF).bit_length()
        # Repeated sites fill the leaves to one size. Their slots are numbered from `count`, and skipped.
        slots = np.arange(-(-count >> depth) << depth)
        columns = np.ascontiguousarray(sites[slots % count].T)
        self._low, self._high = np.zeros((2, 2 << depth, sites.shape[1]))
        for level in range(depth + 1):
            nodes = slice(1 << level, 2 << level)
            groups = columns.take(slots, axis=1).reshape(len(columns), 1 << level, -1)
            self._low[nodes], self._high[nodes] = groups.min(axis=2).T, groups.max(axis=2).T
            if level < depth:
                widest = (self._high[nodes] - self._low[nodes]).argmax(axis=1)
                order = groups[widest, np.arange(1 << level)].argpartition(groups.shape[2] // 2, axis=1)
                slots = np.take_along_axis(slots.reshape(order.shape), order, axis=1).ravel()
        self._sites = np.ascontiguousarray(sites[slots % count])
        self._index = np.where(slots < count, slots, -1)

    def shortlist(self, gauge: Gauge, queries: Floats, width: int) -> tuple[Floats, Indices]:
        """For each query its `width` smallest keys, in order, and their sites."""
        keys = np.full((len(queries), width), np.inf)
        found = np.zeros(keys.shape, np.intp)
        rule = (gauge.power, gauge.scale, gauge.offset, gauge.by_max)
        pending = np.empty(128, np.intp), np.empty(128)
        tree = self._low, self._high, self._sites, self._index
        _search(*tree, np.array(queries, order="C"), rule, *pending, keys, found)
        return keys, found


@_compiled
def _search(
    low: Floats,
    high: Floats,
    sites: Floats,
    index: Indices,
    queries: Floats,
    rule: tuple[float, float, float, bool],
    pending_nodes: Indices,
    pending_keys: Floats,
    keys: Floats,
    found: Indices,
) -> None:
    power, scale, offset, by_max = rule
    first_leaf = len(low) // 2
    leaf_size = len(sites) // first_leaf
    last = keys.shape[1] - 1
    for row in range(len(queries)):
        pending_nodes[0], pending_keys[0], top = 1, 0.0, 0
        while top >= 0:
            node, bound = pending_nodes[top], pending_keys[top]
            top -= 1
            if bound >= keys[row, last]:
                continue
            if node < first_leaf:
                for child in range(2 * node, 2 * node + 2):
                    key = 0.0
                    for axis in range(queries.shape[1]):
                        x = queries[row, axis]
                        gap = max(max(low[child, axis] - x, x - high[child, axis]), 0.0)
                        term = _term(gap, power, scale, offset)
                        key = max(key, term) if by_max else key + term
                    top += 1
                    pending_nodes[top], pending_keys[top] = child, min(key, LARGEST)
                if pending_keys[top] > pending_keys[top - 1]:
                    pending_nodes[top], pending_nodes[top - 1] = pending_nodes[top - 1], pending_nodes[top]
                    pending_keys[top], pending_keys[top - 1] = pending_keys[top - 1], pending_keys[top]
                continue
            for slot in range((node - first_leaf) * leaf_size, (node - first_leaf + 1) * leaf_size):
                key = 0.0
                for axis in range(queries.shape[1]):
                    term = _term(abs(queries[row, axis] - sites[slot, axis]), power, scale, offset)
                    key = max(key, term) if by_max else key + term
                key = min(key, LARGEST)
                if key < keys[row, last] and index[slot] >= 0:
                    place = last
                    while place > 0 and keys[row, place - 1] > key:
                        keys[row, place], found[row, place] = keys[row, place - 1], found[row, place - 1]
                        place -= 1
                    keys[row, place], found[row, place] = key, index[slot]
