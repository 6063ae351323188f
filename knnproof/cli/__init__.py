"""The command line. Each command is a module with `configure(parser)` and `run(args) -> exit code`."""

from __future__ import annotations

import argparse
import gc
import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from importlib import import_module

from knnproof.errors import InputError

COMMANDS: dict[str, str] = {
    "audit": "check both papers, line by line",
    "check": "check derivation files, or the displays of a .tex file",
    "prove": "decide one inequality, with no hints",
    "replay": "check saved certificates again, without the search",
    "mimic": "build a training set on which any 1-NN rule imitates a given classifier",
    "bound": "evaluate a checked bound, or find its best k or the least n for a target error",
    "risk": "set the true k-NN risks of a model beside the checked bounds",
    "models": "list the named models, or check which conditions a model meets",
}


def _keep_interrupt(lost: sys.UnraisableHookArgs) -> None:
    """Python drops a Ctrl-C that lands in the callback of a weak reference, so send it again."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(lost)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="knnproof",
        description="Machine-checked inequality chains for probability and learning theory.",
        epilog="Exit codes: 0 as expected, 1 not as expected, 2 bad input, 3 undecided.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:  # Only the chosen command's libraries are loaded.
            module = import_module(f"knnproof.cli.{name}_command")
            module.configure(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    gc.set_threshold(100_000, 20, 50)  # A search makes many small objects that live long.
    sys.unraisablehook = _keep_interrupt
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(args.run(args))
    except InputError as error:
        print(f"knnproof: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
