"""A method as a function, against the built-in ones and against recursions written out here."""

import os
import signal
import threading
import traceback
from collections import deque
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import pfd

# Runs this short end far from their limits.
pytestmark = pytest.mark.filterwarnings("ignore::pfd.ExperimentWarning")

SMALL = {"iterations": 60, "network.agents": 5, "problem.dimension": 3, "algorithm.step": 0.05}
LOANS = {"problem.kind": "table", "problem.source": "loans.csv", "network.agents": 4, "iterations": 40}
RING = sum(np.roll(np.eye(5), k, axis=1) for k in (-1, 0, 1)) / 3


def dsgd(theta, gradient, round):
    return round.mix(theta) - round.step * gradient


def tracking(theta, gradient, round):
    memory = round.memory
    memory["y"] = round.mix(memory.get("y", 0 * theta)) + gradient - memory.get("old", 0)
    memory["old"] = gradient
    return round.mix(theta) - round.step * memory["y"]


def heavy_ball(theta, gradient, round, beta=0.9):
    m = round.memory["m"] = beta * round.memory.get("m", 0) + gradient
    return round.mix(theta) - round.step * m


def restless(theta, gradient, round):
    """Its memory changes its keys and shapes, and holds one array under two names."""
    memory = round.memory
    past = memory.setdefault("past", deque(maxlen=7))
    past.append(np.asfortranarray(gradient))
    total = memory.setdefault("total", np.zeros_like(theta))
    memory.setdefault(("same", 1), [total])[0] += gradient
    memory["count"] = memory.get("count", np.int32(0)) + np.int32(1)
    memory[f"odd {round.iteration % 3}"] = (
        None,
        True,
        "text",
        float("inf"),
        10**30,
        np.ones(round.iteration % 4, bool),
    )
    memory.pop(f"odd {(round.iteration + 1) % 3}", None)
    direction = sum(past) / len(past) + total / memory["count"] / 10 + len(memory) * round.rng.normal(size=theta.shape)
    return round.mix(theta, bits=round.rng.integers(1, 100)) - round.step * direction


def small(kind, keys=None, **arguments):
    return pfd.run("gaussian", SMALL | {"algorithm.kind": kind} | (keys or {}), **arguments)


def assert_close(ours, built_in):
    assert ours.trajectory.keys() == built_in.trajectory.keys()
    np.testing.assert_allclose(ours.decisions, built_in.decisions, rtol=1e-9, atol=1e-12)
    for name, values in built_in.trajectory.items():
        np.testing.assert_allclose(ours.trajectory[name], values, rtol=1e-9, atol=1e-12, err_msg=name)


def files(folder):
    kept = [*Path(folder).glob("*.csv"), *Path(folder).glob("checkpoints/*"), Path(folder, "summary.json")]
    return {path.name: path.read_bytes() for path in kept}


def demand(theta, rng):
    return 10 + theta / 2 + rng.normal(size=theta.shape)


@pytest.mark.parametrize(
    ("source", "keys"),
    [
        ("spam", {"iterations": 1000, "algorithm.batch": 1}),
        ("gaussian", SMALL | {"problem.dimension": 1, "repeats": 3}),
        ("gaussian", SMALL | {"network.link_failure": 0.3, "network.sleep": 0.2}),
        ("gaussian", SMALL | {"algorithm.deploy_every": 4, "problem.bounds": [-1, 8], "algorithm.batch": "full"}),
        ("gaussian", SMALL | {"budget.bits_sent": 30_000, "network.link_failure": 0.5, "targets.gap": 28_000}),
        ("gaussian", SMALL | {"network.topology": "directed-ring", "network.link_failure": 0.3}),
        ("gaussian", SMALL | {"network.topology": "one-peer", "algorithm.momentum": 0.5}),
        ("gaussian", SMALL | {"network.gossip": True, "algorithm.optimizer": "adam"}),
        (LOANS, {"model.hidden": [3], "algorithm.step": 0.1}),
        (LOANS, {"response.kind": "retention", "algorithm.step": 0.1}),
    ],
)
def test_dsgd_as_a_function_is_the_built_in_one(source, keys):
    runs = pfd.run(source, keys | {"sweep": {"algorithm.kind": [dsgd, "dsgd-gd"]}}).runs
    half = len(runs) // 2
    assert (runs[0].algorithm, runs[0].case, runs[0].expected_to_settle) == ("dsgd", {"algorithm.kind": "dsgd()"}, None)
    for ours, built_in in zip(runs[:half], runs[half:], strict=True):
        assert_close(ours, built_in)


