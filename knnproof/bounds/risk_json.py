"""Conditions, risks and bounds as JSON."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from knnproof.models.catalogue import CATALOGUE
from knnproof.models.findings import Finding
from knnproof.models.model import BaseModel

if TYPE_CHECKING:
    from knnproof.bounds.comparison import Comparison, RiskRow

# Python refuses to write or read much longer integers.
_MAX_FRACTION_BITS = 13_000


def numbers(values: Mapping[str, Fraction | int]) -> dict[str, float]:
    return {name: int(value) if value.denominator == 1 else float(value) for name, value in values.items()}


def catalogue_json() -> dict[str, Any]:
    return {"format": 1, "models": {name: entry.summary for name, entry in CATALOGUE.items()}}


def model_json(model: BaseModel, findings: Mapping[str, Finding]) -> dict[str, Any]:
    conditions = [
        {
            "condition": finding.condition,
            "holds": finding.holds,
            "evidence": finding.evidence,
            "reason": finding.reason,
            "constants": numbers(finding.constants),
            "witnesses": [
                {**w.at, "ratio": w.ratio if math.isfinite(w.ratio) else None} for w in finding.witnesses
            ],
        }
        for finding in findings.values()
    ]
    return {"format": 1, "model": model.name, "d": model.d, "conditions": conditions}


def comparison_json(comparison: Comparison) -> dict[str, Any]:
    return {
        **model_json(comparison.model, comparison.findings),
        "method": "exact" if comparison.exact else "simulated",
        "results": [_row(row, "error" if comparison.exact else "se") for row in comparison.rows],
        "rates": [{"for": s.label, "in": s.varies, **s.rates} for s in comparison.series if s.rates],
        "refused": dict(comparison.refused),
        "evidence": {a.bound.id: a.evidence for a in comparison.applications},
        "cited": {a.bound.id: list(a.bound.cited) for a in comparison.applications if a.bound.cited},
    }


def _row(row: RiskRow, error_name: str) -> dict[str, Any]:
    fields: dict[str, Any] = {"n": row.n, "k": row.k}
    bounds: dict[str, Any] = {}
    for quantity, truth in row.truths.items():
        fields |= {quantity: float(truth.value), f"{quantity}_{error_name}": truth.error}
        if isinstance(truth.value, Fraction) and truth.value.denominator.bit_length() <= _MAX_FRACTION_BITS:
            fields[f"{quantity}_fraction"] = str(truth.value)
        bounds |= {result: {"on": quantity, **asdict(quoted)} for result, quoted in truth.bounds.items()}
    return {**fields, "converged": row.converged, "bounds": bounds}
