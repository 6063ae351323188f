"""Notebooks, the display of results in Jupyter, and staleness."""

import ast
import copy
import html
import re

import nbformat
import pytest
from markdown_it import MarkdownIt

import knnproof
from knnproof.bounds.shipped_notebooks import differences, executed, notebook_name
from knnproof.cli import main
from knnproof.report import prose
from knnproof.report.explorer import Explorer
from knnproof.report.notebook import notebook

PERMISSIVE = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture(scope="module")
def book(mixed, mixed_file):
    return notebook([Explorer(mixed.results[0])], mixed_file.parent)


def output(book, call):
    return next(cell for cell in book.cells if call in cell.source and "outputs" in cell).outputs[0].data


def test_a_claim_shows_its_chain_verdicts_slack_and_sympy(book, mixed):
    nbformat.validate(book)
    shown = output(book, "claim('tangent')")["text/markdown"]
    repaired, printed = mixed.results[0].steps[:2]
    assert "h(x)" in shown and r"\le x-\frac{{x}^{2}}{2}" in shown
    assert re.search(rf"15, repaired \| ✓.proved .* {repaired.evidence.slack:.3g}", shown)
    assert re.search(rf"16, as printed \| \*\*✗.refuted.* {printed.evidence.slack:.3g}", shown)
    assert "15: log(1 + x) <= x" in shown
    assert output(book, ".plots()")["image/png"].startswith("iVBOR")


def test_the_changed_constant_breaks_its_line_and_not_the_file(book, mixed_file):
    assert re.search(r"\| \d+ \| \w+ \| \*\*✗.refuted", output(book, ".changed(")["text/markdown"])
    assert "claim tangent: h(x)\n  <= x\n" in mixed_file.read_text() and "(1/2)" not in mixed_file.read_text()


def test_markup_stays_text_and_cells_hold_only_literals(book):
    outputs = [
        found.data.get("text/markdown", "") for cell in book.cells for found in cell.get("outputs", ())
    ]
    rendered = "".join(
        map(PERMISSIVE.render, [*outputs, *(c.source for c in book.cells if "outputs" not in c)])
    )
    assert not set(re.findall(r"<(\w+)", rendered)) & {"script", "img", "a", "iframe", "u"}
    assert "<script>tight</script>" in html.unescape(rendered) and "\\href" not in rendered
    for cell in (cell for cell in book.cells if cell.cell_type == "code" and "show(" not in cell.source):
        for call in (node for node in ast.walk(ast.parse(cell.source)) if isinstance(node, ast.Call)):
            assert call.func.attr in ("explore", "claim", "plots", "changed", "step", "as_sympy")
            assert all(isinstance(a, ast.Constant) for a in [*call.args, *(k.value for k in call.keywords)])


@pytest.mark.parametrize(
    "text",
    [
        "<b>x</b>",
        "![a](b)",
        "`a` ``b``",
        "*a* _b_ ~~c~~",
        "# a",
        "- a",
        "1. a",
        "&lt;",
        "a | b",
        "$\\x$",
        "a_b",
    ],
)
def test_escaped_text_renders_as_itself(text):
    rendered = PERMISSIVE.render(prose.escaped(text)).strip()
    assert set(re.findall(r"<(\w+)", rendered)) <= {"p", "code"}
    assert html.unescape(re.sub(r"</?\w+>", "", rendered)) == text


def test_prose_keeps_its_structure():
    text = "## Head\n\n*a* **b** `c`\n\n- one\n  - two\n\n3. x\n4. y\n\n> quote\n\n```\ncode\n```\n"
    as_tags = [re.findall(r"<(?!p>|/)[^>]*>", PERMISSIVE.render(t)) for t in (text, prose.as_markdown(text))]
    assert as_tags[0] == as_tags[1]


