"""Random terms with means and sums, in a finite probability space that is gone through draw by draw."""

from contextlib import suppress
from fractions import Fraction
from itertools import product

from hypothesis import strategies as st

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.context import Context
from knnproof.kernel.rules import Rejected, averaged
from knnproof.kernel.terms import Source, Symbol, Term
from tests.oracle import Oracle, Unsure
from tests.random_terms import both_lengths, j, n, run

w, v = (Term("source", (), Source(name)) for name in "wv")
Z, V, W = Symbol("Z", sources=(w,))(), Symbol("V", sources=(v,))(), Symbol("W", sources=(w, v))()
B = Symbol("B", sources=(w,), low=Fraction(0), high=Fraction(1))()
#: Each source is -1, 0 or 2, with these weights.
WEIGHTS = {Fraction(-1): Fraction(1, 2), Fraction(0): Fraction(1, 3), Fraction(2): Fraction(1, 6)}
w1, v1 = (Term("draw", (t.ONE,), source) for source in (w, v))
MEANINGS = {Z: w1, V: v1 + 2, W: w1 * v1 + w1 * w1, B: (w1 + 1) / 3}
POINTS = [dict(zip((w, v, n), p, strict=True)) for p in product(WEIGHTS, WEIGHTS, map(Fraction, (-1, 2)))]
FACTS = [t.rel(Z, ">", 0), t.rel(Z, "==", 0), t.rel(W, ">", 0), t.rel(B, ">", 0), t.rel(V, "<", 2)]
FACTS += [t.forall(w, t.rel(W, ">=", 0)), t.forall(v, t.rel(W, ">=", 0)), t.forall(v, t.rel(V, ">", 0))]
FACTS += [t.call("bounded", t.function([w], Z)), t.call("bounded", t.function([w], W)), t.rel(n, ">", 0)]


class Space(Oracle):
    def value(self, term, point):
        term = MEANINGS.get(term, term)
        if term.op == "draw":
            return point[term.value]
        if term.op == "mean":
            return sum(weight * self.body(term, point)(draw) for draw, weight in WEIGHTS.items())
        return super().value(term, point)

    def predicate(self, formula, point):
        if formula.op != "forall":
            return formula.op in ("finite", "bounded")
        variable, body = formula.args
        places = WEIGHTS if variable.op == "source" else map(Fraction, range(-2, 4))
        return all(self.truth(body, {**point, variable: place}) for place in places)


SPACE = Space(total=True)


@st.composite
def terms(draw, depth=3, leaves=(Z, V, W, B, n, t.ONE, -t.ONE)):
    def sub(*more):
        return draw(terms(depth - 1, (*more, *leaves)))

    shapes = ["leaf", "mean", "mean", "mean", "add", "mul", "div", "abs", "max", "ind", "sum", "floor"]
    shape = draw(st.sampled_from(shapes)) if depth else "leaf"
    if shape == "leaf":
        return draw(st.sampled_from(leaves))
    if shape == "mean":
        return t.call("mean", draw(st.sampled_from([w, v])), sub())
    if shape == "sum":
        return t.call("sum", j, sub(j, j), 1, draw(st.sampled_from([n, t.call("floor", Z)])))
    if shape == "ind":
        return t.call("ind", t.rel(sub(), draw(st.sampled_from([">", "<=", "=="])), 0))
    return t.call(shape, sub()) if shape in ("abs", "floor") else t.call(shape, sub(), sub())


@both_lengths(100, 3_000)
def test_a_normal_form_has_the_value_and_sign_of_its_term_at_the_present_draw(examples):
    def check(term, facts):
        condition = t.all_of(*facts)
        context = Context().assume(condition)
        p = context.normal(term)
        normal, signs = po.to_term(p), context.sign(p)
        for point in (point for point in POINTS if SPACE.truth(condition, point)):
            with suppress(Unsure):
                value = SPACE.value(term, point)
                assert SPACE.value(normal, point) == value, (term, normal, condition, point)
                assert SPACE.sign(value) in signs, (term, signs, condition, point)
                yield point

    run(examples, check, terms(), st.lists(st.sampled_from(FACTS), max_size=3))


@both_lengths(100, 3_000)
def test_whatever_average_yields_is_true(examples):
    def check(left, right, relation, mode):
        goal = t.rel(left, relation, right)
        for like in (sub for sub in t.subterms(goal) if sub.op in ("mean", "sum")):
            with suppress(Rejected, Unsure):
                formula = averaged(goal, (like,), mode)
                for point in POINTS[::3]:
                    assert SPACE.truth(formula, point), (formula, point)
                    yield point

    relations = st.sampled_from(["<", "<=", "==", ">="])
    run(examples, check, terms(), terms(2), relations, st.sampled_from(["", "spread"]))
