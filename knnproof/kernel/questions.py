"""What the judge is asked, and what it is offered.

Anyone may build these: none of them says that it is so.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined
from knnproof.kernel.rules import Proof, Statement, require
from knnproof.kernel.terms import Parameter, Term


@dataclass(frozen=True)
class Law:
    """The law of each of a source's `draws` independent coordinates: atoms with weights, or uniform on an
    interval, or that of another source."""

    draws: Term
    atoms: tuple[tuple[Term, Term], ...] = ()
    interval: tuple[Term, Term] | None = None
    like: Term | None = None


@dataclass(frozen=True)
class SmallModel:
    """A concrete case: laws for sources, numbers for variables and formulas for symbols.

    `meets` are conditions that its writer wants it to satisfy, beyond the hypotheses.
    """

    name: str = ""
    laws: Mapping[Term, Law] = field(default_factory=dict, hash=False)
    values: Mapping[Parameter, Term] = field(default_factory=dict, hash=False)
    meets: tuple[Statement, ...] = ()

    def with_values(self, numbers: Mapping[Term, Term]) -> SmallModel:
        return replace(self, values=dict([*self.values.items(), *numbers.items()]))


@dataclass(frozen=True)
class Question:
    """Whether `claim` holds for all `parameters` that meet `condition`, under the hypotheses in force."""

    claim: Term
    condition: Term = t.TRUE
    parameters: tuple[Parameter, ...] = ()
    #: The hypotheses with no name. They hold at all values of the sources.
    facts: tuple[Term, ...] = ()
    #: The hypotheses with a name, by which a proof may use them.
    hypotheses: tuple[tuple[str, Statement], ...] = ()
    #: What the writer may mean as well. A counterexample must meet these, and no proof may use them.
    reservations: tuple[Term, ...] = ()
    #: What the library's symbols stand for. Its statements hold only then, so a model must extend this one.
    meaning: SmallModel = field(default_factory=SmallModel)
    #: For a chain, the relations that lead from one side of the claim to the other.
    links: tuple[Term, ...] = ()

    def about(self, formula: Term) -> Question:
        """Another formula in the same setting, such as one link of a chain."""
        return replace(self, claim=formula, links=())

    @property
    def demands(self) -> list[Term]:
        """All that a counterexample must meet, beside the condition."""
        named = [general(statement) for _, statement in self.hypotheses]
        return [*stated(self.facts), *named, *self.reservations]


@dataclass(frozen=True)
class Certificate:
    """The case for a `status`: proved, refuted or undefined.

    `obligations` says what its `proof` must show.
    """

    status: str
    proof: Proof = Proof("none")
    #: For a counterexample, the values of the variables; for one in a model, also those of the free sources.
    witness: Mapping[Term, Term] = field(default_factory=dict)
    model: SmallModel | None = None
    draws: Mapping[Term, tuple[Fraction, ...]] = field(default_factory=dict)
    #: A chain has no proof of its own, but the names of the theorems that are its links.
    links: tuple[str, ...] = ()


def meant(formula: Term) -> Term:
    """A formula as its writer means it: its sides have values, and it holds."""
    return t.all_of(*(t.all_of(defined(part), part) for part in t.conjuncts(formula)))


def claimed(parameters: tuple[Parameter, ...], condition: Term, body: Term) -> Statement:
    """What later lines may take from a claim."""
    return Statement(parameters, t.implies(meant(condition), body))


def assumed(parameters: tuple[Parameter, ...], condition: Term, body: Term) -> Statement:
    """What they may take from a hypothesis or a citation, which also vouches that its own means are
    finite."""
    finite = [part for part in t.conjuncts(defined(body)) if part.op == "finite"]
    return claimed(parameters, condition, t.all_of(body, *finite))


def general(statement: Statement) -> Term:
    """A statement as one formula. No formula can speak of all functions or all sources: for such a
    statement this is a predicate about which nothing is known, so that nothing can be shown to meet it."""
    variables = [p for p in statement.parameters if isinstance(p, Term) and p.op != "source"]
    if len(variables) == len(statement.parameters):
        return t.for_all(variables, statement.formula)
    fixed = t.ordered(
        v for v in statement.formula.free.difference(statement.parameters) if v.op in ("var", "int")
    )
    sources = t.ordered(n for n in t.names_in(statement.formula) if isinstance(n, Term) and n.op == "source")
    return t.Symbol("a hypothesis on all functions", ("real",) * len(fixed), "formula", tuple(sources))(
        *fixed
    )


def joined(links: Sequence[Term]) -> Term:
    """The relation that a chain of links gives between its two ends."""
    if len(links) == 1:
        return links[0]
    require(links and all(link.op in t.RELATIONS for link in links), "a chain is made of relations")
    for before, after in pairwise(links):
        require(before.args[1] is after.args[0], after, "does not start where", before, "ends")
    signs = frozenset[int]().union(*(t.RELATIONS[link.op] for link in links))
    require(not signs >= {-1, 1}, "a chain cannot both rise and fall")
    if any(0 not in t.RELATIONS[link.op] for link in links):
        signs -= {0}
    return t.rel(links[0].args[0], t.RELATION_OF[signs], links[-1].args[1])


def index_facts(index: Term, length: Term) -> list[Term]:
    """What the declaration of an index adds to the facts."""
    return [t.rel(Term("size", (), index), "==", length), t.rel(1, "<=", index), t.rel(index, "<=", length)]


def index_lengths(facts: Iterable[Term]) -> dict[Term, Term]:
    """The length that each index was declared with."""
    sizes = [fact.args for fact in facts if fact.op == "==" and fact.args[0].op == "size"]
    return {size.value: length for size, length in reversed(sizes)}


def stated(facts: Sequence[Term]) -> list[Term]:
    """The facts, with the declaration of each index put as its length being 1 or more."""
    lengths = index_lengths(facts)
    declared = {fact for index, length in lengths.items() for fact in index_facts(index, length)}
    others = [fact for fact in facts if fact not in declared]
    return [*others, *(t.rel(length, ">=", 1) for length in lengths.values())]


@lru_cache(maxsize=2**12)
def is_about_numbers(term: Term) -> bool:
    """Whether a term holds no symbol, source or point, so that the values of its variables settle it."""
    return not any(sub.op in ("apply", "source", "size", "point") for sub in t.subterms(term))
