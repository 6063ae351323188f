"""Risks for many pairs (n, k) at once, on all cores or on a Dask cluster."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Any

from knnproof.errors import InputError
from knnproof.models import exact as exact_risks
from knnproof.models.arguments import ModelLike, load_model, paper_k, sample_sizes, whole_number
from knnproof.models.exact import ExactRisk
from knnproof.models.model import BaseModel
from knnproof.models.simulation import SimulatedRisk, checked_settings, simulate_risk

MAX_CELLS = 10_000

# Samples of up to this many points are begun without workers, for up to this many seconds.
_SMALL_N, _PATIENCE = 100_000, 2


@dataclass(frozen=True)
class SweepPoint:
    n: int
    k: int
    risk: ExactRisk | SimulatedRisk


def sizes_between(one_end: int, other_end: int) -> list[int]:
    """Both ends, and about two values to a power of ten.

    >>> sizes_between(100, 10_000)
    [100, 316, 1000, 3162, 10000]
    """
    first, last = sorted((one_end, other_end))
    steps = max(1, round(2 * math.log10(last / first)))
    return [first, *(round(first * (last / first) ** (i / steps)) for i in range(1, steps)), last]


def sweep_sizes(ns: Iterable[int], ks: Iterable[int] | None, d: int) -> list[tuple[int, int]]:
    """Each n with each k that it has room for, or with the paper's k if there are none."""
    sizes = sorted({whole_number(n, "n", 1, exact_risks.MAX_N) for n in ns})
    counts = None if ks is None else sorted({whole_number(k, "k", 1, exact_risks.MAX_N) for k in ks})
    if not 1 <= len(sizes) * (1 if counts is None else len(counts)) <= MAX_CELLS:
        raise InputError(f"a sweep has 1 to {MAX_CELLS:,} pairs of n and k")
    if counts is None:
        return [(n, paper_k(n, d)) for n in sizes]
    for n, k in ((sizes[-1], counts[-1]), (sizes[0], counts[0])):  # No value given may go unused.
        sample_sizes(n, k, exact_risks.MAX_N)
    return [(n, k) for n in sizes for k in counts if k <= n]


def sweep_risks(
    model: ModelLike,
    ns: Iterable[int],
    ks: Iterable[int] | None = None,
    *,
    exact: bool = False,
    seed: int = 0,
    rel_error: float = 0.01,
    jobs: int | None = None,
    client: Any = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[SweepPoint]:
    """The risks for each pair from `sweep_sizes`, in ascending order.

    The work goes to `jobs` processes (by default one for each core), or to a `distributed.Client`. Each cell
    has the numbers that `simulate_risk` gives for it with this seed, however the work is divided.
    """
    model = load_model(model)
    sizes = sweep_sizes(ns, ks, model.d)[::-1]  # The longest first, so that no worker is left with one.
    if not exact:
        for n, k in sizes:
            checked_settings(model, n, k, seed, rel_error)
    jobs = None if jobs is None else whole_number(jobs, "jobs", 1, 1024)
    task = partial(_cell, model, exact, seed, rel_error)
    cells: list[SweepPoint] = []
    progress(0, len(sizes))
    for cell in _on_cores(task, sizes, jobs) if client is None else _on_cluster(task, sizes, client):
        cells.append(cell)
        progress(len(cells), len(sizes))
    return sorted(cells, key=lambda cell: (cell.n, cell.k))


def _cell(model: BaseModel, exact: bool, seed: int, rel_error: float, size: tuple[int, int]) -> SweepPoint:
    risk = exact_risks.exact_risk(model, *size) if exact else simulate_risk(model, *size, seed, rel_error)
    return SweepPoint(*size, risk)


def _on_cores(
    task: Callable[[Any], SweepPoint], sizes: list[tuple[int, int]], jobs: int | None
) -> Iterator[SweepPoint]:
    """Unless told how many to use, it starts no workers for a sweep that is over before they have loaded."""
    left, deadline = list(sizes), monotonic() + _PATIENCE
    while jobs is None and left and left[-1][0] <= _SMALL_N and monotonic() < deadline:
        yield task(left.pop())
    if jobs == 1 or len(left) <= 1:
        yield from map(task, left)
    else:
        from joblib import Parallel, cpu_count, delayed

        run = Parallel(n_jobs=min(jobs or cpu_count(), len(left)), return_as="generator_unordered")
        yield from run(delayed(task)(size) for size in left)


def _on_cluster(
    task: Callable[[Any], SweepPoint], sizes: list[tuple[int, int]], client: Any
) -> Iterator[SweepPoint]:
    from distributed import as_completed

    futures = [client.submit(task, size, pure=False) for size in sizes]
    try:
        for future in as_completed(futures, loop=client.loop):  # type: ignore[no-untyped-call]
            yield future.result()
    finally:
        client.cancel(futures)
