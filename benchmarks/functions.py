"""Wall time of every public function and method: python benchmarks/functions.py [WORD]...

Each call runs at each size in a process of its own, with an empty Numba cache. A cell gives the seconds of
the first call, imports and compilation included, and of the same call again. MB is the peak at the largest
size. With words, only the calls that hold one of them are timed.
"""

import os
import resource
import subprocess
import sys
import tempfile
from time import perf_counter

import knnproof

#: A call that takes longer than this is not repeated.
LONG = 6

POINTS = "import numpy as np; rng = np.random.default_rng(0); "
LABELLED = POINTS + "X, Q, y = rng.random((n, d)), rng.random((n // 10, d)), rng.choice([-1, 1], n)"
STUDENT = f"d = 2; {LABELLED}; Q = rng.random((100 * n, d)); student = knnproof.mimic(X, y, 2, n)"
STEPS = "from interfaces import long_derivation; open('steps.md', 'w').write(long_derivation(n))"
SAVED = (
    STEPS + "; import os, sys; os.system(f'{sys.executable} -m knnproof check steps.md --save p.json > out')"
)
PROOF = f"{STEPS}; proof = knnproof.explore('steps.md')"
SUM = "terms = [f'x^2/{i + 1}' for i in range(n)]; claim = f'log(1 + {\" + \".join(terms)}) <= {n}*x^2'"
ATOMS = "columns = range(n), [f'1/{n}'] * n, [f'{2 * i - n}/{n}' for i in range(n)]"
FILE = r"open('m', 'w').write(f'points = {[*range(n)]}\nmasses = 1/{n}\nD = 2*x/{n} - 1')"
CASE = "from knnproof import strategies as s; case = s.Case(knnproof.load_model('uniform'), n, 5)"
K = "k = round(n ** (2 / 3))"
RISKS, ONCE = (100, 10**6, 10**7), (1,)

#: The call, what is prepared before the clock starts, what n counts, and its small, usual and tenfold values.
CALLS = [
    ("prove(claim)", SUM, "terms", (1, 3, 30)),
    ("verdict.as_sympy()", f"{SUM}; verdict = knnproof.prove(claim)", "terms", (1, 3, 30)),
    *(
        (
            call,
            f"{SUM}; step = knnproof.prove(claim).as_sympy(); (x,) = step.free_symbols",
            "terms",
            (1, 3, 30),
        )
        for call in ("symbols_of(step)", "Indicator(step)", "Mean(step.lhs, x)", "show({'step': step})")
    ),
    ("check('steps.md')", STEPS, "steps", (10, 100, 1000)),
    ("replay('p.json')", SAVED, "steps", (10, 100, 1000)),
    ("audit()", "", "", ONCE),
    ("explore('knn-rates/lemma-2')", "", "", ONCE),
    ("lemma.plots()", "lemma = knnproof.explore('knn-rates/lemma-2')", "", ONCE),
    *(
        (f"proof.{member}", PROOF, "steps", (10, 30, 300))
        for member in ("claim('c1')", "step(4).as_sympy()", "changed(4, '<= x*y')")
    ),
    *(("vote(X, y, Q, 15)", f"d = {d}; {LABELLED}", f"points, d = {d}", (100, 10**5, 10**6)) for d in (1, 3)),
    ("nearest(X, Q, 0.5)", f"d = 2; {LABELLED}", "sites", (100, 10**4, 10**5)),
    ("mimic(X, y, 2, n).labels", f"d = 2; {LABELLED}", "points", (10, 100, 1000)),
    *(
        (f"student.{member}", STUDENT, "points", (10, 100, 1000))
        for member in ("predict(Q)", "teacher(Q)", "add(rng.random(2), 1).labels", "pruned().points")
    ),
    ("student.disagreement()", STUDENT, "points", (10, 100, 1000)),
    ("load_model('uniform')", "", "", ONCE),
    ("load_model('m')", FILE, "points", (3, 100, 1000)),
    ("Model([stats.norm()] * n, 'tanh(x1)')", "from scipy import stats", "dimensions", (1, 10, 100)),
    ("FiniteModel(*columns)", ATOMS, "points", (3, 100, 1000)),
    ("model_conditions('m')", FILE, "points", (3, 100, 1000)),
    ("model_conditions(f'wave-{n}d', search=True)", "", "dimensions", (2, 3, 8)),
    ("exact_risk('m', 1000, 100)", FILE, "points", (3, 100, 1000)),
    *((f"exact_risk('{name}', n, k)", K, "points", RISKS) for name in ("uniform", "gaussian", "heavy-tail")),
    ("simulate_risk('uniform', n, k)", K, "points", RISKS),
    ("simulate_risk('wave-2d', n, round(n**0.5))", "", "points", (100, 10**5, 10**6)),
    ("sweep_risks('uniform', range(100, 100 + n))", "", "pairs", (1, 5, 50)),
    ("s.assert_bound(case, 1, 'J')", CASE, "points", (10, 1000, 10**4)),
    ("s.assert_has_knn_risk(knnproof.vote, case)", CASE, "points", (10, 1000, 10**4)),
]


def measure(row, n):
    """In the process of one cell."""
    call, setup, *_ = CALLS[row]
    names = {"knnproof": knnproof, "n": n}
    exec(setup, names)
    seconds = []
    while len(seconds) < 2 and sum(seconds) < LONG:
        start = perf_counter()
        eval("knnproof." * (call.partition("(")[0] in knnproof.__all__) + call, names)
        seconds.append(perf_counter() - start)
    shown = (f"{value:.{0 if value > 10 else 1 if value > 1 else 3}f}" for value in seconds)
    print(" / ".join(shown), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024, sep=";", end="")


def cell(row, n):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, os.path.abspath(__file__), "--cell", str(row), str(n)]
        settings = os.environ | {"NUMBA_CACHE_DIR": folder}
        return subprocess.check_output(command, cwd=folder, env=settings, text=True).split(";")


def main(words):
    timed = {call.partition("(")[0] for call, *_ in CALLS}
    if missing := set(knnproof.__all__) - timed - {"InputError", "InternalError"}:
        sys.exit(f"no row times {', '.join(sorted(missing))}")
    print("| Call | n | Small, s | Usual, s | Ten times, s | MB |\n|---|---|--:|--:|--:|--:|")
    for row, (call, _, unit, sizes) in enumerate(CALLS):
        if not words or any(word in call for word in words):
            counts = f"{'; '.join(f'{n:,}' for n in sizes)} {unit}" if unit else ""
            times, peaks = zip(*(cell(row, n) for n in sizes), strict=True)
            cells = times if unit else ("", *times, "")
            print(f"| `{call}` | {counts} | {' | '.join(cells)} | {peaks[-1]} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--cell"]:
        measure(*map(int, sys.argv[2:]))
    else:
        main(sys.argv[1:])
