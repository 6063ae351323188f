"""One claim about numbers, as text or as a SymPy relation, decided with no hints."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import Any

from knnproof.checking import consistency
from knnproof.checking.decision import TURNS, Question
from knnproof.checking.results import Verdict
from knnproof.errors import InputError
from knnproof.kernel.budget import limited
from knnproof.language import terms as t
from knnproof.language.parser import Parser, Scope
from knnproof.language.terms import Term
from knnproof.language.tokens import Place, plain_name
from knnproof.search import shapes


def _listed(items: Any) -> list[Any]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _read(item: Any, integers: set[str], role: str) -> tuple[Term, list[Term]]:
    """A formula, with what its SymPy symbols are assumed to satisfy. Commas in a condition mean `and`."""
    if isinstance(item, str):
        parser = Parser(
            item, Scope({name: t.var(name, integer=True) for name in integers}, implicit=True), Place(role)
        )
        parts = [parser.of_kind("formula")]
        while role != "the claim" and not parser.at_decimal_comma() and parser.accept(","):
            parts.append(parser.of_kind("formula"))
        parser.expect("")
        formula, assumed = t.all_of(*parts), []
    else:
        from knnproof.language import symbolic

        if isinstance(item, bool) or item is symbolic.sp.true or item is symbolic.sp.false:
            raise InputError(
                f"{role} was already evaluated to {item}; give it as text, or build it with evaluate=False"
            )
        formula, assumed = symbolic.from_sympy(item, integers), symbolic.assumptions(item, integers)
    if t.kind(formula) != "formula" or not shapes.is_scalar(formula):
        raise InputError(f"{role} must compare numbers, as in x^2 >= 0")
    return formula, assumed


def prove(claim: Any, given: Any = (), integers: Any = (), timeout: float = 5) -> Verdict:
    """Decide a claim for all values of its variables that meet the conditions `given`.

    The claim and each condition is text or a SymPy relation. Variables are real unless named in `integers`.

    >>> prove("log(1 + x) <= x", given=["x > -1"]).status
    'proved'
    >>> prove("log(1 + x) < x", given=["x > -1"]).witness
    {'x': Fraction(0, 1)}
    """
    if not isinstance(timeout, int | float) or not 0 < timeout <= inf:
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    items = [(claim, "the claim"), *((item, f"condition {n}") for n, item in enumerate(_listed(given), 1))]
    whole = {plain_name(word) for name in _listed(integers) for word in str(name).replace(",", " ").split()}
    whole |= {s.name for item, _ in items for s in getattr(item, "free_symbols", ()) if s.is_integer}
    read = [_read(item, whole, role) for item, role in items]
    conditions = [
        *dict.fromkeys(fact for _, assumed in read for fact in assumed),
        *(formula for formula, _ in read[1:]),
    ]
    question = Question(read[0][0], t.all_of(*conditions))
    with limited(seconds=timeout):
        if consistency.contradict(t.conjuncts(question.given)):
            raise InputError("the conditions contradict each other, so every claim would follow from them")
        return question.decide(len(TURNS))
    return question.verdict("undecided", reason=f"no proof and no counterexample was found in {timeout:g} s")
