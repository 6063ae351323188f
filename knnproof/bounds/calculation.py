"""A bound at the values that a user gives, with n and k chosen where they were left open."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from knnproof.bounds.comparison import trivial_bound
from knnproof.bounds.evaluation import MOMENTS, Bound, Values, best_k, least_n
from knnproof.bounds.knn_results import PARAMETERS, RESULTS, apply_to
from knnproof.errors import InputError, suggestion
from knnproof.models.arguments import ModelLike, load_model, paper_k
from knnproof.models.conditions import model_conditions
from knnproof.models.findings import Evidence
from knnproof.models.model import Moments


@dataclass(frozen=True)
class Calculation:
    """`chosen` says how n or k was found: `least`, `best` or `paper`.

    `vacuous` is None for a bound on no known risk. `evidence` is that for a model's constants, if any.
    """

    bound: Bound
    value: float
    vacuous: bool | None
    parameters: Values
    chosen: Mapping[str, str]
    evidence: Evidence | None


def calculate(
    bound: Bound,
    given: Values,
    rule: str = "best",
    target: Fraction | None = None,
    model: ModelLike | None = None,
) -> Calculation:
    """`rule` is `best` or `paper`, for a k that is not given. With a `target`, n is the least to reach it."""
    _refuse_unknown(bound, given)
    values = dict(given)
    # Without a model, the worst one decides what is vacuous.
    moments, evidence = Moments(mean_size=1, noise=0), None
    if model is not None:
        model = load_model(model)
        application = apply_to(bound, model, model_conditions(model))
        if application.refusal:
            raise InputError(f"{bound.id} does not apply to this model: {application.refusal}")
        if both := [name for name in values if name in application.values]:
            raise InputError(f"{both[0]} comes from the model, so it cannot be given as well")
        values.update(application.values)
        moments, evidence = model.moments, application.evidence
    chosen = _choose_sizes(bound, values, rule, target)
    value = bound.value(values)
    if math.isinf(value):
        raise InputError(f"the value of {bound.id} is beyond the range of doubles")
    used = [*bound.required, *bound.moments.values()]
    if chosen:
        used += ["n", "k"]
    parameters = {name: values[name] for name in sorted(values, key=_place) if name in used}
    vacuous = value >= trivial_bound(RESULTS[bound.id], moments) if bound.id in RESULTS else None
    return Calculation(bound, value, vacuous, parameters, chosen, evidence)


def _refuse_unknown(bound: Bound, values: Values) -> None:
    known = [*dict.fromkeys([*bound.variables, *PARAMETERS, *MOMENTS])]
    if unknown := [name for name in values if name not in known]:
        # Of c_star and C_star, the one that is suggested is the last.
        hint = suggestion(unknown[0], sorted(known, key=lambda name: name[0] == unknown[0][0]))
        needed = f"{bound.id} needs {', '.join(bound.required)}"
        raise InputError(f"{unknown[0]} is not a parameter; {needed}{hint}")


def _place(name: str) -> int:
    return PARAMETERS.index(name) if name in PARAMETERS else len(PARAMETERS)


def _choose_sizes(
    bound: Bound, values: dict[str, Fraction | int], rule: str, target: Fraction | None
) -> dict[str, str]:
    """Fills in n and k where they were left open, and says how each was chosen."""
    open_k = "k" not in values and "k" in bound.required
    if target is not None:
        if "n" in values or rule == "paper" or "k" not in bound.required:
            raise InputError(
                "--target finds n for a bound in k, so leave n out, and give k or leave it out too"
            )
        values["n"], values["k"] = least_n(bound, values, target)
        return {"n": "least", **({"k": "best"} if open_k else {})}
    if open_k and rule == "paper":
        n, d = values.get("n", 0), values.get("d", 0)
        if not (n == int(n) >= 1 and 1 <= d == int(d) <= 10**6):
            raise InputError("k=paper needs whole numbers n and d, from 1 up")
        values["k"] = paper_k(int(n), int(d))
    elif open_k:
        values["k"] = best_k(bound, values)
    return {"k": rule} if open_k else {}
