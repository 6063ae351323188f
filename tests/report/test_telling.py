"""What the reports say of a paper: each status beside its own statement, in counts that add up."""

import html
import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import knnproof
from knnproof.checking.results import Report
from knnproof.cli import main
from knnproof.crosscheck.opinion import Opinion
from knnproof.derivation.loading import SHIPPED
from knnproof.report import jupyter, overview, report_json, report_text, tally
from knnproof.report.report_html import page

LEMMA = """paper "On <b>tangents</b>" by A. <i>Author</i>
real x > 0
let h = log(1 + x)
claim bound: h  @ (2)
  <= 2*x
  <= 3*x  @ (2), <u>line</u> 2
     printed <= x
     slip: Twice x is at most <s>x</s>.
     note: It is larger.
result bound  @ Lemma 2"""
THEOREM = """use lemma
paper as in lemma
claim main: h <= 4*x  by bound
claim other: x <= x + 1  @ (7)
  replaces: The paper cites <s>a book</s>.
result main, other  @ Theorem 10
examples squares"""
SQUARES = """use lemma
paper as in lemma
claim small if x <= 1: x^2 <= x
refute shrinks: x^2 <= x  @ Remark 3
  false: Squaring shrinks.
  repair: small
  note: Squaring can enlarge.
refute above: x >= 1  @ Section 4
  limit: Every x is at least 1.
  says: Think of large x.
refute far_above: x >= 2
  shares: above
result shrinks, above"""
STILL = "With the repairs in place, these are still not proved:"
TITLES = {"squares": "Squaring does not always shrink"}


