"""Methods of the user's own: functions in the place of `algorithm.kind`."""

import inspect
from collections.abc import Callable, Mapping
from itertools import count
from typing import Any, TypeAlias

import numpy as np

from pfd import _native
from pfd._arrays import Floats, floats
from pfd._fingerprint import fingerprint
from pfd.errors import InputError

Method: TypeAlias = Callable[[Floats, Floats, _native.Round], Any]


class Methods:
    """The functions among an experiment's keys, by their names."""

    def __init__(self) -> None:
        self._functions: dict[str, Method] = {}

    def named(self, value: Any, key: str = "") -> Any:
        """The keys with each function's name in its place, marked so that it is no built-in method's."""
        path = key.removeprefix("sweep.")
        if path == "algorithm.kind" and callable(value):
            return self._name(value) + "()"
        if path == "algorithm" and callable(value):
            raise InputError('a method goes under `kind`, as in {"algorithm": [{"kind": function}]}')
        if isinstance(value, Mapping) and path in ("", "sweep", "algorithm"):
            return {name: self.named(item, f"{key}.{name}" if key else str(name)) for name, item in value.items()}
        if isinstance(value, list | tuple) and path in ("algorithm", "algorithm.kind"):
            return [self.named(item, key) for item in value]
        return value

    def _name(self, function: Method) -> str:
        inner = getattr(function, "func", function)
        name = str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")
        _check_signature(function, name)
        names = (name if number == 1 else f"{name}-{number}" for number in count(1))
        return next(name for name in names if _is_same(self._functions.setdefault(name, function), function))

    def hand_over(self, experiment: _native.Experiment) -> None:
        for name, function in self._functions.items():
            experiment.add_method(name, fingerprint(function), function)


def _is_same(known: Method, function: Method) -> bool:
    """Python makes a bound method anew each time that it is named."""
    return known is function or (inspect.ismethod(function) and known == function)


def _check_signature(function: Method, name: str) -> None:
    try:
        inspect.signature(function).bind(None, None, None)
    except TypeError as error:
        raise InputError(f"the method `{name}` must take (theta, gradient, round): {error}") from None
    except ValueError:
        pass  # A compiled function may not tell its signature.


def numbers(given: Any, what: str) -> Floats:
    """Floats in the order of their rows, from anything that holds real numbers."""
    try:
        array = np.asanyarray(given)
    except ValueError:
        raise InputError(f"{what} must be an array with one row an agent, but the rows differ in length") from None
    if array.dtype.kind not in "biuf":
        found = "None" if given is None else f"a {type(given).__name__} of {array.dtype}"
        raise InputError(f"{what} must be an array of real numbers with one row an agent, not {found}")
    return np.require(floats(array), requirements="C")
