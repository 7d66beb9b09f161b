"""`pfd.dataset`, against the table's file and against what runs compute."""

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import pfd


def test_the_spam_shards_are_the_rows_of_the_file():
    table = np.loadtxt(ROOT / "crates/pfd-datasets/data/spambase.data", delimiter=",")
    data = pfd.dataset("spam")
    assert np.array_equal(data.test.X, table[3::4, :48]) and np.array_equal(data.test.y, table[3::4, -1])
    assert [shard.X.shape for shard in data.shards] == [(138, 48)] * 25
    assert len(data.feature_names) == 48 and data.classes == [0, 1]


@pytest.mark.parametrize("keys", [{}, {"problem.row_weights": "balanced", "seed": 3}])
def test_the_shards_give_the_gradients_and_the_test_rows_the_accuracy_of_a_run(keys):
    keys = keys | {"network.agents": 4, "problem.l2": 0, "response.sensitivity": 0, "iterations": 1, "start": 0.1}
    keys |= {"algorithm": {"kind": lambda theta, gradient, round: gradient, "step": 1, "batch": "full"}}
    loans = pd.read_csv("loans.csv")
    data, run = pfd.dataset(keys, data=loans), pfd.run(keys, data=loans).runs[0]
    assert data.feature_names == [*run.model.coefficients, "(intercept)"]
    assert data.classes == run.model.classes_.tolist()
    mean_weight = np.mean([weights.mean() for weights in data.shard_weights])
    for (x, y), weights, gradient in zip(data.shards, data.shard_weights, run.decisions, strict=True):
        residuals = 1 / (1 + np.exp(-0.1 * x.sum(1))) - y
        np.testing.assert_allclose(weights * residuals @ x / len(y) / mean_weight, gradient, atol=1e-12)
    if "seed" not in keys:
        correct = (data.test.X @ run.decisions.T > 0) == data.test.y[:, None]
        assert run.metrics["test_accuracy"] == pytest.approx(correct.mean())


@pytest.mark.parametrize(
    ("source", "keys", "message"),
    [
        ("gaussian", {}, 'must be "table"'),
        ({"problem.kind": "table", "problem.source": "loans.csv"}, {"sweep": {"seed": [0, 1]}}, "different shards"),
    ],
)
def test_shards_that_are_not_one_set_are_refused(source, keys, message):
    with pytest.raises(pfd.InputError, match=message):
        pfd.dataset(source, keys)
