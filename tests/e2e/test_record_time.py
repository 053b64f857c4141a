"""No process loses its time, whether it is linked with libbmon or run under --record."""

import signal
import time

import pytest

from record_support import both_ways, build, near, profiles, seconds

MPIRUN = ("mpirun", "-n", "4", "--oversubscribe", "--allow-run-as-root", "--bind-to", "none",
          "--mca", "btl", "self,vader", "--mca", "pml", "ob1", "--mca", "mpi_yield_when_idle", "1")


@both_ways
@pytest.mark.parametrize("hz, refused", [(1, False), (100, False), (1000, False), (10000, False),
                                         (10000, True)])
def test_the_total_is_the_cpu_time_at_every_rate(work, bmon, launcher, hz, refused):
    build(work, bmon=bmon)
    work.build("runtime/no_perf.c", "runtime/common.h", output="no_perf", bmon=False)
    command = [*(["./no_perf"] if refused else []), *launcher]
    command += [f"--hz={hz}"] if launcher else []
    start = time.monotonic()
    run = work.run(*command, "./prog", "clock", "spin", 2, "clock", unprivileged=True,
                   env={} if launcher else {"BPROF_HZ": str(hz)})
    elapsed = time.monotonic() - start
    at_main, at_end = map(float, run.stdout.split())
    truth = at_end - (0 if launcher else at_main)  # a linked program's loading is not counted
    view = work.view("--lines", "prog")
    assert view["total"] / 1e9 == pytest.approx(truth, abs=max(0.03 * truth, 1 / hz + 0.01))
    assert (view["total"] + view["unsampled"]) / 1e9 >= truth - 0.01
    # Ticks go by the wall clock, and a thread that shares its CPU may meet more than its share.
    achieved = view["samples"] / elapsed
    assert achieved <= (1100 if refused else 1.1 * hz + 1)
    assert "achieved" in work.bprof("--info", "prog").stdout.lower()


@both_ways
@pytest.mark.parametrize("child", [["child", "0.4"], ["exec", "./prog", "child", "0.4"]],
                         ids=["fork", "exec"])
@pytest.mark.parametrize("ending", [["wait"], []], ids=["child-first", "parent-first"])
def test_parent_and_child_each_count_once(work, bmon, launcher, child, ending):
    build(work, bmon=bmon)
    work.run(*launcher, "./prog", "spin", 0.2, "fork", *child, "end", *ending)
    view = work.view("--lines", "prog")
    assert seconds(work, view, "first spin") == near(0.2)
    assert seconds(work, view, "second spin") == near(0.4)
    # A child that is sampled on its way to exec leaves a file for that moment too.
    pids = [process["pid"] for process in work.view("--info", "prog")["processes"]]
    assert len(set(pids)) == 2 and len(profiles(work.path)) == (1 if launcher else len(pids))


@both_ways
@pytest.mark.parametrize("way, number", [
    (signal.SIGINT.value, signal.SIGINT), (signal.SIGTERM.value, signal.SIGTERM),
    (signal.SIGKILL.value, signal.SIGKILL), (signal.SIGSEGV.value, signal.SIGSEGV),
    ("abort", signal.SIGABRT), ("_exit", None)])
def test_the_profile_survives_every_death(work, bmon, launcher, way, number):
    build(work, bmon=bmon)
    status = 3 if number is None else 128 + number if launcher else -number
    work.run(*launcher, "./prog", "spin", 0.6, "die", way, status=status, unprivileged=True,
             preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert work.view("--lines", "prog")["total"] / 1e9 >= 0.95 * 0.6


@both_ways
def test_copies_that_run_at_once_all_keep_their_profiles(work, bmon, launcher):
    build(work, bmon=bmon)
    script = 'mkfifo gate; for i in 1 2 3 4 5 6 7 8; do "$@" < gate & done; exec 3> gate; ' \
             'cat > /dev/null; exec 3>&-; wait'
    with work.start("sh", "-c", script, "sh", *launcher, "./prog", "spin", 0.1, "hold",
                    stdin=-1, stdout=-1, unprivileged=True) as shell:
        for _ in range(8):
            assert shell.stdout.readline().startswith("ready")
    assert len(profiles(work.path)) == 8 and "bmon.out" in profiles(work.path)
    assert seconds(work, work.view("--lines", "prog", "."), "first spin") == near(0.8, spins=4)
    assert "summed 8 runs" in work.bprof("--lines", "prog", ".").stderr
    hint = work.bprof("--lines", "prog").stderr
    assert "7 other runs overlapped" in hint and "bprof prog ." in hint


@pytest.mark.parametrize("bmon, command, files", [
    (True, MPIRUN, 4),
    (False, (*MPIRUN, "bprof", "--record", "--no-report", "--hz=100"), 4),
    (False, ("bprof", "--record", "--no-report", "--hz=100", *MPIRUN), 1),
], ids=["linked", "each-recorded", "all-recorded"])
def test_mpi_ranks_add_up(work, bmon, command, files):
    build(work, "ranks.c", cc="mpicc", bmon=bmon)
    (work / "ranks").mkdir()
    work.run(*command, "./prog", env={"BPROFDIR": "ranks"})
    assert len(profiles(work / "ranks")) == files
    view = work.view("--lines", "prog", "ranks")
    assert seconds(work, view, "the work", "ranks.c") == near(1.0, spins=4)
    work.bprof("--export=bmon", "-o", "merged", "prog", "ranks")
    assert work.view("--lines", "prog", "merged") == view


@both_ways
@pytest.mark.parametrize("steps, remedy", [(["spin", "0.005"], "--hz"),
                                           (["sleep", "0.3"], "--wall")])
def test_a_run_without_samples_is_explained(work, bmon, launcher, steps, remedy):
    build(work, bmon=bmon)
    work.run(*launcher, "./prog", *steps)
    assert remedy in work.bprof("prog", status=None).stderr
