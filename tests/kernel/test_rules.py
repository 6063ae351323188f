"""Each rule, on certificates written by hand: it accepts its example and rejects misuse."""

import dataclasses
from fractions import Fraction

import pytest

from knnproof.derivation.parser import Parser
from knnproof.derivation.scope import Scope
from knnproof.derivation.tokens import Place
from knnproof.kernel import terms as t
from knnproof.kernel.context import Context
from knnproof.kernel.rules import Proof, Rejected, Statement, certify, instance, subgoals
from knnproof.kernel.terms import Source, Symbol, Term
from knnproof.search.attempts import library

w, v = (Term("source", (), Source(name)) for name in "wv")
i = Term("source", (), Source("i", "integer"))
x, new = t.var("x"), t.var("s#1")
NAMES = {
    "w": w,
    "v": v,
    "i": i,
    "n": t.var("n", integer=True),
    "Z": Symbol("Z", sources=(w,)),
    "B": Symbol("B", sources=(w,), low=Fraction(0), high=Fraction(1)),
    "W": Symbol("W", sources=(w, v)),
    "f": Symbol("f", ("real",)),
}


def read(text):
    parser = Parser(text, Scope(dict(NAMES), implicit=True), Place())
    term = parser.anything()
    parser.expect("")
    return term


def by(rule, *terms, parts=(), detail=""):
    return Proof(rule, tuple(read(x) if isinstance(x, str) else x for x in terms), tuple(parts), detail)


def arithmetic(*facts, method="real"):
    return by("arithmetic", *facts, detail=method)


def theorem(goal, proof, standing=(), known=None, parameters=()):
    root = Context.standing(*map(read, standing))
    return certify(root, Statement(parameters, read(goal)), proof, known or library())


def accepts(*args, **options):
    try:
        theorem(*args, **options)
    except Rejected:
        return False
    return True


def premises(goal, proof):
    """What a rule leaves to prove."""
    [(_, left)] = subgoals(Context(), read(goal), proof, library())
    return list(map(str, t.conjuncts(left)))


@pytest.mark.parametrize("proof", [by("magic"), arithmetic(method="guess"), by("have", "1 <= 0")])
def test_a_step_that_is_no_rule_or_leaves_a_goal_unproved(proof):
    assert not accepts("1 > 0", proof)


@pytest.mark.parametrize("method", ["linear", "real", "integer"])
def test_arithmetic_uses_only_facts_of_the_context(method):
    proof = arithmetic("x > y + 1", "y > z", method=method)
    assert accepts("x > z", proof, ["x > y + 1", "y > z"])
    assert not accepts("x > z", proof, ["x > y + 1"])
    assert not accepts("x > z + 2", proof, ["x > y + 1", "y > z"])


@pytest.mark.parametrize(
    ("law", "condition"),
    [
        ("x/x == 1", "x != 0"),
        ("x*x^(-1) == 1", "x < 0"),
        ("sqrt(x)^2 == x", "x >= 0"),
        ("sqrt(x^2) == x", "x >= 0"),
        ("(x^2)^(1/2) == -x", "x <= 0"),
        ("exp(log(x)) == x", "x > 0"),
        ("log(x^2) == 2*log(x)", "x > 0"),
        ("x^y > 0", "x > 0"),
        ("x^y*x^(-y) == 1", "x > 0"),
        ("0^x == 0", "x > 0"),
        ("Gamma(x + 1) == x*Gamma(x)", "x > 0"),
        ("Gamma(x) > 0", "x > 0"),
        ("sum(1, j, 1, n) == n", "n >= 0"),
        ("binomial(n, n + 1) == 0", "n >= 0"),
    ],
)
@pytest.mark.parametrize("method", ["linear", "real", "integer"])
def test_a_law_needs_its_side_condition(law, condition, method):
    assert accepts(law, arithmetic(method=method), [condition])
    assert not accepts(law, arithmetic(method=method))


