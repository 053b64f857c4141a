"""Brief jobs are split fairly, and time that libbmon cannot sample has its true cause."""

import pytest

import machine
from harness import assert_share, weight
from runtime_support import MS, Guest, compile_program


@pytest.fixture(params=[("linked", 100), ("preloaded", 1000), ("preloaded", 1000, False)],
                ids=["linked", "preloaded", "no-perf"])
def guest(request, work, shared_work):
    return Guest(work, shared_work, *request.param)


@pytest.mark.parametrize("kind, microseconds", [("threads", 100), ("threads", 600),
                                                ("threads", 4000), ("processes", 600)])
def test_equal_halves_of_brief_jobs_get_equal_time(guest, kind, microseconds):
    guest.build("halves.c")
    truth = float(guest.run(microseconds, 800000 // microseconds, kind).stdout) * MS
    rows = [row for row in guest.work.view("--stacks", "prog")["rows"]
            if row["frames"][0].endswith("_half")]
    first = sum(row["weight"] for row in rows if row["frames"][0] == "first_half")
    both = sum(row["weight"] for row in rows)
    assert_share(first / both, 0.5, sum(row["samples"] for row in rows))
    assert both == pytest.approx(truth, rel=0.4)


@pytest.mark.parametrize("case, cause, remedy", [
    ("deep_bound", "unseen-threads", "--outside"), ("no_timers", "timer-refused", "allow"),
    ("blocked_behind_libc", "signal-blocked", "--outside"),
    ("taken_behind_libc", "signal-taken", "--outside")])
def test_hidden_time_has_its_cause_on_the_first_line(guest, case, cause, remedy):
    compile_program(guest.work, "hidden_time.c", "plugin.so", "-shared", "-fPIC", "-DLIBRARY")
    guest.build("hidden_time.c")
    guest.run(300, case)
    info = guest.info()
    assert sum(loss["weight"] for loss in info["losses"]) == info["unsampled"]
    heaviest = info["losses"][0]
    assert heaviest["cause"] == cause and remedy in heaviest["remedy"]
    assert heaviest["weight"] == pytest.approx(300 * MS, rel=0.1)
    first_line = guest.work.bprof("--lines", "prog").stdout.splitlines()[0]
    assert "unsampled" in first_line and heaviest["remedy"] in first_line
    if guest.refuser and remedy == "--outside":
        assert "first allow perf_event_open" in first_line


def test_a_librarys_constructor_is_sampled(guest):
    compile_program(guest.work, "hidden_time.c", "plugin.so", "-shared", "-fPIC", "-DLIBRARY")
    guest.build("spin.c", "-Wl,--no-as-needed", guest.work / "plugin.so")
    guest.run(0, env={"CONSTRUCT": "1"}, status=3)
    assert weight(guest.flat(), "inclusive", function="construct") == pytest.approx(
        150 * MS, abs=guest.slack(2))


def test_libbmons_own_start_is_a_loss_and_not_a_stack(work):
    """It takes a third of an empty program's sampled life. A few instructions stay exposed."""
    work.write("empty.c", "int main(void) {}")
    work.run("gcc", "-o", "prog", "empty.c")
    work.bprof("--record", "--no-report", "--hz=10000", "--repeat=500", "./prog")
    own = {"runtime_start", "start_once", "find_next_exit"}
    assert sum(row["samples"] for row in work.view("--stacks", "-n0")["rows"]
               if own & set(row["frames"])) < 12


def test_a_loop_in_step_with_the_tick_is_split_rightly_or_called_unreliable(guest):
    guest.build("paced.c")
    guest.run(600)
    warning = guest.work.bprof("--flat", "prog").stderr
    if guest.hz == 1000 and not guest.refuser and machine.has("perf"):
        flat = guest.flat()
        early, late = (weight(flat, "inclusive", function=name) for name in ("early", "late"))
        assert_share(early / (early + late), 0.5, flat["samples"])
        assert "warning" not in warning
    else:
        assert "the split between lines is unreliable" in warning


def test_a_slow_end_of_a_thread_is_not_taken_for_an_unseen_one(guest):
    source = guest.work.write("late.c", """
        #include <pthread.h>
        static pthread_key_t key;
        static void end(void *value) { for (volatile int i = 0; i < 100000000; i++) {} }
        static void *run(void *value) { pthread_setspecific(key, &key); return 0; }
        int main(void) {
          pthread_t thread;
          pthread_key_create(&key, end);
          pthread_create(&thread, 0, run, 0);
          pthread_join(thread, 0);
        }""")
    guest.build(source)
    guest.run()
    assert guest.info()["losses"][0]["cause"] == "ending-threads"


def test_a_command_that_goes_on_without_libbmon_has_its_whole_length(work):
    work.bprof("--record", "--no-report", "env", "-i", "/bin/sleep", 0.3)
    assert work.view("--info", "-i", "bmon.out")["duration"] >= 300 * MS
