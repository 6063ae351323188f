"""What the kernel must prove for a claim to count as proved, refuted or undefined."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, lru_cache

from knnproof import library
from knnproof.kernel.analysis import defined
from knnproof.kernel.context import Context
from knnproof.kernel.rules import Rejected, Statement
from knnproof.language import terms as t
from knnproof.language.document import TRUSTED, Entry
from knnproof.language.terms import Term


#: Certificates nest as deeply as the proofs that they record.
RECURSION_LIMIT = 20_000


def meant(formula: Term) -> Term:
    """A formula as its writer means it: its sides have values, and it holds."""
    return t.all_of(*(t.all_of(defined(part), part) for part in t.conjuncts(formula)))


def for_status(status: str, given: Term, claim: Term, witness: Mapping[Term, Term]) -> Term:
    if status == "proved":
        return t.implies(meant(given), meant(claim))
    if (
        not all(variable.op in ("var", "int") for variable in witness)
        or not (given.free | claim.free) <= witness.keys()
    ):
        raise Rejected("a witness gives a value to each variable, and to nothing else")
    if any(value.op != "num" or (v.op == "int" and not t.is_integer(value)) for v, value in witness.items()):
        raise Rejected("a witness gives each variable a rational, and each integer variable an integer")
    failure = (
        t.all_of(defined(claim), t.negation(claim))
        if status == "refuted"
        else t.negation(defined(claim, True))
    )
    return t.substitute(t.all_of(meant(given), failure), witness)


def root_context(standing: tuple[Term, ...]) -> Context:
    return Context.standing(meant(t.all_of(*standing)))


@lru_cache(maxsize=2**12)
def statement_of(entry: Entry) -> Statement:
    """What later lines may take from an entry. A hypothesis also vouches that its own sides have values."""
    if entry.role in TRUSTED:
        return Statement(entry.parameters, t.implies(entry.condition, entry.body))
    body = entry.body if entry.role == "claim" else t.all_of(entry.body, *_integrable(entry.body))
    return Statement(entry.parameters, t.implies(meant(entry.condition), body))


def _integrable(formula: Term) -> list[Term]:
    return [part for part in t.conjuncts(defined(formula)) if part.op == "finite"]


@cache
def trusted() -> dict[str, Statement]:
    """The statements that every proof may use."""
    return {entry.id: statement_of(entry) for document in library.prelude() for entry in document.entries}
