"""--wall: waiting is on the line that waits. The truth is each program's own stopwatch."""

import re

import pytest

import machine
from harness import weight
from record_support import build, held, near, seconds

WALL = ("bprof", "--record", "--wall", "--no-report", "-q")
BUILDS = [("gcc", "-O0"), ("gcc", "-O2"), ("gcc", "-O2 -fno-omit-frame-pointer"), ("clang", "-O0")]
SYSTEM_CALLS = {"nanosleep": {"clock_nanosleep"}, "poll": {"poll", "ppoll"}, "read": {"read"},
                "select": {"select", "pselect6"}, "epoll_wait": {"epoll_wait", "epoll_pwait"}}

# On a busy machine, bprof itself may wait this long for a CPU at either end of a wait.
LATENESS = 0.1


@pytest.fixture(params=["libbmon", "outside"])
def wall(request):
    """The command that records waiting, beside each sampler."""
    if request.param == "libbmon":
        return WALL
    machine.require("perf")
    return (*WALL, "--outside")


def row_of(work, view, marker, source):
    (row,) = [row for row in view["rows"] if (row["file"] or "").endswith(source)
              and row["line"] == work.line_of(source, marker)]
    return row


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
    for name, calls in SYSTEM_CALLS.items():
        row = row_of(work, view, f'"{name}"', "blocking.c")
        assert row["system_call"] in calls
        assert row["blocked"] / 1e9 == pytest.approx(times[name], abs=LATENESS), name
    outer = weight(view, "inclusive", line=work.line_of("blocking.c", "block((long)call)"),
                   file="blocking.c")
    assert outer >= weight(view, "own", function="block")
    # On a busy machine a wait may be over before its stack can be read, and then it has none.
    cut = sum(row["samples"] for row in work.view("--stacks", "-n0", "prog")["rows"]
              if row["truncated"] and row["frames"] != ["[no stack]"])
    assert cut <= work.view("--lines", "--metric=cpu", "prog")["truncated"]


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


def test_stacks_lead_through_the_compilers_start_files(work, wall):
    machine.require("x86-64")
    build(work, "start_files.c", bmon=False, flags=("-O0", "-g", "-rdynamic"))
    work.run("gcc", "-g", "-shared", "-fPIC", "-DLIBRARY", "-o", "library.so", "start_files.c")
    work.run(*wall, "./prog")
    waited, ran = (work.view("--lines", "-n0", f"--metric={name}") for name in ("wall", "cpu"))
    for marker in "opens */", "closes */":
        assert seconds(work, ran, marker, "start_files.c") > 0.05
        assert seconds(work, waited, marker, "start_files.c") > 0.3 - LATENESS


def test_waiting_for_a_cpu_is_runnable_on_the_line_that_waited(work, wall):
    pauses = "--outside" not in wall
    build(work, "crowded.c", bmon=pauses, flags=("-O1", "-g", *["-DPAUSES"] * pauses))
    times = stopwatch(work.run(*wall, "./prog"))
    view = work.view("--lines", "prog")
    for name, truth in times.items():
        seen = seconds(work, view, f"{name} phase", "crowded.c")
        assert seen == pytest.approx(truth, abs=LATENESS + 0.1 * truth), name
    assert seconds(work, view, "paused phase", "crowded.c") < 0.05
    cpu = work.view("--lines", "--metric=cpu", "prog")
    assert seconds(work, cpu, "crowded phase", "crowded.c") == near(0.3)

    crowded, asleep = (row_of(work, view, f"{name} phase", "crowded.c")
                       for name in ("crowded", "asleep"))
    assert crowded["runnable"] / 1e9 > 0.7 * (times["crowded"] - 0.3)
    assert crowded["blocked"] / 1e9 < 0.02
    assert asleep["blocked"] / 1e9 == pytest.approx(0.3, abs=LATENESS)
    rivals = [thread for thread in work.view("--info", "prog")["threads"]
              if thread["start_routine"] == "rival"]
    assert len(rivals) == 3
    for thread in rivals:
        assert thread["runnable"] > 0.6 * thread["weight"] and thread["blocked"] / 1e9 < 0.02


def test_waits_keep_their_times(work, wall):
    build(work, bmon=False)
    work.run(*wall, "./prog", "sleep", 0.6, "fork", "sleep", 0.6, "end", "wait")
    middle = work.view("--info", "prog")["duration"] / 2e9
    first, second = (work.view("--lines", f"--{end}={middle:.3f}", "prog")
                     for end in ("to", "from"))
    assert seconds(work, first, "the wait") < LATENESS
    for view, marker in (first, "the sleep"), (second, "the sleep"), (second, "the wait"):
        assert seconds(work, view, marker) == pytest.approx(0.6, abs=2 * LATENESS)
    assert first["total"] + second["total"] == pytest.approx(work.view("--lines", "prog")["total"])


