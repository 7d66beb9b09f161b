"""Worlds that pfd calls as it likes: verdicts, automatic steps, and the methods that ask for more than one answer."""

import signal
import threading
import traceback

import networkx as nx
import numpy as np
import pytest

import pfd

RING = nx.cycle_graph(5)
# A tenth of the draws, where the sharpness of the estimates is not what is tested.
QUICK = {"problem.probe_effort": 0.1, "iterations": 2000}
# A quarter of them, which is still enough for the tolerances that the default is held to.
SHARP = {"problem.probe_effort": 0.25}


def noise(theta, rng):
    return rng.standard_normal(len(theta))


def root(theta, rng):
    return np.sqrt(1 + theta[:, 0]) + noise(theta, rng)


def counts(theta, rng):
    return rng.poisson(10 + 0.4 * theta[:, 0])


def market(price, rng):
    """Revenue is stable at the price 20, and greatest at 10."""
    return 10 - price[:, 0] / 2 + noise(price, rng)


def sales(stock, rng):
    return rng.uniform(0, 10, len(stock)) + 0.4 * stock[:, 0]


def newsvendor(stock, sold):
    return (sold <= stock[:, 0]) - 0.9


def regression(theta, rng):
    x = 5 / 3 + noise(theta, rng)
    return x, 5 / 3 * (1 + theta[:, 0]) * x + 2 * noise(theta, rng)


def ridge(theta, samples):
    x, y = samples
    return (theta[:, 0] * x - y) ** 2 / 2 + 5 / 3 * theta[:, 0] ** 2


DISTANCE = {"loss": "squared-distance"}
FIELDS = {"stable_point": 0.02, "flow_margin": 0.1, "retraining_radius": 0.1, "optimum": 0.02}
# The world, its loss, its bounds, and the FIELDS in closed form.
KNOWN = {
    "root": (root, DISTANCE, [0, 5], [1.618034, 0.690983, 0.309017, 1.618034]),
    "poisson": (counts, DISTANCE, [0, 50], [16.6667, 0.6, 0.4, 16.1111]),
    "newsvendor": (sales, {"gradient": newsvendor}, None, [15, 0.06, 0.4, None]),
    "linear": (root, {"loss": lambda theta, z: theta[:, 0] * z}, [-1, 1], [-1, None, None, -2 / 3]),
    "cosine": (
        lambda theta, rng: theta[:, 0] + noise(theta, rng),
        {"loss": lambda theta, z: z * np.cos(theta[:, 0])},
        [1, 5],
        [np.pi, np.pi, None, 3.425618],
    ),
    "regression": (regression, {"loss": ridge}, None, [7.72727, 0.814815, 0.885417, -0.837438]),
}


@pytest.mark.parametrize("name", KNOWN)
def test_the_verdicts_on_a_known_world(name):
    world, loss, bounds, answers = KNOWN[name]
    analysis = pfd.analyze(SHARP, {"problem.bounds": bounds} if bounds else {}, world=world, **loss)
    assert analysis["estimated"] and analysis["greedy_converges"] and "certified" not in analysis
    for (field, tolerance), answer in zip(FIELDS.items(), answers, strict=True):
        if answer is not None:
            assert np.ravel(analysis[field]) == pytest.approx([answer], rel=tolerance), field
            assert field in analysis["intervals"]


def test_both_stable_points_are_listed():
    analysis = pfd.analyze(
        SHARP, {"start": -0.1}, world=lambda t, rng: np.tanh(2 * t[:, 0]) + noise(t, rng), **DISTANCE
    )
    assert np.sort(np.ravel(analysis["stable_points"])) == pytest.approx([-0.957504, 0.957504], rel=0.02)
    assert analysis.theta == pytest.approx([-0.957504], rel=0.02)
    assert [analysis["flow_margin"], analysis["retraining_radius"]] == pytest.approx([0.833628, 0.166372], rel=0.1)


def test_a_world_that_drifts_gets_no_yes():
    analysis = pfd.analyze(QUICK, world=lambda theta, rng: 1 + theta[:, 0] + noise(theta, rng), **DISTANCE)
    assert analysis.theta is None and not analysis["greedy_converges"]


