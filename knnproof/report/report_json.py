"""Verdicts and reports as JSON."""

from __future__ import annotations

from dataclasses import asdict
from math import isfinite
from typing import Any

from knnproof.checking.results import Claim, Report, Result, Step
from knnproof.checking.verdicts import Verdict
from knnproof.crosscheck.opinion import Opinion
from knnproof.report.findings import Finding
from knnproof.report.overview import Paper, papers
from knnproof.report.tally import confirmations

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
        | _opinion(verdict.opinion)
    )


def _opinion(opinion: Opinion) -> dict[str, Any]:
    return {
        "symbolic": opinion.symbolic,
        "left_open": opinion.left_open,
        "evaluations": opinion.evaluations,
        "sides": list(map(_number, opinion.sides)),
        "slack": _number(opinion.slack),
        "evaluated_at": opinion.where,
    }


def _step(step: Step) -> dict[str, Any]:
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
        "place": step.place,
        "sympy": step.evidence.sympy,
        **_opinion(step.evidence),
    } | ({"reading": asdict(step.reading)} if step.reading else {})


def _claim(claim: Claim) -> dict[str, Any]:
    names = ("name", "line", "statement", "status", "expected", "note", "place")
    return {name: getattr(claim, name) for name in names} | {"rests_on": list(claim.rests_on)}


def _result(result: Result) -> dict[str, Any]:
    return {
        **{name: getattr(result, name) for name in ("id", "status", "title", "path", "model", "place")},
        "paper": asdict(result.paper) if result.paper else None,
        "about": list(result.about),
        "slips": list(result.slips),
        "examples": list(result.examples),
        "rests_on": list(result.rests_on),
        "claims": list(map(_claim, result.claims)),
        "steps": list(map(_step, result.steps)),
    }


def _finding(finding: Finding, paper: Paper) -> dict[str, Any]:
    return {
        "result": finding.result.id,
        "claim": finding.claim.name,
        "line": finding.printed.line if finding.printed else finding.claim.line,
        **{name: getattr(finding, name) for name in ("kind", "number", "place", "says", "status", "note")},
        "statement": finding.words,
        "repairs": [claim.name for claim in finding.repairs],
        "bears_on": [theorem.result.id for theorem in paper.resting_on(finding)],
    }


def of_report(report: Report) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "results": list(map(_result, report.results)),
        "findings": [_finding(finding, paper) for paper in papers(report) for finding in paper.findings],
        "confirmed": {
            each.checker.lower(): {"steps": each.confirmed, "of": each.among}
            for each in confirmations(report)
        },
    }
