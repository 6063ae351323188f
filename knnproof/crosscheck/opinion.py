"""What the second opinion reports of a step.

It is apart from the checks, so that reading it loads no SymPy.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction


@dataclass(frozen=True)
class Opinion:
    """The two checks beside the kernel's. Neither sets a status.

    `symbolic` is `agrees` where SymPy confirms the relation by itself, else `open`. `slack` is the least
    room that mpmath found between the `sides`. `where` names the point or the model at which it found it,
    and `point` has the variables' values there.
    """

    sympy: str = ""
    symbolic: str = "open"
    sides: tuple[float, ...] = ()
    slack: float | None = None
    where: str = ""
    point: Mapping[str, Fraction] = field(default_factory=dict)
    contradicted: bool = False  # a counterexample to a step that has a proof, which the judge has confirmed