def test_a_run_with_defaults_has_a_step_a_gap_and_a_risk():
    """Without bounds the analysis meets rates below 0, which NumPy refuses."""
    result = pfd.run(QUICK, world=counts, **DISTANCE)
    run = result.runs[0]
    assert run.expected_to_settle and result.theta == pytest.approx([50 / 3], rel=0.02)
    assert run.metrics["gap"] == pytest.approx((result.theta[0] - result.analysis.theta[0]) ** 2)
    # Half of a Poisson variance, with an error of 2% / √0.1.
    assert run.metrics["risk"] == pytest.approx(25 / 3, rel=0.2)
    written_out = pfd.run(QUICK, {"algorithm.step": run.step}, world=counts, **DISTANCE)
    assert np.array_equal(written_out.trajectory["theta"], result.trajectory["theta"])
    result.save("out")
    assert pfd.load("out").analysis.cases == result.analysis.cases


def recorded(world):
    calls = []

    def recording(theta, rng):
        calls.append((theta, rng))
        return world(theta, rng)

    return recording, calls


def test_with_a_step_the_world_is_called_once_an_iteration_with_one_generator():
    world, calls = recorded(counts)
    keys = {"iterations": 30, "algorithm.step": 0.1, "network.agents": 1, "seed": 4}
    result = pfd.run(keys, world=world, metrics={"highest": np.max}, **DISTANCE)
    theta, rng = np.zeros((1, 1)), np.random.default_rng([4, 0])
    assert len(calls) == 30
    for deployed, generator in calls:
        assert deployed == pytest.approx(theta, rel=1e-14) and generator is calls[0][1]
        theta = theta - 0.1 * (theta - counts(theta, rng))
    assert generator.bit_generator.state == rng.bit_generator.state
    assert "estimated" not in result.analysis and "risk" not in result.trajectory


def test_cases_that_share_a_world_share_its_probes():
    def calls_for(sweep):
        world, calls = recorded(root)
        analysis = pfd.analyze(QUICK, {"problem.bounds": [0, 5], "sweep": sweep}, world=world, **DISTANCE)
        return len(calls), analysis.cases[0]["stable_point"]

    sweep = {"network.topology": ["ring", "complete"], "algorithm.kind": ["dsgd-gd", "gradient-tracking"]}
    assert calls_for(sweep) == calls_for({"network.topology": ["ring"]})


def revenue_lost(price, demand):
    return -price[:, 0] * demand


@pytest.mark.parametrize(
    "algorithm, loss, limit",
    [
        ({"kind": "derivative-free"}, "negative-revenue", 10),
        ({"kind": "derivative-free"}, revenue_lost, 10),
        ({"kind": "learned-response"}, "negative-revenue", 10),
        ({"kind": "retraining", "damping": 1, "rounds": 20}, "negative-revenue", 20),
        ({"kind": "retraining", "damping": 1, "rounds": 20}, revenue_lost, 20),
    ],
)
def test_methods_that_ask_the_world_reach_their_limits(algorithm, loss, limit):
    result = pfd.run(QUICK, {"algorithm": algorithm, "problem.bounds": [0, 30]}, world=market, loss=loss)
    assert result.theta == pytest.approx([limit], rel=0.03)
    assert result.runs[0].metrics["risk"] == pytest.approx(-limit * (10 - limit / 2), abs=3)


def test_retraining_on_a_gradient_that_jumps_is_the_retraining_map():
    keys = {"algorithm": {"kind": "retraining", "rounds": 3}, "repeats": 2}
    first, second = pfd.run(QUICK, keys, world=sales, gradient=newsvendor).runs
    assert first.trajectory["theta"][:, 0] == pytest.approx([9, 12.6, 14.04], abs=0.25)
    assert first.theta != second.theta


