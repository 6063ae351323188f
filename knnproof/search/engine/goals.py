"""Goals, and the pieces from which certificates are put together.

A tactic takes a goal and returns a `Proof` of it, or raises `Stuck`. A proof is replayed in exactly the
context in which it was found, so tactics extend contexts only through `Script` and the functions here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, TypeAlias, TypeVar

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited, work_left
from knnproof.kernel.context import Context
from knnproof.kernel.polynomials import Poly
from knnproof.kernel.rules import Proof, Rejected, Statement, instance, subgoals
from knnproof.kernel.terms import Operand, Term

Tactic: TypeAlias = Callable[["Goal"], Proof]
T = TypeVar("T")
AT_A_GLANCE = Proof("arithmetic", detail="real")


class Stuck(Exception):
    """This way does not lead to a proof. `left` is what could not be shown, where that is known."""

    def __init__(self, left: Term | None = None) -> None:
        self.left = left


@dataclass
class Search:
    """What the tactics share. `solve` is the whole strategy, and `quick` its cheap part."""

    known: Mapping[str, Statement]
    solve: Tactic
    quick: Tactic
    memory: dict[tuple[Any, ...], Any] = field(default_factory=dict)
    cut_short: int = 0  # how often a move has run out of work, so that more might help
    caution: float = 1.0  # below 1, the first moves get more than their usual share of the work


@dataclass(frozen=True, eq=False)
class Goal:
    search: Search
    context: Context
    formula: Term
    depth: int = 0  # derivatives, inductions and changes of variable taken on the way here
    moved: frozenset[Term] = frozenset()  # variables that were moved to a bound, and must not come back
    cuts: tuple[Term, ...] = ()  # the variable of each cut that was made at a guessed point

    def of(self, formula: Term) -> Goal:
        return replace(self, formula=formula)

    def given(self, fact: Term) -> Goal:
        return replace(self, context=self.context.assume(fact))

    def deeper(self) -> Goal:
        return replace(self, depth=self.depth + 1)

    def normal(self, term: Term) -> Poly:
        return self.context.normal(term)

    def tidy(self, term: Term) -> Term:
        return po.to_term(po.cancelled(self.normal(term)))

    def knows(self, left: Operand, relation: str, right: Operand) -> bool:
        return bool(self.context.decide(t.rel(left, relation, right)))

    def fresh(self, like: Term) -> Term:
        return t.fresh(like, self.context.free | self.formula.free)

    def by(self, rule: str, terms: Iterable[Term] = (), *tactics: Tactic, detail: str = "") -> Proof:
        """Apply a kernel rule, and a tactic to each goal that it leaves."""
        proof = Proof(rule, tuple(terms), (), detail)
        try:
            left = subgoals(self.context, self.formula, proof, self.search.known)
        except Rejected:
            raise Stuck(self.formula) from None
        pairs = zip(left, tactics, strict=False)
        return replace(
            proof, parts=tuple(tactic(replace(self, context=c, formula=f)) for (c, f), tactic in pairs)
        )

    def cases(self, formula: Term, tactic: Tactic, otherwise: Tactic | None = None) -> Proof:
        return self.by("cases", [formula], tactic, otherwise or tactic)


def solve(goal: Goal) -> Proof:
    return goal.search.solve(goal)


def quick(goal: Goal) -> Proof:
    return goal.search.quick(goal)


def glance(goal: Goal) -> Proof:
    if goal.context.decide(goal.formula):
        return AT_A_GLANCE
    raise Stuck(goal.formula)


def parts_of(formula: Term) -> tuple[Term, Term]:
    """A premise and a conclusion."""
    return (formula.args[0], formula.args[1]) if formula.op == "implies" else (t.TRUE, formula)


class Script:
    """A proof written forwards: facts are established one by one, then the goal is closed."""

    def __init__(self, goal: Goal) -> None:
        self.goal = goal
        self.steps: list[tuple[Term, Proof]] = []

    def add(self, formula: Term, proof: Proof) -> None:
        self.steps.append((formula, proof))
        self.goal = self.goal.given(formula)

    def have(self, formula: Term, tactic: Tactic = solve) -> None:
        if not all(part in self.goal.context.facts for part in t.conjuncts(formula)):
            self.add(formula, tactic(self.goal.of(formula)))

    def try_have(self, formula: Term, tactic: Tactic = solve, share: float = 0.4) -> bool:
        proof = attempt(self.goal.of(formula), tactic, share)
        if proof:
            self.add(formula, proof)
        return proof is not None

    def instance(self, name: str, *values: Operand) -> Term:
        try:
            return instance(self.goal.search.known[name], tuple(map(t.lift, values)))
        except Rejected:
            raise Stuck from None

    def use(self, name: str, *values: Operand, premise: Tactic = solve) -> Term:
        """Establish the conclusion of a statement, by proving its premise."""
        conclusion = parts_of(self.instance(name, *values))[1]
        self.have(conclusion, lambda goal: goal.by("instance", map(t.lift, values), premise, detail=name))
        return conclusion

    def one_of(self, ways: Iterable[Callable[[], T]]) -> T:
        """Go on by the first way that does not get stuck, forgetting what the others added."""
        search = self.goal.search
        for way in ways:
            saved = self.goal, list(self.steps)
            with limited(work_left() * 0.7**search.caution):
                try:
                    return way()
                except (Stuck, OverflowError, t.CaptureError):
                    self.goal, self.steps = saved
                    continue
            # `limited` leaves its block quietly, so this is reached only when the work ran out.
            search.cut_short += 1
            self.goal, self.steps = saved
        raise Stuck

    def close(self, tactic: Tactic = solve) -> Proof:
        proof = tactic(self.goal)
        for formula, step in reversed(self.steps):
            proof = Proof("have", (formula,), (step, proof))
        return proof


def attempt(goal: Goal, tactic: Tactic, share: float = 1.0) -> Proof | None:
    """The tactic's proof, if it finds one within this share of the work that is left."""
    with limited(work_left() * share**goal.search.caution):
        try:
            return tactic(goal)
        except (Stuck, OverflowError, t.CaptureError):
            return None
    goal.search.cut_short += 1  # Reached only when the work ran out.
    return None


