"""A file's own macros. Only substitution of arguments is followed; TeX's programming is not."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from knnproof.latex import vocabulary as v
from knnproof.latex.tex_tokens import COMMENT, Stream, TexToken, Unreadable, tokenize

MAX_DEPTH = 40
MAX_TOKENS = 10_000
#: A primitive under another name keeps its meaning when the first name is redefined. This marks it.
_ORIGINAL = "original"

_COMMANDS = ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand")
_DEFS = ("\\def", "\\gdef", "\\edef", "\\xdef")
_ENVIRONMENTS = ("\\newenvironment", "\\renewenvironment")
#: Definitions that may be too rich to follow, with the number of arguments after the name.
_RICH = {
    **{f"\\{verb}DocumentCommand": 2 for verb in ("New", "Renew", "Provide", "Declare")},
    "\\DeclareMathSymbol": 3,
    "\\DeclarePairedDelimiterX": 3,
    "\\newcommandx": 1,
}
DEFINERS = frozenset(
    {*_COMMANDS, *_DEFS, *_ENVIRONMENTS, *_RICH, "\\let", "\\DeclareMathOperator", "\\DeclarePairedDelimiter"}
)


@dataclass(frozen=True)
class Macro:
    """`default` is the value of an optional first argument. A `sized` macro takes `*` or `[\\big]` first."""

    body: tuple[TexToken, ...] = ()
    count: int = 0
    default: tuple[TexToken, ...] | None = None
    sized: bool = False
    followed: bool = True


class Macros:
    """`work` counts the tokens that all expansions have produced."""

    def __init__(self) -> None:
        self.known: dict[str, Macro] = {}
        self.work = 0
        #: For each open environment, what the names that it defines meant before it.
        self._hidden: list[dict[str, Macro | None]] = []

    def enter(self) -> None:
        self._hidden.append({})

    def leave(self) -> None:
        for name, earlier in (self._hidden.pop() if self._hidden else {}).items():
            if earlier is None:
                self.known.pop(name, None)
            else:
                self.known[name] = earlier

    def define(self, definer: str, stream: Stream, is_global: bool = False) -> list[str]:
        """Read the definition that follows one of the DEFINERS. Returns the names that it defines."""
        stream.accept("*")
        name = stream.word()
        if definer in _ENVIRONMENTS:
            self.known[f"\\begin{{{name}}}"] = _command(stream)
            self.known[f"\\end{{{name}}}"] = Macro(tuple(stream.argument()))
            return [f"\\begin{{{name}}}", f"\\end{{{name}}}"]
        macro = self._alias(stream) if definer == "\\let" else _definition(definer, stream)
        is_taken = name in self.known or name in v.FUNCTIONS or name in v.GREEK
        if not name.startswith("\\") or (definer == "\\providecommand" and is_taken):
            return []
        if definer in ("\\edef", "\\xdef") and not macro.count:
            macro = replace(macro, body=tuple(self.expanded(macro.body)))
        if self._hidden and not is_global and definer not in ("\\gdef", "\\xdef"):
            self._hidden[-1].setdefault(name, self.known.get(name))
        self.known[name] = macro
        return [name]

    def _alias(self, stream: Stream) -> Macro:
        stream.accept("=")
        other = stream.take()
        return self.known.get(other.text, Macro((other._replace(words=_ORIGINAL),)))

    def is_call(self, token: TexToken) -> bool:
        return token.text in self.known and token.words != _ORIGINAL

    def expand_once(self, call: TexToken, stream: Stream) -> None:
        """Put a macro's text, with the arguments that follow it, at the front of the stream."""
        macro = self.known[call.text]
        if not macro.followed:
            stream.put_back([call.spelled(f"{call.text} (a macro too intricate to follow)")])
            return
        if call.depth >= MAX_DEPTH:
            cause = f"the macro {call.text} expands itself, or macros nest more than {MAX_DEPTH} deep"
            raise Unreadable(cause, call)
        arguments = _arguments(macro, stream)
        line, column, start, stop = call.line, call.column, call.start, max(call.stop, stream.last.stop)
        body, result = Stream(macro.body), list[TexToken]()
        while body and len(result) <= MAX_TOKENS:
            token = body.take()
            if token.text == "#" and body.peek().text in arguments:
                result += [part._replace(start=start, stop=stop) for part in arguments[body.take().text]]
            elif token.text != COMMENT:
                result.append(
                    TexToken(token.text, line, column, start, stop, token.space, call.depth + 1, token.words)
                )
        self.work += len(result) + len(macro.body) + 1
        if len(result) > MAX_TOKENS:
            raise _too_long(call)
        stream.put_back([*(first._replace(space=call.space) for first in result[:1]), *result[1:]])

    def expanded(self, tokens: Iterable[TexToken]) -> list[TexToken]:
        stream, before = Stream(tokens), self.work
        result: list[TexToken] = []
        while stream:
            token = stream.take()
            if self.is_call(token):
                self.expand_once(token, stream)
            else:
                result.append(token)
            if len(result) > MAX_TOKENS or self.work - before > 5 * MAX_TOKENS:
                raise _too_long(token)
        return result


def _too_long(at: TexToken) -> Unreadable:
    return Unreadable(f"with its macros expanded, this is longer than the limit of {MAX_TOKENS:,} tokens", at)


def _arguments(macro: Macro, stream: Stream) -> dict[str, list[TexToken]]:
    found = []
    if macro.sized and not stream.accept("*"):
        stream.option()
    if macro.default is not None:
        given = stream.option()
        found.append(list(macro.default) if given is None else given)
    found += [stream.argument() for _ in range(macro.count - len(found))]
    return {str(number): argument for number, argument in enumerate(found, 1)}


def _command(stream: Stream) -> Macro:
    count = "".join(token.text for token in stream.option() or ()) or "0"
    default, body = stream.option(), tuple(stream.argument())
    if count not in tuple("0123456789"):
        return Macro(followed=False)
    return Macro(body, int(count), None if default is None else tuple(default))


def _definition(definer: str, stream: Stream) -> Macro:
    if definer in _COMMANDS:
        return _command(stream)
    if definer == "\\DeclareMathOperator":
        return Macro((TexToken("\\operatorname"), TexToken("{"), *stream.argument(), TexToken("}")))
    if definer == "\\DeclarePairedDelimiter":
        left, right = stream.argument(), stream.argument()
        return Macro((TexToken("\\left"), *left, *tokenize("#1\\right"), *right), 1, sized=True)
    if definer in _RICH:
        while stream.option() is not None:
            pass
        *heads, body = (stream.argument() for _ in range(_RICH[definer]))
        if definer.endswith("DocumentCommand") and all(token.text == "m" for token in heads[0]):
            return Macro(tuple(body), len(heads[0]))
        return Macro(followed=False)
    pattern = ""
    while stream and stream.peek().text not in ("{", "}"):
        pattern += stream.take().text
    count = pattern.count("#")
    plain = pattern == "".join(f"#{number + 1}" for number in range(count))
    return (
        Macro(tuple(stream.argument()), count, followed=plain)
        if stream.peek().text == "{"
        else Macro(followed=False)
    )
