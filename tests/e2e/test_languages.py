"""Functions have the names that their programmers know, and stay apart."""

import shutil

import pytest

from harness import assert_share, share, weight
from lookup import frames_at_marks

NAMES = ("symbol/names.cc", "symbol/mark.h")
CPLUSPLUS_NAMES = [
    "scale(int)", "scale(float)", "scale(Point const&, unsigned long)", "left::step()",
    "right::step()", "(anonymous namespace)::Box::get()", "(anonymous namespace)::Box::get() const",
    "shapes::area(char const*)", "f"]


def names_at_marks(work, marks, *options):
    stacks, warnings = frames_at_marks(work, "prog", marks, *options)
    assert warnings == ""
    return [frames[0].function for frames in stacks]


@pytest.mark.parametrize("flags", ["-O0", "-O1", "-O1 -flto", "-O1 -gdwarf-4 -fdebug-types-section",
                                   "-O1 -gsplit-dwarf"])
def test_gcc_names_are_the_same_in_every_build(work, flags):
    work.build(*NAMES, cc="g++", flags=("-g", *flags.split()), bmon=False)
    assert names_at_marks(work, range(1, 13)) == CPLUSPLUS_NAMES + [
        f"main::{{lambda#{n}}}::operator()(int) const" for n in (1, 2, 3)]


def test_clang_names_agree_with_those_of_gcc(work):
    work.build(*NAMES, cc="clang++", flags=("-g", "-O1", "-fno-unroll-loops"), bmon=False)
    names = names_at_marks(work, range(1, 13))
    assert names[:9] == CPLUSPLUS_NAMES
    assert len(set(names[9:])) == 3


def test_linkage_names_on_request(work):
    work.build(*NAMES, cc="g++", flags=("-g", "-O0"), bmon=False)
    assert names_at_marks(work, (5, 8, 9), "--no-demangle") == [
        "_ZN5rightL4stepEv", "_ZN6shapes4areaEPKc", "f"]


@pytest.mark.parametrize("debug", ["-g", "-g0"])
@pytest.mark.parametrize("cc, names", [("gcc", ["check", "check", "scaled"]),
                                       ("g++", ["check(int)", "check(int)", "scaled(int, int)"])])
def test_clones_belong_to_their_function(work, cc, names, debug):
    work.build("symbol/clones.c", "symbol/mark.h", cc=cc, flags=("-O2", debug), bmon=False)
    symbols = work.run("nm", "prog").stdout
    assert ".cold" in symbols and ".constprop" in symbols
    assert names_at_marks(work, (1, 2, 3)) == names
    assert len(work.view("--flat", "-i", "made.pb")["rows"]) == 2


def test_fortran(work):
    work.build("symbol/waves.f90", cc="gfortran", flags=("-g", "-O0"))
    work.run("./prog", env={"BPROF_HZ": "250"})
    work.bprof("prog")
    column = work.column("waves.f90.bprof")
    assert max((n for n in column if column[n] not in ".-"), key=lambda n: float(column[n])) == \
        work.line_of("waves.f90", "! hot")
    flat = work.view("--flat", "prog")
    for function in ("waves::total", "surf"):
        assert_share(share(flat, "inclusive", function=function), 1, flat["samples"])
    assert weight(work.view("--flat", "--no-demangle", "prog"), "inclusive",
                  function="__waves_MOD_total") > 0


@pytest.mark.parametrize("rustc", sorted({shutil.which("rustc") or "rustc",
                                          shutil.which("rustc", path="/usr/bin") or "rustc"}))
@pytest.mark.parametrize("mangling", [(), ("-Csymbol-mangling-version=v0",)])
def test_rust(work, rustc, mangling):
    work.copy("symbol/collatz.rs")
    work.run(rustc, "-g", "-O", *mangling, "-o", "prog", "collatz.rs")
    work.bprof("--record", "./prog")
    assert float(work.column("collatz.rs.bprof")[work.line_of("collatz.rs", "// hot")]) > 0
    flat = work.view("--flat", "prog")
    assert max(flat["rows"], key=lambda row: row["own"])["function"] == "collatz::numbers::steps"
    for closure in ("collatz::main::{closure#0}", "collatz::main::{closure#1}"):
        assert weight(flat, "inclusive", function=closure) > 0
    assert not [row for row in flat["rows"] if row["function"].startswith(("_ZN", "_R"))]
