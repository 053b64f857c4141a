"""Time is neither lost nor moved. The truth is the CPU clock of the thread that did the work."""

import struct

import pytest

import machine
from runtime_support import MS, PROGRAMS, Guest, compile_program, stacks_between_init_and_fini
from harness import assert_share, share, weight


@pytest.fixture(params=[("linked", 100), ("preloaded", 1000), ("preloaded", 1000, False)],
                ids=["linked", "preloaded", "no-perf"])
def guest(request, work, shared_work):
    """Each way at its default rate, and as an ordinary user of Debian or Ubuntu meets it."""
    return Guest(work, shared_work, *request.param)


@pytest.fixture
def linked(work, shared_work):
    return lambda hz: Guest(work, shared_work, "linked", hz)


@pytest.mark.alone  # with more rivals, ticks miss a thread for longer than the slack
@pytest.mark.parametrize("kind", ["pthreads", "c11", "std", "openmp"])
def test_each_thread_gets_its_own_time_and_name(guest, kind):
    guest.build("shares.cpp", "-fopenmp")
    output = guest.run(100, kind, env={"OMP_WAIT_POLICY": "passive"}).stdout
    clocks = {name: (float(before) * MS, float(after) * MS)
              for name, before, after in map(str.split, output.splitlines())}
    seen = {thread["name"]: thread["weight"] for thread in guest.info()["threads"]}
    assert len(clocks) == 3
    for name, (before, after) in clocks.items():
        truth = min(max(seen[name], after - before), after)  # libbmon starts somewhere before
        assert seen[name] == pytest.approx(truth, rel=0.05, abs=guest.slack())
    for frames in (row["frames"] for row in guest.work.view("--stacks", "prog")["rows"]):
        if {"run_pthread", "run_c11_thread"} & set(frames):
            assert frames[0].startswith("run_") or "thread_begin" in frames


def test_a_thread_that_names_itself_late_and_outlives_main_has_its_name(linked):
    guest = linked(100)
    guest.build(guest.work.write("late.c", f"""
        #include "{PROGRAMS / 'common.h'}"
        static pthread_barrier_t done;
        static void *run(void *unused) {{
          spin(40);
          pthread_setname_np(pthread_self(), "late");
          spin(200);
          pthread_barrier_wait(&done);
          pause();
          return unused;
        }}
        int main(void) {{
          pthread_t thread;
          pthread_barrier_init(&done, 0, 2);
          pthread_create(&thread, 0, run, 0);
          pthread_barrier_wait(&done);
        }}"""))
    guest.run()
    assert "late" in [thread["name"] for thread in guest.info()["threads"]]


def test_short_threads_add_up_and_leave_nothing_behind(guest):
    guest.build("short_threads.c")
    truth = float(guest.run(5000).stdout) * MS
    assert weight(guest.flat(), "inclusive", function="work") == pytest.approx(truth, rel=0.1)


def test_blocked_signals_never_blame_an_innocent_line(guest):
    guest.build("masks.c")
    guest.run(200)
    flat = guest.flat()
    for function in ("born_blocked", "blocks_later"):
        assert weight(flat, "inclusive", function=function) == pytest.approx(
            200 * MS, rel=0.05, abs=guest.slack())
    assert weight(flat, "inclusive", function="innocent") <= guest.slack()
    assert flat["unsampled"] > 200 * MS - guest.slack(3)


def test_a_handler_that_blocks_all_signals_keeps_its_time(guest):
    guest.build("handlers.c")
    truth = float(guest.run(200).stdout) * MS
    assert weight(guest.flat(), "inclusive", function="busy_handler") == pytest.approx(
        truth, rel=0.05, abs=guest.slack(2))


@pytest.mark.parametrize("mode, hz", [("linked", 100), ("preloaded", 1000), ("linked", 10000)])
def test_kernel_time_lands_on_the_calling_line(work, shared_work, mode, hz):
    guest = Guest(work, shared_work, mode, hz)
    guest.build("kernel_time.c")
    truth = float(guest.run(2000).stdout)
    source = (PROGRAMS / "kernel_time.c").read_text().splitlines()
    (line,) = [n for n, text in enumerate(source, 1) if "the calling line" in text]
    lines = work.view("--lines", "-d", PROGRAMS, "prog")
    seen = share(lines, "own", file="kernel_time.c", line=line)
    if hz == 100:
        assert_share(seen, truth, lines["samples"])
    else:
        assert seen == pytest.approx(truth, abs=0.05)
    assert lines["total"] == pytest.approx(guest.info()["cpu_time"], rel=0.03)


