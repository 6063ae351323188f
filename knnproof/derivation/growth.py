"""What the constant of an O() may hold, and what is assumed of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from knnproof.derivation.linking import behind, linked
from knnproof.kernel import terms as t
from knnproof.kernel.questions import SmallModel, index_lengths, is_about_numbers, stated
from knnproof.kernel.terms import Parameter, Term


@dataclass(frozen=True)
class Order:
    """An O() with this `constant`, as the `growing` variables grow where the `facts` hold."""

    constant: Term
    growing: frozenset[Term]
    facts: tuple[Term, ...]
    meaning: SmallModel

    @property
    def assumption(self) -> str:
        """Empty if the constant is a plain number."""
        fixed, growing = (sorted(map(str, names)) for names in (self.constant.free, self.growing))
        if not fixed:
            return ""
        verb = "does" if len(fixed) == 1 else "do"
        names = f"{', '.join(fixed[:-1])} and {fixed[-1]}" if fixed[1:] else fixed[0]
        return f"{names} {verb} not depend on {' or '.join(growing)}"

    def _lower_bound(self, fact: Term) -> Term | None:
        """If a fact only bounds a growing variable from below, or defines it by another, the other side."""
        if fact.op not in t.RELATIONS or not is_about_numbers(fact):
            return None
        left, right = fact.args
        pairs = {"<": [(right, left)], ">": [(left, right)]}.get(fact.op[0], [(left, right), (right, left)])
        for variable, side in pairs:
            if variable in self.growing and variable not in side.free:
                if fact.op != "==" or not self.growing.isdisjoint(side.free):
                    return side
        return None

    def tied(self) -> set[Parameter]:
        """The variables that grow, and what a fact plainly might force to grow with them."""
        lengths = index_lengths(self.facts)

        def names(fact: Term) -> set[Parameter]:
            return behind(fact, self.meaning, lengths)

        others = [fact for fact in self.parts if self._lower_bound(fact) is None]
        return set[Parameter](self.growing).union(*map(names, linked(others, self.growing, names)))

    def drivers(self) -> list[Term]:
        """The growing variables that push another one up, as n does in k >= n^2/C. If that one is also held
        down, as by k <= n, the constant may have to give way. Only a search can tell."""
        sides = [side for fact in self.parts if (side := self._lower_bound(fact)) is not None]
        return t.ordered({v for side in sides if side.free - self.growing for v in side.free & self.growing})

    @property
    def parts(self) -> Sequence[Term]:
        return t.conjuncts(t.all_of(*stated(self.facts)))
