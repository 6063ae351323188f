"""Claims and conditions between `$` signs, as `prove` and `--given` take them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise

from knnproof.derivation.spelling import plain_name
from knnproof.derivation.tokens import MAX_CHARACTERS, Place
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.latex import vocabulary as v
from knnproof.latex.binders import may_lack_a_value
from knnproof.latex.comparisons import compared, read_condition, says_something
from knnproof.latex.displays import chains
from knnproof.latex.expressions import sides
from knnproof.latex.groups import prose_grouped, split
from knnproof.latex.macros import Macros
from knnproof.latex.names import Usage, lone_name
from knnproof.latex.tex_tokens import COMMENT, END, WORDS, TexToken, Unreadable, tokenize, written


@contextmanager
def placed(start: Place) -> Iterator[None]:
    """Turns a refusal to read into bad input."""
    try:
        yield
    except Unreadable as error:
        column = start.column + error.at.start
        raise Place(start.file, start.line, column).error(error.cause) from None


def tokens_of(text: str, macros: Macros | None = None) -> list[TexToken]:
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"this is longer than the limit of {MAX_CHARACTERS:,} characters")
    if (percent := text.replace("\\%", "  ").find("%")) >= 0:
        raise Unreadable("a % would hide the rest of the line", TexToken("%", start=percent))
    tokens = [token for token in tokenize(text) if token.text != COMMENT]
    doubled = [a.text == b.text == "$" and a.stop == b.start for a, b in pairwise(tokens)]
    if doubled[:1] == doubled[-1:] == [True]:
        tokens = tokens[1:-1]
    found: list[TexToken] = []
    if tokens:
        found = prose_grouped(macros.expanded(tokens) if macros else tokens)
    if not chains(found):
        raise Unreadable("there is no formula between the $ signs")
    return found


def read_hypothesis(tokens: Sequence[TexToken], notation: Usage) -> Term:
    """Conditions that are joined by commas or by `and`."""
    for before, token in pairwise([END, *tokens]):
        is_prose = token.text == WORDS and token.words != "and" and before.text not in ("_", "^")
        if is_prose or token.text in ("\\implies", "\\forall"):
            raise Unreadable(f"cannot read {token.words or token.text} in a condition", token)
    parts = [part for chain in chains(tokens) for part in (chain.tokens, *(c for _, c in chain.conditions))]
    return t.all_of(*(read_condition(part, sides(notation)) for part in parts))


def read_claim(tokens: Sequence[TexToken], notation: Usage) -> tuple[Term, list[Term]]:
    """A claim, and the conditions that stand beside it."""
    found, links, read = chains(tokens), [], sides(notation)
    for chain in found:
        terms, signs = split(chain.tokens, v.LINKS)
        if not signs:
            compared(chain.tokens, chain.tokens[0].spelled("="), chain.tokens, read)
            raise Unreadable("expected a comparison, such as x \\le 1", chain.tokens[0])
        if chain.remarks:
            raise Unreadable(
                f"cannot read '{chain.remarks[0]}'; give a condition with --given", chain.tokens[-1]
            )
        if chain.loose:
            cause = (
                "this is either a second claim or a condition; write \\text{ and } or \\text{ if } before it"
            )
            raise Unreadable(f"ambiguous: {cause}", chain.tokens[0])
        links += [compared(a, sign, b, read) for sign, (a, b) in zip(signs, pairwise(terms), strict=True)]
    beside = [{written(tokens): tokens for _, tokens in chain.conditions} for chain in found]
    if (
        any(other.keys() != beside[0].keys() for other in beside)
        or len({r for r, _ in found[0].conditions}) > 1
    ):
        cause = "it is unclear which parts this condition applies to; give it with --given"
        raise Unreadable(cause, next(tokens[0] for other in beside for tokens in other.values()))
    conditions = [part for tokens in beside[0].values() for part in t.conjuncts(read_condition(tokens, read))]
    return t.all_of(*links), list(filter(says_something, conditions))


def _refuse_inexact(tokens: Sequence[TexToken], formula: Term) -> None:
    """A lone claim's verdict is final, so its reading must have a value wherever its LaTeX has one."""
    if "\\prod" in (text := written(tokens)):
        raise Unreadable("for positive factors, write \\prod as \\exp of a \\sum of logarithms", tokens[0])
    if v.CASES in text and may_lack_a_value(formula):
        raise Unreadable("here cases are read only as a whole side of the claim", tokens[0])


def read_together(
    texts: Mapping[str, str], claim: str, numbers: set[str]
) -> dict[str, tuple[Term, list[Term]]]:
    """Texts by their roles. The one whose role is `claim` is read last, and the others are conditions."""
    tokens, found = {}, dict[str, tuple[Term, list[Term]]]()
    for role, text in texts.items():
        with placed(Place(role)):
            tokens[role] = tokens_of(text)
    notation = Usage(declared=set(numbers))
    for role in sorted(texts, key=lambda role: role == claim):
        with placed(Place(role)):
            nearby = notation.within(*tokens.values())
            if role == claim:
                found[role] = read_claim(tokens[role], nearby)
            else:
                parts = t.conjuncts(condition := read_hypothesis(tokens[role], nearby))
                found[role] = t.all_of(*filter(says_something, parts)), []
                notation.declared |= {variable.name for variable in condition.free}
            _refuse_inexact(tokens[role], t.all_of(found[role][0], *found[role][1]))
    return found


def read_names(
    text: str, start: Place, macros: Macros | None = None, notation: Usage | None = None
) -> list[str]:
    """A list of names, plain or in LaTeX."""
    with placed(start):
        if "$" in text or "\\" in text:
            tokens = tokens_of(text if "$" in text else f"${text}$", macros)
            listed = [lone_name(part) for part in split(tokens, (",", v.GAP))[0] if part]
            found = [(notation or Usage()).spelling(name) if name else "" for name in listed]
        else:
            found = [plain_name(word) for word in text.replace(",", " ").split()]
        if not found or not all(name.rstrip("'").isidentifier() for name in found):
            raise Unreadable("expected a list of names, such as n, k")
        for name in sorted({"e", "pi"}.intersection(found)):
            raise Unreadable(f"{name} is read as a constant; give the variable another name")
    return found
