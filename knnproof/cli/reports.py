"""What `audit` and `check` share: the ways of showing a report."""

from __future__ import annotations

import argparse
import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from knnproof.checking.results import Report


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--steps", action="store_true", help="show every step, with its slack")
    parser.add_argument("--json", action="store_true", help="print everything as JSON")


def deliver(report: Report, args: argparse.Namespace, grounds: bool) -> int:
    if args.json:
        from knnproof.render.report_json import of_report

        print(json.dumps(of_report(report), indent=1))
    else:
        from knnproof.render.report_text import show

        show(report, args.steps, grounds)
    return report.exit_code
