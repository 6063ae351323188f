"""LaTeX source cut into tokens, as TeX cuts it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

TOUCHING, BLANK, THIN_SPACE, PARAGRAPH = range(4)
#: The `text` of a comment that is addressed to knnproof, and of words that stand in a formula.
COMMENT, WORDS = "(comment)", "(words)"

_VERBATIM = r"verbatim\*?|Verbatim|lstlisting|minted|comment|filecontents\*?"
_TOKEN = re.compile(
    rf"""(?P<blank>[\s\u200b\ufeff]+)
      | %+[ \t]*(?i:knnproof)[ \t]*:(?P<comment>[^\n]*)
      | (?P<hidden>%[^\n]*
          | \\begin[ ]?\{{(?P<environment>{_VERBATIM})\}}.*?(?:\\end[ ]?\{{(?P=environment)\}}|\Z)
          | \\(?:verb\*?|lstinline)(?P<fence>[^A-Za-z\s{{\[])[^\n]*?(?:(?P=fence)|(?=\n)|\Z)
          | \\(?:url|href)\{{[^{{}}\n]*\}})
      | (?P<token>\\[A-Za-z@]+|\\.|.)""",
    re.VERBOSE | re.DOTALL,
)


class TexToken(NamedTuple):
    """A character or a command. Once brackets are matched, an opening one holds its `inner` tokens.

    `start` and `stop` are offsets in the source, `space` is what stands before the token, and `depth` counts
    the macros that were expanded to reach it. Words are `upright` if they are set as a symbol.
    """

    text: str
    line: int = 1
    column: int = 1
    start: int = 0
    stop: int = 0
    space: int = TOUCHING
    depth: int = 0
    words: str = ""
    inner: tuple[TexToken, ...] = ()
    closing: str = ""
    upright: bool = False

    def spelled(self, text: str) -> TexToken:
        return self._replace(text=text)


END = TexToken("")


class Unreadable(Exception):
    """A formula with no reading, or with the two `readings`."""

    def __init__(self, cause: str, at: TexToken = END, readings: tuple[str, ...] = ()) -> None:
        super().__init__(cause)
        self.cause, self.at, self.readings = cause, at, readings


def tokenize(text: str) -> list[TexToken]:
    tokens, line, margin, space = [], 1, -1, TOUCHING
    for found in _TOKEN.finditer(text):
        word, (start, stop) = found[0], found.span()
        if found["token"]:
            spelling = "\\ " if word[1:].isspace() else word
            tokens.append(TexToken(spelling, line, start - margin, start, stop, space))
        elif found["comment"] is not None:
            tokens.append(TexToken(COMMENT, line, start - margin, start, stop, space, words=found["comment"]))
        is_paragraph = bool(found["blank"]) and word.count("\n") > 1
        gap = PARAGRAPH if is_paragraph else BLANK
        space = TOUCHING if found["token"] else max(space, gap)
        if "\n" in word:
            line, margin = line + word.count("\n"), start + word.rindex("\n")
    return tokens


def level_change(token: TexToken, opening: str = "{", closing: str = "}") -> int:
    """What the token adds to the depth of these brackets."""
    if token.text == opening:
        return 1
    return -1 if token.text == closing else 0


def with_space(token: TexToken) -> str:
    """Its text, after a blank if any space came before it."""
    return f" {token.text}" if token.space else token.text


def written(tokens: Iterable[TexToken]) -> str:
    """Tokens as LaTeX again, with their macros expanded."""
    parts: list[str] = []
    for token in tokens:
        text = f"\\text{{{token.words}}}" if token.text == WORDS else token.text
        after_command = bool(parts) and parts[-1][0] == "\\" and parts[-1][1:].isalpha()
        if parts and (token.space or (after_command and text[0].isalpha())):
            parts.append(" ")
        gap = " " if token.inner and text[1:].isalpha() else ""
        parts.append(text + gap + written(token.inner) + token.closing)
    return "".join(parts)


class Stream:
    """Tokens that are taken from the front, where a macro's expansion is put back."""

    def __init__(self, tokens: Iterable[TexToken]) -> None:
        self._waiting = list(tokens)[::-1]
        self.last = END

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def peek(self, ahead: int = 0) -> TexToken:
        return self._waiting[-1 - ahead] if ahead < len(self._waiting) else END

    def ahead(self, count: int) -> tuple[TexToken, ...]:
        return tuple(self._waiting[: -count - 1 : -1])

    def take(self) -> TexToken:
        if not self._waiting:
            return END
        self.last = self._waiting.pop()
        return self.last

    def accept(self, *texts: str) -> bool:
        return self.peek().text in texts and self.take() is not END

    def put_back(self, tokens: Iterable[TexToken]) -> None:
        self._waiting += list(tokens)[::-1]

    def _until(self, closing: str) -> list[TexToken]:
        opening, level = self.take(), 0
        found: list[TexToken] = []
        while level or not self.accept(closing):
            if not self._waiting:
                raise Unreadable(f"this {opening.text} is never closed", opening)
            found.append(self.take())
            level += level_change(found[-1])
        return found

    def argument(self) -> list[TexToken]:
        """What stands in the next braces, or else the next token."""
        if not self._waiting or self.peek().text == "}":
            raise Unreadable("an argument is missing here", self.last)
        return self._until("}") if self.peek().text == "{" else [self.take()]

    def option(self) -> list[TexToken] | None:
        return self._until("]") if self.peek().text == "[" else None

    def word(self) -> str:
        return "".join(token.text for token in self.argument())


def joined(token: TexToken, stream: Stream) -> TexToken:
    """`\\begin` or `\\end` with the name of its environment, as one token."""
    if token.text not in ("\\begin", "\\end") or stream.peek().text != "{":
        return token
    return token._replace(text=f"{token.text}{{{stream.word()}}}", stop=stream.last.stop)


def environment(edge: str) -> str:
    """`align` for `\\begin{align*}` or its end, and nothing for another token."""
    return edge.partition("{")[2].rstrip("*}")
