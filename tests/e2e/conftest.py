"""Fixtures. Directories are made outside pytest's own, which unprivileged users cannot enter."""

import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, Workspace


@pytest.fixture(scope="session")
def prefix():
    """An installed copy of the build under test."""
    with tempfile.TemporaryDirectory(prefix="bprof-prefix-") as name:
        Path(name).chmod(0o755)
        subprocess.run(["make", "-s", "-C", BUILD, "install", f"prefix={name}"], check=True,
                       stdout=subprocess.DEVNULL)
        yield Path(name)


def workspace(prefix):
    with tempfile.TemporaryDirectory(prefix="bprof-test-") as name:
        Path(name).chmod(0o755)
        yield Workspace(Path(name).resolve(), prefix)


@pytest.fixture
def work(prefix):
    yield from workspace(prefix)


@pytest.fixture(scope="module")
def shared_work(prefix):
    """One workspace for a whole test file, for programs that are slow to build or run."""
    yield from workspace(prefix)
