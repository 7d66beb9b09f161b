"""The type of each column that may be the label, so that predictions can come back with it."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from pfd import _dataframes, _sparse


def types(data: Any, count: int) -> list[tuple[int, str]]:
    """The position and the type of any of the `count` columns of `data`. Of a pair (X, y), only y's."""
    if isinstance(data, tuple) and len(data) == 2:
        in_frame = _dataframes.named_columns(data[1])
        return [(count - 1, _type(in_frame[0][1] if in_frame else data[1]))]
    return list(enumerate(map(_type, _columns(data))))


def _columns(data: Any) -> list[Any]:
    if (named := _dataframes.named_columns(data)) is not None:
        return [column for _, column in named]
    if hasattr(data, "items"):
        return [column for _, column in data.items()]
    array = np.asanyarray(data)
    return [array[name] for name in array.dtype.names] if array.dtype.names else list(array.T)


def _type(column: Any) -> str:
    """That of its first value."""
    column = column.toarray() if _sparse.is_sparse(column) else column
    series = _dataframes.series(column)
    if series is None:
        values = (cell for cell in np.ravel(column) if cell is not None and cell is not np.ma.masked)
    elif series.dtype.is_integer() or series.dtype.is_float():
        return "whole" if series.dtype.is_integer() else "real"
    else:
        values = (
            cell for cell, missing in zip(series.to_list(), series.is_null().to_list(), strict=True) if not missing
        )
    first = next(values, "")
    if isinstance(first, bool | np.bool_):
        return "truth"
    return "whole" if isinstance(first, Integral) else "real" if isinstance(first, Real) else "text"
