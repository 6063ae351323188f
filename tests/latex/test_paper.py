"""How displays, macros and comments become lines. Nothing is proved here."""

import pytest

from knnproof import InputError
from knnproof.latex.paper import read_paper


def lines(text, given=(), integers=()):
    return read_paper(text, "paper.tex", given, integers).lines


def summary(line):
    """`?` marks a line whose failure would not be held against the paper."""
    if line.kind != "claim":
        return line.kind
    condition = f" if {', '.join(map(str, line.hypotheses))}" * bool(line.hypotheses)
    return f"{line.formula}{condition}{' ?' * bool(line.doubt)}"


def table(text):
    return [(row.split(" :: ")[0], row.split(" :: ")[1:]) for row in text.strip().splitlines()]


ALIGNED = r"""
2a &\le 2b \label{x} \\[2pt] &= 2c \notag \\ &\leqslant 2d. \tag{1} :: 2*a <= 2*b :: 2*b == 2*c :: 2*c <= 2*d
2a &= 2b \\ &\quad - c \\ &\le 2d :: 2*a == 2*b - c :: 2*b - c <= 2*d
& 2a \\ & - b \\ &\le 2c :: 2*a - b <= 2*c
2a &= 2b \\ -c &= 2d :: 2*a == 2*b :: -c == 2*d
2a &= 2b & 2c &= 2d :: 2*a == 2*b :: 2*c == 2*d
2a &\le 2b \times \\ & c :: 2*a <= 2*b*c
2a &\le \left( b \right. \\ & \left. + c \right) :: 2*a <= b + c
2a &\le 2b \\ & (1+x) :: unread
2a &\le 2b \quad (1+x) :: unread
& 2a = 2b \\ & -c = 2d :: unread :: unread
&\le 2b \\ &\le 2c :: unread :: 2*b <= 2*c
2a \le 10,000 :: unread
2a \approx 2b \le 2c = O(1) :: unread :: 2*b <= 2*c :: unread
2a \stackrel{d}{=} 2b \overset{(a)}{\le} 2c \stackrel{\text{a.s.}}{=} 3c :: unread :: 2*b <= 2*c :: unread
2a \le 2b \quad (7) :: 2*a <= 2*b
2a &\le 2b && \text{by Lemma~\ref{x}} :: 2*a <= 2*b
2a \le 2b \quad (\text{since } a \le b) :: 2*a <= 2*b ?
2a \le 2b \quad \text{by convexity}, \quad 2c \le 2d :: 2*a <= 2*b ? :: 2*c <= 2*d ?
2a \le 2b \quad \text{for } a > 0 :: 2*a <= 2*b if a > 0
2a \le 2b \text{ for all $a, b \in (0,1]$.} :: 2*a <= 2*b if 0 < a, a <= 1, 0 < b, b <= 1
2a \le 2b, \qquad a \ge 1 :: 2*a <= 2*b if a >= 1
2a \le 2b \ \ a \ge 1 :: 2*a <= 2*b if a >= 1
2a \le 2b \; (a \ge 1) :: 2*a <= 2*b if a >= 1
\forall a > 0: 2a \le 2b :: 2*a <= 2*b if a > 0
a > 0 \implies 2a \le 2b :: 2*a <= 2*b if a > 0
2i \le 2n, \quad i = 1, \dots, n :: 2*i <= 2*n if 1 <= i, i <= n
2i \le 2n, \quad i = 1, 3, \dots, n :: unread
2a \le 2b, \quad ab \ge 1 :: 2*a <= 2*b ? :: a*b >= 1 ?
2a \le 3 \text{ for } a < 1, \quad 2b \le 3b^2 :: 2*a <= 3 if a < 1 ? :: 2*b <= 3*b^2 ?
2a \le 2b \quad \text{for small } a :: 2*a <= 2*b ? :: unread
2a \le 2b \text{ if } a > 0 \text{ or } b > 0 :: unread
2a &\le 2b && \text{if } a > 0 \\ &\le 2a && \text{if } b > 0 :: 2*a <= 2*b if a > 0 :: 2*b <= 2*a if b > 0
2a \le 2b \iff 2c \le 2d :: unread
2a \le 2b \\ \Rightarrow 2c \le 2d :: unread
0 < \alpha :: unread
2a &\le 2c^* \\ 2b &\le (c)_+ \\ 2d &\le 1 :: 2*a <= 2*c_star :: 2*b <= max(c, 0) :: 2*d <= 1
2a \le 2c^* \text{ for } a > 0 :: 2*a <= 2*c_star if a > 0
2k \le n \text{ for } n > 0 :: 2*k <= n if n > 0 ?
2k &\le 3k \\ &\le n \text{ for } n > 0 :: 2*k <= 3*k :: 3*k <= n if n > 0
a := 2b \\ a^2 \ge b :: definition :: (2*b)^2 >= b
a = 2b \\ a^2 \ge b :: unread :: (2*b)^2 >= b
a = 2b \\ a = 3b :: unread :: 2*b == 3*b ?
a^2 \ge 0 \\ a = 2b \\ a^2 \ge b :: a^2 >= 0 :: unread :: a^2 >= b ?
J = \mathbb{E} X \\ J^2 \le 1 :: unread :: J^2 <= 1 ?
a_n := 1/n \\ 2a_{n+1} \le 2 :: definition :: 2*a_n_plus_1 <= 2 ?
f(x) := x^2 \\ f(y + 1) \ge 0 :: definition :: (y + 1)^2 >= 0
f(x) := 0 \text{ if } x < 0 \\ f(1) \ge 0 :: unread :: unread
x := x + 1 :: unread
a := b + 1 \\ b := s \\ \int_0^1 a\,ds \le 1 :: definition :: definition :: unread
2a &\le 2b - \\ &\quad - c = \\ &= 2d :: 2*a <= 2*b - c :: 2*b - c == 2*d
2a \le 2b \quad (\text{with high probability}) :: 2*a <= 2*b ?
2a \le 2b \quad \text{by \eqref{x}} :: 2*a <= 2*b ?
2a \overset{\eqref{x}}{\le} 2b \underset{(\star)}{\le} 2c :: 2*a <= 2*b ? :: 2*b <= 2*c
2i \le 2n \quad \forall i \in [n] :: 2*i <= 2*n if 1 <= i, i <= n
& \min_x x^2 \\ \text{s.t. } & 2x \le 1 \\ 3x &\le 1 :: unread
2a \le \begin{cases} b & a > 0 \\ c & a > 1 \end{cases} :: (a > 0 => 2*a <= b) and (a > 1 => 2*a <= c)
H(X) = \log n \\ H(Y) \le 1 :: unread :: unread
\operatorname{kl}(p) := p^2 \\ \mathrm{kl}(q) \ge 0 :: definition :: q^2 >= 0
a := x_i \\ \sum_{i=1}^3 a \le 1 :: definition :: unread
\|x\|_2^2 \le 2\left\| x \right\|^2_2 :: norm_1^2 <= 2*norm_1^2 if 0 <= norm_1
\mathbb{E}_x[X] \le \mathbb{E}[X] + \Pr(A) :: mean_1 <= mean_2 + prob_3 if 0 <= prob_3, prob_3 <= 1
\mathbb{E}(X - a)^2 \ge 0 :: unread
\sum_{i=1}^3 \|x_i\| \le 1 :: unread
a := \|x_i\| \\ \sum_{i=1}^3 a \le 1 :: definition :: unread
e := x - y \\ 2e \le 7 :: unread :: unread
\pi = 1/k \\ 2\pi \le 7 :: unread :: unread
0 < e < 1 \\ e^2 \le e :: unread :: unread :: unread
"""


