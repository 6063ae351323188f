"""The tables of moves."""

import pytest

from knnproof.kernel import terms as t
from knnproof.kernel.context import Context
from knnproof.search.engine.goals import Goal, glance
from knnproof.search.scalar import algebra, calculus, occasions, order, subdivision
from knnproof.search.scalar.moves import Features

X, Y, N = t.var("x"), t.var("y"), t.var("n", integer=True)


def goal(formula, *facts):
    return Goal(order.new_search({}, {}), Context().assume(t.all_of(*facts)), formula)


def above_tangent(u):
    return t.rel(t.call("exp", u), ">=", u + 1)


@pytest.mark.parametrize(
    ("condition", "holds", "fails"),
    [
        (occasions.one_real_variable, X, N),
        (occasions.one_integer_variable, N, X),
        (occasions.several_variables, X * Y, X),
        (occasions.tower_in_one_variable, t.call("exp", X), X),
        (occasions.is_constant, t.PI, X),
        (occasions.has_binders, t.call("integral", Y, t.call("exp", Y**3), 0, X), X),
    ],
)
def test_conditions(condition, holds, fails):
    assert condition(Features(goal(above_tangent(holds))))
    assert not condition(Features(goal(above_tangent(fails))))


def test_a_feature_is_not_worked_out_before_a_move_asks_for_it(monkeypatch):
    monkeypatch.setattr(calculus, "forms", lambda *_: pytest.fail("derivatives were taken too early"))
    offered = order.offered(goal(above_tangent(X)))
    assert next(offered) == (1, glance)
    assert any(tactic is algebra.by_factors for _, tactic in offered)


def test_an_open_case_ends_the_plan():
    offered = list(order.offered(goal(above_tangent(t.call("max", X, Y)))))
    assert offered[-1][0] == 1
    assert all(tactic is not algebra.by_factors for _, tactic in offered)


def test_intervals_come_early_only_on_a_bounded_range():
    def turns(*facts):
        loose = goal(t.rel(t.call("exp", X), ">=", X), *facts)
        return [share for share, tactic in order.offered(loose) if tactic is subdivision.enclosing]

    assert 0.3 in turns(t.rel(X, ">=", 0), t.rel(X, "<=", 1))
    assert 0.3 not in turns(t.rel(X, ">=", 0))
