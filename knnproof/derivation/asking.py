"""The question that a claim puts to the judge."""

from __future__ import annotations

from collections.abc import Iterator

from knnproof.derivation.document import Document, Entry, closure
from knnproof.derivation.linking import linked
from knnproof.kernel import terms as t
from knnproof.kernel.questions import Question, general, index_lengths, stated
from knnproof.kernel.terms import Term


def question_of(entry: Entry, document: Document, doubted: bool = False) -> Question:
    """A line's own question is `question.about(line.goal)`.

    It is `doubted` if the file says that it is false.
    """
    links = tuple(line.goal for line in entry.lines if not line.printed)
    return Question(
        entry.body,
        entry.condition,
        entry.parameters,
        entry.standing,
        tuple((hypothesis.id, hypothesis.statement) for hypothesis in entry.assumed),
        tuple(_reservations(entry, document, doubted)),
        document.meaning,
        () if links == (entry.body,) else links,
    )


def _reservations(entry: Entry, document: Document, doubted: bool) -> Iterator[Term]:
    """What a reader of the file could take to be in force, although a proof is not given it.

    A writer who expects a counterexample has no wider reading of the declarations in mind."""
    in_force = [*stated(entry.standing), *(general(hypothesis.statement) for hypothesis in entry.assumed)]
    named = closure(*(hint.entry for line in entry.lines for hint in line.hints))
    cited = [general(other.statement) for other in named if other.role == "cite"]
    doubtful = [] if doubted else list(document.reservations)
    # A witness that the file offers is about what stands above it, and may well break a later hypothesis.
    if entry.lines[0].witness is None:
        doubtful += stated(document.standing)
        doubtful += [general(hypothesis.statement) for hypothesis in document.assumed]
    ties = [] if doubted else list(_ties(entry, document, in_force))
    known = {*in_force, *cited}
    yield from (*cited, *ties)
    if doubtful := [fact for fact in doubtful if fact not in known]:
        about = t.all_of(entry.condition, *(line.goal for line in entry.lines), *ties)
        bearing = linked([*in_force, *cited, *doubtful], t.names_in(about), t.names_in)
        yield from (fact for fact in bearing if fact not in known)


def _ties(entry: Entry, document: Document, hypotheses: list[Term]) -> Iterator[Term]:
    """A parameter x hides the file's x, yet its writer may have meant what the file says of that one."""
    lengths, hiding = index_lengths(entry.standing), {}
    for parameter in entry.parameters:
        outer = document.scope.names.get(parameter.name.partition("#")[0])
        if not isinstance(parameter, Term) or not isinstance(outer, Term) or outer is parameter:
            continue
        if parameter.op not in ("var", "int") or outer.kind != "real":
            continue
        if outer in lengths:
            yield from (t.rel(1, "<=", parameter), t.rel(parameter, "<=", lengths[outer]))
        elif outer.op != "source":
            hiding[outer] = parameter
        if t.is_integer(outer) and parameter.op == "var":
            yield t.call("integer", parameter)
    yield from (t.substitute(fact, hiding) for fact in hypotheses if not fact.free.isdisjoint(hiding))
