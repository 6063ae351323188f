"""The factor that each step of a proof gives away, all at one case.

A chain leads from one side of an inequality to the other, so the ratios of its successive values multiply to
the ratio of the sides. A step that applies an earlier claim is opened: the terms of that claim's chain are
put in turn where it acts, which gives more values between the step's two. That keeps the product, whatever is
opened. A place is accepted only if its values start at the step's own and move one way, within the step.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from math import isclose

from knnproof.kernel.budget import limited
from knnproof.kernel.judge import Theorem
from knnproof.kernel.operators import IllFormed
from knnproof.kernel.rules import Rejected
from knnproof.kernel.terms import Term
from knnproof.report.factors.cases import Case
from knnproof.report.factors.places import Claims, Finder, Place, Use

ORDERS = ("<", "<=", ">", ">=")
#: Values that are closer than this, relatively, are the same.
_TOLERANCE = 1e-10
_MAX_DEPTH = 20
#: The work of looking for one claim in one step, in the units of `kernel.budget`, and its cost in effort.
_WORK_TO_FIND, _EFFORT_TO_FIND = 20_000, 500
_FAILURES = (Rejected, IllFormed, RecursionError)


@dataclass(frozen=True)
class Loss:
    """The `links` of a claim take the whole bound from one value to another.

    `route` has the steps that lead to it, from the outside in, each as a claim and the number of a link.
    There are several links where the terms between them have no value to be had. A step that was opened has
    a `rest`: what it loses beyond its claims. Whatever those in `unopened` lose is part of this loss.
    """

    claim: str
    route: tuple[tuple[str, int], ...]
    arguments: tuple[tuple[Term, Term], ...]
    links: range
    values: tuple[float, float]
    rest: bool = False
    unopened: tuple[str, ...] = ()

    @property
    def factor(self) -> float:
        return ratio(*self.values)


@dataclass(frozen=True)
class _Setting:
    """A claim, and the places through which the concluding inequality reaches it, from the outside in."""

    name: str
    theorem: Theorem
    outer: _Setting | None = None
    place: Place | None = None
    route: tuple[tuple[str, int], ...] = ()

    def whole(self, term: Term) -> Term:
        """What the concluding chain has come to, when this claim has come to `term`."""
        return self.outer.whole(self.place.filled(term)) if self.outer and self.place else term

    def outermost(self, term: Term) -> Term:
        """A term of this claim, in the variables of the concluding one."""
        return self.outer.outermost(self.place.use.of(term)) if self.outer and self.place else term

    def arguments(self) -> tuple[tuple[Term, Term], ...]:
        """Those for parameters that are numbers."""
        found = []
        for parameter in self.theorem.question.parameters if self.outer else ():
            if isinstance(parameter, Term) and parameter.op in ("var", "int"):
                with suppress(*_FAILURES):
                    found.append((parameter, self.outermost(parameter)))
        return tuple(found)


def _links_of(theorem: Theorem) -> list[Theorem]:
    links = (theorem.premises[name] for name in theorem.certificate.links)
    return [link for link in links if isinstance(link, Theorem)] or [theorem]


def ratio(one: float, other: float) -> float:
    """The larger of two positive values over the smaller."""
    return max(one, other) / min(one, other)


def _same(one: float, other: float) -> bool:
    return isclose(one, other, rel_tol=_TOLERANCE)


def _in_order(*values: float) -> bool:
    """Whether they move only towards the last."""
    rises = values[-1] >= values[0]
    return all(_same(a, b) or (b > a) == rises for a, b in pairwise(values))


def losses(name: str, theorem: Theorem, case: Case, sides: tuple[float, float], claims: Claims) -> list[Loss]:
    """The inequality's `sides` at the case must be positive."""
    return list(_Walk(case, claims).chain(_Setting(name, theorem), *sides))


@dataclass(frozen=True)
class _Opened:
    """A claim that takes a side of a step from the value `before` to the term and the value `after`."""

    setting: _Setting
    from_right: bool
    before: float
    after: float
    term: Term


