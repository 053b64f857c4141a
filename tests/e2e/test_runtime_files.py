"""Where a linked program's profile goes, and under what name."""

import os
import re
import shutil
import signal
import socket
import struct
import tempfile
from pathlib import Path

import pytest

import machine
from runtime_support import MS, Guest, finish, profiles, start_and_hold, warnings
from harness import NOBODY, children_seconds

FIRST, EXITED = 1, 2


@pytest.fixture
def guest(work, shared_work):
    guest = Guest(work, shared_work, "linked", 100)
    guest.build("family.c")
    return guest


def header(path):
    """The fields that decide which run a file belongs to. doc/bmon-out.md has the layout."""
    data = path.read_bytes()
    fields = struct.unpack_from("<16xQ4xIQ24xQ8xI", data)
    return dict(zip(("used", "flags", "run", "cpu", "pid"), fields), size=len(data))


def headers(directory):
    return [header(directory / name) for name in profiles(directory)]


def test_one_process_leaves_one_tight_file_that_replaces_the_last(guest):
    runs = set()
    guest.work.write("bmon.out", "not even a profile").chmod(0o666)
    for _ in range(3):
        assert guest.run(0).stderr == ""
        assert profiles(guest.work.path) == ["bmon.out"]
        (found,) = headers(guest.work.path)
        assert found["size"] == found["used"] and found["flags"] == FIRST | EXITED
        runs.add(found["run"])
    assert len(runs) == 3


def remove_files_of_chance_samples(work):
    """An idle process runs for a moment too, and now and then is rightly sampled in it."""
    for name in profiles(work.path):
        if header(work / name)["cpu"] < 10 * MS:
            (work / name).rename(work / "idle")
            assert work.view("--flat", "-i", "idle", "prog")["samples"] > 0


def test_later_processes_join_the_run_and_leave_a_file_only_with_samples(guest):
    guest.run(50, "work", "child", "idle-child", "spawn", "idle-spawn")
    remove_files_of_chance_samples(guest.work)
    first, *others = found = headers(guest.work.path)
    assert len(others) == 2 and len({each["run"] for each in found}) == 1
    assert [each["flags"] for each in found] == [FIRST | EXITED, EXITED, EXITED]
    for each in found:
        assert 45 * MS < each["cpu"] < 75 * MS
    for name, other in zip(profiles(guest.work.path)[1:], others):
        assert re.fullmatch(rf"bmon\.out\.{socket.gethostname()}-{other['pid']}-[0-9a-f]+", name)


@pytest.mark.parametrize("mode, hz", [("linked", 100), ("preloaded", 1000)])
def test_time_before_exec_stays_and_counts_once(work, shared_work, mode, hz):
    guest = Guest(work, shared_work, mode, hz)
    guest.build("family.c")
    before = children_seconds()
    guest.run(150, "work", "exec")
    with_loading = (children_seconds() - before) * 1e9
    info = guest.info()
    assert len({process["pid"] for process in info["processes"]} - {0}) == 1
    for key in ("total", "cpu_time"):
        assert 300 * MS - guest.slack(2) <= info[key] <= with_loading + guest.slack(2)


@pytest.mark.parametrize("end, status", [("kill", -signal.SIGKILL), ("_exit", 0)])
def test_an_abrupt_end_leaves_a_unique_file_with_right_totals(guest, end, status):
    guest.run(150, "work", end, status=status)
    assert "bmon.out" not in profiles(guest.work.path)
    (found,) = headers(guest.work.path)
    assert found["flags"] == FIRST
    assert found["cpu"] == pytest.approx(150 * MS, abs=guest.slack())
    assert guest.flat()["total"] == pytest.approx(150 * MS, abs=guest.slack())


def test_a_profile_is_readable_while_the_program_runs(guest):
    process = start_and_hold(guest.work, "./prog", 100, "work", "wait")
    assert guest.flat()["total"] == pytest.approx(100 * MS, abs=guest.slack())
    finish(process)


def test_a_deleted_file_is_written_again_at_exit(guest):
    process = start_and_hold(guest.work, "./prog", 100, "work", "wait")
    (guest.work / profiles(guest.work.path)[0]).unlink()
    finish(process)
    assert profiles(guest.work.path) == ["bmon.out"] and guest.flat()["samples"] > 5


def test_runs_that_exit_at_one_instant_all_survive(guest):
    work = guest.work
    for _ in range(10):
        for name in profiles(work.path):
            (work / name).unlink()
        work.run("./prog")
        reader, writer = os.pipe()
        processes = [start_and_hold(work, "./prog", 0, "wait", stdin=reader) for _ in range(8)]
        os.close(reader)
        os.close(writer)
        assert [process.communicate()[0] for process in processes] == [""] * 8
        assert profiles(work.path)[0] == "bmon.out"
        assert sorted(each["pid"] for each in headers(work.path)) == sorted(
            process.pid for process in processes)


