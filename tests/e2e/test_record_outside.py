"""--record --outside and --event: the right lines, whole stacks, and a cause for each loss."""

import re
import signal

import pytest

import machine
from harness import weight
from outside_support import (OUTSIDE, assert_lines, assert_seconds, attached, build_dispatcher,
                             build_own, dispatcher_truth, losses, on_line)
from outside_support import work_with_perf  # noqa: F401
from record_support import build, held, near


def stacks_through(work, function):
    return [row for row in work.view("--stacks", "-n0")["rows"] if function in row["frames"]]


@pytest.mark.parametrize("flags, options", [
    ([], ["--outside"]), (["-fno-asynchronous-unwind-tables"], ["--outside"]),
    (["-static"], []), (["-static-pie"], [])], ids=["dynamic", "debug_frame", "static", "pie"])
def test_command_and_descendants_have_their_lines_and_whole_stacks(work, flags, options):
    build(work, bmon=False, flags=["-O1", "-g", *flags])
    work.bprof("--record", "--no-report", *options, "./prog", "spin", 0.2, "fork", "exec", "./prog",
               "child", 0.1, "end", "wait", unprivileged=True)
    assert work.view("--info")["recorder"] == "outside"
    assert_lines(work, ("steps.c", "first spin", 0.2), ("steps.c", "second spin", 0.1))
    stacks = stacks_through(work, "take_steps")
    whole = [row for row in stacks if "main" in row["frames"] and not row["truncated"]]
    assert sum(row["samples"] for row in stacks) - sum(row["samples"] for row in whole) <= 2


@pytest.mark.parametrize("is_attached", [False, True], ids=["command", "attached"])
def test_a_linked_program_counts_once(work, is_attached):
    build(work)
    if is_attached:
        with held(work, "./prog", "hold", "spin", 0.2) as process, attached(work, process):
            pass
    else:
        work.bprof(*OUTSIDE, "./prog", "spin", 0.2)
    assert len(list(work.path.glob("bmon.out*"))) == 2
    for operands in ["prog"], ["prog", "."]:
        assert "recorded from outside too" in work.bprof("--flat", *operands).stderr
        info = work.view("--info", *operands)
        assert (info["recorder"], info["cpu_time"] < 0.3e9) == ("outside", True)


def test_a_sample_in_a_linkers_stub_has_its_callers(work):
    work.write("stub.c", """
        #include <string.h>
        int main(void) {
          for (volatile int i = 0; i < 200000000; i++)
            i += strlen("");
        }""")
    work.run("gcc", "-O0", "-g", "-fno-builtin", "-fcf-protection=none", "-Wl,-z,lazy",
             "-o", "prog", "stub.c")
    work.bprof(*OUTSIDE, "--hz=5000", "./prog")
    rows = work.view("--stacks", "-n0", "--as-sampled")["rows"]
    in_stub = [row for row in rows if row["frames"][0] == "strlen@plt"]
    assert in_stub and all("main" in row["frames"] and not row["truncated"] for row in in_stub)


def test_samples_keep_their_times(work):
    build(work, bmon=False)
    work.bprof(*OUTSIDE, "./prog", "spin", 0.1, "sleep", 0.2, "child", 0.1)
    timeline = work.view("--timeline")
    first, second = ([index for row in timeline["rows"]
                      if row["line"] == work.line_of("steps.c", marker)
                      for index, value in enumerate(row["weights"]) if value]
                     for marker in ("first spin", "second spin"))
    assert (second[0] - first[-1] + 1) * timeline["bin_ns"] >= 0.2e9
    late = work.view("--lines", f"--from={(first[-1] + 1) * timeline['bin_ns'] / 1e9:.6f}")
    assert on_line(work, late, "steps.c", "first spin") == 0
    assert_seconds(work, on_line(work, late, "steps.c", "second spin"), 0.1)


def test_go_stacks_are_whole_across_the_runtimes_switches(work):
    work.copy("outside/goroutines.go")
    work.run("go", "build", "-o", "prog", "goroutines.go", env={"GOCACHE": str(work / "go")})
    for command in (["./prog"], ["--outside", "env", "./split"]):
        if "./split" in command:
            work.run("objcopy", "--only-keep-debug", "prog", "split.debug")
            work.run("objcopy", "--strip-all", "--add-gnu-debuglink=split.debug", "prog", "split")
        work.bprof("--record", "--no-report", *command)
        flat = work.view("--flat", "-n0")
        assert_seconds(work, weight(flat, "inclusive", function="main.compute"), 0.3)
        assert_lines(work, ("goroutines.go", "on the other stack", 0.2))
        assert flat["truncated"] <= 0.03 * flat["samples"]