@pytest.mark.parametrize("keys", [{"algorithm.momentum": 0.9}, {"algorithm.optimizer": "adam", "network.sleep": 0.3}])
def test_a_function_is_given_the_direction_of_momentum_or_adam(keys):
    assert_close(small(dsgd, keys), small("dsgd-gd", keys))


def test_a_kept_gradient_stays_what_it_was_and_two_messages_count_twice():
    assert_close(small(tracking), small("gradient-tracking"))


def test_a_function_can_push_on_a_directed_network():
    def push_sum(theta, gradient, round):
        v = round.memory.get("v", np.ones((len(theta), 1)))
        u, round.memory["v"] = np.hsplit(round.mix(np.hstack([theta * v, v])), [-1])
        return (u - round.step * gradient) / round.memory["v"]

    keys = {"iterations": 60, "repeats": 1, "network.link_failure": 0.2, "algorithm.step": 0.05}
    keys["algorithm"] = [{"kind": push_sum, "push": True}, {"kind": "push-sum"}]
    assert_close(*pfd.run("directed", keys).runs)


def test_without_a_step_it_is_tuned_as_the_built_in_one_is():
    keys = {"iterations": 30, "network.agents": 5, "problem.kind": "gaussian-mean", "problem.dimension": 4}
    ours, built_in = pfd.run(keys | {"algorithm": [{"kind": dsgd}, {"kind": "dsgd-gd", "step": "tuned"}]}).runs
    assert ours.step == built_in.step
    assert_close(ours, built_in)


def test_arguments_and_outcomes_may_be_changed_in_place():
    def in_place(theta, gradient, round):
        mixed = round.mix(theta)
        round.memory.get("returned", theta)[:] = theta[:] = np.nan
        gradient *= round.step
        mixed -= gradient
        round.memory["returned"] = mixed
        return mixed

    assert_close(small(in_place), small("dsgd-gd"))


def test_heavy_ball_follows_its_recursion_in_each_repeat():
    keys = {"algorithm.batch": "full", "response.sensitivity": 0.5, "response.spread": 0, "repeats": 2}
    means = np.arange(5.0)
    theta, m = np.zeros(5), 0
    for _ in range(60):
        m = 0.9 * m + theta - (means + 0.5 * theta)
        theta = RING @ theta - 0.05 * m
    for run in small(heavy_ball, keys | {"problem.dimension": 1, "problem.mean": means}).runs:
        np.testing.assert_allclose(run.decisions[:, 0], theta, rtol=1e-12)


@pytest.mark.parametrize("shape", [(5,), (5, 0), (5, 1), (5, 8), (5, 11), (5, 2, 3)])
def test_mix_takes_values_of_any_width_and_counts_their_bits(shape):
    values = np.arange(np.prod(shape)).reshape(shape)

    def method(theta, gradient, round):
        round.mix(np.full(shape, np.nan), bits=0)
        for given in (values, values.tolist(), np.asfortranarray(values, float)):
            np.testing.assert_allclose(round.mix(given), np.tensordot(RING, values, 1), atol=1e-12)
        round.mix(theta, bits=np.log2(100))
        return theta

    links, numbers = 10, values[0].size
    assert small(method, {"iterations": 2}).trajectory["bits_sent"][-1] == 2 * links * (3 * 64 * numbers + 7)


def test_draws_depend_on_the_seed_the_repeat_and_the_iteration_alone():
    def draws(keys, skipped=0):
        found = []

        def method(theta, gradient, round):
            if round.iteration > skipped:
                found.extend([round.rng.random(), round.rng.random()])
            return dsgd(theta, gradient, round)

        small(method, keys)
        return found

    two_repeats = draws({"repeats": 2})
    assert len(set(two_repeats + draws({"seed": 1}))) == 3 * 60 * 2
    assert draws({}, skipped=50) == two_repeats[100:120]


def test_it_resumes_to_the_same_bytes_whatever_the_threads():
    keys = {"repeats": 2, "network.link_failure": 0.2}
    small(restless, keys, out="whole", threads=1)
    small(restless, keys | {"iterations": 23}, out="parts")
    small(restless, keys, out="parts", threads=3)
    assert files("parts") == files("whole")


def test_a_continued_run_does_only_the_new_iterations():
    seen = []

    def logged(theta, gradient, round):
        seen.append(round.iteration)
        return heavy_ball(theta, gradient, round)

    small(logged, {"iterations": 20}, out="out")
    assert (small(logged, out="out").decisions == small(heavy_ball).decisions).all()
    assert seen == list(range(1, 61))


