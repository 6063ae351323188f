"""The claims of a derivation, each with the hypotheses that stand above it, read from the source text."""

from dataclasses import dataclass, field

from tests.generated.names import Abbreviation, Average, Names, Unknown, everywhere, new_local
from tests.generated.page import statements
from tests.generated.syntax import RELATIONS, Parser, tokenize


@dataclass(eq=False)
class Entry:
    """A named hypothesis or a citation."""

    formula: tuple
    cited: bool


@dataclass
class Line:
    numbers: list[int]  # the lines of the file that it takes up
    formula: tuple
    printed: bool
    hinted: list[Entry]  # the entries that the claim's hints, so far, lead to


@dataclass
class Claim:
    name: str
    number: int
    variables: dict[str, Unknown]  # what each name means in the claim
    hypotheses: list[tuple]  # those in force without a hint, with the claim's own condition
    assumed: list[Entry]
    lines: list[Line] = field(default_factory=list)
    ends: tuple | None = None  # what a chain of several links says about its ends


def read(files, main) -> list[Claim]:
    return Reader(files).read(main)


def pieces(statement):
    """A claim's head and each of its links, as (line numbers, text), without the notes."""
    found, in_note = [([], "")], False
    for number, code in statement:
        first = tokenize(code)[0]
        if first in RELATIONS or first == "printed":
            found.append(([], ""))
            in_note = False
        in_note = in_note or first == "note"
        if not in_note:
            numbers, text = found[-1]
            found[-1] = ([*numbers, number], f"{text} {code}")
    return found


def joint_relation(relations):
    """What the links of a chain say about its ends, or None if they point both ways."""
    for strict, weak in (("<", "<="), (">", ">="), ("==", "==")):
        if set(relations) <= {strict, weak, "=="} and set(relations) & {strict, weak}:
            return strict if strict in relations else weak
    return None


def bare_names(tree):
    """The names that stand alone as a side of a declaration's condition."""
    if tree[0] == "name":
        return [tree[1]]
    if tree[0] == "and" or tree[0] in RELATIONS:
        return bare_names(tree[1]) + bare_names(tree[2])
    return []


