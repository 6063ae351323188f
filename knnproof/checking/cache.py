"""Certificates that have been found before.

They are judged like any other, so a cache cannot make a run wrong.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from knnproof.checking import certificate_files
from knnproof.checking.assignments import Assignment, Attempt
from knnproof.derivation.loading import PACKAGE
from knnproof.errors import InputError
from knnproof.kernel.questions import Certificate

FOLDER = PACKAGE / "__pycache__"


class Cache:
    """In memory, by all that a line's search depends on. It is for checking a file again after an edit."""

    def __init__(self, earlier: Iterable[tuple[Assignment, Attempt]] = ()) -> None:
        self._attempts = dict(earlier)

    def get(self, assignment: Assignment) -> Attempt | None:
        return self._attempts.get(assignment)

    def put(self, assignment: Assignment, attempt: Attempt) -> None:
        """Only what is in the cache from the start is of use to this kind."""


class DiskCache(Cache):
    """By the name of a line, in one file for each derivation.

    It is for the shipped bounds, which seldom change.
    """

    def __init__(self) -> None:
        self._files: dict[str, dict[str, Certificate]] = {}
        self._changed: set[str] = set()

    def _of_file(self, name: str) -> dict[str, Certificate]:
        if name not in self._files:
            self._files[name] = {}
            with suppress(InputError):
                self._files[name] = certificate_files.load_named(_file(name))
        return self._files[name]

    def get(self, assignment: Assignment) -> Attempt | None:
        found = self._of_file(str(assignment.place.file)).get(assignment.key)
        return None if found is None else Attempt(found)

    def put(self, assignment: Assignment, attempt: Attempt) -> None:
        known = self._of_file(str(assignment.place.file))
        if attempt.certificate and known.get(assignment.key) is not attempt.certificate:
            known[assignment.key] = attempt.certificate
            self._changed.add(str(assignment.place.file))

    def save(self) -> None:
        """Where the folder cannot be written, the search runs again next time."""
        while self._changed:
            name = self._changed.pop()
            with suppress(InputError, OSError):
                FOLDER.mkdir(exist_ok=True)
                certificate_files.save_named(self._files[name], _file(name))


def _file(name: str) -> Path:
    return FOLDER / f"certificates-{sha256(name.encode()).hexdigest()[:16]}.json"