def test_a_budget_takes_the_memory_back_with_the_run():
    small(restless, {"budget.bits_sent": 9000}, out="parts")
    spent = small(restless, {"budget.bits_sent": 20_000}, out="parts").runs[0]
    bits = small(restless, {"iterations": spent.iterations + 1}).runs[0].metrics["bits_sent"]
    assert spent.metrics["bits_sent"] <= 20_000 < bits
    assert (spent.decisions == small(restless, {"iterations": spent.iterations}).decisions).all()


def defined(source="", **variables):
    scope = {"BETA": 0.9, "options": {"rate": np.ones(2)}, "heavy_ball": heavy_ball} | variables
    template = """
def beta():
    return BETA * options["rate"][0]
def method(theta, gradient, round):
    {}
    return heavy_ball(theta, gradient, round, beta())
"""
    exec(template.format(source), scope)
    return scope["method"]


class Ball:
    def __init__(self, beta):
        self.beta = beta

    def __call__(self, theta, gradient, round):
        return heavy_ball(theta, gradient, round, self.beta)


def closure(beta):
    return lambda theta, gradient, round: heavy_ball(theta, gradient, round, beta)


@pytest.mark.parametrize(
    ("first", "same", "other"),
    [
        (defined(), defined('"A docstring."  # and a comment'), defined("if round.iteration > 999: gradient *= 2")),
        (defined(), defined(unused=1), defined(BETA=0.8)),
        (defined(), defined(), defined(options={"rate": np.zeros(2)})),
        (partial(heavy_ball, beta=0.5), partial(heavy_ball, beta=0.5), partial(heavy_ball, beta=0.6)),
        (closure(0.5), closure(0.5), closure(0.6)),
        (Ball(0.5), Ball(0.5), Ball(0.6)),
    ],
)
def test_the_code_changes_with_all_that_a_function_reads_and_with_nothing_else(first, same, other):
    first, same, other = (small(method, {"iterations": 1}).experiment for method in (first, same, other))
    assert first == same != other


def test_a_folder_refuses_another_function():
    small(closure(0.5), {"iterations": 1}, out="out")
    with pytest.raises(pfd.InputError, match="the function of a method has changed"):
        small(closure(0.6), out="out")
    pfd.run("gaussian", SMALL | {"sweep.algorithm.kind": [closure(0.5), "dsgd-gd"]}, out="swept")
    with pytest.raises(pfd.InputError, match="the function of a method"):
        pfd.run("gaussian", SMALL | {"sweep.algorithm.kind": [closure(0.6), "dsgd-gd"]}, out="swept")


def test_a_version_stands_for_the_code():
    small(closure(0.5), {"iterations": 1, "algorithm.version": "a"}, out="out")
    small(closure(0.6), {"iterations": 2, "algorithm.version": "a"}, out="out")
    with pytest.raises(pfd.InputError, match="algorithm.version"):
        small(closure(0.6), {"algorithm.version": "b"}, out="out")


def test_functions_of_one_name_stay_apart():
    runs = pfd.run("gaussian", SMALL | {"sweep.algorithm.kind": [closure(0), closure(0.9)]}).runs
    assert [run.algorithm for run in runs] == ["lambda", "lambda-2"]
    assert_close(runs[0], small("dsgd-gd"))
    assert_close(runs[1], small(heavy_ball))


def test_a_stored_folder_opens_without_the_function(bench):
    result = small(dsgd, {"algorithm.name": "ours"}, out="out")
    assert (pfd.load("out").theta == result.theta).all()
    assert "ours" in pfd.load("out")._repr_html_()
    assert "is the Python function `dsgd`" in bench("run", "out/experiment.toml")


def test_it_runs_in_the_callers_thread_beside_metrics_and_progress():
    threads, shares = set(), []

    def method(theta, gradient, round):
        threads.add(threading.get_ident())
        if round.iteration == 30:
            threading.Event().wait(0.11)
        return dsgd(theta, gradient, round)

    keys = SMALL | {"repeats": 2, "algorithm": [{"kind": method}, {"kind": "dsgd-gd"}]}
    runs = pfd.run("gaussian", keys, metrics={"highest": np.max}, progress=shares.append).runs
    assert threads == {threading.get_ident()} and 0 < shares[0] < 1
    assert_close(runs[1], runs[3])


def test_a_function_may_itself_call_pfd():
    def outer(theta, gradient, round):
        return small(dsgd).decisions

    assert (small(outer, {"iterations": 2}).decisions == small(dsgd).decisions).all()


