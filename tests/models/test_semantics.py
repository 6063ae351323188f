"""Means in concrete models, against risks that are known exactly."""

from fractions import Fraction

import pytest

from knnproof.derivation.loading import SHIPPED, Loader
from knnproof.kernel.questions import index_lengths
from knnproof.semantics.interpretation import as_term
from knnproof.semantics.world import World


def value(text, model, changes):
    source = f"```chain\nuse setting\nmodel chosen: {model}\n  {changes}\nlet wanted = {text}\n```"
    document = Loader().load(SHIPPED / "knn-rates" / "unsaved.md", source)
    world = World(document.models["chosen"], index_lengths(document.standing))
    return as_term(world.at({}, 10**7)(document.scope.names["wanted"].term)).value


@pytest.mark.parametrize(
    ("text", "model", "changes", "exact"),
    [
        ("excess", "unit_interval", "n = 2, k = 1", Fraction(7, 40)),
        ("L2", "unit_interval", "n = 2, k = 1", Fraction(31, 30)),
        ("excess", "three_points", "n = 3, k = 1", Fraction(1867, 14400)),
        ("L2", "three_points", "n = 3, k = 1", Fraction(211, 225)),
        ("E(Uk^2)", "three_points", "n = 3, k = 2", Fraction(3, 10)),
        ("G(1/3)", "unit_interval", "n = 2", Fraction(1, 3)),
        ("mu(oball(x, 1))", "three_points", "n = 2", Fraction(7, 18)),
    ],
)
def test_exact_values(text, model, changes, exact):
    assert value(text, model, changes) == exact
