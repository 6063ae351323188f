"""From terms to boxes, in the notation of a paper: E, P, integrals against a law, and averages as sums."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TypeAlias

from knnproof.kernel import terms as t
from knnproof.kernel.questions import index_lengths
from knnproof.kernel.terms import Term
from knnproof.report.boxes import COMMA, LETTERS, SPACE, Box, built, fenced, row

# _OPEN is for a sum sign or a slash, which would swallow a factor that came after it.
_IMPLIES, _OR, _AND, _RELATION, _SUM, _OPEN, _PRODUCT, _POWER, _ATOM = range(9)
Laid: TypeAlias = tuple[Box, int]

_SIGNS = {"==": "=", "<=": "≤", ">=": "≥", "!=": "≠"}
_BRACKETS = {"abs": "||", "floor": "⌊⌋", "ceil": "⌈⌉"}
_LETTERS = LETTERS | {"epsilon": "ε", "eps": "ε", "phi": "φ"}
_MINUS = Box("mark", "−")
_LARGEST_EXPONENT = 16


def sign(relation: str) -> Box:
    return Box("infix", _SIGNS.get(relation, relation))


def _letter(text: str) -> Box:
    letter = _LETTERS.get(text, text)
    if text.isdigit():
        return Box("number", letter)
    return Box("letter" if len(letter) == 1 else "word", letter)


def name_box(name: str) -> Box:
    """`c_star`, `Dbar`, `Y0`, `alpha_1` and `K_bias` as they are written by hand; other names upright."""
    stem = name.rstrip("'")
    above = [Box("mark", "′")] * (len(name) - len(stem))
    found = re.fullmatch(r"([^\W\d_]+?)(?:_?(bar|hat|star))?(?:_(\w+)|(\d+))?", stem)
    if found and _letter(found[1]).kind == "letter" and not (found[4] and len(found[1]) > 1):
        base, accent, below = _letter(found[1]), found[2], found[3] or found[4]
        base = built(accent, base) if accent in ("bar", "hat") else base
        if accent == "star":
            above.append(Box("mark", "∗"))
    else:
        base, below = Box("word", stem), None
    if below and above:
        return built("subsup", base, _letter(below), row(*above))
    if below:
        return built("sub", base, _letter(below))
    return built("sup", base, row(*above)) if above else base


def _without_sign(term: Term) -> Term | None:
    """The negative of a term that is written with a minus sign first."""
    if term.op == "neg" or (term.op == "num" and term.value < 0):
        return term.args[0] if term.args else -term
    if term.op in ("mul", "div") and (first := _without_sign(term.args[0])) is not None:
        return t.mul(first, *term.args[1:]) if term.op == "mul" else first / term.args[1]
    return None


def _first_leaf(box: Box) -> Box:
    return _first_leaf(box.parts[0]) if box.kind in ("row", "sup") else box


def _between(left: Box, right: Box) -> Box:
    """A dot where two factors side by side would read as one number, one word or a function's value."""
    last, first = left.items[-1], _first_leaf(right)
    is_word = last.kind == "word" and len(last.text) > 1
    mixed = last.kind == "number" and first.kind == "fraction"
    return Box("infix", "·") if first.kind == "number" or mixed or is_word else SPACE


def _joined(boxes: Iterable[Box], separator: Box) -> Box:
    return row(*[part for box in boxes for part in (separator, box)][1:])


