"""The checked term of a shipped result, for whatever evaluates, plots or tests a bound."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from knnproof.checking import records
from knnproof.derivation.document import Document, Entry, Line
from knnproof.derivation.loading import AUDITED, SHIPPED, Loader, shipped
from knnproof.errors import InputError, suggestion
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes

if TYPE_CHECKING:
    from knnproof.checking.lines import Checked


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
_LINES: dict[Line, Checked] = {}
_FOUND: dict[Entry, records.Record] = {}


def shipped_document(id: str) -> Document:
    """A shipped file, read once in a process and not yet checked."""
    ids = [path.relative_to(SHIPPED).with_suffix("").as_posix() for path in shipped(*AUDITED)]
    if id not in ids:
        raise InputError(f"there is no result {id}{suggestion(id, ids)}")
    return _loader().load(SHIPPED / f"{id}.md")


def checked_statements(ids: Sequence[str], claim: str | None = None) -> list[CheckedStatement]:
    """Check each file's first `result`, or the claim named, with all that they rest on.

    Each must come out proved or cited. Those that are not on record are checked in one batch, so that the
    cores share the work.
    """
    wanted = [(document, _entry(document, claim)) for document in map(shipped_document, ids)]
    for _, entry in wanted:
        if entry not in _FOUND and (record := records.recall(entry.id)):
            _FOUND[entry] = record
    if new := {document: entry for document, entry in wanted if entry not in _FOUND}:
        from knnproof.checking.documents import check_documents

        report = check_documents(list(new), only=list(new.values()), evidence=False, checked=_LINES)
        for entry, result in zip(new.values(), report.results, strict=True):
            checked = next(found for found in result.claims if found.name == entry.name)
            _FOUND[entry] = records.Record(checked.status, list(checked.rests_on))
            if checked.as_expected:
                records.keep(entry.id, _FOUND[entry])
    return [_statement(document, entry, _FOUND[entry]) for document, entry in wanted]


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


def _statement(document: Document, entry: Entry, checked: records.Record) -> CheckedStatement:
    if checked.status not in ("proved", "cited"):
        raise InputError(f"{document.id} is {checked.status}, so it gives no bound")
    cited = [item.removeprefix("cited: ") for item in checked.rests_on if item.startswith("cited: ")]
    # What a cited step needs is not on record, so it counts as needing all that its file assumes.
    used = [c for c in document.assumed if cited or f"hypothesis: {c.name}" in checked.rests_on]
    plain = [fact for fact in (*entry.standing, *t.conjuncts(entry.condition)) if shapes.is_scalar(fact)]
    left, right = entry.body.args
    # A hypothesis that the file itself states ties the right side to more parameters than it shows.
    about = t.all_of(t.rel(right, "==", 0), *(c.body for c in used if c in document.entries))
    conditions, names = tuple(shapes.linked(plain, about)), tuple(c.name for c in used)
    return CheckedStatement(document.id, left, entry.body.op, right, conditions, names, tuple(cited))
