"""Small plots of counterexamples, bounds and losses. None of them relies on colour."""

from __future__ import annotations

import io
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import isfinite, log
from textwrap import fill, shorten
from typing import TYPE_CHECKING, Any

from knnproof.checking.results import Claim, Result, Step
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.locking import exclusively
from knnproof.report import samples
from knnproof.report.factors.ranking import Ranking, rankings, times
from knnproof.report.outline import Outline
from knnproof.report.samples import Graph, Point, Sides

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.transforms import Bbox

_INK, _ACCENT = "#1b1f24", "#1f5fa8"
_INCHES = (3.7, 2.6)
#: The characters in a line of a label, the lines in a label, and the characters in a number.
_LINE, _LINES, _NUMBER = 42, 3, 15
_RELATIONS = {"==": "=", "<=": "≤", ">=": "≥", "!=": "≠"}
_STYLE: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titley": 1.04,  # Above a power of ten at the axis, with no measuring of the labels.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "knnproof",
}


@dataclass(frozen=True)
class Panel:
    caption: str
    draw: Callable[[Axes], None]


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def _frame(figure: Figure) -> Bbox | None:
    """A larger one if a label reaches beyond the figure, since a clipped 1/10 reads as 1/1."""
    from matplotlib.transforms import Bbox

    labels = [text for axes in figure.axes for text in axes.texts]
    drawn = figure.get_tightbbox(bbox_extra_artists=[*figure.axes, *labels])
    if all(figure.bbox_inches.contains(x, y) for x, y in drawn.corners()):
        return None
    return Bbox.union([figure.bbox_inches, drawn.padded(0.1)])


@exclusively()  # Matplotlib's style and the filters of warnings belong to the process.
def _saved(panels: Sequence[Panel], kind: str, **options: Any) -> bytes:
    from matplotlib import style
    from matplotlib.figure import Figure

    columns = min(len(panels), 2)
    rows, file = -(-len(panels) // columns), io.BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Missing glyphs and crowded axes spoil only a label.
        figure = Figure(figsize=(_INCHES[0] * columns, _INCHES[1] * rows))
        for number, panel in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, number)
            axes.set_title(fill(shorten(panel.caption, 130), 46))
            panel.draw(axes)
        figure.tight_layout(pad=0.4, h_pad=1, w_pad=1)
        figure.set_layout_engine(None)  # With one, saving would draw the figure twice.
        figure.savefig(file, format=kind, bbox_inches=_frame(figure), **options)
    return file.getvalue()


