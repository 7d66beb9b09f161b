import networkx as nx
import numpy as np
import pandas as pd
import pytest

import pfd

GAUSSIAN = {"iterations": 2000, "problem.kind": "gaussian-mean", "response.spread": 0.5}
LEAST_SQUARES = {
    "problem": {"loss": "squared", "l2": 0, "standardize": False, "intercept": False},
    "response.sensitivity": 0,
    "network.agents": 4,
}

RNG = np.random.default_rng(0)
X = RNG.normal(size=(80, 3))
Y = X @ [1.0, -2.0, 0.5]


def stable_point(**arguments):
    return pfd.analyze({"response.spread": 0.5}, **arguments).theta


@pytest.mark.parametrize("options", [{}, {"dtype_backend": "numpy_nullable"}, {"dtype": str}, {"dtype": object}])
def test_a_frame_is_read_as_its_file(options):
    expected = pfd.analyze({"response.spread": 0.5, "problem.source": "loans.csv"}).theta
    frame = pd.read_csv("loans.csv", **options)
    assert np.array_equal(stable_point(data=frame), expected)
    if not options:
        assert np.array_equal(stable_point(data=frame.to_dict("list")), expected)
        assert np.array_equal(stable_point(data=frame.to_records(index=False)), expected)
        assert np.array_equal(stable_point(data=(frame.drop(columns="repaid"), frame["repaid"])), expected)


@pytest.mark.parametrize(
    "data",
    [(X, Y[:, None]), (np.asfortranarray(X), list(Y)), np.column_stack([X, Y]), np.column_stack([X, Y]).tolist()],
    ids=["pair", "fortran", "matrix", "lists"],
)
def test_arrays_give_the_weights_that_made_the_labels(data):
    assert pfd.analyze(LEAST_SQUARES, data=data).theta == pytest.approx([1, -2, 0.5])


def test_a_masked_cell_is_missing():
    masked = np.ma.masked_greater(X, 1.5)
    theta = pfd.analyze(LEAST_SQUARES, data=(masked, Y)).theta
    assert np.array_equal(theta, pfd.analyze(LEAST_SQUARES, data=(masked.filled(np.nan), Y)).theta)


def test_a_category_of_numbers_is_one_hot_encoded():
    frame = pd.DataFrame({"x": X[:, 0], "group": np.arange(80) % 3, "y": Y})
    keys = LEAST_SQUARES | {"problem.l2": 0.1}
    assert len(pfd.analyze(keys, data=frame).theta) == 2
    assert len(pfd.analyze(keys, data=frame.astype({"group": "category"})).theta) == 4


@pytest.mark.parametrize(
    "data, message",
    [
        ("loans.csv", "`problem.source`"),
        (Y, r"shape \(80,\)"),
        ((X, Y[1:]), "79"),
        ((X, X), r"shape \(80, 3\)"),
        ((pd.DataFrame(X), pd.Series(Y)[::-1]), "different indices"),
        ({"x": pd.Series(X[:, 0]), "y": pd.Series(Y).sort_values()}, "different indices"),
        ([X, Y], "tuple"),
        ((np.where(X > 2, np.inf, X), Y), "inf"),
    ],
)
def test_bad_data_is_refused_with_its_cause(data, message):
    with pytest.raises(pfd.InputError, match=message):
        pfd.analyze(LEAST_SQUARES, data=data)


def test_a_graph_and_a_matrix_give_the_run_of_the_built_in_ring():
    expected = pfd.run(GAUSSIAN, {"network.agents": 7}).decisions
    ring = nx.cycle_graph(7)
    shuffled = nx.Graph([(3, 2), (6, 0), (1, 2), (4, 5), (0, 1), (5, 6), (3, 4)])
    for graph in [ring, shuffled, nx.MultiDiGraph(ring)]:
        assert np.array_equal(pfd.run(GAUSSIAN, network=graph).decisions, expected)
    thirds = (nx.to_numpy_array(ring) + np.eye(7)) / 3
    assert pfd.run(GAUSSIAN, network=thirds).decisions == pytest.approx(expected)


