"""A verdict: a question with the judge's ruling on it, if there is one.

All that it shows is read off those.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from knnproof.crosscheck.opinion import Opinion
from knnproof.derivation.linking import linked
from knnproof.errors import InternalError, SearchFault
from knnproof.kernel import terms as t
from knnproof.kernel.judge import Premise, Ruling, judge
from knnproof.kernel.obligations import in_declared_range
from knnproof.kernel.questions import Certificate, Question, index_lengths, stated
from knnproof.kernel.rules import Rejected, Statement
from knnproof.kernel.terms import Term
from knnproof.locking import exclusively
from knnproof.semantics.interpretation import as_term
from knnproof.semantics.sweep import Unsupported
from knnproof.semantics.world import World


@dataclass(frozen=True, repr=False)
class Verdict:
    """Without a ruling it is `undecided`, and `reason` says what was left over.

    The `witness` gives the variables' values; for a line about probabilities they are those of the `model`,
    and `draws` gives the values of its sources. `family` gives the values that are formulas: an irrational
    one that an equation defines, or, against "there is a constant", one for each constant.
    """

    question: Question
    ruling: Ruling | None = None
    reason: str = ""
    #: What SymPy and mpmath made of a verdict of `prove`. A step of a file has that as its `evidence`.
    opinion: Opinion = field(default_factory=Opinion, compare=False)

    def __post_init__(self) -> None:
        is_ours = isinstance(self.ruling, Ruling) and self.ruling.question == self.question
        if not isinstance(self.question, Question) or not (self.ruling is None or is_ours):
            raise InternalError("a verdict holds only the judge's ruling on its own question")

    @property
    def status(self) -> str:
        return self.ruling.status if self.ruling else "undecided"

    @property
    def claim(self) -> Term:
        return self.question.claim

    @property
    def certificate(self) -> Certificate | None:
        return self.ruling.certificate if self.ruling else None

    @property
    def uses(self) -> frozenset[str]:
        """The statements that the certificate itself names."""
        return frozenset(self.certificate.proof.names() if self.certificate else ())

    @cached_property
    def _statements(self) -> list[Statement]:
        grounds = sorted(self.ruling.grounds, key=lambda ground: ground.name) if self.ruling else []
        return [ground.statement for ground in grounds if ground.kind != "trusted"]

    @cached_property
    def given(self) -> Term:
        """All that it takes for granted: hypotheses, citations, its condition and the ranges of its
        symbols."""
        question = self.question
        lengths = [
            t.rel(Term("size", (), i), "==", length) for i, length in index_lengths(question.facts).items()
        ]
        facts = [Statement((), fact) for fact in (*stated(question.facts), *lengths)]
        parts = [*map(_spelled_out, facts), question.condition, *map(_spelled_out, self._statements)]
        bodies = [statement.formula for statement in self._statements]
        uses = [sub for sub in t.subterms(question.claim, *parts, *bodies) if sub.op == "apply"]
        whole = t.all_of(*parts, *map(in_declared_range, uses))
        # A variable of the file that a parameter hides gets a prime.
        hidden = [v for v in whole.free if v.op != "source" and self._is_hidden(v)]
        return t.substitute(whole, {v: Term(v.op, (), f"{v.name}#1") for v in hidden})

    def _is_hidden(self, variable: Term) -> bool:
        return any(p.name == f"{variable.name}#0" for p in self.question.parameters)

    @property
    def schematic(self) -> list[str]:
        """The symbols and sources for all of which what is `given` holds. No formula can say that."""
        parameters = (p for statement in self._statements for p in statement.parameters)
        return list(dict.fromkeys(p.name for p in parameters if not isinstance(p, Term) or p.op == "source"))

    @property
    def conditions(self) -> list[str]:
        return list(map(str, t.conjuncts(self.given)))

    @cached_property
    def _values(self) -> dict[Term, Term]:
        """Those that a reader needs.

        The certificate also has values for hypotheses that are about other things.
        """
        question, certificate = self.question, self.certificate
        if certificate is None:
            return {}
        if certificate.model is not None:
            values = dict(_model_values(question, certificate)) | dict(certificate.witness)
            return {variable: value for variable, value in values.items() if not self._is_hidden(variable)}
        near = t.all_of(question.claim, question.condition)
        near = t.all_of(near, *linked(question.demands, near.free))
        elsewhere = t.all_of(*question.demands).free - near.free
        return {
            v: value
            for v, value in certificate.witness.items()
            if v not in elsewhere and not self._is_hidden(v)
        }

    @cached_property
    def witness(self) -> dict[str, Fraction] | None:
        if self.status not in ("refuted", "undefined"):
            return None
        return dict(
            sorted({str(v): value.value for v, value in self._values.items() if value.op == "num"}.items())
        )

    @property
    def family(self) -> dict[str, str]:
        return {str(variable): str(value) for variable, value in self._values.items() if value.op != "num"}

    @property
    def model(self) -> str:
        return self.certificate.model.name if self.certificate and self.certificate.model else ""

    @property
    def draws(self) -> dict[str, tuple[Fraction, ...]]:
        return (
            {str(source): drawn for source, drawn in self.certificate.draws.items()}
            if self.certificate
            else {}
        )

    @property
    def point(self) -> str:
        """The witness in words."""
        values = {**(self.witness or {}), **self.family}
        values |= {source: ", ".join(map(str, drawn)) for source, drawn in self.draws.items()}
        return ", ".join(f"{name} = {value}" for name, value in values.items())

    def __bool__(self) -> bool:
        return self.status == "proved"

    def __repr__(self) -> str:
        return (
            f"Verdict(status={self.status!r}, claim={self.claim}, given={self.given}, witness={self.witness})"
        )

    def as_sympy(self) -> Any:
        """The claim. Its symbols carry the declared signs and integers, but no other condition."""
        from knnproof.derivation.sympy_out import relation_of

        return relation_of(self.question)

    def conditions_as_sympy(self) -> list[Any]:
        """The claim's condition and the unnamed hypotheses that bear on it, in the symbols of `as_sympy`."""
        from knnproof.derivation.sympy_out import conditions_of

        return conditions_of(self.question)


