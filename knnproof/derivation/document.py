"""What a derivation file says."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from knnproof.derivation.annotations import Annotation, Publication
from knnproof.derivation.growth import Order
from knnproof.derivation.scope import Scope
from knnproof.derivation.tokens import Place
from knnproof.kernel.questions import SmallModel, assumed, claimed
from knnproof.kernel.rules import Statement
from knnproof.kernel.terms import TRUE, Parameter, Term, implies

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
    #: For a claim to refute, the values that its file offers.
    witness: Mapping[Term, Term] | None = None
    order: Order | None = None
    annotation: Annotation = Annotation()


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
    #: The named hypotheses that its file has assumed by then.
    assumed: tuple[Entry, ...] = ()
    note: str = ""
    annotation: Annotation = Annotation()
    #: The statements whose findings it shares.
    shares: tuple[Entry, ...] = ()

    @cached_property
    def statement(self) -> Statement:
        """What later lines may take from it."""
        if self.role in TRUSTED:
            return Statement(self.parameters, implies(self.condition, self.body))
        return (claimed if self.role == "claim" else assumed)(self.parameters, self.condition, self.body)


@dataclass(frozen=True)
class Declared:
    """A statement that is no entry, such as `let` or `model`, as it was typed."""

    place: Place
    keyword: str
    text: str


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
    #: What its declarations may also mean, as `real a, b > 0` may mean a > 0.
    reservations: list[Term] = field(default_factory=list)
    asymptotic: set[Term] = field(default_factory=set)
    entries: list[Entry] = field(default_factory=list)
    visible: dict[str, Entry] = field(default_factory=dict)
    assumed: list[Entry] = field(default_factory=list)
    models: dict[str, SmallModel] = field(default_factory=dict)
    #: What the library's symbols mean. Its statements hold only then, so every model extends this one.
    meaning: SmallModel = field(default_factory=SmallModel)
    #: The ids of the results that say whether the paper's examples meet this file's hypotheses.
    examples: list[str] = field(default_factory=list)
    results: list[Entry] = field(default_factory=list)
    #: The paper that it is about, and that paper's name for its results. Neither passes through `use`.
    publication: Publication | None = None
    at: str = ""

    @property
    def stated(self) -> list[Entry]:
        """The entries that a report lists."""
        return [entry for entry in self.entries if entry.role in (*CHECKED, "cite", "informal")]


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


def closure(*entries: Entry, printed: bool = False) -> list[Entry]:
    """The entries with all that their hints name, at any remove, each after those that it names.

    The hints of printed lines count only if asked for, since no claim rests on them."""
    found: dict[Entry, None] = {}
    stack = [(entry, False) for entry in reversed(entries)]
    while stack:
        entry, ready = stack.pop()
        if ready:
            found[entry] = None
        elif entry not in found:
            named = [hint.entry for line in entry.lines if printed or not line.printed for hint in line.hints]
            stack += [(entry, True), *((other, False) for other in reversed(named))]
    return list(found)
