"""The lines of a .tex file: each link of each display, read under the hypotheses in force, or unread."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

from knnproof.errors import suggestion
from knnproof.language import terms as t
from knnproof.language.latex import names
from knnproof.language.latex import vocabulary as v
from knnproof.language.latex.conditions import compared, read_condition, says_something, typed, with_integers
from knnproof.language.latex.groups import grouped, split
from knnproof.language.latex.hypotheses import Definition, Hypotheses, defined_by
from knnproof.language.latex.names import Notation
from knnproof.language.latex.source import Display, Source
from knnproof.language.latex.statements import Chain, chains
from knnproof.language.latex.tokens import Token, Unreadable, written
from knnproof.language.terms import Term
from knnproof.language.tokens import Place

Premise: TypeAlias = tuple[Place, tuple[Term, ...], Term]
MAX_SHOWN = 400
_LAYOUT = re.compile(r"(?<!\\)%.*|\\\\(\[[^\]\n]*\])?|&|\\no(number|tag)\b|\\label\{[^{}]*\}")
_WORDS = ("given", "assume", "integer", "real", "let", "forget", "skip")


@dataclass(frozen=True)
class PaperLine:
    """A `claim`, a `definition`, a `skipped` display, or something `unread` for the `reason` given.

    A claim says that `formula` holds under `hypotheses`; both have had the `definitions` put in. `reading`
    is the formula before that. With a `doubt`, a counterexample may be none to what the author meant.
    """

    kind: str
    place: Place
    text: str
    reading: str = ""
    formula: Term = t.TRUE
    hypotheses: tuple[Term, ...] = ()
    definitions: tuple[Definition, ...] = ()
    reason: str = ""
    alternatives: tuple[str, ...] = ()
    doubt: str = ""
    name: str = ""


@dataclass(frozen=True)
class Paper:
    """`premises` has, for each new hypothesis, its place, all that are then in force, and itself."""

    path: str
    lines: tuple[PaperLine, ...]
    premises: tuple[Premise, ...]


@dataclass(frozen=True)
class _Link:
    """It is `derived` if its chain runs over several rows, as no condition does."""

    left: list[Token]
    sign: Token
    right: list[Token]
    conditions: list[list[Token]]
    doubt: str
    derived: bool


def read_paper(text: str, path: str, given: Iterable[str] = (), integers: Iterable[str] = ()) -> Paper:
    return _Reader(text, path, list(given), list(integers)).paper()


def _links(chain: Chain, others: Sequence[Chain]) -> Iterator[_Link]:
    """Conditions after the last link hold for the whole chain. Others hold for their own row."""
    sides, signs = split(chain.tokens, v.LINKS)
    rows = [row for token, row in zip(chain.tokens, chain.rows, strict=True) if token.text in v.LINKS]
    shared = all(row < 0 or row >= rows[-1] for row, _ in chain.conditions)
    nearby = [written(tokens) for other in (chain, *others) for _, tokens in other.conditions]
    remarks = [written(other.tokens) for other in others if other.loose] + chain.remarks
    for sign, (left, right), (row, below) in zip(
        signs, pairwise(sides), pairwise([*rows, None]), strict=True
    ):
        last = chain.rows[-1] + 1 if below is None else max(below - 1, row or 0)
        own = [tokens for at, tokens in chain.conditions if shared or at < 0 or (row or 0) <= at <= last]
        unused = remarks if own else nearby + remarks
        doubt = f"'{unused[0]}' stands beside it and may restrict it" if unused else ""
        doubt = "it may be a condition and no claim" if chain.loose else doubt
        yield _Link(left, sign, right, own, doubt, derived=chain.rows[0] != chain.rows[-1])


def _linked(facts: Sequence[Term], formula: Term) -> list[Term]:
    """The facts that share a variable with the formula or with such a fact."""
    reached, chosen = set(formula.free), set[Term]()
    while new := [fact for fact in facts if fact not in chosen and not reached.isdisjoint(fact.free)]:
        chosen.update(new)
        reached.update(*(fact.free for fact in new))
    return [fact for fact in facts if fact in chosen]


def _redefinition(link: _Link, earlier: Definition) -> str:
    return f"line {link.sign.line} may give {earlier.name} another meaning than line {earlier.line}"


def _misused_constant(link: _Link, notation: Notation) -> str:
    """`e` or `pi`, where a line defines it, sets it to a variable's value or compares it with 0 or 1."""
    for side, other in ((link.left, link.right), (link.right, link.left)):
        if (name := names.lone_name(side)) and (text := notation.spelling(name)) in ("e", "pi"):
            is_set = link.sign.text == "=" and side is link.left
            is_set &= all(token.text not in ("\\sum", "\\int") for token in other)
            is_set &= any(found.plain not in ("e", "pi") for found, _ in names.names_in(other))
            if is_set or link.sign.text in (v.DEFINES, "=:") or written(other) in ("0", "1"):
                return text
    return ""