def test_only_integers_have_gaps():
    assert accepts("n^2 >= n", arithmetic(method="integer"))
    assert not accepts("x^2 >= x", arithmetic(method="integer"))
    assert accepts("n >= 1", arithmetic(), ["n > 0"])
    assert not accepts("n/2 >= 1", arithmetic("n/2 > 0"), ["n/2 > 0"])


def test_what_one_branch_learns_does_not_reach_another():
    root = Context()
    assert root.assume(read("x > 0")).decide(read("abs(x) + x/x == x + 1"))
    assert root.decide(read("abs(x) + x/x == x + 1")) is None
    assert root.assume(read("x < 0")).decide(read("abs(x) == x")) is False


def test_what_holds_inside_a_range_stays_inside_it():
    context = Context()
    assert context.decide(read("sum(abs(j) - j, j, 1, n) == 0"))
    assert context.decide(read("integral(abs(s) - s, s, 0, 1) == 0"))
    assert context.decide(read("integral(abs(s) - s, s, 0, x) == 0")) is None
    assert context.decide(read("sum(abs(j) - j, j, n, 1) == 0")) is None


def test_have_proves_its_lemma_first():
    assert accepts("x^2 + 1 > 0", by("have", "x^2 >= 0", parts=[arithmetic(), arithmetic("x^2 >= 0")]))
    assert not accepts("x > 0", by("have", "x > 0", parts=[arithmetic("x > 0")] * 2))


def test_cases_need_both_branches():
    proof = by("cases", "x >= 0", parts=[arithmetic("x >= 0"), arithmetic("x < 0")])
    assert accepts("abs(x) >= x", proof)
    assert not accepts("abs(x) > 0", proof)
    assert not accepts("x >= 0", by("cases", "x >= 0", parts=[arithmetic("x >= 0")] * 2))


def test_assume_takes_only_the_premise():
    proof = by("assume", parts=[arithmetic("x > 1")])
    assert accepts("x > 1 => x > 0", proof)
    assert not accepts("x > 0 => x > 1", proof)
    assert not accepts("x > 1 or x > 0", proof)


def test_fix_needs_a_new_variable_of_the_same_sort():
    assert accepts("forall(s: s^2 >= 0)", by("fix", new, parts=[arithmetic()]))
    assert not accepts("forall(s: s > 0)", by("fix", x, parts=[arithmetic()]), ["x > 0"])
    whole = t.var("s#1", integer=True)
    assert not accepts("forall(s: s^2 >= s)", by("fix", whole, parts=[arithmetic(method="integer")]))
    twice = by("fix", new, parts=[by("fix", new, parts=[arithmetic()])])
    assert not accepts("forall(s, u: s == u)", twice)


def test_a_fact_about_one_draw_does_not_hold_at_all_draws():
    fix = by("fix", parts=[arithmetic()])
    assert accepts("forall(w: Z > 0)", fix, ["Z > 0"])
    assert not accepts("Z > 0 => forall(w: Z > 0)", by("assume", parts=[fix]))
    mean = "mean(abs(Z), w) == mean(Z, w)"
    assert accepts(f"forall(w: Z > 0) => {mean}", by("assume", parts=[arithmetic()]))
    assert not accepts(f"Z > 0 => {mean}", by("assume", parts=[arithmetic()]))
    assert not accepts("forall(w: W > 0) => forall(v: W > 0)", by("assume", parts=[fix]))


def test_instance_leaves_the_premises_to_prove():
    goal = "log(x) < log(1) + x/1 - 1 or x == 1 and log(x) == log(1)"
    proof = by("instance", "x", "1", parts=[arithmetic()], detail="log_tangent")
    assert theorem(goal, proof, ["x > 0"]) == {"log_tangent"}
    assert not accepts(goal, proof, ["x >= 0"])
    assert not accepts(goal, dataclasses.replace(proof, parts=()), ["x > 0"])
    assert not accepts(goal, dataclasses.replace(proof, detail="not_yet_stated"), ["x > 0"])
    assert not accepts("log(x) < 0", proof, ["x > 0"])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("pythagoras", []),
        ("pythagoras", ["x > 0"]),
        ("pythagoras", [t.INFINITY]),
        ("binomial_theorem", ["1", "1", "x"]),
        ("binomial_theorem", ["1", "1", "n/2"]),
        ("continuous_integrable", ["x", "0", "1"]),
        ("continuous_integrable", [t.function([NAMES["n"]], t.ONE), "0", "1"]),
        ("rewrite", ["u -> u", "0", "0"]),
        ("term_of_average", ["w", "1", "1"]),
        ("bienayme", ["i", "i", "1", "1"]),
        ("function_of_independent", ["i", "w", "Z", "u -> u*Z"]),
        ("average_as_sum", ["i", "u -> u*i", "n"]),
    ],
)
def test_instance_refuses_an_argument_of_the_wrong_sort_or_dependence(name, values):
    with pytest.raises(Rejected):
        instance(library()[name], by("", *values).terms)


