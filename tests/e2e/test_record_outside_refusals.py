"""Each way in which the kernel declines gets its cause, and a remedy that works."""

import os
import re

import machine
from outside_support import (OUTSIDE, assert_lines, attached, build_service)
from outside_support import work_with_perf  # noqa: F401
from record_support import build, held, profiles


def refusal(work, *command, **more):
    """The command is not run, and nothing is left."""
    message = work.run(*command, "touch", "ran", status=1, **more).stderr
    assert not (work / "ran").exists() and profiles(work.path) == []
    return message


def with_setting(work, name, value):
    """Runs a command that alone sees this value in /proc/sys/kernel."""
    machine.require("mount namespace")
    work.write("setting", f"{value}\n")
    return ["unshare", "--map-root-user", "--mount", "sh", "-c",
            f'mount --bind setting /proc/sys/kernel/{name} && exec "$@"', "sh"]


def build_refuser(work, error):
    work.build("runtime/no_perf.c", "runtime/common.h", output="no_perf", bmon=False,
               flags=[f"-DREFUSAL={error}"])


def test_seccomp(work):
    build_refuser(work, "EPERM")
    assert re.search("seccomp filter.*--cap-add", refusal(work, "./no_perf", "bprof", *OUTSIDE))


def test_paranoid_kernel(work):
    build_refuser(work, "EACCES")
    message = refusal(work, *with_setting(work, "perf_event_paranoid", 3), "./no_perf", "bprof",
                      *OUTSIDE)
    assert re.search("paranoid is 3.*sudo sysctl kernel.perf_event_paranoid=2", message)


def test_rate_stays_below_the_kernels_limit(work):
    build(work, bmon=False)
    result = work.run(*with_setting(work, "perf_event_max_sample_rate", 400), "bprof", *OUTSIDE,
                      "./prog", "spin", 0.2)
    assert "300 Hz and not 1000, as kernel.perf_event_max_sample_rate is 400" in result.stderr
    assert_lines(work, ("steps.c", "first spin", 0.2))


def test_unknown_event(work):
    result = work.bprof("--record", "--event=pagefaults", "touch", "ran", status=2)
    assert not (work / "ran").exists()
    assert re.search("unknown event 'pagefaults'.*page-faults.*branch-misses", result.stderr)


def test_hardware_event_is_sampled_or_said_to_be_missing(work):
    build(work, bmon=False)
    command = ["bprof", "--record", "--no-report", "--event=instructions"]
    if machine.allows_perf(event=machine.INSTRUCTIONS):
        work.run(*command, "./prog", "spin", 0.1)
        assert work.view("--lines")["metric"] == "instructions"
    else:
        assert "cannot sample instructions: this machine has no hardware counter" in refusal(
            work, *command)


def test_too_few_descriptors_and_the_number_that_is_enough(work):
    machine.require("descriptors for 1,000 threads")
    build_service(work)
    with held(work, "./service", 100) as process:
        command = ["bprof", "--no-report", f"--attach={process.pid}", "--duration=0.05"]
        message = work.run("prlimit", "--nofile=64", *command, status=1).stderr
        assert "too few file" in work.run("prlimit", "--nofile=8", *command, status=1).stderr
        assert profiles(work.path) == []
        enough = re.search(r"too few file descriptors.* is 64;.*prlimit.* (--nofile=\d+)", message)
        work.run("prlimit", enough[1], *command)


def test_locked_memory_suffices_for_one_recording_and_then_is_named(work):
    # The allowance is shared by all processes of a user, so this takes a user of its own.
    machine.require("root", "user samples only", "the usual allowance of locked memory")
    build(work, bmon=False)
    work.path.chmod(0o777)
    user = dict(user=50000 + os.getpid() % 10000, extra_groups=[])
    none = ["prlimit", "--memlock=0"]
    with held(work, "./prog", "hold", "spin", 0.2, **user) as process:
        with attached(work, process, launcher=none, **user):
            message = refusal(work, *none, "bprof", *OUTSIDE, **user)
    assert re.search("too little locked memory.*perf_event_mlock_kb.*prlimit.* --memlock=", message)
    assert_lines(work, ("steps.c", "first spin", 0.2))
