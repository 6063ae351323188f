"""Machine-checked inequality chains for probability and learning theory.

Each public name is imported on first use, so that a program pays only for the libraries it needs.
"""

from __future__ import annotations

import sys
from importlib import import_module
from typing import Any

from knnproof.errors import InputError, InternalError

_HOMES: dict[str, str] = {
    "audit": "knnproof.checking.runs",
    "check": "knnproof.checking.runs",
    "explore": "knnproof.bounds.exploring",
    "replay": "knnproof.checking.replaying",
    "prove": "knnproof.checking.claims",
    "symbols_of": "knnproof.derivation.sympy_out",
    "Mean": "knnproof.derivation.symbolic.objects",
    "Indicator": "knnproof.derivation.symbolic.objects",
    "show": "knnproof.report.showing",
    "mimic": "knnproof.neighbours.mimicking",
    "nearest": "knnproof.neighbours.rho_search",
    "vote": "knnproof.neighbours.voting",
    "exact_risk": "knnproof.models.exact",
    "simulate_risk": "knnproof.models.simulation",
    "sweep_risks": "knnproof.models.sweeps",
    "Model": "knnproof.models.model",
    "FiniteModel": "knnproof.models.finite",
    "load_model": "knnproof.models.arguments",
    "model_conditions": "knnproof.models.conditions",
}

__all__ = ["InputError", "InternalError", *_HOMES]

if "IPython" in sys.modules:
    import_module("knnproof.report.jupyter").register()


def __getattr__(name: str) -> Any:
    if name == "strategies":
        return import_module("knnproof.strategies")
    if name not in _HOMES:
        raise AttributeError(f"module 'knnproof' has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
