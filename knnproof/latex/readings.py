"""Finding out whether a formula has one reading or two.

Where authors differ, the parser asks `Choices` which way to go. It is run once for each set of answers, until
two runs give different terms or none is left.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from knnproof.derivation.parser import MAX_NESTING, MAX_SIZE
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.latex.tex_tokens import TexToken, Unreadable

MAX_RUNS = 40
#: The one question on which an answer is ruled out by leading to no formula.
BARS = "write \\lvert and \\rvert to show which bars belong together"


@dataclass
class Choices:
    """The first questions get the `answers`, and the rest get no."""

    answers: tuple[bool, ...] = ()
    asked: list[tuple[TexToken, str]] = field(default_factory=list)
    nesting: int = 0

    def other_way(self, at: TexToken, advice: str) -> bool:
        self.asked.append((at, advice))
        return len(self.asked) <= len(self.answers) and self.answers[len(self.asked) - 1]

    def untried(self) -> list[tuple[bool, ...]]:
        count = min(len(self.asked) - len(self.answers), MAX_RUNS + 1)
        return [(*self.answers, *[False] * skipped, True) for skipped in range(count)]


def within_limits(term: Term, at: TexToken) -> Term:
    if term.size > MAX_SIZE or term.depth > 2 * MAX_NESTING:
        raise Unreadable("this expression is past the limit on size or nesting", at)
    return term


def product_of(factors: Sequence[Term]) -> Term:
    first, *rest = factors
    if not rest:
        return first
    leading = first.args if first.op == "mul" else (first,)
    return Term("mul", (*leading, *rest))


def quotient_of(above: Term, below: Term) -> Term:
    exact = above.op == below.op == "num" and below.value and above.value.denominator == 1
    return t.num(above.value / below.value) if exact else above / below


def _flat(term: Term) -> Term:
    """Without the brackets that cannot matter, as in `a + (b + c)`."""
    args = [_flat(arg) for arg in term.args]
    if term.op in ("add", "mul"):
        args = [part for arg in args for part in (arg.args if arg.op == term.op else [arg])]
    return term.with_args(args)


def only_reading(parse: Callable[[Choices], Term], at: TexToken) -> Term:
    waiting: deque[Choices] = deque([Choices()])
    found: list[tuple[Term, Choices]] = []
    failures: list[Unreadable] = []
    for _ in range(MAX_RUNS):
        choices = waiting.popleft()
        try:
            found.append((within_limits(parse(choices), at), choices))
        except Unreadable as failure:
            if all(advice != BARS for _, advice in choices.asked):
                raise
            failures.append(failure)
        if len(found) > 1 and _flat(found[0][0]) is not _flat(found[-1][0]):
            raise _ambiguity(found[0], found[-1])
        waiting += map(Choices, choices.untried())
        if not waiting:
            break
    else:
        raise failures[0] if not found else Unreadable(f"there are too many ways to read this; {BARS}", at)
    if not found:
        raise failures[0]
    if any(part.op == "apply" for part in t.subterms(found[0][0])):
        raise Unreadable("this applies a function that is not defined", at)
    return found[0][0]


def _ambiguity(first: tuple[Term, Choices], second: tuple[Term, Choices]) -> Unreadable:
    answers = [[*c.answers, *[False] * (len(c.asked) - len(c.answers))] for _, c in (first, second)]
    place, advice = next(q for q, a, b in zip(first[1].asked, *answers, strict=False) if a != b)
    readings = (str(first[0]), str(second[0]))
    return Unreadable(f"ambiguous: this is either {readings[0]} or {readings[1]}; {advice}", place, readings)