def test_a_network_takes_the_place_of_a_preset_s():
    for network in [nx.complete_graph(5), np.full((5, 5), 0.2)]:
        assert pfd.analyze("gaussian", network=network)["spectral_gap"] == pytest.approx(1)


def test_nodes_keep_their_names():
    result = pfd.run(GAUSSIAN, network=nx.path_graph(["Oslo", "Bergen", ("far", "north")]))
    assert result.to_pandas("decisions")["agent_name"].tolist() == ["Oslo", "Bergen", "('far', 'north')"]


@pytest.mark.parametrize(
    "network, message",
    [
        (nx.empty_graph(3), "connected"),
        (np.ones((3, 3)), "sum"),
        ("star", "`network.topology`"),
        ({"topology": "star"}, "`network.topology`"),
    ],
)
def test_a_bad_network_is_refused_with_its_cause(network, message):
    with pytest.raises(pfd.InputError, match=message):
        pfd.analyze(GAUSSIAN, network=network)


def test_a_saved_experiment_asks_for_its_network_again():
    result = pfd.run(GAUSSIAN, network=nx.path_graph(3))
    result.save("out")
    with pytest.raises(pfd.InputError, match="hand it over again"):
        pfd.run("out/experiment.toml")
    assert pfd.run("out/experiment.toml", network=nx.path_graph(3)).theta == result.theta
    with pytest.raises(pfd.InputError, match="different experiment"):
        pfd.run(GAUSSIAN, network=nx.cycle_graph(3)).save("out")


@pytest.mark.parametrize(
    "column, features",
    [
        (pd.date_range("2023-01-01", periods=80), 0),
        (np.arange(80).astype("datetime64[D]").astype("datetime64[ns]"), 0),
        (pd.to_timedelta(X[:, 1], unit="D"), 1),
        (pd.Categorical(["NA", "EU", "AS", "EU"] * 20), 3),
    ],
)
@pytest.mark.filterwarnings("ignore:.*more `iterations`")
def test_typed_columns_keep_their_meaning(column, features):
    data = {"x": X[:, 0], "other": column, "y": Y}
    for table in [pd.DataFrame(data)] + [data] * isinstance(column, np.ndarray):
        result = pfd.run(LEAST_SQUARES, {"problem.l2": 0.1, "iterations": 10_000}, data=table)
        assert len(result.theta) == 1 + features
        assert not any("Missing" in note for note in result.notes)


def test_a_missing_marker_is_found_in_single_precision():
    marked, gaps = (np.where(X > 1.5, cell, X).astype(np.float32) for cell in [-999.9, np.nan])
    theta = pfd.analyze(LEAST_SQUARES, {"problem.missing": [-999.9]}, data=(marked, Y)).theta
    assert np.array_equal(theta, pfd.analyze(LEAST_SQUARES, data=(gaps, Y)).theta)


@pytest.mark.filterwarnings("ignore:.*single batches overshoot")
def test_each_node_gets_the_rows_of_its_name():
    frame = pd.DataFrame({"one": 1.0, "branch": ["a", "b", "c"] * 20, "y": [100, 200, 300] * 20})
    keys = {
        "iterations": 1,
        "problem": LEAST_SQUARES["problem"] | {"partition": {"column": "branch"}, "features": ["one"]},
        "response.sensitivity": 0,
        "algorithm": {"kind": "independent", "step": 1},
    }
    assert pfd.run(keys, data=frame, network=nx.path_graph("cAb")).decisions[:, 0].tolist() == [300, 100, 200]
    assert pfd.run(keys, data=frame, network=nx.path_graph(3)).decisions[:, 0].tolist() == [100, 200, 300]
    with pytest.raises(pfd.InputError, match="not `d`"):
        pfd.run(keys, data=frame, network=nx.path_graph("dab"))
