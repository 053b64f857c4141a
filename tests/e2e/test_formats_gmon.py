"""gmon.out from ordinary -pg builds, against gprof."""

import os
import re
import struct

import pytest

from harness import weight

CALLS = {"heavy": 10, "light": 10, "descend": 30, "finish": 1, "leave": 1}
TICK = 10**7
HEADER_SIZE = 20


def profile(work, *flags, size=10000000):
    work.build("formats/pair.c", flags=("-O0", "-g", "-pg", *flags), bmon=False)
    work.run("./prog", size)


def gprof_seconds(work):
    text = work.run("gprof", "-b", "-p", "prog", "gmon.out").stdout
    return {name: float(seconds) for seconds, name in
            re.findall(r"^ *[\d.]+ +[\d.]+ +([\d.]+) .* (\w+)$", text, re.M)}


@pytest.mark.parametrize("pie", ["-pie", "-no-pie"])
def test_times_calls_and_lines(work, pie):
    profile(work, pie)
    view, seconds = work.view("--flat", "prog", "gmon.out"), gprof_seconds(work)
    assert view["total"] / 1e9 == pytest.approx(sum(seconds.values()), abs=0.021)
    heavy = weight(view, "self", function="heavy")
    assert heavy / 1e9 == pytest.approx(seconds["heavy"], abs=0.021)
    assert {row["function"]: row["calls"] for row in view["rows"] if row.get("calls")} == CALLS
    assert weight(view, "inclusive", function="descend") >= weight(view, "self", function="spin")
    assert "estimate" in work.bprof("--flat", "prog", "gmon.out").stdout
    assert "warning" not in work.bprof("prog", "gmon.out").stderr
    ticks = work.column("pair.c.bprof")[work.line_of("pair.c", "heavy loop")]
    assert int(ticks) * TICK > heavy / 2
    assert "20 calls" in work.bprof("--export=dot", "prog", "gmon.out").stdout
    assert "calls=9 " in work.bprof("--export=callgrind", "prog", "gmon.out").stdout
    work.bprof("--export=pprof", "-o", "saved.pb.gz", "prog", "gmon.out")
    assert work.view("--flat", "-i", "saved.pb.gz") == view


def with_ticks(work, ticks_at):
    """Rewrites gmon.out with bins of exactly four bytes, and these ticks by address."""
    data = (work / "gmon.out").read_bytes()
    low, high = struct.unpack_from("<QQ", data, HEADER_SIZE + 1)
    bins = [0] * ((high - low) // 4)
    for address, ticks in ticks_at.items():
        bins[(address - low) // 4] += ticks
    work.write("gmon.out", data[:HEADER_SIZE] + struct.pack(
        f"<BQQII15sc{len(bins)}H", 0, low, high, len(bins), 100, b"seconds", b"s", *bins))


def functions(work):
    """The start and size of each of the program's functions."""
    rows = re.findall(r"(\w+) (\w+) T (\w+)", work.run("nm", "-S", "prog").stdout)
    return {name: (int(start, 16), int(size, 16)) for start, size, name in rows
            if name in (*CALLS, "main")}


@pytest.mark.parametrize("alignment", [1, 32])
def test_bins_at_the_ends_of_functions_are_shared_as_gprof_shares_them(work, alignment):
    profile(work, f"-falign-functions={alignment}", "-O1", "-fno-inline", size=1)
    ticks = {}
    for index, (start, size) in enumerate(functions(work).values()):
        ticks.update({start: 100 + 2 * index, start + size - 1: 40})
    with_ticks(work, ticks)
    view = work.view("--flat", "prog", "gmon.out")
    ours = {row["function"]: row["self"] / 1e9 for row in view["rows"] if row["self"]}
    assert ours == pytest.approx(gprof_seconds(work))


@pytest.mark.parametrize("shift", range(4))
def test_bins_at_the_ends_of_a_loop_stay_on_its_line(work, shift):
    profile(work, f"-fpatchable-function-entry={shift}", size=1)
    line = work.line_of("pair.c", "heavy loop")
    start, size = functions(work)["heavy"]
    addresses = range(start, start + size)
    places = work.run("addr2line", "-e", "prog", *map(hex, addresses)).stdout.splitlines()
    hot = [a for a, place in zip(addresses, places) if re.search(rf":{line}\b", place)]
    # Instructions of the loop are two bytes long at the least.
    with_ticks(work, dict.fromkeys(hot[:-1], 10))
    view = work.view("--lines", "prog", "gmon.out")
    assert weight(view, "self", line=line) == view["total"]


@pytest.mark.parametrize("flags", ["-fuse-ld=gold", "-fuse-ld=lld", "-fuse-ld=mold", "-static",
                                   "-Wl,-z,noseparate-code"])
def test_every_linkers_program_is_taken_for_its_own(work, flags):
    profile(work, flags, size=1)
    view = work.view("--flat", "prog", "gmon.out")
    assert weight(view, "calls", function="descend") == 30


def test_runs_add_up(work):
    profile(work, size=1)
    work.run("gprof", "-s", "prog", "gmon.out", "gmon.out")
    view = work.view("--flat", "prog", "gmon.out", "gmon.sum")
    assert weight(view, "calls", function="heavy") == 30


def test_other_build_is_refused_and_a_newer_file_is_doubted(work):
    profile(work, size=1)
    os.utime(work / "gmon.out", (1, 1))
    assert "prog is newer than gmon.out" in work.bprof("--flat", "prog", "gmon.out").stderr
    work.build("formats/pair.c", flags=("-O1", "-g", "-pg"), bmon=False)
    assert "earlier build" in work.bprof("prog", "gmon.out", status=1).stderr
    assert not (work / "pair.c.bprof").exists()


def test_cut_and_corrupt_files(work):
    profile(work, size=1)
    data = (work / "gmon.out").read_bytes()
    for content, status, words in [(data[:2], 1, "is cut"), (data[:HEADER_SIZE], 1, "is cut"),
                                   (data[:200], 1, "is cut"), (data[:-3], 0, "calls are missing"),
                                   (data + b"\7", 1, "unknown kind"),
                                   (data[:4] + b"\2" + data[5:], 1, "version")]:
        work.write("bad.out", content)
        assert words in work.bprof("--flat", "prog", "bad.out", status=status).stderr
