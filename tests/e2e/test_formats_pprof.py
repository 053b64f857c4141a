"""Reading pprof files, with Go's pprof as the judge where it has an opinion."""

import random
import re

import pytest

from harness import weight
from pprof_files import Builder, field, flat, go_pprof, go_top, message


def cpu_profile(**options):
    pprof = Builder("samples/count", "cpu/nanoseconds", **options)
    main = pprof.location(pprof.line("main", "/src/a.c", 20))
    inlined = pprof.location(pprof.line("mix", "/src/a.h", 3), pprof.line("work", "/src/a.c", 9))
    pprof.sample([main, inlined], 3, 3000, labels={"thread": "pool", "tid": 41, "route": "/x"})
    pprof.sample([main, inlined], 1, 1000, labels={"bytes": 64})
    pprof.sample([main], 2, 2000)
    pprof.sample([], 1, 1000)
    return pprof


def view(work, pprof, *options):
    work.write("in.pb", pprof.bytes())
    return work.view(*(options or ["--flat"]), "-i", "in.pb")


@pytest.mark.parametrize("id_step", [1, 1000, 1 << 40])
def test_fields_in_any_order_with_any_ids(work, id_step):
    pprof = cpu_profile(id_step=id_step)
    unknown = [field(99, b"unknown"), b"\xa1\x06" + bytes(8), b"\xa5\x06" + bytes(4)]
    rest = pprof.fields[2:] + unknown
    random.Random(id_step).shuffle(rest)
    pprof.fields[2:] = rest
    ours = view(work, pprof)
    total, theirs = go_top(work, "in.pb")
    assert (ours["total"], ours["samples"]) == (total, 7) == (7000, 7)
    assert flat(ours) == {**theirs, "[no stack]": (1000, 1000)}
    lines = view(work, pprof, "--lines")
    assert weight(lines, "self", file="a.h", line=3) == 4000
    assert weight(lines, "inclusive", file="a.c", line=9) == 4000


def test_default_metric_is_the_named_one_or_else_the_last(work):
    pprof = Builder("alloc_space/bytes", "inuse_space/bytes")
    pprof.sample(["f"], 500, 20)
    assert view(work, pprof)["total"] == 20
    pprof.set_string(14, "alloc_space")
    assert view(work, pprof)["total"] == 500
    chosen = view(work, pprof, "--flat", "--metric=inuse_space")
    assert (chosen["total"], chosen["unit"], chosen["samples"]) == (20, "bytes", 0)


@pytest.mark.parametrize("unit, factor", [("microseconds", 10**3), ("ms", 10**6), ("s", 10**9)])
def test_times_become_nanoseconds(work, unit, factor):
    pprof = Builder(f"cpu/{unit}")
    pprof.sample(["f"], 7)
    result = view(work, pprof)
    assert (result["total"], result["unit"]) == (7 * factor, "nanoseconds")


def test_negative_values_keep_their_sign_and_count_no_samples(work):
    pprof = Builder("samples/count", "cpu/nanoseconds")
    for name, value in (("a", 10), ("b", -3), ("c", 5)):
        pprof.sample(["main", name], value, value)
    result = view(work, pprof)
    assert flat(result) == go_top(work, "in.pb")[1]
    assert (result["total"], result["samples"]) == (12, 0)


def test_differences_that_pprof_made(work):
    for name, value in (("old.pb", 40), ("new.pb", 10)):
        pprof = Builder("samples/count", "cpu/nanoseconds")
        pprof.sample(["main", "f"], value, value * 100)
        work.write(name, pprof.bytes())
    go_pprof(work, "-proto", "-output=diff.pb.gz", "-diff_base=old.pb", "new.pb")
    theirs = work.view("--flat", "-i", "diff.pb.gz")
    assert theirs == work.view("--flat", "--base=old.pb", "-i", "new.pb")
    assert theirs["total"] == -3000


