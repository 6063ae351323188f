"""The ranking of constant factors, against values worked out by hand."""

import re
from math import e, exp, prod

import pytest

import knnproof
from knnproof.derivation.loading import SHIPPED
from knnproof.report import pictures
from knnproof.report.factors import measuring
from knnproof.report.factors.ranking import rankings, times
from knnproof.report.outline import outline
from knnproof.report.report_html import page

COIN = """
source w
real Z on w in [1, 3]
model coin:
  w ~ {1: 1/2, 3: 1/2}
  Z = w[1]
"""


@pytest.fixture
def checked(tmp_path):
    def check(text):
        path = tmp_path / "proof.md"
        path.write_text(f"```chain\n{text.strip()}\n```\n", encoding="utf-8")
        report = knnproof.check(path)
        assert report.exit_code == 0
        return report

    return check


def ranked(report):
    """The last ranking, whose factors must multiply to its total."""
    ranking = rankings(outline(report.results[0]))[-1]
    if ranking.total is not None:
        product = prod(factor.size for factor in ranking.factors) * ranking.remainder
        assert product == pytest.approx(ranking.total, rel=1e-9)
    return ranking


def sizes(ranking):
    return [(factor.claim, pytest.approx(factor.size)) for factor in ranking.factors]


def test_lemma_3_against_its_integrals_by_hand():
    """x is uniform on (0, 1), a = |2x - 1| is too, n = 2, k = 1, C* = 2, and so the level is a/4."""
    ranking = ranked(knnproof.check(SHIPPED / "knn-rates/lemma-3.md"))
    # I is the mean of a P(|X - x| >= a/4), where each of two points must miss an interval about x. Below
    # a = 2/3 that has the length a/2, and above it is cut by an end to 1/2 - a/4.
    below, above = [1, -1, 1 / 4], [1 / 4, 1 / 4, 1 / 16]
    truth = sum(c * (2 / 3) ** (p + 2) / (p + 2) for p, c in enumerate(below))
    truth += sum(c * (1 - (2 / 3) ** (p + 2)) / (p + 2) for p, c in enumerate(above))
    tail = exp(-1) * 2
    by_mass = 1 / 2 - 1 / 6 + 1 / 64  # The mean of a (1 - a/4)^2.
    values = [truth, by_mass, 1 / 2, (tail + 1) / 2, tail + 1 / 2, tail + 4, tail + 16]
    names = ["lipschitz_step", "count_tail", "count_tail", "weighted_tail", "weighted_tail", "wide_margin"]
    expected = [(name, b / a) for name, a, b in zip(names, values, values[1:], strict=False)]
    assert ranking.case.startswith("in the model uniform") and "n = 2" in ranking.case
    assert ranking.total == pytest.approx((tail + 16) / truth)
    assert sorted(expected, key=lambda pair: -pair[1]) == sizes(ranking)
    assert ranking.factors[-1].name == "(12), step 1"
    assert ranking.factors[1].name == "a step used for (14), line 2"


def test_lemma_3_with_a_single_sample(monkeypatch):
    """The threshold is then 8, and one point misses an interval of the length a/2 or 1/2 - a/4."""
    families = measuring.families

    def only_that_model(theorem, models, *others):
        return families(theorem, [model for model in models if model.name == "one_sample"], *others)

    monkeypatch.setattr(measuring, "families", only_that_model)
    ranking = ranked(knnproof.check(SHIPPED / "knn-rates/lemma-3.md"))
    assert ranking.total == pytest.approx((2 / e + 64) / (10 / 27))
    assert sizes(ranking)[0] == ("wide_margin", (2 / e + 64) / (2 / e + 8))
    assert (times(ranking.total), times(ranking.factors[0].size)) == ("×175", "×7.41")


