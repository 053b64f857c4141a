"""bprof --record: the command runs as it would alone, and one profile and a report follow."""

import contextlib
import os
import pty
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import BUILD
from record_support import build, held, near, profiles, seconds

RECORD = ("bprof", "--record")
QUIETLY = (*RECORD, "--no-report", "-q", "--hz=100")


def test_one_command_leads_from_program_to_hot_line(work):
    build(work, bmon=False)
    run = work.run(*RECORD, "sh", "-c", "cat; ./prog spin 0.2; exit 7", input="text\n", status=7,
                   unprivileged=True)
    assert run.stdout == "text\n"
    assert "first spin" in run.stderr and "warning" not in run.stderr
    assert float(work.column("steps.c.bprof")[work.line_of("steps.c", "first spin")]) > 17
    assert profiles(work.path) == ["bmon.out"]


def test_programs_under_make_and_scripts_are_one_run(work):
    build(work, bmon=False)
    build(work, output="linked", flags=("-O2", "-g"))
    work.write("job", "#!/bin/sh\ncd / && exec \"$OLDPWD/linked\" child 0.2\n").chmod(0o755)
    work.write("Makefile", "all: a b\na:\n\t./prog spin 0.1\nb:\n\t./job\n")
    work.run(*QUIETLY, "make", "-j2")
    assert profiles(work.path) == ["bmon.out"]
    for operands in [], ["prog"], ["linked"]:
        view = work.view("--lines", *operands)
        assert seconds(work, view, "first spin") == near(0.1)
        assert seconds(work, view, "second spin") == near(0.2)


def test_it_works_from_the_build_tree_and_from_a_moved_prefix(work):
    build(work, bmon=False)
    shutil.copytree(work.prefix, work / "odd: prefix")
    (work / "tmp").mkdir()
    for bprof in BUILD / "bprof" / "bprof", work / "odd: prefix" / "bin" / "bprof":
        run = work.run(bprof, "--record", "sh", "-c", "./prog spin 0.1; realpath $LD_PRELOAD",
                       env={"TMPDIR": str(work / "tmp")})
        assert run.stdout.startswith(str(bprof.parents[1])) and "first spin" in run.stderr
    assert not list((work / "tmp").iterdir())


@pytest.mark.parametrize("name, mode", [("odd: prefix", 0o755), ("private", 0o700)])
def test_the_profile_names_the_installed_runtime_and_not_a_passing_copy(work, name, mode):
    work.write("masks.c", """
        #include <signal.h>
        int main(void) {
          sigset_t mask;
          for (int i = 0; i < 1000000; i++)
            sigprocmask(SIG_BLOCK, 0, &mask);
        }""")
    work.run("gcc", "-g", "-o", "prog", "masks.c")
    shutil.copytree(work.prefix, work / name)
    (work / name).chmod(mode)
    work.run(work / name / "bin" / "bprof", "--record", "--no-report", "./prog")
    paths = [module["path"] for module in work.view("--info")["modules"]]
    assert str(work / name / "lib" / "bprof" / "libbmon-preload.so") in paths


def test_the_users_preload_stays(work):
    run = work.run(*QUIETLY, "sh", "-c", "echo $LD_PRELOAD",
                   env={"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"})
    assert run.stdout.startswith("libm.so.6:")


@pytest.mark.parametrize("options", [[], ["--wall"]])
def test_the_command_inherits_what_bprof_was_given(work, options):
    def unusual_start():
        for number in signal.SIGINT, signal.SIGCHLD, signal.SIGPIPE, signal.SIGXFSZ:
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGWINCH])
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 300))
        os.dup2(1, 9)
        os.close(0)

    work.build("record/inheritance.c", bmon=False)
    for start in None, unusual_start:
        alone, recorded = (work.run(*launcher, "./prog", preexec_fn=start, close_fds=False).stdout
                           for launcher in [(), (*QUIETLY, *options)])
        assert recorded == alone
    assert "open 9" in alone and "ignored 17" in alone


