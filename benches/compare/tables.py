"""The tables that are timed on, as files."""

import math
import random
from pathlib import Path

from programs import SPAMBASE

WORDS, SPAMBASE_ROWS, ENTRIES = 48, 4601, 20


def spam(folder: Path, features: int) -> Path:
    """Feature k is word frequency k mod 48, as in peer.c."""
    path = folder / f"spam-{features}.csv"
    if not path.exists():
        cells = [line.split(",") for line in SPAMBASE.read_text().split()]
        lines = [",".join([*(row[k % WORDS] for k in range(features)), row[-1]]) for row in cells]
        header = ",".join([*(f"x{k}" for k in range(features)), "label"])
        path.write_text("\n".join([header, *lines, ""]))
    return path


def sparse(folder: Path, features: int) -> Path:
    """LIBSVM rows of about unit length, with 10 to 30 entries at random, and the labels of a hidden linear model."""
    path, draws = folder / f"sparse-{features}.libsvm", random.Random(0)
    if not path.exists():
        model, lines = [draws.gauss(0, 1) for _ in range(features)], []
        for _ in range(SPAMBASE_ROWS):
            columns = sorted(draws.sample(range(features), draws.randint(ENTRIES // 2, 3 * ENTRIES // 2)))
            row = {k: round(draws.uniform(0.5, 1.5) / math.sqrt(ENTRIES), 3) for k in columns}
            label = int(sum(model[k] * value for k, value in row.items()) > 0)
            lines.append(" ".join([str(label), *(f"{k + 1}:{value}" for k, value in row.items())]) + "\n")
        path.write_text("".join(lines))
    return path
