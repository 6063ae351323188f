"""Changes of variable."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.operators import OPAQUE
from knnproof.kernel.rules import Proof
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes
from knnproof.search.engine.goals import Goal, Script, Tactic, cheapest, parts_of
from knnproof.search.scalar.algebra import conclude, core

MAX_NAMES = 14


def _complexity(goal: Goal) -> tuple[int, int]:
    """The number of variables, and how deep and many the functions are."""
    p = core(goal)
    atoms = [atom for atom in shapes.deep_atoms(goal.context, p) if atom.free]
    weight = sum(min(atom.depth, 6) for atom in atoms if atom.op not in ("var", "int", "add"))
    polys = [p, *(inner for atom in atoms for inner in shapes.inner_polys(goal.context, atom))]
    exponents = [e for q in polys for m in q for base, e in m if base.free and base.op != "exp"]
    roots = [e for e in exponents if e.denominator > 1]
    return len(shapes.variables(po.to_term(p))), weight + len(roots)


def _sign_of(goal: Goal, name: Term, new: Term) -> Term:
    relation = t.RELATION_OF.get(goal.context.sign(goal.normal(name)))
    return t.rel(new, relation, 0) if relation else t.TRUE


def _with_facts(goal: Goal, variable: Term) -> Term:
    facts = [fact for fact in goal.context.facts if variable in fact.free and shapes.is_plain(fact)]
    return t.implies(t.all_of(*facts), goal.formula)


def renamed(goal: Goal, variable: Term, name: Term, inverse: Term, new: Term) -> Proof:
    """Prove the goal in the new variable `new` = `name`, in terms of which the old one is `inverse`."""
    claim = _with_facts(goal, variable)
    hole = t.fresh(t.var("h"), claim.free | goal.context.free | {new})
    old = t.function([hole], t.substitute(claim, {variable: hole}))
    domain, back = (t.function([new], part) for part in (_sign_of(goal, name, new), inverse))
    script = Script(goal.deeper())
    script.use("change_of_variable", old, domain, back, name, variable)
    return conclude(script, claim)


def _names(goal: Goal, p: po.Poly) -> Iterator[Term]:
    """Arguments of functions and their products, ratios of variables, and the functions' own values."""
    applied = [sub for sub in shapes.outside_binders(goal.formula) if sub.op in (*t.FUNCTIONS, "pow")]
    arguments = [arg for sub in applied for arg in sub.args if arg.args and arg.free]
    yield from arguments
    for short in (q for q in map(goal.normal, arguments) if len(q) <= 2):
        yield from (shapes.term_of(monomial) for monomial in short if len(monomial) > 1)
    if len(present := shapes.variables(po.to_term(p))) < 5:
        yield from (a / b for a, b in permutations(present, 2) if len(goal.context.atom_sign(b)) == 1)
    atoms = shapes.deep_atoms(goal.context, p)
    yield from (atom for atom in atoms if atom.free and atom.op in ("exp", "log") and atom.value != OPAQUE)
    yield from (b**e for m in p for b, e in m if b.free and e.denominator == 2 and b.op != "exp")


def _options(goal: Goal) -> Iterator[tuple[tuple[int, int], Tactic]]:
    p, new = core(goal), goal.fresh(t.var("s"))
    if any(atom.op in t.BINDERS and atom.free for atom in shapes.deep_atoms(goal.context, p)):
        return
    for name in list(dict.fromkeys(map(goal.tidy, _names(goal, p))))[:MAX_NAMES]:
        signed = goal.given(_sign_of(goal, name, new))
        for variable in (v for v in shapes.variables(name) if v is not name and shapes.depends(p, v)):
            if (inverse := shapes.solved(signed.context, signed.normal(name - new), variable)) is not None:
                facts, formula = parts_of(t.substitute(_with_facts(goal, variable), {variable: inverse}))
                if (after := _complexity(signed.given(facts).of(formula))) < _complexity(goal):
                    yield after, partial(renamed, variable=variable, name=name, inverse=inverse, new=new)
                    break


def moves(goal: Goal, fewer_variables: bool) -> list[Tactic]:
    """Changes of variable that leave fewer variables, or else as many and fewer functions, best first."""
    key, before = ("renamings", goal.context, goal.formula), _complexity(goal)[0]
    if key not in goal.search.memory:
        goal.search.memory[key] = list(_options(goal))
    return cheapest(3, (pair for pair in goal.search.memory[key] if (pair[0][0] < before) == fewer_variables))