@pytest.mark.parametrize("own_group", [[], ["own-group"]])
def test_each_signal_reaches_the_command_once(work, own_group):
    build(work, "count_signals.c", bmon=False)
    with work.start(*RECORD, "./prog", *own_group, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                    start_new_session=True) as bprof:
        assert bprof.stdout.readline() == "ready\n"
        for send, number in (os.kill, signal.SIGTERM), (os.killpg, signal.SIGINT):
            send(bprof.pid, number)
            assert bprof.stdout.readline() == f"{number:d}\n"
        bprof.send_signal(signal.SIGUSR1)
        assert bprof.stdout.read() == ""
        assert "SPIN(0.05)" in bprof.stderr.read()
    assert bprof.returncode == 0


def test_ctrl_c_at_a_terminal_ends_the_command_and_brings_the_report(work):
    def take_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.open(os.ttyname(terminal), os.O_RDWR)

    build(work, bmon=False)
    keyboard, terminal = pty.openpty()
    with held(work, *RECORD, "./prog", "spin", 0.1, "hold", "sleep", 60, start_new_session=True,
              preexec_fn=take_terminal) as bprof:
        os.write(keyboard, b"\x03")
    os.close(keyboard)
    os.close(terminal)
    assert bprof.returncode == 128 + signal.SIGINT and "first spin" in bprof.messages


def in_own_job():
    signal.signal(signal.SIGTSTP, signal.SIG_DFL)
    os.setpgid(0, 0)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_bprof_stops_and_goes_on_with_the_command(work, send):
    build(work, bmon=False)
    with held(work, *QUIETLY, "./prog", "hold", preexec_fn=in_own_job) as bprof:
        send(bprof.pid, signal.SIGTSTP)
        assert os.WIFSTOPPED(os.waitpid(bprof.pid, os.WUNTRACED)[1])
        state = Path(f"/proc/{bprof.program_pid}/stat").read_text().split()[2]
        send(bprof.pid, signal.SIGCONT)
    assert state == "T" and bprof.returncode == 0


def screen_of(work, script):
    """Runs a shell with job control on a terminal of its own."""
    def take_terminal():
        signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        os.open(os.ttyname(terminal), os.O_RDWR)

    screen, terminal = pty.openpty()
    with work.start("timeout", "--foreground", "-sKILL", 60, "bash", "-mc", script, stdin=terminal,
                    stdout=terminal, stderr=terminal, start_new_session=True,
                    preexec_fn=take_terminal, env={"TERM": "xterm"}):
        os.close(terminal)
        text = b""
        with contextlib.suppress(OSError):
            while part := os.read(screen, 4096):
                text += part
    os.close(screen)
    return text.decode()


@pytest.mark.parametrize("command, stops", [
    ("sh -c 'kill -TSTP $$; exit 5'", True),
    ("bash -mc 'suspend -f; read -t 0.01; [ $? -gt 128 ] && exit 5'", True),
    ("sh -c 'trap : TSTP; kill -TSTP 0; sleep 0.1; exit 5'", False),
], ids=["stops-itself", "own-group", "declines"])
def test_the_shell_sees_a_stop_just_when_the_command_stops(work, command, stops):
    text = screen_of(work, f"{' '.join(QUIETLY)} {command}; s=$?; "
                           "[ $s = 5 ] || { fg; s=$?; }; echo status $s")
    assert ("Stopped" in text) == stops and "status 5" in text


def test_nothing_is_drawn_over_the_commands_screen(work):
    build(work, bmon=False)
    text = screen_of(work, "bprof --record --wall --no-report sh -c "
                           "'./prog sleep 1.1 spin 0.1; echo end'")
    assert text.startswith("end")


def test_a_run_can_be_read_while_it_lasts_and_after_bprof_is_killed(work):
    build(work, bmon=False)
    work.run(*QUIETLY, "./prog", "child", 0.05)
    with held(work, *QUIETLY, "./prog", "fork", "spin", 0.1, "end", "wait", "spin", 0.1, "hold",
              "spin", 0.1) as bprof:
        assert "still runs" in work.bprof("--lines", "prog").stderr
        assert seconds(work, work.view("--lines", "prog"), "first spin") == near(0.2, spins=2)
        bprof.kill()
    view = work.view("--lines", "prog")
    assert seconds(work, view, "first spin") == near(0.3, spins=3)
    assert seconds(work, view, "second spin") == 0


