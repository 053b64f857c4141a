"""--base: did my change help?"""

import os
import re

import pytest

import machine
from harness import ROOT, weight

SOURCES = ("annotate/foo.c", "annotate/bar.c", "annotate/clock.h")
HEAVY_LOOP = "  for (long i = 0; i < 1000000; i++) sink ^= i;"


def record(work):
    work.run("gcc", "-g", "-o", "prog", "foo.c", "bar.c", *work.link_bmon)
    work.run("./prog", "0.1", env={"BPROF_HZ": "1000"})


def edit(work, name, old, new):
    text = (work / name).read_text()
    assert old in text
    work.write(name, text.replace(old, new, 1))


@pytest.fixture
def saved(work):
    work.copy(*SOURCES)
    record(work)
    work.bprof("--export=pprof", "-o", "base.pb.gz", "prog")
    return work


def heavy_row(work, *options):
    view = work.view("--lines", *options, "prog")
    line = work.line_of("bar.c", "HEAVY")
    (row,) = [r for r in view["rows"] if r["file"] == str(work / "bar.c") and r["line"] == line]
    return row


def test_signed_differences_and_marks(work):
    work.write("old.txt", "main;slow 1000\nmain;same 500\nmain;gone 200\n")
    work.write("new.txt", "main;slow 400\nmain;same 520\nmain;added 100\n")
    options = ["--base=old.txt", "-i", "new.txt"]
    flat = work.view("--flat", *options)
    assert (flat["total"], flat["base_total"]) == (-680, 1700)
    assert [(row["function"], row["self"], row["significant"]) for row in flat["rows"][:4]] == [
        ("slow", -600, True), ("gone", -200, True), ("added", 100, True), ("same", 20, False)]
    for view in ("--flat", "--lines", "--stacks", "--graph"):
        text = work.bprof(view, *options).stdout
        assert re.search(r"-600 +-35\.3% .*\* .*slow", text)
        assert re.search(r"\+20 +\+1\.2% [^*]*same", text)


def test_a_profile_does_not_differ_from_itself(saved):
    for base in ("base.pb.gz", "bmon.out"):
        result = saved.bprof("--lines", f"--base={base}", "prog")
        assert result.stderr == ""
        rows = saved.view("--lines", f"--base={base}", "prog")["rows"]
        assert rows and not any(row["own"] or row["self"] or row["inclusive"] for row in rows)


def test_lines_that_an_edit_moved_are_still_the_same_lines(saved):
    before = heavy_row(saved)["own"]
    edit(saved, "bar.c", "static volatile", "/* above the function */\n\nstatic volatile")
    edit(saved, "bar.c", HEAVY_LOOP, "  sink = 1;\n\n  " + HEAVY_LOOP)
    record(saved)
    row = heavy_row(saved, "--base=base.pb.gz")
    assert row["own_base"] == before
    assert row["own"] == heavy_row(saved)["own"] - before
    result = saved.bprof("-q", "--base=base.pb.gz", "prog")
    assert result.stderr == ""
    shown = saved.column("bar.c.bprof")[row["line"]]
    assert shown == "-" if row["own"] == 0 else shown[0] == "+-"[row["own"] < 0]


def test_a_removed_line_keeps_its_time_under_its_function(saved):
    before = heavy_row(saved)["own"]
    edit(saved, "bar.c", HEAVY_LOOP + " /* HEAVY */\n", "")
    record(saved)
    view = saved.view("--lines", "--base=base.pb.gz", "prog")
    assert weight(view, "own", function="heavy", line=0) == -before
    assert "removed" in saved.bprof("--lines", "--base=base.pb.gz", "prog").stdout


def test_a_base_saved_after_the_edit_follows_functions_and_says_so(saved):
    before = heavy_row(saved)["own"]
    edit(saved, "bar.c", "static volatile", "\n\n\nstatic volatile")
    built = (saved / "prog").stat().st_mtime
    os.utime(saved / "bar.c", (built + 60, built + 60))
    saved.bprof("--export=pprof", "-o", "late.pb.gz", "prog")
    record(saved)
    assert heavy_row(saved, "--base=late.pb.gz")["own_base"] == before
    assert "before you edit" in saved.bprof("--lines", "--base=late.pb.gz", "prog").stderr


def test_a_bmon_base_of_a_rebuilt_program_is_refused(saved):
    (saved / "bmon.out").rename(saved / "old.out")
    edit(saved, "bar.c", "1000000", "2000")
    record(saved)
    assert "--export=pprof" in saved.bprof("--flat", "--base=old.out", "prog", status=1).stderr


def test_unlike_units_are_not_compared(saved):
    saved.write("counts.txt", "main 5\n")
    message = saved.bprof("--flat", "--base=counts.txt", "prog", status=1).stderr
    assert "counts.txt" in message and "cannot be compared" in message


def test_the_tutorial(work):
    work.copy("demo/words.c", "demo/grid.c")
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "doc/tutorial.md").read_text(), re.S)
    found, _, _, confirmed, listed, decoded, mended = (work.run("sh", "-ec", block)
                                                       for block in blocks)
    if machine.has("x86-64"):
        assert re.search(r"memory.* 18 .*grid\[row\]\[column\]", listed.stdout)
        assert re.search(r"memory .* mov ", decoded.stdout)
    assert re.search(r"now: -.* beyond sampling error", mended.stderr)
    assert "strlen(text)" in re.search(r".*words\.c:\d+.*", found.stderr)[0]
    assert "beyond sampling error" in confirmed.stdout
    first_row = re.search(r".*words\.c:.*", confirmed.stdout)[0]
    assert re.search(r" -[\d.]+ m?s .* \* .*words\.c:21 .*i < size", first_row)


def test_a_base_from_another_checkout_and_program_name(saved):
    for name in ("old", "new"):
        (saved / name).mkdir()
        saved.run("cp", "foo.c", "bar.c", "clock.h", name)
    edit(saved, "new/bar.c", HEAVY_LOOP, "  sink = 1;\n\n  " + HEAVY_LOOP)
    for name in ("old", "new"):
        saved.run("gcc", "-g", "-o", name, "foo.c", "bar.c", *saved.link_bmon, cwd=name)
        saved.run(f"./{name}", "0.1", env={"BPROF_HZ": "1000"}, cwd=name)
    old = saved.view("--lines", "old", cwd="old")
    before = weight(old, "own", file="bar.c", line=saved.line_of("old/bar.c", "HEAVY"))
    view = saved.view("--lines", "--base=../old/bmon.out", "new", cwd="new")
    assert weight(view, "own_base", file="new/bar.c",
                  line=saved.line_of("new/bar.c", "HEAVY")) == before > 0
    flat = saved.view("--flat", "--base=../old/bmon.out", "new", cwd="new")
    for function in ("_start", "main", "heavy"):
        (row,) = [row for row in flat["rows"] if row["function"] == function]
        assert row["inclusive_base"] == weight(saved.view("--flat", "old", cwd="old"), "inclusive",
                                               function=function)


@pytest.mark.parametrize("base", ["absent.pb.gz", "bmon.out"])
def test_a_base_that_cannot_serve_is_refused_before_recording(saved, base):
    before = (saved / "bmon.out").read_bytes()
    result = saved.bprof("--record", f"--base={base}", "echo", "ran", status=1)
    assert result.stdout == "" and base in result.stderr and "--export=pprof" in result.stderr
    assert (saved / "bmon.out").read_bytes() == before


def test_standard_input_is_not_read_twice(work):
    assert "only once" in work.bprof("--flat", "--base=-", "-i", "-", status=2).stderr
