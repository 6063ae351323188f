"""Norms, inner products, probabilities and expectations, each as one number of which little is known.

A line that holds for all such numbers holds for the real ones. One that fails for some shows nothing.
"""

from __future__ import annotations

from collections.abc import Sequence

from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.latex import binders, names
from knnproof.latex import vocabulary as v
from knnproof.latex.names import Name
from knnproof.latex.side_reader import SideReader
from knnproof.latex.tex_tokens import TexToken, Unreadable, written

_GROUPS = {"\\lVert": "norm", "\\langle": "inner"}
_OPERATORS = {"P": "prob", "E": "mean"}


def ranges(unknown: Term) -> list[Term]:
    low, high = t.rel(0, "<=", unknown), t.rel(unknown, "<=", 1)
    return {"norm": [low], "prob": [low, high]}.get(unknown.name.partition("_")[0], [])


def _head(tokens: Sequence[TexToken], start: int) -> tuple[str, int]:
    """The kind of unknown that starts here, if one does, and the position after its sign."""
    token, following = names.at(tokens, start), names.at(tokens, start + 1)
    if token.text == "\\Pr":
        return "prob", start + 1
    if token.text == "\\mathbb":
        return _OPERATORS.get(written(following.inner or [following]), ""), start + 2
    if token.text == "\\|":
        stop = next((n for n in range(start + 1, len(tokens)) if tokens[n].text == "\\|"), start)
        is_norm = stop > start + 1 and tokens[stop - 1].text not in v.OPERATORS
        return "norm" if is_norm else "", stop + 1
    if token.closing == v.BRACKETS.get(token.text):
        return _GROUPS.get(token.text, ""), start + 1
    return "", start + 1


def _letters(tokens: Sequence[TexToken]) -> set[str]:
    """Every letter, in subscripts too."""
    own = {Name(token.text).plain for token in tokens if names.is_letter(token)}
    return own.union(*(_letters(token.inner) for token in tokens if token.inner))


def read(parser: SideReader) -> Term | None:
    """The unknown at the parser's position, with its power. The same LaTeX is the same number."""
    table, start, first = parser.notation.unknowns, parser.position, parser.peek()
    kind, position = _head(parser.tokens, start)
    if table is None or not kind:
        return None
    parser.position, tokens = position, parser.tokens[start:position]
    scripts = binders.scripts(parser)
    if "_" in scripts:
        tokens += [first._replace(text="_{", inner=scripts["_"], closing="}")]
    if kind in _OPERATORS.values():
        tokens.append(group := parser.take())
        reaches_on = kind == "mean" and (
            parser.peek().text in ("^", "(") or group.text == "(" and parser.plain_factor_follows()
        )
        if "^" in scripts or group.text not in ("(", "[", "\\{") or reaches_on:
            raise Unreadable(v.refusal(first.text), first)
    inside = _letters(tokens)
    inside = inside.union(
        *(parser.notation.depends.get(name.plain, ()) for name, _ in names.names_in(tokens))
    )
    if moving := sorted(name for name in parser.bound if name.partition("_")[0] in inside or name in inside):
        raise Unreadable(f"{written(tokens)} changes with {moving[0]}, and sequences are not read", first)
    key = written(_spaceless(tokens)).replace("\\lVert ", "\\|").replace("\\rVert", "\\|")
    if key not in table:
        name = Name(kind, subscript=(str(len(table) + 1),), indices=frozenset(inside))
        table[key] = t.var(parser.notation.spelling(name))
    return table[key] ** parser.read(scripts["^"]) if "^" in scripts else table[key]


def _spaceless(tokens: Sequence[TexToken]) -> tuple[TexToken, ...]:
    return tuple(token._replace(space=0, inner=_spaceless(token.inner)) for token in tokens)
