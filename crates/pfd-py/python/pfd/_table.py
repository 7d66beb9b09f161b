"""Arrays and data frames as the columns of a table."""

from typing import Any, TypeAlias

import numpy as np

from pfd._arrays import Floats, floats
from pfd.errors import InputError

# Numbers, or text and whether it stands for categories.
Cells: TypeAlias = Floats | tuple[list[str], bool]


def columns(data: Any) -> list[tuple[str, Cells]]:
    """The named columns of a DataFrame, a mapping or a record array, or those of a matrix."""
    if hasattr(data, "items"):
        _check_aligned([column for _, column in data.items()], "the columns of `data`")
        return [(str(name), _cells(column)) for name, column in data.items()]
    try:
        array = np.asanyarray(data)
    except ValueError as cause:
        raise InputError("the rows of `data` differ in length; X and y go in a tuple, `(X, y)`") from cause
    if array.dtype.names:
        return [(name, _cells(array[name])) for name in array.dtype.names]
    if array.ndim != 2:
        raise InputError(
            "`data` must be a DataFrame, a mapping of columns, a matrix with a row for each example, or a pair (X, y); "
            f"this {type(data).__name__} has the shape {array.shape}. The path of a file goes in `problem.source`"
        )
    return [("", _cells(column)) for column in array.T]


def labelled_columns(features: Any, labels: Any) -> list[tuple[str, Cells]]:
    """The columns of X, and last that of y."""
    _check_aligned([features, labels], "X and y")
    if np.shape(labels)[1:] == (1,):
        labels = labels.iloc[:, 0] if hasattr(labels, "iloc") else np.ravel(labels)
    named = [(name or f"x{number}", cells) for number, (name, cells) in enumerate(columns(features), 1)]
    return [*named, (str(getattr(labels, "name", None) or "y"), _cells(labels))]


def _check_aligned(parts: list[Any], subject: str) -> None:
    indices = [part.index for part in parts if hasattr(part, "iloc")]
    if not all(index.equals(indices[0]) for index in indices):
        raise InputError(f"{subject} have different indices; align them, or pair them by position with `to_numpy()`")


def _cells(column: Any) -> Cells:
    if np.ndim(column) != 1:
        raise InputError(f"a column of `data` must hold one value for each row, not the shape {np.shape(column)}")
    if hasattr(column, "iloc"):
        return _series_cells(column)
    array = np.asanyarray(column)
    if array.dtype.kind in "fiu":
        return floats(array)
    if array.dtype.kind == "m":
        return floats(array / np.timedelta64(1, "s"))
    if array.dtype.kind == "M":
        array = array.astype("datetime64[us]")  # `tolist` turns finer ones into integers
    if array.dtype.kind == "S":
        array = array.astype(str)
    return ["" if cell is None else str(cell) for cell in array.tolist()], False


def _series_cells(series: Any) -> Cells:
    if series.dtype.kind in "fiu":
        return floats(series.to_numpy(np.float64, na_value=np.nan))
    if series.dtype.kind == "m":
        return floats(series.dt.total_seconds())
    text = ["" if missing else str(cell) for cell, missing in zip(series, series.isna(), strict=True)]
    return text, series.dtype.name == "category"
