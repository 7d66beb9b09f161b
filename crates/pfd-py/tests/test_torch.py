"""A PyTorch module as `model=`, against the built-in network and PyTorch's own optimiser."""

import copy
import os
import pickle
import signal
import threading
import traceback
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pfd

torch = pytest.importorskip("torch")
nn = torch.nn

KEYS = {
    "iterations": 5,
    "network.agents": 3,
    "problem.l2": 0.1,
    "response.sensitivity": 0.4,
    "response.spread": 0.5,
    "algorithm.batch": 4,
    "algorithm.step": 0.2,
}
BUILT_IN = {"model.hidden": [5], "model.activation": "tanh"}


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(83, 3))
    signal = x[:, 0] * x[:, 1] + x[:, 2] + rng.normal(size=83) / 2
    return pd.DataFrame(10 + 3 * x, columns=["a", "b", "c"]).assign(y=signal)


@pytest.fixture
def loans(table):
    return table.assign(y=np.where(table.y > 0, "yes", "no"))


def network(outputs=1, *middle, seed=0):
    torch.manual_seed(seed)
    return nn.Sequential(nn.Linear(3, 5), *(middle or [nn.Tanh()]), nn.Linear(5, outputs))


def vector(module):
    return nn.utils.parameters_to_vector(module.parameters()).detach().double().numpy()


class Wrapped(nn.Module):
    """The network, and then a function of its scores."""

    def __init__(self, then):
        super().__init__()
        self.inner, self.then = network(), then

    def forward(self, x):
        return self.then(self.inner(x))


def on_each_call(act):
    return Wrapped(lambda scores: (act(), scores)[1])


def assert_same_runs(found, expected):
    for run, other in zip(found.runs, expected.runs, strict=True):
        assert run.status == "finished" and run.trajectory.keys() == other.trajectory.keys()
        np.testing.assert_allclose(run.decisions, other.decisions, rtol=1e-9, atol=1e-12)
        for name, values in other.trajectory.items():
            np.testing.assert_allclose(run.trajectory[name], values, rtol=1e-8, atol=1e-12, err_msg=name)


@pytest.mark.parametrize(
    ("label", "keys"),
    [
        ("two", {}),
        ("two", {"response.along": "probability", "response.reacting": "positives", "problem.loss": "brier"}),
        ("two", {"response.kind": "threshold"}),
        ("two", {"response.kind": "resample", "response.movable": ["a"]}),
        ("two", {"response.kind": "self-fulfilling"}),
        ("two", {"response.kind": "self-negating"}),
        ("two", {"response.kind": "retention", "problem.partition": {"dirichlet": 3}, "problem.agent_weights": "rows"}),
        ("two", {"algorithm.batch": "full"}),
        ("two", {"algorithm.kind": "gradient-tracking", "response.exposure": "everyone", "sweep.seed": [1, 2]}),
        ("three", {"response.wanted": "mid"}),
        ("number", {}),
    ],
)
def test_a_module_runs_as_the_built_in_network_does(table, loans, label, keys):
    three = table.assign(y=np.select([table.y < -0.5, table.y > 0.5], ["low", "top"], "mid"))
    data = {"two": loans, "three": three, "number": table}[label]
    module = network(3 if label == "three" else 1).double()
    if label == "three":
        module[-1].bias.data -= module[-1].bias.data.mean()
    found = pfd.run(KEYS, keys, data=data, model=module)
    expected = pfd.run(KEYS | BUILT_IN, keys | {"start": vector(module)}, data=data)
    assert_same_runs(found, expected)
    new = data.iloc[:9, ::-1]
    np.testing.assert_allclose(
        found.runs[-1].model.decision_function(new), expected.runs[-1].model.decision_function(new)
    )


