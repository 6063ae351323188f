"""The rules that a grid can mimic. Each gives the label codes of points, or of a whole grid."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from knnproof.neighbours.array_checks import Exponent
from knnproof.neighbours.arrays import Codes, Floats
from knnproof.neighbours.grid import Grid
from knnproof.neighbours.labels import LabelBook, as_labels
from knnproof.neighbours.rho_ranking import ranked
from knnproof.neighbours.rho_raster import paint

_BATCH = 1 << 20


class Teacher(ABC):
    @abstractmethod
    def codes_at(self, points: Floats) -> Codes: ...

    def codes_on(self, grid: Grid) -> Codes:
        """The code of each node, in the shape of the grid."""
        return np.concatenate([self.codes_at(nodes) for nodes in grid.batches(_BATCH)]).reshape(grid.shape)


@dataclass(eq=False)
class NeighbourRule(Teacher):
    """The commonest label of the k nearest sites; of several, the one with the nearest site."""

    sites: Floats
    codes: Codes
    p: Exponent
    k: int

    def codes_at(self, points: Floats) -> Codes:
        if self.k == 1:
            return self.codes[ranked(self.sites, points, self.p)[:, 0]]
        parts = np.array_split(points, 1 + len(points) * self.k // (4 * _BATCH))
        return np.concatenate([_poll(self.codes[ranked(self.sites, part, self.p, self.k)]) for part in parts])

    def codes_on(self, grid: Grid) -> Codes:
        if self.k == 1 and len(grid.axes) == 2:
            return paint(self.sites, self.codes, grid.axes[0], grid.axes[1], self.p)
        return super().codes_on(grid)


def _poll(ballots: Codes) -> Codes:
    """In each row the first of the commonest codes."""
    order = ballots.argsort(axis=1, kind="stable")
    grouped = np.take_along_axis(ballots, order, axis=1)
    starts = np.ones(ballots.shape, bool)
    starts[:, 1:] = grouped[:, 1:] != grouped[:, :-1]
    group = starts.cumsum().reshape(ballots.shape)
    votes = np.empty(ballots.shape, np.intp)
    np.put_along_axis(votes, order, np.bincount(group.ravel())[group], axis=1)
    return np.take_along_axis(ballots, votes.argmax(axis=1, keepdims=True), axis=1)[:, 0]


@dataclass(eq=False)
class FunctionRule(Teacher):
    """A user's function from an array of points, one to a row, to their labels."""

    function: Callable[[Floats], Any]
    book: LabelBook

    def codes_at(self, points: Floats) -> Codes:
        return self.book.encode(as_labels(self.function(points.copy()), len(points), "the teacher's answer"))
