"""The true risks and their bounds, on logarithmic axes."""

from __future__ import annotations

import warnings
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from knnproof.bounds.comparison import Comparison, trivial_bound
from knnproof.bounds.risk_text import TITLES, column_title
from knnproof.errors import printable
from knnproof.locking import exclusively

_MARKERS = "os^Dv<>p"


@exclusively()  # Matplotlib's settings and the warning filters belong to the whole process.
def plot_comparison(comparison: Comparison, path: Path) -> None:
    figure = Figure(figsize=(11, 5), layout="constrained")
    figure.suptitle(f"k-NN on {printable(comparison.model.name[:80], keep='')}", parse_math=False)
    for axes, quantity in zip(figure.subplots(1, 2), ("excess", "l2"), strict=True):
        _panel(axes, comparison, quantity)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Data has no positive")
        figure.savefig(path, dpi=120)


def _panel(axes: Axes, comparison: Comparison, quantity: str) -> None:
    quoted = (item for row in comparison.rows for item in row.truths[quantity].bounds.items())
    ids = {result: column_title(result, bound.status) for result, bound in quoted}
    for number, series in enumerate(comparison.series):
        marker, rate = _MARKERS[number % len(_MARKERS)], series.rates.get(quantity)
        points = [(getattr(row, series.varies), row.truths[quantity]) for row in series.rows]
        seen = [(size, float(truth.value), truth.error) for size, truth in points if truth.resolved]
        label = f"truth, {series.label}" + ("" if rate is None else f": slope {rate:.3f}")
        if seen:
            sizes, values, errors = zip(*seen, strict=True)
            named = label if number < len(_MARKERS) else None
            axes.errorbar(sizes, values, errors, color="black", marker=marker, markersize=4, label=named)
        for colour, result in enumerate(ids):
            bounds = [(size, truth.bounds[result].value) for size, truth in points if result in truth.bounds]
            if bounds:
                named = ids[result] if number == 0 else None
                dashes = (0, (max(1, 9 - 2 * colour), 2))  # Bounds that coincide stay visible.
                axes.plot(*zip(*bounds, strict=True), f"C{colour}{marker}", ls=dashes, ms=3, label=named)
    trivial = trivial_bound(quantity, comparison.model.moments)
    axes.axhline(trivial, color="0.6", linestyle=":", label="vacuous above this line")
    axes.set(xscale="log", yscale="log", xlabel=comparison.series[0].varies, title=TITLES[quantity])
    axes.grid(alpha=0.3)
    axes.legend(fontsize=8)
