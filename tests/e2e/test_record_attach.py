"""bprof --attach: how a recording of a running process begins and ends, and when it is refused."""

import contextlib
import os
import pty
import signal
import subprocess

import pytest

import machine
from record_support import build, held, near, profiles, seconds, without_perf

LATENESS = 0.1


@pytest.fixture(autouse=True)
def program(work):
    build(work, bmon=False)


@contextlib.contextmanager
def attached(work, pid, *options, **more):
    """Yields bprof once it records. The block must make it end."""
    with work.start("bprof", f"--attach={pid}", *options, stderr=subprocess.PIPE, **more) as bprof:
        try:
            assert "recording prog" in bprof.stderr.readline()
            yield bprof
            bprof.messages = bprof.stderr.read()
        except BaseException:
            bprof.kill()
            raise
    assert bprof.returncode == 0, bprof.messages


def let_go(process):
    """Ends the `hold` of steps.c."""
    process.stdin.close()
    process.stdin = None


def test_it_records_from_now_to_the_exit_and_reports(work):
    machine.require("perf")
    steps = ("child", 0.2, "hold", "spin", 0.2, "fork", "spin", 0.1, "end", "wait", "die", "_exit")
    with held(work, "./prog", *steps, unprivileged=True) as prog:
        with attached(work, prog.pid, unprivileged=True) as bprof:
            let_go(prog)
    assert prog.returncode == 3 and "first spin" in bprof.messages
    assert profiles(work.path) == ["bmon.out"] and (work / "steps.c.bprof").exists()
    view = work.view("--lines", "prog")
    assert seconds(work, view, "first spin") + view["unsampled"] / 1e9 == near(0.3, spins=2)
    assert seconds(work, view, "second spin") == 0


def test_it_ends_at_the_duration_with_the_waiting_of_that_time_alone(work):
    machine.require("perf")
    with held(work, "./prog", "sleep", 0.3, "hold") as prog:
        work.bprof("-p", prog.pid, "--duration=400ms", "--wall", "--no-report")
        assert prog.poll() is None
    assert prog.returncode == 0
    info = work.view("--info", "prog")
    (thread,) = info["threads"]
    assert info["duration"] / 1e9 >= 0.4
    assert thread["blocked"] / 1e9 == pytest.approx(info["duration"] / 1e9, abs=2 * LATENESS)


def test_waits_of_later_threads_and_children_are_on_their_lines(work):
    machine.require("perf", "ptrace of others")
    steps = ("hold", "fork", "sleep", 0.3, "end", "wait", "thread", "sleep", 0.3)
    with held(work, "./prog", *steps) as prog, attached(work, prog.pid, "--wall", "--no-report"):
        let_go(prog)
    view = work.view("--lines", "prog")
    assert seconds(work, view, "the sleep") == pytest.approx(0.6, abs=2 * LATENESS)
    assert seconds(work, view, "the wait") == pytest.approx(0.3, abs=LATENESS)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_recording_and_not_the_process(work, number):
    machine.require("perf")
    with held(work, "./prog", "hold") as prog:
        with attached(work, prog.pid, "--no-report",
                      preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as bprof:
            bprof.send_signal(number)
        assert prog.poll() is None
    assert prog.returncode == 0 and profiles(work.path) == ["bmon.out"]


def test_killing_bprof_leaves_the_process_running_and_no_file(work):
    machine.require("perf")
    with held(work, "./prog", "hold", "spin", 0.05, "sleep", 0.01) as prog:
        with work.start("bprof", "-p", prog.pid, "--wall", stderr=subprocess.PIPE) as bprof:
            assert "recording" in bprof.stderr.readline()
            bprof.kill()
    assert prog.returncode == 0 and profiles(work.path) == []


def test_progress_shows_on_a_terminal_and_is_cleared(work):
    machine.require("perf")
    screen, terminal = pty.openpty()
    text = b""
    with held(work, "./prog", "hold") as prog:
        with work.start("bprof", "-p", prog.pid, "--no-report", stderr=terminal,
                        env={"TERM": "xterm"}) as bprof:
            os.close(terminal)
            while b" s..." not in text:
                text += os.read(screen, 4096)
            bprof.terminate()
        with contextlib.suppress(OSError):
            while part := os.read(screen, 4096):
                text += part
    os.close(screen)
    assert bprof.returncode == 0 and text.endswith(b"\r\033[Kbprof: wrote bmon.out\r\n")


def test_children_that_it_has_already_are_named(work):
    machine.require("perf")
    with held(work, "./prog", "fork", "hold", "end", "wait") as prog:
        run = work.bprof("-p", prog.pid, "--duration=0.01", "--no-report")
    assert f"not recorded; attach to each by its id: {prog.program_pid}\n" in run.stderr


def assert_refused(work, run, *words):
    (message,) = run.stderr.splitlines()
    assert run.returncode == 1 and profiles(work.path) == []
    assert all(word in message for word in words), message


def test_a_process_that_is_not_there_is_refused(work):
    beyond_all_ids = 2**22 + 1
    assert_refused(work, work.bprof("-p", beyond_all_ids, status=None), "no such process", "pgrep")
    with work.start("./prog") as prog:
        os.waitid(os.P_PID, prog.pid, os.WEXITED | os.WNOWAIT)
        assert_refused(work, work.bprof("-p", prog.pid, status=None), "has ended")


def test_another_users_process_is_refused(work):
    machine.require("root")
    with held(work, "./prog", "hold") as prog:
        run = work.bprof("-p", prog.pid, status=None, unprivileged=True)
    assert_refused(work, run, "another user", "as root")


def test_a_process_that_hides_is_refused(work):
    with held(work, "./prog", "hide", "hold", unprivileged=True) as prog:
        run = work.bprof("-p", prog.pid, status=None, unprivileged=True)
    assert_refused(work, run, "not dumpable", "as root")


def test_a_sandbox_is_named_as_the_cause(work):
    with held(work, "./prog", "hold") as prog:
        run = work.run(without_perf(work), "bprof", "-p", prog.pid, status=None)
    assert_refused(work, run, "perf_event_open")
