"""Arrays and data frames as the columns of a table."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np

from pfd import _dataframes, _sparse
from pfd._arrays import Floats, floats
from pfd.errors import InputError

# Numbers, or text and whether it stands for categories, or sparse numbers.
Cells: TypeAlias = Floats | tuple[list[str], bool] | _sparse.SparseCells


def columns(data: Any) -> list[tuple[str, Cells]]:
    """The named columns of a DataFrame, a mapping or a record array, or those of a matrix."""
    if _sparse.is_sparse(data):
        return [("", cells) for cells in _sparse.columns(data)]
    if (named := _dataframes.named_columns(data)) is not None:
        return [(name, _cells(column)) for name, column in named]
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
    if _sparse.is_sparse(labels) and labels.shape[1:] in ((), (1,)):
        labels = labels.toarray()
    name = _label_name(labels)
    if (in_frame := _dataframes.named_columns(labels)) is not None:
        if len(in_frame) != 1:
            raise InputError(f"the y of `data` must be one column, not {len(in_frame)}")
        labels = in_frame[0][1]
    elif _dataframes.series(labels) is None and np.shape(labels)[1:] == (1,):
        labels = np.ravel(labels)
    named = columns(features)
    if not any(name for name, _ in named):
        named = [(f"x{number}", cells) for number, (_, cells) in enumerate(named, 1)]
    return [*named, (name, _cells(labels))]


def other_columns(data: Any, needed: Sequence[str]) -> list[tuple[str, Cells]]:
    """`columns` for a model that uses the `needed` ones. It also takes a list of rows, or one row, by name."""
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        keys = dict.fromkeys(key for row in data for key in row)
        data = {key: [row.get(key) for row in data] for key in keys}
    elif hasattr(data, "items") and not hasattr(data, "columns") and not _sparse.is_sparse(data):
        data = {name: cells if _is_column(cells) else [cells] for name, cells in data.items()}
    named = _dataframes.named_columns(data)
    if named is None and isinstance(data, Mapping) and not _sparse.is_sparse(data):
        _check_aligned(list(data.values()), "the columns of `data`")
        named = [(str(name), column) for name, column in data.items()]
    if named is None:
        return columns(data)
    names = [name for name, _ in named]
    if _dataframes.only_count(names) and not set(needed) <= set(names):
        return [("", _cells(column)) for _, column in named]
    # Other columns are only named, for messages: they may hold anything.
    wanted = {_folded(name.split(" (column ")[0]) for name in needed}
    is_unsure = any(name.startswith("column ") or name.endswith("…") for name in needed)
    return [
        (name, _cells(column) if is_unsure or _folded(name) in wanted else np.full(len(column), np.nan))
        for name, column in named
    ]


def test_columns(test: Any, training: Any) -> list[tuple[str, Cells]]:
    """The columns of the test rows. The y of a pair is the label, whatever it is called."""
    if not (isinstance(test, tuple) and len(test) == 2):
        return columns(test)
    if not (isinstance(training, tuple) and len(training) == 2):
        raise InputError("`problem.test_source` can be a pair (X, y) only if `data` is one")
    *features, (_, labels) = labelled_columns(*test)
    if not any(name for name, _ in columns(test[0])):
        return [("", cells) for _, cells in [*features, ("", labels)]]
    return [*features, (_label_name(training[1]), labels)]


def has_rows(named: list[tuple[str, Cells]]) -> bool:
    return any(cells[0] if isinstance(cells, tuple) else len(cells) for _, cells in named)


def _is_column(cells: Any) -> bool:
    return hasattr(cells, "__len__") and not isinstance(cells, str | bytes)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().lower()


def _label_name(labels: Any) -> str:
    if in_frame := _dataframes.named_columns(labels):
        return str(getattr(in_frame[0][1], "name", in_frame[0][0]) or "y")
    return str(getattr(labels, "name", None) or "y")


def _check_aligned(parts: list[Any], subject: str) -> None:
    indices = [part.index for part in parts if hasattr(part, "iloc")]
    if not all(index.equals(indices[0]) for index in indices):
        raise InputError(f"{subject} have different indices; align them, or pair them by position with `to_numpy()`")


def _cells(column: Any) -> Cells:
    if (series := _dataframes.series(column)) is not None:
        return _series_cells(series)
    if np.ndim(column) != 1:
        raise InputError(f"a column of `data` must hold one value for each row, not the shape {np.shape(column)}")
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


def _series_cells(series: nw.Series[Any]) -> Cells:
    """Booleans, decimals and dates go as the text that a file would have."""
    if series.dtype == nw.Unknown and np.asarray(series.to_native()).dtype.kind in "fiu":  # as pandas' sparse ones
        return floats(series.to_native())
    if series.dtype.is_float() or (series.dtype.is_integer() and series.dtype not in (nw.Int128, nw.UInt128)):
        return floats(series.to_numpy())
    if series.dtype == nw.Duration:
        return _cells(np.asarray(series.to_numpy(), f"timedelta64[{series.dtype.time_unit}]"))  # type: ignore[attr-defined]
    cells = zip(series.to_list(), series.is_null().to_list(), strict=True)
    return ["" if missing else str(cell) for cell, missing in cells], series.dtype in (nw.Categorical, nw.Enum)