@pytest.mark.parametrize("world", [None, demand])
def test_an_exception_arrives_as_itself(world):
    failure = KeyError("ours")

    def failing(theta, gradient, round):
        if round.iteration == 7:
            raise failure
        return theta

    keys = {"repeats": 3, "algorithm": [{"kind": "dsgd-gd"}, {"kind": failing}], "algorithm.step": 0.1}
    arguments = {"world": world, "loss": "squared-distance"} if world else {"out": "out"}
    with pytest.raises(KeyError) as raised:
        pfd.run(keys | {"iterations": 20, "problem.kind": "gaussian-mean"}, **arguments)
    assert raised.value is failure and failure.__notes__ == ["pfd: in the method `failing`, at iteration 7"]
    assert traceback.extract_tb(failure.__traceback__)[-1].name == "failing"
    assert not Path("out/summary.json").exists()


def test_ctrl_c_stops_a_function_that_never_returns_and_the_folder_goes_on():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    is_stuck = True

    def stuck(theta, gradient, round):
        if is_stuck and round.iteration == 30:
            os.kill(os.getpid(), signal.SIGINT)
            threading.Event().wait(60)
        return heavy_ball(theta, gradient, round)

    keys = {"algorithm.version": "1"}
    small(stuck, keys | {"iterations": 20}, out="out")
    with pytest.raises(KeyboardInterrupt):
        small(stuck, keys, out="out")
    is_stuck = False
    assert (small(stuck, keys, out="out").decisions == small(heavy_ball).decisions).all()


def storing(value):
    return lambda theta, gradient, round: round.memory.update(key=value(theta)) or theta


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (lambda theta, gradient, round: None, "the next θ, which the method returns, must be .* not None"),
        (lambda theta, gradient, round: theta.T, r"in the shape \(5, 3\), one row an agent, not \(3, 5\)"),
        (lambda theta, gradient, round: theta.mean(0), r"not \(3,\)"),
        (lambda theta, gradient, round: (theta, gradient), r"not \(2, 5, 3\)"),
        (lambda theta, gradient, round: theta * 1j, "real numbers"),
        (lambda theta, gradient, round: round.mix(theta.T), "one row for each of the 5 agents"),
        (lambda theta, gradient, round: round.mix(1.0), "one row for each of the 5 agents"),
        (lambda theta, gradient, round: round.mix([[1], [2, 3]]), "the rows differ in length"),
        (lambda theta, gradient, round: round.mix(theta, bits=-1), "`bits` must be one number"),
        (lambda theta, gradient, round: round.mix(theta, bits=[1] * 5), "`bits` must be one number"),
        (lambda theta, gradient: theta, r"must take \(theta, gradient, round\)"),
        (storing(lambda theta: [object()]), r"`round.memory\['key'\]\[0\]` is of the type object"),
        (storing(lambda theta: np.array([None])), "is an array of object"),
        (storing(lambda theta: (theta, theta[0])), "shares its numbers"),
    ],
)
def test_mistakes_are_named(method, message):
    with pytest.raises(pfd.InputError, match=message):
        small(method, {"iterations": 10**9})


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
def test_a_value_out_of_range_is_divergence(value):
    run = small(lambda theta, gradient, round: theta + (value if round.iteration == 9 else 0)).runs[0]
    assert (run.status, run.iterations) == ("diverged", 9)


def test_in_a_world_of_ones_own():
    keys = SMALL | {"algorithm": [{"kind": tracking}, {"kind": "gradient-tracking"}]}
    assert_close(*pfd.run(keys, world=demand, loss="squared-distance").runs)


def test_a_stepwise_learner_restores_the_memory_and_must_do_so_after_an_exception():
    def fragile(theta, gradient, round):
        moved = restless(theta, gradient, round)
        return moved if gradient.any() else 1 / 0

    whole, parts = (pfd.Stepwise(SMALL | {"algorithm.kind": fragile}) for _ in range(2))
    for _ in range(10):
        whole.descend(whole.decisions - 1)
    parts.restore(saved := whole.checkpoint())
    with pytest.raises(ZeroDivisionError):
        parts.descend(np.zeros((5, 3)))
    for attempt in (parts.checkpoint, lambda: parts.descend(np.ones((5, 3)))):
        with pytest.raises(pfd.Error, match="restore a checkpoint"):
            attempt()
    parts.restore(saved)
    for learner in (whole, parts) * 5:
        learner.descend(learner.decisions - 1)
    assert parts.checkpoint() == whole.checkpoint()
