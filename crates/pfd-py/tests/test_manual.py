import doctest
import re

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


def test_the_docstring_is_true():
    assert doctest.testmod(pfd) == (0, 2)
