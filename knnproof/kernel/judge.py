"""The only maker of a decided verdict.

`judge(question, certificate, theorems)` returns a `Ruling` on that very question, or raises `Rejected`. It
believes nothing of whoever calls it, except that the question is the one that was meant.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import InitVar, dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

from knnproof.kernel import terms as t
from knnproof.kernel.axioms import Axiom
from knnproof.kernel.context import Context
from knnproof.kernel.obligations import Semantics, obligation, set_aside
from knnproof.kernel.operators import IllFormed
from knnproof.kernel.questions import Certificate, Question, claimed, joined, meant
from knnproof.kernel.rules import Proof, Rejected, Statement, certify, require
from knnproof.kernel.terms import Term

_SEAL = object()


class Ground(NamedTuple):
    """Something that a ruling takes without proof. Its kind is trusted, hypothesis or cited."""

    kind: str
    name: str
    statement: Statement


@dataclass(frozen=True)
class Citation:
    """A statement taken from elsewhere. Anyone may make one, and every ruling that rests on it says so."""

    statement: Statement


@dataclass(frozen=True, eq=False)
class Ruling:
    """`status` is proved, cited (proved from citations), refuted or undefined."""

    status: str
    question: Question
    certificate: Certificate
    #: What the certificate itself used, by name, and what that rests on at any remove.
    premises: Mapping[str, Premise]
    grounds: frozenset[Ground]
    #: The demands that a counterexample was not held to. See `obligations.set_aside`.
    apart: tuple[Term, ...]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        require(seal is _SEAL, "only the judge makes rulings")


class Theorem(Ruling):
    """A ruling that the claim holds, which later proofs may use."""

    @cached_property
    def statement(self) -> Statement:
        return claimed(self.question.parameters, self.question.condition, self.question.claim)


Premise: TypeAlias = Theorem | Axiom | Citation


def judge(
    question: Question,
    certificate: Certificate,
    theorems: Mapping[str, Premise],
    semantics: Semantics | None = None,
) -> Ruling:
    """`theorems` are what the certificate may name. `semantics` is needed only for a witness in a model."""
    try:
        if certificate.status != "proved":
            return _counterexample(question, certificate, theorems, semantics)
        if question.links:
            return _chain(question, certificate, theorems)
        return _proof(question, certificate, theorems)
    except (OverflowError, RecursionError):
        raise Rejected("the certificate is too large to replay") from None
    except (IllFormed, t.CaptureError) as error:
        raise Rejected(error) from None


def _proof(question: Question, certificate: Certificate, theorems: Mapping[str, Premise]) -> Theorem:
    goal = Statement(question.parameters, obligation(question, certificate))
    hypotheses = dict(question.hypotheses)
    premises = _named(certificate.proof, theorems)
    known = hypotheses | {name: premise.statement for name, premise in premises.items()}
    used = certify(_root(question.facts), goal, certificate.proof, known)
    grounds = {Ground("hypothesis", name, hypotheses[name]) for name in used - premises.keys()}
    return _theorem(question, certificate, premises, grounds)


def _chain(question: Question, certificate: Certificate, theorems: Mapping[str, Premise]) -> Theorem:
    require(joined(question.links) is question.claim, "the links of the chain do not give", question.claim)
    require(len(certificate.links) == len(question.links), "each link needs a theorem")
    for link, name in zip(question.links, certificate.links, strict=True):
        found = theorems.get(name)
        require(isinstance(found, Theorem) and found.question == question.about(link), link, "is not proved")
    return _theorem(question, certificate, {name: theorems[name] for name in certificate.links}, set())


def _theorem(
    question: Question, certificate: Certificate, premises: dict[str, Premise], own: set[Ground]
) -> Theorem:
    grounds = _grounds(premises, question) | own
    status = "cited" if any(ground.kind == "cited" for ground in grounds) else "proved"
    return Theorem(status, question, certificate, premises, grounds, (), _SEAL)


def _counterexample(
    question: Question, certificate: Certificate, theorems: Mapping[str, Premise], semantics: Semantics | None
) -> Ruling:
    """Its proof gets no hypothesis, nor any theorem that needs one: they are what the witness must meet."""
    goal = Statement((), obligation(question, certificate, semantics))
    premises = _named(certificate.proof, theorems)
    certify(
        Context(), goal, certificate.proof, {name: premise.statement for name, premise in premises.items()}
    )
    apart = () if certificate.model else tuple(set_aside(question, certificate.witness.keys()))
    grounds = _grounds(premises, Question(question.claim))
    return Ruling(certificate.status, question, certificate, premises, grounds, apart, _SEAL)


def _named(proof: Proof, theorems: Mapping[str, Premise]) -> dict[str, Premise]:
    """Those of the theorems that a proof names."""
    premises = {name: theorems[name] for name in sorted(proof.names()) if name in theorems}
    for name, premise in premises.items():
        require(isinstance(premise, Premise), name, "is not a theorem")
    return premises


def _grounds(premises: Mapping[str, Premise], question: Question) -> frozenset[Ground]:
    """What the premises rest on. Each must hold under the hypotheses that this question has."""
    grounds: set[Ground] = set()
    facts, hypotheses = set(question.facts), set(question.hypotheses)
    for name, premise in premises.items():
        if isinstance(premise, Citation):
            grounds.add(Ground("cited", name, premise.statement))
        elif isinstance(premise, Axiom):
            require(facts.issuperset(premise.facts), name, "needs declarations that are not in force")
            grounds.add(Ground("trusted", name, premise.statement))
        else:
            needs = {(g.name, g.statement) for g in premise.grounds if g.kind == "hypothesis"}
            in_force = facts.issuperset(premise.question.facts) and hypotheses >= needs
            require(in_force, name, "needs hypotheses that are not in force")
            grounds |= premise.grounds
    return frozenset(grounds)


@lru_cache(maxsize=4)
def _root(facts: tuple[Term, ...]) -> Context:
    """The judge's own. No search ever holds it, so nothing that a search did to its contexts counts here."""
    return Context.standing(meant(t.all_of(*facts)))
