"""Anything numeric as an array of floats."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pfd.errors import InputError

Floats: TypeAlias = NDArray[np.float64]


def floats(values: Any) -> Floats:
    """Masked entries become NaN, where `np.asarray` would use the numbers under the mask."""
    if isinstance(values, np.ma.MaskedArray):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    return np.require(values, np.float64, ["ALIGNED", "ENSUREARRAY"])


def by_agent(given: Any, what: str, ndim: int, iteration: int) -> Floats | list[Floats]:
    """An array of `ndim` axes for each agent, all in one if they are alike. Axes that are missing get the length 1."""
    with suppress(TypeError, ValueError):
        whole = floats(given)
        if 1 <= whole.ndim <= ndim + 1 and whole.size > 0:
            return np.expand_dims(whole, tuple(range(1, ndim + 2 - whole.ndim)))
    if isinstance(given, Mapping | str) or not np.iterable(given):
        raise InputError(
            f"iteration {iteration}: the {what} must be an array or a list with an entry for each agent, "
            f"not {type(given).__name__}"
        )
    return [_entry(entry, what, ndim, f"iteration {iteration}, agent {agent}") for agent, entry in enumerate(given)]


def _entry(entry: Any, what: str, ndim: int, place: str) -> Floats:
    try:
        array = floats(entry)
    except (TypeError, ValueError) as cause:
        raise InputError(f"{place}: the {what} must be numbers: {cause}") from None
    if array.ndim > ndim:
        raise InputError(f"{place}: its {what} have the shape {array.shape}, which has too many axes")
    return array.reshape((1,) * (ndim - array.ndim) + array.shape if len(np.atleast_1d(array)) else (0,) * ndim)
