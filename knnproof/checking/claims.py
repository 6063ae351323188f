"""One claim about numbers, as text or as a SymPy relation, decided with no hints."""

from __future__ import annotations

from collections.abc import Iterable
from math import inf
from typing import Any

from knnproof.checking import consistency
from knnproof.checking.decision import TURNS, Question
from knnproof.checking.results import Verdict
from knnproof.checking.workers import few_collections
from knnproof.derivation.parser import Parser
from knnproof.derivation.scope import Scope
from knnproof.derivation.tokens import Place, plain_name
from knnproof.errors import InputError
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes


def _listed(items: Any) -> list[Any]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _read(item: Any, integers: set[str], role: str) -> tuple[Term, list[Term]]:
    """A formula, with what its SymPy symbols are assumed to satisfy. Commas in a condition mean `and`."""
    if isinstance(item, str):
        if "\\" in item:
            raise InputError("write LaTeX between $ signs, in single quotes if a shell reads it", role)
        parser = Parser(
            item, Scope({name: t.var(name, integer=True) for name in integers}, implicit=True), Place(role)
        )
        first = parser.anything()
        if role == "the claim":
            parser.expect("")
        formula, assumed = parser.and_others(first), list[Term]()
    else:
        import sympy

        from knnproof.derivation import symbolic

        if isinstance(item, bool) or item is sympy.true or item is sympy.false:
            raise InputError(
                f"{role} was already evaluated to {item}; give it as text, or build it with evaluate=False"
            )
        formula, assumed = symbolic.from_sympy(item, integers), symbolic.assumptions(item, integers)
    if t.kind(formula) != "formula" or not shapes.is_scalar(formula):
        raise InputError(f"{role} must compare numbers, as in x^2 >= 0")
    return formula, assumed


def _names(text: str) -> list[str]:
    if "$" not in text and "\\" not in text:
        return [plain_name(word) for word in text.replace(",", " ").split()]
    from knnproof.latex import inline

    return inline.read_names(text, Place("the integers"))


def _is_latex(item: Any) -> bool:
    return isinstance(item, str) and "$" in item


def _read_with_latex(items: list[tuple[Any, str]], integers: set[str]) -> list[tuple[Term, list[Term]]]:
    """LaTeX is read in the light of all the items: they show which names are numbers, and which integers."""
    from knnproof.latex import comparisons, inline

    plain = {role: _read(item, integers, role) for item, role in items if not _is_latex(item)}
    texts = {role: item for item, role in items if _is_latex(item)}
    numbers = {variable.name for formula, _ in plain.values() for variable in formula.free}
    found = plain | inline.read_together(texts, "the claim", numbers | integers)
    for role, (formula, _) in plain.items():
        with inline.placed(Place(role)):
            comparisons.refuse_constants(t.TRUE if role == "the claim" else formula)
    (claim, beside), *others = (found[role] for _, role in items)
    listed = [*beside, *(part for formula, assumed in others for part in (*assumed, formula))]
    given, whole = comparisons.with_integers(listed, integers)
    return [(comparisons.typed(claim, whole), given)]


def prove(claim: Any, given: Any = (), integers: Any = (), timeout: float = 5) -> Verdict:
    """Decide a claim for all values of its variables that meet the conditions `given`.

    The claim and each condition is text, LaTeX between `$` signs, or a SymPy relation. Variables are real
    unless named in `integers`.

    >>> prove("log(1 + x) <= x", given=["x > -1"]).status
    'proved'
    >>> prove("log(1 + x) < x", given=["x > -1"]).witness
    {'x': Fraction(0, 1)}
    """
    if not isinstance(timeout, int | float) or not 0 < timeout <= inf:
        raise InputError(f"the timeout must be a positive number of seconds, not {timeout!r}")
    items = [(claim, "the claim"), *((item, f"condition {n}") for n, item in enumerate(_listed(given), 1))]
    whole = {word for name in _listed(integers) for word in _names(str(name))}
    whole |= {s.name for item, _ in items for s in getattr(item, "free_symbols", ()) if s.is_integer}
    has_latex = any(map(_is_latex, (item for item, _ in items)))
    read = _read_with_latex(items, whole) if has_latex else [_read(item, whole, role) for item, role in items]
    conditions = [
        *dict.fromkeys(fact for _, assumed in read for fact in assumed),
        *(formula for formula, _ in read[1:]),
    ]
    question = Question(read[0][0], t.all_of(*conditions))
    listed = {variable.name for variable in question.claim.free | question.given.free}
    for name in sorted(whole - listed):
        if name.swapcase() in listed - whole:
            raise InputError(
                f"{name} is declared an integer but does not occur; did you mean {name.swapcase()}?"
            )
    with few_collections(), limited(seconds=0.96 * timeout):  # Stopping takes a moment too.
        if consistency.contradict(t.conjuncts(question.given)):
            raise InputError("the conditions contradict each other, so every claim would follow from them")
        return question.decide(len(TURNS))
    return question.verdict("undecided", reason=f"no proof and no counterexample was found in {timeout:g} s")
