"""What the tables in `order` are made of: moves, and the features of a goal that they go by.

A feature is worked out when a move first asks for it, so a goal that an early move proves never pays for
what the later ones need to know.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from knnproof.kernel import polynomials as po
from knnproof.kernel.terms import Term
from knnproof.search.engine import sampling, shapes
from knnproof.search.engine.goals import Goal, Tactic, solve
from knnproof.search.scalar import algebra, averaging, calculus, cases, logarithms

#: A variable, and a value at which to cut its range.
Cut: TypeAlias = tuple[Term, Term]


@dataclass(frozen=True)
class Features:
    """Of a relation. Its gap is left - right, and its core is the gap without the factors of known sign."""

    goal: Goal

    @cached_property
    def gap_atoms(self) -> list[Term]:
        return shapes.deep_atoms(self.goal.context, self.goal.context.gap(self.goal.formula))

    @cached_property
    def is_algebraic(self) -> bool:
        return shapes.is_algebraic(self.goal.context, self.goal.context.gap(self.goal.formula))

    @cached_property
    def open_case(self) -> Term | None:
        return cases.open_case(self.goal, shapes.connected(self.goal.context, self.goal.formula))

    @cached_property
    def termwise(self) -> list[Tactic]:
        return list(averaging.moves(self.goal, lambda inner: solve(inner.deeper())))

    @cached_property
    def side(self) -> int:
        """The sign that the gap is seen to keep, or 0."""
        left, right = self.goal.formula.args
        return sampling.side(self.goal, left - right)

    @cached_property
    def core(self) -> po.Poly:
        return algebra.core(self.goal)

    @cached_property
    def variables(self) -> list[Term]:
        """Those of the core."""
        return shapes.variables(po.to_term(self.core))

    @cached_property
    def core_atoms(self) -> list[Term]:
        return shapes.deep_atoms(self.goal.context, self.core)

    @cached_property
    def _logarithms(self) -> tuple[list[Tactic], list[Tactic]]:
        return logarithms.splits(self.goal)

    @property
    def plain_logarithms(self) -> list[Tactic]:
        """Ways of taking logarithms of both sides that plainly simplify the goal."""
        return self._logarithms[0]

    @property
    def other_logarithms(self) -> list[Tactic]:
        return self._logarithms[1]

    @cached_property
    def tight_points(self) -> list[Cut]:
        return [(v, place) for v in self.variables for place in calculus.tight_points(self.goal, v)]

    @cached_property
    def forms(self) -> list[calculus.Form]:
        """What could be differentiated, those first whose derivative is nearest to algebraic."""
        found = [form for variable in self.variables for form in calculus.forms(self.goal, variable)]
        return sorted(found, key=lambda form: form.cost)

    @cached_property
    def best_forms(self) -> list[calculus.Form]:
        return [form for form in self.forms if form.cost[:2] == self.forms[0].cost[:2]]

    @cached_property
    def other_forms(self) -> list[calculus.Form]:
        return [form for form in self.forms if form not in self.best_forms]

    @cached_property
    def turning_points(self) -> list[Cut]:
        """Those that are not tight points too, simplest first."""
        found = [(f.variable, place) for f in self.forms for place in calculus.turning_points(self.goal, f)]
        new = [cut for cut in dict.fromkeys(found) if cut not in self.tight_points]
        return sorted(new, key=lambda cut: cut[1].size)


Offer: TypeAlias = Callable[[Features], Iterable[Tactic]]
Condition: TypeAlias = Callable[[Features], bool]


def always(features: Features) -> bool:
    return True


@dataclass(frozen=True)
class Move:
    """Where `when` holds, each tactic offered may use `share` of the work that is left at its turn."""

    share: float
    offers: Offer
    when: Condition = always


def tactics(*listed: Tactic) -> Offer:
    """Offer these, whatever the goal."""
    return lambda _: listed


def found_by(*finders: Callable[[Goal], Iterable[Tactic]]) -> Offer:
    """Offer what each of these finds for the goal."""
    return lambda features: (tactic for finder in finders for tactic in finder(features.goal))


def first_of(offer: Offer) -> Offer:
    return lambda features: islice(offer(features), 1)
