"""Debug data is found wherever it was put, and never taken from another build."""

import os
import random

import pytest

from lookup import (PROGRAM, Frame, assert_true_frames, build_id, frames_at_marks, mark_profile,
                    one_message, read_frames, true_frames)


def build(work, *flags, output="prog"):
    work.build(*PROGRAM, flags=("-O2", "-g", *flags), output=output, bmon=False)


def split(work, place, link=True):
    """Moves the debug data of prog to `place`."""
    (work / place).parent.mkdir(parents=True, exist_ok=True)
    work.run("objcopy", "--only-keep-debug", "prog", place)
    work.run("objcopy", "--strip-all", *([f"--add-gnu-debuglink={place}"] if link else []), "prog")


def build_id_path(work):
    identity = build_id(work, "prog")
    return f"debug/.build-id/{identity[:2]}/{identity[2:]}.debug"


def annotate(work, **more):
    return work.bprof("-q", "prog", mark_profile(work, "prog", [2]), **more).stderr


def assert_lines_without_inlining(work, *words):
    stacks, warnings = frames_at_marks(work, "prog", (1, 2, 4))
    assert stacks == [[frames[0]._replace(function=frames[-1].function)]
                      for frames in true_frames(work)]
    one_message(warnings, *words)


@pytest.mark.parametrize("identity", ["sha1", "none"])
@pytest.mark.parametrize("place", ["prog.dbg", ".debug/prog.dbg", ".debug/prog", "debug/prog.dbg",
                                   "debug{}/prog.dbg"])
def test_debuglink(work, place, identity):
    build(work, f"-Wl,--build-id={identity}")
    split(work, place.format(work.path))
    assert_true_frames(work, "--debug-dir=debug")


def test_build_id_directory(work):
    build(work)
    split(work, build_id_path(work), link=False)
    assert_true_frames(work, "--debug-dir=debug")
    one_message(annotate(work, status=1), "prog", "no debug data")


def test_a_missing_debug_file_is_named(work):
    build(work)
    split(work, "debug/prog.dbg")
    one_message(annotate(work, status=1), "prog.dbg is missing", "--debug-dir")


@pytest.mark.parametrize("identity", ["sha1", "none"])
def test_a_debug_file_of_another_build_is_refused(work, identity):
    build(work, f"-Wl,--build-id={identity}")
    split(work, "prog.dbg")
    build(work, "-O0", f"-Wl,--build-id={identity}", output="other")
    work.run("objcopy", "--only-keep-debug", "other", "prog.dbg")
    stacks, warnings = frames_at_marks(work, "prog", [2])
    assert stacks == [[]]
    one_message(warnings, "prog.dbg is of another build")


def test_no_server_is_asked(work):
    build(work)
    work.run("strip", "prog")
    profile = mark_profile(work, "prog", [2])
    work.run("strace", "-f", "-o", "calls", "-e", "trace=%network,openat", "bprof", "--flat", "-i",
             profile, env={"DEBUGINFOD_URLS": f"file://{work / 'server'}",
                           "ASAN_OPTIONS": "detect_leaks=0"})
    calls = (work / "calls").read_text()
    assert profile in calls
    assert "socket(" not in calls and "debuginfod" not in calls and "/server" not in calls


def test_zstd_gives_lines_or_says_why_not(work):
    build(work)
    work.run("objcopy", "--compress-debug-sections=zstd", "prog")
    stacks, warnings = frames_at_marks(work, "prog", (1, 2, 4))
    if stacks != true_frames(work):
        assert stacks[1] == [Frame("work", "", 0)]
        one_message(warnings, "zstd", "--decompress-debug-sections")
        one_message(annotate(work, status=1), "zstd")


def build_with_dwz(work, version, *options):
    build(work, f"-gdwarf-{version}")
    build(work, f"-gdwarf-{version}", "-Wl,-z,now", output="twin")
    work.run("dwz", *options, "-m", "common.debug", "prog", "twin")


@pytest.mark.parametrize("version", [4, 5])
def test_dwz(work, version):
    build_with_dwz(work, version)
    assert_true_frames(work)
    work.write("debug/common.debug", (work / "common.debug").read_bytes())
    (work / "common.debug").unlink()
    assert_true_frames(work, "--debug-dir=debug")
    assert_lines_without_inlining(work, "common.debug is missing")
    work.write("common.debug", (work / "twin").read_bytes())
    assert_lines_without_inlining(work, "common.debug is of another build")


def test_dwz_with_shared_declarations(work):
    for output in ("twin", "prog"):
        work.build("symbol/names.cc", "symbol/mark.h", cc="g++", output=output, bmon=False,
                   flags=("-g", "-O1", f"-Wl,--build-id=0x{output.encode().hex()}"))
    before = frames_at_marks(work, "prog", range(1, 13))
    work.run("dwz", "-m", "common.debug", "prog", "twin")
    assert ".debug_info" in work.run("readelf", "-SW", "common.debug").stdout
    split(work, "prog.dbg")
    work.run("objcopy", "--compress-debug-sections", "common.debug")
    assert read_frames(work, "-i", "made.pb") == before


