"""The model that a file's lines describe. Formulas are parsed, and nothing in a file is run."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any

from knnproof.derivation.spelling import plain_name
from knnproof.derivation.tokens import Place
from knnproof.errors import InputError, suggestion
from knnproof.files import read_text
from knnproof.models.file_lines import DECIMAL_POINT, Text, read_lines
from knnproof.models.finite import FiniteModel, check_size
from knnproof.models.formulas import axis_of, to_float
from knnproof.models.laws import DensityLaw, scipy_law
from knnproof.models.model import MAX_DIMENSION, BaseModel, Model

MAX_BYTES = 200_000

#: For each law, its parameters, and from them SciPy's name and arguments.
LAWS: dict[str, tuple[str, Callable[..., tuple[Any, ...]]]] = {
    "uniform": ("low, high", lambda low, high: ("uniform", low, high - low)),
    "normal": ("mean, standard deviation", lambda mean, deviation: ("norm", mean, deviation)),
    "cauchy": ("centre, scale", lambda centre, scale: ("cauchy", centre, scale)),
    "laplace": ("centre, scale", lambda centre, scale: ("laplace", centre, scale)),
    "logistic": ("centre, scale", lambda centre, scale: ("logistic", centre, scale)),
    "exponential": ("rate", lambda rate: ("expon", 0, 1 / rate)),
    "gamma": ("shape, rate", lambda shape, rate: ("gamma", shape, 0, 1 / rate)),
    "beta": ("a, b", lambda a, b: ("beta", a, b)),
    "student": ("degrees of freedom", lambda degrees: ("t", degrees)),
    "pareto": ("index", lambda index: ("pareto", index)),
    "geometric": ("p", lambda p: ("geom", p)),
    "poisson": ("mean", lambda mean: ("poisson", mean)),
    "zipf": ("exponent", lambda exponent: ("zipf", exponent)),
}
_LAW_SPELLINGS = {
    "u": "uniform",
    "unif": "uniform",
    "gaussian": "normal",
    "norm": "normal",
    "t": "student",
}
_DEVIATION = "write normal(mean, standard deviation); here the second value may be meant as the variance"


def read_model(path: str | Path) -> BaseModel:
    """The model that a file describes."""
    lines = read_lines(read_text(path, MAX_BYTES), str(path))
    name = lines.pop("name").text if "name" in lines else Path(path).stem
    alpha = lines.pop("alpha", None)
    if "d" not in lines:
        raise InputError("the line `D = ...` is missing; it gives the mean of the label at x", str(path))
    model = _finite(lines, name) if "points" in lines or "masses" in lines else _from_law(lines, name)
    if alpha is not None:
        model.alpha = Fraction(alpha.number())
        if not 0 < model.alpha <= 100 or model.alpha.denominator > 1000:
            raise alpha.place.error("alpha must be a simple fraction above 0 and up to 100, such as 1/2")
    return model


@contextmanager
def _placed(place: Place) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error if error.file else InputError(error.cause, place.file, place.line) from None


def _expect(lines: dict[str, Text], keys: list[str]) -> None:
    """The law must be given by exactly these lines."""
    for key in keys:
        if key not in lines:
            raise InputError(f"the line `{key} = ...` is missing", lines["d"].place.file)
    for key, value in lines.items():
        if key not in (*keys, "d", "dimension"):
            raise value.place.error(f"{key} does not go with {keys[0]}; give the law of X in one way only")


def _dimension(lines: dict[str, Text], implied: int | None) -> int:
    if "dimension" not in lines:
        return implied or 1
    given, place = lines["dimension"].number(), lines["dimension"].place
    if given != int(given) or not 1 <= given <= MAX_DIMENSION:
        raise place.error(f"the dimension must be an integer from 1 to {MAX_DIMENSION}")
    if implied not in (None, given):
        raise place.error(f"the dimension is {given}, but the law of X has {implied} coordinate(s)")
    return int(given)


def _finite(lines: dict[str, Text], name: str) -> FiniteModel:
    _expect(lines, ["points", "masses"])
    places = lines["points"].listed()
    with _placed(lines["points"].place):
        check_size(len(places))
    points = [tuple(part.number() for part in place.listed()) for place in places]
    d = _dimension(lines, len(points[0]))
    for place, point in zip(places, points, strict=True):
        if len(point) != d:
            raise place.place.error(f"this point has {len(point)} coordinate(s), and the first has {d}")

    def column(key: str) -> list[Fraction | float]:
        items = lines[key].listed()
        if len(items) not in (1, len(points)):
            hint = f"; {DECIMAL_POINT}" if re.search(r"\d,\d", lines[key].text + lines["points"].text) else ""
            raise lines[key].place.error(f"there are {len(items)} values for {len(points)} points{hint}")
        if len(items) == 2 and re.search(r"\d,\d", lines[key].text) and re.match(r"\W*0,", lines[key].text):
            raise lines[key].place.error(f"this may be a decimal comma; {DECIMAL_POINT}")
        formulas = [item.formula(d) for item in items] * (len(points) // len(items))
        values = [f.at(tuple(Fraction(x) for x in point)) for f, point in zip(formulas, points, strict=True)]
        for place, value in zip(places, values, strict=True):
            if not math.isfinite(to_float(value)):
                raise lines[key].place.error(f"this has no real value at the point {place.text}")
        return values

    masses, values = column("masses"), column("d")
    # Building it up line by line shows which line is at fault.
    even, zeros = [Fraction(1, len(points))] * len(points), [0] * len(points)
    for key, weights, means in (("points", even, zeros), ("masses", masses, zeros), ("d", masses, values)):
        with _placed(lines[key].place):
            model = FiniteModel(points, weights, means, name)
    numbers = [*masses, *values, *(x for point in points for x in point)]
    model.approximate |= any(isinstance(number, float) for number in numbers)
    return model


def _from_law(lines: dict[str, Text], name: str) -> Model:
    numbered = [axis + 1 for key in lines if (axis := axis_of(key, MAX_DIMENSION)) is not None]
    if "density" in lines or "support" in lines:
        _expect(lines, ["density", "support"])
        _dimension(lines, 1)
        axes = [_density_law(lines["density"], lines["support"])]
    elif "x" in lines:
        _expect(lines, ["x"])
        axes = [_named_law(lines["x"])] * _dimension(lines, None)
    elif numbered:
        keys = [f"x{axis + 1}" for axis in range(_dimension(lines, max(numbered)))]
        _expect(lines, keys)
        axes = [_named_law(lines[key]) for key in keys]
    else:
        raise InputError(
            "the law of X is missing; add a line such as `X = uniform(0, 1)`", lines["d"].place.file
        )
    return Model(axes, lines["d"].formula(len(axes)), name, lines["d"].place)


def _named_law(value: Text) -> Any:
    found = re.fullmatch(r"([\w-]+)\s*[(\[](.*)[)\]]", value.text)
    name = plain_name(found[1]).lower() if found else ""
    name = _LAW_SPELLINGS.get(name, name)
    if name == "n":
        raise value.place.error(_DEVIATION)
    if not found or name not in LAWS:
        hint = suggestion(name, LAWS) or f": {', '.join(LAWS)}"
        raise value.place.error(f"write a law with its parameters, such as normal(0, 1){hint}")
    wanted, translate = LAWS[name]
    items = value.part(*found.span(2)).items()
    if re.search(r"(^|[,;])\s*\w+\s*=", found[2]):
        raise value.place.error(f"write {name}({wanted}) with the values in that order, and no names")
    if name == "normal" and re.search(r"(²|(\^|\*\*)\s*2)$", items[-1].text):
        raise items[-1].place.error(_DEVIATION)
    if len(items) != wanted.count(",") + 1:
        raise value.place.error(f"write {name}({wanted}); {DECIMAL_POINT}")
    parameters = [to_float(item.number()) for item in items]
    try:
        law = scipy_law(*translate(*parameters))
        with _placed(value.place):
            Model(law, "0")
    except (ZeroDivisionError, InputError):
        raise value.place.error(f"these values are out of range for {name}({wanted})") from None
    return law


def _density_law(density: Text, support: Text) -> DensityLaw:
    def end(item: Text) -> float:
        if found := re.fullmatch(r"([-−–+]?)\s*(oo|inf|infinity|∞)", item.text.lower()):
            return math.inf if found[1] in "+" else -math.inf
        return to_float(item.number())

    items = support.listed()
    if len(items) != 2 or not end(items[0]) < end(items[1]):
        raise support.place.error(
            f"write the two ends in order, such as `0, 1` or `-oo, oo`; {DECIMAL_POINT}"
        )
    with _placed(density.place):
        return DensityLaw(density.formula(1), *map(end, items))
