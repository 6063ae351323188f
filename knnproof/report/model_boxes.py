"""A model as formulas: the law of each source, and the value of each symbol and variable."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from knnproof.derivation.document import Document, Entry
from knnproof.kernel import terms as t
from knnproof.kernel.questions import Law, SmallModel
from knnproof.kernel.terms import Parameter, Symbol, Term
from knnproof.report.boxes import SPACE, Box, fenced, row
from knnproof.report.glossary import applied, listed
from knnproof.report.typesetting import Typesetter, name_box, sign

_TYPESET = Typesetter()


@dataclass(frozen=True)
class TypesetModel:
    """`meets` are the conditions that it is held to beyond the hypotheses. It gives values to the `names`."""

    name: str
    formulas: tuple[Box, ...]
    meets: tuple[Entry, ...] = ()
    names: tuple[str, ...] = ()


def _readable(term: Term) -> Term:
    """With each draw of a source as a call of the source's name."""
    if not term.args:
        return term
    arguments = [_readable(argument) for argument in term.args]
    if term.op == "draw":
        return Symbol(str(term.value), ("real",))(*arguments)
    return term.with_args(arguments)


def _law(source: Term, law: Law) -> Box:
    if law.interval:
        drawn = applied("uniform", [*map(_TYPESET, law.interval)])
    elif law.like:
        drawn = row(Box("phrase", "the law of"), _TYPESET(law.like))
    else:
        atoms = [row(_TYPESET(at), Box("phrase", "with mass"), _TYPESET(mass)) for at, mass in law.atoms]
        drawn = fenced(listed(atoms), "{}")
    draws = [] if law.draws is t.ONE else [_TYPESET(law.draws), Box("phrase", "draws of")]
    return row(_TYPESET(source), Box("phrase", "has" if draws else "is drawn from"), SPACE, *draws, drawn)


def _value(name: Parameter, value: Term) -> Box:
    variables, body = t.opened(value)
    head = (
        applied(name.name, [*map(_TYPESET, variables)]) if isinstance(name, Symbol) else name_box(str(name))
    )
    if body.op in t.VARIABLES and str(body) == name.name:  # A stock model leaves its value open.
        return row(head, Box("phrase", "is a constant"))
    return row(
        head, Box("phrase", "means") if body.kind == "formula" else sign("=="), _TYPESET(_readable(body))
    )


def _formulas(model: SmallModel, common: SmallModel) -> Iterator[Box]:
    yield from (_law(source, law) for source, law in model.laws.items() if source not in common.laws)
    values = [(name, value) for name, value in model.values.items() if name not in common.values]
    yield from (_value(*pair) for pair in sorted(values, key=lambda pair: isinstance(pair[0], Term)))


def typeset_model(model: SmallModel, document: Document) -> TypesetModel:
    """Without what the library defines, which is the same in every model."""
    conditions = (entry for entry in document.visible.values() if entry.role == "condition")
    meets = tuple(entry for entry in conditions if entry.statement in model.meets)
    common = {*document.meaning.laws, *document.meaning.values}
    names = tuple(given.name for given in (*model.laws, *model.values) if given not in common)
    return TypesetModel(model.name, tuple(_formulas(model, document.meaning)), meets, names)


def typeset_meaning(document: Document) -> TypesetModel:
    """What a shelf of the library defines."""
    return TypesetModel("", tuple(_formulas(document.meaning, SmallModel())))
