"""What release 1.0.0 offered keeps working. offered.json holds that release's own answers."""

import json
import os

import pytest

import machine
from harness import ROOT, TESTDATA, UNPACKED

OFFERED = json.loads((TESTDATA / "release-1.0.0/offered.json").read_text())
VALUES = {"export": "dot", "sort": "own", "source-map": "a=b"}


@pytest.fixture
def inputs(work):
    work.copy(*(f"release-1.0.0/{name}" for name in ["sum.c", "perf.txt", "stacks.txt"]),
              "record/version1.bmon")
    return work


def keys_in(value, prefix=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_in(item, prefix)}
    if isinstance(value, dict):
        return {key for name, item in value.items()
                for key in {prefix + name} | keys_in(item, f"{prefix}{name}.")}
    return set()


def shortest_abbreviation(name):
    shared = [os.path.commonprefix([name, other]) for other in OFFERED["options"] if other != name]
    return name[:max(map(len, shared)) + 1]


def test_every_option_is_taken_whole_and_abbreviated(work):
    for name, kind in OFFERED["options"].items():
        value = "" if kind == "no" else "=" + VALUES.get(name, "1")
        for spelling in name, shortest_abbreviation(name):
            work.bprof(f"--{spelling}{value}", "--version")
    work.bprof("-d.", "-ix", "-n1", "-ox", "-q", "-s.x", "-h")


@pytest.mark.parametrize("arguments", OFFERED["keys"])
def test_json_has_every_key(inputs, arguments):
    keys = keys_in(json.loads(inputs.bprof(*arguments.split()).stdout))
    assert set(OFFERED["keys"][arguments].split()) <= keys


@pytest.mark.parametrize("arguments", OFFERED["text"])
def test_text_has_its_layout(inputs, arguments):
    assert inputs.bprof(*arguments.split()).stdout.splitlines() == OFFERED["text"][arguments]


@pytest.mark.parametrize("arguments", OFFERED["copies"])
def test_copies_have_their_layout(inputs, arguments):
    inputs.bprof(*arguments.split())
    assert (inputs / "sum.c.bprof").read_text().splitlines() == OFFERED["copies"][arguments]


@pytest.mark.parametrize("export", [None, "bmon", "pprof"])
def test_waiting_time_stays_whole_and_unsplit(inputs, export):
    name = "version1.bmon"
    if export:
        inputs.bprof(f"--export={export}", "-o", "copy", "-i", name)
        name = "copy"
    text = inputs.bprof("--lines", "-i", name).stdout
    assert "Over all threads: 280 ms running (31.6%), 606 ms waiting (68.4%)." in text
    assert text.split("\n\n")[1].split()[:6] == ["self", "%", "+/-", "waiting", "incl.", "+/-"]
    view = inputs.view("--lines", "-i", name)
    assert view["total"] == 885688058 and "blocked" not in view


def test_the_first_release_reads_the_time_of_a_new_profile_rightly(work):
    machine.require("the first release's source")
    work.run("git", "-C", ROOT, "archive", "--prefix=first/", "-o", work / "first.tar",
             machine.FIRST_RELEASE)
    work.run("sh", "-ec", "tar -xf first.tar; cd first; autoreconf -fi; ./configure CFLAGS=-O0; "
             "make -j2", env={"UNPACKED": str(UNPACKED)}, timeout=600)
    work.build("calls/counted.c", "calls/library.c", "runtime/common.h", flags=["-g", "-pg"],
               bmon=False)
    for option, metrics in [("--wall", ["cpu", "wall"]), ("--heap=1", ["cpu"])]:
        work.bprof("--record", "--no-report", option, "./prog", 100000)
        for metric in metrics:
            asked = ["--flat", "--json", f"--metric={metric}", "prog"]
            old = json.loads(work.run("first/bprof/bprof", *asked).stdout)
            new = json.loads(work.bprof(*asked).stdout)
            assert old["total"] == new["total"] > 0 and old["unsampled"] == new["unsampled"]
