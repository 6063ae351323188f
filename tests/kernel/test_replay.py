"""A certificate that was damaged, or made by hand, is rejected or still shows only what is so."""

import json
import random
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import knnproof
from knnproof import replay
from knnproof.checking.certificate_files import SavedCase, save
from knnproof.derivation.parser import parse_formula
from knnproof.derivation.shelves import axioms
from knnproof.errors import InputError
from knnproof.kernel import terms as t
from knnproof.kernel.budget import limited
from knnproof.kernel.judge import judge
from knnproof.kernel.questions import Certificate, Question, general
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
    return [knnproof.prove(claim, given, "n", timeout=60).ruling for claim, given in HONEST]


def replayed(case, folder):
    save([case], folder / "certificate.json")
    [verdict] = replay(folder / "certificate.json")
    return verdict


def assert_right(ruling):
    """What an accepted certificate says, held against mpmath."""
    question, certificate = ruling.question, ruling.certificate
    used = [general(ground.statement) for ground in ruling.grounds if ground.kind != "trusted"]
    claim, condition = question.claim, t.all_of(question.condition, *question.facts, *used)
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
    statuses = [replayed(ruling, tmp_path).status for ruling in honest()]
    assert statuses == ["proved"] * 8 + ["refuted", "undefined"]
    assert replayed(knnproof.prove("opaque^2 >= 0", timeout=60).ruling, tmp_path).status == "proved"


def test_a_proof_does_not_carry_over_to_a_false_neighbour():
    counts = Counter()
    for ruling in honest():
        question, certificate = ruling.question, ruling.certificate
        others = [replace(question, claim=m.formula) for m in mutants(question.claim)]
        others += [replace(question, condition=m.formula) for m in mutants(question.condition)]
        cases = [(other, certificate) for other in (*others, replace(question, condition=t.TRUE))]
        cases += [(question, replace(certificate, status=s)) for s in ("proved", "refuted", "undefined")]
        for case in cases:
            try:
                assert_right(judge(*case, axioms()))
            except Rejected:
                counts["rejected"] += 1
            else:
                counts["right"] += 1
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
    for ruling in honest():
        save([ruling], path)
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
                    assert_right(verdict.ruling)
        except InputError:
            counts["unreadable"] += 1

    each()
    print(f"\ndamaged files: {dict(counts)}")
    assert counts.keys() == {"rejected", "right", "unreadable"}


def arithmetic(*facts):
    return Proof("arithmetic", facts, (), "integer")


def case(status, claim, proof=None, witness=None, **setting):
    return SavedCase(Question(claim, **setting), Certificate(status, proof or arithmetic(), witness or {}))


_SINE = Symbol("sin", ("real",), low=Fraction(2), high=Fraction(3))
_WHOLE_X = t.var("x", integer=True)
FORGED = {
    "a symbol named sin": case("proved", t.rel(_SINE(x), ">=", 2)),
    "a variable named like a number": case(
        "refuted", t.rel(t.var("4"), ">", 3), witness={t.var("4"): t.ZERO}
    ),
    "two variables named x": case("refuted", t.rel(x, "==", _WHOLE_X), witness={x: t.ZERO, _WHOLE_X: t.ONE}),
    "a number for a claim": case("proved", x),
    "a word for a hypothesis": case("proved", t.TRUE, facts=("x > 0",)),
}


@pytest.mark.parametrize("name", FORGED)
def test_a_forged_file_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="damaged"):
        replayed(FORGED[name], tmp_path)