def test_a_claim_is_opened_with_its_arguments_beside_the_other_summands(checked):
    report = checked("""
real x
assume x == 3
claim grow(u) if u >= 1: u
  <= u^2
  <= 2*u^2
claim top: 10 + 2*x
  <= 10 + 2*(2*x)^2  by grow(2*x)
  <= 100
""")
    ranking = ranked(report)
    assert (ranking.case, ranking.total) == ("at x = 3", pytest.approx(100 / 16))
    assert sizes(ranking) == [("grow", 46 / 16), ("grow", 82 / 46), ("top", 100 / 82)]
    assert [factor.line for factor in ranking.factors] == [5, 6, 9]


def test_a_claim_is_opened_under_the_mean_where_it_is_used(checked):
    report = checked(f"""{COIN}
claim square: Z
  <= Z^2
  <= 3*Z
claim top: E(Z) <= 3*E(Z) + 1  by square
""")
    assert sizes(ranked(report)) == [("square", 5 / 2), ("square", 6 / 5), ("top", 7 / 6)]


def test_a_claim_is_opened_under_an_integral_at_its_variable(checked):
    report = checked("""
real f(real)
assume small(s): f(s) <= s^2  if 0 <= s <= 1
assume finite(integral(f(s), s, 0, 1))
model cubic:
  f(s) = s^3
claim line(t) if 0 <= t <= 1: f(t)
  <= t^2  by small
  <= t
claim top: integral(f(s), s, 0, 1)
  <= integral(s, s, 0, 1)  by line
   = 1/2
""")
    assert sizes(ranked(report)) == [("line", 3 / 2), ("line", 4 / 3)]


def test_a_lower_bound_that_subtracts_an_upper_one(checked):
    report = checked("""
real f(real)
assume half: f(1) <= 1
model unit:
  f(s) = s/2
claim upper: f(1)
  <= 1  by half
  <= 4
claim top: 5 - f(1) >= 1  by upper
""")
    ranking = ranked(report)
    assert sizes(ranking) == [("upper", 4), ("upper", 4.5 / 4)]
    assert "from 4 to 1." in ranking.factors[0].remarks[0]


def test_a_claim_that_cannot_be_placed_stays_in_the_step_and_is_named(checked):
    report = checked("""
real c
real f(real) in [1, 2]
assume bound: exp(f(c)) <= 4
model unit:
  f(s) = 1
claim known: exp(f(c))
  <= 4  by bound
  <= exp(3)
claim top: f(c)^2 <= 9  by known
""")
    ranking = ranked(report)
    assert sizes(ranking) == [("top", 9)]
    assert "Whatever known may lose" in " ".join(ranking.factors[0].remarks)


def test_small_factors_are_a_remainder(checked):
    ranking = ranked(checked("claim top: 1\n" + "".join(f"  <= {n}\n" for n in range(2, 11))))
    assert sizes(ranking) == [("top", (n + 1) / n) for n in range(1, 7)]
    assert (ranking.others, ranking.remainder) == (3, pytest.approx(10 / 7))


def test_the_six_largest_are_listed_however_small(checked):
    ranking = ranked(checked("claim top: 1000\n  <= 2000\n  <= 2001\n  <= 2002"))
    assert (len(ranking.factors), ranking.others) == (3, 0)


@pytest.mark.parametrize(
    ("chain", "warning"),
    [
        ("P(Z > 2)\n  <= 1\n  <= 2", "never above 1,"),
        ("P(Z > 2) - P(Z > 5)\n  <= 1\n  <= 2", "never above 1,"),
        ("E((Z - 2)^2)/2\n  <= 1\n  <= 2", "never above 0.5,"),
        ("E(Z)\n  >= 1\n  >= 1/2", "never below 1,"),
        ("E(Z)\n  <= E(Z) + 1/4\n  <= E(Z) + 1/2", ""),
        ("1\n  <= 2\n  <= 3", ""),
    ],
)
def test_a_bound_that_says_nothing_in_its_case_is_called_so(checked, chain, warning):
    account = ranked(checked(f"{COIN}claim top: {chain}")).account
    assert warning in account and ("the bound says nothing" in account) == bool(warning)


