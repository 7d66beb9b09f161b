"""Rows that agents observe in a table's own names and units, as the samples that their model takes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pfd import _dataframes, _native, _table
from pfd._arrays import Floats
from pfd._observations import in_order
from pfd.errors import InputError


def samples(given: Any, encoder: _native.Encoder, agents: Sequence[str], when: str) -> list[Floats]:
    """Each agent's batch. `given` has a table for each agent, or is one table with a row for each."""
    subject = f"{when}: the samples"
    if isinstance(given, Mapping):
        given = in_order(list(given), list(given.values()), agents, subject)
    elif (named := _dataframes.named_columns(given)) is not None:
        rows = [{name: column[row : row + 1] for name, column in _positional(named)} for row in range(len(named[0][1]))]
        labels = _dataframes.row_labels(given)
        given = rows if labels is None else in_order(labels, rows, agents, subject)
    if isinstance(given, str) or not np.iterable(given):
        raise InputError(f"{subject} must have a table for each agent, and cannot be {type(given).__name__}")
    given = list(given)
    if len(given) != len(agents):
        raise InputError(f"{subject} must have a table or a row for each of {len(agents)} agents, not {len(given)}")
    return [_batch(table, encoder, f"{when}, agent `{agent}`") for table, agent in zip(given, agents, strict=True)]


def _positional(named: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    return [(name, getattr(column, "iloc", column)) for name, column in named]


def _batch(table: Any, encoder: _native.Encoder, place: str) -> Floats:
    try:
        if table is None or (isinstance(table, list | tuple) and not table):
            return np.empty((0, 0))
        columns = _table.other_columns(table, encoder.columns())
        return encoder.samples(columns) if _table.has_rows(columns) else np.empty((0, 0))
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
