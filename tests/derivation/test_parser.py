import pickle
from fractions import Fraction

import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from knnproof import InputError
from knnproof.crosscheck.digits import evaluate
from knnproof.derivation.parser import parse_formula, parse_term
from knnproof.derivation.sympy_in import from_sympy
from knnproof.derivation.sympy_out import to_sympy
from knnproof.kernel import terms as t

x, y = t.var("x"), t.var("y")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2^2", -4),
        ("2^-1", 0.5),
        ("2^3^2", 512),
        ("2**3**2", 512),
        ("8/4/2", 1),
        ("8 - 4 - 2", 2),
        ("1/2^2", 0.25),
        ("2*3!", 12),
        ("4^1/2", 2),
        ("1.5e2", 150),
        ("|1 - |2 - 5||", 2),
        ("min(3, 1, 2)", 1),
        ("sum(i, i, 1, 4) + sum(i, i, 3, 2)", 10),
        ("[1 < 2 < 3] + [2 < 1 or not 1 < 2]", 1),
    ],
)
def test_precedence_and_meaning(text, value):
    assert evaluate(parse_term(text)) == value


def test_decimals_are_exact():
    assert parse_term("0.1").value == Fraction(1, 10)


@pytest.mark.parametrize(
    ("pasted", "typed"),
    [
        ("√x ≤ (x + 1)÷2", "sqrt(x) <= (x + 1)/2"),
        ("α₁·β² ≥ −λ", "alpha_1*beta^2 >= -lambda"),
        ("x^⅔\u200b ≤ ⅕", "x^(2/3) <= 1/5"),
        ("log2(x)^2 >= log10(x)", "(log(x)/log(2))^2 >= log(x)/log(10)"),
        ("ln(x) ≠ |x|⁻¹", "log(x) != abs(x)^(-1)"),
        ("⌊x⌋ = ⌈x⌉", "floor(x) == ceil(x)"),
        ("p ∈ (0, 1]", "0 < p <= 1"),
        ("e^x > 0", "exp(x) > 0"),
    ],
)
def test_pasted_formulas_read_as_typed_ones(pasted, typed):
    assert parse_formula(pasted) is parse_formula(typed)


def test_names_that_sympy_owns_are_variables():
    names = {variable.name for variable in parse_term("E*I*N*S*gamma*lambda").free}
    assert names == {"E", "I", "N", "S", "gamma", "lambda"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x < 1", "products need a *"),
        ("x < 0,5", "decimals are written with a point"),
        ("Exp(x) < 1", "did you mean exp?"),
        ("k(n - 1) < 1", "a product is written k*(...)"),
        ("log(x, 2) < 1", "takes 1 argument"),
        ("x + oo < 1", "oo can only be a limit"),
        ("(x < 1) + 1 < 2", "expected a number"),
        ("x + 1", "expected a condition"),
        ("1e999999999 > x", "more than 1,000 digits"),
        ("(" * 100 + "x" + ")" * 100 + " > 1", "nested deeper"),
        ("(" * 20_000 + "x" + ")" * 20_000 + " > 1", "longer than the limit"),
        ("__import__('os').getcwd() > 1", "is not a function"),
    ],
    ids=lambda text: text[:20],
)
def test_errors_name_their_cause(text, message):
    with pytest.raises(InputError) as caught:
        parse_formula(text)
    assert message in str(caught.value)


def test_substitution_renames_a_bound_variable():
    integral = t.substitute(parse_term("integral(x*y, x, 0, 1)"), {y: x})
    assert evaluate(integral, {x: Fraction(4)}) == 2


def test_equal_terms_are_one_object_even_after_pickling():
    term = parse_term("sum(x^i/i!, i, 0, oo)")
    assert pickle.loads(pickle.dumps(term)) is term


TERMS = st.recursive(
    st.sampled_from([x, y, t.PI, t.num(2), t.num(-3), t.num(Fraction(-1, 2)), t.num(-1)]),
    lambda inner: st.one_of(
        st.builds(t.call, st.sampled_from(["add", "mul", "max"]), inner, inner),
        st.builds(t.call, st.sampled_from(["neg", "abs", "sin"]), inner),
        st.builds(lambda a, b: a / (b**2 + 1), inner, inner),
        st.builds(
            lambda a, b, n: a * (b**2 + 1) ** n, inner, inner, st.sampled_from([-2, -1, Fraction(1, 2)])
        ),
    ),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TERMS)
def test_printing_and_sympy_keep_the_value(term):
    point = {x: Fraction(3, 7), y: Fraction(-5, 3)}
    for other in (parse_term(str(term)), from_sympy(to_sympy(term))):
        assert float(evaluate(other, point)) == pytest.approx(float(evaluate(term, point)))


def test_a_relation_stays_a_relation_in_sympy():
    assert isinstance(to_sympy(parse_formula("1 <= 2")), sp.Le)


WORDS = (
    "x 1 2.5 ( ) [ ] | , + - * / ^ ! < <= == and not => -> : oo e sum integral forall exists max log ² √ ½ in"
)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join) | st.text(max_size=12))
def test_any_text_is_read_or_refused(text):
    try:
        formula = parse_formula(text)
    except InputError as error:
        assert error.cause
    else:
        assert formula.kind == "formula"
