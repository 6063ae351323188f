"""`python -m tests.generated SEED` prints and tries one file, and `... FIRST STOP` tries a range."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.generated.generator import generate
from tests.generated.trial import listing, summary, try_seeds


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.generated", description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("stop", type=int, nargs="?")
    first, stop = vars(parser.parse_args()).values()
    if stop is None:
        print(listing(generate(first)))
        stop = first + 1
    with tempfile.TemporaryDirectory() as folder:
        counts, wrong = try_seeds(range(first, stop), Path(folder))
    if wrong:
        print(summary(wrong))
    print(dict(counts), f"wrong: {len(wrong)}")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
