"""The judge, on questions and certificates made by hand."""

import dataclasses
from fractions import Fraction

import pytest

from knnproof import InternalError
from knnproof.checking.verdicts import Verdict
from knnproof.derivation.parser import parse_formula as read
from knnproof.kernel import terms as t
from knnproof.kernel.axioms import Axiom
from knnproof.kernel.judge import Citation, Ruling, Theorem, judge
from knnproof.kernel.questions import Certificate, Law, Question, SmallModel, index_facts
from knnproof.kernel.rules import Proof, Rejected, Statement
from knnproof.kernel.terms import Source, Symbol, Term
from knnproof.semantics.world import World

x, y, m = t.var("x"), t.var("y"), t.var("m", integer=True)
w, i = Term("source", (), Source("w")), Term("source", (), Source("i", "integer"))
Z = Symbol("Z", sources=(w,), low=Fraction(0), high=Fraction(1))
MEAN, POSITIVE = t.call("mean", w, Z()), read("x > 0")
GLANCE = Proof("arithmetic", detail="real")
PLAIN, BY_LEMMA = Certificate("proved", GLANCE), Certificate("proved", Proof("instance", detail="lemma"))
HALF = t.num(Fraction(1, 2))
COIN = SmallModel("coin", {w: Law(t.ONE, ((t.ZERO, HALF), (t.ONE, HALF)))}, {Z: Term("draw", (t.ONE,), w)})


def status(question, certificate, **theorems):
    try:
        return judge(question, certificate, theorems, World).status
    except Rejected:
        return "rejected"


def at(**values):
    witness = {{"m": m}.get(name, t.var(name)): t.num(value) for name, value in values.items()}
    return Certificate("refuted", GLANCE, witness)


def test_nothing_else_makes_a_ruling_or_a_decided_verdict():
    true, false = Question(read("1 > 0")), Question(t.FALSE)
    ruling = judge(true, PLAIN, {})
    for kind in (Ruling, Theorem):
        with pytest.raises(Rejected):
            kind("proved", false, PLAIN, {}, frozenset(), (), object())
    with pytest.raises((ValueError, TypeError)):
        dataclasses.replace(ruling, question=false)
    for arguments in [("proved", t.FALSE), (false, ruling), (false, PLAIN)]:
        with pytest.raises(InternalError):
            Verdict(*arguments)


def test_a_claim_that_is_used_is_a_theorem_or_a_citation():
    question, statement = Question(POSITIVE), Statement((), POSITIVE)
    assert status(question, BY_LEMMA) == status(question, BY_LEMMA, lemma=statement) == "rejected"
    assert status(question, BY_LEMMA, lemma=judge(question, at(x=0), {})) == "rejected"
    cited = judge(question, BY_LEMMA, {"lemma": Citation(statement)})
    assert cited.status == status(question, BY_LEMMA, lemma=cited) == "cited"


def test_a_theorem_counts_only_under_its_own_hypotheses():
    facts, named = Question(POSITIVE, facts=(POSITIVE,)), (("lemma", Statement((), POSITIVE)),)
    for premise in (judge(facts, PLAIN, {}), Axiom(Statement((), POSITIVE), (POSITIVE,))):
        assert status(facts, BY_LEMMA, lemma=premise) == "proved"
        assert status(Question(POSITIVE), BY_LEMMA, lemma=premise) == "rejected"
    theorem = judge(Question(POSITIVE, hypotheses=named), BY_LEMMA, {})
    assert status(Question(POSITIVE, hypotheses=named), BY_LEMMA, lemma=theorem) == "proved"
    assert (
        status(Question(POSITIVE, hypotheses=(("lemma", Statement((), t.TRUE)),)), BY_LEMMA, lemma=theorem)
        == "rejected"
    )


def test_a_proof_may_not_use_a_reservation():
    assert status(Question(POSITIVE, reservations=(POSITIVE,)), PLAIN) == "rejected"


def test_the_length_of_an_index_is_no_parameter():
    fact = t.rel(Term("size", (), i), "==", 3)
    assert status(Question(fact, facts=(fact,)), PLAIN) == "proved"
    assert status(Question(fact, parameters=(i,), facts=(fact,)), PLAIN) == "rejected"


