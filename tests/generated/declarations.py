"""Generates declarations and hypotheses. Each function gives statements and adds to the vocabulary."""

from tests.generated.vocabulary import Fact

LABELS = ("h", "c", "l", "a", "t")


def new_label(v):
    """A name for a hypothesis or a claim, which may also be that of a variable."""
    label = v.pick(*LABELS)
    while label in v.labels and not v.slips(0.2):
        label += "1"
    v.labels.append(label)
    return label


def variables(v, plain):
    items, earlier = [], list(v.variables)
    for _ in range(v.pick(1, 2, 2)):
        name = v.new_name()
        if plain or v.chance(0.45):
            items.append(name)
        else:
            items.append(bounded(v, name, earlier))
            v.constrained = True
        v.variables.append(name)
    return [f"{v.pick('real', 'real', 'real', 'integer')} {', '.join(items)}"]


def bounded(v, name, earlier):
    if v.slips(0.3):
        mentioned = v.new_name()
        v.variables.append(mentioned)
        v.facts.append(Fact(None, None, f"{mentioned}^2 - {mentioned}", ">=", 0))
        return f"{name} >= 2*{mentioned}"
    relation = v.pick(">", ">=")
    v.facts.append(Fact(None, None, name, relation, 0))
    if earlier and v.chance(0.2):
        return f"{name} {relation} {v.pick(*earlier)}"
    interval = "(0, 2]" if relation == ">" else "[0, 2)"
    return v.pick(f"{name} {relation} 0", f"{name} {relation} 0", f"0 < {name} <= 2", f"{name} in {interval}")


def abbreviation(v):
    parameter = v.local_name() if v.chance(0.4) else None
    local = [parameter] if parameter else []
    body = v.polynomial(local)
    if v.chance(0.15):
        bound = v.local_name()
        body = f"sum({v.linear([*local, bound])}, {bound}, 1, 2)"
    name = v.new_name()
    v.abbreviations[name] = (parameter, body)
    return [f"let {name}({parameter}) = {body}" if parameter else f"let {name} = {body}"]


def sources(v):
    names = [v.new_name() for _ in range(v.pick(1, 1, 2))]
    v.sources += names
    if len(names) == 2 and v.chance(0.4):
        v.averages[names[0]] = "mu"
        return [f"source {names[0]} as mu", f"source {names[1]}"]
    return [f"source {', '.join(names)}"]


def index(v):
    statements = []
    name = v.new_name()
    for average in ("avg", "mid") if v.slips(0.2) else ("avg",):
        size = v.new_name()
        v.variables.append(size)
        v.averages[name] = average
        v.sizes.setdefault(name, []).append(size)
        statements += [f"integer {size} >= 1", f"index {name} in 1..{size} as {average}"]
    v.indices.append(name)
    v.constrained = True
    return statements


def symbols(v):
    def placed():
        on = v.indices[:1] + ([v.pick(*v.sources)] if v.sources else [])
        return f"on {', '.join(on)} in {v.pick('[0, 1]', '[0, 1]', '[-1, 1]')}"

    v.constrained = True
    if v.indices or v.chance(0.4):
        v.symbols.append("Z")
        return [f"real Z {placed()}"]
    v.symbols += ["Y", "Z"]
    return [f"real Y, Z {placed()}" if v.slips(0.6) else f"real Y {placed()}, Z {placed()}"]


def hypothesis(v):
    v.constrained = True
    left, relation, bound = v.linear(), v.pick(">=", ">", "<=", "<"), v.pick(0, 1, 1, 2)
    keyword = v.pick(None, None, "assume", "assume", "assume", "condition", "cite", "cite")
    if keyword is None:
        v.facts.append(Fact(None, None, left, relation, bound))
        return [f"assume {left} {relation} {bound}"]
    name, parameter, head, tail = new_label(v), None, "", ""
    if v.chance(0.35):
        parameter = v.local_name()
        left = f"{v.atom()} {'+' if '>' in relation else '-'} {parameter}"
        head, tail = f"({parameter})", f" if {parameter} >= 1"
    statements = [f"{keyword} {name}{head}: {left} {relation} {bound}{tail}"]
    if keyword == "condition" and not v.slips():
        statements.append(f"assume {name}")
    v.facts.append(Fact(name, parameter, left, relation, bound, () if keyword == "cite" else (name,)))
    v.assumed.append(name)
    return statements
