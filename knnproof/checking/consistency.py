"""Refusing hypotheses that contradict each other, since anything would follow from them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from fractions import Fraction

from knnproof.checking import obligations
from knnproof.checking.decision import Question
from knnproof.derivation.document import Entry, Hint, hypotheses
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.context import Context
from knnproof.kernel.rules import Rejected, instance
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, attempt
from knnproof.search.engine.smt import arithmetic
from knnproof.search.scalar.order import new_search

_TRIED_AT = (Fraction(1), Fraction(0), Fraction(1, 2), Fraction(2), Fraction(-1))


def _has_a_point(facts: Sequence[Term]) -> bool:
    """Whether sampling meets facts about numbers. It is only a reason to look no further."""
    whole = t.all_of(*facts)
    if (
        not shapes.is_scalar(whole)
        or not all(fact.free for fact in facts)
        or any(s.op in t.BINDERS for s in t.subterms(whole))
    ):
        return not facts
    context = Context().assume(obligations.meant(whole))
    return sampling.has_point(context, whole)


def instances(condition: Entry) -> list[Term]:
    """A condition as it stands, or at a few round values of its parameters."""
    statement, found = obligations.statement_of(condition), []
    for value in _TRIED_AT if condition.parameters else _TRIED_AT[:1]:
        try:
            found.append(instance(statement, (t.num(value),) * len(condition.parameters)))
        except Rejected:
            continue
    return found


def is_false(condition: Entry) -> bool:
    """Whether a condition about nothing but its own parameters has a counterexample."""
    question = Question(condition.body, condition.condition)
    closed = question.is_scalar and condition.body.free | condition.condition.free <= set(
        condition.parameters
    )
    return closed and question.refutation(10_000, 1) is not None


def contradict(facts: Sequence[Term], hints: Sequence[Hint] = (), suspects: Collection[Term] = ()) -> bool:
    """Whether the facts are shown not to hold together. `hints` are facts of the library that may help.

    With `suspects`, the other facts are known to hold together."""
    plain = hypotheses(facts)
    with limited(60_000):
        if _has_a_point(shapes.linked(plain, t.all_of(*suspects)) if suspects else plain):
            return False
        root = obligations.root_context(tuple(facts))
        goal = Goal(new_search(obligations.trusted(), {}), root, t.FALSE)
        if attempt(goal, lambda goal: arithmetic(goal, root.facts), 0.3):
            return True
        for fact in reversed([fact for fact in suspects or plain if fact.op in t.RELATIONS]):
            others = tuple(other for other in facts if other is not fact)
            numbers = [other for other in plain if shapes.is_scalar(other)]
            if not shapes.is_scalar(fact) or not _has_a_point(shapes.linked(numbers, fact)):
                root = obligations.root_context(others)
                if Question(t.negation(fact), standing=others, hints=hints, root=root).proof(4_000):
                    return True
    return False
