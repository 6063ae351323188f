"""Inferring the arguments of a hint from the line that names it.

The parts of the statement that arithmetic cannot rearrange (means, integrals, symbols, exp and the like) are
its anchors. They are matched against the parts of the goal; what is still open is solved from the premises.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import TypeAlias

from knnproof.kernel import intervals as iv
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.budget import spend
from knnproof.kernel.rules import Statement, stripped
from knnproof.kernel.terms import Parameter, Symbol, Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal, parts_of

Binding: TypeAlias = Mapping[Parameter, Term]
_ARITHMETIC = frozenset({"add", "mul", "neg", "div"})
_HOLE = t.var("#hole")
MAX_BINDINGS = 24


def anchors(*terms: Term) -> list[Term]:
    """The rigid subterms that hold no bound variable, largest first."""
    bound = {sub.args[0] for sub in t.subterms(*terms) if sub.op in t.BINDERS and sub.args[0].op != "source"}
    bound -= set().union(*(term.free for term in terms))
    soft = _ARITHMETIC | t.CONNECTIVES | t.RELATIONS.keys() | {"lambda", "forall"}
    found = [
        sub for sub in t.subterms(*terms) if sub.args and sub.op not in soft and bound.isdisjoint(sub.free)
    ]
    return sorted(found, key=lambda sub: -sub.size)


def _solved_for(goal: Goal, equation: Term, part: Term) -> Term | None:
    """The value of `part` that makes a term 0, if the term is affine in it."""
    hole = goal.fresh(t.var("h"))
    line = shapes.linear(goal.normal(t.replace(equation, part, hole)), hole)
    if line is None:
        return None
    slope, rest = map(po.to_term, line)
    return goal.given(t.rel(slope, "!=", 0)).tidy(-rest / slope)


class Matcher:
    def __init__(self, goal: Goal, statement: Statement) -> None:
        self.goal, self.statement = goal, statement
        self._parameters = set(statement.parameters)

    def _open(self, pattern: Term, binding: Binding) -> list[Parameter]:
        names = (sub.value if sub.op in ("apply", "size") else sub for sub in t.subterms(pattern))
        return [name for name in dict.fromkeys(names) if name in self._parameters and name not in binding]

    def _filled(self, pattern: Term, binding: Binding) -> Term:
        """The pattern with the values found so far. Capture is the kernel's business."""
        args = [self._filled(arg, binding) for arg in pattern.args]
        if pattern.op == "apply" and pattern.value in binding:
            variables, body = t.opened(binding[pattern.value])
            return t.substitute(body, dict(zip(variables, args, strict=False)))
        if pattern.op == "size":
            return Term("size", (), binding.get(pattern.value, pattern.value))
        return binding.get(pattern, pattern.with_args(args))

    def _bind(self, parameter: Parameter, value: Term, binding: Binding, inner: Binding) -> Binding | None:
        if any(variable in value.free for variable in inner.values()):
            return None
        if isinstance(parameter, Term):
            fits = (
                value.op == "source" and parameter.value.kind in ("space", value.value.kind)
                if parameter.op == "source"
                else value.kind == parameter.kind
            )
            if not fits or t.is_infinite(value) or (parameter.op == "int" and not t.is_integer(value)):
                return None
        return {**binding, parameter: value}

    def match(self, pattern: Term, target: Term, binding: Binding, inner: Binding) -> Binding | None:
        """A binding that goes as far as this pair shows, or None if they plainly differ.

        `inner` pairs the variables bound on the way here."""
        spend()
        waiting = self._open(pattern, binding)
        if not waiting:
            filled = self._filled(pattern, {**binding, **inner})
            numbers = filled.kind == target.kind == "real" and not any(map(t.is_infinite, (filled, target)))
            if filled is target or (
                numbers and (inner or self.goal.normal(filled) == self.goal.normal(target))
            ):
                return binding
            return binding if filled.kind in ("formula", "function") else None
        if pattern in waiting:
            return self._bind(pattern, target, binding, inner)
        if pattern.op == "apply" and pattern.value in self._parameters:
            return self._symbol(pattern, target, binding, inner)
        if pattern.op in t.RELATIONS and target.op in t.RELATIONS:
            return self._relation(pattern, target, binding, inner)
        if pattern.op == "mean" and t.is_integer(pattern.args[0]) and target.op in _ARITHMETIC:
            for like in shapes.outside_binders(target):
                if like.op == "mean" and t.is_integer(like.args[0]):
                    target = like.with_args(
                        (like.args[0], stripped(target, like, lambda b: b.args[1], ())[0])
                    )
                    break
        found = self._part_by_part(pattern, target, binding, inner)
        if pattern.op not in _ARITHMETIC or (found is not None and len(found) > len(binding)):
            return found
        [parameter, *others] = waiting
        if not others and isinstance(parameter, Term) and parameter.op != "source" and target.kind == "real":
            equation = self._filled(pattern, {**binding, **inner, parameter: _HOLE}) - target
            if (value := _solved_for(self.goal, equation, _HOLE)) is not None:
                return self._bind(parameter, value, binding, inner)
        return binding

    def _part_by_part(self, pattern: Term, target: Term, binding: Binding, inner: Binding) -> Binding | None:
        if (pattern.op, pattern.value, len(pattern.args)) != (target.op, target.value, len(target.args)):
            return None
        pairs = list(zip(pattern.args, target.args, strict=True))
        if pattern.op in t.BINDERS and pattern.args[0].op != "source":
            inner, pairs = {**inner, pairs[0][0]: pairs[0][1]}, pairs[1:]
        found: Binding | None = binding
        for part, other in pairs:
            found = self.match(part, other, found, inner) if found is not None else None
        return found

    def _symbol(self, pattern: Term, target: Term, binding: Binding, inner: Binding) -> Binding | None:
        symbol: Symbol = pattern.value
        if target.kind != pattern.kind:
            return None
        if symbol in binding or any(self._open(arg, binding) for arg in pattern.args):
            return binding
        holes = [
            Term("point" if kind == "point" else "var", (), f"#{symbol.name}{n}")
            for n, kind in enumerate(symbol.takes)
        ]
        for hole, arg in zip(holes, pattern.args, strict=True):
            value = self._filled(arg, {**binding, **inner})
            target = t.replace(target, value, hole)
            if hole not in target.free and value not in inner.values():
                return binding
        return self._bind(symbol, t.function(holes, target), binding, inner)

    def _relation(self, pattern: Term, target: Term, binding: Binding, inner: Binding) -> Binding | None:
        left, right = pattern.args
        if right in self._open(right, binding) and left.args and left.op not in _ARITHMETIC | {"apply"}:
            for part in shapes.outside_binders(*target.args):
                found = self.match(left, part, binding, inner) if part.op == left.op else None
                level = (
                    _solved_for(self.goal, target.args[0] - target.args[1], part)
                    if found is not None
                    else None
                )
                if found is not None and level is not None:
                    return self._bind(
                        right, target.args[1] if part is target.args[0] else level, found, inner
                    )
        turned = {pattern.op[0], target.op[0]} == {"<", ">"}
        found = self.match(left, target.args[turned], binding, inner)
        return None if found is None else self.match(right, target.args[not turned], found, inner)

    def _from_premises(self, binding: Binding, evaluate: Callable[[Goal, Term], Term]) -> Binding:
        for premise in t.conjuncts(parts_of(self.statement.formula)[0]):
            sources, inside = t.opened(premise, "forall")
            for relation in t.conjuncts(inside):
                waiting = self._open(relation, binding)
                if (
                    relation.op not in ("==", "<=")
                    or len(waiting) != 1
                    or (relation.op == "<=" and not sources)
                ):
                    continue
                [parameter] = waiting
                if isinstance(parameter, Symbol) and parameter.takes:
                    continue
                hole, unknown = _HOLE, int(bool(self._open(relation.args[1], binding)))
                if (
                    isinstance(parameter, Term)
                    and parameter.op == "source"
                    or self._open(relation.args[1 - unknown], binding)
                ):
                    continue
                inner = self.goal
                for source in sources:
                    inner = replace(inner, context=inner.context.without(self._filled(source, binding)))
                known: Term | None = self._filled(relation.args[1 - unknown], binding)
                assert known is not None
                if relation.op == "==":
                    known = evaluate(inner, known)
                else:
                    known = extreme(inner, known, self._filled(sources[-1], binding), 1 if unknown else -1)
                side = self._filled(relation.args[unknown], {**binding, parameter: hole})
                value = known if side is hole or known is None else _solved_for(inner, side - known, hole)
                if value is not None:
                    binding = {**binding, parameter: value}
        return binding

    def bindings(
        self, given: Binding, targets: list[Term], evaluate: Callable[[Goal, Term], Term]
    ) -> list[Binding]:
        """Complete bindings. If there is none, the one that came closest."""
        patterns = anchors(parts_of(self.statement.formula)[1])
        seen: dict[frozenset[tuple[Parameter, Term]], Binding] = {}

        def extend(binding: Binding) -> Iterator[Binding]:
            stuck, finished = True, self._from_premises(binding, evaluate)
            if len(finished) == len(self._parameters):
                yield finished
                return
            for pattern in (p for p in patterns if self._open(p, binding)):
                for target in (target for target in targets if target.op == pattern.op):
                    try:
                        found = self.match(pattern, target, binding, {})
                    except t.CaptureError:
                        continue
                    if found is not None and len(found) > len(binding):
                        stuck = False
                        if (key := frozenset(found.items())) not in seen and len(seen) < 8 * MAX_BINDINGS:
                            seen[key] = found
                            yield from extend(found)
                if not stuck and pattern.op in t.BINDERS:
                    break
            if stuck:
                yield finished

        found = list(extend(given))
        complete = [binding for binding in found if len(binding) == len(self._parameters)]
        return complete[:MAX_BINDINGS] or [max(found, key=len, default=given)]


def extreme(goal: Goal, term: Term, source: Term, way: int) -> Term | None:
    """A bound from above (way 1) or below on a term, that does not depend on the source."""
    parts = []
    for monomial, coefficient in goal.normal(term).items():
        fixed = po.to_term({tuple(power for power in monomial if source not in power[0].free): coefficient})
        moving = po.to_term({tuple(power for power in monomial if source in power[0].free): po.ONE[()]})
        up = way * (-1 if goal.knows(fixed, "<=", 0) else 1)
        ends = (
            [bound.value for bound in shapes.bounds(goal.context, moving) if bound.side == -up]
            if moving.free
            else []
        )
        ends = [end for end in ends if source not in end.free]
        if (
            moving.op == "apply"
            and (declared := moving.value.high if up > 0 else moving.value.low) is not None
        ):
            ends.append(t.num(declared))
        if (end := goal.context.bounds(goal.normal(moving))[up > 0]).is_finite():
            ends.append(t.num(iv.rational(end)))
        if not ends:
            return None
        parts.append(fixed * ends[0])
    return goal.tidy(t.add(*parts))
