"""Exact integrals of piecewise polynomials whose pieces are cut out by linear inequalities.

A sweep moves a variable through its range one cell at a time. The integrand is evaluated symbolically just
to the right of the cell's start; each comparison made on the way notes where its outcome would change, and
the nearest such place ends the cell. The ends are linear in the variables of the enclosing sweeps, so
comparing them cuts those sweeps' cells in turn.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from knnproof.kernel.rules import Rejected

MAX_NESTING = 12
_RING = fmpq_mpoly_ctx.get(("v", MAX_NESTING))
_VARIABLE = re.compile(r"v(\d+)")
_GENERATORS = _RING.gens()
#: A rational, or a polynomial that is not constant.
Exact: TypeAlias = Any


class Unsupported(Rejected):
    """This cannot be evaluated exactly in this model."""


def settled(value: Exact) -> Exact:
    if isinstance(value, fmpq_mpoly) and value.is_constant():
        return fmpq(0) if value.is_zero() else value.leading_coefficient()
    return value


def level_of(value: Exact) -> int:
    """The innermost sweep whose variable occurs, or -1."""
    if not isinstance(value, fmpq_mpoly):
        return -1
    return level_in(value.str())


@lru_cache(maxsize=2**14)
def level_in(text: str) -> int:
    """The same, from the value's text.

    That is its key in every table, and reading it is faster than `degrees`.
    """
    return max(map(int, _VARIABLE.findall(text)), default=-1)


@dataclass
class Cell:
    """The variable lies just above `start`. `end` is None until something bounds the cell."""

    variable: Exact
    start: Exact
    end: Exact | None
    null_sets_matter: bool
    memo: dict[Any, Any] = field(default_factory=dict)


class Sweeps:
    def __init__(self) -> None:
        self.cells: list[Cell] = []

    def sign(self, value: Exact) -> int:
        """The sign all through the present cells, which are cut short where it would change."""
        value = settled(value)
        if isinstance(value, fmpq):
            return 1 if value > 0 else -1 if value < 0 else 0
        key = value.str()
        level = level_in(key)
        cell = self.cells[level]
        if key not in cell.memo:
            cell.memo[key] = self._sign(value, level, cell)
        found: int = cell.memo[key]
        return found

    def _sign(self, value: Exact, level: int, cell: Cell) -> int:
        if value.total_degree() > 1:
            content, factors = value.factor()
            if any(factor.total_degree() > 1 for factor, _ in factors):
                raise Unsupported("a comparison is not linear")
            result = self.sign(content)
            for factor, multiplicity in factors:
                result *= self.sign(factor) ** int(multiplicity)
            return result
        slope = value.derivative(level).leading_coefficient()
        root = settled(cell.variable - value / slope)
        if self.sign(cell.start - root) >= 0:
            return 1 if slope > 0 else -1
        if cell.end is None or self.sign(root - cell.end) < 0:
            cell.end = root
        return -1 if slope > 0 else 1

    def across(
        self, low: Exact, high: Exact | None, evaluate: Callable[[Exact], Any], null_sets_matter: bool = False
    ) -> Iterator[tuple[Cell, Any]]:
        """Each cell from `low` up to `high`, with the value on it."""
        level = len(self.cells)
        if level == MAX_NESTING:
            raise Unsupported("too many integrals are nested")
        while low is not None and (high is None or self.sign(high - low) > 0):
            cell = Cell(_GENERATORS[level], low, high, null_sets_matter)
            self.cells.append(cell)
            try:
                value = evaluate(cell.variable)
            finally:
                self.cells.pop()
            yield cell, value
            low = cell.end

    def integral(self, value: Exact, cell: Cell) -> Exact:
        """The integral of a polynomial over a cell that `across` has just given."""
        level = len(self.cells)
        if level_of(value) < level:
            return settled(value * (cell.end - cell.start))
        primitive = value.integral(level)
        ends = [
            primitive.compose(*_GENERATORS[:level], _RING.constant(0) + end, *_GENERATORS[level + 1 :])
            for end in (cell.end, cell.start)
        ]
        return settled(ends[0] - ends[1])