def test_without_a_reaction_it_is_pytorch_s_gradient_descent(loans):
    module = network(2, nn.LayerNorm(5), nn.Dropout(0.5), nn.GELU()).eval()
    module[0].bias.requires_grad = False
    before = copy.deepcopy(module.state_dict())
    keys = {"network.agents": 1, "problem.test_share": 0, "algorithm.batch": "full", "response.sensitivity": 0}
    with torch.inference_mode():
        model = pfd.run(KEYS, keys | {"response.spread": 0}, data=loans, model=module).model
    assert all(torch.equal(value, before[name]) for name, value in module.state_dict().items())

    columns, own = loans[["a", "b", "c"]], copy.deepcopy(module).double()
    x = torch.tensor(((columns - columns.mean()) / columns.std(ddof=0)).to_numpy())
    weights, biases = ([p for name, p in own.named_parameters() if kind in name] for kind in ("weight", "bias"))
    descent = torch.optim.SGD([{"params": weights, "weight_decay": 0.1}, {"params": biases}], lr=0.2)
    for _ in range(KEYS["iterations"]):
        descent.zero_grad()
        nn.functional.cross_entropy(own(x), torch.tensor((loans.y == "yes").to_numpy()).long()).backward()
        descent.step()
    np.testing.assert_allclose(vector(model.module), vector(own), atol=1e-6)
    assert model.module[0].weight.dtype == torch.float32
    np.testing.assert_allclose(model.transform(loans), x.numpy(), atol=1e-12)
    np.testing.assert_allclose(model.predict_proba(loans), own(x).softmax(1).detach().numpy(), atol=1e-12)
    assert list(pickle.loads(pickle.dumps(model)).predict(loans)) == [["no", "yes"][k] for k in own(x).argmax(1)]


@pytest.mark.parametrize(
    ("keys", "calls"),
    [
        ({"response.sensitivity": 0}, 1),
        ({"response.along": "probability"}, 2),
        ({"response.kind": "threshold"}, 2),
        ({"response.kind": "retention"}, 2),
    ],
)
def test_an_iteration_calls_the_module_once_for_all_agents_and_once_for_their_users(loans, keys, calls):
    threads = []
    module = on_each_call(lambda: threads.append(threading.get_ident()))
    keys = keys | {"iterations": 20, "algorithm.batch": 500}
    result = pfd.run(KEYS, keys, data=loans, model=module, threads=2, metrics={"calls": lambda _: len(threads)})
    assert set(threads) == {threading.get_ident()}
    # Records are one or two iterations apart, and all but the last take equally many calls.
    gaps, made = (np.diff(result.trajectory[name][1:-1]) for name in ("iteration", "calls"))
    assert set(gaps) == {1, 2} and len(set(made - calls * gaps)) == 1


def test_a_folder_resumes_only_with_the_same_module(loans):
    whole = pfd.run(KEYS, data=loans, model=network(), threads=1)
    pfd.run(KEYS, {"iterations": 2}, data=loans, model=network(), out="out")
    resumed = pfd.run(KEYS, data=loans, model=network(), out="out", threads=2)
    assert np.array_equal(resumed.decisions, whole.decisions) and np.array_equal(pfd.load("out").theta, whole.theta)
    assert "test AUC" in Path("out/report.html").read_text(encoding="utf-8")
    for other in (network(seed=1), network(1, nn.ReLU())):
        with pytest.raises(pfd.InputError, match="different experiment"):
            pfd.run(KEYS, data=loans, model=other, out="out")
    with pytest.raises(pfd.InputError, match="`model.module`.*`model=`"):
        pfd.run("out/experiment.toml", data=loans)
    assert np.array_equal(pfd.run("out/experiment.toml", data=loans, model=network()).theta, whole.theta)

    pfd.run(KEYS, data=loans, model=Wrapped(torch.sin), out="code")
    with pytest.raises(pfd.InputError, match="different experiment"):
        pfd.run(KEYS, data=loans, model=Wrapped(torch.tanh), out="code")


