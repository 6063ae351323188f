"""What is in force at a point of a .tex file: hypotheses, integers and definitions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from knnproof.derivation.parser import Parser
from knnproof.derivation.scope import CONSTANTS, Scope
from knnproof.derivation.shared_bounds import conditions_in
from knnproof.derivation.tokens import Place
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.latex import inline, names
from knnproof.latex.binders import only_where
from knnproof.latex.comparisons import refuse_constants, says_something, with_integers
from knnproof.latex.expressions import SideParser
from knnproof.latex.groups import split
from knnproof.latex.macros import Macros
from knnproof.latex.names import Name, Usage
from knnproof.latex.readings import only_reading, within_limits
from knnproof.latex.tex_tokens import END, TexToken, Unreadable


@dataclass(frozen=True)
class Definition:
    """`value` is a lambda term for a function. One that is not `declared` came from a plain equation."""

    name: str
    value: Term
    line: int
    declared: bool = True

    def __str__(self) -> str:
        variables, body = t.opened(self.value)
        arguments = f"({', '.join(map(str, variables))})" if variables else ""
        return f"{self.name}{arguments} = {body}"


def defined_by(tokens: Sequence[TexToken]) -> tuple[Name, list[Name]] | None:
    """The name and the arguments of `a` or `f(x, y)`."""
    if name := names.lone_name(tokens):
        return name, []
    if tokens and tokens[-1].text == "(" and (name := names.lone_name(tokens[:-1])):
        arguments = [names.lone_name(part) for part in split(tokens[-1].inner, ",;")[0]]
        if all(arguments) and len(set(arguments)) == len(arguments):
            return name, [argument for argument in arguments if argument]
    return None


class Hypotheses:
    """`doubts` says, for a name or for the stem of a sequence, why it may not be a free variable."""

    def __init__(self, macros: Macros) -> None:
        self.macros, self.notation = macros, Usage(unknowns={})
        self.facts: dict[Term, Place] = {}
        self.integers: set[str] = set()
        self.definitions: dict[str, Definition] = {}
        self.functions: dict[str, Definition] = {}
        self.doubts: dict[str, str] = {}

    def forget(self) -> None:
        kept = self.notation
        self.notation = Usage(spellings=kept.spellings, base=kept.base, unknowns=kept.unknowns)
        self.facts, self.integers, self.definitions, self.functions, self.doubts = {}, set(), {}, {}, {}

    def assume(self, text: str, start: Place) -> None:
        """Conditions as plain text, or as LaTeX between `$` signs."""
        with inline.placed(start):
            if "$" in text:
                tokens = inline.tokens_of(text, self.macros)
                formula = inline.read_hypothesis(tokens, self.notation.within(tokens))
            elif "\\" in text:
                raise Unreadable("write LaTeX between $ signs")
            else:
                formula = refuse_constants(self._plain(text, start), END)
        self.notation.declared |= {variable.name for variable in formula.free}
        self.integers |= with_integers([formula], ())[1]
        for fact in filter(says_something, t.conjuncts(formula)):
            if fact.op != "integer" or fact.args[0].op != "var":
                self.facts.setdefault(fact, start)

    def set_base(self, text: str, start: Place) -> None:
        if (base := text.strip("$")) not in ("e", "2", "10"):
            raise start.error("the base of \\log is e, 2 or 10")
        self.notation.base = CONSTANTS.get(base) or t.num(int(base))

    def _plain(self, text: str, start: Place) -> Term:
        parser = Parser(text, Scope(dict(self.notation.functions), implicit=True), start)
        conditions, unclear = conditions_in(parser.conditions(), start)
        if unclear:
            raise start.error(
                f"it is unclear whether {unclear[0]} is meant too; give each condition by itself"
            )
        return t.all_of(*conditions)

    def declare(self, text: str, start: Place, integer: bool) -> None:
        """A list of names, or conditions on the names that it declares."""
        if re.search(r"[<>=≤≥]|\\(le|ge|in)|\bin\b", text):
            before, self.notation.declared = self.notation.declared, set()
            self.assume(text, start)
            found, self.notation.declared = self.notation.declared, before
        else:
            found = set(inline.read_names(text, start, self.macros, self.notation))
        self.notation.declared |= found
        if integer:
            self.integers |= found

    def let(self, text: str, start: Place) -> Definition:
        """`a = ...` or `f(x) = ...`, as plain text or between `$` signs."""
        with inline.placed(start):
            if "$" in text:
                tokens = inline.tokens_of(text, self.macros)
                sides, signs = split(tokens, ("=", ":="))
                if len(signs) != 1:
                    raise Unreadable("expected a definition, such as $a = 2b$")
                return self.define(sides[0], sides[1], self.notation.within(tokens), start.line or 0)
            parser = Parser(
                text.replace(":=", " ="), Scope(dict(self.notation.functions), implicit=True), start
            )
            name, arguments = parser.name(), []
            if parser.accept("("):
                arguments = parser.several(parser.name)
                parser.expect(")")
            parser.expect("==")
            value = t.function(map(t.var, arguments), parser.of_kind("real"))
            parser.expect("")
            return self._enter(Definition(name, value, start.line or 0), END)

    def define(
        self,
        head: Sequence[TexToken],
        body: Sequence[TexToken],
        notation: Usage,
        line: int,
        declared: bool = True,
        domain: Term = t.TRUE,
    ) -> Definition:
        """A function has no value outside its `domain`."""
        if (found := defined_by(head)) is None or not body:
            raise Unreadable("only a name, or a function of names, can be defined", names.at(head, 0))
        name, bound = notation.spelling(found[0]), {x: t.var(x) for x in map(notation.spelling, found[1])}
        value = only_reading(lambda choices: SideParser(body, notation, choices, bound).whole(), body[0])
        if not declared and (idle := sorted(x for x in bound if bound[x] not in value.free)):
            raise Unreadable(f"this gives {name} at one {idle[0]}, and defines no function", head[0])
        if domain is not t.TRUE:
            if domain.free.isdisjoint(bound.values()) or any(p.op == "integer" for p in t.subterms(domain)):
                raise Unreadable("a definition with conditions beside it is not read", head[0])
            value = only_where(domain, value)
        definition = Definition(name, t.function(bound.values(), value), line, declared)
        self._enter(definition, head[0])
        if found[0].indices & self.notation.depends[name]:
            stem = replace(found[0], subscript=()).plain
            self.doubts[f"{stem}_"] = f"line {line} defines {name}, which may fix the other {stem} as well"
        return definition

    def _enter(self, definition: Definition, at: TexToken) -> Definition:
        name = definition.name
        if name in ("e", "pi"):
            raise Unreadable(f"{name} is read as a constant; give the variable another name", at)
        value = self.expanded(definition.value, at)[0]
        if t.var(name) in value.free | definition.value.free:
            raise Unreadable(f"{name} is defined in terms of itself", at)
        inherited = self.doubt_about(definition.value.free)
        self.undefine(name, inherited)
        inner = {variable.name for variable in value.free}
        indices = (spelled.indices for x in inner if (spelled := self.notation.spellings.get(x)))
        self.notation.depends[name] = frozenset(inner.union(*indices))
        for other, inside in self.notation.depends.items():
            if name in inside:
                self.notation.depends[other] = inside | self.notation.depends[name]
        if value.op == "lambda":
            self.notation.functions[name], self.functions[name] = value, definition
        else:
            self.definitions[name] = replace(definition, value=value)
        return definition

    def undefine(self, name: str, doubt: str) -> None:
        notation = self.notation
        for table in (self.definitions, self.functions, self.doubts, notation.functions, notation.depends):
            table.pop(name, None)
        if doubt:
            self.doubts[name] = doubt

    def expanded(self, term: Term, at: TexToken) -> tuple[Term, list[Definition]]:
        """The term with no defined name left in it, and the definitions that this took."""
        used: dict[str, Definition] = {}
        while found := [self.definitions[x.name] for x in t.ordered(term.free) if x.name in self.definitions]:
            used |= {definition.name: definition for definition in found}
            term = within_limits(t.substitute(term, {t.var(d.name): d.value for d in found}), at)
        return term, list(used.values())

    def doubt_about(self, variables: Iterable[Term]) -> str:
        for name in (variable.name for variable in t.ordered(variables)):
            stems = [name[: end + 1] for end, letter in enumerate(name) if letter == "_"]
            for key in (name, *(stems if name not in self.definitions else ())):
                if key in self.doubts:
                    return self.doubts[key]
        return ""
