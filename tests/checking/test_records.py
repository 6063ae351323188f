"""A shipped bound is proved once for each edition of the package, and no other record is believed."""

import pytest

from knnproof.bounds import statements
from knnproof.checking import documents, records
from knnproof.errors import InputError

RESULT = "knn-rates/proposition-4-sharp"


@pytest.fixture
def fresh(tmp_path, monkeypatch):
    """Looks the statement up as a new process would, and says whether that took a proof."""
    proofs, check = [], documents.check_documents
    monkeypatch.setattr(records, "FOLDER", tmp_path / "records")
    monkeypatch.setattr(documents, "check_documents", lambda *a, **k: proofs.append(1) or check(*a, **k))

    def look_up():
        monkeypatch.setattr(statements, "_FOUND", {})
        before = len(proofs)
        return statements.proved_statement(RESULT), len(proofs) > before

    return look_up


def test_a_record_gives_the_statement_that_the_proof_gave(fresh):
    (first, proved), (second, proved_again) = fresh(), fresh()
    assert (proved, proved_again) == (True, False)
    assert first == second and "discrete_lipschitz" in second.hypotheses


@pytest.mark.parametrize("content", [b"", b"[]", b"\xff", b'{"another edition": ["proved", []]}'])
def test_a_damaged_or_outdated_record_is_not_used(fresh, content):
    first, _ = fresh()
    [file] = records.FOLDER.iterdir()
    file.write_bytes(content)
    assert fresh() == (first, True)


def test_a_folder_that_cannot_be_written_costs_only_time(fresh):
    records.FOLDER.write_text("a file in its place")
    assert [fresh()[1], fresh()[1]] == [True, True]


@pytest.mark.parametrize("name", ["kernel/rules.py", "library/knn.md", "derivations/lemma.md"])
def test_any_change_to_the_package_makes_a_new_edition(tmp_path, monkeypatch, name):
    monkeypatch.setattr(records, "PACKAGE", tmp_path)
    (tmp_path / name).parent.mkdir()
    editions = set()
    for text in ("1", "2"):
        (tmp_path / name).write_text(text)
        editions.add(records._edition.__wrapped__())
    assert len(editions) == 2


def test_a_refuted_result_gives_no_bound_and_no_record(fresh):
    with pytest.raises(InputError):
        statements.proved_statement("mimicking/update-count")
    assert not records.FOLDER.exists()


def test_a_cited_statement_is_no_proved_bound(monkeypatch):
    [entry] = statements.shipped_document(RESULT).results[:1]
    monkeypatch.setattr(statements, "_FOUND", {entry: records.Record("cited", ["cited: folklore"])})
    with pytest.raises(InputError, match="is cited"):
        statements.proved_statement(RESULT)
