"""A wrong constant or a flipped relation in the library would not get past its instances."""

import random
from collections import Counter

import pytest

from tests.library.instances import STATEMENTS, formula_of, listed, neighbours, sections
from tests.mutation import is_weakening, mutants

SURVIVORS = {
    name: dict(row.split(" -- ") for row in rows) for name, rows in sections("survivors.txt").items()
}


def is_caught(mutant, instances):
    return any(instance.breaks(mutant.formula) for instance in instances)


def fate(name, mutant):
    if is_caught(mutant, listed(name)):
        return "caught"
    if is_weakening(mutant):
        return "implied"
    if is_caught(mutant, neighbours(name)):
        return "caught"
    return SURVIVORS.get(name, {}).get(str(mutant), "unexplained").partition(":")[0]


def test_a_sample_of_mutants():
    every = [(name, mutant) for name in STATEMENTS for mutant in mutants(formula_of(name))]
    chosen = [(n, m) for n, m in random.Random(0).sample(every, 40) if str(m) not in SURVIVORS.get(n, ())]
    fates = {f"{name}: {mutant}": fate(name, mutant) for name, mutant in chosen}
    assert not [mutant for mutant, found in fates.items() if found == "unexplained"]
    assert "caught" in fates.values()


def test_each_listed_survivor_is_a_mutant_of_its_statement():
    for name, rows in SURVIVORS.items():
        assert rows.keys() <= set(map(str, mutants(formula_of(name))))


@pytest.mark.slow
@pytest.mark.parametrize("name", STATEMENTS)
def test_every_mutant(name):
    fates = [(mutant, fate(name, mutant)) for mutant in mutants(formula_of(name))]
    print(f"\nmutants: {dict(Counter(found for _, found in fates))}")
    left = [str(mutant) for mutant, found in fates if found not in ("caught", "implied")]
    assert sorted(left) == sorted(SURVIVORS.get(name, ()))
    assert not [str(mutant) for mutant, found in fates if found == "caught" and is_weakening(mutant)]
