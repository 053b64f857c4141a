"""Runs the programs of testdata/runtime with libbmon inside them, linked or preloaded."""

import functools
import shutil
import subprocess
from pathlib import Path

from harness import TESTDATA

PROGRAMS = TESTDATA / "runtime"
MS = 1e6


def compile_program(work, source, output, *flags, cc=None):
    """Compiles in place, so the sources stay outside the workspace and are left unannotated."""
    cc = cc or ("g++" if str(source).endswith(".cpp") else "gcc")
    work.run(cc, "-O1", "-g", "-o", output, PROGRAMS / source, *flags)


def profiles(directory):
    return sorted(path.name for path in Path(directory).glob("bmon.out*"))


def warnings(result):
    return [line for line in result.stderr.splitlines() if line.startswith("libbmon: ")]


class Guest:
    """One way of getting libbmon into a program, at one rate. Programs run unprivileged."""

    def __init__(self, work, cache, mode, hz, has_perf=True):
        self.work, self.cache, self.mode, self.hz = work, cache, mode, hz
        self.refuser = [] if has_perf else [_built(cache, "no_perf.c", (), None)]

    def build(self, source, *flags, cc=None, output="prog", plain=False):
        link = self.work.link_bmon if self.mode == "linked" and not plain else []
        shutil.copy(_built(self.cache, source, (*flags, *link), cc), self.work / output)

    def run(self, *arguments, env=None, wrapper=(), **more):
        launcher = ["bprof", "--record", "--no-report", "--"] if self.mode == "preloaded" else []
        more.setdefault("unprivileged", True)
        return self.work.run(*self.refuser, *launcher, *wrapper, "./prog", *arguments,
                             env={"BPROF_HZ": str(self.hz), **(env or {})}, **more)

    def run_like_plain(self, source, *arguments, flags=(), **more):
        """Runs the program with and without libbmon, and compares what it does."""
        self.build(source, *flags, output="plain", plain=True)
        self.build(source, *flags)
        expected = self.work.run("./plain", *arguments, unprivileged=True, **more)
        result = self.run(*arguments, **more)
        assert result.stdout == expected.stdout
        assert warnings(result) == []
        return result

    def flat(self, *options):
        return self.work.view("--flat", *options, "prog")

    def info(self):
        return self.work.view("--info", "prog")

    def slack(self, threads=1):
        """What each thread may leave unsampled at its end: a period and the longest kernel tick."""
        return threads * (1e9 / self.hz + 10 * MS)


@functools.lru_cache(maxsize=None)
def _built(cache, source, flags, cc):
    output = cache / f"built-{len(list(cache.path.iterdir()))}"
    compile_program(cache, source, output, *flags, cc=cc)
    return output


def stacks_between_init_and_fini(work):
    """The compiler's start files run outside main with no unwind data, and may get a tick."""
    start_files = ("_init", "frame_dummy", "register_tm_clones", "deregister_tm_clones",
                   "__do_global_dtors_aux", "_fini")
    return [row for row in work.view("--stacks", "-n0", "prog")["rows"]
            if row["frames"][-1] not in start_files]


def finish(process):
    """Lets a program that stands at its `wait` step go on, and waits for its end."""
    process.stdin.close()
    assert process.wait(timeout=120) == 0
    process.stdout.close()


def start_and_hold(work, *command, **more):
    """Starts a program, and returns once it stands at its `wait` step."""
    more.setdefault("stdin", subprocess.PIPE)
    process = work.start(*command, stdout=subprocess.PIPE, **more)
    assert process.stdout.readline() == "ready\n"
    return process