class Typesetter:
    """`standing` holds the facts that give each index its length."""

    def __init__(self, standing: Iterable[Term] = (), in_script: bool = False) -> None:
        self._standing, self._in_script = tuple(standing), in_script
        self._lengths = index_lengths(self._standing)

    def __call__(self, term: Term) -> Box:
        return self._laid(term)[0]

    def _script(self, term: Term) -> Box:
        return Typesetter(self._standing, in_script=True)(term)

    def _at(self, term: Term, level: int) -> Box:
        box, binds = self._laid(term)
        return box if binds >= level else fenced(box)

    def _laid(self, term: Term) -> Laid:
        op, args = term.op, term.args
        if (positive := _without_sign(term)) is not None:
            return row(_MINUS, self._at(positive, _OPEN)), _SUM
        if op in t.VARIABLES or (op == "apply" and not args):
            box = name_box(str(term))
            return box, _POWER if box.kind.endswith("sup") else _ATOM
        if op in ("pi", "oo"):
            return Box("letter", "π") if op == "pi" else Box("word", "∞"), _ATOM
        if op in t.RELATIONS:
            return row(self(args[0]), sign(op), self(args[1])), _RELATION
        if op in _BRACKETS:
            return fenced(self(args[0]), _BRACKETS[op]), _ATOM
        if op in t.CONNECTIVES or op in ("forall", "lambda", "integer"):
            return self._logic(term)
        if (rule := getattr(self, f"_of_{op}", None)) is not None:
            laid: Laid = rule(term)
            return laid
        if op in ("independent", "bounded"):
            sources, body = t.opened(args[0])
            args = (body, *sources)
        head = name_box(term.name.partition("#")[0]) if op == "apply" else Box("word", LETTERS.get(op, op))
        return self._call(head, (term.value,) if op == "size" else args), _ATOM

    def _call(self, head: Box, args: Iterable[Term]) -> Box:
        return row(head, fenced(_joined(map(self, args), COMMA)))

    def _logic(self, term: Term) -> Laid:
        op, args = term.op, term.args
        if op == "and":
            boxes = [self._at(args[0], _RELATION)]
            for before, part in zip(args, args[1:], strict=False):
                if {before.op, part.op} <= {"<", "<="} and before.args[1] is part.args[0]:
                    boxes += [sign(part.op), self(part.args[1])]
                else:
                    boxes += [Box("phrase", "and"), self._at(part, _RELATION)]
            return row(*boxes), _AND
        if op == "or":
            return _joined((self._at(arg, _RELATION) for arg in args), Box("phrase", "or")), _OR
        if op == "not" and (inner := t.opened(args[0], "forall"))[0] and inner[1].op == "not":
            return self._quantified("∃", inner[0], inner[1].args[0])
        if op == "not":
            return row(Box("word", "not"), SPACE, self._at(args[0], _ATOM)), _RELATION
        if op == "integer":
            return row(self(args[0]), sign("∈"), Box("word", "ℤ")), _RELATION
        if op == "forall":
            return self._quantified("∀", *t.opened(term, "forall"))
        if args:
            return row(self._at(args[0], _OR), sign("⇒" if op == "implies" else "↦"), self(args[1])), _IMPLIES
        return Box("word", op), _ATOM

    def _quantified(self, quantifier: str, variables: list[Term], body: Term) -> Laid:
        declared = (self(t.call("integer", v) if v.op == "int" else v) for v in variables)
        return row(Box("mark", quantifier), _joined(declared, COMMA), Box("mark", ":"), self(body)), _IMPLIES

    def _of_num(self, term: Term) -> Laid:
        if term.value.denominator > 1:
            return self._of_div(t.num(term.value.numerator) / term.value.denominator)
        text = str(term)
        return Box("number" if text.isdigit() else "phrase", text), _ATOM

    def _of_add(self, term: Term) -> Laid:
        boxes = [self._at(term.args[0], _SUM)]
        for part in term.args[1:]:
            positive = _without_sign(part)
            if positive is None:
                boxes += [sign("+"), self._at(part, _OPEN)]
            else:
                boxes += [sign("−"), self._at(positive, _OPEN)]
        return row(*boxes), _SUM

    def _of_mul(self, term: Term) -> Laid:
        return self._product(term.args[:-1], self._laid(term.args[-1]))

    def _product(self, leading: Iterable[Term], final: Laid) -> Laid:
        last, binds = final
        factors = [self._at(arg, _PRODUCT) for arg in leading]
        factors.append(last if binds >= _OPEN else fenced(last))
        boxes = factors[:1]
        for factor in factors[1:]:
            boxes += [_between(boxes[-1], factor), factor]
        return row(*boxes), _OPEN if binds == _OPEN else _PRODUCT

    def _of_div(self, term: Term) -> Laid:
        above, below = term.args
        if self._in_script:
            return row(self._at(above, _PRODUCT), Box("mark", "/"), self._at(below, _POWER)), _OPEN
        return built("fraction", self(above), self(below)), _PRODUCT

    def _of_pow(self, term: Term) -> Laid:
        *before, base = self._at(term.args[0], _ATOM).items
        return row(*before, built("sup", base, self._script(term.args[1]))), _POWER

    def _of_exp(self, term: Term) -> Laid:
        [exponent], e = term.args, Box("letter", "e")
        if exponent is t.ONE:
            return e, _ATOM
        if self._in_script or exponent.size > _LARGEST_EXPONENT:
            return self._call(Box("word", "exp"), term.args), _ATOM
        return built("sup", e, self._script(exponent)), _POWER

    def _of_sqrt(self, term: Term) -> Laid:
        return built("root", self(term.args[0])), _POWER

    def _of_factorial(self, term: Term) -> Laid:
        return row(self._at(term.args[0], _ATOM), Box("mark", "!")), _POWER

    def _of_binomial(self, term: Term) -> Laid:
        return built("binomial", *map(self, term.args)), _ATOM

    def _event(self, head: Box, formula: Term, *given: Box) -> Laid:
        inner = Typesetter(self._standing, in_script=formula.size < 40)(formula)
        return row(head, fenced(row(inner, *given), "{}")), _ATOM

    def _of_ind(self, term: Term) -> Laid:
        return self._event(Box("number", "𝟏"), term.args[0])

    def _of_integral(self, term: Term) -> Laid:
        variable, body, low, high = term.args
        limits = built("limits", Box("large", "∫"), self._script(low), self._script(high))
        return row(limits, self._at(body, _OPEN), SPACE, Box("word", "d"), self(variable)), _PRODUCT

    def _of_sum(self, term: Term) -> Laid:
        return self._summed(*term.args)

    def _summed(self, index: Term, body: Term, low: Term, high: Term) -> Laid:
        start = row(self._script(index), sign("=="), self._script(low))
        limits = built("limits", Box("large", "∑"), start, self._script(high))
        return row(limits, self._at(body, _OPEN)), _OPEN

    def _of_mean(self, term: Term) -> Laid:
        source, body = term.args
        if source.value.kind == "integer":
            length = self._lengths.get(source, Term("size", (), source))
            # A sum over a source is no term, so it is laid out from its parts.
            return self._product([t.ONE / length], self._summed(source, body, t.ONE, length))
        if source.value.kind == "space":
            return self._expectation(term)
        law = name_box(source.value.operator)
        if body.op == "ind":
            return self._event(law, body.args[0])
        integral = built("limits", Box("large", "∫"), row(), row())
        differential = fenced(row(Box("word", "d"), self(source)))
        return row(integral, self._at(body, _OPEN), SPACE, law, differential), _PRODUCT

    def _expectation(self, term: Term) -> Laid:
        """Means over several sources are one E, given the random sources that they leave free."""
        fixed = [v for v in t.ordered(term.free) if v.op == "source" and v.value.kind == "space"]
        given = [sign("∣"), _joined(map(self, fixed), COMMA)] if fixed else []
        averaged: set[Term] = set()
        while term.op == "mean" and term.args[0].value.kind == "space" and term.args[0] not in averaged:
            averaged.add(term.args[0])
            term = term.args[1]
        if term.op == "ind":
            return self._event(Box("word", "ℙ"), term.args[0], *given)
        return row(Box("word", "𝔼"), fenced(row(self(term), *given), "[]")), _ATOM
