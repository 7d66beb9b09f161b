"""SciPy's sparse matrices as tables."""

import numpy as np
import pytest
from scipy import sparse

import pfd

pytestmark = pytest.mark.filterwarnings("ignore::pfd.errors.ExperimentWarning")  # the runs are short

RNG = np.random.default_rng(0)
FULL = RNG.normal(size=(90, 160)) * (RNG.random((90, 160)) < 0.05)
Y = (FULL @ RNG.normal(size=160) > 0).astype(int)
KEYS = {"iterations": 50, "network.agents": 3, "problem.l2": 0.1, "algorithm.step": 0.02}


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.dok_array])
def test_a_sparse_matrix_learns_as_the_full_one(form):
    expected = pfd.run(KEYS, data=(FULL, Y)).theta
    np.testing.assert_allclose(pfd.run(KEYS, data=(form(FULL), Y)).theta, expected, rtol=0, atol=1e-12)


def test_repeated_entries_add_up_and_the_matrix_stays_as_it_was():
    once = sparse.csc_array(FULL)
    halves = sparse.csc_array((np.repeat(once.data / 2, 2), np.repeat(once.indices, 2), 2 * once.indptr), once.shape)
    assert pfd.run(KEYS, data=(halves, Y)).theta.tolist() == pfd.run(KEYS, data=(once, Y)).theta.tolist()
    assert halves.nnz == 2 * once.nnz


@pytest.mark.parametrize(
    "data, cause",
    [
        (sparse.csr_array(FULL), r"\(X, y\)"),
        ((sparse.csr_array(FULL * 1j), Y), "real numbers"),
        ((sparse.csr_array(FULL), Y[1:]), "89 rows"),
    ],
)
def test_refusals(data, cause):
    with pytest.raises(pfd.InputError, match=cause):
        pfd.run(KEYS, data=data)
