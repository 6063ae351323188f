"""A model: the law of the feature X, and the regression function D(x) = E(Y | X = x) of the label Y = ±1."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knnproof.derivation.tokens import Place
from knnproof.errors import InputError
from knnproof.models.findings import Finding
from knnproof.models.formulas import Floats, Formula

MAX_DIMENSION = 100


@dataclass(frozen=True)
class Moments:
    """E|D(X)|, which no rule's excess error exceeds, and the noise E(1 - D(X)^2)."""

    mean_size: float
    noise: float


class BaseModel(ABC):
    """What simulation needs of a model."""

    name: str
    d: int
    summary: str = ""
    #: The margin exponent to check, if the model's author chose one.
    alpha: Fraction | None = None
    #: Conditions settled by a written argument.
    argued: Mapping[str, Finding] = {}
    has_density: bool = False
    #: Whether two points are equally far from a third with positive probability.
    has_ties: bool = True
    on_integers: bool = False

    @abstractmethod
    def draw(self, rng: np.random.Generator, size: int) -> tuple[Floats, Floats]:
        """Independent points, in shape (size, d), and D at each."""

    @property
    @abstractmethod
    def moments(self) -> Moments: ...

    def comparable(self, points: Floats) -> Floats:
        """The points on a scale at which distances that are equal in the model are equal as doubles."""
        return points

    def sample(self, rng: np.random.Generator, size: int) -> tuple[Floats, NDArray[np.int64]]:
        """Independent points with their labels."""
        points, values = self.draw(rng, size)
        return points, draw_labels(rng, values)

    def __repr__(self) -> str:
        return f"<model {self.name}: {self.summary}>" if self.summary else f"<model {self.name}>"


def draw_labels(rng: np.random.Generator, values: Floats) -> NDArray[np.int64]:
    """Independent labels ±1 with the given means."""
    return np.where(rng.random(values.shape) < (1 + values) / 2, 1, -1)


