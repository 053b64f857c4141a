"""Folded stacks and perf script text, clean and as people save them."""

import gzip
import re

import pytest

from harness import TESTDATA, weight

FOLDED = (TESTDATA / "formats/stacks.folded").read_text(encoding="utf-8")
PERF = (TESTDATA / "formats/stacks.perf").read_text()
FOLDED_STACKS = {"main;parse;read": 40, "main;Table::get(int, char) const;worker 7": 12,
                 "main;parse": 5, "main;walk;walk;walk;größe": 3}
PERF_STACKS = {"main;serve;Table::get(int) const;read;__x64_sys_read": 2000000,
               "main;[libz.so.1];add": 3000000, "[no stack]": 1000000, "main;serve": 4000000}


def read(work, text, *options):
    """The stacks with their weights, and the warnings of skipped lines."""
    work.write("profile.txt", text)
    result = work.bprof("--export=folded", "-i", "profile.txt", *options)
    lines = [line.rsplit(" ", 1) for line in result.stdout.splitlines()]
    return {stack: float(n) for stack, n in lines}, re.findall("skipped.*?;", result.stderr)


SAVED_FORMS = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.rstrip("\n"),
    "double spaced": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "comments": lambda text: "# interval: 100\n" + text.replace("\n", "\n  # note 5\n"),
    "long header": lambda text: "# a long header 1\n" * 20000 + text,
    "indented": lambda text: re.sub(r"(?m)^", "    ", text),
    "not indented": lambda text: re.sub(r"(?m)^[ \t]+", "", text),
    "blanks squeezed": lambda text: re.sub(r"[ \t]+", " ", text),
    "trailing blanks": lambda text: text.replace("\n", " \t\n"),
    "no-break spaces": lambda text: text.replace("\t", "  ").replace("  ", "\xa0 "),
    "gzipped": lambda text: gzip.compress(text.encode()),
    "gzipped in parts": lambda text: b"".join(gzip.compress(part.encode())
                                              for part in (text[:50], text[50:])),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_saved_text_reads_like_the_clean_file(work, form):
    assert read(work, SAVED_FORMS[form](FOLDED)) == (FOLDED_STACKS, [])
    assert read(work, SAVED_FORMS[form](PERF)) == (PERF_STACKS, [])


def test_standard_input_gzipped_or_not(work):
    for data in (FOLDED.encode(), gzip.compress(FOLDED.encode())):
        result = work.bprof("--export=folded", "-i", "-", input=data, text=False)
        assert b"main;parse;read 40\n" in result.stdout


def test_crlf_is_one_line_end_wherever_the_buffer_ends(work):
    text = "a;b 1\r\n" * 70000 + "junk\r\n"
    assert read(work, text) == ({"a;b": 70000}, ["skipped 1 line, the first at line 70001;"])


def test_skipped_folded_lines_are_counted_once(work):
    text = FOLDED + "main;parse 1,5\nmain;parse\n\nmain nan\nmain 1e999\n"
    assert read(work, text) == (FOLDED_STACKS, ["skipped 4 lines, the first at line 6;"])


def test_skipped_perf_lines_add_no_frames(work):
    text = "[ perf record: Woken up 1 times ]\n" + PERF.replace(
        "\t            1178", "added by a colleague\n\t            1178", 1)
    assert read(work, text) == (PERF_STACKS, ["skipped 2 lines, the first at line 1;"])


def test_frames_of_a_broken_header_join_no_other_sample(work):
    stacks, warnings = read(work, PERF.replace("88.102200:", "88.10?200"))
    assert stacks == {s: n for s, n in PERF_STACKS.items() if not s.endswith("add")}
    assert warnings == ["skipped 4 lines, the first at line 8;"]


def test_perf_text_cut_inside_a_frame_invents_no_function(work):
    stacks, warnings = read(work, PERF[:PERF.rindex("main") + 2])
    assert stacks["serve"] == 4000000 and warnings == ["skipped 1 line, the first at line 21;"]


def test_folded_weights(work):
    assert read(work, "a;b 0.25\na;b\t1.5e1\na -2\nc 1e-7\n") == (
        {"a;b": 15.25, "a": -2, "c": 1e-7}, [])
    assert work.view("--flat", "-i", "profile.txt")["samples"] == 0
    read(work, FOLDED)
    view = work.view("--flat", "-i", "profile.txt")
    assert (view["metric"], view["unit"], view["samples"]) == ("samples", "count", 60)


