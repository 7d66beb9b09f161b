"""Runs as data frames. Importing this needs pandas."""

import json
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas

from pfd import _assessment
from pfd._arrays import Floats
from pfd._run import Run
from pfd.errors import InputError


def frame(runs: Sequence[Run], table: str) -> pandas.DataFrame:
    if table in _assessment.TABLES:
        return pandas.DataFrame([row for run in runs for row in _assessment.rows(_labels(run), run.assessment, table)])
    if table not in _TABLES:
        raise InputError(f"`table` must be one of {', '.join([*_TABLES, *_assessment.TABLES])}, not {table!r}")
    return pandas.concat([_labelled(run, _TABLES[table](run)) for run in runs], ignore_index=True)


def _labels(run: Run) -> dict[str, Any]:
    return swept(run.case) | {"algorithm": run.algorithm, "repeat": run.repeat}


def _labelled(run: Run, columns: dict[str, Any]) -> pandas.DataFrame:
    return pandas.DataFrame(_labels(run) | columns)


def swept(case: dict[str, Any]) -> dict[str, Any]:
    """Lists and tables become JSON, as in the CSV files, so that one can group by them."""
    as_text = {key: json.dumps(v, separators=(",", ":")) for key, v in case.items() if isinstance(v, list | dict)}
    return case | as_text


def _coordinates(rows: Floats) -> dict[str, Any]:
    return {f"theta_{k}": column for k, column in enumerate(rows.T)}


def _trajectories(run: Run) -> dict[str, Any]:
    columns = dict(run.trajectory)
    path = columns.pop("theta", None)
    return columns if path is None else columns | _coordinates(path)


def _summary(run: Run) -> dict[str, Any]:
    metrics = {name: [value] for name, value in run.metrics.items() if value is not None}
    fields = {name: [run[name]] for name in ["status", "expected_to_settle", "settled", "step", "iterations"]}
    fields |= {"reason": [run.reason]} if run.reason else {}
    return fields | metrics | _coordinates(run.theta[np.newaxis])


def _decisions(run: Run) -> dict[str, Any]:
    names = {"agent_name": run.agent_names} if run.agent_names else {}
    return {"agent": np.arange(len(run.decisions))} | _coordinates(run.decisions) | names


def _targets(run: Run) -> dict[str, Any]:
    fields = ["metric", "value", "iteration", "samples", "deployments", "bits_sent"]
    return {name: [np.nan if target[name] is None else target[name] for target in run.targets] for name in fields}


_TABLES: dict[str, Callable[[Run], dict[str, Any]]] = {
    "trajectories": _trajectories,
    "summary": _summary,
    "decisions": _decisions,
    "targets": _targets,
}
