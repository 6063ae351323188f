"""The one walk by which a term is evaluated outside the kernel.

Each kind of value gives its own operations.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Generic, TypeVar

from knnproof.kernel.terms import Term

V = TypeVar("V")


class Fold(Generic[V]):
    """The values of terms, given `values` for some of their parts. Each distinct part is worked out once."""

    #: By operator, how to evaluate a term that does not simply take the values of its arguments, as a binder.
    whole: ClassVar[Mapping[str, Callable[[Any, Term], Any]]] = {}

    def __init__(self, values: Mapping[Term, V]) -> None:
        self.values, self._known = dict(values), dict(values)

    def __call__(self, term: Term) -> V:
        found = self._known.get(term)
        if found is None:
            if term.op in self.whole:
                found = self.whole[term.op](self, term)
            else:
                found = self.operation(term, [self(arg) for arg in term.args])
            self._known[term] = found
        return found

    def operation(self, term: Term, args: list[V]) -> V:
        """The value of a term from those of its arguments. A leaf with no given value comes here too."""
        raise NotImplementedError