def _spelled_out(statement: Statement) -> Term:
    """A statement with its generality spelled out, as far as a formula can."""
    variables = [p for p in statement.parameters if isinstance(p, Term) and p.op != "source"]
    sources = [source for source in t.ordered(statement.formula.free) if source.op == "source"]
    return t.for_all([*variables, *sources], statement.formula)


def _model_values(question: Question, certificate: Certificate) -> Iterator[tuple[Term, Term]]:
    """The model's variables that are rational, also where a formula gives them."""
    assert certificate.model
    with exclusively():
        world = World(certificate.model, index_lengths(question.facts))
        for variable in (name for name in certificate.model.values if isinstance(name, Term)):
            with suppress(Unsupported):
                if (value := as_term(world.at({})(variable))).op == "num":
                    yield variable, value


def judged(
    question: Question, certificate: Certificate, theorems: Mapping[str, Premise], remark: str = ""
) -> Verdict:
    """Every decided verdict comes from here. `remark` is kept beside a counterexample."""
    try:
        ruling = judge(question, certificate, theorems, World)
    except Rejected as error:
        return Verdict(question, reason=f"the kernel rejects the certificate: {error}")
    if ruling.status not in ("refuted", "undefined"):
        return Verdict(question, ruling)
    if ruling.apart:
        names = sorted({name.name for demand in ruling.apart for name in t.names_in(demand)})
        remark = f"the hypotheses on {', '.join(names)} do not bear on this line, and are taken to hold"
    return Verdict(question, ruling, remark)


def after_a_fault(question: Question, fault: str) -> Verdict:
    """The warning lets a test suite fail on it."""
    warnings.warn(fault, SearchFault, stacklevel=2)
    return Verdict(question, reason=f"the search failed with an internal error: {fault}")
