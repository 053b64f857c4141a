"""The fixtures of the end-to-end tests."""

import pytest

from harness import installed_copy, workspace


@pytest.fixture(scope="session")
def prefix():
    with installed_copy() as path:
        yield path


@pytest.fixture
def work(prefix):
    with workspace(prefix) as fresh:
        yield fresh


@pytest.fixture(scope="module")
def shared_work(prefix):
    """One workspace for a whole test file, for programs that are slow to build or run."""
    with workspace(prefix) as shared:
        yield shared
