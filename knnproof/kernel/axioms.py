"""Statements that are believed. An import contract lets only the reader of `library/` make one."""

from __future__ import annotations

from dataclasses import dataclass

from knnproof.kernel.rules import Statement
from knnproof.kernel.terms import Term


@dataclass(frozen=True)
class Axiom:
    """A statement of the library. It holds under the `facts` that its shelf declares."""

    statement: Statement
    facts: tuple[Term, ...] = ()
