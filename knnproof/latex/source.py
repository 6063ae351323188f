"""The displays of a .tex file, the prose between them and its comments to knnproof, in their order."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from knnproof.errors import InputError
from knnproof.files import read_text
from knnproof.latex import vocabulary as v
from knnproof.latex.macros import DEFINERS, Macros
from knnproof.latex.tex_tokens import (
    COMMENT,
    END,
    PARAGRAPH,
    Stream,
    TexToken,
    Unreadable,
    environment,
    joined,
    level_change,
    tokenize,
)

MAX_BYTES = 2_000_000
MAX_INPUTS = 100
MAX_EXPANSION = 1_000_000
MAX_FOLLOWING = 300

_DISPLAYS = v.ENVIRONMENTS | v.UNREAD_ENVIRONMENTS
_CLOSINGS = {"\\[": "\\]", "$$": "$$"}
_SETTING = re.compile(r"\\(.+)(true|false)")
_INPUTS = {**dict.fromkeys(("\\input", "\\include", "\\subfile"), ".tex"), "\\usepackage": ".sty"}


@dataclass(frozen=True)
class Display:
    """The tokens of a display with their macros expanded, or the `fault` that leaves it unread.

    `following` is the start of what comes after it, in which its sentence may go on.
    """

    opening: TexToken
    stop: int
    tokens: tuple[TexToken, ...] = ()
    fault: Unreadable | None = None
    following: tuple[TexToken, ...] = ()


@dataclass(frozen=True)
class Passage:
    """Prose, in which no macro is expanded yet."""

    tokens: Sequence[TexToken]


Part: TypeAlias = Display | Passage | TexToken


class TexSource:
    def __init__(self, path: Path) -> None:
        self.path, self.macros = path, Macros()
        self._visited = {path.resolve(): False}
        #: The macros that open or close a display, or hide their argument. Only these are expanded in prose.
        self._structural: set[str] = set()
        #: The conditionals whose outcome is known.
        self._switches = {"\\iftrue": True, "\\iffalse": False}

    def parts(self, text: str, path: Path) -> Iterator[Part]:
        try:
            yield from self._walk(Stream(tokenize(text)), path)
        except Unreadable as error:
            raise InputError(error.cause, str(path), error.at.line, error.at.column) from None

    def _next(self, stream: Stream) -> TexToken:
        """The next token that is printed. Definitions and conditionals on the way are carried out."""
        while True:
            is_global = stream.accept("\\global")
            token = joined(stream.take(), stream)
            if token.text in self._structural and self.macros.is_call(token):
                self.macros.expand_once(token, stream)
            elif token.text in DEFINERS:
                self._define(token, stream, is_global)
            elif not self._follows_conditional(token, stream):
                return token
            self._refuse_excess(token)

    def _follows_conditional(self, token: TexToken, stream: Stream) -> bool:
        """Whether the token declares, sets or tests a switch. Of any other test, both branches are read."""
        setting = _SETTING.fullmatch(token.text)
        if token.text == "\\newif":
            self._switches[stream.take().text] = False
        elif setting and f"\\if{setting[1]}" in self._switches:
            self._switches[f"\\if{setting[1]}"] = setting[2] == "true"
        elif token.text in self._switches or (token.text == "\\if" and stream.peek().text == "0"):
            first = _branch(token, stream)
            second = _branch(token, stream) if stream.last.text == "\\else" else []
            stream.put_back(chosen := first if self._switches.get(token.text) else second)
            self.macros.work += len(chosen) // 10  # Nested ones are passed over again and again.
        else:
            return False
        return True

    def _refuse_excess(self, at: TexToken) -> None:
        if self.macros.work > MAX_EXPANSION:
            raise Unreadable(f"this file's macros expand to more than {MAX_EXPANSION:,} tokens", at)

    def _walk(self, stream: Stream, path: Path) -> Iterator[Part]:
        inline, prose = False, list[TexToken]()
        while stream and (token := self._next(stream)).text != "\\end{document}":
            inline &= token.space != PARAGRAPH  # A stray $ reaches no further.
            if token.text == "$" and not inline and _touching_dollar(stream):
                token = token.spelled("$$")
            inline ^= token.text == "$"
            if token.text in (COMMENT, *_INPUTS, *_CLOSINGS) or environment(token.text) in _DISPLAYS:
                yield Passage(prose)
                yield from self._parts_at(token, stream, path)
                prose = []
                continue
            prose.append(token)
            if token.text.startswith(("\\begin{", "\\begingroup")):
                self.macros.enter()
            elif token.text.startswith(("\\end{", "\\endgroup")):
                self.macros.leave()

    def _parts_at(self, token: TexToken, stream: Stream, path: Path) -> Iterator[Part]:
        if token.text == COMMENT:
            yield token
        elif token.text in _INPUTS:
            yield from self._input(token, stream, path)
        elif token.text.startswith("\\end{"):
            fault = Unreadable("the start of the display that ends here was not found", token)
            yield Display(token, token.stop, fault=fault)
        else:
            yield from self._display(token, stream)

    def _define(self, definer: TexToken, stream: Stream, is_global: bool) -> None:
        if stream.peek().text == "\\csname":
            return
        try:
            names = self.macros.define(definer.text, stream, is_global)
        except Unreadable:
            if stream:  # Only TeX's programming leaves a definition without its parts.
                return
            raise
        if any(map(self._is_structural, names)):
            self._structural.update(name for name in names if environment(name) not in _DISPLAYS)
        else:
            self._structural.difference_update(names)

    def _is_structural(self, name: str) -> bool:
        macro = self.macros.known[name]
        body = Stream(macro.body)
        if macro.count and not body and not environment(name):
            return True
        with suppress(Unreadable):
            while body:
                text = joined(body.take(), body).text
                if text in ("\\[", "\\]") or text in self._structural or environment(text) in _DISPLAYS:
                    return True
                if text == "$" and body.peek().text == "$":
                    return True
        return False

    def _display(self, opening: TexToken, stream: Stream) -> Iterator[Display | TexToken]:
        """The comments in a display come before it, so that they apply to it."""
        closing = _CLOSINGS.get(opening.text, opening.text.replace("\\begin", "\\end", 1))
        tokens = [] if opening.text in _CLOSINGS else [opening]
        level = braces = 0
        while True:
            token = self._next(stream)
            if token is END:
                raise Unreadable(f"this {opening.text} is never closed", opening)
            if closing == "$$" and token.text == "$" and braces <= 0 and _touching_dollar(stream):
                break
            if token.text == closing and not level:
                break
            level += level_change(token, opening.text, closing)
            braces += level_change(token)
            if token.text == COMMENT:
                yield token
            else:
                tokens.append(token)
        display = Display(opening, stream.last.stop, following=stream.ahead(MAX_FOLLOWING))
        try:
            if (name := environment(opening.text)) in v.UNREAD_ENVIRONMENTS:
                raise Unreadable(f"the layout of {name} is not read; write align or cases", opening)
            display = replace(display, tokens=tuple(self.macros.expanded(tokens)))
        except Unreadable as fault:
            display = replace(display, fault=fault)
        self._refuse_excess(opening)
        yield display

    def _input(self, command: TexToken, stream: Stream, path: Path) -> Iterator[Display]:
        """Another file gives its macros. Its displays have other line numbers, and are only pointed to."""
        stream.option()
        names = stream.word() if stream.peek().text == "{" else _bare_name(stream)
        stop, suffix = stream.last.stop, _INPUTS[command.text]
        for name in names.split(",") if suffix == ".sty" else [names]:
            file = name if name.endswith((suffix, ".sty")) else name + suffix
            cause = self._unread_in(file, path, command)
            if cause and suffix == ".tex":
                yield Display(command, stop, fault=Unreadable(cause, command))

    def _unread_in(self, name: str, path: Path, at: TexToken) -> str:
        try:
            file = next(f for root in (self.path, path) if (f := root.parent / name).is_file())
        except (StopIteration, OSError, ValueError):
            return f"the file {name} was not found, so its macros and displays are not read"
        if (place := file.resolve()) not in self._visited:
            if len(self._visited) > MAX_INPUTS:
                raise Unreadable(f"more than {MAX_INPUTS} files are read in", at)
            self._visited[place] = False
            parts = list(self.parts(read_text(file, MAX_BYTES), file))
            self._visited[place] = any(isinstance(part, Display) for part in parts)
        return (
            f"the displays of {name} are not read here; check that file too" if self._visited[place] else ""
        )


def _touching_dollar(stream: Stream) -> bool:
    return not stream.peek().space and stream.accept("$")


def _bare_name(stream: Stream) -> str:
    name = stream.take().text
    while len(stream.peek().text) == 1 and not stream.peek().space:
        name += stream.take().text
    return name


def _branch(opening: TexToken, stream: Stream) -> list[TexToken]:
    """The tokens up to the `\\else` or `\\fi` of a conditional."""
    level, found = 0, list[TexToken]()
    while level or not stream.accept("\\fi", "\\else"):
        if not stream:
            raise Unreadable(f"this {opening.text} has no \\fi", opening)
        is_declared = stream.last.text == "\\newif"
        found.append(token := stream.take())
        opens = token.text.startswith("\\if") and token.text != "\\iff" and stream.peek().text != "{"
        if opens and not is_declared:
            level += 1
        elif token.text == "\\fi":
            level -= 1
    return found
