"""What --export writes, as the tools that it is meant for read it."""

import json
import random
import re

import pytest

from harness import weight
from pprof_files import Builder, decode, flat, go_pprof, go_top

HOSTILE = ['</script>"\\', "a;b", "new\nline", "\x1b[2J", "&lt;\\N", "#hash", "x" * 20000, "é{|}"]


@pytest.fixture(scope="module")
def recorded(shared_work):
    """A run of pair.c, saved as pprof; the program is gone afterwards."""
    work = shared_work
    work.build("formats/pair.c", flags=("-O1", "-g", "-Wl,--build-id=0x0123abcd0123abcd"))
    work.run("./prog", 5000000, env={"BPROF_HZ": "1000"})
    work.flat, work.lines = work.view("--flat", "prog"), work.view("--lines", "prog")
    work.bprof("--export=pprof", "-o", "prog.pb.gz", "prog")
    work.bprof("--export=pprof", "--uncompressed", "-o", "prog.pb", "prog")
    work.bprof("--export=callgrind", "-o", "callgrind.out", "prog")
    work.bprof("--export=dot", "-o", "graph.dot", "prog")
    (work / "prog").unlink()
    return work


def test_go_pprof_needs_no_binary(recorded):
    total, rows = go_top(recorded, "prog.pb.gz")
    assert (total, rows) == (recorded.flat["total"], flat(recorded.flat))
    line = recorded.line_of("pair.c", "inlined loop")
    _, rows = go_top(recorded, "-lines", "prog.pb")
    ours = weight(recorded.lines, "self", file="pair.c", line=line)
    assert rows[f"spin {recorded / 'pair.c'}:{line}"][0] == ours > 0
    raw = go_pprof(recorded, "-raw", "prog.pb.gz")
    assert "samples/count cpu/nanoseconds" in raw and "0123abcd0123abcd" in raw
    assert "thread:[prog]" in raw and "PeriodType: cpu nanoseconds" in raw
    assert "spin (inline)" in go_pprof(recorded, "-top", "prog.pb.gz")


def test_gzipped_and_bare_files_hold_the_same(recorded):
    packed, bare = (recorded / "prog.pb.gz").read_bytes(), (recorded / "prog.pb").read_bytes()
    assert packed[:2] == b"\x1f\x8b" != bare[:2] and decode(packed) == decode(bare)


def test_bprof_needs_no_binary_even_after_pprof_rewrote_the_file(recorded):
    go_pprof(recorded, "-proto", "-output=rewritten.pb.gz", "prog.pb.gz")
    for name in ("prog.pb.gz", "rewritten.pb.gz"):
        result = recorded.bprof("--flat", "--json", "-i", name)
        view = json.loads(result.stdout)
        assert result.stderr == "" and flat(view) == flat(recorded.flat)
        for key in ("total", "samples", "unsampled", "truncated"):
            assert view[key] == recorded.flat[key]


def callgrind_annotate(work, name, *options):
    result = work.run("callgrind_annotate", "--threshold=100", "--show-percs=no", *options, name)
    assert result.stderr == ""
    return re.sub(r"(?<=\d),(?=\d)", "", result.stdout)


def callgrind_functions(work, name, *options):
    text = callgrind_annotate(work, name, "--auto=no", *options)
    costs = {}
    for cost, function in re.findall(r"^ *(\d+) +\S*?:(\S+) \[", text, re.M):
        costs[function] = costs.get(function, 0) + int(cost)
    return int(re.search(r"(\d+) +PROGRAM TOTALS", text)[1]), costs


def test_callgrind_costs_by_function_and_line(recorded):
    total, own = callgrind_functions(recorded, "callgrind.out")
    _, inclusive = callgrind_functions(recorded, "callgrind.out", "--inclusive=yes")
    assert total == recorded.flat["total"]
    for name in ("heavy", "spin"):
        assert own[name] == flat(recorded.flat)[name][0]
    for name in ("main", "descend", "light", "heavy"):
        assert inclusive[name] == flat(recorded.flat)[name][1]
    cost = re.search(r"^ *(\d+) .*heavy loop", callgrind_annotate(recorded, "callgrind.out"), re.M)
    assert int(cost[1]) == weight(recorded.lines, "self", file="pair.c",
                                  line=recorded.line_of("pair.c", "heavy loop"))