def written(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.md").write_text(f"# {TITLES.get(name, name)}\n```chain\n{text}\n```\n", "utf-8")
    return [folder / f"{name}.md" for name in files]


def paper_of(folder, **files):
    [paper] = overview.papers(knnproof.check(*written(folder, **files)))
    return paper


def rows(paper):
    return [(theorem.name, *map(str, theorem.answers)) for theorem in paper.theorems]


def words(markup):
    """With each formula as its letters and signs."""
    markup = re.sub(r"<math.*?</math>", lambda found: re.sub(r"<[^>]*>", "", found[0]), markup)
    markup = markup.replace("</p>", " ").replace("</th>", " ")
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def part(text, id):
    return words(re.search(rf'<(section|article)[^>]* id="{id}".*?</\1>', text, re.DOTALL)[0])


def printed(capsys, report, **options):
    report_text.show(report, **options)
    return capsys.readouterr().out


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    files = written(tmp_path_factory.mktemp("paper"), squares=SQUARES, theorem=THEOREM, lemma=LEMMA)
    return knnproof.check(*files)


@pytest.fixture(scope="module")
def text(report):
    return page(report)


def test_the_theorems_come_in_the_papers_order_with_their_answers(report):
    [paper] = overview.papers(report)
    assert rows(paper) == [
        ("Lemma 2", "yes", "after 1 repair: slip 1", ""),
        (
            "Theorem 10",
            "yes",
            "after 1 repair: slip 1; (7) is replaced, not checked",
            "no: false statement 1; limit 1",
        ),
    ]
    assert [(finding.label, finding.place, len(finding.refuted)) for finding in paper.findings] == [
        ("Slip 1", "(2), <u>line</u> 2", 1),
        ("False statement 1", "Remark 3", 1),
        ("Limit 1", "Section 4", 2),
    ]
    assert paper.survival == "The results survive this slip: each is proved with the repair in place."


def test_a_proof_is_not_called_valid_because_its_slips_were_not_checked(tmp_path):
    _, theorem = written(tmp_path, lemma=LEMMA, theorem=THEOREM)
    [paper] = overview.papers(knnproof.check(theorem))
    proof = "1 announced slip not confirmed in this run; (7) is replaced, not checked"
    assert (rows(paper), paper.survival) == ([("Theorem 10", "yes", proof, "not checked")], "")


@pytest.mark.parametrize(
    ("files", "survival", "last_row"),
    [
        (
            {"lemma": LEMMA.replace("<= 2*x", "<= x/2").replace("<= x\n", "<= x/3\n")},
            f"{STILL} Lemma 2.",
            ("Lemma 2", "undecided", "not shown: a step at (2) is refuted; slip 1 is repaired", ""),
        ),
        (
            {
                "lemma": LEMMA,
                "theorem": "use lemma\npaper as in lemma\nclaim t: h >= x\n  shares: bound\nresult t @ T 3",
            },
            f"{STILL} T 3.",
            ("T 3", "no", "no: a step at t, line 5 is refuted; slip 1 is repaired", ""),
        ),
        (
            {"a": "real x\nrefute r: x >= 0\n  slip: It is positive.\nresult r @ Lemma 1"},
            "Slip 1 has no repair.",
            ("Lemma 1", "undecided", "no: slip 1 has no repair", ""),
        ),
        (
            {"lemma": LEMMA.replace("result", "refute r: x >= 1\n  slip: It is large.\nresult")},
            "Slip 2 has no repair.",
            ("Lemma 2", "yes", "no: slip 2 has no repair; slip 1 is repaired", ""),
        ),
        (
            {"lemma": LEMMA.replace("<= 3*x", "<= 3*x/2")},
            "Slip 1 has a repair that is not proved. These are not proved: Lemma 2.",
            (
                "Lemma 2",
                "undecided",
                "no: a step at (2), <u>line</u> 2 is refuted; slip 1 has a repair that is not proved",
                "",
            ),
        ),
        (
            {"a": "real x > 0\nclaim b: log(1 + x)  @ (2)\n  <= x/2\n  <= x\nresult b @ Lemma 1"},
            "",
            ("Lemma 1", "undecided", "not shown: a step at (2) is refuted", ""),
        ),
        (
            {
                "a": "real x > 0\nclaim b: x  @ (2)\n  <= x/2\n  <= x/2 + 1",
                "b": "use a\nclaim c: x <= x/2 + 2  by b  @ (3)\nresult c @ Lemma 1",
            },
            "",
            ("Lemma 1", "undecided", "not shown: a step at (2) in a is refuted", ""),
        ),
        (
            {"a": "real x\ncite big: x >= 2\nclaim c: x >= 1  by big\nresult c @ Lemma 1"},
            "",
            ("Lemma 1", "cited", "not shown: it rests on a citation", ""),
        ),
        (
            {"a": "real x\nrefute r: x >= 0\n  false: It is positive.\nresult r @ Lemma 1"},
            "",
            ("Lemma 1", "no", "no", ""),
        ),
        (
            {"a": "real x\nclaim c: x^2 >= 0\nrefute r: x >= 0\n  limit: So is x.\nresult c, r @ Lemma 1"},
            "",
            ("Lemma 1", "yes", "no slip found", ""),
        ),
    ],
)
def test_survival_and_truth_follow_the_verdicts(tmp_path, files, survival, last_row):
    paper = paper_of(tmp_path, **files)
    assert (paper.survival, rows(paper)[-1]) == (survival, last_row)


@pytest.mark.parametrize(
    "statements",
    [
        "real x\nrefute r: x^2 >= 0\n  false: Squares are not negative.\n  note: Some are.",
        "real x\nrefute r: x >= 0\n  false: One of two holds.\nrefute s: x^2 >= 0\n  shares: r",
        "real x > 0\nclaim c: x\n  <= 2*x\n     printed <= 3*x\n     note: Some are.",
        "real x\nclaim c: x >= 0\n  limit: It is never negative.",
    ],
)
def test_a_finding_that_is_only_announced_is_not_counted(tmp_path, statements):
    report = knnproof.check(*written(tmp_path, a=statements))
    assert not overview.papers(report)[0].findings and len(overview.faults(report)) == 1
    assert "Finding." not in page(report) + jupyter.bundle(report)["text/markdown"]


@pytest.mark.parametrize(
    ("place", "sentence"), [("@ Lemma 2", "T 3 shares slip 1."), ("", "T 3: its printed proof has slip 1.")]
)
def test_a_slip_is_shared_only_with_another_theorem(tmp_path, place, sentence):
    theorem = "use lemma\npaper as in lemma\nclaim t: h <= x\n  shares: bound\nresult t @ T 3"
    paper = paper_of(tmp_path, lemma=LEMMA.replace("@ Lemma 2", place), theorem=theorem)
    assert [remark.sentence for remark in paper.theorems[-1].remarks] == [sentence]


def test_a_claim_that_two_results_list_is_one_finding(tmp_path):
    paper = paper_of(
        tmp_path, again="use lemma\npaper as in lemma\nresult bound\nclaim c: x > -1", lemma=LEMMA
    )
    assert [finding.result.id for finding in paper.findings] == ["lemma"]


def test_no_report_puts_refuted_beside_a_title_or_a_finding(report, text, capsys):
    shown = [printed(capsys, report, details=True), text.replace("</li>", "\n")]
    shown += [content for found in (report, report["squares"]) for content in jupyter.bundle(found).values()]
    lines = [line for content in shown for line in content.split("\n")]
    true = [
        line for line in lines if re.search(r"does not always|^squares:|can enlarge|Think of large", line)
    ]
    assert len(true) > 12 and not [line for line in true if "refuted" in line]
    assert report["squares"].status == "refuted" and tally.standing(report["squares"]) == "2 findings"


def test_a_finding_gives_the_place_the_statement_its_verdict_and_then_what_was_found(report, text, capsys):
    order = r"False statement 1.{0,4} Remark 3 The paper says.? Squaring shrinks\..{0,30}refuted"
    order += r".*Finding.{0,3} Squaring can enlarge"
    for content in (
        printed(capsys, report, details=True),
        jupyter.bundle(report)["text/markdown"],
        words(text),
    ):
        assert re.search(order, " ".join(content.split()))
    assert part(text, "p1-limit-1").startswith(
        "Limit 1: Section 4 The paper says. Think of large x. Tested here. Every x is at least 1. ✗ refuted"
    )


def test_the_page_leads_with_the_paper_and_links_each_theorem_to_its_repairs(text):
    assert words(text.partition("<body>")[2]).startswith(
        "Verification report On <b>tangents</b> A. <i>Author</i> Result True?"
    )
    [_, theorem] = re.findall(r'<tr><th scope="row">.*?</tr>', text.partition("</table>")[0], re.DOTALL)
    assert re.findall(r'href="#(.*?)"', theorem) == ["r2", "p1-slip-1", "p1-false-1", "p1-limit-1"]
    assert "3 findings: 1 slip in a proof, 1 false statement, 1 limit of scope." in text
    assert not re.search(
        r"<[bius]>[^p<]*</[bius]>", re.sub(r'<p class="aside">.*?</p>', "", text, flags=re.S)
    )


def test_a_false_step_shows_both_its_sides(text):
    slip = part(text, "p1-slip-1")
    assert re.search(r"2x≤x ✗ refuted .* Repair 2x≤3x ✓ proved .* It bears on Lemma 2, Theorem 10\.", slip)
    assert re.search(r"\(2\) ✓ proved as repaired.* As printed: Slip 1 2x≤x ✗ refuted", part(text, "r1"))


def test_the_counts_cover_every_badge_of_a_file_with_a_false_step(tmp_path):
    chain = "real x > 0\nclaim a: x\n  <= x/2\n  <= x/2 + 1\nclaim b: x <= x/2 + 2  by a\nclaim c: x > -1"
    report = knnproof.check(*written(tmp_path, a=chain))
    assert (
        tally.totals(report) == "4 steps: 2 proved, 1 refuted, 1 undecided. 3 claims: 1 proved, 2 undecided."
    )
    assert "a, line 5 x≤x2 ✗ refuted" in part(page(report), "fails")


def test_a_files_row_adds_up_to_the_totals(tmp_path, capsys):
    statements = """real x > 0
cite big: x >= 2
claim a: x >= 1  by big
claim b: x
  <= x/2
  <= x
claim c: x
  <= 2*x
     printed <= x/2
refute r: x >= 3"""
    report = knnproof.check(*written(tmp_path, a=statements))
    assert tally.standing(report["a"]) == "2 findings; 4 other claims: 1 proved, 1 undecided, 2 cited"
    assert tally.totals(report).endswith("5 claims: 1 proved, 1 refuted as announced, 1 undecided, 2 cited.")
    assert re.search(r" 5/6 .*\n6 steps: ", printed(capsys, report), re.DOTALL)
    report = knnproof.check(*written(tmp_path, a=f"{statements}\nresult c, r"))
    assert tally.standing(report["a"]) == "2 findings; 1 other conclusion: 1 proved"


def test_a_repair_that_is_a_chain_is_shown_whole(tmp_path, capsys):
    statements = """real x > 0
refute r: x >= 1
  false: It is large.
  repair: fine
claim fine if x <= 1: x
  <= sqrt(x)
  <= 1"""
    report = knnproof.check(*written(tmp_path, a=statements))
    assert "Repair x≤x≤1 if x≤1 ✓ proved" in part(page(report), "p1-false-1")
    assert "proved: x <= sqrt(x) sqrt(x) <= 1 if x <= 1" in " ".join(printed(capsys, report).split())


def test_a_finding_explains_its_parameters_and_its_hypotheses(tmp_path):
    statements = """real far > 0
assume large: far >= 2
refute r: exists(c: forall(v: v <= c))  with v = c + 2
  false: It is bounded.
  repair: fine
claim fine(u) if u >= 1: u*far >= 2  by large"""
    [path] = written(tmp_path, a=statements)
    rows = {"u": "a weight", "v`, `c": "a value and its bound", "far": "a distance"}
    table = "| Name | Meaning |\n|---|---|\n" + "".join(f"| `{n}` | {w} |\n" for n, w in rows.items())
    path.write_text(f"{path.read_text('utf-8')}\n{table}", "utf-8")
    text = page(knnproof.check(path))
    finding = part(text, "p1-false-1")
    assert "assuming large:far≥2" in finding
    assert finding.endswith("far a distance far>0 u a weight v,c a value and its bound")
    assert part(text, "r1").count("a weight") == 1


def test_each_checker_is_counted_over_its_own_steps(report, capsys):
    lemma = report["lemma"]
    opinions = [
        Opinion(symbolic="agrees", evaluations=5),
        Opinion(left_open="a sign"),
        Opinion(symbolic="agrees", evaluations=1),  # The printed line, which is not proved.
    ]
    steps = tuple(replace(step, evidence=each) for step, each in zip(lemma.steps, opinions, strict=True))
    claims = (replace(lemma.claims[0], steps=steps),)
    changed = Report((replace(lemma, claims=claims, conclusions=claims),))
    sentence = "The kernel confirmed 3 of 3 steps, SymPy 1 of 2 proved steps, and mpmath 2 of 3 steps."
    assert sentence in printed(capsys, changed) and sentence in page(changed)
    found = json.loads(json.dumps(report_json.of_report(changed)))
    assert found["confirmed"]["sympy"] == {"steps": 1, "of": 2}
    listed = [(step["evaluations"], step["left_open"]) for step in found["results"][0]["steps"]]
    assert listed == [(5, ""), (0, "a sign"), (1, "")]


def test_the_terminal_fits_a_screen_and_gives_details_on_request(tmp_path, capsys):
    [path] = written(tmp_path, many="real x\n" + "\n".join(f"claim c{n}: x >= {n}" for n in range(30)))
    assert main(["check", str(path)]) == 1
    short = capsys.readouterr().out
    assert short.count("\n") <= 40 and "and 20 more" in short and "30 steps: 30 refuted." in short
    assert main(["check", str(path), "--details"]) == 1
    assert capsys.readouterr().out.count("It fails at") == 30


def test_names_hypotheses_and_models_of_a_users_file_are_typeset(tmp_path):
    path = tmp_path / "coin.md"
    table = "\n| Name | Meaning |\n|---|---|\n| `p`, `eps` | the bias, and the <u>error</u> |\n"
    path.write_text((SHIPPED / "examples/tutorial.md").read_text("utf-8") + table, "utf-8")
    text = page(knnproof.check(path))
    article = part(text, "r1")
    assert "p,ε the bias, and the <u>error</u>" in article and "<u>" not in text
    assert "heads a real number that depends on i, tosses 0≤heads≤1" in article
    assert "The model no_randomness tosses is drawn from {0 with mass 1}heads is a constant" in article
    assert "𝔼[heads]=p" in article.partition("What it rests on")[2]


def test_all_that_a_theorem_names_can_be_read_on_its_page():
    report = knnproof.check(SHIPPED / "knn-rates/theorem-5.md")
    text = page(report)
    article, statements = part(text, "r1"), part(text, "statements")
    for definition in ("Dnk=1k∑i=1kY(i,x)", "R(m)=dist(x,X(m,x))", "oball(z,r) the mass of the closed and"):
        assert definition in article
    assert "Section 1, weak margin condition G(t)≤c∗tα if 0<t≤1" in article.partition("What it rests on")[2]
    ids = re.findall(r' id="(.*?)"', text)
    assert len(ids) == len(set(ids)) and set(re.findall(r'href="#(.*?)"', text)) <= set(ids)
    trusted = [support.text for support in report.results[0].supports if support.kind == "trusted"]
    assert len(trusted) > 15 and all(re.search(rf'href="#s\d+-{name}"', text) for name in trusted)
    assert "sorted R(i)≤R(k)" in statements


def test_the_example_in_the_manual(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/language.md").read_text(encoding="utf-8")
    paper = paper_of(tmp_path, a=re.search(r"```chain\n(paper .*?)```", manual, re.DOTALL)[1])
    assert rows(paper) == [("Lemma 1", "yes", "after 1 repair: slip 1", "")]
    assert [finding.label for finding in paper.findings] == ["Slip 1", "False statement 1"]


def test_a_repair_is_shown_with_the_named_hypotheses_that_it_needs(tmp_path):
    statements = """real x, y
refute r: y >= 1
  false: It is large.
  repair: fine
assume large: x >= 2  @ (A1)
claim fine: x >= 1  by large"""
    text = page(knnproof.check(*written(tmp_path, a=statements)))
    assert "Repair x≥1 ✓ proved in its derivation assuming (A1)" in part(text, "p1-false-1")
    assert 'href="#r1-claim-large"' in text and text.count('id="r1-claim-large"') == 1