def test_a_stripped_go_program_is_named_as_such(work):
    work.copy("outside/goroutines.go")
    work.run("go", "build", "-ldflags=-s -w", "-o", "prog", "goroutines.go",
             env={"GOCACHE": str(work / "go")})
    assert "without -ldflags='-s -w'" in work.bprof("--record", "./prog").stderr


@pytest.mark.parametrize("jobs", ["threads", "forks"])
@pytest.mark.parametrize("shell", [[], ["sh", "-c", '"$@"; true', "sh"]], ids=["command", "child"])
def test_brief_jobs_take_no_samples_from_the_thread_that_starts_them(work, jobs, shell):
    build_dispatcher(work)
    work.bprof(*OUTSIDE, *shell, "./prog", jobs, 1500)
    own, _ = dispatcher_truth(work)
    measured = on_line(work, work.view("--lines", "-n0"), "dispatcher.c", "own work */") / 1e9
    assert measured == pytest.approx(own, rel=0.3)


@pytest.mark.alone  # its wake-ups add kernel time to whatever shares its CPUs
@pytest.mark.parametrize("is_attached", [False, True], ids=["command", "attached"])
def test_time_between_threads_that_live_on_is_not_blamed_on_their_ends(work, is_attached):
    """How much of a switch the counters miss is up to the kernel, but 40,000 outweigh two ends."""
    build_own(work, "rally.c", flags=["-O1", "-g", "-D_GNU_SOURCE", "-pthread"])
    if is_attached:
        with held(work, "./prog", "hold") as process, attached(work, process):
            pass
    else:
        work.bprof(*OUTSIDE, "./prog")
    lost = losses(work)
    assert lost.get("exiting", 0) <= max(0.25 * lost.get("switching", 0), 0.04e9), lost


def test_the_ends_of_processes_are_not_blamed_on_switches(work):
    build_dispatcher(work)
    work.bprof(*OUTSIDE, "./prog", "forks", 1500)
    lost = losses(work)
    assert lost.get("switching", 0) <= max(lost.get("exiting", 0), 0.05e9), lost


def test_wall_time_lists_every_process_and_thinning_adds_no_cpu_time(work):
    build_dispatcher(work)
    assert "not listed" not in work.bprof(*OUTSIDE, "--wall", "./prog", "forks", 2000).stderr
    info = work.view("--info", "--metric=cpu")
    assert len(info["processes"]) > 1500
    thinned = work.view("--info", "--metric=cpu", "--sample-period=97")
    assert thinned["cpu_time"] == pytest.approx(info["cpu_time"])


def test_kernel_time_is_on_the_calling_line(work):
    machine.require("kernel samples")
    build_own(work, "kernel_work.c")
    work.bprof(*OUTSIDE, "./prog", "calls")
    assert_lines(work, ("kernel_work.c", "user time", 0.2), ("kernel_work.c", "kernel time", 0.3))
    assert "kernel" not in losses(work)


def test_kernel_time_is_a_named_loss_where_it_cannot_be_sampled(work):
    machine.require("user samples only")
    build_own(work, "kernel_work.c")
    result = work.bprof("--record", "--outside", "./prog", "calls", unprivileged=True)
    assert re.search("unsampled.*in the kernel.*perf_event_paranoid=1", result.stderr)
    assert_lines(work, ("kernel_work.c", "user time", 0.2))
    assert_seconds(work, losses(work)["kernel"], 0.3)


def test_stack_far_deeper_than_perfs_copy_is_whole(work):
    build_own(work, "stacks.c")
    result = work.bprof(*OUTSIDE, "--hz=100", "./prog", "deep", 50)
    assert "warning" not in result.stderr
    assert_lines(work, ("stacks.c", "/* deep */", 0.25))


@pytest.mark.parametrize("arguments, cause, callers", [
    (["deep", 100], "deeper than the [0-9]+ KB that the kernel copied", {"descend"}),
    (["gap"], "untouched page", set())], ids=["deep", "gap"])
