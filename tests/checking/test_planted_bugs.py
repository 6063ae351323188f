"""A bug in the search, the chain reader or a cache may cost a verdict. It must never make one wrong."""

import warnings
from dataclasses import replace
from itertools import chain

import pytest

import knnproof
from knnproof.checking import assignments, cache, jobs, trial
from knnproof.checking.assignments import Attempt
from knnproof.checking.documents import check_claims, check_documents
from knnproof.derivation import asking, entries
from knnproof.derivation.loading import Loader
from knnproof.errors import SearchFault
from knnproof.kernel import polynomials as po
from knnproof.kernel import terms as t
from knnproof.kernel.questions import Certificate
from knnproof.kernel.rules import Proof, Statement
from knnproof.search import attempts
from knnproof.search.engine import goals, shapes, smt
from knnproof.search.hunt import numbers, worlds

#: The name of each claim says whether it is true.
PROOF = """```chain
real x > 1, y > x, z
integer m >= 1
index i in 1..m as avg
source w
real Z on i, w in [0, 1]
assume E(Z) == 1/2
assume small: y < 10
claim true_linked: y > 1
claim true_named: x < 10  by small
claim true_chain: x
  <= x + 1
   < y + 1
claim true_mean: E(avg(Z)) <= 1/2
claim false_square: z^2 > 0
claim false_by_false: z^2 + z^4 > 0  by false_square
claim false_order: y < x
claim false_chain: x
  <= x + 1
  <= 2
claim false_mean: E(Z^2) == E(Z)^2
```"""
GLANCE = Proof("arithmetic", detail="real")


@pytest.fixture
def document(tmp_path, monkeypatch):
    monkeypatch.setattr(attempts, "LINE_WORK", 20_000)
    monkeypatch.setattr(attempts, "LINE_TURNS", 1)
    return lambda text=PROOF: Loader().load(tmp_path / "proof.md", text)


def statuses(claims):
    """By name, once they are seen to be right."""
    found = {claim.name: claim.status for claim in claims}
    for name, status in found.items():
        assert status in ("proved" if name.startswith("true") else "refuted", "undecided"), name
    return found


def test_without_a_bug_each_claim_is_decided_unless_a_link_or_a_lemma_is_false(document):
    found = statuses(check_documents([document()]).results[0].claims)
    assert {name for name in found if found[name] == "undecided"} == {"false_chain", "false_by_false"}


def _always_at(witness):
    def certificates(searcher, turns):
        values = {v: t.num(witness) for fact in searcher.question.demands for v in shapes.variables(fact)}
        yield Certificate(
            "refuted", GLANCE, values | dict.fromkeys(shapes.variables(searcher.question.claim), t.ZERO)
        )

    return certificates


def _from_a_false_root(workspace, facts):
    return attempts.Context.standing(*facts, t.FALSE)


def _with_a_false_lemma(hint, lemma=assignments._lemma):
    return replace(lemma(hint), statement=Statement((), t.FALSE))


def _spoiling_contexts(goal):
    """It tells its context that the goal is settled, and tries to change a polynomial that the kernel
    keeps."""
    goal.context.facts[goal.formula] = frozenset()
    for relation in shapes.relations(goal.formula):
        with pytest.raises(TypeError):
            po.of_term(po.to_term(goal.normal(relation.args[0] + t.var("other"))))[()] = po.ONE[()]
    return GLANCE


def _dropping_hypotheses(batch, search=jobs.search_lines):
    bare = [replace(a.task.question, facts=(), hypotheses=()) for a in batch]
    return search([replace(a, task=replace(a.task, question=q)) for a, q in zip(batch, bare, strict=True)])


SEARCH = {
    "linked finds nothing": (numbers, "linked", lambda facts, start: []),
    "linked goes one step": (
        numbers,
        "linked",
        lambda facts, start: [f for f in facts if f.free <= set(start)],
    ),
    "no model is ever needed": (numbers.Candidates, "need_no_model", True),
    "every model meets everything": (worlds.TriedWorld, "meets", lambda world, formula: True),
    "z3 always agrees": (smt, "follows", lambda *_: True),
    "everything is plain": (attempts.Searcher, "_found", lambda *_: GLANCE),
    "a witness out of nowhere": (attempts.Searcher, "certificates", _always_at(0)),
    "another witness out of nowhere": (attempts.Searcher, "certificates", _always_at(2)),
    "a contradictory root": (attempts.Workspace, "root", _from_a_false_root),
    "a lemma misquoted": (assignments, "_lemma", _with_a_false_lemma),
    "a tactic that writes to the kernel's tables": (attempts, "solve", _spoiling_contexts),
    "the hypotheses get lost": (jobs, "search_lines", _dropping_hypotheses),
    "the answers get swapped": (trial, "_nth", lambda answers, number: answers()[-1 - number]),
    "the answers get shifted": (trial, "_nth", lambda answers, number: answers()[number - 1]),
    "a false lemma is overlooked": (trial.Trial, "_lacking", lambda *_: []),
    "a tactic raises": (goals.Goal, "by", lambda *_, **__: 1 / 0),
}


