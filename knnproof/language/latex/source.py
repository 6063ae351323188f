"""The displays of a .tex file, and its comments to knnproof, in their order."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from knnproof.errors import InputError
from knnproof.files import read_text
from knnproof.language.latex.macros import DEFINERS, Macros
from knnproof.language.latex.tokens import COMMENT, END, PARAGRAPH, Stream, Token, Unreadable, tokenize

MAX_BYTES = 2_000_000
MAX_INPUTS = 100
MAX_EXPANSION = 1_000_000

ENVIRONMENTS = frozenset(
    {
        *("equation", "align", "aligned", "eqnarray", "gather", "gathered", "multline", "multlined", "split"),
        *("alignat", "alignedat", "flalign", "displaymath", "dmath", "IEEEeqnarray", "empheq"),
    }
)
_CLOSINGS = {"\\[": "\\]", "$$": "$$"}
_INPUTS = {**dict.fromkeys(("\\input", "\\include", "\\subfile"), ".tex"), "\\usepackage": ".sty"}


@dataclass(frozen=True)
class Display:
    """The tokens of a display with their macros expanded, or the `fault` that leaves it unread."""

    opening: Token
    stop: int
    tokens: tuple[Token, ...] = ()
    fault: Unreadable | None = None


def _name_of(edge: str) -> str:
    """`align` for `\\begin{align*}`."""
    return edge.partition("{")[2].rstrip("*}")


def joined(token: Token, stream: Stream) -> Token:
    """`\\begin` or `\\end` with the name of its environment, as one token."""
    if token.text not in ("\\begin", "\\end") or stream.peek().text != "{":
        return token
    return token._replace(text=f"{token.text}{{{stream.word()}}}", stop=stream.last.stop)


class Source:
    def __init__(self, path: Path) -> None:
        self.path, self.macros = path, Macros()
        self._visited = {path.resolve(): False}
        #: The macros that open or close a display. Only these are expanded in prose.
        self._structural: set[str] = set()

    def parts(self, text: str, path: Path) -> Iterator[Display | Token]:
        try:
            yield from self._walk(Stream(tokenize(text)), path)
        except Unreadable as error:
            raise InputError(error.cause, str(path), error.at.line, error.at.column) from None

    def _next(self, stream: Stream) -> Token:
        while (token := joined(stream.take(), stream)).text in self._structural and self.macros.is_call(
            token
        ):
            self.macros.expand_once(token, stream)
            self._refuse_excess(token)
        return token

    def _refuse_excess(self, at: Token) -> None:
        if self.macros.work > MAX_EXPANSION:
            raise Unreadable(f"this file's macros expand to more than {MAX_EXPANSION:,} tokens", at)

    def _walk(self, stream: Stream, path: Path) -> Iterator[Display | Token]:
        inline = False
        while stream and (token := self._next(stream)).text != "\\end{document}":
            inline &= token.space != PARAGRAPH  # A stray $ reaches no further.
            if token.text == "$" and not inline and _touching_dollar(stream):
                token = token.spelled("$$")
            if token.text == "$":
                inline = not inline
            elif token.text == COMMENT:
                yield token
            elif token.text in DEFINERS:
                self._define(token, stream)
            elif token.text == "\\iffalse":
                _skip_branch(token, stream)
            elif token.text in _INPUTS:
                yield from self._input(token, stream, path)
            elif token.text in _CLOSINGS or (
                token.text.startswith("\\begin{") and _name_of(token.text) in ENVIRONMENTS
            ):
                yield from self._display(token, stream)
            elif token.text.startswith("\\end{") and _name_of(token.text) in ENVIRONMENTS:
                fault = Unreadable("the start of the display that ends here was not found", token)
                yield Display(token, token.stop, fault=fault)

    def _define(self, definer: Token, stream: Stream) -> None:
        if stream.peek().text == "\\csname":
            return
        try:
            names = self.macros.define(definer.text, stream)
        except Unreadable:
            if stream:  # Only TeX's programming leaves a definition without its parts.
                return
            raise
        if any(map(self._is_structural, names)):
            self._structural.update(name for name in names if _name_of(name) not in ENVIRONMENTS)
        else:
            self._structural.difference_update(names)

    def _is_structural(self, name: str) -> bool:
        body = Stream(self.macros.known[name].body)
        with suppress(Unreadable):
            while body:
                text = joined(body.take(), body).text
                if text in ("\\[", "\\]") or text in self._structural or _name_of(text) in ENVIRONMENTS:
                    return True
                if text == "$" and body.peek().text == "$":
                    return True
        return False

    def _display(self, opening: Token, stream: Stream) -> Iterator[Display | Token]:
        """The comments in a display come before it, so that they apply to it."""
        closing = _CLOSINGS.get(opening.text, opening.text.replace("\\begin", "\\end", 1))
        tokens, level, braces = [opening] * (opening.text not in _CLOSINGS), 0, 0
        while True:
            token = self._next(stream)
            if token is END:
                raise Unreadable(f"this {opening.text} is never closed", opening)
            if closing == "$$" and token.text == "$" and braces <= 0 and _touching_dollar(stream):
                break
            if token.text == closing and not level:
                break
            level += (token.text == opening.text) - (token.text == closing)
            braces += (token.text == "{") - (token.text == "}")
            if token.text == COMMENT:
                yield token
            elif token.text in DEFINERS:
                self._define(token, stream)
            elif token.text == "\\iffalse":
                _skip_branch(token, stream)
            else:
                tokens.append(token)
        try:
            display = Display(opening, stream.last.stop, tuple(self.macros.expanded(tokens)))
        except Unreadable as fault:
            display = Display(opening, stream.last.stop, fault=fault)
        self._refuse_excess(opening)
        yield display

    def _input(self, command: Token, stream: Stream, path: Path) -> Iterator[Display]:
        """Another file gives its macros. Its displays have other line numbers, and are only pointed to."""
        stream.option()
        names = stream.word() if stream.peek().text == "{" else _bare_name(stream)
        stop, suffix = stream.last.stop, _INPUTS[command.text]
        for name in names.split(",") if suffix == ".sty" else [names]:
            file = name if name.endswith((suffix, ".sty")) else name + suffix
            cause = self._unread_in(file, path, command)
            if cause and suffix == ".tex":
                yield Display(command, stop, fault=Unreadable(cause, command))

    def _unread_in(self, name: str, path: Path, at: Token) -> str:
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
        return f"the displays of {name} are not read here; check that file too" * self._visited[place]


def _touching_dollar(stream: Stream) -> bool:
    return not stream.peek().space and stream.accept("$")


def _bare_name(stream: Stream) -> str:
    name = stream.take().text
    while len(stream.peek().text) == 1 and not stream.peek().space:
        name += stream.take().text
    return name


def _skip_branch(opening: Token, stream: Stream) -> None:
    level = 0
    while level or not stream.accept("\\fi", "\\else"):
        if not stream:
            raise Unreadable("this \\iffalse has no \\fi", opening)
        text = stream.take().text
        opens = text.startswith("\\if") and text != "\\iff" and stream.peek().text != "{"
        level += opens - (text == "\\fi")
