"""--heap: the bytes and blocks of each line, against what the programs were built to allocate."""

import collections
import json
import os
import re
import signal

import pytest

import machine
from harness import weight
from record_support import held, without_perf

METRICS = ["alloc_space", "alloc_objects", "peak_space", "inuse_space", "inuse_objects"]
MB = 10**6
TRUTH = {"churn */": [100 * MB, 100000, 0, 0, 0], "swell */": [50 * MB, 500, 50 * MB, 0, 0],
         "leak */": [10 * MB, 2000, 0, 10 * MB, 2000]}


@pytest.fixture
def blocks(work):
    work.build("heap/blocks.c", "runtime/common.h", bmon=False, flags=["-O2", "-g"])
    return work


def record(work, *command, heap="--heap=1", launcher=(), **more):
    return work.run(*launcher, "bprof", "--record", "--no-report", heap, *command, **more)


def lines(work, metric, *options):
    return work.view("--lines", "-n", 0, f"--metric={metric}", *options)


def costs(work, marker, *options, source="blocks.c", metrics=METRICS):
    line = work.line_of(source, marker)
    return [weight(lines(work, metric, *options), "own", file=source, line=line)
            for metric in metrics]


def assert_exact(work, *options):
    assert {marker: costs(work, marker, *options) for marker in TRUTH} == TRUTH


@pytest.mark.parametrize("refuses_perf", [False, True])
def test_every_metric_is_exact_beside_cpu_time(blocks, refuses_perf):
    launcher = [without_perf(blocks)] if refuses_perf else []
    assert "warning" not in record(blocks, "./prog", launcher=launcher, unprivileged=True).stderr
    assert_exact(blocks)
    assert blocks.view("--lines")["metric"] == "alloc_space"
    spun = weight(lines(blocks, "cpu"), "inclusive", line=blocks.line_of("blocks.c", "spin */"))
    assert spun == pytest.approx(1e8, abs=3e7)


