"""The page, as markup and in a real browser."""

import html
import json
import os
import re
import shutil
import subprocess
from fractions import Fraction
from html.parser import HTMLParser
from math import isnan

import pytest

from knnproof.cli import main
from knnproof.derivation.loading import SHIPPED, Loader
from knnproof.derivation.parser import parse_formula
from knnproof.report import samples

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


def tags(text):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda name, attributes: found.append((name, dict(attributes)))
    parser.feed(text)
    return found


def section(text, name):
    inner = re.search(rf'<section[^>]* id="{name}".*?</section>', text, re.DOTALL)[0]
    return " ".join(re.sub(r"<[^>]*>", "", inner).split())


def test_the_summary_sorts_each_claim_by_its_status(mixed_page):
    files, fails, cited = (section(mixed_page, name) for name in ("files", "fails", "cited"))
    assert files.endswith("1 finding; 7 claims: 2 proved, 1 undefined, 1 refuted, 1 informal, 2 cited")
    assert re.findall(r"(\w+), line (\d+)", fails) == [("slip", "20"), ("hole", "21")]
    assert re.findall(r"(stirling|tight|doubled) .&#160;(\w+)", cited) == [
        ("stirling", "cited"),
        ("tight", "informal"),
        ("doubled", "cited"),
    ]
    assert "1 citation and 1 informal statement have no steps, and so are in no count of steps." in cited
    assert "1 claim follows from a citation, with 1 step counted as cited." in cited
    assert "Slip 1: tangent, line 16" in section(mixed_page, "p1-slip-1")


def test_markup_stays_text_and_nothing_is_fetched(mixed_page):
    found = tags(mixed_page)
    assert not {name for name, _ in found} & {"script", "iframe", "u", "link"}
    ids = {attributes.get("id") for _, attributes in found}
    for _, attributes in found:
        assert attributes.get("src", "data:").startswith("data:")
        assert "href" not in attributes or attributes["href"].removeprefix("#") in ids
    for typed in ("<script>tight</script>", "![alt](far.png)", "<u>is</u>", "<iframe>textbook"):
        assert typed in html.unescape(mixed_page)
    assert "<em>prose</em>" in mixed_page


def test_each_counterexample_has_its_witness_and_pictures(mixed, mixed_page):
    witnessed = [step for step in mixed.results[0].steps if step.verdict.witness]
    captions = [attributes["alt"] for name, attributes in tags(mixed_page) if name == "img"]
    assert len(witnessed) == 3
    for step in witnessed:
        assert f"at x = {step.verdict.witness['x']}" in mixed_page
        assert f"Line {step.line}: the two sides" in captions


def test_curves_are_the_checked_sides_within_the_domain():
    sides = samples.sides_near(parse_formula("x^2 <= x"), [parse_formula("x <= 3")], {"x": Fraction(2)})
    for place, left, right in zip(sides.places, sides.left, sides.right, strict=True):
        assert isnan(left) if place > 3 else (left, right) == pytest.approx((place**2, place))


def test_a_model_is_drawn_from_its_own_formula():
    document = Loader().load(SHIPPED / "knn-rates/setting.md")
    [graph] = samples.graphs(document, document.models["atoms"], document.scope.names["a"].term, {})
    assert (graph.name, graph.places, graph.values, graph.masses) == (
        "D",
        [1, 2],
        [0.5, -0.25],
        ["2/3", "1/3"],
    )


def test_the_command_writes_the_page_and_keeps_its_exit_code(tmp_path, capsys):
    source, target = tmp_path / "a.md", tmp_path / "a.html"
    source.write_text("```chain\nclaim wrong: 2 <= 1\n```")
    assert main(["check", str(source), "--json", "--html", str(target)]) == 1
    assert json.loads(capsys.readouterr().out)["results"][0]["status"] == "refuted"
    written = target.read_text(encoding="utf-8")
    assert "wrong, line 2" in section(written, "fails")
    assert f"knnproof check {source}" in written and "z3-solver" in written
    assert main(["check", str(source), "--html", str(target), "--notebook", str(target)]) == 2
    assert target.read_text(encoding="utf-8") == written


@pytest.mark.parametrize("name", ["proof.md", "missing/page.html", ".", ""])
def test_an_unusable_output_is_refused_before_the_check(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stopped:
        main(["audit", "--html", name])
    assert stopped.value.code == 2 and not list(tmp_path.iterdir())


_MEASURE = """
window.onload = () => document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(
  ({contentDocument: page}) => {
    const box = selector => page.querySelector(selector).getBoundingClientRect().toJSON();
    return {
      title: page.title,
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      pictures: [...page.images].map(image => image.naturalWidth),
      summary: box("header"),
      printed: box(".pair .refuted"), repaired: box(".pair .proved"),
      above: box("mfrac > :first-child"), below: box("mfrac > :last-child"),
    };
  }));
"""


@pytest.mark.skipif(CHROMIUM is None, reason="no Chromium on PATH")
def test_layout_in_a_browser_on_a_desktop_and_a_phone(mixed_page, tmp_path):
    frames = (
        f'<iframe width={w} height=700 srcdoc="{html.escape(mixed_page)}"></iframe>' for w in (1280, 360)
    )
    host = tmp_path / "host.html"
    host.write_text(f'<meta charset="utf-8">{"".join(frames)}<script>{_MEASURE}</script>', encoding="utf-8")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    flags += " disable-component-update dump-dom" + " no-sandbox" * (
        hasattr(os, "geteuid") and os.geteuid() == 0
    )
    command = [CHROMIUM, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}/profile"]
    dom = subprocess.run([*command, host.as_uri()], capture_output=True, text=True, check=True, timeout=300)
    desktop, phone = json.loads(html.unescape(re.search(r"<body>(.*)</body>", dom.stdout, re.DOTALL)[1]))
    for seen in (desktop, phone):
        assert seen["title"].startswith("Tails <script>") and seen["overflow"] == 0
        assert len(seen["pictures"]) == 6 and all(seen["pictures"])
        assert seen["above"]["bottom"] <= seen["below"]["top"]
    assert 0 < desktop["summary"]["bottom"] < phone["summary"]["bottom"] < 700
    assert desktop["printed"]["top"] == desktop["repaired"]["top"]
    assert phone["printed"]["bottom"] <= phone["repaired"]["top"]
