import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knnproof import InputError
from knnproof.derivation.loading import SHIPPED, Loader

CLEAN = """# Title

```chain
real x > 0
let y = x + 1
claim grows: log(y)
  <= x  # a comment
   < y
```
"""


def read(tmp_path, text):
    path = tmp_path / "proof.md"
    path.write_bytes(text.encode())
    return Loader().load(path)


def block(*rows):
    return "```chain\n" + "\n".join(rows) + "\n```\n"


def test_a_chain_links_its_lines(tmp_path):
    document = read(tmp_path, CLEAN)
    [claim] = document.entries
    assert document.title == "Title"
    assert [(line.place.line, str(line.goal)) for line in claim.lines] == [
        (7, "log(x + 1) <= x"),
        (8, "x < x + 1"),
    ]
    assert str(claim.body) == "log(x + 1) < x + 1"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("```", "~~~"),
        CLEAN.replace("chain", "Chain").replace("claim", "Claim").replace("real", "REAL"),
        CLEAN.replace("  <=", "\n\t≤").replace("   <", "<"),
        CLEAN.replace("\n", "\n> "),
        CLEAN.removesuffix("```\n"),
    ],
    ids=["crlf", "bom", "tildes", "case", "layout", "quoted", "unclosed"],
)
def test_files_as_people_save_them(tmp_path, saved):
    assert read(tmp_path, saved).entries[0].body is read(tmp_path, CLEAN).entries[0].body


@pytest.mark.parametrize(
    ("rows", "line", "message"),
    [
        (["real alpha", "claim c: alpah > 0"], 3, "did you mean alpha?"),
        (["real x", "clam c: x <= x"], 3, "did you mean claim?"),
        (["real x", "claim c: x", " <= x + 1", " >= x"], 5, "cannot go on with >="),
        (["real x", "claim c: x <= x by hoefding"], 3, "did you mean hoeffding?"),
        (["real x", "claim c: x <= x by c"], 3, "no statement named c"),
        (["real x", "integer x"], 3, "already has another meaning"),
        (["theorem free: 1 <= 0"], 2, "only the library"),
        (["real x", "condition h: x > 0", "claim c: x > 0 by h"], 4, "needs `assume h`"),
        (["integer n >= 1", "asymptotic n", "claim c: n", " <= O(1) with n"], 5, "may not depend on n"),
        (["use knn", "let G(t) = mu([D(x) <= t])", "claim c: G(D(x)) <= 1"], 4, "may not depend on x"),
        (["use knn", "claim c: x + 1 > 0"], 3, "found a point"),
        (["use nowhere"], 2, "no file nowhere.md"),
        (["use proof"], 2, "use each other"),
        (
            ["real x", "let a = x*x", *(f"let {'a' * (n + 1)} = {'a' * n}+{'a' * n}" for n in range(1, 30))],
            17,
            "limit",
        ),
    ],
)
def test_errors_give_the_line_and_the_cause(tmp_path, rows, line, message):
    with pytest.raises(InputError) as caught:
        read(tmp_path, block(*rows))
    assert message in caught.value.cause
    assert (caught.value.file.endswith("proof.md"), caught.value.line) == (True, line)


def test_an_indented_block_is_not_skipped_in_silence(tmp_path):
    with pytest.raises(InputError, match="indented"):
        read(tmp_path, "text\n\n    ```chain\n    claim c: 1 <= 0\n    ```\n")


SAMPLE = (
    (SHIPPED / "knn-rates" / "lemma-2.md")
    .read_text(encoding="utf-8")
    .replace("use setting", "use knn-rates/setting")
)
LOADER = Loader()


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    st.integers(0, len(SAMPLE)),
    st.integers(0, 12),
    st.sampled_from(["", "(", ":", "\n", ",", "=", "by", " ~ ", '"']),
)
def test_a_damaged_file_is_read_or_refused(start, length, inserted):
    try:
        document = LOADER.load(
            f"{start}-{length}-{len(inserted)}.md", SAMPLE[:start] + inserted + SAMPLE[start + length :]
        )
    except InputError as error:
        assert error.file and error.line
    else:
        assert document.parts
