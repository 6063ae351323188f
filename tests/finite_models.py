"""Small exact models for formulas about sources, with what is not rational left to mpmath."""

import random
from fractions import Fraction
from functools import cache
from itertools import product

from knnproof.kernel import terms as t
from knnproof.kernel.questions import Law, SmallModel
from knnproof.kernel.terms import Term
from knnproof.semantics.interpretation import Interpretation, Valuation, rational
from knnproof.semantics.sweep import Unsupported
from tests.calculus_oracle import Calculus
from tests.oracle import Undefined, Unsure

_CALCULUS = Calculus()
_THIRD = Fraction(1, 3)
_LISTED = "1 2 0 3 -1 1/2 1/3 -1/3 1/4 2/3 3/4 3/2 1/10 1/100 9/10 4 5 -2 -1/2 8 10 30 100 1000"
NUMBERS = list(map(Fraction, _LISTED.split()))


class Exact(Interpretation):
    def __init__(self, model, sizes, steps=30_000):
        super().__init__(model, sizes, lambda comparison: _CALCULUS.truth(comparison, {}))
        self.steps = steps

    def outcome(self, formula, point):
        """As `Oracle.outcome`. The point gives sources a tuple of draws."""
        self.steps_left = self.steps
        values = {v: value if isinstance(value, tuple) else rational(value) for v, value in point.items()}
        try:
            return "true" if Valuation(self, values).truth(formula) else "false"
        except Undefined:
            return "undefined"
        except (Unsupported, Unsure):
            return "unsure"


def _meanings(symbol):
    """Some things for a symbol to stand for: coins, centred coins, one coin shared by all, constants."""
    index = next((s for s in reversed(symbol.sources) if t.is_integer(s)), t.ONE)
    spaces = [s for s in symbol.sources if not t.is_integer(s)]
    variables = [t.var(f"argument#{n}") for n, _ in enumerate(symbol.takes)]
    if spaces:
        coin, shared = (Term("draw", (at,), spaces[-1]) for at in (index, t.ONE))
        bodies = [coin, coin - _THIRD, shared, shared - _THIRD, coin * index + 1, (coin - _THIRD) * index]
        bodies += [-coin, shared - 3, -t.ONE]
    else:
        bodies = [t.num(-_THIRD), index, t.ONE - index, t.num(_THIRD)]
    if variables:
        bodies = [body * variables[0] ** 2 + variables[0] for body in bodies[:3]] + [variables[0]]
    if symbol.gives == "formula":
        bodies = [t.rel(body, ">=", 1) for body in bodies]
    return [t.function(variables, body) for body in dict.fromkeys(bodies)]


@cache
def coin_models(formula, size=2):
    """Each index has this size and each other source is that many biased coins. The symbols vary."""
    symbols = list(dict.fromkeys(sub.value for sub in t.subterms(formula) if sub.op == "apply"))
    sources = [sub for sub in t.subterms(formula) if sub.op == "source"]
    sources += [source for symbol in symbols for source in symbol.sources]
    coins = Law(t.num(size), atoms=((t.ZERO, t.num(1 - _THIRD)), (t.ONE, t.num(_THIRD))))
    laws = {s: coins for s in sources if not t.is_integer(s)}
    sizes = {s: t.num(size) for s in sources if t.is_integer(s)}
    return [
        Exact(SmallModel("coins", laws, dict(zip(symbols, meanings, strict=True))), sizes)
        for meanings in product(*map(_meanings, symbols))
    ]


def declared_ranges(formula):
    """That the symbols without arguments lie in their ranges."""
    found = [sub for sub in t.subterms(formula) if sub.op == "apply" and not sub.args]
    ends = [(sub, op, end) for sub in found for op, end in ((">=", sub.value.low), ("<=", sub.value.high))]
    return [t.rel(sub, op, end) for sub, op, end in ends if end is not None]


def at_all_draws(formula):
    return t.for_all([v for v in t.ordered(formula.free) if v.op == "source"], formula)


def pool(meaning, variable, numbers=NUMBERS):
    if variable.op == "source":
        meaning.steps_left = meaning.steps
        return list(meaning.outcomes(variable))
    return [q for q in numbers if variable.op != "int" or q.denominator == 1]


def points(meaning, variables, conditions, tries):
    """Seeded values for the variables that meet the conditions, each chosen in the light of those before."""
    chance, variables = random.Random(0), list(variables)
    if any(meaning.outcome(c, {}) != "true" for c in conditions if c.free.isdisjoint(variables)):
        return
    for _ in range(tries):
        point = {}
        for variable in chance.sample(variables, len(variables)):
            values = pool(meaning, variable)
            open_ = set(variables) - point.keys() - {variable}
            due = [c for c in conditions if variable in c.free and c.free.isdisjoint(open_)]
            for point[variable] in chance.sample(values, len(values)):
                if all(meaning.outcome(c, point) == "true" for c in due):
                    break
            else:
                break
        else:
            yield point
            if not variables:
                return
