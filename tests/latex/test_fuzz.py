"""Random input never crashes the reader, and random formulas are read as they were written or refused."""

import random
from contextlib import suppress

from knnproof import InputError
from knnproof.derivation.parser import parse_term
from knnproof.derivation.reader import read_document
from knnproof.latex import inline
from knnproof.latex.derivation import as_derivation
from knnproof.latex.paper import read_paper

_PIECES = r"""
x y d e n i T f 1 2 0 . , ; : + - / * = < > ^ _ ' ! | & { } ( ) [ ] $ # ~ \\ \{ \} \le \ge \in := \frac \sqrt
\log \exp \sin \min \sum \int \left \right \bigl \bar \alpha \pi \infty \cdot \quad \, \dots \mathrm \mathbb
\text \text{for} \text{and} \text{by} \forall \implies \over \wedge \stackrel \underbrace \label \begin \end
\def \let \newcommand \m \iffalse \fi \[ \] {x} (x) (x+1) {1} _{i=1}^n _0^1 dx \mathrm{d} \mathbb{N}
\mathbb{1} \begin{cases} \end{cases} \rm \text{$x>0$} \{1,\dots,n\} (0,1] () {} ² é \Gamma \binom \eqref
\prod √ \| \Pr \mathbb{E} \mathrm{kl} \text{otherwise} \begin{cases}x&x>0 \tag \newif \iftrue \else \edef
x x + = \le 2
"""
PIECES = _PIECES.split()


def soup(chance):
    return "".join(
        chance.choice(PIECES) + chance.choice(["", " ", " "]) for _ in range(chance.randint(1, 12))
    )


def survives(seed):
    """Whatever is read can also be written out as a derivation and read back as the same claims."""
    chance = random.Random(seed)
    text = soup(chance)
    for role in ("claim", "condition"):
        with suppress(InputError):
            inline.read_together({role: f"${text}$"}, "claim", set())
    word = chance.choice(["given", "let", "integer", "real"])
    for file in (text, f"% knnproof: {word} ${text}$", f"\\[{text}\\] \\[{soup(chance)} \\le 2x\\]"):
        try:
            paper = read_paper(file, "paper.tex")
        except InputError:
            continue
        document = read_document(as_derivation(paper), "paper", "paper.md", None, [])
        assert len(document.entries) == sum(line.kind != "definition" for line in paper.lines), file


def test_no_input_crashes_the_reader():
    for seed in range(1_500):
        survives(seed)


def written_both_ways(chance, depth):
    """A formula as LaTeX and as plain text. Sums carry their brackets; products need none."""
    if not depth:
        return chance.choice([("x", "x"), (r"\alpha ", "alpha"), ("c^*", "c_star"), (r"\bar C", "C_bar")])
    (a, p), (b, q) = (written_both_ways(chance, chance.randrange(depth)) for _ in range(2))
    return chance.choice(
        [
            (rf"\left({a} + {b}\right)", f"({p} + {q})"),
            (f"({a} - {b})", f"({p} - {q})"),
            (f"{a} {b}", f"({p}*{q})"),
            (rf"{a} \cdot {b}", f"({p}*{q})"),
            (rf"\frac{{{a}}}{{{b}}}", f"({p}/{q})"),
            (f"(2{a})^{{{b}}}", f"((2*{p})^{q})"),
            (f"|{a}|", f"abs({p})"),
            (rf"\sqrt{{{a}}}", f"sqrt({p})"),
            (rf"\log({a})", f"log({p})"),
            (rf"e^{{-{a}}}", f"exp((0 - {p}))"),
            (rf"\min\{{{a}, {b}\}}", f"min({p}, {q})"),
        ]
    )


def shape(term):
    """Without the grouping of factors or the place of a leading sign, which do not change a value."""
    args = [shape(arg) for arg in term.args]
    if term.op == "add" and str(term.args[0]) == "0":
        return args[1]
    if term.op in ("mul", "neg"):
        factors = [part for arg in args for part in (arg[1:] if arg[0] == "mul" else [arg])]
        return ("mul", *[("minus",)] * (term.op == "neg"), *factors)
    return (term.op, term.value, *args)


def is_read_rightly(seed):
    """True if it is read, and False if it is refused."""
    latex, plain = written_both_ways(random.Random(seed), 4)
    try:
        found = inline.read_together({"claim": f"${latex} > 0$"}, "claim", {"x", "alpha", "c_star", "C_bar"})
    except InputError:
        return False
    assert shape(found["claim"][0].args[0]) == shape(parse_term(plain)), latex
    return True


def test_formulas_are_read_as_written_or_refused():
    assert sum(map(is_read_rightly, range(1_500))) > 1_400
