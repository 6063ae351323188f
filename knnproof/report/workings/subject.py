"""A step as SymPy has it, and a cell that is proposed for it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from knnproof.checking.results import Step
from knnproof.derivation.symbolic.covering import Opaque
from knnproof.kernel.printer import plain

#: A larger expression is not differentiated or sampled: no one would read the result.
MAX_OPERATIONS = 30


@dataclass(frozen=True)
class Working:
    """`words` are Markdown. `succeeded` sees the cell's variables after it has run."""

    title: str
    words: str
    source: str
    succeeded: Callable[[Mapping[str, Any]], object]


def python_name(symbol: Any) -> str:
    """Its own name if that is one letter, which no other name in a cell is."""
    return str(symbol.name) if re.fullmatch("[A-Za-z]", symbol.name) else "variable"


class Subject:
    """A step that is a relation. `address` is the code that gives it in a notebook."""

    def __init__(self, step: Step, address: str) -> None:
        self.step, self.address = step, address
        self.relation, self.conditions = step.as_sympy(), step.verdict.conditions_as_sympy()
        self.holds = step.status != "refuted"
        self.is_equation = self.relation.rel_op == "=="
        self.is_inequality = self.relation.rel_op in ("<", "<=", ">", ">=")
        #: The names of the sides, in an inequality by their size.
        self.small, self.large = ("rhs", "lhs") if self.relation.rel_op[0] == ">" else ("lhs", "rhs")

    def side(self, name: str) -> Any:
        return getattr(self.relation, name)

    @property
    def is_elementary(self) -> bool:
        return not self.relation.has(Opaque, AppliedUndef)

    def conditions_on(self, symbol: Any) -> list[Any]:
        return [condition for condition in self.conditions if symbol in condition.free_symbols]

    def variables(self) -> list[Any]:
        """The real variables that may be moved: no named hypothesis speaks of them, and no equation."""
        question = self.step.verdict.question
        statements = [statement for _, statement in question.hypotheses]
        held = {variable for each in statements for variable in each.formula.free.difference(each.parameters)}
        named = {plain(variable.name) for variable in held & question.claim.free}
        return [
            symbol
            for symbol in sorted(self.relation.free_symbols, key=str)
            if symbol.is_real and not symbol.is_integer and symbol.name not in named
            if not any(condition.has(sp.Eq) for condition in self.conditions_on(symbol))
        ]

    def cell(self, *lines: str, variable: Any = None) -> str:
        """The lines, after those that fetch the step and its variable."""
        opening = [f"step = {self.address}.as_sympy()"]
        if variable is not None:
            opening.append(f"{python_name(variable)} = knnproof.symbols_of(step, {variable.name!r})")
        return "\n".join([*opening, *lines])