def test_stack_beyond_the_copy_is_counted_and_not_guessed(work, arguments, cause, callers):
    build_own(work, "stacks.c", flags=["-O1", "-g", "-fno-stack-clash-protection"])
    assert re.search(cause, work.bprof(*OUTSIDE, "./prog", *arguments).stderr)
    view = assert_lines(work, ("stacks.c", "/* on top */", 0.25))
    stacks = stacks_through(work, "on_top")
    assert view["truncated"] >= sum(row["samples"] for row in stacks)
    for row in stacks:
        frames = row["frames"]
        outer = set(frames[frames.index("on_top") + 1:]) - {"leave_a_gap"}
        assert row["truncated"] and outer == callers
    assert "deeper than the kernel's copy" in work.bprof("--lines").stdout


def test_a_frame_in_the_red_zone_has_its_cause_and_a_remedy_that_works(work):
    machine.require("x86-64")
    build_own(work, "stacks.c")
    assert "below the stack pointer" in work.bprof(*OUTSIDE, "./prog", "red-zone").stderr
    assert stacks_through(work, "use_red_zone")[0]["truncated"]
    work.bprof("--record", "--no-report", "./prog", "red-zone")
    assert "main" in stacks_through(work, "use_red_zone")[0]["frames"]


def test_signal_handler_leads_back_to_the_interrupted_line(work):
    build_own(work, "stacks.c")
    work.bprof(*OUTSIDE, "./prog", "handler")
    assert_lines(work, ("stacks.c", "raised", 0.25))


def test_generated_code_gets_no_caller(work):
    machine.require("x86-64")
    build_own(work, "stacks.c")
    work.bprof(*OUTSIDE, "./prog", "generated")
    view = work.view("--flat", "-n0")
    assert view["truncated"] > 0.7 * view["samples"]
    assert weight(view, "inclusive", function="main") < 0.1 * view["total"]


def test_dropped_records_are_counted_and_blamed_on_no_line(work):
    build(work, bmon=False)
    with held(work, "./prog", "hold", "spin", 0.7, "clock", "child", 0.3) as process:
        with attached(work, process) as recorder:
            recorder.send_signal(signal.SIGSTOP)
            process.stdin.close()
            process.stdout.readline()
            recorder.send_signal(signal.SIGCONT)
    assert re.search(r"the kernel dropped \d+ of \d+ records", recorder.messages)
    view = assert_lines(work, ("steps.c", "first spin", 0.7), ("steps.c", "second spin", 0.3))
    assert losses(work)["dropped"] > 0.3e9
    assert (view["total"] + view["unsampled"]) / 1e9 == near(1.0, spins=2)


@pytest.mark.parametrize("unprivileged", [False, True], ids=["kernel", "user"])
def test_page_faults_are_on_the_lines_that_touch_memory(work, unprivileged):
    machine.require("user samples only" if unprivileged else "kernel samples")
    build_own(work, "kernel_work.c")
    work.bprof("--record", "--no-report", "--event=page-faults", "./prog", "faults",
               unprivileged=unprivileged)
    view, lost = work.view("--lines", "-n0"), losses(work)
    assert (view["metric"], view["unit"]) == ("page-faults", "count")
    many, few, in_kernel = (on_line(work, view, "kernel_work.c", marker, "own")
                            for marker in ("many faults", "few faults", "faults in the kernel"))
    # The kernel sets a sample's period ahead of time, so one may span two lines.
    slack = 3000 + lost.get("dropped", 0) + lost.get("throttled", 0)
    assert [many, few] == pytest.approx([30000, 10000], abs=slack)
    assert (lost["kernel"] if unprivileged else in_kernel) == pytest.approx(10000, abs=slack)
    assert view["total"] + view["unsampled"] == pytest.approx(50000, abs=3000)
    text = work.bprof("--lines").stdout
    assert "Hz" not in text
    assert not unprivileged or re.search(r"Not sampled: a further \S+ page-faults", text)


def test_event_goes_with_cpu_and_wall_time(work):
    build(work, bmon=False)
    work.bprof("--record", "--no-report", "--event=page-faults", "--wall", "--hz=500", "./prog",
               "spin", 0.1, "sleep", 0.2)
    assert work.view("--lines", "--metric=page-faults")["total"] > 0
    assert work.view("--lines", "--metric=cpu")["total"] / 1e9 == near(0.1)
    assert on_line(work, work.view("--lines", "--metric=wall"), "steps.c", "the sleep") > 0.1e9


def test_an_event_that_never_happens_is_not_blamed_on_the_rate(work):
    build(work, bmon=False)
    work.run("./prog", "spin", 0.01)
    messages = work.bprof("--record", "--event=major-faults", "--info", "./prog", "spin",
                          0.1).stderr
    assert re.search("of major-faults: the program had (none|few)", messages)
    assert "--hz=10000" not in messages and "Hz achieved, for cpu" in messages
