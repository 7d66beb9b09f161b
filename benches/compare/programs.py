"""Running pfd and its peers at one SIMD level. What is compared takes turns, and the best turn counts."""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PEERS, EXPERIMENTS = ROOT / "benches/peers", ROOT / "benches/experiments"
SPAMBASE = ROOT / "crates/pfd-datasets/data/spambase.data"

Keys = dict[str, object]
Command = Sequence[object]

# NumPy 2.4 renamed its features, and it passes over names that it does not know.
NUMPY_AVX512 = "X86_V4 AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR"
# For each level: the C compiler's -march, and what holds every other program to it.
LEVELS: dict[str, tuple[str, dict[str, str]]] = {
    "avx512": ("native", {}),
    "avx2": (
        "x86-64-v3",
        {
            "PFD_SIMD": "avx2",
            "NUMBA_CPU_NAME": "x86-64-v3",
            # Otherwise Numba adds this processor's features to the named one's.
            "NUMBA_CPU_FEATURES": "",
            "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
            "ATEN_CPU_CAPABILITY": "avx2",
            "MKL_ENABLE_INSTRUCTIONS": "AVX2",
            "ONEDNN_MAX_CPU_ISA": "AVX2",
            "OPENBLAS_CORETYPE": "Haswell",
            "NPY_DISABLE_CPU_FEATURES": NUMPY_AVX512,
        },
    ),
}


@dataclass
class Timing:
    """One experiment at two lengths. The difference between them leaves out the command's fixed costs."""

    lengths: tuple[int, int]
    steps_per_iteration: int
    seconds: list[float]
    # `summary.json`'s runs at the peers' length.
    runs: list[dict[str, Any]]
    # Which of the lengths that is. The shorter is for peers that would take minutes.
    compared: int = 0

    @property
    def whole(self) -> float:
        """Agent-steps a second of the longer command, from its start to its report."""
        return self.steps_per_iteration * self.lengths[1] / self.seconds[1]

    @property
    def alone(self) -> float:
        """Agent-steps a second of the iterations alone; NaN if the runs are too short to tell."""
        extra = self.seconds[1] - self.seconds[0]
        return self.steps_per_iteration * (self.lengths[1] - self.lengths[0]) / extra if extra > 0 else math.nan

    @property
    def norm(self) -> float:
        """‖θ̄‖, with the mean over the repeats too."""
        thetas = [run["theta"] for run in self.runs]
        return math.hypot(*(sum(values) / len(thetas) for values in zip(*thetas, strict=True)))


@dataclass
class Bench:
    program: str
    folder: Path
    options: argparse.Namespace
    level: str = ""

    def output(self, command: Command, one_core: bool = False) -> str:
        # A switch that was set outside could handicap one side.
        environment = {name: value for name, value in os.environ.items() if name not in LEVELS["avx2"][1]}
        environment.pop("OPENBLAS_L2_SIZE", None)
        environment |= LEVELS[self.level][1] if self.level in LEVELS else {}
        # JAX has no switch for one thread.
        if one_core and sys.platform == "linux":
            command = ["taskset", "--cpu-list", max(os.sched_getaffinity(0)), *command]
        words = list(map(str, command))
        return subprocess.run(words, env=environment, capture_output=True, text=True, check=True).stdout

    def run(self, experiment: object, keys: Keys, threads: int = 1, launcher: Command = ()) -> tuple[float, Any]:
        """The seconds of `pfd-bench run` into a new folder, and its runs."""
        settings = [f"--set={key}={value}" for key, value in keys.items()]
        with tempfile.TemporaryDirectory(dir=self.folder) as out:
            command = [*launcher, self.program, "run", experiment, *settings, f"--threads={threads}", f"--out={out}"]
            began = time.perf_counter()
            self.output(command)
            seconds = time.perf_counter() - began
            runs = json.loads(Path(out, "summary.json").read_text())["runs"]
        if any(run["status"] != "finished" for run in runs):
            sys.exit(f"error: a run of {experiment} with {keys} stopped early, so its time means nothing")
        return seconds, runs

    def level_in_use(self) -> str:
        out = Path(tempfile.mkdtemp(dir=self.folder))
        self.output([self.program, "run", "gaussian", "--set=iterations=10", f"--out={out}"])
        return str(json.loads((out / "execution.json").read_text())["simd"])

    def timing(self, steps: int, nanoseconds: float, shorter: int = 8) -> Timing:
        """Yet to be timed, at lengths for `steps` agent-steps an iteration, each of about so many `nanoseconds`."""
        long = max(int(float(f"{self.options.seconds * 1e9 / (steps * nanoseconds):.2g}")), 2)
        return Timing((max(long // shorter, 1), long), steps, [math.inf] * 2, [])

    def turn(self, timing: Timing, experiment: object, keys: Keys, threads: int = 1) -> None:
        for which in (1, 0):
            seconds, runs = self.run(experiment, keys | {"iterations": timing.lengths[which]}, threads)
            if which == timing.compared:
                timing.runs = runs
            timing.seconds[which] = min(timing.seconds[which], seconds)

    def race(self, timing: Timing, experiment: str, keys: Keys, peers: Sequence[Command]) -> list[dict[str, Any]]:
        """Times pfd on one thread, and returns what each peer printed in its best turn."""
        printed: list[list[dict[str, Any]]] = [[] for _ in peers]
        for _ in range(self.options.turns):
            self.turn(timing, EXPERIMENTS / experiment, keys)
            for lines, command in zip(printed, peers, strict=True):
                lines.append(json.loads(self.output(command, one_core=True)))
        return [max(lines, key=lambda line: line["agent_steps_per_second"]) for lines in printed]

    def compiled(self, source: str, features: int) -> Path:
        program = self.folder / f"{source}-{features}-{self.level}"
        if not program.exists():
            march = LEVELS[self.level][0] if self.level in LEVELS else "native"
            flags = ["-O3", f"-march={march}", "-ffast-math", f"-DFEATURES={features}"]
            self.output(["cc", *flags, PEERS / f"{source}.c", "-o", program, "-lm"])
        return program

    @cached_property
    def python(self) -> str:
        if self.options.python:
            return str(self.options.python)
        print("Installing NumPy, Numba and JAX under target/peers", file=sys.stderr)
        python = ROOT / "target/peers/bin/python"
        if not python.with_name("pip").exists():
            self.output([sys.executable, "-m", "venv", python.parents[1]])
        self.output([python, "-m", "pip", "install", "numpy", "numba", "jax"])
        return str(python)


def table(caption: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """Prints each row as soon as it is measured."""
    print(f"{caption}\n\n| {' | '.join(map(str, header))} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
