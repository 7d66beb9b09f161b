import traceback

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import pfd

RING = nx.cycle_graph(5)
W = (nx.to_numpy_array(RING) + np.eye(5)) / 3
BASE, EPSILON = np.arange(8.0, 13.0), np.linspace(0.1, 0.9, 5)
SHORT = {"iterations": 50, "algorithm.step": 0.1}


def demand(theta, rng):
    return rng.normal(BASE + EPSILON * theta[:, 0])


def run(world=demand, overrides=None, **arguments):
    loss = None if "gradient" in arguments else "squared-distance"
    return pfd.run(SHORT, overrides, world=world, network=RING, **({"loss": loss} | arguments))


def stepwise(overrides=None):
    return pfd.Stepwise(SHORT, overrides, network=RING, loss="squared-distance")


def test_it_reaches_the_stable_point():
    result = run(overrides={"iterations": 20_000, "algorithm.step": {"a0": 5, "a1": 50}})
    assert result.theta == pytest.approx(BASE.mean() / (1 - EPSILON.mean()), abs=0.03)


def test_it_is_the_loop_that_one_would_write():
    theta, rng = np.zeros((5, 1)), np.random.default_rng([7, 1])
    for _ in range(50):
        theta = W @ theta - 0.1 * (theta - demand(theta, rng)[:, None])
    keys = {"seed": 7, "repeats": 2}
    for result in [run(overrides=keys), run(overrides=keys, gradient=lambda theta, z: theta[:, 0] - z)]:
        assert result.runs[1].decisions == pytest.approx(theta, rel=1e-12)
        assert result.runs[1].trajectory["theta"][-1] == pytest.approx(theta.mean(), rel=1e-12)


def test_momentum_and_compression_serve_a_world_too():
    theta, public, m, rng = np.zeros((5, 1)), 0, 0, np.random.default_rng([7, 0])
    for _ in range(50):
        m = 0.5 * m + theta - demand(theta, rng)[:, None]
        theta = theta - 0.1 * m
        public = public + (theta - public)  # The sign of one number, times its size, is that number.
        theta = theta + 0.4 * (W @ public - public)
    algorithm = {"kind": "choco", "compression": "sign", "consensus_step": 0.4, "momentum": 0.5, "step": 0.1}
    assert run(overrides={"seed": 7, "algorithm": algorithm}).runs[0].decisions == pytest.approx(theta, rel=1e-12)


def test_batches_of_a_linear_loss_are_averaged():
    rng = np.random.default_rng(0)
    x, y, start = rng.normal(size=(5, 4, 2)), rng.integers(2, size=(5, 4, 1)), np.array([0.3, -1.0])
    keys = {"iterations": 1, "start": start, "problem": {"dimension": 2, "l2": 0.5}}
    result = run(lambda *_: np.concatenate([x, y], axis=2), keys, loss="logistic")
    gradient = ((1 / (1 + np.exp(-x @ start))[..., None] - y) * x).mean(axis=1) + 0.5 * start
    assert result.decisions == pytest.approx(start - 0.1 * gradient, rel=1e-12)


def test_a_loss_function_is_differentiated_on_the_same_samples():
    def world(theta, rng):
        return rng.normal(BASE[:, None] + 0.5 * theta)

    def loss(theta, z):
        assert (theta >= 0).all() and (theta <= 15).all()
        return np.log(np.cosh(theta - z)).sum(axis=1)

    keys = {"problem": {"dimension": 2, "bounds": [0, 15]}, "algorithm.step": 0.5}
    exact = run(world, keys, gradient=lambda theta, z: np.tanh(theta - z))
    assert exact.decisions.max() == 15
    assert run(world, keys, loss=loss).decisions == pytest.approx(exact.decisions, rel=1e-4)
    both = run(world, keys, loss=lambda *_: 1 / 0, gradient=lambda theta, z: np.tanh(theta - z))
    assert np.array_equal(both.decisions, exact.decisions)


def test_an_exception_keeps_its_traceback():
    def broken(theta, rng):
        return demand(theta, rng) if theta.max() == 0 else 1 / 0

    with pytest.raises(ZeroDivisionError) as raised:
        run(broken)
    assert traceback.extract_tb(raised.tb)[-1].name == "broken"
    assert raised.value.__notes__ == ["pfd: in `world`, at iteration 2"]


@pytest.mark.parametrize(
    "samples, message",
    [
        ([1, 1, 1, np.nan, 1], "iteration 2, agent `3`: a sample holds NaN"),
        (np.ma.masked_equal([1, 2, 1, 1, 1], 2), "iteration 2, agent `1`: a sample holds NaN"),
        ([1, 1, [1, 2], 1, 1], "iteration 2, agent `2`: a sample"),
        (np.ones((5, 5)), r"(?s)iteration 2, agent `0`: a sample.*shape \(5, 5\)"),
        (np.ones((5, 1, 1, 1)), "iteration 2, agent `0`: .*too many axes"),
        ([1, "many", 1, 1, 1], "iteration 2, agent `1`: .*must be numbers"),
        (np.ones(4), "iteration 2: there are 5 agents, but observations for 4"),
        (None, "iteration 2: .*cannot be NoneType"),
        ([np.ma.masked_equal([[1], [99]], 99)] * 5, "iteration 2, agent `0`: a sample holds NaN"),
        (dict.fromkeys([0, 1, 2, 4], 1), "iteration 2: .*no entry for agent `3`"),
    ],
)
def test_a_bad_sample_names_its_place_and_changes_nothing(samples, message):
    learner = stepwise()
    learner.observe(BASE)
    before = learner.checkpoint()
    with pytest.raises(pfd.InputError, match=message):
        learner.observe(samples)
    assert learner.checkpoint() == before


