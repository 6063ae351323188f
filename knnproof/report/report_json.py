"""Verdicts and reports as JSON."""

from __future__ import annotations

from dataclasses import asdict
from math import isfinite
from typing import Any

from knnproof.checking.results import Claim, Report, Result, Step
from knnproof.checking.verdicts import Verdict

FORMAT = 1


def _number(value: float | None) -> float | None:
    return value if value is not None and isfinite(value) else None


def _backing(verdict: Verdict) -> dict[str, Any]:
    witness = (
        None if verdict.witness is None else {name: str(value) for name, value in verdict.witness.items()}
    )
    draws = {source: list(map(str, values)) for source, values in verdict.draws.items()}
    return (
        {"witness": witness}
        | ({"family": dict(verdict.family)} if verdict.family else {})
        | ({"model": verdict.model, "draws": draws} if verdict.model else {})
    )


def of_verdict(verdict: Verdict, proof: list[str]) -> dict[str, Any]:
    found = {
        "format": FORMAT,
        "status": verdict.status,
        "claim": str(verdict.claim),
        "given": verdict.conditions,
    }
    return (
        found
        | _backing(verdict)
        | {"reason": verdict.reason, "trusted": sorted(verdict.uses), "proof": proof}
    )


def _step(step: Step) -> dict[str, Any]:
    evidence = step.evidence
    return {
        **{
            name: getattr(step, name)
            for name in ("claim", "line", "column", "text", "printed", "status", "expected")
        },
        "relation": str(step.verdict.claim),
        "by": list(step.hints),
        "uses": sorted(step.verdict.uses),
        **_backing(step.verdict),
        "reason": step.reason,
        "note": step.note,
        "sympy": evidence.sympy,
        "symbolic": evidence.symbolic,
        "sides": list(map(_number, evidence.sides)),
        "slack": _number(evidence.slack),
        "evaluated_at": evidence.where,
    } | ({"reading": asdict(step.reading)} if step.reading else {})


def _claim(claim: Claim) -> dict[str, Any]:
    names = ("name", "line", "statement", "status", "expected", "note")
    return {name: getattr(claim, name) for name in names} | {"rests_on": list(claim.rests_on)}


def _result(result: Result) -> dict[str, Any]:
    return {
        **{name: getattr(result, name) for name in ("id", "status", "title", "path", "model")},
        "about": list(result.about),
        "slips": list(result.slips),
        "examples": list(result.examples),
        "rests_on": list(result.rests_on),
        "claims": list(map(_claim, result.claims)),
        "steps": list(map(_step, result.steps)),
    }


def of_report(report: Report) -> dict[str, Any]:
    return {"format": FORMAT, "results": list(map(_result, report.results))}
