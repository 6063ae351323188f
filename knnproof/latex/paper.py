"""The lines of a .tex file: each link of each display, read under the hypotheses in force, or unread."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from knnproof.derivation.tokens import Place
from knnproof.errors import suggestion
from knnproof.kernel import terms as t
from knnproof.latex import names
from knnproof.latex import vocabulary as v
from knnproof.latex.comparisons import typed
from knnproof.latex.displays import DisplayChain, chains
from knnproof.latex.groups import grouped
from knnproof.latex.hypotheses import Hypotheses, defined_by
from knnproof.latex.link_claims import ClaimReader, conditions_beside
from knnproof.latex.links import TexLink, links, misused_constant
from knnproof.latex.names import Usage
from knnproof.latex.paper_lines import Paper, PaperLine, Premise
from knnproof.latex.remarks import Remarks, Setting, suggests_another_base
from knnproof.latex.source import Display, Passage, TexSource
from knnproof.latex.tex_tokens import TexToken, Unreadable

MAX_SHOWN = 400
_UNPRINTED = re.compile(r"(?<!\\)%.*|\\no(number|tag)\b|\\label\{[^{}]*\}")
_LAYOUT = re.compile(_UNPRINTED.pattern + r"|\\\\(\[[^\]\n]*\])?|&")
_WORDS = ("given", "assume", "integer", "real", "let", "base", "forget", "skip")


def read_paper(text: str, path: str, given: Iterable[str] = (), integers: Iterable[str] = ()) -> Paper:
    return _PaperReader(text, path, list(given), list(integers)).paper()


def _refuse_logic(found: Sequence[DisplayChain]) -> None:
    for token in (token for chain in found for token in chain.tokens):
        if token.text in ("\\implies", "\\iff", "\\exists") or token.words.lower() in (
            "s.t",
            "s.t.",
            "subject to",
        ):
            raise Unreadable(
                f"with {token.words or token.text}, the parts of this display are no claims", token
            )


def _named(lines: list[PaperLine]) -> Iterator[PaperLine]:
    """`line_12`, and then `line_12_2` for a second link on that line."""
    counts = Counter[int | None]()
    for line in lines:
        counts[number := line.place.line] += 1
        suffix = f"_{counts[number]}" if counts[number] > 1 else ""
        yield replace(line, name=f"line_{number}{suffix}")


class _PaperReader:
    def __init__(self, text: str, path: str, given: list[str], integers: list[str]) -> None:
        self.text, self.path, self.given, self.integers = text, path, given, integers
        self.source = TexSource(Path(path))
        self.known = Hypotheses(self.source.macros)
        self.prose = Remarks(self.source.macros)
        if suggests_another_base(text):
            self.known.notation.base = None
        self.premises: list[Premise] = []
        self.seen: set[str] = set()
        self.started = self.skipping = False

    def paper(self) -> Paper:
        lines: list[PaperLine] = []
        for part in self.source.parts(self.text, Path(self.path)):
            if isinstance(part, Passage):
                self.prose.read(part.tokens)
                continue
            if not self.started and (isinstance(part, TexToken) or part.tokens):
                self._start()  # By now the preamble's macros are known.
            lines += self._display(part) if isinstance(part, Display) else self._comment(part)
        return Paper(self.path, tuple(_named(lines)), tuple(self.premises))

    def _start(self) -> None:
        self.started = True
        for name in self.integers:
            self.known.declare(name, Place("--integer"), integer=True)
        for number, condition in enumerate(self.given, 1):
            self.known.assume(condition, place := Place(f"condition {number}"))
            self._note_premises(place)

    def _note_premises(self, place: Place) -> None:
        facts = tuple(typed(fact, self.known.integers) for fact in self.known.facts)
        before = set(self.premises[-1][1] if self.premises else ())
        if new := [fact for fact in facts if fact not in before]:
            self.premises.append((place, facts, t.all_of(*new)))

    def _comment(self, comment: TexToken) -> Iterator[PaperLine]:
        word, _, rest = " ".join(comment.words.split(maxsplit=1)).partition(" ")
        word, rest = word.lower().rstrip(":"), rest.partition("%")[0].strip().removesuffix(".")
        margin = comment.stop - comment.start - len(comment.words) + comment.words.rfind(rest)
        place = Place(self.path, comment.line, comment.column + margin)
        if word.removesuffix("s") in ("integer", "real"):
            self.known.declare(rest, place, integer=word.startswith("integer"))
        elif word in ("given", "assume"):
            self.known.assume(rest, place)
        elif word == "let":
            yield PaperLine("definition", place, rest, str(self.known.let(rest, place)))
        elif word == "base":
            self.known.set_base(rest, place)
        elif word == "skip":
            self.skipping = True
        elif word == "forget" and not rest:
            self.known.forget()
            self.prose.forget()
            self.seen.clear()
            self._start()
        else:
            cause = f"a comment to knnproof starts with one of {', '.join(_WORDS)}{suggestion(word, _WORDS)}"
            raise self._place(comment).error("forget stands alone" if word == "forget" else cause)
        self._note_premises(place)

    def _place(self, token: TexToken) -> Place:
        return Place(self.path, token.line, token.column)

    def _quoted(self, start: int, stop: int) -> str:
        source = self.text[start : min(stop, start + 10 * MAX_SHOWN)]
        text = " ".join((_UNPRINTED if "cases}" in source else _LAYOUT).sub(" ", source).split())
        return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]} ..."

    def _shown(self, *parts: Sequence[TexToken]) -> str:
        return " ".join(self._quoted(part[0].start, part[-1].stop) for part in parts if part)

    def _unread(self, at: TexToken, text: str, fault: Unreadable) -> PaperLine:
        return PaperLine("unread", self._place(at), text, reason=fault.cause, alternatives=fault.readings)

    def _display(self, display: Display) -> list[PaperLine]:
        whole = self._quoted(display.opening.start, display.stop)
        setting = self.prose.around(display)
        if self.skipping:
            self.skipping = False
            return [PaperLine("skipped", self._place(display.opening), whole)]
        try:
            if display.fault:
                raise display.fault
            _refuse_logic(found := chains(tokens := grouped(display.tokens)))
        except Unreadable as fault:
            return [self._unread(display.opening, whole, fault)]
        self.known.notation.applied |= set(map(self.known.notation.spelling, self.prose.applied))
        notation, lines = self.known.notation.within(tokens), list[PaperLine]()
        self.known.notation.applied |= notation.applied
        for index, chain in enumerate(found):
            others = [] if chain is found[-1] else [*found[index + 1 : index + 4], found[-1]]
            lines += self._chain(chain, others, notation, setting, is_alone=len(found) == 1)
        return lines

    def _chain(
        self,
        chain: DisplayChain,
        others: Sequence[DisplayChain],
        notation: Usage,
        setting: Setting,
        is_alone: bool,
    ) -> Iterator[PaperLine]:
        if not chain.has_relation:
            fault = Unreadable("this states no equation or inequality")
            yield self._unread(chain.tokens[0], self._shown(chain.tokens), fault)
            return
        for position, link in enumerate(links(chain, others)):
            text = self._shown(link.left, [link.sign], link.right)
            try:
                if constant := misused_constant(link, notation):
                    notation.reassigned.add(constant)
                    raise Unreadable(f"{constant} seems to be a variable here; give it another name")
                line = self._definition(link, position == 0, is_alone, notation)
                line = line or ClaimReader(self.known, notation, setting, link).line(self._place(link.sign))
                yield replace(line, text=text)
            except Unreadable as fault:
                yield self._unread(link.sign, text, fault)
            if setting.is_condition:
                self.prose.add(link.tokens)
            self.seen |= {notation.spelling(name) for name, _ in names.names_in(link.tokens)}

    def _definition(self, link: TexLink, is_first: bool, is_alone: bool, notation: Usage) -> PaperLine | None:
        """`a := ...`, or an equation whose left side is a new name."""
        head, body = (link.right, link.left) if link.sign.text == "=:" else (link.left, link.right)
        declared, place = link.sign.text in (v.DEFINES, "=:"), self._place(link.sign)
        found = defined_by(head)
        name = notation.spelling(found[0]) if found else ""
        if not declared and not (
            found and is_first and link.sign.text == "=" and self._is_new(name, body, notation)
        ):
            return None
        try:
            if (link.conditions and not is_alone) or (link.doubt and not declared):
                raise Unreadable("a definition with conditions beside it is not read", link.sign)
            if not declared and (name in self.seen or name in notation.declared):
                raise Unreadable(
                    f"this sets {name}, which is in use as a variable; to define it, write :=", link.sign
                )
            domain = t.all_of(*conditions_beside(link, notation))
            definition = self.known.define(head, body, notation, link.sign.line, declared, domain)
        except Unreadable:
            if name and (declared or name not in notation.declared):
                self.known.undefine(name, f"line {place.line} says what {name} is, and that was not read")
            raise
        if declared:
            return PaperLine("definition", place, "", str(definition))
        reason = f"nothing else is known of {name}, so later lines take this as its definition; := says so"
        return PaperLine("unread", place, "", str(definition), reason=reason)

    def _is_new(self, name: str, body: Sequence[TexToken], notation: Usage) -> bool:
        """Whether nothing could make an equation for this name true."""
        if name in ("e", "pi") or name in notation.depends:
            return False
        if any(notation.spelling(other) == name for other, _ in names.names_in(body)):
            return False
        return not any(fact.op == "==" and t.var(name) in fact.free for fact in self.known.facts)