def test_two_columns_of_weights_are_not_misread_silently(work):
    work.write("diff.txt", "a;b 10 20\na;c 5 1\n")
    assert "two numbers" in work.bprof("--flat", "-i", "diff.txt").stderr


@pytest.mark.parametrize("line", ["gmon_start;f 2", "H 2", "dd 2", "add;face 2", "2 2", "Zx;\a 2",
                                  "java 123 cycles: x;y 2", "1234 main (/bin/a);f 2"])
def test_folded_lines_that_resemble_other_formats(work, line):
    work.write("profile.txt", f"\n{line}\n{line}\n")
    view = work.view("--flat", "-i", "profile.txt")
    assert (view["metric"], view["total"]) == ("samples", 4)


def test_perf_events_and_threads_stay_apart(work):
    assert read(work, PERF, "--metric=page-faults")[0] == {"main;add": 7}
    assert sum(read(work, PERF, "--thread=^db pool 7$")[0].values()) == 6000000
    assert sum(read(work, PERF, "--thread=4030")[0].values()) == 4000000
    view = work.view("--flat", "-i", "profile.txt")
    assert (view["metric"], view["unit"], view["samples"]) == ("cpu-clock:ppp", "nanoseconds", 4)


@pytest.mark.parametrize("text, expected", [
    ("\n\t1151 work\n\t2724a main\n\n\n\t1156 work\n\t2724a main\n\n", {"main;work": 2}),
    ("dd 77 \n\t1151 work\n\t2724a main\n\ndd 77 \n\t2724a main\n\n", {"main;work": 1, "main": 1}),
    ("  55821a216151 work (/x/t)\n  55821a216158 main (/x/t)\n", {"work": 1, "main": 1}),
    ("t 7 1.5: 9 cycles:   0  55821a216156 work+0x1d (/x/t)\n  t.c:4\n", {"work": 9}),
    ("t 7 1.5: 9 cycles:   7ffd10\n\t1156 work (/x/t)\n\t1190 main (/x/t)\n", {"main;work": 9}),
    ("t 7 1.5: PERF_RECORD_COMM exec: t:7/7\nt 7 1.6: 9 cycles:\n\t1156 f (/x/t)\n", {"f": 9}),
    ("t 7 [001] 1.5: syscalls:sys_exit: NR 0 = 5\n\t1156 work (/x/t)\n", {"work": 1}),
    ("t 7 1.5: 9 cycles:\n\t1158 mix+0x1f\n  t.c:4 (inlined)\n\t1158 work+0x1f (/x/t)\n  t.c:5\n"
     "\t1aba7 _start+0x7 (/x/ld.so)\n  ld.so[1aba7]\n", {"_start;work;mix": 9}),
    ("t 7 1.5: 9 cycles: 1156 f+0x1d (/x/t) insn: 48 89 e5\n", {"f": 9}),
    ("t 7 1.5: 9 cycles:\n\t11 f (/x/t)\n\n#2 8 1.6: 5 cycles:\n\t22 g (/x/t)\n", {"f": 9, "g": 5}),
    ("node 7 cycles:\n\t4000 Builtin: Add (/tmp/perf-7.map)\n\t50 main (/x/node)\n",
     {"main;Builtin: Add": 1}),
])
def test_perf_columns_come_and_go(work, text, expected):
    assert read(work, text) == (expected, [])


def test_perfs_own_lines_serve_leaves_where_the_binary_is_gone(work):
    work.write("perf.txt", "t 7 1.5: 9 cycles:\n\t1158 work+0x1f (/x/t)\n  t.c:5\n"
                           "\t1178 main+0x12 (/x/t)\n  t.c:8\n")
    view = work.view("--lines", "-i", "perf.txt")
    assert weight(view, "self", file="t.c", line=5) == 9
    assert weight(view, "inclusive", line=8) == 0


def test_units_that_cannot_be_added_are_refused(work):
    work.copy("formats/stacks.folded", "formats/stacks.perf")
    result = work.bprof("--flat", "-i", "stacks.folded", "-i", "stacks.perf", status=1)
    assert "cannot be added" in result.stderr and not result.stdout
    assert work.view("--flat", "-i", "stacks.folded", "-i", "stacks.folded")["total"] == 120
