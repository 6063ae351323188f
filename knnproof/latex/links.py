"""A chain cut into its links, each with the conditions that hold for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from knnproof.latex import names
from knnproof.latex import vocabulary as v
from knnproof.latex.displays import DisplayChain
from knnproof.latex.groups import split
from knnproof.latex.names import Usage
from knnproof.latex.tex_tokens import TexToken, written


@dataclass(frozen=True)
class TexLink:
    """It is `derived` if its chain runs over several rows, as no condition does."""

    left: list[TexToken]
    sign: TexToken
    right: list[TexToken]
    conditions: list[list[TexToken]]
    doubt: str
    derived: bool

    @property
    def tokens(self) -> list[TexToken]:
        return [*self.left, self.sign, *self.right]


def links(chain: DisplayChain, others: Sequence[DisplayChain]) -> Iterator[TexLink]:
    """Conditions after the last link hold for the whole chain. Others hold for their own row."""
    sides, signs = split(chain.tokens, v.LINKS)
    rows = [row for token, row in zip(chain.tokens, chain.rows, strict=True) if token.text in v.LINKS]
    shared = all(row < 0 or row >= rows[-1] for row, _ in chain.conditions)
    nearby = [written(tokens) for other in (chain, *others) for _, tokens in other.conditions]
    remarks = [written(other.tokens) for other in others if other.loose] + chain.remarks
    for sign, (left, right), (row, below) in zip(
        signs, pairwise(sides), pairwise([*rows, None]), strict=True
    ):
        last = chain.rows[-1] + 1 if below is None else max(below - 1, row or 0)
        own = [tokens for at, tokens in chain.conditions if shared or at < 0 or (row or 0) <= at <= last]
        unused = remarks if own else nearby + remarks
        if chain.loose:
            doubt = "it may be a condition and no claim"
        elif unused:
            doubt = f"'{unused[0]}' stands beside it and may restrict it"
        elif "eqref" in sign.words:
            doubt = "it cites an equation, which is not taken as a hypothesis"
        else:
            doubt = ""
        yield TexLink(left, sign, right, own, doubt, derived=chain.rows[0] != chain.rows[-1])


def misused_constant(link: TexLink, notation: Usage) -> str:
    """`e` or `pi`, where a line defines it, sets it to a variable's value or compares it with 0 or 1."""
    for side, other in ((link.left, link.right), (link.right, link.left)):
        if (name := names.lone_name(side)) and (text := notation.spelling(name)) in ("e", "pi"):
            is_set = link.sign.text == "=" and side is link.left
            is_set &= all(token.text not in ("\\sum", "\\int") for token in other)
            is_set &= any(found.plain not in ("e", "pi") for found, _ in names.names_in(other))
            if is_set or link.sign.text in (v.DEFINES, "=:") or written(other) in ("0", "1"):
                return text
    return ""
