"""Which formulas of the prose become hypotheses, which stay remarks, and what a line's verdict then is."""

import random
import re

import pytest

import knnproof
from knnproof.latex.paper import read_paper


def read(text):
    """`@` is a display about x and n, `¶` ends a line, and tags stand for environments."""
    text = re.sub(r"<(/?)(lemma|proof)>", lambda tag: rf"\{'end' if tag[1] else 'begin'}{{{tag[2]}}}", text)
    return read_paper(text.replace("@", r"\[ 2x > 2n \]").replace("¶", "\n"), "paper.tex")


def summary(line):
    """The hypotheses, the remarks after `~`, and `?` for a doubt."""
    if line.kind != "claim":
        return line.kind
    integers = sorted(f"integer {x}" for x in line.variables if x.op == "int")
    remarks = ", ".join(part for quote in line.remarks for part in quote.parts)
    words = [", ".join([*map(str, line.hypotheses), *integers]), f"~ {remarks}" * bool(remarks)]
    return " ".join(filter(None, [*words, "?" * bool(line.doubt)])) or "-"


TEXTS = r"""
Let $x > 0$. Then @ :: x > 0
If $x > 0$ and $n \ge 1$, then @ :: x > 0, n >= 1
@ for all real $x \in (0, 1)$. :: 0 < x, x < 1
@ where $x > c$ and $c > 1$ is a constant. :: x > c, c > 1
Let $x$ and $n$ be positive integers. Then @ :: x > 0, n > 0, integer n, integer x
Let $x > 0$, $k$ and $n$ be integers. Then @ :: x > 0, integer n
Let $x$ be real and $n$ be an integer. Then we have @ :: integer n
For positive reals $x, n$, @ :: x > 0, n > 0
Let $x > 0$ be the gap and $n \ge 2$ the horizon. Then @ :: x > 0, n >= 2
Let $x$ be a non-positive number. Then @ :: -
Let $x > 0$. In the other case, @ :: ~ x > 0
If $x > 0$ or $n > 0$, then @ :: ~ n > 0, x > 0
Unlike for $x > 0$, @ :: ~ x > 0
@ fails if $x < 0$. :: ~ x < 0
@ only if $x > 0$. :: ~ x > 0 ?
@ for some $x > 0$. :: ~ x > 0 ?
@ for $n$ large enough. :: ?
\[ 2x > 2n. \] For $x > 0$ more holds. :: -
\[ 2x > 2n \tag{if $x > n$} \] :: ~ x > n
For $x > 0$, @ and for $x < 0$, @ :: x > 0 ~ x < 0 :: ~ x < 0, x > 0
For $x \in S$, @ :: ?
Suppose that @ and @. Then \[ 3x > 0 \] :: ? :: ~ 2*x > 2*n ? :: ~ 2*x > 2*n
\begin{assumption} @ \end{assumption} :: ?
With probability $1/2$, @ :: ?
Let $x \in \mathbb{R}^d$. Then @ :: unread
Let $x$ and $n$ be symmetric matrices. Then @ :: unread
Let $x \in \mathbb{R}^d$. Take $x \ne 0$. Then @ :: unread
\section{Tails} Let $x > 0$. Then @ For $x < 0$, @ :: x > 0 :: x < 0 ~ x > 0
% knnproof: integer k >= 1 ¶ For $x > k$, @ :: x > k, k >= 1, integer k
Let $\pi \in (0, 1)$. Then \[ \pi^2 < 1 \] :: unread
Let $T(n)$ be the time. \[ T(n/2) + T \le 1 \] :: unread
\[ x := 2n \] ¶ For all $x > 0$, @ :: definition :: unread
<lemma>[Title]\label{a} Let $x > 0$. Then @ </lemma> <proof> So @ </proof> @ :: x > 0 :: x > 0 :: -
<lemma> Then $1 < 2$. Suppose $x > 0$. Then @ </lemma> <proof> So @ </proof> :: x > 0 :: ~ x > 0
<lemma> Let $x > 1$. </lemma> <proof> For all real $x$ we have @ So @ </proof> :: ~ x > 1 :: ~ x > 1
<lemma> Let $x > 1$, $n > 1$. </lemma> <proof> For all $x > 0$, @ </proof> :: x > 0, n > 1 ~ x > 1
<lemma> Let $x > 1$. </lemma> <proof> Note @ for any $x \ge 0$. </proof> :: x >= 0 ~ x > 1
<lemma> Let $x > 1$. </lemma> <proof> \[ 2x > 2n \quad \text{for all } x > 0 \] </proof> :: x > 0 ~ x > 1
<lemma> Let $x > 1$. </lemma> <proof> Use the elementary inequality @ </proof> :: ~ x > 1
<lemma> Let $x > 1$. </lemma> <proof> Replace $x$ by $1/x$. Then @ </proof> :: ~ x > 1
Let $x > 1$. For all $x > 0$, @ :: x > 0 ~ x > 1
<lemma> Let $x > 1$. </lemma> <proof> \[ 2x > 2n, \quad x > 0 \] </proof> :: x > 0 ~ x > 1
<lemma> Let $a > 1$. </lemma> <proof> \[ 2x > 2a \text{ for all $x > 0$} \] </proof> :: x > 0, a > 1
<lemma> \item Let $x > 0$. \item @ </lemma> :: ~ x > 0
<lemma> Let $x > 0$. </lemma> Some words. <proof> @ </proof> :: -
<lemma>\label{a} Let $x > 0$. </lemma> Words. <proof>[Proof of Lemma~\ref{a}] @ </proof> :: ~ x > 0
Let $x > 0$. % knnproof: forget ¶ Then @ :: -
"""


