"""Labels of any kind, kept as small integer codes. Labels that compare equal share a code."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnproof.errors import InputError
from knnproof.neighbours.arrays import Codes

Labels = NDArray[Any]

_LONGEST_INLINE_TEXT = 8
"""An array of text gives every node room for the longest label, so longer ones are held as objects."""


def as_labels(values: Any, count: int, name: str) -> Labels:
    """`count` labels as a flat array, of objects unless NumPy can hold every one of them unchanged."""
    if hasattr(values, "__array__"):
        if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
            raise InputError(f"{name} has masked values")
        labels = np.asarray(values)
        if labels.shape[1:] == (1,):
            labels = labels[:, 0]
    elif isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | Set):
        labels = _array_of(list(values))
    else:
        raise InputError(f"{name} must be a sequence with one label for each point")
    if labels.shape != (count,):
        raise InputError(f"{name} must have one label for each of {count:,} points, not shape {labels.shape}")
    return labels


def _array_of(values: list[Any]) -> Labels:
    kinds = set(map(type, values))
    if len(kinds) == 1 and issubclass(kind := kinds.pop(), (int, float, str, np.generic)):
        if issubclass(kind, str) and max(map(len, values)) > _LONGEST_INLINE_TEXT:
            return np.fromiter(values, object, len(values))
        typed = np.array(values)
        if issubclass(kind, np.generic) or (kind.__module__ == "builtins" and typed.tolist() == values):
            return typed
    return np.fromiter(values, object, len(values))


def _joined(first: Labels, second: Labels) -> Labels:
    """The two in a row, with no label converted to the type of another."""
    if not len(first):
        return second
    if first.dtype == second.dtype or first.dtype.kind == second.dtype.kind != "V":
        return np.concatenate([first, second])
    return np.concatenate([first.astype(object), second.astype(object)])


# Threads that share a mimic share its book, in which a user's teacher may enter new labels at any time.
# The lock is not the book's own, so that a book can be pickled.
_entering = threading.RLock()


class LabelBook:
    """The labels seen so far: `classes[code]` is the label with that code."""

    def __init__(self) -> None:
        self.classes: Labels = np.empty(0)
        self._hashable: dict[Any, int] = {}
        self._unhashable: list[tuple[Any, int]] = []

    def copy(self) -> LabelBook:
        book, classes = LabelBook(), self.classes
        book.encode(classes)
        book.classes = classes
        return book

    def encode(self, labels: Labels) -> Codes:
        """The codes of the labels. New labels are entered in the book."""
        distinct = labels if labels.dtype.kind in "OV" else np.unique(labels)
        with _entering:
            coded = self._enter(distinct)
        return coded if distinct is labels else coded[distinct.searchsorted(labels)]

    def _enter(self, distinct: Labels) -> Codes:
        known = len(self.classes)
        codes, new = [], list[int]()
        for place, label in enumerate(distinct):
            codes.append(self._code(label, known + len(new)))
            if codes[-1] == known + len(new):
                new.append(place)
        if new:
            bulky = distinct.dtype.kind in "SU" and distinct.itemsize > 4 * _LONGEST_INLINE_TEXT
            self.classes = _joined(self.classes, distinct[new].astype(object) if bulky else distinct[new])
        return np.array(codes, np.min_scalar_type(len(self.classes)))

    def _code(self, label: Any, unused: int) -> int:
        if isinstance(label, float | complex | np.inexact | np.datetime64) and label != label:
            raise InputError("a label is NaN; every point needs a label")
        try:
            return self._hashable.setdefault(label, unused)
        except TypeError:
            for other, code in self._unhashable:
                arrays = isinstance(label, np.ndarray) or isinstance(other, np.ndarray)
                if np.array_equal(label, other) if arrays else label == other:
                    return code
            self._unhashable.append((label, unused))
            return unused
