"""Bugs planted in the kernel's source, each with a false line that the kernel alone then proves.

`python tests/crosscheck/planted.py` prints which check stops each. The package is imported afresh for every
bug, so this needs a process of its own.
"""

import io
import json
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch


class Bug(NamedTuple):
    """In the kernel's `file`, the `wrong` text takes the place of the `right` one."""

    part: str
    name: str
    file: str
    right: str
    wrong: str
    line: str


def derivative(name, right, wrong, line):
    return Bug("derivative", name, "analysis.py", right, wrong, line)


def normal_form(name, right, wrong, line, file="normal.py"):
    return Bug("normal form", name, file, right, wrong, line)


def enclosure(name, right, wrong, line, file="intervals.py"):
    return Bug("enclosure", name, file, right, wrong, line)


BUGS = [
    derivative(
        "cos loses its sign",
        '"cos": -call("sin", u)',
        '"cos": call("sin", u)',
        "c(x) if 0 <= x <= 3: cos(x) >= 1",
    ),
    derivative(
        "log has the slope 1",
        '"log": ONE / u',
        '"log": ONE',
        "c(x) if x >= 1: log(x) >= sin(x - 1)/2 + (x - 1)/4",
    ),
    derivative(
        "atan has 1 - u^2",
        '"atan": ONE / (u**2 + 1)',
        '"atan": ONE / (ONE - u**2)',
        "c(x) if 0 <= x < 1/2: atan(x) >= x",
    ),
    derivative("erfc rises", '"erfc": -bell', '"erfc": bell', "c(x) if x >= 0: erfc(x) >= 1"),
    derivative(
        "erfc is slightly steep",
        'call("sqrt", t.PI)',
        'call("sqrt", t.PI - ONE / 1000)',
        "c(x) if x >= 0: integral(exp(-t^2), t, 0, x) == sqrt(pi - 1/1000)*erf(x)/2",
    ),
    derivative(
        "a power is not lowered",
        "lowered = t.num(args[1].value - 1)",
        "lowered = t.num(args[1].value)",
        "c(x) if 0 <= x <= 1: x^2/4 <= x - atan(x)",
    ),
    derivative(
        "the chain rule is dropped",
        "factor * derivative(inner, variable) if",
        "factor if",
        "c(x) if x >= 0: atan(x/2) >= x/(1 + x^2/4)",
    ),
    derivative("sin has the slope 1", '"sin": call("cos", u)', '"sin": ONE', "c(x) if x >= 0: sin(x) >= x"),
    normal_form(
        "sqrt(x^2) is x",
        'if exponent.denominator == 1 and not self._knows(factor, ">="):',
        "if False:",
        "c(x): sqrt(x^2) == x",
    ),
    normal_form(
        "abs is dropped",
        'return p if self._knows(p, ">=") else po.scaled(p, -1)',
        "return p",
        "c(x) if x <= 0: abs(x) <= 0",
    ),
    normal_form(
        "min and max are swapped",
        'if op == "max" else po.minus(*args[::-1])',
        'if op == "min" else po.minus(*args[::-1])',
        "c(x, y) if x < y: max(x, y) < y",
    ),
    normal_form(
        "cosh is sinh", 'up - down if op == "sinh" else up + down', "up - down", "c(x): cosh(x) < exp(x)/2"
    ),
    normal_form("ceil is floor", '-call("floor", -u) if', 'call("floor", u) if', "c(x): ceil(x) <= x"),
    normal_form(
        "n! is Gamma(n)",
        'call("Gamma", u + 1) if',
        'call("Gamma", u) if',
        "c(integer n) if n >= 1: factorial(n + 1) == n*factorial(n)",
    ),
    normal_form(
        "Gamma(1/2) is pi", "po.product([(t.PI, _HALF)])", "po.product([(t.PI, 1)])", "c: Gamma(1/2) > 3"
    ),
    normal_form(
        "cos is odd",
        'mirrored if op == "cos" else po',
        'mirrored if op == "" else po',
        "c(x) if x > 0: cos(-x) + cos(x) == 0",
    ),
    normal_form(
        "a sum is one term short",
        'call("max", length + 1, 0)',
        'call("max", length, 0)',
        "c(integer n) if n >= 1: sum(1, j, 1, n) < n",
    ),
    normal_form(
        "log drops exponents", "po.constant(e)", "po.constant(1)", "c(x) if x > 0: log(x^2) == log(x)"
    ),
    normal_form(
        "a square is never 0",
        "return frozenset(map(abs, a))",
        "return POSITIVE",
        "c(x): (x - 17/23)^2 > 0",
        "context.py",
    ),
    normal_form(
        "any positive number is at least 1",
        "and po.is_whole(po.of_term(key)):",
        ":",
        "c(x) if x > 0: x >= 1",
        "context.py",
    ),
    normal_form(
        "the same, under a mean",
        "and po.is_whole(po.of_term(key)):",
        "and key.op == 'mean':",
        "c(source w, Z on w) if bounded(Z, w) and mean(Z, w) > 0: mean(Z, w) >= 1",
        "context.py",
    ),
    enclosure(
        "erfc falls too fast", "lambda x: (-x).erfc()", "lambda x: (-2 * x).erfc()", "c: erfc(1) < 1/10"
    ),
    enclosure(
        "exp is off in the 13th digit",
        "_increasing(arb.exp, a, NONNEGATIVE)",
        "_increasing(lambda x: x.exp() * (1 + 1e-12), a, NONNEGATIVE)",
        "c: e > 27182818284591/10^13",
    ),
    enclosure(
        "pi is off in the 40th digit",
        '"pi": lambda: of_ball(arb.pi())',
        '"pi": lambda: of_ball(arb.pi() - arb(10) ** -39)',
        "c: pi < 31415926535897932384626433832795028841971/10^40",
    ),
    enclosure(
        "log is to the base 2",
        "_increasing(arb.log, a)",
        "_increasing(lambda x: x.log() / arb(2).log(), a)",
        "c: log(3) > 3/2",
    ),
    enclosure(
        "sin has no crest",
        "_1 if turns.contains_integer() else min(high, _1)",
        "min(high, _1)",
        "c(x) if 1 <= x <= 2: sin(x) <= 999/1000",
    ),
    enclosure(
        "Gamma has no trough",
        "if a[1] > 1.4375 and a[0] < 1.5:",
        "if False:",
        "c(x) if 1 <= x <= 2: Gamma(x) >= 9/10",
    ),
    enclosure(
        "atan stays below 3/2",
        "return _down(-arb.pi() / 2), _up(arb.pi() / 2)",
        "return arb(-1.5), arb(1.5)",
        "c(x): atan(x) <= 3/2",
    ),
    enclosure(
        "half of each box is skipped",
        "for side in ((low, point), (point, high))]",
        "for side in ((low, point),)]",
        "c(x) if 0 <= x <= 2: Gamma(x + 2) < 5 + sin(x)",
        "enclosure.py",
    ),
    enclosure(
        "an integral's pieces are narrow",
        "iv.of_ball(b - a)\n",
        "iv.of_ball((b - a) / 2)\n",
        "c: integral(exp(sin(t)), t, 0, 1) < 1",
        "enclosure.py",
    ),
]


