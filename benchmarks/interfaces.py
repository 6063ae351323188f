"""Wall time and peak memory of every command, start-up included: python benchmarks/interfaces.py"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DERIVATIONS = Path(__file__).parent.parent / "derivations"
#: Run apart, since a command's peak memory starts at that of the process that starts it.
FORGET = (
    "from knnproof.checking.cache import FOLDER; [f.unlink() for f in FOLDER.glob('certificates-*.json')]"
)


def long_derivation(steps):
    """Chains of ten steps, each a little different from every other."""
    rows = ["```chain", "real x > 0, y > 0"]
    for n in range(1, steps // 10 + 1):
        rows.append(f"claim c{n}: log(1 + x*y/{n})")
        rows += [f"  <= x*y/{n}", f"  <= (x^2 + y^2)/{2 * n}", f"  <= (x + y)^2/{2 * n}"]
        rows += [f"  <= exp((x + y)^2/{2 * n}) + {more}" for more in range(-1, 6)]
    return "\n".join([*rows, "```"])


def timed(*words):
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "knnproof", *map(str, words)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds, code = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
    shown = " ".join(word.name if isinstance(word, Path) else word for word in words)
    print(f"{seconds:6.2f} s {usage.ru_maxrss / 1024:5.0f} MB  exit {code}  knnproof {shown}", flush=True)


def forget_bounds():
    """As after installing, when each bound is proved at its first use."""
    subprocess.run([sys.executable, "-c", FORGET], check=True)
    print("no bound has been used yet:")


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "1000-steps.md").write_text(long_derivation(1000))
        (folder / "logistic.model").write_text("X = logistic(0, 1)\nD = tanh(x/2)")
        (folder / "points.csv").write_text("x,y,label\n0,0,calm\n4,1,noisy\n1,3,noisy")
        timed("--help")
        timed("prove", "log(1 + x) <= x", "--given", "x > -1")
        timed("check", DERIVATIONS / "examples" / "finite-class.md")
        timed("check", DERIVATIONS / "knn-rates" / "lemma-2.md")
        timed("check", DERIVATIONS / "knn-rates" / "lemma-2.md", "--notebook", folder / "lemma-2.ipynb")
        timed("check", folder / "1000-steps.md", "--save", folder / "1000-steps.json")
        timed("replay", folder / "1000-steps.json")
        numbered = ["lemma-2", "lemma-3", "theorem-1", "proposition-4", "theorem-5", "theorem-6"]
        timed("check", *(DERIVATIONS / "knn-rates" / f"{result}.md" for result in numbered))
        timed("audit")
        timed("audit", "--html", folder / "audit.html")
        timed("mimic", folder / "points.csv", "-p", "2", "--lines", "40", "-o", folder / "grid.csv")
        timed("models")
        timed("models", folder / "logistic.model")
        timed("models", "wave-8d", "--search")
        forget_bounds()
        timed("bound", "theorem-1", "--model", "uniform", "n=10000", "k=464")
        forget_bounds()
        timed("risk", "uniform", "-n", "10000")
        for result in ("theorem-1", "theorem-1-numerical"):
            for sizes in ("n=10000 k=464", "n=1e7", "--target 0.01"):
                timed("bound", result, *f"{sizes} d=1 alpha=1 c_star=1 C_star=2".split())
        for options in ("-n 10000", "-n 10000 --exact", "-n 1e7", "-n 1e7 --exact"):
            timed("risk", "uniform", *options.split())
        timed("risk", "uniform", "-n", "1e2..1e5", "--plot", folder / "risk.png")
        timed("risk", "wave-2d", "-n", "1e5")
        timed("risk", folder / "logistic.model", "-n", "10000")


if __name__ == "__main__":
    main()
