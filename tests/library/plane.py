"""The symbols of the k-NN shelf for features in the plane, and the value of a statement there.

A point is a pair, and reaches a term only through the environment, which maps names to values. Means under
an atomic law are exact. A mean over a continuous source is estimated from seeded draws, and the two sides of
a relation count as equal when they are within five standard errors of each other.
"""

import itertools
import math
import operator
from collections import Counter
from fractions import Fraction
from functools import cache, partial, reduce
from numbers import Rational

import numpy as np

DRAWS = 40_000
STANDARD_ERRORS = 5
ROUNDING = 1e-9
#: The shelf gives no meaning to a draw or a neighbour outside 1..n, so no statement may lean on one. Such a
#: point is put here, off every support, and its label is 0.
FAR = (30, 40)
#: Where a `forall` over the reals is tried.
GRID = (-0.5, 0.0, 0.15, 0.5, 0.85, 1.0, 1.5)
RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}


def quotient(a, b):
    return Fraction(a, b) if isinstance(a, Rational) and isinstance(b, Rational) else a / b


class Plane:
    """What every law shares. A symbol is a method that takes its sources and then its arguments."""

    def __init__(self, n, k):
        self.n, self.k = n, k

    def __repr__(self):
        return f"{type(self).__name__}(n={self.n}, k={self.k})"

    def outcomes(self, source):
        """The values of a source with their weights, or None if it has to be sampled."""
        size = {"i": self.k, "j": self.n}.get(source)
        return size and [(index, Fraction(1, size)) for index in range(1, size + 1)]

    def draws(self, source):
        drawn = uniforms(source)
        return drawn[0] if source == "label" else drawn[: self.n]

    def sample(self, features, m):
        return features[m - 1] if 1 <= m <= self.n else FAR

    def X(self, features, m, z):
        return self.nearest(features, m, z, features) if 1 <= m <= self.n else FAR

    def Y(self, features, noise, m, z):
        labels = [self.Y0(point, coin) for point, coin in zip(features, noise, strict=True)]
        return self.nearest(features, m, z, labels) if 1 <= m <= self.n else 0

    def Y0(self, x, label):
        return 2 * (2 * label < 1 + self.D(x)) - 1

    def U(self, uniforms, m):
        return uniforms[m - 1]

    def Uk(self, uniforms):
        return np.sort(uniforms, axis=0)[self.k - 1]

    def Vk(self, edge):
        return np.sort(edge, axis=0)[self.k] if self.k < self.n else 1.0


@cache
def uniforms(stream):
    """Three rows of uniform draws, independent of those of any other stream."""
    return np.random.default_rng(list(stream.encode())).random((3, DRAWS))


@cache
def exact_distance(z, y):
    """A fraction if it is one. Otherwise a float, and equal distances still give the same float."""
    square = Fraction((z[0] - y[0]) ** 2 + (z[1] - y[1]) ** 2)
    root = Fraction(math.isqrt(square.numerator), math.isqrt(square.denominator))
    return root if root**2 == square else math.sqrt(square)


@cache
def ranking(features, z):
    return sorted(range(len(features)), key=lambda c: (exact_distance(z, features[c]), c))


class Atoms(Plane):
    """`law` gives each point its mass and the mean of its label. The chance of the label 1 must be a
    multiple of 1/3, so that three values of a coin stand for a uniform one exactly."""

    COIN = (Fraction(1, 6), Fraction(1, 2), Fraction(5, 6))

    def __init__(self, law, n, k):
        super().__init__(n, k)
        self.law = law
        self.points = [*list(law)[:3], (0, -4)]
        distances = {exact_distance(z, y) for z in self.points for y in law}
        self.reals = sorted({-1, Fraction(1, 6), Fraction(1, 2), Fraction(5, 6), *sorted(distances)[:5]})

    def outcomes(self, source):
        if source == "x":
            return [(point, mass) for point, (mass, _) in self.law.items()]
        if source == "label":
            return [(coin, Fraction(1, 3)) for coin in self.COIN]
        if source in ("features", "noise"):
            one = self.outcomes("x" if source == "features" else "label")
            rows = itertools.product(one, repeat=self.n)
            return [(tuple(value for value, _ in row), math.prod(w for _, w in row)) for row in rows]
        return super().outcomes(source)

    def values(self, source):
        return [value for value, _ in self.outcomes(source)]

    def chances(self):
        return [half]

    def nearest(self, features, m, z, among):
        return among[ranking(features, z)[m - 1]]

    def D(self, z):
        return self.law[z][1] if z in self.law else 0

    def dist(self, z, y):
        return exact_distance(z, y)

    def ball(self, z, r):
        return sum(mass for y, (mass, _) in self.law.items() if self.dist(z, y) <= r)

    def oball(self, z, r):
        return sum(mass for y, (mass, _) in self.law.items() if self.dist(z, y) < r)

    def radius(self, z, q):
        return next(r for r in itertools.count() if self.oball(z, r) >= q) if 0 < q <= 1 else 0

    def f(self, z):
        return 0

    def in_support(self, z):
        return z in self.law

    def no_ties(self):
        return False

    def has_density(self):
        return False

    def integer_valued(self):
        """Any two features are a whole distance apart. Whole coordinates are not enough."""
        return all(self.dist(z, y) % 1 == 0 for z in self.law for y in self.law)