@pytest.mark.parametrize(("body", "expected"), table(ALIGNED))
def test_display(body, expected):
    assert list(map(summary, lines(rf"\begin{{align*}} {body} \end{{align*}}"))) == expected


FILES = r"""
\begin{eqnarray} 2a &\le& 2b \\ && + c \end{eqnarray} :: 2*a <= 2*b + c
\begin{equation}\begin{aligned}[b] 2a &\le 2b \end{aligned}\end{equation} :: 2*a <= 2*b
\begin{alignat}{2} 2a &\le 2b \end{alignat} :: 2*a <= 2*b
$a$$b$ and \$5, $$2a \le 2b$$ :: 2*a <= 2*b
\verb|\[| \iffalse \[2a = 1\] \fi \begin{comment}\[2a = 2\]\end{comment} \[2a = 3\] % \[2a = 4\] :: 2*a == 3
\[2a = 3\] \end{document} \[2a = 4\] :: 2*a == 3
\newcommand{\abs}[1]{\left|#1\right|} \def\half#1{\frac{#1}2} \[\abs{\half x} \ge 0\] :: abs(x/2) >= 0
\newcommand\p[2][2]{#2^{#1}} \[\p{x} \ge \p[3]{y}\] :: x^2 >= y^3
\newcommand{\s}{a+b} \[2\s \ge 0\] :: 2*a + b >= 0
\DeclarePairedDelimiter\fl{\lfloor}{\rfloor} \[\fl*{x} \le \fl[\big]{y}\] :: floor(x) <= floor(y)
\DeclareMathOperator{\Erf}{erf} \[\Erf x \le 1\] :: erf(x) <= 1
\let\old\le \renewcommand{\le}{\old 1 +} \[2a \le b\] :: 2*a <= 1 + b
\renewcommand{\log}{\exp} \[\log x > 0\] :: exp(x) > 0
\def\be{\begin{equation}} \def\ee{\end{equation}} \be 2a \le 1 \ee :: 2*a <= 1
\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} 2a \le 1 \end{eq} :: 2*a <= 1
\def\log(#1){#1} \[\log(x) > 0\] :: unread
\def\a{x\a} \[\a > 0\] \[2b > 0\] :: unread :: 2*b > 0
\[D(x) \le 1\] \[D(x+1) \le 2D\] :: unread :: unread
\def\c{2} \begin{proof} \def\c{3} \gdef\d{5} \[\c x > 0\] \end{proof} \[\c x > \d\] :: 3*x > 0 :: 2*x > 5
\newif\iflong \longtrue \iflong \def\c{2} \else \def\c{3} \fi \[\c x > 0\] :: 2*x > 0
\newif\iflong \iflong \[2x > 0\] \else \[3x > 0\] \fi \if0 \[4x > 0\] \fi :: 3*x > 0
\newcommand{\ignore}[1]{} \ignore{\[2x > 0\]} \[3x > 0\] :: 3*x > 0
\def\a{2} \edef\b{\a} \def\a{3} \providecommand{\log}{\exp} \[\b \log x > 0\] :: 2*log(x) > 0
\[h(u) := u^2, \quad u \ge 0\] \[h(x) \ge 0\] :: definition :: x^2/[x >= 0] >= 0
\begin{numcases}{f =} 1 & if $x > 0$ \end{numcases} :: unread
\[\ln x \le 1\] \[\log x \le 1\] All logarithms are to base~$2$. :: log(x) <= 1 :: unread
\input{absent} :: unread
"""


