"""What the tests of recording share."""

import contextlib
import subprocess

import pytest

from harness import weight

# The two ways to get libbmon into a program: whether to link it, and how to run it.
LINKED = (True, ())
RECORDED = (False, ("bprof", "--record", "--no-report", "--hz=100"))
both_ways = pytest.mark.parametrize("bmon, launcher", [LINKED, RECORDED],
                                    ids=["linked", "recorded"])


def build(work, source="steps.c", **more):
    work.build(f"record/{source}", "record/spin.h", **more)


def profiles(directory):
    """The names of all that recording left in a directory."""
    return sorted(p.name for p in directory.iterdir() if "bmon.out" in p.name)


def seconds(work, view, marker, source="steps.c", measure="inclusive"):
    return weight(view, measure, file=source, line=work.line_of(source, marker)) / 1e9


def near(truth, spins=1):
    """A spin's time is off by at most a period of 10 ms and a kernel tick at either end."""
    return pytest.approx(truth, abs=0.03 * truth + spins * 2 * 0.014)


@contextlib.contextmanager
def held(work, *command, **more):
    """Runs steps.c up to its `hold`, and lets it go on when the block ends."""
    with work.start(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE, **more) as process:
        process.program_pid = int(process.stdout.readline().split()[1])
        yield process
        process.messages = process.communicate(timeout=60)[1]


def without_perf(work):
    """A program that runs its arguments with perf_event_open refused."""
    if not (work / "no_perf").exists():
        work.build("runtime/no_perf.c", "runtime/common.h", output="no_perf", bmon=False)
    return work / "no_perf"
