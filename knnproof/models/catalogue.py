"""The named models, each with what a written argument says of its conditions.

No program has checked these arguments, so their findings are marked `argued`. The tests hold them against
the numerical search. A condition that is not listed here is searched, or for a finite model proved.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from knnproof.models import laws
from knnproof.models.findings import (
    LOCAL_LIPSCHITZ,
    MARGIN,
    MODIFIED_LIPSCHITZ,
    WEAK_DENSITY,
    Finding,
    rounded,
)
from knnproof.models.finite import FiniteModel
from knnproof.models.formulas import Floats
from knnproof.models.laws import scipy_law
from knnproof.models.model import BaseModel, Model


@dataclass(frozen=True)
class NamedModel:
    summary: str
    build: Callable[[], BaseModel]
    argued: tuple[Finding, ...] = ()


def _cube(d: int, D: str) -> Callable[[], Model]:
    return lambda: Model([scipy_law("uniform")] * d, D)


def _holds(condition: str, reason: str, **constants: float | Fraction) -> Finding:
    safe = {
        name: rounded(value, 7, up=name != "c_min") if isinstance(value, float) else Fraction(value)
        for name, value in constants.items()
    }
    return Finding(condition, True, "argued", reason, safe)


def _fails(condition: str, reason: str) -> Finding:
    return Finding(condition, False, "argued", reason)


def _margin(reason: str, alpha: int | Fraction = 1) -> Finding:
    return _holds(MARGIN, reason, alpha=alpha, c_star=1)


def _on_cube(d: int, slope: float) -> tuple[Finding, ...]:
    """For the uniform law on the unit cube and a D whose slope is at most `slope`, itself at least 2."""
    corner: float = 1 if d == 1 else laws.ball_volume(d) ** (1 / d) / 2
    mass = "a ball of radius r <= 1 has the least mass at a corner, where it keeps one orthant"
    return (
        _holds(MODIFIED_LIPSCHITZ, mass, C_star=slope / corner),
        _holds(LOCAL_LIPSCHITZ, "the density is 1, so this is the largest slope of D", C_bar=slope),
        _holds(WEAK_DENSITY, mass, c_min=corner, delta=1),
    )


def _on_ball(d: int, lens: float) -> NamedModel:
    """`lens` is the mass of a unit ball centred on the boundary."""
    volume, squares = laws.ball_volume(d), " + ".join(f"x{i + 1}^2" for i in range(d))
    mass = "for r <= 1, mass/r^d is least for the unit ball centred on the boundary"
    return NamedModel(
        f"uniform on the unit ball in {d} dimensions, D = 1 - 2|x|",
        lambda: Model(laws.UniformBall(d), f"max(-1, 1 - 2*sqrt({squares}))"),
        (
            _margin("|D| <= t on a shell of mass t in the plane, and (3t + t^3)/4 in space"),
            _holds(MODIFIED_LIPSCHITZ, mass, C_star=2 / lens ** (1 / d)),
            _holds(LOCAL_LIPSCHITZ, "D has slope 2 and the density is constant", C_bar=2 * volume ** (1 / d)),
            _holds(WEAK_DENSITY, mass, c_min=(volume * lens) ** (1 / d), delta=Fraction(1, 2)),
        ),
    )


def _wave(d: int) -> NamedModel:
    return NamedModel(
        f"uniform on the unit cube in {d} dimensions, D = 2x1 - 1 + sin(2 pi x2)/2 clipped to [-1, 1]",
        _cube(d, "max(-1, min(1, 2*x1 - 1 + sin(2*pi*x2)/2))"),
        (
            _margin("for t < 1, |D| <= t on an interval of x1 no longer than t"),
            *_on_cube(d, math.hypot(2, math.pi)),
        ),
    )


def _cantor_regression(x: Floats) -> Floats:
    return 2 * laws.CantorLaw().cdf(x) - 1


_EVEN = _margin("|D(X)| is uniform on [0, 1]")
_BY_RANK = _holds(MODIFIED_LIPSCHITZ, "D = 2F - 1, and the ball holds all between x and z", C_star=2)
_THIN_TAILS = _fails(
    LOCAL_LIPSCHITZ, "as x runs off from a fixed z, f(x)^(1/d)|x - z| tends to 0 and D differs"
)

CATALOGUE: dict[str, NamedModel] = {
    "uniform": NamedModel("uniform on [0, 1], D = 2x - 1", _cube(1, "2*x - 1"), (_EVEN, *_on_cube(1, 2))),
    "three-point": NamedModel(
        "masses 1/2, 1/3, 1/6 on 1, 2, 3, with D = 1/2, -1/4, 1/5",
        lambda: FiniteModel([1, 2, 3], ["1/2", "1/3", "1/6"], ["1/2", "-1/4", "1/5"]),
    ),
    "gaussian": NamedModel(
        "standard normal, D = 2F(x) - 1",
        lambda: Model(scipy_law("norm"), "erf(x/sqrt(2))"),
        (_EVEN, _BY_RANK, _THIN_TAILS),
    ),
    "cauchy": NamedModel(
        "standard Cauchy, D = 2F(x) - 1",
        lambda: Model(scipy_law("cauchy"), "2*atan(x)/pi"),
        (_EVEN, _BY_RANK, _THIN_TAILS),
    ),
    "cantor": NamedModel(
        "uniform on the Cantor set, D = 2F(x) - 1",
        lambda: Model(laws.CantorLaw(), _cantor_regression),
        (_EVEN, _BY_RANK),
    ),
    "flat-crossing": NamedModel(
        "uniform on [0, 1], D = u|u| with u = 2x - 1",
        _cube(1, "(2*x - 1)*abs(2*x - 1)"),
        (_margin("|D| <= t where |u| <= sqrt(t)", Fraction(1, 2)), *_on_cube(1, 4)),
    ),
    "heavy-tail": NamedModel(
        "masses 1/(j(j + 1)) on j = 1, 2, ..., D = 1 - 4/(j + 1)",
        lambda: Model(scipy_law("yulesimon", 1), "1 - 4/(x + 1)"),
        (
            _margin("the mass is 1/20 at t = 1/5, 1/4 at t = 1/3, and below 5/12 from t = 3/7 until t = 1"),
            _holds(MODIFIED_LIPSCHITZ, "each step of D is 4 times the lesser mass beside it", C_star=4),
        ),
    ),
    "gaussian-unequal": NamedModel(
        "classes N(0, 1) and N(0, 4), equally likely",
        lambda: Model(laws.NormalMixture((0, 0), (1, 2)), "tanh((log(2) - 3*x^2/8)/2)"),
        (_THIN_TAILS,),
    ),
    "disc": _on_ball(2, 2 / 3 - math.sqrt(3) / (2 * math.pi)),
    "ball": _on_ball(3, 5 / 16),
    "square": NamedModel(
        "uniform on the unit square, D = 2x1 - 1", _cube(2, "2*x1 - 1"), (_EVEN, *_on_cube(2, 2))
    ),
    "cube": NamedModel(
        "uniform on the unit cube, D = 2x1 - 1", _cube(3, "2*x1 - 1"), (_EVEN, *_on_cube(3, 2))
    ),
    "segment": NamedModel(
        "(U, 0) with U uniform on [-1, 1], D = sign(U) sqrt|U|",
        lambda: Model(
            [scipy_law("uniform", -1, 2), scipy_law("randint", 0, 1)], "sqrt(max(x1, 0)) - sqrt(max(-x1, 0))"
        ),
        (
            _margin("|D| <= t where |U| <= t^2", 2),
            _holds(
                MODIFIED_LIPSCHITZ,
                "over a distance r, D moves by sqrt(2r) at most, and the mass is r/2 or more",
                C_star=2,
            ),
        ),
    ),
    **{f"wave-{d}d": _wave(d) for d in (2, 3, 8)},
    "gaussian-lda": NamedModel(
        "classes N(-1, 1) and N(1, 1), equally likely, so D = tanh(x)",
        lambda: Model(laws.NormalMixture((-1, 1), (1, 1)), "tanh(x)"),
        (
            _fails(
                MODIFIED_LIPSCHITZ,
                "at z = x - 1, D differs by about exp(-2x), and the mass is nearer exp(-x^2/2)",
            ),
            _THIN_TAILS,
        ),
    ),
    "gaussian-lda-2d": NamedModel(
        "gaussian-lda with a second, standard normal coordinate",
        lambda: Model([laws.NormalMixture((-1, 1), (1, 1)), scipy_law("norm")], "tanh(x1)"),
        (
            _fails(
                MODIFIED_LIPSCHITZ,
                "at x = (0, t) and z = (1, t), D differs by tanh(1) and the mass tends to 0",
            ),
            _THIN_TAILS,
        ),
    ),
    "ramp": NamedModel(
        "density 2x on [0, 1], D = 2x - 1",
        lambda: Model(scipy_law("powerlaw", 2), "2*x - 1"),
        (
            _fails(MODIFIED_LIPSCHITZ, "at x = 0 and z = r, D differs by 2r and the mass is r^2"),
            _fails(LOCAL_LIPSCHITZ, "as x tends to 0, so does the density, while D keeps its slope"),
        ),
    ),
    "cusp": NamedModel(
        "uniform on 0 <= x2 <= x1^2, x1 <= 1, D = x1",
        lambda: Model(laws.UniformCusp(), "x1"),
        (
            _margin("|D| <= t has mass t^3", 3),
            _fails(
                MODIFIED_LIPSCHITZ, "at x = (0, 0) and z = (r, 0), D differs by r and the mass is below r^3"
            ),
            _holds(LOCAL_LIPSCHITZ, "D has slope 1 and the density is 3", C_bar=3**-0.5),
            _fails(WEAK_DENSITY, "the ball of radius r at (0, 0) has mass below r^3"),
        ),
    ),
    "spike": NamedModel(
        "density 1/(2 sqrt(x)) on (0, 1], D = 2x - 1",
        lambda: Model(scipy_law("powerlaw", 0.5), "2*x - 1"),
        (_fails(WEAK_DENSITY, "at r = delta/f(x), the mass of the ball tends to 0 with x"),),
    ),
    "jump": NamedModel(
        "uniform on [0, 1], D = sign(x - 1/2)",
        _cube(1, "2*[x > 1/2] - 1"),
        (
            _margin("|D| is 1 everywhere"),
            _fails(MODIFIED_LIPSCHITZ, "at x = 1/2 - r and z = 1/2 + r, D differs by 2 and the mass is 4r"),
            _fails(LOCAL_LIPSCHITZ, "at x = 1/2 - r and z = 1/2 + r, D differs by 2"),
        ),
    ),
    "plateau": NamedModel(
        "uniform on [0, 1], D = sign(u) exp(1 - 1/|u|) with u = 2x - 1",
        _cube(1, "(2*[x > 1/2] - 1)*exp(1 - 1/abs(2*x - 1))"),
        (_fails(MARGIN, "|D| <= t has mass 1/(1 - log t), which falls more slowly than any power of t"),),
    ),
    "alternating": NamedModel(
        "masses 1/(j(j + 1)) on j = 1, 2, ..., D = (-1)^j",
        lambda: Model(scipy_law("yulesimon", 1), "(-1)^x"),
        (
            _margin("|D| is 1 everywhere"),
            _fails(MODIFIED_LIPSCHITZ, "at x = j and z = j + 1, D differs by 2 and the mass is 1/(j(j + 1))"),
        ),
    ),
}


@cache
def named_model(name: str) -> BaseModel:
    entry = CATALOGUE[name]
    model = entry.build()
    model.name, model.summary = name, entry.summary
    model.argued = {finding.condition: finding for finding in entry.argued}
    return model