class Reader:
    def __init__(self, files):
        self.files = files
        self.seen = set()
        self.names = Names()
        self.hypotheses = []
        self.entries = {}  # the latest named hypothesis of each name
        self.behind = {}  # the entries that a hint of each name leads to

    def read(self, file):
        self.seen.add(file)
        claims, assumed = [], []
        for statement in statements(self.files[file]):
            parser = Parser(" ".join(code for _, code in statement))
            match keyword := parser.next():
                case "claim" | "refute":
                    claims.append(self.claim(statement, assumed))
                    continue
                case "use":
                    for name in parser.listed(parser.next):
                        if f"{name}.md" not in self.seen:
                            self.read(f"{name}.md")
                case "real" | "integer":
                    self.variables(parser, keyword)
                case "let":
                    self.abbreviation(parser)
                case "source" | "index":
                    parser.listed(lambda parser=parser, kind=keyword: self.source(parser, kind))
                case "assume" | "condition" | "cite":
                    self.hypothesis(parser, keyword, assumed)
            parser.expect("")
        return claims

    def assume(self, tree):
        self.hypotheses.append(everywhere(self.names.resolve(tree, {})))

    def variables(self, parser, kind):
        plain = []
        while True:
            tree = parser.formula()
            if parser.take("on"):
                self.symbols(parser, [*plain, tree[1]])
                plain = []
            else:
                self.variable(tree, kind)
                plain += [tree[1]] if tree[0] == "name" else []
            if not parser.take(","):
                return

    def variable(self, tree, kind):
        declared = self.names.declared
        candidates = bare_names(tree)
        name = next((name for name in candidates if name not in declared), candidates[0])
        earlier = declared.get(name)
        if not (isinstance(earlier, Unknown) and earlier.kind in ("real", "integer")):
            declared[name] = Unknown(name, kind)
        elif kind == "integer":
            self.hypotheses.append(("whole", ("unknown", earlier)))
        if tree[0] != "name":
            self.assume(tree)

    def symbols(self, parser, names):
        """In `real A, B on w in [0, 1]`, both names are on w."""
        on = [self.names.declared[name] for name in parser.listed(parser.next)]
        on = [source for source in on if isinstance(source, Unknown)]
        parser.expect("in")
        parser.expect("[")
        low, high = (self.names.resolve(end, {}) for end in parser.listed(parser.term))
        parser.expect("]")
        for name in names:
            self.names.declared[name] = Unknown(name, "symbol", low, high, on)

    def abbreviation(self, parser):
        name = parser.next()
        parameters = [parameter for parameter, _ in parser.parameters()]
        parser.expect("==")
        self.names.declared[name] = Abbreviation(parameters, parser.formula())

    def source(self, parser, kind):
        source = Unknown(parser.next(), kind)
        if kind == "index":
            parser.expect("in")
            source.low = self.names.resolve(parser.term(), {})
            parser.expect("..")
            source.high = self.names.resolve(parser.term(), {})
        else:
            source.averaged_by_e = parser.peek() != "as"
            self.names.sources.append(source)
        self.names.declared[source.name] = source
        if parser.take("as"):
            self.names.declared[parser.next()] = Average(source)

    def hypothesis(self, parser, keyword, assumed):
        if parser.peek(1) == "":
            assumed.append(self.entries[parser.next()])
            return
        if parser.peek() == "forall" or ":" not in parser.tokens:
            self.assume(parser.formula())
            return
        name, parameters = parser.next(), parser.parameters()
        parser.expect(":")
        tree = parser.formula()
        if parser.take("if"):
            tree = ("or", ("not", parser.formula()), tree)
        for parameter, whole in reversed(parameters):
            tree = ("forall", parameter, whole, tree)
        entry = Entry(everywhere(self.names.resolve(tree, {})), cited=keyword == "cite")
        self.entries[name] = entry
        self.behind.setdefault(name, []).append(entry)
        if keyword == "assume":
            assumed.append(entry)

    def hints(self, parser):
        """The entries behind the hints that end a line. Arguments and `with` change no meaning."""
        if parser.take("with"):
            parser.listed(parser.formula)
        hints = parser.listed(parser.atom) if parser.take("by") else []
        parser.expect("")
        return [entry for hint in hints for entry in self.behind.get(hint[1], [])]

    def claim(self, statement, assumed):
        (numbers, head), *links = pieces(statement)
        parser = Parser(head)
        parser.next()
        name = parser.next()
        parameters = {name: new_local(name, whole) for name, whole in parser.parameters()}
        local = {name: ("unknown", unknown) for name, unknown in parameters.items()}
        conditions = [parser.formula()] if parser.take("if") else []
        parser.expect(":")
        first = self.names.resolve(parser.formula(), local)
        conditions += [parser.formula()] if parser.take("if") else []
        conditions = [self.names.resolve(condition, local) for condition in conditions]
        hinted = self.hints(parser)

        claim = Claim(name, numbers[0], {}, self.hypotheses + conditions, list(assumed))
        start, left, right, relations = first, None, first, []
        if not links or first[0] in RELATIONS:
            claim.lines.append(Line(numbers, everywhere(first), False, hinted))
        if first[0] in RELATIONS:
            start, left, right, relations = first[1], first[1], first[2], [first[0]]
        for numbers, text in links:
            parser = Parser(text)
            printed = bool(parser.take("printed"))
            relation, side = parser.next(), self.names.resolve(parser.term(), local)
            hinted = hinted + self.hints(parser)
            if not printed:
                left, right = right, side
                relations.append(relation)
            claim.lines.append(Line(numbers, everywhere((relation, left, side)), printed, hinted))
        if len(relations) > 1 and (relation := joint_relation(relations)):
            claim.ends = everywhere((relation, start, right))

        declared = self.names.declared.items()
        claim.variables = {name: one for name, one in declared if isinstance(one, Unknown)} | parameters
        self.behind.setdefault(name, []).extend(hinted)
        return claim
