"""mpmath's check of a step: its value at many points, and near the tightest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import inf

from knnproof.crosscheck import situations
from knnproof.crosscheck.digits import Digits
from knnproof.crosscheck.opinion import Opinion
from knnproof.crosscheck.points import Sampler, Values
from knnproof.crosscheck.situations import Situation
from knnproof.crosscheck.symbolic.certainty import certainly_fails
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.questions import Certificate
from knnproof.kernel.terms import Term
from knnproof.search.attempts import Searcher
from knnproof.semantics.sweep import Unsupported

PRECISIONS, QUADRATURE_PRECISIONS = (30, 120, 500), (18,)
STEP_WORK = 150_000
SITUATION_WORK = 40_000
#: So many apparent failures of one statement are looked at with more digits.
SECOND_LOOKS = 4
#: A point of simpler numbers is the one to show, unless another has less than this share of its room.
_CLEARLY_TIGHTER = 0.95
_NEARLY_TIED = 1e-5
_SHARP = 1e-10


@dataclass(frozen=True)
class _Evaluation:
    """`holds` is None where mpmath finds no value. A relation has `sides`, if floats can show them."""

    situation: Situation
    values: Values
    holds: bool | None
    sides: tuple[float, ...] = ()
    slack: float = 0.0

    @property
    def room(self) -> float:
        """The gap between large sides, and its ratio to small ones: neither is tight just by its scale."""
        is_a_sign = t.ZERO in self.situation.formula.args and not self.situation.where
        size = 1 if is_a_sign else sum(map(abs, self.sides))
        return self.slack / min(1.0, size) if size else 0.0

    @property
    def where(self) -> str:
        shown = (v for v in t.ordered(self.values) if v in self.situation.formula.free)
        values = sorted(f"{variable} = {_short(self.values[variable])}" for variable in shown)
        return ", ".join(filter(None, [self.situation.where, *values]))

    @property
    def point(self) -> dict[str, Fraction]:
        numbers = {v: value.value for v, value in self.values.items() if value.op == "num"}
        return {str(variable): value for variable, value in {**self.situation.point, **numbers}.items()}


@dataclass
class _Record:
    """What the points of some situations have shown so far."""

    held: list[_Evaluation] = field(default_factory=list)
    failed: list[_Evaluation] = field(default_factory=list)
    certain: _Evaluation | None = None


def _short(value: Term) -> str:
    if len(text := str(value)) > 24 or value.op != "num":
        with suppress(Unsupported):
            return f"{float(Digits.at({}).checked(value)):.10g}"
    return text


def _evaluated(situation: Situation, values: Values) -> _Evaluation | None:
    """None outside the domain. A formula that seems to fail is given more digits."""
    operations = {sub.op for sub in t.subterms(situation.formula, situation.domain)}
    found = None
    for precision in QUADRATURE_PRECISIONS if "integral" in operations else PRECISIONS:
        found = _evaluated_with(precision, situation, values)
        if found is None or found.holds is not False or "sum" in operations:
            break
    return found


def _evaluated_with(precision: int, situation: Situation, values: Values) -> _Evaluation | None:
    formula = situation.formula
    try:
        digits = Digits.at(values, precision)
        if not digits.checked(situation.domain):
            return None
    except Unsupported:
        return None
    try:
        if formula.op not in t.RELATIONS:
            return _Evaluation(situation, values, digits.checked(formula))
        left, right = map(digits.checked, formula.args)
    except Unsupported:
        return _Evaluation(situation, values, None)
    gap = digits.difference(left, right)
    slack = {"<": -gap, ">": gap, "=": -abs(gap), "!": abs(gap)}[formula.op[0]]
    holds = (gap > 0) - (gap < 0) in t.RELATIONS[formula.op]
    is_blurred = not gap and digits.error > _SHARP and formula.op != "=="
    if is_blurred or any(number and not 0 < abs(float(number)) < inf for number in (left, right, gap)):
        return _Evaluation(situation, values, holds)  # Its slack would show as 0, which it is not.
    return _Evaluation(situation, values, holds, (digits.shown(left), digits.shown(right)), float(slack))


def _evaluations(situation: Situation) -> Iterator[_Evaluation]:
    for values, _ in Sampler(situation.domain, situation.formula).suggestions():
        if evaluation := _evaluated(situation, values):
            yield evaluation


def _tried(cases: Iterable[Situation], must_hold: bool) -> _Record:
    record = _Record()
    with limited(STEP_WORK):
        for situation in filter(_can_be_evaluated, cases):
            looks = SECOND_LOOKS if must_hold else 0
            with limited(SITUATION_WORK):
                for evaluation in _evaluations(situation):
                    (record.held if evaluation.holds else record.failed).append(evaluation)
                    if not evaluation.holds and looks:
                        looks -= 1
                        if certainly_fails(situation.formula, situation.domain, evaluation.values):
                            record.certain = evaluation
                            return record
    return record


def _can_be_evaluated(situation: Situation) -> bool:
    return not any(sub.op in t.PREDICATES - {"integer"} for sub in t.subterms(situation.formula))


def _with_sides(opinion: Opinion, evaluations: Iterable[_Evaluation]) -> Opinion:
    """Those of the tightest. Two sides that are both 0 show little, unless other points close in on them."""
    compared = [evaluation for evaluation in evaluations if evaluation.sides]
    telling = [it for it in compared if any(it.sides)]
    if telling and not 0 < min(it.slack for it in telling) < _NEARLY_TIED:
        compared = telling
    if not compared:
        return opinion
    least = min(evaluation.room for evaluation in compared)
    shown = next(it for it in compared if it.room == least or it.room * _CLEARLY_TIGHTER < least)
    return replace(opinion, sides=shown.sides, slack=shown.slack, where=shown.where, point=shown.point)


def _objection(opinion: Opinion, finding: str, evaluation: _Evaluation) -> Opinion:
    where = f" at {evaluation.where}" if evaluation.where else ""
    return replace(opinion, objection=f"mpmath finds {finding}{where}")


def with_numbers(opinion: Opinion, searcher: Searcher, certificate: Certificate | None) -> Opinion:
    """A step with no certificate gets its slack, which may be negative, and nothing is confirmed of it."""
    if certificate is not None and certificate.status != "proved":
        return _of_counterexample(opinion, searcher, certificate)
    record = _tried(situations.of_claim(searcher, certificate), certificate is not None)
    if certificate is None:
        return _with_sides(opinion, [*record.held, *record.failed])
    if record.certain:
        return _objection(
            opinion, "that it fails" if record.certain.holds is False else "no value", record.certain
        )
    return _with_sides(replace(opinion, evaluations=_count(record.held)), record.held)


def _count(evaluations: Iterable[_Evaluation]) -> int:
    return len({(it.situation.where, *it.values.items()) for it in evaluations})


def _of_counterexample(opinion: Opinion, searcher: Searcher, certificate: Certificate) -> Opinion:
    opposite, failure = situations.of_counterexample(searcher, certificate)
    record = _tried(failure, True)
    if record.certain:
        finding = (
            f"that the counterexample is none, since it is false that {record.certain.situation.formula}"
        )
        return _objection(opinion, finding, record.certain)
    # The failure itself comes last, after the conditions that the witness meets.
    shown = [it for it in record.held if it.situation is failure[-1]]
    opinion = replace(opinion, evaluations=_count(shown))
    if certificate.status != "refuted" or opposite.formula.free:
        return opinion
    opinion = _with_sides(opinion, _tried([opposite], False).held)
    return replace(opinion, slack=-opinion.slack) if opinion.slack else opinion
