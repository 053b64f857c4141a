"""libbmon cross-built for aarch64 and run under qemu-user. The native bprof reads its profiles."""

import pytest

import machine
from runtime_support import MS, compile_program, profiles
from harness import ROOT, share, weight

TARGET = "aarch64-linux-gnu"
SIGNED_RETURNS = "-mbranch-protection=pac-ret"


@pytest.fixture(scope="module")
def cross(shared_work):
    """The prefix of the cross build. An out-of-tree build refuses a tree that is configured."""
    machine.require("aarch64 cross tools")
    source = ROOT
    if (ROOT / "config.status").exists():
        source = shared_work / "source"
        shared_work.run("make", "-s", "-C", ROOT, "distdir", f"distdir={source}")
    shared_work.run(source / "configure", "-q", f"--host={TARGET}", "--enable-runtime-only",
                    "--enable-werror", f"--prefix={shared_work / 'prefix'}", f"CC={TARGET}-gcc",
                    "CFLAGS=-O2", "LDFLAGS=", timeout=600)
    shared_work.run("make", "-s", "install", timeout=600)
    return shared_work / "prefix"


def emulate(work, cross, source, flags, *arguments, status=0):
    compile_program(work, source, "prog", *flags, f"-L{cross / 'lib'}", "-lbmon",
                    cc=f"{TARGET}-gcc")
    result = work.run("qemu-aarch64", "-L", f"/usr/{TARGET}", "-cpu", "max", "./prog", *arguments,
                      status=status, env={"BPROF_HZ": "1000"})
    assert result.stderr == "" and profiles(work.path) == ["bmon.out"]
    return work.view("--flat", "prog")


def test_stacks_and_whole_profiles(work, cross):
    """One test, so that parallel test runners do not each build libbmon again."""
    for flags in (["-O0"], ["-O2", "-fomit-frame-pointer"], ["-O2", "-static", "-pg"],
                  ["-O2", "-static-pie", SIGNED_RETURNS], ["-O1", SIGNED_RETURNS + "+leaf+b-key"]):
        flat = emulate(work, cross, "odd_frames.c", flags, 400)
        for function in ("realigned", "huge", "through_the_plt", "interrupted"):
            assert weight(flat, "inclusive", function=function) > 50 * MS, (flags, function)
        assert share(flat, "inclusive", function="main") > 0.9, flags

    for flags in ([], ["-mbranch-protection=standard"]):
        emulate(work, cross, "recursion.c", flags, 200, 300)
        heaviest = work.view("--stacks", "prog")["rows"][0]
        assert heaviest["frames"].count("descend") == 301 and not heaviest["truncated"], flags

    flat = emulate(work, cross, "bad_unwind.c", [], 300)
    assert flat["truncated"] > flat["samples"] / 2

    flat = emulate(work, cross, "allocator.c", [], 400)
    assert weight(flat, "inclusive", function="churn") == pytest.approx(400 * MS, rel=0.15)

    work.copy("runtime/spin.c", "runtime/common.h")
    emulate(work, cross, work / "spin.c", [], 300, status=3)
    work.bprof("--inclusive", "prog")
    hot = (work / "spin.c.bprof").read_text().splitlines()[work.line_of("spin.c", "hot call") - 1]
    assert float(hot.split()[1]) == pytest.approx(30, rel=0.15)

    work.copy("calls/counted.c", "calls/library.c")
    for flags in (["-O2"], ["-O0", "-static"], ["-O2", "-mbranch-protection=standard"]):
        flat = emulate(work, cross, work / "counted.c", [*flags, "-pg", "library.c"], 1000)
        calls = {row["function"]: row.get("calls") for row in flat["rows"]}
        assert [calls[name] for name in ("leaf", "work", "weigh")] == [5000, 4, 1], flags

    work.build("heap/twins.c", cc=f"{TARGET}-gcc", bmon=False, flags=["-O2", "-g", SIGNED_RETURNS])
    for name in ("one", "two"):
        work.run(f"{TARGET}-gcc", "-O2", "-g", "-shared", "-fPIC", f"-DLIBRARY={name}", "-o",
                 f"{name}.so", "twins.c")
    work.run("qemu-aarch64", "-L", f"/usr/{TARGET}", "-cpu", "max", "-E", "BPROF_HEAP=1", "-E",
             f"LD_PRELOAD={cross / 'lib/bprof/heap/libbmon-preload.so'}", "./prog")
    flat = work.view("--flat", "-n", 0, "--focus=^shared$", "prog")
    assert [weight(flat, "inclusive", function=name) for name in ("left", "detour", "two")] == [
        100, 10**4, 10**7]
