"""Conditions, risks and bounds as plain text."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from typing import TYPE_CHECKING

from knnproof.errors import printable
from knnproof.models.catalogue import CATALOGUE
from knnproof.models.findings import Finding, Witness
from knnproof.models.model import BaseModel

if TYPE_CHECKING:
    from knnproof.bounds.comparison import Comparison, Quoted, Truth

TITLES = {"excess": "Excess error", "l2": "L2 error", "I": "Approximation error I", "J": "Estimation error J"}
_EVIDENCE = {
    "proved": "proved",
    "argued": "by a written argument, not machine-checked",
    "searched": "only searched",
}


def short_id(result: str) -> str:
    return result.rpartition("/")[2]


def upward(value: float, digits: int) -> str:
    """A bound's decimal, which is rounded up so that it stays a bound."""
    return f"{float(Context(digits, ROUND_CEILING).create_decimal(repr(value))):.{digits}g}"


def not_proved(cited: Sequence[str]) -> str:
    return f"cited, not proved: it rests on {', '.join(cited)}, which no machine has checked"


def column_title(result: str, status: str) -> str:
    return short_id(result) + ("" if status == "proved" else f" ({status})")


def assignments(values: Mapping[str, Fraction | int]) -> str:
    def shown(value: Fraction | int) -> str:
        simple = value.denominator == 1 or (value.denominator < 1000 and 10**9 % value.denominator)
        return str(value) if simple and abs(value.numerator) < 10**50 else f"{float(value):.10g}"

    return ", ".join(f"{name} = {shown(value)}" for name, value in values.items())


def table(rows: Sequence[Sequence[str]], left: int = 0) -> list[str]:
    """Aligned columns, of which the first `left` are flush left."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    aligned = (
        [f"{cell:{'<' if i < left else '>'}{widths[i]}}" for i, cell in enumerate(row)] for row in rows
    )
    return [("  " + "  ".join(cells)).rstrip() for cells in aligned]


def catalogue_lines() -> list[str]:
    return table([(name, entry.summary) for name, entry in CATALOGUE.items()], left=2)


def model_lines(model: BaseModel, findings: Mapping[str, Finding], *, reasons: bool = False) -> list[str]:
    """The model's conditions. A failure always comes with its reason and its points."""
    summary = f": {model.summary}" if model.summary else ""
    lines = [f"{printable(model.name[:200], keep='')} (d = {model.d}){summary}"]
    for finding in findings.values():
        verdict = {True: "holds", False: "fails", None: "undecided"}[finding.holds]
        constants = f" with {assignments(finding.constants)}" if finding.constants else ""
        lines.append(f"  {finding.condition:<20}{verdict}{constants} ({_EVIDENCE[finding.evidence]})")
        if reasons or not finding.holds:
            lines += [" " * 24 + line for line in (finding.reason, *map(_witness, finding.witnesses))]
    return lines


def _witness(witness: Witness) -> str:
    def shown(place: float | tuple[float, ...]) -> str:
        numbers = [f"{x:.13g}" for x in (place if isinstance(place, tuple) else [place])]
        return numbers[0] if len(numbers) == 1 else f"({', '.join(numbers)})"

    return f"ratio {witness.ratio:.4g} at " + ", ".join(
        f"{name} = {shown(at)}" for name, at in witness.at.items()
    )


def comparison_lines(comparison: Comparison) -> list[str]:
    lines, rows = model_lines(comparison.model, comparison.findings), comparison.rows
    error_title = "error bound" if comparison.exact else "std. error"
    for quantity in rows[0].truths:
        truths = [row.truths[quantity] for row in rows]
        ids = {result: column_title(result, q.status) for t in truths for result, q in t.bounds.items()}
        cells = [["n", "k", "exact" if comparison.exact else "simulated", error_title, *ids.values()]]
        for row, truth in zip(rows, truths, strict=True):
            quoted = [_quoted(truth.bounds.get(result)) for result in ids]
            cells.append([str(row.n), str(row.k), _value(truth), f"{truth.error:.2g}", *quoted])
        lines += ["", TITLES[quantity], *table(cells)]
        for series in comparison.series:
            if quantity in series.rates:
                lines.append(
                    f"  fitted rate: {series.varies}^{series.rates[quantity]:.3f} for {series.label}"
                )
    notes = _notes(comparison)
    return [*lines, "", *notes] if notes else lines


def _value(truth: Truth) -> str:
    value = float(truth.value)
    if isinstance(truth.value, Fraction):
        return f"{truth.value} = {value:.8g}" if 1 < truth.value.denominator < 10**8 else f"{value:.8g}"
    digits = math.ceil(math.log10(value / truth.error)) + 1 if truth.resolved and truth.error else 2
    return f"{value:#.{min(digits, 8)}g}" if value else "0"


def _quoted(quoted: Quoted | None) -> str:
    if quoted is None:
        return "-"
    ratio = "" if quoted.ratio is None else f" ({float(f'{quoted.ratio:.3g}'):g}x)"
    star = "*" if quoted.vacuous else ""
    return f"{star}{upward(quoted.value, 4)}{ratio}"


def _notes(comparison: Comparison) -> list[str]:
    quoted = [q for row in comparison.rows for truth in row.truths.values() for q in truth.bounds.values()]
    notes = ["In brackets: the bound divided by the truth."] if quoted else []
    if any(q.vacuous for q in quoted):
        notes.append("* Vacuous: no rule at all has a larger error on this model.")
    notes += [f"{short_id(result)} is not quoted: {why}." for result, why in comparison.refused.items()]
    for application in comparison.applications:
        name = short_id(application.bound.id)
        if application.bound.cited:
            notes.append(f"{name} is {not_proved(application.bound.cited)}.")
        if application.evidence == "searched":
            notes.append(f"{name} rests on conditions that were only searched.")
        for row in comparison.rows:
            condition = application.bound.unmet({**application.values, "n": row.n, "k": row.k})
            if condition is not None:
                notes.append(f"{name} is {application.bound.claimed} only for {condition}.")
    for row in comparison.rows:
        if not row.converged:
            notes.append(
                f"At n = {row.n}, k = {row.k} the work limit came before the relative error was reached."
            )
    return list(dict.fromkeys(notes))
