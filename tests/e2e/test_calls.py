"""Exact call counts of programs that are compiled with -pg."""

import re

import pytest

import machine
from harness import share, weight
from record_support import both_ways, profiles

ROUNDS = 1000


def build(work, cc="gcc", flags=(), bmon=True, is_static=False):
    work.copy("calls/library.c")
    flags = ["-O1", "-g", "-pg", *flags]
    if is_static:
        libs = ["library.c", "-static"]
    else:
        work.run(cc, *flags, "-shared", "-fPIC", "-o", "libshared.so", "library.c")
        libs = ["-L.", "-lshared", "-Wl,-rpath,$ORIGIN"]
    work.build("calls/counted.c", "runtime/common.h", cc=cc, flags=flags, bmon=bmon, libs=libs)


def calls(work, *options):
    rows = work.view("--flat", "-n", 0, *options, "prog")["rows"]
    return {row["function"]: row["calls"] for row in rows
            if row.get("calls") and not row["file"].endswith("common.h")}


def truth(rounds, workers=4):
    return {"main": 1, "weigh": 1, "slow": 2, "work": workers, "in_library": 10 * workers,
            "leaf": workers * (rounds + rounds // 4)}


@both_ways
@pytest.mark.parametrize("cc, flags", [
    ("gcc", []), ("clang", []), ("gcc", ["-mfentry"]), ("clang", ["-mfentry"]),
    ("gcc", ["-O2", "-fcf-protection", "-fno-plt"]), ("gcc", ["-O0", "-no-pie"])], ids=str)
def test_counts_are_exact_in_threads_and_libraries(work, cc, flags, bmon, launcher):
    if len(flags) % 2:
        machine.require("x86-64")
    build(work, cc, flags, bmon)
    assert work.run(*launcher, "./prog", ROUNDS).stderr in ("", "bprof: wrote bmon.out\n")
    assert calls(work) == truth(ROUNDS)
    assert profiles(work.path) == ["bmon.out"] and not (work / "gmon.out").exists()


def test_a_static_program(work):
    build(work, is_static=True)
    work.run("./prog", ROUNDS)
    assert calls(work) == truth(ROUNDS)


def assert_counting_is_a_loss(work):
    flat = work.view("--flat", "-n", 0, "prog")
    assert not [row for row in flat["rows"] if re.search("mcount|count_.*call", row["function"])]
    assert "counting-calls" in [loss["cause"] for loss in work.view("--info", "prog")["losses"]]


@both_ways
def test_sixteen_million_calls_and_the_time_to_count_them(work, bmon, launcher):
    build(work, bmon=bmon)
    work.run(*launcher, "./prog", 3200000, env={"BPROF_HZ": "1000"})
    assert calls(work)["leaf"] == 16 * 10**6
    assert_counting_is_a_loss(work)


def test_passing_calls_on_to_the_recorders_copy_is_counting_too(work):
    build(work)
    work.bprof("--record", "--no-report", "--hz=10000", "./prog", 10**7)
    assert calls(work) == truth(10**7)
    assert_counting_is_a_loss(work)


def test_the_first_call_from_each_place_is_counting_too(work):
    work.write("prog.c", """__attribute__((noipa)) void leaf(void) {}
        #define TEN(x) x x x x x x x x x x
        int main(void) { TEN(TEN(TEN(leaf();))) }""")
    work.run("gcc", "-O1", "-g", "-pg", "-o", "prog", "prog.c")
    work.bprof("--record", "--no-report", "--hz=10000", "--repeat=100", "./prog")
    assert calls(work)["leaf"] == 100000
    assert_counting_is_a_loss(work)


@both_ways
def test_a_handler_that_jumps_out_of_the_counting_ends_it(work, bmon, launcher):
    work.build("calls/timeout.c", "runtime/common.h", bmon=bmon, flags=["-O1", "-g", "-pg"])
    work.run(*launcher, "./prog")
    flat = work.view("--flat", "-n", 0, "prog")
    assert weight(flat, "inclusive", function="afterwards") > 1e8


@both_ways
@pytest.mark.parametrize("end, workers, status", [("fork", 5, 0), ("killed", 4, None)])
def test_a_fork_and_sigkill(work, bmon, launcher, end, workers, status):
    build(work, bmon=bmon)
    work.run(*launcher, "./prog", ROUNDS, end, status=status)
    assert calls(work) == truth(ROUNDS, workers)


def test_lines_arcs_and_exports_carry_the_counts(work):
    build(work)
    work.run("./prog", ROUNDS)
    lines = work.view("--lines", "-n", 0, "prog")
    counts = {row["line"]: row.get("calls") for row in lines["rows"] if row["function"] == "work"}
    made = [counts[work.line_of("counted.c", word)] for word in ("often", "seldom", "across")]
    assert made == [4000, 1000, 40]
    (leaf,) = [row for row in work.view("--graph", "-n", 0, "prog")["rows"]
               if row["function"] == "leaf"]
    assert [(arc["function"], arc["calls"]) for arc in leaf["callers"]] == [("work", 5000)]
    assert re.search(r"\b5000\b.* leaf\b", work.bprof("--flat", "-n", 0, "prog").stdout)
    words = work.bprof("--export=callgrind", "prog").stdout.split()
    assert "calls=4000" in words and "calls=1000" in words
    for form in ("pprof", "bmon"):
        work.bprof(f"--export={form}", "-o", form, "prog")
        assert calls(work, "-i", form) == truth(ROUNDS)
    flat = work.view("--flat", "prog")
    assert share(flat, "inclusive", function="slow") > 0.8
    assert weight(flat, "calls", function="slow") == 2


def test_a_caller_with_no_entry_in_the_graph_has_no_index(work):
    work.write("prog.c", """__attribute__((noipa)) void leaf(void) {}
        static inline __attribute__((always_inline)) void inlined(void) { leaf(); }
        int main(void) { inlined(); }""")
    work.run("gcc", "-O1", "-g", "-pg", "-o", "prog", "prog.c", *work.link_bmon)
    work.run("./prog", env={"BPROF_HZ": "1"})
    graph = work.bprof("--graph", "-n", 0, "prog").stdout
    assert " inlined" in graph and "[0]" not in graph


def test_setting_idle_threads_aside_keeps_the_rate(work):
    build(work, bmon=False)
    script = "for n in 1 2 3 4; do sleep 0.5 & done; ./prog 3000000; wait"
    work.bprof("--record", "--no-report", "--wall", "sh", "-c", script)
    summary, view = work.bprof("prog").stderr, work.bprof("--lines", "prog").stdout
    assert "Set aside" in summary
    assert re.findall(r"\d+ Hz achieved", summary) == re.findall(r"\d+ Hz achieved", view) != []


def test_a_base_subtracts_them(work):
    build(work)
    work.run("./prog", ROUNDS)
    work.bprof("--export=pprof", "-o", "before", "prog")
    work.run("./prog", ROUNDS // 5)
    assert calls(work, "--base=before") == {"leaf": -4000}


@both_ways
def test_counting_can_be_turned_off(work, bmon, launcher):
    build(work, bmon=bmon)
    work.run(*launcher, "./prog", ROUNDS, env={"BPROF_CALLS": "0"})
    assert calls(work) == {}
    assert work.view("--flat", "prog")["total"] > 5e7


def test_a_tail_call_counts_for_the_line_that_jumps(work):
    machine.require("x86-64")
    work.write("prog.c", """volatile int sink;
        __attribute__((noipa)) void leaf(int n) { sink = n; }
        __attribute__((noipa)) void middle(int n) { leaf(n + 1); }
        int main(void) { for (int i = 0; i < 300; i++) middle(i); }""")
    work.run("gcc", "-O2", "-g", "-pg", "-o", "prog", "prog.c", *work.link_bmon)
    work.run("./prog")
    made = {row["line"]: row.get("calls") for row in work.view("--lines", "-n", 0, "prog")["rows"]}
    assert (made[3], made[4]) == (300, 300)


@pytest.mark.parametrize("option", ["--thread=prog", "--from=1ms"])
def test_a_filter_that_drops_the_counts_says_so(work, option):
    build(work)
    work.run("./prog", ROUNDS)
    assert "call counts" in work.bprof("--flat", option, "prog").stderr
    assert calls(work, option) == {}


def test_a_piece_of_a_function_counts_each_call_once(work):
    """gcc cuts the rare part out of `guarded`, which `relay` inlines and then jumps to."""
    machine.require("x86-64")
    work.write("prog.c", """#include <stdio.h>
        volatile int on = 1;
        void guarded(int n) {
          if (__builtin_expect(!on, 1)) return;
          for (int i = 0; i < n; i++) printf("%d %d %d", i, n * i, n / (i + on));
          puts("a"), puts("b"), puts("c"), puts("d"), puts("e"), printf("%d %d", n, on);
        }
        __attribute__((noipa)) void relay(int n) { on = n; guarded(n); }
        int main(void) {
          void (*volatile pointer)(int) = guarded;
          pointer(3), pointer(3);
          for (int i = 0; i < 30; i++) relay(1);
          for (int i = 0; i < 5; i++) guarded(2);
        }""")
    work.run("gcc", "-O2", "-g", "-pg", "-o", "prog", "prog.c", *work.link_bmon)
    assert re.search(r"jmp .*<guarded.part", work.run("objdump", "-d", "prog").stdout)
    work.run("./prog")
    assert calls(work)["guarded"] == 37


@both_ways
def test_a_plugin_is_not_counted_for_the_one_that_had_its_place(work, bmon, launcher):
    work.build("heap/twins.c", bmon=bmon, flags=["-O2", "-g", "-pg"])
    for name in ("one", "two"):
        work.run("gcc", "-O2", "-g", "-pg", "-shared", "-fPIC", f"-DLIBRARY={name}", "-o",
                 f"{name}.so", "twins.c")
    work.run(*launcher, "./prog")
    rows = work.view("--flat", "-n", 0, "prog")["rows"]
    assert [weight({"rows": rows}, "calls", function=name) for name in ("one", "two")] == [100, 100]


@both_ways
def test_threads_that_reload_plugins_are_counted_in_little_room(work, bmon, launcher):
    names = ["one", "two", "three"]
    work.build("calls/reloads.c", bmon=bmon, flags=["-O1", "-g", "-pg", "-pthread"])
    for name in names:
        work.run("gcc", "-O1", "-g", "-pg", "-shared", "-fPIC", f"-DLIBRARY={name}", "-o",
                 f"{name}.so", "reloads.c")
    work.run(*launcher, "./prog", *(f"./{name}.so" for name in names), env={"BPROF_HZ": "10"})
    rows = work.view("--flat", "-n", 0, "prog")["rows"]
    assert [weight({"rows": rows}, "calls", function=name) for name in names] == [2000] * 3
    assert (work / "bmon.out").stat().st_size < 100000
