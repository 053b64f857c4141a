"""What this machine allows, found out without bprof or libbmon, and the only reasons to skip.

conftest.py fails any test that skips for a reason that is not listed here, or that is untrue.
"""

import functools
import os
import platform
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from harness import NOBODY, ROOT, SAMPLES

FIRST_RELEASE = "8abf489"

# Event 1 of the first type counts instructions, and that of the second is the task clock.
INSTRUCTIONS, TASK_CLOCK = 0, 1
OPEN_EVENT = """
import ctypes, platform, struct, sys
USER_ONLY = 0b1100000
flags = 0 if sys.argv[1] == "kernel" else USER_ONLY
attributes = struct.pack("IIQQQQQ", int(sys.argv[2]), 128, 1, 10**9, 0, 0, flags) + bytes(80)
number = {"x86_64": 298, "aarch64": 241}[platform.machine()]
sys.exit(ctypes.CDLL(None).syscall(number, attributes, 0, -1, -1, 0) < 0)
"""
OPEN_RING = """
import ctypes, sys
sys.exit(ctypes.CDLL(None).syscall(425, 1, ctypes.create_string_buffer(120)) < 0)
"""


def succeeds(*command, **more):
    return subprocess.run(command, capture_output=True, cwd="/", **more).returncode == 0


def is_root():
    return os.geteuid() == 0


def is_debian():
    return succeeds("grep", "-qx", "ID=debian", "/etc/os-release")


@functools.lru_cache(maxsize=None)
def allows_perf(mode="user", unprivileged=False, event=TASK_CLOCK):
    user = dict(user=NOBODY, group=NOBODY, extra_groups=[]) if unprivileged and is_root() else {}
    return succeeds(sys.executable, "-c", OPEN_EVENT, mode, str(event), **user)


def allows_ptrace_of_others():
    setting = Path("/proc/sys/kernel/yama/ptrace_scope")
    return not setting.exists() or int(setting.read_text()) == 0


def stolen_seconds():
    """What a hypervisor has taken from all CPUs. perf's clock counts it, and getrusage does not."""
    return int(Path("/proc/stat").read_text().split()[8]) / os.sysconf("SC_CLK_TCK")


# For each thing that a test may need: the reason to skip, and whether the machine has it.
NEEDS = {
    "perf": ("the kernel refuses perf_event_open to ordinary users",
             lambda: allows_perf(unprivileged=True)),
    "kernel samples": ("the kernel refuses samples of itself", lambda: allows_perf("kernel")),
    "user samples only": ("ordinary users may sample the kernel here, or nothing at all",
                          lambda: allows_perf(unprivileged=True)
                          and not allows_perf("kernel", unprivileged=True)),
    "descriptors for 1,000 threads": ("the limit on descriptors is too low for 1,000 threads",
                                      lambda: resource.getrlimit(resource.RLIMIT_NOFILE)[1]
                                      > 1100 * os.cpu_count()),
    "the usual allowance of locked memory": (
        "kernel.perf_event_mlock_kb was changed",
        lambda: Path("/proc/sys/kernel/perf_event_mlock_kb").read_text() == "516\n"),
    "io_uring": ("the kernel refuses io_uring", lambda: succeeds(sys.executable, "-c", OPEN_RING)),
    "ptrace of others": ("Yama lets a process look into its own descendants only",
                         allows_ptrace_of_others),
    "root": ("this takes root", is_root),
    "mount namespace": ("this machine allows no mount namespace",
                        lambda: succeeds("unshare", "--map-root-user", "--mount", "true")),
    "x86-64": ("this takes an x86-64 machine", lambda: platform.machine() == "x86_64"),
    "aarch64 cross tools": ("./bootstrap gets the tools for aarch64 on Debian for x86-64 only",
                            lambda: platform.machine() == "x86_64" and is_debian()),
    "Debian's Firefox": ("./bootstrap gets firefox-esr on Debian only", is_debian),
    "the first release's source": ("this copy lacks the project's history",
                                   lambda: succeeds("git", "-C", ROOT, "cat-file", "-e",
                                                    FIRST_RELEASE)),
    "public samples": ("there are no public samples here", SAMPLES.is_dir),
}


def has(need):
    return NEEDS[need][1]()


def require(*needs):
    """Skips the test unless the machine has all these NEEDS."""
    for need in needs:
        if not has(need):
            pytest.skip(NEEDS[need][0])


def is_expected_skip(reason):
    return any(reason.endswith(text) and not probe() for text, probe in NEEDS.values())
