"""`knnproof bound`: the value of a bound, its best k, or the least n for a target."""

from __future__ import annotations

import argparse
import json
import re
from fractions import Fraction

from knnproof.bounds.calculation import calculate
from knnproof.bounds.calculation_output import calculation_json, calculation_lines
from knnproof.bounds.knn_results import checked_bounds
from knnproof.derivation.spelling import plain_name
from knnproof.errors import InputError
from knnproof.models.arguments import refuse_grouping
from knnproof.models.formulas import Formula, to_float


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("result", metavar="RESULT", help="a result's id, such as knn-rates/theorem-1 or just theorem-1")
    words = "such as n=1e6 alpha=1/2; k may be `best` or `paper`"
    add("values", nargs="*", default=[], metavar="NAME=VALUE", help=words)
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
    calculation = calculate(bound, values, rule, target, args.model)
    if args.json:
        print(json.dumps(calculation_json(calculation), indent=2))
    else:
        print("\n".join(calculation_lines(calculation)))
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
