"""What profiling costs the program: stolen time, start and exit, and the size of the profile."""

import functools
import shutil
import statistics
from pathlib import Path

from measure import interleaved, report, seconds_of

HERE = Path(__file__).parent
GPERFTOOLS = ["-Wl,--no-as-needed", "-lprofiler"]
PRINT_PEAK = r"""
#include <stdio.h>
int main(void) {
  char line[256];
  FILE *status = fopen("/proc/self/status", "r");
  while (fgets(line, sizeof line, status))
    if (sscanf(line, "VmHWM: %s", line) == 1)
      puts(line);
}
"""
PYTHON_WORK = """
import json, re, time
while time.process_time() < 2:
    text = json.dumps([{"n": n, "s": str(n) * 3} for n in range(2000)])
    sorted(re.findall(r"\\d+", text), key=int), json.loads(text)
"""


def link_each_way(work, source, **ways):
    for name, flags in dict(plain=[], bmon=work.link_bmon, gperftools=GPERFTOOLS, **ways).items():
        work.run("gcc", "-O2", "-g", "-D_GNU_SOURCE", "-o", name, source, *flags)


def rate(hz):
    return {"BPROF_HZ": str(hz), "CPUPROFILE": "gperftools.prof", "CPUPROFILE_FREQUENCY": str(hz)}


def stolen(work):
    link_each_way(work, HERE / "gaps.c", empty=[HERE / "empty_handler.c"])

    def percent(name, hz):
        return float(work.run(f"./{name}", env=rate(hz)).stdout)
    runs = [("plain", 1), ("bmon", 250), ("gperftools", 250), ("empty", 250), ("bmon", 1000),
            ("empty", 1000)]
    # A shared machine's noise drifts by more than the effect, so runs are short, and paired.
    rounds = [{run: percent(*run) for run in runs} for _ in range(151)]
    lost = {run: statistics.median(one[run] - one["plain", 1] for one in rounds) for run in runs}
    what = "Time taken from a thread 50 frames deep, {} Hz"
    report(what.format(250), "%", lost["bmon", 250], "gperftools", lost["gperftools", 250], 0.2)
    report(what.format(250), "%", lost["bmon", 250], "empty handler", lost["empty", 250])
    report(what.format(1000), "%", lost["bmon", 1000], "empty handler", lost["empty", 1000], 1.25)


def startup(work):
    link_each_way(work, work.write("peak.c", PRINT_PEAK))
    names = ["plain", "bmon", "gperftools"]
    times = interleaved({name: functools.partial(seconds_of, work, [f"./{name}"], env=rate(100))
                         for name in names}, 101)
    peaks = interleaved({name: lambda name=name: int(work.run(f"./{name}", env=rate(100)).stdout)
                         for name in names}, 21)
    added = {name: 1e3 * (times[name] - times["plain"]) for name in names}
    grown = {name: 1024e-6 * (peaks[name] - peaks["plain"]) for name in names}
    what = "Added to a linked program's start and exit"
    report(what, "ms", added["bmon"], most=2)
    report(what, "ms", added["bmon"], "gperftools", added["gperftools"])
    report("Added resident memory", "MB", grown["bmon"], most=2)
    report("Added resident memory", "MB", grown["bmon"], "gperftools", grown["gperftools"])
    launchers = {"bprof": ["bprof", "--record", "--no-report"],
                 "perf": ["perf", "record", "-o", "perf.data"]}
    times = interleaved({name: functools.partial(seconds_of, work, [*command, "./plain"])
                         for name, command in launchers.items()}, 5)
    report("`--record` of an empty program", "s", times["bprof"], "perf record", times["perf"])


def size(work):
    flags = ["-O2", "-g"]
    work.build("annotate/stb_driver.c", output="stb", flags=flags, bmon=False, libs=["-lm"])
    work.build("annotate/json_driver.cc", output="json", flags=flags, bmon=False, cc="g++")
    python = shutil.which("python3.11-dbg") or "python3-dbg"
    for name, command in (("stb", ["./stb", "25"]), ("nlohmann-json", ["./json", "400"]),
                          ("python3-dbg", [python, "-c", PYTHON_WORK])):
        work.bprof("--record", "--no-report", *command)
        work.run("perf", "record", "-o", "perf.data", "-e", "cpu-clock", "-F1000",
                 "--call-graph=dwarf", *command)
        ours, theirs = ((work / file).stat().st_size / 1e6 for file in ("bmon.out", "perf.data"))
        report(f"Profile of {name}, 1000 Hz", "MB", ours, "perf with DWARF stacks", theirs, 0.01)
