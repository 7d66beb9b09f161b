"""Metrics of the user's own."""

import threading
import traceback
from pathlib import Path

import numpy as np
import pytest

import pfd

SHORT = {"iterations": 55, "repeats": 2, "algorithm.step": 0.5, "network.agents": 5}
OWN = {"world": lambda theta, rng: rng.normal(10 + 0.9 * theta[:, 0]), "loss": "squared-distance"}


def spread(decisions):
    assert threading.current_thread() is threading.main_thread()
    return ((decisions - decisions.mean(axis=0)) ** 2).sum()


@pytest.mark.parametrize("experiment, arguments", [("gaussian", {}), ({}, OWN)])
def test_a_metric_goes_wherever_the_others_do(experiment, arguments):
    metrics = {"own_spread": spread, "late": lambda decisions: decisions.mean() if decisions.mean() > 20 else None}
    result = pfd.run(experiment, SHORT, metrics=metrics, **arguments)
    for run in result.runs:
        assert run.trajectory["own_spread"] == pytest.approx(run.trajectory["consensus_error"], rel=1e-9)
        assert np.isnan(run.trajectory["late"][0]) and run.metrics["late"] == pytest.approx(run.theta[0])
    result.save("out")
    assert pfd.load("out").to_pandas().equals(result.to_pandas())
    assert "own spread" in repr(result) and "own spread" in Path("out/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("experiment, arguments", [("gaussian", {}), ({}, OWN)])
def test_an_exception_keeps_its_traceback(experiment, arguments):
    def broken(decisions):
        return 1 / 0

    with pytest.raises(ZeroDivisionError) as raised:
        pfd.run(experiment, SHORT, metrics={"regret": broken}, **arguments)
    assert traceback.extract_tb(raised.tb)[-1].name == "broken"
    assert raised.value.__notes__ == ["pfd: in the metric `regret`"]


def test_a_folder_resumes_without_a_hole_after_an_exception():
    def fails_late(decisions):
        return spread(decisions) if decisions.mean() < 20 else 1 / 0

    with pytest.raises(ZeroDivisionError):
        pfd.run("gaussian", SHORT, metrics={"spread": fails_late}, out="out")
    resumed, whole = (pfd.run("gaussian", SHORT, metrics={"spread": spread}, out=out) for out in ["out", None])
    assert resumed.to_pandas().equals(whole.to_pandas())


def test_a_stepwise_keeps_its_metrics_in_its_checkpoints():
    first, second = (
        pfd.Stepwise({"algorithm.step": 0.5, "network.agents": 1}, loss="squared-distance", metrics={"top": np.max})
        for _ in range(2)
    )
    first.observe([8])
    second.restore(first.checkpoint())
    second.observe([8])
    assert second.result().trajectory["top"].tolist() == [4, 6]


@pytest.mark.parametrize(
    "metrics, message",
    [
        ({"gap": np.max}, "that name is taken"),
        ({"my regret": np.max}, "letters, digits"),
        ({"each": lambda decisions: decisions[:, 0]}, r"one number or None, not the shape \(5,\)"),
        ([np.max], "must map names to functions"),
    ],
)
def test_what_is_no_metric_is_refused(metrics, message):
    with pytest.raises(pfd.InputError, match=message):
        pfd.run("gaussian", SHORT, metrics=metrics)
