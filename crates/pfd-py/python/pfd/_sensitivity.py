"""Sensitivities from a log of what was deployed and then observed."""

import json
import math
import os
from typing import Any

from pfd import _inputs, _native, _table
from pfd._inputs import Keys, Source
from pfd.errors import InputError


class SensitivityEstimate:
    """What `pfd-bench sensitivity` finds. Print it for the table, or index it for the fields of `--json`."""

    def __init__(self, fields: dict[str, Any], text: str) -> None:
        self._fields, self._text = fields, text
        self.sensitivity: float = fields["sensitivity"]
        """ε_avg."""
        low, high = fields["interval"]
        self.interval: tuple[float, float] = (low, math.inf if high is None else high)
        """Its 95% interval."""
        self.by_agent: dict[str, float] = {agent["agent"]: agent["sensitivity"] for agent in fields["agents"]}
        """Each εᵢ, as `response.sensitivity` takes them."""
        self.notes: list[str] = fields["notes"]
        """What to know before relying on the numbers."""

    def __getitem__(self, field: str) -> Any:
        return self._fields[field]

    def __contains__(self, field: object) -> bool:
        return field in self._fields

    def __repr__(self) -> str:
        return self._text


def estimate_sensitivity(
    log: Any,
    experiment: Source | None = None,
    overrides: Keys | None = None,
    *,
    data: Any = None,
    network: Any = None,
    general: bool = False,
) -> SensitivityEstimate:
    """Estimates each agent's εᵢ, with 95% intervals.

    Args:
        log: A path, a DataFrame or a mapping of columns, with a row for each observation.
        experiment: As for `run`. With it, or with `data`, the log is in that table's names and units.
        overrides: Keys to change, as for `run`.
        data: The table, as for `run`.
        network: The network, as for `run`.
        general: Lets z shift by any matrix times θ, without first trying a multiple of the identity.
    """
    assembled = None
    if experiment is not None or data is not None:
        assembled = _inputs.assemble({} if experiment is None else experiment, overrides, data, network, None)
    elif overrides is not None or network is not None:
        raise InputError("`overrides` and `network` need an `experiment` or `data`")
    if isinstance(log, str | os.PathLike):
        fields, text = _native.estimate_sensitivity(log, [], assembled, general)
    else:
        try:
            columns = _table.columns(log)
        except InputError as cause:
            raise InputError("`log` must be a path, a DataFrame or a mapping of equally long columns") from cause
        fields, text = _native.estimate_sensitivity(None, columns, assembled, general)
    return SensitivityEstimate(json.loads(fields), text)
