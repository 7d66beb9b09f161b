"""An experiment from Python's objects. Their values are checked in Rust, as those of a file are."""

import os
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from pfd import _dataframes, _keys, _labels, _metrics, _native, _network, _sparse, _table
from pfd._keys import Keys
from pfd._method import Methods
from pfd._metrics import Metrics
from pfd._probes import Probes, World
from pfd._scoring import Score, Scorer
from pfd.errors import InputError

if TYPE_CHECKING:
    from pfd._torch import Module

Source: TypeAlias = str | os.PathLike[str] | Keys


def assemble(
    source: Source,
    overrides: Keys | None,
    data: Any,
    network: Any,
    loss: str | Score | None,
    gradient: Score | None = None,
    metrics: Metrics | None = None,
    module: "Module | None" = None,
) -> _native.Experiment:
    """Arguments take the place of what a preset or a file says, but not of keys in the same call."""
    methods = Methods()
    own_keys, own_test = _take_test_table(methods.named(source) if isinstance(source, Mapping) else {})
    overrides, test = _take_test_table(methods.named(overrides or {}))
    stated = _dotted(own_keys) | _dotted(overrides)
    experiment = _native.Experiment(None if isinstance(source, Mapping) else source)
    methods.hand_over(experiment)
    experiment.update(own_keys)
    if data is not None:
        data = _dataframes.collected(data)
        _set_data(experiment, data, stated)
    if (test := own_test if test is None else test) is not None:
        experiment.set_test_table(_table.test_columns(_dataframes.collected(test), data))
    if network is not None:
        _refuse(stated, "`network`", _network.keys_replaced_by(network))
        _network.hand_over(experiment, network)
    if loss is not None:
        _refuse(stated, "`loss`", ["problem.loss"])
    if loss is not None and not callable(loss):
        if gradient is not None:
            raise InputError("give the name of a `loss` or a `gradient`, not both; a `loss` function goes with one")
        experiment.update({"problem.loss": loss})
    if gradient is not None:
        _refuse(stated, "`gradient`", ["problem.loss"])
    if metrics is not None:
        _metrics.hand_over(experiment, metrics)
    if module is not None:
        _refuse(stated, "`model`", ["model.hidden", "model.activation"])
        experiment.set_model(module)
    experiment.update(overrides)
    return experiment


def torch_module(model: Any) -> "Module | None":
    if model is None:
        return None
    # Whoever has a module has imported PyTorch.
    if "torch" not in sys.modules or not isinstance(model, sys.modules["torch"].nn.Module):
        raise InputError(
            f"`model` must be a torch.nn.Module, not a {type(model).__name__}; "
            'the built-in network has keys, such as {"model.hidden": [8]}'
        )
    from pfd._torch import Module

    return Module(model)


def scorer(loss: str | Score | None, gradient: Score | None) -> Scorer:
    if gradient is not None and not callable(gradient):
        raise InputError(f"`gradient` must be a function of θ and the samples, not {type(gradient).__name__}")
    return Scorer(loss if callable(loss) else None, gradient, {})


def set_world(experiment: _native.Experiment, world: World, scorer: Scorer) -> Probes:
    if not callable(world):
        raise InputError(f"`world` must be a function of θ and a generator, not {type(world).__name__}")
    probes = Probes(world, scorer)
    experiment.set_world(probes, scorer.loss is not None, scorer.gradient is not None)
    return probes


def _take_test_table(keys: Keys) -> tuple[dict[str, object], Any]:
    """The keys as plain values, without a `problem.test_source` that is no path; and that table."""
    rest, table = dict(keys), None
    if isinstance(problem := rest.get("problem"), Mapping):
        rest["problem"] = dict(problem)
    for section, key in [(rest.get("problem"), "test_source"), (rest, "problem.test_source")]:
        if isinstance(section, dict) and not isinstance(section.get(key), str | os.PathLike | None):
            table = section.pop(key)
    return _keys.plain(rest), table


def _dotted(keys: Keys) -> set[str]:
    """The full name of every key that is set or swept."""
    names: set[str] = set()
    for key, value in keys.items():
        names |= {f"{key}.{inner}" for inner in _dotted(value)} if isinstance(value, Mapping) else {key}
    return {name.removeprefix("sweep.") for name in names}


def _refuse(stated: set[str], argument: str, keys: list[str]) -> None:
    if clash := next((key for key in keys if key in stated), None):
        raise InputError(f"{argument} takes the place of `{clash}`; leave one of them out")


def _set_data(experiment: _native.Experiment, data: Any, stated: set[str]) -> None:
    _refuse(stated, "`data`", ["problem.source"])
    experiment.update({"problem.kind": "table"})
    if isinstance(data, tuple) and len(data) == 2:
        _refuse(stated, "the y of `data`", ["problem.label"])
        columns = _table.labelled_columns(*data)
        experiment.update({"problem.label": len(columns)})
    elif _sparse.is_sparse(data):
        raise InputError("a sparse matrix goes with its labels: `data=(X, y)`")
    else:
        columns = _table.columns(data)
    experiment.set_table(columns)
    experiment.set_types(_labels.types(data, len(columns)))
