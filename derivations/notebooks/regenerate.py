"""Generate the notebooks in this folder from the derivation files, and execute them."""

from __future__ import annotations

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat

import knnproof
from knnproof.bounds.exploring import BoundExplorer
from knnproof.bounds.shipped_notebooks import TITLES, differences, executed, grouped
from knnproof.files import replacing
from knnproof.report.notebook import as_text, notebook

FOLDER = Path(__file__).resolve().parent
MAX_KERNELS = 4


def staleness(path: Path, fresh: Any) -> list[str]:
    try:
        return differences(nbformat.read(path, as_version=4), fresh)
    except (OSError, ValueError, nbformat.ValidationError) as error:
        return [f"cannot read it: {error}"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="such as lemma-2 (default: all)")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if one is stale")
    args = parser.parse_args()
    groups, stale = grouped(knnproof.audit()), False
    if unknown := set(args.names) - groups.keys():
        parser.error(f"no notebook {', '.join(sorted(unknown))}; choose from {', '.join(groups)}")
    runs = {}
    with ThreadPoolExecutor(min(MAX_KERNELS, os.cpu_count() or 1)) as kernels:
        for name in args.names or groups:
            files = [BoundExplorer(result) for result in groups[name]]
            book = notebook(files, FOLDER, TITLES.get(name, name), outputs=False)
            runs[name] = kernels.submit(executed, book, FOLDER)
    for name, run in runs.items():
        path, fresh = FOLDER / f"{name}.ipynb", run.result()
        found = staleness(path, fresh) if args.check else []
        if not args.check:
            with replacing(path) as scratch:
                scratch.write_text(as_text(fresh), encoding="utf-8")
        state = "stale" if found else "up to date" if args.check else "written"
        print(f"{path.name}: {state}", *(line[:200] for line in found[:20]), sep="\n    ", flush=True)
        stale |= bool(found)
    for path in sorted(path for path in FOLDER.glob("*.ipynb") if path.stem not in groups):
        print(f"{path.name}: no derivation gives this notebook; remove it")
        stale = True
    if stale and args.check:
        print("To bring them up to date: python derivations/notebooks/regenerate.py")
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
