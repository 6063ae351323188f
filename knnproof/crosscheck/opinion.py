"""What the second opinion reports of a step.

It is apart from the checks, so that reading it loads no SymPy.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction


@dataclass(frozen=True)
class Opinion:
    """The two checks beside the kernel's. Neither sets a status, but either can stop the run.

    `symbolic` is `agrees` where SymPy has established every leaf of the step's certificate, be that a proof
    or a counterexample. Otherwise it is `open`, and `left_open` says at what.

    `evaluations` counts the points at which mpmath found the step to be as its status says. `slack` is the
    least room that it found between the `sides`. `where` names the point or the model at which it found it,
    and `point` has the variables' values there. For a counterexample, these are at its witness.
    """

    sympy: str = ""
    symbolic: str = "open"
    sides: tuple[float, ...] = ()
    slack: float | None = None
    where: str = ""
    point: Mapping[str, Fraction] = field(default_factory=dict)
    contradicted: bool = False  # a counterexample to a step that has a proof, which the judge has confirmed
    evaluations: int = 0
    left_open: str = ""
