"""One side of a relation as a term: sums, products, powers and functions, by recursive descent."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import reduce

from knnproof.derivation.parser import MAX_NESTING
from knnproof.derivation.scope import CONSTANTS
from knnproof.errors import suggestion
from knnproof.kernel import terms as t
from knnproof.kernel.terms import Symbol, Term
from knnproof.latex import binders, functions, names, numerals, unknowns
from knnproof.latex import vocabulary as v
from knnproof.latex.comparisons import Side
from knnproof.latex.groups import split
from knnproof.latex.names import Name, Usage, is_digit, is_letter, lone_name
from knnproof.latex.readings import BARS, Choices, only_reading, product_of, quotient_of, within_limits
from knnproof.latex.tex_tokens import END, WORDS, TexToken, Unreadable, written

_ENDS_A_PRODUCT = frozenset({"", *v.OPERATORS})
_ROUNDINGS = {"\\lvert": "abs", "\\lfloor": "floor", "\\lceil": "ceil"}
_BARE_WORD = re.compile(
    r"^ln|log|exp|sqrt|frac|sin|cos|tan|min|max|abs|sum|for|and|[Vv]ar|Cov|sgn|poly|"
    r"^.{6,}|^(?=...)(?=.*(?P<twice>[^d]).*(?P=twice)).+|"  # No product is so long, or repeats a letter.
    + "|".join(sorted(name[1:] for name in v.GREEK if len(name) > 3))
)


def read_side(tokens: Sequence[TexToken], notation: Usage, at: TexToken) -> Term:
    """`at` places the error if there are no tokens."""
    if not tokens:
        raise Unreadable(f"a side of {at.text} is missing" if at.text else "a term is missing", at)
    term = only_reading(lambda choices: SideParser(tokens, notation, choices, {}).whole(), tokens[0])
    free = {variable.name for variable in term.free}
    for part in t.subterms(term):
        if part.op == "sum" and (index := part.args[0].name) in free:
            raise Unreadable(f"{index} also stands outside its sum; put the summand in brackets", tokens[0])
    return term


def sides(notation: Usage) -> Side:
    return lambda tokens, at: read_side(tokens, notation, at)


def _raised(base: Term, exponent: Term) -> Term:
    return t.call("exp", exponent) if base is CONSTANTS["e"] else base**exponent


def _may_be_a_label(power: Sequence[TexToken]) -> bool:
    """As `(t + 1)` in `x^{(t+1)}` numbers an iterate. No label holds a fraction."""
    is_bracketed = len(power) == 1 and power[0].text == "("
    return is_bracketed and all(token.text not in ("/", "\\frac") for token in power[0].inner)


class SideParser:
    """Reads one level of brackets. `bound` holds the variables of the sums and integrals around it."""

    def __init__(
        self, tokens: Sequence[TexToken], notation: Usage, choices: Choices, bound: dict[str, Term]
    ) -> None:
        self.tokens, self.notation, self.choices, self.bound = list(tokens), notation, choices, bound
        self.position = self.open_bars = self.number_stop = 0
        #: Whether what was read last was a `sum`, a `product` or one `factor`.
        self.shape = "factor"

    def peek(self, ahead: int = 0) -> TexToken:
        return names.at(self.tokens, self.position + ahead)

    def take(self) -> TexToken:
        self.position += 1
        return self.peek(-1)

    def accept(self, *texts: str) -> str:
        return self.take().text if self.peek().text in texts else ""

    def argument(self) -> tuple[TexToken, ...]:
        inner, self.position = names.script(self.tokens, self.position)
        return inner

    def refusal(self, token: TexToken) -> Unreadable:
        if token.text == WORDS:
            return Unreadable(f"cannot read the words '{token.words}' as a number", token)
        return Unreadable(v.refusal(token.text), self.tokens[-1] if token is END and self.tokens else token)

    def inside(self, tokens: Sequence[TexToken]) -> SideParser:
        if not tokens:
            raise Unreadable("a term is missing", self.peek(-1))
        return SideParser(tokens, self.notation, self.choices, self.bound)

    def read(self, tokens: Sequence[TexToken]) -> Term:
        return self.inside(tokens).whole()

    def side(self, tokens: Sequence[TexToken], _: TexToken) -> Term:
        return self.read(tokens)

    def whole(self) -> Term:
        parts, infixes = split(self.tokens, ("\\over", "\\choose"))
        if len(infixes) == 1:
            above, below = map(self.read, parts)
            return (
                quotient_of(above, below) if infixes[0].text == "\\over" else t.call("binomial", above, below)
            )
        term = self._sum()
        if (sign := self.peek()).text in ("\\wedge", "\\vee"):
            term = self._lattice(term, sign)
        if self.peek() is not END:
            raise self.refusal(self.peek())
        return term

    def _lattice(self, term: Term, sign: TexToken) -> Term:
        while self.shape == "factor" and self.accept(sign.text):
            term = within_limits(t.call("min" if sign.text == "\\wedge" else "max", term, self._sum()), sign)
        if self.shape != "factor":
            raise Unreadable(f"it is unclear how far {sign.text} reaches; write \\min or \\max", sign)
        self.shape = "sum"
        return term

    def _sum(self) -> Term:
        signed = self.peek().text in ("+", "-")
        parts = [self.product()]
        while self.peek().text in ("+", "-"):
            sign, part = self.take().text, self.product()
            parts.append(-part if sign == "-" else part)
        self.shape = "sum" if signed or len(parts) > 1 else self.shape
        return Term("add", tuple(parts)) if len(parts) > 1 else parts[0]

    def product(self) -> Term:
        factors, single = [self.signed()], True
        while self.peek().text in ("/", "\\cdot", "*") or self._factor_follows():
            if self.accept("/"):
                factors = [within_limits(quotient_of(product_of(factors), self._divisor()), self.peek(-1))]
            elif self.peek().words == "*":
                raise Unreadable("a star between terms may be a convolution; write \\cdot", self.peek())
            else:
                factors.append(self.signed() if self.accept("\\cdot", "*") else self.factor())
            single = False
        self.shape = "factor" if single else "product"
        return product_of(factors)

    def _factor_follows(self) -> bool:
        """Inside bars, a bar before a further factor may close them or open others."""
        token, following = self.peek(), self.peek(1).text
        if token.text == "|" and self.open_bars:
            may_open = following not in _ENDS_A_PRODUCT and following not in ("|", "^", "_", "!")
            return may_open and self.choices.other_way(token, BARS)
        return token.text not in _ENDS_A_PRODUCT

    def plain_factor_follows(self) -> bool:
        text = self.peek().text
        return text not in _ENDS_A_PRODUCT and not (text == "|" and self.open_bars)

    def _divisor(self) -> Term:
        slash, factors = self.peek(-1), [self.signed()]
        advice = "write \\frac, or put the divisor in brackets and \\cdot after them"
        if self.plain_factor_follows() and self.choices.other_way(slash, advice):
            while self.plain_factor_follows():
                factors.append(self.factor())
        return product_of(factors)

    def signed(self) -> Term:
        sign, factor = self.accept("+", "-"), self.factor()
        return -factor if sign == "-" else factor

    def factor(self) -> Term:
        first = self.peek()
        self.choices.nesting += 1
        if self.choices.nesting > MAX_NESTING:
            raise Unreadable(f"this is nested deeper than the limit of {MAX_NESTING}", first)
        term = self._suffixed(self._primary())
        self.choices.nesting -= 1
        return term

    def _suffixed(self, term: Term) -> Term:
        is_bracketed = self.peek(-1).text in ("(", "[", "\\{")
        if is_bracketed and self.peek().text in ("_", "^") and written([self.peek(1)]) in ("+", "{+}"):
            self.position += 2
            term = t.call("max", term, 0)
        if self.accept("!"):
            term = t.call("factorial", term)
        if self.accept("^"):
            if _may_be_a_label(power := self.argument()) and term.free:
                raise Unreadable(
                    "this may be a power or a derivative; drop its brackets for a power", power[0]
                )
            term = self._power(term, power)
        if (mark := self.peek()).text in ("^", "_", "'", "!"):
            causes = {"'": "derivatives are not read", "!": "put brackets round what this ! applies to"}
            raise Unreadable(causes.get(mark.text, f"cannot read this {mark.text} script"), mark)
        return term

    def _power(self, base: Term, tokens: Sequence[TexToken]) -> Term:
        exponent = self.read(tokens)
        if base is CONSTANTS["e"]:
            self.refuse_imaginary(exponent, tokens[0])
        return _raised(base, exponent)

    def refuse_imaginary(self, exponent: Term, at: TexToken) -> None:
        if t.var("i") in exponent.free and "i" not in self.bound and "i" not in self.notation.declared:
            raise Unreadable("i may be the imaginary unit; if it is a variable, give a hypothesis on it", at)

    def _primary(self) -> Term:
        token = self.peek()
        if is_digit(token) or (token.text == "." and is_digit(self.peek(1)) and not self.peek(1).space):
            return numerals.number(self)
        if token.text == "\\Gamma" and self.peek(1).text == "(" and "Gamma_" not in self.notation.numbers:
            self.take()
            return t.call("Gamma", self.read(self.closed(self.take())))
        if unknown := unknowns.read(self):
            return unknown
        if found := names.name_at(self.tokens, self.position):
            self._refuse_bare_word()
            name, self.position = found
            return self._named(name, token)
        self.take()
        if token.text == v.CASES:
            return binders.cases(self, token)
        if token.text == v.ROOT:
            return functions.root(self, token)
        if token.closing:
            return self._braces(token) if token.text == "{" else self._bracketed(token)
        if token.text in v.FUNCTIONS:
            return functions.applied(self, token)
        if token.text in ("\\sum", "\\prod", "\\int"):
            return (binders.integral if token.text == "\\int" else binders.summation)(self, token)
        if token.text in ("\\mathbb", "\\mathbf") and written(self.argument()) in ("1", "I"):
            return binders.indicator(self, token)
        return self._construction(token)

    def _construction(self, token: TexToken) -> Term:
        if token.text == "|":
            return self._bars(token)
        if token.text == "\\frac":
            return self.fraction(token)
        if token.text == "\\binom":
            return t.call("binomial", self.read(self.argument()), self.read(self.argument()))
        if token.text == "\\sqrt":
            degree = self.read(self.take().inner) if self.peek().text == "[" else None
            radicand = self.read(self.argument())
            return t.call("sqrt", radicand) if degree is None else radicand ** quotient_of(t.ONE, degree)
        if token.text in ("\\min", "\\max"):
            parts = split(self.peek().inner, ",;")[0]
            if self.peek().text not in ("(", "[", "\\{", "{") or len(parts) < 2:
                raise Unreadable(
                    f"{token.text} is read only of a list, as in {token.text}\\{{a, b\\}}", token
                )
            self.closed(self.take())
            return reduce(
                lambda a, b: within_limits(t.call(token.text[1:], a, b), token), map(self.read, parts)
            )
        raise self.refusal(token)

    def _refuse_bare_word(self) -> None:
        """`log` without its backslash would be a product of three letters."""
        follows_a_letter = len(self.peek(-1).text) == 1 and is_letter(self.peek(-1)) and not self.peek().space
        if follows_a_letter and self.peek(-2).text not in ("^", "_"):
            return
        word = ""
        while (
            len((token := self.peek(len(word))).text) == 1 and is_letter(token) and not (word and token.space)
        ):
            word += token.text
        if found := _BARE_WORD.search(word):
            cause = f"{found[0]} may be a word or a product; write it as a command, or space its letters"
            raise Unreadable(cause, self.peek())

    def _variable(self, name: Name, at: TexToken) -> Term:
        text = self.notation.spelling(name)
        if text in self.bound:
            return self.bound[text]
        if text in self.notation.reassigned:
            raise Unreadable(f"an earlier line uses {text} as a variable; give that another name", at)
        self._refuse_sequence(name, at)
        is_prefix = text in names.PREFIXES and text not in self.notation.numbers and not name.power
        if (
            is_prefix
            and names.starts_name(self.peek())
            and (text != "d" or self._looks_like_a_differential(at))
        ):
            raise Unreadable(
                f"{text} may be a factor or mark a change; for a factor write \\cdot after it", at
            )
        return CONSTANTS.get(text) or t.var(text)

    def _refuse_sequence(self, name: Name, at: TexToken) -> None:
        text = self.notation.spelling(name)
        if moving := sorted(self.bound.keys() & name.indices.union(self.notation.depends.get(text, ()))):
            raise Unreadable(f"{text} changes with {moving[0]}, and sequences are not read", at)

    def _looks_like_a_differential(self, d: TexToken) -> bool:
        return not self.peek().space and bool(d.space or not is_letter(self.peek(-2)))

    def _named(self, name: Name, at: TexToken) -> Term:
        text, group = self.notation.spelling(name), self.peek()
        if text in self.notation.functions and text not in self.bound:
            return self._defined_call(name, at)
        is_known = text in self.notation.declared or text in self.notation.depends
        if name.letter.endswith(names.UPRIGHT) and not is_known:
            raise self._unknown_word(name.letter.split()[0], at)
        base = self._variable(name, at)
        term = self._power_of_name(name, base) if name.power else base
        if not names.opens_arguments(group):
            return term
        if name.letter in ("O", "o", "\\Theta", "\\Omega") and text not in self.notation.declared:
            raise Unreadable("an order of growth has no constant to check; state the constant", at)
        if names.looks_like_arguments(group):
            is_product = base is CONSTANTS["e"] and bool(name.power)
        else:
            repeated = any(
                other == name and not after.closing for other, after in names.names_in(group.inner)
            )
            is_product = repeated or text in self.notation.numbers - self.notation.applied
        if is_product or (text in self.bound and not name.power):
            return term
        if any(token.text in (",", ";", "\\mid", *v.LINKS) for token in group.inner):
            raise Unreadable(f"{text} is applied like a function, but nothing defines it", at)
        advice = f"if {text} is a number, write \\cdot after it; if it is a function, define it"
        if not self.choices.other_way(at, advice):
            return term
        call = Symbol(text, ("real",))(self.read(self.take().inner))
        return call ** self.read(name.power) if name.power else call

    def _unknown_word(self, word: str, at: TexToken) -> Unreadable:
        known = [*self.notation.functions, *(command[1:] for command in v.FUNCTIONS)]
        close = suggestion(word, known) if self.plain_factor_follows() else ""
        advice = close or "; define it, or declare a number by a hypothesis in plain text"
        return Unreadable(f"cannot read the words '{word}' as a number or a function{advice}", at)

    def _power_of_name(self, name: Name, base: Term) -> Term:
        first = name.power[0]
        if _may_be_a_label(name.power) and base is not CONSTANTS["e"]:
            if self.choices.other_way(first, "drop the brackets for a power, or make the label a subscript"):
                return t.var(f"{base}^{written(name.power)} as a name of its own")
        elif written(name.power) == "T" and "T" not in self.notation.numbers and self.plain_factor_follows():
            raise Unreadable("T may be a power or a transpose; for a power write \\cdot after it", first)
        return self._power(base, name.power)

    def _defined_call(self, name: Name, at: TexToken) -> Term:
        text = self.notation.spelling(name)
        variables, body = t.opened(self.notation.functions[text])
        parts = split(self.peek().inner, ",;")[0]
        if self.peek().text != "(" or len(parts) != len(variables) or name.power:
            raise Unreadable(f"{text} is a function; write {text}(...) with {len(variables)} argument(s)", at)
        self._refuse_sequence(name, at)
        self.closed(self.take())
        return within_limits(t.substitute(body, dict(zip(variables, map(self.read, parts), strict=True))), at)

    def closed(self, group: TexToken) -> tuple[TexToken, ...]:
        if v.BRACKETS[group.text] != group.closing:
            raise Unreadable(f"this {group.text} is closed by {group.closing}", group)
        return group.inner

    def _bracketed(self, group: TexToken) -> Term:
        inner = self.closed(group)
        if group.text in _ROUNDINGS:
            return t.call(_ROUNDINGS[group.text], self.read(inner))
        if group.text not in ("(", "[", "\\{"):
            raise self.refusal(group)
        term = self.read(inner)
        applied_to = lone_name(self.peek().inner) if self.peek().text == "(" else None
        if applied_to and term.free and all(name != applied_to for name, _ in names.names_in(inner)):
            raise Unreadable("this may apply a function; for a product write \\cdot after the bracket", group)
        is_quotient = term.op == "div" and self.peek().text != "^" and any(part.text == "/" for part in inner)
        if group.text != "(" and self.peek().text != "_" and (is_quotient or lone_name(inner)):
            raise Unreadable(
                f"{written([group])} may be a set or a part of a number; write round brackets", group
            )
        return term

    def _braces(self, group: TexToken) -> Term:
        """Braces are not printed, so `{a + b}^2` shows something else than it seems to say."""
        start, parser = self.position - 1, self.inside(group.inner)
        term, before, after = parser.whole(), self.peek(-2).text, self.peek().text
        if parser.shape == "sum":
            matters = before not in ("", "+") or after not in ("", "+", "-")
        else:
            matters = parser.shape == "product" and after in ("^", "!")
        if names.opens_arguments(self.peek()) and parser.shape == "factor" and names.name_at(group.inner, 0):
            raise Unreadable("this may apply a function; for a product write \\cdot after the braces", group)
        if matters and self.choices.other_way(group, "braces are not printed; write round brackets"):
            self.tokens[start : start + 1], self.position = group.inner, start
            return self.signed()
        return term

    def _bars(self, opening: TexToken) -> Term:
        self.open_bars += 1
        is_doubled, term = self.peek().text == "|", self._sum()
        self.open_bars -= 1
        if not self.accept("|"):
            raise (
                self.refusal(self.peek())
                if self.peek().text
                else Unreadable("this | is never closed", opening)
            )
        if is_doubled and term.op == "abs":
            raise Unreadable(v.refusal("\\|"), opening)
        return t.call("abs", term)

    def fraction(self, command: TexToken) -> Term:
        above, below = self.argument(), self.argument()
        both_start_with_d = names.at(above, 0).text == names.at(below, 0).text == "d"
        is_product = not any(token.text in v.OPERATORS for token in below)
        if both_start_with_d and is_product and names.starts_name(names.at(below, 1)):
            raise Unreadable("this looks like a derivative; for a product write \\cdot after d", command)
        if self.peek().text in ("^", "!"):
            raise Unreadable(
                f"put brackets round what the {self.peek().text} after a fraction applies to", command
            )
        return quotient_of(self.read(above), self.read(below))