def _named(lines: list[PaperLine]) -> Iterator[PaperLine]:
    """`line_12`, and then `line_12_2` for a second link on that line."""
    counts = Counter[int | None]()
    for line in lines:
        counts[number := line.place.line] += 1
        yield replace(line, name=f"line_{number}" + f"_{counts[number]}" * (counts[number] > 1))


class _Reader:
    def __init__(self, text: str, path: str, given: list[str], integers: list[str]) -> None:
        self.text, self.path, self.given, self.integers = text, path, given, integers
        self.source = Source(Path(path))
        self.known = Hypotheses(self.source.macros)
        self.premises: list[Premise] = []
        self.seen: set[str] = set()
        self.started = self.skipping = False

    def paper(self) -> Paper:
        lines: list[PaperLine] = []
        for part in self.source.parts(self.text, Path(self.path)):
            if not self.started and (isinstance(part, Token) or part.tokens):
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

    def _comment(self, comment: Token) -> Iterator[PaperLine]:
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
        elif word == "skip":
            self.skipping = True
        elif word == "forget" and not rest:
            self.known.forget()
            self.seen.clear()
            self._start()
        else:
            cause = f"a comment to knnproof starts with one of {', '.join(_WORDS)}{suggestion(word, _WORDS)}"
            raise self._place(comment).error("forget stands alone" if word == "forget" else cause)
        self._note_premises(place)

    def _place(self, token: Token) -> Place:
        return Place(self.path, token.line, token.column)

    def _quoted(self, start: int, stop: int) -> str:
        text = " ".join(_LAYOUT.sub(" ", self.text[start : min(stop, start + 10 * MAX_SHOWN)]).split())
        return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]} ..."

    def _shown(self, *parts: Sequence[Token]) -> str:
        return " ".join(self._quoted(part[0].start, part[-1].stop) for part in parts if part)

    def _unread(self, at: Token, text: str, fault: Unreadable) -> PaperLine:
        return PaperLine("unread", self._place(at), text, reason=fault.cause, alternatives=fault.readings)

    def _display(self, display: Display) -> list[PaperLine]:
        whole = self._quoted(display.opening.start, display.stop)
        if self.skipping:
            self.skipping = False
            return [PaperLine("skipped", self._place(display.opening), whole)]
        try:
            if display.fault:
                raise display.fault
            found = chains(tokens := grouped(display.tokens))
            arrows = [
                token
                for chain in found
                for token in chain.tokens
                if token.text in ("\\implies", "\\iff", "\\exists")
            ]
            if arrows:
                raise Unreadable(f"with {arrows[0].text}, the parts of this display are no claims", arrows[0])
        except Unreadable as fault:
            return [self._unread(display.opening, whole, fault)]
        notation, lines = self.known.notation.within(tokens), list[PaperLine]()
        self.known.notation.applied |= notation.applied
        for index, chain in enumerate(found):
            lines += self._chain(
                chain, [*found[index + 1 : index + 4], *found[-1:]] * (chain is not found[-1]), notation
            )
        return lines

    def _chain(self, chain: Chain, others: Sequence[Chain], notation: Notation) -> Iterator[PaperLine]:
        if not chain.has_relation:
            fault = Unreadable("this states no equation or inequality")
            yield self._unread(chain.tokens[0], self._shown(chain.tokens), fault)
            return
        for position, link in enumerate(_links(chain, others)):
            text = self._shown(link.left, [link.sign], link.right)
            try:
                if constant := _misused_constant(link, notation):
                    notation.reassigned.add(constant)
                    raise Unreadable(f"{constant} seems to be a variable here; give it another name")
                line = self._definition(link, position == 0, notation) or self._claim(link, notation)
                yield replace(line, text=text)
            except Unreadable as fault:
                yield self._unread(link.sign, text, fault)
            self.seen |= {
                notation.spelling(name) for name, _ in names.names_in([*link.left, link.sign, *link.right])
            }

    def _definition(self, link: _Link, is_first: bool, notation: Notation) -> PaperLine | None:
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
            if link.conditions or (link.doubt and not declared):
                raise Unreadable("a definition with conditions beside it is not read", link.sign)
            if not declared and (name in self.seen or name in notation.declared):
                raise Unreadable(
                    f"this sets {name}, which is in use as a variable; to define it, write :=", link.sign
                )
            definition = self.known.define(head, body, notation, link.sign.line, declared)
        except Unreadable:
            if name and (declared or name not in notation.declared):
                self.known.undefine(name, f"line {place.line} says what {name} is, and that was not read")
            raise
        if declared:
            return PaperLine("definition", place, "", str(definition))
        reason = f"nothing else is known of {name}, so later lines take this as its definition; := says so"
        return PaperLine("unread", place, "", str(definition), reason=reason)

    def _is_new(self, name: str, body: Sequence[Token], notation: Notation) -> bool:
        """Whether nothing could make an equation for this name true."""
        if name in ("e", "pi") or name in notation.depends:
            return False
        if any(notation.spelling(other) == name for other, _ in names.names_in(body)):
            return False
        return not any(fact.op == "==" and t.var(name) in fact.free for fact in self.known.facts)

    def _claim(self, link: _Link, notation: Notation) -> PaperLine:
        known, at = self.known, link.sign
        beside = [
            part for tokens in link.conditions for part in t.conjuncts(read_condition(tokens, notation))
        ]
        reading = compared(link.left, at, link.right, notation)
        formula, used = known.expanded(reading, at)
        mentioned = (notation.spelling(name) for name, _ in names.names_in([*link.left, at, *link.right]))
        used += [known.functions[name] for name in mentioned if name in known.functions]
        sorts = [t.call("integer", t.var(name)) for name in sorted(known.integers & known.definitions.keys())]
        facts = [known.expanded(fact, at) for fact in dict.fromkeys([*known.facts, *sorts, *beside])]
        relevant = _linked([fact for fact, _ in facts if says_something(fact)], formula)
        relevant += [fact for fact, _ in facts if not fact.free]
        used += [definition for fact, definitions in facts if fact in relevant for definition in definitions]
        doubt = (
            link.doubt
            or known.doubt_about(reading.free | formula.free)
            or self._doubt(link, reading, relevant)
        )
        hypotheses, whole = with_integers(relevant, known.integers)
        return PaperLine(
            "claim",
            self._place(at),
            "",
            str(reading),
            typed(formula, whole),
            tuple(fact for fact in dict.fromkeys(hypotheses) if fact is not t.TRUE),
            tuple(dict.fromkeys(used)),
            doubt=doubt,
        )

    def _doubt(self, link: _Link, reading: Term, facts: Sequence[Term]) -> str:
        """A name alone on one side, and absent from the other, is being described rather than compared."""
        head = defined_by(link.left) if link.sign.text == "=" else None
        function = self.known.functions.get(head[0].plain) if head else None
        if function and not function.declared:
            return _redefinition(link, function)
        for part in t.conjuncts(reading):
            for side, other in zip(part.args, reversed(part.args), strict=True):
                inside = other.free | self.known.expanded(other, link.sign)[0].free
                if side.op != "var" or (side in inside and side is not other):
                    continue
                if definition := self.known.definitions.get(side.name):
                    if part.op == "==" and not definition.declared:
                        return self.known.doubts.setdefault(side.name, _redefinition(link, definition))
                elif not any(side in fact.free for fact in facts):
                    cause = f"nothing is known of {side}, so this is a condition or rests on the prose"
                    raise Unreadable(f"{cause}; define {side} or give a hypothesis on it", link.sign)
                elif not link.derived and not any(fact.op == "==" and side in fact.free for fact in facts):
                    return f"it may be a condition on {side} and no claim"
        return ""