@pytest.mark.parametrize(
    ("claim", "links", "expected"),
    [
        ("1 < 3", ["1 <= 2", "2 < 3"], "proved"),
        ("1 <= 3", ["1 <= 2", "2 <= 3"], "proved"),
        ("1 == 3", ["1 <= 2", "2 <= 3"], "rejected"),
        ("1 < 1", ["1 <= 1", "1 == 1"], "rejected"),
        ("3 <= 2", ["3 <= 4", "1 <= 2"], "rejected"),
        ("2 <= 1", ["2 <= 3", "3 >= 1"], "rejected"),
        ("1 != 1", ["1 != 2", "2 != 1"], "rejected"),
        ("1 == 2", ["1 <= 2"], "rejected"),
    ],
)
def test_the_links_must_give_the_ends(claim, links, expected):
    question = Question(read(claim), links=tuple(map(read, links)))
    theorems = {link: judge(question.about(read(link)), PLAIN, {}) for link in links}
    assert status(question, Certificate("proved", links=tuple(links)), **theorems) == expected


def test_each_link_must_be_proved_in_the_setting_of_its_chain():
    question = Question(read("0 <= x + 1"), links=(read("0 <= x"), read("x <= x + 1")))
    second, chain = (
        judge(question.about(question.links[1]), PLAIN, {}),
        Certificate("proved", links=("a", "b")),
    )
    elsewhere = judge(Question(question.links[0], facts=(POSITIVE,)), PLAIN, {})
    for first in (second, elsewhere, Citation(Statement((), question.links[0]))):
        assert status(question, chain, a=first, b=second) == "rejected"
    assert status(question, dataclasses.replace(chain, links=("b",)), b=second) == "rejected"


@pytest.mark.parametrize(
    "setting",
    [
        {"facts": (read("y > 0"),)},
        {"hypotheses": (("h", Statement((), read("y > 0"))),)},
        {"reservations": (read("y > 0"),)},
        {"condition": read("y > 0")},
    ],
)
def test_a_witness_meets_every_hypothesis(setting):
    question = Question(POSITIVE, **setting)
    assert [status(question, c) for c in (at(x=0, y=1), at(x=0, y=0), at(x=0))] == [
        "refuted",
        "rejected",
        "rejected",
    ]


def test_numbers_are_excused_only_from_hypotheses_that_they_do_not_bear_on():
    about_z, about_i = t.rel(MEAN, "==", y), t.rel(t.call("mean", i, i), "<=", 1)
    assert judge(Question(POSITIVE, facts=(about_z,)), at(x=0), {}).apart == (about_z,)
    assert status(Question(read("y < 2"), facts=(about_z,)), at(y=2)) == "rejected"
    assert status(Question(t.rel(m, "==", 1), facts=(*index_facts(i, m), about_i)), at(m=2)) == "rejected"


def test_a_model_meets_every_hypothesis_and_declaration():
    claim, in_coin = t.rel(MEAN, "==", 1), Certificate("refuted", GLANCE, model=COIN)
    assert status(Question(claim), in_coin) == "refuted"
    assert status(Question(claim, facts=(t.rel(Z(), "==", 1),)), in_coin) == "rejected"
    assert status(Question(claim, condition=t.rel(MEAN, ">", HALF)), in_coin) == "rejected"
    assert status(Question(claim, meaning=SmallModel(values={Z: t.ONE})), in_coin) == "rejected"
    out_of_range = dataclasses.replace(COIN, values={Z: t.num(2)})
    assert (
        status(Question(t.rel(MEAN, "<=", 1)), dataclasses.replace(in_coin, model=out_of_range)) == "rejected"
    )


def test_a_source_draws_only_what_its_law_allows():
    def drawn(value):
        return Certificate("refuted", GLANCE, model=COIN, draws={w: (Fraction(value),)})

    assert status(Question(t.rel(Z(), "<", 1)), drawn(1)) == "refuted"
    assert status(Question(t.rel(Z(), "<=", 1)), drawn(2)) == "rejected"


def test_a_model_cannot_fix_an_index():
    question = Question(t.rel(i, "<=", m), facts=tuple(index_facts(i, m)))
    beyond = SmallModel("beyond", values={m: t.ONE, i: t.num(2)})
    assert status(question, Certificate("refuted", GLANCE, model=beyond)) == "rejected"
