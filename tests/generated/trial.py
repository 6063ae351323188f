"""Runs generated files through knnproof, and counts what happens."""

from collections import Counter

import knnproof
from tests.generated.generator import MAIN, generate
from tests.generated.reading import read
from tests.generated.verdicts import Fault, faults


def reported_claims(files, folder):
    """The one call into knnproof."""
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return knnproof.check(folder / MAIN).results[0].claims


def try_files(files, folder, counts) -> list[Fault]:
    counts["files"] += 1
    try:
        reported = reported_claims(files, folder)
    except knnproof.InputError:
        return []
    except Exception as error:
        return [Fault(f"crash with {type(error).__name__}", 0, str(error))]
    counts["accepted"] += 1
    for claim in reported:
        counts["steps"] += len(claim.steps)
        counts.update(str(step.status) for step in claim.steps)
    return faults(read(files, MAIN), reported)


def try_seeds(seeds, folder) -> tuple[Counter, dict[int, list[Fault]]]:
    """The counts of files and verdicts, and the faults of each seed that has any."""
    counts, wrong = Counter(), {}
    for seed in seeds:
        if found := try_files(generate(seed), folder, counts):
            wrong[seed] = found
    return counts, wrong


def listing(files):
    """The files with their lines numbered."""
    rows = []
    for name, text in files.items():
        rows += [f"--- {name}", *(f"{n:3} {line}" for n, line in enumerate(text.splitlines(), 1))]
    return "\n".join(rows)


def summary(wrong):
    return "\n".join(
        f"seed {seed}, line {fault.line}: {fault.kind} ({fault.detail})"
        for seed, found in wrong.items()
        for fault in found
    )