def test_a_bound_variable_is_renamed_rather_than_captured():
    lemma = {"lemma": Statement((x,), read("integral(x, s, 0, 1) == x"))}
    assert not accepts("integral(s, s, 0, 1) == s", by("instance", "s", detail="lemma"), known=lemma)
    assert t.var("s") in instance(lemma["lemma"], (t.var("s"),)).args[0].free


def test_a_parameter_must_be_arbitrary():
    assert accepts("x > 0", arithmetic(), ["x > 0"])
    assert not accepts("x > 0", arithmetic(), ["x > 0"], parameters=(x,))
    known = {"hypothesis": Statement((), read("x > 0"))}
    assert accepts("x > 0", by("instance", detail="hypothesis"), known=known)
    assert not accepts("x > 0", by("instance", detail="hypothesis"), known=known, parameters=(x,))
    assert not accepts("Z > 0", arithmetic(), ["Z > 0"], parameters=(w,))
    with pytest.raises(Rejected):
        certify(Context().assume(read("Z > 0")), Statement((), read("Z > 0")), arithmetic(), {})


def test_specialise():
    def proof(general, value):
        return by("specialise", general, value, parts=[arithmetic(general)])

    real, whole, mean = "forall(s: f(s) > 0)", "forall(integer j: f(j) > 0)", "forall(s: mean(s*Z, w) == 0)"
    assert accepts("f(x) > 0", proof(real, "x"), [real])
    assert not accepts("f(x) > 0", proof(real, "x"))
    assert accepts("f(n) > 0", proof(whole, "n"), [whole])
    assert not accepts("f(x) > 0", proof(whole, "x"), [whole])
    assert not accepts("mean(Z*Z, w) == 0", proof(mean, "Z"), [mean])


def test_average_of_a_mean():
    like = by("average", "mean(B, w)")
    assert premises("2*mean(B, w) <= 2", like) == ["finite(mean(B, w))", "forall(w: 2*B <= 2)"]
    finite, pointwise = "finite(mean(B, w))", "forall(w: 2*B <= 2)"
    parts = [by("bounded"), by("fix", parts=[arithmetic()]), arithmetic(finite, pointwise)]
    whole = by("average", "mean(B, w)", parts=[by("have", finite, pointwise, parts=parts)])
    assert accepts("2*mean(B, w) <= 2", whole)


@pytest.mark.parametrize("goal", ["mean(Z, w) <= Z", "mean(Z, w) != 0"])
def test_average_refuses_a_free_source_and_a_disequality(goal):
    with pytest.raises(Rejected):
        premises(goal, by("average", "mean(Z, w)"))


@pytest.mark.parametrize(
    ("goal", "pointwise"),
    [
        ("mean(Z, w)*mean(Z, w) == mean(Z*Z, w)", "Z*mean(Z, w) == Z*Z"),
        ("1/mean(Z, w) == mean(1/Z, w)", "1/mean(Z, w) == 1/Z"),
        ("exp(mean(Z, w)) == mean(exp(Z), w)", "exp(mean(Z, w)) == exp(Z)"),
    ],
)
def test_average_opens_a_mean_only_where_the_goal_is_affine_in_it(goal, pointwise):
    assert premises(goal, by("average", "mean(Z, w)"))[-1] == str(read(f"forall(w: {pointwise})"))


