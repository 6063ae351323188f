"""`knnproof risk`: a model's true risks beside the bounds on them."""

from __future__ import annotations

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

from knnproof.bounds.comparison import compare
from knnproof.bounds.risk_json import comparison_json
from knnproof.bounds.risk_text import comparison_lines
from knnproof.errors import InputError
from knnproof.files import replacing, writable_plot
from knnproof.models.arguments import load_model, refuse_grouping
from knnproof.models.conditions import model_conditions
from knnproof.models.formulas import Formula
from knnproof.models.sweeps import sizes_between, sweep_risks

_SIZES = "such as 1000, a list 100,1e3,1e4 or a range 1e2..1e5"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="a name from `knnproof models`, or a model file")
    add("-n", required=True, action="append", metavar="N", help=f"the sample size, {_SIZES}")
    add("-k", action="append", metavar="K", help="the neighbours, likewise (default floor(n^(2/(d+2))))")
    add("--exact", action="store_true", help="do not simulate; for one-dimensional and finite models")
    add("--seed", type=int, default=0, metavar="S", help="for the simulation (default 0)")
    add(
        "--rel-error",
        type=float,
        default=0.01,
        metavar="R",
        help="its relative standard error (default 0.01)",
    )
    add("--jobs", type=int, metavar="J", help="the number of processes (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster with this scheduler")
    add("--json", action="store_true", help="print JSON")
    add("--plot", metavar="FILE", help="draw a log-log plot (.png, .svg or .pdf)")


def run(args: argparse.Namespace) -> int:
    ns, ks = _sizes(args.n, "n"), None if args.k is None else _sizes(args.k, "k")
    if args.plot is not None:
        writable_plot(Path(args.plot))
    model = load_model(args.model)
    with ExitStack() as stack:
        client = None if args.scheduler is None else stack.enter_context(_cluster(args.scheduler))
        options = {name: getattr(args, name) for name in ("exact", "seed", "rel_error", "jobs")}
        cells = sweep_risks(
            model, ns, ks, client=client, progress=stack.enter_context(_progress()), **options
        )
    if sys.stderr.isatty():
        print("Checking the derivations of the bounds ...", file=sys.stderr)
    comparison = compare(model, cells, model_conditions(model))
    if args.json:
        print(json.dumps(comparison_json(comparison), indent=2))
    else:
        print("\n".join(comparison_lines(comparison)))
    if args.plot is not None:
        from knnproof.bounds.risk_plot import plot_comparison

        with replacing(args.plot) as path:
            plot_comparison(comparison, path)
    return 0


def _sizes(texts: list[str], name: str) -> list[int]:
    """Numbers and ranges, between commas."""

    def whole(text: str) -> int:
        refuse_grouping(text, name)
        try:
            value = None if re.match(r"\s*0\d", text) else Formula.parse(text, 0).at()
        except InputError:
            value = None
        if not isinstance(value, Fraction) or value.denominator != 1 or not 1 <= value <= 10**18:
            raise InputError(f"{name} must be a whole number from 1 up, {_SIZES}, not {','.join(texts)!r}")
        return int(value)

    sizes = []
    for item in ",".join(texts).split(","):
        low, dots, high = item.partition("..")
        sizes += sizes_between(whole(low), whole(high if dots else low))
    return sizes


def _cluster(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'knnproof[dask]'") from None
    try:
        return Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None]]:
    """A bar on the standard error stream, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("Pairs (n, k)", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