def half(_):
    return 0.5


def lens(z, r):
    """The unit disc meets the ball about z in two circular segments: the areas of the disc's and the ball's.

    If one of the two lies inside the other, its segment is all of it, and the other's is empty."""
    c, r = np.maximum(np.hypot(*z), 1e-12), np.maximum(r, 1e-12)
    disc = np.arccos(np.clip((c**2 + 1 - r**2) / (2 * c), -1, 1))
    ball = np.arccos(np.clip((c**2 + r**2 - 1) / (2 * c * r), -1, 1))
    return disc - np.sin(2 * disc) / 2, r**2 * (ball - np.sin(2 * ball) / 2)


@cache
def disc_points():
    lengths, angles = np.sqrt(uniforms("lengths")), 2 * np.pi * uniforms("angles")
    return tuple(zip(lengths * np.cos(angles), lengths * np.sin(angles), strict=True))


@cache
def chance_in_disc(z, s):
    """The chance of the label s in the ball about z, as a function of the ball's mass.

    About their own centres the two segments have opposite moments, so the first moment of the lens is z
    times the area of the ball's segment."""
    disc, ball = lens(z, np.linspace(1e-6, 1 + math.hypot(*z), 4_000))
    return partial(np.interp, xp=(disc + ball) / np.pi, fp=(1 + s * z[0] * ball / (disc + ball)) / 2)


class Disc(Plane):
    """The uniform law on the unit disc. The mean of a label is its point's first coordinate."""

    TEST_POINTS = ((0.8, 0.5), (-0.3, 0.2))
    points = (*TEST_POINTS, (0.0, -1.5))
    reals = (-1.0, 0.0, 0.3, 0.7, 1.0, 1.5)

    def draws(self, source):
        return disc_points()[: self.n] if source == "features" else super().draws(source)

    def values(self, source):
        if source == "x":
            return self.TEST_POINTS
        if outcomes := self.outcomes(source):
            return [value for value, _ in outcomes]
        if source == "features":
            return [tuple((a[c], b[c]) for a, b in self.draws(source)) for c in range(5)]
        return [
            self.draws(source)[c] if source == "label" else tuple(self.draws(source)[:, c]) for c in range(3)
        ]

    def chances(self):
        return [chance_in_disc(z, s) for z in self.TEST_POINTS for s in (1, -1)]

    def nearest(self, features, m, z, among):
        index = np.argsort([self.dist(z, y) for y in features], axis=0, kind="stable")[m - 1]
        if isinstance(among[0], tuple):
            return tuple(np.choose(index, coordinate) for coordinate in zip(*among, strict=True))
        return np.choose(index, among)

    def D(self, z):
        return np.clip(z[0], -1, 1)

    def dist(self, z, y):
        return np.sqrt((z[0] - y[0]) ** 2 + (z[1] - y[1]) ** 2)

    def ball(self, z, r):
        return sum(lens(z, r)) / np.pi

    oball = ball

    def f(self, z):
        return self.in_support(z) / np.pi

    def in_support(self, z):
        return np.hypot(*z) <= 1

    def no_ties(self):
        """No circle has mass."""
        return True

    def has_density(self):
        return True

    def integer_valued(self):
        return False


