"""--attach finds every thread, and the very code that the process runs."""

import re
from pathlib import Path

import pytest

import machine
from outside_support import (assert_lines, attached, build_dispatcher, build_service,
                             dispatcher_truth, losses, on_line)
from outside_support import work_with_perf  # noqa: F401
from record_support import build, held

SERVICE = [("service.c", "in the old thread", 0.2), ("service.c", "in the new thread", 0.1),
           ("library.c", "in the library", 0.1), ("service.c", "the call", 0.1),
           ("steps.c", "second spin", 0.1)]
FIRST_SPIN = ("steps.c", "first spin", 0.2)


@pytest.mark.parametrize("idle_threads", [0, 1000])
def test_old_and_new_threads_libraries_and_children_are_recorded(work, idle_threads):
    if idle_threads:
        machine.require("descriptors for 1,000 threads")
    build_service(work)
    with held(work, "./service", idle_threads, unprivileged=True) as process:
        with attached(work, process, launcher=["prlimit", "--nofile=256:"],
                      unprivileged=True) as recorder:
            pass
    assert recorder.returncode == 0
    view = assert_lines(work, *SERVICE)
    assert on_line(work, view, "service.c", "before") == 0
    assert "newcomer" in [thread["name"] for thread in work.view("--info")["threads"]]


def test_thousands_of_brief_children_count_in_full_and_take_no_room(work):
    build_dispatcher(work)
    with held(work, "./prog", "forks", 4000, "hold") as process:
        with attached(work, process) as recorder:
            pass
    _, whole = dispatcher_truth(work)
    info = work.view("--info")
    assert info["cpu_time"] / 1e9 == pytest.approx(whole, rel=0.01, abs=0.08)
    assert info["cpu_time"] == pytest.approx(info["total"] + sum(losses(work).values()), rel=0.01)
    unlisted = int(re.search(r"(\d+) brief processes", recorder.messages)[1])
    assert unlisted > 1000
    assert len(info["processes"]) + unlisted == 4001 or "the kernel dropped" in recorder.messages


def test_an_adopted_orphan_that_was_not_recorded_does_not_count(work):
    work.write("adopts.c", """
        #include <stdio.h>
        #include <sys/prctl.h>
        #include <sys/wait.h>
        #include <time.h>
        #include <unistd.h>
        int main(void) {
          prctl(PR_SET_CHILD_SUBREAPER, 1);
          if (fork() == 0) {
            dprintf(1, "holding %d\\n", getppid());
            getchar();
            while (clock() < CLOCKS_PER_SEC / 20)
              continue;
            for (int is_orphan = fork() == 0; is_orphan && clock() < CLOCKS_PER_SEC / 2;)
              continue;
            _exit(0);
          }
          wait(NULL);
          if (fork() == 0)
            _exit(0);
          wait(NULL);
          usleep(200000);
          wait(NULL);
          usleep(200000);
        }""")
    work.run("gcc", "-o", "prog", "adopts.c")
    with held(work, "./prog") as process, attached(work, process):
        pass
    assert work.view("--info")["cpu_time"] < 0.2e9


def test_process_whose_main_thread_has_ended(work):
    build(work, bmon=False)
    with held(work, "./prog", "thread", "hold", "spin", 0.2) as process, attached(work, process):
        pass
    assert_lines(work, FIRST_SPIN)


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=["build_id", "no_build_id"])
@pytest.mark.parametrize("is_replaced", [False, True], ids=["deleted", "replaced"])
def test_executable_that_is_no_longer_at_its_path(work, flags, is_replaced):
    build(work, bmon=False, flags=["-O1", "-g", *flags])
    with held(work, "./prog", "hold", "spin", 0.2) as process:
        (work / "prog").unlink()
        if is_replaced:
            work.run("gcc", "-O0", "-g", *flags, "-o", "prog", "steps.c")
        with attached(work, process) as recorder:
            pass
    assert f"a copy is kept in {work / 'cache'}" in recorder.messages
    assert_lines(work, FIRST_SPIN)


def test_a_kept_copy_is_named_once_though_waiting_is_recorded_too(work):
    machine.require("ptrace of others")
    build(work, bmon=False)
    with held(work, "./prog", "hold", "spin", 0.1, "sleep", 0.2) as process:
        (work / "prog").unlink()
        with attached(work, process, "--wall") as recorder:
            pass
    assert recorder.messages.count("is kept in") == 1


def test_each_of_a_thousand_idle_threads_waits_for_the_whole_duration(work):
    machine.require("descriptors for 1,000 threads")
    build_service(work)
    with held(work, "./service", 1000) as process:
        work.bprof("--no-report", f"--attach={process.pid}", "--wall", "--duration=0.3")
    info = work.view("--info")
    waits = sorted(thread["blocked"] for thread in info["threads"])[-1000:]
    assert len(waits) == 1000 and 0.3e9 <= waits[0] and waits[-1] <= info["duration"]


@pytest.mark.parametrize("is_split", [False, True], ids=["whole", "split"])
def test_process_in_another_mount_namespace(work, is_split):
    machine.require("mount namespace")
    build(work, bmon=False)
    (work / "app").mkdir()
    work.run("gcc", "-O0", "-g", "-o", "app/prog", "steps.c")
    install = ("objcopy --only-keep-debug prog app/prog.debug && objcopy --strip-all "
               "--add-gnu-debuglink=app/prog.debug prog app/prog" if is_split else "cp prog app")
    with held(work, "unshare", "--map-root-user", "--mount", "sh", "-c",
              f"mount -t tmpfs none app && {install} && exec app/prog hold spin 0.2") as process:
        with attached(work, process):
            pass
    assert_lines(work, FIRST_SPIN)


def test_killing_bprof_leaves_nothing_and_disturbs_nothing(work):
    def state_of(pid):
        folder = Path(f"/proc/{pid}")
        return (re.findall(r"(?:Tracer|SigPnd|ShdPnd|SigBlk|SigIgn|SigCgt|Threads).*",
                           (folder / "status").read_text()),
                (folder / "maps").read_text(), sorted((folder / "fd").iterdir()))
    build(work, bmon=False)
    files = sorted(work.path.iterdir())
    with held(work, "./prog", "hold", "spin", 0.05) as process:
        before = state_of(process.pid)
        with attached(work, process, "--wall") as recorder:
            assert state_of(process.pid) == before
            recorder.kill()
            recorder.wait()
    assert process.returncode == 0
    assert sorted(work.path.iterdir()) == files
