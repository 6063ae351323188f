"""Changes of variable."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from knnproof.kernel import polynomials as po
from knnproof.kernel.normal import OPAQUE
from knnproof.kernel.rules import Proof
from knnproof.language import terms as t
from knnproof.language.terms import Term
from knnproof.search import shapes
from knnproof.search.algebra import conclude, core
from knnproof.search.goals import (
    Goal,
    Script,
    Tactic,
    parts_of,
)


def _complexity(goal: Goal) -> tuple[int, int]:
    """The number of variables, and how deep and many the functions are."""
    p = core(goal)
    atoms = [atom for atom in shapes.deep_atoms(goal.context, p) if atom.free]
    weight = sum(min(atom.depth, 6) for atom in atoms if atom.op not in ("var", "int", "add"))
    weight += sum(
        e.denominator > 1 for monomial in p for base, e in monomial if base.free and base.op != "exp"
    )
    return len(shapes.variables(po.to_term(p))), weight


def _changed(goal: Goal, variable: Term, name: Term, new: Term) -> tuple[Term, Term]:
    """What is known of the new variable, and the old goal with the facts that it needs."""
    sign = t.RELATION_OF.get(goal.context.sign(goal.normal(name)))
    facts = [fact for fact in goal.context.facts if variable in fact.free and shapes.is_scalar(fact)]
    facts = [f for f in facts if not any(sub.op in t.BINDERS for sub in t.subterms(f))]
    return t.rel(new, sign, 0) if sign else t.TRUE, t.implies(t.all_of(*facts), goal.formula)


def renamed(goal: Goal, variable: Term, name: Term, inverse: Term, new: Term) -> Proof:
    """Prove the goal in the new variable `new` = `name`, in terms of which the old one is `inverse`."""
    domain, claim = _changed(goal, variable, name, new)
    hole = t.fresh(t.var("h"), claim.free | goal.context.free | {new})
    values = [
        t.function([hole], t.substitute(claim, {variable: hole})),
        t.function([new], domain),
        t.function([new], inverse),
    ]
    script = Script(goal.deeper())
    script.use("change_of_variable", *values, name, variable)
    return conclude(script, claim)


def moves(goal: Goal, fewer_variables: bool) -> Iterator[Tactic]:
    """Changes of variable that leave fewer variables or fewer functions, best first."""
    context, present = goal.context, shapes.variables(po.to_term(core(goal)))
    atoms = [
        atom for atom in shapes.deep_atoms(context, core(goal)) if atom.free and atom.op not in ("var", "int")
    ]
    if any(atom.op in t.BINDERS for atom in atoms):
        return
    written = [
        sub for sub in shapes.outside_binders(goal.formula) if sub.op in t.FUNCTIONS or sub.op == "pow"
    ]
    names = [arg for sub in written for arg in sub.args if arg.args and arg.free]
    names += [
        po.to_term({m: po.ONE[()]})
        for arg in list(names)
        for m in goal.normal(arg)
        if len(m) > 1 and len(goal.normal(arg)) <= 2
    ]
    names += [
        a / b
        for a, b in permutations(present, 2)
        if len(context.sign(goal.normal(b))) == 1 and len(present) < 5
    ]
    names += [atom for atom in atoms if atom.op in ("exp", "log") and atom.value != OPAQUE]
    names += [
        base**e for m in core(goal) for base, e in m if base.free and e.denominator == 2 and base.op != "exp"
    ]
    new, before, found = goal.fresh(t.var("s")), _complexity(goal), []
    for name in list(dict.fromkeys(map(goal.tidy, names)))[:14]:
        signed = goal.given(_changed(goal, new, name, new)[0])
        for variable in shapes.variables(name):
            inverse = shapes.solved(signed.context, signed.normal(name - new), variable)
            if inverse is not None and variable in present and name is not variable:
                facts, formula = parts_of(
                    t.substitute(_changed(goal, variable, name, new)[1], {variable: inverse})
                )
                if (after := _complexity(signed.given(facts).of(formula))) < before and (
                    after[0] < before[0]
                ) == fewer_variables:
                    found.append(
                        (
                            after,
                            len(found),
                            partial(renamed, variable=variable, name=name, inverse=inverse, new=new),
                        )
                    )
                    break
    yield from (tactic for *_, tactic in sorted(found)[:3])