def test_dwz_in_the_standard_form_is_named(work):
    build_with_dwz(work, 5, "--dwarf-5")
    assert_lines_without_inlining(work, "dwz --dwarf-5")


@pytest.mark.parametrize("version", [4, 5])
def test_missing_split_units_are_named(work, version):
    build(work, "-gsplit-dwarf", f"-gdwarf-{version}")
    unit = work / "prog-work.dwo"
    unit.unlink()
    assert_lines_without_inlining(work, "work.dwo is missing")
    os.mkfifo(unit)
    assert_lines_without_inlining(work, "work.dwo is missing")


def test_a_package_of_split_units_is_named(work):
    build(work, "-gsplit-dwarf", "-gdwarf-4")
    work.run("dwp", "-e", "prog")
    for unit in work.path.glob("*.dwo"):
        unit.unlink()
    assert_lines_without_inlining(work, "cannot read", "prog.dwp")


@pytest.mark.parametrize("identity", ["sha1", "none"])
def test_a_rebuilt_program_is_refused_and_a_touched_one_is_not(work, identity):
    flags = ("-g", f"-Wl,--build-id={identity}")
    sources = ("symbol/callers.c", "symbol/plain.c", "symbol/burn.h")
    work.build(*sources, flags=flags)
    work.run("./prog")
    work.build(*sources, flags=flags)
    assert work.bprof("-q", "-o", "out", "prog").stderr == ""
    work.write("callers.c", (work / "callers.c").read_text().replace("0.3", "0.4"))
    work.run("gcc", *flags, "-o", "prog", "callers.c", "plain.c", *work.link_bmon)
    for arguments in (["prog"], ["prog", "bmon.out"], ["-i", "bmon.out"]):
        one_message(work.bprof(*arguments, status=1).stderr,
                    "prog was rebuilt after bmon.out was recorded; run it again")
    assert not list(work.path.glob("*.bprof"))


def test_the_profile_of_another_program_says_whose_it_is(work):
    build(work)
    (work / "elsewhere").mkdir()
    build(work, "-O0", output="elsewhere/prog")
    result = work.bprof("elsewhere/prog", mark_profile(work, "prog", [2]), status=1)
    one_message(result.stderr, f"is a profile of {work / 'prog'}, not of elsewhere/prog")


def test_a_moved_or_renamed_program_is_found(work):
    build(work)
    profile = mark_profile(work, "prog", (1, 2, 4))
    (work / "copies").mkdir()
    (work / "prog").rename(work / "copies/prog")
    assert read_frames(work, "--debug-dir=copies", "-i", profile) == (true_frames(work), "")
    (work / "copies/prog").rename(work / "renamed")
    assert read_frames(work, "renamed", profile) == (true_frames(work), "")


@pytest.mark.parametrize("fate, cause", [
    ("gcc -g -O1 -shared -fPIC -o libh.so hidden.c", "was rebuilt"), ("rm libh.so", "is missing"),
    ("rm libh.so && mkfifo libh.so", "pipe"), ("ln -sf /dev/zero libh.so", "device"),
    ("rm libh.so && mkdir libh.so", "directory"), ("truncate -s 2000 libh.so", "cut short"),
    ("echo text > libh.so", "not an ELF"),
])
def test_a_library_that_changed_lends_no_lines(work, fate, cause):
    work.build("symbol/hidden.c", "symbol/mark.h", output="libh.so",
               flags=("-g", "-shared", "-fPIC"), bmon=False)
    profile = mark_profile(work, "libh.so", (1, 2))
    work.run("sh", "-c", fate)
    stacks, warnings = read_frames(work, "-i", profile)
    assert stacks == [[], []]
    one_message(warnings, "libh.so", cause)


@pytest.mark.parametrize("name, cause", [("main.c", "not an ELF"), ("main.o", "object file"),
                                         (".", "directory"), ("absent", "No such file")])
def test_what_is_no_executable_is_refused(work, name, cause):
    build(work)
    work.run("gcc", "-c", "main.c")
    one_message(work.bprof(name, mark_profile(work, "prog", [2]), status=1).stderr, name, cause)


def test_damaged_debug_data_does_no_harm(work):
    work.build("symbol/names.cc", "symbol/mark.h", cc="g++", bmon=False)
    profile = mark_profile(work, "prog", range(1, 13))
    sections = [line.split("]")[1].split() for line in
                work.run("readelf", "-SW", "prog").stdout.splitlines() if ".debug_" in line]
    whole, chance = (work / "prog").read_bytes(), random.Random(1)
    for _ in range(60):
        damaged = bytearray(whole)
        _, _, _, offset, size, *_ = chance.choice(sections)
        for _ in range(4):
            damaged[int(offset, 16) + chance.randrange(int(size, 16))] = chance.randrange(256)
        work.write("prog", bytes(damaged))
        assert work.view("--lines", "prog", profile)["total"] == sum(range(1, 13))
        result = work.bprof("-q", "prog", profile, status=None)
        assert result.returncode in (0, 1)
        assert all(line.startswith("bprof: ") for line in result.stderr.splitlines())