def test_descendants_are_followed_through_fork_and_exec(work, wall):
    build(work, bmon=False)
    work.run(*wall, "sh", "-c", "./prog fork spin 0.1 sleep 0.3 exec ./prog sleep 0.3 end; true")
    assert "blocked" in work.bprof("prog").stderr
    assert 50 <= float(work.column("steps.c.bprof")[work.line_of("steps.c", "the sleep")]) <= 80
    assert seconds(work, work.view("--lines", "prog"), "the sleep") == \
        pytest.approx(0.6, abs=LATENESS)
    cpu = work.view("--lines", "--metric=cpu", "prog")
    assert (cpu["total"] + cpu["unsampled"]) / 1e9 < 0.18
    assert not any(process["command"] == "cat" for process in work.view("--info")["processes"])


def test_a_process_that_forbids_looking_keeps_its_time(work):
    build(work, bmon=False)
    run = work.run(*WALL, "./prog", "hide", "sleep", 0.3, "spin", 0.1, unprivileged=True)
    (message,) = run.stderr.splitlines()
    assert "waiting time" in message and "dumpable" in message
    view = work.view("--lines", "--metric=cpu", "prog")
    assert seconds(work, view, "first spin") == near(0.1)
    unplaced = weight(work.view("--flat", "prog"), "self", function="[no stack]")
    assert unplaced / 1e9 == pytest.approx(0.3, abs=LATENESS)


def test_a_sum_with_a_run_of_cpu_time_claims_nothing_about_waiting(work):
    build(work, bmon=False)
    work.run(*WALL, "./prog", "spin", 0.05, "sleep", 0.1)
    (work / "bmon.out").rename(work / "waited")
    work.run("bprof", "--record", "--no-report", "./prog", "spin", 0.05)
    work.bprof("--export=bmon", "--metric=cpu", "-o", "sum", "prog", "waited", "bmon.out")
    assert [metric["name"] for metric in work.view("--info", "prog", "sum")["metrics"]] == ["cpu"]
    assert "waiting" not in work.bprof("--lines", "prog", "sum").stdout


def test_a_run_in_progress_shows_its_cpu_time(work):
    build(work, bmon=False)
    with held(work, *WALL, "./prog", "fork", "spin", 0.1, "end", "wait", "sleep", 0.1, "hold"):
        view = work.view("--lines", "prog")
    assert view["metric"] == "cpu" and seconds(work, view, "first spin") == near(0.1)
    assert seconds(work, work.view("--lines", "prog"), "the wait") > 0.05


def test_a_thread_is_followed_after_the_main_one_has_ended(work, wall):
    build(work, bmon=False)
    work.run(*wall, "./prog", "sleep", 0.1, "thread", "sleep", 0.4)
    view = work.view("--lines", "prog")
    assert seconds(work, view, "the sleep") == pytest.approx(0.5, abs=LATENESS)
    assert view["total"] / 1e9 < 0.8


def test_a_thread_that_is_named_in_its_sleep_has_that_name(work, wall):
    build(work, "renamed.c", bmon=False)
    work.run(*wall, "./prog")
    assert sorted(thread["name"] for thread in work.view("--info")["threads"]) == [
        "prog", "sleeper"]


def waits_and_runs(work, *recorder):
    """From outside, an ordinary user may have no samples of the kernel's part."""
    build(work, "crowded_calls.c", bmon=False)
    work.run(*recorder, "./prog", unprivileged=True)
    return work.view("--lines", "-n0"), work.view("--lines", "-n0", "--metric=cpu")


def test_waiting_for_a_cpu_behind_a_system_call_stays_runnable(work, wall):
    waited, ran = waits_and_runs(work, *wall)
    running = sum(row["own"] - row["runnable"] - row["blocked"] for row in waited["rows"]
                  if row["own"])
    assert running == pytest.approx(weight(ran, "own"), abs=1e6)


def test_threads_that_share_one_cpu_are_not_said_to_have_had_less(work):
    """Unsampled time in the kernel is most of it here."""
    machine.require("perf")
    _, ran = waits_and_runs(work, *WALL, "--outside")
    had = re.search(r"wanted one and ([0-9.]+) had one", work.bprof("--lines").stdout)
    length = work.view("--info")["duration"]
    assert float(had[1]) == pytest.approx((ran["total"] + ran["unsampled"]) / length, abs=0.051)


def test_a_sampled_line_does_not_wait_for_the_work_that_has_no_samples(work):
    machine.require("perf")
    waited, ran = waits_and_runs(work, *WALL, "--outside")
    own = row_of(work, waited, "own work */", "crowded_calls.c")
    fair = waited["runnable"] / (ran["total"] + ran["unsampled"])
    assert fair / 2 < own["runnable"] / (own["own"] - own["runnable"]) < 2 * fair
