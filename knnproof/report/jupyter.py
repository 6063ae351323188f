"""Rich display of results in Jupyter. They know nothing of it: IPython is told how to show them."""

from __future__ import annotations

import sys
from typing import Any

from knnproof.errors import printable


def bundle(found: Any) -> dict[str, str]:
    """A verdict, step, claim, result or report, by media type."""
    from knnproof.checking.results import Claim, Result, Step
    from knnproof.checking.verdicts import Verdict
    from knnproof.report import report_markdown as markdown
    from knnproof.report import tally, wording
    from knnproof.report.outline import bare_chain, outline

    if isinstance(found, Verdict):
        rich, plain = markdown.of_verdict(found), wording.outcome(found)
    elif isinstance(found, Step):
        rich, plain = markdown.of_step(found), f"{found.status}: {found.text}"
    elif isinstance(found, Claim):
        rich, plain = markdown.of_chain(bare_chain(found)), f"{found.name}: {found.status}"
    elif isinstance(found, Result):
        rich, plain = markdown.of_outline(outline(found)), f"{found.id}: {tally.standing(found)}"
    else:
        rich, plain = markdown.of_report(found), "\n".join(f"{r.id}: {tally.standing(r)}" for r in found)
    return {"text/markdown": rich, "text/plain": printable(plain)}


def register() -> None:
    """The types are given by name, so nothing is imported before there is something to show."""
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if shell is not None:
        formatter = shell.display_formatter.mimebundle_formatter
        formatter.for_type_by_name("knnproof.checking.verdicts", "Verdict", bundle)
        for name in ("Step", "Claim", "Result", "Report"):
            formatter.for_type_by_name("knnproof.checking.results", name, bundle)
