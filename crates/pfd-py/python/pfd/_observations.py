"""Samples and gradients, as users hand them in, brought to one entry for each agent."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from pfd._arrays import Floats, floats
from pfd.errors import InputError


def by_agent(given: Any, what: str, ndim: int, agents: Sequence[str], iteration: int) -> Floats | list[Floats]:
    """An array of `ndim` axes for each agent, all in one if they are alike. Axes that are missing get the length 1."""
    if isinstance(given, Mapping) or hasattr(given, "iloc"):
        given = _in_order(given, agents, f"iteration {iteration}: the {what}")
    with suppress(TypeError, ValueError):
        whole = floats(given)
        if 1 <= whole.ndim <= ndim + 1 and whole.size > 0:
            return np.expand_dims(whole, tuple(range(1, ndim + 2 - whole.ndim)))
    if isinstance(given, str) or not np.iterable(given):
        raise InputError(
            f"iteration {iteration}: the {what} must have an entry for each agent, and cannot be {type(given).__name__}"
        )
    return [_entry(entry, what, ndim, f"iteration {iteration}, agent {agent}") for agent, entry in enumerate(given)]


def _in_order(given: Any, agents: Sequence[str], subject: str) -> Any:
    """The entries of a mapping, a Series or a DataFrame, whose labels are the agents' names or else their numbers."""
    labels, entries = (given, list(given.values())) if isinstance(given, Mapping) else (given.index, given.to_numpy())
    place = {str(label): position for position, label in enumerate(labels)}
    for order in [agents, [str(number) for number in range(len(agents))]]:
        if len(entries) == len(order) and place.keys() == set(order):
            return [entries[place[agent]] for agent in order]
    absent = next((agent for agent in agents if agent not in place), None)
    fault = f"are {len(entries)} for {len(agents)} agents" if absent is None else f"have no entry for agent `{absent}`"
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
