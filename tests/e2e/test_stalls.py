"""The slow line gets the time and its reason. The truth is how testdata/stalls/loops.c is built."""

import re

import pytest

import machine
from harness import TESTDATA, assert_share, weight
from record_support import without_perf

FLAGS = ["-O2", "-g", "-fno-math-errno", "-ftree-vectorize"]
RECORD = ["bprof", "--record", "--no-report"]


@pytest.fixture(autouse=True)
def processor():
    machine.require("x86-64")


def build(work, cc="gcc", *more):
    work.copy("stalls/loops.c")
    work.run(cc, *FLAGS, f"-I{TESTDATA / 'stalls'}", "-o", "prog", "loops.c", *more)


def row_of(work, kind, *options):
    """The marked line's row, and its share of all that its function took."""
    view = work.view("--lines", "--why", *options)
    line = work.line_of("loops.c", f"/* is {kind} */")
    whole = weight(view, "own", function=kind)
    rows = [row for row in view["rows"] if row["line"] == line and row["function"] == kind]
    return (rows[0], rows[0]["own"] / whole) if rows else (None, 0)


def assert_at_least(seen, floor, samples):
    if seen < floor:
        assert_share(seen, floor, samples)


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("kind, reason", [("load", "memory"), ("divide", "divide"),
                                          ("root", "divide"), ("atomic", "atomic")])
def test_the_slow_instruction_has_the_time_and_its_reason(work, cc, kind, reason):
    build(work, cc)
    summary = work.bprof("--record", "./prog", kind).stderr
    row, share = row_of(work, kind)
    assert_at_least(share, 0.85, work.view("--info")["samples"])
    assert sum(row["why"].values()) == pytest.approx(row["own"])
    assert row["why"][reason] > 0.8 * row["own"]
    assert re.search(rf"{reason}.* loops.c:{row['line']} ", summary)
    assert row_of(work, kind, "--as-sampled")[1] < 0.4


@pytest.mark.parametrize("way", ["linked", "no perf", "outside", "perf script", "pprof"])
def test_every_way_of_recording_finds_the_stall(work, way):
    build(work, "gcc", *(work.link_bmon if way == "linked" else []))
    if way in ("outside", "perf script"):
        machine.require("perf")
    if way == "perf script":
        work.run("perf", "record", "-q", "-o", "perf.data", "-e", "cpu-clock:u", "-F", 1000,
                 "./prog", "root")
        work.write("text", work.run("perf", "script", "-i", "perf.data").stdout)
    else:
        launcher = {"linked": [], "no perf": [without_perf(work), *RECORD],
                    "outside": [*RECORD, "--outside"], "pprof": RECORD}[way]
        work.run(*launcher, "./prog", "root")
    if way == "pprof":
        work.bprof("--export=pprof", "-o", "text")
    profile = ["prog", "text"] if (work / "text").exists() else []
    assert_at_least(row_of(work, "root", *profile)[1], 0.85,
                    work.view("--info", *profile)["samples"])


@pytest.mark.parametrize("samples, marker", [
    ({"before_store": 10, "store_join": 100}, "lone store"),
    ({"store_join": 100}, "lone join"),
    ({"before_store": 100, "store_join": 20}, "lone join"),
    ({"before_load": 10, "load_join": 100}, "shared join")],
    ids=["stands out", "not seen to run", "no slower than the rest", "has a rival"])
def test_a_store_that_has_no_samples_but_at_its_join(work, samples, marker):
    work.build("stalls/joins.c", flags=["-O1", "-g", "-no-pie"], bmon=False)
    symbols = {name: address for address, name in
               re.findall(r"(?m)^(\w+) \w (\w+)$", work.run("nm", "prog").stdout)}
    work.write("text", "".join(
        count * f"prog 1 1.0: 1000000 cpu-clock:u: {symbols[at]} [unknown] ({work / 'prog'})\n"
        for at, count in samples.items()))
    view = work.view("--lines", "prog", "text")
    line = work.line_of("joins.c", marker)
    assert weight(view, "own", line=line) >= list(samples.values())[-1] * 1e6


@pytest.mark.parametrize("refuses_perf", [False, True])
def test_a_page_fault_stays_on_its_store(work, refuses_perf):
    build(work)
    work.run(*([without_perf(work)] if refuses_perf else []), *RECORD, "./prog", "touch")
    row, share = row_of(work, "touch")
    giving_back = weight(work.view("--lines"), "own", line=work.line_of("loops.c", "gives them"))
    assert row["own"] / (row["own"] / share - giving_back) > 0.9
    assert row["why"]["kernel"] > 0.4 * row["own"]


@pytest.mark.parametrize("kind, reason, callee, bits", [
    ("repeat", "memory", None, None), ("library", "library", "strlen", None),
    ("system_call", "kernel", None, None), ("scalar", "float", None, 0)])
