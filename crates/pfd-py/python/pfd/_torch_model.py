"""A trained PyTorch module with its table's preprocessing. This file is imported only when a module is given."""

import os
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from pfd import _native, _table
from pfd._arrays import Floats
from pfd._model import Model
from pfd._torch import Module, ScoreFunction
from pfd.errors import InputError

_BATCH_ROWS = 4096


class TorchModel(Model):
    """A `Model` whose scores come from a PyTorch module."""

    def __init__(self, given: Module, design: _native.Design, theta: Floats) -> None:
        # A design answers all that the inherited methods ask.
        super().__init__(cast(_native.Model, design))
        self._given, self._design, self._theta = given, design, theta.copy()

    @cached_property
    def module(self) -> Any:
        """A copy of the module that was given, in its own precision and on its device, with the trained weights."""
        return self._given.with_parameters(self._theta)

    @property
    def theta(self) -> Floats:
        return self._theta.copy()

    def transform(self, data: Any) -> Floats:
        """The rows as `module` takes them: filled, encoded and standardised."""
        return self._design.encode(_table.other_columns(data, self._design.columns()))

    def save(self, path: str | os.PathLike[str]) -> None:
        raise InputError("a model.json cannot hold a PyTorch module; pickle this model, or save its `module`")

    def _predictions(self, data: Any) -> tuple[Floats, Floats | None, NDArray[np.uintp]]:
        x = self.transform(data)
        function = ScoreFunction(self._given.copy, self._design.outputs(), hasattr(self, "classes_"))
        batches = [function.scores(self._theta, x[k : k + _BATCH_ROWS]) for k in range(0, len(x), _BATCH_ROWS)]
        return self._design.predict(np.concatenate(batches))

    def _linear(self, wanted: str) -> tuple[list[tuple[str, list[float]]], list[float]]:
        raise AttributeError(f"a PyTorch module has no `{wanted}`; its parameters are in `module`")
