"""What the second opinion reports of a step.

It is apart from the checks, so that reading it loads no SymPy.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction

from knnproof.errors import InternalError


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
    objection: str = ""  # a disagreement with the certificate that has survived higher precision
    evaluations: int = 0
    left_open: str = ""

    def uphold(self, step: str, status: str) -> None:
        """Stop the run if a check disagrees with the kernel's verdict: one of the two is at fault."""
        if self.objection:
            raise InternalError(
                f"{step}: the kernel says {status}, but {self.objection}. "
                "This is a fault of knnproof, so no verdict is given"
            )

    def unconfirmed(self) -> Opinion:
        """For a step that stays undecided, as one that rests on a false claim does."""
        return replace(self, symbolic="open", left_open="", evaluations=0, objection="")