def test_time_between_ticks_is_not_blamed_on_a_later_line(guest):
    guest.build("between_ticks.c")
    guest.run(400)
    flat = guest.flat()
    assert weight(flat, "inclusive", function="innocent") == pytest.approx(
        100 * MS, abs=guest.slack() + 80 * MS)
    assert weight(flat, "inclusive", function="main") + flat["unsampled"] > 500 * MS - guest.slack()


def test_time_in_libc_with_signals_blocked_is_the_callers(guest):
    guest.build("coroutines.c")
    guest.run(400)
    assert guest.flat()["total"] == pytest.approx(400 * MS, rel=0.1, abs=guest.slack())


@pytest.mark.parametrize("hz", [1000, 2000])
def test_sampling_does_not_lock_on_to_a_loop(linked, hz):
    machine.require("perf")
    guest = linked(hz)
    guest.build("periodic.c")
    guest.run(600)
    flat = guest.flat()
    for quarter in range(4):
        assert_share(share(flat, "inclusive", function=f"quarter_{quarter}"), .25, flat["samples"])


def test_the_highest_rate_is_reached(linked):
    machine.require("perf")
    guest = linked(10000)
    guest.build("spin.c")
    guest.run(300, status=3)
    info = guest.info()
    assert info["samples"] == pytest.approx(3000, rel=0.1)


def test_totals_hold_without_perf_events(linked):
    guest = linked(10000)
    guest.build("spin.c")
    guest.build("no_perf.c", output="no_perf", plain=True)
    assert guest.run(400, wrapper=["./no_perf"], status=3).stderr == ""
    info = guest.info()
    assert info["perf_refused"] and info["achieved_hz"] <= 1100
    assert info["total"] == pytest.approx(400 * MS, rel=0.03, abs=guest.slack())


def move_program_headers(path):
    """To the end of the file, as BOLT and patchelf do."""
    data = bytearray(path.read_bytes())
    offset, size, count = struct.unpack_from("<32xQ14xHH", data)
    struct.pack_into("<Q", data, 32, len(data))
    path.write_bytes(data + data[offset:offset + size * count])


def test_plugins_at_one_address_keep_their_own_lines(guest):
    for name, padding in (("a", 200), ("b", 900)):
        compile_program(guest.work, "plugin.c", f"{name}.so", "-shared", "-fPIC",
                        f"-DNAME=plugin_{name}", f"-DPADDING={padding}")
    move_program_headers(guest.work / "b.so")
    guest.build("plugin_host.c")
    assert guest.run(100).stdout == "same address\n"
    flat = guest.flat()
    for name, ms in (("plugin_a", 100), ("plugin_b", 200)):
        assert weight(flat, "inclusive", function=name) == pytest.approx(
            ms * MS, rel=0.05, abs=guest.slack())
    assert weight(flat, "inclusive", function="run") >= 300 * MS - guest.slack(2)


@pytest.mark.parametrize("depth, limit, whole", [(300, "", True), (5000, "", False),
                                                 (5000, "6000", True), (20, "8", False)])
def test_deep_recursion_is_whole_up_to_the_limit(guest, depth, limit, whole):
    guest.build("recursion.c")
    guest.run(100, depth, env={"BPROF_DEPTH": limit})
    rows = [row for row in guest.work.view("--stacks", "prog")["rows"] if "bottom" in row["frames"]]
    assert sum(row["weight"] for row in rows) > 100 * MS - guest.slack(2)
    for row in rows:
        assert row["truncated"] != whole and ("main" in row["frames"]) == whole
        if whole:
            assert row["frames"].count("descend") == depth + 1


