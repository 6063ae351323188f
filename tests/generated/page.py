"""The statements that a person sees on a Markdown page, however it is fenced and indented."""

import re

KEYWORDS = {
    *("use", "real", "integer", "let", "source", "index"),
    *("assume", "condition", "cite", "claim", "refute"),
}
FENCE = re.compile(r"\s*(?:```+|~~~+)(.*)")
QUOTE = re.compile(r"^> ?")

Statement = list[tuple[int, str]]


def chain_lines(text):
    """The numbered lines, without comments, of each block whose label looks like `chain`."""
    inside = False
    for number, line in enumerate(text.splitlines(), 1):
        line = QUOTE.sub("", line)
        if fence := FENCE.match(line):
            label = re.search(r"[a-z]+", fence[1].lower())
            inside = label is not None and sorted(label[0]) == sorted("chain")
        elif inside and (code := line.partition("#")[0].strip()):
            yield number, code


def statements(text) -> list[Statement]:
    """A line that begins with a keyword begins a statement, and any other continues one."""
    found = []
    for number, code in chain_lines(text):
        if code.split()[0] in KEYWORDS:
            found.append([])
        found[-1].append((number, code))
    return found
