"""From terms to text that the parser reads back."""

from __future__ import annotations

from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term

_IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(10)


def show(term: Term) -> str:
    return _shown(term)[0]


def _at(term: Term, level: int) -> str:
    text, binds = _shown(term)
    return text if binds >= level else f"({text})"


def _summand(term: Term) -> str:
    text = _at(term, _PRODUCT)
    return f" - {text[1:]}" if text.startswith("-") else f" + {text}"


def _product(factors: tuple[Term, ...]) -> str:
    """Negative powers are written as division, and a leading -1 as a sign."""
    below = [f for f in factors if f.op == "pow" and f.args[1].op == "num" and f.args[1].value < 0]
    above = [factor for factor in factors if factor not in below] or [t.ONE]
    sign = "-" * (above[0] is -t.ONE and len(above) > 1)
    first, *rest = above[len(sign) :]
    text = "*".join([_at(first, _POWER if sign else _PRODUCT), *(_at(factor, _POWER) for factor in rest)])
    divisors = (f.args[0] if f.args[1] is -t.ONE else f.args[0] ** -f.args[1] for f in below)
    return sign + text + "".join(f"/{_at(divisor, _POWER)}" for divisor in divisors)


def _declared(variable: Term) -> str:
    return {"int": "integer ", "point": "point "}.get(variable.op, "") + show(variable)


def _listed(name: str, *args: Term) -> tuple[str, int]:
    return f"{name}({', '.join(map(show, args))})", _ATOM


def _shown(term: Term) -> tuple[str, int]:
    op, args = term.op, term.args
    if op == "num":
        if max(map(abs, term.value.as_integer_ratio())).bit_length() > 14_000:
            return "(a number of over 4,000 digits)", _ATOM
        return str(term.value), _PRODUCT if term.value.denominator > 1 else _SIGN if term.value < 0 else _ATOM
    if op in t.VARIABLES or (op == "apply" and not args):
        stem, _, count = term.name.partition("#")
        return stem + ("'" * int(count) if count.isdigit() and stem else count and f"_{count}"), _ATOM
    if op in ("true", "false"):
        return "0 == 0" if op == "true" else "0 == 1", _RELATION
    if op == "add":
        if len(args) == 1:
            return _shown(args[0])
        return _at(args[0], _SUM) + "".join(map(_summand, args[1:])), _SUM
    if op == "mul":
        return _product(args), _PRODUCT
    if op == "div":
        return f"{_at(args[0], _PRODUCT)}/{_at(args[1], _POWER)}", _PRODUCT
    if op == "neg":
        text = _at(args[0], _PRODUCT)
        return f"-({text})" if text.startswith("-") else f"-{text}", _PRODUCT
    if op == "pow":
        return f"{_at(args[0], _ATOM)}^{_at(args[1], _ATOM)}", _POWER
    if op in t.RELATIONS:
        return f"{show(args[0])} {op} {show(args[1])}", _RELATION
    if op in ("and", "or"):
        level = _AND if op == "and" else _OR
        return f" {op} ".join(_at(arg, level + 1) for arg in args), level
    if op == "not" and (inner := t.opened(args[0], "forall"))[0] and inner[1].op == "not":
        return f"exists({', '.join(map(_declared, inner[0]))}: {show(inner[1].args[0])})", _ATOM
    if op == "not":
        return f"not {_at(args[0], _NOT)}", _NOT
    if op in ("implies", "lambda"):
        return f"{_at(args[0], _OR)} {'=>' if op == 'implies' else '->'} {show(args[1])}", _IMPLIES
    if op == "ind":
        return f"[{show(args[0])}]", _ATOM
    if op == "exp" and args[0] is t.ONE:
        return "e", _ATOM
    if op in ("integral", "sum"):
        return _listed(op, args[1], args[0], *args[2:])
    if op == "mean":
        operator = args[0].value.operator
        return _listed(operator, args[1]) if operator else _listed(op, args[1], args[0])
    if op == "forall":
        return f"forall({_declared(args[0])}: {show(args[1])})", _ATOM
    if op in ("independent", "bounded"):
        sources, body = t.opened(args[0])
        return _listed(op, body, *sources)
    if op == "size":
        return _listed(op, term.value)
    if op == "draw":
        return f"{term.name}[{show(args[0])}]", _ATOM
    return _listed(term.name if op == "apply" else op, *args) if args else (op, _ATOM)