@pytest.mark.parametrize("cc, flags", [("gcc", ["-O0"]), ("gcc", ["-O2", "-static"]),
                                       ("clang", ["-O2", "-fuse-ld=lld"]),
                                       ("gcc", ["-O2", "-fuse-ld=mold"])])
def test_unusual_frames_lead_to_main(linked, cc, flags):
    guest = linked(1000)
    guest.build("odd_frames.c", *flags, cc=cc)
    guest.run(200)
    flat = guest.flat()
    for function in ("realigned", "huge", "through_the_plt", "interrupted"):
        assert weight(flat, "inclusive", function=function) > 50 * MS - guest.slack(2), function
    # By count, as one tick in the start or the exit weighs 2% of this run.
    stacks = stacks_between_init_and_fini(guest.work)
    assert sum(row["samples"] for row in stacks if "main" not in row["frames"]) <= 3


def test_a_full_store_still_counts_time(linked):
    guest = linked(1000)
    guest.build("many_stacks.c")
    result = guest.run(800, wrapper=["prlimit", f"--fsize={512 << 10}"], status=3)
    info = guest.info()
    assert "cannot grow" in result.stderr and (guest.work / "bmon.out").stat().st_size <= 512 << 10
    assert info["overflow"] > 0
    assert info["total"] == pytest.approx(800 * MS, rel=0.05, abs=guest.slack(2))


@pytest.mark.parametrize("start", [".", "locked"], ids=["file", "memory"])
def test_the_store_grows_under_concurrent_threads(linked, start):
    guest = linked(10000)
    guest.build("many_stacks.c")
    (guest.work / "locked").mkdir(mode=0o555)
    result = guest.work.run(guest.work / "prog", 400, guest.work.path, cwd=start, status=3,
                            env={"BPROF_HZ": "10000"}, unprivileged=True)
    info = guest.info()
    assert result.stderr == ""
    assert (guest.work / "bmon.out").stat().st_size > 300000 and info["overflow"] == 0
    # By count, as one tick in a thread's start weighs as much as forty of these samples.
    stacks = guest.work.view("--stacks", "-n0", "prog")["rows"]
    assert sum(row["samples"] for row in stacks if "work" in row["frames"]) > 0.98 * info["samples"]


@pytest.mark.parametrize("start_paused", [False, True])
def test_pauses_select_what_is_sampled(guest, start_paused):
    """Under the launcher this program holds libbmon twice. A stretch can be off at both ends."""
    guest.build("pausing.c", *guest.work.link_bmon, plain=True)
    guest.run(300, env={"BPROF_PAUSED": str(int(start_paused))})
    flat, info = guest.flat(), guest.info()
    for function in ("resumed", "resumed_again") + (() if start_paused else ("at_start",)):
        assert weight(flat, "inclusive", function=function) == pytest.approx(
            300 * MS, abs=2 * guest.slack())
    for function in ("paused_thread",) + (("at_start",) if start_paused else ()):
        assert weight(flat, "inclusive", function=function) == 0
    assert info["paused"] == pytest.approx((600 if start_paused else 300) * MS, rel=0.05)
    assert info["unsampled"] < guest.slack(3) and len(info["processes"]) == 1


@pytest.mark.parametrize("name, value", [("BPROF_HZ", "0"), ("BPROF_HZ", "10001"),
                                         ("BPROF_HZ", "1e3"), ("BPROF_DEPTH", "-1"),
                                         ("BPROF_PAUSED", "yes\n")])
def test_a_bad_setting_gets_one_warning_and_the_default(linked, name, value):
    guest = linked(100)
    guest.build("family.c")
    (line,) = guest.run(40, "work", "idle-spawn", env={name: value}).stderr.splitlines()
    assert line.startswith(f"libbmon: {name}={value.strip()}")
    info = guest.info()
    assert info["asked_hz"] == 100 and info["samples"] > info["truncated"]


def test_a_run_of_many_processes_warns_once(work, shared_work):
    guest = Guest(work, shared_work, "preloaded", 1000)
    guest.build("family.c")
    result = guest.run(20, "work", "idle-spawn", "idle-spawn", env={"BPROF_DEPTH": "deep"})
    assert result.stderr.count("BPROF_DEPTH") == 1
