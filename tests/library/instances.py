"""Instances of the trusted statements, and whether one is a counterexample to a formula.

`instances.txt` names each statement and then gives rows of values for its parameters. `|` separates
alternatives, and a row stands for all their combinations. A value may use the parameters before it.
"""

import random
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

from knnproof.derivation import declarations, shelves
from knnproof.derivation.loading import Loader
from knnproof.derivation.parser import Parser
from knnproof.derivation.scope import Scope
from knnproof.derivation.tokens import Place
from knnproof.kernel import terms as t
from knnproof.kernel.analysis import expanded
from knnproof.kernel.questions import Law, SmallModel
from knnproof.kernel.terms import Symbol, Term
from tests.calculus_oracle import Calculus
from tests.finite_models import Exact, pool

FOLDER = Path(__file__).parent
STATEMENTS = {entry.name: entry for shelf in shelves.names() for entry in shelves.shelf(shelf).entries}
_SHELF = {entry.name: shelf for shelf in shelves.names() for entry in shelves.shelf(shelf).entries}
_CALCULUS = Calculus(total=True)
_NUMBERS = ("0", "1", "-1", "2", "1/2", "-1/2", "3", "-2", "3/2", "1/4")
_FUNCTIONS = ("0", "1", "-1", "@", "-@", "@^2", "exp(-@)", "1/@", "1/@^2", "abs(@)", "[@ > 0]", "[@ < 1]")
_PREDICATES = ("0 == 0", "0 == 1", "@ > 0", "@ < 1", "@ == 0")


def sections(name):
    """The rows under each heading of a table in this folder."""
    found, current = {}, []
    for row in (FOLDER / name).read_text(encoding="utf-8").splitlines():
        if row.startswith(" "):
            for rows in current:
                rows.append(row.strip())
        elif row and not row.startswith("#"):
            current = [found.setdefault(heading, []) for heading in row.split()]
    return found


ROWS = sections("instances.txt")


class _Rayleigh(Calculus):
    """A mean over `ray` as an integral over its meaning, cut where an event starts or stops."""

    def integral_form(self, term):
        meaning, u = shelves.shelf("rayleigh").meaning, t.var("u#1")
        [law] = meaning.laws.values()

        def rewritten(node):
            if node.op == "mean":
                return t.call("integral", u, rewritten(node.args[1]), *law.interval)
            return u if node.op == "draw" else node.with_args(map(rewritten, node.args))

        return rewritten(t.substitute(term, meaning.values))

    def value(self, term, point):
        return _SHARP.value(term, point) if term.op == "ind" else super().value(term, point)

    def _pieces(self, term, point, cuts=()):
        low, high, u = Fraction(1, 10**30), Fraction(1), term.args[0]
        event = next((sub.args[0] for sub in t.subterms(term) if sub.op == "ind"), t.TRUE)
        first = _SHARP.truth(event, {u: low})
        for _ in range(60):
            middle = (low + high) / 2
            low, high = (middle, high) if _SHARP.truth(event, {u: middle}) == first else (low, middle)
        return [(Fraction(0), high), (high, Fraction(1))] if high < 1 else [(Fraction(0), high)]


_SHARP = Calculus(total=True, tolerance=1e-40)
_RAYLEIGH = _Rayleigh(total=True, tolerance=1e-8)


@cache
def _knn_models():
    return Loader().load(FOLDER / "knn_models.md")


@cache
def _meaning(name, model):
    shelf = _SHELF[name]
    if shelf == "knn":
        document = _knn_models()
        sizes = {f.args[0].value: f.args[1] for f in document.standing if f.args[0].op == "size"}
        return _knn_meaning(model, tuple(sizes.items()))
    if shelf != "probability":
        return {"rayleigh": _RAYLEIGH, "functions": _SHARP}.get(shelf, _CALCULUS)
    kind, size = model.split()
    sources = [p for p in STATEMENTS[name].parameters if isinstance(p, Term) and p.op == "source"]
    length, third = t.num(int(size)), t.num(Fraction(1, 3))
    coins = Law(length, atoms=((t.ZERO, t.ONE - third), (t.ONE, third)))
    law = coins if kind == "coins" else Law(length, interval=(t.ZERO, t.ONE))
    return Exact(SmallModel(model, dict.fromkeys(sources, law), {}), dict.fromkeys(sources, length))


@cache
def _knn_meaning(model, sizes):
    return Exact(_knn_models().models[model], dict(sizes), steps=400_000)


def _stem(parameter):
    return parameter.name.partition("#")[0]


@cache
def _definition(name, text):
    names = {_stem(p): p for p in STATEMENTS[name].parameters}
    outer = shelves.shelf(_SHELF[name]).scope.names
    parser = Parser(text, Scope({**outer, **names}, trusted=True, concrete=True), Place(name))
    token, value = declarations.definition(parser)
    parser.expect("")
    return names[token.text], _with_points(names[token.text], value.term)