def test_a_point_meets_conditions_that_no_round_value_does(checked):
    ranking = ranked(checked("real 211 < x < 212\nclaim top: x\n  <= 212\n  <= 300"))
    assert 300 / 212 < ranking.total < 300 / 211


def test_a_series_is_summed(checked):
    ranking = ranked(checked("claim top: sum(1/factorial(j), j, 0, oo)\n   = e\n  <= 3\n  <= 6"))
    assert sizes(ranking) == [("top", 2), ("top", 3 / e)]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("real x > 0\nclaim top: -x\n  <= x\n  <= 2*x", "a side is 0 or negative"),
        ("real x > 0\nclaim top: 0\n  <= x\n  <= 2*x", "a side is 0 or negative"),
        ("claim top: 1\n  <= exp(1000)\n  <= exp(2000)", "could not be evaluated"),
        ("claim top(f(real)): 1\n  <= 1 + f(0)^2\n  <= 2 + f(0)^2", "about any function"),
    ],
)
def test_it_says_why_there_are_no_factors(checked, text, why):
    report = checked(text)
    assert ranked(report).total is None and why in page(report)
    assert not pictures.of_losses(outline(report.results[0]))


def test_a_bound_that_is_attained_loses_nothing(checked):
    ranking = ranked(checked("real x >= 1\nclaim top: x\n  <= x^2\n  <= x^3"))
    assert (ranking.case, ranking.total, ranking.factors) == ("at x = 1", 1, ())


def test_the_product_holds_when_the_effort_runs_out(checked, monkeypatch):
    """Each claim uses the one before twice, so that there are 64 steps to open."""
    lines = ["real f(real) in [1, 2]", "assume flat(u): f(u) <= 3/2", "model one:\n  f(u) = 1"]
    lines += ["let g0(u) = f(u)", "claim c0(u): g0(u) <= 3/2  by flat"]
    for n in range(1, 7):
        lines.append(f"let g{n}(u) = g{n - 1}(u) + g{n - 1}(u + {2**n})")
        lines.append(f"claim c{n}(u): g{n}(u) <= {3 * 2 ** (n - 1)}  by c{n - 1}(u), c{n - 1}(u + {2**n})")
    report = checked("\n".join(lines))
    assert ranked(report).others == 64 - 6
    monkeypatch.setattr(measuring, "_EFFORT_FOR_A_WALK", 20_000)
    ranking = ranked(report)
    assert ranking.total == pytest.approx(1.5)
    assert "may lose here is counted" in " ".join(ranking.factors[0].remarks)


def test_the_page_and_the_plot_give_the_case_the_total_and_the_places(checked):
    report = checked("claim first: 1\n <= 2\n <= 14  @ (3) <b>\nclaim second: 1 <= 21 by first")
    text = page(report)
    table = re.search(r'<table class="losses">.*?</table>', text, re.DOTALL)[0]
    assert re.findall(r"×([\d.]+)", table) == ["7", "2", "1.5", "21"]
    assert "the left side is 1 and the right side 21: a loss of ×21 in all" in text
    assert ">(3) &lt;b&gt;</a>" in table
    assert all(f'id="{target}"' in text for target in re.findall(r'href="#([^"]+)"', table))
    [panel] = pictures.of_losses(outline(report.results[0]))
    assert (
        panel.caption == "second loses ×21 as it stands"
        and "×7  (3) &lt;b&gt;" in pictures.svg(panel).decode()
    )


def test_a_loss_is_not_laid_to_an_argument_that_was_replaced(checked):
    report = checked("claim top: 1  @ (5)\n  <= 2\n  <= 6\n  replaces: The paper cites this bound.")
    assert {factor.name for factor in ranked(report).factors} == {"(5), by another argument"}


def test_a_factor_near_1_is_not_shown_as_1():
    assert list(map(times, [1, 1.00004, 1.006, 1.37, 1234.5])) == [
        "×1",
        "×1.00004",
        "×1.006",
        "×1.37",
        "×1234",
    ]
