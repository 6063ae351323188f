"""A tokenizer and a parser for expressions. A tree is a tuple, and its names are not yet resolved."""

import re

TOKEN = re.compile(r"\d+|[A-Za-z_]\w*|\.\.|\*\*|=>|[<>=!]=|\S")
SPELLINGS = {"**": "^", "=": "==", "≤": "<=", "≥": ">="}
RELATIONS = ("==", "!=", "<", "<=", ">", ">=")


def tokenize(text):
    return [SPELLINGS.get(token, token) for token in TOKEN.findall(text)]


class Parser:
    def __init__(self, text):
        self.tokens = [*tokenize(text), "", ""]
        self.position = 0

    def peek(self, ahead=0):
        return self.tokens[self.position + ahead]

    def next(self):
        self.position += 1
        return self.tokens[self.position - 1]

    def take(self, *wanted):
        return self.next() if self.peek() in wanted else None

    def expect(self, *wanted):
        if self.peek() not in wanted:
            raise SyntaxError(f"expected one of {wanted} at token {self.position} of {self.tokens}")
        return self.next()

    def listed(self, item):
        items = [item()]
        while self.take(","):
            items.append(item())
        return items

    def local(self):
        """A local name, and whether it is marked as an integer."""
        whole = bool(self.take("integer"))
        return self.next(), whole

    def parameters(self):
        if not self.take("("):
            return []
        found = self.listed(self.local)
        self.expect(")")
        return found

    def formula(self):
        left = self.joined(("or",), lambda: self.joined(("and",), self.negation))
        return ("or", ("not", left), self.formula()) if self.take("=>") else left

    def joined(self, operators, operand):
        tree = operand()
        while operator := self.take(*operators):
            tree = (operator, tree, operand())
        return tree

    def negation(self):
        return ("not", self.negation()) if self.take("not") else self.comparison()

    def comparison(self):
        left = self.term()
        if self.take("in"):
            return self.membership(left)
        tree = None
        while relation := self.take(*RELATIONS):
            right = self.term()
            tree = ("and", tree, (relation, left, right)) if tree else (relation, left, right)
            left = right
        return tree or left

    def membership(self, term):
        above = "<=" if self.expect("[", "(") == "[" else "<"
        low, high = self.listed(self.term)
        below = "<=" if self.expect("]", ")") == "]" else "<"
        return ("and", (above, low, term), (below, term, high))

    def term(self):
        return self.joined(("+", "-"), lambda: self.joined(("*", "/"), self.signed))

    def signed(self):
        if self.take("-"):
            return ("-", ("number", 0), self.signed())
        base = self.atom()
        return ("^", base, self.signed()) if self.take("^") else base

    def closed_by(self, bracket, tree):
        self.expect(bracket)
        return tree

    def atom(self):
        token = self.next()
        if token.isdigit():
            return ("number", int(token))
        if token == "(":
            return self.closed_by(")", self.formula())
        if token == "[":
            return self.closed_by("]", ("indicator", self.formula()))
        if not token.isidentifier():
            raise SyntaxError(f"unexpected {token!r} in {self.tokens}")
        if not self.take("("):
            return ("name", token)
        if token in ("forall", "exists"):
            return self.closed_by(")", self.quantified(token))
        arguments = self.listed(self.formula)
        given = self.listed(self.next) if self.take("given") else []
        return self.closed_by(")", ("call", token, arguments, given))

    def quantified(self, quantifier):
        names = self.listed(self.local)
        self.expect(":")
        tree = self.formula()
        for name, whole in reversed(names):
            tree = (quantifier, name, whole, tree)
        return tree
