"""The facts in force at a place in a certificate. Nothing is encoded until a leaf needs it."""

from __future__ import annotations

from functools import cached_property, lru_cache

from knnproof.crosscheck.symbolic.encoding import Encoder
from knnproof.crosscheck.symbolic.forms import TooLarge
from knnproof.crosscheck.symbolic.formulas import Literal
from knnproof.crosscheck.symbolic.signs import SignTable
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term

_ABOUT_CONVERGENCE = t.PREDICATES - {"forall", "integer"}


@lru_cache(maxsize=2**12)
def _tells_of_numbers(fact: Term) -> bool:
    return not any(sub.op in _ABOUT_CONVERGENCE for sub in t.subterms(fact))


class Facts:
    """`held` has each fact with the sources at all of whose values it holds.

    Under a mean over any other source that it mentions, a fact is forgotten.
    """

    def __init__(
        self, parent: Facts | None = None, fact: Term = t.TRUE, always: frozenset[Term] = frozenset()
    ):
        self._parent, self._fact = parent, fact
        self.held: dict[Term, frozenset[Term]] = {**parent.held, fact: always} if parent else {}
        self.free: frozenset[Term] = parent.free | fact.free if parent else frozenset()
        self._children: dict[tuple[Term, frozenset[Term]], Facts] = {}
        self._without: dict[Term, Facts] = {}

    @staticmethod
    def standing(formula: Term) -> Facts:
        return Facts().assume(formula, frozenset(name for name in formula.free if name.op == "source"))

    def assume(self, formula: Term, always: frozenset[Term] = frozenset()) -> Facts:
        facts = self
        for fact in t.conjuncts(formula):
            if fact.op == "forall" and fact.args[0].op == "source":
                facts = facts.assume(fact.args[1], always | {fact.args[0]})
            if fact not in facts.held or not always & fact.free <= facts.held[fact]:
                if (fact, always) not in facts._children:
                    facts._children[fact, always] = Facts(facts, fact, always)
                facts = facts._children[fact, always]
        return facts

    def without(self, source: Term) -> Facts:
        if self._parent is None or source not in self.free:
            return self
        if source not in self._without:
            before, always = self._parent.without(source), self.held[self._fact]
            is_local = source in self._fact.free - always
            self._without[source] = before if is_local else before.assume(self._fact, always)
        return self._without[source]

    @cached_property
    def _of_numbers(self) -> Facts:
        """Most facts only say that something converges. Places that differ in those share an encoder."""
        if self._parent is None:
            return self
        before = self._parent._of_numbers
        if not _tells_of_numbers(self._fact):
            return before
        return self if before is self._parent else before.assume(self._fact, self.held[self._fact])

    @cached_property
    def encoder(self) -> Encoder:
        if self._of_numbers is not self:
            return self._of_numbers.encoder
        if self._parent is None:
            return Encoder(self.held, SignTable(self._signs_under), self._under, None)
        waiting = [self._parent]  # Oldest first, since recursion could not go through a long list of facts.
        while "encoder" not in vars(waiting[-1]) and waiting[-1]._parent is not None:
            waiting.append(waiting[-1]._parent)
        *_, earlier = (facts.encoder for facts in reversed(waiting))
        signs = SignTable(self._signs_under, earlier.signs)
        if self._fact.op in t.RELATIONS:
            try:
                literal = earlier.formula(self._fact)
                assert isinstance(literal, Literal)
                signs = earlier.signs.knowing(literal, self._signs_under)
            except TooLarge:
                pass
        return Encoder(self.held, signs, self._under, earlier)

    def _signs_under(self, source: Term) -> SignTable:
        return self.without(source).encoder.signs

    def _under(self, binder: Term) -> Encoder:
        variable, _, *ends = binder.args
        if variable.op == "source":
            return self.without(variable).encoder
        if not ends:
            return self.encoder
        low, high = ends
        if binder.op == "integral" and not any(map(t.is_infinite, ends)):
            length = self.encoder.signs.of(self.encoder(high - low))
            if -1 in length and 1 in length:
                return self.encoder
            low, high = (high, low) if -1 in length else (low, high)
        below = "<=" if binder.op == "sum" else "<"
        pairs = ((low, variable), (variable, high))
        inside = (t.rel(a, below, b) for a, b in pairs if not t.is_infinite(a) and not t.is_infinite(b))
        return self.assume(t.all_of(*inside)).encoder
