"""The formula that a certificate must prove, for a question to count as proved, refuted or undefined."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from typing import Protocol, TypeAlias

from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined
from knnproof.kernel.questions import (
    Certificate,
    Question,
    SmallModel,
    index_lengths,
    is_about_numbers,
    meant,
)
from knnproof.kernel.rules import Rejected, require
from knnproof.kernel.terms import Symbol, Term


class Evaluation(Protocol):
    """Exact values in one model. A refutation in a model trusts `semantics.world.World` for these."""

    def meets(self, formula: Term) -> bool:
        """Whether the formula is known to hold at all values of the sources."""

    def reduced(self, formula: Term, draws: Mapping[Term, tuple[Fraction, ...]]) -> Term:
        """The formula about numbers that it comes to at these values of the sources. May raise `Rejected`."""


#: From a model and the lengths of the indices.
Semantics: TypeAlias = Callable[[SmallModel, Mapping[Term, Term]], Evaluation]


def obligation(question: Question, certificate: Certificate, semantics: Semantics | None = None) -> Term:
    """A proof's may use the facts of the question. A counterexample's must hold with no facts at all."""
    status, witness = certificate.status, certificate.witness
    if status == "proved":
        return t.implies(meant(question.condition), meant(question.claim))
    require(status in ("refuted", "undefined"), "there is no such status")
    for variable, value in witness.items():
        is_number = variable.op in ("var", "int") or (variable.op == "point" and certificate.model)
        require(is_number and value.kind == "real", "a witness gives numbers to variables")
        require(
            variable.op != "int" or t.is_integer(value), "a witness gives each integer variable an integer"
        )
    if certificate.model is not None:
        return _failure(status, t.TRUE, _in_model(question, certificate, certificate.model, semantics), {})
    apart = set_aside(question, witness.keys())
    met = [demand for demand in question.demands if demand not in apart]
    return _failure(status, t.all_of(*met, question.condition), question.claim, witness)


def set_aside(question: Question, variables: Collection[Term]) -> list[Term]:
    """The demands that numbers for these variables need not meet.

    Numbers must meet every demand, if all are about numbers. Only a model could meet one about a symbol or a
    source. Then those that none of the variables bears on are set aside, and the ruling names them.
    """
    apart = [d for d in question.demands if t.names_in(d) and t.names_in(d).isdisjoint(variables)]
    if all(map(is_about_numbers, apart)):
        return []
    # A mean over an index depends on its length without showing it. So may the library's symbols.
    names = {name for demand in apart for name in t.names_in(demand)}
    unseen = set(question.meaning.values)
    for index, length in index_lengths(question.facts).items():
        if index in names or question.meaning.values:
            unseen |= length.free
    return apart if unseen.isdisjoint(variables) else []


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


def _failure(status: str, given: Term, claim: Term, witness: Mapping[Term, Term]) -> Term:
    """A witness gives a constant to each free variable. To refute that there is a constant, it also gives
    the quantified variables, in terms of that constant."""
    free = given.free | claim.free
    for variable in t.ordered(free):
        require(
            variable in witness and not witness[variable].free, "the witness gives no number to", variable
        )
    numbers = {variable: value for variable, value in witness.items() if variable in free}
    if status == "undefined":
        failure = t.negation(defined(claim, True))
    elif (opposite := _at_witness(t.negation(claim), witness)) is t.negation(claim):
        failure = t.all_of(defined(claim), opposite)
    else:
        while opposite.op == "forall" and opposite.args[0].op == "var" and opposite.args[0] not in numbers:
            opposite = opposite.args[1]  # The constant is left free, so that hints can name it.
        failure = meant(opposite)
    return t.substitute(t.all_of(*map(defined, numbers.values()), meant(given), failure), numbers)


def _in_model(
    question: Question, certificate: Certificate, given: SmallModel, semantics: Semantics | None
) -> Term:
    """What the claim comes to in a model that extends the library's meaning and meets every demand."""
    if semantics is None:
        raise Rejected("nothing is here to evaluate a model")
    model, fixed = given.with_values(certificate.witness), question.meaning
    extends = fixed.laws.items() <= model.laws.items() and fixed.values.items() <= model.values.items()
    require(extends, "the model changes what the library's symbols mean")
    for name in model.values:
        require(isinstance(name, Symbol) or name.op in ("var", "int", "point"), "a model cannot fix", name)
    world = semantics(model, index_lengths(question.facts))
    for demand in (*question.demands, *declared_ranges(model, fixed)):
        require(world.meets(demand), "the model is not shown to meet", demand)
    for part in t.conjuncts(question.condition):
        require(world.meets(world.reduced(part, certificate.draws)), "the model is not shown to meet", part)
    return world.reduced(question.claim, certificate.draws)


def declared_ranges(model: SmallModel, fixed: SmallModel) -> Iterator[Term]:
    """That the model's own formulas give values of the declared sort and range."""
    for name in model.values:
        if isinstance(name, Symbol) and name not in fixed.values:
            variables = [t.var(f"argument#{n}") for n in range(len(name.takes))]
            pairs = zip(variables, name.takes, strict=True)
            value = name(*(t.call("located", v) if sort == "point" else v for v, sort in pairs))
            yield t.for_all(variables, in_declared_range(value))
        elif isinstance(name, Term) and name.op == "int":
            yield t.call("integer", name)


def in_declared_range(use: Term) -> Term:
    """What the declaration of a symbol says about one of its values."""
    ends = ((">=", use.value.low), ("<=", use.value.high))
    parts = [t.rel(use, relation, end) for relation, end in ends if end is not None]
    if use.value.gives == "integer":
        parts.append(t.call("integer", use))
    return t.all_of(*parts)
