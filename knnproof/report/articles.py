"""All that the page shows of one file, ready to be laid out."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from knnproof.checking.results import Result, Step
from knnproof.derivation.document import Declared, Entry
from knnproof.kernel.terms import Term
from knnproof.report import tally
from knnproof.report.boxes import Box
from knnproof.report.factors.ranking import rankings
from knnproof.report.glossary import Gloss, Glossary, without_tables
from knnproof.report.grounds import Ground, grounds
from knnproof.report.model_boxes import TypesetModel, typeset_model
from knnproof.report.outline import Code, Part, Prose, outline
from knnproof.report.phrasing import Formula, Phrasing
from knnproof.report.typesetting import Typesetter
from knnproof.search.hunt.stock_models import stock_models

#: Statements that only tie files together. What they say is shown in other ways.
_BOOKKEEPING = ("use", "result", "examples")


@dataclass(frozen=True)
class Premise:
    """A hypothesis or a citation. Without a `formula` it is in words."""

    name: str
    place: str
    formula: Box | None
    words: str = ""


class Article:
    def __init__(self, result: Result) -> None:
        self.result, self.outline, self.standing = result, outline(result), tally.standing(result)
        self.rankings = rankings(self.outline)
        document = result.document
        self._phrasing = Phrasing(document) if document else None
        self._glossary = Glossary(self._phrasing) if self._phrasing else None
        stock = {model.name: model for model in stock_models(document)} if document else {}
        self._models = stock | (document.models if document else {})
        self._terms = list(self.outline.terms)
        found = grounds(result)
        self.hypotheses = list(map(self._premise, found["hypothesis"]))
        self.citations = list(map(self._premise, found["cited"]))
        self.trusted = found["trusted"]
        self.symbols = self.glossary(self._terms)
        self.parts = [shown for part in self.outline.parts for shown in self._shown(part)]

    def _premise(self, ground: Ground) -> Premise:
        entry = ground.entry
        if entry and self._phrasing:
            if entry.body.op == "true":
                return Premise(entry.name, entry.annotation.at, None, entry.text)
            statement = self._phrasing.of(entry).statement
            self._terms += statement.terms
            return Premise(entry.name, entry.annotation.at, statement.box)
        if ground.term is None:
            return Premise("", "", None, ground.text)
        self._terms.append(ground.term)
        return Premise("", "", (self._phrasing.typeset if self._phrasing else Typesetter())(ground.term))

    def _is_plain(self, statement: Declared) -> bool:
        """Whether it is shown as it was typed. Named conditions are typeset at the top."""
        if statement.keyword == "assume":
            named = {each.label for each in self.outline.hypotheses}
            return not named.issuperset(re.findall(r"[^\s,]+", statement.text)[1:])
        return statement.keyword not in (*_BOOKKEEPING, "model")

    def _shown(self, part: Part) -> Iterator[Part | TypesetModel]:
        if isinstance(part, Prose):
            yield Prose(without_tables(part.markdown, self.symbols))
            return
        if not isinstance(part, Code):
            yield part
            return
        plain = tuple(filter(self._is_plain, part.statements))
        if plain:
            yield Code(plain)
        for statement in (each for each in part.statements if each.keyword == "model"):
            name = re.match(r"\s*\w+\s+(\w+)", statement.text)
            yield self.model(name[1] if name else "") or Code((statement,))

    def statement(self, entry: Entry) -> Formula | None:
        return self._phrasing.of(entry).statement if self._phrasing else None

    def glossary(self, terms: Sequence[Term], names: Sequence[str] = ()) -> list[Gloss]:
        return self._glossary.of(terms, names) if self._glossary else []

    def model(self, name: str) -> TypesetModel | None:
        document = self.result.document
        return typeset_model(self._models[name], document) if document and name in self._models else None

    def counter_model(self, step: Step) -> TypesetModel | None:
        """The one in the step's own certificate."""
        certificate, document = step.verdict.certificate, self.result.document
        if certificate is None or certificate.model is None or document is None:
            return None
        return typeset_model(certificate.model, document)

    @property
    def cases(self) -> list[TypesetModel]:
        """The models in which its hypotheses were seen to hold, or its losses were measured."""
        named = [name for each in self.rankings for name in re.findall(r"model (\w+)", each.case)]
        return list(filter(None, map(self.model, dict.fromkeys([self.result.model, *named]))))

    @property
    def named(self) -> Iterator[Entry]:
        """The statements that it names without stating them there."""
        rows = (row for chain in self.outline.chains for row in chain.all_rows)
        yield from (entry for row in rows for entry in row.hints)
        yield from (entry for chain in self.outline.chains for entry in chain.conditions)
        yield from (ground.entry for ground in self.trusted if ground.entry)
        models = [*self.cases, *self.parts, *map(self.counter_model, self.result.steps)]
        yield from (entry for model in models if isinstance(model, TypesetModel) for entry in model.meets)
