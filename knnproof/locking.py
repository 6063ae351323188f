"""One thread at a time for work that uses state which belongs to the whole process.

Arb's precision is global to the process, not the thread, and so are the pipe to z3 and the tables of terms.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_lock = threading.RLock()


def _renew() -> None:
    """A forked child has only the thread that forked, so no other could release the lock."""
    global _lock
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew)


@contextmanager
def exclusively(bits: int = 53) -> Iterator[None]:
    """Work alone, with Arb at this precision, and leave Arb as it was found. It is a decorator too."""
    from flint import ctx

    with _lock, ctx.workprec(bits):
        yield
