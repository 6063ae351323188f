"""The shipped derivations come out as the docs say."""

import json
import re
import subprocess
import sys
from collections import Counter

import pytest

import knnproof
from knnproof.checking.certificate_files import save
from knnproof.derivation.loading import SHIPPED

NUMBERED = ["lemma-2", "lemma-3", "theorem-1", "proposition-4", "theorem-5", "theorem-6"]
PROVED = [
    *(f"knn-rates/{name}" for name in NUMBERED),
    *(f"knn-rates/{name}-sharp" for name in ("theorem-1", "proposition-4", "theorem-6")),
    "knn-rates/theorem-1-numerical",
    "knn-rates/local-lipschitz-density-floor",
    "knn-rates/theorem-5-forces-bounded",
    "knn-rates/theorem-6-local",
    "knn-rates/lipschitz-on-support",
    "mimicking/grid-invariance",
    "mimicking/cover-hart",
    "probability/inequalities",
]
REFUTED = [
    "knn-rates/lipschitz-gives-margin",
    "knn-rates/lipschitz-caps-alpha",
    "knn-rates/strong-density-gives-both",
    "knn-rates/gaussian-is-covered",
    "mimicking/bayes-error-formula",
    "mimicking/update-count",
    "mimicking/bisector-sketch",
    "mimicking/grid-is-necessary",
]


@pytest.fixture(scope="module")
def page_file(tmp_path_factory):
    return tmp_path_factory.mktemp("audit") / "audit.html"


@pytest.fixture(scope="module")
def report(page_file):
    command = [sys.executable, "-m", "knnproof", "audit", "--json", "--html", page_file]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["format"] == 1
    return report


@pytest.fixture(scope="module")
def results(report):
    return {result["id"]: result for result in report["results"]}


@pytest.fixture(scope="module")
def page(report, page_file):
    return page_file.read_text("utf-8")


@pytest.fixture(scope="module")
def findings(page):
    return dict(re.findall(r'<section class="finding" id="(.*?)">(.*?)</section>', page, re.DOTALL))


def text_of(markup):
    return " ".join(re.sub(r"<[^>]*>", "", markup).split())


def test_statuses(results):
    assert {id: results[id]["status"] for id in PROVED} == dict.fromkeys(PROVED, "proved")
    assert {id: results[id]["status"] for id in REFUTED} == dict.fromkeys(REFUTED, "refuted")


def test_the_printed_lines_fail_in_models_by_the_known_amounts(results):
    printed = {
        step["model"]: step for result in results.values() for step in result["steps"] if step["printed"]
    }
    assert {step["status"] for step in printed.values()} == {"refuted"}
    assert printed["half_silent"]["sides"] == pytest.approx([0.15803, 0.34197], abs=1e-5)
    assert printed["flat"]["sides"] == pytest.approx([0.03935, 0.00400], abs=1e-5)
    assert printed["ramp"]["slack"] == pytest.approx(-1 / 27)


def test_results_say_what_they_rest_on(results):
    def grounds(name):
        return set(results[f"knn-rates/{name}"]["rests_on"])

    assert {"hypothesis: margin", "trusted: product_rule", "trusted: parts"} <= grounds("lemma-2")
    assert "hypothesis: lipschitz" not in grounds("lemma-2") | grounds("theorem-5")
    assert "hypothesis: margin" not in grounds("proposition-4") | grounds("theorem-6")
    for name in ("theorem-1", "proposition-4", "theorem-6"):
        hypotheses = [{g for g in grounds(n) if g.startswith("hypothesis")} for n in (name, f"{name}-sharp")]
        assert hypotheses[1] <= hypotheses[0]


def test_each_numbered_result_has_a_model_and_each_step_its_evidence(results):
    for result in (results[f"knn-rates/{name}"] for name in NUMBERED):
        assert result["model"]
        for step in result["steps"]:
            assert step["sympy"], step["text"]
            assert step["slack"] is not None, step["text"]
            assert step["status"] != "proved" or step["slack"] >= -1e-12


def test_sympy_confirms_the_numbered_results_and_the_inequalities_that_they_use(results):
    for name in NUMBERED:
        steps = results[f"knn-rates/{name}"]["steps"]
        assert {step["symbolic"] for step in steps if step["status"] == "proved"} == {"agrees"}, name
    steps = results["probability/inequalities"]["steps"]
    assert {step["claim"] for step in steps} >= {"hoeffding", "hoeffding_lemma", "chernoff", "bernstein"}
    assert {step["symbolic"] for step in steps} == {"agrees"}


def test_each_check_confirms_nineteen_steps_in_twenty(results):
    steps = [step for result in results.values() for step in result["steps"]]
    assert sum(step["symbolic"] == "agrees" for step in steps) >= 0.95 * len(steps)
    assert sum(step["evaluations"] > 0 for step in steps) >= 0.95 * len(steps)
    assert max(step["slack"] or 0 for step in steps) < 1_000


