"""Derivation files as tests in someone else's project."""

import os
import re
import subprocess
import sys

import pytest

GOOD = "```chain\nclaim small: 1 <= 2\nrefute large: 3 <= 2\ncite known: 1 <= 5\n```"
BAD = "```chain\nclaim wrong: 2 <= 1\n```"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "proofs").mkdir()
    files = {"proofs/good.md": GOOD, "proofs/notes.md": "# Notes", "bad.md": BAD, "pytest.ini": "[pytest]"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)

    def in_project(*options):
        command = [sys.executable, "-m", "pytest", "-p", "knnproof.pytest_plugin", "-rA", *options]
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout

    return in_project


def test_unasked_it_collects_and_imports_nothing(run, tmp_path):
    (tmp_path / "test_own.py").write_text(
        "import sys\ndef test_light():\n"
        "    assert not {'knnproof.derivation', 'knnproof.report', 'sympy', 'numpy'} & set(sys.modules)"
    )
    assert re.search(r"= 1 passed in", run())


def test_the_option_checks_each_claim(run):
    printed = run("--knnproof")
    assert "1 failed, 2 passed, 1 skipped" in printed and "FAILED bad.md::wrong" in printed
    assert "bad.md:2:14: refuted, where the file expects proved" in printed and "Traceback" not in printed


def test_the_setting_picks_files_and_an_unreadable_one_is_an_error(run, tmp_path):
    (tmp_path / "proofs/broken.md").write_text("```chain\nclaim c: y <= 1\n```")
    printed = run("-o", "knnproof_files=proofs/*.md", "--collect-only", "-q")
    assert "proofs/good.md::small" in printed and "bad.md" not in printed
    assert "broken.md:2:10: y is not declared" in printed and "InputError" not in printed