class Model(BaseModel):
    """A model from scipy.stats.

    `law` is a frozen distribution, a list of them for independent coordinates, or a multivariate one with
    `rvs` and `pdf`. `D` is a formula in x (or x1, x2, ...), or a function of an array of m points, which has
    shape (m,) in one dimension and (m, d) otherwise.

    >>> from scipy import stats
    >>> Model(stats.logistic(), "tanh(x/2)").regression(np.array([[0.0]]))
    array([0.])
    """

    def __init__(
        self, law: Any, D: str | Callable[[Floats], Any], name: str = "model", place: Place | None = None
    ) -> None:
        self.name, self._place = name, place or Place()
        self.joint: Any = law if hasattr(law, "dim") and hasattr(law, "rvs") else None
        self.axes: tuple[Any, ...] = ()
        if self.joint is None:
            self.axes = tuple(law) if isinstance(law, list | tuple) else (law,)
        discrete = [_is_discrete(axis) for axis in self.axes]
        self.d = int(self.joint.dim) if self.joint else len(self.axes)
        if not (2 if self.joint else 1) <= self.d <= MAX_DIMENSION:
            raise InputError(
                f"a law needs 1 to {MAX_DIMENSION} coordinates, and a multivariate one at least 2"
            )
        self.has_density = all(hasattr(part, "pdf") for part in self.axes or [self.joint])
        self.has_ties = all(discrete) if self.axes else not self.has_density
        self.on_integers = discrete == [True]
        if not isinstance(D, str) and not callable(D):
            raise InputError(f"D must be a formula or a function, not {D!r}")
        self.D = Formula.parse(D, self.d, place) if isinstance(D, str) else D
        self.draw(np.random.default_rng(0), 256)  # Most mistakes in D show at once.

    def draw(self, rng: np.random.Generator, size: int) -> tuple[Floats, Floats]:
        points = self.draw_points(rng, size)
        return points, self.regression(points)

    def draw_points(self, rng: np.random.Generator, size: int) -> Floats:
        points = np.empty((size, self.d))
        if self.joint:
            points[:] = self.joint.rvs(size=size, random_state=rng)
        for column, axis in enumerate(self.axes):
            points[:, column] = axis.rvs(size=size, random_state=rng)
        if not np.isfinite(points).all():
            raise InputError("the law of X gives values that are not finite doubles", self._place.file)
        return points

    def regression(self, points: Floats) -> Floats:
        """D at points of the support, given in shape (m, d)."""
        values = self.unchecked_regression(points)
        wrong = np.flatnonzero(~(np.abs(values) <= 1 + 1e-12))
        if len(wrong):
            where, value = ", ".join(f"{x:.6g}" for x in points[wrong[0]]), values[wrong[0]]
            cause = "has no real value" if np.isnan(value) else f"is {value:.6g}"
            raise InputError(
                f"D({where}) {cause}, but the mean of a label ±1 lies between -1 and 1",
                self._place.file,
                self._place.line,
            )
        return np.clip(values, -1, 1)

    def unchecked_regression(self, points: Floats) -> Floats:
        values = np.asarray(self.D(points[:, 0] if self.d == 1 else points), dtype=np.float64)
        if values.shape not in ((), (len(points),)):
            raise InputError(f"D must give one value a point, but for {len(points)} it gave {values.shape}")
        return np.broadcast_to(values, len(points))

    def density(self, points: Floats) -> Floats:
        """The density at points of shape (m, d)."""
        with np.errstate(all="ignore"):
            if self.joint:
                return np.reshape(self.joint.pdf(points), len(points))
            return np.asarray(np.prod([axis.pdf(points[:, i]) for i, axis in enumerate(self.axes)], axis=0))

    def spread(self, size: int) -> Floats:
        """A fixed set of points that follows the law, more evenly than a sample where quantiles allow."""
        if self.joint or any(hasattr(axis, "pmf") for axis in self.axes):
            return self.draw(np.random.default_rng(0), size)[0]
        levels = (np.arange(size)[:, None] + 0.5) / size
        if self.d > 1:
            from scipy.stats import qmc

            levels = qmc.Sobol(self.d, seed=0).random(size) + 2.0**-31
        return np.column_stack([axis.ppf(levels[:, i]) for i, axis in enumerate(self.axes)])

    def integer_atoms(self, reach: int) -> tuple[Floats, Floats, Floats]:
        """For a law on the integers: the atoms within `reach` of the centre, their masses and their D."""
        law = self.axes[0]
        centre = np.rint(np.median(self.spread(101)))
        low, high = law.support()
        points = np.arange(max(low, centre - reach), min(high, centre + reach) + 1, dtype=np.float64)
        masses = law.pmf(points)
        points, masses = points[masses > 1e-290], masses[masses > 1e-290]
        return points, masses, self.regression(points[:, None])

    @cached_property
    def weighted_values(self) -> tuple[Floats, Floats]:
        """The law of D(X), approximately: values and their weights."""
        if self.on_integers:
            _, masses, values = self.integer_atoms(2**18)
            if masses.sum() > 1 - 1e-4:
                return values, masses / masses.sum()
        values = self.regression(self.spread(2**18))
        return values, np.full(len(values), 1 / len(values))

    @property
    def moments(self) -> Moments:
        values, weights = self.weighted_values
        return Moments(float(np.sum(weights * np.abs(values))), float(np.sum(weights * (1 - values**2))))


def _is_discrete(law: Any) -> bool:
    """Checks a one-dimensional law, and tells whether it lives on the integers."""
    try:
        low, high = map(float, law.support())
        some = law.rvs(size=16, random_state=np.random.default_rng(0))
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(
            f"the law must be a scipy.stats distribution such as stats.norm(0, 1): {error}"
        ) from None
    if not low <= high:
        raise InputError("the parameters of the law are out of range")
    atoms = np.append(some, getattr(getattr(law, "dist", law), "xk", []))
    if hasattr(law, "pmf") and not np.array_equal(atoms, np.rint(atoms)):
        raise InputError("a discrete law must live on the integers; for other points use FiniteModel")
    return hasattr(law, "pmf")
