"""One link of a display as a claim: its formula, the hypotheses that bear on it, and any doubt about them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from knnproof.derivation.linking import linked
from knnproof.derivation.tokens import Place
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Term
from knnproof.latex import inline, names, unknowns
from knnproof.latex.comparisons import compared, read_condition, says_something
from knnproof.latex.expressions import sides
from knnproof.latex.hypotheses import Definition, Hypotheses, defined_by
from knnproof.latex.links import TexLink
from knnproof.latex.names import Name, Usage
from knnproof.latex.paper_lines import PaperLine, Quote
from knnproof.latex.remarks import Remark, Setting
from knnproof.latex.tex_tokens import Unreadable, written

MAX_QUOTES = 12
#: A remark with one of these makes its subjects numbers, whatever they were before.
_OF_NUMBERS = ("<", "\\le", "\\ge", ">", "\\in")


def conditions_beside(link: TexLink, notation: Usage) -> list[Term]:
    conditions = (read_condition(tokens, sides(notation)) for tokens in link.conditions)
    return list(filter(says_something, t.conjuncts(t.all_of(*conditions))))


def _redefinition(link: TexLink, earlier: Definition) -> str:
    return f"line {link.sign.line} may give {earlier.name} another meaning than line {earlier.line}"


def _counts(formula: Term) -> Iterator[Term]:
    """That a name is a whole number in range, where it ends a sum or stands in a binomial or factorial."""
    for part in t.subterms(formula):
        is_sum = part.op == "sum"
        if not is_sum and part.op not in ("binomial", "factorial"):
            continue
        for count in part.args[3:] if is_sum else part.args:
            if count.op == "var" and count in formula.free:
                low = part.args[2] if is_sum and part.args[2].free <= formula.free else t.ZERO
                yield t.all_of(t.call("integer", count), t.rel(count, ">=", low))


@dataclass
class ClaimReader:
    known: Hypotheses
    notation: Usage
    setting: Setting
    link: TexLink

    def line(self, place: Place) -> PaperLine:
        known, link, at = self.known, self.link, self.link.sign
        beside = conditions_beside(link, self.notation)
        reading = compared(link.left, at, link.right, sides(self.notation))
        formula, used = known.expanded(reading, at)
        self._refuse_other_meanings(reading, formula)
        mentioned = (self.notation.spelling(name) for name, _ in names.names_in(link.tokens))
        used += [known.functions[name] for name in mentioned if name in known.functions]
        sorts = [t.call("integer", t.var(name)) for name in sorted(known.integers & known.definitions.keys())]
        facts = [known.expanded(fact, at) for fact in dict.fromkeys([*known.facts, *sorts, *beside])]
        given = [fact for fact, _ in facts if says_something(fact)]
        relevant = linked(given, formula.free)
        relevant += [fact for fact, _ in facts if not fact.free]
        used += [definition for fact, definitions in facts if fact in relevant for definition in definitions]
        line = PaperLine("claim", place, "", str(reading), formula, definitions=tuple(dict.fromkeys(used)))
        line, unread = self._with_prose(line.assuming(relevant, known.integers), reading, given)
        line = self._with_unknowns(line)
        doubt = link.doubt or known.doubt_about(reading.free | formula.free)
        if not doubt and not line.unknowns:
            doubt = self._doubt(reading, [*relevant, *(quote.condition for quote in line.quoted)])
        return replace(line, doubt=doubt or self.setting.doubt or unread)

    def _names(self, variables: Iterable[Term]) -> set[Name]:
        return {name for x in variables if (name := self.notation.spellings.get(x.name))}

    def _refuse_other_meanings(self, reading: Term, formula: Term) -> None:
        """Where the prose makes a name a vector, lets a defined one vary or takes pi for a variable."""
        spelling, at = self.notation.spelling, self.link.sign
        waiting = self._names(reading.free | formula.free)
        waiting |= {Name("\\pi")} if t.PI in t.subterms(formula) else set()
        for remark in self.setting.remarks:
            for name in sorted(map(spelling, waiting & remark.subjects)):
                definition = self.known.definitions.get(name)
                if name == "pi" and any(token.text in ("\\in", "0", "1") for token in remark.tokens[:3]):
                    raise Unreadable(f"line {remark.line} makes pi a variable; give it another name", at)
                if not remark.numbers and name not in self.notation.declared:
                    raise Unreadable(f"line {remark.line} suggests that {name} is not a real number", at)
                if remark.varied and definition and definition.line < remark.line:
                    cause = f"line {definition.line} defines {name}, and line {remark.line} lets it vary"
                    raise Unreadable(f"{cause}; end the definition with % knnproof: forget", at)
            if any(token.text in _OF_NUMBERS for token in remark.tokens):
                waiting -= remark.subjects

    def _about(self, remarks: Sequence[Remark], reached: set[Name]) -> list[Remark]:
        """The first few remarks on these names, and then those on the names that they bring in."""
        direct = [remark for remark in remarks if not reached.isdisjoint(remark.names)][:MAX_QUOTES]
        further = reached.union(*(remark.names for remark in direct)) - reached
        indirect = [r for r in remarks if not further.isdisjoint(r.subjects) and reached.isdisjoint(r.names)]
        return [*direct, *indirect][:MAX_QUOTES]

    def _with_prose(self, line: PaperLine, reading: Term, given: Sequence[Term]) -> tuple[PaperLine, str]:
        """With a doubt if something that may restrict one of its variables cannot be read."""
        variables = reading.free | line.variables
        own, doubt, remarks = self._names(variables), "", list[Quote]()
        has_unknowns = not variables.isdisjoint((self.notation.unknowns or {}).values())
        notation = self.notation if has_unknowns else replace(self.notation, unknowns=None)
        own |= {name for name, _ in names.names_in(self.link.tokens) if has_unknowns}
        assumed = self._about(self.setting.hypotheses, own)
        for remark in dict.fromkeys([*assumed, *self._about(self.setting.remarks, own)]):
            try:
                condition = inline.read_hypothesis(remark.tokens, notation.within(remark.tokens))
                parts = t.conjuncts(self.known.expanded(condition, self.link.sign)[0])
            except Unreadable:
                if not doubt and not own.isdisjoint(remark.names if remark in assumed else remark.subjects):
                    doubt = f"line {remark.line} says {written(remark.tokens)}, which was not read"
                continue
            quote = self._quote(t.all_of(*filter(says_something, parts)), remark.line, given)
            doubt = doubt or self.known.doubt_about(condition.free)
            if remark in assumed and self.known.definitions.keys().isdisjoint(x.name for x in condition.free):
                line = line.quoting(quote)
            else:
                remarks.append(quote)
        remarks += (Quote(condition, self.link.sign.line) for condition in _counts(line.formula))
        new = dict[Term, Quote]()
        for quote in (quote for quote in remarks if line.quoting(quote) != line):
            new.setdefault(quote.condition, quote)
        return replace(line, remarks=tuple(new.values())), doubt

    def _quote(self, condition: Term, line: int, given: Sequence[Term]) -> Quote:
        """It may bring in variables that the line lacks, and a counterexample must meet their hypotheses."""
        facts = linked(given, condition.free)
        whole = (x for x in t.ordered(t.all_of(condition, *facts).free) if x.name in self.known.integers)
        return Quote(condition, line, (*facts, *(t.call("integer", x) for x in whole)))

    def _with_unknowns(self, line: PaperLine) -> PaperLine:
        variables = line.variables
        found = tuple(pair for pair in (self.notation.unknowns or {}).items() if pair[1] in variables)
        ranges = (fact for _, unknown in found for fact in unknowns.ranges(unknown))
        return replace(line.assuming(ranges), unknowns=found)

    def _doubt(self, reading: Term, facts: Sequence[Term]) -> str:
        """A name alone on one side, and absent from the other, is being described rather than compared."""
        link = self.link
        head = defined_by(link.left) if link.sign.text == "=" else None
        function = self.known.functions.get(head[0].plain) if head else None
        if function and not function.declared:
            return _redefinition(link, function)
        for part in t.conjuncts(reading):
            for side, other in zip(part.args, reversed(part.args), strict=True):
                inside = other.free | self.known.expanded(other, link.sign)[0].free
                if side.op != "var" or (side in inside and side is not other):
                    continue
                if definition := self.known.definitions.get(side.name):
                    if part.op == "==" and not definition.declared:
                        return self.known.doubts.setdefault(side.name, _redefinition(link, definition))
                elif not any(side in fact.free for fact in facts):
                    cause = f"nothing is known of {side}, so this is a condition or rests on the prose"
                    raise Unreadable(f"{cause}; define {side} or give a hypothesis on it", link.sign)
                elif not link.derived and not any(fact.op == "==" and side in fact.free for fact in facts):
                    return f"it may be a condition on {side} and no claim"
        return ""