@dataclass(frozen=True)
class _Walk:
    case: Case
    claims: Claims

    def _value(self, setting: _Setting, term: Term) -> float | None:
        with suppress(*_FAILURES):
            return self.case.value(setting.whole(term))
        return None

    def chain(self, setting: _Setting, left: float, right: float) -> Iterator[Loss]:
        """`left` and `right` are the values of the whole at the two sides of the claim."""
        if _same(left, right):
            return
        links = _links_of(setting.theorem)
        losing = [n for n, link in enumerate(links) if link.question.claim.op in ORDERS]
        start, first = left, None
        for n, following in zip(losing, [*losing[1:], None], strict=True):
            first = n if first is None else first
            end = right if following is None else self._between(setting, links[n:following], start, right)
            if end is None:
                continue
            if first == n:
                yield from self._step(setting, n, links[n], start, end)
            elif not _same(start, end):
                unopened = [
                    u for m in range(first, n + 1) for u in self.claims.uses(setting.name, m, links[m])
                ]
                yield _loss(setting, range(first, n + 1), start, end, unopened)
            start, first = end, None

    def _between(self, setting: _Setting, links: list[Theorem], start: float, end: float) -> float | None:
        """The value after an inequality, which the equations that follow it keep."""
        for link in links:
            value = self._value(setting, link.question.claim.args[1])
            if value is not None and _in_order(start, value, end):
                return value
        return None

    def _step(self, setting: _Setting, n: int, step: Theorem, left: float, right: float) -> Iterator[Loss]:
        """Claims are taken off its left side, or failing that off its right. What remains is its own."""
        if _same(left, right):
            return
        sides, values = list(step.question.claim.args), [left, right]
        waiting, opened = self.claims.uses(setting.name, n, step), []
        while len(setting.route) < _MAX_DEPTH and not _same(*values):
            if (found := self._next(setting, step, waiting, sides, values)) is None:
                break
            use, side, each = found
            waiting.remove(use)
            opened.append(each)
            sides[side], values[side] = each.term, each.after
        inner: list[Loss] = []
        for each in opened:
            ends = (each.after, each.before) if each.from_right else (each.before, each.after)
            inner += self.chain(replace(each.setting, route=(*setting.route, (setting.name, n))), *ends)
        yield from inner
        if not _same(*values):
            yield replace(_loss(setting, range(n, n + 1), values[0], values[1], waiting), rest=bool(inner))

    def _next(
        self, setting: _Setting, step: Theorem, uses: list[Use], sides: list[Term], values: list[float]
    ) -> tuple[Use, int, _Opened] | None:
        """An equation is used only when no inequality can be, since it may bring one into sight."""
        finder, rises = Finder(step), step.question.claim.op[0] == "<"
        for relations, side in ((r, s) for r in (ORDERS, ("==",)) for s in (0, 1)):
            for use in (use for use in uses if use.theorem.question.claim.op in relations):
                # A claim acts from its other end where the step falls as the claim's terms rise.
                likely = ((use.theorem.question.claim.op[0] != ">") == rises) == (side == 1)
                for from_right in (likely, not likely):
                    for place in self._places(finder, use, sides[side], sides[1 - side], from_right):
                        if each := self._fitting(setting, place, values[side], values[1 - side]):
                            return use, side, each
        return None

    def _places(self, finder: Finder, use: Use, side: Term, other: Term, from_right: bool) -> list[Place]:
        self.case.effort.left -= _EFFORT_TO_FIND
        if self.case.effort.left > 0:
            with limited(_WORK_TO_FIND), suppress(*_FAILURES):
                return list(finder.places(use, side, other, from_right))
        return []

    def _fitting(self, outer: _Setting, place: Place, own: float, other: float) -> _Opened | None:
        setting = _Setting(place.use.name, place.use.theorem, outer, place)
        start, end = setting.theorem.question.claim.args[:: -1 if place.from_right else 1]
        after = self._value(setting, end)
        if after is None or not _in_order(own, after, other):
            return None
        before = self._value(setting, start)
        if before is not None and not _same(before, own):
            return None
        return _Opened(setting, place.from_right, own, after, place.filled(end))


def _loss(setting: _Setting, links: range, start: float, end: float, unopened: list[Use]) -> Loss:
    names = dict.fromkeys(use.name for use in unopened if use.theorem.question.claim.op != "==")
    return Loss(setting.name, setting.route, setting.arguments(), links, (start, end), unopened=tuple(names))
