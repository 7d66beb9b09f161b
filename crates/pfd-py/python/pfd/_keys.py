"""Python's values in the types that an experiment file has."""

import os
from collections.abc import Mapping
from typing import Any, TypeAlias

from pfd import _dataframes, _matrices
from pfd._dataframes import by_name, row_labels
from pfd.errors import InputError

Keys: TypeAlias = Mapping[str, Any]

_FOR_EACH_AGENT = {"response.sensitivity", "problem.mean", "response.exposure"}
_FOR_EACH_COORDINATE = {"start", "problem.stable_point"}


def plain(keys: Keys) -> dict[str, object]:
    return {str(key): _value(str(key), value) for key, value in keys.items()}


def _value(key: str, value: Any) -> object:
    match value:
        case _ if type(value) in (bool, int, float, str):
            return value
        case os.PathLike():
            return os.fspath(value)
        case Mapping():
            named = by_name(value, value.values(), f"`{key}`")
            # The rows of a matrix have a value for each agent too.
            return {name: _value(key if key in _FOR_EACH_AGENT else f"{key}.{name}", v) for name, v in named.items()}
        case list() | tuple() | range():
            return [_value(key.removeprefix("sweep."), item) for item in value]
        case None:
            raise InputError(f"`{key}` cannot be None; leave the key out for its default")
    if (series := _dataframes.series(value)) is not None:
        return _value(key, _labelled(key, row_labels(value), series.to_list()))
    if key == "response.exposure" and (labelled := _matrices.labelled(value, f"`{key}`")):
        names, rows = labelled[0], labelled[1].tolist()
        return by_name(names, [by_name(names, row, f"`{key}`") for row in rows], f"`{key}`") if names else rows
    if hasattr(value, "tolist") and type(simpler := value.tolist()) is not type(value):
        return _value(key, simpler)
    if isinstance(value, int | float | str):
        return value
    raise InputError(
        f"`{key}` cannot be a {type(value).__name__}; "
        "a table goes in `data=`, a graph in `network=`, and functions in `algorithm.kind`, `world=` and `gradient=`"
    )


def _labelled(key: str, labels: list[Any] | None, items: list[Any]) -> object:
    """A Series is a table by name where its labels stand for agents, and otherwise the list of its values."""
    if labels is not None and key in _FOR_EACH_AGENT:
        return by_name(labels, items, f"`{key}`")
    if labels is not None and key in _FOR_EACH_COORDINATE:
        raise InputError(f"`{key}` goes by position, not by label; put it in the order of θ, and use `to_numpy()`")
    return items
