"""Stacks and names are as the source has them, whatever the compiler and the linker did."""

import os
import sys

import pytest

import machine
from harness import share, weight

RECORD = ("--record", "--no-report")


def build_calls(work, cc="gcc", *flags):
    work.build("symbol/calls.c", "symbol/burn.h", cc=cc, output="libdoor.so", bmon=False,
               flags=["-O2", "-g", "-shared", "-fPIC", "-DLIBRARY", "-Dbottom=inner_bottom"])
    work.build("symbol/calls.c", cc=cc, flags=["-O2", "-g", *flags], bmon=False,
               libs=[work / "libdoor.so"])


def stacks_of(work, *arguments):
    """Each from main inward, the heaviest first."""
    work.bprof(*RECORD, "./prog", *arguments)
    stacks = [row["frames"][::-1] for row in work.view("--stacks", "prog")["rows"]]
    return [frames[frames.index("main"):] for frames in stacks if "main" in frames]


def line_share(work, marker, measure="inclusive"):
    return share(work.view("--lines", "--focus=^main$"), measure, file="calls.c",
                 line=work.line_of("calls.c", marker))


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_tail_calls_are_rebuilt_only_where_there_is_one_way(work, cc):
    build_calls(work, cc)
    assert stacks_of(work, "chain")[0][:4] == ["main", "top", "middle", "bottom"]
    assert line_share(work, "first jump") > 0.9 and line_share(work, "second jump") > 0.9
    assert stacks_of(work, "library")[0][:3] == ["main", "exported", "inner_bottom"]
    assert line_share(work, "leaves the library") > 0.9
    assert stacks_of(work, "abroad")[0][:2] == ["main", "measure"]
    assert line_share(work, "jumps abroad", "own") > 0.85
    assert stacks_of(work, "fork")[0][:2] == ["main", "bottom"]


@pytest.mark.parametrize("debug", ["-g", "-g0"])
def test_a_split_function_is_one_frame_and_recursion_stays(work, debug):
    build_calls(work, "gcc", debug)
    assert "split.part" in work.run("nm", "prog").stdout
    assert stacks_of(work, "split")[0] == ["main", "split"]
    assert sorted(stacks_of(work, "recursion")[:2]) == \
        [["main", "split"], ["main", "split", "split"]]


@pytest.mark.parametrize("cc, linker", [("clang", "lld"), ("gcc", "gold"), ("gcc", "mold")])
def test_a_folded_function_is_the_one_that_was_called_or_has_all_names(work, cc, linker):
    build_calls(work, cc, f"-fuse-ld={linker}", "-ffunction-sections", "-Wl,--icf=all",
                *(["-fno-ipa-icf"] if cc == "gcc" else []))
    addresses = {line.split()[0] for line in work.run("nm", "prog").stdout.splitlines()
                 if line.endswith((" twin", " never_called"))}
    assert len(addresses) == 1
    assert stacks_of(work, "twin")[0] == ["main", "twin"]
    hottest = work.view("--lines")["rows"][0]
    assert hottest["line"] - work.line_of("calls.c", "the twin's loop") in (0, 1) \
        or (linker == "mold" and hottest["line"] == 0)
    assert stacks_of(work, "pointer")[0] == ["main", "never_called or twin"]


@pytest.mark.parametrize("cc", ["g++", "clang++"])
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_coroutines_regions_and_lambdas_are_the_users(work, cc, level):
    work.build("symbol/tasks.cc", "symbol/burn.h", cc=cc, bmon=False,
               flags=[level, "-g", "-std=c++20", "-fopenmp", "-pthread"])
    work.bprof(*RECORD, "./prog")
    rows = work.view("--flat")["rows"]
    for start, seconds in (("north::flow", 0.1), ("south::flow", 0.2), ("in_parallel", 0.15)):
        heaviest = max(row["inclusive"] for row in rows if row["function"].startswith(start))
        assert heaviest / 1e9 == pytest.approx(seconds, abs=0.03), start
    assert not [row for row in rows if row["function"].startswith((".omp", "flow"))]
    (closure,) = [row for row in rows if row["function"].startswith("main::")
                  and "operator()" in row["function"]]
    assert (closure["file"], closure["line"]) == (str(work / "tasks.cc"),
                                                  work.line_of("tasks.cc", "the lambda"))


