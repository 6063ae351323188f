"""A certificate that was damaged, or made by hand, is rejected or still shows only what is so."""

import json
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

import knnproof
from knnproof.checking.certificate_files import replay, save
from knnproof.checking.certificates import Certificate
from knnproof.checking.decision import Question
from knnproof.derivation.parser import parse_formula
from knnproof.errors import InputError
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.rules import Proof, Rejected, Statement
from knnproof.kernel.terms import Source, Symbol, Term
from knnproof.report.wording import outcome
from tests.calculus_oracle import Calculus
from tests.mutation import mutants
from tests.oracle import Oracle
from tests.random_terms import grid, seeded, x

HONEST = [
    ("log(1 + x) <= x", "x > -1"),
    ("sqrt(x*y) <= (x + y)/2", "x >= 0, y >= 0"),
    ("exp(-x) <= 1 - x + x^2/2", "x >= 0"),
    ("sum(j, j, 1, n) == n*(n + 1)/2", "n >= 0"),
    ("2^n >= n + 1", "n >= 0"),
    ("x*exp(-x) < 2/5", "x > 0"),
    ("integral(2*s, s, 0, x) == x^2", "x >= 0"),
    ("abs(sin(x)) <= 1 + floor(x^2)", "x <= 3"),
    ("x^2 >= x", "x > 0"),
    ("log(x - 1) <= x", "x > 0"),
]
WORDS = [
    "<",
    "<=",
    ">",
    ">=",
    "==",
    "!=",
    "add",
    "mul",
    "div",
    "pow",
    "exp",
    "log",
    "abs",
    "and",
    "or",
    "var",
]
WORDS += [
    "int",
    "0",
    "1",
    "2",
    "-1",
    "x",
    "y",
    "opaque",
    "proved",
    "refuted",
    "undefined",
    "cases",
    "have",
    "oo",
]


@cache
def honest():
    return [knnproof.prove(claim, given, "n", timeout=60).certificate for claim, given in HONEST]


def replayed(certificate, folder):
    save([certificate], folder / "certificate.json")
    [verdict] = replay(folder / "certificate.json")
    return verdict


def assert_right(certificate):
    """What an accepted certificate says, held against mpmath."""
    claim, condition = certificate.claim, t.all_of(certificate.given, *certificate.standing)
    has_integral = any(sub.op == "integral" for sub in t.subterms(claim))
    oracle = Calculus() if has_integral else Oracle()
    if certificate.status == "proved":
        points = grid(claim, condition)
        for point in random.Random(0).sample(points, min(len(points), 6 if has_integral else 60)):
            if oracle.outcome(condition, point) == "true":
                assert oracle.outcome(claim, point) in ("true", "unsure"), (claim, condition, point)
    else:
        point = {variable: value.value for variable, value in certificate.witness.items()}
        wanted = "false" if certificate.status == "refuted" else "undefined"
        assert oracle.outcome(condition, point) in ("true", "unsure"), (condition, point)
        assert oracle.outcome(claim, point) in (wanted, "unsure"), (claim, point)


def test_honest_certificates_replay(tmp_path):
    statuses = [replayed(certificate, tmp_path).status for certificate in honest()]
    assert statuses == ["proved"] * 8 + ["refuted", "undefined"]
    assert replayed(knnproof.prove("opaque^2 >= 0", timeout=60).certificate, tmp_path).status == "proved"


def test_a_proof_does_not_carry_over_to_a_false_neighbour():
    counts = Counter()
    for certificate in honest():
        others = [replace(certificate, claim=m.formula) for m in mutants(certificate.claim)]
        others += [replace(certificate, given=m.formula) for m in mutants(certificate.given)]
        others += [replace(certificate, given=t.TRUE)]
        others += [replace(certificate, status=s) for s in ("proved", "refuted", "undefined")]
        for other in others:
            try:
                other.replay()
            except Rejected:
                counts["rejected"] += 1
            else:
                counts["right"] += 1
                assert_right(other)
    print(f"\nchanged claims: {dict(counts)}")
    assert counts["rejected"] > counts["right"] >= len(HONEST)


def damaged(content, chance):
    """The file with a few entries changed. Nodes are shared, so a term changes wherever it is used."""
    nodes = content["nodes"]
    for _ in range(chance.choice((1, 1, 2, 3))):
        position = chance.randrange(min(len(nodes), chance.choice((25, len(nodes)))))
        node = nodes[position]
        if len(node) > 1:
            field = chance.randrange(1, len(node))
            if isinstance(node[field], int):
                alike = [n for n in range(position) if nodes[n][0] == nodes[node[field]][0]]
                node[field] = chance.choice(alike or [0])
            else:
                node[field] = chance.choice(["0", "1", "2", "3", "-1"] if node[0] == "Fraction" else WORDS)
    return content


