"""Counts and times of `prove` on files of claims, by family, beside z3 and SymPy.

    python benchmarks/claims.py benchmarks/claims/open.jsonl [--peers] [--timeout 5] [--misses]

Each line of a file is a JSON object with `id`, `family`, `claim`, `given`, `integers` and `truth`, which is
true, false, or null where a side is undefined somewhere. The exit code is 1 if knnproof gave a wrong verdict.
"""

import argparse
import json
import statistics
import sys
import time
from collections import defaultdict
from functools import partial

import peers

import knnproof

RIGHT = {True: "proved", False: "refuted", None: "undefined"}


def with_knnproof(row, timeout, opinions):
    """`opinions` gains the second opinion on a decided claim, whose time is included."""
    start = time.perf_counter()
    verdict = knnproof.prove(row["claim"], row["given"], row["integers"], timeout)
    if verdict.status != "undecided":
        opinions.append(verdict.opinion)
    return verdict.status, time.perf_counter() - start


def confirmations(opinions):
    sympy = sum(opinion.symbolic == "agrees" for opinion in opinions)
    mpmath = sum(opinion.evaluations > 0 for opinion in opinions)
    return f"of {len(opinions)} decided, SymPy confirms {sympy} and mpmath {mpmath}"


def summary(outcomes):
    """Right verdicts of each kind, wrong ones, and the median time."""
    cells = []
    for truth, status in RIGHT.items():
        statuses = [found for row, found, _ in outcomes if row["truth"] is truth]
        cells.append(f"{statuses.count(status)}/{len(statuses)}" if statuses else "")
    wrong = sum(found not in ("undecided", RIGHT[row["truth"]]) for row, found, _ in outcomes)
    return [*cells, str(wrong), f"{statistics.median(seconds for *_, seconds in outcomes):.3f}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="+")
    parser.add_argument("--timeout", type=float, default=5)
    parser.add_argument("--peers", action="store_true", help="also run z3 and SymPy")
    parser.add_argument("--misses", action="store_true", help="list what knnproof does not get right")
    args = parser.parse_args()
    others = {"z3": peers.with_z3, "SymPy": peers.with_sympy} if args.peers else {}
    layout, any_wrong = "{:<9}{:<15}{:>8}{:>9}{:>11}{:>7}{:>10}", False
    for file in args.files:
        with open(file, encoding="utf-8-sig") as lines:
            rows = [json.loads(line) for line in lines if line.strip()]
        print(
            f"\n{file}\n"
            + layout.format("tool", "family", "proved", "refuted", "undefined", "wrong", "median s")
        )
        opinions = []
        for name, tool in {"knnproof": partial(with_knnproof, opinions=opinions), **others}.items():
            outcomes = [(row, *tool(row, args.timeout)) for row in rows]
            families = defaultdict(list)
            for outcome in outcomes:
                families[outcome[0].get("family", "")].append(outcome)
            for family, members in [*families.items(), ("all", outcomes)]:
                print(layout.format(name, family, *summary(members)), flush=True)
            if name == "knnproof":
                print(f"{name:<9}{confirmations(opinions)}")
                print(f"{name:<9}slowest: {max(seconds for *_, seconds in outcomes):.2f} s")
                for row, found, _ in outcomes:
                    any_wrong |= found not in ("undecided", RIGHT[row["truth"]])
                    if args.misses and found != RIGHT[row["truth"]]:
                        print(f"  {found}: {row['id']}: {row['claim']}  given {row['given']}")
    return int(any_wrong)


if __name__ == "__main__":
    sys.exit(main())
