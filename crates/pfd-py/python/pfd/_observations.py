"""Samples and gradients, as users hand them in, brought to one entry for each agent."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from pfd import _dataframes
from pfd._arrays import Floats, floats
from pfd._columns import ColumnOrder
from pfd.errors import InputError


def by_agent(given: Any, order: ColumnOrder, ndim: int, agents: Sequence[str], when: str) -> Floats | list[Floats]:
    """An array of `ndim` axes for each agent, all in one if they are alike. Axes that are missing get the length 1."""
    what = order.what
    if isinstance(given, Mapping):
        given = in_order(list(given), list(given.values()), agents, f"{when}: the {what}")
    elif hasattr(given, "iloc"):
        entries = given.to_numpy() if given.ndim == 1 or given.empty else order.arrange(given, when)
        given = in_order(given.index.tolist(), entries, agents, f"{when}: the {what}")
    elif not isinstance(given, list | tuple):
        given = order.arrange(given, when)
    if isinstance(given, str) or not np.iterable(given):
        raise InputError(f"{when}: the {what} must have an entry for each agent, and cannot be {type(given).__name__}")

    def place(position: int) -> str:
        return f"{when}, agent `{agents[position] if position < len(agents) else position}`"

    if not hasattr(given, "__array__") or getattr(given, "dtype", None) is np.dtype(object):
        given = [order.arrange(entry, place(position)) for position, entry in enumerate(given)]
    with suppress(TypeError, ValueError):
        whole = floats(given)
        if 1 <= whole.ndim <= ndim + 1 and whole.size > 0:
            return np.expand_dims(whole, tuple(range(1, ndim + 2 - whole.ndim)))
    return [_entry(entry, what, ndim, place(position)) for position, entry in enumerate(given)]


def in_order(labels: list[Any], entries: Any, agents: Sequence[str], subject: str) -> list[Any]:
    """The entries in the agents' order. The labels are the agents' names, or else their numbers."""
    named = _dataframes.by_name(labels, entries, subject)
    for order in [agents, [str(number) for number in range(len(agents))]]:
        if named.keys() == set(order):
            return [named[agent] for agent in order]
    if (absent := next((agent for agent in agents if agent not in named), None)) is not None:
        fault = f"have no entry for agent `{absent}`"
    else:
        fault = f"have an entry for `{min(named.keys() - set(agents))}`, which is no agent"
    raise InputError(f"{subject} {fault}; label each agent's once, or hand in an array")


def _entry(entry: Any, what: str, ndim: int, place: str) -> Floats:
    try:
        array = floats(entry)
    except (TypeError, ValueError) as cause:
        raise InputError(f"{place}: the {what} must be numbers: {cause}") from None
    if array.ndim > ndim:
        raise InputError(f"{place}: its {what} have the shape {array.shape}, which has too many axes")
    is_empty = array.shape[:1] == (0,)
    return array.reshape((0,) * ndim if is_empty else (1,) * (ndim - array.ndim) + array.shape)
