"""What profiling costs the program: stolen time, start and exit, and the size of the profile."""

import functools
import shutil
import sys
from pathlib import Path

from measure import interleaved, paired, report, seconds_of

HERE = Path(__file__).parent
GPERFTOOLS = ["-Wl,--no-as-needed", "-lprofiler"]
UNTIMED_RELEASE = "8abf489"  # the commit of 1.0.0, whose samples had no times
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


def percent_stolen(work, name, hz):
    return float(work.run(f"./{name}", env=rate(hz)).stdout)


def stolen(work):
    link_each_way(work, HERE / "gaps.c", empty=[HERE / "empty_handler.c"])
    runs = [("bmon", 250), ("gperftools", 250), ("empty", 250), ("bmon", 1000), ("empty", 1000)]
    percent = functools.partial(percent_stolen, work)
    lost = paired({"plain": functools.partial(percent, "plain", 1),
                   **{run: functools.partial(percent, *run) for run in runs}}, 151)
    what = "Time taken from a thread 50 frames deep, {} Hz"
    report(what.format(250), "%", lost["bmon", 250], "gperftools", lost["gperftools", 250], 0.2)
    report(what.format(250), "%", lost["bmon", 250], "empty handler", lost["empty", 250])
    report(what.format(1000), "%", lost["bmon", 1000], "empty handler", lost["empty", 1000], 1.25)


def install_untimed_release(work):
    """Builds its runtime from the repository's history, and returns the flags that link it."""
    (work / "release").mkdir()
    work.run("git", "-C", HERE.parents[1], "archive", "-o", work / "release.tar", UNTIMED_RELEASE)
    for command in (["tar", "xf", "../release.tar"], ["autoreconf", "-i"],
                    ["./configure", "--enable-runtime-only", f"--prefix={work / 'untimed'}"],
                    ["make", "-j2", "install"]):
        work.run(*command, cwd="release")
    return [f"-L{work / 'untimed/lib'}", "-lbmon"]


def timed_stolen(work):
    try:
        ways = {"plain": [], "bmon": work.link_bmon, "old": install_untimed_release(work)}
    except AssertionError as failure:  # as in a tarball, which has no history
        print(f"timed_stolen is left out, as 1.0.0 cannot be built: {failure}", file=sys.stderr)
        return
    for name, flags in ways.items():
        work.run("gcc", "-O2", "-g", "-o", name, HERE / "gaps.c", *flags)
    lost = paired({name: functools.partial(percent_stolen, work, name, 1000) for name in ways}, 41)
    report("Time taken from a thread 50 frames deep, with times, 1000 Hz", "%", lost["bmon"],
           "release 1.0.0", lost["old"], 1.05)


def brief(work):
    """The program times itself, so a recorder's own start and its gathering are left out."""
    work.run("gcc", "-O2", "-D_GNU_SOURCE", "-pthread", "-o", "brief", HERE / "brief.c")
    launchers = {"plain": [], "bprof": ["bprof", "--record", "--no-report"],
                 "perf": ["perf", "record", "-o", "perf.data", "-e", "cpu-clock", "-F1000",
                          "--call-graph=dwarf", "--no-buildid", "--no-bpf-event"]}

    def microseconds(name, *arguments):
        return float(work.run(*launchers[name], "./brief", *arguments).stdout)
    for one, arguments, most in (("process", ("processes", 300), 1000),
                                 ("thread", ("threads", 3000), 60)):
        added = paired({name: functools.partial(microseconds, name, *arguments)
                        for name in launchers}, 11)
        what = f"Added to each short {one} under `--record`"
        report(what, "µs", added["bprof"], most=most)
        report(what, "µs", added["bprof"], "perf with DWARF stacks", added["perf"])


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
        report(f"Profile of {name}, 1000 Hz", "MB", ours, "perf with DWARF stacks", theirs, 0.02)
