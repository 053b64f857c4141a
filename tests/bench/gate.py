"""How often the gate for CI is right, while other work keeps every core busy."""

import contextlib
import os

from measure import report
from outside import build_stb

TRIALS, ROUNDS, MORE_ROUNDS = 20, 10, 13
RECORD = ["bprof", "--record", "--repeat=5"]
REGRESSION = 3


def fails(work, rounds):
    """The verdict on five runs of so many rounds."""
    command = [*RECORD, "--base=base.pb.gz", "--fail-above=10", "--lines", "./stb", rounds]
    status = work.run(*command, status=None).returncode
    assert status in (0, REGRESSION)
    return status == REGRESSION


def gate(work):
    build_stb(work)
    false_alarms = missed = 0
    with contextlib.ExitStack() as load:
        for _ in os.sched_getaffinity(0):
            load.callback(load.enter_context(work.start("./stb", 10**6)).kill)
        for _ in range(TRIALS):
            work.run(*RECORD, "--export=pprof", "-o", "base.pb.gz", "./stb", ROUNDS)
            false_alarms += fails(work, ROUNDS)
            missed += not fails(work, MORE_ROUNDS)
    report(f"An unchanged program fails the gate, of {TRIALS}", "times", false_alarms, most=1)
    report(f"One with 30% more work passes it, of {TRIALS}", "times", missed, most=1)
