"""pfd on one thread against the programs in benches/peers.

The nanoseconds handed to `timing` are rough, and only choose the lengths.
"""

from collections.abc import Iterator
from typing import Any

import tables
from programs import PEERS, SPAMBASE, Bench, Command, Keys, Timing, table

AGENTS = 25
CAPTION = (
    "Million agent-steps a second, and how many times faster pfd is: in its iterations alone, and in the whole\n"
    "command of the stated length against the peer's bare loop. The first is the difference from a shorter run,\n"
    "so it includes the later records. Both ‖θ̄‖ are from the peer's length, which for C is the stated one."
)
COLUMNS = ["pfd", "Peer", "Iterations alone", "Whole command", "Its iterations", "‖θ̄‖ of pfd", "of the peer"]


def cells(ours: Timing, theirs: dict[str, Any]) -> list[str]:
    rate, norm = theirs["agent_steps_per_second"], theirs.get("norm_of_average")
    speeds = [f"{ours.alone / 1e6:.3g}", f"{rate / 1e6:.3g}", f"{ours.alone / rate:.2f}×", f"{ours.whole / rate:.2f}×"]
    return [*speeds, f"{ours.lengths[1]:,}", f"{ours.norm:.2f}", "" if norm is None else f"{norm:.2f}"]


def against_c(bench: Bench, ours: Timing, keys: Keys, command: Command, data: object) -> list[str]:
    # The best of some short turns would miss the noise of a shared machine, which a long turn of pfd cannot.
    ours.compared = 1
    return cells(ours, *bench.race(ours, "spam.toml", keys, [[*command, ours.lengths[1], data]]))


def widths(bench: Bench) -> None:
    features, batches, rows = (12, 30, 48, 57, 123, 300), (1, 8, 32), {}
    for batch in batches:
        for d in features:
            keys = {"problem.source": tables.spam(bench.folder, d), "algorithm.batch": batch}
            ours = bench.timing(AGENTS, 0.25 * d + batch * (2 + 0.15 * d))
            rows[batch, d] = against_c(bench, ours, keys, [bench.compiled("peer", d), batch], SPAMBASE)
    table(
        "Times faster than C: the iterations alone, and in brackets the whole command.",
        ["d", *features],
        ([f"batch {batch}", *("{2} ({3})".format(*rows[batch, d]) for d in features)] for batch in batches),
    )
    table(CAPTION, ["Batch", "d", *COLUMNS], ([*cell, *row] for cell, row in rows.items()))


def against_python(bench: Bench, ours: Timing, experiment: str, keys: Keys, workload: str) -> Iterator[list[str]]:
    names = ["Numba", "JAX", "NumPy"]
    arguments = [workload, SPAMBASE, f"--iterations={ours.lengths[0]}"]
    peers = [[bench.python, PEERS / "peers.py", name.lower(), *arguments] for name in names]
    for name, theirs in zip(names, bench.race(ours, experiment, keys, peers), strict=True):
        yield [name, *cells(ours, theirs)]


def gaussian(bench: Bench) -> None:
    ours = bench.timing(16 * AGENTS, 1.0, shorter=150)
    table(CAPTION, ["16 repeats", *COLUMNS], against_python(bench, ours, "gaussian.toml", {}, "gauss-16"))


def spam(bench: Bench) -> None:
    def rows() -> Iterator[list[object]]:
        for batch, ours in [(1, bench.timing(AGENTS, 20, shorter=500)), (32, bench.timing(AGENTS, 300, shorter=80))]:
            keys = {"problem.source": tables.spam(bench.folder, 48), "algorithm.batch": batch}
            yield from ([batch, *row] for row in against_python(bench, ours, "spam.toml", keys, f"spam-b{batch}"))

    table(CAPTION, ["Batch", "Against", *COLUMNS], rows())


def hidden(bench: Bench) -> None:
    ours = bench.timing(AGENTS, 4000, shorter=16)
    arguments = [SPAMBASE, f"--iterations={ours.lengths[0]}"]
    peers = {"JAX": [bench.python, PEERS / "network.py", *arguments]}
    if bench.options.torch_python:
        peers["PyTorch"] = [bench.options.torch_python, PEERS / "network_torch.py", *arguments]
    printed = bench.race(ours, "network.toml", {}, list(peers.values()))
    rows = ([name, *cells(ours, theirs)] for name, theirs in zip(peers, printed, strict=True))
    starts = "The peers start from normal weights, which are √3 times as large as pfd's uniform ones."
    table(f"{CAPTION}\n{starts}", ["57-50-10-1, batch 8", *COLUMNS], rows)


def sparse(bench: Bench) -> None:
    def row(d: int, batch: int) -> list[object]:
        data, ours = tables.sparse(bench.folder, d), bench.timing(AGENTS, 0.25 * d + 35 * batch)
        keys = {"problem.source": data, "algorithm.batch": batch}
        return [d, batch, *against_c(bench, ours, keys, [bench.compiled("sparse", d), batch], data)]

    rows = (row(d, batch) for d in (300, 2500, 10_000) for batch in (1, 32))
    table(f"{CAPTION} A row has {tables.ENTRIES} entries on average.", ["d", "Batch", *COLUMNS], rows)


def compression(bench: Bench) -> None:
    def row(d: int, name: str, k: int) -> list[object]:
        eta = k / d / 2 if name.endswith("_k") else 0.1
        keys = {
            "problem.source": tables.spam(bench.folder, d),
            "algorithm.kind": "choco",
            "algorithm.compression": f"{{ {name} = {k} }}" if k else name,
            "algorithm.consensus_step": eta,
        }
        ours, command = bench.timing(AGENTS, 1.8 * d), [bench.compiled("choco", d), name, k, eta]
        return [d, f"`{name}` {k or ''}", *against_c(bench, ours, keys, command, SPAMBASE)]

    def rows() -> Iterator[list[object]]:
        for d in (48, 300):
            yield from (row(d, name, k) for name in ("top_k", "random_k") for k in (d // 24, d // 2))
            yield from (row(d, name, k) for name, k in [("qsgd", 4), ("sign", 0)])

    table(CAPTION, ["d", "Compressor", *COLUMNS], rows())
