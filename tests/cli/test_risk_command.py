"""`knnproof risk` and `knnproof models`."""

import json
from dataclasses import replace

import pytest

from knnproof import load_model, simulate_risk
from knnproof.bounds.knn_results import apply_to, checked_bounds, proved_bound
from knnproof.cli import main
from knnproof.models.conditions import model_conditions

THEOREM_1, THEOREM_5, PROPOSITION_4 = (
    f"knn-rates/{name}" for name in ("theorem-1", "theorem-5", "proposition-4")
)


@pytest.fixture
def risk(capsys):
    def run(*words):
        assert main(["risk", *words, "--jobs", "1", "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def test_a_sweep_has_the_truth_the_bounds_and_the_rate(risk):
    report = risk("uniform", "-n", "1e3..1e4", "--exact")
    first, middle, last = report["results"]
    assert [(row["n"], row["k"]) for row in (first, middle, last)] == [
        (1000, 100),
        (3162, 215),
        (10_000, 464),
    ]
    assert first["l2_fraction"] == "21049109/2958855900"
    assert first["bounds"][THEOREM_1]["ratio"] == pytest.approx(323.2, abs=0.05)
    assert first["bounds"][THEOREM_1]["vacuous"] and not last["bounds"][THEOREM_1]["vacuous"]
    assert report["rates"][0]["excess"] == pytest.approx(-2 / 3, abs=0.01)
    assert set(report["refused"]) >= {PROPOSITION_4} and report["evidence"][THEOREM_5] == "argued"


def test_the_sharper_bounds_gain_what_they_should(risk):
    report = risk("uniform", "-n", "1e4", "-k", "464", "--exact")
    bounds = {id.removeprefix("knn-rates/"): found for id, found in report["results"][0]["bounds"].items()}
    for name, gain in {"theorem-1-sharp": 10, "theorem-1-numerical": 50, "theorem-6-sharp": 5}.items():
        assert 1 < bounds[name]["ratio"] <= bounds[name.rpartition("-")[0]]["ratio"] / gain
    assert {found["status"] for found in bounds.values()} == {"proved"} and report["cited"] == {}


def test_the_table_and_the_plot_mark_a_cited_bound(risk, tmp_path, capsys, monkeypatch):
    def one_cited(*names):
        return [replace(b, cited=("folklore",) * (b.id == THEOREM_5)) for b in checked_bounds(*names)]

    monkeypatch.setattr("knnproof.bounds.knn_results.checked_bounds", one_cited)
    assert risk("uniform", "-n", "100", "--exact")["cited"] == {THEOREM_5: ["folklore"]}
    words = ["risk", "uniform", "-n", "100,300", "--exact", "--jobs", "1", "--plot", str(tmp_path / "r.svg")]
    assert main(words) == 0
    printed = capsys.readouterr().out
    assert "theorem-5 is cited, not proved" in printed
    for text in (printed, (tmp_path / "r.svg").read_text()):
        assert "theorem-5 (cited)" in text and text.count("(cited)") == 1


def test_no_bound_is_quoted_for_a_model_that_violates_it(risk):
    report = risk("gaussian-lda", "-n", "200", "--seed", "7")
    (row,) = report["results"]
    assert list(row["bounds"]) == ["knn-rates/lemma-2"] and report["evidence"] == {
        "knn-rates/lemma-2": "searched"
    }
    assert "modified Lipschitz" in report["refused"][THEOREM_1] and "local" in report["refused"][THEOREM_5]
    assert row["excess"] == simulate_risk("gaussian-lda", 200, 34, seed=7).excess


def test_ties_rule_out_theorem_1_but_not_proposition_4(risk):
    report = risk("three-point", "-n", "3", "-k", "1", "--exact")
    assert report["results"][0]["excess_fraction"] == "1867/14400"
    assert "tie" in report["refused"][THEOREM_1] and report["evidence"][PROPOSITION_4] == "proved"
    bounds = report["results"][0]["bounds"]
    assert list(bounds) == [PROPOSITION_4, f"{PROPOSITION_4}-sharp"] and not report["cited"]
    assert 1 < bounds[f"{PROPOSITION_4}-sharp"]["ratio"] < bounds[PROPOSITION_4]["ratio"]


def test_an_unknown_or_undecided_hypothesis_refuses_the_bound():
    model, bound = load_model("uniform"), proved_bound(THEOREM_1)
    findings = model_conditions(model)
    assert not apply_to(bound, model, findings).refusal
    assert (
        "`smooth`"
        in apply_to(replace(bound, hypotheses=(*bound.hypotheses, "smooth")), model, findings).refusal
    )
    findings["margin"] = replace(findings["margin"], holds=None)
    assert "undecided" in apply_to(bound, model, findings).refusal


def test_a_users_name_stays_text_in_the_table_and_the_plot(tmp_path, capsys):
    name = r"[bold]$\nonsense{$ <b>"
    (tmp_path / "m.txt").write_text(f"name = {name}\x1b\nX = uniform(0, 1)\nD = 0.3")
    words = ["risk", str(tmp_path / "m.txt"), "-n", "50", "-k", "1,5,20", "--exact", "--jobs", "1"]
    assert main([*words, "--plot", str(tmp_path / "risk.svg")]) == 0
    printed = capsys.readouterr().out
    assert name in printed and "\x1b" not in printed and "Vacuous" in printed and "fitted rate: k^" in printed
    assert "<b>" not in (tmp_path / "risk.svg").read_text()


def test_models_shows_where_a_condition_fails(capsys):
    assert main(["models", "ramp", "--search", "--json"]) == 0
    margin, lipschitz, *_ = json.loads(capsys.readouterr().out)["conditions"]
    assert margin["holds"] and lipschitz["holds"] is False and lipschitz["witnesses"][-1]["x"][0] < 1e-4
    assert main(["models"]) == 0 and "wave-8d" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("uniform -n 10 -k 11", "more than the n = 10"),
        ("uniform -n 1,000", "whole number"),
        ("uniform -n 1.000", "no mark between the thousands"),
        ("uniform -n 2.5", "whole number"),
        ("uniform -n nan", "whole number"),
        ("uniform -n 1e12", "n must be between"),
        ("uniform -n 10 --jobs 0", "jobs must be"),
        ("uniform -n 10 --plot risk.bmp", "must end in"),
        ("uniform -n 10 --plot missing/risk.png", "does not exist"),
        ("wave-2d -n 10 --exact", "simulate it instead"),
        ("missing.model -n 10", "neither a file nor"),
    ],
)
def test_bad_input_names_its_cause(capsys, words, cause):
    assert main(["risk", *words.split()]) == 2
    assert cause in capsys.readouterr().err
