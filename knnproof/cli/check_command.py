"""`knnproof check`."""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from knnproof.cli import reports
from knnproof.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a derivation (.md) or a paper's source (.tex)")
    reports.configure(parser)
    add("--save", metavar="FILE", type=reports.output, help="write the certificates, for `knnproof replay`")
    add = parser.add_argument_group("for .tex files").add_argument
    add("--given", action="append", default=[], metavar="COND", help="a hypothesis for every line")
    add("--integer", action="append", default=[], metavar="NAME", help="a variable that is an integer")
    add("--derivation", metavar="FILE.md", help="write the lines as a new derivation, to carry on from")


def _refuse_shared_files(args: argparse.Namespace) -> None:
    outputs = [os.path.realpath(path) for path in (args.html, args.notebook, args.save) if path]
    for path in outputs:
        if outputs.count(path) > 1 or path in map(os.path.realpath, args.files):
            raise InputError("each output needs a file of its own, which is not an input", path)


def _refuse_bad_derivation(args: argparse.Namespace) -> None:
    """Before the check and not after it. An existing derivation may hold hours of work."""
    from knnproof.derivation.loading import is_paper

    target = Path(args.derivation)
    if len(args.files) > 1 or not is_paper(args.files[0]):
        raise InputError("--derivation is written from one .tex file")
    if target.suffix.lower() != ".md":
        raise InputError("the name of a derivation ends in .md", args.derivation)
    if os.path.lexists(target):
        raise InputError("this file exists; remove it or choose another name", args.derivation)
    if not os.path.isdir(target.parent):
        raise InputError("cannot write it: its folder is missing", args.derivation)


def _write_derivation(args: argparse.Namespace) -> None:
    from knnproof.checking.papers import load_paper
    from knnproof.latex.derivation import as_derivation

    reports.write(Path(args.derivation), as_derivation(load_paper(args.files[0], args.given, args.integer)))


def run(args: argparse.Namespace) -> int:
    from knnproof.checking.runs import check

    _refuse_shared_files(args)
    if args.derivation:
        _refuse_bad_derivation(args)
    report = check(*args.files, given=args.given, integers=args.integer)
    if args.derivation:
        _write_derivation(args)
    if args.save:
        from knnproof.checking.certificate_files import save

        save(
            [step.verdict.ruling for result in report for step in result.steps if step.verdict.ruling],
            args.save,
        )
    return reports.deliver(report, args, grounds=True)
