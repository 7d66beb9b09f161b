"""Metrics of the user's own."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from pfd import _native
from pfd._arrays import Floats, floats
from pfd.errors import InputError

Metrics: TypeAlias = Mapping[str, Callable[[Floats], Any]]


def hand_over(experiment: _native.Experiment, metrics: Metrics) -> None:
    if not isinstance(metrics, Mapping) or not all(isinstance(k, str) and callable(f) for k, f in metrics.items()):
        raise InputError('`metrics` must map names to functions, such as {"highest": numpy.max}')
    for name, function in metrics.items():
        experiment.add_metric(name, _as_float(name, function))


def _as_float(name: str, function: Callable[[Floats], Any]) -> Callable[[Floats], float]:
    def measure(decisions: Floats) -> float:
        try:
            value = function(decisions)
        except Exception as error:
            error.add_note(f"pfd: in the metric `{name}`")
            raise
        try:
            return math.nan if value is None else float(floats(value).item())
        except (TypeError, ValueError):
            found = f"the shape {value.shape}" if hasattr(value, "shape") else type(value).__name__
            raise InputError(f"the metric `{name}` must return one number or None, not {found}") from None

    return measure
