"""The command line. Each command is a module with `configure(parser)` and `run(args) -> exit code`."""

from __future__ import annotations

import argparse
import atexit
import errno
import gc
import io
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from knnproof.checking.workers import OWN_ARITHMETIC, collect_seldom
from knnproof.errors import InputError, InternalError, SearchFault, described, printable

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
_EXIT_CODES = "Exit codes: 0 as expected, 1 not as expected, 2 bad input, 3 undecided, 4 an internal error."
#: The commands that take formulas, and what starts one that argparse would take for an option.
_TAKE_FORMULAS, _SIGNED_FORMULA = ("prove", "check"), re.compile(r"-(?!-|h$|$)")


def _keep_interrupt(lost: sys.UnraisableHookArgs) -> None:
    """Python drops a Ctrl-C that lands in the callback of a weak reference, so send it again."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
    else:
        sys.__unraisablehook__(lost)


def _own_the_process() -> None:
    """Settings for the whole process, which only the program itself may make."""
    collect_seldom()
    os.environ.update(OWN_ARITHMETIC)
    atexit.register(gc.freeze)  # Or Python would spend a second on garbage as it ends.
    sys.unraisablehook = _keep_interrupt
    warnings.simplefilter("ignore", SearchFault)  # The line's own reason says it.


def _run(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        description = "Machine-checked inequality chains for probability and learning theory."
        overview = argparse.ArgumentParser(prog="knnproof", description=description, epilog=_EXIT_CODES)
        commands = overview.add_subparsers(required=True, metavar="COMMAND")
        for name, summary in COMMANDS.items():
            commands.add_parser(name, help=summary)
        overview.parse_args(words)
        overview.error("the command comes first")
    name, *rest = words
    module = import_module(f"knnproof.cli.{name}_command")  # Only the chosen command's libraries are loaded.
    parser = argparse.ArgumentParser(prog=f"knnproof {name}", description=COMMANDS[name])
    module.configure(parser)
    if name in _TAKE_FORMULAS and "--" not in rest:
        rest = [f" {word}" if _SIGNED_FORMULA.match(word) else word for word in rest]
    # Mixing options in among the other words does not go with `--` in every release of Python.
    args = parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest)
    code = int(module.run(args))
    print(end="", flush=True)  # So that a full disk shows here, and not as the interpreter ends.
    return code


def _silence_output() -> None:
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _failed(message: str, code: int) -> int:
    with suppress(OSError):
        print(f"knnproof: {printable(message)}", file=sys.stderr)
    return code


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        _own_the_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run(list(sys.argv[1:] if argv is None else argv))
    except InputError as error:
        return _failed(str(error), 2)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        _silence_output()
        return 141
    except InternalError as error:
        return _failed(str(error), 4)
    except ImportError as error:
        return _failed(f"the installation is broken: {described(error)}", 4)
    except Exception as error:  # Python would exit with 1, which means a finding.
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            _silence_output()
            return _failed(f"cannot write the output: {error.strerror}", 2)
        return _failed(f"internal error: {described(error)}", 4)