def svg(panel: Panel) -> bytes:
    return _saved([panel], "svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))


def png(panels: Sequence[Panel]) -> bytes:
    """With a palette, which makes it a third of the size."""
    from PIL import Image

    file = io.BytesIO()
    image = Image.open(io.BytesIO(_saved(panels, "png", dpi=100))).convert("RGB")
    image.quantize(16, Image.Quantize.MAXCOVERAGE).save(file, "png", optimize=True)
    return file.getvalue()


def logarithmic(axes: Axes, which: str) -> None:
    """The default labels of such an axis are TeX, which is switched off for the sake of users' names."""
    axes.set(**{f"{which}scale": "log"})
    axis = getattr(axes, f"{which}axis")
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter("")


def _assignment(name: str, value: Fraction) -> str:
    if len(str(value)) <= _NUMBER:
        return f"{name} = {value}"
    return f"{name} ≈ {Decimal(value.numerator) / value.denominator:.6g}"


def _axis_label(name: str, point: Point) -> str:
    """The variable that moves, and the values of the others. Those for which there is no room are counted."""
    fixed = [_assignment(other, value) for other, value in point.items() if other != name]
    if not fixed:
        return name
    lines = [f"{name}, with {fixed[0]}"]
    for shown, assignment in enumerate(fixed[1:], 1):
        if len(f"{lines[-1]}, {assignment}") <= _LINE:
            lines[-1] += f", {assignment}"
        elif len(lines) < _LINES:
            lines.append(assignment)
        else:
            lines.append(f"and {len(fixed) - shown} more")
            break
    return ",\n".join(lines)


def _curves(sides: Sides, caption: str, marked: bool) -> list[Panel]:
    name, dots = str(sides.variable), "." if sides.variable.op == "int" else ""

    def frame(axes: Axes) -> None:
        if marked:
            axes.axvline(float(sides.point[name]), color="0.45", linestyle=":", label="witness")
        axes.locator_params("x", integer=sides.variable.op == "int")
        axes.set_xlabel(_axis_label(name, sides.point))

    def both(axes: Axes) -> None:
        axes.plot(sides.places, sides.left, f"{dots}-", color=_INK, label="left side")
        axes.plot(sides.places, sides.right, f"{dots}--", color=_ACCENT, label="right side")
        frame(axes)
        axes.legend()

    def gap(axes: Axes) -> None:
        gaps = [right - left for left, right in zip(sides.left, sides.right, strict=True)]
        axes.axhline(0, color="0.6", linewidth=0.8)
        axes.plot(sides.places, gaps, f"{dots}-", color=_INK)
        frame(axes)

    panels = [Panel(f"{caption}: the two sides", both)]
    if marked:
        panels.append(Panel(f"{caption}: right minus left", gap))
    return panels


def _graph(graph: Graph, caption: str) -> Panel:
    def draw(axes: Axes) -> None:
        axes.axhline(0, color="0.6", linewidth=0.8)
        axes.plot(graph.places, graph.values, "o" if graph.masses else "-", color=_INK)
        for place, value, mass in zip(graph.places, graph.values, graph.masses, strict=False):
            axes.annotate(f"mass {mass}", (place, value), (0, 6), textcoords="offset points", ha="center")
        axes.margins(0.15 if graph.masses else 0.03, 0.15)
        axes.set(
            xlabel=graph.source if graph.masses else f"{graph.source}, uniform",
            ylabel=f"{graph.name}({graph.source})",
        )

    return Panel(caption, draw)


def _bars(step: Step, caption: str) -> Panel:
    def draw(axes: Axes) -> None:
        bars = axes.bar(["left side", "right side"], step.evidence.sides, 0.5, color=["0.35", "0.8"], ec=_INK)
        axes.bar_label(bars, fmt="%.6g", padding=2)
        axes.margins(0.2, 0.15)

    relation = step.verdict.claim.op
    return Panel(f"{caption}: the claim is left {_RELATIONS.get(relation, relation)} right", draw)


def _name(step: Step) -> str:
    """A printed line has the place of its repair, so it says which of the two it is."""
    if not step.place:
        return f"Line {step.line}"
    return f"{step.place}, as printed" if step.printed else step.place


def of_counterexample(result: Result, step: Step) -> list[Panel]:
    verdict, document, caption = step.verdict, result.document, _name(step)
    if verdict.witness is None or verdict.family:
        return []
    panels = []
    if document and verdict.model in document.models:
        found = samples.graphs(document, document.models[verdict.model], verdict.claim, verdict.witness)
        panels = [_graph(graph, f"{caption}: the model {verdict.model}") for graph in found[:2]]
    elif verdict.certificate:
        conditions = t.conjuncts(verdict.given)
        if sides := samples.sides_near(verdict.claim, conditions, verdict.witness):
            return _curves(sides, caption, marked=True)
    drawable = step.evidence.sides and all(
        isfinite(side) and abs(side) < 1e300 for side in step.evidence.sides
    )
    return [*panels, _bars(step, caption)] if drawable else panels


def _statement(result: Result, claim: Claim) -> tuple[Term, list[Term]]:
    """What a claim says, and its conditions. Without a document, as for a .tex file, it is a single step."""
    if result.document and (entry := result.document.visible.get(claim.name)):
        return entry.body, [*entry.standing, *t.conjuncts(entry.condition)]
    return claim.steps[-1].verdict.claim, t.conjuncts(claim.steps[-1].verdict.given)


def of_conclusions(outline: Outline) -> list[Panel]:
    """Bound against truth, for the first two proved inequalities about numbers that a file concludes with."""
    panels: list[Panel] = []
    for claim in (chain.claim for chain in outline.conclusions if chain.claim.status == "proved"):
        relation, conditions = _statement(outline.result, claim)
        if relation.op not in ("==", "!=") and len(panels) < 2:
            point = max((step.evidence.point for step in claim.steps), key=len)
            if sides := samples.sides_near(relation, conditions, point):
                panels += _curves(sides, claim.name, marked=False)
    return panels


def _factors(ranking: Ranking, total: float) -> Panel:
    rows = [(factor.name, factor.size) for factor in ranking.factors]
    if ranking.others:
        rows.append((ranking.others_name, ranking.remainder))

    def draw(axes: Axes) -> None:
        """A name stands above its bar, where it has the whole width."""
        for place, (name, size) in enumerate(rows):
            axes.barh(place, log(size) / log(total), 0.22, color="0.6", ec=_INK, linewidth=0.6)
            axes.text(0, place - 0.22, f"{times(size)}  {_cut(name, 46)}", fontsize=8, in_layout=False)
        axes.set(xlim=(0, 1), ylim=(max(4, len(rows)) - 0.6, -0.85), yticks=[])
        axes.set_xticks([0, 1], [times(1), times(total)])
        axes.spines["left"].set_visible(False)

    name = _cut(ranking.chain.claim.place or ranking.chain.claim.name, 40)
    return Panel(f"{name} loses {times(total)} {ranking.case}", draw)


def of_losses(outline: Outline) -> list[Panel]:
    """On a logarithmic scale, so that the bars' lengths add up to that of the axis."""
    return [_factors(each, each.total) for each in rankings(outline) if each.total and each.factors]
