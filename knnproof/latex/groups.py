"""A formula's tokens without what only affects their look, and with brackets matched into a tree."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from knnproof.derivation.spelling import plain_name
from knnproof.latex import vocabulary as v
from knnproof.latex.tex_tokens import (
    BLANK,
    THIN_SPACE,
    WORDS,
    Stream,
    TexToken,
    Unreadable,
    environment,
    joined,
    level_change,
    with_space,
    written,
)

MAX_NESTING = 30

_PAIRS = {
    ("<", "="): "\\le",
    (">", "="): "\\ge",
    (":", "="): v.DEFINES,
    ("=", ":"): "=:",
    ("\\not", "="): "\\ne",
}
_PAIRS |= {("<", "<"): "\\ll", (">", ">"): "\\gg"}
_SCRIPTS = dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿ", "^") | dict.fromkeys("₀₁₂₃₄₅₆₇₈₉", "_")
_SIGNS = frozenset({*v.LINKS, *v.OPERATORS, *v.FUNCTIONS, v.DIFFERENTIAL, "\\min", "\\max", "|", "!"})
_TAKE_AN_ARGUMENT = ("alignat", "alignedat", "IEEEeqnarray", "empheq")
_NO_MERE_LABEL = re.compile(
    r"\(?(.|a\.?[se]\.?|law|dist\w*\.?|i\.?i\.?d\.?|w\.?h?\.?p\.?.*)\)?", re.IGNORECASE
)


def grouped(tokens: Iterable[TexToken]) -> list[TexToken]:
    return _tree(_tidied(tokens, 0))


def _too_deep(at: TexToken) -> Unreadable:
    return Unreadable(f"this is nested deeper than the limit of {MAX_NESTING}", at)


def _tidied(tokens: Iterable[TexToken], depth: int) -> list[TexToken]:
    stream, space = Stream(tokens), 0
    result: list[TexToken] = []
    if depth > MAX_NESTING:
        raise _too_deep(stream.peek())
    while stream:
        token = _respelled(joined(stream.take(), stream))
        space = max(space, THIN_SPACE if token.text in v.THIN_SPACES else token.space)
        for part in _meaning(token, stream, depth):
            if result and (pair := _PAIRS.get((result[-1].text, part.text))):
                result[-1] = result[-1]._replace(text=pair, stop=part.stop)
            elif not _repeats(part, result):
                result.append(part._replace(space=space) if space > part.space else part)
            space = 0
    return result


def _repeats(sign: TexToken, before: Sequence[TexToken]) -> bool:
    """Whether a sign that ended a row starts the next one again. Two minus signs then make no plus."""
    if sign.text not in v.OPERATORS and sign.text not in v.RELATIONS:
        return False
    texts = [token.text for token in before[-12:] if token.text not in ("&", v.GAP, "{", "}")]
    is_script = texts[-3:-2] in (["^"], ["_"])
    return texts[-2:] == [sign.text, v.ROW] and not is_script


def _respelled(token: TexToken) -> TexToken:
    if token.text in v.SPELLINGS:
        is_star = token.text in ("\\ast", "\\star", "⋆")
        return token._replace(text=v.SPELLINGS[token.text], words="*" if is_star else "")
    if token.text.isascii():
        return token
    plain = unicodedata.normalize("NFKC", token.text)
    if (command := f"\\{plain_name(token.text)}") in v.GREEK:
        return token._replace(text=command, words=token.text if plain != token.text else "")
    is_italic = len(token.text) == 1 and unicodedata.name(token.text, "").startswith("MATHEMATICAL ITALIC")
    return token.spelled(plain) if is_italic else token


def _meaning(token: TexToken, stream: Stream, depth: int) -> list[TexToken]:
    """The tokens that stand for this one and for the arguments that it takes from the stream."""
    text = token.text
    if text in v.THIN_SPACES:
        width = v.THIN_SPACES[text]
        while stream.peek().text in v.THIN_SPACES:
            width += v.THIN_SPACES[stream.take().text]
        is_gap = width >= v.WIDE and stream.peek().text not in ("d", "\\mathrm")
        return [token.spelled(v.GAP)] if is_gap else []
    if text == "!" and token.space and stream.peek().text == "=" and not stream.peek().space:
        raise Unreadable("LaTeX prints != as a factorial and an equals sign; write \\ne", token)
    if text in v.INVISIBLE:
        return []
    if text in v.ASIDES or text in ("\\hspace", "\\intertext", "\\shortintertext", "\\displaybreak"):
        stream.accept("*")
        stream.option()
        if text != "\\displaybreak":
            stream.argument()
        if text == "\\hspace":
            return [token.spelled(v.GAP)]
        return [token.spelled(v.ROW)] if text.endswith("text") else []
    if text in v.SIZES:
        return _sized(token, stream)
    if text == v.ROW:
        if not stream.peek().space and (stream.accept("*") or stream.peek().text == "["):
            stream.option()
    elif text.startswith(("\\begin{", "\\end{")):
        return _environment(token, stream)
    elif text in v.REFERENCES:
        stream.option()
        kind = "eqref" if text == "\\eqref" else "ref"
        return [token._replace(text=WORDS, words=f"({kind} {stream.word()})", stop=stream.last.stop)]
    elif text in v.TEXTS or text in v.UPRIGHT:
        stream.accept("*")
        return list(_upright(token, stream.argument(), stream.last.stop, depth))
    elif text == "{" and stream.accept("\\rm"):
        stream.put_back([token.spelled("\\mathrm"), token])
        return []
    elif text == "\\overset":
        return [
            _labelled(token, _tidied(stream.argument(), depth + 1), _tidied(stream.argument(), depth + 1))
        ]
    elif text in ("\\underbrace", "\\overbrace"):
        body = _tidied(stream.argument(), depth + 1)
        if stream.accept("_" if text == "\\underbrace" else "^"):
            stream.accept(*v.TEXTS)
            stream.argument()
        return [token.spelled("{"), *body, stream.last.spelled("}")]
    elif text in "½⅓⅔¼¾":
        above, below = unicodedata.normalize("NFKC", text).split("⁄")
        return [token.spelled(part) for part in ("\\frac", above, below)]
    elif mark := _SCRIPTS.get(text):
        while _SCRIPTS.get(stream.peek().text) == mark:
            text += stream.take().text
        return [
            _respelled(token.spelled(part)) for part in f"{mark}{{{unicodedata.normalize('NFKC', text)}}}"
        ]
    return [token]


def _sized(size: TexToken, stream: Stream) -> list[TexToken]:
    """A bar that is said to be a left or a right one is no longer ambiguous."""
    bracket = _respelled(stream.take())._replace(start=size.start, space=size.space)
    side = ""
    if size.text.endswith(("left", "l")):
        side = "l"
    elif size.text.endswith(("right", "r")):
        side = "r"
    if side and bracket.text in ("|", "\\|"):
        return [bracket.spelled(f"\\{side}{'vert' if bracket.text == '|' else 'Vert'}")]
    if bracket.text in ("<", ">"):
        return [bracket.spelled("\\langle" if bracket.text == "<" else "\\rangle")]
    return [] if bracket.text in (".", "") else [bracket]


def _environment(edge: TexToken, stream: Stream) -> list[TexToken]:
    name = environment(edge.text)
    if edge.text in (v.CASES, v.BRACKETS[v.CASES]):
        return [edge]
    if name not in v.ENVIRONMENTS:
        return [edge, edge.spelled("{")] if edge.text.startswith("\\begin") else [edge.spelled("}")]
    if edge.text.startswith("\\begin"):
        placed = [stream.peek(n).text for n in range(3)] in (["[", letter, "]"] for letter in "tcb")
        if (placed and not stream.peek().space) or name == "empheq":
            stream.option()
        if name in _TAKE_AN_ARGUMENT:
            stream.argument()
    return []


def _upright(command: TexToken, content: list[TexToken], stop: int, depth: int) -> Iterator[TexToken]:
    word, token = "".join(part.text for part in content), command._replace(stop=stop)
    if v.SPELLINGS.get(f"\\{word}", f"\\{word}") in (*v.FUNCTIONS, "\\min", "\\max"):
        yield _respelled(token.spelled(f"\\{word}"))
    elif word == "e":
        yield token.spelled(word)
    elif re.fullmatch("d[a-z]?", word):
        yield from (token.spelled(v.DIFFERENTIAL), *content[1:])
    elif command.text in v.UPRIGHT:
        yield token._replace(text=WORDS, words=_sentence(content), upright=True)
    else:
        yield from prose(content, token, depth + 1)


def _sentence(tokens: Sequence[TexToken]) -> str:
    spaced = (" " if t.text in v.THIN_SPACES else with_space(t) for t in tokens)
    return " ".join("".join(spaced).split())


def prose(tokens: Iterable[TexToken], at: TexToken, depth: int = 0) -> Iterator[TexToken]:
    """Text with formulas between `$` signs, as words and the tokens of those formulas."""
    stretches: list[list[TexToken]] = [[]]
    level = 0
    for token in tokens:
        level += level_change(token)
        if level <= 0 and token.text in ("$", "\\(", "\\)"):
            stretches.append([])
        else:
            stretches[-1].append(token)
    if len(stretches) % 2 == 0:
        raise Unreadable("a $ sign has no partner", at)
    for index, stretch in enumerate(stretches):
        words = _sentence(stretch)
        if index % 2:
            yield from _tidied(stretch, depth)
            continue
        if words[:1] in (",", ";", ".", ":"):
            yield stretch[0].spelled(",")
        if words := words.strip(",;.: "):
            yield at._replace(text=WORDS, words=words, space=BLANK)
        elif 0 < index < len(stretches) - 1:
            yield at.spelled(v.GAP)


def prose_grouped(tokens: Sequence[TexToken]) -> list[TexToken]:
    return _tree(prose(tokens, tokens[0]))


def _labelled(command: TexToken, label: list[TexToken], sign: list[TexToken]) -> TexToken:
    """A relation under a label such as `(a)`. A label such as `d` or `a.s.` changes what it says."""
    words = "".join(token.words or token.text for token in label if token.text not in "{}")
    if len(sign) == 1 and sign[0].text in v.RELATIONS:
        citation = words if "eqref" in words else ""
        plain = command._replace(text=sign[0].text, stop=sign[0].stop + 1, words=citation)
        if plain.text == "=" and words.lower().rstrip(".") in ("def", "\\delta", "\\triangle"):
            return plain.spelled(v.DEFINES)
        is_tag = re.fullmatch(r"\((\w{1,4}|[\d.,()]+|\*+|\\dagger|\(?(eq)?ref .*)\)|\d+|\?", words)
        is_name = all(token.text in (WORDS, "{", "}") for token in label) and not _NO_MERE_LABEL.fullmatch(
            words
        )
        if is_tag or is_name:
            return plain
    return command._replace(words=written(label))


def _tree(tokens: Iterable[TexToken]) -> list[TexToken]:
    """Any closing bracket closes any opening one, as in `(0, 1]`. Braces close only braces."""
    levels: list[list[TexToken]] = [[]]
    closings = set(v.BRACKETS.values())
    for token in tokens:
        if token.text in closings:
            if len(levels) == 1 or (levels[-2][-1].text == "{") != (token.text == "}"):
                raise Unreadable(f"this {token.text} closes no bracket", token)
            content, opening = levels.pop(), levels[-1].pop()
            inner = tuple(content) if opening.text == v.CASES else _unbroken(content)
            group = opening._replace(inner=inner, closing=token.text, stop=max(token.stop, opening.stop))
            levels[-1] += _unbraced(group, levels[-1][-1].text if levels[-1] else "")
            continue
        if token.text in v.OPERATORS and levels[-1] and levels[-1][-1].text in ("^", "_"):
            # The star of `c^*` must not be taken for an operator that carries a row on.
            levels[-1].append(token._replace(text="{", inner=(token,), closing="}"))
            continue
        levels[-1].append(token)
        if token.text in v.BRACKETS:
            levels.append([])
            if len(levels) > MAX_NESTING + 1:
                raise _too_deep(token)
    if len(levels) > 1:
        raise Unreadable(f"this {levels[-2][-1].text} is never closed", levels[-2][-1])
    return levels[0]


def _unbraced(group: TexToken, before: str) -> list[TexToken]:
    """Braces round nothing or round a lone sign only change the spacing."""
    if group.text != "{" or before in ("^", "_", "\\frac", "\\binom", "\\sqrt"):
        return [group]
    if len(group.inner) == 1 and group.inner[0].text in _SIGNS:
        return [group.inner[0]._replace(space=group.space)]
    return [group] if group.inner else []


def _unbroken(tokens: list[TexToken]) -> tuple[TexToken, ...]:
    """Inside brackets a row may break beside an operator. Elsewhere the break stays, and is refused."""
    kept = [token for token in tokens if token.text not in ("&", v.GAP)]
    texts = ["", *(token.text for token in kept), ""]
    signs = v.OPERATORS | {","}
    return tuple(
        token
        for n, token in enumerate(kept)
        if token.text != v.ROW or signs.isdisjoint((texts[n], texts[n + 2]))
    )


def split(
    tokens: Sequence[TexToken], separators: Iterable[str]
) -> tuple[list[list[TexToken]], list[TexToken]]:
    """The stretches between separators, and the separators that were met."""
    parts: list[list[TexToken]] = [[]]
    found, wanted = [], frozenset(separators)
    for token in tokens:
        if token.text in wanted:
            found.append(token)
            parts.append([])
        else:
            parts[-1].append(token)
    return parts, found
