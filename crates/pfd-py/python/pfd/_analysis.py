"""What is known of an experiment before it runs."""

import json
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from pfd import _assessment, _native
from pfd._arrays import Floats, floats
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
        if len(self.cases) != 1:
            raise InputError(f"there are {len(self.cases)} cases; take one from `cases`")
        return self.cases[0][field]

    def __contains__(self, field: object) -> bool:
        return field in self.cases[0]

    @property
    def theta(self) -> Floats | None:
        """The stable point of the only case, or None if none attracts."""
        point = self["stable_point"]
        return None if point is None else floats(point)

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
        """Writes `analysis.json` and `report.html` to a folder that is new or holds an analysis."""
        self._native.save(folder)

    def __repr__(self) -> str:
        return self._native.text()

    def _repr_html_(self) -> str:
        return framed(self._native.html())
