"""A method's memory as bytes, for checkpoints. Reading them runs no code, as reading a pickle would.

They are a line of JSON that describes the values, and then the numbers of the arrays.
"""

import json
import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pfd.errors import InputError

_NUMERIC = "biufc"
_ALLOWED = "NumPy arrays of numbers, numbers, text, None, and lists, tuples, deques and dicts of those"


def save(memory: dict[Any, Any]) -> bytes:
    writer = _Writer()
    described = writer.describe(memory, ())
    return b"".join([json.dumps(described).encode(), b"\n", *writer.numbers])


def restore(memory: dict[Any, Any], saved: bytes) -> None:
    described, _, numbers = saved.partition(b"\n")
    restored = _Reader(numbers).build(json.loads(described))
    memory.clear()
    memory.update(restored)


def _place(path: tuple[Any, ...]) -> str:
    return "`round.memory" + "".join(f"[{key!r}]" for key in path) + "`"


class _Writer:
    def __init__(self) -> None:
        self.numbers: list[bytes] = []
        # What can be changed in place is numbered, so that two names for one object come back as that.
        self._seen: dict[int, int] = {}
        self._views: dict[int, list[tuple[tuple[Any, ...], NDArray[Any]]]] = {}

    def describe(self, value: Any, path: tuple[Any, ...]) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, float, str):
            return value
        if kind is complex:
            return ["complex", value.real, value.imag]
        if kind is tuple:
            return ["tuple", self._each(value, path)]
        if isinstance(value, np.generic) and value.dtype.kind in _NUMERIC:
            self.numbers.append(value.tobytes())
            return ["number", value.dtype.str]
        if id(value) in self._seen:
            return ["same", self._seen[id(value)]]
        self._seen[id(value)] = len(self._seen)
        if kind is dict:
            return ["dict", [[self.describe(x, (*path, key)) for x in (key, item)] for key, item in value.items()]]
        if kind in (list, deque):
            return [kind.__name__, self._each(value, path), getattr(value, "maxlen", None)]
        if kind is np.ndarray and value.dtype.kind in _NUMERIC:
            self._check_apart(value, path)
            # NumPy sums in the order of the memory, so that order decides the last bits.
            axes = sorted(range(value.ndim), key=lambda axis: -abs(value.strides[axis]))
            self.numbers.append(value.transpose(axes).tobytes())
            return ["array", value.dtype.str, [value.shape[axis] for axis in axes], axes]
        found = f"an array of {value.dtype}" if kind is np.ndarray else f"of the type {kind.__name__}"
        advice = "; draw from `round.rng`" if kind is np.random.Generator else ""
        raise InputError(f"{_place(path)} is {found}, but a checkpoint can hold only {_ALLOWED}{advice}")

    def _each(self, items: Any, path: tuple[Any, ...]) -> list[Any]:
        return [self.describe(item, (*path, position)) for position, item in enumerate(items)]

    def _check_apart(self, array: NDArray[Any], path: tuple[Any, ...]) -> None:
        """A change to one view would no longer reach the other after a checkpoint."""
        views = self._views.setdefault(id(array if array.base is None else array.base), [])
        for other_path, other in views:
            if np.shares_memory(array, other):
                raise InputError(
                    f"{_place(path)} shares its numbers with {_place(other_path)}, "
                    "which a checkpoint cannot keep; store a `.copy()`"
                )
        views.append((path, array))


class _Reader:
    def __init__(self, numbers: bytes) -> None:
        self._numbers, self._at = numbers, 0
        self._seen: list[Any] = []

    def build(self, described: Any) -> Any:
        match described:
            case ["complex", real, imaginary]:
                return complex(real, imaginary)
            case ["tuple", items]:
                return tuple(map(self.build, items))
            case ["number", dtype]:
                return self._take(dtype, [])[()]
            case ["same", number]:
                return self._seen[number]
            case ["array", dtype, shape, axes]:
                return self._kept(self._take(dtype, shape).transpose(np.argsort(axes).tolist()))
            case ["dict", entries]:
                built = self._kept({})
                built.update((self.build(key), self.build(item)) for key, item in entries)
                return built
            case [kind, items, longest]:
                built = self._kept([] if kind == "list" else deque(maxlen=longest))
                built.extend(map(self.build, items))
                return built
        return described

    def _kept(self, value: Any) -> Any:
        self._seen.append(value)
        return value

    def _take(self, dtype: str, shape: list[int]) -> NDArray[Any]:
        array = np.frombuffer(self._numbers, dtype, math.prod(shape), self._at).reshape(shape).copy()
        self._at += array.nbytes
        return array
