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
        f'```chain\ncite s: "a source"\n    {FALSE}\n```',
        f"```chain\nclaim a: 1\n  <= 2\n  note: a remark\n        {FALSE}\n```",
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
        "```python\nclaim = 1\nreal = claim\n```",
        "```chain\ninformal i: we\n  assume that the noise is small, and\n  use it twice.\n```",
    ],
)
def test_prose_and_comments_stay_so(tmp_path, text):
    assert check(tmp_path, GOOD + text).exit_code == 0


def test_a_hypothesis_after_a_note_counts(tmp_path):
    text = (
        "```chain\n  real x\n  claim a: x^2 >= 0\n    note: a square\n  assume x > 1\n  claim b: x > 0\n```"
    )
    assert check(tmp_path, text).status == "proved"
