"""The parts of an `assessment` as the rows of a table."""

from collections.abc import Callable
from typing import Any

Row = dict[str, Any]

_ENDINGS = {"metrics": ""} | {part: f"_{part}" for part in ["without_reaction", "static_model", "baseline"]}


def _groups(assessment: dict[str, Any]) -> list[Row]:
    return [
        {field: value for field, value in subset.items() if field not in _ENDINGS}
        | {name + end: subset[part].get(name) for name in subset["metrics"] for part, end in _ENDINGS.items()}
        for subset in assessment["subsets"]
    ]


def _moves(assessment: dict[str, Any]) -> list[Row]:
    return [
        {field: value for field, value in move.items() if field != "observed_range"}
        | dict(zip(["least", "greatest"], move["observed_range"], strict=True))
        for move in (assessment["effects"] or {}).get("moves", [])
    ]


TABLES: dict[str, Callable[[dict[str, Any]], list[Row]]] = {"groups": _groups, "moves": _moves}


def rows(labels: Row, assessment: dict[str, Any] | None, table: str) -> list[Row]:
    """Those of one of `TABLES`, each after the `labels` that say whose it is."""
    return [labels | row for row in TABLES[table](assessment)] if assessment else []
