"""`prove` with LaTeX and `check` on .tex files, from the command line to the verdicts."""

import html
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from markdown_it import MarkdownIt

import knnproof
from knnproof.cli import main

PAGE = (Path(__file__).parents[2] / "docs" / "latex.md").read_text(encoding="utf-8")
TRUE = "% knnproof: given $x \\in (0, 1]$\n\\begin{align}\n  x^2 &\\leq x \\\\\n  &< 2x.\n\\end{align}\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def command(content, *options):
        Path("paper.tex").write_bytes(content if isinstance(content, bytes) else content.encode())
        code = main(["check", "paper.tex", *options])
        out, err = capsys.readouterr()
        return code, json.loads(out)["results"][0] if "--json" in options and out else out + err

    return command


@pytest.mark.parametrize(
    ("claim", "given", "status"),
    [
        (r"$\log(1+x) \le x$", ["$x > -1$"], "proved"),
        (r"$c^* t^2 \leqslant c^*$", ["c_star > 0", r"$t \in (0,1]$"], "proved"),
        (r"$c^* t^\alpha \le c^*$ for $t, \alpha \in (0,1]$", ["c_star > 0"], "proved"),
        (r"$x^2 \le x$ for $x \in [0,1]$", [], "proved"),
        (r"$$x^2 \le x$$", ["$x > 0$ and $x < 2$"], "refuted"),
        ("n^2 >= n", [r"$n \in \mathbb{Z}$"], "proved"),
        ("n^2 >= n", [r"$n \in \mathbb{R}$"], "refuted"),
        (r"$0 \le \begin{cases} \sqrt x & x \ge 0 \\ -1/x & \text{otherwise} \end{cases}$", [], "proved"),
        (r"$\frac{x}{x} = 1$", [], "undefined"),
    ],
)
def test_prove(claim, given, status):
    assert knnproof.prove(claim, given).status == status


@pytest.mark.parametrize(
    ("claim", "given", "message"),
    [
        ("$1/2k < 1$", [], r"either 1/2\*k or 1/\(2\*k\); write \\frac.*character 3"),
        ("$ab > 0$", ["$a > 0$ or $b > 0$"], "condition 1: cannot read or"),
        ("$e^2 < e$", ["e > 0"], "e is read as a constant"),
        (r"$2a \le b, \quad ab > 1$", [], "second claim or a condition"),
        (r"x \le 1", [], r"between \$ signs"),
        (r"$\prod_{i=1}^3 (x - i) \le x^4$", [], "positive factors"),
        (r"$0 \le 2\begin{cases} \sqrt x & x > 0 \\ 0 & x \le 0 \end{cases}$", [], "whole side"),
        ("$x != 0$", [], "factorial"),
        ("$x < 1", [], "no partner"),
        ("$x < 5% + 1$", [], "hide the rest"),
    ],
)
def test_prove_refuses(claim, given, message):
    with pytest.raises(knnproof.InputError, match=message):
        knnproof.prove(claim, given)


def test_plain_claims_do_not_import_the_reader():
    code = "import sys, knnproof; knnproof.prove('x < x + 1'); sys.exit(sys.argv[1] in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, "knnproof.latex"], check=False).returncode == 0


@pytest.mark.parametrize(
    "content",
    [TRUE, "\ufeff" + TRUE, TRUE.replace("\n", "\r\n"), TRUE.replace("\n", "\r"), TRUE.replace(" ", "\t")]
    + [TRUE.replace(r"\leq ", "≤\u00a0").replace("^2", "²")],
)
def test_files_as_people_save_them(run, content):
    code, result = run(content, "--json")
    steps = [(step["line"], step["reading"]["formula"], step["status"]) for step in result["steps"]]
    assert (code, steps) == (0, [(3, "x^2 <= x", "proved"), (4, "x < 2*x", "proved")])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (("\n% é\n" + TRUE).encode("latin-1"), [], "paper.tex:2: this is not UTF-8"),
        ("Only $x > 0$.", [], "nothing to check"),
        (TRUE, ["--given", "x > 2"], "paper.tex:1:19: the hypotheses contradict"),
        (TRUE, ["--derivation", "paper.tex"], "ends in .md"),
    ],
)
def test_bad_input(run, content, options, message):
    code, output = run(content, *options)
    assert code == 2 and message in output


