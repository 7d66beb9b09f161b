"""One run of an experiment."""

from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import NDArray

from pfd._arrays import Floats
from pfd._model import Model


@dataclass(frozen=True, eq=False)
class Run:
    """One repeat of one algorithm in one case: an entry of `runs` in `summary.json`, and its arrays."""

    case: dict[str, Any]
    """The swept keys and their values."""
    algorithm: str
    repeat: int
    status: Literal["finished", "diverged", "failed"]
    reason: str | None
    """Why it could not go on, if it failed."""
    expected_to_settle: bool | None
    settled: bool | None
    """Whether it had come to rest by its end, as measured. None only from a folder that did not keep this."""
    step: float | dict[str, float] | None
    iterations: int
    theta: Floats
    """The agents' mean decision at the end."""
    test_metrics_are_estimates: bool
    metrics: dict[str, float | None]
    """The last value of each metric, or None where it does not exist."""
    decisions: Floats = field(repr=False)
    """Every agent's decision at the end, one a row."""
    trajectory: dict[str, NDArray[Any]] = field(repr=False)
    """`iteration`, and each metric that exists. In a world of your own also `theta`, one record a row."""
    agent_names: list[str] | None = field(repr=False)
    """The network's name for each row of `decisions`, if it has names."""
    assessment: dict[str, Any] | None = field(default=None, repr=False)
    """On a table, the test metrics for each agent and group, and what the reaction does."""
    targets: list[dict[str, Any]] = field(default_factory=list)
    """For each target its `metric` and `value`, and the `iteration`, `samples`, `deployments` and `bits_sent` at which
    it was reached. Those are None if it was not."""
    model: Model | None = field(default=None, repr=False)
    """On a table, `theta` as a model that predicts. None if the run diverged or failed."""

    def __getitem__(self, key: str) -> Any:
        """A field by name, so that code for `summary.json` works here too."""
        return vars(self)[key]

    def __contains__(self, key: object) -> bool:
        return key in vars(self)