def test_other_reasons(work, kind, reason, callee, bits):
    build(work)
    work.run(*RECORD, "./prog", kind)
    row, share = row_of(work, kind)
    assert share > 0.85 and row["why"][reason] > 0.85 * row["own"]
    assert row["vector_bits"] == bits
    assert callee is None or row["library_function"] == callee


def test_packed_arithmetic_has_its_width(work):
    build(work)
    work.run(*RECORD, "./prog", "packed")
    assert row_of(work, "packed")[0]["vector_bits"] == 128


@pytest.fixture(scope="module")
def recorded(shared_work):
    machine.require("x86-64")
    build(shared_work)
    shared_work.run(*RECORD, "./prog", "root")
    return shared_work


def objdump(work, function, binary="prog"):
    listing = work.run("objdump", "-d", "--no-show-raw-insn", f"--disassemble={function}", binary)
    return {int(address, 16): text
            for address, text in re.findall(r"(?m)^ +([0-9a-f]+):\t(.*)", listing.stdout)}


def test_instructions_are_objdumps_and_add_up_to_their_lines(recorded):
    rows = recorded.view("--asm")["rows"]
    assert [row["address"] for row in rows] == list(objdump(recorded, "root"))
    assert max(rows, key=lambda row: row["self"])["instruction"].startswith("sqrtsd")
    lines = recorded.view("--lines")
    for line in {row["line"] for row in rows}:
        assert weight({"rows": rows}, "self", line=line) == weight(lines, "self", line=line,
                                                                   file="loops.c")


def test_the_listing_names_callees_and_where_jumps_land(recorded):
    text = recorded.bprof("--asm=main", "-n0").stdout
    assert re.search(r"call 0x[0-9a-f]+  <calloc@plt>", text)
    targets = re.findall(r"j\w+ 0x([0-9a-f]+)  <main\+0x", text)
    assert targets and all(f"> {target} " in text for target in targets)


@pytest.mark.parametrize("view", ["--list", "--asm"])
def test_a_function_is_chosen_by_name_pattern_or_line(recorded, view):
    line = recorded.line_of("loops.c", "value += 2.5")
    for what in ("", "=root", "=^ro.t", f"=loops.c:{line}", f"=./loops.c:{line + 1}"):
        assert {row["function"] for row in recorded.view(view + what)["rows"]} == {"root"}
    assert "matches 'divide'" in recorded.bprof(f"{view}=divide", status=1).stderr
    assert "has the line" in recorded.bprof(f"{view}=oops.c:{line}", status=1).stderr
    assert f"write {view}=root" in recorded.bprof(view, "root", status=1).stderr


def test_the_source_listing_has_every_line_with_its_cost(recorded):
    rows = recorded.view("--list")["rows"]
    first = recorded.line_of("loops.c", "LOOP root")
    source = (recorded / "loops.c").read_text().splitlines()
    assert [row["text"] for row in rows[:7]] == source[first - 1:first + 6]
    assert sum(row["own"] for row in rows) == \
        weight(recorded.view("--flat"), "own", function="root")
    assert re.search(r"divide.* +value = __builtin_sqrt", recorded.bprof("--list").stdout)


def test_a_binary_that_is_gone_gives_unknown_and_no_guess(work):
    build(work)
    work.bprof("--record", "--export=pprof", "-o", "saved", "./prog", "root")
    (work / "prog").unlink()
    row, _ = row_of(work, "root", "-i", "saved")
    assert row["why"] == {"unknown": row["own"]}
    rows = work.view("--asm", "-i", "saved")["rows"]
    assert {row["instruction"] for row in rows} == {"unknown"}
    assert weight({"rows": rows}, "self", line=row["line"]) == row["self"]


def test_the_newest_instructions_are_decoded_and_bad_bytes_are_unknown(work):
    """The function is sampled in its loop, and never runs what lies behind that."""
    work.write("wide.c", """
        int main(void) {
          for (volatile int i = 0; i < 200000000; i++) {}
          __asm__("jmp 1f; vpternlogd $150, %zmm1, %zmm2, %zmm3; .byte 0x06, 0x07; 1:");
        }""")
    work.run("gcc", "-O1", "-g", "-o", "prog", "wide.c")
    work.run(*RECORD, "./prog")
    texts = [row["instruction"] for row in work.view("--asm")["rows"]]
    at = texts.index("unknown")
    assert texts[at - 1].startswith("vpternlogd zmm3") and "ret" in texts[at + 1:]


def test_a_base_with_lines_as_sampled_shows_no_false_difference(recorded):
    recorded.bprof("--as-sampled", "--export=pprof", "-o", "old")
    for options in ([], ["--as-sampled"]):
        rows = recorded.view("--lines", "--base=old", *options)["rows"]
        assert {row["own"] for row in rows} == {0}
