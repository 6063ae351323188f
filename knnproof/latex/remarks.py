"""What the prose says about the variables of a display.

A formula is a hypothesis only where its whole sentence has one of the forms that `sentences` knows. Any other
formula near by is a mere remark: no line is proved from it, but none is refuted against it either.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from knnproof.latex import names
from knnproof.latex import vocabulary as v
from knnproof.latex.comparisons import subjects
from knnproof.latex.groups import grouped
from knnproof.latex.macros import Macros
from knnproof.latex.names import Name
from knnproof.latex.sentences import Sentence, sentences
from knnproof.latex.source import MAX_FOLLOWING, Display
from knnproof.latex.tex_tokens import Stream, TexToken, Unreadable, environment, tokenize, written

MAX_REMARKS = 500
MAX_FORMULA = 300
MAX_EXPANSION = 500_000

_STATEMENT = re.compile("thm|theo|lem|prop|cor|claim|fact|exam|rem|abstract", re.IGNORECASE)
_PROOF = re.compile("proof|pf", re.IGNORECASE)
_ASSUMPTION = re.compile("assum|asm|cond|hyp|def", re.IGNORECASE)
_CONDITION_FOLLOWS = re.compile(
    r"\b(assum\w+|suppos\w+|such that|s\.t\.|satisf\w+|provided|as (soon|long) as|when(ever)?|if|unless"
    r"|choos\w+|tak(e|ing)|set(ting)?|let(ting)?|defin\w+|requir\w+|need|conditions?|impos\w+|where|solv\w+"
    r"|subject to) (?!.*\b(then|have|get|obtain|gives?|yields?|shows?) )"
)
_QUALIFIED = re.compile(
    r"\b(large|small|enough|sufficiently|for some|there (is|are|exists?)|probability|almost|a\.s\.|the event|"
    r"contradiction|without loss|w\.l\.o\.g\.) "
)
_BINDING = re.compile(
    r"\b(for|all|any|every|each|arbitrary|whenever|let|fix|tak(e|ing)|replac\w+|substitut\w+) "
)
_GENERAL_FACT = re.compile(
    r"\b(the|an?) ([a-z-]+ ){0,2}(inequality|bound|estimate|fact|identity) (that |: )?$"
)
_WORDS = re.compile(r"\\(?:text[a-z]*|mbox|mathrm) ?\{([^{}]*)\}")
_BESIDE = re.compile(r"(?:\\forall|, ?\\q?quad)(.*?)(?=\\\\|$)")
_RESTRICTING = re.compile(
    r"(, )?(which )?(holds |is true )?(for|if|when|whenever|provided|as|unless|only|on) "
)
_OTHER_BASE = re.compile(
    r"(\blog|logarithm)s?\b[^.]{0,60}\bbase[-~ $]*(2|two|10|ten)\b|\bbase[-~ $]*(2|two|10|ten)[-$ ]+log"
    r"|\bbinary log|\bin bits\b",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(r"(be|is|are) ((?!(and|with|for|of|the|not|in|that|such) )[a-z-]+ ){0,5}")
_ADJECTIVES = re.compile(
    r"(?<!\S)((positive|non-?negative|(real|integer|number|constant)s?|matrix|matrices|vectors?) )*$"
)
_SORTS = {"integers? ": r"\in\mathbb Z", "positive (?!semi|def)": ">0", "non-?negative ": r"\ge0"}
_ARRAY = re.compile(r"\b(matrix|matrices|vectors?|operators?) ")
_UNPRINTED = re.compile(
    r"\\right\.|\\(label|tag|end)\*? ?\{[^{}]*\}|\\(nonumber|notag|qedhere|q?quad|[^A-Za-z])|[\s{}]"
)
_RUNS_ON = "... "
_NO_REALS = re.compile(r"\\in\\mathbb(C|R\^[\w(])")


@dataclass(frozen=True)
class Remark:
    """A formula that relates names, or what words such as `positive` say of its `subjects`.

    They are `varied` if it says `for all`, and are no `numbers` if it makes them vectors or matrices.
    """

    tokens: tuple[TexToken, ...]
    subjects: frozenset[Name]
    names: frozenset[Name]
    varied: bool = False
    numbers: bool = True

    @property
    def line(self) -> int:
        return self.tokens[0].line


@dataclass(frozen=True)
class Setting:
    """The prose round one display. `remarks` has the nearest first, and `doubt` quotes a restricting word."""

    hypotheses: Sequence[Remark] = ()
    remarks: Sequence[Remark] = ()
    doubt: str = ""
    is_condition: bool = False


@dataclass
class _Block:
    """An environment. A theorem's `hypotheses` also hold in the proof that follows it.

    They are those that come before its first conclusion or item, while it is `opening`.
    """

    name: str = ""
    start: int = 0
    hypotheses: list[Remark] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    qualifier: str = ""
    opening: bool = True


def suggests_another_base(text: str) -> bool:
    return bool(_OTHER_BASE.search(" ".join(re.sub(r"(?<!\\)%.*", "", text).split())))


def _remark(tokens: Sequence[TexToken], varied: bool = False, numbers: bool = True) -> Remark:
    about = frozenset(filter(None, map(names.lone_name, subjects(tokens))))
    numbers &= not _NO_REALS.search(re.sub("[ {}]", "", written(tokens)))
    mentioned = frozenset(name for name, _ in names.names_in(tokens))
    return Remark(tuple(tokens), about, mentioned, varied, numbers)


def _bound_beside(tokens: Sequence[TexToken]) -> set[Name]:
    """The names that follow a quantifier, or a comma and a gap, in a row of a display."""

    def without_words(text: re.Match[str]) -> str:
        quantifier = r"\forall " if _BINDING.search(f"{text[1]} ") else ""
        return quantifier + " ".join(text[1].split("$")[1::2])

    beside = _BESIDE.findall(_WORDS.sub(without_words, written(tokens)))
    return {name for name, _ in names.names_in(tokenize(re.sub("[{}]", " ", " ".join(beside))))}


def _condition_cue(lead: Sentence, block: _Block) -> str:
    """What suggests that the display after these words states a condition."""
    words = lead.words if lead.gaps[-1].endswith("and ") else lead.gaps[-1]
    if cue := _CONDITION_FOLLOWS.search(words[-200:]):
        return f"after '{cue[1]}'"
    return f"inside {block.name}" if _ASSUMPTION.match(block.name) else ""


def _qualifier(lead: Sentence, trail: Sentence) -> str:
    """Words before or after a display that may keep it from holding everywhere."""
    found = _QUALIFIED.search(lead.words + trail.words)
    found = found or (None if trail.trails else _RESTRICTING.match(trail.words))
    return found[0].strip(", ") if found else ""


def _description(sentence: Sentence, formulas: Sequence[Sequence[TexToken]], index: int) -> str:
    """The words that say what a formula's names are. In a list of bare names, plurals reach them all."""

    def is_listed(n: int) -> bool:
        bare = all(token.text not in v.LINKS for token in (*formulas[n - 1], *formulas[n]))
        return bare and sentence.gaps[n] in (", ", "and ", ", and ")

    first = last = index
    while first > max(0, index - 5) and is_listed(first):
        first -= 1
    while last + 1 < min(len(formulas), index + 6) and is_listed(last + 1):
        last += 1
    before = _ADJECTIVES.search(sentence.gaps[first][-80:])
    after = _DESCRIPTION.match(sentence.gaps[last + 1])
    found = [(before[0] if before else "", first), (after[0] if after else "", last)]
    return "".join(words for words, at in found if at == index or re.search(r"s $|^are ", words))


