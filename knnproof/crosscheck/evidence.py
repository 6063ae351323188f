"""The two checks that stand beside the kernel's on each step: SymPy's, and mpmath's measure of its slack."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from flint import ctx

from knnproof.crosscheck.digits import evaluate
from knnproof.crosscheck.expansion import by_sympy
from knnproof.crosscheck.opinion import Opinion
from knnproof.derivation.linking import linked
from knnproof.derivation.shelves import axioms
from knnproof.kernel import intervals as iv
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.context import Context
from knnproof.kernel.judge import judge
from knnproof.kernel.questions import Certificate, Question, general, index_lengths, stated
from knnproof.kernel.rules import Rejected
from knnproof.kernel.terms import Term
from knnproof.search.attempts import Searcher
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal
from knnproof.search.engine.numeric import simplest_between
from knnproof.search.hunt.worlds import Outcome
from knnproof.semantics.sweep import Unsupported

OUTCOMES = 2
MODEL_STEPS = 20_000
#: Less relative slack than this is rounding. A proved line that is further below 0 is put to the judge.
TOLERANCE = 1e-15


class _Sample(NamedTuple):
    """A claim with numbers put in, and where that was."""

    relation: Term
    where: str
    point: Mapping[Term, Fraction]


def _at_point(claim: Term, values: Mapping[Term, Term]) -> _Sample:
    where = ", ".join(f"{v} = {values[v]}" for v in shapes.variables(claim))
    point = {v: values[v].value for v in claim.free if values[v].op == "num"}
    return _Sample(t.substitute(claim, values), where, point)


def _at_witness(searcher: Searcher, certificate: Certificate) -> Iterator[_Sample]:
    question = searcher.question
    if certificate.model is None:
        yield _at_point(question.claim, certificate.witness)
        return
    numbers = {variable: value.value for variable, value in certificate.witness.items()}
    outcome = Outcome(
        searcher.world(certificate.model, index_lengths(question.facts)), numbers, certificate.draws
    )
    yield _Sample(outcome.reduced(question.claim), str(outcome), numbers)


def _at_tightest_point(searcher: Searcher) -> Iterator[_Sample]:
    """The claim at the sample point of its domain where its sides are closest."""
    question, claim = searcher.question, searcher.question.claim
    facts = filter(shapes.is_scalar, stated(question.facts))
    domain = t.all_of(*linked(facts, claim.free | question.condition.free), question.condition)
    goal = Goal(searcher.search, Context().assume(domain), claim)
    gap = (claim.args[0] - claim.args[1]) / (t.call("abs", claim.args[0]) + t.call("abs", claim.args[1]))
    with ctx.workprec(sampling.PRECISION):
        points = [
            p
            for p in sampling.points(goal)
            if all(v.is_zero() or 1e-3 < abs(v) < 1e3 for v in p.values.values())
        ]
        rated = [p for p in points[: 1 if claim.op == "==" else 12] if p(gap).is_finite()]
        tightest = min(rated, key=lambda p: abs(p(gap)).mid(), default=next(iter(points), None))
        if tightest is None:
            return
        exact = {variable: iv.rational(value.mid()) for variable, value in tightest.values.items()}
    for room in (Fraction(1, 50), Fraction(1, 10**60)):
        values = {
            v: t.num(simplest_between(q - abs(q) * room, q + abs(q) * room) if v.op == "var" else q)
            for v, q in exact.items()
        }
        if Context().decide(t.substitute(domain, values)):
            yield _at_point(claim, values)
            return


def _in_models(searcher: Searcher, hypotheses: list[Term]) -> Iterator[_Sample]:
    """The claim in the first model where it can be evaluated."""
    question, claim = searcher.question, searcher.question.claim
    for world in searcher.worlds([*stated(question.facts), *hypotheses], 1):
        with suppress(Unsupported):
            outcomes = world.outcomes(claim, question.condition, OUTCOMES)
            if samples := [_Sample(o.reduced(claim, MODEL_STEPS), str(o), o.numbers) for o in outcomes]:
                yield from samples
                return


def _samples(searcher: Searcher, certificate: Certificate | None) -> Iterator[_Sample]:
    if certificate and certificate.status != "proved":
        return _at_witness(searcher, certificate)
    hypotheses = list(dict.fromkeys(general(s) for lemma in searcher.task.lemmas for s in lemma.hypotheses))
    if searcher.is_scalar and not hypotheses:
        return _at_tightest_point(searcher)
    return _in_models(searcher, hypotheses)


def _is_certainly_false(searcher: Searcher, relation: Term) -> bool:
    with suppress(Rejected):
        if found := searcher.confirmed(Question(relation), Certificate("refuted")):
            return bool(judge(Question(relation), found, axioms()))
    return False


def gather(searcher: Searcher, certificate: Certificate | None) -> Opinion:
    """For a counterexample, the sides are those at its witness."""
    opinion, op, rows = Opinion(*by_sympy(searcher)), searcher.question.claim.op, []
    if op not in t.RELATIONS:
        return opinion
    has_proof = certificate is not None and certificate.status == "proved"
    with limited(300_000):
        for relation, where, point in _samples(searcher, certificate):
            try:
                left, right = map(evaluate, relation.args)
            except Unsupported:
                continue
            slack = {"<": right - left, ">": left - right, "=": -abs(left - right), "!": abs(left - right)}[
                op[0]
            ]
            relative = slack / (abs(left) + abs(right)) if slack else slack
            found = replace(
                opinion,
                sides=(float(left), float(right)),
                slack=0.0 if abs(relative) < TOLERANCE**1.5 else float(slack),
                where=where,
                evaluations=1,
                point={str(variable): value for variable, value in point.items()},
            )
            if not has_proof or relative >= -TOLERANCE:
                rows.append((not (left or right), relative, found.slack, found.sides, where, found))
            elif _is_certainly_false(searcher, relation):
                return replace(found, contradicted=True)
    return min(rows, key=lambda row: row[:-1])[-1] if rows else opinion
