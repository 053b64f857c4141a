"""The fixtures of the end-to-end tests."""

import contextlib
import fcntl
import os
import signal

import pytest

import machine
from harness import installed_copy, workspace
from viewer_support import driver, page, shop  # noqa: F401


def pytest_configure(config):
    """nohup and a shell's `&` leave signals ignored, which the tested programs would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)
    config.addinivalue_line("markers", "alone: no other test runs meanwhile")


@contextlib.contextmanager
def locked(path, kind):
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, kind)
        yield
    finally:
        fcntl.flock(descriptor, fcntl.LOCK_UN)
        os.close(descriptor)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    """Whoever waits for this file holds its directory, so that no later test gets ahead."""
    kind = fcntl.LOCK_EX if item.get_closest_marker("alone") else fcntl.LOCK_SH
    with contextlib.ExitStack() as turn:
        with locked(os.path.dirname(__file__), fcntl.LOCK_EX):
            turn.enter_context(locked(__file__, kind))
        yield


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    """A skip that the machine does not explain is a failure, so a broken product cannot hide."""
    report = (yield).get_result()
    if report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected to fail"
        if not machine.is_expected_skip(reason):
            report.outcome = "failed"
            report.longrepr = f"unexpected skip: {reason}; use machine.require()"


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
