"""Times `pfd-bench run` beside hand-written peers, and beside itself on more threads and ranks. Prints Markdown."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import peer_sections
import scaling_sections
from programs import LEVELS, Bench

# These are repeated at each SIMD level. The others run at the widest.
AGAINST_PEERS = {
    "widths": peer_sections.widths,
    "gaussian": peer_sections.gaussian,
    "spam": peer_sections.spam,
    "hidden": peer_sections.hidden,
    "sparse": peer_sections.sparse,
    "compression": peer_sections.compression,
}
SECTIONS = AGAINST_PEERS | {
    "threads": scaling_sections.threads,
    "methods": scaling_sections.methods,
    "large": scaling_sections.large,
    "function": scaling_sections.function,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="cargo xtask bench", description=__doc__)
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; by default all")
    add("--seconds", type=float, default=1.0, help="about how long a timed run iterates (default 1)")
    add("--turns", type=int, default=3, help="how often each program runs; its best turn counts (default 3)")
    add("--level", action="append", choices=LEVELS, help="a SIMD level; by default the widest, and AVX2 below AVX-512")
    add("--mpi", action="store_true", help="time two ranks as well")
    add("--python", help="a Python with NumPy, Numba, JAX and pfd; by default one is set up under target/")
    add("--torch-python", help="a Python with PyTorch, which is otherwise left out")
    options = parser.parse_args()
    if unknown := [name for name in options.sections if name not in SECTIONS]:
        parser.error(f"there is no section `{unknown[0]}`")
    if not (0 < options.seconds < 1e4 and options.turns > 0):
        parser.error("--seconds must be above 0 and below 10000, and --turns at least 1")
    if "PFD_BENCH" not in os.environ:
        parser.error("PFD_BENCH must name the program to time")

    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(os.environ["PFD_BENCH"], Path(folder), options)
        widest = bench.level_in_use()
        levels = options.level or [widest, *["avx2"] * (widest == "avx512")]
        for name in options.sections or SECTIONS:
            for bench.level in levels if name in AGAINST_PEERS else levels[:1]:
                if (used := bench.level_in_use()) != bench.level:
                    sys.exit(f"error: asked for {bench.level}, {bench.program} uses {used}")
                began = time.perf_counter()
                print(f"\n### {name}, {bench.level}\n", flush=True)
                SECTIONS[name](bench)
                print(f"({name} took {time.perf_counter() - began:.0f} s)", file=sys.stderr)


try:
    main()
except subprocess.CalledProcessError as failure:
    sys.exit(f"error: {' '.join(failure.cmd)} failed:\n{failure.stderr}")
except OSError as failure:
    sys.exit(f"error: {failure}")
