import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
BENCH = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/pfd-bench"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, with the manual's example files."""
    shutil.copytree(ROOT / "docs/examples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def bench():
    """What the command line prints as JSON, or else its error."""

    def call(*arguments):
        done = subprocess.run([BENCH, *arguments, "--json"], capture_output=True, text=True)
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr

    return call