def _with_points(parameter, value):
    """The table writes a point as a number."""
    if isinstance(parameter, Term):
        return t.call("located", value) if parameter.op == "point" else value
    variables, body = t.opened(value)
    for n, sort in enumerate(parameter.takes):
        if sort == "point":
            point = Term("point", (), variables[n].name)
            variables[n], body = point, t.substitute(body, {variables[n]: t.call("coordinate", point)})
    return t.function(variables, t.call("located", body) if parameter.gives == "point" else body)


@dataclass
class Instance:
    """`row` maps heads such as `f(t)` to their text. `point` gives the draws of the free sources."""

    name: str
    row: dict
    point: dict = field(default_factory=dict)

    def __post_init__(self):
        self.meaning, self.values = _meaning(self.name, self.row.get("model")), {}
        for head, text in self.row.items():
            if head != "model":
                parameter, value = _definition(self.name, f"{head} = {text}")
                self.values[parameter] = t.substitute(value, self.values)

    def __str__(self):
        return "; ".join(f"{head} = {text}" for head, text in (self.row | self.point).items())

    def outcome(self, formula):
        used = _used(formula)
        values = tuple(item for item in self.values.items() if item[0] in used)
        return _outcome(self.meaning, formula, values, tuple(self.point.items()))

    def applies(self, formula):
        return all(self.outcome(part) == "true" for part in _sides(formula)[0])

    def breaks(self, formula):
        """Whether the premises hold and the conclusion fails. The cheapest parts are tried first."""
        return all(self.outcome(part) == wanted for part, wanted in _demands(formula))


@cache
def _used(formula):
    return formula.free | {sub.value for sub in t.subterms(formula) if sub.op == "apply"}


@cache
def _outcome(meaning, formula, values, point):
    closed = t.substitute(formula, dict(values))
    if meaning is _RAYLEIGH:
        closed = meaning.integral_form(closed)
    return meaning.outcome(expanded(closed) if isinstance(meaning, Exact) else closed, dict(point))


def formula_of(name):
    return t.implies(STATEMENTS[name].condition, STATEMENTS[name].body)


def _sides(formula):
    premise, conclusion = formula.args if formula.op == "implies" else (t.TRUE, formula)
    return t.conjuncts(premise), conclusion


@cache
def _demands(formula):
    costs = {"tends": 10, "finite": 10, "diverges": 10, "forall": 100, "sum": 50, "integral": 500, "mean": 50}
    premises, conclusion = _sides(formula)
    demands = [*((part, "true") for part in premises), (conclusion, "false")]
    return sorted(demands, key=lambda demand: sum(costs.get(s.op, 1) for s in t.subterms(demand[0])))


def _at_all_draws(name, row):
    first, formula = Instance(name, row), formula_of(name)
    sources = [v for v in t.ordered(t.substitute(formula, first.values).free) if v.op == "source"]
    if not isinstance(first.meaning, Exact) or not sources:
        return [first]
    draws = list(product(*(pool(first.meaning, source) for source in sources)))
    chosen = random.Random(0).sample(draws, min(len(draws), 12))
    return [Instance(name, row, dict(zip(sources, drawn, strict=True))) for drawn in chosen]


def _rows(name):
    for row in ROWS.get(name, ()):
        heads, texts = zip(*(part.strip().split(" = ", 1) for part in row.split(";")), strict=True)
        for chosen in product(*(text.split(" | ") for text in texts)):
            yield dict(zip(heads, chosen, strict=True))


@cache
def listed(name):
    return [instance for row in _rows(name) for instance in _at_all_draws(name, row)]


def _others(name, head, text):
    """What else a parameter could be. Whatever depends on a source keeps its listed value."""
    parameter = _definition(name, f"{head} = {text}")[0] if head != "model" else None
    if not isinstance(parameter, Symbol):
        whole = parameter and parameter.op == "int"
        nearby = [f"({text}) + 1", f"({text}) - 1", *(n for n in _NUMBERS if not (whole and "/" in n))]
        return nearby if parameter and parameter.op != "point" else []
    if parameter.sources or _SHELF[name] == "knn":
        return []
    argument = head.partition("(")[2].rstrip(")")
    if parameter.gives == "formula":
        return [p.replace("@", argument) for p in _PREDICATES if argument or "@" not in p]
    return [f"-({text})", f"({text}) + 1", f"({text})/2", *(f.replace("@", argument) for f in _FUNCTIONS)]


@cache
def neighbours(name):
    """Listed instances with one value changed, then with two or three: most break just one premise."""
    chance, rows = random.Random(0), list(_rows(name))
    changes = [[(h, other) for h, text in row.items() for other in _others(name, h, text)] for row in rows]
    single = [row | dict([change]) for row, own in zip(rows, changes, strict=True) for change in own]
    chance.shuffle(single)
    several = [
        rows[n] | dict(chance.sample(changes[n], chance.choice((2, 2, 3))))
        for n in chance.choices(range(len(rows)), k=600)
        if changes[n]
    ]
    distinct = list({tuple(row.items()): row for row in (*single[:900], *several)}.values())
    exact = isinstance(listed(name)[0].meaning, Exact)
    return [instance for row in distinct[: 60 if exact else None] for instance in _at_all_draws(name, row)]
