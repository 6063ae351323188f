"""The nearest site of every node of a plane raster, far faster than node by node.

The raster is cut into tiles. A site is dropped from a tile when its smallest key there is beyond the reach
of another site's largest. Most tiles are left with one code and are filled at once. In the others each
remaining site costs one term for a row, one for a column and one addition for a node. The few nodes at which
the keys leave two codes in contention go to the exact search.
"""

from __future__ import annotations

import math

import numpy as np

from knnproof.neighbours.array_checks import Exponent
from knnproof.neighbours.arrays import Codes, Floats, Indices, Mask
from knnproof.neighbours.rho_keys import Gauge
from knnproof.neighbours.rho_ranking import ranked

_BLOCK = 1 << 17
_PAIRS = 1 << 19


def paint(sites: Floats, codes: Codes, xs: Floats, ys: Floats, p: Exponent) -> Codes:
    """The code of the site nearest to each (xs[i], ys[j]). Each axis must be in order, either way."""
    gauge = Gauge(p, sites, max(abs(xs[0]), abs(xs[-1]), abs(ys[0]), abs(ys[-1])))
    with np.errstate(all="ignore"):
        if len(xs) * len(ys) * len(sites) <= 2 * _BLOCK:
            keys = gauge.key([xs[:, None] - sites[:, 0, None, None], ys - sites[:, 1, None, None]])
            painted, doubtful = _contest(gauge, keys, codes[:, None, None])
            if not doubtful.any():
                return painted
            rows, columns = np.nonzero(doubtful)
        else:
            painter = _Painter(gauge, sites, codes, xs, ys)
            painted, rows, columns = painter.result()
    if rows.size:
        painted[rows, columns] = codes[ranked(sites, np.column_stack([xs[rows], ys[columns]]), p)[:, 0]]
    return painted


def _contest(gauge: Gauge, keys: Floats, codes: Codes) -> tuple[Codes, Mask]:
    """Along the first axis: the code with the smallest key, and whether another code is within its reach."""
    contending = (keys <= gauge.reach(keys.min(axis=0))).view(np.uint8)
    highest = (contending * codes).max(axis=0)
    lowest = ~(contending * ~codes).max(axis=0)
    return highest, highest != lowest


def _cut(axis: Floats, side: int) -> Floats:
    """The axis in rows of `side` values, the last row filled up with the last value."""
    return axis.take(np.arange(-(-len(axis) // side) * side), mode="clip").reshape(-1, side)


class _Painter:
    def __init__(self, gauge: Gauge, sites: Floats, codes: Codes, xs: Floats, ys: Floats) -> None:
        nodes_per_site = len(xs) * len(ys) / len(sites)
        if nodes_per_site > 2000:
            side = 16
        elif nodes_per_site > 100:
            side = 8
        else:
            side = 4
        self.gauge, self.codes, self.shape = gauge, codes, (len(xs), len(ys))
        self.site_x, self.site_y = np.ascontiguousarray(sites.T)
        self.xs, self.ys = _cut(xs, min(side, len(xs))), _cut(ys, min(side, len(ys)))
        self.tiles = np.empty((*self.xs.shape, *self.ys.shape), codes.dtype)
        self.doubts: list[Indices] = [np.empty((2, 0), np.intp)]

    def result(self) -> tuple[Codes, Indices, Indices]:
        """The painted raster, and the rows and columns of the nodes that are still in doubt."""
        self._block(range(len(self.xs)), range(len(self.ys)), np.arange(len(self.codes)))
        height, width = self.shape
        painted = np.ascontiguousarray(self.tiles.reshape(self.xs.size, -1)[:height, :width])
        rows, columns = np.concatenate(self.doubts, axis=1)
        inside = (rows < height) & (columns < width)
        return painted, rows[inside], columns[inside]

    def _survivors(self, xs: Floats, ys: Floats, members: Indices) -> Mask:
        """Indexed by a row of xs, a row of ys and a site: whether it may be the nearest somewhere there."""
        near, far = [], []
        for spans, places in ((xs, self.site_x[members]), (ys, self.site_y[members])):
            below = np.minimum(spans[:, :1], spans[:, -1:]) - places
            above = places - np.maximum(spans[:, :1], spans[:, -1:])
            near.append(np.maximum(np.maximum(below, above), 0))
            far.append(np.minimum(below, above))
        reach = self.gauge.reach(self.gauge.key([far[0][:, None], far[1]]).min(axis=2, keepdims=True))
        return self.gauge.key([near[0][:, None], near[1]]) <= reach

    def _block(self, rows: range, columns: range, members: Indices) -> None:
        """Paint a block of tiles. A large one is halved, and each half keeps only the sites it needs."""
        count = len(rows) * len(columns)
        if count == 1 or count * len(members) <= _PAIRS:
            self._paint_tiles(rows, columns, members)
            return
        if len(rows) >= len(columns):
            halves = [(rows[: len(rows) // 2], columns), (rows[len(rows) // 2 :], columns)]
        else:
            halves = [(rows, columns[: len(columns) // 2]), (rows, columns[len(columns) // 2 :])]
        for rows, columns in halves:
            xs, ys = self.xs[rows.start : rows.stop].ravel(), self.ys[columns.start : columns.stop].ravel()
            survivors = self._survivors(_cut(xs, -(-len(xs) // 4)), _cut(ys, -(-len(ys) // 4)), members)
            self._block(rows, columns, members[survivors.any(axis=(0, 1))])

    def _paint_tiles(self, rows: range, columns: range, members: Indices) -> None:
        across, along = slice(rows.start, rows.stop), slice(columns.start, columns.stop)
        survivors = np.flatnonzero(self._survivors(self.xs[across], self.ys[along], members))
        tile = survivors // len(members)
        entrants = members[survivors - tile * len(members)]
        counts = np.bincount(tile)
        starts = counts.cumsum() - counts
        codes = self.codes[entrants]
        plain = codes[starts].reshape(len(rows), 1, -1)
        self.tiles[across, :, along] = plain.repeat(self.ys.shape[1], axis=2).reshape(
            len(rows), 1, len(columns), -1
        )
        mixed = np.flatnonzero(np.minimum.reduceat(codes, starts) != np.maximum.reduceat(codes, starts))
        mixed = mixed[np.argsort(-counts[mixed])]
        tile_size = self.xs.shape[1] * self.ys.shape[1]
        while mixed.size:
            # Tiles with like numbers of sites go together; one with fewer repeats its last site.
            most = int(counts[mixed[0]])
            batch, mixed = np.split(mixed, [math.ceil(_BLOCK / (most * tile_size))])
            seats = starts[batch] + np.minimum(np.arange(most)[:, None], counts[batch] - 1)
            row, column = np.divmod(batch, len(columns))
            self._contest_tiles(row + rows.start, column + columns.start, entrants[seats])

    def _contest_tiles(self, row: Indices, column: Indices, entrants: Indices) -> None:
        """The tile is the last axis of every array here, which gives NumPy long inner loops."""
        entrants = entrants[:, None, None, :]
        xs, ys = self.xs.T.take(row, axis=1), self.ys.T.take(column, axis=1)
        keys = self.gauge.key([xs[:, None] - self.site_x[entrants], ys - self.site_y[entrants]])
        painted, doubtful = _contest(self.gauge, keys, self.codes[entrants])
        self.tiles[row, :, column, :] = painted.transpose(2, 0, 1)
        if doubtful.any():
            i, j, tile = np.unravel_index(np.flatnonzero(doubtful), doubtful.shape)
            self.doubts.append(np.array([row[tile] * len(xs) + i, column[tile] * len(ys) + j]))
