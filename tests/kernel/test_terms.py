"""No ill-formed term can be built, and a term's text reads back as that term."""

import random
from fractions import Fraction

import pytest
from hypothesis import given

from knnproof.derivation.loading import SHIPPED, Loader
from knnproof.derivation.parser import Parser, parse_formula, parse_term
from knnproof.derivation.tokens import Place
from knnproof.kernel import terms as t
from knnproof.kernel.operators import IllFormed
from knnproof.kernel.terms import INFINITY, ONE, TRUE, Source, Symbol, Term
from tests.random_terms import seeded, terms

x, n, w = t.var("x"), t.var("n", integer=True), Term("source", (), Source("w"))
ILL_FORMED = {
    "three arguments of log": lambda: Term("log", (TRUE, ONE, ONE)),
    "an unknown operator": lambda: Term("magic", (ONE,)),
    "a formula in a sum": lambda: ONE + TRUE,
    "an empty sum": lambda: Term("add"),
    "a number in a conjunction": lambda: t.call("and", TRUE, ONE),
    "a source in a product": lambda: w * 2,
    "infinity in a relation": lambda: t.rel(x, "<", INFINITY),
    "a sum over the reals": lambda: t.call("sum", x, x, 1, 2),
    "a sum from minus infinity": lambda: t.call("sum", n, n, -INFINITY, 2),
    "an integral from infinity": lambda: t.call("integral", x, x, INFINITY, 2),
    "a mean over a variable": lambda: t.call("mean", x, x),
    "a finite number": lambda: t.call("finite", ONE),
    "a float": lambda: Term("num", (), 0.5),
    "a second truth": lambda: Term("true", (), "opaque"),
    "a number for a point": lambda: Symbol("D", ("point",))(x),
    "an empty range": lambda: Symbol("h", low=Fraction(1), high=Fraction(0)),
    "an integer between integers": lambda: Symbol(
        "h", gives="integer", low=Fraction(1, 2), high=Fraction(1, 2)
    ),
}


@pytest.mark.parametrize("case", ILL_FORMED)
def test_an_ill_formed_term_cannot_be_built(case):
    with pytest.raises(IllFormed):
        ILL_FORMED[case]()


def shape(term, bound=()):
    """A term up to what printing may change: names of bound variables, brackets, signs and reciprocals."""
    op, args = term.op, term.args
    if term in bound:
        return "bound", bound.index(term)
    if op in t.BINDERS and args[0].op != "source":
        return op, args[0].op, shape(args[1], (args[0], *bound)), *(shape(end, bound) for end in args[2:])
    if op in ("add", "and", "or"):
        parts = [shape(arg, bound) for arg in args]
        return op, *(piece for part in parts for piece in (part[1:] if part[0] == op else [part]))
    if op in ("mul", "div", "neg", "num") or _is_reciprocal(term):
        number, above, below = _factors(term, bound)
        return above[0] if (number, len(above), below) == (1, 1, []) else ("product", number, above, below)
    if op == "pow" and args[0] is t.call("exp", 1):
        return shape(t.call("exp", args[1]), bound)
    return op, term.value, *(shape(arg, bound) for arg in args)


def _is_reciprocal(term):
    return term.op == "pow" and term.args[1].op == "num" and term.args[1].value < 0


def _factors(term, bound):
    """A number, the factors above the line, and the divisors."""
    op, args = term.op, term.args
    if op == "num":
        return term.value, [], []
    if op == "neg":
        number, above, below = _factors(args[0], bound)
        return -number, above, below
    if op == "mul":
        number, above, below = 1, [], []
        for own, up, down in (_factors(arg, bound) for arg in args):
            number, above, below = number * own, above + up, below + down
        return number, above, sorted(below, key=repr)
    if op == "div" or _is_reciprocal(term):
        top, divisor = args if op == "div" else (ONE, args[0] if args[1] is -ONE else args[0] ** -args[1])
        number, above, below = _factors(top, bound)
        own, up, down = _factors(divisor, bound)
        if own and not up and not down:
            return number / own, above, below
        return number, above, sorted([*below, shape(divisor, bound)], key=repr)
    return 1, [shape(term, bound)], []


def test_the_shape_tells_terms_apart():
    texts = ["x - y*z", "(x - y)*z", "x/y/z", "x/(y/z)", "-x^2", "(-x)^2", "x/x", "1"]
    texts += ["integral(x*s, s, 0, 1)", "integral(x*x, x, 0, 1)"]
    assert len({repr(shape(parse_term(text))) for text in texts}) == len(texts)


@seeded(400)
@given(terms(4))
def test_a_random_term_reads_back(term):
    integers = [variable.name for variable in term.free if variable.op == "int"]
    assert shape(parse_term(str(term), integers)) == shape(term)


def test_every_shipped_line_reads_back_in_its_file():
    loader, count = Loader(), 0
    for document in map(loader.load, SHIPPED.rglob("*.md")):
        for entry in document.entries:
            scope = document.scope.binding({p.name.partition("#")[0]: p for p in entry.parameters})
            for term in (entry.body, entry.condition, *(line.goal for line in entry.lines)):
                if term is not TRUE:
                    assert shape(Parser(str(term), scope, Place()).anything()) == shape(term), entry.id
                    count += 1
    assert count > 700


@pytest.mark.parametrize("seed", range(5))
def test_a_bound_variable_never_looks_like_another(seed):
    names = [t.var(name) for name in ("t", "t#0", "t#1", "t'")]
    random.Random(seed).shuffle(names)
    term = t.rel(t.add(*(name * (k + 2) for k, name in enumerate(names))), ">", 0)
    term = t.for_all([name for name in names if name.name != "t"], term)
    assert shape(parse_formula(str(term))) == shape(term)
