"""DSGD-GD as a Python function in pfd, beside the NumPy baseline, on spam at batch 1.

    python own_method.py SPAMBASE_FILE [--iterations T] [--turns N]

The two take turns, and the best turn counts. pfd's time is that of the whole call, with its analysis and metrics.
"""

import argparse
import time
from collections.abc import Callable

from peers import AGENTS, Array, numpy_spam, shards

import pfd


def dsgd_gd(theta: Array, gradient: Array, round: pfd.Round) -> Array:
    return round.mix(theta) - round.step * gradient


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spambase")
    parser.add_argument("--iterations", type=int, default=300_000)
    parser.add_argument("--turns", type=int, default=3)
    args = parser.parse_args()
    keys = {"iterations": args.iterations, "algorithm.kind": dsgd_gd, "algorithm.batch": 1}
    baseline = numpy_spam(*shards(args.spambase), batch=1)
    programs: dict[str, Callable[[], Array]] = {
        "numpy": lambda: baseline(args.iterations),
        "pfd with a function": lambda: pfd.run("spam", keys, threads=1).decisions,
    }
    seconds, norms = dict.fromkeys(programs, float("inf")), {}
    for _ in range(args.turns):
        for name, program in programs.items():
            began = time.perf_counter()
            mean = program().mean(0)
            seconds[name] = min(seconds[name], time.perf_counter() - began)
            norms[name] = (mean @ mean) ** 0.5
    print(f"| Spam at batch 1, {args.iterations:,} iterations | Million agent-steps a second | Times NumPy | ‖θ̄‖ |")
    print("|---|---|---|---|")
    for name, best in seconds.items():
        rate = AGENTS * args.iterations / best / 1e6
        print(f"| {name} | {rate:.2f} | {seconds['numpy'] / best:.2f}× | {norms[name]:.2f} |")


if __name__ == "__main__":
    main()
