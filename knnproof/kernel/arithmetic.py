"""Facts and a goal as a question of polynomial arithmetic, with everything else as unknown numbers.

z3 never sees a division or a power: its versions of them differ from ours. `unsat` proves the goal. `sat`
shows nothing, since the unknowns that it picks need not be values of the functions that they stand for.
"""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.context import NEGATIVE, POSITIVE, Context
from knnproof.kernel.enclosure import rounded
from knnproof.kernel.operators import OPAQUE
from knnproof.kernel.polynomials import Exponent, Poly
from knnproof.kernel.solver import ask
from knnproof.kernel.terms import Term

#: `linear` takes each product as an unknown of its own; `integer` keeps integer atoms whole.
METHODS = {"linear": "smt", "real": "qfnra-nlsat", "integer": "smt"}
MAX_TIED_DEGREE = 24
_COMPARISONS = {"==": "=", "!=": "distinct", "implies": "=>"}


def _number(value: Exponent) -> str:
    if max(abs(value.numerator), value.denominator).bit_length() > 12_000:
        raise po.TooLarge
    text = (
        f"{abs(value.numerator)}.0"
        if value.denominator == 1
        else f"(/ {abs(value.numerator)}.0 {value.denominator}.0)"
    )
    return f"(- {text})" if value < 0 else text


