"""What the names in an expression mean to someone who reads the page.

An abbreviation is text: its body is read where it is used, so a binder there captures it. Its arguments keep
the meaning that they had at the call. A name declared twice is one variable with both conditions, and a name
that was never declared is a real variable.

The leaves of a resolved term are ("number", n) and ("unknown", Unknown). Its binders are
(kind, Unknown, body) for a quantifier and (kind, Unknown, body, low, high) for a sum, integral or mean.
"""

from dataclasses import dataclass, field

ZERO, ONE = ("number", 0), ("number", 1)
QUANTIFIERS = ("forall", "exists")
RANGES = ("sum", "integral", "mean", "every")
MEANINGLESS = ("meaningless",)


@dataclass(eq=False)
class Unknown:
    """Something that takes values. A source is a fair coin: a counter from 0 to 1."""

    name: str
    kind: str  # real, integer, source, index or symbol
    low: tuple = ZERO
    high: tuple = ONE
    on: list = field(default_factory=list)  # the sources and indices of a symbol
    averaged_by_e: bool = False


@dataclass
class Abbreviation:
    parameters: list
    body: tuple


@dataclass
class Average:
    over: Unknown


def new_local(name, whole):
    return Unknown(name, "integer" if whole else "real")


def unknowns(term):
    """The unknowns that are free in a resolved term, in the order in which they appear."""
    match term:
        case ("number", _):
            return {}
        case ("unknown", unknown):
            return {unknown: None}
        case (kind, bound, body, *limits) if kind in QUANTIFIERS or kind in RANGES:
            found = unknowns(body)
            found.pop(bound, None)
            parts = limits
        case (_, *parts):
            found = {}
    for part in parts:
        found |= unknowns(part)
    return found


def everywhere(formula):
    """A statement holds at every value of the sources and indices that are free in it."""
    for unknown in unknowns(formula):
        if unknown.kind in ("source", "index"):
            formula = ("every", unknown, formula, unknown.low, unknown.high)
    return formula


class Names:
    """The declared names. In `resolve`, `local` maps each local name to the term that it stands for."""

    def __init__(self):
        self.declared = {}
        self.sources = []

    def resolve(self, tree, local):
        match tree:
            case ("number", _):
                return tree
            case ("name", name):
                return local[name] if name in local else self.mention(name, [], local)
            case ("call", ("sum" | "integral") as kind, [body, ("name", name), low, high], _):
                bound = new_local(name, kind == "sum")
                body = self.resolve(body, local | {name: ("unknown", bound)})
                return (kind, bound, body, self.resolve(low, local), self.resolve(high, local))
            case ("call", "P", [event], given):
                return self.resolve(("call", "E", [("indicator", event)], given), local)
            case ("call", "E", [body], given):
                term = self.resolve(body, local)
                for source in self.sources:
                    if source.averaged_by_e and source.name not in given:
                        term = ("mean", source, term, source.low, source.high)
                return term
            case ("call", "mean", [body, ("name", name)], _):
                return self.mean(self.declared.get(name), body, local)
            case ("call", name, arguments, _):
                return MEANINGLESS if name in local else self.mention(name, arguments, local)
            case (("forall" | "exists") as kind, name, False, body) if index := self.index(name, local):
                body = self.resolve(body, local)
                if kind == "forall":
                    return ("every", index, body, index.low, index.high)
                return ("not", ("every", index, ("not", body), index.low, index.high))
            case (("forall" | "exists") as kind, name, whole, body):
                bound = new_local(name, whole)
                return (kind, bound, self.resolve(body, local | {name: ("unknown", bound)}))
            case (operator, *parts):
                return (operator, *(self.resolve(part, local) for part in parts))

    def index(self, name, local):
        """The index that a name stands for, if any: a quantifier over it keeps its range."""
        meaning = self.declared.get(name)
        if isinstance(meaning, Unknown) and meaning.kind == "index":
            return meaning if local.get(name, ("unknown", meaning)) == ("unknown", meaning) else None
        return None

    def mention(self, name, arguments, local):
        if name not in self.declared:
            self.declared[name] = Unknown(name, "real")
        match self.declared[name]:
            case Abbreviation(parameters, body) if len(parameters) == len(arguments):
                values = [self.resolve(argument, local) for argument in arguments]
                # While its body is read, the name means nothing, so that a circle ends.
                inner = local | {name: MEANINGLESS} | dict(zip(parameters, values, strict=True))
                return self.resolve(body, inner)
            case Average(over) if len(arguments) == 1:
                return self.mean(over, arguments[0], local)
            case Unknown(kind="symbol") as symbol if not arguments:
                return ("entry", ("unknown", symbol), *(self.place(on, local) for on in symbol.on))
            case Unknown(kind="real" | "integer" | "index") as unknown if not arguments:
                return ("unknown", unknown)
        return MEANINGLESS

    def place(self, on, local):
        """`Z on i` is read as Z_i, so a local i captures it. A number cannot stand for a source."""
        return local[on.name] if on.kind == "index" and on.name in local else ("unknown", on)

    def mean(self, over, body, local):
        if not isinstance(over, Unknown) or over.kind not in ("source", "index"):
            return MEANINGLESS
        if over.kind == "index":
            local = local | {over.name: ("unknown", over)}
        return ("mean", over, self.resolve(body, local), over.low, over.high)