class Remarks:
    """It is told each passage and display in turn. `applied` holds the names that it has seen as `f(x)`."""

    def __init__(self, macros: Macros) -> None:
        self._macros, self._work = macros, 0
        self.forget()

    def forget(self) -> None:
        self.applied: set[Name] = set()
        self._blocks, self._remarks = [_Block()], list[Remark]()
        self._unfinished, self._scene = Sentence(), list[Remark]()
        self._statement: tuple[_Block, list[Remark]] | None = None
        self._labelled: dict[str, list[Remark]] = {}

    def read(self, tokens: Sequence[TexToken]) -> None:
        *finished, rest = sentences(tokens)
        for sentence in finished:
            self._finish(self._unfinished.then(sentence))
            self._unfinished = Sentence()
        self._unfinished = self._unfinished.then(rest)

    def add(self, tokens: Sequence[TexToken]) -> None:
        """A displayed condition is a remark for the lines after it."""
        self._remarks.append(_remark(tokens))

    def around(self, display: Display) -> Setting:
        lead, block = self._unfinished, self._blocks[-1]
        before, is_last = self._note(lead), _ends_a_sentence(display)
        trail = Sentence() if is_last else _rest_of_sentence(display.following)
        after = self._remarks_in(trail)
        self._rebind(self._bound_in(trail) | _bound_beside(display.tokens))
        inherited = [] if _GENERAL_FACT.search(lead.gaps[-1][-80:]) else block.hypotheses
        hypotheses = list(after) if trail.trails else []
        if lead.leads_in:
            hypotheses += [*before, *self._scene]
        hypotheses += inherited
        remarks = [*after, *self._asides(display.tokens), *self._remarks[: -MAX_REMARKS - 1 : -1]]
        self._unfinished = Sentence() if is_last else Sentence(gaps=[lead.words[-200:] + _RUNS_ON])
        self._scene, self._statement, block.opening = [], None, False
        if cue := _condition_cue(lead, block):
            return Setting(
                hypotheses[:MAX_REMARKS], remarks, f"{cue} it may be a condition and no claim", True
            )
        words = _qualifier(lead, trail) or block.qualifier
        doubt = f"the prose may restrict it where it says '{words}'" if words else ""
        return Setting(hypotheses[:MAX_REMARKS], remarks, doubt)

    def _finish(self, sentence: Sentence) -> None:
        block, found = self._blocks[-1], self._note(sentence)
        is_statement = bool(_STATEMENT.search(block.name))
        if sentence.sets_the_scene:
            self._scene += found
            if is_statement and block.opening:
                block.hypotheses = [*block.hypotheses, *found][:MAX_REMARKS]
        elif sentence.words or sentence.formulas:
            self._scene = []
            block.opening &= bool(re.match(r"(let|assume|suppose|consider|fix) (?!.*then )", sentence.words))
        if sentence.words:
            self._statement = None
        if is_statement and not block.qualifier:
            block.qualifier = _qualifier(sentence, Sentence())
        if sentence.edge:
            self._scene, block.opening = [], False
            self._cross(sentence.edge)

    def _note(self, sentence: Sentence) -> list[Remark]:
        for kind, label in sentence.labels:
            if kind == "label":
                self._blocks[-1].labels.append(label)
            else:  # A proof that stands apart from its theorem is not about the one just before it.
                self._blocks[-1].hypotheses = []
                self._remarks += self._labelled.pop(label, ())
        self._rebind(self._bound_in(sentence))
        self._remarks += (found := self._remarks_in(sentence))
        return found

    def _bound_in(self, sentence: Sentence) -> set[Name]:
        """The names that words such as `for all` or `let` may give a new range."""
        formulas = map(self._grouped, sentence.formulas) if _BINDING.search(sentence.words) else ()
        return {name for tokens in formulas for name in _remark(tokens).subjects}

    def _rebind(self, bound: set[Name]) -> None:
        """Earlier hypotheses on these names stay only as remarks: a proof often uses a letter again."""
        block = self._blocks[-1]
        block.hypotheses, self._scene = (
            [remark for remark in held if bound.isdisjoint(remark.subjects or remark.names)]
            for held in (block.hypotheses, self._scene)
        )

    def _cross(self, edge: str) -> None:
        """What a theorem or a proof says ends with it."""
        name = environment(edge)
        if not any(kind.search(name) for kind in (_STATEMENT, _PROOF, _ASSUMPTION)):
            return
        statement, self._statement = self._statement, None
        if edge.startswith("\\begin"):
            self._blocks.append(block := _Block(name, len(self._remarks)))
            if statement and _PROOF.search(name):
                block.hypotheses, block.qualifier = list(statement[0].hypotheses), statement[0].qualifier
                self._remarks += statement[1]
        elif len(self._blocks) > 1 and not _ASSUMPTION.match((block := self._blocks.pop()).name):
            said = self._remarks[block.start :][-MAX_REMARKS:]
            del self._remarks[block.start :]
            self._labelled |= dict.fromkeys(block.labels, said)
            self._statement = None if _PROOF.search(name) else (block, said)

    def _asides(self, tokens: Sequence[TexToken]) -> Iterator[Remark]:
        """The remarks in a display's tags and between its rows."""
        stream = Stream(tokens)
        with suppress(Unreadable):  # The display itself is then refused.
            while stream:
                if stream.take().text in ("\\tag", "\\intertext", "\\shortintertext"):
                    stream.accept("*")
                    for sentence in sentences(stream.argument()):
                        yield from self._remarks_in(sentence)

    def _grouped(self, formula: Sequence[TexToken]) -> list[TexToken]:
        """Prose has a budget for its macros of its own, and past that it is read without them."""
        before = self._macros.work
        try:
            tokens = self._macros.expanded(formula) if self._work < MAX_EXPANSION else formula
            return grouped(tokens) if len(tokens) <= MAX_FORMULA else []
        except Unreadable:
            return []
        finally:
            self._work, self._macros.work = self._work + self._macros.work - before, before

    def _remarks_in(self, sentence: Sentence) -> list[Remark]:
        formulas, found = list(map(self._grouped, sentence.formulas)), []
        for index, tokens in enumerate(formulas):
            self.applied |= {
                name
                for name, after in names.names_in(tokens)
                if names.opens_arguments(after) and names.looks_like_arguments(after)
            }
            words = _description(sentence, formulas, index)
            varied = bool(re.search(r"\bfor (all|any|every|each) ", sentence.gaps[index][-40:]))
            if _ARRAY.search(words) and tokens:
                found.append(_remark(tokens, numbers=False))
                continue
            if any(token.text in v.LINKS for token in tokens):
                found.append(_remark(tokens, varied))
            for sort in (sort for pattern, sort in _SORTS.items() if re.search(f" {pattern}", f" {words}")):
                found += (_remark([*member, *grouped(tokenize(sort))], varied) for member in subjects(tokens))
        return found


def _ends_a_sentence(display: Display) -> bool:
    """Many authors leave out the full stop, so a capital letter after it counts too."""
    is_capital = re.fullmatch("[A-Z]", names.at(display.following, 0).text)
    return bool(is_capital) or _UNPRINTED.sub("", written(display.tokens[-60:])).endswith(".")


def _rest_of_sentence(tokens: Sequence[TexToken]) -> Sentence:
    """One that runs on into another display, or past these tokens, gets a last word that no form has."""
    text = [token.text for token in tokens]
    opens = (
        n for n, pair in enumerate(pairwise(text)) if pair[0] in ("\\[", "\\begin") or pair == ("$", "$")
    )
    stop = next(opens, len(tokens))
    first, *others = sentences(tokens[:stop])
    is_cut = not others and (stop < len(tokens) or len(tokens) == MAX_FOLLOWING)
    return first.then(Sentence(gaps=[_RUNS_ON if is_cut else ""]))