@pytest.mark.parametrize("odd, message", [(np.inf, "holds inf"), ([1, 2], "")])
def test_a_bad_gradient_names_its_place(odd, message):
    with pytest.raises(pfd.InputError, match=f"iteration 1, agent `4`: the gradient {message}"):
        run(gradient=lambda *_: [0, 0, 0, 0, odd])


@pytest.mark.parametrize(
    "arguments, message",
    [
        ({"overrides": {"response.sensitivity": 0.5}}, "`response.sensitivity`"),
        ({"loss": None}, "`problem.loss` is missing"),
        ({"loss": "squared", "gradient": max}, "not both"),
        ({"overrides": {"problem.loss": "squared"}, "gradient": max}, "place of `problem.loss`"),
        ({"out": "out"}, "cannot be resumed"),
    ],
)
def test_what_cannot_work_is_refused(arguments, message):
    with pytest.raises(pfd.InputError, match=message):
        run(**arguments)


@pytest.mark.parametrize(
    "keys",
    [
        {"algorithm.kind": "gradient-tracking", "network.link_failure": 0.3},
        {"algorithm.deploy_every": 7, "response.inertia": 0.5},
    ],
)
def test_a_stepwise_loop_with_restarts_is_the_run(keys):
    learner, rng = stepwise(keys), np.random.default_rng([0, 0])
    while not learner.done:
        learner.observe(demand(learner.deployed, rng))
        saved, learner = learner.checkpoint(), stepwise(keys)
        learner.restore(saved)
    assert learner.result().to_pandas().equals(run(overrides=keys).to_pandas())
    assert np.array_equal(learner.theta, learner.result().theta)


def test_a_foreign_or_damaged_checkpoint_is_refused():
    saved = stepwise().checkpoint()
    for learner, checkpoint in [(stepwise({"algorithm.step": 0.2}), saved), (stepwise(), saved[:-1])]:
        with pytest.raises(pfd.InputError, match="the checkpoint"):
            learner.restore(checkpoint)


def test_results_are_saved_whole_and_another_world_does_not_overwrite_them(bench):
    result = run(overrides={"problem.stable_point": 20, "sweep.seed": [1, 2]})
    result.save("out")
    assert pfd.load("out").to_pandas().equals(result.to_pandas())
    assert bench("report", "out")["runs"][1]["metrics"]["gap"] == (result.runs[1].theta[0] - 20) ** 2
    other = run(lambda theta, rng: BASE, {"problem.stable_point": 20, "sweep.seed": [1, 2]})
    with pytest.raises(pfd.InputError, match="different experiment"):
        other.save("out")


@pytest.mark.parametrize("kind", [dict, pd.Series, lambda sales: pd.Series(sales).to_frame()])
def test_labelled_samples_go_to_their_agents(kind):
    learner = pfd.Stepwise({"algorithm.step": 1}, network=nx.path_graph("cab"), loss="squared-distance")
    learner.observe(kind({"a": 1, "b": 2, "c": 3}))
    assert dict(zip(learner.agent_names, learner.decisions[:, 0], strict=True)) == {"a": 1, "b": 2, "c": 3}


def test_the_analysis_holds_only_what_is_known():
    analysis = run(overrides={"problem.bounds": [0, 1], "response.inertia": 0.5}).analysis
    assert analysis["bounded"] and analysis["inertia"] == 0.5
    assert analysis["spectral_gap"] == pytest.approx(1 - np.linalg.eigvalsh(W)[-2])
    assert "sensitivity" not in analysis and "certified" not in analysis


def test_a_nan_in_one_case_costs_no_other():
    def world(theta, rng):
        return np.where(theta < 0, np.nan, 1 + theta / 2)

    experiment = {"iterations": 2000, "algorithm.step": 0.1, "sweep.start": [-1, 1]}
    with pytest.warns(pfd.ExperimentWarning, match="at start = -1 failed after 0 iterations"):
        result = pfd.run(experiment, world=world, loss="squared-distance")
    result.save("out")
    for failed, finished in [result.runs, pfd.load("out").runs]:
        assert failed.status == "failed" and "a sample holds NaN" in failed.reason
        assert finished.status == "finished" and finished.theta == pytest.approx([2])
    with pytest.raises(pfd.InputError, match="a sample holds NaN"):
        pfd.run(experiment, {"sweep.start": [-1, -2]}, world=world, loss="squared-distance")
