"""From real perf, through perf script, to annotated lines."""

import re

import pytest

import machine
from harness import share, weight
from pprof_files import go_top

STACKS = {"frame pointers": ["-g"], "dwarf": ["--call-graph", "dwarf,1024"], "no stacks": []}
WORK = 3000000


def record(work, *options, command=("./prog", WORK)):
    machine.require("perf")
    work.run("perf", "record", "-N", "-B", "-o", "perf.data", "-F", 997, "-e", "cpu-clock:u",
             *options, *command, env={"HOME": str(work.path)})


def script(work, *options):
    text = work.run("perf", "script", *options, env={"HOME": str(work.path)}).stdout
    work.write("perf.txt", text)
    return text


def periods_by_symbol(work):
    """perf's own account."""
    report = work.run("perf", "report", "--stdio", "--no-children", "-g", "none", "--no-inline",
                      "-F", "period,sym").stdout
    periods = {}
    for period, name in re.findall(r"^ *(\d+) +\[.\] (\S+)", report, re.M):
        periods[name] = periods.get(name, 0) + int(period)
    return periods


@pytest.mark.parametrize("pie", ["-pie", "-no-pie"])
@pytest.mark.parametrize("stacks", STACKS)
def test_lines_are_annotated(work, stacks, pie):
    work.build("formats/pair.c", flags=("-O0", "-g", pie), bmon=False)
    record(work, *STACKS[stacks])
    script(work)
    truth = periods_by_symbol(work)
    assert "warning" not in work.bprof("prog", "perf.txt").stderr
    column, view = work.column("pair.c.bprof"), work.view("--lines", "prog", "perf.txt")
    assert view["total"] == sum(truth.values())

    def on(marker, measure):
        return weight(view, measure, file="pair.c", line=work.line_of("pair.c", marker))
    for marker, symbol in (("heavy loop", "heavy"), ("inlined loop", "light")):
        assert 0.9 * truth[symbol] <= on(marker, "self") <= truth[symbol]
        assert float(column[work.line_of("pair.c", marker)]) == pytest.approx(
            on(marker, "own") / 1e7, abs=0.051)
    assert on("calls spin", "inclusive") >= on("inlined loop", "self")
    if stacks != "no stacks":
        assert on("calls light", "inclusive") >= on("inlined loop", "self")
        assert on("never returns", "inclusive") > 0
        assert on("calls heavy", "inclusive") + on("never returns", "inclusive") >= on(
            "heavy loop", "self")


def test_every_way_to_print_one_recording_agrees(work):
    work.build("formats/pair.c", flags=("-O0", "-g"), bmon=False)
    record(work, "-d", "--sample-cpu", *STACKS["dwarf"], command=("./prog", WORK // 4))
    line, results = work.line_of("pair.c", "heavy loop"), []
    for options in ([], ["--header", "--show-mmap-events", "--show-task-events", "--ns"], ["-G"],
                    ["-F", "+srcline,+pid"], ["-F", "+addr"], ["-G", "-F", "+addr,+misc"],
                    ["-F", "-time,-cpu"], ["-F", "-event"], ["--no-inline"],
                    ["-F", "comm,tid,ip,sym,dso"], ["-F", "ip,sym,dso"],
                    ["-G", "-F", "ip,sym,dso"]):
        script(work, *options)
        assert work.bprof("--lines", "prog", "perf.txt").stderr == "", options
        view = work.view("--lines", "prog", "perf.txt")
        results.append((view["samples"], round(share(view, "self", line=line), 9)))
    assert len(set(results)) == 1 and results[0][1] > 0.3, results


def test_function_that_perf_prints_only_as_inlined(work):
    work.build("formats/cloned.c", flags=("-O2", "-g"), bmon=False)
    assert "churn.constprop" in work.run("nm", "prog").stdout
    record(work, *STACKS["dwarf"], command=["./prog"])
    script(work)
    view = work.view("--lines", "prog", "perf.txt")
    assert share(view, "self", line=work.line_of("cloned.c", "/* hot */")) > 0.8


def test_conversion_to_pprof_through_a_pipe(work):
    work.build("formats/pair.c", flags=("-O0", "-g"), bmon=False)
    record(work, "-d", "-g")
    work.bprof("--export=pprof", "-i", "-", "-o", "prog.pb.gz", input=script(work))
    truth = periods_by_symbol(work)
    assert "perf script -i perf.data" in work.bprof("prog", "perf.data", status=1).stderr
    (work / "prog").unlink()
    total, rows = go_top(work, "prog.pb.gz")
    assert (total, rows["heavy"][0]) == (sum(truth.values()), truth["heavy"])
