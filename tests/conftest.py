import pytest

import knnproof


@pytest.fixture
def checked(tmp_path):
    """Checks the statements of one chain block, beside other files that it may use, and gives the result."""

    def check(statements, **others):
        for name, text in {"proof": statements, **others}.items():
            (tmp_path / f"{name}.md").write_text(f"```chain\n{text}\n```\n", encoding="utf-8")
        return knnproof.check(tmp_path / "proof.md").results[0]

    return check