@pytest.mark.parametrize("row", TEXTS.strip().splitlines())
def test_prose(row):
    text, *expected = row.split(" :: ")
    assert list(map(summary, read(text).lines)) == expected


def test_random_prose_gives_no_hypothesis_that_it_does_not_hold():
    words = r"Let be integers positive and or , . Then for all where if $ $x$ $n$ $x>0$ @ @ \item \tag"
    pieces = [
        *words.split(),
        "<lemma>",
        "</lemma>",
        "<proof>",
        "</proof>",
        "\n\n",
        ". Let $x>0$.",
        ". If $x>0$,",
    ]
    chance, found = random.Random(0), set()
    for _ in range(300):
        lines = read(" ".join(chance.choices(pieces, k=12))).lines
        found |= {str(fact) for line in lines for fact in line.hypotheses}
    assert {"x > 0"} <= found <= {"x > 0", "n > 0"}


VERDICTS = r"""
For $x \ge 1$, \[ 2x \le 2x^2 \] :: proved :: x >= 1 (line 1)
Recall $x \ge 1$. \[ 2x \le 2x^2 \] :: undecided :: it holds if x >= 1 (line 1)
Recall $x \ge 1$. \[ 2x \le x^2 \] :: refuted :: under these hypotheses only: x >= 1 (line 1)
% knnproof: given c >= 1 ¶ Recall $x \ge c$. \[ 2x \le 2x^2 \] :: undecided :: it holds if x >= c (line 2);
First $x < 1$, and now $x \ge 1$. \[ 2x \le 2x^2 \] :: undecided :: it holds if x >= 1 (line 1);
\[ \sum_{i=1}^n 2i = n^2 + n \] :: undecided :: it holds if integer n and n >= 1
\[ -1 \le 2\begin{cases} \sqrt x & x > 0 \\ 0 & x \le 0 \end{cases} \] :: undecided :: does not apply
\[ 2\|x\|\|y\| \le \|x\|^2 + \|y\|^2 \] :: proved :: norm_2 = \|y\|
\[ \|x + y\| \le \|x\| + \|y\| \] :: undecided :: not checked: it needs more than arithmetic
\[ |x| \le \begin{cases} 1 & |x| \le 1 \\ x & \text{else} \end{cases} \] :: refuted :: under no hypotheses
In bits, ¶% knnproof: base 2 ¶ \[ \log 8 = 3 \] :: proved :: log(8)/log(2)
"""


@pytest.mark.parametrize("row", VERDICTS.strip().splitlines())
def test_verdict(row, tmp_path):
    text, status, said = row.split(" :: ")
    (path := tmp_path / "paper.tex").write_text(text.replace("¶", "\n"))
    [step] = knnproof.check(path).results[0].steps
    assert step.status == status
    assert said in " ".join([step.reason, step.reading.formula, *step.reading.hypotheses])
    assert (step.verdict.witness is not None) == (status == "refuted")
