"""The line is the right one, whatever compiled and linked the program."""

import pytest

from harness import assert_share, share, weight
from lookup import (PROGRAM, Frame, assert_true_frames, frame, frames_at_marks, mark, mark_profile,
                    read_frames, text_section, write_profile)

LINKERS = ["bfd", "gold", "lld", "mold"]


def build(work, *flags, cc="gcc", sources=PROGRAM):
    work.build(*sources, flags=("-g", *flags), cc=cc, bmon=False)


def annotate_marks(work, *marks):
    return work.bprof("-q", "prog", mark_profile(work, "prog", marks)).stderr


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("flags", [
    *(f"-O{level} -gdwarf-{version}" for level in range(4) for version in (4, 5)),
    "-O2 -gdwarf-2", "-O2 -gdwarf-3", "-O2 -gdwarf-5 -gdwarf64", "-O2 -g1", "-O2 -g3",
    "-O2 -gsplit-dwarf -gdwarf-4", "-O2 -gsplit-dwarf -gdwarf-5", "-O2 -gz=zlib",
    "-O2 -Wl,--compress-debug-sections=zlib-gnu", "-O2 -Wl,--build-id=none",
])
def test_compilers_and_debug_formats(work, cc, flags):
    work.copy(*PROGRAM)
    work.run(cc, "-g", *flags.split(), "-c", "main.c", "work.c")
    work.run(cc, *flags.split(), "-o", "prog", "main.o", "work.o")
    assert_true_frames(work)
    assert annotate_marks(work, 2) == ""
    column = work.column("work.c.bprof")
    assert column[work.line_of("work.c", "#include")] == "."
    assert column[work.line_of("work.c", "MARK(2)")] == "1"
    assert column[work.line_of("work.c", "calls outer")] == "-"
    assert work.column("main.c.bprof")[work.line_of("main.c", "calls work")] == "-"


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("layout", ["-pie", "-no-pie", "-static"])
def test_linkers_with_objects_of_both_compilers(work, linker, layout):
    work.copy(*PROGRAM)
    work.run("gcc", "-O2", "-g", "-c", "main.c")
    work.run("clang", "-O2", "-gdwarf-4", "-c", "work.c")
    work.run("gcc", f"-fuse-ld={linker}", layout, "-o", "prog", "main.o", "work.o")
    assert_true_frames(work)


@pytest.mark.parametrize("cc, flags", [("gcc", "-flto"), ("gcc", "-flto -gdwarf-4"),
                                       ("clang", "-flto -fuse-ld=lld")])
def test_link_time_optimization_inlines_across_files(work, cc, flags):
    build(work, "-O2", *flags.split(), cc=cc)
    assert_true_frames(work)
    assert frames_at_marks(work, "prog", [3])[0] == [
        [frame(work, "across", "work.c", "MARK(3)"), frame(work, "main", "main.c", "calls across")]]
    rows = work.view("--flat", "-i", "made.pb")["rows"]
    assert {row["function"]: row["file"] for row in rows} == {
        "across": str(work / "work.c"), "main": str(work / "main.c")}


def test_another_architecture(work):
    build(work, "-O2", cc="aarch64-linux-gnu-gcc")
    assert_true_frames(work)


@pytest.mark.parametrize("linker", LINKERS)
@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_a_discarded_function_lends_nothing(work, cc, linker):
    build(work, "-O0", "-ffunction-sections", "-Wl,--gc-sections", f"-fuse-ld={linker}", cc=cc,
          sources=("symbol/discarded.c", "symbol/mark.h"))
    source = (work / "discarded.c").read_text().splitlines()
    dead = {n for n, text in enumerate(source, 1) if "/* dead */" in text}
    live = text_section(work, "prog")
    stacks, _ = read_frames(work, "-i", write_profile(work, "prog", live, are_offsets=False))
    seen = {frame for frames in stacks for frame in frames}
    assert {f.function for f in seen if f.line} == {"main"}
    assert Frame("_start", "", 0) in seen
    assert not {f.function for f in seen} & {"unused", "bump"}
    assert not {f.line for f in seen} & dead
    annotate_marks(work, 1)
    assert {work.column("discarded.c.bprof")[line] for line in dead} == {"."}