def test_fubini_asks_for_a_bound():
    left = premises("mean(mean(W, w), v) == mean(mean(W, v), w)", by("average", "mean(W, w)"))
    assert str(read("bounded(W, v, w)")) in left


def test_average_of_an_integral_asks_for_its_direction_and_convergence():
    goal = "integral(f(s), s, 0, x) >= 0"
    left = premises(goal, by("average", "integral(f(s), s, 0, x)"))
    assert {"0 <= x", "finite(integral(f(s), s, 0, x))"} <= set(left)
    assert "x > 0" in premises(goal, by("average", "integral(f(s), s, 0, x)", detail="spread"))


def test_a_sum_of_positive_terms_may_be_empty():
    assert "0 > 0" in premises("sum(1, j, 1, n) > 0", by("average", "sum(1, j, 1, n)"))
    with pytest.raises(Rejected):
        premises("sum(1, j, 1, oo) > 0", by("average", "sum(1, j, 1, oo)", detail="spread"))


@pytest.mark.parametrize(
    ("goal", "holds"),
    [
        ("finite(integral(exp(s)*floor(s), s, 0, x))", True),
        ("finite(mean(exp(B), w))", True),
        ("finite(mean(1/i, i))", True),
        ("finite(integral(1/s, s, 0, 1))", False),
        ("finite(integral(s^x, s, 0, 1))", False),
        ("finite(integral(tan(s), s, 0, 2))", False),
        ("finite(integral(f(s), s, 0, 1))", False),
        ("finite(integral(1, s, 0, oo))", False),
        ("finite(sum(1, j, 0, oo))", False),
        ("finite(mean(Z, w))", False),
        ("finite(mean(1/B, w))", False),
        ("bounded(sum(1, j, 1, floor(Z)), w)", False),
    ],
)
def test_bounded_by_shape(goal, holds):
    assert (accepts(goal, by("bounded")) or accepts(goal, by("bounded", parts=[arithmetic()]))) == holds


def test_a_given_bound_may_not_vary():
    pointwise = by("fix", parts=[arithmetic("abs(Z) <= x")])
    assert accepts("bounded(Z, w)", by("bounded", "x", parts=[pointwise]), ["abs(Z) <= x"])
    assert not accepts("bounded(Z, w)", by("bounded", "abs(Z)", parts=[by("fix", parts=[arithmetic()])]))


def test_a_mean_splits_only_into_bounded_parts():
    assert accepts("mean(B + 1, w) == mean(B, w) + 1", arithmetic())
    assert not accepts("mean(Z + 1, w) == mean(Z, w) + 1", arithmetic())


@pytest.mark.parametrize(
    ("goal", "holds"),
    [
        ("exp(x) < 2.7183", True),
        ("x - x^2 < 0.2501", True),
        ("integral(exp(s*x), s, 0, 1) > 0.5", True),
        ("exp(x) < 2.7182", False),
        ("x > 0", False),
        ("x < 1", False),
        ("abs(x - 1/3) > 0", False),
        ("1/x > 0", False),
        ("log(x) < 1 and log(x) != 0", False),
        ("0^x == 0", False),
        ("floor(x) == 0", False),
        ("x + y > -1000", False),
        ("integral(1/s, s, 0, 1) > 1", False),
    ],
)
def test_enclose_on_the_unit_interval(goal, holds):
    box = ["x >= 0", "x <= 1"]
    assert accepts(goal, by("enclose", *box, parts=[arithmetic(*box)], detail="32"), box) == holds


def test_enclose_leaves_its_box_to_prove():
    proof = by("enclose", "x <= 1", parts=[arithmetic()], detail="64")
    assert accepts("exp(x) < 3", proof, ["x <= 1"])
    assert not accepts("exp(x) < 3", proof, ["x <= 2"])
    assert not accepts("exp(x) < 3", by("enclose", "x <= y", parts=[arithmetic()], detail="64"), ["x <= y"])
    assert not accepts("exp(x) < 3", dataclasses.replace(proof, detail="2"), ["x <= 1"])
