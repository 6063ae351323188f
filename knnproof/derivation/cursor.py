"""Moving through the tokens of one statement, and saying what was found in the place of what was expected."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from knnproof.derivation.tokens import RESERVED, Place, Token, tokenize
from knnproof.errors import InputError

T = TypeVar("T")


class Cursor:
    def __init__(self, text: str, start: Place) -> None:
        self.text, self.tokens, self.position = text, tokenize(text, start), 0

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        self.position += 1
        return self.peek(-1)

    def accept(self, *words: str) -> str | None:
        return self.take().text if self.peek().text in words else None

    def at_decimal_comma(self) -> bool:
        before, comma, after = self.peek(-1), self.peek(), self.peek(1)
        touching = before.stop == comma.start and comma.stop == after.start
        return comma.text == "," and touching and before.kind == after.kind == "number"

    def unexpected(self, wanted: str) -> InputError:
        token, before = self.peek(), self.peek(-1) if self.position else self.peek()
        found = f"'{token.text}'" if token.text.isprintable() else repr(token.text)
        found = found if token.text else "the end"
        if self.at_decimal_comma():
            found += "; decimals are written with a point"
        elif (before.kind in ("number", "name") or before.text == ")") and before is not token:
            starts_factor = token.kind in ("number", "name") or token.text in ("(", "√")
            if starts_factor and token.text not in RESERVED:
                found += "; products need a *"
        return token.place.error(f"expected {wanted}, found {found}")

    def expect(self, word: str) -> None:
        if self.accept(word) is None:
            raise self.unexpected(f"'{word}'" if word else "the end")

    def name(self) -> str:
        if self.peek().kind != "name" or self.peek().text in RESERVED:
            raise self.unexpected("a name")
        return self.take().text

    def named(self) -> Token:
        self.name()
        return self.peek(-1)

    def several(self, item: Callable[[], T]) -> list[T]:
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def since(self, first: Token) -> str:
        """The text from a token up to the last one taken."""
        return " ".join(self.text[first.start : self.peek(-1).stop].split())
