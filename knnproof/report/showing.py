"""`knnproof.show`: several SymPy objects as one output of a cell."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import sympy as sp

from knnproof.errors import InputError, printable
from knnproof.report.explorer import Shown


def _parts(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _row(label: str, value: Any) -> str:
    words = re.sub(r"[^\w ',.:=+*/()-]|_", " ", label)
    formulas = r",\quad ".join(map(sp.latex, _parts(value))) or r"\text{none}"
    return rf"&\text{{{words}:}} && {formulas}"


def show(values: Mapping[str, Any]) -> Shown:
    """A row for each label, with its SymPy object or list of them. Jupyter typesets it.

    >>> show({"slope": sp.Symbol("x") * 2, "roots": [0, 1]})
    slope: 2*x
    roots: 0, 1
    """
    if not isinstance(values, Mapping) or not all(isinstance(label, str) for label in values):
        raise InputError("expected a dict from labels to SymPy objects, such as {'slope': slope}")
    rows = r" \\[4pt] ".join(_row(label, value) for label, value in values.items())
    lines = [f"{label}: {', '.join(map(str, _parts(value))) or 'none'}" for label, value in values.items()]
    typeset = rf"$\displaystyle\begin{{aligned}}{rows}\end{{aligned}}$"
    return Shown({"text/latex": typeset, "text/plain": "\n".join(map(printable, lines))})
