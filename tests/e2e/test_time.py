"""Samples keep their time: --from and --to, --timeline, --export=firefox, and kinds of waiting."""

import collections
import json
import random
import re

import pytest

import machine
from harness import TESTDATA, weight, workspace
from pprof_files import Builder
from record_support import build, near, seconds

MS = 10**6
RECORD = ("bprof", "--record", "--no-report", "-q")


def perf_text(samples):
    """From (milliseconds, thread, function) entries of 1 ms each. A name's length is its line."""
    return "".join(f"prog 7/{thread} {1766000000 + time // 1000}.{time % 1000:03}000: {MS:10} "
                   f"task-clock: \n\t 1000 {name} (/opt/gone)\n  a.c:{len(name)}\n"
                   "\t 2000 main (/opt/gone)\n  a.c:9\n\n" for time, thread, name in samples)


@pytest.fixture
def two_phases(work):
    """load() takes the first 300 ms of thread 7; serve() the 700 ms after that, in thread 8."""
    work.write("a.c", "line\n" * 9)
    work.write("perf.txt", perf_text((time, 7, "load") if time < 300 else (time, 8, "serve")
                                     for time in range(1000)))
    return work


def by_function(work, *options):
    view = work.view("--flat", "-i", "perf.txt", *options)
    return {row["function"]: row["self"] / MS for row in view["rows"] if row["self"]}


@pytest.mark.parametrize("options, truth", [
    ("--to=0.3", {"load": 300}), ("--from=300ms", {"serve": 700}),
    ("--from=0.25 --to=350000us", {"load": 50, "serve": 50}), ("--from=-0.1", {"serve": 100}),
    ("--to=-0.8s", {"load": 200}), ("--from=0.01m --to=1h", {"serve": 400}),
    ("--from=0.2 --to=0.4 --thread=8", {"serve": 100}),
])
def test_a_stretch_has_exactly_its_samples(two_phases, options, truth):
    assert by_function(two_phases, *options.split()) == truth


def test_copies_exports_and_bases_follow_the_stretch(two_phases):
    work, stretch = two_phases, ["-i", "perf.txt", "--from=0.2", "--to=0.5"]
    summary = work.bprof(*stretch).stderr
    assert "the stretch from 200 ms to 500 ms of a run of 999 ms" in summary
    assert [work.column("a.c.bprof")[line] for line in (4, 5)] == ["10.0", "20.0"]
    assert work.bprof("--export=folded", *stretch).stdout.split() == [
        "main;load", str(100 * MS), "main;serve", str(200 * MS)]
    work.bprof("--export=pprof", "-o", "part.pb.gz", *stretch)
    assert work.view("--flat", "-i", "part.pb.gz")["total"] == 300 * MS
    for base in "perf.txt", "part.pb.gz":
        view = work.view("--flat", f"--base={base}", *stretch)
        assert (view["total"], view["base_total"]) == (0, 300 * MS)
    assert "has no times" in work.bprof("--flat", "--base=part.pb.gz", *stretch).stderr


@pytest.mark.parametrize("options, status, cause", [
    ("--from=5", 1, "whose run took 999 ms"), ("--to=-2", 1, "whose run took 999 ms"),
    ("--from=0.5 --to=0.2", 1, "leave nothing"), ("--from=soon", 2, "such as 1.5"),
    ("--to=1.5d", 2, "such as 1.5"), ("--from=nan", 2, "such as 1.5"), ("--to=--1", 2, "such as"),
])
def test_a_stretch_outside_the_run_is_refused(two_phases, options, status, cause):
    run = two_phases.bprof("--lines", "-i", "perf.txt", *options.split(), status=status)
    assert cause in run.stderr and run.stdout == ""


@pytest.mark.parametrize("option", ["--from=0.1", "--to=0.1", "--timeline", "--export=firefox"])
def test_a_profile_without_times_is_refused(two_phases, option):
    two_phases.write("stacks.txt", "main;f 3\n")
    for name in TESTDATA / "record/version1.bmon", "stacks.txt":
        run = two_phases.bprof(option, "-i", "perf.txt", "-i", name, status=1)
        assert f"{name} has no times" in run.stderr


def test_the_timeline_has_each_thread_and_line_in_its_bins(two_phases):
    view = two_phases.view("--timeline", "-i", "perf.txt", "--from=0.1")
    early = 200 * MS // view["bin_ns"]
    lanes = {(thread["thread"], thread["name"]): thread["weights"] for thread in view["threads"]}
    lanes.update({row["line"]: row["weights"] for row in view["rows"]})
    assert set(lanes) == {(7, "prog"), (8, "prog"), 4, 5}
    assert len({len(weights) for weights in lanes.values()}) == 1
    assert lanes[7, "prog"] == lanes[4] and lanes[8, "prog"] == lanes[5]
    assert (sum(lanes[4][:early]), sum(lanes[4][early:])) == (200 * MS, 0)
    assert (sum(lanes[5][:early]), sum(lanes[5][early:])) == (0, 700 * MS)


