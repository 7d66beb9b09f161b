import doctest
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT

import pfd


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/python.md",
        "docs/deploying.md",
        "docs/publishing.md",
        "docs/sensitivity.md",
        "docs/worlds.md",
        "docs/own-method.md",
        "crates/pfd-py/README.md",
    ],
)
def test_the_examples_run(page):
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    exec(compile("\n".join(blocks), page, "exec"), {})


@pytest.mark.filterwarnings("ignore::pfd.ExperimentWarning")
def test_the_comparison_of_an_own_method_runs_on_a_small_budget():
    (script,) = re.findall(r"```py\n(.*?)```", (ROOT / "docs/own-method.md").read_text(encoding="utf-8"), re.DOTALL)
    assert len(script.splitlines()) <= 30
    smaller = '"budget.bits_sent": 2e5, "repeats": 2, "problem.features": ["1-12"], "network.agents": 5'
    exec(script.replace('"budget.bits_sent": 1e8', smaller).replace(', out="results/ours"', ""), scope := {})
    assert all(1.8e5 < run.metrics["bits_sent"] <= 2e5 for run in scope["result"].runs)
    assert Path("gap.pdf").read_bytes().startswith(b"%PDF") and "\nours & " in Path("table.tex").read_text()

    choco = {"kind": "choco", "compression": {"top_k": 5}, "consensus_step": 0.2, "momentum": 0.9}
    keys = {"iterations": 30, "algorithm": [{"kind": scope["ours"]}, choco], "algorithm.step": 0.02}
    ours, built_in = pfd.run("gaussian", keys | {"problem.dimension": 12}).runs
    np.testing.assert_allclose(ours.decisions, built_in.decisions, rtol=1e-9)
    assert ours.metrics["bits_sent"] == built_in.metrics["bits_sent"]


def test_the_docstring_is_true():
    assert doctest.testmod(pfd) == (0, 2)
