"""`knnproof models`: the catalogue, or the conditions that one model meets."""

from __future__ import annotations

import argparse
import json

from knnproof.bounds.risk_json import catalogue_json, model_json
from knnproof.bounds.risk_text import catalogue_lines, model_lines
from knnproof.models.arguments import load_model
from knnproof.models.conditions import model_conditions


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", nargs="?", metavar="MODEL", help="a name or a model file; without it, the names are listed")
    add("--search", action="store_true", help="search numerically even where there is a written argument")
    add("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    if args.model is None:
        report, lines = catalogue_json(), catalogue_lines()
    else:
        model = load_model(args.model)
        findings = model_conditions(model, search=args.search)
        report, lines = model_json(model, findings), model_lines(model, findings, reasons=True)
    print(json.dumps(report, indent=2) if args.json else "\n".join(lines))
    return 0