@pytest.mark.parametrize("columns", [60, 80, 140])
def test_the_drawn_timeline_fits_and_shows_the_phases(two_phases, columns):
    text = two_phases.bprof("--timeline", "-i", "perf.txt", env={"COLUMNS": str(columns)}).stdout
    assert max(map(len, text.splitlines())) <= columns
    load, serve = (re.search(f"a.c:{line} +[0-9.]+% ( *)([▁-█]+)\n", text) for line in (4, 5))
    assert load[1] == "" and len(serve[1]) in (len(load[2]), len(load[2]) - 1)
    assert len(serve[2]) / len(load[2]) == pytest.approx(7 / 3, abs=0.4)


def gecko_samples(profile):
    """(thread, time, [(location, line), ...]) of each sample, read by the file's own schemas."""
    def rows(table):
        return [{name: row[at] for name, at in table["schema"].items()} for row in table["data"]]
    for thread in profile["threads"]:
        stacks, frames = rows(thread["stackTable"]), rows(thread["frameTable"])
        for sample in rows(thread["samples"]):
            path, stack = [], sample["stack"]
            while stack is not None:
                frame = frames[stacks[stack]["frame"]]
                path.append((thread["stringTable"][frame["location"]], frame["line"]))
                stack = stacks[stack]["prefix"]
            yield thread["tid"], sample["time"], path


def test_the_firefox_export_has_every_sample_in_order_with_its_lines(work):
    chance = random.Random(14)
    names = ["f", 'q"\\', "</script>", "größe"]
    samples = [(time, chance.choice([7, 8]), chance.choice(names)) for time in range(500)]
    work.write("perf.txt", perf_text(samples))
    profile = json.loads(work.bprof("--export=firefox", "-i", "perf.txt").stdout)
    assert (profile["meta"]["version"], profile["meta"]["interval"]) == (24, 1)
    assert {"libs", "processes", "pausedRanges"} <= set(profile)
    exported = [(time, thread, [place.split(" (")[0] for place, _ in path], path[0][1])
                for thread, time, path in gecko_samples(profile)]
    assert exported == [(time, thread, [name, "main"], len(name))
                        for time, thread, name in sorted(samples, key=lambda sample: sample[1])]


def start_of(work):
    return work.view("--info", "prog")["start"] / 1e9


@pytest.mark.parametrize("death", [[], [9]], ids=["exits", "killed"])
@pytest.mark.parametrize("way", ["linked", "recorded", "outside"])
def test_the_phases_of_a_run_are_told_apart(work, way, death):
    if way == "outside":
        machine.require("perf")
    build(work, "phases.c", bmon=way == "linked")
    launcher = {"linked": (), "recorded": RECORD, "outside": (*RECORD, "--outside")}[way]
    rest = float(work.run(*launcher, "./prog", *death, status=None).stdout) - start_of(work)
    whole, early, late = (work.view("--lines", "prog", *stretch)
                          for stretch in ([], [f"--to={rest}"], [f"--from={rest}"]))
    assert [seconds(work, view, phase, "phases.c") for view in (early, late)
            for phase in ("loading", "serving")] == [near(0.15), 0, 0, near(0.25)]
    assert early["total"] + late["total"] == whole["total"]
    work.bprof("--export=bmon", f"--from={rest}", "-o", "late", "prog")
    saved = work.view("--lines", "prog", "late")
    assert (saved["total"], saved["unsampled"]) == (late["total"], whole["unsampled"])
    assert work.view("--lines", "prog", "late", f"--to={rest}")["total"] == 0


def test_runs_that_are_summed_each_count_from_their_own_start(work):
    build(work, "phases.c", bmon=False)
    rests = []
    for name in "one", "two":
        rests.append(float(work.run(*RECORD, "./prog").stdout) - start_of(work))
        (work / "bmon.out").rename(work / name)
    totals = [work.view("--lines", f"--to={min(rests)}", "prog", *names)["total"]
              for names in (["one"], ["two"], ["one", "two"])]
    assert totals[0] + totals[1] == totals[2] and min(totals) > 0


@pytest.fixture(scope="module")
def pool(prefix):
    with workspace(prefix) as work:
        build(work, "pool.c", bmon=False, flags=("-O0", "-g"))
        work.summary = work.bprof("--record", "--wall", "./prog").stderr
        yield work