@pytest.mark.parametrize("allocator", ["libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
@pytest.mark.parametrize("way", ["linked", "preloaded"])
def test_another_allocator(work, allocator, way):
    libs = ["-Wl,--no-as-needed", f"-l:{allocator}"] if way == "linked" else []
    work.build("heap/blocks.c", "runtime/common.h", bmon=False, libs=libs)
    record(work, "./prog", env={} if libs else {"LD_PRELOAD": allocator})
    assert_exact(work)


def test_a_program_that_is_linked_with_libbmon(work):
    work.build("heap/blocks.c", "runtime/common.h")
    record(work, "./prog")
    assert_exact(work)


@pytest.mark.parametrize("frame_pointers", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
def test_a_stack_is_never_taken_for_the_one_before(work, frame_pointers):
    flags = ["-O2", "-g", frame_pointers]
    work.build("heap/twins.c", bmon=False, flags=flags)
    for name in ("one", "two"):
        work.run("gcc", *flags, "-shared", "-fPIC", f"-DLIBRARY={name}", "-o", f"{name}.so",
                 "twins.c")
    record(work, "./prog")
    flat = work.view("--flat", "-n", 0, "--focus=^shared$")
    truth = {"left": 100, "right": 1000, "detour": 10000, "sink": 110000, "one": 10**6,
             "two": 10**7}
    assert {name: weight(flat, "inclusive", function=name) for name in truth} == truth
    work.bprof("--record", "--no-report", "./prog", "spin")
    flat = work.view("--flat", "-n", 0, "--focus=^spin$")
    assert [weight(flat, "inclusive", function=name) for name in ("one", "two")] == pytest.approx(
        [1e8, 3e8], abs=4e7)


@pytest.mark.parametrize("frame_pointers", ["-fomit-frame-pointer", "-fno-omit-frame-pointer"])
def test_thousands_of_stacks_that_take_turns_keep_their_blocks_and_threads(work, frame_pointers):
    work.build("heap/paths.c", bmon=False, flags=["-O2", "-g", "-pthread", frame_pointers])
    record(work, "./prog")
    sizes = range(2048, 4096)
    threads = work.view("--info")["threads"]
    assert len(threads) == 4
    for thread in threads:
        folded = work.bprof("--export=folded", "--focus=^allocate$", f"--thread={thread['tid']}")
        found = {}
        for stack, value in (line.rsplit(" ", 1) for line in folded.stdout.splitlines()):
            digits = [{"zero": "0", "one": "1"}.get(name, "") for name in stack.split(";")]
            found[int("1" + "".join(digits), 2)] = int(value)
        assert found == {size: 5 * size for size in sizes}


def test_the_kin_of_malloc(blocks):
    record(blocks, "./prog", "functions")
    truth = {"calloc */": [300, 0], "aligned_alloc */": [640, 0], "plain memalign": [50, 0],
             "valloc */": [70, 0], "strdup */": [10, 0], "posix_memalign */": [90, 0],
             "first realloc": [5000, 0], "reallocarray */": [7000, 7000], "refused": [0, 0],
             "mmap */": [0, 0]}
    metrics = ["alloc_space", "inuse_space"]
    assert {marker: costs(blocks, marker, metrics=metrics) for marker in truth} == truth


@pytest.mark.parametrize("cc, libs", [
    ("g++", []), ("clang++", []), ("g++", ["-static-libstdc++"]), ("g++", ["-l:libjemalloc.so.2"]),
    ("g++", ["-l:libtcmalloc_minimal.so.4"])], ids=str)
def test_every_form_of_new(work, cc, libs):
    work.build("heap/forms.cpp", cc=cc, flags=["-O2", "-g", "-std=c++17"], bmon=False, libs=libs)
    assert record(work, "./prog").stdout == work.run("./prog").stdout == "thrown after 2, then 1\n"
    truth = {"// single": 10, "// array": 20, "quiet one": 30, "quiet many": 40, "wide one": 256,
             "wide many": 512, "both one": 768, "both many": 1024, "container": 4000, "lost": 77}
    for marker, size in truth.items():
        seen = costs(work, marker, source="forms.cpp", metrics=["alloc_space", "inuse_space"])
        assert seen == [size, size if marker == "lost" else 0], marker


def test_rust(work):
    work.build("heap/boxes.rs", cc="rustc", flags=["-O", "-g"], bmon=False)
    record(work, "./prog")
    assert costs(work, "vector", source="boxes.rs") == [MB, 100, 10000, 0, 0]
    assert costs(work, "leaked", source="boxes.rs") == [4000, 1, 0, 4000, 1]


def test_threads_that_free_each_other_s_blocks(blocks):
    record(blocks, "./prog", "threads")
    metrics = ["alloc_space", "inuse_space"]
    assert costs(blocks, "churn */", metrics=metrics) == [400 * MB, 0]
    assert costs(blocks, "handed over", metrics=metrics) == [MB, 0]


def test_a_block_counts_once_across_fork_and_exec(blocks):
    record(blocks, "./prog", "children")
    assert costs(blocks, "before the fork") == [MB, 1, MB, MB, 1]
    assert costs(blocks, "leak */") == [20 * MB, 4000, 20 * MB, 20 * MB, 4000]


def test_sigkill_loses_nothing(blocks):
    record(blocks, "./prog", "killed", status=None)
    assert_exact(blocks)


def test_a_thread_that_is_stopped_while_it_allocates_does_not_hold_up_the_exit(work):
    work.build("heap/parked.c", bmon=False, libs=["-pthread"])
    for _ in range(12):
        assert record(work, "./prog").stdout == "done\n"


def test_a_running_program_can_be_read(blocks):
    with held(blocks, "bprof", "--record", "--no-report", "--heap=1", "./prog", "hold") as process:
        seen = costs(blocks, "leak */", "prog")
        os.kill(process.program_pid, signal.SIGKILL)
    assert seen == TRUTH["leak */"]


def test_sampled_totals_are_unbiased_and_their_error_is_honest(blocks):
    """An error is two deviations. Of 40 runs, 11 lie beyond it about once in a million times."""
    misses, sums = 0, 0
    line = blocks.line_of("blocks.c", "leak */")
    for _ in range(40):
        record(blocks, "./prog", "leak", heap="--heap")
        (row,) = [row for row in lines(blocks, "inuse_space")["rows"] if row["line"] == line]
        low, high = lines(blocks, "inuse_space")["total_interval"]
        misses += not low <= 10 * MB <= high
        assert high - low < 7 * MB
        sums += row["own"]
    assert misses < 11
    assert sums / 40 == pytest.approx(10 * MB, rel=5 / (40 * 10 * MB / 2**17) ** 0.5)


def save(work, name, heap):
    work.bprof("--record", heap, "--export=bmon", "-o", name, "./prog")


def test_errors_hold_where_picks_weigh_differently(work):
    """Of 40 runs, 11 lie beyond an honest error about once in a million times."""
    work.build("heap/uneven.c", bmon=False)
    save(work, "exact", "--heap=1")
    misses = collections.Counter()
    for run in range(40):
        save(work, "now", "--heap")
        for metric, truth in [("alloc_objects", 205000), ("alloc_space", 22080000)]:
            for inputs in (["-i", "now"], ["-i", "now", "-i", "exact"]):
                low, high = lines(work, metric, *inputs)["total_interval"]
                misses[metric, len(inputs)] += not low <= truth * len(inputs) / 2 <= high
            for base in ["exact", "before"][:1 + (run > 0)]:
                change = work.bprof("--lines", f"--metric={metric}", f"--base={base}", "-i", "now")
                misses[metric, base] += "within sampling error" not in change.stdout
        (work / "now").rename(work / "before")
    assert max(misses.values()) < 11, misses


def test_a_base_of_fewer_runs_keeps_its_error_when_it_is_scaled(work):
    """Its 170 samples leave it uncertain by 15%, however many runs the other side has."""
    work.build("heap/uneven.c", bmon=False)
    save(work, "base", "--heap")
    record(work, "--repeat=20", "./prog", heap="--heap=4096")
    row = max(lines(work, "alloc_space", "--base=base")["rows"], key=lambda row: row["own_error"])
    assert row["own_error"] > 0.1 * 20 * 20480000


def test_a_change_shows_beside_a_large_block_that_is_sure_to_be_picked(work):
    for name, blocks in [("base", 10000), ("now", 20000)]:
        work.write("grows.c", f"""
            #include <stdlib.h>
            int main(void) {{
              void *volatile kept = malloc(1 << 30);
              for (int i = 0; i < {blocks}; i++)
                kept = malloc(4096);
            }}""")
        work.run("gcc", "-g", "-o", "prog", "grows.c")
        work.bprof("--record", "--heap", "--export=pprof", "-o", name, "./prog")
    assert "beyond sampling error" in work.bprof("--lines", "--base=base", "-i", "now").stdout


def test_the_summary_and_the_copy(blocks):
    summary = blocks.bprof("--record", "--heap=1", "./prog").stderr
    for marker, amount in [("churn */", "95.4"), ("swell */", "47.7"), ("leak */", "9.5")]:
        place = f"blocks.c:{blocks.line_of('blocks.c', marker)}"
        assert [row for row in summary.splitlines() if place in row and amount in row], summary
    assert "peak" in summary and "leaked" in summary and "its exit" not in summary
    killed = blocks.bprof("--record", "--heap=1", "./prog", "killed", status=None).stderr
    assert "1 process did not reach its exit" in killed
    assert blocks.column("blocks.c.bprof")[blocks.line_of("blocks.c", "churn */")] == "95.4M"


def test_the_summarys_tables_have_as_many_rows_as_are_asked_for(work):
    leaks = "".join(f"kept = malloc({size});\n" for size in range(1, 9))
    work.write("leaks.c", f"#include <stdlib.h>\nvoid *kept;\nint main(void) {{\n{leaks}}}\n")
    work.run("gcc", "-g", "-o", "prog", "leaks.c")
    record(work, "./prog")
    for options, rows in ([], 5), (["-n2"], 2), (["-n0"], 8):
        tables = re.split("(?i)live at the", work.bprof(*options).stderr)[1:]
        assert [table.count("leaks.c:") for table in tables] == [rows, rows]


def test_a_tidy_program_has_no_leak_and_no_cut_stack(work):
    work.build("heap/tidy.cpp", cc="g++", bmon=False)
    summary = work.bprof("--record", "--heap=1", "./prog").stderr
    assert "Truncated" not in summary
    (libraries,) = summary.split("perhaps leaked")[1].splitlines()[1:]
    assert libraries.startswith("Outside your sources") and "(100.0%)" in libraries


@pytest.mark.parametrize("heap", ["--heap=1", "--heap=64"])
def test_the_time_that_tracking_takes_is_on_no_line(work, heap):
    machine.require("perf")
    work.build("heap/tidy.cpp", cc="g++", bmon=False)
    record(work, "./prog", heap=heap)
    flat = work.view("--flat", "-n", 0, "--metric=cpu")
    assert not [row for row in flat["rows"] if re.search("track_|memo_|_gap", row["function"])]
    info = work.view("--info", "--metric=cpu")
    tracking = sum(loss["weight"] for loss in info["losses"] if loss["cause"] == "tracking-heap")
    assert tracking > 0.2 * info["cpu_time"]
    own_seconds = (info["cpu_time"] - tracking) / 1e9
    assert info["achieved_hz"] == pytest.approx(info["samples"] / own_seconds)


@pytest.mark.parametrize("form", ["pprof", "bmon"])
def test_an_export_keeps_every_metric(blocks, form):
    record(blocks, "./prog")
    blocks.bprof(f"--export={form}", "-o", "saved")
    assert_exact(blocks, "-i", "saved")


def test_a_base_and_a_filter(blocks):
    record(blocks, "./prog", "leak")
    blocks.bprof("--export=pprof", "-o", "before")
    record(blocks, "./prog")
    assert lines(blocks, "alloc_space", "--focus=swell")["total"] == 50 * MB
    assert costs(blocks, "leak */", "--base=before") == [0, 0, -10 * MB, 0, 0]
    assert costs(blocks, "churn */", "--base=before") == TRUTH["churn */"]


def test_an_allocator_that_cannot_be_seen_is_named(work):
    work.build("heap/own_malloc.c", bmon=False, flags=["-g"])
    assert "a malloc of its own" in record(work, "./prog").stderr


def test_without_the_option_malloc_is_left_alone(work):
    exported = work.run("nm", "-D", "--defined-only", work.prefix / "lib/bprof/libbmon-preload.so")
    assert not {"malloc", "free", "_Znwm"} & set(exported.stdout.split())
    maps = work.bprof("--record", "--no-report", "cat", "/proc/self/maps").stdout
    assert "libbmon-preload" in maps and "/heap/" not in maps
    assert "alloc_space" not in json.dumps(work.view("--info", "-i", "bmon.out"))


def test_a_pause_is_named_as_the_reason_for_no_allocation(work):
    result = work.bprof("--record", "--heap=1", "--no-report", "ls", env={"BPROF_PAUSED": "1"})
    assert "saw no allocation in ls; sampling was paused" in result.stderr


@pytest.mark.parametrize("link, launcher, remedy", [
    (["-static"], "", "link it without -static"), ([], "env -i", "pass both variables on to it")])
def test_a_program_that_it_cannot_enter_is_named_with_a_remedy_for_the_heap(work, link, launcher,
                                                                            remedy):
    work.build("record/steps.c", "record/spin.h", flags=["-O1", "-g", *link], bmon=False)
    messages = work.bprof("--record", "--heap", "--no-report", "sh", "-c",
                          f"{launcher} ./prog spin 0.5; true").stderr
    assert re.search(rf"--heap missed a program, because .*\(prog\); {remedy}\n", messages)
    assert "--heap=1" not in messages and "-lbmon" not in messages


@pytest.mark.parametrize("link, launcher", [(["-static"], ""), ([], "env -u LD_PRELOAD")])
def test_a_linked_libbmon_says_that_it_cannot_see_the_heap(work, link, launcher):
    work.build("heap/blocks.c", "runtime/common.h", flags=["-g", *link])
    messages = record(work, "sh", "-c", f"{launcher} ./prog; true").stderr
    assert "--heap missed prog, as nothing was preloaded" in messages
    assert not link or "link it without -static" in record(work, "./prog", status=1).stderr


@pytest.mark.parametrize("arguments", [["--record", "--outside", "./prog"], ["--attach=1"],
                                       ["--record", "./static"]], ids=" ".join)
def test_from_outside_it_is_refused(blocks, arguments):
    machine.require("perf")
    blocks.run("gcc", "-static", "-o", "static", "blocks.c")
    result = blocks.bprof("--heap", *arguments, status=None)
    assert result.returncode != 0 and re.search("--heap.* (inside|preload)", result.stderr)
    assert not (blocks / "bmon.out").exists()
