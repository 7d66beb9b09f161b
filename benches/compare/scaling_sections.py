"""pfd beside itself: on two threads, under other methods, on large networks and ranks, and with a method in Python."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from programs import EXPERIMENTS, PEERS, ROOT, SPAMBASE, Bench, Command, Keys, Timing, table

TORUS: Keys = {"network.topology": "torus", "algorithm.step": "auto"}
# With the rough nanoseconds of an agent-step.
KINDS: dict[str, tuple[Keys, int]] = {
    "A steady torus": ({}, 70),
    "`centralized`": ({"algorithm.kind": "centralized"}, 80),
    "`federated-averaging`": ({"algorithm.kind": "federated-averaging"}, 80),
    "Failing links, and sleep": ({"network.link_failure": 0.3, "network.sleep": 0.1}, 120),
    "A sequence of graphs": ({"network.sequence": 2}, 90),
    "`one-peer`": ({"network.topology": "one-peer"}, 90),
    "`push-sum`, with failing one-way links": (
        {"algorithm.kind": "push-sum", "network.topology": "directed-ring", "network.link_failure": 0.3},
        130,
    ),
    "`choco`": ({"algorithm.kind": "choco", "algorithm.compression": "{ top_k = 12 }"}, 150),
    "Adam": ({"algorithm.optimizer": "adam"}, 130),
}


def timed(bench: Bench, timing: Timing, experiment: object, keys: Keys) -> Timing:
    for _ in range(bench.options.turns):
        bench.turn(timing, experiment, keys)
    return timing


def threads(bench: Bench) -> None:
    agents, gaussian = 4900, EXPERIMENTS / "gaussian.toml"
    shared = TORUS | {"repeats": 1, "problem.dimension": 48, "network.agents": agents, "algorithm.step": 0.001}
    runs = {name: (gaussian, shared | keys, agents, nanoseconds) for name, (keys, nanoseconds) in KINDS.items()}
    runs["Full batches, on spam"] = (Path("spam"), {"algorithm.batch": "full"}, 25, 4000)
    runs["Hidden layers, on spam"] = (EXPERIMENTS / "network.toml", {}, 25, 4000)

    def row(name: str) -> list[str]:
        experiment, keys, steps, nanoseconds = runs[name]
        one, two = (bench.timing(steps, nanoseconds) for _ in range(2))
        for _ in range(bench.options.turns):
            bench.turn(one, experiment, keys, threads=1)
            bench.turn(two, experiment, keys, threads=2)
        ratios = [f"{two.alone / one.alone:.2f}×", f"{two.whole / one.whole:.2f}×"]
        return [name, f"{1e9 / one.alone:.0f}", *ratios, f"{one.lengths[1]:,}", "yes" if one.runs == two.runs else "no"]

    header = ["Run", "ns an agent-step on one", "Iterations alone", "Whole command", "Its iterations", "Same numbers"]
    caption = f"Two threads against one, in one run: of {agents} Gaussian agents with d = 48, or of 25 on spam."
    table(caption, header, map(row, runs))

    sweep: Keys = {
        "iterations": bench.timing(8 * 25, 20).lengths[1],
        "repeats": 2,
        "sweep.response.sensitivity": [0.01, 0.03, 0.1, 0.3],
    }

    def seconds(processes: int, threads: int) -> float:
        with ThreadPoolExecutor(processes) as pool:
            return max(took for took, _ in pool.map(partial(bench.run, "spam", sweep), [threads] * processes))

    turns = [(seconds(1, 1), seconds(1, 2), seconds(2, 1)) for _ in range(bench.options.turns)]
    one, two, apart = map(min, zip(*turns, strict=True))
    rows = [["Threads", f"{one / two:.2f}×"], ["Processes that share nothing", f"{2 * one / apart:.2f}×"]]
    table("A sweep of eight spam runs, start to report.", ["Two against one", "Ratio"], rows)


def methods(bench: Bench) -> None:
    kinds = ["dsgd-gd", "performative-gradient", "gradient-tracking", "exact-diffusion"]
    timings = (timed(bench, bench.timing(25, 60), "spam", {"algorithm.kind": kind}) for kind in kinds)
    row = ["Nanoseconds for each agent-step", *(f"{1e9 / timing.alone:.0f}" for timing in timings)]
    table("The iterations alone.", ["Spam at batch 4", *(f"`{kind}`" for kind in kinds)], [row])


def large(bench: Bench) -> None:
    sizes = (10**4, 10**5, 10**6)
    timings = (timed(bench, bench.timing(n, 2), "gaussian", TORUS | {"network.agents": n}) for n in sizes)
    row = ["Nanoseconds for each agent-step", *(f"{1e9 / timing.alone:.2f}" for timing in timings)]
    table("The iterations alone.", ["Agents on a Gaussian torus", *(f"{n:,}" for n in sizes)], [row])

    ways: dict[str, tuple[int, Command]] = {"One thread": (1, []), "Two threads": (2, [])}
    if bench.options.mpi:
        ways["Two ranks"] = (1, ["mpirun", "-n", 2])

    def rows() -> Iterator[list[str]]:
        for iterations in bench.timing(10**6, 0.5, shorter=5).lengths:
            keys = TORUS | {"network.agents": 10**6, "iterations": iterations}
            turns = [
                [bench.run("gaussian", keys, *way)[0] for way in ways.values()] for _ in range(bench.options.turns)
            ]
            best = list(map(min, zip(*turns, strict=True)))
            yield [f"{iterations} iterations", *(f"{own:.2f} s ({best[0] / own:.2f}×)" for own in best)]

    table("Start to report.", ["10⁶ agents", *ways], rows())


def function(bench: Bench) -> None:
    if not bench.options.python:
        bench.output([bench.python, "-m", "pip", "install", ROOT])
    iterations = bench.timing(25, 400).lengths[1]
    arguments = [SPAMBASE, f"--iterations={iterations}", f"--turns={bench.options.turns}"]
    print(bench.output([bench.python, PEERS / "own_method.py", *arguments]))
