"""How functions are compiled, and when a search is worth loading Numba for.

Every search also has a way that needs only NumPy, so importing this file does not load Numba.
"""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Callable
from tempfile import TemporaryFile
from typing import Any, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Loading takes about this long, and several times as long when nothing is cached.
_LOADING_SECONDS = 0.5
_LEAST_TO_COUNT = 0.002
_LEAST_TO_GAIN = 0.0002

# Threads share this. A lost update only delays the loading, and both ways give the same answers.
_spent: defaultdict[str, float] = defaultdict(float)


def worth_loading(module: str, seconds: float) -> bool:
    """Whether to use this compiled module for a search that NumPy would need about `seconds` for.

    It is loaded once such searches add up to the cost of loading it, so that neither one small call nor a
    loop of middling ones loses much.
    """
    if seconds < _LEAST_TO_GAIN:
        return False
    if seconds >= _LEAST_TO_COUNT:
        _spent[module] += seconds
    return _spent[module] >= _LOADING_SECONDS or f"{__package__}.{module}" in sys.modules


def compiled(*, exact: bool = False, inline: bool = False) -> Callable[[_Function], _Function]:
    """Numba's compiler, for functions that allocate nothing. Only `exact` ones round in order.

    The machine code is kept on disk. Where it cannot be, each process compiles it anew.
    """
    import numba

    options = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": False if exact else {"contract", "reassoc", "nnan", "nsz"},
        "forceinline": inline,
        "no_cfunc_wrapper": True,
        "_nrt": False,  # Counting references to the arrays would cost more than most of these calls.
    }

    def decorator(function: _Function) -> _Function:
        result: _Function
        try:
            # This compiles nothing yet. It raises RuntimeError if no folder for the cache takes a new file.
            result = numba.njit(cache=True, **options)(function)
            _try_cache(result)
        except (RuntimeError, OSError):
            result = numba.njit(cache=False, **options)(function)
        return result

    return decorator


def _try_cache(function: Any) -> None:
    """Raises the OSError that would otherwise come from the function's first call.

    Numba tries its folder with an empty file, which a full disk takes, and not at all for a zipped package.
    """
    from numba.extending import is_jitted

    if is_jitted(function):  # It is not under NUMBA_DISABLE_JIT.
        os.makedirs(function.stats.cache_path, exist_ok=True)
        with TemporaryFile(dir=function.stats.cache_path) as file:
            file.write(bytes(4096))
