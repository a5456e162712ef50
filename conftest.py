"""What the tests of the Python package and of the web page share."""

import json
import os
import subprocess
from pathlib import Path

import pytest

os.environ.setdefault("GASBOX_CACHE", str(Path(__file__).parent / "target/checks"))


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parent


@pytest.fixture(scope="session")
def cli(root):
    """Runs the command line. Gives its JSON, or with `status` its message."""

    def call(*args, status=0):
        command = [root / "target/debug/gasbox", *map(str, args), "--json"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done.stderr if status else json.loads(done.stdout)

    return call
