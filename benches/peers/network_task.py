"""What network.py and network_torch.py share: the rows, the start and the draws, and how they are timed."""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Layers = list[tuple[Array, Array]]  # each layer's weights and biases, with the agents first

AGENTS, ROWS, BATCH, WIDTHS, STEP, L2 = 25, 138, 8, (57, 50, 10, 1), 0.05, 1e-4


@dataclass
class Task:
    shards: Array  # agents x rows x (features and the label)
    eps: Array
    start: Layers
    picks: NDArray[np.int64]  # iterations x agents x batch

    def report(self, backend: str, run: Callable[[], Layers]) -> None:
        """Times `run`. The norm of the agents' average must be the same for every backend."""
        seconds = []
        for _ in range(3):
            began = time.perf_counter()
            end = run()
            seconds.append(time.perf_counter() - began)
        average = np.concatenate([part.mean(0).ravel() for layer in end for part in layer])
        figures = {
            "backend": backend,
            "workload": "network",
            "agent_steps_per_second": round(AGENTS * len(self.picks) / min(seconds)),
            "norm_of_average": round(float(np.linalg.norm(average)), 6),
        }
        print(json.dumps(figures))


def from_arguments(description: str | None) -> Task:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("spambase")
    parser.add_argument("--iterations", type=int, default=1000)
    args = parser.parse_args()
    table = np.loadtxt(args.spambase, delimiter=",")
    train = table[np.arange(len(table)) % 4 != 3][: AGENTS * ROWS]
    train[:, :-1] = (train[:, :-1] - train[:, :-1].mean(0)) / train[:, :-1].std(0)
    rng = np.random.default_rng(0)
    first = [rng.normal(0, n**-0.5, (m, n)) for n, m in pairwise(WIDTHS)]
    return Task(
        shards=train.reshape(ROWS, AGENTS, -1).swapaxes(0, 1).copy(),
        eps=0.1 * np.linspace(0.4, 1.6, AGENTS, dtype=np.float64),
        start=[(np.stack([weights] * AGENTS), np.zeros((AGENTS, len(weights)))) for weights in first],
        picks=rng.integers(ROWS, size=(args.iterations, AGENTS, BATCH)),
    )