def test_an_idle_daemon_does_not_hold_up_the_report(work):
    build(work, bmon=False)
    with held(work, *RECORD, "./prog", "fork", "spin", 0.1, "hold", "fork", "child", 0.01, "end",
              "end") as bprof:
        assert bprof.wait(60) == 0
    assert "still run" in bprof.messages and "first spin" in bprof.messages
    assert "cannot" not in bprof.messages
    assert profiles(work.path) == ["bmon.out"]


@pytest.mark.parametrize("directory", ["missing", "locked"])
def test_the_command_runs_where_nothing_can_be_written(work, directory):
    (work / "locked").mkdir(0o555)
    run = work.run(*RECORD, "sh", "-c", "echo ran; /bin/true; exit 4", status=4,
                   env={"BPROFDIR": directory}, unprivileged=True)
    assert run.stdout == "ran\n"
    (message,) = run.stderr.splitlines()
    assert directory in message and "BPROFDIR" in message


@pytest.mark.parametrize("limit, warnings", [("-f 1", 1), ("-n 4", 0)])
def test_the_command_runs_under_tight_limits(work, limit, warnings):
    run = work.run("sh", "-c", f'ulimit {limit}; exec "$@"', "sh", *QUIETLY, "echo", "ran")
    assert (run.stdout, len(run.stderr.splitlines())) == ("ran\n", warnings)


def test_nothing_is_written_through_a_link_at_the_profiles_name(work):
    work.write("victim", "precious")
    (work / "bmon.out").symlink_to("victim")
    assert "not a regular file" in work.run(*QUIETLY, "true").stderr
    assert (work / "victim").read_text() == "precious"
    assert len(profiles(work.path)) == 2


@pytest.mark.parametrize("command, status, cause", [
    ("no-such-command", 127, "not found"), ("./no-such-file", 127, "not found"),
    ("my-job", 127, "write ./my-job"), ("./my-job", 127, "interpreter"),
    ("./bmon.out", 126, "Permission denied")])
def test_a_command_that_cannot_start_leaves_the_old_profile(work, command, status, cause):
    work.write("bmon.out", "old")
    work.write("my-job", "#!/no/such/shell\n").chmod(0o755)
    (message,) = work.run(*RECORD, command, status=status).stderr.splitlines()
    assert cause in message
    assert profiles(work.path) == ["bmon.out"] and (work / "bmon.out").read_text() == "old"


def test_a_static_program_runs_and_its_time_is_not_lost_silently(work):
    build(work, bmon=False, flags=("-O1", "-g", "-static"))
    work.build("runtime/no_perf.c", "runtime/common.h", output="no_perf", bmon=False)
    run = work.run("./no_perf", *RECORD, "./prog", "die", "_exit", status=3)
    refusal, advice = run.stderr.splitlines()
    assert "statically linked" in refusal and "-lbmon" in advice
    assert profiles(work.path) == []

    assert "not sampled" in work.run(*QUIETLY, "sh", "-c", "./prog spin 0.3; true").stderr
    assert work.view("--flat")["unsampled"] / 1e9 == pytest.approx(0.3, abs=0.05)

    build(work, flags=("-O1", "-g", "-static"))
    assert "first spin" in work.run(*RECORD, "./prog", "spin", 0.1).stderr


def test_a_set_user_id_program_is_explained(work):
    if os.geteuid() != 0 or os.statvfs(work.path).f_flag & os.ST_NOSUID:
        pytest.skip("only root can make a set-user-id program of another user")
    build(work, bmon=False)
    os.chown(work / "prog", 1, 1)
    (work / "prog").chmod(0o4755)
    run = work.run(*RECORD, "./prog", "die", "_exit", status=3, unprivileged=True)
    assert "set-user-id" in run.stderr and "copy" in run.stderr


def test_a_program_built_with_address_sanitizer_is_profiled(work):
    build(work, bmon=False, flags=("-O1", "-g", "-fsanitize=address"))
    assert "first spin" in work.run(*RECORD, "./prog", "spin", 0.1).stderr


def test_children_that_bprof_was_born_with_are_not_waited_for(work):
    run = work.run("bash", "-c", "exec bprof --record --no-report true 2> >(cat)")
    assert run.stdout == "bprof: wrote bmon.out\n"
