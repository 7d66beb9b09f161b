import pickle

import numpy as np
import pytest

import pfd

OWN = {
    "iterations": 40,
    "network": {"agents": 3},
    "problem": {"probe_effort": 0.1},
    "algorithm": {"step": "tuned"},
}


def demand(theta, rng):
    """Stable at 20."""
    return 10 + theta / 2 + 0.1 * rng.standard_normal(theta.shape)


def test_a_step_is_tuned_in_a_world():
    shares = []
    result = pfd.run(OWN, world=demand, loss="squared-distance", progress=shares.append)
    [tuning] = result.tunings
    assert tuning["metric"] == "gap" and tuning["step"] == result.runs[0].step
    assert abs(result.theta[0] - 20) < 0.2
    assert shares == sorted(shares) and shares[-1] == 1
    assert any(note.startswith("Tuned for dsgd-gd") for note in result.notes)
    assert pickle.loads(pickle.dumps(result)).tunings == result.tunings


def test_a_stepwise_cannot_be_tuned():
    with pytest.raises(pfd.InputError, match="cannot be tuned .* `Stepwise`"):
        pfd.Stepwise({"algorithm": {"step": "tuned"}}, loss="squared-distance")


def test_the_report_shows_the_search_and_warns_of_its_edge():
    keys = {"iterations": 20, "problem.dimension": 4, "algorithm.step": {"tuned": "size"}}
    with pytest.warns(pfd.ExperimentWarning, match="edge of the widest search"):
        result = pfd.run("gaussian", keys, metrics={"size": np.linalg.norm})
    page = result._repr_html_()
    assert "The steps tried for dsgd-gd" in page and "edge of the widest search" in page


def test_an_exception_during_the_search_reaches_the_caller():
    keys = {"iterations": 20, "algorithm.step": {"tuned": "broken"}}
    with pytest.raises(ZeroDivisionError):
        pfd.run("gaussian", keys, metrics={"broken": lambda decisions: 1 / 0})


def descent(theta, gradient, round):
    return round.mix(theta) - round.step * gradient


def test_a_function_gets_the_search_of_a_built_in_method():
    algorithms = [{"kind": "dsgd-gd", "step": "tuned"}, {"kind": descent, "step": "tuned"}]
    keys = {"iterations": 50, "problem.dimension": 8, "network.agents": 5, "algorithm": algorithms}
    built_in, own = pfd.run("gaussian", keys).tunings
    assert own["step"] == built_in["step"]
    assert [tried["step"] for tried in own["tried"]] == [tried["step"] for tried in built_in["tried"]]


def test_a_function_s_exception_is_not_taken_for_a_bad_step():
    def picky(theta, gradient, round):
        if round.step > 1:
            raise KeyError("too large")
        return descent(theta, gradient, round)

    keys = {"iterations": 20, "algorithm": [{"kind": picky, "step": "tuned"}]}
    with pytest.raises(KeyError, match="too large"):
        pfd.run("gaussian", keys)
    with pytest.raises(KeyError, match="too large"):
        pfd.run(OWN | keys, world=demand, loss="squared-distance")
