"""A typeset formula means what its term means, in the names that its file gave."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from knnproof.crosscheck.digits import evaluate
from knnproof.derivation.document import Declared
from knnproof.derivation.loading import Loader, shipped
from knnproof.derivation.parser import parse_formula, parse_term
from knnproof.kernel import terms as t
from knnproof.report.boxes import latex, mathml
from knnproof.report.notation import Notation, in_full
from knnproof.report.typesetting import Typesetter
from knnproof.semantics.sweep import Unsupported

VALUES = {"x": Fraction(3, 7), "y": Fraction(5, 4)}


def read_back(box):
    """Python for what a reader sees: only the brackets that are drawn group anything."""
    parts = list(map(read_back, box.parts))
    forms = {"fraction": "(({})/({}))", "sup": "{}**({})", "root": "math.sqrt({})", "space": "*"}
    if box.kind == "fence":
        return f"{'abs' * (box.text == '||')}({parts[0]})"
    if box.kind in forms:
        return forms[box.kind].format(*parts)
    signs = {"−": "-", "·": "*", "e": "math.e", "exp": "math.exp"}
    return "".join(parts) + signs.get(box.text, box.text) + "." * (box.kind == "number")


def random_text(chance, depth):
    if not depth:
        return chance.choice(["x", "y", "2", "(-3)", "(1/2)", "(-2/3)"])
    forms = [
        "({}+{})",
        "({}-{})",
        "({}*{})",
        "({}/{})",
        "(-{})",
        "(({})^{})",
        "exp({})",
        "abs({})",
        "sqrt({})",
    ]
    return chance.choice(forms).format(*(random_text(chance, chance.randrange(depth)) for _ in range(2)))


def test_brackets_keep_the_value_of_random_terms():
    chance, compared = random.Random(0), 0
    for _ in range(1500):
        term = parse_term(random_text(chance, 5))
        try:
            value = float(evaluate(term, {t.var(name): q for name, q in VALUES.items()}))
            names = {"math": math} | {name: float(q) for name, q in VALUES.items()}
            seen = eval(read_back(Typesetter()(term)), names)
        except (Unsupported, ArithmeticError, ValueError):
            continue
        assert seen == pytest.approx(value, rel=1e-6, abs=1e-7), term
        compared += 1
    assert compared > 1000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("c_star^2 <= C_bar*alpha_1", r"{({c}^{\ast})}^{2}\le\bar{C}\,{\alpha}_{1}"),
        ("not forall(integer m, y: not y > m)", r"\exists m\in\mathbb{Z},y:y\gt m"),
        ("0 < p <= 1", r"0\lt p\le1"),
        ("2*(1/3) == x*2", r"2\cdot\frac{1}{3}=x\cdot2"),
        ("exp(x/2*y) > 0", r"{e}^{(x/2)\,y}\gt0"),
        ("sum(j, j, 1, n)*n > 0", r"\left(\sum_{j=1}^{n}j\right)\,n\gt0"),
        ("sum(j + 1, j, 1, n) > 0", r"\sum_{j=1}^{n}(j+1)\gt0"),
        ("long_name*(x + 1) != floor(x)", r"\mathrm{long\_name}\cdot(x+1)\ne\lfloor x\rfloor"),
    ],
)
def test_latex(text, expected):
    assert latex(Typesetter()(parse_formula(text))) == expected


def load(tmp_path, statements):
    return Loader().load(tmp_path / "file.md", f"```chain\n{statements}\n```")


def test_a_chain_keeps_its_own_names_and_its_order_constant(tmp_path):
    document = load(
        tmp_path,
        "use knn\nlet a = abs(D(x))\nlet G(s) = mu([a <= s])\nlet K = 3\n"
        "claim c(s) if s > 0: G(s)\n <= P(Dnk > a given features)\n <= O(1/k) with K",
    )
    wording, typeset = Notation(document).wording(document.entries[0]), Typesetter(document.standing)
    assert [latex(typeset(term)) for term in wording.terms()] == [
        r"s\gt0",
        "G(s)",
        r"\mathbb{P}\lbrace\mathrm{Dnk}\gt a\mid\mathrm{features}\rbrace",
        r"O\left(\frac{1}{k}\right)",
        "K",
    ]


@pytest.mark.parametrize("text", ["claim c: h <= 3", "claim c: h < 2", "claim c: h\n < 2", r"\sqrt{h} \le 2"])
def test_text_that_is_not_what_was_checked_is_not_shown(tmp_path, text):
    document = load(tmp_path, "real x\nlet h = sin(x)\nclaim c: h <= 2")
    entry = replace(document.entries[0], text=text)
    assert [str(link.right) for link in Notation(document).wording(entry).links] == ["sin(x) <= 2"]


def test_every_shipped_statement_is_typeset_in_its_own_names():
    loader, abbreviated = Loader(), 0
    for document in map(loader.load, shipped("knn-rates", "mimicking")):
        notation, typeset = Notation(document), Typesetter(document.standing)
        for part in document.parts:
            if isinstance(part, Declared) and part.text.startswith("let"):
                assert notation.definitions(part), part.text
        for entry in (entry for entry in document.entries if entry.role != "informal"):
            wording = notation.wording(entry)
            assert len(entry.lines) < 2 or wording.start is not None
            abbreviated += wording != in_full(entry)
            for term in wording.terms():
                ElementTree.fromstring(f"<p>{mathml(typeset(term)).replace('<wbr>', '')}</p>")
                assert latex(typeset(term)).count("{") == latex(typeset(term)).count("}")
    assert abbreviated > 50
