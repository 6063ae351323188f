"""The proved term of a shipped result, for whatever evaluates, plots or tests a bound."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from knnproof.checking.documents import AUDITED, check_documents
from knnproof.checking.lines import Checked
from knnproof.checking.loading import SHIPPED, Loader, shipped
from knnproof.errors import InputError
from knnproof.language import terms as t
from knnproof.language.document import Line
from knnproof.language.parser import suggestion
from knnproof.language.terms import Term
from knnproof.search import shapes


@dataclass(frozen=True)
class ProvedStatement:
    """`left <= right` (or another `relation`) wherever the `conditions` on its parameters hold.

    `hypotheses` names the conditions of `knn-rates/setting.md` that the proof uses. `right` is about numbers
    alone, except that a bound on the L2 error holds the model's mean of 1 - D^2 as a term whose op is `mean`.
    """

    id: str
    left: Term
    relation: str
    right: Term
    conditions: tuple[Term, ...]
    hypotheses: tuple[str, ...]


_loader = cache(Loader)
_CHECKED: dict[Line, Checked] = {}


@cache
def proved_statement(id: str, claim: str | None = None) -> ProvedStatement:
    """Check a shipped file's first `result`, or the claim named, with all that it rests on."""
    ids = [path.relative_to(SHIPPED).with_suffix("").as_posix() for path in shipped(*AUDITED)]
    if id not in ids:
        raise InputError(f"there is no result {id}{suggestion(id, ids)}")
    document = _loader().load(SHIPPED / f"{id}.md")
    entry = document.visible.get(claim) if claim else next(iter(document.results), None)
    if entry is None or entry.role != "claim" or entry.body.op not in t.RELATIONS:
        raise InputError(f"{id} states no bound" + (f" named {claim}" if claim else ""))
    [checked] = check_documents([document], only=[entry], evidence=False, checked=_CHECKED).results[0].claims
    if checked.status != "proved":
        raise InputError(f"{id} is {checked.status}, so it gives no bound")
    plain = [fact for fact in (*entry.standing, *t.conjuncts(entry.condition)) if shapes.is_scalar(fact)]
    names = [c.name for c in document.assumed if f"hypothesis: {c.name}" in checked.rests_on]
    left, right = entry.body.args
    return ProvedStatement(id, left, entry.body.op, right, tuple(shapes.linked(plain, right)), tuple(names))
