"""Points for pictures: the checked terms themselves, evaluated by mpmath. No status depends on them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from math import inf, isfinite, nan

from knnproof.crosscheck.digits import evaluate
from knnproof.derivation.document import Document
from knnproof.kernel import terms as t
from knnproof.kernel.questions import SmallModel
from knnproof.kernel.terms import Symbol, Term
from knnproof.search.engine import shapes
from knnproof.semantics.sweep import Unsupported

Point = Mapping[str, Fraction]
_LARGEST = 10**12


@dataclass(frozen=True)
class Sides:
    """Both sides of a relation as one variable moves through `point`. A missing value is nan."""

    variable: Term
    point: Point
    places: list[float]
    left: list[float]
    right: list[float]


@dataclass(frozen=True)
class Graph:
    """A function of a model, over the range of its points, or at their atoms with these `masses`."""

    name: str
    source: str
    places: list[float]
    values: list[float]
    masses: list[str]


def _at(term: Term, point: Point) -> float:
    try:
        value = float(evaluate(term, {v: point[str(v)] for v in term.free if str(v) in point}, digits=20))
    except Unsupported:
        return nan
    return value if isfinite(value) and abs(value) < 1e300 else nan


def _around(value: Fraction, is_integer: bool, count: int) -> list[Fraction]:
    width = max(abs(value), Fraction(10)) if is_integer else abs(value) or Fraction(1)
    places = {value + width * Fraction(3 * j - count, count) for j in range(count + 1)}
    return sorted({Fraction(round(place)) for place in places} if is_integer else places)


def _in_scale(curves: list[list[float]], at_point: list[float]) -> list[list[float]]:
    """Without values so large that the sides at the point itself would look equal beside them."""
    limit = 8 * max([*(abs(value) for value in at_point if isfinite(value)), 0]) or inf
    return [[value if abs(value) <= limit else nan for value in curve] for curve in curves]


def sides_near(relation: Term, conditions: Iterable[Term], point: Point) -> Sides | None:
    """Along the first variable, by name, on which the gap depends, and only where the conditions hold."""
    binders = [part for part in t.subterms(relation) if part.op in t.BINDERS]
    nested = any(inner.op in t.BINDERS for part in binders for inner in t.subterms(part.args[1]))
    if relation.op not in t.RELATIONS or not shapes.is_scalar(relation) or nested:
        return None
    known = [c for c in conditions if shapes.is_scalar(c) and all(str(v) in point for v in c.free)]
    domain, fallback = t.call("ind", t.all_of(*known)), None
    for variable in sorted(shapes.variables(relation), key=str)[:3]:
        value = point.get(str(variable))
        if value is None or abs(value) > _LARGEST:
            continue
        places = _around(value, variable.op == "int", 12 if binders else 60)
        points = [{**point, str(variable): place} for place in places]
        left, right = ([_at(s, p) if _at(domain, p) == 1 else nan for p in points] for s in relation.args)
        left, right = _in_scale([left, right], [_at(side, point) for side in relation.args])
        gaps = [f"{b - a:.6g}" for a, b in zip(left, right, strict=True) if isfinite(b - a)]
        if len(gaps) > 1:
            found = Sides(variable, point, list(map(float, places)), left, right)
            if len(set(gaps)) > 1:
                return found
            fallback = fallback or found
    return fallback


def graphs(document: Document, model: SmallModel, about: Term, point: Point) -> list[Graph]:
    """The functions of one point that the model itself defines and that occur in `about`."""
    laws = [(s, law) for s, law in model.laws.items() if s.value.kind == "point" and law.like is None]
    symbols = {part.value for part in t.subterms(about) if part.op == "apply"}
    own = [s for s in model.values if isinstance(s, Symbol) and s not in document.meaning.values]
    own = [s for s in own if s.takes == ("point",) and s.gives != "formula"]
    found = []
    for source, law in laws[:1]:
        places = [_at(place, point) for place in law.interval or [atom for atom, _ in law.atoms]]
        if not all(map(isfinite, places)):
            continue
        if law.interval:
            places = [places[0] + (places[1] - places[0]) * j / 240 for j in range(241)]
        for symbol in [s for s in own if s in symbols] or own[:1]:
            [variable], body = t.opened(model.values[symbol])
            values = [_at(body, {**point, str(variable): Fraction(place)}) for place in places]
            if any(map(isfinite, values)):
                found.append(Graph(symbol.name, str(source), places, values, [str(m) for _, m in law.atoms]))
    return found
