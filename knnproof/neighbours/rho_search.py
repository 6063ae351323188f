"""The nearest site under rho_p, exactly, for every p in (0, oo]."""

from __future__ import annotations

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike

from knnproof.neighbours.array_checks import Exponent, as_exponent, as_queries, as_sites
from knnproof.neighbours.arrays import Floats, Indices
from knnproof.neighbours.rho_ranking import ranked
from knnproof.neighbours.rho_raster import paint

_SMALLEST_RASTER, _NARROWEST_RASTER = 1024, 4


def nearest(sites: ArrayLike, queries: ArrayLike, p: Exponent) -> Indices:
    """For each query the index of the nearest site under rho_p(x, a) = (sum |x_i - a_i|^p)^(1/p).

    The answer is that of exact arithmetic on the given floats. Ties go to the lower index.

    >>> [int(nearest([(0, 0), (2, 1)], [(0.25, 3)], p)[0]) for p in (1, 2)]
    [0, 1]
    """
    p = as_exponent(p)
    sites = as_sites(sites, "sites")
    queries = as_queries(queries, sites.shape[1])
    if sites.shape[1] == 2 and len(queries) >= _SMALLEST_RASTER:
        for slow in (0, 1):
            if axes := _raster_axes(queries, slow):
                indices = np.arange(len(sites), dtype=np.min_scalar_type(len(sites)))
                return paint(sites[:, [slow, 1 - slow]], indices, *axes, p).ravel().astype(np.intp)
    return ranked(sites, queries, p)[:, 0]


def _raster_axes(queries: Floats, slow: int) -> tuple[Floats, Floats] | None:
    """The two ordered axes, if the queries list their product with coordinate `slow` running slowest."""
    first = queries[0, slow]
    width = bisect_left(range(len(queries)), True, key=lambda row: bool(queries[row, slow] != first))
    if min(width, len(queries) // width) < _NARROWEST_RASTER or len(queries) % width:
        return None
    lines = queries.reshape(-1, 2 * width)  # Whole rows compare far faster than every other column does.
    xs, ys = lines[:, slow].copy(), lines[0, 1 - slow :: 2].copy()
    if not all((axis[1:] >= axis[:-1]).all() or (axis[1:] <= axis[:-1]).all() for axis in (xs, ys)):
        return None
    same_x, same_y = (lines == xs[:, None]).all(axis=0), (lines == lines[0]).all(axis=0)
    return (xs, ys) if same_x[slow::2].all() and same_y[1 - slow :: 2].all() else None
