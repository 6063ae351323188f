"""What the kernel must prove for a claim to count as proved, refuted or undefined."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache, lru_cache

from knnproof import library
from knnproof.derivation.document import TRUSTED, Entry
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined
from knnproof.kernel.context import Context
from knnproof.kernel.rules import Rejected, Statement
from knnproof.kernel.terms import Term

#: Certificates nest as deeply as the proofs that they record.
RECURSION_LIMIT = 20_000


def meant(formula: Term) -> Term:
    """A formula as its writer means it: its sides have values, and it holds."""
    return t.all_of(*(t.all_of(defined(part), part) for part in t.conjuncts(formula)))


def _at_witness(formula: Term, witness: Mapping[Term, Term]) -> Term:
    """A stronger formula, in which each `not forall` that is asserted has become its case at the witness."""
    op, args = formula.op, formula.args
    if op in ("and", "or", "forall"):
        return formula.with_args(_at_witness(arg, witness) for arg in args)
    if op == "not" and args[0].op in t.CONNECTIVES:
        return _at_witness(t.negation(args[0]), witness)
    if op == "not" and args[0].op == "forall" and args[0].args[0] in witness:
        variable, body = args[0].args
        return _at_witness(t.negation(t.substitute(body, {variable: witness[variable]})), witness)
    return formula


def for_status(status: str, given: Term, claim: Term, witness: Mapping[Term, Term]) -> Term:
    """A witness gives a constant to each free variable. To refute that there is a constant, it also gives
    the quantified variables, in terms of that constant."""
    if status == "proved":
        return t.implies(meant(given), meant(claim))
    numbers = {v: value for v, value in witness.items() if v in given.free | claim.free}
    if numbers.keys() != given.free | claim.free or any(value.free for value in numbers.values()):
        raise Rejected("a witness gives each free variable a constant")
    if not all(v.op == "var" or (v.op == "int" and t.is_integer(value)) for v, value in witness.items()):
        raise Rejected("a witness gives each integer variable an integer")
    if any(t.kind(value) != "real" or t.is_infinite(value) for value in witness.values()):
        raise Rejected("a witness gives each variable a real number")
    if status != "refuted":
        failure = t.negation(defined(claim, True))
    elif (opposite := _at_witness(t.negation(claim), witness)) is t.negation(claim):
        failure = t.all_of(defined(claim), opposite)
    else:
        while opposite.op == "forall" and opposite.args[0].op == "var" and opposite.args[0] not in numbers:
            opposite = opposite.args[1]  # The constant is left free, so that hints can name it.
        failure = meant(opposite)
    return t.substitute(t.all_of(*map(defined, numbers.values()), meant(given), failure), numbers)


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