@pytest.mark.parametrize("batch", [4, "full"])
@pytest.mark.parametrize("share", [0.01, 0.7, 1])
def test_an_exception_reaches_the_caller_and_spoils_no_checkpoint(loans, batch, share):
    keys, calls, last = {"algorithm.batch": batch}, 0, None

    def faulty():
        nonlocal calls
        calls += 1
        if calls == last:
            raise ZeroDivisionError

    whole = pfd.run(KEYS, keys, data=loans, model=on_each_call(faulty))
    calls, last = 0, max(1, round(share * calls))
    with pytest.raises(ZeroDivisionError) as raised:
        pfd.run(KEYS, keys, data=loans, model=on_each_call(faulty), out="out")
    assert "in faulty" in "".join(traceback.format_exception(raised.value)) and calls == last
    assert not Path("out/summary.json").exists()
    assert_same_runs(pfd.run(KEYS, keys, data=loans, model=on_each_call(faulty), out="out"), whole)


def test_ctrl_c_stops_a_run(loans):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    interrupt = threading.Thread(target=os.kill, args=(os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        endless = {"iterations": 10**9}
        pfd.run(
            KEYS,
            endless,
            data=loans,
            model=network(),
            out="out",
            progress=lambda _: interrupt.ident or interrupt.start(),
        )


def test_analyze_says_what_it_does_of_the_built_in_network(loans):
    keys = KEYS | {"algorithm.step": "auto", "algorithm.batch": 3000}
    found = pfd.analyze(keys, data=loans, model=network())
    expected = pfd.analyze(keys | BUILT_IN, {"start": vector(network())}, data=loans)
    assert found["hidden_layers"] and found["algorithms"][0]["step"] == pytest.approx(expected["algorithms"][0]["step"])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: network(1, nn.Dropout(0.1)), r"Dropout in training mode at `1`.*model.eval\(\)"),
        (lambda: network(1, nn.BatchNorm1d(5)), "BatchNorm1d in training mode"),
        (lambda: network(1, nn.BatchNorm1d(5, track_running_stats=False)).eval(), "each row alone"),
        (lambda: Wrapped(lambda scores: scores + torch.randn_like(scores)), "draws random numbers"),
        (lambda: Wrapped(lambda scores: scores + np.random.default_rng().normal()), "draws random numbers"),
        (lambda: Wrapped(lambda scores: (scores,)), "not a tuple"),
        (lambda: network(3), r"the shape \(4, 1\) for 4 rows, not \(4, 3\)"),
        (lambda: nn.Sequential(network(), nn.Sigmoid()), "must return logits"),
        (lambda: nn.Tanh(), "nothing to train"),
        (lambda: nn.LazyLinear(1), "lazy"),
        (lambda: np.tanh, "must be a torch.nn.Module"),
    ],
)
def test_a_module_that_is_no_function_of_theta_and_a_row_is_refused(loans, build, message):
    with pytest.raises(pfd.InputError, match=message):
        pfd.run(KEYS, data=loans, model=build())


def test_what_does_not_go_with_a_module_is_refused(loans):
    with pytest.raises(pfd.InputError, match="takes the place of `model.hidden`"):
        pfd.run(KEYS | BUILT_IN, data=loans, model=network())
    with pytest.raises(pfd.InputError, match="`model.module` does not apply"):
        pfd.run("gaussian", model=network())
    with pytest.raises(RuntimeError, match="given 4 rows of 3 features"):
        pfd.run(KEYS, data=loans, model=nn.Linear(7, 1))


def test_the_manual_s_example_runs():
    page = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8")
    exec(page.split("```py\n")[1].split("```")[0], {})


def test_a_method_as_a_function_trains_a_module_as_the_built_in_one_does(loans):
    def dsgd(theta, gradient, round):
        return round.mix(theta) - round.step * gradient

    keys = KEYS | {"algorithm": [{"kind": dsgd}, {"kind": "dsgd-gd"}]}
    ours, built_in = pfd.run(keys, data=loans, model=network()).runs
    np.testing.assert_allclose(ours.decisions, built_in.decisions, rtol=1e-9)
