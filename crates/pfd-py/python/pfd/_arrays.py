"""Anything numeric as an array of floats."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]


def floats(values: Any) -> Floats:
    """Masked entries become NaN, where `np.asarray` would use the numbers under the mask."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    elif isinstance(values, list | tuple):
        values = [floats(value) if isinstance(value, np.ma.MaskedArray | list | tuple) else value for value in values]
    return np.require(values, np.float64, ["ALIGNED", "ENSUREARRAY"])
