"""--wall: waiting is on the line that waits. The truth is each program's own stopwatch."""

import pytest

from harness import weight
from record_support import build, held, near, seconds

WALL = ("bprof", "--record", "--wall", "--no-report", "-q")
BUILDS = [("gcc", "-O0"), ("gcc", "-O2"), ("gcc", "-O2 -fno-omit-frame-pointer"), ("clang", "-O0")]

# On a busy machine, bprof itself may wait this long for a CPU at either end of a wait.
LATENESS = 0.1


def stopwatch(run):
    rows = [line.split() for line in run.stdout.splitlines()]
    assert [name for name, _, succeeded in rows if succeeded != "1"] == []
    return {name: float(time) for name, time, _ in rows}


@pytest.mark.parametrize("cc, flags", BUILDS)
def test_every_kind_of_blocking_call_is_seen_and_none_is_interrupted(work, cc, flags):
    build(work, "blocking.c", cc=cc, flags=("-g", *flags.split()), bmon=False)
    times = stopwatch(work.run(*WALL, "./prog", unprivileged=True))
    assert len(times) == 12
    view = work.view("--lines", "prog")
    assert view["metric"] == "wall"
    for name, truth in times.items():
        seen = seconds(work, view, f'"{name}"', "blocking.c", "own")
        assert seen == pytest.approx(truth, abs=LATENESS), name
    outer = weight(view, "inclusive", line=work.line_of("blocking.c", "block((long)call)"),
                   file="blocking.c")
    assert outer >= weight(view, "own", function="block")
    assert view["truncated"] <= work.view("--lines", "--metric=cpu", "prog")["truncated"]


@pytest.mark.parametrize("cc, flags", BUILDS)
def test_stacks_are_whole_and_right_without_the_frame_pointer(work, cc, flags):
    flags = ("-g", *flags.split())
    build(work, "wall_frames.c", cc=cc, flags=flags, bmon=False)
    work.copy("record/wall_plugin.c")
    for name in "first", "other":
        work.write(f"{name}.c", (work / "wall_plugin.c").read_text())
        work.run(cc, *flags, "-shared", "-fPIC", "-o", f"{name}.so", f"{name}.c")
    times = stopwatch(work.run(*WALL, "./prog"))
    view = work.view("--lines", "prog")
    for name, truth in times.items():
        seen = seconds(work, view, f'"{name}"', "wall_frames.c")
        assert seen == pytest.approx(truth, abs=LATENESS), name
    assert weight(work.view("--flat", "prog"), "inclusive", function="decoy") / 1e9 < 0.03
    for name, source in ("first", "first.c"), ("second", "other.c"):
        assert weight(view, "own", file=source) / 1e9 == pytest.approx(times[name], abs=LATENESS)


def test_waiting_for_a_cpu_is_on_the_line_that_waited_and_pauses_are_left_out(work):
    build(work, "crowded.c")
    times = stopwatch(work.run(*WALL, "./prog"))
    view = work.view("--lines", "prog")
    for name, truth in times.items():
        seen = seconds(work, view, f"{name} phase", "crowded.c")
        assert seen == pytest.approx(truth, abs=LATENESS + 0.1 * truth), name
    assert seconds(work, view, "paused phase", "crowded.c") < 0.05
    cpu = work.view("--lines", "--metric=cpu", "prog")
    assert seconds(work, cpu, "crowded phase", "crowded.c") == near(0.3)


def test_descendants_are_followed_through_fork_and_exec(work):
    build(work, bmon=False)
    run = work.run("bprof", "--record", "--wall", "sh", "-c",
                   "./prog fork spin 0.1 sleep 0.3 exec ./prog sleep 0.3 end; true")
    assert "waiting" in run.stderr
    assert 50 <= float(work.column("steps.c.bprof")[work.line_of("steps.c", "the sleep")]) <= 80
    cpu = work.view("--lines", "--metric=cpu", "prog")
    assert (cpu["total"] + cpu["unsampled"]) / 1e9 < 0.18


def test_a_process_that_forbids_looking_keeps_its_cpu_time(work):
    build(work, bmon=False)
    run = work.run(*WALL, "./prog", "hide", "sleep", 0.3, "spin", 0.1, unprivileged=True)
    (message,) = run.stderr.splitlines()
    assert "waiting time" in message and "dumpable" in message
    assert seconds(work, work.view("--lines", "prog"), "first spin") == near(0.1)


def test_a_run_in_progress_shows_its_cpu_time(work):
    build(work, bmon=False)
    with held(work, *WALL, "./prog", "fork", "spin", 0.1, "end", "wait", "sleep", 0.1, "hold"):
        view = work.view("--lines", "prog")
    assert view["metric"] == "cpu" and seconds(work, view, "first spin") == near(0.1)
    assert seconds(work, work.view("--lines", "prog"), "the wait") > 0.05


def test_a_thread_is_followed_after_the_main_one_has_ended(work):
    build(work, bmon=False)
    work.run(*WALL, "./prog", "sleep", 0.1, "thread", "sleep", 0.4)
    view = work.view("--lines", "prog")
    assert seconds(work, view, "the sleep") == pytest.approx(0.5, abs=LATENESS)
    assert view["total"] / 1e9 < 0.8