def first(goal: Goal, tactics: Iterable[Tactic], share: float = 0.6) -> Proof:
    for tactic in tactics:
        if proof := attempt(goal, tactic, share):
            return proof
    raise Stuck(goal.formula)


def cheapest(count: int, options: Iterable[tuple[Any, T]]) -> list[T]:
    """The first few of some pairs of a cost and an option, without their costs."""
    return [option for _, option in sorted(options, key=lambda pair: pair[0])[:count]]


def remembered(tactic: Tactic) -> Tactic:
    """Keep proofs, and for failures how much work was not enough."""

    def run(goal: Goal) -> Proof:
        search, key, work = goal.search, (tactic, goal.context, goal.formula), work_left()
        found, enough, caution = search.memory.get(key, (None, -1.0, 0))
        if isinstance(found, Proof):
            return found
        if enough == inf:
            raise Stuck(goal.formula)
        if work <= 1.5 * enough and caution == search.caution:  # Hardly more than what failed before.
            search.cut_short += 1
            raise Stuck(goal.formula)
        before = search.cut_short
        search.memory[key] = (None, inf, 0)  # No proof goes through itself.
        try:
            found = tactic(goal)
        except Stuck:
            if search.cut_short == before:  # Every move ran to its end, so no amount of work would do.
                work = inf
            raise
        finally:
            search.memory[key] = found, work, search.caution
        return found

    return run


def rewritten(goal: Goal, old: Term, new: Term, equal: Tactic = quick, rest: Tactic = solve) -> Proof:
    """Prove the goal with `new` in the place of `old`, and that the two are equal."""
    hole = goal.fresh(t.var("h"))
    pattern = t.replace(goal.formula, old, hole)
    script = Script(goal)
    script.have(t.rel(old, "==", new), equal)
    script.have(t.substitute(pattern, {hole: new}), rest)
    values = (t.function([hole], pattern), old, new)
    return script.close(lambda last: last.by("instance", values, glance, detail="rewrite"))
