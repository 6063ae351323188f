"""Work that touches state of the whole process waits its turn, and leaves that state as it was."""

import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor, wait
from fractions import Fraction

import matplotlib
import numpy as np
import pytest
from flint import ctx

from knnproof import FiniteModel, mimic, model_conditions
from knnproof.bounds.evaluation import Bound
from knnproof.bounds.staircase import staircase
from knnproof.kernel import terms as t
from knnproof.locking import exclusively
from knnproof.neighbours.mimic_plot import plot_mimic
from knnproof.neighbours.rho_exact import exact_sign

ONE, HALF = Fraction(1), Fraction(1, 2)
ARB_USERS = {
    "bound": lambda: Bound("root", t.ZERO, t.call("sqrt", t.var("n")), (), ()).value({"n": 2}),
    "staircase": lambda: staircase(100, 9, 1, ONE, ONE, ONE, 16).value.man_exp(),
    "distance": lambda: exact_sign([0.0, 0.0], [1.0, 2.0], [0.5, 3.0], Fraction(1, 3)),
    "constants": lambda: model_conditions(FiniteModel([(0, 0), (1, 1)], [HALF, HALF], [1, -1])),
}


@pytest.mark.parametrize("name", ARB_USERS)
def test_arb_is_used_by_one_thread_at_a_time(name):
    expected, precision = ARB_USERS[name](), ctx.prec
    with ThreadPoolExecutor(1) as pool:
        with exclusively(2):
            future = pool.submit(ARB_USERS[name])
            assert not wait([future], timeout=0.2).done
        assert future.result() == expected
    assert ctx.prec == precision


def test_plots_in_threads_leave_the_settings_alone(tmp_path):
    student = mimic([[0, 0], [1, 1], [2, 0]], ["a", "b", "a"], 2)
    plot_mimic(student, tmp_path / "alone.png")
    filters, parses_math = list(warnings.filters), matplotlib.rcParams["text.parse_math"]
    paths = [tmp_path / f"{number}.png" for number in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda path: plot_mimic(student, path), paths))
    assert (warnings.filters, matplotlib.rcParams["text.parse_math"]) == (filters, parses_math)
    assert {path.read_bytes() for path in paths} == {(tmp_path / "alone.png").read_bytes()}


def test_new_labels_from_two_threads_are_not_swapped():
    class SlowLabel:
        def __init__(self, value):
            self.value = value

        def __hash__(self):
            time.sleep(0.02)
            return id(self)

    def teacher(points):
        return [SlowLabel(x) for x in points[:, 0]]

    student, start = mimic([[0.0], [1.0]], ["a", "b"], teacher=teacher), threading.Barrier(2)

    def ask(x):
        start.wait()
        return student.teacher(np.array([[x]]))[0].value

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(ask, [5.0, 7.0])) == [5.0, 7.0]
