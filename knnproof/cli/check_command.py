"""`knnproof check`."""

from __future__ import annotations

import argparse

from knnproof.cli import reports


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a derivation")
    reports.configure(parser)
    parser.add_argument("--save", metavar="FILE", help="write the lines' certificates, for `knnproof replay`")


def run(args: argparse.Namespace) -> int:
    from knnproof.checking.documents import check

    report = check(*args.files)
    if args.save:
        from knnproof.checking.certificate_files import save

        save(
            [s.verdict.certificate for result in report for s in result.steps if s.verdict.certificate],
            args.save,
        )
    return reports.deliver(report, args, grounds=True)
