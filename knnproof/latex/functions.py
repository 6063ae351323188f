"""Named functions such as `\\log`, and how far their argument reaches."""

from __future__ import annotations

from knnproof.derivation.scope import CONSTANTS
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.latex import binders, names
from knnproof.latex import vocabulary as v
from knnproof.latex.readings import product_of, quotient_of, within_limits
from knnproof.latex.side_reader import SideReader
from knnproof.latex.tex_tokens import TexToken, Unreadable

_OPERATOR_NAMES = frozenset({*v.FUNCTIONS, "\\min", "\\max", "\\sum", "\\prod", "\\int"})


def applied(parser: SideReader, command: TexToken) -> Term:
    """`\\sin^2 x` is the square of the sine, and `\\log_2 x` is `log(x)/log(2)`."""
    op, scripts = v.FUNCTIONS[command.text], binders.scripts(parser)
    if "_" in scripts and op != "log":
        raise Unreadable(f"cannot read a subscript of {command.text}", command)
    if "^" in scripts and names.at(scripts["^"], 0).text in ("-", "("):
        cause = (
            f"this may be a power, an inverse or a repetition; write ({command.text} x)^{{...}} for a power"
        )
        raise Unreadable(cause, command)
    argument = _operand(parser, command)
    if op == "exp":
        parser.refuse_imaginary(argument, command)
    term = t.call(op, argument)
    if "_" in scripts:
        term /= t.call("log", parser.read(scripts["_"]))
    elif command.text == "\\log":
        term = _to_the_base(term, parser.notation.base, command)
    return term ** parser.read(scripts["^"]) if "^" in scripts else term


def _to_the_base(logarithm: Term, base: Term | None, at: TexToken) -> Term:
    if base is None:
        advice = "say which it is in a comment, as in % knnproof: base 2"
        raise Unreadable(f"the prose suggests that \\log may not be the natural logarithm; {advice}", at)
    return logarithm if base is CONSTANTS["e"] else logarithm / t.call("log", base)


def root(parser: SideReader, sign: TexToken) -> Term:
    """A pasted √ has no bar to show how far it reaches."""
    if parser.peek().text == "[":
        raise Unreadable("write \\sqrt[n]{x} for another root, and round brackets for the square root", sign)
    if parser.peek().text in ("(", "{"):
        return t.call("sqrt", parser.read(parser.closed(parser.take())))
    advice, factors = "put what stands under √ in brackets", [parser.factor()]
    if factors[0].op == "pow" and parser.choices.other_way(sign, advice):
        return t.call("sqrt", factors[0].args[0]) ** factors[0].args[1]
    if (
        parser.plain_factor_follows()
        and parser.peek().text != v.ROOT
        and parser.choices.other_way(sign, advice)
    ):
        while parser.plain_factor_follows():
            factors.append(parser.factor())
    return t.call("sqrt", product_of(factors))


def _operand(parser: SideReader, command: TexToken) -> Term:
    """What a function applies to. Without brackets, that is clear only if no factor or divisor follows."""
    group, after = parser.peek(), parser.peek(1).text
    if group.text in ("(", "[", "\\{") or (group.text == "{" and after not in ("_", "'")):
        return _bracketed_operand(parser, command)
    factors = [parser.signed()]
    advice = "put the argument in brackets, and \\cdot after them"
    if _operand_may_go_on(parser) and parser.choices.other_way(command, advice):
        while _operand_may_go_on(parser):
            if parser.accept("/"):
                factors = [within_limits(quotient_of(product_of(factors), parser.factor()), command)]
            else:
                factors.append(parser.factor())
    return product_of(factors)


def _bracketed_operand(parser: SideReader, command: TexToken) -> Term:
    """`\\log(x)^2` and `\\log(a + 1)(b + 1)` are written with either meaning."""
    group, after = parser.peek(), parser.peek(1).text
    is_open = after in ("^", "!") or (after == "(" and group.text != "{" and command.text != "\\exp")
    advice = f"put brackets round {command.text} with its argument, or round all that it applies to"
    if not (is_open and parser.choices.other_way(command, advice)):
        return parser.read(parser.closed(parser.take()))
    factors = [parser.factor()]
    while parser.peek().text == "(":
        factors.append(parser.factor())
    return product_of(factors)


def _operand_may_go_on(parser: SideReader) -> bool:
    if parser.peek().text == "/":
        return parser.peek(1).text not in _OPERATOR_NAMES
    return parser.peek().text not in _OPERATOR_NAMES and parser.plain_factor_follows()
