"""The outside recorder beside `perf record --call-graph dwarf`, at 1000 Hz and without root."""

import functools
import os
import re
import resource
import time
from pathlib import Path

from measure import cpu_seconds_of, interleaved, paired, report

HERE = Path(__file__).parent
BPROF = ["bprof", "--record", "--outside", "--no-report"]
PERF = ["perf", "record", "-o", "perf.data", "-e", "cpu-clock:u", "-F1000", "--call-graph=dwarf",
        "--user-callchains", "--no-buildid-cache"]
PERF_REPORT = ["perf", "report", "--stdio", "--no-inline"]
PATIENCE = 20
PEER = "perf with DWARF stacks"
COMPILE = ["g++", "-O2", "-c", "json_driver.cc"]


def run(work, *command):
    return work.run(*command, unprivileged=True, timeout=1200)


def info_of(work):
    return work.view("--info", unprivileged=True)


def build_stb(work):
    work.build("annotate/stb_driver.c", output="stb", flags=["-O2", "-g"], bmon=False,
               libs=["-lm"])


def outside_stolen(work):
    work.run("gcc", "-O2", "-g", "-o", "gaps", HERE / "gaps.c")
    launchers = {"plain": [], "bprof": BPROF, "perf": [*PERF, "--no-buildid", "--no-bpf-event"]}

    def percent(name):
        return float(run(work, *launchers[name], "./gaps").stdout)
    lost = paired({name: functools.partial(percent, name) for name in launchers}, 61)
    report("Time taken from a thread 50 frames deep, from outside", "%", lost["bprof"], PEER,
           lost["perf"], 1.1)


def outside_stacks(work):
    work.copy("annotate/json_driver.cc")
    run(work, *PERF, *BPROF, *COMPILE)
    info = info_of(work)
    script = run(work, "perf", "script", "--comms=cc1plus", "--no-inline", "-F", "ip,sym").stdout
    stacks = script.strip().split("\n\n")
    ours = 100 * info["truncated"] / info["samples"]
    theirs = 100 * sum("_start" not in stack.splitlines()[-1] for stack in stacks) / len(stacks)
    report("Truncated stacks of g++, from outside", "%", ours, most=1)
    report("Truncated stacks of g++, from outside", "%", ours, PEER, theirs)


def cpu_seconds(work, *command, **more):
    return cpu_seconds_of(work, command, unprivileged=True, timeout=1200, **more)


def recording_seconds(work, recorder, command):
    """The recorder's CPU time, without the command's own."""
    whole = cpu_seconds(work, *recorder, "bash", "-c", '"$@"; times >own', "bash", *command)
    return whole - sum(map(float, re.findall(r"0m([\d.]+)s", (work / "own").read_text())))


def perf_lines_seconds(work):
    """perf asks addr2line about each address, which may keep a core busy for many minutes."""
    start = time.monotonic()
    seconds = cpu_seconds(work, "timeout", PATIENCE, *PERF_REPORT, "--sort=srcline",
                          "--no-children", "-g", "none", status=None)
    return PATIENCE if time.monotonic() - start >= PATIENCE else seconds


def outside_cpu(work):
    build_stb(work)
    work.copy("annotate/json_driver.cc")
    for name, command in (("g++", COMPILE), ("stb", ["./stb", "50"])):
        times = interleaved({
            "bprof": functools.partial(recording_seconds, work, [*BPROF[:-1], "--lines"], command),
            "perf record": functools.partial(recording_seconds, work, PERF, command),
            "perf functions": functools.partial(cpu_seconds, work, *PERF_REPORT)}, 5)
        what = f"CPU time from start to ranked lines, {name}"
        ours = times["bprof"]
        lines = perf_lines_seconds(work)
        report(what, "s", ours, "perf to lines" + (", stopped after" if lines == PATIENCE else ""),
               times["perf record"] + lines, 0.2)
        report(what, "s", ours, "perf to functions alone",
               times["perf record"] + times["perf functions"])


def on_each_core(seconds):
    loop = f"timeout {seconds} sh -c 'while :; do ./stb 1000; done' >/dev/null & "
    return ["sh", "-c", loop * len(os.sched_getaffinity(0)) + "wait"]


def report_dropped(work, what):
    info = info_of(work)
    dropped = sum(loss["weight"] for loss in info["losses"] if loss["cause"] == "dropped")
    report(f"Samples dropped in {what} with all cores busy", "%",
           100 * dropped / info["cpu_time"], most=0)


def outside_losses(work):
    build_stb(work)
    run(work, *BPROF, *on_each_core(20))
    report_dropped(work, "20 s")


def resident_megabytes(pid):
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * resource.getpagesize() / 1e6


def outside_memory(work):
    build_stb(work)
    with work.start(*BPROF, "-q", *on_each_core(605), unprivileged=True) as recorder:
        sizes = []
        for _ in range(5):
            time.sleep(120)
            sizes.append(resident_megabytes(recorder.pid))
    report("Memory of the outside recorder after ten minutes", "MB", sizes[-1],
           "after two minutes", sizes[0], 1.1)
    report_dropped(work, "ten minutes")