@pytest.mark.parametrize("bug", SEARCH)
def test_a_bug_in_the_search(document, monkeypatch, bug):
    monkeypatch.setattr(*SEARCH[bug])
    # With such bugs the hypotheses may seem to contradict each other, which would end the run before any
    # verdict.
    monkeypatch.setattr(jobs, "_surveyed", lambda file: "")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", SearchFault)
        assert len(statuses(check_documents([document()]).results[0].claims)) == 9


def _ends(so_far, line):
    return so_far.args[0] if so_far.kind == "formula" else so_far, line.goal.args[1]


def _link_from(side, link=entries.EntryReader._link):
    def read(reader, parser, sides, entry):
        return link(reader, parser, [(side(sides), "")], entry)

    return read


CHAIN_READER = {
    "every chain is an equation": (entries, "_composed", lambda *args: t.call("==", *_ends(*args))),
    "every chain is strict": (entries, "_composed", lambda *args: t.call("<", *_ends(*args))),
    "every chain falls": (entries, "_composed", lambda *args: t.call(">=", *_ends(*args))),
    "the ends are swapped": (entries, "_composed", lambda *args: t.call("<=", *_ends(*args)[::-1])),
    "the last link is lost": (asking, "tuple", lambda items: (found := (*items,))[:-1] or found),
    "each link starts at the top": (entries.EntryReader, "_link", _link_from(lambda sides: sides[0][0])),
}


@pytest.mark.parametrize("bug", CHAIN_READER)
def test_a_bug_in_the_chain_reader(document, monkeypatch, bug):
    """Each chain is between numbers, so what is reported of its ends can be looked up."""
    monkeypatch.setattr(*CHAIN_READER[bug], raising=False)
    chains = "claim a: 1\n <= 2\nclaim b: 1\n <= 1\n = 1\nclaim c: 1\n < 3\n <= 2\nclaim d: 2\n <= 3\n <= 1"
    try:
        claims = check_documents([document(f"```chain\n{chains}\n```")]).results[0].claims
    except knnproof.InputError as error:
        assert "cannot go on" in error.cause
        return
    assert "undecided" in [claim.status for claim in claims]
    for claim in (claim for claim in claims if claim.status != "undecided"):
        left, relation, right = claim.statement.split()
        holds = (int(left) > int(right)) - (int(left) < int(right)) in t.RELATIONS[relation]
        assert claim.status == ("proved" if holds else "refuted")


@pytest.mark.parametrize("shift", [1, 2, 5])
def test_a_cache_that_mixes_up_its_entries_costs_only_time(document, shift):
    [honest] = check_documents([document()])
    keys, found = zip(*honest.found, strict=True)
    mixed = cache.Cache(zip(keys, chain(found[shift:], found[:shift]), strict=True))
    assert statuses(check_documents([document()], mixed).results[0].claims) == statuses(honest.claims)


def test_a_cache_that_vouches_for_everything_costs_only_time(document, monkeypatch):
    honest = statuses(check_documents([document()]).results[0].claims)
    monkeypatch.setattr(cache.Cache, "get", lambda *_: Attempt(Certificate("proved", GLANCE)))
    assert statuses(check_documents([document()]).results[0].claims) == honest


@pytest.fixture
def on_disk(document, tmp_path, monkeypatch):
    """Checks the one claim of a file as a new process would, and says whether that took a search."""
    searches, search = [], jobs.search_lines
    monkeypatch.setattr(cache, "FOLDER", tmp_path / "cache")
    monkeypatch.setattr(jobs, "search_lines", lambda batch: searches.append(batch) or search(batch))

    def check(claim):
        searches.clear()
        read, known = document(f"```chain\nreal x\nclaim c: {claim}\n```"), cache.DiskCache()
        [checked] = check_claims([(read, read.entries[0])], known)
        known.save()
        return checked.status, bool(searches)

    return check


def test_a_stored_certificate_saves_the_search_and_not_the_judgement(on_disk):
    assert [on_disk("x^2 >= 0"), on_disk("x^2 >= 0")] == [("proved", True), ("proved", False)]
    assert [on_disk("x^2 > 0"), on_disk("x^2 > 0")] == [("refuted", True), ("refuted", False)]


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"\xff", b'{"format": 2, "certificates": [0], "nodes": [["tuple"]]}']
)
def test_a_damaged_cache_costs_only_time(on_disk, content):
    on_disk("x^2 >= 0")
    [file] = cache.FOLDER.iterdir()
    file.write_bytes(content)
    assert on_disk("x^2 >= 0") == ("proved", True)


def test_a_folder_that_cannot_be_written_costs_only_time(on_disk):
    cache.FOLDER.write_text("a file in its place")
    assert [on_disk("x^2 >= 0"), on_disk("x^2 >= 0")] == [("proved", True)] * 2
