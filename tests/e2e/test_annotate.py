"""The main job: link with -lbmon, run, and read the .bprof files."""

import os
import re

import pytest

from harness import assert_share, weight

SOURCES = ("annotate/foo.c", "annotate/bar.c", "annotate/clock.h")
COPIES = ["bar.c.bprof", "clock.h.bprof", "foo.c.bprof"]


@pytest.fixture(scope="module")
def recorded(shared_work):
    """The classic link line, one run at the default rate, and what each part really took."""
    work = shared_work
    work.copy(*SOURCES)
    work.run("gcc", "-g", "-c", "foo.c", "bar.c")
    work.run("gcc", "-pg", "-o", "fubar", "foo.o", "bar.o", *work.link_bmon, "-lm")
    return work, [float(word) for word in work.run("./fubar", "0.4").stdout.split()]


@pytest.fixture
def project(work):
    """A short run that a test may spoil."""
    work.build(*SOURCES, flags=["-g"])
    work.run("./prog", "0.04")
    return work


def copies(work):
    return sorted(str(path.relative_to(work.path)) for path in work.path.rglob("*.bprof"))


def entry(work, name, marker):
    return work.column(name + ".bprof")[work.line_of(name, marker)]


def ticks(work, name):
    return sum(float(text) for text in work.column(name).values() if text not in "-.")


def without_column(listing, width=8):
    return b"".join(line[width:] for line in listing.splitlines(keepends=True))


def assert_refused(work, *arguments, saying, status=1, **more):
    """One message, and no file comes, goes or changes."""
    def files():
        return {path: path.read_bytes() for path in work.path.rglob("*") if path.is_file()}
    before = files()
    result = work.bprof(*arguments, status=status, **more)
    assert result.stdout == ""
    assert len(re.findall("^bprof: ", result.stderr, re.M)) == 1, result.stderr
    for words in saying:
        assert words in result.stderr
    assert files() == before


def test_each_line_gets_its_true_share(recorded):
    work, seconds = recorded
    work.bprof("fubar")
    assert copies(work) == COPIES
    assert not (work / "gmon.out").exists()
    total = sum(ticks(work, name) for name in COPIES)
    assert total == pytest.approx(100 * sum(seconds), rel=0.03, abs=1)
    lines = [("foo.c", "LIGHT"), ("bar.c", "HEAVY"), ("foo.c", "LIBRARY")]
    for (name, marker), truth in zip(lines, seconds):
        assert_share(int(entry(work, name, marker)) / total, truth / sum(seconds), total)


def test_marks_and_layout(recorded):
    work, _ = recorded
    work.bprof("fubar")
    assert entry(work, "foo.c", "NEVER") == entry(work, "bar.c", "COLD") == "-"
    assert entry(work, "foo.c", "<stdio.h>") == entry(work, "bar.c", "second source") == "."
    listing = (work / "foo.c.bprof").read_bytes()
    assert without_column(listing) == (work / "foo.c").read_bytes()
    assert all(re.fullmatch(rb" *([0-9]+|-|\.) ", line[:8]) for line in listing.splitlines())


def test_summary(recorded):
    work, _ = recorded
    result = work.bprof("fubar")
    assert result.stdout == ""
    assert "Read bmon.out" in result.stderr and "foo.c.bprof" in result.stderr
    assert result.stderr.index("HEAVY") < result.stderr.index("LIGHT")
    assert "\033" not in result.stderr
    assert work.bprof("-q", "fubar").stderr == ""


def test_self_and_inclusive_columns(recorded):
    work, _ = recorded
    lines = work.view("--lines", "fubar")
    work.bprof("--self", "--inclusive", "fubar")
    listing = (work / "foo.c.bprof").read_bytes()
    assert without_column(listing, 16) == (work / "foo.c").read_bytes()
    for marker in ("LIBRARY", "CALL", "LIGHT"):
        number = work.line_of("foo.c", marker)
        shown = listing.splitlines()[number - 1][:16].replace(b"-", b"0").split()
        assert [int(text) for text in shown] == [
            round(weight(lines, measure, file="/foo.c", line=number) / 1e7)
            for measure in ("self", "inclusive")]
    library = dict(file="/foo.c", line=work.line_of("foo.c", "LIBRARY"))
    assert weight(lines, "self", **library) < weight(lines, "own", **library) / 2


