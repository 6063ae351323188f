"""The k nearest sites of scattered queries, exactly: a shortlist by float keys, then a knockout."""

from __future__ import annotations

import numpy as np

from knnproof.neighbours.array_checks import Exponent
from knnproof.neighbours.arrays import Floats, Indices, Mask, magnitude_of
from knnproof.neighbours.compiling import worth_loading
from knnproof.neighbours.rho_compare import beats
from knnproof.neighbours.rho_keys import LARGEST, Gauge

_BATCH = 1 << 16
_TABLE = 1 << 14  # Larger temporary arrays come fresh from the system each time, which doubles the cost.
_LEAST_QUERIES_FOR_A_TREE = 32


def ranked(sites: Floats, queries: Floats, p: Exponent, k: int = 1) -> Indices:
    """For each query a row of its k nearest sites, nearest first. Ties go to the lower index."""
    ranking = np.empty((len(queries), k), np.intp)
    gauge = Gauge(p, sites, magnitude_of(queries))
    open_rows, width, widest_by_tree = np.arange(len(queries)), k + 1, 0
    if _tree_pays(gauge, sites, len(queries)):
        from knnproof.neighbours.kd_tree import build_tree, homes_of
        from knnproof.neighbours.rho_tree import shortlister

        tree = build_tree(sites, 0, k)
        homes, open_rows = homes_of(tree, queries)
        by_tree, widest_by_tree = shortlister(tree, gauge, k), max(k + 1, len(sites) // 16)
    with np.errstate(all="ignore"):
        while open_rows.size:
            width = min(width, len(sites))
            step = max(1, _BATCH // (width * sites.shape[1]))
            unfinished = []
            for start in range(0, len(open_rows), step):
                rows = open_rows[start : start + step]
                batch = queries.take(rows, axis=0)
                if width <= widest_by_tree:
                    keys, found = by_tree(batch, homes.take(rows), width)
                else:
                    keys, found = _shortlist(gauge, sites, batch, width)
                ranking[rows], complete = _settle(gauge, sites, batch, keys, found, k)
                unfinished.append(rows[~complete])
            open_rows = np.concatenate(unfinished)
            width *= 4
    return ranking


def _tree_pays(gauge: Gauge, sites: Floats, queries: int) -> bool:
    seconds_by_pairs = queries * (1e-7 + sites.size * (2e-9 if gauge.power in (1, 2) else 6e-9))
    return (
        queries >= _LEAST_QUERIES_FOR_A_TREE
        and magnitude_of(sites) <= LARGEST / 16  # Choosing a cut adds up coordinates.
        and worth_loading("rho_tree", seconds_by_pairs)
    )


def _shortlist(gauge: Gauge, sites: Floats, queries: Floats, width: int) -> tuple[Floats, Indices]:
    """For each query its `width` smallest keys, in order, and their sites, by trying every site."""
    keys, found = np.empty((len(queries), width)), np.empty((len(queries), width), np.intp)
    columns = np.ascontiguousarray(sites.T)
    step = max(1, _TABLE // len(sites))
    for start in range(0, len(queries), step):
        batch = slice(start, start + step)
        table = gauge.key(x[:, None] - column for x, column in zip(queries[batch].T, columns, strict=True))
        np.minimum(table, LARGEST, out=table)
        rows = np.arange(len(table))
        if width > 16:
            found[batch] = table.argsort(axis=1)[:, :width]
            keys[batch] = table[rows[:, None], found[batch]]
            continue
        for place in range(width):
            best = table.argmin(axis=1)
            found[batch, place], keys[batch, place] = best, table[rows, best]
            table[rows, best] = np.inf
    return keys, found


def _settle(
    gauge: Gauge, sites: Floats, queries: Floats, keys: Floats, found: Indices, k: int
) -> tuple[Indices, Mask]:
    """The ranking, and the queries for which it is final because the shortlist holds every contender."""
    reach = gauge.reach(keys[:, :k])
    complete = (keys[:, -1] > reach[:, -1]) | (keys.shape[1] == len(sites))
    following = keys[:, 1 : k + 1]
    close = np.flatnonzero(complete & (following <= reach[:, : following.shape[1]]).any(axis=1))
    ranking = found[:, :k].copy()
    if close.size:
        entrants = found[close]
        unplaced = np.ones(entrants.shape, bool)
        for place in range(k):
            rows, columns = np.nonzero(unplaced & (keys[close] <= reach[close, place, None]))
            ranking[close, place] = winners = _knockout(
                gauge, sites, queries[close], rows, entrants[rows, columns]
            )
            unplaced &= entrants != winners[:, None]
    return ranking, complete


def _knockout(gauge: Gauge, sites: Floats, queries: Floats, rows: Indices, entrants: Indices) -> Indices:
    """The nearest entrant of each query. `rows` names each entrant's query, in order, and omits none."""
    while len(rows) > len(queries):
        seat = np.arange(len(rows)) - np.searchsorted(rows, rows)
        right = np.flatnonzero(seat % 2)
        left_wins = beats(gauge, sites, queries[rows[right]], entrants[right - 1], entrants[right])
        staying = np.ones(len(rows), bool)
        staying[np.where(left_wins, right, right - 1)] = False
        rows, entrants = rows[staying], entrants[staying]
    return entrants
