"""A step as statements about numbers alone, each of which must hold if the step does."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from knnproof.crosscheck.two_values import TwoValues
from knnproof.derivation.linking import linked
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.obligations import obligation
from knnproof.kernel.questions import Certificate, Question, general, index_lengths, is_about_numbers, stated
from knnproof.kernel.rules import Proof, Rejected, instance
from knnproof.kernel.terms import Term
from knnproof.search.attempts import Searcher
from knnproof.search.hunt.worlds import Outcome
from knnproof.search.tasks import Lemma

OUTCOMES = 6
MODEL_STEPS = 20_000
#: Once a step has been evaluated, more models and outcomes are tried until they have taken so many steps.
FURTHER_STEPS = 1_500
TWO_VALUES_WORK = 3_000


class Situation(NamedTuple):
    """That the `formula` holds wherever the `domain` does. `where` and `point` say what was fixed."""

    formula: Term
    domain: Term = t.TRUE
    where: str = ""
    point: Mapping[Term, Fraction] = {}


def of_claim(searcher: Searcher, certificate: Certificate | None) -> Iterator[Situation]:
    """Of the named hypotheses, those that the proof uses must hold; with no proof, all that bear on it."""
    question = searcher.question
    named = certificate.proof.names() if certificate else None
    used = [lemma for lemma in searcher.task.lemmas if named is None or lemma.id in named]
    hypotheses = list(dict.fromkeys(general(statement) for lemma in used for statement in lemma.hypotheses))
    own = t.all_of(question.claim, question.condition)
    if certificate is None:
        bearing = linked([*question.facts, *question.demands], t.names_in(own), t.names_in)
        hypotheses += [demand for demand in bearing if demand not in (*question.facts, *hypotheses)]
    needed = hypotheses
    if certificate and any(map(_is_general, hypotheses)):
        needed = _instances(certificate.proof, [lemma for lemma in used if lemma.hypotheses]) or hypotheses
    # A hypothesis that the proof uses bears on the claim, even if they have no name in common.
    facts = _bearing_on(t.all_of(own, *needed), question)
    demands = [*stated(facts), *needed]
    if all(map(is_about_numbers, (own, *demands))):
        yield from _opened(Situation(question.claim, t.all_of(*demands, question.condition)))
        return
    yield from _in_models(searcher, [*stated(question.facts), *hypotheses])
    yield from _with_two_values(question, [*facts, *needed])


def _bearing_on(formula: Term, question: Question) -> list[Term]:
    """The library's symbols depend on its variables without showing it, so a fact about one always counts."""
    return linked(question.facts, t.names_in(formula) | _of_library(question), t.names_in)


def _of_library(question: Question) -> set[t.Parameter]:
    """Its sources and symbols."""
    meaning = question.meaning
    return {*meaning.laws, *(name for name in meaning.values if isinstance(name, t.Symbol))}


def _is_general(formula: Term) -> bool:
    """Whether it speaks of all numbers, so that no evaluation could show that it holds."""
    return any(sub.op == "forall" and sub.args[0].op != "source" for sub in t.subterms(formula))


def _instances(proof: Proof, lemmas: list[Lemma]) -> list[Term]:
    """All that the proof takes from the lemmas; or nothing, if it takes one at all values of a variable."""
    statements, steps = {lemma.id: lemma.statement for lemma in lemmas}, proof.steps()
    taken = (step for step in steps if step.rule == "instance" and step.detail in statements)
    found = t.ordered({instance(statements[step.detail], step.terms) for step in taken})
    arbitrary = {term for step in steps if step.rule == "fix" for term in step.terms if term.op != "source"}
    return found if arbitrary.isdisjoint(t.all_of(*found).free) else []


def of_counterexample(searcher: Searcher, certificate: Certificate) -> tuple[Situation, list[Situation]]:
    """The claim's negation at the witness, and all that must hold for that to be a counterexample."""
    question, witness = searcher.question, certificate.witness
    numbers = {variable: value.value for variable, value in witness.items() if value.op == "num"}
    if certificate.model is None:
        shown = [variable for variable in t.ordered(question.claim.free) if variable in witness]
        where = ", ".join(f"{variable} = {witness[variable]}" for variable in shown)
        claim = t.substitute(question.claim, witness)
        numbers = {variable: value for variable, value in numbers.items() if variable in shown}
    else:
        world = searcher.world(certificate.model, index_lengths(question.facts))
        outcome = Outcome(world, numbers, certificate.draws)
        where, claim = str(outcome), outcome.reduced(question.claim)
    failure = Situation(obligation(question, certificate, searcher.world), where=where)
    return Situation(t.negation(claim), where=where, point=numbers), list(_opened(failure))


def _opened(situation: Situation) -> Iterator[Situation]:
    """Each conjunct by itself, with its premises in the domain and its quantified variables free."""
    formula, domain = situation.formula, situation.domain
    if formula.op == "and":
        for part in formula.args:
            yield from _opened(situation._replace(formula=part))
    elif formula.op == "implies":
        yield from _opened(
            situation._replace(formula=formula.args[1], domain=t.all_of(domain, formula.args[0]))
        )
    elif formula.op == "forall" and formula.args[0].op in ("var", "int"):
        variable, body = formula.args
        new = t.fresh(variable, domain.free | formula.free) if variable in domain.free else variable
        yield from _opened(situation._replace(formula=t.substitute(body, {variable: new})))
    else:
        yield situation


def _in_models(searcher: Searcher, demands: list[Term]) -> Iterator[Situation]:
    """The first outcome that can be evaluated may take long. The others must be quick."""
    question, steps = searcher.question, MODEL_STEPS
    # To find values that meet a condition on all numbers takes longer than to evaluate the claim there.
    is_costly = _is_general(question.condition)
    written = {model.name: model.values for model in searcher.task.models}
    for world in searcher.worlds(demands, 1):
        values = world.model.values
        chosen = "".join(
            f", {name} = {values[name]}" for name in values if name not in written[world.model.name]
        )
        with suppress(Rejected, RecursionError):
            for outcome in world.outcomes(question.claim, question.condition, 2 if is_costly else OUTCOMES):
                numbers = outcome.reduced(question.claim, steps)
                yield from _opened(Situation(numbers, where=f"{outcome}{chosen}", point=outcome.numbers))
                taken = steps - world.interpretation.steps_left + _cost(numbers)
                steps = min(steps, FURTHER_STEPS) - taken
                if steps <= 0:
                    return
        if steps < MODEL_STEPS and (is_costly or world.interpretation.steps_left < 0):
            return


def _cost(numbers: Term) -> int:
    """Of evaluating a formula, in steps of a model."""
    return 20 + numbers.size + 500 * sum(sub.op == "integral" for sub in t.subterms(numbers))


def _with_two_values(question: Question, demands: list[Term]) -> list[Situation]:
    formulas = [question.claim, question.condition, *demands]
    fixed = _of_library(question)
    if any(not fixed.isdisjoint(t.names_in(formula)) for formula in formulas):
        return []  # The library's symbols are not arbitrary.
    with suppress(Rejected), limited(TWO_VALUES_WORK):
        case = TwoValues(formulas)
        claim, condition = case.somewhere(question.claim), case.somewhere(question.condition)
        met = [case.everywhere(demand) for demand in demands]
        return list(_opened(Situation(claim, t.all_of(*case.conditions, *met, condition), "two values")))
    return []
