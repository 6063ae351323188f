"""Checks on the arguments of `nearest`, `mimic` and `vote`."""

from __future__ import annotations

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from knnproof.errors import InputError
from knnproof.neighbours.arrays import Floats

Exponent = Fraction | float


def as_exponent(p: object) -> Exponent:
    """The p of rho_p, with its exact value: a positive float, which may be infinite, or a fraction."""
    if isinstance(p, bool) or not isinstance(p, float | Real | Decimal):
        raise InputError(f"p must be a number in (0, inf], not {p!r}")
    try:
        rounded = float(p)
    except (OverflowError, ValueError):
        raise InputError("p must lie in the range of a float, or be inf") from None
    if not rounded > 0:
        raise InputError(f"p must be greater than 0, not {rounded:g}")
    if isinstance(p, Integral):
        p = Fraction(int(p))
    if p == rounded or not isinstance(p, Fraction | Decimal):
        return rounded
    if math.isinf(rounded):
        raise InputError("p must lie in the range of a float, or be inf")
    return Fraction(p)


def as_count(value: object, name: str, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} must be a whole number, at least {least}, not {value!r}")
    return int(value)


def as_floats(values: ArrayLike, name: str) -> Floats:
    """The values as finite doubles. One that a double cannot hold is refused: rounding could move a tie."""
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        raise InputError(f"{name} has masked values")
    try:
        given = np.asarray(values)
        if given.dtype.kind not in "fiubO":
            raise TypeError
        floats = given.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        cause = "must be a rectangular array of real numbers, in rows of equal length"
        raise InputError(f"{name} {cause}") from None
    finite = np.isfinite(floats)
    if not finite.all():
        row = int(np.argwhere(~np.atleast_1d(finite))[0, 0])
        raise InputError(f"{name} has a NaN or an infinity in row {row}")
    may_round = given.dtype.kind == "O" or given.dtype.itemsize > 8
    if given.dtype.kind in "iu" or not isinstance(values, np.ndarray):
        may_round |= bool(np.abs(floats).max(initial=0) >= 2**53)
    if may_round and (np.asarray(values, dtype=object) != floats.astype(object)).any():
        raise InputError(f"{name} has a value that a float cannot hold exactly; round it to a float first")
    return floats


def as_sites(values: ArrayLike, name: str) -> Floats:
    """At least one point, one to a row. A flat list is points on a line."""
    sites = as_floats(values, name)
    if sites.size == 0:
        raise InputError(f"{name} is empty: at least one point with one coordinate is needed")
    if sites.ndim not in (1, 2):
        raise InputError(f"{name} must have one point to a row, not the shape {sites.shape}")
    return sites.reshape(len(sites), -1)


def as_queries(values: ArrayLike, dimension: int, name: str = "queries") -> Floats:
    """Any number of points of the given dimension. A flat list is one point, or points on a line."""
    queries = as_floats(values, name)
    if queries.ndim < 2 and (dimension == 1 or queries.size in (0, dimension)):
        return queries.reshape(-1, dimension)
    if queries.ndim != 2 or queries.shape[1] != dimension:
        raise InputError(f"{name} must have {dimension} coordinates to a row, not the shape {queries.shape}")
    return queries
