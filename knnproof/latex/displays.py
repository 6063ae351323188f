"""A display cut into chains, each with the conditions and remarks that stand beside it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from knnproof.latex import names
from knnproof.latex import vocabulary as v
from knnproof.latex.comparisons import subjects, unwrapped
from knnproof.latex.groups import split
from knnproof.latex.tex_tokens import THIN_SPACE, WORDS, TexToken, Unreadable, written

MAX_CONDITION_TOKENS = 300
_CONDITION = re.compile(
    r"(and )?(for( all| every| any| each)?( reals?| (?P<whole>integers?))?|if|when(ever)?|where|with"
    r"|provided( that)?|as long as|given|assuming|such that)",
    re.IGNORECASE,
)
_REASON = re.compile(r"\(.*\)$|\[.*\]$|\(?(by|using|from|since|because|as|see|due to)\b", re.IGNORECASE)
_MAY_RESTRICT = re.compile(
    r"[<>=]|\\(le|ge|in)|\b(if|for|when\w*|large|small|enough|assum\w*|hypothes\w*|since|because)\b"
    r"|eqref|probab|w\.?h?\.?p|a\.[se]\b|event|choice|defin|induct"
)
_TAG = re.compile(r"\(([\d.]+|\*+|\\dagger)\)")
_PUNCTUATION = (",", ";", ".", ":")


@dataclass
class DisplayCell:
    """What stands between two separators: a new row, a wide space, punctuation or words."""

    tokens: list[TexToken]
    row: int
    punctuated: bool = False
    indented: bool = False  # it starts its row, after an &
    flush: bool = False  # it starts its row, and an & comes later
    aligned: bool = False  # an & stands inside it

    @property
    def has_relation(self) -> bool:
        return any(token.text in v.LINKS for token in self.tokens)


@dataclass
class DisplayChain:
    """`rows` holds the row of each token, and each condition comes with its row.

    `remarks` may restrict the chain but were not read. A `loose` chain may be a condition on the one before.
    """

    tokens: list[TexToken] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    conditions: list[tuple[int, list[TexToken]]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    flush: bool = False
    loose: bool = False
    has_relation: bool = False

    def extend(self, cell: DisplayCell, *glue: TexToken) -> None:
        self.tokens += [*glue, *cell.tokens]
        self.rows += [cell.row] * (len(glue) + len(cell.tokens))
        self.has_relation |= cell.has_relation


def _is_words(tokens: Sequence[TexToken], position: int) -> bool:
    """Whether prose starts here. A single word such as `Var` is part of a formula."""
    token = tokens[position]
    if token.text == WORDS and names.at(tokens, position - 1).text not in ("_", "^", *v.OPERATORS, *v.LINKS):
        is_known = _CONDITION.fullmatch(token.words) or _REASON.match(token.words) or token.words == "and"
        return bool(is_known)
    if token.text == "(" and names.at(tokens, position - 1).text in (v.GAP, "&", ",", "."):
        words = names.at(token.inner, 0).words
        return bool(" " in words or _REASON.match(words) or _TAG.fullmatch(written([token])))
    return token.text in ("\\forall", "\\implies", "\\blacksquare", "\\square")


def _cells(tokens: Sequence[TexToken]) -> Iterator[DisplayCell]:
    for row, line in enumerate(split(tokens, [v.ROW])[0]):
        line = list(line[0].inner) if len(line) == 1 and line[0].text == "{" else line
        marks = [n for n, token in enumerate(line) if token.text == "&"]
        gaps = set(marks[1::2])
        cell = DisplayCell([], row, indented=marks[:1] == [0], flush=bool(marks) and marks[0] > 0)
        for position, token in enumerate(line):
            if (
                token.text == "("
                and token.space == THIN_SPACE
                and unwrapped([token]) != [token]
                and cell.has_relation
            ):
                yield cell
                cell = DisplayCell([], row)
            is_point = token.text == "." and names.is_digit(names.at(line, position + 1))
            punctuates = token.text in _PUNCTUATION and not is_point
            if (
                (is_words := _is_words(line, position))
                or punctuates
                or token.text == v.GAP
                or position in gaps
            ):
                if cell.tokens:
                    yield cell
                    cell = DisplayCell([], row)
                if is_words:
                    yield DisplayCell([token], row, cell.punctuated)
                    cell = DisplayCell([], row)
                cell.punctuated |= punctuates
            elif token.text == "&":
                cell.aligned = bool(cell.tokens)
            else:
                cell.tokens.append(token)
        yield cell


def _with_lists(cells: Iterator[DisplayCell]) -> list[DisplayCell]:
    """The commas of `x, y > 0`, of `1, \\dots, n` and of `0,5` separate no statements."""
    found: list[DisplayCell] = []
    closed = False
    for cell in cells:
        if not cell.tokens:
            closed |= cell.punctuated
            continue
        last = found[-1] if found and found[-1].row == cell.row and cell.punctuated else None
        if last and _lists(last, cell):
            last.tokens += [cell.tokens[0].spelled(",")._replace(inner=(), closing=""), *cell.tokens]
        else:
            cell.punctuated |= closed
            found.append(cell)
        closed = False
    return found


def _lists(before: DisplayCell, after: DisplayCell) -> bool:
    first, last = after.tokens[0], before.tokens[-1]
    if (
        names.is_digit(last)
        and names.is_digit(first)
        and first.start - last.stop == 1
        and not after.has_relation
    ):
        return True
    if v.DOTS in (first.text, last.text) or (names.is_digit(first) and not after.has_relation):
        return True
    listed = split(before.tokens[-20:], [",", *v.LINKS])[0]
    if not before.has_relation:
        return bool(names.lone_name(listed[-1]) and names.lone_name(split(after.tokens, v.LINKS)[0][0]))
    starts_with_number = names.is_digit(before.tokens[0])  # As in `0 < x, y < 1`.
    return (
        starts_with_number
        and len(listed) == 2
        and bool(names.lone_name(listed[1]))
        and _is_bounded_name(after)
    )


def _is_bounded_name(cell: DisplayCell) -> bool:
    sides, signs = split(cell.tokens, v.LINKS)
    return names.lone_name(sides[0]) is not None and all(sign.text in ("<", "\\le") for sign in signs)


def _bounds_a_name(cell: DisplayCell, among: Sequence[TexToken] = ()) -> bool:
    """Whether the cell only bounds a variable, as `x > 0` does. That can be no claim."""
    sides = split(unwrapped(cell.tokens), v.LINKS)[0]
    mentioned = [name for name, _ in names.names_in(cell.tokens)]
    lone = {names.lone_name(item) for side in sides for item in split(side, ",")[0]}
    used = {name for name, _ in names.names_in(among or cell.tokens)}
    return len(sides) > 1 and any(name in lone and mentioned.count(name) == 1 for name in used)


class _Assembler:
    """`mode` says what the next cell is: part of a claim, of a condition or of a reason."""

    def __init__(self) -> None:
        self.chains: list[DisplayChain] = []
        self.leading: list[tuple[int, list[TexToken]]] = []
        self.mode, self.row, self.fresh, self.whole = "claim", -1, False, False

    def add(self, cell: DisplayCell) -> None:
        is_new_row, self.row = cell.row != self.row, cell.row
        is_afterthought = cell.punctuated and cell.has_relation and not _bounds_a_name(cell)
        if (is_new_row or (is_afterthought and self.chains)) and not self.fresh:
            self.mode = "claim"
        if len(cell.tokens) == 1 and self._takes_words(cell.tokens[0], is_new_row):
            return
        if self.mode == "reason":
            if cell.has_relation or len(cell.tokens) > 1:
                self.chains[-1].remarks.append(written(cell.tokens))
        elif self.mode == "condition" and (self.chains or self.fresh):
            self._condition(cell)
        else:
            self.mode = "claim"
            self._claim(cell, is_new_row)
        self.fresh = False

    def _note_reason(self, words: str) -> None:
        if _MAY_RESTRICT.search(words):
            self.chains[-1].remarks.append(words)

    def _takes_words(self, token: TexToken, is_new_row: bool) -> bool:
        words = ""
        if token.text == WORDS:
            words = token.words
        elif token.text == "(":
            words = written([token])
        found = _CONDITION.fullmatch(words)
        if self.mode == "reason" and words:
            self._note_reason(words)
        elif found or token.text == "\\forall":
            self.mode, self.fresh, self.whole = "condition", True, bool(found and found["whole"])
        elif words == "and":
            self.fresh = True
        elif token.text == "\\implies" and not is_new_row and not self.row and not self.leading:
            self.leading = [
                (0, c) for chain in self.chains for c in (chain.tokens, *(c for _, c in chain.conditions))
            ]
            self.chains, self.mode = [], "claim"
        elif self.chains and _REASON.match(words) and _is_words([token.spelled(v.GAP), token], 1):
            self.mode = "reason"
            self._note_reason(words)
        else:
            return token.text in ("\\blacksquare", "\\square")
        return True

    def _condition(self, cell: DisplayCell) -> None:
        conditions = self.chains[-1].conditions if self.chains else self.leading
        if conditions and not self.fresh and _continues(conditions[-1][1], cell):
            conditions[-1][1].extend(cell.tokens)
            return
        conditions.append((cell.row, cell.tokens))
        if self.whole and self.mode == "condition":
            for member in subjects(cell.tokens) or [cell.tokens]:
                conditions.append((cell.row, [*member, *map(member[0].spelled, ("\\in", "\\mathbb", "Z"))]))
        self.whole = False

    def _claim(self, cell: DisplayCell, is_new_row: bool) -> None:
        last = self.chains[-1] if self.chains else None
        first = cell.tokens[0]
        if last is None or self.fresh:
            self._start(cell)
        elif _continues(last.tokens, cell) and (is_new_row or not last.conditions):
            last.extend(cell)
        elif not is_new_row and last.has_relation and _bounds_a_name(cell, last.tokens):
            self._condition(cell)
        elif cell.punctuated or (first.text == WORDS and " " in first.words):
            self._start(cell)
        elif first.text == "-" and not (
            cell.has_relation and last.has_relation and not self._hangs(cell, last)
        ):
            last.extend(cell)
        elif (
            cell.has_relation
            and last.has_relation
            and not self._hangs(cell, last)
            and (first.text != "-" or cell.flush)
        ):
            self._start(cell)
        elif first.text == WORDS or unwrapped(cell.tokens) is not cell.tokens:
            self._start(cell, loose=True)
        else:
            last.extend(cell, first._replace(text=v.ROW, inner=(), closing=""))
        if last and self.chains[-1] is not last and not is_new_row and not self.fresh:
            self.chains[-1].loose |= not cell.aligned

    @staticmethod
    def _hangs(cell: DisplayCell, chain: DisplayChain) -> bool:
        """Whether a row starts under the right side of the one above."""
        return cell.indented and chain.flush

    def _start(self, cell: DisplayCell, loose: bool = False) -> None:
        self.chains.append(DisplayChain(flush=cell.flush, loose=loose))
        self.chains[-1].extend(cell)


def _continues(tokens: Sequence[TexToken], cell: DisplayCell) -> bool:
    signs = v.LINKS | v.OPERATORS
    return tokens[-1].text in signs or cell.tokens[0].text in signs - {"-"}


def chains(tokens: Sequence[TexToken]) -> list[DisplayChain]:
    """A condition that comes first, as in `\\forall x > 0: ...`, belongs to every chain."""
    assembler = _Assembler()
    for cell in _with_lists(_cells(tokens)):
        assembler.add(cell)
    found = assembler.chains
    conditions = [*assembler.leading, *(condition for chain in found for condition in chain.conditions)]
    if sum(len(condition) for _, condition in conditions) > MAX_CONDITION_TOKENS:
        cause = f"the conditions are longer than the limit of {MAX_CONDITION_TOKENS:,} tokens"
        raise Unreadable(cause, conditions[0][1][0])
    for chain in found:
        chain.conditions[:0] = [(-1, condition) for _, condition in assembler.leading]
    if not found:
        return [
            DisplayChain(tokens, [row] * len(tokens), has_relation=True) for row, tokens in assembler.leading
        ]
    return found