def test_callgrind_annotate_has_the_callers_in_the_sources_own_directory(recorded):
    text = callgrind_annotate(recorded, "callgrind.out", "--auto=no", "--tree=caller")
    assert re.search(r"< pair.c:\w+ .*\n.*\* +pair.c:heavy ", text)


def graph(work, text):
    """The lines that Graphviz draws in each node, by its first; and its edges."""
    result = work.run("dot", "-Tjson", input=text)
    assert result.stderr == ""
    drawn = json.loads(result.stdout)
    nodes = [{**node, "lines": [op["text"] for op in node["_ldraw_"] if op["op"] == "T"]}
             for node in drawn.get("objects", [])]
    edges = {(nodes[e["tail"]]["lines"][0], nodes[e["head"]]["lines"][0]): e["label"].strip()
             for e in drawn.get("edges", [])}
    return {node["lines"][0]: node for node in nodes}, edges


def hue(node):
    return float(node["color"].split()[0])


def test_dot_shows_calls_and_heat(recorded):
    nodes, edges = graph(recorded, (recorded / "graph.dot").read_text())
    assert {("main", "heavy"), ("descend", "descend"), ("light", "spin")} <= set(edges)
    percent = 100 * flat(recorded.flat)["heavy"][1] / recorded.flat["total"]
    assert nodes["heavy"]["lines"][2].startswith(f"{percent:.2f}%")
    assert hue(nodes["main"]) < hue(nodes["heavy"]) < hue(nodes["light"])


def export(work, kind, folded, *options):
    return work.bprof(f"--export={kind}", "-i", "-", *options, input=folded)


def test_dot_is_pruned(work):
    nodes, edges = graph(work, export(work, "dot", "main;a 990\nmain;b 6\nmain;c 4\n").stdout)
    assert set(nodes) == {"main", "a", "b"} and set(edges) == {("main", "a"), ("main", "b")}
    chain = ";".join(f"f{n}" for n in range(5000)) + " 1\n"
    assert "150 of 5000 functions" in export(work, "dot", chain).stdout


def test_differences(work):
    work.write("old.txt", "main;fixed 60\nmain;same 30\nmain;gone 10\n")
    new = "main;fixed 10\nmain;same 30\nmain;added 20\n"
    assert export(work, "folded", new, "--base=old.txt").stdout == (
        "main;added 0 20\nmain;fixed 60 10\nmain;gone 10 0\nmain;same 30 30\n")
    nodes, edges = graph(work, export(work, "dot", new, "--base=old.txt").stdout)
    assert edges["main", "fixed"].startswith("-50.00%") and hue(nodes["fixed"]) > 0.6
    assert edges["main", "added"].startswith("+20.00%") and hue(nodes["added"]) == 0
    export(work, "callgrind", new, "--base=old.txt", "-o", "diff.out")
    assert re.search(r"60 +100 +PROGRAM TOTALS", callgrind_annotate(work, "diff.out"))
    export(work, "pprof", new, "--base=old.txt", "-o", "diff.pb.gz")
    total, rows = go_top(work, "diff.pb.gz", unit="count")
    assert (total, rows["fixed"], rows["added"]) == (100, (-50, -50), (20, 20))


def test_fractions_and_negatives_are_never_lost_silently(work):
    crumbs = "".join(f"main;f{n} 0.25\n" for n in range(40))
    assert "rounded" in export(work, "pprof", crumbs, "-o", "crumbs.pb.gz").stderr
    assert go_top(work, "crumbs.pb.gz", unit="count")[0] == 10
    assert weight(work.view("--flat", "-i", "crumbs.pb.gz"), "self", function="f7") == 0.25
    assert "rounded" in export(work, "callgrind", crumbs, "-o", "crumbs.out").stderr
    assert callgrind_functions(work, "crumbs.out")[0] == 10
    result = export(work, "callgrind", "a 7\nb -3\n")
    assert "totals: 7 3" in result.stdout and "negative" in result.stderr
    result = export(work, "folded", "a 7\nb -3\n")
    assert result.stdout == "a 7\nb -3\n" and "negative" in result.stderr
    result = work.bprof("--export=pprof", "-o", "huge", "-i", "-", input="a 1e19\n", status=1)
    assert "too large" in result.stderr and not (work / "huge").exists()