@pytest.mark.parametrize(("op", "value"), [("oo", "opaque"), ("true", "opaque"), ("log", None), ("num", "3")])
def test_a_file_with_an_ill_formed_term_is_refused(tmp_path, op, value):
    save(honest()[:1], tmp_path / "saved.json")
    content = json.loads((tmp_path / "saved.json").read_text())
    content["nodes"].append(["Term", op, content["nodes"].index(["tuple"]), value])
    (tmp_path / "saved.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match="damaged"):
        replay(tmp_path / "saved.json")


def test_a_variable_named_pi_does_not_show_as_the_constant(tmp_path):
    pi = t.var("pi")
    assert (
        str(replayed(case("refuted", t.rel(pi, ">", 3), witness={pi: t.ZERO}), tmp_path).claim) == "pi' > 3"
    )


def test_false_hypotheses_do_not_refute(tmp_path):
    forged = case("refuted", parse_formula("1 > 0"), arithmetic(t.FALSE), facts=(t.FALSE,))
    assert replayed(forged, tmp_path).status == "undecided"


def test_a_lemma_is_shown_in_the_generality_in_which_it_was_used(tmp_path):
    absurd = parse_formula("-1 > 0")
    proof = Proof("have", (absurd,), (Proof("instance", (t.num(-1),), (), "lemma"), arithmetic(absurd)))
    lemma = Statement((x,), parse_formula("x > 0"))
    assumed = case("proved", parse_formula("x > 1"), proof, hypotheses=(("lemma", lemma),))
    cited = replace(case("proved", parse_formula("x > 1"), proof), premises={"lemma": lemma})
    assert outcome(replayed(assumed, tmp_path)) == "proved: x > 1\n  given forall(x: x > 0)"
    assert outcome(replayed(cited, tmp_path)) == "cited: x > 1\n  given forall(x: x > 0)"


def test_a_standing_fact_is_shown_to_hold_at_all_draws(tmp_path):
    w = Term("source", (), Source("w"))
    fact = t.rel(Symbol("Z", sources=(w,))(), ">", 0)
    saved = case("proved", t.forall(w, fact), Proof("fix", (), (arithmetic(),)), facts=(fact,))
    assert replayed(saved, tmp_path).conditions == ["forall(w: Z > 0)"]


@pytest.mark.parametrize("place", ["condition", "facts"])
def test_a_declared_range_is_shown(tmp_path, place):
    fact = t.rel(x, "==", Symbol("g", low=Fraction(0), high=Fraction(1))())
    saved = case("proved", parse_formula("x <= 1"), arithmetic(fact), facts=(fact,))
    if place == "condition":
        saved = case(
            "proved", parse_formula("x <= 1"), Proof("assume", (), (arithmetic(fact),)), condition=fact
        )
    assert "g <= 1" in replayed(saved, tmp_path).conditions


def test_a_claim_that_is_used_is_saved_and_judged_too(tmp_path):
    (tmp_path / "proof.md").write_text("```chain\nreal x\nclaim a: x^2 >= 0\nclaim b: x^2 + 1 > 0 by a\n```")
    first, second = (step.verdict.ruling for step in knnproof.check(tmp_path / "proof.md").results[0].steps)
    proof = Proof(
        "have", (first.question.claim,), (Proof("instance", detail="proof:a"), second.certificate.proof)
    )
    honest_case = SavedCase(second.question, Certificate("proved", proof), {"proof:a": first})
    assert outcome(replayed(honest_case, tmp_path)) == "proved: x^2 + 1 > 0"
    unproved = replace(honest_case, premises={"proof:a": SavedCase(first.question, Certificate("proved"))})
    assert replayed(unproved, tmp_path).status == "undecided"


SAVED = Path(__file__).parent / "saved"


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_certificates_of_earlier_releases_replay(release):
    """Each release saved these from `proof.md` in that folder, and from three single claims."""
    found = {path.stem: replay(path) for path in (SAVED / release).glob("*.json")}
    statuses = [step.status for step in knnproof.check(SAVED / "proof.md").results[0].steps]
    assert [verdict.status for verdict in found["proof"]] == statuses
    assert {"proved", "refuted"} == set(statuses)
    assert [outcome(*found[status]) for status in ("proved", "refuted", "undefined")] == [
        "proved: log(1 + x) <= x\n  given x > -1",
        "refuted: n^2 <= 2^n\n  given n >= 1\n  for integer n\n  it fails at n = 3",
        "undefined: log(x) <= x\n  a side has no value at x = -1",
    ]


def test_a_parameter_that_hides_a_variable_replays(tmp_path, checked):
    [step] = checked("real t > 0\nclaim square(t): t^2 >= 0").steps
    assert outcome(replayed(step.verdict.ruling, tmp_path)) == "proved: t^2 >= 0\n  given t' > 0"


def test_a_file_with_no_certificate_says_so(tmp_path):
    save([], tmp_path / "none.json")
    with pytest.raises(InputError, match="holds no certificate"):
        replay(tmp_path / "none.json")
