"""`knnproof bound`, against values computed from the published formulas."""

import json
from dataclasses import replace
from math import exp, gamma, log, sqrt

import pytest

from knnproof.bounds.knn_results import checked_bounds
from knnproof.cli import main

UNIFORM = "d=1 alpha=1 c_star=1 C_star=2"


@pytest.fixture
def bound(capsys):
    def run(words):
        assert main(["bound", *words.split(), "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    return run


def theorem_1(n, k, d=1, alpha=1, c=1, C=2):
    noise = 2 * exp(-k / 8) + 2 * c * gamma((3 + alpha) / 2) * (8 / k) ** ((1 + alpha) / 2)
    return noise + exp(-(1 - log(2)) * k) + c * (2 * C) ** (1 + alpha) * (2 * k / n) ** ((1 + alpha) / d)


def test_the_value_is_that_of_the_formula(bound):
    report = bound("knn-rates/theorem-1 n=1e6 k=700 d=3 alpha=1/2 c_star=1.5 C_star=2")
    assert report["value"] == pytest.approx(theorem_1(10**6, 700, 3, 0.5, 1.5), rel=1e-12)
    assert bound("proposition-4 n=1000 k=100 C_star=0.25")["value"] == pytest.approx(
        0.4 * exp(-0.5) + exp(-300 / 14) + 0.1, rel=1e-12
    )


def test_arguments_may_be_written_as_in_a_paper(bound):
    pasted = bound("theorem-5 n=10⁴ k=4·10^2 d=|−1| α=½ c*=√4 C̄=2 c_min=1 δ=1")
    assert pasted == bound("theorem-5 n=10000 k=400 d=1 alpha=0.5 c_star=2 C_bar=2 c_min=1 delta=1")


def test_the_sharper_values_are_those_of_their_formulas(bound):
    n, k = 10_000, 464
    first, second = (k + 1) / (n + 1), (k + 1) * (k + 2) / ((n + 1) * (n + 2))
    expected = {
        "theorem-1-sharp": (2 * sqrt(second / 3) + sqrt(2 / k)) ** 2,
        "proposition-4-sharp": exp(-0.5) / sqrt(k) + first,
        "theorem-6-sharp": (2 / 3 + first) / k + second * (1 + 1 / (3 * k)),
    }
    for name, value in expected.items():
        report = bound(f"{name} n={n} k={k} {UNIFORM} sigma2=2/3 mean_abs_D=1/2")
        assert report["value"] == pytest.approx(value, rel=1e-12)
        assert (report["status"], report["cited"]) == ("proved", [])


def test_the_numerical_bound_is_proved_and_far_sharper(bound):
    report = bound(f"theorem-1-numerical n=1e4 k=464 {UNIFORM}")
    assert (report["status"], report["cited"]) == ("proved", [])
    assert report["hypotheses"] == ["ties", "margin", "lipschitz"]
    assert report["value"] < theorem_1(10_000, 464) / 50


def test_a_bound_with_a_cited_step_is_never_called_proved(bound, capsys, monkeypatch):
    cited = [replace(found, cited=("folklore",)) for found in checked_bounds("theorem-1")]
    monkeypatch.setattr("knnproof.cli.bound_command.checked_bounds", lambda name: cited)
    words = f"theorem-1 n=1e4 k=464 {UNIFORM}"
    report = bound(words)
    assert (report["status"], report["cited"]) == ("cited", ["folklore"])
    assert main(["bound", *words.split()]) == 0
    printed = capsys.readouterr().out
    assert "cited, not proved" in printed and "proved" not in printed.replace("not proved", "")
    assert main(["bound", *words.replace("464", "1e5").split()]) == 2
    assert "stated only for k <= n" in capsys.readouterr().err


def test_the_numerical_searches_come_close_to_the_best(bound):
    [numerical] = checked_bounds("theorem-1-numerical")
    found = bound(f"theorem-1-numerical --target 0.01 {UNIFORM}")
    values = found["parameters"]
    assert found["value"] == numerical.value(values) <= 0.01
    assert found["value"] < 1.01 * min(numerical.value(values | {"k": k}) for k in range(30, 100))
    fewer = values | {"n": int(0.98 * values["n"])}
    assert min(numerical.value(fewer | {"k": k}) for k in range(30, 100)) > 0.01


def test_a_model_gives_the_constants_and_decides_what_is_vacuous(bound):
    report = bound("theorem-1 n=1000 k=paper --model uniform")
    assert report["parameters"]["k"] == 100 and report["value"] == pytest.approx(theorem_1(1000, 100))
    assert report["vacuous"] and not bound(f"theorem-1 n=1000 k=100 {UNIFORM}")["vacuous"]


def test_the_noise_is_given_or_taken_at_its_worst(bound):
    rest = 4 * 0.1 / 100 + 8 * 0.1**2
    assert bound("theorem-6 n=1000 k=100 d=1 C_star=2")["value"] == pytest.approx(1 / 100 + rest)
    assert bound("theorem-6 n=1000 k=100 d=1 C_star=2 sigma2=2/3")["value"] == pytest.approx(2 / 300 + rest)
    assert bound("theorem-6 n=1000 k=100 --model uniform")["value"] == pytest.approx(2 / 300 + rest)


def test_an_indicator_is_exact_at_its_threshold(bound):
    at, past = (
        bound(f"theorem-5 n=1000 k={k} d=1 alpha=1 c_star=1 C_bar=0.01 c_min=0.2 delta=1") for k in (100, 101)
    )
    assert at["value"] < 1 < past["value"]


@pytest.mark.parametrize("n", [2, 200, 54_321])
def test_the_best_k_is_the_best_of_all(bound, n):
    assert bound(f"theorem-1 n={n} {UNIFORM}")["parameters"]["k"] == min(
        range(1, n + 1), key=lambda k: theorem_1(n, k)
    )


def test_the_least_n_is_the_first_that_reaches_the_target(bound):
    found = bound(f"theorem-1 {UNIFORM} --target 0.05")
    n = found["parameters"]["n"]
    assert found["value"] <= 0.05 < min(theorem_1(n - 1, k) for k in range(1, n))
    n = bound(f"theorem-1 k=1000 {UNIFORM} --target 0.05")["parameters"]["n"]
    assert theorem_1(n, 1000) <= 0.05 < theorem_1(n - 1, 1000)


def test_the_printed_value_is_rounded_up(capsys):
    main(["bound", "theorem-1", "n=1000", "k=100", *UNIFORM.split()])
    printed = float(capsys.readouterr().out.split()[1])
    assert theorem_1(1000, 100) <= printed < theorem_1(1000, 100) + 1e-7


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("theorem-9 n=1", "does not name one result"),
        ("theorem-1 n=10 k=3", "needs C_star=..."),
        (f"theorem-1 n=10 k=11 {UNIFORM}", "proved only for k <= n"),
        (f"theorem-1 n=10 k=2.5 {UNIFORM}", "k must be an integer"),
        ("theorem-1 n=10 k=3 d=1 alpha=0 c_star=1 C_star=2", "proved only for"),
        (f"theorem-1 n=10 k=3 {UNIFORM} cstar=1", "cstar is not a parameter"),
        (f"theorem-1 n=1,000 k=3 {UNIFORM}", "must be a number"),
        (f"theorem-1 n=10.000 k=3 {UNIFORM}", "no mark between the thousands"),
        ("theorem-1 α=0,5", "with a decimal point"),
        ("theorem-1 cstar=1", "did you mean c_star"),
        ("theorem-1 Cstar=1", "did you mean C_star"),
        (f"theorem-1 n=1/0 k=3 {UNIFORM}", "must be a number"),
        (f"theorem-1 n=10 n=20 {UNIFORM}", "given twice"),
        (f"theorem-1 10 {UNIFORM}", "NAME=VALUE"),
        (f"theorem-1 k=10 {UNIFORM} --target 0.01", "above the target"),
        ("theorem-1 n=100 k=10 --model gaussian-lda", "modified Lipschitz condition fails"),
        ("theorem-1-numerical n=10 k=3 alpha=1", "needs C_star=..., c_star=..., d=..."),
        (f"theorem-1-numerical n=10 k=11 {UNIFORM}", "proved only for k <= n"),
        (f"theorem-1-numerical n=10.5 k=3 {UNIFORM}", "n must be an integer"),
        (f"theorem-1-numerical n=10 k=3 {UNIFORM} m=4", "m is not a parameter"),
        ("theorem-1-numerical n=10 k=3 d=0 alpha=1 c_star=1 C_star=2", "proved only for d >= 1"),
        ("theorem-1-numerical n=10 d=1 alpha=1 c_star=1 C_star=0", "proved only for C_star > 0"),
        ("theorem-1-numerical n=100 k=10 --model three-point", "distances can tie"),
        ("theorem-1-numerical n=100 k=10 --model gaussian-lda", "modified Lipschitz condition fails"),
        ("theorem-6 n=100 k=10 d=1 C_star=2 sigma2=-1", "between 0 and 1"),
    ],
)
def test_bad_input_names_its_cause(capsys, words, cause):
    assert main(["bound", *words.split()]) == 2
    assert cause in capsys.readouterr().err
