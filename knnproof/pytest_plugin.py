"""Derivation files as pytest tests, one for each claim.

pytest loads this in every project that has knnproof installed, so it collects nothing until it is asked to,
and imports the checker only then.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from knnproof.errors import InputError, printable

if TYPE_CHECKING:
    from knnproof.checking.results import Claim, Result
    from knnproof.derivation.document import Document

_CHAIN_BLOCK = re.compile(rb"(```|~~~)[ \t{.]*chain\b", re.IGNORECASE)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("knnproof").addoption(
        "--knnproof", action="store_true", help="check the claims of each .md file that has a chain block"
    )
    parser.addini("knnproof_files", "patterns of derivation files to check, from the root folder", "args")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> Derivation | None:
    if file_path.suffix.lower() == ".md" and _is_wanted(file_path, parent.config):
        return Derivation.from_parent(parent, path=file_path)
    return None


def _is_wanted(path: Path, config: pytest.Config) -> bool:
    root = config.rootpath
    name = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
    listed = any(fnmatch(name, pattern.removeprefix("./")) for pattern in config.getini("knnproof_files"))
    try:
        return bool((listed or config.getoption("knnproof")) and _CHAIN_BLOCK.search(path.read_bytes()))
    except OSError:
        return True  # Collecting it says why it cannot be read.


class Derivation(pytest.File):
    """It is read when collected, and checked once, when the first of its claims is run."""

    document: Document

    def collect(self) -> Iterator[ClaimTest]:
        from knnproof.derivation.document import CHECKED
        from knnproof.derivation.loading import Loader

        try:
            self.document = Loader().load(self.path)
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for entry in self.document.stated:
            test = ClaimTest.from_parent(self, name=entry.name, file=self, line=entry.place.line or 1)
            if entry.role not in CHECKED:
                test.add_marker(pytest.mark.skip(f"`{entry.role}` is not checked"))
            yield test

    @cached_property
    def outcome(self) -> Result | InputError:
        from knnproof.checking.documents import check_documents

        try:
            return check_documents([self.document]).results[0]
        except InputError as error:
            return error


class ClaimTest(pytest.Item):
    """It passes if the claim comes out as its file says. One that is only cited or informal is skipped."""

    def __init__(self, *, file: Derivation, line: int, **others: Any) -> None:
        super().__init__(**others)
        self.file, self.line = file, line

    def runtest(self) -> None:
        result = self.file.outcome
        if isinstance(result, InputError):
            pytest.fail(str(result), pytrace=False)
        claim = next(claim for claim in result.claims if (claim.name, claim.line) == (self.name, self.line))
        if not claim.as_expected:
            pytest.fail("\n".join(_faults(claim, result.path)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.line - 1, f"claim {self.name}"


def _faults(claim: Claim, path: str) -> Iterator[str]:
    from knnproof.report.wording import counterexample

    for step in (step for step in claim.steps if not step.as_expected):
        yield printable(
            f"{path}:{step.line}:{step.column}: {step.status}, where the file expects {step.expected}"
        )
        yield from (
            f"    {printable(text)}" for text in (step.text, counterexample(step), step.reason) if text
        )
