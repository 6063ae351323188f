import math
from collections import Counter

import numpy as np
import pytest

from knnproof import InputError, mimic
from tests.neighbours.rho_oracle import true_ranking

pytestmark = pytest.mark.filterwarnings("error")

X = np.random.default_rng(0).random((8, 2))
Y = np.arange(8) % 2
PAIR = [(0, 0), (4, 1)]


def in_disc(points):
    return np.hypot(*(points - 0.5).T) < 0.3


@pytest.mark.parametrize("placement", ["even", "random", "fitted"])
def test_counts(placement):
    assert len(mimic(X, Y, 2, placement=placement).points) == 8 * 8
    student = mimic(X, Y, 2, 8, placement=placement)
    assert student.points.shape == (16 * 16, 2)
    assert all(np.isin(X[:, axis], student.axes[axis]).all() for axis in (0, 1))
    assert len(student.add((0.123, 7), 1).points) == 16 * 16 + 2 * 16 + 1


def test_even_lines_miss_the_lines_that_are_there():
    assert mimic([0, 2, 4], ["a", "b", "a"], 2, 2).axes[0].tolist() == [0, 1, 2, 3, 4]
    assert [len(axis) for axis in mimic([(0, 5), (1, 5)], [0, 1], 2, 3).axes] == [5, 1]


@pytest.mark.parametrize(
    "labels",
    [
        [-1, 1],
        ["1", 1],
        [None, (1, 2)],
        [[1], [2, 3]],
        [{"a": 1}, {}],
        [2**70, 1],
        [0.5, 3],
        ["a\0", "a" * 99],
    ],
)
def test_labels_come_back_as_they_were_given(labels):
    student = mimic(PAIR, labels, 2)
    for returned in (student.predict(PAIR), student.labels[[0, 3]], student.pruned().predict(PAIR)):
        assert [(type(label), label) for label in returned.tolist()] == [(type(x), x) for x in labels]


def test_an_added_label_of_another_type_converts_nothing():
    student = mimic(PAIR, [1, 2], 2).add((9, 9), "three")
    assert student.predict([*PAIR, (9, 9)]).tolist() == [1, 2, "three"]


def test_more_labels_than_a_byte_holds():
    points = np.random.default_rng(1).random((255, 2))
    student = mimic(points, range(255), 2).add((2, 2), 255).add((3, 3), 256)
    assert student.predict([*points, (2, 2), (3, 3)]).tolist() == list(range(257))


def test_a_failed_update_changes_nothing_and_a_pruned_copy_is_independent():
    student = mimic(PAIR, ["a", "b"], 2)
    with pytest.raises(InputError, match="two labels"):
        student.add((0, 0), "c")
    assert student.classes.tolist() == ["a", "b"]
    student.pruned().add((1, 2), "c")
    assert student.labels.tolist() == ["a", "a", "b", "b"]
    assert student.add((0, 1), "b").labels.tolist() == ["a", "b", "b", "b"]


def test_the_set_is_not_tied_to_the_callers_arrays():
    points, labels = X.copy(), Y.copy()
    student = mimic(points, labels, 2)
    points[:], labels[:] = 0, 0
    assert (student.add((2, 2), 0).predict(X) == Y).all()


@pytest.mark.parametrize(("p", "k"), [(0.5, 3), (2, 4), (math.inf, 2)])
def test_a_k_nn_teacher_labels_the_new_nodes_and_s_keeps_its_labels(p, k):
    points = [(0, 0), (1, 3), (2, 1), (3, 4), (4, 2), (5, 5)]
    labels = ["a", "b", "c", "a", "b", "a"]
    student = mimic(points, labels, p, k=k)
    for node, label in zip(map(tuple, student.points.tolist()), student.labels, strict=True):
        ballots = Counter(labels[site] for site in true_ranking(points, node, p)[:k])
        assert label == (labels[points.index(node)] if node in points else ballots.most_common(1)[0][0])


def test_any_function_can_teach():
    student = mimic(X, ["own"] * 8, lines=5, teacher=lambda points: np.where(in_disc(points), "in", "out"))
    own = (student.points[:, None] == X).all(axis=2).any(axis=1)
    assert (student.labels == np.where(own, "own", np.where(in_disc(student.points), "in", "out"))).all()


@pytest.mark.parametrize("dimension", [1, 2, 3])
@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-320, 0), (1e298, 0), (1, 1e14)])
def test_bulk_prediction_is_the_same_as_few_at_a_time(dimension, scale, shift):
    generator = np.random.default_rng(3)
    student = mimic(generator.permutation(30)[: 6 * dimension].reshape(6, -1) * scale + shift, range(6), 2, 3)
    columns = []
    for axis in student.axes:
        middles = (axis[1:] + axis[:-1]) / 2
        spread = generator.uniform(-5, 35, 40) * scale + shift
        pool = [
            middles,
            np.nextafter(middles, np.inf),
            np.nextafter(middles, -np.inf),
            spread,
            [-1e308, 1e308],
        ]
        columns.append(generator.choice(np.concatenate(pool), 20_000))
    queries = np.column_stack(columns)
    assert (student.predict(queries) == np.concatenate([*map(student.predict, np.split(queries, 4))])).all()


def test_pruning_leaves_a_number_of_points_linear_in_the_lines():
    small, large = (len(mimic(X, Y, 2, lines).pruned()) for lines in (128, 512))
    assert 3 < large / small < 5
    assert large < 520**2 / 50


