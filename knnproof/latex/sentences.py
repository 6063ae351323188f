"""Prose cut into sentences, and the few forms of sentence that do nothing but state hypotheses."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from knnproof.latex.tex_tokens import PARAGRAPH, Stream, TexToken, Unreadable, level_change, with_space

_HEADINGS = ("\\section", "\\subsection", "\\subsubsection", "\\paragraph")
_BREAKS = ("\\begin", "\\end", "\\item", "\\par", *_HEADINGS)
_ABBREVIATIONS = ("i.e", "e.g", "s.t", "w.p", "a.s", "i.i.d", "w.l.o.g", " eq", " cf", "resp")
_LONGEST_GAP = 200
_LABEL = re.compile(r"(label|proof of)(?:[^{}]{0,40}ref)?\{([^{}]*)\}", re.IGNORECASE)

_SORT = r"(?:(?:strictly )?positive|non-?negative|fixed|arbitrary|two|(?:real|integer|number|constant)s?)"
#: What may stand before a formula, and after it. A role such as `be the gap` says nothing about its value.
_BEFORE = rf"(?:(?:an?|all|any|every|each) )?(?:{_SORT} )*"
_AFTER = rf"(?:(?:be|is|are) (?:an? )?(?:{_SORT} )+)?"
_NOUN = r"(?!(?:and|or|if|for|with|where|when|then|unless) )[a-z-]+ "
_AFTER += rf"(?:(?:(?:be|is|are|denotes?) )?the (?:{_NOUN}){{1,4}})?"
_SUPPOSING = r"(?:let|fix|(?:assume|suppose)(?: that)?) "
_FOR = r"(?:for|if|when|whenever|where|given|provided(?: that)?|as long as) "
_LINK = r"(?:(?:then|now|hence|thus|so|therefore|moreover|also|next|(?:note|recall|observe) that) (?:, )?)*"
_AND = rf"(?:, )?(?:(?:and|with|such that|satisfying) |(?:and |then )?(?:{_SUPPOSING}|{_FOR}))"
_JOINT = re.compile(rf"{_AFTER}(?:, |{_AND}){_BEFORE}")
_OPENING = re.compile(rf"{_LINK}(?:{_SUPPOSING}|{_FOR}){_BEFORE}")
_SETTING = re.compile(rf"{_LINK}{_SUPPOSING}{_BEFORE}")
_TRAILING = re.compile(rf"(?:, )?{_FOR}{_BEFORE}")
_ASSERTING = rf"(?:, )?{_LINK}(?:(?:we have|we get|we obtain|one has|it holds)(?: that)? )?(?:[,:] )?"
_LEADING = re.compile(_AFTER + _ASSERTING)
_CLOSING = re.compile(_AFTER)


@dataclass
class Sentence:
    """`gaps` holds the words before each formula and after the last, in lower case and each with a space.

    `edge` is the token that ends it, if that is one of the `_BREAKS`. `labels` pairs each
    `label` or `proof of` with the name that it gives or refers to.
    """

    formulas: list[list[TexToken]] = field(default_factory=list)
    gaps: list[str] = field(default_factory=lambda: [""])
    edge: str = ""
    labels: list[tuple[str, str]] = field(default_factory=list)

    @property
    def words(self) -> str:
        return "".join(self.gaps)

    def then(self, rest: Sentence) -> Sentence:
        gaps = [*self.gaps[:-1], self.gaps[-1] + rest.gaps[0], *rest.gaps[1:]]
        return Sentence([*self.formulas, *rest.formulas], gaps, rest.edge, rest.labels)

    def _has_form(self, first: re.Pattern[str], last: re.Pattern[str]) -> bool:
        forms = [first, *[_JOINT] * (len(self.formulas) - 1), last]
        return bool(self.formulas) and all(
            len(gap) <= _LONGEST_GAP and form.fullmatch(gap)
            for form, gap in zip(forms, self.gaps, strict=True)
        )

    @property
    def sets_the_scene(self) -> bool:
        """`Let $n$ be a positive integer and $p \\in (0, 1)$.`"""
        return self._has_form(_SETTING, _CLOSING)

    @property
    def leads_in(self) -> bool:
        """`For all $x > 0$ we have`, or just `Then`, before a display."""
        is_bare = (
            not self.formulas and len(self.words) <= _LONGEST_GAP and re.fullmatch(_ASSERTING, self.words)
        )
        return bool(is_bare) or self._has_form(_OPENING, _LEADING)

    @property
    def trails(self) -> bool:
        """`where $a, b > 0$.` after a display."""
        return self._has_form(_TRAILING, _CLOSING)


def _formula(stream: Stream, closing: str) -> list[TexToken]:
    """A stray `$` reaches no further than its paragraph."""
    found, level = list[TexToken](), 0
    while stream and stream.peek().space != PARAGRAPH and (level > 0 or not stream.accept(closing)):
        found.append(stream.take())
        level += level_change(found[-1])
    return found


def _spaced(letters: list[str]) -> str:
    """Without labels, and without the title in brackets that a theorem starts with."""
    text = re.sub(r"^\s*\[[^\]]*\]|\\label\{[^{}]*\}|\\(emph|text..|noindent)\b", " ", "".join(letters))
    return "".join(f"{word} " for word in re.findall(r"[,:]|[^\s,:~{}]+", text.lower()))


def sentences(tokens: Iterable[TexToken]) -> Iterator[Sentence]:
    """The last is the unfinished one, which may be empty."""
    stream, sentence, letters = Stream(tokens), Sentence(gaps=[]), list[str]()
    while True:
        token = stream.peek()
        is_break = token.space == PARAGRAPH and bool(letters or sentence.formulas)
        if not is_break:
            stream.take()
        is_stop = token.text in (".", ";", "?") and not "".join(letters[-8:]).lower().endswith(_ABBREVIATIONS)
        is_stop &= bool(stream.peek().space) or not stream.peek().text.isalnum()
        is_formula = token.text in ("$", "\\(") and not is_break
        is_edge = token.text.partition("{")[0] in _BREAKS
        if token.text and not (is_break or is_stop or is_edge or is_formula):
            letters.append(with_space(token))
            continue
        sentence.gaps.append(_spaced(letters))
        sentence.labels += _LABEL.findall("".join(letters))
        letters = []
        if is_formula:
            sentence.formulas.append(_formula(stream, "$" if token.text == "$" else "\\)"))
            continue
        sentence.edge = token.text if is_edge and not is_break else ""
        yield sentence
        if not token.text:
            return
        if sentence.edge in _HEADINGS:
            stream.accept("*")
            with suppress(Unreadable):
                stream.put_back([*stream.argument(), TexToken("\\par")])
        sentence = Sentence(gaps=[])
