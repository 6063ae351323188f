"""That some formulas about forms cannot hold together, case by case."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from knnproof.crosscheck.symbolic import forms as f
from knnproof.crosscheck.symbolic import formulas as fo
from knnproof.crosscheck.symbolic import ranges as r
from knnproof.crosscheck.symbolic.elimination import is_false, with_value
from knnproof.crosscheck.symbolic.forms import Atom, Form
from knnproof.crosscheck.symbolic.formulas import Formula, Junction, Literal
from knnproof.crosscheck.symbolic.identities import Identities, definition
from knnproof.crosscheck.symbolic.signs import SignTable, tightened
from knnproof.kernel.budget import spend

#: Longer bounds on an atom would make the linear programs slow.
BOUND_BITS = 48


@dataclass(frozen=True)
class _Case:
    """The `signs` know the `literals`. Each of the `choices` is a disjunction."""

    signs: SignTable
    literals: tuple[Literal, ...] = ()
    choices: tuple[Formula, ...] = ()
    #: The atoms whose cases have been taken.
    opened: frozenset[Atom] = frozenset()


def impossible(goal: Formula, facts: Iterable[Formula], signs: SignTable, rounds: int) -> bool:
    """`goal` is the formula most likely to matter. `rounds` says how far to look for products."""
    return _closed(_assuming(_Case(signs), [goal, *facts]), rounds)


def _assuming(case: _Case, formulas: Iterable[Formula]) -> _Case | None:
    """None if that can be seen to be impossible."""
    signs, literals = case.signs, dict.fromkeys(case.literals)
    waiting, choices = list(formulas), list(case.choices)
    while waiting:
        for formula in (part for whole in waiting for part in fo.conjuncts(whole)):
            spend(2)
            if isinstance(formula, Junction):
                choices.append(formula)
            elif formula not in literals:
                possible = signs.of(formula.form)
                if possible.isdisjoint(formula.signs):
                    return None
                literals[Literal(formula.form, formula.signs & possible)] = None
                if not possible <= formula.signs:
                    signs = signs.knowing(formula)
        choices = [_pruned(choice, signs) for choice in choices]
        if fo.FALSE in choices:
            return None
        waiting = [choice for choice in choices if isinstance(choice, Literal) or choice.of_all]
        choices = [choice for choice in choices if choice not in waiting]
    if any(signs.of(form).isdisjoint(allowed) for form, allowed in literals):
        return None
    return _Case(signs, tuple(literals), tuple(choices), case.opened)


def _pruned(formula: Formula, signs: SignTable) -> Formula:
    """Without the parts that are false. Those that are true at a glance stay, as they may make products."""
    return fo.rewritten(formula, lambda it: fo.FALSE if signs.of(it.form).isdisjoint(it.signs) else it)


def _closed(case: _Case | None, rounds: int) -> bool:
    if case is None:
        return True
    known = _known(case)
    if Identities(known, case.signs, ()).found() or (
        rounds and any(is_false(it, case.signs) for it in case.literals)
    ):
        return True
    branches = _branches(case)
    if _by_products(known, case, rounds if branches is None else min(rounds, 1)):
        return True
    if branches is None and rounds == 1 and case.literals and 0 in case.literals[0].signs:
        branches = _at_edge_or_inside(case)
    return branches is not None and all(_closed(branch, rounds) for branch in branches)


def _atoms(forms: Iterable[Form]) -> list[Atom]:
    """With those that divisors, radicands and floors are made of."""
    found = list(dict.fromkeys(base for form in forms for base in form.atoms))
    for base in found:
        if base.kind in ("divisor", "radicand", "floor"):
            found += [inner for inner in base.parts[0].atoms if inner not in found]
    return found


def _known(case: _Case) -> list[Literal]:
    """The literals, with and without their known factors, and what is known of their atoms."""
    literals = [it for literal in case.literals for it in (literal, case.signs.core(literal))]
    for base in _atoms(literal.form for literal in literals):
        literals += _of_atom(base, case.signs)
    return [tightened(literal) for literal in literals]


def _of_atom(base: Atom, signs: SignTable) -> Iterator[Literal]:
    if base.kind in ("divisor", "radicand"):
        yield definition(base)
        yield Literal(base.parts[0], signs.of_atom(base))
        return
    form = f.of(base)
    yield Literal(form, signs.of_atom(base))
    with r.precision(BOUND_BITS):
        low, high = r.shortened(signs.range_of_atom(base))
    for end, side in ((low, fo.NONNEGATIVE), (high, fo.NONPOSITIVE)):
        if 2**-BOUND_BITS < abs(end) < 2**BOUND_BITS:
            yield Literal(form - end, side & signs.of(form - end))
    if base.kind == "floor":
        yield Literal(base.parts[0] - form, fo.NONNEGATIVE)
        yield Literal(base.parts[0] - form - 1, fo.NEGATIVE)


def _by_products(known: list[Literal], case: _Case, rounds: int) -> bool:
    if not rounds:
        return False
    aims = [it.form for literal in case.literals for it in (literal, case.signs.core(literal))]
    identities = Identities(known, case.signs, aims)
    return any(identities.widen(2) and identities.found() for _ in range(rounds))


def _values(base: Atom) -> list[tuple[Formula, Form | None]]:
    """The cases of an atom, each with its value there, if that is simpler than the atom."""
    kind, parts, me = base.kind, base.parts, f.of(base)
    if kind == "event":
        return [(base.detail, f.ONE), (fo.negation(base.detail), f.ZERO)]
    if kind == "abs":
        return [(Literal(parts[0], fo.NONNEGATIVE), parts[0]), (Literal(parts[0], fo.NEGATIVE), -parts[0])]
    if kind in ("min", "max"):
        first = Literal(parts[0] - parts[1], fo.NONNEGATIVE if kind == "max" else fo.NONPOSITIVE)
        return [(first, parts[0]), (fo.negation(first), parts[1])]
    if kind == "any inverse":
        inverts = Literal(me * parts[0] - 1, fo.NULL)
        both = (fo.all_of(Literal(parts[0], s), Literal(me, s), inverts) for s in (fo.POSITIVE, fo.NEGATIVE))
        return [(Literal(parts[0], fo.NULL), None), *((formula, None) for formula in both)]
    if kind == "any pow" and parts[1].value == Fraction(1, 2):
        is_root = fo.all_of(Literal(me, fo.NONNEGATIVE), Literal(me * me - parts[0], fo.NULL))
        return [(Literal(parts[0], fo.NEGATIVE), None), (is_root, None)]
    return []


def _branches(case: _Case) -> Iterator[_Case | None] | None:
    """Cases that together cover this one, if there is anything left to split."""
    for base in _atoms(literal.form for literal in case.literals):
        if base not in case.opened and (values := _values(base)):
            opened = replace(case, opened=case.opened | {base})
            return (_with_value(opened, base, *pair) for pair in values)
    for literal in case.literals[:1]:
        if literal.signs == fo.NONZERO:
            return _by_sign(case, literal)
    if case.choices:
        present = set(_atoms(literal.form for literal in case.literals))

        def strangeness(choice: Formula) -> tuple[int, int]:
            atoms = {base for literal in fo.literals(choice) for base in literal.form.atoms}
            return len(atoms - present), len(list(fo.literals(choice)))

        choice = min(case.choices, key=strangeness)
        assert isinstance(choice, Junction)
        rest = replace(case, choices=tuple(other for other in case.choices if other != choice))
        return (_assuming(rest, [part]) for part in choice.parts)
    for literal in case.literals:
        if literal.signs == fo.NONZERO:
            return _by_sign(case, literal)
    return None


def _at_edge_or_inside(case: _Case) -> Iterator[_Case | None] | None:
    """Only a strict fact can be contradicted by products, so a weak bound is split into its two cases."""
    wanted = case.literals[0].form.atoms if case.literals else ()
    for literal in case.literals:
        form = literal.form
        if literal.signs in (fo.NONNEGATIVE, fo.NONPOSITIVE) and len(form.atoms) == 1:
            [base] = form.atoms
            if base.kind == "var" and base in wanted and form.terms.keys() <= {(), ((base, 1),)}:
                edge = f.number(-Fraction(form.constant) / form.terms[((base, 1),)])
                inside = [Literal(form, it.signs - fo.NULL) if it == literal else it for it in case.literals]
                at_edge = _with_value(case, base, fo.TRUE, edge)
                return iter([at_edge, _assuming(replace(case, literals=()), inside)])
    return None


def _by_sign(case: _Case, literal: Literal) -> Iterator[_Case | None]:
    rest = replace(case, literals=())
    for signs in (fo.POSITIVE, fo.NEGATIVE):
        yield _assuming(rest, [Literal(it.form, signs) if it == literal else it for it in case.literals])


def _with_value(case: _Case, base: Atom, condition: Formula, value: Form | None) -> _Case | None:
    if value is None:
        return _assuming(case, [condition])
    equation = Literal(f.of(base) - value, fo.NULL)
    formulas = [with_value(formula, base, value) for formula in (*case.literals, *case.choices)]
    return _assuming(replace(case, literals=(), choices=()), [*formulas, condition, equation])
