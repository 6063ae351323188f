"""What the names of a file mean.

A name resolves once: nothing is declared twice, or hidden where it is used.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Mapping, MutableMapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from knnproof.derivation.tokens import Place
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Symbol, Term

CONSTANTS = {"e": t.call("exp", 1), "pi": t.PI, "oo": t.INFINITY}
#: These are called like functions. A variable may have such a name, since it is never called.
FORMS = frozenset(
    {
        "integral",
        "sum",
        "mean",
        "forall",
        "exists",
        "integer",
        "finite",
        "diverges",
        "independent",
        "size",
        "bounded",
    }
)


@dataclass(frozen=True)
class Average:
    """A name such as `mu` or `avg` for the mean over one source."""

    source: Term


@dataclass(frozen=True)
class Abbreviation:
    """What a `let` stands for. With arguments it is a lambda term."""

    term: Term
    #: The names of the file that its text uses, also through other abbreviations.
    mentions: frozenset[str] = frozenset()
    #: Its arguments that stand under an E or a P, which averages over no source for their sake.
    not_random: frozenset[Term] = frozenset()


Meaning: TypeAlias = Term | Symbol | Average | Abbreviation


def sources_of(meaning: Meaning | None) -> tuple[Term, ...]:
    """The sources that a name depends on without showing it."""
    if isinstance(meaning, Average):
        return (meaning.source,)
    return meaning.sources if isinstance(meaning, Symbol) else ()


@dataclass(frozen=True)
class Origin:
    """Where a name was declared, and the condition that came with it."""

    place: Place
    condition: Term = t.TRUE


@dataclass
class Scope:
    names: MutableMapping[str, Meaning] = field(default_factory=dict)
    implicit: bool = False  # an unknown name is a new real variable
    trusted: bool = False
    concrete: bool = False  # in a model, where points are numbers
    origins: MutableMapping[str, Origin] = field(default_factory=dict)
    #: The names that a binder or a list of parameters has bound here.
    local_names: frozenset[str] = frozenset()
    #: The local variables that hide a random symbol, and so may be taken for it under a mean.
    false_constants: frozenset[Term] = frozenset()
    #: For a variable that a hypothesis sets equal to a formula, the names in that formula.
    equations: dict[str, set[str]] = field(default_factory=dict)
    #: How each name has been typed so far. See `spelling.note`.
    spellings: dict[str, set[str]] = field(default_factory=dict)

    def extended(self, names: Mapping[str, Meaning]) -> Scope:
        """An inner scope. What is declared in it stays in it."""
        return replace(self, names=ChainMap(dict(names), self.names), origins=ChainMap({}, self.origins))

    def binding(self, names: Mapping[str, Meaning]) -> Scope:
        new = {name for name, meaning in names.items() if self.names.get(name) != meaning}
        hiding = [
            names[name] for name in new if isinstance(outer := self.names.get(name), Symbol) and outer.sources
        ]
        return replace(
            self.extended(names),
            local_names=self.local_names | new,
            false_constants=self.false_constants.union(v for v in hiding if isinstance(v, Term)),
        )

    def note_equation(self, fact: Term) -> None:
        """After `assume y == x^2`, y is as good as an abbreviation."""
        for side, other in (fact.args, fact.args[::-1]) if fact.op == "==" else ():
            if side.op in ("var", "int") and other.args:
                names = {variable.name for variable in other.free}
                behind = names.union(*(self.equations.get(name, ()) for name in names))
                self.equations.setdefault(side.name, set()).update(behind - {side.name})

    def declare(self, name: str, meaning: Meaning, origin: Origin, at: Place | None = None) -> None:
        """`at` is the `use` that brings in a name of another file. A name may come twice only from two files
        that declare it alike, or, for a variable, from two used files, whose conditions then both hold."""
        place, earlier = at or origin.place, self.origins.get(name)
        is_called = not isinstance(meaning, Term | Abbreviation)
        if name in (*t.FUNCTIONS, *CONSTANTS, "O", "integral", "sum") or (is_called and name in FORMS):
            raise place.error(f"{name} is built in; choose another name")
        if earlier is None:
            self.names[name], self.origins[name] = meaning, origin
            return
        alike = self.names[name] == meaning and earlier.condition is origin.condition
        if alike and (at is not None or earlier.place.file != origin.place.file):
            return
        is_variable = isinstance(meaning, Term) and meaning.op != "source"
        if self.names[name] == meaning and is_variable and at is not None and earlier.place.file != at.file:
            return
        where = f"line {earlier.place.line}"
        if earlier.place.file != place.file:
            where += f" of {earlier.place.file}"
        if self.names[name] != meaning:
            raise place.error(f"{name} already has another meaning, from {where}")
        raise place.error(f"{name} is already declared, on {where}; state a further condition with assume")

    def local(self, name: str, sort: str = "var") -> Term:
        """A variable to bind. It differs from an outer one of the same name, which a hypothesis may hold."""
        return Term(sort, (), f"{name}#0" if name in self.names else name)

    def hidden_from(self, name: str) -> list[str]:
        """The names that this one stands for or depends on, and that a local name hides here."""
        meaning = self.names.get(name)
        if isinstance(meaning, Abbreviation):
            return sorted(meaning.mentions & self.local_names)
        if name in self.equations and name not in self.local_names:
            return sorted(self.equations[name] & self.local_names)
        own = {source.name.partition("#")[0]: source for source in sources_of(meaning)}
        return [other for other, source in own.items() if self.names.get(other) is not source]

    def random_sources(self) -> list[Term]:
        """The sources that E and P average over, in the order of their declaration."""
        found = [v for v in self.names.values() if isinstance(v, Term) and v.op == "source"]
        return [source for source in dict.fromkeys(found) if source.value.kind == "space"]
