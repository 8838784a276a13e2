"""Small conversions that the back end's parts share."""

import re
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pyNN.errors import RoundingWarning

Indices = NDArray[np.int64]
Reals = NDArray[np.float64]
Value = float | Reals  # one for all, or one for each

# Of a step. It covers the rounding of a sum of times.
TOLERANCE = 1e-6

# From PyNN's nA, nF and µS to the engine's pA, pF and nS.
THOUSAND = 1000.0

LONGEST_NAME_BYTES = 180


def same_names(*names: str) -> dict[str, dict[str, str]]:
    """PyNN's table of translations for a model whose values stay as they are until the network is built."""
    return {
        name: {
            "translated_name": name,
            "forward_transform": name,
            "reverse_transform": name,
            "type": "simple",
        }
        for name in names
    }


def engine_name(label: str, taken: set[str]) -> str:
    """PyNN's labels need not differ, and may hold any character."""
    plain = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(label)).encode(errors="replace")[:LONGEST_NAME_BYTES]
    name = first = plain.decode(errors="ignore").strip("/ ") or "population"
    copy = 1
    while name in taken:
        copy += 1
        name = f"{first} ({copy})"
    return name


def simplest(values: Any) -> Any:
    """One number if all are equal."""
    if np.ndim(values) == 0:
        return float(values)
    return float(values[0]) if len(values) > 0 and np.all(values == values[0]) else values


def warn_of_rounding(what: str, dt_ms: float) -> None:
    warnings.warn(f"{what} off the grid of {dt_ms:g} ms, and moved onto it", RoundingWarning, stacklevel=3)


def to_steps(ms: ArrayLike, dt_ms: float, what: str, upwards: bool = False) -> Reals:
    """Whole steps: the nearest, unless `upwards`. `what` begins the warning, as in "a delay is"."""
    exact = np.asarray(ms, dtype=np.float64) / dt_ms
    steps: Reals = np.ceil(exact - TOLERANCE) if upwards else np.floor(exact + 0.5)
    if np.any(np.abs(steps - exact) > TOLERANCE + 1e-14 * steps):
        warn_of_rounding(what, dt_ms)
    return steps


def to_ms(steps: ArrayLike, dt_ms: float) -> Any:
    """0.3 and not 0.30000000000000004."""
    return np.round(np.asarray(steps) * dt_ms, 9)
