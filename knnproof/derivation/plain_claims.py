"""One claim about numbers and its conditions, typed as plain text with no declarations."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import pairwise

from knnproof.derivation.parser import Parser
from knnproof.derivation.scope import Scope
from knnproof.derivation.shared_bounds import conditions_in
from knnproof.derivation.spelling import plain_name
from knnproof.derivation.tokens import Place, tokenize
from knnproof.errors import InputError
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term

#: Line breaks and tabs are spaces, unless they stand where a command such as \theta or \nu lost its start.
_CONTROL = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|[\t\r](?=[a-z]{2}|o\b)|\n(?=u\b|u_|e\b(?!\^)|eq|ot|abla|orm|[lg]eq|mid)"
)
_ESCAPES = dict(zip("\a\b\f\n\r\t\v", "abfnrtv", strict=True))
_GLUED_FUNCTIONS = ("log", "ln", "exp", "sqrt", "sin", "cos", "tan", "abs")
_ENGLISH = ("cost",)
_GREEK_WORDS = {plain_name(chr(code)) for code in range(ord("α"), ord("ω") + 1)}


def refuse_control_characters(text: str, role: str) -> None:
    if found := _CONTROL.search(text):
        shown = f"\\{_ESCAPES[found[0]]}" if found[0] in _ESCAPES else repr(found[0])[1:-1]
        raise Place(role, column=found.start() + 1).error(
            f"this holds the control character {shown}; in Python, put r before a string that has a backslash"
        )


def read_claim(text: str, scope: Scope, role: str) -> Term:
    parser = _parser(text, scope, role)
    claim = parser.anything()
    parser.expect("")
    return claim


def read_conditions(text: str, scope: Scope, role: str) -> tuple[Term, list[Term]]:
    """Commas mean `and`. Returns the conditions, and what they may also mean."""
    conditions, reservations = conditions_in(_parser(text, scope, role).conditions(), Place(role))
    return t.all_of(*conditions), reservations


def _parser(text: str, scope: Scope, role: str) -> Parser:
    if "\\" in text:
        raise InputError("write LaTeX between $ signs, in single quotes if a shell reads it", role)
    return Parser(text, scope, Place(role))


def _pieces(name: str, others: Collection[str], functions: Collection[str]) -> str | None:
    """The name as a product of others, in which a function may stand before the rest."""
    products = {len(name): ""}  # For each place from which the rest of the name can be read.
    for start in reversed(range(len(name))):
        for piece in (piece for piece in (*others, *functions) if name.startswith(piece, start)):
            stop = start + len(piece)
            rest, tail = products.get(stop), name[stop:]
            if piece not in functions and rest is not None:
                products.setdefault(start, f"{piece}*{rest}" if rest else piece)
            elif piece in functions and (rest or tail.isdigit() or len(tail) == 1):
                products.setdefault(start, f"{piece}({rest or tail})")
    return products.get(0)


def refuse_run_together(claim: Term, condition: Term, text: str, role: str) -> None:
    """With a and b in a claim, `ab` is far more often their product than a variable.

    `text` is one typed item.
    """
    parts = list(t.subterms(claim, condition))
    names = sorted({part.name for part in parts if part.op in ("var", "int")})
    bounded = {
        str(side) for link in t.conjuncts(condition) for side in link.args if side.op in ("var", "int")
    }
    tokens = tokenize(text, Place(role))
    for token, after in pairwise(tokens):
        name = token.text
        if name not in names or token.stop - token.start == 1:
            continue
        # A word that could be a product is taken as a word if it has a condition of its own.
        if name in _GREEK_WORDS and (len(name) > 2 or name in bounded):
            continue
        has_e = after.text == "^" or any(part.op == "exp" for part in parts)
        others = [
            other for other in (*names, "pi", *(["e"] if has_e else [])) if other != name and other in name
        ]
        functions = () if name in bounded or name in _ENGLISH else _GLUED_FUNCTIONS
        if meant := _pieces(name, others, functions):
            raise InputError(
                f"{name} is other names run together; write {meant}, or give it another name", role
            )
