"""Graphs as networkx writes them, and as Python hands them over."""

import json
import random
import re
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.io

import pfd

GAUSSIAN = {"problem": {"kind": "gaussian-mean", "mean": 10, "variance": 1}, "iterations": 10}


def seeded_graph(seed):
    rng = random.Random(seed)
    size = [2, 3, 3, 4, 4, 5, 6, 9, 14, 24][seed % 10]
    graph = nx.random_labeled_tree(size, seed=seed) if seed % 7 else nx.empty_graph(size)
    graph.add_edges_from(nx.gnp_random_graph(size, rng.choice([0, 0.2, 0.5, 1]), seed=seed).edges)
    if seed % 11 == 5:
        graph.add_node(size)
    weight = rng.choice([None, lambda: rng.randint(1, size), rng.random])
    for edge in graph.edges if weight else []:
        graph.edges[edge]["weight"] = weight()
    labels = [
        range(30),
        range(1, 30),
        rng.sample(range(40), 30),
        "ijuvabcdefghklmnopqrstwxyz",
        [f"é{k}" for k in range(30)],
    ]
    return nx.relabel_nodes(graph, dict(zip(graph, labels[seed // 10], strict=False)))


GRAPHS = [seeded_graph(seed) for seed in range(50)]


def with_names(graph):
    return graph


def edges_only(graph):
    return graph.edge_subgraph(graph.edges)


def from_zero(graph):
    return nx.convert_node_labels_to_integers(graph)


def from_one(graph):
    return nx.convert_node_labels_to_integers(graph, 1)


def as_json(form):
    return lambda graph, path: Path(path).write_text(json.dumps(form(graph)))


def two_sided(graph, path):
    if nx.is_bipartite(graph):
        graph = graph.copy()
        nx.set_node_attributes(graph, nx.bipartite.color(graph), "bipartite")
        nx.bipartite.write_edgelist(graph, path, data=False)


def matrix_market(matrix, **options):
    def write(graph, path):
        with open(path, "wb") as file:
            scipy.io.mmwrite(file, matrix(graph, dtype=float), **options)

    return write


# The writer, the format that reads it, and what the file keeps of the graph.
WRITERS = {
    "edgelist": (nx.write_edgelist, "edge-list", edges_only),
    "bare edgelist": (lambda g, path: nx.write_edgelist(g, path, data=False), "edge-list", edges_only),
    "weighted edgelist": (nx.write_weighted_edgelist, "edge-list", edges_only),
    "weighted csv": (lambda g, path: nx.write_weighted_edgelist(g, path, delimiter=","), "edge-list", edges_only),
    "pandas edgelist": (lambda g, path: nx.to_pandas_edgelist(g).to_csv(path), "edge-list", edges_only),
    "bipartite": (two_sided, "bipartite", edges_only),
    "adjlist": (nx.write_adjlist, "adjacency-list", with_names),
    "bare adjlist": (
        lambda g, path: Path(path).write_text("\n".join(nx.generate_adjlist(g)), "utf-8"),
        "adjacency-list",
        with_names,
    ),
    "gml": (nx.write_gml, "gml", with_names),
    "graphml": (nx.write_graphml, "graphml", with_names),
    "pajek": (nx.write_pajek, "pajek", with_names),
    "numpy": (lambda g, path: np.savetxt(path, nx.to_numpy_array(g)), "adjacency-matrix", from_zero),
    "numpy csv": (lambda g, path: np.savetxt(path, nx.to_numpy_array(g), "%g", ","), "adjacency-matrix", from_zero),
    "pandas": (lambda g, path: nx.to_pandas_adjacency(g).to_csv(path), "adjacency-matrix", with_names),
    "pandas header": (
        lambda g, path: nx.to_pandas_adjacency(g).to_csv(path, index=False),
        "adjacency-matrix",
        with_names,
    ),
    "sparse mtx": (matrix_market(nx.to_scipy_sparse_array), "matrix-market", from_one),
    "general mtx": (matrix_market(nx.to_scipy_sparse_array, symmetry="general"), "matrix-market", from_one),
    "dense mtx": (matrix_market(nx.to_numpy_array), "matrix-market", from_one),
    "multiline adjlist": (nx.write_multiline_adjlist, None, with_names),
    "gexf": (nx.write_gexf, None, with_names),
    "graph6": (nx.write_graph6, None, from_zero),
    "sparse6": (nx.write_sparse6, None, from_zero),
    "text": (nx.write_network_text, None, with_names),
    "node-link": (as_json(nx.node_link_data), None, with_names),
    "adjacency json": (as_json(nx.adjacency_data), None, with_names),
    "cytoscape": (as_json(nx.cytoscape_data), None, with_names),
}


def assert_same(dot, graph):
    names = dict(re.findall(r'^ *(\d+) \[label="(.*)"\]', dot, re.MULTILINE))
    edges = [{names[a], names[b]} for a, b in re.findall(r"(\d+) -- (\d+)", dot)]
    assert sorted(names.values()) == sorted(map(str, graph))
    assert sorted(map(sorted, edges)) == sorted(sorted(map(str, edge)) for edge in graph.edges)


@pytest.mark.parametrize("writer", WRITERS)
def test_a_file_gives_the_same_graph_or_is_refused(writer, bench):
    write, stated, kept = WRITERS[writer]
    fit = read_unasked = 0
    for seed, graph in enumerate(GRAPHS):
        path, expected = f"graph{seed}", kept(graph)
        write(graph, path)
        if not Path(path).exists():
            continue
        is_fit = len(expected) > 0 and nx.is_connected(expected)
        fit += is_fit
        answer = bench("graph", path, "--dot")
        if isinstance(answer, dict):
            assert_same(answer["dot"], expected)
            read_unasked += 1
        else:
            assert "`network.format`" in answer, seed
        if stated:
            answer = bench("graph", path, "--dot", "--format", stated)
            assert isinstance(answer, dict) == is_fit, (seed, answer)
            if is_fit:
                assert_same(answer["dot"], expected)
    assert not stated or read_unasked >= 0.7 * fit > 0


def test_one_way_edges_are_used_both_ways_only_when_asked(bench):
    ring = nx.cycle_graph(5, nx.DiGraph)
    for write in [nx.write_gml, nx.write_graphml, nx.write_pajek, nx.write_adjlist]:
        write(ring, "ring.txt")
        assert "`network.directed`" in bench("graph", "ring.txt")
        assert_same(bench("graph", "ring.txt", "--dot", "--directed", "false")["dot"], ring)
        assert bench("graph", "ring.txt", "--directed")["slem"] == pytest.approx(np.cos(np.pi / 5))
    with pytest.raises(pfd.InputError, match=r"`network\.directed`.*from `0` to `1`"):
        pfd.analyze(GAUSSIAN, network=ring)
    gap = pfd.analyze(GAUSSIAN, {"network.directed": False}, network=ring)["spectral_gap"]
    assert gap == pytest.approx(2 / 3 * (1 - np.cos(2 * np.pi / 5)))


NAMES = ["south", "hub", "north"]
W = pd.DataFrame([[0.8, 0.2, 0], [0.2, 0.5, 0.3], [0, 0.3, 0.7]], NAMES, NAMES)
SHUFFLED = W[["north", "south", "hub"]]


@pytest.mark.parametrize(
    "frame",
    [
        W,
        SHUFFLED,
        SHUFFLED.reset_index(),
        W.reset_index(drop=True),
        W.set_axis(range(3), axis=1),
        pl.DataFrame(W.to_dict("list")),
        pl.DataFrame(SHUFFLED.reset_index().to_dict("list")),
        pa.Table.from_pandas(SHUFFLED),
    ],
)
def test_a_frame_s_labels_name_the_agents_and_are_saved(frame):
    result = pfd.run(GAUSSIAN, network=frame)
    assert result.to_pandas("decisions")["agent_name"].tolist() == NAMES
    assert np.array_equal(result.decisions, pfd.run(GAUSSIAN, network=W.to_numpy()).decisions)
    result.save("out")
    assert pfd.run("out/experiment.toml").to_pandas("decisions")["agent_name"].tolist() == NAMES


@pytest.mark.parametrize(
    "frame, message",
    [
        (W.rename(columns={"hub": "centre"}), "`centre`"),
        (W.iloc[:, :2], "square"),
        (W.set_axis(list("aab"), axis=1), "same name"),
    ],
)
def test_labels_that_do_not_match_are_refused(frame, message):
    with pytest.raises(pfd.InputError, match=message):
        pfd.analyze(GAUSSIAN, network=frame)


def test_a_digraph_and_its_matrix_skew_dsgd_gd_alike():
    graph = nx.DiGraph([(0, 1), (1, 2), (2, 0), (0, 2)])
    heard = nx.to_numpy_array(graph).T + np.eye(3)
    for network in [graph, heard / heard.sum(axis=1, keepdims=True), heard / heard.sum(axis=0)]:
        verdicts = pfd.analyze("directed", network=network)["algorithms"]
        assert [verdict["limit_theta"][0] for verdict in verdicts] == pytest.approx([150, 50, 50])
    graph.remove_edge(2, 0)
    with pytest.raises(pfd.InputError, match="not strongly connected: no path leads from `1` to `0`"):
        pfd.analyze("directed", network=graph)


@pytest.mark.filterwarnings("ignore::pfd.ExperimentWarning")  # the runs are short
def test_matrices_take_turns():
    rounds = np.array([np.eye(3), np.eye(3)])
    rounds[0, :2, :2], rounds[1, 1:, 1:] = [[0.9, 0.1], [0.1, 0.9]], [[0.6, 0.4], [0.4, 0.6]]
    means, theta = np.array([1.0, 5.0, 9.0]), np.zeros(3)
    for t in range(7):
        theta = rounds[t % 2] @ theta - 0.1 * (theta - means - 0.1 * theta)
    keys = {"iterations": 7, "problem": {"kind": "gaussian-mean", "mean": means, "variance": 0}, "algorithm.step": 0.1}
    for network in [rounds, list(rounds), rounds.tolist()]:
        assert pfd.run(keys, network=network).theta == pytest.approx([theta.mean()], abs=1e-12)