@pytest.mark.parametrize("option", ["--save", "--html", "--notebook"])
@pytest.mark.parametrize("name", ["paper.tex", "other.ltx", "proof.md"])
def test_no_output_replaces_a_source(run, option, name):
    Path(name).write_text(TRUE)
    with pytest.raises(SystemExit):
        run(TRUE, option, name)
    assert Path(name).read_text() == TRUE


def test_markup_in_a_paper_stays_text(run):
    tags = ("<script>a</script>", "<iframe>", "<u>b</u>", "<object>")
    text = r"For $x \in %s$, \[ 2x \le x^2 \] \[ \|\text{%s}\| \ge 0 \]"
    text += r"\[ 2y < 1 \quad \text{%s} \] \[ \text{%s} \]"
    assert run(text % tags, "--html", "page.html", "--notebook", "book.ipynb")[0] == 3
    cells = nbformat.read("book.ipynb", 4).cells
    shown = [output.data.get("text/markdown", "") for cell in cells for output in cell.get("outputs", ())]
    for page in (Path("page.html").read_text(encoding="utf-8"), MarkdownIt().render("\n\n".join(shown))):
        assert [tag for tag in tags if tag in page or tag not in html.unescape(page)] == []


def test_a_refuted_line_says_what_it_assumed(run):
    code, result = run(r"\[ n^2 \ge 2n \]", "--given", "n >= 1", "--integer", "n", "--json")
    [step] = result["steps"]
    assert (code, step["status"], step["witness"]) == (1, "refuted", {"n": "1"})
    assert "under these hypotheses only: n >= 1, integer n" in step["reason"]


def test_unread_lines_are_listed_and_accuse_no_one(run):
    text = (
        TRUE
        + "\\[ 1/2k \\le 1 \\]\n\\[ y^2 \\le y \\quad \\text{for small } y \\]\n\\[ x^2 < 0, \\quad x > 3 \\]"
    )
    code, result = run(text, "--json")
    steps = [(step["line"], step["status"], step["reading"]["checked"]) for step in result["steps"][2:]]
    assert code == 3
    assert steps == [
        (6, "undecided", False),
        (7, "undecided", True),
        (7, "undecided", False),
        (8, "undecided", False),
    ]
    assert result["steps"][2]["reading"]["alternatives"] == ["1/2*k", "1/(2*k)"]
    assert not any(step["witness"] for step in result["steps"])


def test_the_derivation_gives_the_same_verdicts_and_is_not_overwritten(run):
    text = (
        TRUE
        + "\\[ n^2 \\ge n \\] \\[ n^2 \\ge n, \\quad n \\in \\mathbb{Z} \\]\n\\[ \\foo \n```\n[x](y) # \\]"
    )
    assert run(text, "--derivation", "next.md")[0] == 1
    [result] = knnproof.check("next.md").results
    assert [claim.status for claim in result.claims] == ["proved", "proved", "refuted", "proved", "informal"]
    assert "``` [x](y) #" in result.claims[-1].note
    assert "exists" in run(text, "--derivation", "next.md")[1]


def test_the_example_of_the_docs(run):
    [source] = re.findall(r"```latex\n(.*?)```", PAGE, re.DOTALL)
    [(command, shown)] = re.findall(
        r"```console\n\$ knnproof check paper.tex(.*?)\n(.*?)```", PAGE, re.DOTALL
    )
    code, output = run(source, *shlex.split(command))
    assert code == 1 and output.startswith(shown)
