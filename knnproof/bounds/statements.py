"""The checked term of a shipped result, for whatever evaluates, plots or tests a bound."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from knnproof.checking.cache import DiskCache
from knnproof.checking.documents import check_claims
from knnproof.checking.results import Claim
from knnproof.derivation.document import Document, Entry
from knnproof.derivation.linking import linked
from knnproof.derivation.loading import AUDITED, SHIPPED, Loader, shipped, shipped_id
from knnproof.errors import InputError, suggestion
from knnproof.kernel import terms as t
from knnproof.kernel.questions import is_about_numbers
from knnproof.kernel.terms import Term
from knnproof.locking import exclusively


@dataclass(frozen=True)
class CheckedStatement:
    """`left <= right` (or another `relation`) wherever the `conditions` on its parameters hold.

    `hypotheses` names the conditions that the proof uses. `cited` names the steps of the proof that no
    machine has checked; it is proved only if there are none. A bound on the L2 error holds the model's
    means, such as that of 1 - D^2, in `right` as terms whose op is `mean`.
    """

    id: str
    left: Term
    relation: str
    right: Term
    conditions: tuple[Term, ...]
    hypotheses: tuple[str, ...]
    cited: tuple[str, ...] = ()


_loader = cache(Loader)
_CHECKED: dict[Entry, Claim] = {}


@exclusively()
def shipped_document(id: str) -> Document:
    """A shipped file, read once in a process and not yet checked."""
    ids = [shipped_id(path) for path in shipped(*AUDITED)]
    if id not in ids:
        raise InputError(f"there is no result {id}{suggestion(id, ids)}")
    return _loader().load(SHIPPED / f"{id}.md")


@exclusively()
def checked_statements(ids: Sequence[str], claim: str | None = None) -> list[CheckedStatement]:
    """Check each file's first `result`, or the claim named, with all that they rest on.

    Each must come out proved or cited. The certificates of an earlier run are judged again where there are
    any, and the rest are sought in one batch, so that the cores share the work.
    """
    wanted = [(document, _entry(document, claim)) for document in map(shipped_document, ids)]
    if new := [(document, entry) for document, entry in wanted if entry not in _CHECKED]:
        known = DiskCache()
        _CHECKED.update(zip((entry for _, entry in new), check_claims(new, known), strict=True))
        known.save()
    return [_statement(document, entry, _CHECKED[entry]) for document, entry in wanted]


def proved_statement(id: str, claim: str | None = None) -> CheckedStatement:
    """As `checked_statements`, for one statement, which may rest on nothing that is cited."""
    [statement] = checked_statements([id], claim)
    if statement.cited:
        raise InputError(f"{id} is cited, so it gives no proved bound")
    return statement


def _entry(document: Document, claim: str | None) -> Entry:
    entry = document.visible.get(claim) if claim else next(iter(document.results), None)
    if entry is None or entry.role != "claim" or entry.body.op not in t.RELATIONS:
        raise InputError(f"{document.id} states no bound" + (f" named {claim}" if claim else ""))
    if entry not in (*document.entries, *document.results):
        raise InputError(f"{document.id} takes {entry.name} from another file")
    return entry


def _statement(document: Document, entry: Entry, checked: Claim) -> CheckedStatement:
    if checked.status not in ("proved", "cited"):
        raise InputError(f"{document.id} is {checked.status}, so it gives no bound")
    cited = sorted(text for kind, text in checked.supports if kind == "cited")
    # What a cited step needs is not on record, so it counts as needing all that its file assumes.
    used = [c for c in document.assumed if cited or ("hypothesis", c.name) in checked.supports]
    plain = [fact for fact in (*entry.standing, *t.conjuncts(entry.condition)) if is_about_numbers(fact)]
    left, right = entry.body.args
    # A hypothesis that the file itself states ties the right side to more parameters than it shows.
    about = t.all_of(t.rel(right, "==", 0), *(c.body for c in used if c in document.entries))
    conditions, names = tuple(linked(plain, about.free)), tuple(c.name for c in used)
    return CheckedStatement(document.id, left, entry.body.op, right, conditions, names, tuple(cited))
