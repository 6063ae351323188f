"""Which facts bear on a formula. The judge does not rely on this: it holds a witness to every hypothesis."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import chain
from operator import attrgetter

from knnproof.kernel import terms as t
from knnproof.kernel.questions import SmallModel
from knnproof.kernel.terms import Parameter, Term


def linked(
    facts: Iterable[Term],
    start: Iterable[Parameter],
    names: Callable[[Term], Collection[Parameter]] = attrgetter("free"),
) -> list[Term]:
    """The facts that hold one of the names in `start`, or a name of another such fact, or no name at all."""
    listed = {fact: names(fact) for fact in facts}
    holding = defaultdict[Parameter, list[Term]](list)
    for fact, own in listed.items():
        for name in own:
            holding[name].append(fact)
    chosen, waiting = set(), list(start)
    while waiting:
        for fact in holding.pop(waiting.pop(), ()):
            if fact not in chosen:
                chosen.add(fact)
                waiting += listed[fact]
    return [fact for fact, own in listed.items() if fact in chosen or not own]


def behind(formula: Term, model: SmallModel, lengths: Mapping[Term, Term]) -> set[Parameter]:
    """The names in a formula, with those in the values, laws and lengths that they stand for."""
    reached: set[Parameter] = set()
    waiting = [formula]
    while waiting:
        for name in t.names_in(waiting.pop()) - reached:
            reached.add(name)
            if name in model.values:
                waiting.append(model.values[name])
            if isinstance(name, Term) and name in lengths:
                waiting.append(lengths[name])
            if isinstance(name, Term) and (law := model.laws.get(name)):
                waiting += [law.draws, *chain(*law.atoms), *(law.interval or ()), *filter(None, [law.like])]
    return reached
