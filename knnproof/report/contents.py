"""The parts of a page, and the anchor of each thing in it that can be linked to."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from knnproof.checking.results import Claim, Report, Result, Step
from knnproof.derivation.document import Entry
from knnproof.kernel.terms import Term
from knnproof.report import overview
from knnproof.report.appendix import Stated, appendix
from knnproof.report.articles import Article
from knnproof.report.findings import Finding
from knnproof.report.glossary import Gloss
from knnproof.report.outline import Chain, Outline, Row
from knnproof.report.phrasing import Formula


@dataclass(frozen=True)
class Exhibit:
    """A claim, or one of its steps with both sides, to be shown away from its chain."""

    article: Article
    chain: Chain
    row: Row | None = None

    @property
    def _conditions(self) -> list[Entry]:
        return [] if self.row else self.chain.conditions

    @property
    def placed(self) -> list[Entry]:
        """The named hypotheses of a claim that a reader knows by their place in the paper."""
        return [entry for entry in self._conditions if entry.annotation.at]

    @property
    def spelled_out(self) -> list[tuple[Entry, Formula]]:
        """The others, whose names say nothing outside their file."""
        unplaced = (entry for entry in self._conditions if not entry.annotation.at)
        return [(entry, formula) for entry in unplaced if (formula := self.article.statement(entry))]

    @property
    def terms(self) -> list[Term]:
        """What its formulas are made of."""
        if self.row:
            return [*self.row.terms, self.chain.given]
        parts: list[Row | Formula] = [*self.chain.rows, *(formula for _, formula in self.spelled_out)]
        return [*self.chain.terms, *(term for part in parts for term in part.terms)]


class Contents:
    def __init__(self, report: Report) -> None:
        self.papers = overview.papers(report)
        self.faults = overview.faults(report)
        self.articles = [Article(result) for paper in self.papers for result in paper.results]
        self.appendix = appendix(self.articles)
        self._articles = {id(article.result): article for article in self.articles}
        self._findings = [finding for paper in self.papers for finding in paper.findings]
        self._anchors = dict(self._named())

    def _named(self) -> Iterator[tuple[int | str, str]]:
        """Statements go by their ids, and all else by identity."""
        for number, article in enumerate(self.articles, 1):
            yield from ((id(thing), f"r{number}") for thing in (article.result, article.outline))
            yield from ((entry.id, f"r{number}-claim-{entry.name}") for entry in article.outline.entries)
            yield from ((id(claim), f"r{number}-claim-{claim.name}") for claim in article.result.claims)
            yield from ((id(step), f"r{number}-{step.claim}-{step.line}") for step in article.result.steps)
        for number, paper in enumerate(self.papers, 1):
            yield from ((id(each), f"p{number}-{each.kind}-{each.number}") for each in paper.findings)
        for number, excerpt in enumerate(self.appendix, 1):
            entries = (part.entry for part in excerpt.parts if isinstance(part, Stated))
            yield from ((entry.id, f"s{number}-{entry.name}") for entry in entries)

    def anchor(self, thing: Result | Outline | Claim | Step | Finding | Entry) -> str:
        return self._anchors[thing.id if isinstance(thing, Entry) else id(thing)]

    def article(self, result: Result) -> Article:
        return self._articles[id(result)]

    def exhibit(self, result: Result, claim: Claim, step: Step | None = None) -> Exhibit:
        article = self.article(result)
        chain = article.outline.chain(claim)
        return Exhibit(article, chain, chain.row(step) if step else None)

    def judged(self, finding: Finding) -> list[Exhibit]:
        """What the verdict of a finding is about."""
        if finding.printed:
            return [self.exhibit(finding.result, finding.claim, finding.printed)]
        return [self.exhibit(finding.result, claim) for claim in finding.claims]

    def repairs(self, finding: Finding) -> list[Exhibit]:
        return [self.exhibit(finding.result, claim, finding.mended) for claim in finding.repairs]

    def glossary(self, finding: Finding) -> list[Gloss]:
        """Of its formulas, its repairs and its counterexamples."""
        article = self.article(finding.result)
        terms = [term for each in (*self.judged(finding), *self.repairs(finding)) for term in each.terms]
        models = filter(None, map(article.counter_model, finding.refuted))
        names = [name for step in finding.refuted for name in step.verdict.witness or ()]
        return article.glossary(terms, [*names, *(name for model in models for name in model.names)])

    def finding(self, thing: Claim | Step) -> Finding | None:
        """The one that a claim or a printed line establishes."""
        for finding in self._findings:
            if any(thing is own for own in ((finding.printed,) if finding.printed else finding.claims)):
                return finding
        return None

    @property
    def cited(self) -> list[Exhibit]:
        """What is taken from elsewhere or is no mathematics, and the claims that follow from a citation.

        A .tex file lists its definitions as informal, and they are left out.
        """
        return [
            Exhibit(article, chain)
            for article in self.articles
            for chain in article.outline.chains
            if article.result.document and chain.claim.status in ("cited", "informal")
        ]
