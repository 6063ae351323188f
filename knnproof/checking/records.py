"""What this installation has found of the shipped results, so that a bound is proved only once.

A record holds only while every file of the package is as it was. It lies beside the package's compiled code,
so whoever can change it could change the kernel too. `audit` and `check` never read one.
"""

from __future__ import annotations

import json
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from knnproof.derivation.loading import PACKAGE, SHIPPED
from knnproof.errors import InputError
from knnproof.files import replacing

FOLDER = PACKAGE / "__pycache__"


class Record(NamedTuple):
    status: str
    rests_on: list[str]


@cache
def _edition() -> str:
    files = {*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.md"), *SHIPPED.rglob("*.md")}
    return sha256(b"".join(sha256(file.read_bytes()).digest() for file in sorted(files))).hexdigest()


def _file(claim: str) -> Path:
    return FOLDER / f"checked-{sha256(claim.encode()).hexdigest()[:16]}.json"


def recall(claim: str) -> Record | None:
    edition = _edition()
    with suppress(OSError, ValueError, LookupError, TypeError):
        return Record(*json.loads(_file(claim).read_bytes())[edition])
    return None


def keep(claim: str, record: Record) -> None:
    """Where the folder cannot be written, the claim is proved again next time."""
    with suppress(InputError), replacing(_file(claim)) as scratch:
        FOLDER.mkdir(exist_ok=True)
        scratch.write_text(json.dumps({_edition(): record}), encoding="utf-8")