def test_a_kernel_gives_the_stored_outputs_and_shows_results_richly(book, mixed_file):
    pytest.importorskip("nbclient")
    fresh = copy.deepcopy(book)
    shown = ["knnproof.prove('x^2 >= x', given='x > 0')", "proof.step(16)", "proof.result"]
    shown += ["proof.result.claims[2]", "knnproof.checking.results.Report((proof.result,))"]
    fresh.cells += map(nbformat.v4.new_code_cell, shown)
    executed(fresh, mixed_file.parent)
    rich = [fresh.cells.pop().outputs[0].data["text/markdown"] for _ in shown]
    assert all("refuted" in text for text in rich)
    assert r"{x}^{2}\ge x" in rich[-1] and "it fails at x = " in rich[-1]
    assert differences(book, fresh) == []


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("refuted", "proved", True),
        ("Some *prose*", "Other prose", True),
        ("claim('slip')", "claim('hole')", True),
        ("image/png", "image/gif", True),
        ("iVBOR", "AAAAA", False),
        ("log(1 + x) <= x", "log(x + 1) <= x", False),
    ],
)
def test_staleness_follows_substance(book, old, new, stale):
    text = nbformat.writes(book)
    assert old in text
    assert bool(differences(nbformat.reads(text.replace(old, new), 4), book)) == stale


def test_grouping():
    expected = {
        "knn-rates/lemma-2": "lemma-2",
        "knn-rates/proposition-4": "proposition-4",
        "knn-rates/theorem-6-sharp": "sharper-bounds",
        "knn-rates/lemma-2-sharp": "sharper-bounds",
        "knn-rates/theorem-5-needs-density": "scope-findings",
        "mimicking/theorem-1": "mimicking",
        "probability/inequalities": "probability",
    }
    assert {id: notebook_name(id) for id in expected} == expected


@pytest.mark.parametrize(
    "call",
    [
        lambda proof: proof.claim("tangnet"),
        lambda proof: proof.step(1),
        lambda proof: proof.changed(0, "<= x"),
        lambda proof: proof.changed(15, "<= x\n<= x"),
        lambda proof: proof.changed(15, "<= y"),
        lambda proof: knnproof.explore("knn-rates/lemma-0"),
    ],
)
def test_bad_requests_are_input_errors(mixed, call):
    with pytest.raises(knnproof.InputError):
        call(Explorer(mixed.results[0]))


def test_the_command_writes_one_notebook_for_several_files(tmp_path):
    paths = [tmp_path / "a.md", tmp_path / "b.md"]
    paths[0].write_text("```chain\nclaim small: 2 <= 3\n```")
    paths[1].write_text("```chain\nuse a\nresult small\ninformal aside: words\n```")
    (tmp_path / "out").mkdir()
    assert main(["check", *map(str, paths), "--notebook", str(tmp_path / "out/both.ipynb")]) == 0
    book = nbformat.read(tmp_path / "out/both.ipynb", 4)
    assert output(book, "proof_2 = knnproof.explore('../b.md')")["text/plain"] == "b: proved"
    assert r"2\le3" in output(book, "proof_2.claim('small')")["text/markdown"]


def test_a_latex_file_keeps_its_hypotheses_its_source_and_its_unread_lines(tmp_path):
    source, page, saved = (tmp_path / name for name in ("paper.tex", "paper.html", "paper.ipynb"))
    displays = (r"3x \le 2x^2 + 2x", r"\mystery{x} \le 1")
    source.write_text("".join(f"\\begin{{equation}}\n{line}\n\\end{{equation}}\n" for line in displays))
    assert (
        main(["check", str(source), "--given", "x >= 1/2", "--html", str(page), "--notebook", str(saved)])
        == 3
    )
    book = nbformat.read(saved, 4)
    assert output(book, "explore('paper.tex', given=['x >= 1/2'])")["text/plain"] == "paper: undecided"
    assert "refuted" in output(book, ".changed(line=2")["text/markdown"]
    text = html.unescape(page.read_text(encoding="utf-8"))
    assert all(shown in text for shown in (*displays, "line 5</a> (not checked)", "'--given=x >= 1/2'"))
