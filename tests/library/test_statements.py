"""Each trusted statement, as the product parses it, holds on instances near its tight case."""

import pytest

from tests.library.instances import ROWS, STATEMENTS, formula_of, listed, neighbours


def test_the_table_names_exactly_the_statements_of_the_library():
    assert ROWS.keys() == STATEMENTS.keys()


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_statement_holds_on_its_instances(name):
    formula = formula_of(name)
    assert not [str(instance) for instance in listed(name) if instance.breaks(formula)]
    assert any(
        instance.applies(formula) and instance.outcome(STATEMENTS[name].body) == "true"
        for instance in listed(name)
    ), "no instance meets the premises and can be evaluated"


@pytest.mark.slow
@pytest.mark.parametrize("name", STATEMENTS)
def test_a_statement_holds_around_its_instances(name):
    print(f"\ninstances: {len(listed(name))} listed, {len(neighbours(name))} around them")
    assert not [str(instance) for instance in neighbours(name) if instance.breaks(formula_of(name))]
