"""Numbers as they are written: with a point, with thin spaces, and next to an `e` or a fraction."""

from __future__ import annotations

import re
from fractions import Fraction

from knnproof.derivation.tokens import MAX_DIGITS
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.latex.names import is_digit
from knnproof.latex.side_reader import SideReader
from knnproof.latex.tex_tokens import THIN_SPACE, Unreadable, written


def _digits(parser: SideReader) -> str:
    text = parser.take().text
    while _continues_number(parser, text):
        text += parser.take().text
    return text


def _continues_number(parser: SideReader, text: str) -> bool:
    token = parser.peek()
    if token.space == THIN_SPACE:  # Between thousands.
        group = [is_digit(parser.peek(n)) and not (n and parser.peek(n).space) for n in range(4)]
        return group == [True, True, True, False] and parser.peek(3).text != "^"
    is_point = token.text == "." and is_digit(parser.peek(1)) and not parser.peek(1).space and "." not in text
    return not token.space and (is_digit(token) or is_point)


def number(parser: SideReader) -> Term:
    first = parser.peek()
    if is_digit(parser.peek(-1)) and (not first.space or parser.position == parser.number_stop):
        raise Unreadable("two numbers stand side by side; write braces round a script, or \\cdot", first)
    if len(text := _digits(parser)) > MAX_DIGITS:
        raise Unreadable(f"this number has more than {MAX_DIGITS:,} digits", first)
    value, parser.number_stop = Fraction(text), parser.position
    following = [parser.peek(n) for n in range(4)]
    touching = "".join(" " * token.space + (token.text or " ") for token in following)
    if (found := re.match(r"[eE]([-+]?)[0-9]", touching)) and parser.choices.other_way(
        first, "write \\cdot 10^{...} for a power of ten, or \\cdot before e"
    ):
        parser.position += 1 + len(found[1])
        if len(digits := _digits(parser)) > 3 or not digits.isdigit():
            raise Unreadable(f"this number has more than {MAX_DIGITS:,} digits", first)
        return t.num(value * Fraction(10) ** int(found[1] + digits))
    is_mixed = following[0].text == "\\frac" and all(
        written([part]).strip("{}").isdigit() for part in following[1:3]
    )
    if is_mixed and parser.choices.other_way(first, "write + or \\cdot before the fraction"):
        return t.num(value) + parser.fraction(parser.take())
    return t.num(value)
