"""Many classes and hidden layers, on scikit-learn's digits."""

import numpy as np
import pytest
from sklearn.datasets import load_digits

import pfd

DIGITS = load_digits(as_frame=True).frame

pytestmark = pytest.mark.filterwarnings("ignore:.*more `iterations`")


def test_softmax_has_the_known_answer():
    keys = {"loss": "softmax", "l2": 0.01, "split": "interleaved"}
    experiment = {"iterations": 1, "problem": keys, "network": {"agents": 1}}
    analysis = pfd.run(experiment, {"response.sensitivity": 0}, data=DIGITS).analysis
    theta = np.array(analysis["stable_point"])
    assert np.linalg.norm(theta[:-10]) == pytest.approx(5.02518, abs=5e-6)
    assert theta[-10:].sum() == pytest.approx(0, abs=1e-9)
    assert analysis["accuracy_at_stable_point"] == pytest.approx(425 / 449)


def test_ten_agents_learn_a_network_with_the_automatic_step():
    experiment = {
        "iterations": 1000,
        "problem": {"loss": "softmax"},
        "model": {"hidden": [16]},
        "response": {"sensitivity": 0},
        "network": {"agents": 10},
        "algorithm": [{"batch": 16}],
    }
    run = pfd.run(experiment, data=DIGITS).runs[0]
    assert run.metrics["test_accuracy"] > 0.93
    assert run.expected_to_settle is None and run.metrics.get("gap") is None
