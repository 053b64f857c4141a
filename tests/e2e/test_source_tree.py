"""Sources are found where they are now, and only the user's count as theirs."""

import os
import re

import pytest

from lookup import PROGRAM, assert_true_frames, mark_profile, one_message, write_profile


def annotate(work, *options, binary="prog", **more):
    profile = mark_profile(work, binary, (1, 2, 4))
    return work.bprof("-q", *options, work / binary, work / profile, **more).stderr


def copies(work):
    return sorted(str(path.relative_to(work.path)) for path in work.path.rglob("*.bprof"))


def copy_to(work, directory):
    work.copy(*PROGRAM)
    (work / directory).mkdir(parents=True)
    for name in map(os.path.basename, PROGRAM):
        (work / name).rename(work / directory / name)


def annotated_in(directory):
    return [f"{directory}/{name}.bprof" for name in ("main.c", "steps.h", "work.c")]


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("is_mapped", [False, True])
@pytest.mark.parametrize("way", ["..", "{}"])
def test_out_of_tree_builds(work, cc, version, is_mapped, way):
    copy_to(work, "src")
    (work / "build").mkdir()
    flags = [f"-fdebug-prefix-map={work.path}=."] if is_mapped else []
    sources = [f"{way.format(work.path)}/src/{name}" for name in ("main.c", "work.c")]
    work.run(cc, f"-gdwarf-{version}", *flags, "-o", "../prog", *sources, cwd="build")
    (work / "build").rmdir()
    assert annotate(work) == ""
    assert copies(work) == annotated_in("src")


def test_relative_paths_are_looked_for_under_each_directory(work):
    copy_to(work, "src")
    work.run("gcc", "-g", f"-fdebug-prefix-map={work / 'src'}=.", "-o", "../prog", "main.c",
             "work.c", cwd="src")
    assert annotate(work, "-d", "src") == ""
    assert copies(work) == annotated_in("src")


@pytest.mark.parametrize("recorded", ["{}/old", "/usr/src/project"])
def test_a_moved_tree_is_found_by_a_map(work, recorded):
    copy_to(work, "old")
    recorded = recorded.format(work.path)
    work.run("gcc", "-g", f"-fdebug-prefix-map={work / 'old'}={recorded}", "-o", "../prog",
             "main.c", "work.c", cwd="old")
    (work / "old").rename(work / "new")
    assert "--source-map" in annotate(work, status=1)
    annotate(work, f"--source-map={recorded[:-1]}=new", status=1)
    assert annotate(work, f"--source-map={recorded}/=new") == ""
    assert copies(work) == annotated_in("new")


def test_a_tree_built_through_a_symbolic_link(work):
    copy_to(work, "real/src")
    (work / "real/build").mkdir()
    (work / "link").symlink_to("real/build")
    work.run("gcc", "-g", "-o", work / "prog", "../src/main.c", "../src/work.c", cwd="link",
             env={"PWD": str(work / "link")})
    assert f"{work.path}/link".encode() in (work / "prog").read_bytes()
    assert annotate(work, cwd="real") == ""
    assert copies(work) == annotated_in("real/src")


def test_files_of_one_name_stay_apart(work):
    work.copy("symbol/mark.h")
    for n, folder in enumerate("ab", 1):
        work.write(f"{folder}/util.c", f'#include "../mark.h"\nstatic void help(void) {{\n'
                   f"MARK({n});\n}}\nvoid {folder}(void) {{ help(); }}\n")
        work.run("gcc", "-g", "-c", "util.c", cwd=folder)
    work.run("gcc", "-shared", "-o", "prog", "a/util.o", "b/util.o")
    profile = mark_profile(work, "prog", (1, 2))
    work.bprof("-o", "out", "prog", profile)
    assert [work.column(f"out/{folder}/util.c.bprof")[3] for folder in "ab"] == ["1", "2"]
    assert len(work.view("--flat", "prog", profile)["rows"]) == 2


def test_a_missing_source_is_named_once(work):
    work.build(*PROGRAM, bmon=False)
    (work / "work.c").unlink()
    one_message(annotate(work), "work.c is missing")
    assert copies(work) == ["main.c.bprof", "steps.h.bprof"]
    one_message(annotate(work, "--base=made.pb"), "work.c is missing")


@pytest.mark.parametrize("cc, has_checksums", [("gcc", False), ("clang", True)])
def test_edited_and_touched_sources(work, cc, has_checksums):
    work.build(*PROGRAM, cc=cc, flags=("-gdwarf-5",), bmon=False)
    assert_true_frames(work)
    later = (work / "prog").stat().st_mtime + 10
    os.utime(work / "work.c", (later, later))
    if has_checksums:
        assert annotate(work) == ""
    else:
        one_message(annotate(work), "work.c was edited or touched")
    assert "work.c.bprof" in copies(work)
    work.write("work.c", "\n" + (work / "work.c").read_text())
    os.utime(work / "work.c", (later, later))
    one_message(annotate(work), "work.c was edited")


def test_a_path_of_libc_is_not_taken_for_the_users(work):
    libc = os.path.realpath(work.run("gcc", "-print-file-name=libc.so.6").stdout.strip())
    address = int(re.search(r"(\w+) T qsort@", work.run("nm", "-D", libc).stdout)[1], 16)
    profile = write_profile(work, libc, [address], are_offsets=False, is_program=False)
    result = work.bprof("--flat", "-i", profile)
    assert result.stderr == ""
    (row,) = work.view("--lines", "-i", profile)["rows"]
    assert row["file"].startswith("[libc.so.6]/stdlib/"), "libc6-dbg must be installed"
    relative = row["file"].split("/", 1)[1]
    work.write(relative, "mine\n" * 2000)
    (row,) = work.view("--lines", "-d", ".", "-i", profile)["rows"]
    assert (row["own"], row["text"]) == (0, None)
    (row,) = work.view("--lines", "--source-map=[libc.so.6]=.", "-i", profile)["rows"]
    assert (row["own"], row["file"]) == (1, str(work / relative))


def test_bad_directories_and_maps_are_refused(work):
    work.build(*PROGRAM, bmon=False)
    one_message(annotate(work, "-d", "absent", status=1), "absent")
    one_message(annotate(work, "-d", "main.c", status=1), "main.c is not a directory")
    one_message(annotate(work, "--source-map=/old=absent", status=1), "absent")
    assert "OLD=NEW" in annotate(work, "--source-map=/old", status=2)
