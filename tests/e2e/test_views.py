"""The five views, as text and JSON, and the options that filter them."""

import collections
import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import termios

import pytest

from harness import share, weight

VIEWS = ["--lines", "--flat", "--graph", "--stacks", "--info"]
HEAT = [(0.2, "\033[1;31m"), (0.05, "\033[31m"), (0.01, "\033[33m")]
FOLDED = "main;parse;lex 557\nmain;parse 43\nmain;walk;walk;walk;lex 100\nmain;walk 300\n"


@pytest.fixture(scope="module")
def recursion(shared_work):
    shared_work.build("annotate/recursion.cc", "annotate/clock.h", cc="g++", flags=["-g"])
    shared_work.run("./prog", env={"BPROF_HZ": "1000"})
    return shared_work


@pytest.fixture
def folded(work):
    work.write("p.txt", FOLDED)
    return work


def on_terminal(work, *arguments, columns=80, env=None):
    """What bprof prints on a terminal of that width."""
    screen, device = pty.openpty()
    fcntl.ioctl(device, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    process = work.start("bprof", *arguments, stdout=device, stderr=device,
                         env={"TERM": "xterm", **(env or {})})
    os.close(device)
    text = b""
    try:
        while chunk := os.read(screen, 65536):
            text += chunk
    except OSError:
        pass
    os.close(screen)
    process.wait()
    return text.decode()


def plain(text):
    return re.sub(r"\033\[[0-9;]*m|\r\033\[K[^\r\n]*\r\033\[K", "", text)


def test_views_agree(recursion):
    lines, flat, graph, stacks, info = (recursion.view(view, "prog") for view in VIEWS)
    total = flat["total"]
    assert {view["total"] for view in (lines, graph, stacks, info)} == {total}
    assert weight(lines, "self") == weight(flat, "self") == weight(stacks, "weight") == total
    assert weight(lines, "own") == weight(flat, "own") == total - flat["outside"]
    assert sum(thread["weight"] for thread in info["threads"]) == total
    inclusive, calls = collections.Counter(), collections.Counter()
    for stack in stacks["rows"]:
        inclusive.update(dict.fromkeys(stack["frames"], stack["weight"]))
        calls.update(dict.fromkeys(zip(stack["frames"][1:], stack["frames"]), stack["weight"]))
    mine = [row for row in graph["rows"] if (row["file"] or "").endswith("recursion.cc")]
    assert len(mine) == 6
    for row in mine:
        name = row["function"]
        assert row["self"] == weight(lines, "self", function=name)
        assert row["inclusive"] == weight(flat, "inclusive", function=name) == inclusive[name]
        for callee in row["callees"]:
            assert callee["weight"] == calls[name, callee["function"]] or "[" in callee["function"]


def test_recursion_counts_once_and_overloads_stay_apart(recursion):
    lines, flat = recursion.view("--lines", "prog"), recursion.view("--flat", "prog")
    assert all(row["inclusive"] <= flat["total"] for row in lines["rows"] + flat["rows"])
    two_calls = weight(lines, "inclusive", file="recursion.cc",
                       line=recursion.line_of("recursion.cc", "TWO CALLS"))
    assert 0 < two_calls <= weight(flat, "inclusive", function="fib(int)")
    assert share(flat, "self", function="f(int)") > 0.1
    assert share(flat, "self", function="f(float)") > 0.1
    assert share(recursion.view("--flat", "--no-demangle", "prog"), "self", function="_Z1fi") > 0.1


def test_text_shows_the_numbers_of_json(recursion):
    for view, measure in (("--flat", "self"), ("--lines", "own"), ("--stacks", "weight")):
        data = recursion.view(view, "-n", "3", "prog")
        text = recursion.bprof(view, "-n", "3", "prog").stdout
        assert re.findall(r"^ *[\d.]+ m?s +([\d.]+)%", text, re.M) == [
            f"{100 * (row[measure] / data['total']):.1f}" for row in data["rows"]]


def test_sampling_error(folded):
    folded.write("q.txt", "hot 557\ncold 443\n")
    text = folded.bprof("--lines", "-i", "q.txt").stdout
    assert re.search(r"55\.7% +3\.1 ", text) and "95%" in text and "Wilson" in text
    row = folded.view("--lines", "-i", "q.txt")["rows"][0]
    assert row["self_interval"] == pytest.approx([0.5261, 0.5875], abs=1e-4)


def test_the_error_follows_samples_and_not_weights(recursion):
    view = recursion.view("--lines", "prog")
    part = view["rows"][0]["own"] / view["total"]
    low, high = view["rows"][0]["own_interval"]
    deviation = (part * (1 - part) / view["samples"]) ** 0.5
    assert (high - low) / 2 == pytest.approx(1.96 * deviation, rel=0.1)


def test_graph(folded):
    rows = {row["function"]: row for row in folded.view("--graph", "-i", "p.txt")["rows"]}
    assert list(rows) == ["main", "lex", "parse", "walk"]

    def side(name, key):
        return [(edge["function"], edge["weight"]) for edge in rows[name][key]]
    assert side("lex", "callers") == [("parse", 557), ("walk", 100)]
    assert dict(side("walk", "callees")) == {"walk": 100, "lex": 100}
    text = folded.bprof("--graph", "-i", "p.txt").stdout
    assert re.search(r"557 .* parse \[3\]\n.*100 .* walk \[4\]\n"
                     r" +\[2\] +657 +65.7% +657 +lex", text)


def test_sort_and_row_count(work):
    work.write("p.txt", "".join(f"main;f{i} {i}\n" for i in range(1, 31)))

    def names(*options):
        return [row["function"] for row in work.view("--flat", *options, "-i", "p.txt")["rows"]]
    assert len(names()) == len(names("-n", "0")) == 31
    assert names("-n", "2") == ["f30", "f29"]
    assert names("-n2", "--sort=inclusive") == ["main", "f30"]
    for view in VIEWS[:4]:
        short, whole = (work.bprof(view, *n, "-i", "p.txt").stdout for n in ([], ["-n", "0"]))
        assert not re.search(r"\bf1\b", short) and "-n 0" in short and re.search(r"\bf1\b", whole)


@pytest.mark.parametrize("view", VIEWS)
def test_focus_and_ignore(folded, view):
    def total(*options):
        return folded.view(view, *options, "-i", "p.txt")["total"]
    assert total("--focus=^lex$") == 657
    assert total("--ignore=walk") == 600
    assert total("--focus=lex", "--ignore=wa.k") == 557
    assert total("--ignore=lex", "--ignore=walk") == 43
    assert "--focus" in folded.bprof(view, "--focus=absent", "-i", "p.txt").stderr


def test_filters_match_files_and_apply_to_annotation(recursion):
    flat = recursion.view("--flat", "prog")
    by_file = recursion.view("--flat", r"--focus=recursion\.cc$", "prog")
    assert by_file["total"] == weight(flat, "inclusive", function="main")
    line = recursion.line_of("recursion.cc", "TWO CALLS")
    recursion.bprof("--ignore=fib", "prog")
    assert recursion.column("recursion.cc.bprof")[line] == "-"
    recursion.bprof("--inclusive", "prog")
    whole = (recursion / "recursion.cc.bprof").read_text()
    assert float(recursion.column("recursion.cc.bprof")[line]) > 0
    recursion.bprof("--inclusive", "--canonical", "--metric=cpu", "--thread=prog", "prog")
    assert (recursion / "recursion.cc.bprof").read_text() == whole


def test_filters_do_not_match_the_directories_above_the_current_one(recursion):
    total = recursion.view("--flat", "prog")["total"]
    name = re.escape(recursion.path.name)
    assert recursion.view("--flat", f"--ignore={name}", "prog")["total"] == total
    assert recursion.view("--flat", f"--focus={name}/", "prog")["total"] > total / 2


def test_self_and_inclusive_order_a_view(folded):
    assert folded.view("--flat", "--inclusive", "-i", "p.txt")["rows"][0]["function"] == "main"
    assert folded.view("--graph", "--self", "-i", "p.txt")["rows"][0]["function"] == "lex"


def test_thread_by_name_or_whole_id(work):
    work.write("perf.txt", "".join(
        f"{name} {tid} 1.0: {period} cpu-clock:\n\t1 work+0x1 (/absent)\n\n"
        for name, tid, period in (("main", 12, 1), ("pool-a", 123, 10), ("pool-b", 412, 100))))
    for pattern, total in (("pool", 110), ("12", 1), ("12|123", 11), ("main|412", 101)):
        for view in VIEWS:
            assert work.view(view, f"--thread={pattern}", "-i", "perf.txt")["total"] == total


def test_an_event_is_chosen_without_its_modifiers(work):
    work.write("perf.txt", "".join(f"app 1 1.0: {period} {event}:\n\t1 work+0x1 (/absent)\n\n"
                                   for period, event in ((5, "cycles:u"), (7, "branches:u"))))
    assert work.view("--flat", "--metric=branches", "-i", "perf.txt")["total"] == 7


def test_an_unknown_metric_lists_the_known(recursion):
    message = recursion.bprof("--flat", "--metric=wall", "prog", status=1).stderr
    assert "it has cpu" in message and "--wall" in message


def test_canonical_folds_recursion_across_lines(recursion):
    stacks = recursion.view("--stacks", "--canonical", "prog")["rows"]
    assert max(row["frames"].count("fib(int)") for row in stacks) == 1
    assert max(row["frames"].count("is_odd(int)") for row in stacks) == 1

    def costs(*options):
        return {(row["function"], row["self"], row["own"], row["inclusive"])
                for row in recursion.view("--flat", *options, "prog")["rows"]}
    assert costs("--canonical") == costs()


def test_info(recursion):
    info = recursion.view("--info", "prog")
    assert (info["command"], round(info["asked_hz"]), len(info["processes"])) == ("./prog", 1000, 1)
    assert info["achieved_hz"] == pytest.approx(1e9 * info["samples"] / info["cpu_time"])
    text = recursion.bprof("--info", "prog").stdout
    for words in ("./prog", "1000 Hz asked", f"Samples:  {info['samples']}", "Clock", "libc.so"):
        assert words in text


@pytest.mark.parametrize("view", VIEWS)
def test_text_fits_a_terminal_and_shows_heat(recursion, view):
    text = on_terminal(recursion, view, "prog")
    # How hot the first line or stack is depends on the machine. Other views have a row near 100%.
    hottest = 1
    if column := {"--lines": "own", "--stacks": "weight"}.get(view):
        data = recursion.view(view, "prog")
        hottest = data["rows"][0][column] / data["total"]
    assert next(colour for least, colour in HEAT if hottest >= least) in text
    assert max(len(line) for line in plain(text).splitlines()) <= 80
    colourless = on_terminal(recursion, view, "prog", env={"NO_COLOR": "1"})
    assert not re.search(r"\033\[[0-9;]*m", colourless)
    assert "\033" not in recursion.bprof(view, "prog").stdout


@pytest.mark.parametrize("view", ["--lines", "--flat", "--stacks"])
def test_each_step_of_heat_has_its_colour(work, view):
    work.write("p.txt", "row_a 752\nrow_b 190\nrow_c 49\nrow_d 9\n")
    rows = [row for row in on_terminal(work, view, "-i", "p.txt").splitlines() if "row_" in row]
    assert [[colour for _, colour in HEAT if colour in row] for row in rows] == [
        ["\033[1;31m"], ["\033[31m"], ["\033[33m"], []]


@pytest.mark.parametrize("view", VIEWS[:4])
def test_names_stay_text(work, view):
    nasty, long = 'a\033[2J"</script>\x9b\u202e', "n" * 5000
    work.write("p.txt", f"main;{nasty} 5\nmain;{long} 4\n".encode() + b"main;caf\xe9 1\n")
    text = work.bprof(view, "-i", "p.txt").stdout
    assert r'a\x1b[2J"</script>\x9b\u202e' in text and "nnn..." in text and long not in text
    rows = work.view(view, "-i", "p.txt")["rows"]
    assert {nasty, long} <= {row.get("function") or row["frames"][0] for row in rows}


def test_escapes_in_source_text_and_file_names_stay_text(work):
    work.copy("annotate/foo.c", "annotate/bar.c", "annotate/clock.h")
    work.write("b\033]0;x.c", (work / "bar.c").read_text().replace("HEAVY", "\033[2J"))
    work.run("gcc", "-g", "-o", "p\033[1m", "foo.c", "b\033]0;x.c", *work.link_bmon)
    work.run("./p\033[1m", "0.04")
    for view in [[]] + [[view] for view in VIEWS]:
        result = work.bprof(*view, "p\033[1m")
        assert "\\x1b" in result.stdout + result.stderr or view == ["--stacks"]
        assert "\033" not in result.stdout + result.stderr
    assert "\033" not in work.bprof("\033[2J", status=1).stderr


def test_a_closed_pipe_ends_quietly(work):
    work.write("p.txt", "".join(f"main;f{i} 1\n" for i in range(20000)))
    for restore_signals in (True, False):  # Python itself ignores SIGPIPE
        with work.start("bprof", "--flat", "-n", "0", "-i", "p.txt", stdout=subprocess.PIPE,
                        stderr=subprocess.PIPE, restore_signals=restore_signals) as process:
            process.stdout.close()
            assert process.stderr.read() == "" and process.wait() == -signal.SIGPIPE


def test_a_full_device_is_an_error(folded):
    result = folded.run("sh", "-c", "bprof --flat -i p.txt >/dev/full", status=1)
    assert "cannot write standard output" in result.stderr


def test_slow_input_shows_progress_on_a_terminal_only(work):
    os.mkfifo(work / "slow")
    block = "yes 'main;f 1' | head -n 20000"
    feed = f"({block}; sleep 1; {block}; sleep 1; {block}) > slow"
    with work.start("sh", "-c", feed):
        assert "\033[Kbprof: reading..." in on_terminal(work, "--flat", "-i", "slow")
    with work.start("sh", "-c", feed):
        assert work.bprof("--flat", "-i", "slow").stderr == ""


def test_binary_exports_stay_off_the_terminal(folded):
    assert "with -o" in on_terminal(folded, "--export=pprof", "-i", "p.txt")


def test_the_first_screen_names_the_users_lines_and_no_template(work):
    work.build("annotate/json_driver.cc", cc="g++", flags=["-O1", "-g"], bmon=False)
    summary = work.bprof("--record", "./prog").stderr
    for text in (summary, work.bprof("--lines", "prog").stdout):
        assert all(marker in text for marker in ("BUILD", "DUMP", "PARSE"))
        assert not re.search(r"\.(h|hpp|tcc):\d", text)
    assert re.search(r"\.(h|hpp):\d", work.bprof("--lines", "--sort=self", "prog").stdout)


@pytest.mark.parametrize("view", VIEWS[:4])
def test_a_long_template_keeps_its_own_name(work, view):
    arguments = ", ".join(["std::allocator<char>"] * 30)
    work.write("p.txt", f"main;void shop::Index<{arguments}>::rebuild<{arguments}>(int) 5\n")
    for columns in ("80", "0"):
        text = work.bprof(view, "-i", "p.txt", env={"COLUMNS": columns}).stdout
        assert "Index<>::rebuild<>" in text and "allocator" not in text


def test_nobody_is_told_to_recompile_the_shell(work):
    message = work.bprof("--record", "sh", "-c", "true").stderr
    assert "none of your sources" in message and "-g" not in message
