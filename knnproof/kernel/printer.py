"""From terms to text that the parser reads back.

It reads back as the same term, up to the names of bound variables, the brackets inside a sum or a product,
and the place of a minus sign or a negative power. None of those changes a value or a domain.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction

from knnproof.kernel.operators import RELATIONS, VARIABLES, Node

_IMPLIES, _OR, _AND, _NOT, _RELATION, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(10)
_CONSTANTS = ("e", "pi", "oo")


def show(term: Node) -> str:
    return _Printer({}).text(term)


def plain(name: str) -> str:
    """A `#` marks a local or a made-up name: `t#0` shows as t, `t#2` as t'', and `#1` as _1."""
    stem, _, count = name.partition("#")
    if stem and count.isdigit():
        stem += "'" * int(count)
    elif count:
        stem += f"_{count}"
    return f"{stem}'" if stem in _CONSTANTS else stem


def _number(value: Fraction) -> tuple[str, int]:
    if max(map(abs, value.as_integer_ratio())).bit_length() > 14_000:
        return "(a number of over 4,000 digits)", _ATOM
    if value.denominator > 1:
        return str(value), _PRODUCT
    return str(value), _SIGN if value < 0 else _ATOM


def _is_number(term: Node, value: int) -> bool:
    return term.op == "num" and term.value == value


def _opened(term: Node, op: str) -> tuple[list[Node], Node]:
    variables = []
    while term.op == op:
        variables.append(term.args[0])
        term = term.args[1]
    return variables, term


def _declared_names(term: Node) -> set[str]:
    """The names of the symbols, sources and averages in a term."""
    names: set[str] = set()
    seen, waiting = set(), [term]
    while waiting:
        node = waiting.pop()
        if node not in seen:
            seen.add(node)
            waiting += node.args
            if node.op == "apply":
                names.add(plain(node.value.name))
            elif node.op == "source":
                names.update((plain(node.value.name), node.value.operator))
    return names


class _Printer:
    """`bound` names the variables of the binders round the term."""

    def __init__(self, bound: Mapping[Node, str]) -> None:
        self.bound = bound

    def text(self, term: Node, level: int = _IMPLIES) -> str:
        """In brackets, unless it binds at least as tightly as `level`."""
        text, binds = self._shown(term)
        return text if binds >= level else f"({text})"

    def _name(self, term: Node) -> str:
        return self.bound.get(term) or plain(term.value if isinstance(term.value, str) else term.value.name)

    def _inside(self, variable: Node, body: Node) -> _Printer:
        """A bound variable gains primes until it looks like nothing else that its body holds."""
        if variable.op == "source":
            return self
        name = plain(variable.value)
        taken = _declared_names(body) | {self._name(other) for other in body.free - {variable}}
        while name in taken:
            name += "'"
        return _Printer({**self.bound, variable: name})

    def _call(self, name: str, *args: Node) -> tuple[str, int]:
        return f"{name}({', '.join(map(self.text, args))})", _ATOM

    def _summand(self, term: Node) -> str:
        text = self.text(term, _PRODUCT)
        return f" - {text[1:]}" if text.startswith("-") else f" + {text}"

    def _product(self, factors: Sequence[Node]) -> str:
        """Negative powers are written as division, and a leading -1 as a sign."""
        below = [f for f in factors if f.op == "pow" and f.args[1].op == "num" and f.args[1].value < 0]
        above = [factor for factor in factors if factor not in below]
        if not above:
            text = "1"
        elif len(above) > 1 and _is_number(above[0], -1):
            text = "-" + "*".join(self.text(factor, _POWER) for factor in above[1:])
        else:
            text = "*".join([self.text(above[0], _PRODUCT), *(self.text(f, _POWER) for f in above[1:])])
        for base, exponent in (factor.args for factor in below):
            if exponent.value == -1:
                text += f"/{self.text(base, _POWER)}"
            else:
                power, binds = _number(-exponent.value)
                text += f"/{self.text(base, _ATOM)}^" + (power if binds == _ATOM else f"({power})")
        return text

    def _quantified(self, word: str, variables: Sequence[Node], body: Node) -> tuple[str, int]:
        inside, listed = self, []
        for variable in variables:
            inside = inside._inside(variable, body)
            listed.append({"int": "integer ", "point": "point "}.get(variable.op, "") + inside.text(variable))
        return f"{word}({', '.join(listed)}: {inside.text(body)})", _ATOM

    def _binder(self, term: Node) -> tuple[str, int]:
        op, (variable, body, *limits) = term.op, term.args
        if op == "mean":
            operator = variable.value.operator
            return self._call(operator, body) if operator else self._call(op, body, variable)
        if op == "forall":
            return self._quantified(op, [variable], body)
        inside = self._inside(variable, body)
        if op == "lambda":
            return f"{inside.text(variable)} -> {inside.text(body)}", _IMPLIES
        return (
            f"{op}({', '.join([inside.text(body), inside.text(variable), *map(self.text, limits)])})",
            _ATOM,
        )

    def _formula(self, term: Node) -> tuple[str, int]:
        op, args = term.op, term.args
        if op in ("true", "false"):
            return "0 == 0" if op == "true" else "0 == 1", _RELATION
        if op in RELATIONS:
            return f"{self.text(args[0])} {op} {self.text(args[1])}", _RELATION
        if op in ("and", "or"):
            level = _AND if op == "and" else _OR
            return f" {op} ".join(self.text(arg, level + 1) for arg in args), level
        if op == "not":
            variables, body = _opened(args[0], "forall")
            if variables and body.op == "not" and all(variable.op != "source" for variable in variables):
                return self._quantified("exists", variables, body.args[0])
            return f"not {self.text(args[0], _NOT)}", _NOT
        if op == "implies":
            return f"{self.text(args[0], _OR)} => {self.text(args[1])}", _IMPLIES
        if op in ("independent", "bounded"):
            sources, body = _opened(args[0], "lambda")
            return self._call(op, body, *sources)
        return self._call(op, *args)

    def _shown(self, term: Node) -> tuple[str, int]:
        """The text, and how tightly it binds."""
        op, args = term.op, term.args
        if op == "num":
            return _number(term.value)
        if op in VARIABLES or op == "apply":
            return self._call(self._name(term), *args) if args else (self._name(term), _ATOM)
        if op in ("integral", "sum", "mean", "forall", "lambda"):
            return self._binder(term)
        if term.kind == "formula":
            return self._formula(term)
        if op in ("add", "coordinate", "located") and len(args) == 1:
            return self._shown(args[0])
        if op == "add":
            return self.text(args[0], _SUM) + "".join(map(self._summand, args[1:])), _SUM
        if op == "mul":
            return self._product(args), _PRODUCT
        if op == "div":
            return f"{self.text(args[0], _PRODUCT)}/{self.text(args[1], _POWER)}", _PRODUCT
        if op == "neg":
            text = self.text(args[0], _PRODUCT)
            return f"-({text})" if text.startswith("-") else f"-{text}", _PRODUCT
        if op == "pow":
            return f"{self.text(args[0], _ATOM)}^{self.text(args[1], _ATOM)}", _POWER
        if op == "ind":
            return f"[{self.text(args[0])}]", _ATOM
        if op == "exp" and _is_number(args[0], 1):
            return "e", _ATOM
        if op == "size":
            return self._call(op, term.value)
        if op == "draw":
            return f"{self.text(term.value)}[{self.text(args[0])}]", _ATOM
        return self._call(op, *args) if args else (op, _ATOM)
