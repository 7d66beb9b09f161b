"""Learning from samples that your own program brings."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias

import numpy as np

from pfd import _columns, _inputs, _native, _observed_rows
from pfd._arrays import Floats, floats
from pfd._inputs import Keys, Source
from pfd._metrics import Metrics
from pfd._model import Model
from pfd._observations import by_agent
from pfd._probes import World
from pfd._result import Result
from pfd._scoring import Differences, Score, Scorer, called
from pfd.errors import Error, InputError

Progress: TypeAlias = Callable[[float], object]

_ITERATIONS_PER_PROGRESS = 100
_SHARE_OF_TUNING = 0.9


class Stages:
    """Tells `progress` of any search for tuned steps, and then of the runs, as one piece of work."""

    def __init__(self, progress: Progress | None) -> None:
        self._progress, self._tuned = progress or (lambda share: None), 0.0

    def tuning(self, share: float) -> None:
        if share > 0:
            self._tuned = _SHARE_OF_TUNING * share
            self._progress(self._tuned)

    def running(self, share: float) -> None:
        self._progress(share + (1 - share) * self._tuned)


def simulate(runs: _native.OwnWorld, world: World, scorer: Scorer, progress: Progress | None) -> _native.Results:
    """A run that cannot go on has failed, and the others do. If all fail, the first error is raised."""
    failures: list[Error] = []
    for position in range(len(runs)):
        # They share the scorer's columns, so that θ is in the same order in every run.
        run, asks_world = _OwnRun(runs, position, scorer), runs.asks_world(position)
        rng = np.random.default_rng(runs.seed(position))
        while not run.done:
            samples = None if asks_world else called(world, "world", run._when(), run.deployed, rng)
            try:
                if asks_world:
                    runs.advance(position, _ITERATIONS_PER_PROGRESS)
                else:
                    run.observe(samples)
            except Error as failure:
                runs.fail(position, str(failure))
                failures.append(failure)
                break
            if progress and run.iteration % _ITERATIONS_PER_PROGRESS == 0:
                progress((position + runs.progress(position)) / len(runs))
    if len(failures) == len(runs):
        raise failures[0]
    if progress:
        progress(1.0)
    return runs.results()


class _OwnRun:
    def __init__(self, runs: _native.OwnWorld, position: int, scorer: Scorer) -> None:
        self._runs, self._position, self._scorer = runs, position, scorer
        self.agent_names = runs.agent_names(position) or [str(number) for number in range(len(self.decisions))]
        """The network's name for each row, or else its number."""

    @property
    def deployed(self) -> Floats:
        """What each agent's users are to see now, one a row."""
        return self._runs.deployed(self._position)

    @property
    def decisions(self) -> Floats:
        """Every agent's θ, one a row. It is `deployed`, unless deployment is lazy or users see their neighbours."""
        return self._runs.decisions(self._position)

    @property
    def iteration(self) -> int:
        """The iterations done."""
        return self._runs.iteration(self._position)

    @property
    def done(self) -> bool:
        """Whether it has done the experiment's `iterations`, has diverged, or has spent its budget.

        Only the budget keeps it from going on: the iteration that exceeds it is undone, and more are refused.
        """
        return self._runs.is_done(self._position)

    def observe(self, samples: Any) -> None:
        """Does one iteration on what the agents saw.

        For a built-in loss, `samples[i]` is agent i's one number, its one sample as a vector, or its batch with a
        sample in each row. Batches may differ in size, and an empty one gives the gradient 0. A dict, a Series or
        a DataFrame is matched to `agent_names`, and named columns to those that came first.
        A loss or gradient function gets `samples` as they are.
        """
        if self._scorer.gradient is not None:
            self.descend(called(self._scorer.gradient, "gradient", self._when(), self.decisions, samples))
        elif self._scorer.loss is not None:
            around = Differences(self._scorer, self.decisions, self._runs.bounds(self._position))
            around.add(samples, self.agent_names, self._when())
            self.descend(around.gradients())
        else:
            self._advance(self._runs.observe, "samples", samples, ndim=2)

    def descend(self, gradients: Any) -> None:
        """Does one iteration on each agent's gradient at its row of `decisions`."""
        self._advance(self._runs.descend, "gradients", gradients, ndim=1)

    def _when(self) -> str:
        return f"iteration {self.iteration + 1}"

    def _advance(self, step: Callable[[int, Any], None], what: str, given: Any, ndim: int) -> None:
        order = _columns.ColumnOrder(what, self._scorer.columns)
        shaped = by_agent(given, order, ndim, self.agent_names, self._when())
        try:
            step(self._position, shaped)
        except InputError as error:
            if isinstance(given, np.ndarray):
                error.add_note(f"pfd: the {what} have the shape {given.shape}, and θ has {self.decisions.shape}")
            raise
        self._scorer.columns.update(order.known)


class Stepwise(_OwnRun):
    """Agents whose users are not simulated: read `deployed`, and hand back what you `observe`.

    The arguments are those of `pfd.run`. What it refuses changes nothing, so an iteration can be tried again.
    A table as `data` fixes the columns and their scaling, and rows are then observed in its names and units.
    """

    def __init__(
        self,
        experiment: Source,
        overrides: Keys | None = None,
        *,
        data: Any = None,
        network: Any = None,
        loss: str | Score | None = None,
        gradient: Score | None = None,
        metrics: Metrics | None = None,
    ) -> None:
        if data is not None and (gradient is not None or callable(loss)):
            raise InputError("with `data` the loss is a built-in one; hand gradients of your own to `descend`")
        assembled = _inputs.assemble(experiment, overrides, data, network, loss, gradient, metrics)
        if data is None:
            assembled.update({"problem.kind": "own"})
        else:
            assembled.set_observed()
        runs = assembled.own_world(0)
        if len(runs) != 1:
            raise InputError(f"a Stepwise is one run, but the repeats, algorithms and sweep make {len(runs)}")
        super().__init__(runs, 0, _inputs.scorer(loss, gradient))
        self._encoder = runs.encoder()

    def observe(self, samples: Any) -> None:
        """Does one iteration on what the agents saw: a list with an entry for each, or a dict by `agent_names`.

        With `data`, an entry is a table with the label and the features' columns, and one table in all has a row
        for each agent. Otherwise it is one number, one sample as a vector, or a batch with a sample in each row,
        and a loss or gradient function gets `samples` as they are. An empty batch gives the gradient 0.
        """
        if self._encoder is not None:
            samples = _observed_rows.samples(samples, self._encoder, self.agent_names, self._when())
        super().observe(samples)

    @property
    def model(self) -> Model:
        """With `data`, `theta` as a model that predicts on tables."""
        if self._encoder is None:
            raise InputError("a Stepwise has a `model` only if it was given a table as `data`")
        return self.result().model

    @property
    def theta(self) -> Floats:
        """The agents' mean decision."""
        return floats(self._runs.theta(0))

    def result(self) -> Result:
        """The run so far."""
        return Result(self._runs.results())

    def checkpoint(self) -> bytes:
        """What `restore` continues from exactly, also in another process."""
        return _columns.prepend(self._scorer.columns, self._runs.checkpoint(0))

    def restore(self, checkpoint: bytes) -> None:
        """Returns to a checkpoint of the same experiment."""
        columns, state = _columns.split(checkpoint)
        self._runs.restore(0, state)
        self._scorer.columns = columns

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Stepwise cannot be pickled or copied; use `checkpoint` and `restore`")
