"""Small inputs on which 0.2.0 passed something false, accused something true, or crashed. Model-labelled."""

import json
from pathlib import Path

import pytest

from knnproof.cli import main

CASES = [json.loads(row) for row in Path(__file__).with_name("faults.jsonl").read_text("utf-8").splitlines()]
#: The others are refused, with exit code 2.
CODES = {
    "witness-ignores-a-hypothesis": {3},
    "claim-swallowed-by-a-note": {1},
    "fence-in-braces": {1},
    "crash-symbol-in-a-tail-integral": {0, 3},
    "crash-independent-events": {0},
    "crash-positive-part": {0, 3},
    "superscript-letter": {0},
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_exit_code(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in case["files"].items():
        Path(name).write_text(text, encoding="utf-8")
    code = main(case["args"])
    assert code != int(case["truth"])
    assert code in CODES.get(case["id"], {2})