@contextmanager
def planted(bug):
    """The package, imported afresh with the bug in its source. No file changes."""
    compiled = SourceFileLoader.get_code

    def get_code(loader, name):
        if Path(loader.path).parts[-3:] != ("knnproof", "kernel", bug.file):
            return compiled(loader, name)
        source = loader.get_source(name)
        assert source.count(bug.right) == 1, f"{bug.file} no longer has {bug.right} just once"
        return compile(source.replace(bug.right, bug.wrong), loader.path, "exec")

    for name in [name for name in sys.modules if name.split(".")[0] == "knnproof"]:
        del sys.modules[name]
    with patch.object(SourceFileLoader, "get_code", get_code):
        # The search skips what its own samples show to be false, and the kernel would never be asked.
        import_module("knnproof.search.engine.sampling").seen_false = lambda goal: False
        yield


def exit_code(path, checks):
    """Of `knnproof check`, with only these of the two checks."""
    table = import_module("knnproof.crosscheck.evidence").CHECKS
    chosen, output = {name: table[name] for name in checks}, io.StringIO()
    with patch.dict(table, chosen, clear=True), redirect_stdout(output), redirect_stderr(output):
        return import_module("knnproof.cli").main(["check", str(path)])


def outcomes(bugs):
    """For each bug, the exit code of the kernel alone and with each check."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "line.md"
        for bug in bugs:
            path.write_text(f"```chain\nclaim {bug.line}\n```\n", encoding="utf-8")
            with planted(bug):
                codes = {name: exit_code(path, [name]) for name in ("SymPy", "mpmath")}
                yield {
                    "part": bug.part,
                    "name": bug.name,
                    "line": bug.line,
                    "kernel": exit_code(path, []),
                    **codes,
                }


def print_table(rows):
    stopped = Counter()
    for row in rows:
        checks = [name for name in ("SymPy", "mpmath") if row[name] == 4]
        stopped.update([*checks, *(["either"] if checks else [])])
        note = "" if row["kernel"] == 0 else "  (the kernel alone does not pass it)"
        print(
            f"{row['part']:<12} {row['name']:<36} {' and '.join(checks) or 'not stopped'}{note}", flush=True
        )
    print(
        f"Of {len(BUGS)} bugs, "
        + ", ".join(f"{name} stops {stopped[name]}" for name in ("SymPy", "mpmath", "either"))
    )


if __name__ == "__main__":
    if "--json" in sys.argv:
        print(json.dumps(list(outcomes(BUGS))))
    else:
        print_table(outcomes(BUGS))
