"""Whether a term from a file has a shape that the parser or the kernel could have given it."""

from __future__ import annotations

from collections.abc import Collection
from fractions import Fraction

from knnproof.derivation.parser import CONSTANTS, KEYWORDS, SORTS
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Source, Symbol, Term

MAX_SIZE = 1_000_000
_R, _F = "real", "formula"
_SIGNATURES: dict[str, tuple[str, ...]] = {
    **{name: (_R,) * count for name, count in t.FUNCTIONS.items()},
    **dict.fromkeys((*t.RELATIONS, "div", "pow"), (_R, _R)),
    **dict.fromkeys(("pi", "oo", "true", "false"), ()),
    **dict.fromkeys(("neg", "integer", "finite", "diverges"), (_R,)),
    **dict.fromkeys(("bounded", "independent"), ("function",)),
    "not": (_F,),
    "ind": (_F,),
    "implies": (_F, _F),
    "tends": ("function", _R),
}


def _is_symbol(symbol: object) -> bool:
    if not isinstance(symbol, Symbol) or not isinstance(symbol.name, str):
        return False
    ends = [end for end in (symbol.low, symbol.high) if end is not None]
    whole = symbol.gives != "integer" or all(end.denominator == 1 for end in ends)
    ranged = all(isinstance(end, Fraction) for end in ends) and ends == sorted(ends) and whole
    sorted_well = set(symbol.takes) <= SORTS.keys() and symbol.gives in (*SORTS, _F)
    return ranged and sorted_well and all(source.op == "source" for source in symbol.sources)


def reads_as_it_prints(*formulas: Term, bound: Collection[Term | Symbol] = ()) -> bool:
    """Whether each name is an ordinary one, and no two free things print alike, apart from those `bound`."""
    everything = list(t.subterms(*formulas))
    named = {
        sub.value if sub.op == "apply" else sub for sub in everything if sub.op in ("apply", *t.VARIABLES)
    }
    free = {name for name in named if isinstance(name, Symbol) or any(name in f.free for f in formulas)}
    free -= set(bound)
    stems = [name.name.partition("#")[0] for name in named]
    operators = [sub.value.operator for sub in everything if sub.op == "source" and sub.value.operator]
    reserved = {*CONSTANTS, *KEYWORDS, *t.FUNCTIONS, *t.BINDERS, *t.PREDICATES} - {"lambda", "Gamma"}
    ordinary = all(word.rstrip("'").isidentifier() and word not in reserved for word in (*stems, *operators))
    gamma = any(isinstance(name, Symbol) and name.name.partition("#")[0] == "Gamma" for name in named)
    return (
        ordinary and not gamma and len({str(n() if isinstance(n, Symbol) else n) for n in free}) == len(free)
    )


def is_wellformed(term: Term) -> bool:
    """About the outermost node, given that its arguments are well formed."""
    op, args, value = term.op, term.args, term.value
    kinds = tuple(map(t.kind, args))
    if term.size > MAX_SIZE or any(map(t.is_infinite, args[:2])) and term is not -t.INFINITY:
        return False
    if op == "source" and value.kind not in ("space", "point", "integer"):
        return False
    if op in ("num", "size", *t.VARIABLES):
        wanted = {"num": Fraction, "size": Term, "source": Source}.get(op, str)
        return not args and isinstance(value, wanted) and (op != "size" or term.value.op == "source")
    if op == "apply":
        return _is_symbol(value) and kinds == tuple(kind.replace("integer", _R) for kind in value.takes)
    if value is not None:
        return False
    if op in ("add", "mul", "and", "or"):
        return set(kinds) == {_R if op in ("add", "mul") else _F} and not any(map(t.is_infinite, args))
    if op in ("integral", "sum"):
        ends_fit = (
            args[2] is not t.INFINITY and args[3] is not -t.INFINITY and (op, args[2]) != ("sum", -t.INFINITY)
        )
        return kinds == (_R,) * 4 and args[0].op == ("int" if op == "sum" else "var") and ends_fit
    if op in ("mean", "forall", "lambda"):
        body = {"mean": _R, "forall": _F}.get(op, kinds[-1])
        return (
            len(args) == 2
            and args[0].op in (("source",) if op == "mean" else t.VARIABLES)
            and kinds[1] == body
        )
    if op in ("finite", "diverges") and args[0].op not in ("integral", "sum", "mean"):
        return False
    return _SIGNATURES.get(op) == kinds
