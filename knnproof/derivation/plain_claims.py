"""One claim about numbers and its conditions, typed as plain text with no declarations."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable

from knnproof.derivation.parser import Parser
from knnproof.derivation.scope import Scope
from knnproof.derivation.shared_bounds import conditions_in
from knnproof.derivation.spelling import plain_name
from knnproof.derivation.tokens import Place
from knnproof.errors import InputError
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term

#: Line breaks and tabs are spaces, unless they stand where a command such as \theta or \nu lost its start.
_CONTROL = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|[\t\r](?=[a-z])|\n(?=u\b|u_|e\b|eq|ot|abla|orm|[lg]eq|mid)"
)
_ESCAPES = dict(zip("\a\b\f\n\r\t\v", "abfnrtv", strict=True))
_GLUED_FUNCTIONS = ("log", "ln", "exp", "sqrt", "sin", "cos", "tan", "abs")
_GREEK_WORDS = {plain_name(chr(code)) for code in range(ord("α"), ord("ω") + 1)} - {"mu", "nu", "xi"}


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


def _pieces(name: str, others: Collection[str]) -> list[str] | None:
    """The name as others of these, one after another."""
    found: dict[int, list[str]] = {0: []}
    for start in range(len(name)):
        for other in others if start in found else ():
            if name.startswith(other, start):
                found.setdefault(start + len(other), [*found[start], other])
    return found.get(len(name))


def refuse_run_together(formulas: Iterable[Term], typed: str, role: str) -> None:
    """With a and b in a claim, `ab` is far more often their product than a variable. `typed` is its text."""
    names = sorted({sub.name for sub in t.subterms(*formulas) if sub.op in ("var", "int")})
    words = set(re.findall(r"[^\W\d]\w*", unicodedata.normalize("NFKC", typed)))
    for name in (name for name in names if name in words and name not in _GREEK_WORDS):
        others = [other for other in (*names, "pi") if other != name and other in name]
        meant = "*".join(_pieces(name, others) or ())
        for function in (f for f in _GLUED_FUNCTIONS if name.startswith(f) and name != f):
            if pieces := _pieces(name.removeprefix(function), others):
                meant = f"{function}({'*'.join(pieces)})"
        if meant:
            raise InputError(
                f"{name} is other names run together; write {meant}, or give it another name", role
            )
