"""What a result rests on, as statements and formulas in the place of names."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from knnproof.checking.results import Result
from knnproof.derivation import shelves
from knnproof.derivation.document import TRUSTED, Document, Entry, closure, with_used
from knnproof.kernel import terms as t
from knnproof.kernel.questions import stated
from knnproof.kernel.terms import Term
from knnproof.report import wording


@dataclass(frozen=True)
class Ground:
    """A named statement has an `entry`, and a hypothesis without a name a `term`, unless it is in words."""

    text: str
    entry: Entry | None = None
    term: Term | None = None


def files_behind(result: Result) -> list[Document]:
    """A .tex file has no document, and uses the library's prelude."""
    return with_used(result.document) if result.document else shelves.prelude()


def _entries(result: Result) -> dict[tuple[str, str], Entry]:
    """By kind and name. Files may reuse a name, so only those that the conclusions lead to count."""
    files = files_behind(result)
    concluded = {(claim.home, claim.name) for claim in result.conclusions}
    behind = closure(
        *(entry for file in files for entry in file.entries if (file.id, entry.name) in concluded)
    )
    assumed = result.document.assumed if result.document else []
    kinds = {"condition": "hypothesis", "cite": "cited"}
    found = {(kinds[entry.role], entry.name): entry for entry in (*assumed, *behind) if entry.role in kinds}
    trusted = (entry for file in files for entry in file.entries if entry.role in TRUSTED)
    return found | {("trusted", entry.name): entry for entry in trusted}


def _terms(result: Result) -> Iterator[tuple[str, Term]]:
    for claim in result.conclusions:
        if claim.verdict is not None:
            question = claim.verdict.question
            yield from ((str(fact), fact) for fact in stated(question.facts))
            for variable in t.all_of(question.claim, question.condition, *question.facts).free:
                if variable.op == "int":
                    yield f"integer {variable}", Term("integer", (variable,))


def grounds(result: Result) -> dict[str, list[Ground]]:
    """By the kinds of `wording.GROUNDS`."""
    entries, terms = _entries(result), dict(_terms(result))
    return {
        kind: [
            Ground(text, entries.get((kind, text)), terms.get(text)) for text in wording.grounds(result, kind)
        ]
        for kind in wording.GROUNDS
    }
