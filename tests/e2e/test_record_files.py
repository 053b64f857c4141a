"""Which bmon.out files bprof reads, and what it says of bad ones."""

import gzip
import shutil
import struct

import pytest

from harness import TESTDATA
from record_support import both_ways, build, held, near, profiles, seconds

VERSION_1 = TESTDATA / "record" / "version1.bmon"
RECORD = ("bprof", "--record", "--no-report")


def losses(work):
    """The seconds without samples, by cause."""
    return {loss["cause"]: loss["weight"] / 1e9 for loss in work.view("--info")["losses"]}


def spins(work, *operands, **more):
    """The seconds on the two lines of steps.c that spin."""
    view = work.view("--lines", *operands, **more)
    return seconds(work, view, "first spin"), seconds(work, view, "second spin")


@both_ways
def test_a_run_replaces_the_one_before(work, bmon, launcher):
    build(work, bmon=bmon)
    work.run(*launcher, "./prog", "child", 0.05)
    work.run(*launcher, "./prog", "spin", 0.25)
    assert profiles(work.path) == ["bmon.out"]
    assert spins(work, "prog") == (near(0.25), 0)
    assert work.bprof("--lines", "prog").stderr == ""


def test_a_stale_profile_does_not_stand_in_for_a_running_or_killed_program(work):
    build(work)
    work.run("./prog", "child", 0.1)
    with held(work, "./prog", "spin", 0.15, "hold", "die", 9):
        assert spins(work, "prog") == (near(0.15), 0)
    assert spins(work, "prog") == (near(0.15), 0)
    assert profiles(work.path)[1] in work.bprof("--lines", "prog").stderr
    assert spins(work, "prog", "bmon.out") == (0, near(0.1))

    work.run("./prog", "child", 0.2)
    assert spins(work, "prog") == (0, near(0.2))
    assert spins(work, "prog", ".") == (near(0.15), near(0.2))


def test_a_run_includes_the_other_programs_that_it_started(work):
    build(work)
    build(work, output="other", flags=("-O2", "-g"))
    work.run("./prog", "spin", 0.1, "exec", "./other", "child", 0.2)
    assert spins(work, "prog") == (near(0.1), near(0.2))


def test_what_is_left_of_a_replaced_run_does_not_pass_for_the_whole(work):
    build(work, output="other", flags=("-O2", "-g"))
    build(work)
    work.run("./prog", "fork", "child", 0.15, "end", "wait")
    assert "warning" not in work.bprof("--lines", "prog").stderr
    work.run("./other")
    assert "lacks its first process" in work.bprof("--lines", "prog").stderr


def test_a_linked_program_spares_a_recording_that_overlapped_it(work):
    build(work)
    with held(work, "bprof", "--record", "--no-report", "sh", "-c",
              "exec ./prog hold child 0.1") as recording:
        with held(work, "./prog", "spin", 0.1, "hold"):
            recording.stdin.close()
            recording.stdin = None
            recording.wait(60)
    assert spins(work, "prog", ".") == (near(0.1), near(0.1))


@both_ways
def test_bprofdir_receives_the_profile_and_is_searched(work, bmon, launcher):
    build(work, bmon=bmon)
    (work / "out").mkdir()
    work.run(*launcher, "./prog", "child", 0.05)
    work.run(*launcher, "./prog", "spin", 0.1, env={"BPROFDIR": "out"})
    assert profiles(work / "out") == ["bmon.out"]
    assert spins(work, "prog", env={"BPROFDIR": "out"}) == (near(0.1), 0)


def test_a_directory_stands_for_this_builds_runs_each_once(work):
    build(work, output="other", flags=("-O2", "-g"))
    work.run("./other", "child", 0.1)
    (work / "bmon.out").rename(work / "bmon.out.other")
    build(work)
    work.run("./prog", "spin", 0.1)
    shutil.copy(work / "bmon.out", work / "bmon.out.copy")
    work.write("bmon.out.txt", "notes")
    assert spins(work, "prog", ".") == (near(0.1), 0)
    messages = work.bprof("--lines", "prog", ".").stderr
    assert "summed 1 run " in messages and "another program" in messages
    assert "bmon.out.txt" in messages
    assert spins(work, "-i", ".") == (near(0.1), near(0.1))
    assert spins(work, "other") == (0, near(0.1))
    assert spins(work, "prog", "bmon.out", "bmon.out.copy") == (near(0.2, spins=2), 0)


