"""The cells in which SymPy works on a step: which a step gets, what they compute, and that edits count."""

import ast
import sys

import pytest
import sympy as sp

import knnproof
from knnproof.report.explorer import Explorer
from knnproof.report.notebook import notebook
from knnproof.report.workings import running
from knnproof.report.workings.choosing import workings

PARTS = """
source w
real T on w in [0, 1]
let G(s) = mean([0 < T <= s], w)
claim square: mean(T^2, w)
  = G(1) - integral(2*s*G(s), s, 0, 1)  by parts
    @ display (3)
    printed = 1 - integral(2*s*G(s), s, 0, 1)
"""


def only(result):
    (worked,) = workings(Explorer(result), "proof")
    return worked


@pytest.mark.parametrize(
    ("claim", "title", "rows"),
    [
        (
            "claim c(z) if z >= 0: z*exp(-z^2/8) <= 5/4",
            "Find the maximum",
            ["it is 0 at: 2", "limits at the ends: 0, 0", "bound - maximum: 5/4 - 2*exp(-1/2)"],
        ),
        ("claim c(x) if 0 < x <= 1: x*log(x) >= -1/e", "Find the minimum", ["minimum: -exp(-1)"]),
        ("claim c(x) if x > 0: log(x) <= x - 1", "Differentiate", ["at: 1", "second derivative: x**(-2)"]),
        (
            "claim c(p, h) if p >= 0 and h >= 0: 1 + p*(exp(h) - 1) <= exp(h*p + h^2/8)",
            "Differentiate",
            ["second derivative: (p*exp(h) + p - 1)**2/(4*(p*exp(h) - p + 1)**2)"],
        ),
        (
            "claim c(l, t) if l > 0: exp(-t^2/2) <= exp(l^2/2 - l*t)",
            "Differentiate",
            ["at: t", "second derivative: 1"],
        ),
        (
            "claim c(l, t) if l > 0 and t > 0: 0 <= exp(l^2/2 - l*t)",
            "Choose the parameter",
            ["its slope is 0 at: t", "its value there: exp(-t**2/2)"],
        ),
        ("claim c(a, b): 2*a*b <= a^2 + b^2", "Check the difference", ["larger - smaller: (a - b)**2"]),
        (
            "claim c(a, b) if a + b == 1: a*b <= 1/4",
            "Check the difference",
            ["larger - smaller: (2*b - 1)**2/4"],
        ),
        (
            "claim c: integral(u*exp(-u), u, 0, oo) == 1",
            "Check the difference",
            ["left: 1", "left - right: 0"],
        ),
        (
            "claim c: integral(u*exp(u), u, 0, 1) == e - integral(exp(u), u, 0, 1)",
            "Integrate by parts",
            ["u: u", "v: exp(u)", "by parts - the line: 0"],
        ),
        (
            "refute c(x) if x > 0: sqrt(x) <= x  with x = 1/4",
            "See it fail",
            ["its sides: 0.50000000, 0.25000000", "the line is: False", "conditions come to: True"],
        ),
        ("refute c: pi <= 3", "See it fail", ["sides: 3.1415927, 3.0000000", "the line is: False"]),
        ("claim c(x, y): abs(x + y) <= abs(x) + abs(y)", "Try numbers", ["the line is: True"]),
    ],
)
def test_the_shape_of_a_step_chooses_its_cell(checked, claim, title, rows):
    worked = only(checked(claim))
    assert worked.working.title == title
    assert set(rows) <= set(repr(worked.shown).split("\n"))


def test_integrating_by_parts_finds_the_missing_boundary_term(checked, tmp_path):
    explorer = Explorer(checked(PARTS))
    repaired, printed = workings(explorer, "proof")
    assert repr(repaired.shown).startswith("f: s**2\n") and repr(repaired.shown).endswith("line: 0")
    assert repr(printed.shown).endswith("line: Mean(Indicator((T(w) <= 1) & (0 < T(w))), w) - 1")
    text = "\n".join(cell.source for cell in notebook([explorer], tmp_path, outputs=False).cells)
    assert "Line 7, at display (3), is ✓\N{NO-BREAK SPACE}proved." in text
    assert "The printed version on line 9, at display (3), is **✗\N{NO-BREAK SPACE}refuted**." in text


def test_a_formula_that_tests_a_limit_does_not_refute_its_place(checked, tmp_path):
    result = checked("refute wider(x): x <= x^2  @ Theorem 2\n  limit: It also holds below 1.")
    cells = notebook([Explorer(result)], tmp_path, outputs=False).cells
    (words,) = [cell.source for cell in cells if "See it fail" in cell.source]
    assert "The formula on line 2 is **✗" in words and "Theorem 2" not in words


def test_an_edited_cell_computes_anew(checked):
    result = checked("claim c(z) if z >= 0: z*exp(-z^2/8) <= 5/4")
    source = only(result).working.source.replace("= step.lhs,", "= z * sp.exp(-z**2 / 2),")
    cell = running.variables_after(source, {"sp": sp, "knnproof": knnproof, "proof": Explorer(result)})
    assert (cell["places"], cell["best"]) == ([1], sp.exp(-sp.S.Half))


@pytest.mark.parametrize(
    "statements",
    [
        "claim c(x): x/x == 1",
        "real x\ncondition small: x <= 1\nassume small\nclaim c: x*exp(-x) <= 1/e",
        "claim c(integer n) if n >= 1: n*exp(-n/2) <= 1",
        "claim c(x) if x >= 3: x*exp(-x) <= 1/5",
    ],
)
def test_no_maximum_or_identity_is_shown_that_is_not_the_lines(checked, statements):
    titles = {worked.working.title for worked in workings(Explorer(checked(statements)), "proof")}
    assert titles <= {"Try numbers"}


@pytest.mark.parametrize("name", ["lambda", "sp", "step", "knnproof", "θ"])
def test_a_variables_name_stays_a_string(checked, name):
    worked = only(checked(f"claim c({name}) if {name} > 0: log({name}) <= {name} - 1"))
    assert worked.working.title == "Differentiate"
    nodes = list(ast.walk(ast.parse(worked.working.source)))
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    assert stored == {"step", "variable", "gap", "slope", "bend", "place", "there", "part"}


def test_sympys_work_is_limited(monkeypatch):
    monkeypatch.setattr(running, "MAX_CALLS", 20_000)
    monkeypatch.setattr(running, "MAX_CALLS_IN_ALL", 30_000)
    allowance, tracer, x = running.Allowance(), sys.gettrace(), sp.Symbol("x")

    def endless():
        power = 1
        while True:
            power += 1
            sp.expand((x + power) ** 5)

    assert allowance.attempt(endless) is None
    assert allowance.attempt(lambda: x + x) == 2 * x
    assert allowance.attempt(endless) is None
    assert allowance.attempt(lambda: x + x) is None
    assert sys.gettrace() is tracer


def test_show_typesets_values_and_keeps_labels_text():
    x = sp.Symbol("x")
    shown = knnproof.show({"half": x / 2, r"$\href{a}{b}": [], "roots": [0, x]})._repr_mimebundle_()
    assert shown["text/plain"] == "half: x/2\n$\\href{a}{b}: none\nroots: 0, x"
    assert r"\frac{x}{2}" in shown["text/latex"] and r"\href" not in shown["text/latex"]
    with pytest.raises(knnproof.InputError, match="expected a dict"):
        knnproof.show(x)