class Query:
    """Whether some formulas can hold together. They are gathered as nested lists with polynomials inside."""

    def __init__(self, context: Context, formulas: Iterable[Term], method: str) -> None:
        self.context, self.method = context, method
        self._exponents: dict[Term, set[Exponent]] = {}
        self._products: dict[po.Monomial, str] = {}
        self._flags: dict[Term, str] = {}
        self._assertions: list[Any] = []
        for formula in formulas:
            self._assertions.append(self._formula(formula))
        self.names: dict[tuple[Term, Exponent], str] = {}
        self._lines = [f"(declare-const {flag} Bool)" for flag in self._flags.values()]
        self._lines += [f"(declare-const {name} Real)" for name in self._products.values()]
        for atom in t.ordered(self._exponents):
            self._declare(atom)
        self._lines += [f"(assert {self._text(assertion)})" for assertion in self._assertions]
        self.text = "".join(self._lines) + f"(check-sat-using {METHODS[method]})"

    def _formula(self, formula: Term) -> Any:
        if formula.op in t.RELATIONS:
            return self._compared(self.context.gap(formula), formula.op)
        if formula.op in t.CONNECTIVES:
            parts = [_COMPARISONS.get(formula.op, formula.op), *map(self._formula, formula.args)]
            return parts if formula.args else formula.op
        if formula.op == "integer":
            return self._formula(t.rel(formula.args[0], "==", t.call("floor", formula.args[0])))
        return self._flags.setdefault(self.context.normal.predicate(formula), f"p{len(self._flags)}")

    def _compared(self, p: Poly, relation: str) -> Any:
        if self.method == "linear":
            products = [["*", _number(po.fraction(c)), self._product(m)] for m, c in p.items()]
            return [_COMPARISONS.get(relation, relation), ["+", "0.0", *sorted(products)], "0.0"]
        p, denominators = po.together(p, keep="exp")
        for base, exponent in denominators.items():
            if exponent % 2 == 1 and self.context.atom_sign(base) != POSITIVE:
                p = (
                    po.scaled(p, -1)
                    if self.context.atom_sign(base) == NEGATIVE
                    else po.times(p, po.of_term(base))
                )
        if p and po.value(p) is None:
            content, moving = po.primitive({m: c for m, c in p.items() if m})
            if po.is_whole(moving) and self.method != "integer":
                level = po.constant(int((-p.get((), 0) / content).floor()))
                gap = self._seen(po.minus(moving, level))
                self._assertions.append(["or", ["<", gap, "0.0"], ["=", gap, "0.0"], [">=", gap, "1.0"]])
                self._assertions.append(["or", [">=", gap, "0.0"], ["<=", gap, "(- 1.0)"]])
        return [_COMPARISONS.get(relation, relation), self._seen(p), "0.0"]

    def _product(self, monomial: po.Monomial) -> str:
        if monomial and monomial not in self._products:
            name = self._products[monomial] = f"m{len(self._products)}"
            if relation := t.RELATION_OF.get(self.context.monomial_sign(monomial)):
                self._assertions.append([_COMPARISONS.get(relation, relation), name, "0.0"])
        return self._products.get(monomial, "1.0")

    def _seen(self, p: Poly) -> Poly:
        for base, exponent in (power for monomial in p for power in monomial):
            new = base not in self._exponents
            self._exponents.setdefault(base, set() if base.op == "exp" else {1}).add(exponent)
            if new:
                self._define(base)
        return p

    def _define(self, atom: Term) -> None:
        """Say what an atom is, where arithmetic can."""
        op, me = atom.op, po.atom(atom)
        args = [po.of_term(arg) for arg in atom.args] if op not in t.BINDERS else []

        def equal(p: Poly) -> Any:
            return self._compared(po.minus(me, p), "==")

        found: Any = None
        if op in ("add", "num"):
            found = ["=", me, self._seen(po.of_term(atom))]
        elif op == "ind":
            found = ["ite", self._formula(atom.args[0]), equal(po.ONE), equal({})]
        elif op in ("abs", "min", "max"):
            a, b = (args[0], po.scaled(args[0], -1)) if op == "abs" else args
            found = ["ite", self._compared(po.minus(a, b), "<=" if op == "min" else ">="), equal(a), equal(b)]
        elif op == "floor":
            rest = po.minus(args[0], me)
            found = ["and", self._compared(rest, ">="), self._compared(po.minus(rest, po.ONE), "<")]
        elif op == "pow" and atom.value == OPAQUE and po.value(args[1]) == -1:
            inverse = self._compared(po.minus(po.times(me, args[0]), po.ONE), "==")
            found = ["or", self._compared(args[0], "=="), inverse]
        elif op == "pow" and atom.value == OPAQUE and po.value(args[1]) == Fraction(1, 2):
            square = self._compared(po.minus(po.times(me, me), args[0]), "==")
            found = ["or", self._compared(args[0], "<"), ["and", square, self._compared(me, ">=")]]
        if found:
            self._assertions.append(found)

    def _unknown(self, atom: Term, exponent: Exponent) -> str:
        name = f"v{len(self._lines)}"
        whole = self.method == "integer" and exponent == 1 and t.is_integer(atom) and atom.op != "add"
        self._lines.append(f"(declare-const {name} {'Int' if whole else 'Real'})")
        name = f"(to_real {name})" if whole else name
        p: Poly = {((atom, exponent),): po.ONE[()]}
        if relation := t.RELATION_OF.get(self.context.monomial_sign(((atom, exponent),))):
            self._assertions.append([_COMPARISONS.get(relation, relation), name, "0.0"])
        if atom.op not in ("var", "int", "add", "abs") and not (atom.op == "num" and exponent == 1):
            for end, up in zip(self.context.bounds(p), (False, True), strict=True):
                if (bound := rounded(end, up, 12 if atom.free else 40)) is not None:
                    self._assertions.append(["<=" if up else ">=", name, _number(bound)])
        return name

    def _declare(self, atom: Term) -> None:
        """Powers of one atom are tied together as whole powers of one unknown, unless the degree is high."""
        exponents = sorted(self._exponents[atom])
        unit = po.common_unit(exponents) * (-1 if exponents[-1] < 0 else 1)
        if max(abs(e / unit) for e in exponents) > MAX_TIED_DEGREE:
            unit = Fraction(min(exponents, key=lambda e: (e.denominator, abs(e))))
        root = self._unknown(atom, unit)
        for exponent in exponents:
            degree = exponent / unit
            tied = degree.denominator == 1 and abs(degree) <= MAX_TIED_DEGREE
            repeated = f"(* 1.0{f' {root}' * abs(int(degree))})" if tied and degree != 1 else root
            self.names[atom, exponent] = repeated if tied and degree > 0 else self._unknown(atom, exponent)
            if tied and degree < 0:
                self._assertions.append(["=", ["*", repeated, self.names[atom, exponent]], "1.0"])

    def _text(self, node: Any) -> str:
        if isinstance(node, str):
            return node
        if isinstance(node, list):
            return f"({' '.join(map(self._text, node))})"
        rows = sorted(
            " ".join([*(self.names[power] for power in m), _number(po.fraction(c))]) for m, c in node.items()
        )
        return f"(+ 0.0 {' '.join(f'(* {row})' for row in rows)})"


def follows(
    context: Context,
    facts: tuple[Term, ...],
    goal: Term,
    method: str,
    effort: int,
) -> bool | None:
    """True if the goal follows from these facts of the context; None if z3 ran out of effort."""
    if not all(fact in context.facts for fact in facts):
        return False
    if context.decide(goal):
        return True
    if goal.op in t.PREDICATES - {"integer"} and len(facts) == 1 and facts[0].op == goal.op:
        return context.normal.predicate(facts[0]) is context.normal.predicate(goal)
    if (facts, goal, method) not in context.settled:
        try:
            answer = ask(Query(context, [*facts, t.call("not", goal)], method).text, effort)
        except po.TooLarge:
            return False
        if answer not in (["unsat"], ["sat"]):
            return None
        context.settled[facts, goal, method] = answer == ["unsat"]
    return context.settled[facts, goal, method]