def test_slips_pass_to_the_results_that_rest_on_them(results):
    assert [len(results[f"knn-rates/{name}"]["slips"]) for name in NUMBERED[:3]] == [2, 1, 3]
    assert not results["knn-rates/theorem-6"]["slips"]


def test_the_findings_by_kind_and_the_theorems_that_each_slip_bears_on(report):
    counts = Counter((finding["result"].partition("/")[0], finding["kind"]) for finding in report["findings"])
    assert [counts["knn-rates", kind] for kind in ("slip", "false", "limit")] == [4, 3, 3]
    assert [counts["mimicking", kind] for kind in ("slip", "false", "limit")] == [1, 3, 3]
    assert counts.total() == 17
    assert all(finding["statement"] and finding["note"] for finding in report["findings"])
    slips = [
        (slip["place"], [id.partition("/")[2] for id in slip["bears_on"]])
        for slip in report["findings"]
        if slip["kind"] == "slip"
    ]
    assert slips == [
        ("proof of Lemma 2, last display, line 2", ["theorem-1", "lemma-2", "theorem-5"]),
        ("proof of Lemma 2, last display, line 3", ["theorem-1", "lemma-2", "theorem-5"]),
        ("(14), line 1", ["theorem-1", "lemma-3", "theorem-5"]),
        ("proof of Proposition 4", ["proposition-4"]),
        ("Section 2.3, proof sketch", ["grid-invariance"]),
    ]


#: A name in MathML: a letter or a word, with any accent and any index or star.
_LETTER = r"<mi[^>]*>[^<]*</mi>"
_STEM = rf"(?:<mover[^>]*>{_LETTER}<mo[^>]*>.</mo></mover>|{_LETTER})"
_NAME = (
    rf"<msub>{_STEM}<m[in][^>]*>[^<]*</m[in]></msub>"
    rf"|<msup>{_STEM}<mrow><mo[^>]*>∗</mo></mrow></msup>|{_STEM}"
)
NOTATION = {"e", "π", "𝔼", "ℙ", "𝟏", "∞", "max", "min", "log", "tanh", "atan", "erfc", "uniform"}


def names_in(markup):
    """Without the variables of integration, nor the d before them."""
    differential = r'<mi mathvariant="normal">d</mi>'
    bound = re.findall(rf"{differential}({_NAME})", markup)
    found = set(re.findall(_NAME, markup.replace(differential, ""))) - set(bound)
    return set(map(text_of, found)) - NOTATION


def test_every_symbol_in_a_finding_has_a_meaning(findings):
    assert len(findings) == 17
    for id, finding in findings.items():
        rows = re.findall(r"<dt>(.*?)</dt>\s*<dd>(.*?)</dd>", finding, re.DOTALL)
        heads = (re.sub(r"<mo[^>]*>\(</mo>.*?<mo[^>]*>\)</mo>", "", head) for head, _ in rows)
        explained = names_in("".join(heads))
        body = finding.partition("<details")[0]
        # The argument in a model's formula for a function is bound there.
        body = re.sub(r"<mi>z</mi>", "", body) if "The model" in body and "z" not in explained else body
        assert names_in(body) <= explained, id
        for head, meaning in rows:
            words = text_of(meaning.partition("<div")[0])
            assert words and not re.match(
                r"a real number|an integer|a point$|a random point|the mean over", words
            ), (id, text_of(head))


def test_a_finding_gives_its_whole_repair_and_its_own_hypotheses(findings):
    repair = text_of(findings["p2-false-1"]).partition("Repair")[2].replace(" ", "")
    assert repair.startswith("bayes_error≤∫2η(1−η)μ(dz)≤2bayes_error")
    assert re.search(r"assuming varies:.*D\(y\)−D\(z\)≥w.*assuming nearby:", text_of(findings["p1-limit-3"]))


def test_the_page_warns_of_an_empty_bound_and_accounts_for_what_is_cited(page):
    accounts = re.findall(r'<p class="account">(.*?)</p>', page)
    empty = [account for account in accounts if "one_sample" in account]
    assert empty and all("never above 1, so in this case the bound says nothing" in each for each in empty)
    assert "18 refuted as announced, 1 cited." in page and "with 1 step counted as cited." in page


def test_the_examples_from_other_papers():
    report = knnproof.check(*sorted((SHIPPED / "examples").glob("*.md")))
    assert [result.id for result in report if result.status != "proved"] == ["examples/tutorial"]
    assert [step.status for step in report["examples/tutorial"].steps] == ["proved", "proved", "refuted"]


@pytest.mark.parametrize(
    "pattern",
    ["examples/[tfm][uia]*", "knn-rates/lemma-2", pytest.param("[ekmp]*/*", marks=pytest.mark.slow)],
)
def test_the_certificates_of_a_derivation_replay_from_their_file(tmp_path, pattern):
    verdicts = [
        step.verdict for result in knnproof.check(*SHIPPED.glob(f"{pattern}.md")) for step in result.steps
    ]
    save([verdict.ruling for verdict in verdicts], tmp_path / "saved.json")
    assert [again.status for again in knnproof.replay(tmp_path / "saved.json")] == [
        v.status for v in verdicts
    ]