def test_a_missing_profile_and_one_of_another_build_are_told_apart(work):
    build(work)
    assert "-lbmon" in work.bprof("prog", status=1).stderr
    work.run("./prog", "spin", 0.02, "die", 9, status=-9)
    build(work, flags=("-O2", "-g"))
    assert "rebuilt" in work.bprof("prog", status=1).stderr
    assert "rebuilt" in work.bprof("prog", ".", status=1).stderr


@pytest.mark.parametrize("damage, cause", [
    (lambda good: b"", "empty"),
    (lambda good: good[:3], "before its first sample"),
    (lambda good: good[:150], "before its first sample"),
    (lambda good: good[:8] + struct.pack("<I", 2) + good[12:], "newer bprof"),
    (lambda good: good[:24] + b"\xff" * (len(good) - 24), "corrupt"),
    (lambda good: good.replace(b"\r\n", b"\n"), "as text"),
], ids=["empty", "in-magic", "early-cut", "newer", "garbage", "line-ends"])
def test_a_bad_profile_gets_one_message_and_no_older_run_replaces_it(work, damage, cause):
    build(work)
    work.run("./prog", "spin", 0.02, "die", 9, status=-9)
    work.run("./prog", "spin", 0.02)
    work.write("bmon.out", damage((work / "bmon.out").read_bytes()))
    (message,) = work.bprof("prog", status=1).stderr.splitlines()
    assert "bmon.out" in message and cause in message
    assert not (work / "steps.c.bprof").exists()


def test_a_profile_of_format_version_1_opens_whole(work):
    whole = VERSION_1.read_bytes()
    work.write("packed.gz", gzip.compress(whole))
    for name in VERSION_1, "packed.gz":
        wall, cpu = (work.view("--flat", *metric, "-i", name) for metric in [[], ["--metric=cpu"]])
        assert (wall["metric"], wall["total"], wall["samples"]) == ("wall", 885688058, 95)
        assert (cpu["total"], cpu["samples"], cpu["unsampled"]) == (280000000, 28, 24310000)
    info = work.view("--info", "-i", VERSION_1)
    assert [thread["name"] for thread in info["threads"]] == ["sh", "steps", "steps"]
    assert info["processes"][0]["command"].startswith("sh -c ./steps spin 0.2 fork")

    work.write("cut", whole[:-1])
    assert "cut short" in work.bprof("--flat", "-i", "cut").stderr


def test_exporting_refuses_what_the_format_cannot_hold(work):
    work.write("stacks.txt", "main;f 3\n")
    for inputs in ["-i", "stacks.txt"], ["-i", VERSION_1, "--base", VERSION_1]:
        refusal = work.bprof("--export=bmon", "-o", "out", *inputs, status=None)
        assert refusal.returncode != 0 and "pprof" in refusal.stderr
        assert not (work / "out").exists()


def test_a_growing_profile_is_whole_at_every_instant(work):
    work.build("runtime/many_stacks.c", "runtime/common.h")
    totals = []
    with work.start("./prog", 1000, env={"BPROF_HZ": "1000"}) as program:
        while program.poll() is None:
            run = work.bprof("--export=bmon", "-q", "-o", "copy", "prog", status=None)
            assert not totals or "corrupt" not in run.stderr and "cut" not in run.stderr
            if run.returncode == 0:
                totals.append(work.view("--flat", "-n1", "prog", "copy")["total"])
    totals.append(work.view("--flat", "-n1", "prog")["total"])
    assert totals == sorted(totals) and totals[-1] > 0.9e9


def test_a_command_that_removes_the_runs_files_is_told_so(work):
    build(work, bmon=False)
    run = work.run(*RECORD, "sh", "-c", './prog spin 0.2; rm -r "$BPROF_COLLECT"; ./prog')
    assert "removed" in run.stderr and "TMPDIR" in run.stderr
    assert losses(work)["file-lost"] == near(0.2)
