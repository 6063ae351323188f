"""Generates claims. Many are near misses, or are true under one scoping and false under the other."""

from tests.generated.declarations import new_label
from tests.generated.vocabulary import Fact, substituted, words

NOTES = ("a square", "as the paper has it", "we claim x <= 0: see above", "by h")


def claim(v):
    """The statements for one claim. A statement of several lines has newlines and no indentation."""
    makers = [restatement] * 4 if v.facts else []
    makers += [chain, chain, under_a_binder, under_a_binder, with_parameters, with_parameters]
    makers += [quantified, v.pick(quotient, counterexample, counterexample)]
    makers += [counterexample] * 2 if v.slip and v.assumed else []
    makers += [about_means] * 14 if v.symbols and v.sources else []
    makers += [about_an_index] * 14 if v.indices else []
    return v.pick(*makers)(v)


def head(v, parameters="", condition=""):
    keyword, name = "refute" if v.chance(0.12) else "claim", new_label(v)
    return name, f"{keyword} {name}{f'({parameters})' if parameters else ''}{condition}:"


def laid_out(v, start, left, relation, right, hint=""):
    gap = v.pick(" ", " ", "\n")
    return f"{start} {left}{gap}{relation} {right}{hint}"


def restatement(v):
    """An earlier hypothesis or claim again, with a bound that is the same, weaker or stronger."""
    fact = v.pick(*v.facts, v.facts[-1])
    left, hint, parameter, statements = fact.left, fact.name, "", []
    if fact.parameter:
        argument = v.pick("1", "2", "0", v.pick(*v.variables))
        left = substituted(left, fact.parameter, argument)
        hint += v.pick("", f"({argument})", f"({argument})", f"({fact.parameter} = {argument})")
    if v.chance(0.25):
        parameter = v.local_name()
    if v.chance(0.1):
        hint = v.pick(*v.facts).name
    for name in fact.needs:
        if name not in v.assumed and not v.slips():
            v.assumed.append(name)
            statements.append(f"assume {name}")
    weaker = -1 if ">" in fact.relation else 1
    bound = fact.bound + weaker * v.pick(0, 0, 0, 1, -1)
    name, start = head(v, parameter)
    v.facts.append(Fact(name, parameter or None, left, fact.relation, bound, fact.needs))
    by = v.pick(" ", "   ", "\n") + f"by {hint}" if hint else ""
    return [*statements, laid_out(v, start, left, fact.relation, bound, by)]


def chain(v):
    term, upward = v.polynomial(), v.chance(0.5)
    weak, strict, sign = ("<=", "<", "+") if upward else (">=", ">", "-")
    text, side, shift = f"{head(v)[1]} {term}", term, 0
    for position in range(v.pick(1, 2, 2, 3)):
        relation = v.pick(weak, weak, strict, "=")
        if position and v.slips(0.2):
            relation = ">=" if upward else "<="
        shift += v.pick(0, 0, 0, 1) if relation == "=" else v.pick(1, 1, 1, 0, -1)
        if relation != "=" and v.chance(0.2):
            side += f" {sign} {v.pick(*v.variables)}{v.pick('^2', '^2', '')}"
        gap = " " if position == 0 and v.chance(0.15) else "\n"
        wrap = "\n" if v.chance(0.1) else " "
        text += f"{gap}{relation} {side}{wrap}{sign} {shift}"
        if v.chance(0.25):
            text += f"\nprinted {v.pick(weak, strict, '=')} {side} {sign} {shift - v.pick(0, 1, 2)}"
        if v.chance(0.25):
            text += f"\nnote: {v.pick(*NOTES)}"
    return [text]


def under_a_binder(v):
    """A sum or integral, equated with what it would be if its variable were captured, or were not."""
    bound = v.local_name()
    body = v.linear([bound])
    seen = v.pick(body, v.expanded(body))
    if "sum(" in seen:
        seen = body

    def at(number):
        return f"({substituted(seen, bound, number)})"

    if v.chance(0.2):
        left, right = f"integral({body}, {bound}, 0, 2)", f"2*{at('1')}"
    else:
        left, right = f"sum({body}, {bound}, 1, 2)", v.pick(f"{at('1')} + {at('2')}", f"2*{at('1')}")
    if bound in v.variables and v.chance(0.3):
        right = f"2*({body})"
    return [laid_out(v, head(v)[1], left, v.pick("==", "=", "<=", ">="), right)]