def name_of(thing):
    """The name of a variable, a source or a symbol."""
    named = getattr(thing, "value", thing)
    return named if isinstance(named, str) else named.name


def evaluate(term, plane, env):
    op, args = term.op, term.args
    if op == "num":
        return term.value.numerator if term.value.denominator == 1 else term.value
    if op in ("var", "int", "point", "source"):
        return env[name_of(term)]
    if op in RELATIONS:
        return RELATIONS[op](gap(*args, plane, env), 0)
    if op in ("true", "and"):
        return all(evaluate(arg, plane, env) for arg in args)
    if op == "implies":
        return not evaluate(args[0], plane, env) or evaluate(args[1], plane, env)
    if op == "forall" and args[0].op == "var":
        return all(evaluate(args[1], plane, {**env, name_of(args[0]): v}) for v in GRID)
    if op == "independent":
        return are_independent(args[0], plane, env)
    if op == "mean":
        source = name_of(args[0])
        if not (outcomes := plane.outcomes(source)):
            raise NotImplementedError(f"a mean over {source} is estimated only as a whole side of a relation")
        values = [(evaluate(args[1], plane, {**env, source: value}), weight) for value, weight in outcomes]
        return sum(
            value * (weight if isinstance(value, Rational) else float(weight)) for value, weight in values
        )
    if op == "integral":
        low, high = (float(evaluate(end, plane, env)) for end in args[2:])
        nodes, weights = np.polynomial.legendre.leggauss(8)
        inside = {**env, name_of(args[0]): low + (high - low) * (nodes + 1) / 2}
        return (high - low) / 2 * np.sum(weights * evaluate(args[1], plane, inside))
    values = [evaluate(arg, plane, env) for arg in args]
    if op == "apply":
        symbol = term.value
        meaning = env.get(symbol.name) or getattr(plane, symbol.name)
        return meaning(*(env[name_of(source)] for source in symbol.sources), *values)
    return _OPERATIONS[op](*values)


_OPERATIONS = {
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: reduce(operator.mul, parts),
    "neg": operator.neg,
    "div": quotient,
    "pow": operator.pow,
    "ind": lambda holds: 1 * holds,
    "finite": math.isfinite,
}


def gap(left, right, plane, env):
    """The difference of two sides, made 0 if sampling or rounding could account for it."""
    (a, error_a), (b, error_b) = with_error(left, plane, env), with_error(right, plane, env)
    difference = a - b
    if isinstance(difference, Rational):
        return difference
    return difference * (abs(difference) > STANDARD_ERRORS * math.hypot(error_a, error_b) + ROUNDING)


def with_error(side, plane, env):
    if side.op != "mean" or plane.outcomes(name_of(side.args[0])):
        return evaluate(side, plane, env), 0
    needed = {name_of(variable) for variable in side.free} | symbols(side)
    return estimate(side, plane, frozenset(item for item in env.items() if item[0] in needed))


@cache
def estimate(mean, plane, given):
    """A mean and its standard error. Means that follow one another are taken as one."""
    env = dict(given)
    while mean.op == "mean" and not plane.outcomes(source := name_of(mean.args[0])):
        env[source], mean = plane.draws(source), mean.args[1]
    values = evaluate(mean, plane, env)
    return float(np.mean(values)), float(np.std(values)) / math.sqrt(DRAWS)


def are_independent(family, plane, env):
    """Whether the joint law of the terms, one for each value of the index, is the product of their laws."""
    index, (source, body) = name_of(family.args[0]), family.args[1].args
    joint = Counter()
    for value, weight in plane.outcomes(name_of(source)):
        inside = {**env, name_of(source): value}
        joint[tuple(evaluate(body, plane, {**inside, index: c}) for c in plane.values(index))] += weight
    laws = [Counter() for _ in plane.values(index)]
    for row, weight in joint.items():
        for law, value in zip(laws, row, strict=True):
            law[value] += weight
    return all(
        joint[row] == math.prod(law[value] for law, value in zip(laws, row, strict=True))
        for row in itertools.product(*laws)
    )


def subterms(term):
    yield term
    for arg in term.args:
        yield from subterms(arg)


@cache
def symbols(term):
    return {sub.value.name for sub in subterms(term) if sub.op == "apply"}