def test_a_static_program_joins_a_collection(guest):
    guest.build("family.c", "-static")
    (guest.work / "private").mkdir()
    guest.work.run("./prog", 0, "idle-child", env={"BPROF_COLLECT": str(guest.work / "private"),
                                                   "BPROFDIR": "."})
    assert profiles(guest.work.path) == [] and len(profiles(guest.work / "private")) == 2


def test_a_collection_that_has_ended_is_left_in_silence(guest):
    result = guest.run(20, "work", env={"BPROF_COLLECT": str(guest.work / "gone")})
    assert result.stderr == "" and profiles(guest.work.path) == []


@pytest.fixture
def mover(guest):
    guest.build("spin.c")
    for name, mode in (("open", 0o777), ("chosen", 0o777), ("locked", 0o555)):
        (guest.work / name).mkdir()
        (guest.work / name).chmod(mode)
    return guest


def test_the_profile_goes_where_the_program_exits(mover):
    assert mover.run(0, "open", status=3).stderr == ""
    assert profiles(mover.work.path) == [] and profiles(mover.work / "open") == ["bmon.out"]


def test_the_profile_crosses_file_systems(mover):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as far:
        Path(far).chmod(0o777)
        assert mover.run(50, far, status=3).stderr == ""
        assert profiles(mover.work.path) == [] and profiles(far) == ["bmon.out"]
        assert mover.work.view("--flat", "prog", Path(far) / "bmon.out")["samples"] > 0


def test_a_relative_directory_is_resolved_at_start(mover):
    mover.run(0, "open", env={"BPROFDIR": "chosen"}, status=3)
    assert profiles(mover.work / "chosen") == ["bmon.out"] and profiles(mover.work / "open") == []


def test_an_unwritable_last_directory_leaves_the_profile_at_the_first(mover):
    (warning,) = warnings(mover.run(0, "locked", status=3))
    assert "locked" in warning and warning.endswith(f"it is in {mover.work.path}")
    assert profiles(mover.work.path) == ["bmon.out"]


def test_an_unwritable_first_directory_matters_only_if_it_is_also_the_last(mover):
    def run(last):
        return mover.work.run("../prog", 50, last, cwd="locked", status=3, unprivileged=True)
    assert run("../open").stderr == ""
    assert mover.work.view("--flat", "prog", "open/bmon.out")["samples"] > 0
    (warning,) = warnings(run("."))
    assert "Permission denied" in warning and "BPROFDIR" in warning


def test_a_program_that_gives_up_root_leaves_one_copy(mover):
    if os.geteuid() != 0:
        pytest.skip("giving up root takes root")
    mover.build("family.c")
    result = mover.run(50, "work", "to-open", "drop-root", "work", unprivileged=False)
    (name,) = profiles(mover.work.path)
    assert profiles(mover.work / "open") == [] and name in warnings(result)[0]
    assert mover.flat()["total"] == pytest.approx(100 * MS, abs=mover.slack())


def test_a_set_user_id_program_ignores_the_variables(mover):
    work = mover.work
    if os.geteuid() != 0 or os.statvfs(work.path).f_flag & os.ST_NOSUID:
        pytest.skip("making a set-user-id program takes root")
    shutil.chown(work / "prog", NOBODY)
    (work / "prog").chmod(0o4755)
    work.run("./prog", 50, "open", status=3, env={
        "BPROFDIR": "chosen", "BPROF_COLLECT": "chosen", "BPROF_HZ": "7", "BPROF_PAUSED": "1"})
    info = work.view("--info", "prog", "open/bmon.out")
    assert profiles(work / "chosen") == [] and info["asked_hz"] == 100 and info["samples"] > 0


def on_small_disk(guest, size, script):
    """Runs a script with a file system of that size at ../disk."""
    machine.require("mount namespace")
    guest.build("many_stacks.c")
    for name in "disk", "here":
        (guest.work / name).mkdir()
    return guest.work.run("unshare", "-rm", "sh", "-c",
                          f"mount -t tmpfs -o size={size} none ../disk && {script}",
                          cwd="here", status=3, env={"BPROF_HZ": "1000"})


@pytest.mark.parametrize("size, script", [
    ("4k", "BPROFDIR=../disk ../prog 200"), ("64k", "BPROFDIR=../disk ../prog 200"),
    ("4k", "! cat /dev/zero >../disk/all 2>&- && BPROFDIR=../disk ../prog 200"),
    ("80m", "TMPDIR=$PWD/../disk bprof --record --no-report env -u LD_PRELOAD "
            "sh -c 'cat /dev/zero >../disk/all 2>&-; ../prog 200'")])
def test_a_full_disk_costs_one_warning(guest, size, script):
    """The shell is not profiled, or a chance sample in it would earn a warning of its own."""
    result = on_small_disk(guest, size, script)
    assert result.stdout == "done\n" and result.stderr.count("No space left") == 1


def test_a_recording_avoids_a_temporary_directory_with_little_room(guest):
    result = on_small_disk(guest, "64k", "TMPDIR=$PWD/../disk bprof --record --flat ../prog 200")
    assert "warning" not in result.stderr and "profile full" not in result.stdout
