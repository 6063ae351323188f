"""Which steps of a file get a cell of SymPy's, and which cell."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

import sympy as sp
from sympy.core.cache import clear_cache

from knnproof.checking.results import Step
from knnproof.derivation.sympy_out import is_tame, symbols_of
from knnproof.kernel import terms as t
from knnproof.report.explorer import Explorer, Shown
from knnproof.report.workings import algebra, calculus
from knnproof.report.workings.running import Allowance, variables_after
from knnproof.report.workings.subject import Subject, Working

Kind = Callable[[Subject], Iterator[Working]]
#: By preference, with the most cells of each that one file gets.
KINDS: dict[Kind, int] = {
    algebra.counterexample: 3,
    calculus.mean_by_parts: 2,
    calculus.integral_by_parts: 2,
    calculus.extremum: 2,
    algebra.factored_gap: 2,
    calculus.tangent: 6,
    calculus.best_parameter: 2,
    algebra.equal_sides: 2,
}
#: The steps of a file that are looked at, and the nodes that one may have.
MAX_STEPS = 200
MAX_NODES = 250


@dataclass(frozen=True)
class Worked:
    step: Step
    working: Working
    shown: Shown


def _subject(step: Step, name: str) -> Subject | None:
    """A name goes into LaTeX as it is, so it must be a plain one."""
    subject = Subject(step, f"{name}.step({step.line})")
    names = symbols_of(sp.Tuple(subject.relation, *subject.conditions))
    return subject if all(re.fullmatch(r"[\w()']+", name) for name in names) else None


def _is_workable(step: Step, explorer: Explorer) -> bool:
    claim = step.verdict.claim
    if step.status not in ("proved", "cited", "refuted") or explorer.step(step.line) is not step:
        return False
    return claim.op in t.RELATIONS and claim.size <= MAX_NODES and is_tame(claim)


def _tried(working: Working, step: Step, names: Mapping[str, Any]) -> Worked | None:
    cell = variables_after(working.source, names)
    return Worked(step, working, cell["shown"]) if working.succeeded(cell) else None


def workings(explorer: Explorer, name: str) -> list[Worked]:
    """At most one for a step, in the file's order. `name` is the explorer's in the notebook."""
    clear_cache()  # What SymPy remembers would change the count of its work.
    allowance, names = Allowance(), {"sp": sp, "knnproof": import_module("knnproof"), name: explorer}

    def first(kind: Kind, subject: Subject) -> Worked | None:
        """The first cell of this kind that shows what it is meant to."""
        for working in allowance.attempt(lambda: list(kind(subject))) or ():
            if worked := allowance.attempt(partial(_tried, working, subject.step, names)):
                return worked
        return None

    steps = [step for step in explorer.result.steps[:MAX_STEPS] if _is_workable(step, explorer)]
    subjects = [subject for step in steps if (subject := allowance.attempt(partial(_subject, step, name)))]
    counts, chosen = Counter[Kind](), []
    for subject in subjects:
        for kind, most in KINDS.items():
            if counts[kind] < most and (worked := first(kind, subject)):
                chosen.append(worked)
                counts[kind] += 1
                break
    for subject in reversed(subjects):
        if not chosen and (worked := first(algebra.sample, subject)):
            chosen.append(worked)
    return chosen
