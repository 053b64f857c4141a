"""What the tests of the outside recorder share."""

import contextlib
import subprocess

import pytest

import machine
from harness import weight
from record_support import build, near

OUTSIDE = ("--record", "--outside", "--no-report")


@pytest.fixture(name="work")
def work_with_perf(work):
    """Copies of binaries are kept in the workspace too."""
    machine.require("perf")
    work.env["XDG_CACHE_HOME"] = str(work / "cache")
    work.env["TMPDIR"] = str(work.path)
    return work


def build_own(work, source, **more):
    work.build(f"outside/{source}", "record/spin.h", bmon=False, **more)


def build_dispatcher(work):
    build_own(work, "dispatcher.c", flags=["-O1", "-g", "-D_GNU_SOURCE", "-pthread"])


def dispatcher_truth(work):
    """The seconds of its own work, and of all."""
    return [float(word) for word in (work / "truth.txt").read_text().split()]


def build_service(work):
    build_own(work, "service.c", output="service", libs=["-pthread", "-ldl"])
    build_own(work, "library.c", output="library.so", flags=["-O1", "-g", "-shared", "-fPIC"])
    build(work, output="steps", bmon=False)


@contextlib.contextmanager
def attached(work, process, *options, launcher=(), **more):
    """Records a process that is `held`. That goes on, and both end, when the block does."""
    with work.start(*launcher, "bprof", "--no-report", f"--attach={process.program_pid}", *options,
                    stderr=subprocess.PIPE, **more) as recorder:
        try:
            recorder.messages = ""
            while "Ctrl-C" not in recorder.messages:
                line = recorder.stderr.readline()
                assert line, recorder.messages
                recorder.messages += line
            yield recorder
        finally:
            process.stdin.close()
            process.stdin = None
        recorder.messages += recorder.stderr.read()


def losses(work, *arguments):
    """By cause. They must explain all that is unsampled."""
    info = work.view("--info", *arguments)
    found = {loss["cause"]: loss["weight"] for loss in info["losses"]}
    assert sum(found.values()) == pytest.approx(info["unsampled"])
    return found


def assert_seconds(work, measured_ns, truth):
    """A busy machine may keep samples from us, but then the profile must say so."""
    lost = losses(work)
    missing = sum(lost.get(cause, 0) for cause in ("dropped", "throttled", "clock-held-up")) / 1e9
    measured = measured_ns / 1e9
    assert min(max(measured, truth), measured + missing) == near(truth), lost
    assert measured > 0


def on_line(work, view, source, marker, measure="inclusive"):
    return weight(view, measure, file=source, line=work.line_of(source, marker))


def assert_lines(work, *truths):
    """Each truth is a source, a marker in it, and the seconds that its line must have."""
    view = work.view("--lines", "-n0")
    for source, marker, truth in truths:
        assert_seconds(work, on_line(work, view, source, marker), truth)
    return view
