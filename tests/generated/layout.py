"""Sets statements on a Markdown page, with varied fences, indentation, comments and prose."""

FENCES = (
    *[("```chain", "```")] * 6,
    ("~~~chain", "~~~"),
    ("````chain", "````"),
    ("``` chain", "```"),
    ("```chain  ", "`````"),
)
ODD_LABELS = ("{chain}", "Chain", "chian", "{.chain}", "chain title", "chain,ignore")
COMMENTS = ("# assume 1 > 2", "# by h", "# + 1", "# if x > 0", "# see above")
PROSE = (
    [],
    [""],
    ["", "## Next", ""],
    ["", "We assume x > 5 nowhere.", ""],
    ["", "```text", "x > 5", "```", ""],
)


def page(v, statements):
    cut = v.rng.randrange(1, len(statements)) if v.chance(0.4) else len(statements)
    lines = v.pick([], ["# A derivation", ""]) + block(v, statements[:cut], odd=False)
    if statements[cut:]:
        lines += ["", "```python", "x", ""] if v.slips(0.1) else v.pick(*PROSE)
        lines += block(v, statements[cut:], odd=v.slips(0.3))
    return "\n".join(lines) + v.pick("\n", "\n", "")


def block(v, statements, odd):
    opening, closing = (f"```{v.pick(*ODD_LABELS)}", "```") if odd else v.pick(*FENCES)
    margin = "  " if v.slips(0.2) else ""
    lines = [opening]
    for statement in statements:
        lines += [margin + line for line in statement_lines(v, statement)]
    lines.append(closing)
    if v.chance(0.05):
        return ["", *(f"> {line}" for line in lines), ""]
    if v.chance(0.05):
        return ["", "- In a list:", "", *(f"  {line}" for line in lines), ""]
    return lines


def statement_lines(v, statement):
    if v.chance(0.1):
        statement = statement.replace("<=", "≤").replace(">=", "≥")
    first, *rest = statement.split("\n")
    if first.startswith("claim") and v.slips(0.1):
        first = " " + first
    lines = [first, *(v.pick("  ", "  ", "  ", " ", "     ", "\t") + line for line in rest)]
    for position in reversed(range(len(lines))):
        if v.chance(0.06):
            lines[position] += f"  {v.pick(*COMMENTS)}"
        if v.chance(0.06):
            lines.insert(position, v.pick("", v.pick(*COMMENTS), f"  {v.pick(*COMMENTS)}"))
    return lines
