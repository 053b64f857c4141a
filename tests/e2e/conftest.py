"""The fixtures of the end-to-end tests."""

import signal

import pytest

import machine
from harness import installed_copy, workspace
from viewer_support import driver, page, shop  # noqa: F401


def pytest_configure():
    """nohup and a shell's `&` leave signals ignored, which the tested programs would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in (signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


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
