import json
import os
import subprocess
import sys

import pytest

from knnproof.cli import main

COIN = """integer m >= 1
real 0 <= p <= 1, eps > 0
index i in 1..m as avg
source tosses
real heads on i, tosses in [0, 1]
assume independent(heads, i, tosses), E(heads) == p"""


def run(capsys, *words):
    code = main(list(map(str, words)))
    captured = capsys.readouterr()
    return code, captured.out + captured.err


def derivation(tmp_path, text, title="Title"):
    path = tmp_path / "proof.md"
    path.write_text(f"# {title}\n\n```chain\n{text}\n```\n", encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("words", "code", "shown"),
    [
        (["-log(1 - x) >= x", "--given", "x < 1"], 0, "proved"),
        (["-h^2<=0"], 0, "proved"),
        (["x^2 >= x", "--given", "-1<x"], 1, "it fails at x = 1/2"),
        (["n^2 >= n", "--integer", "n"], 0, "for integer n"),
        (["1/x >= 0", "--given", "x >= 0"], 1, "no value at x = 0"),
        (["x > 2", "--given", "x^2 == 2", "--timeout", "0.3"], 3, "undecided"),
        (["x <"], 2, "expected a number"),
    ],
)
def test_prove(capsys, words, code, shown):
    found, output = run(capsys, "prove", *words)
    assert found == code
    assert shown in output


def test_prove_json(capsys):
    verdict = json.loads(run(capsys, "prove", "x^2 >= x", "--json")[1])
    assert (verdict["status"], verdict["witness"]) == ("refuted", {"x": "1/2"})


@pytest.mark.parametrize("claim", ["cosh(x) >= 1 + x^2/2", "cosh(x) >= 1 + x^2", "log(x) <= x"])
def test_a_saved_certificate_replays_without_the_search(capsys, tmp_path, claim):
    _, shown = run(capsys, "prove", claim, "--save", tmp_path / "c.json")
    program = (
        "import sys; from knnproof.cli import main; code = main(['replay', sys.argv[1]]);"
        "assert not [name for name in sys.modules if name.startswith('knnproof.search')]; sys.exit(code)"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, tmp_path / "c.json"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, shown), done.stderr


def test_the_certificates_of_a_derivation_replay(capsys, tmp_path):
    path = derivation(tmp_path, f"{COIN}\nclaim c: E(avg(heads))\n = avg(E(heads))\n = p")
    assert run(capsys, "check", path, "--save", tmp_path / "c.json")[0] == 0
    code, output = run(capsys, "replay", tmp_path / "c.json")
    assert (code, output.count("proved:")) == (0, 2)


@pytest.mark.parametrize(
    ("text", "code", "shown"),
    [
        ("real x\nclaim c: x^2 >= 0", 0, "proved"),
        ("real x\nclaim c: x^2 > 0", 1, "proof.md:5:10: c is refuted"),
        ("real x\nrefute c: x^2 >= 0", 1, "where the file expects refuted"),
        ("real x\nclaim c: x\n <= x + 1\n printed <= x - 1", 0, "The results survive"),
        ("real x\nclaim a: x > 0\nclaim b: x > -1 by a", 1, "it rests on a, which is refuted"),
        ("real x\ncite a: x > 0\nclaim b: x > -1 by a", 0, "cited: a"),
        ("source w\nreal Z on w\nclaim c: E(Z)^2 <= E(Z^2)", 3, "undecided"),
        (f"{COIN}\nclaim c: P(avg(heads) - p >= eps) <= exp(-9*m*eps^2)", 1, "in the model fair_coins"),
        ("real x > 1\nassume x < 0\nclaim c: 1 <= 0", 2, "proof.md:5: the hypotheses contradict"),
        ("assume h(t): t < 7\nclaim c: 1 <= 0 by h(8)", 2, "the hypothesis h is false"),
        ("real x", 2, "nothing to check"),
    ],
)
def test_check(capsys, tmp_path, text, code, shown):
    found, output = run(capsys, "check", derivation(tmp_path, text))
    assert found == code
    assert shown in " ".join(output.split())


def test_the_proof_of_a_series_can_be_shown(capsys):
    assert main(["prove", "sum(1/2^t, t, 0, oo) == 2", "--steps", "--timeout", "60"]) == 0
    assert "mpmath agrees at 1 point" in capsys.readouterr().out


def test_steps_show_slack_and_sympy(capsys, tmp_path):
    path = derivation(tmp_path, "real x\nclaim c: (x + 1)^2\n = x^2 + 2*x + 1\n <= x^2 + 2*x + 3")
    output = run(capsys, "check", path, "--steps")[1]
    assert "slack 2 at x = " in output
    assert output.count("SymPy agrees") == 2


def test_a_title_stays_text_in_the_terminal(capsys, tmp_path):
    output = run(capsys, "check", derivation(tmp_path, "claim c: 0 <= 1", "[bold]x\x1b[2J"))[1]
    assert "[bold]x" in output
    assert "\x1b" not in output


def test_a_missing_file_is_named(capsys):
    assert run(capsys, "check", "absent.md") == (
        2,
        "knnproof: absent.md: cannot read it: No such file or directory\n",
    )


def test_a_pasted_title_shows_on_an_ascii_terminal(tmp_path):
    path = tmp_path / "proof.md"
    path.write_text("#\N{NO-BREAK SPACE}Döring\n```chain\nclaim c: 1 <= 2\n```\n", encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-m", "knnproof", "check", path],
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert done.returncode == 0
    assert rb"D\xf6ring" in done.stdout


def test_ctrl_c_in_a_destructor_still_stops_the_command():
    program = """
import sys, time
from knnproof.cli import main, replay_command
class Dying:
    def __del__(self):
        raise KeyboardInterrupt
def run(args):
    Dying()
    for _ in range(2000):
        time.sleep(0.01)
    return 0
replay_command.run = run
sys.argv[1:] = ["replay", "none.json"]
sys.exit(main())
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (done.returncode, done.stderr) == (130, b"")
