"""`knnproof bound`: the value of a bound, its best k, or the least n for a target."""

from __future__ import annotations

import argparse
import json
import math
import re
from fractions import Fraction
from typing import Any

from knnproof.bounds.comparison import trivial_bound
from knnproof.bounds.evaluation import MOMENTS, Bound, best_k, least_n
from knnproof.bounds.knn_results import PARAMETERS, RESULTS, apply_to, checked_bounds
from knnproof.bounds.numerical_bound import NumericalBound
from knnproof.bounds.risk_json import numbers
from knnproof.bounds.risk_text import TITLES, assignments, not_proved, upward
from knnproof.derivation.tokens import plain_name
from knnproof.errors import InputError, suggestion
from knnproof.models.arguments import load_model, paper_k, refuse_grouping
from knnproof.models.conditions import model_conditions
from knnproof.models.formulas import Formula, to_float
from knnproof.models.model import Moments


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("result", metavar="RESULT", help="a result's id, such as knn-rates/theorem-1 or just theorem-1")
    words = "such as n=1e6 alpha=1/2; k may be `best` or `paper`"
    # With nargs="*", argparse would refuse values that come after an option.
    add("values", nargs="+", default=[], metavar="NAME=VALUE", help=words).required = False
    add("--target", metavar="ERROR", help="find the least n at which the bound is at most this")
    add(
        "--model",
        metavar="MODEL",
        help="take d and the constants from a model, which must meet the hypotheses",
    )
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    texts = _assignments(args.values)
    rule = texts.pop("k").lower() if texts.get("k", "").lower() in ("best", "paper") else "best"
    values: dict[str, Fraction | int] = {name: _number(name, text) for name, text in texts.items()}
    target = None if args.target is None else _number("the target", args.target)
    [bound] = checked_bounds(args.result)
    known = [*dict.fromkeys([*bound.variables, *PARAMETERS, *MOMENTS])]
    if unknown := [name for name in values if name not in known]:
        # Of c_star and C_star, the one that is suggested is the last.
        hint = suggestion(unknown[0], sorted(known, key=lambda name: name[0] == unknown[0][0]))
        needed = f"{bound.id} needs {', '.join(bound.required)}"
        raise InputError(f"{unknown[0]} is not a parameter; {needed}{hint}")
    # Without a model, the worst one decides what is vacuous.
    moments, evidence = Moments(mean_size=1, noise=0), None
    if args.model is not None:
        model = load_model(args.model)
        application = apply_to(bound, model, model_conditions(model))
        if application.refusal:
            raise InputError(f"{bound.id} does not apply to this model: {application.refusal}")
        if both := [name for name in values if name in application.values]:
            raise InputError(f"{both[0]} comes from the model, so it cannot be given as well")
        values, moments, evidence = {**values, **application.values}, model.moments, application.evidence
    chosen = _choose_sizes(bound, values, rule, target)
    value = bound.value(values)
    if math.isinf(value):
        raise InputError(f"the value of {bound.id} is beyond the range of doubles")
    used = [*bound.required, *bound.moments.values(), *(["n", "k"] if chosen else [])]
    shown = {name: values[name] for name in sorted(values, key=_place) if name in used}
    report = {
        "format": 1,
        "result": bound.id,
        "value": value,
        "status": bound.status,
        "cited": list(bound.cited),
        "vacuous": value >= trivial_bound(RESULTS[bound.id], moments) if bound.id in RESULTS else None,
        "parameters": numbers(shown),
        "chosen": chosen,
        "left": str(bound.left),
        "right": str(bound.right),
        "hypotheses": list(bound.hypotheses),
        "evidence": evidence,
    }
    print(json.dumps(report, indent=2) if args.json else "\n".join(_lines(bound, report, shown)))
    return 0


def _assignments(words: list[str]) -> dict[str, str]:
    texts: dict[str, str] = {}
    for word in words:
        name, equals, text = word.partition("=")
        name = plain_name(
            re.sub(r"[_^]?[*∗]$", "_star", name.strip()).replace("\N{COMBINING MACRON}", "_bar")
        )
        if not equals or not name:
            raise InputError(f"write NAME=VALUE with no spaces, such as n=1000, not {word!r}")
        if name in texts:
            raise InputError(f"{name} is given twice")
        texts[name] = text.strip()
    return texts


def _number(name: str, text: str) -> Fraction:
    if name in ("n", "k"):
        refuse_grouping(text, name)
    if re.search(r"\d[,'_\s]\d", text) and "(" not in text:
        raise InputError(f"{name} must be a number with a decimal point and no other marks, not {text!r}")
    try:
        value = Formula.parse(text, 0).at()
    except InputError as error:
        raise InputError(f"in the value of {name}: {error}") from None
    if not (value == 0 or 1e-300 < abs(to_float(value)) < 1e300):
        raise InputError(
            f"{name} must be a number such as 0.5, 1/3 or 1e6, from 1e-300 to 1e300, not {text!r}"
        )
    return Fraction(value)


def _place(name: str) -> int:
    return PARAMETERS.index(name) if name in PARAMETERS else len(PARAMETERS)


def _choose_sizes(
    bound: Bound, values: dict[str, Fraction | int], rule: str, target: Fraction | None
) -> dict[str, str]:
    """Fills in n and k where they were left open, and says how each was chosen."""
    open_k = "k" not in values and "k" in bound.required
    if target is not None:
        if "n" in values or rule == "paper" or "k" not in bound.required:
            raise InputError(
                "--target finds n for a bound in k, so leave n out, and give k or leave it out too"
            )
        values["n"], values["k"] = least_n(bound, values, target)
        return {"n": "least", **({"k": "best"} if open_k else {})}
    if open_k and rule == "paper":
        n, d = values.get("n", 0), values.get("d", 0)
        if not (n == int(n) >= 1 and 1 <= d == int(d) <= 10**6):
            raise InputError("k=paper needs whole numbers n and d, from 1 up")
        values["k"] = paper_k(int(n), int(d))
    elif open_k:
        values["k"] = best_k(bound, values)
    return {"k": rule} if open_k else {}


def _lines(bound: Bound, report: dict[str, Any], shown: dict[str, Fraction | int]) -> list[str]:
    lines = [f"{bound.id}: {upward(report['value'], 7)}" + " (vacuous)" * bool(report["vacuous"])]
    lines += [f"  {not_proved(bound.cited)}"] if bound.cited else []
    lines += [f"  at {assignments(shown)}"] if shown else []
    ways = {"least": "the least that reaches the target", "best": "the best", "paper": "floor(n^(2/(d+2)))"}
    if bound.resolution:
        ways |= {"least": "about the least that reaches the target", "best": "about the best"}
    lines += [f"  {name} is {ways[way]}" for name, way in report["chosen"].items()]
    lines += [f"  {name} is taken at its worst" for name in sorted({*bound.moments.values()} - {*shown})]
    left = TITLES[RESULTS[bound.id]] if bound.id in RESULTS else report["left"]
    lines.append(f"  {left} <= {report['right']}")
    if isinstance(bound, NumericalBound):
        lines.append(
            "  for a staircase of m steps, with edges s and heights H, that is certified in ball arithmetic"
        )
    if bound.hypotheses:
        basis = f" ({report['evidence']} for the model)" if report["evidence"] else ""
        lines.append(f"  assuming {', '.join(bound.hypotheses)}{basis}")
    return lines
