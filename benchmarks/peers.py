"""z3 and SymPy on a claim, used as someone who knows them would. Each runs in a process of its own."""

import multiprocessing
import time
from functools import reduce
from itertools import combinations
from operator import mul

import sympy as sp
import z3

from knnproof.derivation.parser import parse_formula
from knnproof.derivation.sympy_out import to_sympy
from knnproof.kernel import terms as t

_OPERATIONS = {
    "add": lambda *parts: z3.Sum(parts),
    "mul": lambda *parts: reduce(mul, parts),
    "neg": lambda a: -a,
    "div": lambda a, b: a / b,
    "abs": lambda a: z3.If(a >= 0, a, -a),
    "min": lambda a, b: z3.If(a <= b, a, b),
    "max": lambda a, b: z3.If(a >= b, a, b),
    "floor": lambda a: z3.ToReal(z3.ToInt(a)),
    "ceil": lambda a: -z3.ToReal(z3.ToInt(-a)),
    "and": z3.And,
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
    "==": lambda a, b: a == b,
    "!=": lambda a, b: a != b,
    "true": lambda: z3.BoolVal(True),
}


class Encoding:
    """Roots by their equations; exp and log as unknowns with their order, tangents and Padé bounds."""

    def __init__(self, whole):
        self.whole, self.done, self.facts, self.exact = whole, {}, [], True
        self.points = []  # pairs (u, exp(u))

    def exp(self, u):
        self.points.append((u, z3.FreshReal()))
        return self.points[-1][1]

    def log(self, v):
        self.points.append((z3.FreshReal(), v))
        return self.points[-1][0]

    def __call__(self, term):
        if term not in self.done:
            self.done[term] = self.built(term)
        return self.done[term]

    def built(self, term):
        op = term.op
        if op == "num":
            return z3.RealVal(str(term.value))
        if op in ("var", "int"):
            return z3.ToReal(z3.Int(term.name)) if op == "int" and self.whole else z3.Real(term.name)
        if op in _OPERATIONS:
            return _OPERATIONS[op](*map(self, term.args))
        if op == "sqrt" or (
            op == "pow" and term.args[1].op == "num" and abs(term.args[1].value.numerator) < 40
        ):
            top, below = (1, 2) if op == "sqrt" else term.args[1].value.as_integer_ratio()
            root = self(term.args[0]) if below == 1 else z3.FreshReal()
            self.facts += [root >= 0, root**below == self(term.args[0])] * (below > 1)
            return root**top if top >= 0 else 1 / root**-top
        self.exact = False
        if op in ("exp", "log"):
            return getattr(self, op)(self(term.args[0]))
        if op in ("sinh", "cosh"):
            up = self.exp(self(term.args[0]))
            return (up + (1 if op == "cosh" else -1) / up) / 2
        unknown = z3.FreshReal()
        if op == "pow":
            base, exponent = map(self, term.args)
            positive = z3.FreshReal()
            self.facts += [
                z3.Implies(
                    base > 0, z3.And(positive == base, unknown == self.exp(exponent * self.log(positive)))
                )
            ]
        self.facts += [unknown > z3.RealVal("3.14159265"), unknown < z3.RealVal("3.14159266")] * (op == "pi")
        return unknown

    def lemmas(self, level):
        points = [(z3.RealVal(0), z3.RealVal(1)), *self.points]
        found = (
            [v > 0 for _, v in points]
            + [v >= 1 + u for u, v in points]
            + [v * (1 - u) <= 1 for u, v in points]
        )
        found += [
            z3.And((u < w) == (v < y), (u == w) == (v == y)) for (u, v), (w, y) in combinations(points, 2)
        ]
        for u, v in self.points if level else ():
            found += [v >= 1 + u + u**2 / 2 + u**3 / 6, (u >= 0) == (v * (2 - u) <= 2 + u)]
        return found


def _z3(claim, given, seconds):
    for whole, level in ((False, 0), (True, 0), (False, 1)):
        encode, solver = Encoding(whole), z3.Solver()
        solver.set(timeout=int(seconds * 330))
        solver.add(encode(given), z3.Not(encode(claim)), *encode.facts, *encode.lemmas(level))
        answer = solver.check()
        relaxed = not whole and any(variable.op == "int" for variable in claim.free | given.free)
        if answer == z3.unsat or (answer == z3.sat and encode.exact and not relaxed):
            return "proved" if answer == z3.unsat else "refuted"
    return "undecided"


def _sympy(claim, given, _):
    """Simplify under the signs that the conditions give; in one variable, solve or minimise."""
    conditions = t.conjuncts(given)
    lows = [
        fact.args[:: 1 if ">" in fact.op else -1] + (fact.op,) for fact in conditions if fact.op[0] in "<>"
    ]
    positive = [
        v for v, low, op in lows if low.op == "num" and (low.value > 0 or (low.value == 0 and "=" not in op))
    ]
    relation = to_sympy(claim, positive)
    gap = sp.simplify((relation.lhs - relation.rhs).doit())
    decided = relation.func(gap, 0)
    if decided in (sp.true, sp.false):
        return "proved" if decided else "refuted"
    if len(gap.free_symbols) == 1 and len(claim.free | given.free) == 1:
        [x] = gap.free_symbols
        sets = [sp.solveset(to_sympy(fact, positive), x, sp.Reals) for fact in conditions]
        domain = sp.Intersection(sp.Interval.open(0, sp.oo) if x.is_positive else sp.Reals, *sets)
        failures = sp.solveset(decided.negated, x, domain)
        if failures.is_empty or (failures.is_empty is False and not x.is_integer):
            return "proved" if failures.is_empty else "refuted"
        extreme = (sp.minimum if ">" in claim.op else sp.maximum)(gap, x, domain)
        if claim.op[0] in "<>" and relation.func(extreme, 0) is sp.true:
            return "proved"
    return "undecided"


def _timed(tool, row, seconds, pipe):
    claim = parse_formula(row["claim"], row["integers"])
    given = t.all_of(*(parse_formula(text, row["integers"]) for text in row["given"]))
    start = time.perf_counter()
    try:
        status = tool(claim, given, seconds)
    except Exception:
        status = "undecided"
    pipe.send((status, time.perf_counter() - start))


def _stopped_after(seconds, tool, row):
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.Process(target=_timed, args=(tool, row, seconds, theirs))
    process.start()
    outcome = ours.recv() if ours.poll(seconds) else ("undecided", seconds)
    process.kill()
    process.join()
    return outcome


def with_z3(row, timeout):
    return _stopped_after(timeout, _z3, row)


def with_sympy(row, timeout):
    return _stopped_after(timeout, _sympy, row)
