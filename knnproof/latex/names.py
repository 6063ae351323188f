"""Letters with their accents, subscripts and stars, and what a text shows about each: number or function."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from knnproof.derivation.scope import CONSTANTS
from knnproof.derivation.tokens import RESERVED
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.latex import vocabulary as v
from knnproof.latex.tex_tokens import END, WORDS, TexToken, Unreadable, written

_RAISED_MARKS = {"*": "star", "\\dagger": "dagger", "\\circ": "circ", "\\min": "min", "\\max": "max"}
_IN_SUBSCRIPTS = {
    "+": "plus",
    "-": "minus",
    "/": "over",
    "*": "ast",
    "'": "prime",
    "\\infty": "inf",
    ",": "",
    ";": "",
    "\\min": "min",
    "\\max": "max",
    v.DIFFERENTIAL: "d",
    ".": "point",
}
#: Names that mean something else in a derivation file.
_TAKEN = {*RESERVED, *t.FUNCTIONS, "O", "oo"}
#: Before a letter these may be no factor but `d` of a differential or `Delta` of an increment.
PREFIXES = ("d", "Delta")
#: Marks the `letter` of a name that is a word, such as `\\mathrm{kl}`.
UPRIGHT = "upright"


@dataclass(frozen=True)
class Name:
    """`power` is a superscript that is no part of the name; `indices` are the letters of its subscript."""

    letter: str
    accents: tuple[str, ...] = ()
    subscript: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()
    primes: int = 0
    power: tuple[TexToken, ...] = field(default=(), compare=False)
    indices: frozenset[str] = field(default=frozenset(), compare=False)

    @property
    def plain(self) -> str:
        """`\\bar C` is `C_bar`, `c^*` is `c_star` and `\\varepsilon_{n,k}` is `epsilon_n_k`."""
        words = [_letter(self.letter), *self.accents, *self.subscript, *self.marks]
        return "_".join(words) + "'" * self.primes


@dataclass
class Usage:
    """What is known about names. `numbers` are the `declared` ones and those that stand alone nearby."""

    declared: set[str] = field(default_factory=set)
    numbers: set[str] = field(default_factory=set)
    applied: set[str] = field(default_factory=set)
    functions: dict[str, Term] = field(default_factory=dict)
    #: For each defined name, the names in its definition.
    depends: dict[str, frozenset[str]] = field(default_factory=dict)
    #: Those of `e` and `pi` that the text uses as variables.
    reassigned: set[str] = field(default_factory=set)
    spellings: dict[str, Name] = field(default_factory=dict)
    #: That of `\\log`, or none if it is in doubt.
    base: Term | None = CONSTANTS["e"]
    #: The norms and means that stand as numbers, by their LaTeX. Without this table they are refused.
    unknowns: dict[str, Term] | None = None

    def spelling(self, name: Name) -> str:
        """A plain name that no other symbol has, although `\\epsilon` and `\\varepsilon` ask for the same."""
        text = f"{name.plain}_" if name.plain in _TAKEN else name.plain
        while self.spellings.setdefault(text, name) != name:
            text = text.rstrip("'") + "_alt" + "'" * name.primes
        return text

    def within(self, *formulas: Sequence[TexToken]) -> Usage:
        """With what these formulas show: a name that stands alone is a number, and `f` of `f(x)` is none."""
        numbers, applied = {"e", "pi", *self.declared}, self.applied - self.declared
        for name, following in (found for tokens in formulas for found in names_in(tokens)):
            if opens_arguments(following) and looks_like_arguments(following):
                applied.add(self.spelling(name))
            elif not opens_arguments(following) and not (name.plain in PREFIXES and starts_name(following)):
                numbers.add(self.spelling(name))
        return replace(self, numbers=numbers, applied=applied)


def at(tokens: Sequence[TexToken], position: int) -> TexToken:
    return tokens[position] if 0 <= position < len(tokens) else END


def is_letter(token: TexToken) -> bool:
    return token.text in v.GREEK or (len(token.text) == 1 and token.text.isascii() and token.text.isalpha())


def is_digit(token: TexToken) -> bool:
    return len(token.text) == 1 and token.text in "0123456789"


def starts_name(token: TexToken) -> bool:
    return is_letter(token) or token.text in v.ACCENTS


def _letter(text: str) -> str:
    return text.partition(" ")[0].removeprefix("\\var").removeprefix("\\")


def opens_arguments(token: TexToken) -> bool:
    while token.text == "{" and token.inner:
        token = token.inner[0]
    return token.text in ("(", "[", "\\{")


def looks_like_arguments(group: TexToken) -> bool:
    """No one puts brackets round a lone name or number to multiply by it, or round a list."""
    inner = group.inner
    if group.text == "{":
        return looks_like_arguments(inner[0])
    is_number = all(is_digit(token) or token.text == "." for token in inner)
    return is_number or lone_name(inner) is not None or any(token.text in (",", ";") for token in inner)


def script(tokens: Sequence[TexToken], position: int) -> tuple[tuple[TexToken, ...], int]:
    """One argument as TeX takes it, which without braces is a single token, and the position after it."""
    token = at(tokens, position)
    if token is END or (token.closing and token.text != "{"):
        raise Unreadable("an argument or a script needs braces here", at(tokens, position - 1))
    if token.text == "{":
        return token.inner, position + 1
    stop = position + {"\\frac": 3, "\\sqrt": 2}.get(token.text, 1)
    return tuple(tokens[position:stop]), stop


def _subscript(tokens: Iterable[TexToken]) -> Iterator[tuple[str, bool]]:
    """The words of a subscript, each with whether it is a letter that may be a variable."""
    for token in tokens:
        if is_letter(token) or is_digit(token):
            yield _letter(token.text), is_letter(token)
        elif token.text == WORDS and token.words.isascii() and token.words.isalnum():
            yield from ((letter, False) for letter in token.words)
        elif token.text in _IN_SUBSCRIPTS:
            yield _IN_SUBSCRIPTS[token.text], False
        elif token.text in ("{", "("):
            if token.text == "(":
                yield "of", False
            yield from _subscript(token.inner)
        elif token.text in ("_", "^"):
            yield "sub" if token.text == "_" else "sup", False
        else:
            raise Unreadable(f"cannot make a name of a subscript with {written([token])}", token)


def _with_subscript(name: Name, tokens: Sequence[TexToken], mark: TexToken) -> Name:
    parts = list(_subscript(tokens))
    if name.subscript or [word for word, _ in parts] in ([], ["plus"], ["minus"]):
        raise Unreadable("cannot read this subscript; a positive part is written (x)_+", mark)
    spelled = "".join(word if len(word) == 1 else f" {word} " for word, _ in parts)
    indices = frozenset(word for word, is_variable in parts if is_variable)
    return replace(name, subscript=tuple(spelled.split()), indices=indices)


def _with_superscript(name: Name, tokens: Sequence[TexToken], mark: TexToken) -> Name:
    """Stars, primes and upright words belong to the name. What follows them, as in `C^{*2}`, is a power."""
    for position, token in enumerate(tokens):
        if token.text in ("\\prime", "'"):
            name = replace(name, primes=name.primes + 1)
        elif token.text in _RAISED_MARKS and (len(token.text) != 4 or len(tokens) == 1):
            name = replace(name, marks=(*name.marks, _RAISED_MARKS[token.text]))
        elif len(tokens) == 1 and len(token.words) > 1 and token.words.isascii() and token.words.isalpha():
            name = replace(name, marks=(*name.marks, token.words))
        elif name.power:
            raise Unreadable("this is a double superscript", mark)
        else:
            return replace(name, power=tuple(tokens[position:]))
    return name


def _stem(tokens: Sequence[TexToken], position: int) -> tuple[Name, int] | None:
    token = at(tokens, position)
    if is_letter(token):
        is_variant = token.text in v.GREEK and not token.words.isascii()
        return Name(f"{token.text} {token.words}" if is_variant else token.text), position + 1
    if token.upright and token.words.isascii() and token.words.isalpha():
        return Name(f"{token.words} {UPRIGHT}"), position + 1
    if token.text == "{":
        name = lone_name(token.inner)
        return (name, position + 1) if name else None
    if token.text not in v.ACCENTS:
        return None
    inner, position = script(tokens, position + 1)
    if (name := lone_name(inner)) is None:
        raise Unreadable(f"{token.text} is read only over a single letter", token)
    return replace(name, accents=(*name.accents, v.ACCENTS[token.text])), position


def name_at(tokens: Sequence[TexToken], position: int) -> tuple[Name, int] | None:
    """The name that starts here, if one does, and the position after it."""
    if (found := _stem(tokens, position)) is None:
        return None
    name, position = found
    while (mark := at(tokens, position)).text in ("_", "^", "'"):
        if mark.text == "'":
            if name.power:
                raise Unreadable("derivatives are not read", mark)
            name, position = replace(name, primes=name.primes + 1), position + 1
        else:
            inner, position = script(tokens, position + 1)
            name = (_with_subscript if mark.text == "_" else _with_superscript)(name, inner, mark)
    return name, position


def lone_name(tokens: Sequence[TexToken]) -> Name | None:
    with suppress(Unreadable):
        if (found := name_at(tokens, 0)) and found[1] == len(tokens) and not found[0].power:
            return found[0]
    return None


def names_in(tokens: Sequence[TexToken]) -> Iterator[tuple[Name, TexToken]]:
    """Each name outside a subscript, with the token that follows it."""
    position = 0
    while position < len(tokens):
        try:
            found = name_at(tokens, position)
        except Unreadable:
            found = None
        if found is None:
            yield from names_in(tokens[position].inner)
            position += 1
        else:
            name, position = found
            yield name, at(tokens, position)
            if [token.text for token in name.power] != ["T"]:
                yield from names_in(name.power)
