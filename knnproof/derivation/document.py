"""What a derivation file says."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from knnproof.derivation.scope import Scope
from knnproof.derivation.tokens import Place
from knnproof.kernel.terms import TRUE, Symbol, Term, rel

Parameter: TypeAlias = Term | Symbol
#: Roles of the entries that have lines to check, with the verdict that each announces.
CHECKED = {"claim": "proved", "refute": "refuted"}
#: Roles of the entries of the trusted library. A `fact` is used without being asked for.
TRUSTED = ("theorem", "fact")


@dataclass(frozen=True, eq=False)
class Hint:
    """A `by` reference. The arguments that it leaves out are inferred."""

    entry: Entry
    arguments: Mapping[Parameter, Term] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Line:
    """One link of a chain. A `printed` one is a paper's version of the line above, to be refuted."""

    place: Place
    text: str
    goal: Term
    hints: tuple[Hint, ...] = ()
    printed: bool = False
    note: str = ""
    #: For a claim to refute, the values that its file offers. See `obligations.for_status`.
    witness: Mapping[Term, Term] | None = None


@dataclass(frozen=True, eq=False)
class Entry:
    """A named statement: `body` holds for all `parameters` that meet `condition`, given what is `standing`.

    Its role is claim, refute, condition, cite, informal, theorem or fact. One in words has the body `true`.
    """

    id: str
    name: str
    role: str
    place: Place
    text: str
    parameters: tuple[Parameter, ...] = ()
    condition: Term = TRUE
    body: Term = TRUE
    lines: tuple[Line, ...] = ()
    standing: tuple[Term, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class Law:
    """The law of each of a source's `draws` independent coordinates: atoms with weights, or uniform on an
    interval, or that of another source."""

    draws: Term
    atoms: tuple[tuple[Term, Term], ...] = ()
    interval: tuple[Term, Term] | None = None
    like: Term | None = None


@dataclass(frozen=True, eq=False)
class SmallModel:
    """A concrete case: laws for sources, numbers for variables and formulas for symbols.

    `meets` are conditions that it must satisfy beyond those which the file assumes.
    """

    name: str
    text: str
    laws: Mapping[Term, Law]
    values: Mapping[Parameter, Term]
    meets: tuple[Entry, ...] = ()


@dataclass(eq=False)
class Document:
    """`entries` are the file's own; `visible` adds those of the files in `uses`.

    `parts` holds the file in order: its prose as Markdown, its declarations as `Declared`, and its entries.
    """

    id: str
    path: str
    title: str = ""
    parts: list[str | Declared | Entry] = field(default_factory=list)
    scope: Scope = field(default_factory=Scope)
    uses: list[Document] = field(default_factory=list)
    standing: list[Term] = field(default_factory=list)
    asymptotic: set[Term] = field(default_factory=set)
    entries: list[Entry] = field(default_factory=list)
    visible: dict[str, Entry] = field(default_factory=dict)
    assumed: list[Entry] = field(default_factory=list)
    models: dict[str, SmallModel] = field(default_factory=dict)
    #: What the library's symbols mean. Its statements hold only then, so every model extends this one.
    meaning: SmallModel = field(default_factory=lambda: SmallModel("", "", {}, {}))
    #: The ids of the results that say whether the paper's examples meet this file's hypotheses.
    examples: list[str] = field(default_factory=list)
    results: list[Entry] = field(default_factory=list)


@dataclass(frozen=True)
class Declared:
    """A statement that is no entry, such as `let` or `model`, as it was typed."""

    place: Place
    text: str


def index_lengths(standing: Iterable[Term]) -> dict[Term, Term]:
    """The length that each index was declared with."""
    sizes = [fact.args for fact in standing if fact.op == "==" and fact.args[0].op == "size"]
    return {size.value: length for size, length in reversed(sizes)}


def hypotheses(standing: Sequence[Term]) -> list[Term]:
    """The standing facts, with the declaration of each index put as its length being 1 or more."""
    lengths = index_lengths(standing)
    declared = {fact for index, length in lengths.items() for fact in index_facts(index, length)}
    return [
        *(fact for fact in standing if fact not in declared),
        *(rel(m, ">=", 1) for m in lengths.values()),
    ]


def index_facts(index: Term, length: Term) -> list[Term]:
    return [rel(Term("size", (), index), "==", length), rel(1, "<=", index), rel(index, "<=", length)]


def with_used(*documents: Document) -> list[Document]:
    """The documents with the files that they use, at any remove, each before its users."""
    found: dict[Document, None] = {}

    def visit(other: Document) -> None:
        if other not in found:
            for used in other.uses:
                visit(used)
            found[other] = None

    for document in documents:
        visit(document)
    return list(found)


def closure(*entries: Entry) -> list[Entry]:
    """The entries with all that their hints name, at any remove, each after those that it names."""
    found: dict[Entry, None] = {}
    stack = [(entry, False) for entry in reversed(entries)]
    while stack:
        entry, ready = stack.pop()
        if ready:
            found[entry] = None
        elif entry not in found:
            named = [hint.entry for line in entry.lines if not line.printed for hint in line.hints]
            stack += [(entry, True), *((other, False) for other in reversed(named))]
    return list(found)
