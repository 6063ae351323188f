"""The k-NN statements hold for features in the plane, and a wrong one would not get past the cases."""

import itertools
from fractions import Fraction

import pytest

from knnproof.derivation.shelves import shelf
from tests.library.plane import Atoms, Disc, evaluate, name_of, subterms
from tests.mutation import mutants

ENTRIES = {entry.name: entry for entry in shelf("knn").entries}
THIRD = Fraction(1, 3)
#: A triangle with sides 5, 5 and 6: whole distances, and a tie as seen from the apex.
TRIANGLE = {(0, 4): (Fraction(1, 2), THIRD), (-3, 0): (THIRD, -THIRD), (3, 0): (Fraction(1, 6), 1)}
#: Three corners of a rectangle and its centre, which is 5/2 from each and lies on a diagonal.
CORNERS = {
    (Fraction(3, 2), 2): (Fraction(1, 10), -1),
    (3, 0): (Fraction(2, 10), THIRD),
    (0, 4): (Fraction(3, 10), -THIRD),
    (0, 0): (Fraction(4, 10), THIRD),
}
#: Whole coordinates. From the origin, the distances sqrt(5) and sqrt(8) have no integer between them.
LATTICE = {(0, 0): (THIRD, THIRD), (2, 1): (THIRD, -THIRD), (2, 2): (THIRD, -1)}
SIZES = [(n, k) for n in (1, 2, 3) for k in range(1, n + 1)]
PLANES = [
    *(Atoms(TRIANGLE, n, k) for n, k in SIZES),
    *(Atoms(CORNERS, n, k) for n, k in [(2, 1), (2, 2)]),
    Atoms(LATTICE, 2, 2),
    *(Disc(n, k) for n, k in [(1, 1), (3, 1), (3, 2), (3, 3)]),
]
CURVES = (lambda u: u**2, lambda u: (1 - u) ** 3)


def is_point(term):
    if term.op == "apply":
        return term.value.gives == "point"
    return term.op == "point" or (term.op == "source" and term.value.kind == "point")


def mentions_a_point(entry):
    parts = [sub for formula in (entry.condition, entry.body) for sub in subterms(formula)]
    return any(is_point(term) for sub in parts for term in (sub, *sub.free))


NAMES = [name for name, entry in ENTRIES.items() if mentions_a_point(entry)]


def choices(parameter, plane):
    """The values to try, some of which break a premise. A function called q is the chance of a label."""
    if not hasattr(parameter, "op"):
        return plane.chances() if parameter.name == "q" else CURVES
    if parameter.op == "source":
        return plane.values(name_of(parameter))
    return {"point": plane.points, "int": range(plane.n + 2), "var": plane.reals}[parameter.op]


def cases(entry, planes=PLANES):
    """Each choice of the parameters, at each value of the sources that the statement leaves free."""
    sources = [term for term in entry.condition.free | entry.body.free if term.op == "source"]
    varying = [*entry.parameters, *sorted(sources, key=name_of)]
    names = [name_of(parameter) for parameter in varying]
    for plane in planes:
        if isinstance(plane, Disc) and entry.body.op == "independent":
            continue  # Independence is decided exactly, so under atomic laws only.
        for values in itertools.product(*(choices(parameter, plane) for parameter in varying)):
            yield plane, {"d": 2, "n": plane.n, "k": plane.k, **dict(zip(names, values, strict=True))}


def counterexample(condition, body, tried):
    return next((case for case in tried if evaluate(condition, *case) and not evaluate(body, *case)), None)


def is_broken_by(name, plane):
    entry = ENTRIES[name]
    return counterexample(entry.condition, entry.body, cases(entry, [plane])) is not None


def mutated(name):
    """The statement with one change in its conclusion, and then with one in its premises."""
    entry = ENTRIES[name]
    return [
        *((entry.condition, mutant.formula) for mutant in mutants(entry.body)),
        *((mutant.formula, entry.body) for mutant in mutants(entry.condition)),
    ]


def is_caught(name, mutant):
    return counterexample(*mutant, cases(ENTRIES[name])) is not None


@pytest.mark.parametrize("name", NAMES)
def test_a_statement_holds_in_the_plane(name):
    entry = ENTRIES[name]
    met = [case for case in cases(entry) if evaluate(entry.condition, *case)]
    print(f"\n{name}: {len(met)} cases meet the premises")
    assert met, "no case in the plane meets the premises"
    assert next((case for case in met if not evaluate(entry.body, *case)), None) is None


class OneCoin(Atoms):
    def Y(self, features, noise, m, z):
        return super().Y(features, noise[:1] * self.n, m, z)


class OneDraw(Atoms):
    def sample(self, features, m):
        return features[0]


class TiesDenied(Atoms):
    def no_ties(self):
        return True


class WholeCoordinates(Atoms):
    def integer_valued(self):
        return all(coordinate % 1 == 0 for point in self.law for coordinate in point)


#: These have no constant and no relation to change, so a wrong meaning takes the place of a mutant.
WITHOUT_MUTANTS = {"independent_labels": OneCoin, "independent_sample": OneDraw}


@pytest.mark.parametrize("name", NAMES)
def test_a_wrong_statement_is_caught(name):
    if name in WITHOUT_MUTANTS:
        assert is_broken_by(name, WITHOUT_MUTANTS[name](TRIANGLE, 2, 2))
    else:
        assert any(is_caught(name, mutant) for mutant in mutated(name))


@pytest.mark.parametrize("name", ["mass_law", "order_law", "joint_order_law"])
def test_the_laws_of_the_masses_need_no_ties(name):
    assert is_broken_by(name, TiesDenied(TRIANGLE, 2, 1))


def test_the_least_radius_needs_whole_distances_and_not_only_whole_coordinates():
    """At the origin, with R(k) = sqrt(8) and q = 1/2, the least integer radius is 3."""
    assert is_broken_by("least_radius", WholeCoordinates(LATTICE, 1, 1))


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in NAMES if name not in WITHOUT_MUTANTS])
def test_every_mutant_in_the_plane(name):
    caught = [is_caught(name, mutant) for mutant in mutated(name)]
    print(f"\n{name}: {sum(caught)} of {len(caught)} mutants caught")
    assert any(caught)
