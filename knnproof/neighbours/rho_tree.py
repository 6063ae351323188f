"""The sites with the smallest keys, from the kd-tree, for searches too large to try every pair.

A search starts in the query's own leaf and climbs only as far as a rival could be. Boxes and whole leaves are
sifted by rough keys, which are cheap and never above the true ones; only the sites that pass get a true key.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from knnproof.neighbours.arrays import Floats, Indices, Integers
from knnproof.neighbours.compiling import compiled
from knnproof.neighbours.kd_tree import AXIS, BLOCK, CHILD, COUNT, PARENT, START, Tree, whole_blocks
from knnproof.neighbours.rho_keys import LARGEST, Gauge, axis_term

# The ways to join a gap to a key. The last two are rough. The search is compiled for each when first used.
_MAXIMUM, _GAPS, _SQUARES, _TRUE_TERMS, _POWERS, _SMALL_POWERS = range(6)
_SMALL_POWER = 0.1
_LOWER_HALF = (1 << 32) - 1
_NO_ENTRY = (1 << 63) - 1

_true_term = compiled(exact=True, inline=True)(axis_term)


class _Rule(NamedTuple):
    """What compiled code needs of a `Gauge`."""

    power: float
    scale: float
    offset: float
    stretch: float
    floor: float


def shortlister(
    tree: Tree, gauge: Gauge, k: int
) -> Callable[[Floats, Integers, int], tuple[Floats, Indices]]:
    """A function of queries, their homes and a width: each query's `width` smallest keys, and their sites.

    The keys are in order. One that is beyond the reach of the k-th may be given as infinite.
    """
    powers = _POWERS if gauge.power > _SMALL_POWER else _SMALL_POWERS
    search = _search_by(_MAXIMUM if gauge.by_max else {1.0: _GAPS, 2.0: _SQUARES}.get(gauge.power, powers))
    rule = _Rule(gauge.power, gauge.scale, gauge.offset, gauge.stretch, gauge.floor)
    stack = np.empty(len(tree.nodes), np.int64)
    rough = np.empty(tree.nodes[tree.nodes[:, CHILD] == 0, COUNT].max() + BLOCK)

    def shortlist(queries: Floats, homes: Integers, width: int) -> tuple[Floats, Indices]:
        keys, found = np.full((len(queries), width), np.inf), np.zeros((len(queries), width), np.intp)
        search(tree, rule, k, stack, rough, rough.view(np.int64), queries, homes, keys, found)
        return keys, found

    return shortlist


@compiled(exact=True, inline=True)
def _rough_log2(value: float) -> float:
    """At most 0.0862 below the logarithm, if that is above -1022: a double's upper bits are just that."""
    return float(np.int32(np.float64(value).view(np.int64) >> 32) * 2.0**-20 - 1023)


@compiled(exact=True, inline=True)
def _rough_power(base: float, power: float) -> float:
    """At most base**power, and within a factor of 1.07**(power + 1) away from the ends of the range."""
    log = _rough_log2(base)
    bits = min(power * log + (1023 - 0.087), 2040.0) * 2.0**20
    bits = bits if (bits > 2.0**20) & (log > -1022) else 0.0
    return np.int64(np.int64(np.int32(bits)) << 32).view(np.float64)


@compiled(exact=True, inline=True)
def _rough_small_term(gap: float, power: float, offset: float) -> float:
    """At most the term for this gap. Such powers differ too little for `_rough_power` alone to tell apart."""
    log = (_rough_log2(gap) - 0.001) * math.log(2)
    growth = log * (1 + power * log * (1 / 2 + power * log * (1 / 6)))  # At most (gap**power - 1) / power.
    term = offset + growth if offset else max(1 + power * growth, _rough_power(gap, power))
    return term if gap > 2.0**-1022 else 0.0


@compiled(exact=True, inline=True)
def _joined(way: int, rule: _Rule, key: float, gap: float) -> float:
    """The key so far, joined with the term for one more gap."""
    if way == _MAXIMUM:
        return max(key, gap)
    if way == _GAPS:
        return key + gap
    if way == _SQUARES:
        return key + (gap * rule.scale) ** 2
    if way == _POWERS:
        return key + _rough_power(gap * rule.scale, rule.power)
    if way == _SMALL_POWERS:
        return key + _rough_small_term(gap, rule.power, rule.offset)
    return key + float(_true_term(gap, rule.power, rule.scale, rule.offset))


