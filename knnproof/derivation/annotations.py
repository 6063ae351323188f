"""What a file says of the paper that it is about. None of it bears on a verdict."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

from knnproof.derivation.blocks import Segment, Written

#: The kinds of finding, each with what may announce one.
KINDS = {"slip": ("printed", "refute"), "false": ("refute",), "limit": ("refute", "claim")}
_ALLOWED = KINDS | {
    "says": ("refute", "claim"),
    "repair": ("refute",),
    "shares": ("refute", "claim"),
    "replaces": ("claim",),
}
_SPOKEN = {"printed": "a printed line", "refute": "a refute", "claim": "a claim"}
_PUBLICATION = re.compile(r"[\"“](?P<title>.*\S.*)[\"”](?: by (?P<authors>.+))?")


@dataclass(frozen=True)
class Publication:
    title: str
    authors: str = ""


@dataclass(frozen=True)
class Annotation:
    """`at` is a place in the paper. A finding has a `kind`, and `words` for the statement that is judged.

    `says` is what the paper has in the place of the words of a limit. `repairs` and `shares` name claims, and
    `replaces` describes a step of the paper that a claim stands in for.
    """

    at: str = ""
    kind: str = ""
    words: str = ""
    says: str = ""
    repairs: tuple[str, ...] = ()
    shares: tuple[str, ...] = ()
    replaces: str = ""


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in text.split(",")) if text else ()


def annotation(at: str, rows: Iterable[Segment], role: str) -> Annotation:
    """From the labelled rows under a claim, a refute or a printed line."""
    given: dict[str, Segment] = {}
    for row in rows:
        if role not in _ALLOWED[row.label]:
            allowed = " or ".join(_SPOKEN[other] for other in _ALLOWED[row.label])
            raise row.place.error(f"`{row.label}:` belongs under {allowed}, and this is {_SPOKEN[role]}")
        if row.label in given:
            raise row.place.error(f"`{row.label}:` is given twice")
        if row.label in KINDS and not given.keys().isdisjoint(KINDS):
            raise row.place.error("a finding is of one kind: slip, false or limit")
        if not row.words:
            raise row.place.error(f"nothing follows `{row.label}:`")
        given[row.label] = row
    kind = next((label for label in given if label in KINDS), "")
    if "says" in given and kind != "limit":
        raise given["says"].place.error(
            "`says:` goes with `limit:`; a slip or false statement is the paper's own"
        )
    if "repair" in given and not kind:
        raise given["repair"].place.error("`repair:` goes with `slip:`, `false:` or `limit:`")
    if "shares" in given and role == "refute" and (kind or len(_names(given["shares"].words)) > 1):
        raise given["shares"].place.error("a refute belongs to one finding: its own, or one that it shares")
    words = {label: row.words for label, row in given.items()}
    return Annotation(
        at,
        "slip" if role == "printed" else kind,
        words.get(kind, ""),
        words.get("says", ""),
        _names(words.get("repair", "")),
        _names(words.get("shares", "")),
        words.get("replaces", ""),
    )


def publication(written: Written) -> Publication | str:
    """What a `paper` statement gives, or the name of the file that gives it."""
    text = " ".join(written.joined(written.rows).split())
    if text.startswith("as in "):
        return text.removeprefix("as in ")
    if found := _PUBLICATION.fullmatch(text):
        return Publication(found["title"].strip(), found["authors"] or "")
    raise written.head.place.error('write `paper "TITLE" by AUTHORS`, or `paper as in FILE`')
