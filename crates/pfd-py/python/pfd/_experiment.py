"""Running, analysing and loading experiments."""

import os
import warnings
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from pfd import _inputs, _native, _world
from pfd._analysis import Analysis
from pfd._inputs import Keys, Source
from pfd._metrics import Metrics
from pfd._probes import World
from pfd._result import ModelMaker, Result
from pfd._scoring import Score
from pfd._world import Progress
from pfd.errors import ExperimentWarning, InputError, OutputWarning

if TYPE_CHECKING:
    from pfd._torch import Module

_MOST_THREADS = 4096


def run(
    experiment: Source,
    overrides: Keys | None = None,
    *,
    data: Any = None,
    network: Any = None,
    model: Any = None,
    world: World | None = None,
    loss: str | Score | None = None,
    gradient: Score | None = None,
    metrics: Metrics | None = None,
    out: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Simulates an experiment.

    Args:
        experiment: A preset's name, the path of an experiment file, or a dict of its keys.
        overrides: Keys to change, such as `{"response.sensitivity": 0.5}`. An `algorithm.kind` may be a function
            `method(theta, gradient, round)`, which returns every agent's next θ, one a row; see `Round`.
        data: The table: a DataFrame, a mapping of columns, a matrix, or a pair `(X, y)`.
        network: A networkx graph, or a matrix of mixing weights.
        model: A `torch.nn.Module` in place of `[model]`. It is left unchanged.
        world: `world(theta, rng)` gets every agent's deployed θ, one a row, and returns their samples.
        loss: The name of a built-in loss. With a `world` also `loss(theta, samples)`, which returns every agent's.
        gradient: With a `world`, `gradient(theta, samples)` returns every agent's gradient, one a row.
        metrics: Functions by name, each from all agents' decisions to a number, to record beside the usual ones.
        out: A results folder to keep checkpoints in, so that the same call resumes. Otherwise nothing is written.
        threads: How many to use, which never changes a result. The default is one for each core.
        progress: Called now and then with the share of the work that is done.
    """
    _check_world(world, data, model, loss, gradient)
    if world is not None and out is not None:
        raise InputError("a `world` cannot be resumed from `out`; call `save` on the result, or use a Stepwise")
    module = _inputs.torch_module(model)
    assembled = _inputs.assemble(experiment, overrides, data, network, loss, gradient, metrics, module)
    if world is None:
        plan = assembled.plan(_pool_size(threads))
        notes = _announced(*plan.notices())
        results, remarks = plan.run(out, progress)
        for remark in remarks:
            warnings.warn(remark, OutputWarning, stacklevel=2)
        return _reported(results, notes, () if module is None else _torch_models(module, plan))
    probes = _inputs.set_world(assembled, world, _inputs.scorer(loss, gradient))
    stages = _world.Stages(progress)
    with probes.exploring():
        runs = assembled.own_world(_pool_size(threads), stages.tuning)
    notes = _announced(*runs.notices())
    return _reported(_world.simulate(runs, world, probes.scorer, stages.running if progress else None), notes)


def _torch_models(module: "Module", plan: _native.Plan) -> list[ModelMaker]:
    from pfd._torch_model import TorchModel

    return [partial(TorchModel, module, design) for design in plan.designs()]


def _check_world(world: World | None, data: Any, model: Any, loss: str | Score | None, gradient: Score | None) -> None:
    if world is not None and model is not None:
        raise InputError("`model` scores the rows of a table, so it cannot go with a `world`")
    if world is not None and data is not None:
        raise InputError("a `world` brings its own samples, so `data` must be left out")
    if world is None and (gradient is not None or callable(loss)):
        argument = "a `loss` function" if gradient is None else "`gradient`"
        raise InputError(f"{argument} needs a `world` to give it samples")


def _announced(notes: list[str], cautions: list[str]) -> list[str]:
    for caution in cautions:
        warnings.warn(caution, ExperimentWarning, stacklevel=3)
    return notes


def _reported(results: _native.Results, notes: list[str], makers: Sequence[ModelMaker] = ()) -> Result:
    tuned, cautions = results.tuning_notices()
    for caution in cautions + results.failures():
        warnings.warn(caution, ExperimentWarning, stacklevel=3)
    return Result(results, notes + tuned, makers)


def analyze(
    experiment: Source,
    overrides: Keys | None = None,
    *,
    data: Any = None,
    network: Any = None,
    model: Any = None,
    world: World | None = None,
    loss: str | Score | None = None,
    gradient: Score | None = None,
    threads: int | None = None,
) -> Analysis:
    """Says what will happen, before a run. The arguments are those of `run`.

    A `world` is probed at many θ, so it must have no memory. Its figures are estimates, with `intervals`.
    """
    _check_world(world, data, model, loss, gradient)
    assembled = _inputs.assemble(
        experiment, overrides, data, network, loss, gradient, module=_inputs.torch_module(model)
    )
    if world is None:
        return Analysis(assembled.analyze(_pool_size(threads)))
    with _inputs.set_world(assembled, world, _inputs.scorer(loss, gradient)).exploring():
        return Analysis(assembled.analyze(_pool_size(threads)))


def load(folder: str | os.PathLike[str]) -> Result:
    """The results that Python or the command line saved in a folder."""
    return Result(_native.Results.load(folder))


def _pool_size(threads: int | None) -> int:
    """0 stands for one thread a core."""
    if threads is not None and not 1 <= threads <= _MOST_THREADS:
        raise InputError(f"`threads` must be from 1 to {_MOST_THREADS}, not {threads}")
    return threads or 0
