"""A report as one HTML file, which runs no script and fetches nothing."""

from __future__ import annotations

import platform
from base64 import b64encode
from importlib import metadata
from math import log

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from knnproof.checking.results import Report, Result, Step
from knnproof.errors import printable
from knnproof.report import boxes, pictures, prose, summary, wording
from knnproof.report.factors import ranking
from knnproof.report.outline import Code, Equation, Outline, Prose, outline

#: The packages on which a verdict or a number can depend.
PACKAGES = ("knnproof", "z3-solver", "python-flint", "sympy", "mpmath")
#: A picture takes a twentieth of a second, so a file of a thousand false lines gets them only for the first.
MAX_PICTURED = 40


def versions() -> dict[str, str]:
    found = {"Python": platform.python_version()}
    for package in PACKAGES:
        try:
            found[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            found[package] = "unknown"
    return found


def _pictures(result: Result, step: Step) -> list[tuple[str, str]]:
    panels = pictures.of_counterexample(result, step)
    return [(p.caption, "data:image/svg+xml;base64," + b64encode(pictures.svg(p)).decode()) for p in panels]


def _reading_order(report: Report) -> list[Outline]:
    """By folder as given, and within a folder by the number that the paper gives each result."""
    results = list(report)
    folders = list(dict.fromkeys(result.id.rpartition("/")[0] for result in results))
    numbered = sorted(results, key=lambda r: (folders.index(r.id.rpartition("/")[0]), _number(r)))
    return list(map(outline, numbered))


def _number(result: Result) -> float:
    """That of a shipped lemma or theorem. Everything else keeps its place after them."""
    last = result.id.rpartition("-")[2]
    return int(last) if "/" in result.id and last.isdecimal() else float("inf")


def page(report: Report, command: str = "") -> str:
    """`command` is the one that repeats the run."""
    outlines = _reading_order(report)
    numbers = {id(each): number for number, each in enumerate(outlines, 1)}
    witnessed = [(r, step) for r in report for step in r.steps if step.verdict.witness is not None]
    drawn = {id(step): _pictures(result, step) for result, step in witnessed[:MAX_PICTURED]}
    environment = Environment(
        loader=PackageLoader("knnproof.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "math": lambda box: Markup(boxes.mathml(box)),
        "prose": lambda text, title: Markup(prose.as_html(text, title, lower_by=1)),
        "anchor": lambda each: f"r{numbers[id(each)]}",
        "pictures": lambda step: drawn.get(id(step), []),
        "counterexample": wording.counterexample,
        "grounds": wording.grounds,
        "slack": summary.slack,
        "rankings": ranking.rankings,
        "times": ranking.times,
        "log": log,
    }
    environment.tests |= {
        "prose": lambda part: isinstance(part, Prose),
        "code": lambda part: isinstance(part, Code),
        "equation": lambda part: isinstance(part, Equation),
    }
    text = environment.get_template("report.html").render(
        outlines=outlines,
        overview=summary.overview(outlines),
        steps=[step for result in report for step in result.steps if step.expected == "proved"],
        answers=[(o, wording.three_answers(report, o.result)) for o in outlines if o.result.examples],
        survival=wording.survival(report),
        ground_kinds=wording.GROUNDS,
        marks=summary.MARKS,
        versions=versions(),
        command=command,
    )
    return printable(text) + "\n"
