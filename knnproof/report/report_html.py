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
from knnproof.locking import exclusively
from knnproof.report import boxes, findings, pictures, prose, summary, tally, wording
from knnproof.report.contents import Contents
from knnproof.report.factors import ranking
from knnproof.report.model_boxes import TypesetModel
from knnproof.report.outline import Code, Equation, Prose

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


def _environment(contents: Contents) -> Environment:
    steps = [(article.result, step) for article in contents.articles for step in article.result.steps]
    witnessed = [(result, step) for result, step in steps if step.verdict.witness is not None]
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
        "prose": lambda text, title="": Markup(prose.as_html(text, title, lower_by=1)),
        "anchor": contents.anchor,
        "pictures": lambda step: drawn.get(id(step), []),
        "counterexample": lambda step: wording.counterexample(step).replace(" = ", "\xa0=\xa0"),
        "slack": summary.slack,
        "rankings": lambda outline: contents.article(outline.result).rankings,
        "times": ranking.times,
        "log": log,
    }
    environment.tests |= {
        "prose": lambda part: isinstance(part, Prose),
        "code": lambda part: isinstance(part, Code),
        "equation": lambda part: isinstance(part, Equation),
        "model": lambda part: isinstance(part, TypesetModel),
    }
    return environment


@exclusively()  # Typesetting builds terms.
def page(report: Report, command: str = "") -> str:
    """`command` is the one that repeats the run."""
    contents = Contents(report)
    template = _environment(contents).get_template("report.html")
    text = template.render(
        contents=contents,
        outlines=[article.outline for article in contents.articles],
        totals=tally.totals(report),
        confirmed=tally.confirmed(report),
        unchecked=tally.unchecked([item.chain.claim for item in contents.cited]),
        findings=findings,
        wording=wording,
        marks=summary.MARKS,
        versions=versions(),
        command=command,
    )
    return printable(text) + "\n"
