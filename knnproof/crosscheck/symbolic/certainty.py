"""What a disagreement must survive before it stops a run: exact rationals, and ranges at ever more digits."""

from __future__ import annotations

from knnproof.crosscheck.points import Values
from knnproof.crosscheck.symbolic.ranges import precision
from knnproof.crosscheck.symbolic.term_ranges import TermRanges
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import defined
from knnproof.kernel.terms import Term

PRECISIONS = (200, 1_500)


def _has_value(formula: Term) -> Term:
    """Apart from its sums and integrals: one that has no value has no finite range."""
    parts = t.conjuncts(defined(formula))
    return t.all_of(*(part for part in parts if part.op not in ("forall", "finite")))


def certainly_fails(formula: Term, domain: Term, values: Values, needs_value: bool = True) -> bool:
    """Whether the point is in the domain, and the formula is false there or lacks a value that it needs."""
    failure = t.all_of(_has_value(formula), t.negation(formula))
    if needs_value:
        failure = t.any_of(t.negation(formula), t.negation(defined(formula, True)))
    # An equation that gave a variable its value then has one term on both sides, which no range could show.
    inside = t.substitute(t.all_of(_has_value(domain), domain), values)
    failure = t.substitute(failure, values)
    for bits in PRECISIONS:
        with precision(bits):
            ranges = TermRanges({})
            if ranges.truth(inside) and ranges.truth(failure):
                return True
            if ranges.truth(t.negation(inside)) or ranges.truth(t.negation(failure)):
                return False
    return False
