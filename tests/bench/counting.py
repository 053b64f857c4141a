"""What tracking the heap and counting calls add to a program's CPU time."""

import functools
import sys
from pathlib import Path

from measure import cpu_seconds_of, interleaved, paired, report

HERE = Path(__file__).parent
RECORD = ["bprof", "--record", "--no-report"]
CALLS = 16_000_000
BUILD_JSON = """
import json
for _ in range(60):
    json.loads(json.dumps([{"n": n, "s": str(n) * 3, "l": [n, n / 3]} for n in range(2000)]))
"""


def python_seconds(work, *launcher):
    """Python's own allocator would keep all small blocks from malloc, and so from both tools."""
    return cpu_seconds_of(work, [*launcher, sys.executable, "-c", BUILD_JSON],
                          env={"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0"})


def timers(work, **launchers):
    return {name: functools.partial(python_seconds, work, *launcher)
            for name, launcher in launchers.items()}


def heap(work):
    times = interleaved(timers(work, plain=RECORD, heap=[*RECORD, "--heap"]), 21)
    report("CPU time of Python building JSON, with `--heap`", "s", times["heap"],
           "a plain recording", times["plain"], 1.1)


def exact_heap(work):
    added = paired(timers(work, plain=[], bprof=[*RECORD, "--heap=1"],
                          heaptrack=["heaptrack", "-o", "heaptrack.out"]), 7)
    report("CPU time that `--heap=1` adds to Python building JSON", "s", added["bprof"],
           "heaptrack", added["heaptrack"], 1 / 3)


def calls(work):
    ways = {"plain": [], "bmon": ["-pg", *work.link_bmon], "glibc": ["-pg"]}
    for name, flags in ways.items():
        work.run("gcc", "-O2", "-g", "-pthread", "-o", name, HERE / "calls.c", *flags)
    for threads, where in ((1, "one thread"), (4, "four threads")):
        added = paired({name: functools.partial(cpu_seconds_of, work,
                                                [f"./{name}", threads, CALLS // threads])
                        for name in ways}, 21)
        ours, theirs = (1e9 * added[name] / CALLS for name in ("bmon", "glibc"))
        report(f"Added to a counted call, in {where}", "ns", ours, "glibc's `mcount`", theirs, 0.5)

    def miscounted(*inputs):
        rows = work.view("--flat", "-n0", *inputs)["rows"]
        return abs(CALLS - sum(row["calls"] for row in rows if row["function"] == "step"))
    what = f"Miscounted, of {CALLS:,} calls in four threads"
    report(what, "calls", miscounted("bmon"), most=0)
    report(f"{what}, by glibc", "calls", miscounted("glibc", "gmon.out"))
