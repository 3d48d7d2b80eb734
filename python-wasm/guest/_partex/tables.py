"""What is in an array, a Series or a DataFrame, as builtin values. Nothing here looks inside an element."""

import sys
from typing import Any

_KINDS = (("numpy", "ndarray"), ("pandas", "DataFrame"), ("pandas", "Series"))


def is_table(value: object) -> bool:
    """Whether it is exactly one of these, from the real library."""
    scopes = ((getattr(sys.modules.get(module), "__dict__", {}), name) for module, name in _KINDS)
    return any(scope.get(name) is type(value) and "__path__" in scope for scope, name in scopes)


def contents(value: Any, most: int) -> object:
    """The first few elements along each axis."""
    if not hasattr(value, "iloc"):
        return value[(slice(most),) * value.ndim + (...,)].tolist() if value.ndim <= 3 else ...
    if value.ndim == 1:
        part = value.iloc[:most]
        return (part.astype(str) if part.dtype.kind in "mM" else part).tolist()
    labels = value.columns[:most].tolist()
    return {_label(label, at): contents(value.iloc[:, at], most) for at, label in enumerate(labels)}


def _label(label: object, position: int) -> object:
    """Even hashing an object of the user's would run their code."""
    parts = label if type(label) is tuple else (label,)
    return label if all(type(part) in (str, int, float, bool) for part in parts) else position
