"""What looks like a claim or a chain block is checked or refused."""

import pytest

import knnproof

GOOD = "```chain\nreal x\nclaim a: x^2 >= 0\n```\n\n"
FALSE = "claim b: 1 >= 2"


def check(tmp_path, text):
    (tmp_path / "proof.md").write_text(text, encoding="utf-8")
    return knnproof.check(tmp_path / "proof.md").results[0]


@pytest.mark.parametrize(
    "text",
    [
        *(
            f"{GOOD}```{label}\n{FALSE}\n```"
            for label in ("{chain}", "{.chain}", " Chain", "chain,ignore", "chain {#id}")
        ),
        f"{GOOD}- item\n\n  ```chain\n  {FALSE}\n  ```",
        f"```chain\n  informal i: some words\n  {FALSE}\n```",
    ],
)
def test_a_claim_is_checked(tmp_path, text):
    assert check(tmp_path, text).claims[-1].status == "refuted"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        *((f"```{label}\n{FALSE}\n```", 7) for label in ("", "text", "python", "proof")),
        *((f"```{label}\nassume x > 0\n```", 6) for label in ("chains", "cahin", "chai")),
        ("```\nassume x > 0\n```", 7),
        (f"```chain {FALSE}\n```", 6),
        (f"```chain {FALSE}```", 6),
        (f"``chain\n{FALSE}\n``", 6),
        (f"'''chain\n{FALSE}\n'''", 6),
        (FALSE, 6),
        (f"    {FALSE}", 6),
        (f"> - {FALSE}", 6),
        (f"<details>\n```chain\n{FALSE}\n```\n</details>", 7),
        (f"<!-- never closed\n\n```chain\n{FALSE}\n```", 8),
        ("```chain\nclaim b: x > 0\n  note: a remark\n  if x > 1\n```", 9),
        ("```chain\nclaim b: x\n  < x\n  note: a remark\n  + 1\n```", 10),
        *(
            (f"```chain\nclaim b: 1\n  < 2\n  note: if we could\n{row}\n```", 10)
            for row in (
                "    assume x >= 1",
                "  assume x > 0.",
                f"      {FALSE}",
                "  cliam c: x <= 1",
                "  != 0",
                "  claim a-b: x < 1.",
            )
        ),
        (f'```chain\ncite s: "a source"\n    {FALSE}\n```', 8),
        ("```\n>= 2\n```", 7),
        ("claim b: x in [0, 1]", 6),
        ("assume x > 0", 6),
        ("```knnproof\nassume x > 0\n```", 7),
        (f"Next: ```chain {FALSE} ```", 6),
        (f"<!-- to do\n\n```chain\n{FALSE}\n```\n<!-- done -->", 8),
        ("```chain\nuse knn\n  <= 1\n```", 8),
    ],
)
def test_a_claim_is_refused(tmp_path, text, line):
    with pytest.raises(knnproof.InputError) as caught:
        check(tmp_path, GOOD + text)
    assert caught.value.line == line


@pytest.mark.parametrize(
    "text",
    [
        f"<!--\n```chain\n{FALSE}\n```\n-->",
        f"```text\n# {FALSE}\n```",
        "Claim A: the error is <= 1, as a ```chain block shows.",
        "The second\nclaim: since x^2 >= 0 it holds. One can\nrefute this (take x = 0). We\nassume x > 0.",
        "- claim a: shows x^2 >= 0",
        "```\nreal 0m1.203s\n```",
        "```chain\ninformal i: we\n  use Hoeffding\n  for every\n  real x\n```",
        "```python\nclaim = 1\nreal = claim\n```",
        "```chain\ninformal i: we\n  assume that the noise is small, and\n  use it twice.\n```",
    ],
)
def test_prose_and_comments_stay_so(tmp_path, text):
    assert check(tmp_path, GOOD + text).exit_code == 0


def test_a_number_sign_among_words_starts_no_comment(tmp_path):
    text = GOOD + '```chain\ncite c: "Theorem #2 of Smith"  # a comment\n```'
    assert check(tmp_path, text).claims[-1].statement == "Theorem #2 of Smith"


def test_a_hypothesis_after_a_note_counts(tmp_path):
    text = (
        "```chain\n  real x\n  claim a: x^2 >= 0\n    note: a square\n  assume x > 1\n  claim b: x > 0\n```"
    )
    assert check(tmp_path, text).status == "proved"
