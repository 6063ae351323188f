"""The question of `prove`, from a claim and conditions that are text, LaTeX or SymPy relations."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from knnproof.derivation import plain_claims
from knnproof.derivation.scope import Scope
from knnproof.derivation.spelling import plain_name
from knnproof.derivation.tokens import Place
from knnproof.errors import InputError
from knnproof.kernel import terms as t
from knnproof.kernel.questions import Question
from knnproof.kernel.terms import Term
from knnproof.search.engine import shapes

CLAIM = "the claim"


@dataclass
class _Item:
    """The claim or one condition. `beside` are the conditions that come with it, such as a symbol's sign."""

    role: str
    written: Any
    formula: Term = t.TRUE
    beside: list[Term] = field(default_factory=list)

    @property
    def is_text(self) -> bool:
        return isinstance(self.written, str)

    @property
    def is_latex(self) -> bool:
        return self.is_text and "$" in self.written


def _listed(items: Any) -> list[Any]:
    return list(items) if isinstance(items, Iterable) and not isinstance(items, str) else [items]


def _names(text: str) -> list[str]:
    plain_claims.refuse_control_characters(text, "the integers")
    if "$" not in text and "\\" not in text:
        return [plain_name(word) for word in text.replace(",", " ").split()]
    from knnproof.latex import inline

    return inline.read_names(text, Place("the integers"))


def _read_sympy(items: list[_Item], integers: set[str], known: list[Term]) -> None:
    """The claim is read last, since the conditions may show which way a sum runs."""
    import sympy

    from knnproof.derivation import sympy_in

    for item in items:
        if isinstance(item.written, bool) or item.written is sympy.true or item.written is sympy.false:
            cause = "give it as text, or build it with evaluate=False"
            raise InputError(f"{item.role} was already evaluated to {item.written}; {cause}")
        if not isinstance(item.written, sympy.Basic):
            raise InputError(f"expected text or a SymPy expression, not {item.written!r}")
    sympy_in.refuse_namesakes(item.written for item in items)
    for item in items:
        item.beside = sympy_in.assumptions(item.written, integers)
        known += item.beside
    for item in sorted(items, key=lambda item: item.role == CLAIM):
        item.formula = sympy_in.from_sympy(item.written, integers, known)
        _refuse_other_than_numbers(item)
        known.append(item.formula)


def _read_plain(items: list[_Item], scope: Scope) -> list[Term]:
    """Returns what the conditions may also mean."""
    reservations = []
    for item in items:
        if item.role == CLAIM:
            item.formula = plain_claims.read_claim(item.written, scope, item.role)
        else:
            item.formula, others = plain_claims.read_conditions(item.written, scope, item.role)
            reservations += others
        _refuse_other_than_numbers(item)
    return reservations


def _refuse_other_than_numbers(item: _Item) -> None:
    if item.formula.kind != "formula" or not shapes.is_scalar(item.formula):
        raise InputError(f"{item.role} must compare numbers, as in x^2 >= 0")


def _with_latex(items: list[_Item], integers: set[str]) -> tuple[Term, list[Term]]:
    """LaTeX is read in the light of all the items: they show which names are numbers, and which integers."""
    from knnproof.latex import comparisons, inline

    others = [item for item in items if not item.is_latex]
    numbers = {variable.name for item in others for variable in item.formula.free}
    found = inline.read_together(
        {item.role: item.written for item in items if item.is_latex}, CLAIM, numbers | integers
    )
    for item in items:
        if item.is_latex:
            item.formula, item.beside = found[item.role]
        elif item.role != CLAIM:
            with inline.placed(Place(item.role)):
                comparisons.refuse_constants(item.formula)
    listed = [*items[0].beside, *(part for item in items[1:] for part in (*item.beside, item.formula))]
    given, whole = comparisons.with_integers(listed, integers)
    return comparisons.typed(items[0].formula, whole), list(dict.fromkeys(given))


def read_question(claim: Any, given: Any, integers: Any) -> Question:
    items = [
        _Item(CLAIM, claim),
        *(_Item(f"condition {n}", item) for n, item in enumerate(_listed(given), 1)),
    ]
    for item in (item for item in items if item.is_text):
        plain_claims.refuse_control_characters(item.written, item.role)
    symbols = {s for item in items for s in getattr(item.written, "free_symbols", ()) if s.is_Symbol}
    whole = {word for name in _listed(integers) for word in _names(str(name))}
    whole |= {s.name for s in symbols if s.is_integer or plain_name(s.name) in whole}
    # In text, σ is spelled sigma. It is still the SymPy symbol σ.
    names = {
        plain_name(name): t.var(name, name in whole) for name in sorted({*whole, *(s.name for s in symbols)})
    }
    plain = [item for item in items if item.is_text and not item.is_latex]
    reservations = _read_plain(plain, Scope({**names}, implicit=True))
    if symbolic := [item for item in items if not item.is_text]:
        _read_sympy(symbolic, whole, [item.formula for item in plain if item.role != CLAIM])
    if any(item.is_latex for item in items):
        formula, conditions = _with_latex(items, whole)
    else:
        assumed = dict.fromkeys(fact for item in items for fact in item.beside)
        formula, conditions = items[0].formula, [*assumed, *(item.formula for item in items[1:])]
    condition = t.all_of(*conditions)
    for item in plain:
        plain_claims.refuse_run_together(formula, condition, item.written, item.role)
    variables = {variable.name: variable for variable in formula.free | condition.free}
    for name in sorted(whole - variables.keys()):
        if name.swapcase() in variables.keys() - whole:
            raise InputError(
                f"{name} is declared an integer but does not occur; did you mean {name.swapcase()}?"
            )
    typed = [t.substitute(fact, {v: variables.get(v.name, v) for v in fact.free}) for fact in reservations]
    return Question(formula, condition, reservations=tuple(typed))
