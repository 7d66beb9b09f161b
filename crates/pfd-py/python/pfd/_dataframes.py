"""The DataFrames and Series of any library, and their labels."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import narwhals.stable.v2 as nw
from narwhals.dependencies import get_pyarrow, is_pandas_like_dataframe, is_pandas_like_series

from pfd.errors import InputError


def named_columns(value: Any, keep_stored_index: bool = False) -> list[tuple[str, Any]] | None:
    """Each column of a DataFrame with its name, or None if this is no DataFrame. The index is left out."""
    if is_pandas_like_dataframe(value):
        return [(str(name), column) for name, column in value.items()]  # narwhals refuses names that repeat
    arrow = get_pyarrow()
    if arrow and isinstance(value, arrow.RecordBatch | arrow.RecordBatchReader):
        value = arrow.table(value)
    index = []
    if arrow and isinstance(value, arrow.Table):
        index = (value.schema.pandas_metadata or {}).get("index_columns", [])
        named = list(zip(value.column_names, value.columns, strict=True))
    elif isinstance(frame := nw.from_native(value, pass_through=True), nw.DataFrame | nw.LazyFrame):
        frame = frame.collect() if isinstance(frame, nw.LazyFrame) else frame
        named = [(column.name, column.to_native()) for column in frame.iter_columns()]
    else:
        return None
    if keep_stored_index:
        return named
    # Arrow and Parquet keep an index of pandas as their last columns, where it would pass for the label.
    return [(name, column) for name, column in named if name not in index and not name.startswith("__index_level_")]


def collected(value: Any) -> Any:
    """A stream or a lazy frame, also in a pair, as a table that can be read again. Anything else stays as it is."""
    if isinstance(value, tuple) and len(value) == 2:
        return tuple(map(collected, value))
    if (arrow := get_pyarrow()) and isinstance(value, arrow.RecordBatchReader):
        return arrow.table(value)
    if is_pandas_like_dataframe(value) or (arrow and isinstance(value, arrow.Table)):
        return value  # narwhals refuses names that repeat
    frame = nw.from_native(value, pass_through=True)
    return frame.collect().to_native() if isinstance(frame, nw.LazyFrame) else value


def series(value: Any) -> nw.Series[Any] | None:
    """One column of any library, or None if this is something else."""
    arrow = get_pyarrow()
    if arrow and isinstance(value, arrow.Array):
        value = arrow.chunked_array([value])
    return nw.from_native(value, series_only=True) if nw.dependencies.is_into_series(value) else None


def row_labels(value: Any) -> list[Any] | None:
    """The index of pandas, unless it only counts the rows. Other libraries have none."""
    if not (is_pandas_like_series(value) or is_pandas_like_dataframe(value)):
        return None
    labels: list[Any] = value.index.tolist()
    return None if value.index.name is None and only_count(labels) else labels


def only_count(labels: Iterable[Any]) -> bool:
    """Whether they are 0, 1, 2, …, or column_0, column_1, …, which pandas and polars put where none are given."""
    return all(str(label).removeprefix("column_") == str(number) for number, label in enumerate(labels))


def by_name(labels: Iterable[Any], items: Iterable[Any], subject: str) -> dict[str, Any]:
    """The items under their labels as text, which must all differ."""
    names = [str(label) for label in labels]
    named = dict(zip(names, items, strict=True))
    if len(named) < len(names):
        raise InputError(f"{subject}: the label `{Counter(names).most_common(1)[0][0]}` occurs more than once")
    return named