def test_names_stay_text(work):
    pprof = Builder('odd "metric"\n/un\\it')
    for name in HOSTILE:
        pprof.sample([pprof.location(pprof.line(name, f"/{name[:20]}.c", 1))], 1,
                     labels={"thread": name})
    work.write("in.pb", pprof.bytes())
    shown = [name.replace("\n", "\\x0a").replace("\x1b", "\\x1b") for name in HOSTILE]
    texts = {kind: work.bprof(f"--export={kind}", "-i", "in.pb").stdout
             for kind in ("dot", "folded", "callgrind")}
    assert not any("\x1b" in text for text in texts.values())
    nodes, _ = graph(work, texts["dot"])
    assert set(nodes) == {name if len(name) < 60 else name[:57] + "..." for name in shown}
    assert set(texts["folded"].splitlines()) == {
        name.replace(";", ":").replace("#", "_#") + " 1" for name in shown}
    assert set(re.findall(r"^fn=\(\d+\) (.*)", texts["callgrind"], re.M)) == set(shown)
    work.write("names.out", texts["callgrind"])
    assert callgrind_functions(work, "names.out")[0] == len(HOSTILE)
    work.bprof("--export=pprof", "-i", "in.pb", "-o", "out.pb.gz")
    assert {name.encode() for name in HOSTILE} <= set(decode((work / "out.pb.gz").read_bytes())[6])


@pytest.mark.parametrize("kind", ["pprof", "folded", "callgrind", "dot"])
def test_profile_with_no_samples(work, kind):
    export(work, kind, "a 1\n", "--ignore=a", "-o", "out")
    if kind == "pprof":
        assert work.view("--flat", "-i", "out")["total"] == 0
    elif kind == "dot":
        assert graph(work, (work / "out").read_text()) == ({}, {})
    else:
        assert (work / "out").read_text().endswith("totals: 0\n") == (kind == "callgrind")


def random_stacks(seed):
    chance = random.Random(seed)
    return "".join(";".join(chance.choices("abcde", k=chance.randint(1, 12)))
                   + f" {chance.randint(1, 9)}\n" for _ in range(400))


@pytest.mark.parametrize("seed", range(3))
def test_totals_survive_every_format(work, seed):
    work.write("in.txt", random_stacks(seed))
    truth = work.view("--flat", "-i", "in.txt")
    work.bprof("--export=pprof", "-i", "in.txt", "-o", "1.pb.gz")
    go_pprof(work, "-proto", "-output=2.pb.gz", "1.pb.gz")
    work.bprof("--export=folded", "-i", "2.pb.gz", "-o", "3.txt")
    work.bprof("--export=callgrind", "-i", "3.txt", "-o", "4.out")
    assert flat(work.view("--flat", "-i", "3.txt")) == flat(truth)
    assert callgrind_functions(work, "4.out") == (
        truth["total"], {name: costs[0] for name, costs in flat(truth).items()})


@pytest.mark.parametrize("kind", ["pprof", "folded"])
def test_canonical_and_thinned_exports_are_smaller_with_the_same_totals(work, kind):
    work.write("in.txt", random_stacks(7))
    truth = work.view("--flat", "-i", "in.txt")
    for name, options in (("whole", []), ("canonical", ["--canonical"]),
                          ("thin", ["--sample-period=50"])):
        work.bprof(f"--export={kind}", "-i", "in.txt", "-o", name, *options)
    sizes = {name: (work / name).stat().st_size for name in ("whole", "canonical", "thin")}
    assert sizes["thin"] < sizes["canonical"] < sizes["whole"]
    assert flat(work.view("--flat", "-i", "canonical")) == flat(truth)
    thin = work.view("--flat", "-i", "thin")
    assert thin["total"] == truth["total"] // 50 * 50
    if kind == "pprof":
        assert (thin["samples"], thin["unsampled"]) == divmod(truth["total"], 50)