def test_defaults(project):
    (project / "prog").rename(project / "a.out")
    project.bprof()
    assert copies(project) == COPIES


def test_the_profile_names_its_own_program(project):
    project.bprof()
    assert copies(project) == COPIES


def test_no_word_is_reserved_and_options_may_be_joined(project):
    (project / "prog").rename(project / "record")
    (project / "lib").mkdir()
    project.bprof("-dlib", "-s.txt", "record", "bmon.out")
    project.bprof("record", "-s", ".txt")
    assert (project / "foo.c.txt").exists() and copies(project) == []


def test_runs_add_up_across_rates_and_load_addresses(project):
    (project / "bmon.out").rename(project / "slow")
    project.run("./prog", "0.04", env={"BPROF_HZ": "250"})
    heavy = dict(file="/bar.c", line=project.line_of("bar.c", "HEAVY"))
    parts = [weight(project.view("--lines", "prog", name), "own", **heavy)
             for name in ("slow", "bmon.out")]
    project.bprof("prog", "slow", "bmon.out")
    assert all(parts) and entry(project, "bar.c", "HEAVY") == f"{sum(parts) / 1e7:.1f}"


def test_mirror_tree_keeps_namesakes_apart(work):
    work.copy(*SOURCES)
    for name, folder in (("foo.c", "a"), ("bar.c", "b")):
        work.write(f"{folder}/util.c", (work / name).read_bytes())
    (work / "run").mkdir()
    work.run("gcc", "-g", "-I.", "-o", "run/prog", "a/util.c", "b/util.c", *work.link_bmon)
    work.run("./prog", "0.02", cwd="run")
    work.bprof("-d", "..", "-o", "one", "prog", cwd="run")
    assert copies(work) == [f"run/one/{name}.bprof" for name in ("a/util.c", "b/util.c", "clock.h")]
    work.bprof("-d../a", "-d../b", "-o", "two", "prog", cwd="run")
    assert len(list((work / "run/two").rglob("util.c.bprof"))) == 2


@pytest.mark.parametrize("save", [
    lambda text: b"\xef\xbb\xbf" + text,
    lambda text: text.replace(b"\n", b"\r\n"),
    lambda text: text.replace(b"\n", b"\r"),
    lambda text: text.replace(b"HEAVY", b"HEAVY \xe9t\xe9"),
    lambda text: text.replace(b"\n\n", b"\n\f\n").replace(b"  ", b"\t"),
    lambda text: text.rstrip(),
], ids=["bom", "crlf", "cr", "latin-1", "form-feeds", "no-final-newline"])
def test_sources_as_people_save_them(work, save):
    work.copy(*SOURCES)
    number = work.line_of("bar.c", "HEAVY")
    name = "mes données/bär 1.c"
    source = work.write(name, save((work / "bar.c").read_bytes()))
    work.run("gcc", "-g", "-o", "prog", "foo.c", name, *work.link_bmon)
    work.run("./prog", "0.04")
    work.bprof("prog")
    listing = (work / f"{name}.bprof").read_bytes()
    assert without_column(listing) == source.read_bytes()
    assert int(listing.splitlines()[number - 1][:8]) > 0
    rows = work.view("--lines", "prog")["rows"]
    (row,) = [row for row in rows if (row["file"], row["line"]) == (str(source), number)]
    assert row["text"].startswith("for (long") and row["text"].endswith("*/")


def test_a_number_too_wide_widens_the_column_by_a_tab_stop(project):
    project.bprof("--export=pprof", "-o", "sum0", "prog")
    for step in range(3):
        project.bprof("--export=pprof", "-o", f"sum{step + 1}", "prog", *[f"sum{step}"] * 200)
    project.bprof("prog", "sum3")
    assert int(entry(project, "bar.c", "HEAVY")) > 9999999
    listing = (project / "bar.c.bprof").read_bytes()
    assert without_column(listing, 16) == (project / "bar.c").read_bytes()


def test_bad_operands(project):
    assert_refused(project, "prog", "absent.out", saying=["absent.out", "No such file"])
    assert_refused(project, "absent", saying=["absent"])
    assert_refused(project, "bmon.out", "prog", saying=["bmon.out is a profile", "first"])
    assert_refused(project, "--flat", "bmon.out", saying=["-i bmon.out"])
    assert_refused(project, "foo.c", saying=["foo.c", "ELF"])
    assert_refused(project, "prog", "foo.c", saying=["foo.c"])
    assert_refused(project, "-d", "absent", "prog", saying=["absent"])
    project.write("empty", "")
    assert_refused(project, "prog", "empty", saying=["empty is empty"])
    (project / "bmon.out").unlink()
    assert_refused(project, "prog", saying=["bmon.out", "run"])


