"""An experiment from Python's objects. Their values are checked in Rust, as those of a file are."""

import os
from collections.abc import Mapping
from typing import Any, TypeAlias

from pfd import _native, _table
from pfd._arrays import floats
from pfd.errors import InputError

Keys: TypeAlias = Mapping[str, Any]
Source: TypeAlias = str | os.PathLike[str] | Keys


def assemble(source: Source, overrides: Keys | None, data: Any, network: Any, loss: str | None) -> _native.Experiment:
    experiment = _native.Experiment(None if isinstance(source, Mapping) else source)
    if isinstance(source, Mapping):
        _update(experiment, source)
    if data is not None:
        _set_data(experiment, data)
    if network is not None:
        _set_network(experiment, network)
    if loss is not None:
        _update(experiment, {"problem.loss": loss})
    _update(experiment, overrides or {})
    return experiment


def _update(experiment: _native.Experiment, keys: Keys) -> None:
    experiment.update({key: _plain(key, value) for key, value in keys.items()})


def _plain(key: str, value: Any) -> object:
    """The value in the types that an experiment file has."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    match value:
        case bool() | int() | float() | str():
            return value
        case os.PathLike():
            return os.fspath(value)
        case Mapping():
            return {str(inner): _plain(f"{key}.{inner}", item) for inner, item in value.items()}
        case list() | tuple() | range():
            return [_plain(key, item) for item in value]
        case None:
            raise InputError(f"`{key}` cannot be None; leave the key out for its default")
    raise InputError(
        f"`{key}` cannot be a {type(value).__name__}; "
        "a table goes in `data=`, a graph in `network=`, and functions in `world=` and `gradient=`"
    )


def _set_data(experiment: _native.Experiment, data: Any) -> None:
    experiment.update({"problem.kind": "table"})
    if isinstance(data, tuple) and len(data) == 2:
        columns = _table.labelled_columns(*data)
        experiment.update({"problem.label": len(columns)})
    else:
        columns = _table.columns(data)
    experiment.set_table(columns)


def _set_network(experiment: _native.Experiment, network: Any) -> None:
    if hasattr(network, "nodes") and hasattr(network, "edges"):
        position = {node: index for index, node in enumerate(network.nodes)}
        edges = [(position[a], position[b]) for a, b in network.edges()]
        experiment.set_network([str(node) for node in position], edges)
        return
    refusal = InputError(
        "`network` must be a networkx graph or a dense square matrix of weights; "
        "keys such as `network.topology` and `network.file` go in the experiment or its overrides"
    )
    try:
        matrix = floats(network)
    except (TypeError, ValueError) as cause:
        raise refusal from cause
    if matrix.ndim != 2:
        raise refusal
    experiment.set_matrix(matrix.tolist())
