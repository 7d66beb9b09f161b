"""What `network=` takes: a graph, or one or more matrices of weights with or without labels."""

from typing import Any

import numpy as np

from pfd import _matrices, _native
from pfd._arrays import Floats, floats
from pfd.errors import InputError

_ALLOWED = (
    "`network` must be a networkx graph or a dense square matrix of weights, or a list of such matrices; "
    "keys such as `network.topology` and `network.file` go in the experiment or its overrides"
)


def keys_replaced_by(network: Any) -> list[str]:
    return ["network.topology", "network.agents", "network.file"] + ([] if _is_graph(network) else ["network.weights"])


def hand_over(experiment: _native.Experiment, network: Any) -> None:
    if _is_graph(network):
        position = {node: index for index, node in enumerate(network.nodes)}
        links = [(position[a], position[b]) for a, b in network.edges()]
        directed = hasattr(network, "is_directed") and network.is_directed()
        experiment.set_network([str(node) for node in position], links, directed)
    elif _is_sequence(network):
        rounds = [_named_rows(matrix) for matrix in network]
        # The first takes the place of the experiment's own network.
        experiment.set_matrix(*rounds[0])
        experiment.update({"network.weights": [[names, *rows] if names else rows for names, rows in rounds]})
    else:
        experiment.set_matrix(*_named_rows(network))


def _is_sequence(network: Any) -> bool:
    if isinstance(network, np.ndarray):
        return network.ndim == 3 and len(network) > 0
    first = network[0] if isinstance(network, list | tuple) and network else None
    if isinstance(first, list | tuple):
        return any(isinstance(row, list | tuple | np.ndarray) for row in first)
    return len(getattr(first, "shape", ())) == 2


def _named_rows(network: Any) -> tuple[list[str] | None, list[list[float]]]:
    names, matrix = _matrices.labelled(network, "`network`") or (None, _matrix(network))
    return names, matrix.tolist()


def _is_graph(network: Any) -> bool:
    # A DataFrame has its columns as attributes.
    return hasattr(network, "nodes") and hasattr(network, "edges") and not hasattr(network, "columns")


def _matrix(rows: Any) -> Floats:
    try:
        matrix = floats(rows)
    except (TypeError, ValueError) as cause:
        raise InputError(_ALLOWED) from cause
    if matrix.ndim != 2:
        raise InputError(_ALLOWED)
    return matrix