def test_no_debug_data(work):
    work.build(*SOURCES, flags=[])
    work.run("./prog", "0.04")
    assert_refused(work, "prog", saying=["prog has no debug data", "-g"])
    assert weight(work.view("--flat", "prog"), "self", function="heavy") > 0


def test_sources_elsewhere(project):
    (project / "run").mkdir()
    result = project.bprof("../prog", "../bmon.out", cwd="run", status=1)
    assert f"-d {project.path} " in result.stderr and copies(project) == []
    assert "../bar.c:" in result.stderr


def test_a_missing_source_is_named_and_the_others_are_annotated(project):
    (project / "bar.c").unlink()
    assert re.search(r"warning: .*bar\.c", project.bprof("-q", "prog").stderr)
    assert copies(project) == COPIES[1:]


def test_all_sources_missing(project):
    for name in ("foo.c", "bar.c", "clock.h"):
        (project / name).unlink()
    assert "--source-map" in project.bprof("prog", status=1).stderr


def test_nothing_is_overwritten(project):
    assert_refused(project, "-s", "", "prog", saying=["overwrite the source", "-s"])
    project.write("foo.cpp", "int another_program;\n")
    assert_refused(project, "-s", "pp", "prog", saying=["overwrite", "foo.cpp"])
    (project / "foo.c.bprof").symlink_to("bar.c")
    assert_refused(project, "prog", saying=["overwrite the source"])
    for name in ("bar.c", "prog", "bmon.out"):
        assert_refused(project, "--flat", "-o", name, "prog", saying=[name, "overwrite"])


def test_an_unwritable_place_gets_no_file_and_neither_do_the_others(work):
    work.copy(*SOURCES)
    work.write("locked/foo.c", (work / "foo.c").read_bytes())
    work.run("gcc", "-g", "-I.", "-o", "prog", "locked/foo.c", "bar.c", *work.link_bmon)
    work.run("./prog", "0.04")
    (work / "locked").chmod(0o555)
    assert_refused(work, "prog", saying=["foo.c.bprof", "denied", "-o"], unprivileged=True)
    (work / "locked").chmod(0o755)


def test_a_full_disk_leaves_the_old_copies(project):
    project.bprof("prog")
    before = {name: (project / name).read_bytes() for name in os.listdir(project.path)}
    result = project.run("sh", "-c", "ulimit -f 1; exec bprof --inclusive prog", status=1)
    assert "cannot write" in result.stderr
    assert {name: (project / name).read_bytes() for name in os.listdir(project.path)} == before


@pytest.mark.parametrize("arguments", [
    ["--frobnicate"], ["-z"], ["-d"], ["-n", "-1"], ["--sort=size"], ["--export=gif"],
    ["--flat", "--graph"], ["--json"], ["--focus=("], ["--source-map=x"], ["--serve=70000"],
    ["--record"], ["--hz=0", "--record", "true"], ["--wall"], ["--sample-period=0"],
    ["--s"], ["--flat=1"], ["-o", "-"],
], ids=" ".join)
def test_wrong_usage(work, arguments):
    assert_refused(work, *arguments, saying=[arguments[0].split("=")[0], "--help"], status=2)


def test_help_and_version(work):
    assert work.bprof("--help").stdout.startswith("Usage: bprof")
    assert re.fullmatch(r"bprof \d+\.\d+\.\d+\n", work.bprof("--version").stdout)


def test_code_that_we_did_not_write(work):
    work.build("annotate/stb_driver.c", flags=["-O2", "-g"], libs=["-lm"])
    work.run("./prog", "4", env={"BPROF_HZ": "1000"})
    work.bprof("prog")
    assert copies(work) == ["stb_driver.c.bprof"]
    work.bprof("-d", "/usr/include/stb", "-o", "out", "prog")
    total = work.view("--flat", "prog")["total"] / 1e7
    assert ticks(work, "out/stb_image_write.h.bprof") > total / 2
    assert ticks(work, "out/stb_image.h.bprof") > 0