def test_a_lack_of_cpus_is_not_blocking(pool):
    rows = {row["line"]: row for row in pool.view("--lines", "prog")["rows"]
            if row["file"] == str(pool / "pool.c")}
    busy, idle = (rows[pool.line_of("pool.c", marker)] for marker in ["the work", "the idle wait"])
    # Three threads take turns, so each waits about twice as long as it runs, or longer.
    assert busy["runnable"] > 0.9e9 and busy["blocked"] < 0.05e9
    assert idle["blocked"] > 0.4e9 and idle["system_call"] == "read"
    assert re.search(r"runnable +blocked +in ", pool.bprof("--lines", "prog").stdout)
    assert "short of CPUs" in pool.summary


def save_waits(work, unexplained_stack):
    profile = Builder("cpu/nanoseconds", "wall/nanoseconds")
    profile.sample(["main", "work"], 500 * MS, 500 * MS)
    for stack, milliseconds, why in [(["main", "work"], 200, "runnable"),
                                     (["main", "nap"], 300, "blocked"),
                                     (unexplained_stack, 40, "waiting")]:
        profile.sample(stack, 0, milliseconds * MS, labels={"bprof::why": why})
    (work / "waits.pb").write_bytes(profile.bytes())


def test_time_that_a_hypervisor_took_does_not_hide_the_kinds_of_waiting(work):
    save_waits(work, [])
    view = work.view("--lines", "-i", "waits.pb")
    assert (view["runnable"], view["blocked"]) == (200 * MS, 300 * MS)
    assert "40.0 ms is of neither kind" in work.bprof("--flat", "-i", "waits.pb").stdout


def test_kinds_of_waiting_are_not_shown_where_a_lines_waiting_has_none(work):
    save_waits(work, ["main", "nap"])
    assert "blocked" not in work.view("--lines", "-i", "waits.pb")


def test_threads_go_by_their_start_routines(pool):
    threads = pool.view("--info", "prog")["threads"]
    assert collections.Counter(thread["start_routine"] for thread in threads) == {
        "main": 1, "crunch": 3, "listen_idly": 1}
    assert all(thread["runnable"] > thread["blocked"] for thread in threads
               if thread["start_routine"] == "crunch")
    chosen = pool.view("--flat", "--thread=listen_idly", "prog")
    assert chosen["total"] > 0 and weight(chosen, "inclusive", function="crunch") == 0
    assert re.search(r"\d+ listen_idly .*·{5}", pool.bprof("--timeline", "prog").stdout)


def test_the_summary_sets_aside_threads_that_only_wait(pool):
    assert re.search(r"Set aside below: .* did nothing but wait \(.*listen_idly", pool.summary)
    assert "the idle wait" not in pool.summary and "the work" in pool.summary
    assert float(pool.column("pool.c.bprof")[pool.line_of("pool.c", "the idle wait")]) > 40


@pytest.mark.parametrize("samples, running_ms, is_idle", [(1, 10, True), (3, 10, False),
                                                          (1, 100, False)])
def test_a_chance_sample_does_not_make_a_waiting_thread_busy(work, samples, running_ms, is_idle):
    profile = Builder("samples/count", "wall/nanoseconds")
    busy, quiet = {"thread": "busy", "tid": 1}, {"thread": "quiet", "tid": 2}
    work.write("a.c", "work\nwake\nnap\n")
    working, waking, napping = ([profile.location(profile.line("f", "a.c", n))] for n in (1, 2, 3))
    profile.sample(working, 500, 500 * MS, labels=busy)
    profile.sample(waking, samples, running_ms * MS, labels=quiet)
    profile.sample(napping, 500, 500 * MS, labels={**quiet, "bprof::why": "blocked"})
    (work / "waits.pb").write_bytes(profile.bytes())
    summary = work.bprof("-i", "waits.pb").stderr
    assert ("did nothing but wait (quiet)" in summary) == is_idle


def test_adjoining_stretches_of_waiting_add_up_to_the_whole(pool):
    cuts = [0, 0.0123, 0.2, 0.2005, 0.51, 1000]
    parts = [pool.view("--flat", "prog", f"--from={start}", f"--to={end}")
             for start, end in zip(cuts, cuts[1:])]
    whole, timeline = pool.view("--flat", "prog"), pool.view("--timeline", "prog")
    for key in "total", "samples", "blocked", "runnable":
        assert sum(part[key] for part in parts) == whole[key]
    assert sum(sum(thread["weights"]) for thread in timeline["threads"]) == whole["total"]


def test_the_firefox_export_shows_waiting_on_its_line(pool):
    profile = json.loads(pool.bprof("--export=firefox", "prog").stdout)
    paths = [path for _, _, path in gecko_samples(profile)]
    line = pool.line_of("pool.c", "the idle wait")
    idle = [path for path in paths if path[0][0].startswith("[blocked in read]")
            and any(place.startswith("listen_idly (") and at == line for place, at in path)]
    assert len(idle) > 400
    assert len(paths) == pytest.approx(pool.view("--flat", "prog")["total"] / MS, abs=1)
