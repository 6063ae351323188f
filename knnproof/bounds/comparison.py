"""A model's true risks beside the bounds whose hypotheses it meets."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from statistics import linear_regression

from knnproof.bounds.knn_results import RESULTS, Application, sort_results
from knnproof.models.arguments import paper_k
from knnproof.models.exact import ExactRisk
from knnproof.models.findings import Finding
from knnproof.models.model import BaseModel, Moments
from knnproof.models.sweeps import SweepPoint

QUANTITIES = ("excess", "l2", "I", "J")


@dataclass(frozen=True)
class Quoted:
    """A bound's value. It is `vacuous` if every rule meets it. A truth lost in its error gives no ratio.

    Its `status` is `proved`, or `cited` if a step of its derivation is not machine-checked.
    """

    value: float
    ratio: float | None
    vacuous: bool
    status: str


@dataclass(frozen=True)
class Truth:
    """One risk, with its standard error or error bound, and the bounds on it by their ids."""

    value: Fraction | float
    error: float
    bounds: Mapping[str, Quoted]

    @property
    def resolved(self) -> bool:
        return float(self.value) > 3 * self.error


@dataclass(frozen=True)
class RiskRow:
    n: int
    k: int
    truths: Mapping[str, Truth]
    converged: bool


@dataclass(frozen=True)
class Series:
    """Rows along which one thing varies, n or k, and for each quantity the exponent that fits them."""

    label: str
    varies: str
    rows: tuple[RiskRow, ...]
    rates: Mapping[str, float]


@dataclass(frozen=True)
class Comparison:
    model: BaseModel
    exact: bool
    findings: Mapping[str, Finding]
    applications: tuple[Application, ...]
    refused: Mapping[str, str]
    rows: tuple[RiskRow, ...]
    series: tuple[Series, ...]


def trivial_bound(quantity: str, moments: Moments) -> float:
    """What even the worst rule cannot exceed: E|D|, or for the L2 error E(1 + |D|)^2."""
    return 2 + 2 * moments.mean_size - moments.noise if quantity == "l2" else moments.mean_size


def compare(model: BaseModel, cells: Sequence[SweepPoint], findings: Mapping[str, Finding]) -> Comparison:
    """Set the cells of a sweep beside the shipped bounds."""
    exact = isinstance(cells[0].risk, ExactRisk)
    quantities = QUANTITIES[:2] if exact else QUANTITIES
    applications, refused = sort_results(model, findings, quantities)
    moments = model.moments

    def truth(cell: SweepPoint, quantity: str) -> Truth:
        value = getattr(cell.risk, quantity)
        bare = Truth(value, getattr(cell.risk, f"{quantity}_error" if exact else f"{quantity}_se"), {})
        quoted = {}
        for application in applications:
            bound, values = application.bound, {**application.values, "n": cell.n, "k": cell.k}
            if RESULTS[bound.id] == quantity and bound.unmet(values) is None:
                size = bound.value(values)
                ratio = size / float(value) if bare.resolved else math.inf
                vacuous = size >= trivial_bound(quantity, moments)
                quoted[bound.id] = Quoted(
                    size, ratio if math.isfinite(ratio) else None, vacuous, bound.status
                )
        return Truth(value, bare.error, quoted)

    rows = tuple(
        RiskRow(
            cell.n, cell.k, {q: truth(cell, q) for q in quantities}, getattr(cell.risk, "converged", True)
        )
        for cell in cells
    )
    return Comparison(model, exact, findings, tuple(applications), refused, rows, _series(rows, model.d))


def _series(rows: tuple[RiskRow, ...], d: int) -> tuple[Series, ...]:
    ns, ks = sorted({row.n for row in rows}), sorted({row.k for row in rows})
    if all(row.k == paper_k(row.n, d) for row in rows):
        groups = [(f"k = floor(n^({Fraction(2, d + 2)}))", "n", rows)]
    elif len(ks) > len(ns):
        groups = [(f"n = {n}", "k", tuple(row for row in rows if row.n == n)) for n in ns]
    else:
        groups = [(f"k = {k}", "n", tuple(row for row in rows if row.k == k)) for k in ks]
    return tuple(Series(label, varies, group, _rates(group, varies)) for label, varies, group in groups)


def _rates(rows: tuple[RiskRow, ...], varies: str) -> dict[str, float]:
    """Least-squares slopes on logarithmic scales."""
    rates = {}
    for quantity in QUANTITIES[:2]:
        usable = [row for row in rows if row.truths[quantity].resolved]
        if len(usable) > 1:
            sizes = [math.log(getattr(row, varies)) for row in usable]
            risks = [math.log(row.truths[quantity].value) for row in usable]
            rates[quantity] = linear_regression(sizes, risks).slope
    return rates
