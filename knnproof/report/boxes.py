"""A typeset formula as a tree of boxes, written out as LaTeX or as MathML."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

_NAMES = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
_NAMES += "upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega ell"
#: Letters outside ASCII, by their LaTeX names.
LETTERS = dict(zip(_NAMES.split(), "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩℓ", strict=True))
# `<`, `>` and `|` are spelled out because Markdown gives them meanings of its own.
_SIGNS = (
    "<lt >gt ≤le ≥ge ≠ne ⇒Rightarrow ↦mapsto ·cdot ∞infty ∫int ∑sum ∀forall ∃exists ∣mid |vert {lbrace "
    "}rbrace ⌊lfloor ⌋rfloor ⌈lceil ⌉rceil ∗ast ′prime ∈in 𝔼mathbb{E} ℙmathbb{P} ℤmathbb{Z} 𝟏mathbf{1}"
)
_COMMANDS = {letter: name for name, letter in LETTERS.items()} | {w[0]: w[1:] for w in _SIGNS.split()}
_LATEX = {
    "fraction": r"\frac{%s}{%s}",
    "binomial": r"\binom{%s}{%s}",
    "root": r"\sqrt{%s}",
    "bar": r"\bar{%s}",
    "hat": r"\hat{%s}",
    "sub": "{%s}_{%s}",
    "sup": "{%s}^{%s}",
    "subsup": "{%s}_{%s}^{%s}",
    "limits": "%s_{%s}^{%s}",
}
_MATHML = {
    "fraction": "<mfrac>%s%s</mfrac>",
    "binomial": '<mrow><mo>(</mo><mfrac linethickness="0">%s%s</mfrac><mo>)</mo></mrow>',
    "root": "<msqrt>%s</msqrt>",
    "bar": '<mover accent="true">%s<mo stretchy="false">¯</mo></mover>',
    "hat": '<mover accent="true">%s<mo stretchy="false">ˆ</mo></mover>',
    "sub": "<msub>%s%s</msub>",
    "sup": "<msup>%s%s</msup>",
    "subsup": "<msubsup>%s%s%s</msubsup>",
    "limits": "<munderover>%s%s%s</munderover>",
}
#: A line may break within brackets that are wider than this, in characters. A phone's line holds some 30.
_LONG, _LONG_AND_TALL = 16, 22
#: The halves of a tall bracket that may be broken have nothing to stretch to, so they have a fixed height.
_BRACKET = (
    '<mo stretchy="true" symmetric="true" minsize="2.4em" maxsize="2.4em" lspace="0" rspace="0">%s</mo>'
)


@dataclass(frozen=True)
class Box:
    """A leaf with `text`, or a `row`, a `fence` between the two characters of `text`, or a key of `_LATEX`.

    The leaves are letter (italic), word (upright), phrase (spaced words), number, infix (a line may break
    before it), large (an integral or summation sign), bracket (half of a tall one), mark (any other
    sign) and space.
    """

    kind: str
    text: str = ""
    parts: tuple[Box, ...] = ()

    @property
    def items(self) -> tuple[Box, ...]:
        return self.parts if self.kind == "row" else (self,)

    @property
    def is_tall(self) -> bool:
        has_limits = self.kind == "limits" and bool(self.parts[1].items)
        return self.kind in ("fraction", "binomial") or has_limits or any(part.is_tall for part in self.parts)

    @property
    def width(self) -> int:
        """Roughly, in characters."""
        widths = [part.width for part in self.parts]
        if self.kind in ("fraction", "binomial", "limits"):
            return max(widths)
        return len(self.text) + sum(widths) + (1 if self.kind == "infix" else 0)


SPACE, COMMA = Box("space"), Box("mark", ",")


def built(kind: str, *parts: Box) -> Box:
    return Box(kind, "", parts)


def row(*parts: Box) -> Box:
    items = [item for part in parts for item in part.items]
    return items[0] if len(items) == 1 else built("row", *items)


def fenced(inner: Box, brackets: str = "()") -> Box:
    return Box("fence", brackets, (inner,))


def _spelled(text: str) -> str:
    spellings = {"−": "-", "_": r"\_"} | {sign: f"\\{_COMMANDS[sign]} " for sign in text if sign in _COMMANDS}
    return "".join(spellings.get(sign, "?" if sign in "\\$%&#^~`" else sign) for sign in text)


def latex(box: Box) -> str:
    """For MathJax or KaTeX, without the dollar signs."""
    return re.sub(r"(\\[A-Za-z]+) (?![A-Za-z])", r"\1", _latex(box)).replace("} ", "}")


def _latex(box: Box) -> str:
    kind, parts = box.kind, tuple(map(_latex, box.parts))
    if kind == "row":
        return "".join(parts)
    if kind == "fence":
        opening, closing = map(_spelled, box.text)
        if box.is_tall or box.text == "||":
            return rf"\left{opening}{parts[0]}\right{closing}"
        return opening + parts[0] + closing
    if parts:
        return _LATEX[kind] % parts
    forms = {"word": r"\mathrm{%s}", "phrase": r"\;\text{%s}\;", "space": r"\,%s"}
    return ("%s" if box.text in _COMMANDS else forms.get(kind, "%s")) % _spelled(box.text)


def _mark(text: str) -> str:
    return f'<mo stretchy="false" lspace="0" rspace="{"0.17em" if text in ",:" else 0}">{escape(text)}</mo>'


def _mathml(box: Box) -> str:
    kind, text, parts = box.kind, escape(box.text), tuple(map(_mathml, box.parts))
    if kind == "row":
        return f"<mrow>{''.join(parts)}</mrow>"
    if kind == "fence":
        size = ' lspace="0" rspace="0"' if box.text == "||" else ""
        if not box.is_tall:
            size += ' stretchy="false"'
        return f"<mrow><mo{size}>{text[0]}</mo>{parts[0]}<mo{size}>{text[1]}</mo></mrow>"
    if parts:
        return _MATHML["subsup" if box.parts[0].text == "∫" else kind] % parts
    return {
        "letter": f"<mi>{text}</mi>",
        "word": f'<mi mathvariant="normal">{text}</mi>' if len(text) == 1 else f"<mi>{text}</mi>",
        "phrase": f"<mtext>&#160;{text}&#160;</mtext>",
        "number": f"<mn>{text}</mn>",
        "infix": f'<mo form="infix" stretchy="false">{text}</mo>',
        "large": f"<mo>{text}</mo>",
        "bracket": _BRACKET % text,
        "mark": _mark(box.text),
        "space": '<mspace width="0.17em"></mspace>',
    }[kind]


def _opened(box: Box) -> Iterator[Box]:
    """The items of a row, with those inside long brackets. A short bracket stays on one line."""
    for item in box.items:
        if item.kind == "fence" and item.width > (_LONG_AND_TALL if item.is_tall else _LONG):
            opening, closing = (Box("bracket" if item.is_tall else "mark", sign) for sign in item.text)
            yield from (opening, *_opened(item.parts[0]), closing)
        else:
            yield item


def _may_break(stretch: list[Box], following: Box) -> bool:
    """Before a sign or a phrase, and in a long stretch also between factors or after a comma."""
    if not stretch:
        return False
    if following.kind in ("infix", "phrase"):
        return True
    return stretch[-1] in (SPACE, COMMA) and row(*stretch).width > _LONG


def mathml(box: Box) -> str:
    """There is one `math` element for each stretch that should stay on a line."""
    stretches: list[list[Box]] = [[]]
    for item in _opened(box):
        if _may_break(stretches[-1], item):
            stretches.append([])
        stretches[-1].append(item)
    return "<wbr>".join(_math_element(stretch) for stretch in stretches if stretch)


def _math_element(stretch: list[Box]) -> str:
    # A sign that stood alone in its element would lose the space around it.
    before = "<mrow></mrow>" if stretch[0].kind == "infix" else ""
    # Firefox would break the line between any two children of `math`, so it has only one.
    return f'<math displaystyle="true"><mrow>{before}{"".join(map(_mathml, stretch))}</mrow></math>'
