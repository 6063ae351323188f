"""`knnproof replay`."""

from __future__ import annotations

import argparse

from knnproof.errors import printable


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="certificates written by --save")


def run(args: argparse.Namespace) -> int:
    from knnproof.checking.replaying import replay
    from knnproof.report.wording import outcome

    verdicts = replay(args.file)
    for verdict in verdicts:
        print(printable(outcome(verdict)))
    return int(any(verdict.certificate is None for verdict in verdicts))
