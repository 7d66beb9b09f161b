"""SciPy's sparse matrices as the columns of a table, without importing SciPy."""

from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pfd._arrays import Floats
from pfd.errors import InputError

# The number of rows, and the rows and values of the cells that are listed.
SparseCells: TypeAlias = tuple[int, NDArray[np.uintp], Floats]


def is_sparse(data: Any) -> bool:
    return hasattr(type(data), "tocsc")


def columns(matrix: Any) -> list[SparseCells]:
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
        raise InputError(
            "a sparse matrix must have a row of real numbers for each example; "
            f"this one has the shape {matrix.shape} and holds {matrix.dtype}"
        )
    matrix = matrix.tocsc(copy=True)
    matrix.sum_duplicates()
    # Copies, because Rust checks each view of an array against all the others.
    return [
        (matrix.shape[0], matrix.indices[start:end].astype(np.uintp), matrix.data[start:end].astype(float))
        for start, end in pairwise(matrix.indptr.tolist())
    ]
