"""One plain spelling for each name, and a refusal where two different letters would get the same."""

from __future__ import annotations

import re
import unicodedata

SUBSCRIPTS = "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓᵦᵧᵨᵩᵪ"
_SUBSCRIPT_START = re.compile(f"(?<![_{SUBSCRIPTS}])(?=[{SUBSCRIPTS}])")
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (?:FINAL )?(\w+)$")
#: Forms that pasting gives a letter, and that nobody uses to tell two variables apart.
_SAME_LETTER = (
    "MATHEMATICAL ITALIC SMALL",
    "MATHEMATICAL ITALIC CAPITAL",
    "FULLWIDTH",
    "PLANCK CONSTANT",
    "MICRO",
)
_LOOK_ALIKES = str.maketrans("аеорсухАВЕКМНОРСТХ", "aeopcyxABEKMHOPCTX")  # Cyrillic


def plain_name(name: str) -> str:
    """A name with Greek letters and subscripts spelled out: `α₁` is `alpha_1`."""
    if name.isascii():
        return name
    letters = []
    for letter in unicodedata.normalize("NFKC", _SUBSCRIPT_START.sub("_", name)):
        if greek := _GREEK.match(unicodedata.name(letter, "")):
            letter = greek[2].lower().replace("lamda", "lambda")
            letter = letter.capitalize() if greek[1] == "CAPITAL" else letter
        letters.append(letter)
    return "".join(letters)


def _letters(typed: str) -> str:
    return "".join(
        unicodedata.normalize("NFKC", letter)
        if letter in SUBSCRIPTS or unicodedata.name(letter, "").startswith(_SAME_LETTER)
        else letter
        for letter in _SUBSCRIPT_START.sub("_", typed)
    )


def _is_greek(typed: str) -> bool:
    return all(c.isascii() or unicodedata.name(c, "").startswith("GREEK") for c in typed)


def note(typed: str, seen: dict[str, set[str]]) -> str | None:
    """Record how a name was typed. Returns an earlier spelling that may be meant as another variable, or as
    the same: `l` beside `ℓ`, or `ε` beside `ϵ`. A Greek letter and its name in full are always the same."""
    letters = typed if typed.isascii() else _letters(typed)
    others = seen.setdefault(plain_name(typed).translate(_LOOK_ALIKES), set())
    for other in others - {letters}:
        if not ((other.isascii() or letters.isascii()) and _is_greek(other + letters)):
            return other
    others.add(letters)
    return None
