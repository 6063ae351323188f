"""SymPy's check of a step: each leaf of its certificate is established, left open or contradicted."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from knnproof.crosscheck.opinion import Opinion
from knnproof.crosscheck.points import suspects
from knnproof.crosscheck.symbolic.certainty import certainly_fails
from knnproof.crosscheck.symbolic.certificates import Leaf, leaves
from knnproof.crosscheck.symbolic.expressions import NoAnswer
from knnproof.crosscheck.symbolic.facts import Facts
from knnproof.crosscheck.symbolic.leaves import computed, established
from knnproof.derivation.linking import linked
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.obligations import obligation
from knnproof.kernel.questions import Certificate, meant, stated
from knnproof.kernel.rules import Rejected
from knnproof.kernel.terms import Term
from knnproof.search.attempts import Searcher
from knnproof.search.engine import shapes

STEP_WORK = 200_000
DOUBT_WORK = 25_000
#: After a leaf that stays open, each other gets only a glance, and a shorter hunt if that fails.
GLANCE_WORK = 1_500
_SHOWN = 200


def with_leaves(opinion: Opinion, searcher: Searcher, certificate: Certificate | None) -> Opinion:
    if certificate is None:
        return opinion
    left_open = ""
    with limited(STEP_WORK), suppress(Rejected, RecursionError):
        goal = obligation(searcher.question, certificate, searcher.world)
        root = _root(searcher) if certificate.status == "proved" else Facts()
        for leaf in leaves(root, goal, certificate.proof, searcher.search.known):
            doubtful = _unsettled(leaf, GLANCE_WORK if left_open else STEP_WORK)
            if doubtful and (objection := _objection(doubtful, DOUBT_WORK // 5 if left_open else DOUBT_WORK)):
                return replace(opinion, objection=opinion.objection or objection)
            left_open = left_open or (_in_words(doubtful) if doubtful else "")
        return replace(opinion, symbolic="open" if left_open else "agrees", left_open=left_open)
    return replace(opinion, left_open=left_open or "the certificate is too long")


def _root(searcher: Searcher) -> Facts:
    """The lines of a batch share what has been encoded."""
    facts, memory = searcher.question.facts, searcher.search.memory
    if ("encoded", facts) not in memory:
        memory["encoded", facts] = Facts.standing(meant(t.all_of(*facts)))
    root: Facts = memory["encoded", facts]
    return root


def _unsettled(leaf: Leaf, work: int) -> Leaf | None:
    """The leaf as far as it was worked out, unless it is established."""
    with suppress(NoAnswer, OverflowError), limited(work):
        leaf = computed(leaf)
        if established(leaf):
            return None
    return leaf


def _in_words(leaf: Leaf) -> str:
    text = str(leaf.goal)
    return f"{leaf.kind}: {text if len(text) <= _SHOWN else text[:_SHOWN] + '...'}"


def _objection(leaf: Leaf, work: int) -> str:
    """A point at which the leaf is false. SymPy's limits are too often wrong to count against it."""
    domain = _domain(leaf)
    if leaf.kind == "limit" or domain is None:
        return ""
    with suppress(OverflowError), limited(work):
        for values in suspects(domain, leaf.goal):
            # The kernel's arithmetic may speak of terms that have no value, so only a false goal counts.
            if certainly_fails(leaf.goal, domain, values, needs_value=False):
                where = ", ".join(sorted(f"{variable} = {value}" for variable, value in values.items()))
                return f"SymPy contradicts the kernel's {_in_words(leaf)}" + (
                    f" fails at {where}" if where else ""
                )
    return ""


def _is_plain(formula: Term) -> bool:
    return shapes.is_scalar(formula) and not any(sub.op in t.SCHEMATIC for sub in t.subterms(formula))


def _domain(leaf: Leaf) -> Term | None:
    """The facts that bear on the leaf, if all are about numbers.

    The kernel's arithmetic does not look inside a quantified fact, or one about convergence.
    """
    own = t.all_of(leaf.goal, *leaf.listed)
    held = [fact for fact in leaf.facts.held if fact.op not in t.PREDICATES - {"integer"}]
    domain = t.all_of(*stated(linked(held, own.free, t.names_in)), *leaf.listed)
    return domain if _is_plain(domain) and _is_plain(leaf.goal) else None
