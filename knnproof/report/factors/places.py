"""Which earlier claims a step applies, with what arguments, and where in one of its sides.

The certificate gives the claims and the arguments. It does not say where in the line they act, so that is
found by looking for a side of the claim in a side of the step, up to normal form and a rational multiple.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, product

from knnproof.derivation.document import Entry, Line
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.budget import spend
from knnproof.kernel.context import Context
from knnproof.kernel.judge import Theorem
from knnproof.kernel.questions import meant
from knnproof.kernel.rules import Proof, Statement, instance
from knnproof.kernel.terms import Term

_HOLE = t.var("hole#")
_RENAMINGS = 6


@dataclass(frozen=True)
class Use:
    """A claim with terms for its parameters. It is `conditional` if its condition may hold only in places."""

    name: str
    theorem: Theorem
    arguments: tuple[Term, ...]
    conditional: bool

    def of(self, term: Term) -> Term:
        """A term or formula of the claim, with the arguments put in. May raise `Rejected`."""
        formula = term if term.kind == "formula" else t.rel(term, "==", 0)
        found = instance(Statement(self.theorem.question.parameters, formula), self.arguments)
        return found if formula is term else found.args[0]


@dataclass(frozen=True)
class Place:
    """A side of a step, with holes where a side of a claim stood: its left, or if `from_right` its right."""

    use: Use
    from_right: bool
    holed: Term

    def filled(self, term: Term) -> Term:
        """With another term of the claim in the holes. The means and integrals around them bind it."""
        done = {_HOLE: self.use.of(term)}

        def visit(node: Term) -> Term:
            if node not in done:
                done[node] = node.with_args(map(visit, node.args)) if _HOLE in node.free else node
            return done[node]

        return visit(self.holed)


def links_of(entry: Entry) -> list[Line]:
    return [line for line in entry.lines if not line.printed]


def _certified(step: Theorem, claims: Container[str]) -> list[Use]:
    """Of these claims, in the order of the certificate. Those that only show a premise are left out."""
    proof = step.certificate.proof
    if proof.rule == "assume" and step.question.condition is not t.TRUE:
        [proof] = proof.parts
    found: dict[tuple[str, tuple[Term, ...]], Use] = {}
    seen: set[tuple[Proof, bool]] = set()
    waiting = [(proof, False)]
    while waiting:
        node, conditional = visit = waiting.pop()
        if visit in seen:
            continue
        seen.add(visit)
        if node.rule != "instance":
            waiting += [(part, conditional or node.rule in ("assume", "cases")) for part in node.parts[::-1]]
        elif node.detail in claims and isinstance(theorem := step.premises.get(node.detail), Theorem):
            found.setdefault((node.detail, node.terms), Use(node.detail, theorem, node.terms, conditional))
    return list(found.values())


@dataclass(frozen=True)
class Claims:
    """Those that may be opened, by id, with as many of their `theorems` as are at hand."""

    entries: Mapping[str, Entry]
    theorems: Mapping[str, Theorem]

    def uses(self, claim: str, link: int, step: Theorem) -> list[Use]:
        """A certificate may do without a hint. That still counts, if the line gives all its arguments."""
        found = _certified(step, self.entries)
        for hint in links_of(self.entries[claim])[link].hints:
            name, parameters = hint.entry.id, hint.entry.parameters
            is_new = name in self.theorems and all(use.name != name for use in found)
            if is_new and hint.arguments.keys() >= set(parameters):
                found.append(
                    Use(name, self.theorems[name], tuple(hint.arguments[p] for p in parameters), True)
                )
        return found


class Finder:
    """Its work is counted by `kernel.budget`."""

    def __init__(self, step: Theorem) -> None:
        self._normal = Context.standing(meant(t.all_of(*step.question.facts))).normal

    def places(self, use: Use, side: Term, other: Term, from_right: bool) -> Iterator[Place]:
        """Where the claim may act on `side`, on the way to the `other`. The likeliest place is first."""
        for renamed in _renamings(use, side):
            sought, result = renamed.of(use.theorem.question.claim).args[:: -1 if from_right else 1]
            guard = renamed.of(use.theorem.question.condition) if use.conditional else t.TRUE
            # What the two sides of the step share is left alone, if the claim acts anywhere else.
            tries = [Counter(self._outside(other, result)), Counter[Term]()]
            for holed in dict.fromkeys(self._holed(side, sought, guard, shared) for shared in tries):
                if holed is not side:
                    yield Place(renamed, from_right, holed)

    def _outside(self, term: Term, sought: Term) -> Iterator[Term]:
        """Each occurrence of each part of a term, but for those within `sought`."""
        spend()
        if self._multiple(term, sought) is None:
            yield term
            for arg in term.args:
                yield from self._outside(arg, sought)

    def _multiple(self, term: Term, of: Term) -> Fraction | None:
        if term is of:
            return Fraction(1)
        if term.kind != "real" or term.free != of.free or term.op == "source":
            return None
        with suppress(OverflowError):
            ours, theirs = self._normal(term), self._normal(of)
            if theirs and ours.keys() == theirs.keys():
                [ratio, *others] = {ours[monomial] / theirs[monomial] for monomial in theirs}
                if not others and ratio > 0 and (ratio == 1 or (of.args and po.value(theirs) is None)):
                    return Fraction(po.fraction(ratio))
        return None

    def _among(self, term: Term, sought: Term) -> list[Term] | None:
        """The other summands or factors of a term that has all those of `sought`."""
        if term.op != sought.op or term.op not in ("add", "mul"):
            return None
        rest = _flat(term, term.op)
        for part in _flat(sought, term.op):
            if (same := next((r for r in rest if self._multiple(r, part) == 1), None)) is None:
                return None
            rest.remove(same)
        return rest

    def _holed(self, term: Term, sought: Term, guard: Term, shared: Counter[Term]) -> Term:
        spend()
        if shared[term] > 0:
            shared[term] -= 1
            return term
        if (multiple := self._multiple(term, sought)) is not None:
            return _guarded(t.num(multiple) * _HOLE, term, guard)
        if (rest := self._among(term, sought)) is not None:
            return term.with_args([_guarded(_HOLE, sought, guard), *rest]) if rest else term
        if term.op in ("apply", "draw", "size"):  # A symbol is not known to rise with its arguments.
            return term
        kept = 1 if term.op in t.BINDERS else 0
        return term.with_args(
            [*term.args[:kept], *(self._holed(arg, sought, guard, shared) for arg in term.args[kept:])]
        )


def _flat(term: Term, op: str) -> list[Term]:
    return [part for arg in term.args for part in _flat(arg, op)] if term.op == op else [term]


def _guarded(new: Term, old: Term, guard: Term) -> Term:
    if guard is t.TRUE:
        return new
    return t.call("ind", guard) * new + t.call("ind", t.negation(guard)) * old


def _renamings(use: Use, side: Term) -> Iterator[Use]:
    """Under a sum or an integral, a certificate has a variable of its own for the bound one."""
    held = {variable for argument in use.arguments for variable in argument.free}
    bound = [part.args[0] for part in t.subterms(side) if part.op in ("sum", "integral")]
    own = [v for v in t.ordered(held - side.free) if v.op in ("var", "int") and "#" in v.name]
    choices = [[*dict.fromkeys(b for b in bound if b.op == v.op), v] for v in own]
    for chosen in islice(product(*choices), _RENAMINGS):
        names = dict(zip(own, chosen, strict=True))
        yield replace(use, arguments=tuple(t.substitute(argument, names) for argument in use.arguments))
