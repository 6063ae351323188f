"""What the search is given. It is plain data, so it can go to another process and serve as a key."""

from __future__ import annotations

from dataclasses import dataclass

from knnproof.kernel.questions import Question, SmallModel
from knnproof.kernel.rules import Statement
from knnproof.kernel.terms import Parameter, Term


@dataclass(frozen=True)
class Lemma:
    """A statement that a proof may use under the name `id`. The arguments that are left out are inferred."""

    id: str
    name: str
    statement: Statement
    arguments: tuple[tuple[Parameter, Term], ...] = ()
    unasked: bool = False  # a fact of the library, which no line needs to name
    #: The named hypotheses and the citations that it is, or rests on.
    hypotheses: tuple[Statement, ...] = ()


@dataclass(frozen=True)
class Task:
    question: Question
    lemmas: tuple[Lemma, ...] = ()
    models: tuple[SmallModel, ...] = ()
    #: Whether to look for a counterexample before a proof.
    doubted: bool = True
    #: The counterexample that the file itself gives.
    offered: tuple[tuple[Term, Term], ...] | None = None
