"""The exceptions for bad input and for faults of our own, and what messages do with a user's words."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Input that cannot be used. The command line prints it without a traceback and exits with 2."""

    def __init__(
        self, cause: str, file: str | None = None, line: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(cause, file, line, column)
        self.cause, self.file, self.line, self.column = cause, file, line, column

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


class InternalError(Exception):
    """A fault of knnproof or of its installation. The command line prints it in one line and exits with 4."""


class SearchFault(RuntimeWarning):
    """The search raised an exception. That costs only its line, which is `undecided`."""


def described(error: BaseException) -> str:
    """An exception in one short line."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".removesuffix(": ")


def suggestion(name: str, known: Iterable[str]) -> str:
    lowered = {word.lower(): word for word in known}
    close = get_close_matches(name.lower(), lowered, n=1)
    return f"; did you mean {lowered[close[0]]}?" if close else ""


def printable(text: str, keep: str = "\n") -> str:
    """Text from a user's file, without the characters that steer a terminal."""
    return "".join(character if character.isprintable() or character in keep else " " for character in text)
