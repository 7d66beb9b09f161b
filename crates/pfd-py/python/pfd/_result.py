"""What an experiment produced."""

import json
import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from numpy.typing import NDArray

from pfd import _native
from pfd._analysis import Analysis
from pfd._arrays import Floats
from pfd._model import Model
from pfd._notebook import framed
from pfd._run import Run
from pfd.errors import InputError, OutputWarning

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

# From θ to the trained model of one case, where that was handed over as `model=`.
ModelMaker: TypeAlias = Callable[[Floats], Model]


def _names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _warn(remarks: Sequence[str]) -> None:
    for remark in remarks:
        warnings.warn(remark, OutputWarning, stacklevel=3)


class Result:
    """The runs of an experiment. Print it for the final metrics; a notebook shows its report."""

    def __init__(self, native: _native.Results, notes: Sequence[str] = (), makers: Sequence[ModelMaker] = ()) -> None:
        self._native, self._makers = native, makers
        self.notes = list(notes)
        """How the table was read and which steps were chosen or tuned."""

    @cached_property
    def runs(self) -> list[Run]:
        """One for each case, algorithm and repeat, in that order."""
        summaries = iter(json.loads(self._native.summary())["runs"])
        models = (native and Model(native) for native in self._native.models())
        found = []
        for case, (names, runs) in enumerate(self._native.cases()):
            for arrays in runs:
                run = Run(**(next(summaries) | arrays), agent_names=names or None, model=next(models))
                has_own_model = self._makers and run.status == "finished"
                found.append(replace(run, model=self._makers[case](run.theta)) if has_own_model else run)
        return found

    @property
    def theta(self) -> Floats:
        """The agents' mean decision at the end of the only run."""
        return self._only_run().theta

    @property
    def model(self) -> Model:
        """The only run's `theta` as a model that predicts on tables. Where there is none, the error says why."""
        if self._makers and (status := self._only_run().status) != "finished":
            raise InputError(f"there is no model: the run {status}")
        return self._only_run().model or Model(self._native.model())

    @property
    def decisions(self) -> Floats:
        """Every agent's decision at the end of the only run, one a row."""
        return self._only_run().decisions

    @property
    def trajectory(self) -> dict[str, NDArray[Any]]:
        """The records of the only run: see `Run.trajectory`."""
        return self._only_run().trajectory

    @cached_property
    def analysis(self) -> Analysis:
        """What was known before the run. `pfd.analyze` adds the costly parts, such as the optimum."""
        return Analysis(self._native.analyses())

    @property
    def tunings(self) -> list[dict[str, Any]]:
        """For each tuned step, its `case`, `algorithm`, `metric` and chosen `step`, and the steps that were `tried`."""
        return [{"case": case["case"]} | tuning for case in self.analysis.cases for tuning in case.get("tunings", [])]

    @property
    def experiment(self) -> str:
        """The experiment file with every default filled in."""
        return self._native.experiment()

    def to_pandas(
        self, table: Literal["trajectories", "summary", "decisions", "targets", "groups", "moves"] = "trajectories"
    ) -> "pandas.DataFrame":
        """A row for each record, run, agent, target, group or moved column. The first columns tell the runs apart."""
        from pfd._frames import frame

        return frame(self.runs, table)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes the results and their report. A folder that holds anything else is refused."""
        _warn(self._native.save(folder, report=True))

    def plot(self, metric: str = "gap", against: str = "iteration", ax: "Axes | None" = None) -> "Axes":
        """Draws the curves of `save_figure` with matplotlib, into `ax` or a new figure, for you to restyle."""
        from pfd._plot import draw

        panel, remarks = self._native.panel(metric, against)
        _warn(remarks)
        return draw(json.loads(panel), ax)

    def save_figure(
        self,
        path: str | os.PathLike[str],
        metric: str | Sequence[str] = "gap",
        against: str = "iteration",
        width: str | None = None,
    ) -> None:
        """Writes a .pdf, .svg or .png with a panel for each metric, or a .csv of its curves.

        `against` is "iteration", a cost such as "bits_sent", or a swept key. `width` is "column", "page" or a length
        such as "5.5in"; by default one panel takes a column and several take a page.
        """
        _warn(self._native.save_figure(path, _names(metric), against, width))

    def to_latex(self, columns: str | Sequence[str] = (), width: str = "column") -> str:
        """A LaTeX table of the final values that fits `width`, with the best of each column in bold.

        A column is a metric, "step", "iterations", or what a target took, such as "bits_sent_to_gap" or
        "iterations_to_gap". ":min" or ":max" after a name says what is best. By default, all metrics and targets.
        """
        text, remarks = self._native.latex(_names(columns), width)
        _warn(remarks)
        return text

    def save_table(
        self, path: str | os.PathLike[str], columns: str | Sequence[str] = (), width: str = "column"
    ) -> None:
        """Writes the table of `to_latex`, for `\\input`."""
        _warn(self._native.save_table(path, _names(columns), width))

    def _only_run(self) -> Run:
        if len(self.runs) != 1:
            raise InputError(f"there are {len(self.runs)} runs; take one from `runs`")
        return self.runs[0]

    def __getstate__(self) -> tuple[dict[str, bytes], list[str]]:
        """A pickle holds the files of a results folder, which later releases can read too."""
        with TemporaryDirectory() as folder:
            self._native.save(folder, report=False)
            return {file.name: file.read_bytes() for file in Path(folder).iterdir()}, self.notes

    def __setstate__(self, state: tuple[dict[str, bytes], list[str]]) -> None:
        (files, self.notes), self._makers = state, ()
        with TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).write_bytes(content)
            self._native = _native.Results.load(folder)

    def __repr__(self) -> str:
        return "\n".join([*self.notes, self._native.text(), *self._native.failures()])

    def _repr_html_(self) -> str:
        return framed(self._native.html(), self.notes)
