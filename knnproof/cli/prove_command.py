"""`knnproof prove`."""

from __future__ import annotations

import argparse
import json

from knnproof.cli.reports import output

EXIT_CODES = {"proved": 0, "refuted": 1, "undefined": 1, "undecided": 3}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("claim", metavar="CLAIM", help='for example "log(1 + x) <= x"')
    parser.add_argument(
        "--given", action="append", default=[], metavar="COND", help="a condition on the variables"
    )
    parser.add_argument(
        "--integer", action="append", default=[], metavar="NAME", help="a variable that is an integer"
    )
    parser.add_argument("--timeout", type=float, default=5, metavar="SECONDS", help="default: 5")
    parser.add_argument(
        "--steps", action="store_true", help="show the proof, and what SymPy and mpmath found"
    )
    parser.add_argument(
        "--save", metavar="FILE", type=output, help="write the certificate, for `knnproof replay`"
    )
    parser.add_argument("--json", action="store_true", help="print everything as JSON")


def run(args: argparse.Namespace) -> int:
    from knnproof.checking.claims import prove
    from knnproof.report import report_json, wording
    from knnproof.report.proof_text import explained

    verdict = prove(args.claim, args.given, args.integer, args.timeout)
    if args.save and verdict.ruling:
        from knnproof.checking.certificate_files import save

        save([verdict.ruling], args.save)
    proof = explained(verdict.ruling) if verdict.ruling and verdict and (args.steps or args.json) else []
    if args.json:
        print(json.dumps(report_json.of_verdict(verdict, proof), indent=1))
    else:
        checks = [wording.second_opinion(verdict.opinion)] if args.steps and verdict.ruling else []
        print("\n".join([wording.outcome(verdict), *(f"  {line}" for line in (*proof, *checks))]))
    return EXIT_CODES[verdict.status]
