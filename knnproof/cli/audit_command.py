"""`knnproof audit`."""

from __future__ import annotations

import argparse

from knnproof.cli import reports


def configure(parser: argparse.ArgumentParser) -> None:
    reports.configure(parser, notebook=False)


def run(args: argparse.Namespace) -> int:
    from knnproof.checking.runs import audit

    return reports.deliver(audit(), args, grounds=False)
