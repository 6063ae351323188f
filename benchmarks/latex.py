"""Time reading and checking a generated .tex file: python benchmarks/latex.py [DISPLAYS]..."""

from __future__ import annotations

import sys
import tempfile
from collections import Counter
from pathlib import Path
from time import perf_counter

import knnproof
from knnproof.checking.papers import load_paper

PREAMBLE = r"""\newcommand{\eps}{\varepsilon}
\newcommand{\abs}[1]{\left|#1\right|}
% knnproof: given $\eps \in (0,1]$, $k, n \in \mathbb{N}$, $k \le n$
"""
#: Each `@` becomes the display's number, so that no two displays are the same.
DISPLAYS = (
    r"\begin{align} \frac{k(n-k+1)}{(n+@)^2(n+2)} &\le \frac{k}{(n+@)(n+2)} \\ &\le k/n^2. \end{align}",
    r"\begin{equation} \log(1 + @\eps) \leqslant @\eps \label{eq:@} \end{equation}",
    r"\[ 2e^{-k\abs{\eps}^2/@} \le 2 \]",
    r"\[ \sqrt{@xy} \le \frac{@x + y}{2} \quad \text{for } x, y > 0 \]",
    r"\[ \mathbb{E}\{X^2\} \le @ \]",
)


def main() -> None:
    for count in map(int, sys.argv[1:] or ["500"]):
        body = (DISPLAYS[n % len(DISPLAYS)].replace("@", str(n + 1)) for n in range(count))
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "paper.tex")
            path.write_text(PREAMBLE + "\nSome prose with $x$ in it.\n".join(body), encoding="utf-8")
            start = perf_counter()
            load_paper(path)
            read = perf_counter()
            [result] = knnproof.check(path).results
            checked = perf_counter()
        statuses = dict(Counter(step.status for step in result.steps))
        print(
            f"{count} displays: read in {read - start:.2f} s, checked in {checked - read:.1f} s, {statuses}"
        )


if __name__ == "__main__":
    main()
