"""The user's own loss and gradient, as functions of all agents' θ and of their samples."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from pfd import _columns
from pfd._arrays import Floats
from pfd._observations import by_agent
from pfd.errors import InputError

Score: TypeAlias = Callable[[Floats, Any], Any]
Bounds: TypeAlias = tuple[float, float]

# Near the cube root of the machine's precision, rounding and curvature cost about the same.
_RELATIVE_STEP = 6e-6


def is_plain(given: Any) -> bool:
    """Whether it is an array of numbers, with no labels or mask to heed."""
    return type(given) is np.ndarray and given.dtype.kind in "fiub"


class Scorer:
    """Calls the two functions, and checks the shapes of what they return. `when` names the moment in messages."""

    def __init__(self, loss: Score | None, gradient: Score | None, columns: _columns.Known) -> None:
        self.loss, self.gradient, self.columns = loss, gradient, columns

    def losses(self, theta: Floats, samples: Any, agents: Sequence[str], when: str) -> Floats:
        """Every agent's loss. The function may keep or change `theta`."""
        given = called(self.loss, "loss", when, theta, samples)
        if is_plain(given) and given.shape == theta.shape[:1]:
            return given  # type: ignore[no-any-return]
        return self._rows(given, "losses", (len(theta), 1), agents, when)[:, 0]

    def gradients(self, theta: Floats, samples: Any, agents: Sequence[str], when: str) -> Floats:
        """Every agent's gradient from `gradient`, one a row."""
        given = called(self.gradient, "gradient", when, theta.copy(), samples)
        return self._rows(given, "gradients", theta.shape, agents, when)

    def _rows(self, given: Any, what: str, shape: tuple[int, ...], agents: Sequence[str], when: str) -> Floats:
        if is_plain(given):
            if given.shape == shape:
                return given  # type: ignore[no-any-return]
            if given.shape == shape[:1] and shape[1] == 1:
                return given[:, np.newaxis]  # type: ignore[no-any-return]
        order = _columns.ColumnOrder(what, self.columns)
        rows = by_agent(given, order, 1, agents, when)
        if not isinstance(rows, np.ndarray) or rows.shape != shape:
            wanted = f"one number for each of the {shape[0]} agents" if shape[1] == 1 else f"of θ's shape, {shape}"
            found = f"have the shape {rows.shape}" if isinstance(rows, np.ndarray) else "differ in length"
            raise InputError(f"{when}: the {what} must be {wanted}, but they {found}")
        if what == "gradients":
            self.columns.update(order.known)
        return rows


class Differences:
    """Central differences of the loss around one θ, which are one-sided on a bound."""

    def __init__(self, scorer: Scorer, theta: Floats, bounds: Bounds) -> None:
        lower, upper = bounds
        step = _RELATIVE_STEP * np.maximum(np.abs(theta), min(1.0, upper - lower))
        self._scorer, self._theta = scorer, theta
        self._ahead, self._behind = np.minimum(theta + step, upper), np.maximum(theta - step, lower)
        self._sums = np.zeros_like(theta)

    def add(self, samples: Any, agents: Sequence[str], when: str) -> None:
        """Scores the same samples on both sides."""
        for k in range(self._theta.shape[1]):
            ahead, behind, sums = self._theta.copy(), self._theta.copy(), self._sums[:, k]
            ahead[:, k], behind[:, k] = self._ahead[:, k], self._behind[:, k]
            sums += self._scorer.losses(ahead, samples, agents, when)
            sums -= self._scorer.losses(behind, samples, agents, when)

    def gradients(self) -> Floats:
        """Their sum over all that was added."""
        gradients: Floats = self._sums / (self._ahead - self._behind)
        return gradients


def called(function: Any, name: str, when: str, theta: Floats, argument: Any) -> Any:
    """What the user's function returns. An exception learns where it came from."""
    try:
        return function(theta, argument)
    except Exception as error:
        error.add_note(f"pfd: in `{name}`, {'at' if when.startswith('iteration') else 'during'} {when}")
        raise
