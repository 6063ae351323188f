"""The nearest site under rho_p, exactly, for every p in (0, oo]."""

from __future__ import annotations

from bisect import bisect_left

import numpy as np
from numpy.typing import ArrayLike

from knnproof.neighbours.rho_arguments import Exponent, Floats, Indices, as_exponent, as_queries, as_sites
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
        for slow, fast in ((0, 1), (1, 0)):
            if axes := _raster_axes(queries, slow, fast):
                indices = np.arange(len(sites), dtype=np.min_scalar_type(len(sites)))
                return paint(sites[:, [slow, fast]], indices, *axes, p).ravel().astype(np.intp)
    return ranked(sites, queries, p)[:, 0]


def _raster_axes(queries: Floats, slow: int, fast: int) -> tuple[Floats, Floats] | None:
    """The two ordered axes, if the queries list their product with coordinate `fast` running fastest."""
    first = queries[0, slow]
    width = bisect_left(range(len(queries)), True, key=lambda row: bool(queries[row, slow] != first))
    if min(width, len(queries) // width) < _NARROWEST_RASTER or len(queries) % width:
        return None
    xs, ys = queries[::width, slow].copy(), queries[:width, fast].copy()
    if not all((axis[1:] >= axis[:-1]).all() or (axis[1:] <= axis[:-1]).all() for axis in (xs, ys)):
        return None
    # Comparing both coordinates and then looking at one is faster than comparing every other float.
    rows = queries.reshape(-1, 2 * width)
    same_along = (rows[:, 2:] == rows[:, :-2]).all(axis=0)[slow::2].all()
    same_across = (rows == rows[0]).all(axis=0)[fast::2].all()
    return (xs, ys) if same_along and same_across else None
