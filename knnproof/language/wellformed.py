"""Whether a term that did not come from the parser has a shape that the parser or the kernel could give it."""

from __future__ import annotations

from fractions import Fraction

from knnproof.language import terms as t
from knnproof.language.terms import Source, Symbol, Term

MAX_SIZE = 1_000_000
_R, _F = "real", "formula"
_SIGNATURES: dict[str, tuple[str, ...]] = {
    **{name: (_R,) * count for name, count in t.FUNCTIONS.items()},
    **dict.fromkeys((*t.RELATIONS, "div", "pow"), (_R, _R)),
    **dict.fromkeys(("pi", "oo", "true", "false"), ()),
    **dict.fromkeys(("neg", "integer", "finite", "diverges"), (_R,)),
    **dict.fromkeys(("bounded", "independent"), ("function",)),
    **{"not": (_F,), "ind": (_F,), "implies": (_F, _F), "tends": ("function", _R)},
}


def _is_symbol(symbol: object) -> bool:
    if not isinstance(symbol, Symbol) or not isinstance(symbol.name, str):
        return False
    ends = [end for end in (symbol.low, symbol.high) if end is not None]
    return (
        all(isinstance(end, Fraction) for end in ends)
        and ends == sorted(ends)
        and all(s.op == "source" for s in symbol.sources)
    )


def is_wellformed(term: Term) -> bool:
    """About the outermost node, given that its arguments are well formed."""
    op, args, value = term.op, term.args, term.value
    kinds = tuple(map(t.kind, args))
    if term.size > MAX_SIZE or any(map(t.is_infinite, args[:2])) and term is not -t.INFINITY:
        return False
    if op in ("num", "size", *t.VARIABLES):
        wanted = {"num": Fraction, "size": Term, "source": Source}.get(op, str)
        return not args and isinstance(value, wanted) and (op != "size" or value.op == "source")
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
