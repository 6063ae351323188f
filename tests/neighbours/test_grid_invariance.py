"""The paper's property, and what is built on it, against brute force."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import find, given
from hypothesis import strategies as st

from knnproof import mimic, nearest
from tests.neighbours.rho_oracle import EXPONENTS, seeded, true_nearest, true_ranking

VALUES = st.integers(-8, 8).map(float) | st.integers(-30, 30).map(lambda n: n / 10) | st.floats(-100, 100)
SCALES = st.sampled_from([1.0, 1.0, 1e160, 1e-160, 2.0**-1070])


def queries_near_borders(draw, axes, count):
    """Each coordinate is on a border between cells, one float beside it, on a line, or far outside."""

    def coordinates(axis):
        middles = [(low + high) / 2 for low, high in itertools.pairwise(axis)]
        beside = [math.nextafter(x, side) for x in middles for side in (-math.inf, math.inf)]
        return st.sampled_from([*middles, *beside, *axis, axis[0] - 1e6 * (axis[-1] - axis[0])])

    return draw(st.lists(st.tuples(*map(coordinates, axes)), min_size=count, max_size=count))


@st.composite
def uneven_grids(draw):
    dimension, scale = draw(st.integers(2, 4)), draw(SCALES)
    line = VALUES.map(lambda value: value * scale)
    axis = st.lists(line, min_size=2, max_size=7 - dimension, unique=True).map(sorted)
    axes = [draw(axis) for _ in range(dimension)]
    return list(itertools.product(*axes)), queries_near_borders(draw, axes, 2)


@st.composite
def labelled_sets(draw, dimensions=(2, 2, 3)):
    point = st.tuples(*[VALUES] * draw(st.sampled_from(dimensions)))
    points = draw(st.lists(point, min_size=2, max_size=4, unique=True))
    return points, draw(st.lists(st.sampled_from("abc"), min_size=len(points), max_size=len(points)))


def check_invariance(scene, p, q):
    nodes, queries = scene
    expected = true_nearest(nodes, queries, p)
    assert true_nearest(nodes, queries, q) == expected
    assert nearest(nodes, queries, p).tolist() == nearest(nodes, queries, q).tolist() == expected
    assert mimic(nodes, range(len(nodes)), p).predict(queries).tolist() == expected


@seeded(80)
@given(uneven_grids(), EXPONENTS, EXPONENTS)
def test_on_a_grid_the_nearest_node_is_the_same_for_all_finite_p(scene, p, q):
    check_invariance(scene, p, q)


@pytest.mark.slow
@seeded(3000)
@given(uneven_grids(), EXPONENTS, EXPONENTS)
def test_grid_invariance_at_length(scene, p, q):
    check_invariance(scene, p, q)


def test_off_a_grid_a_search_finds_a_set_where_p_matters():
    point = st.tuples(st.integers(0, 6), st.integers(0, 6))
    sites, query = find(
        st.tuples(st.lists(point, min_size=2, max_size=3, unique=True), point),
        lambda scene: nearest(*scene, 1)[0] != nearest(*scene, 2)[0],
        settings=seeded(2000),
    )
    assert true_nearest(sites, [query], 1) != true_nearest(sites, [query], 2)
    assert len(mimic(sites, range(len(sites)), 1)) > len(sites)


def test_invariance_stops_at_infinite_p_and_at_the_second_neighbour():
    square = [(0, 0), (0, 2), (2, 0), (2, 2)]
    assert [nearest(square, [(-9, 2)], p)[0] for p in (1e3, math.inf)] == [1, 0]
    oblong = [(0, 0), (0, 3), (2, 0), (2, 3)]
    assert [true_ranking(oblong, (-4, 0), p)[1] for p in (1, 2)] == [2, 1]


@seeded(40)
@given(labelled_sets(), EXPONENTS | st.just(math.inf), st.integers(0, 2))
def test_the_teacher_labels_every_node(labelled, p, lines):
    points, labels = labelled
    student = mimic(points, labels, p, lines)
    assert student.points.tolist() == [list(node) for node in itertools.product(*student.axes)]
    assert student.labels.tolist() == [labels[site] for site in true_nearest(points, student.points, p)]
    assert set(points) <= set(map(tuple, student.points.tolist()))


@seeded(40)
@given(labelled_sets([2]), st.tuples(VALUES, VALUES), EXPONENTS, EXPONENTS, st.integers(0, 2), st.data())
def test_an_update_keeps_the_grid(labelled, new, p, q, lines, data):
    points, labels = labelled
    label = labels[points.index(new)] if new in points else "new"
    student = mimic(points, labels, p, lines)
    axes = [sorted({*axis.tolist(), x}) for axis, x in zip(student.axes, new, strict=True)]
    student.add(new, label)
    assert student.points.tolist() == [list(node) for node in itertools.product(*axes)]
    taught = true_nearest([*points, new], student.points, p)
    assert student.labels.tolist() == [[*labels, label][site] for site in taught]
    queries = queries_near_borders(data.draw, axes, 2)
    assert (student.predict(queries) == student.labels[true_nearest(student.points, queries, q)]).all()


@seeded(60)
@given(labelled_sets(), EXPONENTS, EXPONENTS, st.integers(0, 3), st.data())
def test_pruning_keeps_the_classifier_even_at_ties(labelled, p, q, lines, data):
    points, labels = labelled
    full = mimic(points, labels, p, lines)
    pruned = full.pruned()
    queries = queries_near_borders(data.draw, [axis.tolist() for axis in full.axes], 2)
    assert (pruned.labels[true_nearest(pruned.points, queries, q)] == full.predict(queries)).all()
    assert set(points) <= set(map(tuple, pruned.points.tolist()))


@pytest.mark.parametrize("q", [1, 2, 5])
def test_pruning_in_integer_arithmetic_at_every_node_border_and_corner(q):
    generator = np.random.default_rng(q)
    points = 2 * np.column_stack([generator.permutation(24)[:14] for _ in range(2)])
    full = mimic(points, points.sum(axis=1) // 30, 2)
    pruned = full.pruned()
    assert len(pruned) < len(full) / 2
    queries = np.array(list(itertools.product(range(-4, 52), repeat=2)))
    winners = (np.abs(queries[:, None] - pruned.points.astype(int)) ** q).sum(axis=2).argmin(axis=1)
    assert (pruned.labels[winners] == full.predict(queries)).all()