@pytest.mark.parametrize(
    "kind, arguments, message",
    [
        ("derivative-free", {"gradient": newsvendor}, "give a `loss` too"),
        ("learned-response", {"loss": revenue_lost}, "a built-in loss"),
        ("performative-gradient", DISTANCE, '"learned-response" fits a shift'),
        ("dsgd-gd", {"loss": lambda theta, z: (theta - z) ** 2}, r"one number for each of the 5 agents.*\(5, 5\)"),
        ("dsgd-gd", {"loss": "logistic"}, "a probe of the world, agent 0: a sample of features and a label"),
    ],
)
def test_what_a_world_cannot_give_is_refused(kind, arguments, message):
    with pytest.raises(pfd.InputError, match=message):
        pfd.run(QUICK, {"algorithm.kind": kind}, world=market, network=np.full((5, 5), 0.2), **arguments)


@pytest.mark.parametrize(
    "call, keys, world, message",
    [
        (pfd.run, {"problem.dimension": 101}, lambda theta, rng: theta, "`algorithm.step` must be given.* 100"),
        (pfd.analyze, {"problem.dimension": 101}, lambda theta, rng: theta, "from 1 to 100"),
        (pfd.run, {}, lambda theta, rng: np.log(theta), "not finite at or next to `start`"),
    ],
)
def test_what_cannot_be_probed_is_refused(call, keys, world, message):
    with pytest.raises(pfd.InputError, match=message):
        call(keys, world=world, **DISTANCE)


@pytest.mark.parametrize("keys, message", [({}, "cannot be probed"), ({"algorithm.kind": "retraining"}, "`world=`")])
def test_a_stepwise_has_no_world_to_probe(keys, message):
    with pytest.raises(pfd.InputError, match=message):
        pfd.Stepwise(keys, **DISTANCE)


def test_labelled_and_uneven_batches_give_the_same_verdicts_as_an_array():
    towns = nx.path_graph(["Oslo", "Bergen", "Molde"])
    keys = {"problem.probe_effort": 0.003, "problem.bounds": [0, 50]}

    def plain(theta, rng):
        return counts(theta + [[0], [5], [10]], rng)

    def labelled(theta, rng):
        return dict(sorted(zip(towns, plain(theta, rng), strict=True)))

    def uneven(theta, rng):
        return [[[z]] * size for z, size in zip(plain(theta, rng), [1, 1, 2], strict=True)]

    first, second, third = (pfd.analyze(keys, world=w, network=towns, **DISTANCE) for w in [plain, labelled, uneven])
    assert first.cases == second.cases
    assert first.theta == pytest.approx([20], rel=0.1) and third.theta == pytest.approx([20], rel=0.1)


@pytest.mark.parametrize("call", [pfd.analyze, pfd.run])
def test_an_exception_in_a_probe_keeps_its_traceback(call):
    def broken(theta, rng):
        assert threading.current_thread() is threading.main_thread()
        if theta.max() > 5:
            raise ValueError("out of stock")
        return counts(theta, rng)

    with pytest.raises(ValueError, match="out of stock") as raised:
        call(QUICK, world=broken, **DISTANCE)
    assert traceback.extract_tb(raised.tb)[-1].name == "broken"
    assert raised.value.__notes__[0] == "pfd: in `world`, during a probe of the world"


def test_ctrl_c_ends_the_probes_at_once(request):
    # A shell's background job starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    def interrupted(theta, rng):
        if len(calls) == 50:
            signal.raise_signal(signal.SIGINT)
        return counts(theta, rng)

    world, calls = recorded(interrupted)
    with pytest.raises(KeyboardInterrupt):
        pfd.analyze({"sweep.seed": [0, 1, 2]}, world=world, **DISTANCE)
    assert len(calls) == 50


def test_a_world_with_memory_is_pointed_out():
    seen = np.zeros(25)

    def slow(theta, rng):
        seen[:] = 0.9 * seen + 0.1 * theta[:, 0]
        return 10 + 0.4 * seen + noise(theta, rng)

    with pytest.warns(pfd.ExperimentWarning, match="If it has memory"):
        pfd.analyze(QUICK, world=slow, **DISTANCE)
