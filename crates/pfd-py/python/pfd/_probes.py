"""Asking a world about other deployments than those of a run."""

import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pfd import _columns
from pfd._arrays import Floats
from pfd._observations import by_agent
from pfd._scoring import Bounds, Differences, Scorer, called, is_plain
from pfd.errors import ExperimentWarning, InputError

World: TypeAlias = Callable[[Floats, np.random.Generator], Any]
# What is deployed, the seed, how often to call the world, and the agents' names if they have any.
Draws: TypeAlias = tuple[Floats, int, int, list[str]]

_WHEN = "a probe of the world"


class Probes:
    """Answers Rust's questions: `samples` under a built-in loss, and otherwise `scores`.

    Each question has a generator of its own, so none disturbs a run. None says that the world is not defined there.
    """

    def __init__(self, world: World, scorer: Scorer) -> None:
        self.world, self.scorer = world, scorer
        # While the analysis explores: its first and its latest question, each with the answer.
        self._asked: list[tuple[Callable[[], Any], Any]] | None = None

    @contextmanager
    def exploring(self) -> Iterator[None]:
        """For the analysis, which may stray from where the world is defined. Warns of a world that has memory."""
        self._asked = []
        try:
            with np.errstate(all="ignore"):
                yield
                is_repeatable = all(_same(ask(), answer) for ask, answer in self._asked)
        finally:
            self._asked = None
        if not is_repeatable:
            caution = (
                "the world has given different answers to the same θ and the same generator. If it has memory, it "
                "cannot be probed: the verdicts are wrong, and `run` needs a `step`. Otherwise let it draw from the "
                "generator that it is given, which makes the estimates sharper and repeatable"
            )
            warnings.warn(caution, ExperimentWarning, stacklevel=4)

    def samples(self, draws: Draws) -> Any:
        """The numbers of all samples, the length of one, and the size of each batch."""
        return self._answer(lambda: self._samples(*draws), draws[0])

    def scores(self, draws: Draws, points: list[Floats], losses_at: Floats | None, bounds: Bounds) -> Any:
        """The mean gradients at each of `points`, and the mean losses."""
        return self._answer(lambda: self._scores(draws, points, losses_at, bounds), draws[0])

    def _answer(self, ask: Callable[[], Any], deployed: Floats) -> Any:
        try:
            answer = ask()
        except Exception as error:
            # The first question is about the start, where a run would meet the same exception.
            if self._asked and _is_from_generator(error):
                return None
            if self._asked and not isinstance(error, InputError):
                advice = "if the world is not defined there, set `problem.bounds`"
                error.add_note(f"pfd: the analysis had deployed θ = {deployed[0]}; {advice}")
            raise
        if self._asked is not None:
            self._asked[1:] = [(ask, answer)]
        return answer

    def _samples(self, deployed: Floats, seed: int, count: int, names: list[str]) -> tuple[Any, ...]:
        rng, agents = np.random.default_rng(seed), len(deployed)
        values: list[Floats] = []
        sizes: list[NDArray[np.uintp]] = []
        lengths, usual = set(), None
        for _ in range(count):
            given = called(self.world, "world", _WHEN, deployed.copy(), rng)
            if is_plain(given) and given.shape == usual:
                values.append(given.astype(np.float64))
                sizes.append(sizes[-1])
                continue
            batches = self._batches(given, agents, names)
            if isinstance(batches, np.ndarray):
                values.append(batches.copy())
                sizes.append(np.full(agents, batches.shape[1], np.uintp))
                lengths.add(batches.shape[2])
            else:
                values.extend(batch.copy() for batch in batches)
                sizes.append(np.array([len(batch) for batch in batches], np.uintp))
                lengths.update(batch.shape[1] for batch in batches if len(batch))
            usual = given.shape if is_plain(given) else None
        if len(lengths) > 1:
            raise InputError(f"{_WHEN}: all samples must be equally long, but they have the lengths {sorted(lengths)}")
        return np.concatenate(values, axis=None), max(lengths, default=0), np.concatenate(sizes)

    def _batches(self, given: Any, agents: int, names: list[str]) -> Floats | list[Floats]:
        batches: Floats | list[Floats]
        if is_plain(given) and 1 <= given.ndim <= 3 and given.size:
            batches = given.astype(np.float64).reshape(len(given), -1, given.shape[-1] if given.ndim > 1 else 1)
        else:
            order = _columns.ColumnOrder("samples", self.scorer.columns)
            batches = by_agent(given, order, 2, _named(names, agents), _WHEN)
            self.scorer.columns.update(order.known)
        if len(batches) != agents:
            raise InputError(f"{_WHEN}: there are {agents} agents, but observations for {len(batches)}")
        return batches

    def _scores(self, draws: Draws, points: list[Floats], losses_at: Floats | None, bounds: Bounds) -> tuple[Any, ...]:
        (deployed, seed, count, names), scorer = draws, self.scorer
        rng, agents = np.random.default_rng(seed), _named(names, len(deployed))
        differences = [] if scorer.gradient else [Differences(scorer, theta, bounds) for theta in points]
        sums = [(theta, np.zeros_like(theta)) for theta in points] if scorer.gradient else []
        losses = np.zeros(len(deployed))
        for _ in range(count):
            samples = called(self.world, "world", _WHEN, deployed.copy(), rng)
            for theta, total in sums:
                total += scorer.gradients(theta, samples, agents, _WHEN)
            for around in differences:
                around.add(samples, agents, _WHEN)
            if losses_at is not None:
                losses += scorer.losses(losses_at.copy(), samples, agents, _WHEN)
        totals = [total for _, total in sums] + [around.gradients() for around in differences]
        return [total / count for total in totals], losses / count


def _named(names: list[str], agents: int) -> Sequence[str]:
    return names or list(map(str, range(agents)))


def _is_from_generator(error: Exception) -> bool:
    """Whether NumPy has refused a distribution's parameters, such as a negative Poisson rate."""
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    is_numpy = frame.f_globals.get("__name__", "").startswith("numpy.random")
    return is_numpy and isinstance(error, ValueError | OverflowError)


def _same(first: Sequence[Any], second: Sequence[Any]) -> bool:
    return all(
        np.shape(a) == np.shape(b) and np.allclose(a, b, rtol=1e-4, equal_nan=True)
        for a, b in zip(first, second, strict=True)
    )
