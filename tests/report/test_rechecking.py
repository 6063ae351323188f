"""An edited file gets the statuses of a check from nothing, and only what the edit reaches is decided."""

import pytest

import knnproof
from knnproof.checking import jobs
from knnproof.checking.cache import Cache
from knnproof.checking.documents import check_documents
from knnproof.derivation.loading import Loader

LINES = [
    "```chain",
    "real x >= 1",
    "let h = x^2",
    "cite small: x <= 3",
    "claim first: x",
    "  <= h",
    "  <= 2*h",
    "claim second: x <= 3*h  by first",
    "claim third: x <= 4  by small",
    "```",
]


@pytest.fixture
def decided(monkeypatch):
    numbers, search = [], jobs.search_lines

    def counted(assignments):
        numbers.extend(assignment.place.line for assignment in assignments)
        return search(assignments)

    monkeypatch.setattr(jobs, "search_lines", counted)
    return numbers


@pytest.mark.parametrize(
    ("number", "text", "reached"),
    [
        (6, "  <= h/2", [6, 7]),
        (7, "  <= h/2", [7, 8]),
        (4, "cite small: x <= 5", [9]),
        (2, "real x >= 0", [6, 7, 8, 9]),
        (3, "let h = sqrt(x)", [6, 7, 8]),
    ],
)
def test_a_derivation(tmp_path, decided, number, text, reached):
    path = tmp_path / "proof.md"
    path.write_text("\n".join(LINES))
    [before] = knnproof.check(path)
    path.write_text("\n".join([*LINES[: number - 1], text, *LINES[number:]]))
    decided.clear()
    [after] = check_documents([Loader().load(path)], Cache(before.found))
    statuses = [step.status for step in after.steps]
    assert sorted(decided) == reached
    assert statuses == [step.status for step in knnproof.check(path).results[0].steps]
    assert statuses != [step.status for step in before.steps]


def test_a_paper(tmp_path, decided):
    path = tmp_path / "paper.tex"
    path.write_text("\\[ 2x \\le x^2 + 1 \\]\n\\[ y^2 \\le 2y \\quad \\text{for small } y \\]")
    paper = knnproof.explore(path)
    decided.clear()
    assert "refuted" in repr(paper.changed(2, r"\[ y^2 \le 3y \]"))
    assert decided == [2]
