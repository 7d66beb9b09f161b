import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure

import pfd

NAMES = ["_ours", "$1 or $2", r"50% & #1 {x}^~\ <a|b> [*] --", "Erdős–Rényi ε ß", "W" * 70]


def run(names=("a", "b"), **keys):
    algorithms = [{"kind": "dsgd-gd", "name": name, "step": 0.02 * (1 + k)} for k, name in enumerate(names)]
    return pfd.run("gaussian", {"iterations": 3000, "network.agents": 4, "algorithm": algorithms} | keys)


def test_the_plot_has_the_means_of_the_repeats_against_the_cost():
    result = run(repeats=3)
    ax = Figure().subplots()
    assert result.plot("gap", against="bits_sent", ax=ax) is ax
    assert (ax.get_xlabel(), ax.get_yscale()) == ("bits sent", "log")
    assert r"\theta_{\mathrm{PS}}" in ax.get_ylabel()
    for line in ax.get_lines():
        paths = [each.trajectory for each in result.runs if each.algorithm == line.get_label()]
        spent = paths[0]["bits_sent"] > 0
        np.testing.assert_allclose(line.get_xdata(), paths[0]["bits_sent"][spent])
        np.testing.assert_allclose(line.get_ydata(), np.mean([path["gap"] for path in paths], axis=0)[spent])
    assert len(ax.get_lines()) == 2


def test_names_stay_text_in_any_legend():
    ax = run(["_ours", r"$\nonsense$"]).plot(ax=Figure().subplots())
    texts = [text.get_text() for text in ax.legend().get_texts()]
    assert texts == ["\N{ZERO WIDTH SPACE}_ours", r"\$\nonsense\$"]
    ax.figure.savefig("plot.png", dpi=20)


def test_without_matplotlib_the_error_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "pfd._plot", raising=False)
    monkeypatch.setitem(sys.modules, "matplotlib.axes", None)
    with pytest.raises(ImportError, match=re.escape("pfd[matplotlib]")):
        run().plot()


def test_what_the_results_lack_is_refused():
    result = run()
    with pytest.raises(pfd.InputError, match="no metric `test_accuracy`"):
        result.save_figure("a.pdf", "test_accuracy")
    with pytest.raises(pfd.InputError, match="no column `iterations_to_gap`"):
        result.to_latex("iterations_to_gap")


def test_text_that_the_font_lacks_is_a_warning_after_saving():
    with pytest.warns(pfd.OutputWarning, match="方法"):
        run(["方法"]).save("out")
    assert pfd.load("out").runs[0].algorithm == "方法"


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs LaTeX and Poppler")
def test_a_figure_and_a_table_compile_within_a_column():
    result = run([*NAMES, "方法"], repeats=2, targets={"gap": 10})
    with pytest.warns(pfd.OutputWarning, match="font lacks characters of “方法”"):
        result.save_figure("gap.pdf")
    with pytest.warns(pfd.OutputWarning, match="pdflatex lacks characters of “方法”"):
        result.save_table("table.tex")
    Path("paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{graphicx}\begin{document}"
        r"\noindent\includegraphics[width=\linewidth]{gap}\par\noindent\input{table}\end{document}"
    )
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper"], capture_output=True, errors="replace")
    assert done.returncode == 0 and r"Overfull \hbox" not in done.stdout, done.stdout
    text = subprocess.run(["pdftotext", "gap.pdf", "-"], capture_output=True, encoding="utf-8").stdout
    assert all(name in text for name in ["_ours", "$1 or $2", "[U+65B9][U+6CD5]"]), text
