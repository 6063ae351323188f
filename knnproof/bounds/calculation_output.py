"""The value of one bound as plain text and as JSON."""

from __future__ import annotations

from typing import Any

from knnproof.bounds.calculation import Calculation
from knnproof.bounds.knn_results import RESULTS
from knnproof.bounds.numerical_bound import NumericalBound
from knnproof.bounds.risk_json import numbers
from knnproof.bounds.risk_text import TITLES, assignments, not_proved, upward


def calculation_json(calculation: Calculation) -> dict[str, Any]:
    bound = calculation.bound
    return {
        "format": 1,
        "result": bound.id,
        "value": calculation.value,
        "status": bound.status,
        "cited": list(bound.cited),
        "vacuous": calculation.vacuous,
        "parameters": numbers(calculation.parameters),
        "chosen": dict(calculation.chosen),
        "left": str(bound.left),
        "right": str(bound.right),
        "hypotheses": list(bound.hypotheses),
        "evidence": calculation.evidence,
    }


def calculation_lines(calculation: Calculation) -> list[str]:
    bound, parameters = calculation.bound, calculation.parameters
    remark = " (vacuous)" if calculation.vacuous else ""
    lines = [f"{bound.id}: {upward(calculation.value, 7)}{remark}"]
    if bound.cited:
        lines.append(f"  {not_proved(bound.cited)}")
    if parameters:
        lines.append(f"  at {assignments(parameters)}")
    ways = {"least": "the least that reaches the target", "best": "the best", "paper": "floor(n^(2/(d+2)))"}
    if bound.resolution:
        ways |= {"least": "about the least that reaches the target", "best": "about the best"}
    for name, way in calculation.chosen.items():
        lines.append(f"  {name} is {ways[way]}")
    for name in sorted({*bound.moments.values()} - {*parameters}):
        lines.append(f"  {name} is taken at its worst")
    left = TITLES[RESULTS[bound.id]] if bound.id in RESULTS else str(bound.left)
    lines.append(f"  {left} <= {bound.right}")
    if isinstance(bound, NumericalBound):
        lines.append(
            "  for a staircase of m steps, with edges s and heights H, that is certified in ball arithmetic"
        )
    if bound.hypotheses:
        basis = f" ({calculation.evidence} for the model)" if calculation.evidence else ""
        lines.append(f"  assuming {', '.join(bound.hypotheses)}{basis}")
    return lines