def test_known_areas_and_that_a_denser_grid_can_be_worse():
    student = mimic(PAIR, [0, 1], 2)
    found = student.disagreement(0.001)
    assert found.certain and abs(found.area - 1 / 16) <= found.error <= 0.001 * found.area
    found = mimic(PAIR, [0, 1], teacher=student.teacher).add((1.5, 0.5), 0).disagreement()
    assert abs(found.area - 3 / 4) <= found.error < 0.05


@pytest.mark.parametrize("p", [1e-15, 0.25, 1, 3, 500, math.inf])
@pytest.mark.parametrize("points", [X, [(0, 0), (1, 1), (3, 1), (4, 4), (0, 3), (3, 4), (2, 2), (4, 0)]])
def test_certain_bounds_contain_a_large_sample(p, points):
    student = mimic(points, Y, p, 3)
    found = student.disagreement(0.02)
    queries = np.random.default_rng(4).uniform(*student.window, (40_000, 2))
    sampled = (student.predict(queries) != student.teacher(queries)).mean()
    assert found.certain and found.share_error <= 0.02 * found.share
    assert abs(sampled - found.share) <= found.share_error + 4 * math.sqrt(sampled / len(queries))


def test_a_sampled_bound_contains_the_known_area():
    corners = [(0, 0), (0, 1), (1, 0), (1, 1)]
    found = mimic(corners, [False] * 4, teacher=in_disc).disagreement()
    assert not found.certain
    assert abs(found.area - math.pi * 0.09) <= found.error < 0.06 * found.area


@pytest.mark.parametrize("points", [[(0, 0), (0, 1)], [(0, 1), (0, 0)]])
@pytest.mark.parametrize("window", [[(-8, 0), (0, 1)], [(0, 0), (8, 1)]])
def test_ties_that_cover_an_area_are_measured(points, window):
    found = mimic(points, [0, 1], math.inf, window=window).disagreement(0.001)
    assert found.certain and abs(found.area - 29 / 8) <= found.error < 0.01


def test_a_window_a_few_floats_wide_gets_an_honest_bound():
    found = mimic(np.array(PAIR) * 5e-324, [0, 1], 2).disagreement()
    assert abs(found.share - 1 / 64) <= found.share_error


def test_points_that_fill_a_grid_disagree_only_at_infinite_p():
    corners = [(0, 0), (0, 1), (8, 0), (8, 1)]
    assert mimic(corners, [0, 1, 0, 1], 7).disagreement().error == 0
    found = mimic(corners, [0, 1, 0, 1], math.inf).disagreement()
    assert found.share - found.share_error > 0.3


@pytest.mark.parametrize("options", [{"p": 2}, {"p": 2, "placement": "fitted"}, {"teacher": in_disc}])
def test_refining_meets_the_tolerance_without_much_excess(options):
    student = mimic(X, in_disc(X) if "teacher" in options else Y, tolerance=0.02, **options)
    queries = np.random.default_rng(5).uniform(*student.window, (50_000, 2))
    assert 0.008 < (student.predict(queries) != student.teacher(queries)).mean() < 0.02


@pytest.mark.parametrize("p", [0.25, 2])
def test_fitted_lines_beat_even_lines_with_twice_the_points(p):
    fitted = mimic(X, Y, p, 24, placement="fitted").disagreement()
    even = mimic(X, Y, p, 38).disagreement()
    assert fitted.share + fitted.share_error < even.share - even.share_error


@pytest.mark.slow
def test_fitted_lines_in_three_dimensions():
    points = np.random.default_rng(6).random((4, 3))
    fitted, even = (mimic(points, [0, 1, 0, 1], 2, 4, placement=way) for way in ("fitted", "even"))
    assert len(fitted) == 8**3
    assert fitted.disagreement(0.2).share < 0.8 * even.disagreement(0.2).share


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"p": 0}, "greater than 0"),
        ({"p": None}, "must be a number"),
        ({"X": [], "y": []}, "empty"),
        ({"X": [(0, 0), (math.nan, 1)]}, "NaN"),
        ({"X": [(0.0, 1), (-0.0, 1)]}, "two labels, 0 and 1"),
        ({"X": [(0, 0), (1e308, 1)]}, "larger in size"),
        ({"X": np.eye(2, 30)}, "30 coordinates"),
        ({"y": [0]}, "one label for each"),
        ({"y": [0.0, math.nan]}, "NaN"),
        ({"lines": -1}, "whole number"),
        ({"lines": 2.5}, "whole number"),
        ({"lines": 10**5}, "past the limit"),
        ({"lines": 10**5000}, "past the limit"),
        ({"lines": 2000, "placement": "fitted"}, "use even placement"),
        ({"k": 3}, "only 2 points"),
        ({"placement": "best"}, "placement must be"),
        ({"tolerance": 0}, "share between"),
        ({"tolerance": 1e-12}, "out of reach"),
        ({"window": [(1, 0), (4, 1)]}, "must contain"),
        ({"teacher": lambda points: [0]}, "teacher's answer"),
    ],
)
def test_bad_input(changes, cause):
    with pytest.raises(InputError, match=cause):
        mimic(**{"X": PAIR, "y": [0, 1], "p": 2, **changes})
