"""The shipped k-NN bounds, and whether a model meets the hypotheses of one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from knnproof.bounds.evaluation import Bound
from knnproof.bounds.numerical_bound import NUMERICAL, STAIRS, NumericalBound
from knnproof.bounds.statements import (
    CheckedStatement,
    checked_statements,
    proved_statement,
    shipped_document,
)
from knnproof.derivation.loading import SHIPPED
from knnproof.errors import InputError, suggestion
from knnproof.models import findings as found
from knnproof.models.findings import EVIDENCE, Evidence, Finding
from knnproof.models.model import BaseModel

PARAMETERS = ("n", "k", "d", "alpha", "c_star", "C_star", "C_bar", "c_min", "delta")

#: What each result bounds.
RESULTS = {
    "knn-rates/theorem-1": "excess",
    "knn-rates/theorem-1-sharp": "excess",
    NUMERICAL: "excess",
    "knn-rates/theorem-5": "excess",
    "knn-rates/proposition-4": "excess",
    "knn-rates/proposition-4-sharp": "excess",
    "knn-rates/theorem-6": "l2",
    "knn-rates/theorem-6-sharp": "l2",
    "knn-rates/lemma-3": "I",
    "knn-rates/lemma-2": "J",
}

#: The hypotheses of knn-rates/setting.md that ask for a constant, with the condition that gives it.
_CONDITIONS = {
    "margin": found.MARGIN,
    "lipschitz": found.MODIFIED_LIPSCHITZ,
    "discrete_lipschitz": found.MODIFIED_LIPSCHITZ,
    "local_lipschitz": found.LOCAL_LIPSCHITZ,
    "weak_density": found.WEAK_DENSITY,
}
# The theorems take positive constants. Where the best is 0, any positive one is valid.
_TINY = Fraction(1, 10**30)


@dataclass(frozen=True)
class Application:
    """A bound with a model's parameters and the weakest evidence for them, or why it must not be quoted."""

    bound: Bound
    values: Mapping[str, Fraction | int]
    evidence: Evidence
    refusal: str = ""


def checked_bounds(*names: str) -> list[Bound]:
    """Check the derivations with these ids, or last parts of ids, in one batch, and give their bounds."""
    return [_as_bound(statement) for statement in checked_statements([_full_id(name) for name in names])]


def proved_bound(name: str) -> Bound:
    """One bound, which may rest on nothing that is cited."""
    return _as_bound(proved_statement(_full_id(name)))


def _full_id(name: str) -> str:
    ids = [path.relative_to(SHIPPED).with_suffix("").as_posix() for path in sorted(SHIPPED.rglob("*.md"))]
    matches = [result for result in ids if name.lower() in (result, result.rpartition("/")[2])]
    if len(matches) != 1:
        close = "" if matches else suggestion(name, (result.rpartition("/")[2] for result in ids))
        raise InputError(
            f"{name!r} does not name one result; choose from {', '.join(matches or RESULTS)}{close}"
        )
    return matches[0]


def _as_bound(statement: CheckedStatement) -> Bound:
    if statement.relation not in ("<=", "<"):
        raise InputError(f"{statement.id} is not an upper bound")
    kind = NumericalBound if statement.id == NUMERICAL else Bound
    hypotheses = _on_the_model(statement.id, statement.hypotheses)
    return kind(
        statement.id, statement.left, statement.right, statement.conditions, hypotheses, statement.cited
    )


def _on_the_model(result: str, hypotheses: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in hypotheses if result != NUMERICAL or name not in STAIRS)


def sort_results(
    model: BaseModel, findings: Mapping[str, Finding], quantities: Collection[str]
) -> tuple[list[Application], dict[str, str]]:
    """The shipped bounds on these quantities that apply to the model, and why each other one does not."""
    refusals = {}
    for result in (result for result in RESULTS if RESULTS[result] in quantities):
        assumed = _on_the_model(result, (condition.name for condition in shipped_document(result).assumed))
        refusals[result] = _obstacles(assumed, model, findings)
    # A derivation whose assumptions fail need not be checked.
    bounds = checked_bounds(*(result for result, refusal in refusals.items() if not refusal))
    applications = [apply_to(bound, model, findings) for bound in bounds]
    refusals |= {application.bound.id: application.refusal for application in applications}
    return [a for a in applications if not a.refusal], {
        result: why for result, why in refusals.items() if why
    }


def apply_to(bound: Bound, model: BaseModel, findings: Mapping[str, Finding]) -> Application:
    used = [findings[_CONDITIONS[name]] for name in bound.hypotheses if name in _CONDITIONS]
    values: dict[str, Fraction | int] = {"d": model.d}
    values |= {name: value or _TINY for finding in used for name, value in finding.constants.items()}
    for name in bound.moments.values():
        mean = model.moments.noise if name == "sigma2" else model.moments.mean_size
        values[name] = min(Fraction(mean), Fraction(1))
    refusal = _obstacles(bound.hypotheses, model, findings)
    if not refusal and (missing := set(bound.required) - {"n", "k", *values}):
        refusal = f"the model gives no value to {', '.join(sorted(missing))}"
    weakest = max((EVIDENCE.index(finding.evidence) for finding in used), default=0)
    return Application(bound, values, EVIDENCE[weakest], refusal)


def _obstacles(hypotheses: Collection[str], model: BaseModel, findings: Mapping[str, Finding]) -> str:
    """A hypothesis that is unknown here, or undecided for the model, counts as a false one does."""
    shapes = {
        "ties": (not model.has_ties, "distances can tie"),
        "density": (model.has_density, "X has no density"),
        "discrete": (model.on_integers, "X does not live on the integers"),
        "discrete_lipschitz": (model.d == 1, "X is not one-dimensional"),
    }
    obstacles = [shapes[name][1] for name in hypotheses if name in shapes and not shapes[name][0]]
    if obstacles:
        return obstacles[0]
    for name in hypotheses:
        if name not in _CONDITIONS and name not in shapes:
            obstacles.append(f"its hypothesis `{name}` cannot be checked on a model")
        elif name in _CONDITIONS and not (finding := findings[_CONDITIONS[name]]).holds:
            verdict = "is undecided" if finding.holds is None else "fails"
            obstacles.append(f"the {finding.condition} condition {verdict}")
    return " and ".join(obstacles)
