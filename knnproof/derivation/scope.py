"""What the names of a file mean."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import MutableMapping
from dataclasses import dataclass, field

from knnproof.kernel.terms import Symbol, Term


@dataclass(frozen=True)
class Average:
    """A name such as `mu` or `avg` for the mean over one source."""

    source: Term


@dataclass
class Scope:
    """What names mean. A definition with arguments is a lambda term."""

    names: MutableMapping[str, Term | Symbol | Average] = field(default_factory=dict)
    implicit: bool = False  # an unknown name is a new real variable
    trusted: bool = False
    concrete: bool = False  # in a model, where points are numbers

    def extended(self, names: dict[str, Term | Symbol | Average]) -> Scope:
        return Scope(ChainMap(names, self.names), self.implicit, self.trusted, self.concrete)

    def local(self, name: str, sort: str = "var") -> Term:
        """A variable to bind. It differs from an outer one of the same name, which a definition may hold."""
        return Term(sort, (), f"{name}#0" if name in self.names else name)

    def random_sources(self) -> list[Term]:
        """The sources that E and P average over, in the order of their declaration."""
        found = [v for v in self.names.values() if isinstance(v, Term) and v.op == "source"]
        return [source for source in dict.fromkeys(found) if source.value.kind == "space"]
