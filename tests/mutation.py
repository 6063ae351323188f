"""Formulas with one constant changed or one relation flipped, and when such a change only weakens."""

import math
from dataclasses import dataclass

import z3

from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term

FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "!=", "!=": "=="}


@dataclass(frozen=True)
class Mutant:
    """`path` leads through the arguments of `original` to the node that is different in `formula`."""

    original: Term
    formula: Term
    path: tuple[int, ...]

    def __str__(self):
        """The smallest condition that holds the change, as it has become."""
        node = shown = self.formula
        for n in self.path:
            node = node.args[n]
            shown = node if node.kind == "formula" else shown
        return str(shown)


def _changed(term):
    if term.op == "num":
        yield from (((), t.num(term.value + step)) for step in (1, -1))
    if term.op in FLIPPED:
        yield (), Term(FLIPPED[term.op], term.args)
    for n, arg in enumerate(term.args):
        for path, other in _changed(arg):
            yield (n, *path), term.with_args((*term.args[:n], other, *term.args[n + 1 :]))


def mutants(formula):
    """Each constant raised by 1 and lowered by 1, and each relation flipped, one place at a time."""
    return [Mutant(formula, other, path) for path, other in _changed(formula)]


def _abstracted(term, names):
    """Polynomial arithmetic and logic as they are, and anything else as an unknown."""
    op = term.op
    if op == "num":
        return z3.RealVal(str(term.value))
    if op == "pow" and term.args[1].op == "num" and term.args[1].value in (1, 2, 3, 4):
        return math.prod([_abstracted(term.args[0], names)] * int(term.args[1].value))
    if op not in _OPERATIONS:
        name = names.setdefault(term, f"v{len(names)}")
        if term.kind == "formula":
            return z3.Bool(name)
        return z3.ToReal(z3.Int(name)) if t.is_integer(term) else z3.Real(name)
    return _OPERATIONS[op](*(_abstracted(arg, names) for arg in term.args))


_OPERATIONS = {
    "add": lambda *parts: sum(parts),
    "mul": lambda *parts: math.prod(parts),
    "neg": lambda a: -a,
    "div": lambda a, b: z3.If(b == 0, 0, a / b),
    "abs": lambda a: z3.If(a < 0, -a, a),
    "ind": lambda a: z3.If(a, z3.RealVal(1), z3.RealVal(0)),
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
    "==": lambda a, b: a == b,
    "!=": lambda a, b: a != b,
    "and": z3.And,
    "or": z3.Or,
    "not": z3.Not,
    "implies": z3.Implies,
    "true": lambda: z3.BoolVal(True),
    "false": lambda: z3.BoolVal(False),
}


def _implied(facts, goal):
    solver, names = z3.Solver(), {}
    solver.set("rlimit", 300_000)
    solver.add(*(_abstracted(fact, names) for fact in facts), z3.Not(_abstracted(goal, names)))
    return solver.check() == z3.unsat


def is_weakening(mutant, facts=()):
    """Whether z3, asked directly, shows that the original implies the mutant."""
    old, new, facts, forwards = mutant.original, mutant.formula, list(facts), True
    for n in (*mutant.path, None):
        if _implied(facts, t.call("implies", *((old, new) if forwards else (new, old)))):
            return True
        others = [arg for m, arg in enumerate(old.args) if m != n]
        if old.op == "forall":
            facts = [fact for fact in facts if old.args[0] not in fact.free]
        elif old.op == "and" or (old.op == "implies" and n == 1):
            facts += [part for other in others for part in t.conjuncts(other)]
        elif old.op in ("or", "not", "implies"):
            facts += [t.call("not", other) for other in others]
            forwards ^= old.op != "or"
        else:
            break
        old, new = old.args[n], new.args[n]
    return False
