"""What is known of an experiment before it runs."""

import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from pfd import _assessment, _native
from pfd._arrays import Floats, floats
from pfd._model import Model, Point
from pfd._notebook import framed
from pfd.errors import InputError

if TYPE_CHECKING:
    import pandas


class Analysis:
    """The verdicts of `pfd-bench analyze`. Print it for the sentences, or index it: `analysis["critical_step"]`."""

    def __init__(self, native: _native.Analyses) -> None:
        self._native = native

    @cached_property
    def cases(self) -> list[dict[str, Any]]:
        """For each case of the sweep, the fields of `pfd-bench analyze --json`."""
        cases: list[dict[str, Any]] = json.loads(self._native.json())["cases"]
        return cases

    def __getitem__(self, field: str) -> Any:
        """A field of the only case."""
        self._check_only_case("cases")
        return self.cases[0][field]

    def __contains__(self, field: object) -> bool:
        return field in self.cases[0]

    @property
    def theta(self) -> Floats | None:
        """The stable point of the only case, or None if none attracts."""
        point = self["stable_point"]
        return None if point is None else floats(point)

    @property
    def model(self) -> Model:
        """The stable point of the only case, as a model that predicts on tables."""
        return self.model_at("stable")

    def model_at(self, point: Point) -> Model:
        """That at a point of the only case: "stable", "optimum", or "static", trained as if nobody reacted."""
        self._check_only_case("models")
        return Model(self._native.model(point))

    @cached_property
    def models(self) -> list[dict[str, Model]]:
        """For each case of the sweep, `model_at` each of the points that it has."""
        return [{point: Model(native) for point, native in case.items()} for case in self._native.models()]

    def _check_only_case(self, instead: str) -> None:
        if len(self.cases) != 1:
            raise InputError(f"there are {len(self.cases)} cases; take one from `{instead}`")

    def to_pandas(self, table: Literal["cases", "groups", "moves"] = "cases") -> "pandas.DataFrame":
        """A row for each case, or for each group or moved column at its stable point, with the swept keys first."""
        import pandas

        from pfd._frames import swept

        if table in _assessment.TABLES:
            each = (_assessment.rows(swept(case["case"]), case.get("assessment"), table) for case in self.cases)
            return pandas.DataFrame([row for rows in each for row in rows])
        if table != "cases":
            raise InputError(f"`table` must be one of cases, {', '.join(_assessment.TABLES)}, not {table!r}")
        rows = [swept(case["case"]) | case for case in self.cases]
        return pandas.DataFrame(rows).drop(columns="case")

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes `analysis.json`, `report.html` and any `model.json` to a folder that is new or holds an analysis."""
        self._native.save(folder)

    def __repr__(self) -> str:
        return self._native.text()

    def _repr_html_(self) -> str:
        return framed(self._native.html())