def test_labels_and_comments_are_carried_through(work):
    pprof = cpu_profile()
    pprof.set_string(13, "taken on a Friday")
    assert view(work, pprof, "--flat", "--thread=pool")["total"] == 3000
    assert view(work, pprof, "--flat", "--thread=41")["total"] == 3000
    work.bprof("--export=pprof", "-i", "in.pb", "-o", "out.pb.gz")

    def tags(name):
        return sorted(go_pprof(work, "-tags", name).split("\n\n"))
    assert tags("out.pb.gz") == tags("in.pb") and "route" in "".join(tags("in.pb"))
    assert "taken on a Friday" in go_pprof(work, "-comments", "out.pb.gz")
    assert "bprof.remark" not in go_pprof(work, "-top", "out.pb.gz")


def test_dropped_frames(work):
    pprof = Builder("cpu/nanoseconds")
    pprof.sample(["main", "f", "malloc(int)", "brk"], 1)
    pprof.sample(["malloc", "main", "mallopt"], 2)
    pprof.sample(["main", pprof.location(pprof.line("malloc"), pprof.line("g")), "brk"], 4)
    pprof.set_string(7, "mall.*")
    pprof.set_string(8, "mallopt")
    ours = flat(view(work, pprof))
    assert ours == go_top(work, "in.pb")[1] and "brk" not in ours


def test_overloads_that_the_producer_shortened_stay_apart(work):
    pprof = Builder("cpu/nanoseconds")
    for value, mangled in enumerate(["_Z1fi", "_Z1ff"], 1):
        pprof.sample([pprof.location(pprof.line("f", system_name=mangled))], value)
    assert flat(view(work, pprof)) == {"f(int)": (1, 1), "f(float)": (2, 2)}


@pytest.mark.parametrize("pie", ["-pie", "-no-pie"])
def test_addresses_alone_are_symbolized(work, pie):
    work.build("formats/pair.c", flags=("-O1", "-g", pie), bmon=False)
    symbols = work.run("nm", "prog").stdout
    address = int(re.search(r"(\w+) T heavy", symbols)[1], 16)
    offset, start = (int(n, 16) for n in re.search(
        r"LOAD +(\w+) (\w+) .* R E", work.run("readelf", "-lW", "prog").stdout).groups())
    bias = 0x55550000000 if pie == "-pie" else 0
    pprof = Builder("cpu/nanoseconds")
    mapping = pprof.mapping(str(work / "prog"), bias + start, bias + start + 0x1000, offset)
    pprof.sample([pprof.location(mapping=mapping, address=bias + address)], 5)
    place = work.run("addr2line", "-e", "prog", hex(address)).stdout
    line = int(re.search(r":(\d+)", place)[1])
    assert weight(view(work, pprof, "--lines"), "self", function="heavy", line=line) == 5
    (work / "prog").rename(work / "moved")
    assert flat(view(work, pprof)) == {"[prog]": (5, 5)}


def test_column_shows_a_metric_that_is_not_time(work):
    work.write("a.c", "int main() {\n  grow();\n}\n")
    pprof = Builder("alloc_space/bytes")
    pprof.sample([pprof.location(pprof.line("main", str(work / "a.c"), 2))], 4096)
    work.write("heap.pb", pprof.bytes())
    assert "alloc_space" in work.bprof("-i", "heap.pb").stderr
    assert work.column("a.c.bprof")[2] == "4096"


@pytest.mark.parametrize("addition, fault", [
    (field(2, message(777, [1, 1])), "location is missing"),
    (field(2, message([], [1])), "one value for each type"),
    (field(4, message(777, 888)), "mapping is missing"),
    (field(4, message(777, 0, 0, message(888))), "function is missing"),
    (field(5, message(777, 888)), "string is missing"),
    (field(5, message(777, -1)), "string is missing"),
    (field(5, message(0)), "zero or repeated"),
    (field(3, message(777)) * 2, "zero or repeated"),
    (field(2, b"\x0a\x7f"), "malformed"),
    (b"\x13", "malformed"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_corrupt_files_are_refused(work, addition, fault):
    work.write("bad.pb", cpu_profile().bytes() + addition)
    errors = work.bprof("--flat", "-i", "bad.pb", status=1).stderr
    assert "bad.pb is a cut or corrupt pprof file" in errors and fault in errors
