"""What `audit` and `check` share: the ways of showing a report."""

from __future__ import annotations

import argparse
import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from knnproof.errors import InputError
from knnproof.files import replacing, writable

if TYPE_CHECKING:
    from knnproof.checking.results import Report


def configure(parser: argparse.ArgumentParser, notebook: bool = True) -> None:
    add = parser.add_argument
    add("--details", action="store_true", help="show every finding, file and failure in full")
    add("--steps", action="store_true", help="show the details, and every step with its slack")
    add("--json", action="store_true", help="print everything as JSON")
    add("--html", metavar="FILE", type=output, help="write the report as one page that works offline")
    if notebook:
        add("--notebook", metavar="FILE", type=output, help="write a Jupyter notebook, with its outputs")


def output(name: str) -> Path:
    """Refused before the check and not after it. `--html a.md b.md` would otherwise overwrite a proof."""
    from knnproof.derivation.loading import is_paper

    if Path(name).suffix.lower() == ".md" or is_paper(name):
        raise argparse.ArgumentTypeError(f"{name} is named like a derivation; give the file to write")
    try:
        return writable(name)
    except InputError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _command(args: argparse.Namespace) -> str:
    """The command with those of its options that bear on a verdict."""
    files = getattr(args, "files", None)
    options = [
        f"--{name}={value}" for name in ("given", "integer") for value in getattr(args, name, None) or ()
    ]
    return shlex.join(["knnproof", *(["check", *files, *options] if files else ["audit"])])


def write(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace")


def _write_files(report: Report, args: argparse.Namespace) -> None:
    if args.html:
        from knnproof.report.report_html import page

        write(args.html, page(report, _command(args)))
    if book := getattr(args, "notebook", None):
        from knnproof.bounds.exploring import BoundExplorer
        from knnproof.report.notebook import as_text, notebook

        files = [BoundExplorer(result, args.given, args.integer) for result in report]
        write(book, as_text(notebook(files, book.resolve().parent)))


def deliver(report: Report, args: argparse.Namespace, grounds: bool) -> int:
    if args.json:
        from knnproof.report.report_json import of_report

        print(json.dumps(of_report(report), indent=1))
    else:
        from knnproof.report.report_text import show

        show(report, args.details, args.steps, grounds)
    _write_files(report, args)
    return report.exit_code
