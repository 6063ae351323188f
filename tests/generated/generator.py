"""From a seed, a few small derivation files that invite misreading."""

import random

from tests.generated import declarations
from tests.generated.claims import claim
from tests.generated.layout import page
from tests.generated.vocabulary import Vocabulary

MAIN = "main.md"

# Each file, in order, with the files that it uses.
PLANS = (
    *[{"main": ()}] * 9,
    *[{"lemma": (), "main": ("lemma",)}] * 3,
    {"base": (), "lemma": ("base",), "main": ("lemma",)},
    {"base": (), "lemma": ("base",), "main": ("base", "lemma")},
    {"base": (), "lemma": (), "main": ("base", "lemma")},
)


def generate(seed) -> dict[str, str]:
    """File names and their text. Only odd seeds break the rules for names and layout on purpose."""
    rng = random.Random(seed)
    slip = 0.5 if seed % 2 else 0
    files, vocabularies, taken, labels = {}, {}, [], []
    for name, used in rng.choice(PLANS).items():
        v = vocabularies[name] = Vocabulary(rng, slip, taken, labels)
        for other in used:
            v.include(vocabularies[other])
        statements = [f"use {', '.join(used)}"] if used else []
        statements += preamble(v, is_main=name == "main")
        for _ in range(rng.choice((1, 2, 2)) if name == "main" else 1):
            statements += claim(v)
            if v.chance(0.08):
                statements += declarations.hypothesis(v)
        files[f"{name}.md"] = page(v, statements)
    return files


def preamble(v, is_main):
    """A plain file has no hypotheses, so that it can give a counterexample by `with`."""
    plain = v.chance(0.2)
    statements = []
    if not v.variables or v.chance(0.3):
        statements += declarations.variables(v, plain)
    if is_main and not plain and v.chance(0.3):
        statements += declarations.sources(v) if v.chance(0.75) else []
        statements += declarations.index(v) if not v.sources or v.chance(0.2) else []
        statements += declarations.symbols(v)
    for _ in range(v.pick(0, 1, 1, 2) if is_main else v.pick(0, 1)):
        statements += declarations.abbreviation(v)
    if not plain and v.chance(0.2 if v.symbols else 0.55):
        statements += declarations.hypothesis(v)
    return statements