@compiled(exact=True, inline=True)
def _outside(boxes: Floats, node: np.uint64, query: Floats, axis: int) -> float:
    """How far the query is outside the node's box along one axis; negative inside it."""
    return float(
        max(boxes[node, axis + axis] - query[axis], query[axis] - boxes[node, axis + axis + np.uint64(1)])
    )


@compiled(exact=True, inline=True)
def _make_entries(key_bits: Integers, count: int) -> int:
    """Put each key's slot in its lower half, so that one minimum finds both. Gives the least entry."""
    least = _NO_ENTRY
    for slot in range(whole_blocks(count)):
        entry = key_bits[slot] & ~_LOWER_HALF | np.int64(slot) if slot < np.uint64(count) else _NO_ENTRY
        key_bits[slot], least = entry, min(least, int(entry))
    return least


@compiled(exact=True, inline=True)
def _next_entry(entries: Integers, count: int, previous: int) -> int:
    """The least entry above `previous`. The steps to those below it wrap round and are the longest."""
    step = np.uint64(_NO_ENTRY - previous - 1)
    for slot in range(whole_blocks(count)):
        step = min(step, np.uint64(entries[slot] - previous - 1))
    return previous + 1 + int(np.int64(step))


@cache
def _search_by(way: int) -> Callable[..., None]:
    true_way = _TRUE_TERMS if way in (_POWERS, _SMALL_POWERS) else way

    def search(
        tree: Tree,
        rule: _Rule,
        k: int,
        stack: Integers,
        rough: Floats,
        rough_bits: Integers,
        queries: Floats,
        homes: Integers,
        all_keys: Floats,
        all_found: Indices,
    ) -> None:
        columns, tags, nodes, boxes, cuts = tree
        dimension = np.uint64(len(columns))
        for row in range(len(queries)):
            query, keys, found = queries[row], all_keys[row], all_found[row]
            searched, depth, bound = np.uint64(homes[row]), 1, np.inf
            stack[0] = searched
            while depth or searched:
                if not depth:  # Every other site is beyond a face of the box that has been searched.
                    margin = np.inf
                    for axis in range(dimension):
                        margin = min(margin, -_outside(boxes, searched, query, axis))
                    if margin > 0 and _joined(way, rule, 0.0, margin) > bound:
                        break
                    parent = np.uint64(nodes[searched, PARENT])
                    stack[0], depth = 2 * nodes[parent, CHILD] + 1 - np.int64(searched), 1
                    searched = parent
                depth -= 1
                node, key = np.uint64(stack[np.uint64(depth)]), 0.0
                for axis in range(dimension if bound < np.inf else np.uint64(0)):
                    key = _joined(way, rule, key, max(_outside(boxes, node, query, axis), 0.0))
                if key > bound:
                    continue
                child = nodes[node, CHILD]
                if child:
                    side = query[np.uint64(nodes[node, AXIS])] >= cuts[node]
                    stack[np.uint64(depth)], stack[np.uint64(depth + 1)] = child + 1 - side, child + side
                    depth += 2
                    continue

                start, count = np.uint64(nodes[node, START]), nodes[node, COUNT]
                for first in range(0, len(columns), 2):  # Two axes a pass save a trip through `rough`.
                    second = min(first + 1, len(columns) - 1)
                    xs, ys, x, y = columns[first], columns[second], query[first], query[second]
                    for i in range(whole_blocks(count)):
                        key = rough[i] if first else 0.0
                        key = _joined(way, rule, key, abs(xs[start + i] - x))
                        rough[i] = _joined(way, rule, key, abs(ys[start + i] - y)) if second > first else key
                entry = _make_entries(rough_bits, count)
                while entry != _NO_ENTRY and np.int64(entry & ~_LOWER_HALF).view(np.float64) <= bound:
                    slot, key = start + np.uint64(entry & _LOWER_HALF), 0.0
                    for axis in range(dimension):
                        key = _joined(true_way, rule, key, abs(columns[axis, slot] - query[axis]))
                    key, place = min(key, LARGEST), len(keys) - 1
                    if key < keys[place]:
                        while place > 0 and keys[place - 1] > key:
                            keys[place], found[place] = keys[place - 1], found[place - 1]
                            place -= 1
                        keys[place], found[place] = key, tags[slot] >> 1
                        bound = min(keys[k - 1] * rule.stretch + rule.floor, keys[len(keys) - 1])
                    entry = _next_entry(rough_bits, count, entry)

    # Numba names cache files by this. In shared ones, two processes compiling at once could mix up the ways.
    search.__qualname__ += f"_{way}"
    return compiled(exact=True)(search)