@pytest.mark.parametrize("examples", [100, pytest.param(4_000, marks=pytest.mark.slow)])
def test_a_damaged_file_is_rejected_or_right(tmp_path, examples):
    path, texts, counts = tmp_path / "certificate.json", [], Counter()
    for certificate in honest():
        save([certificate], path)
        texts.append(path.read_text(encoding="utf-8"))

    @seeded(examples)
    @given(st.sampled_from(range(len(texts))), st.integers(0, 2**32))
    def each(which, seed):
        path.write_text(json.dumps(damaged(json.loads(texts[which]), random.Random(seed))), encoding="utf-8")
        try:
            with limited(300_000):
                [verdict] = replay(path)
                counts["rejected" if verdict.certificate is None else "right"] += 1
                if verdict.certificate is not None:
                    assert_right(verdict.certificate)
        except InputError:
            counts["unreadable"] += 1

    each()
    print(f"\ndamaged files: {dict(counts)}")
    assert counts.keys() == {"rejected", "right", "unreadable"}


def arithmetic(*facts):
    return Proof("arithmetic", facts, (), "integer")


def _from_an_empty_range():
    half = Symbol("h", gives="integer", low=Fraction(1, 2), high=Fraction(1, 2))()
    case = t.rel(half * half, ">=", x)
    proof = Proof("cases", (case,), (arithmetic(case), arithmetic(t.negation(case))))
    return Certificate("proved", parse_formula("1 <= 0"), t.TRUE, proof)


_ENDLESS = t.call("integral", x, t.ONE, t.ZERO, Term("oo", (), "opaque"))
_SINE = Symbol("sin", ("real",), low=Fraction(2), high=Fraction(3))
_PI, _WHOLE_X = t.var("pi"), t.var("x", integer=True)
FORGED = {
    "an integer between two integers": _from_an_empty_range(),
    "a finite infinity": Certificate("proved", t.call("finite", _ENDLESS), t.TRUE, Proof("bounded")),
    "a second truth": Certificate("refuted", Term("true", (), "opaque"), t.TRUE, arithmetic()),
    "a variable named pi": Certificate("refuted", t.rel(_PI, ">", 3), t.TRUE, arithmetic(), {_PI: t.ZERO}),
    "a symbol named sin": Certificate("proved", t.rel(_SINE(x), ">=", 2), t.TRUE, arithmetic()),
    "two variables named x": Certificate(
        "refuted", t.rel(x, "==", _WHOLE_X), t.TRUE, arithmetic(), {x: t.ZERO, _WHOLE_X: t.ONE}
    ),
    "a refutation under hypotheses": Certificate(
        "refuted", parse_formula("1 > 0"), t.TRUE, arithmetic(t.FALSE), standing=(t.FALSE,)
    ),
}


@pytest.mark.parametrize("case", FORGED)
def test_a_forged_file_is_refused(tmp_path, case):
    with pytest.raises(InputError, match="damaged"):
        replayed(FORGED[case], tmp_path)


def test_infinity_is_no_witness():
    claim = parse_formula("forall(T: integral(exp(-s), s, 0, T) < 1)")
    assert Question(claim).refuted_at({t.var("T"): t.INFINITY}, 400_000).status == "undecided"


def test_a_lemma_is_shown_in_the_generality_in_which_it_was_used(tmp_path):
    absurd = parse_formula("-1 > 0")
    proof = Proof("have", (absurd,), (Proof("instance", (t.num(-1),), (), "lemma"), arithmetic(absurd)))
    lemmas = {"lemma": Statement((x,), parse_formula("x > 0"))}
    certificate = Certificate("proved", parse_formula("x > 1"), t.TRUE, proof, lemmas=lemmas)
    assert "forall(x: x > 0)" in outcome(replayed(certificate, tmp_path))


def test_a_standing_fact_is_shown_to_hold_at_all_draws(tmp_path):
    w = Term("source", (), Source("w"))
    fact = t.rel(Symbol("Z", sources=(w,))(), ">", 0)
    proof = Proof("fix", (), (arithmetic(),))
    certificate = Certificate("proved", t.forall(w, fact), t.TRUE, proof, standing=(fact,))
    assert replayed(certificate, tmp_path).conditions == ["forall(w: Z > 0)"]


@pytest.mark.parametrize("place", ["given", "standing"])
def test_a_declared_range_is_shown(tmp_path, place):
    fact = t.rel(x, "==", Symbol("g", low=Fraction(0), high=Fraction(1))())
    certificate = Certificate("proved", parse_formula("x <= 1"), t.TRUE, arithmetic(fact), standing=(fact,))
    if place == "given":
        proof = Proof("assume", (), (arithmetic(fact),))
        certificate = replace(certificate, given=fact, standing=(), proof=proof)
    assert "g <= 1" in replayed(certificate, tmp_path).conditions
