"""Certificates: what was asked, and the proof of the answer. Replaying one needs the kernel and no search."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from knnproof.checking import obligations
from knnproof.derivation.document import Parameter
from knnproof.kernel import terms as t
from knnproof.kernel.context import Context
from knnproof.kernel.rules import Proof, Statement, Theorem, certify
from knnproof.kernel.terms import Term
from knnproof.kernel.wellformed import reads_as_it_prints


@dataclass(frozen=True)
class Certificate:
    """`claim` has this `status` where `given` holds. For a line of a derivation, `standing` and `lemmas`
    are the hypotheses and earlier statements in force."""

    status: str
    claim: Term
    given: Term
    proof: Proof
    witness: Mapping[Term, Term] = field(default_factory=dict)
    parameters: tuple[Parameter, ...] = ()
    standing: tuple[Term, ...] = ()
    lemmas: Mapping[str, Statement] = field(default_factory=dict)

    @property
    def goal(self) -> Term:
        return obligations.for_status(self.status, self.given, self.claim, self.witness)

    def is_wellformed(self) -> bool:
        """Only a proof may lean on hypotheses, and only a refutation has a witness."""
        statements = [Statement((), part) for part in (self.claim, self.given, *self.standing)]
        if self.status == "proved":
            fits = not self.witness
        else:
            fits = self.status in ("refuted", "undefined") and not (self.standing or self.parameters)
        return fits and all(
            t.kind(part.formula) == "formula"
            and reads_as_it_prints(part.formula)
            and reads_as_it_prints(self.claim, self.given, part.formula, bound=part.parameters)
            for part in (*statements, *self.lemmas.values())
        )

    def replay(self, root: Context | None = None) -> Theorem:
        """Raises `Rejected` unless the proof is right. `root` is the context of `standing`, if at hand."""
        known = {**self.lemmas, **obligations.trusted()}
        root = root or obligations.root_context(self.standing)
        return certify(root, Statement(self.parameters, self.goal), self.proof, known)