def with_parameters(v):
    parameter = v.local_name()
    declared = v.pick(parameter, parameter, f"integer {parameter}")
    if v.chance(0.3):
        term = v.linear([parameter])
        written_out = v.expanded(term)
        return [laid_out(v, head(v, declared)[1], term, "==", term if "sum(" in written_out else written_out)]
    if v.chance(0.2):
        other = v.local_name(parameter)
        declared = v.pick(f"integer {other}, {parameter}", f"{other}, integer {parameter}")
        return [f"{head(v, declared)[1]} {parameter} >= {other} + 1 if {parameter} > {other}"]
    left, relation, bound = v.linear([parameter]), v.pick(">=", ">"), v.pick(0, 0, 1)
    name, start = head(v, declared, v.pick("", f" if {parameter} > 0", f" if {parameter} >= 1"))
    v.facts.append(Fact(name, parameter, left, relation, bound))
    return [laid_out(v, start, left, relation, bound)]


def quantified(v):
    bound = v.local_name()
    term = v.atom([bound])
    written_out = term if "sum(" in v.expanded(term) else v.expanded(term)
    body = v.pick(
        f"{term} == {written_out}",
        f"{bound} > 0 => {term} + {bound} > {written_out}",
        f"{bound} > 0 => {bound} >= 1",
        f"{term} >= 0",
    )
    return [f"{head(v)[1]} forall({v.pick('', 'integer ')}{bound}: {body})"]


def quotient(v):
    below = v.pick(*v.variables)
    return [f"{head(v)[1]} {below}/{below} == 1{v.pick('', '', f' if {below} > 0')}"]


def counterexample(v):
    """`with` must come before any hypothesis."""
    name, variable, number = new_label(v), v.pick(*v.variables), v.pick("-1", "0", "1/2", "2")
    if v.constrained and not v.slip:
        return [f"refute {name}: {v.linear()} >= {v.pick(0, 1)}"]
    if v.facts and v.chance(0.6):
        fact = v.facts[-1]
        variable = v.pick(*sorted(words(fact.left).intersection(v.variables)) or [variable])
        return [f"refute {name}: {fact.left} {fact.relation} {fact.bound} with {variable} = {number}"]
    if v.chance(0.6):
        return [f"refute {name}: {v.linear([variable])} >= 1 with {variable} = {number}"]
    bound = v.local_name()
    if v.chance(0.5):
        return [f"refute {name}: forall({bound}: {v.atom([bound])} >= 1) with {bound} = {number}"]
    outer = v.local_name(bound)
    body = v.pick(f"{bound} <= {outer}", f"{bound}^2 >= {outer}")
    return [f"refute {name}: exists({outer}: forall({bound}: {body})) with {bound} = {outer} + 1"]


def about_means(v):
    """Each of these that can fail does so for fair coins."""
    source, other, number = v.pick(*v.sources), v.pick(*v.symbols), v.pick(*v.variables)
    mean = v.averages.get(source, "E") if v.chance(0.7) else "E"
    formula = v.pick(
        f"{mean}(Z^2) == {mean}(Z)^2",
        f"{mean}({other}*Z) == {mean}({other})*{mean}(Z)",
        f"{mean}({other}*Z) == {other}*{mean}(Z)",
        f"{mean}({other}) == {other}",
        f"{mean}(Z + {number}) == {mean}(Z) + {number}",
        f"{mean}({other}) <= {v.pick(0, 1)}",
        f"P(Z > 0) {v.pick('<= 1', '== [Z > 0]', '== E([Z > 0])')}",
        f"E(Z given {source}) == {v.pick('Z', 'E(Z)')}",
        f"mean(Z, {source}) == {v.pick('Z', 'E(Z)')}",
    )
    return [f"{head(v, v.local_name() if v.chance(0.5) else '')[1]} {formula}"]


def about_an_index(v):
    """False lines about the index itself are slow to give up on, so they come only with a clash of names."""
    index = v.pick(*v.indices)
    size, average = v.pick(*v.sizes[index]), v.averages[index]
    term = v.pick(*v.symbols, *v.symbols, v.pick(*v.variables))
    bound = index if v.slips() else v.local_name(size)
    formula = v.pick(
        f"sum({term}, {bound}, 1, {size}) == {size}*{v.pick(term, f'{average}({term})')}",
        f"forall(integer {bound}: {index} <= {size})",
        f"{average}({term} + 1) == {average}({term}) + 1",
        f"{average}({v.pick(*v.symbols)}) <= {v.pick(0, 1)}",
        f"{v.pick(index, f'{average}({index})')} <= {size}",
    )
    return [f"{head(v, f'integer {v.local_name()}' if v.chance(0.25) else '')[1]} {formula}"]
