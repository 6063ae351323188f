"""Reading the `model` statements of a derivation file."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from knnproof.derivation import declarations
from knnproof.derivation.blocks import Written
from knnproof.derivation.document import Document, Entry
from knnproof.derivation.parser import Parser
from knnproof.derivation.scope import Origin
from knnproof.derivation.tokens import Place
from knnproof.errors import suggestion
from knnproof.kernel import terms as t
from knnproof.kernel.questions import Law, SmallModel
from knnproof.kernel.terms import Parameter, Symbol, Term


def read_model(written: Written, document: Document, condition: Callable[[Parser], Entry]) -> SmallModel:
    """`condition` reads the name of one."""
    scope = replace(document.scope.extended({}), concrete=True)
    parser = Parser(written.head.text, scope, written.head.place)
    name, base = parser.name(), document.meaning
    if parser.accept(":") and (token := parser.peek()).text:
        if parser.name() not in document.models:
            raise token.place.error(f"no model named {token.text}{suggestion(token.text, document.models)}")
        base = document.models[token.text]
    parser.expect("")
    laws, meets = dict(base.laws), list(base.meets)
    own: dict[Parameter, Term] = {}
    for row in written.rows:
        parser = Parser(row.text, scope, row.place)
        if parser.accept("meets"):
            meets += [entry.statement for entry in parser.several(partial(condition, parser))]
        elif parser.peek(1).text == "~":
            source = parser.source()
            if t.is_integer(source):
                raise row.place.error("an index is always uniform")
            parser.take()
            laws[source] = _law(parser)
        elif parser.accept("let"):
            token, abbreviation = declarations.definition(parser)
            scope.declare(token.text, abbreviation, Origin(token.place))
        else:
            for name_given, value in parser.several(partial(_value, parser)):
                if own.setdefault(name_given, value) is not value:
                    raise row.place.error(f"this model gives {name_given.name} two values")
        parser.expect("")
    return completed(
        SmallModel(name, laws, {**base.values, **own}, tuple(meets)), document.meaning, written.head.place
    )


def completed(model: SmallModel, meaning: SmallModel, place: Place) -> SmallModel:
    """The model with the library's meaning of its symbols."""
    changed: list[Parameter] = [key for key, law in meaning.laws.items() if model.laws.get(key, law) != law]
    changed += [key for key, value in meaning.values.items() if model.values.get(key, value) is not value]
    if changed:
        raise place.error(f"the library defines {changed[0].name}; the model {model.name} cannot change it")
    return replace(model, laws={**model.laws, **meaning.laws}, values={**model.values, **meaning.values})


def _law(parser: Parser) -> Law:
    draws = t.ONE
    if any(token.text == "of" for token in parser.tokens):
        draws = parser.of_kind("real", parser.sum)
        parser.expect("of")

    def pair(separator: str) -> tuple[Term, Term]:
        first = parser.of_kind("real")
        parser.expect(separator)
        return first, parser.of_kind("real")

    if parser.accept("uniform"):
        parser.expect("(")
        law = Law(draws, interval=pair(","))
        parser.expect(")")
    elif parser.accept("{"):
        law = Law(draws, atoms=tuple(parser.several(lambda: pair(":"))))
        parser.expect("}")
    else:
        law = Law(draws, like=parser.source())
    return law


def _value(parser: Parser) -> tuple[Parameter, Term]:
    """`n = 3` or `D(z) = ...`."""
    token, abbreviation = declarations.definition(parser)
    target, value = parser.scope.names.get(token.text), abbreviation.term
    if isinstance(target, Term) and target.op in ("var", "int", "point"):
        like = Symbol(target.name)
    elif isinstance(target, Symbol):
        like = target
    else:
        raise token.place.error(f"{token.text} is not a declared variable or symbol")
    variables, body = t.opened(value)
    if body.kind == "space":
        raise token.place.error(f"{body} is a source, and no number; its first draw is {body}[1]")
    if len(variables) != len(like.takes) or body.kind != ("formula" if like.gives == "formula" else "real"):
        raise token.place.error(f"this does not fit the declaration of {token.text}")
    for other in t.ordered(value.free):
        if other.op == "source" and other not in like.sources:
            raise token.place.error(f"{token.text} was not declared to depend on {other}")
    return target, value
