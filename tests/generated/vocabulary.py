"""The names that a generated file has declared so far, and the choice of new names and small terms."""

import re
from typing import NamedTuple

POOL = ("a", "b", "g", "i", "m", "t", "w", "x")
SPARE = ("u", "v", "y", "z", "p", "q", "r", "s", "n", "k", "j", "d", "f")


class Fact(NamedTuple):
    """`left relation bound`, as a hypothesis or a claim stated it. It need not be true."""

    name: str | None
    parameter: str | None
    left: str
    relation: str
    bound: int
    needs: tuple = ()  # the named hypotheses behind it


def words(text):
    return set(re.findall(r"[A-Za-z]\w*", text))


def substituted(text, name, replacement):
    return re.sub(rf"\b{name}\b(?!\()", replacement if replacement.isalnum() else f"({replacement})", text)


class Vocabulary:
    """`slip` is the chance, at each opportunity, of writing what a strict reader refuses."""

    def __init__(self, rng, slip, taken, labels):
        self.rng, self.slip = rng, slip
        self.taken, self.labels = taken, labels  # shared by the files of one case
        self.variables, self.sources, self.indices, self.symbols = [], [], [], []
        self.averages = {}  # source or index -> the name of its mean
        self.sizes = {}  # index -> its last value, once for each declaration
        self.abbreviations = {}  # name -> (parameter or None, body)
        self.facts, self.assumed = [], []
        self.constrained = False

    def include(self, other):
        for kind in ("variables", "sources", "indices", "symbols", "facts"):
            own = getattr(self, kind)
            own += [item for item in getattr(other, kind) if item not in own]
        self.averages |= other.averages
        self.sizes |= other.sizes
        self.abbreviations |= other.abbreviations
        self.constrained |= other.constrained

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, *options):
        return self.rng.choice(options)

    def slips(self, weight=1):
        return self.chance(self.slip * weight)

    def new_name(self):
        if self.taken and self.slips(0.1):
            return self.pick(*self.taken)
        free = [name for name in POOL if name not in self.taken]
        name = self.pick(*free) if free else next(name for name in SPARE if name not in self.taken)
        self.taken.append(name)
        return name

    def local_name(self, *others):
        """A name to bind, most often one that already means something."""
        inside = set()
        for parameter, body in self.abbreviations.values():
            inside |= words(body) - {parameter}
        risky = sorted(
            inside.intersection(POOL + SPARE).union(self.sources, self.indices, *self.sizes.values())
        )
        if risky and self.slips():
            return self.pick(*risky)
        barred = {*risky, *self.abbreviations, *others}
        safe = [name for name in POOL if name not in barred]
        hiding = [name for name in self.variables if name in safe]
        return self.pick(*(hiding if hiding and self.chance(0.5) else safe or ["o"]))

    def atom(self, local=()):
        if self.abbreviations and self.chance(0.5):
            name = self.pick(*self.abbreviations)
            if self.abbreviations[name][0] is None:
                return name
            return f"{name}({self.pick(*self.variables, *local, '2')})"
        return self.pick(*self.variables, *local, *local)

    def linear(self, local=()):
        one, other = self.atom(local), self.atom(local)
        return self.pick(one, one, one, f"2*{one}", f"{one} + {other}", f"{one} - {other}", f"1 - {one}")

    def polynomial(self, local=()):
        if self.chance(0.7):
            return self.linear(local)
        one, other = self.pick(*self.variables, *local, *local), self.pick(*self.variables, *local)
        return self.pick(f"{one}^2", f"{one}*{other}", f"-{one}^2", f"{one}**2 + {other}")

    def expanded(self, text):
        """The text with the bodies of its plain abbreviations written out."""
        for name, (parameter, body) in reversed(self.abbreviations.items()):
            if parameter is None:
                text = substituted(text, name, body)
        return text
