"""A shipped k-NN bound beside the risk that it bounds, in a model that meets its hypotheses."""

from __future__ import annotations

from typing import TYPE_CHECKING

from knnproof.bounds.knn_results import RESULTS, Application, apply_to, proved_bound
from knnproof.checking.results import Result
from knnproof.models.arguments import load_model, paper_k
from knnproof.models.conditions import model_conditions
from knnproof.models.exact import exact_risk
from knnproof.models.model import BaseModel
from knnproof.models.simulation import simulate_risk
from knnproof.report.pictures import Panel, logarithmic

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MODELS = ("uniform", "heavy-tail", "three-point")
SIZES = (10, 30, 100, 300, 1_000, 3_000, 10_000)


def _panel(application: Application, name: str, model: BaseModel) -> Panel:
    bound, quantity = application.bound, RESULTS[application.bound.id]
    is_exact = quantity in ("excess", "l2")

    def draw(axes: Axes) -> None:
        truths, bounds = {}, {}
        for n in SIZES:
            k = paper_k(n, model.d)
            risk = exact_risk(model, n, k) if is_exact else simulate_risk(model, n, k, 0, 0.05)
            value = float(getattr(risk, quantity))
            if value > 3 * getattr(risk, f"{quantity}_error" if is_exact else f"{quantity}_se"):
                truths[n] = value
            if bound.unmet(values := {**application.values, "n": n, "k": k}) is None:
                bounds[n] = bound.value(values)
        axes.plot([*bounds], [*bounds.values()], "s--", color="#1f5fa8", markersize=3, label="proved bound")
        truth = f"{quantity}, {'computed' if is_exact else 'simulated'}"
        axes.plot([*truths], [*truths.values()], "o-", color="black", markersize=3, label=truth)
        logarithmic(axes, "x")
        logarithmic(axes, "y")
        axes.set_xlabel("n, with k = floor(n^(2/(d + 2)))")
        axes.legend()

    return Panel(f"Bound and truth in the model {name}", draw)


def of_bound(result: Result) -> list[Panel]:
    if result.id not in RESULTS or result.status != "proved":
        return []
    bound = proved_bound(result.id)
    for name in MODELS:
        model = load_model(name)
        if not (application := apply_to(bound, model, model_conditions(model))).refusal:
            return [_panel(application, name, model)]
    return []
