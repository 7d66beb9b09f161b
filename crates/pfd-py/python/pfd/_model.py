"""A trained model, with the method names of scikit-learn."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pfd import _keys, _native, _table
from pfd._arrays import Floats, floats
from pfd.errors import InputError

Point: TypeAlias = Literal["stable", "optimum", "static"]


class Model:
    """θ with the preprocessing of its table, so that it takes rows in the table's own names and units.

    Its methods take what `data=` takes. Columns are matched by name, and others are ignored. A missing cell is
    filled as in training, and so is a category that training did not have.
    """

    def __init__(self, native: _native.Model) -> None:
        self._native = native

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        case: Mapping[str, Any] | None = None,
        algorithm: str | None = None,
        repeat: int | None = None,
        point: Point | None = None,
    ) -> "Model":
        """From a file that `save` wrote, or a results folder. Of several there, the other arguments must pick one."""
        swept = [(key, json.dumps(value)) for key, value in _keys.plain(case or {}).items()]
        return cls(_native.Model.load(path, swept, algorithm, repeat, point))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a `model.json` with this model alone, for `load` and `pfd-bench predict`."""
        Path(path).write_text(self._native.json() + "\n", encoding="utf-8")

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels in the order of `predict_proba`. Of two, the positive one is last."""
        classes = json.loads(self._native.classes())
        if not classes:
            raise AttributeError("a regression has no `classes_`")
        return np.array(classes, dtype=object if isinstance(classes[0], str) else None)

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """The columns that it uses."""
        return np.array(self._native.columns(), dtype=object)

    @property
    def threshold(self) -> float:
        """With two classes, the probability from which a row is predicted positive."""
        return self._native.threshold()

    @property
    def theta(self) -> Floats:
        """The parameters, which apply to standardised features."""
        return floats(self._native.theta())

    @property
    def coefficients(self) -> dict[str, Any]:
        """What one of the table's units of each feature adds to the score. With many classes, an array."""
        return {name: _by_class(values) for name, values in self._linear("coefficients")[0]}

    @property
    def intercept(self) -> Any:
        """The score of a row whose features are all 0 in the table's units. With many classes, an array."""
        return _by_class(self._linear("intercept")[1])

    def decision_function(self, data: Any) -> Floats:
        """Each row's score: the logit of the positive class. With many classes, a row of logits."""
        scores = self._predictions(data)[0]
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict_proba(self, data: Any) -> Floats:
        """For each row, the probability of each of `classes_`."""
        probabilities = self._predictions(data)[1]
        if probabilities is None:
            raise InputError("the loss of this model gives no probabilities; use `predict` or `decision_function`")
        return probabilities

    def predict(self, data: Any) -> NDArray[Any]:
        """Each row's label, or in a regression its number."""
        scores, _, classes = self._predictions(data)
        return self.classes_[classes] if hasattr(self, "classes_") else scores[:, 0]

    def _predictions(self, data: Any) -> tuple[Floats, Floats | None, NDArray[np.uintp]]:
        return self._native.predict(_table.other_columns(data, self._native.columns()))

    def _linear(self, wanted: str) -> tuple[list[tuple[str, list[float]]], list[float]]:
        if (linear := self._native.coefficients()) is None:
            raise AttributeError(f"a model with hidden layers has no `{wanted}`; its parameters are `theta`")
        return linear

    def __repr__(self) -> str:
        return f"<pfd.Model of `{self._native.label()}` from {len(self._native.columns())} columns>"


def _by_class(values: list[float]) -> float | Floats:
    return values[0] if len(values) == 1 else floats(values)
