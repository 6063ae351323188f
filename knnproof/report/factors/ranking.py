"""A result's concluding inequalities, each with its largest losses in words. Pages and plots share this."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache
from math import floor, log10, prod

from knnproof.checking.results import Claim
from knnproof.derivation.document import Document, Entry, closure, with_used
from knnproof.derivation.loading import INEQUALITIES, shipped_id
from knnproof.kernel import terms as t
from knnproof.kernel.judge import Theorem
from knnproof.kernel.questions import is_about_numbers
from knnproof.locking import exclusively
from knnproof.report.boxes import Box, row
from knnproof.report.factors.extent import extent
from knnproof.report.factors.losses import ORDERS, Loss
from knnproof.report.factors.measuring import Measurement, Unmeasured, measure
from knnproof.report.factors.places import Claims, links_of
from knnproof.report.notation import Notation
from knnproof.report.outline import Chain, Outline
from knnproof.report.typesetting import Typesetter, sign
from knnproof.search.hunt.stock_models import stock_models

MAX_RANKINGS, MAX_LISTED = 3, 6


@dataclass(frozen=True)
class Factor:
    """A step, and the factor by which it moves the whole bound. `file` is the id of the result that has it.

    Its `name` is its place in the paper, or that of the nearest step that uses it, or else its line.
    `remarks` are sentences on what the factor covers.
    """

    size: float
    name: str
    file: str
    claim: str
    line: int
    formula: Box
    arguments: Box | None
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class Ranking:
    """The sizes of the `factors` and the `remainder`, which is that of so many `others`, multiply to `total`.

    `account` gives the `case` and the total in sentences, or says why there is no total.
    """

    chain: Chain
    account: str
    case: str = ""
    total: float | None = None
    factors: tuple[Factor, ...] = ()
    others: int = 0
    remainder: float = 1

    @property
    def others_name(self) -> str:
        return "1 other step" if self.others == 1 else f"{self.others} other steps"


def times(factor: float) -> str:
    """Three digits, or more if it takes more to tell it from 1."""
    digits = 2 - floor(log10(factor - 1)) if 1 < factor < 1.01 else 4 if 999 < factor < 9999 else 3
    return f"×{factor:.{digits}g}"


@exclusively()
def rankings(outline: Outline) -> list[Ranking]:
    """A .tex file has none, since each of its lines stands alone."""
    document = outline.result.document
    return list(_Ranker(document).rankings(outline)) if document else []


def _theorem(claim: Claim) -> Theorem | None:
    ruling = claim.verdict.ruling if claim.verdict is not None else None
    return ruling if isinstance(ruling, Theorem) else None


def _why_not(theorem: Theorem, outcome: Unmeasured) -> str:
    if outcome.evaluated:
        return "a side is 0 or negative in each case that was evaluated, so the sides have no ratio"
    if any(not isinstance(p, t.Term) or p.op == "source" for p in theorem.question.parameters):
        return "the claim is about any function or random term, and no one of them is chosen"
    if outcome.found:
        return "the sides could not be evaluated in any of the cases that were tried"
    return (
        "none of the few small cases that were tried could be shown to meet the hypotheses. "
        "That says nothing against the claim, and a model in the file can supply a case"
    )


def _account(found: Measurement, case: str) -> str:
    left, right = found.sides
    sides = f"{case[0].upper()}{case[1:]}, the left side is {left:.4g} and the right side {right:.4g}"
    if not found.losses:
        return f"{sides}. The bound is attained there, so no step loses anything."
    if found.tried == 1:
        choice = "No other case was measured."
    elif found.tightest < found.total:
        choice = (
            f"The tightest of the {found.tried} cases measured has {times(found.tightest)}, "
            "but fewer of the steps could be evaluated there."
        )
    else:
        choice = f"This is the tightest of the {found.tried} cases measured."
    return f"{sides}: a loss of {times(found.total)} in all. {choice}"


def _vacuity(claim: t.Term, found: Measurement) -> str:
    """A warning, if the bound lies beyond all values that the left side could have."""
    left, bound = claim.args[0], found.sides[1]
    if is_about_numbers(left) or not found.losses:
        return ""
    low, high = extent(left)
    if low <= bound <= high:
        return ""
    limit = f"above {high:.4g}" if bound > high else f"below {low:.4g}"
    return (
        f"The left side is never {limit}, so in this case the bound says nothing. A large factor may only "
        "reflect that, and vanish where the bound is of use."
    )


class _Ranker:
    def __init__(self, document: Document) -> None:
        self.document, self.notation = document, cache(Notation)
        # Hoeffding's and the other inequalities that every file may name count as one step each.
        files = [d for d in with_used(document) if d is document or d.id != shipped_id(INEQUALITIES)]
        self.claims = {e.id: (d, e) for d in files for e in d.entries if e.role == "claim"}

    def rankings(self, outline: Outline) -> Iterator[Ranking]:
        models = [*self.document.models.values(), *stock_models(self.document)]
        entries = {(e.name, e.place.line): e for _, e in self.claims.values()}
        proved = {
            entry: (chain, theorem)
            for chain in outline.chains
            if (entry := entries.get((chain.claim.name, chain.claim.line)))
            and (theorem := _theorem(chain.claim))
        }
        claims = Claims(
            {id: entry for id, (_, entry) in self.claims.items()},
            {entry.id: theorem for entry, (_, theorem) in proved.items()},
        )
        for entry in self._concluding(proved):
            chain, theorem = proved[entry]
            points = [step.evidence.point for step in chain.claim.steps]
            found = measure(entry.id, theorem, models, points, claims)
            if isinstance(found, Unmeasured):
                yield Ranking(chain, f"No factors are given: {_why_not(theorem, found)}.")
            else:
                yield self._ranking(chain, theorem, found)

    def _concluding(self, proved: Collection[Entry]) -> list[Entry]:
        """The first bound on each quantity that `result` names. Without a `result`, the last claims that no
        other uses. Only those with several inequalities behind them have anything to rank."""
        found: dict[t.Term, Entry] = {}
        used: set[Entry] = set()
        for entry in self.document.results or reversed(self.document.entries):
            if (
                entry in proved
                and entry.body.op in ORDERS
                and entry not in used
                and len(found) < MAX_RANKINGS
            ):
                behind = [other for other in closure(entry) if other.id in self.claims]
                if sum(line.goal.op in ORDERS for other in behind for line in links_of(other)) > 1:
                    found.setdefault(entry.body.args[0], entry)
                    used.update(behind)
        return [entry for entry in proved if entry in found.values()]

    def _ranking(self, chain: Chain, theorem: Theorem, found: Measurement) -> Ranking:
        question, model = theorem.question, found.case.world.model.name
        values = ", ".join(found.case.described([question.claim, question.condition, *question.links]))
        if model:
            case = f"in the model {model} ({values})" if values else f"in the model {model}"
        else:
            case = f"at {values}" if values else "as it stands"
        ranked = sorted(found.losses, key=lambda loss: -loss.factor)
        listed, others = ranked[:MAX_LISTED], ranked[MAX_LISTED:]
        met = Counter((loss.claim, loss.links) for loss in listed)
        factors = tuple(
            self._factor(loss, question.claim.op, met[loss.claim, loss.links] > 1) for loss in listed
        )
        remainder = prod(loss.factor for loss in others)
        account = f"{_account(found, case)} {_vacuity(question.claim, found)}".rstrip()
        return Ranking(chain, account, case, found.total, factors, len(others), remainder)

    def _factor(self, loss: Loss, relation: str, is_repeated: bool) -> Factor:
        home, entry = self.claims[loss.claim]
        typeset = Typesetter([*home.standing, *t.conjuncts(entry.condition)])
        pairs = [row(typeset(p), sign("=="), typeset(v)) for p, v in loss.arguments if str(p) != str(v)]
        arguments = [box for pair in pairs for box in (Box("phrase", "and"), pair)][1:]
        before, after = sorted(loss.values, reverse=relation[0] == ">")
        place, line = self._place(loss.claim, loss.links), self._line(loss.claim, loss.links)
        remarks = [f"It takes the bound from {before:.4g} to {after:.4g}.", *self._remarks(loss)]
        route = [(name, range(n, n + 1)) for name, n in loss.route]
        if not place and (around := [found for at in route if (found := self._place(*at))]):
            place = f"a step used for {around[-1]}"
        if route and (is_repeated or not place):
            remarks.append(f"Reached from {self._route(route, in_full=is_repeated)}.")
        if place:
            remarks.append(f"In the derivation it is {line}.")
        return Factor(
            loss.factor,
            place or line,
            home.id,
            entry.name,
            links_of(entry)[loss.links[0]].place.line or 0,
            self._formula(home, entry, loss.links, typeset),
            row(Box("phrase", "with"), *arguments) if arguments else None,
            tuple(remarks),
        )

    def _route(self, route: list[tuple[str, range]], in_full: bool) -> str:
        """Its middle is needed only to tell apart two uses of one step."""
        stops = [self._line(*at) for at in route]
        if len(stops) > 3 and not in_full:
            stops[1:-1] = ["…"]
        return " → ".join(stops)

    def _place(self, claim: str, links: range) -> str:
        """Where these links stand in the paper that the result is about."""
        home, entry = self.claims[claim]
        places = {links_of(entry)[n].annotation.at or entry.annotation.at for n in links}
        if home.publication != self.document.publication:
            return ""
        place = places.pop() if len(places) == 1 else entry.annotation.at
        return f"{place}, by another argument" if place and entry.annotation.replaces else place

    def _line(self, claim: str, links: range) -> str:
        home, entry = self.claims[claim]
        first, last = (links_of(entry)[n].place.line for n in (links[0], links[-1]))
        name = f"{entry.name}, line {first}" if first == last else f"{entry.name}, lines {first} to {last}"
        return name if home is self.document else f"{name} of {home.id}"

    def _formula(self, home: Document, entry: Entry, links: range, typeset: Typesetter) -> Box:
        """The links in their file's own names."""
        wording = self.notation(home).wording(entry)
        own = [link for link, line in zip(wording.links, entry.lines, strict=True) if not line.printed]
        start = own[links[0] - 1].right if links[0] else wording.start
        boxes = [typeset(start)] if start else []
        for link in (own[n] for n in links):
            boxes += [sign(link.relation), typeset(link.right)] if link.relation else [typeset(link.right)]
            boxes += [Box("phrase", "with constant"), typeset(link.constant)] if link.constant else []
        return row(*boxes)

    def _remarks(self, loss: Loss) -> Iterator[str]:
        lines = [links_of(self.claims[loss.claim][1])[n] for n in loss.links]
        hints = [hint.entry for line in lines for hint in line.hints]
        if named := list(dict.fromkeys(hint.name for hint in hints if hint.id not in self.claims)):
            yield f"By {', '.join(named)}."
        if len(lines) > 1:
            yield "These steps could not be evaluated apart."
        if loss.rest:
            yield "This is what the step loses beyond the earlier claims that it applies."
        if loss.unopened:
            names = ", ".join(self.claims[name][1].name for name in loss.unopened)
            yield f"Whatever {names} may lose here is counted in this factor."