@pytest.mark.parametrize(("text", "expected"), table(FILES))
def test_file(text, expected):
    assert list(map(summary, lines(text))) == expected


def test_comments_hold_from_their_line_until_forgotten():
    text = "\n".join(
        [
            r"\[ 2x \ge 2n \]",
            r"% knnproof: given $x \in (0, 1)$",
            r"%% KNNPROOF: integer n >= 1",
            r"% knnproof: let c = 2*x",
            r"\[ 2c \ge 2n \]",
            r"% knnproof: skip",
            r"\[ 2x \ge 2n \]",
            r"% knnproof: forget",
            r"\[ 2x \ge 2n \]",
        ]
    )
    found = lines(text, given=["x < 5"])
    assert [(line.place.line, summary(line)) for line in found] == [
        (1, "2*x >= 2*n if x < 5"),
        (4, "definition"),
        (5, "2*(2*x) >= 2*n if x < 5, 0 < x, x < 1, n >= 1"),
        (7, "skipped"),
        (9, "2*x >= 2*n if x < 5"),
    ]
    assert [{x.name for x in found[n].formula.free if x.op == "int"} for n in (0, 2, 4)] == [
        set(),
        {"n"},
        set(),
    ]


def test_a_stray_dollar_hides_no_later_display():
    assert list(map(summary, lines("It costs $5.\n\n$$ 2a > 0 $$"))) == ["2*a > 0"]


def test_an_input_file_gives_macros_and_its_displays_are_pointed_to(tmp_path):
    (tmp_path / "macros.tex").write_text(r"\newcommand{\eps}{\varepsilon} \input{macros}")
    (tmp_path / "proofs.tex").write_text(r"\[ 1 < 0 \]")
    text = r"\input{macros} \input{proofs} \[ \eps^2 \ge 0 \]"
    pointer, claim = read_paper(text, str(tmp_path / "main.tex"), [r"$\eps > 0$"]).lines
    assert "proofs.tex" in pointer.reason
    assert summary(claim) == "epsilon^2 >= 0 if epsilon > 0"


def test_endless_conditions_are_refused():
    [line] = lines("\\[" + "2x <" * 1_000 + r"1 \text{ if }" + "x > 0," * 1_000 + "\\]")
    assert "limit of 300 tokens" in line.reason


def test_macros_that_double_are_stopped():
    letters = "abcdefghijklmnopqrstuvwxyz"
    doubling = "".join(rf"\def\m{a}{{\m{b}\m{b}}}" for a, b in zip(letters, letters[1:], strict=False))
    [line] = lines(doubling + r"\def\mz{x} \[ \ma > 0 \]")
    assert "limit of 10,000 tokens" in line.reason


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\\begin{align} a = b", r"paper.tex:2:1: this \\begin\{align\} is never closed"),
        ("\n% knnproof: gven x > 0", "paper.tex:2:1: .*did you mean given"),
        ("% knnproof: given $1/2k > 0$", "paper.tex:1:21: ambiguous"),
        ("% knnproof: base 3", "paper.tex:1:18: the base"),
        ("% knnproof: given e > 0", "e is read as a constant"),
        (r"% knnproof: given x \le 1", r"between \$ signs"),
        ("\\def\\a{\\[\\]}\\def\\a{\\a\\[}\n\\a", r"paper.tex:2:1: the macro \\a expands itself"),
    ],
)
def test_bad_input(text, message):
    with pytest.raises(InputError, match=message):
        lines(text)
