"""Pages that the product wrote, measured in real browsers."""

import io
from pathlib import Path
from statistics import median

import pytest
from PIL import Image

import knnproof
from knnproof.report.report_html import page
from tests.browser.browsers import SCREENS, program, started

FAULTS = Path(__file__).with_name("faults.js").read_text(encoding="utf-8")
UNFOLD = "document.querySelectorAll('details').forEach(part => part.open = true)"

#: Long words in a table, a fraction too wide for a phone, a long tall bracket, and a witness of many values.
AWKWARD = """# Concentration: an uncharacteristically wide page

| Assumption | Interpretation | Counterexamples | Generalisations |
|---|---|---|---|
| boundedness | straightforward | distinguishable | multidimensional |

```chain
real x > 0, first_weight > 0, second_weight > 0, third_weight > 0, p > 0
claim wide_fraction: (first_weight + second_weight + third_weight + x^2 + p)/2 >= 0
claim long_bracket: 2*(first_weight/2 + second_weight/3 + third_weight/4 + x/5 + p/6) >= 0
claim short_bracket: x + x + x + x + x + x + x + x + x + [x + p < 2] >= 0
claim ranked: x
  <= 2*x  @ (1)
     printed <= x/2
  <= 6*x  @ (2)
real A_mean, B_moment, M_maximum
claim many_values if p == 1/10 and B_moment == 1000 and M_maximum == 100: A_mean*B_moment*M_maximum <= p
result ranked
```
"""


@pytest.fixture(
    scope="module",
    params=[
        ("chromium", "light"),
        ("chromium", "dark"),
        pytest.param(("firefox", "dark"), marks=pytest.mark.slow),
        pytest.param(("firefox", "light"), marks=pytest.mark.slow),
    ],
    ids="-".join,
)
def reader(request):
    name, theme = request.param
    if program(name) is None:
        pytest.skip(f"no {name} on PATH")
    with started(name, theme) as browser:
        yield browser, theme


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    source = tmp_path_factory.mktemp("awkward") / "proof.md"
    source.write_text(AWKWARD, encoding="utf-8")
    source.with_suffix(".html").write_text(page(knnproof.check(source)), encoding="utf-8")
    return source.with_suffix(".html")


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    path = tmp_path_factory.mktemp("audit") / "audit.html"
    path.write_text(page(knnproof.audit()), encoding="utf-8")
    return path


def opened(reader, path, screen="phone"):
    browser, _ = reader
    browser.open(path, *SCREENS[screen])
    browser.value(UNFOLD)
    return browser


def faults(browser):
    kinds = ("brokenWords", "outOfReach", "clippedLabels", "faintText")
    return {kind: found for kind in kinds if (found := browser.value(f"{FAULTS}.{kind}()"))}


def greys(browser, element, insets):
    """The usual grey, from 0 to 255, down the element at each inset from its left or, if negative, right."""
    box = browser.bring_into_view(element)
    seen = Image.open(io.BytesIO(browser.screenshot())).convert("L")
    rows = range(round(box["top"]) + 3, min(round(box["bottom"]) - 3, seen.height))
    columns = [round(box["left" if inset > 0 else "right"]) + inset for inset in insets]
    return [median(seen.getpixel((column, row)) for row in rows) for column in columns]


def shaded_edges(browser, element):
    """Whether its left and its right edge differ from the ground between them."""
    left, right, *between = greys(browser, element, [3, -3, *range(20, 90, 5)])
    return [abs(edge - median(between)) > 40 for edge in (left, right)]


def formula_of(claim):
    return f"document.querySelector('[id$=claim-{claim}] .formula')"


@pytest.mark.parametrize("screen", SCREENS)
def test_nothing_is_broken_clipped_faint_or_out_of_reach(reader, awkward, screen):
    browser = opened(reader, awkward, screen)
    assert browser.value("document.images.length") >= 4
    assert faults(browser) == {}


def test_a_shadow_lies_on_each_side_where_a_formula_is_cut(reader, awkward):
    browser, fraction = opened(reader, awkward), formula_of("wide_fraction")
    assert shaded_edges(browser, fraction) == [False, True]
    browser.value(f"{fraction}.scrollLeft = 10000")
    assert shaded_edges(browser, fraction) == [True, False]
    browser.value(f"{fraction}.scrollLeft -= 6")
    assert shaded_edges(browser, fraction) == [True, True]
    assert shaded_edges(browser, formula_of("ranked")) == [False, False]
    assert shaded_edges(browser, "document.querySelector('.prose table')") == [False, True]


def test_a_long_bracket_is_broken_and_a_short_one_is_not(reader, awkward):
    browser = opened(reader, awkward)
    assert not browser.value(f"{FAULTS}.scrollers().includes({formula_of('long_bracket')})")
    for width in range(200, 400, 25):
        browser.value(f"{formula_of('short_bracket')}.style.width = '{width}px'")
        braces = f"[...{formula_of('short_bracket')}.querySelectorAll('mo')]"
        braces += ".filter(mo => '{}'.includes(mo.textContent)).map(mo => mo.getBoundingClientRect().top)"
        opening, closing = browser.value(braces)
        assert opening == pytest.approx(closing, abs=3)


def test_the_page_and_its_pictures_follow_the_theme(reader, awkward):
    browser, theme = opened(reader, awkward), reader[1]
    for element in ("document.body", "document.images[0]"):
        [grey] = greys(browser, element, [2])
        assert grey < 40 if theme == "dark" else grey > 240


def test_the_numbers_of_a_theorems_slips_stay_on_one_line(reader, tmp_path):
    links = "".join(f"  <= {n}*x\n     printed <= x/{n}\n" for n in range(2, 7))
    source = tmp_path / "slips.md"
    source.write_text(f"```chain\nreal x > 0\nclaim c: x\n{links}result c @ Lemma 1\n```\n", "utf-8")
    source.with_suffix(".html").write_text(page(knnproof.check(source)), encoding="utf-8")
    tops = "[...document.querySelectorAll('.theorems td a')].map(link => link.getBoundingClientRect().top)"
    found = opened(reader, source.with_suffix(".html")).value(tops)
    assert len(found) == 5 and len(set(found)) == 1


def test_dejavu_math_is_the_font_where_no_other_is_installed(reader, awkward):
    families = opened(reader, awkward).value("getComputedStyle(document.querySelector('math')).fontFamily")
    assert families.endswith('"DejaVu Math TeX Gyre", math')


@pytest.mark.slow
@pytest.mark.parametrize("screen", SCREENS)
def test_the_audit(reader, audit, screen):
    browser = opened(reader, audit, screen)
    assert faults(browser) == {}
    for number in range(browser.value(f"(window.cut = {FAULTS}.scrollers()).length")):
        assert shaded_edges(browser, f"cut[{number}]")[1], browser.value(f"cut[{number}].textContent")
