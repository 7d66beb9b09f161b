"""The rows that an experiment's runs use."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pfd import _inputs
from pfd._arrays import Floats
from pfd._inputs import Keys, Source

_INTERCEPT = "(intercept)"


class Rows(NamedTuple):
    """Examples as the model sees them before any user reacts: encoded, standardised, and with any intercept."""

    X: Floats
    y: Floats
    """The position of each row's class in `Dataset.classes`; in a regression, the label."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table as the runs of one experiment see it. Under a linear model with one score, that is `X @ theta`."""

    shards: list[Rows] = field(repr=False)
    """Each agent's training rows."""
    test: Rows = field(repr=False)
    feature_names: list[str]
    """One for each column of `X`."""
    classes: list[Any] | None
    """With two, the positive one is last. None in a regression."""
    agent_names: list[str] | None
    """The name of each shard's agent, if they have names."""
    shard_weights: list[Floats] = field(repr=False)
    """What each row counts for under `problem.row_weights`, and else ones."""
    test_weights: Floats = field(repr=False)


def dataset(
    experiment: Source, overrides: Keys | None = None, *, data: Any = None, network: Any = None, loss: str | None = None
) -> Dataset:
    """The shards and the test rows that `run` uses with the same arguments."""
    found = _inputs.assemble(experiment, overrides, data, network, loss).dataset()
    return Dataset(
        shards=[Rows(x, y) for x, y, _ in found["shards"]],
        test=Rows(*found["test"][:2]),
        feature_names=found["feature_names"] + [_INTERCEPT] * found["has_intercept"],
        classes=json.loads(found["design"].classes()) or None,
        agent_names=found["agent_names"] or None,
        shard_weights=[weights for *_, weights in found["shards"]],
        test_weights=found["test"][2],
    )
