"""Refusing hypotheses that contradict each other, since anything would follow from them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction

from knnproof.derivation.growth import Order
from knnproof.derivation.linking import linked
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.context import Context
from knnproof.kernel.questions import Question, meant, stated
from knnproof.kernel.rules import Rejected, Statement, instance
from knnproof.kernel.terms import Term
from knnproof.search.attempts import Searcher, Workspace, library
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, attempt
from knnproof.search.engine.smt import arithmetic
from knnproof.search.scalar.order import new_search
from knnproof.search.tasks import Lemma, Task

_TRIED_AT = (Fraction(1), Fraction(0), Fraction(1, 2), Fraction(2), Fraction(-1))
_FAR = 10**60


def _has_a_point(facts: Sequence[Term]) -> bool:
    """Whether sampling meets facts about numbers. It is only a reason to look no further."""
    whole = t.all_of(*facts)
    if not shapes.is_plain(whole) or not all(fact.free for fact in facts):
        return not facts
    return sampling.has_point(Context().assume(meant(whole)), whole)


def instances(hypothesis: Statement) -> list[Term]:
    """A hypothesis as it stands, or at a few round values of its parameters."""
    found = []
    for value in _TRIED_AT if hypothesis.parameters else _TRIED_AT[:1]:
        with suppress(Rejected):
            found.append(instance(hypothesis, (t.num(value),) * len(hypothesis.parameters)))
    return found


def is_false(hypothesis: Question) -> bool:
    """Whether a hypothesis about nothing but its own parameters has a counterexample."""
    searcher = Searcher(Task(hypothesis))
    closed = hypothesis.claim.free | hypothesis.condition.free <= set(hypothesis.parameters)
    return closed and searcher.is_scalar and any(searcher.refutations(10_000, 1))


def contradict(
    facts: Sequence[Term], lemmas: tuple[Lemma, ...] = (), suspects: Collection[Term] = ()
) -> bool:
    """Whether the facts are shown not to hold together. `lemmas` are facts of the library that may help.

    With `suspects`, the other facts are known to hold together."""
    plain = stated(facts)
    with limited(60_000):
        if _has_a_point(linked(plain, t.all_of(*suspects).free) if suspects else plain):
            return False
        root = Workspace().root(tuple(facts))
        if attempt(
            Goal(new_search(library(), {}), root, t.FALSE), lambda goal: arithmetic(goal, root.facts), 0.3
        ):
            return True
        numbers = list(filter(shapes.is_scalar, plain))
        for fact in reversed([fact for fact in suspects or plain if fact.op in t.RELATIONS]):
            if not shapes.is_scalar(fact) or not _has_a_point(linked(numbers, fact.free)):
                others = tuple(other for other in facts if other is not fact)
                if any(Searcher(Task(Question(t.negation(fact), facts=others), lemmas)).proofs(4_000)):
                    return True
    return False


def is_empty(question: Question, lemmas: tuple[Lemma, ...]) -> bool:
    """Whether a claim's condition contradicts itself or the hypotheses.

    A condition holds only at the present values of the sources, so only its other parts count."""
    parts = [part for part in t.conjuncts(question.condition) if all(v.op != "source" for v in part.free)]
    parts = [part for part in parts if part.op in t.RELATIONS or shapes.is_scalar(part)]
    named = [statement.formula for _, statement in question.hypotheses if not statement.parameters]
    return bool(parts) and contradict(
        [*question.facts, *filter(shapes.is_plain, named), *parts], lemmas, parts
    )


def constant_must_grow(order: Order) -> bool:
    """Whether no point is found at which a variable is huge while the constant of the O() is modest."""
    facts = linked(filter(shapes.is_plain, order.parts), order.constant.free)
    whole = t.all_of(*facts)
    modest = 20 * max([1, *(abs(sub.value) for sub in t.subterms(whole) if sub.op == "num")])
    bounds = [t.rel(side, "<=", modest) for v in order.constant.free for side in (v, -v)]
    # Sampling would never hit the integers that an equation such as k == c*sqrt(n) leaves.
    reals = {variable: t.var(f"{variable.name}#real") for variable in order.growing}
    for driver in (variable for variable in order.drivers() if variable in whole.free):
        trial = t.substitute(t.all_of(whole, t.rel(driver, ">=", _FAR), *t.ordered(bounds)), reals)
        if not _has_a_point([part for part in t.conjuncts(trial) if part.free and part.op != "integer"]):
            return True
    return False