def test_assembly_does_not_get_the_line_before_it(work):
    build(work, "-O0", sources=("symbol/assembly.c", "symbol/mark.h"))
    assert frames_at_marks(work, "prog", (1, 2))[0] == [
        [frame(work, "before", "assembly.c", "MARK(1)")], [Frame("bare", "", 0)]]


def test_lines_that_the_source_does_not_have(work):
    build(work, "-O0", "-w", cc="clang", sources=("symbol/generated.c", "symbol/mark.h"))
    warnings = annotate_marks(work, 1, 2, 3, 4)
    assert warnings.count("grammar.y") == 1
    lines = work.view("--lines", "prog", "made.pb")
    assert lines["total"] == weight(lines, "self", function="main") == 10
    assert weight(lines, "self", file="/generated.c", line=900) == 2
    assert weight(lines, "self", file="/grammar.y", line=7) == 3
    assert weight(lines, "self", line=0) == 4


@pytest.mark.parametrize("strip", ["--strip-all", "--discard-all"])
def test_a_stripped_static_function_is_not_its_neighbour(work, strip):
    work.build("symbol/hidden.c", "symbol/mark.h", output="libh.so", flags=("-shared", "-fPIC"),
               bmon=False)
    work.run("strip", strip, "libh.so")
    result = work.bprof("--stacks", "-i", mark_profile(work, "libh.so", (1, 2)))
    assert f"libh.so+{mark(work, 'libh.so', 2):#x}" in result.stdout
    assert result.stderr == ""
    flat = work.view("--flat", "-i", "made.pb")
    assert {row["function"]: row["self"] for row in flat["rows"]} == {"exported": 1, "[libh.so]": 2}


@pytest.mark.parametrize("cc, objdump, flags", [
    ("gcc", "objdump", "-fuse-ld=bfd"), ("gcc", "objdump", "-fuse-ld=gold"),
    ("gcc", "objdump", "-fuse-ld=lld"), ("gcc", "objdump", "-fcf-protection -Wl,-z,ibtplt"),
    ("aarch64-linux-gnu-gcc", "aarch64-linux-gnu-objdump", "-fuse-ld=bfd"),
])
def test_stubs_are_named_as_objdump_names_them(work, cc, objdump, flags):
    build(work, *flags.split(), cc=cc, sources=("symbol/clones.c", "symbol/mark.h"))
    labels = [line.split() for line in work.run(objdump, "-d", "prog").stdout.splitlines()
              if line.endswith("@plt>:")]
    stubs = {name[1:-2]: int(address, 16) for address, name in labels}
    assert "puts@plt" in stubs
    stacks, _ = read_frames(work, "-i", write_profile(work, "prog", stubs.values(), False))
    assert [frames[0].function for frames in stacks] == list(stubs)


@pytest.mark.parametrize("cc, flags", [
    ("gcc", "-O2 -fuse-ld=bfd"), ("gcc", "-O0 -fuse-ld=gold"),
    ("clang", "-O2 -fuse-ld=lld"), ("clang", "-O1 -fuse-ld=mold"),
])
def test_real_runs_put_time_on_the_calling_lines(work, cc, flags):
    work.copy("symbol/callers.c", "symbol/plain.c", "symbol/burn.h")
    work.run(cc, flags.split()[0], "-c", "plain.c")
    work.run(cc, *flags.split(), "-g", "-o", "prog", "callers.c", "plain.o", *work.link_bmon)
    for run in "ab":
        work.run("./prog", env={"BPROF_HZ": "250"})
        (work / "bmon.out").rename(work / run)
    lines = work.view("--lines", "prog", "a", "b")
    assert lines["total"] == pytest.approx(1.6e9, rel=0.1)

    def check(measure, truth, marker=None, **keys):
        if marker:
            keys.update(file="callers.c", line=work.line_of("callers.c", marker))
        assert_share(share(lines, measure, **keys), truth, lines["samples"])

    check("inclusive", 1 / 8, "one part")
    check("inclusive", 3 / 8, "three parts")
    check("own", 6 / 8, file="burn.h")
    check("self", 0, file="callers.c")
    check("own", 2 / 8, "no debug data")
    check("inclusive", 2 / 8, "after plain")
    check("inclusive", 2 / 8, "never returns")
    flat = work.view("--flat", "prog", "a", "b")
    assert_share(share(flat, "inclusive", function="plain"), 2 / 8, flat["samples"])