@pytest.mark.parametrize("debug", ["-g", "-Cdebuginfo=0"])
def test_rust_impls_of_clone_are_demangled_whole(work, debug):
    work.write("app.rs", """
        struct Sheet(u64);
        impl Clone for Sheet {
            #[inline(never)]
            fn clone(&self) -> Sheet {
                Sheet((0..150_000_000).fold(self.0, |n, i| n.wrapping_mul(n) ^ i))
            }
        }
        fn main() { println!("{}", Sheet(std::env::args().count() as u64).clone().0); }""")
    work.run("rustc", "-O", debug, "-o", "prog", "app.rs")
    work.bprof(*RECORD, "./prog")
    assert share(work.view("--flat"), "inclusive",
                 function="<app::Sheet as core::clone::Clone>::clone") > 0.8


@pytest.mark.parametrize("recorder", [[], ["--outside"]], ids=["libbmon", "outside"])
def test_assembly_goes_by_its_function_and_finds_its_caller(work, recorder):
    machine.require("x86-64", *(["perf"] if recorder else []))
    work.copy("symbol/leaves.asm")
    work.write("main.c", """
        void plain_leaf(void), saving_leaf(void);
        int main(void) {
          for (int i = 0; i < 150; i++) { plain_leaf(); saving_leaf(); }
        }""")
    work.run("nasm", "-f", "elf64", "leaves.asm")
    work.run("gcc", "-O0", "-g", "-o", "prog", "main.c", "leaves.o")
    work.bprof(*RECORD, *recorder, "./prog")
    flat = work.view("--flat")
    assert all(0.3 < share(flat, "self", function=name) < 0.7
               for name in ("plain_leaf", "saving_leaf"))
    assert share(flat, "inclusive", function="__libc_start_main_impl") > 0.95


def test_nameless_code_is_grouped_by_its_functions(work):
    build_calls(work)
    start = next(int(line.split()[0], 16) for line in work.run("nm", "prog").stdout.splitlines()
                 if line.endswith(" twin"))
    work.run("strip", "prog")
    work.bprof(*RECORD, "./prog", "twin")
    flat = work.view("--flat")
    heaviest = flat["nameless_functions"][0]
    assert heaviest["start"] == start and heaviest["self"] > 0.9 * flat["total"]
    assert weight(flat, "self", function="[prog]") >= heaviest["self"]
    assert f"prog+{start:#x}" in work.bprof("--flat").stdout


def test_a_library_from_memory_is_found_by_its_build_id(work):
    build_calls(work)
    load = ("import ctypes, os; memory = os.memfd_create('door');"
            "os.write(memory, open('libdoor.so', 'rb').read());"
            "ctypes.CDLL(f'/proc/self/fd/{memory}').exported(1)")
    work.bprof(*RECORD, sys.executable, "-c", load)
    os.renames(work / "libdoor.so", work / "kept" / "deep" / "any-name")
    assert weight(work.view("--flat"), "inclusive", function="inner_bottom") == 0
    assert weight(work.view("--flat", "--debug-dir=kept"), "inclusive",
                  function="inner_bottom") > 0.07e9


def test_cycles_of_both_kinds_of_core_count_and_other_events_are_named(work):
    work.write("perf.txt", "".join(
        f"app 7 1.00000{i}: {period} {event}: 4011{i}0 {name}+0x1 (/gone/app)\n"
        for i, (period, event, name) in enumerate([
            (5, "cpu_atom/cycles/P", "small"), (900, "cpu_core/cycles/P", "big"),
            (40, "cache-misses", "big")])))
    result = work.bprof("--flat", "-i", "perf.txt")
    assert "leaving out cache-misses;" in result.stderr
    assert work.view("--flat", "-i", "perf.txt")["total"] == 905
    assert work.view("--flat", "--metric=cpu_atom/cycles/P", "-i", "perf.txt")["total"] == 5
