"""Two models that fit any declarations, so that a file which gives none can still have a line refuted."""

from __future__ import annotations

from fractions import Fraction

from knnproof.derivation.document import Document
from knnproof.kernel import terms as t
from knnproof.kernel.questions import Law, SmallModel, index_lengths
from knnproof.kernel.terms import Parameter, Symbol, Term

_HALF = t.num(Fraction(1, 2))


def _tossed(symbol: Symbol) -> Term | None:
    """The two ends of the symbol's range, by the toss that belongs to its index."""
    indices = [source for source in symbol.sources if t.is_integer(source)]
    others = [source for source in symbol.sources if source not in indices]
    if not others:
        return None
    coin = others[0]
    position = indices[-1] if indices and coin.value.kind == "space" else t.ONE
    toss = Term("draw", (position,), coin)
    low = -1 if symbol.low is None else symbol.low
    high = max(1, low + 1) if symbol.high is None else symbol.high
    return (
        t.rel(toss, "==", 1) if symbol.gives == "formula" else toss * (high - min(low, high)) + min(low, high)
    )


def _constant(symbol: Symbol) -> Term:
    """A variable, which is given round values like any that a model leaves open."""
    return t.TRUE if symbol.gives == "formula" else t.var(f"{symbol.name}#0", symbol.gives == "integer")


def stock_models(document: Document) -> list[SmallModel]:
    """In `fair_coins` each source is a row of tosses. In `no_randomness` each symbol is a constant."""
    names = list(document.scope.names.values())
    symbols = [name for name in names if isinstance(name, Symbol)]
    if document.meaning.values or not symbols:
        return []
    sources = [n for n in names if isinstance(n, Term) and n.op == "source" and not t.is_integer(n)]
    lengths, tosses = index_lengths(document.standing), {}
    for source in sources:
        indices = [
            s for symbol in symbols if source in symbol.sources for s in symbol.sources if s in lengths
        ]
        draws = lengths[indices[-1]] if indices and source.value.kind == "space" else t.ONE
        tosses[source] = Law(draws, ((t.ZERO, _HALF), (t.ONE, _HALF)))

    def values(random: bool) -> dict[Parameter, Term]:
        return {
            symbol: t.function(
                [t.var(f"argument#{n}") for n in range(len(symbol.takes))],
                (_tossed(symbol) if random else None) or _constant(symbol),
            )
            for symbol in symbols
        }

    still = dict.fromkeys(sources, Law(t.ONE, ((t.ZERO, t.ONE),)))
    return [
        SmallModel("fair_coins", tosses, values(True)),
        SmallModel("no_randomness", still, values(False)),
    ]
