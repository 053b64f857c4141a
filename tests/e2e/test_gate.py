"""--repeat and --fail-above. The program takes as long as it is told to, so the truth is known."""

import shutil

import pytest

import machine
from harness import TESTDATA

GATE = ["--base=base.pb", "--fail-above=10", "--lines"]


@pytest.fixture
def gate(work):
    shutil.copytree(TESTDATA / "project", work.path, dirs_exist_ok=True,
                    copy_function=shutil.copyfile)
    work.run("gcc", "-O1", "-g", "-o", "prog", "app/main.c", "util/util.c")
    return work


def save(work, name, *durations):
    """One run for each of the durations, in milliseconds."""
    work.write("durations", "".join(f"{ms}\n" for ms in durations))
    work.bprof("--record", "--no-report", f"--repeat={len(durations)}", "sh", "-c",
               "read ms <durations; sed -i 1d durations; exec ./prog $ms")
    work.bprof("--export=pprof", "-o", name, "-i", "bmon.out")


def test_each_run_keeps_its_total(gate):
    save(gate, "runs.pb", 100, 200, 300)
    gate.bprof("--export=bmon", "-o", "runs.bmon", "-i", "bmon.out")
    for name in ("bmon.out", "runs.pb", "runs.bmon"):
        totals = gate.view("--info", "-i", name)["run_totals"]
        assert sorted(totals) == pytest.approx([1e8, 2e8, 3e8], abs=3e7), name


def test_an_unchanged_program_passes_and_a_slower_one_fails(gate):
    gate.bprof("--record", "--repeat=5", "--export=pprof", "-o", "base.pb", "./prog", 200)
    assert "No regression" in gate.bprof("--record", "--repeat=5", *GATE, "./prog", 200).stderr
    said = gate.bprof("--record", "--repeat=3", *GATE, "./prog", 260, status=3).stderr
    assert "Regression" in said and f"util.c:{gate.line_of('util/util.c', 'hottest')}" in said
    gate.bprof(*GATE, "--json", "prog", status=3)
    gate.bprof("--base=base.pb", "--fail-above=50", "--lines", "prog")


def test_the_machines_pace_survives_each_export(gate):
    machine.require("x86-64")
    save(gate, "runs.pb", 100, 100, 100)
    gate.bprof("--export=bmon", "-o", "runs.bmon", "-i", "bmon.out")
    for name in ("runs.pb", "runs.bmon"):
        said = gate.bprof(f"--base={name}", "--fail-above=10", "--lines", "-i", "bmon.out").stderr
        assert "on a machine that ran 0.0%" in " ".join(said.split()), name


def test_the_spread_between_runs_is_in_the_error(gate):
    save(gate, "base.pb", 100, 300, 200)
    save(gate, "now.pb", 350, 150, 280)
    assert "No verdict" in gate.bprof(*GATE, "-i", "now.pb").stderr
    rows = gate.view("--lines", "--base=base.pb", "-i", "now.pb")["rows"]
    assert rows and not any(row["significant"] for row in rows)


def test_more_runs_than_are_kept_apart_are_refused(work):
    work.write("one.txt", "main;work 1\n")
    for number in range(2001):
        work.write(f"{number}.txt", f"main;work {number + 1}\n")
    many = [f"-i{number}.txt" for number in range(2001)]
    said = work.bprof("--base=one.txt", "--fail-above=10", "--flat", *many, status=1).stderr
    assert "limit of 2000 runs" in said


def test_two_bases_are_summed(gate):
    save(gate, "a.pb", 100)
    save(gate, "b.pb", 100)
    flat = gate.view("--flat", "--base=a.pb", "--base=b.pb", "-i", "a.pb", "-i", "b.pb")
    assert flat["total"] == 0


@pytest.mark.parametrize("options", [["--base=missing.pb"], ["--base=base.pb", "-o", "/dev/full"],
                                     ["--base=base.pb", "--focus=nothing"]], ids=" ".join)
def test_a_report_that_cannot_be_made_fails_the_gate(gate, options):
    save(gate, "base.pb", 100)
    gate.bprof("--record", "--fail-above=10", "--lines", *options, "./prog", 100, status=1)


def test_a_run_that_fails_ends_the_repeats_and_keeps_its_status(gate):
    gate.bprof("--record", "--no-report", "--repeat=3", "sh", "-c", "echo >>ran; exit 7", status=7)
    assert (gate / "ran").read_text() == "\n"


@pytest.mark.parametrize("options", [["--fail-above=10"], ["--repeat=2"],
                                     ["--fail-above=ten", "--base=b"]], ids=" ".join)
def test_wrong_usage(work, options):
    assert options[0].split("=")[0] in work.bprof(*options, status=2).stderr


def test_each_run_gets_the_same_input(work):
    work.write("text", "first\nsecond\n")
    repeat = "bprof --record --no-report --repeat=3 cat"
    assert work.run("sh", "-c", f"(read skipped; {repeat}) <text").stdout == "second\n" * 3
    assert "is a pipe" in work.run("sh", "-c", f"cat text | (sleep 0.5; {repeat})").stderr


def test_a_base_of_the_heap_is_not_judged_by_time_in_silence(gate):
    gate.bprof("--record", "--heap=1", "--export=pprof", "-o", "base.pb", "sh", "-c", "./prog 100")
    said = gate.bprof("--record", *GATE, "./prog", 100, status=None).stderr
    assert "was recorded for alloc_space" in said
