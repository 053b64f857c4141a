"""The viewer in a browser: served and exported, against the text views and known profiles."""

import math
import os
import random
import re
import time
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from selenium.webdriver.common.keys import Keys

from viewer_harness import VIEWS
from viewer_profiles import TICK, Frame, Stack, pprof
from viewer_support import (assert_tables_agree, exported, open_profile, served, shop_stacks,
                            ticks)


def random_stacks(work, seed):
    """Much recursion, shared lines, equal names, and code with no line, text or file."""
    rng = random.Random(seed)
    for name in ("a/util.c", "b/util.c"):
        work.write(name, "".join(f"line {n} of {name}\n" for n in range(1, 9)))
    functions = [("f", "a/util.c"), ("f", "b/util.c"), ("g", "a/util.c"), ("h", "b/util.c"),
                 ("gone", "/no/such/gone.c"), ("bare", "")]
    return [Stack([Frame(*rng.choice(functions), rng.choice([0, 1, 2, 3, 12]))
                   for _ in range(rng.randint(1, 9))],
                  rng.randint(1, 50), rng.choice(["red", "green"]), rng.choice([0, 64, 5000]))
            for _ in range(60)]


def assert_stacks_agree(page, work, *arguments):
    page.show("Stacks")
    for label, options in (("Canonical", ["--canonical"]), ("As recorded", [])):
        page.click(label)
        shown = [(row["stack"].split(" ← "), row["cost"]) for row in page.rows("Stacks")]
        rows = work.view("--stacks", *options, *arguments)["rows"]
        assert sorted(shown) == sorted(
            (row["frames"] + ["[outer frames missing]"] * row["truncated"], row["weight"])
            for row in rows)


@pytest.mark.parametrize("form", ["served", "exported"])
def test_numbers_are_those_of_the_text_views(page, work, form):
    work.write("p.pb", pprof(random_stacks(work, 1)))
    with served(work, "-i", "p.pb") as url:
        page.open(url if form == "served" else exported(work, "-i", "p.pb"))
        assert_tables_agree(page, work, "-i", "p.pb")
        assert_stacks_agree(page, work, "-i", "p.pb")
        page.choose("thread", "green")
        assert_tables_agree(page, work, "--thread=green", "-i", "p.pb")
        page.choose("metric", "alloc_space")
        assert_tables_agree(page, work, "--thread=green", "--metric=alloc_space", "-i", "p.pb")


def test_a_recorded_program_reads_the_same_in_every_form(page, work):
    work.build("viewer/shop.c", flags=("-O0", "-g"))
    work.run("./prog", env={"BPROF_HZ": "1000"})
    texts = []
    with served(work, "prog") as url:
        for address in (url, exported(work, "prog")):
            page.open(address)
            assert page.text("h1") == "prog"
            texts.append([page.show(view) or page.text() for view in VIEWS])
        assert texts[0] == texts[1]
    assert_tables_agree(page, work, "prog")
    assert_stacks_agree(page, work, "prog")
    page.show("Overview")
    info = work.view("--info", "prog")
    assert page.text("[data-figure=Samples] strong") == f"{info['samples']:,}"
    assert page.text("[data-figure='Distinct stacks'] strong") == f"{info['stacks']:,}"
    page.show("Source")
    listing = page.rows("Source")
    assert [row["text"] for row in listing] == (work / "shop.c").read_text().splitlines()
    assert listing[0]["own_shown"] == ""
    assert listing[work.line_of("shop.c", "return 0") - 1]["own_shown"] == "–"

    work.write("shop.c", "/* edited */\n" + (work / "shop.c").read_text())
    os.utime(work / "shop.c", (time.time() + 60,) * 2)
    page.open(exported(work, "prog"))
    assert "edited" in page.text(".cautions")
    page.show("Source")
    assert "wrong lines" in page.text(".remark")


def test_overview_leads_to_the_source_and_back(shop, work):
    figures = [shop.text(f"[data-figure='{name}'] strong")
               for name in ("Total", "Samples", "Distinct stacks", "Threads", "Losses")]
    assert figures == ["1.00 s", "100", "3", "2", "None"]
    hottest = shop.rows("Lines")[0]
    assert hottest["source"] == "sink += i * 0.5; /* hot */"
    assert (hottest["own_shown"], hottest["error"]) == ("700 ms70.0%", "60.4–78.1%")
    shop.click_row("Lines", "sink += strtod")
    assert (shop.view(), shop.chosen_line()) == ("Source", work.line_of("shop.c", "/* library"))
    shop.back()
    assert shop.view() == "Overview"
    shop.click_row("Functions", "weigh")
    assert shop.chosen_line() == work.line_of("shop.c", "/* hot")


def test_source_shows_costs_callers_and_calls(shop, work):
    hot, library, recursion = (work.line_of("shop.c", f"/* {marker}")
                               for marker in ("hot", "library", "recursion"))
    shop.show("Source")
    listing = shop.rows("Source")
    assert ticks([row for row in listing if row["own"]], "line", "own") == \
        [(hot, 70), (library, 30)]
    assert listing[recursion - 1]["inclusive"] == 60 * TICK
    assert shop.chosen_line() == hot
    assert ticks(shop.rows("Reached from")) == [("walk", 60), ("parse", 10)]
    for key, line in (("n", library), ("n", hot), ("p", library), ("h", hot), ("j", hot + 1)):
        shop.press(key)
        assert shop.chosen_line() == line
    shop.find(f"[data-line='{recursion}'] code").click()
    shop.settle()
    assert ticks(shop.rows("Calls")) == [("walk", 60)]
    assert sorted(ticks(shop.rows("Reached from"))) == [("main", 60), ("walk", 60)]
    shop.click_row("Reached from", "main")
    assert shop.chosen_line() == work.line_of("shop.c", "/* walks")
    shop.back()
    assert shop.chosen_line() == recursion
    shop.press("/", "strtod")
    assert shop.chosen_line() == library


@pytest.mark.parametrize("count", [250_000, 500_000])
def test_a_long_file_draws_only_the_lines_in_sight(page, work, count):
    work.write("long.c", "".join(f"{n}\n" for n in range(1, count + 1)))
    open_profile(page, work, [Stack([Frame("f", "long.c", line)], weight)
                              for line, weight in ((7, 2), (count // 2, 1), (count, 3))])
    page.show("Source")

    def assert_at(line):
        row, frame = page.find(".line[aria-selected=true]"), page.find(".listing .list").rect
        assert row.find_element("css selector", "code").text == str(line)
        assert frame["y"] <= row.rect["y"] <= frame["y"] + frame["height"] - row.rect["height"]
        assert page.count(".line") < 100
    assert_at(count)
    page.press("n")
    assert_at(7)
    page.find(".strip").click()
    page.settle()
    assert_at(count // 2)
    page.press("/", ":1234")
    assert_at(1234)


def test_flame_graph_zooms_searches_and_inverts(shop, work):
    shop.show("Flame graph")
    assert shop.flame_frame() == ("all", 100 * TICK)
    shop.point_at_flame(0.8, 2).click().perform()
    assert shop.flame_frame() == ("parse", 40 * TICK)
    shop.point_at_flame(0.1, 3).perform()
    assert shop.text(".tip").startswith("strtod30.0%")
    shop.open(shop.url_with("zoom="))
    shop.press(Keys.DOWN, Keys.RIGHT)
    assert shop.flame_frame() == ("weigh", 10 * TICK)
    shop.press("s")
    assert shop.chosen_line() == work.line_of("shop.c", "/* hot")
    shop.back()
    assert shop.flame_frame() == ("weigh", 10 * TICK)
    shop.press(Keys.ESCAPE, "/", "^wa|^we")
    assert shop.text(".found") == "Found in 70.0%"
    assert shop.flame_colour(0.3, 2) != shop.flame_colour(0.8, 2) == shop.flame_colour(0.3, 1)
    shop.click("Inverted")
    shop.point_at_flame(0.3, 1).click().perform()
    assert shop.flame_frame() == ("weigh", 70 * TICK)
    shop.point_at_flame(0.95, 2).double_click().perform()
    shop.settle()
    assert shop.chosen_line() == work.line_of("shop.c", "/* from parse")


def test_tables_sort_and_filter_and_keep_it_in_the_url(shop):
    def names():
        return [row["function"] for row in shop.rows("Functions")]
    shop.press("5")
    assert names() == ["main", "weigh", "walk", "parse", "strtod"]
    shop.click("Self", within=".switcher")
    assert names()[:2] == ["weigh", "strtod"]
    shop.click("Function", within=".table-head")
    assert names() == ["main", "parse", "strtod", "walk", "weigh"]
    shop.click("Function", within=".table-head")
    shop.press("/", "^W")
    assert names() == ["weigh", "walk"]
    shop.open(shop.url_with("filter=%5EW"))
    assert names() == ["weigh", "walk"]
    shop.press(Keys.DOWN, Keys.DOWN, Keys.ENTER)
    assert shop.view() == "Source" and shop.text(".line-costs .name") == "walk"
    shop.back()
    shop.press("/", "(")
    assert "Nothing matches" in shop.text()


def test_canonical_stacks(page, work):
    folds = {"abcccdedef": "abcdef", "ABCBABCBBC": "ABC", "ababa": "aba", "abacab": "abacab"}
    open_profile(page, work, [Stack([Frame(name) for name in stack], 9 - i)
                              for i, stack in enumerate(folds)])
    page.show("Stacks")
    assert ["".join(reversed(row["stack"].split(" ← "))) for row in page.rows("Stacks")] == \
        list(folds.values())
    page.press("/", "^c$")
    assert len(page.rows("Stacks")) == 3
    page.press(Keys.ESCAPE, Keys.DOWN)
    page.click("Open as a sequence")
    assert ticks(page.rows("Run")) == [("A", 8), ("B", 8), ("C", 8)]


def test_a_sequence_grows_at_both_ends_and_counts_a_stack_once(page, work):
    stacks = {"mabcabd": 8, "mabc": 4, "mxbc": 2, "mab": 1}
    open_profile(page, work, [Stack([Frame(name) for name in stack], weight)
                              for stack, weight in stacks.items()])
    page.show("Sequence")
    page.click("b")
    assert ticks(page.rows("Incoming")) == [("a", 13), ("x", 2)]
    assert ticks(page.rows("Outgoing")) == [("c", 14), ("d", 8)]
    page.click_row("Incoming", "a")
    assert ticks(page.rows("Incoming")) == [("m", 13), ("c", 8)]
    page.click_row("Outgoing", "c")
    assert ticks(page.rows("Run")) == [("a", 13), ("b", 13), ("c", 12)]
    page.click("Drop first")
    assert ticks(page.rows("Run")) == [("b", 15), ("c", 14)]
    page.back()
    page.press(Keys.ENTER)
    assert ticks(page.rows("Run"))[-1] == ("a", 8)


def test_differences_are_red_and_blue_and_marked_beyond_error(page, work):
    work.write("base.pb", pprof(shop_stacks(work, walking=60, parsing=10)))
    open_profile(page, work, shop_stacks(work, walking=5, parsing=14), "--base=base.pb")
    assert page.text("[data-figure=Change] strong") == "-510 ms"
    lines = assert_tables_agree(page, work, "--base=base.pb", "-i", "p.pb")
    assert lines[0]["error"] == f"± {1.96 * math.sqrt(70 + 19) * 10:.0f} ms"
    page.click("Overall")
    shown = {row["function"]: row["inclusive_shown"] for row in page.rows("Functions")}
    assert (shown["walk"], shown["parse"]) == ("-550 ms-55.0%", "+40.0 ms+4.0%")
    assert page.count(".less .significant") > 0 and page.count(".more .significant") == 0
    for kind, strongest in (("more", 0), ("less", 2)):
        colour = page.find(f".{kind} .share").value_of_css_property("color")
        channels = [int(part) for part in re.findall(r"\d+", colour)[:3]]
        assert channels.index(max(channels)) == strongest
    page.show("Flame graph")
    grown, shrunk = page.flame_colour(0.3, 2), page.flame_colour(0.8, 2)
    assert grown[0] > grown[2] and shrunk[0] < shrunk[2]
    for view in VIEWS:
        page.show(view)


def test_a_difference_pairs_threads_by_name(page, work):
    for name, tid, count in (("old.txt", 100, 3), ("new.txt", 200, 5)):
        work.write(name, "".join(
            f"{thread} {tid + i} 1.0: 1000000 cpu-clock:\n\t10 work+0x1 (/no/such/prog)\n\n" * n
            for i, (thread, n) in enumerate((("reader", count), ("writer", 1)))))
    page.open(exported(work, "--base=old.txt", "-i", "new.txt"))
    page.choose("thread", "reader")
    assert page.text("[data-figure=Change] strong") == "+2.00 ms"


def test_long_names_keep_their_last_part(page, work):
    brief = {"std::map<std::string, std::vector<int>>::operator<<(std::string const&)":
             ("std::map<…>::", "operator<<(…)"),
             "(anonymous namespace)::Reader<std::basic_string<char>>::operator()(int) const":
             ("(anonymous namespace)::Reader<…>::", "operator()(…) const"),
             "f(std::string)": ("", "f(std::string)")}
    open_profile(page, work, [Stack([Frame(name)], 9 - i) for i, name in enumerate(brief)])
    assert [(row["function"], row["function_shown"]) for row in page.rows("Functions")] == \
        [(name, "".join(parts)) for name, parts in brief.items()]
    for number, (_, last) in enumerate(brief.values(), 1):
        assert page.text(f".row:nth-child({number}) .name") == last


def test_counted_calls_stand_in_for_stacks(page, work):
    work.build("viewer/shop.c", flags=("-O0", "-g", "-pg"), bmon=False)
    work.run("./prog")
    page.open(exported(work, "prog", "gmon.out"))
    assert "estimate" in page.text(".cautions")
    assert_tables_agree(page, work, "prog", "gmon.out")
    flat = work.view("--flat", "prog", "gmon.out")
    calls = {row["function"]: row.get("calls") for row in flat["rows"]}
    page.click_row("Functions", "weigh")
    assert {row["function"]: row["calls"] for row in page.rows("Incoming")} == \
        {"parse": f"{calls['parse']:,}", "walk": f"{calls['walk'] // 4:,}"}
    for view in ("Flame graph", "Stacks"):
        page.show(view)
        assert "has no stacks" in page.text()
    page.click("See the counted calls")
    page.click("main")
    assert {row["function"] for row in page.rows("Outgoing")} == {"parse", "walk"}


def test_missing_things_explain_themselves(page, work):
    work.write("short.c", "one line\n")
    open_profile(page, work, [
        Stack([Frame("lost", "/no/such/lost.c", 40)], 5), Stack([Frame("far", __file__, 3)], 4),
        Stack([Frame("past", "short.c", 99)], 3), Stack([Frame("past", "short.c", 0)], 2)])
    page.show("Source")
    assert "20.0 ms in this file has no line" in page.text()
    assert "past the end" in page.rows("Source")[1]["text"] and page.chosen_line() == 99
    page.click_row("Files", "lost.c")
    assert "was not found" in page.text(".remark") and "--source-map" in page.text(".remark")
    assert ticks(page.rows("Source"), "line", "self") == [(40, 5)]
    page.click_row("Files", Path(__file__).name)
    assert "outside your sources" in page.text(".remark")
    page.choose("metric", "alloc_space")
    assert "No alloc_space samples" in page.text()


def test_profiles_with_no_files_or_no_samples(page, work):
    work.write("p.folded", "main;work 2.5\nmain 1\n")
    page.open(exported(work, "-i", "p.folded"))
    assert page.text("[data-figure=Total] strong") == "3.5"
    page.show("Source")
    assert "names no source file" in page.text()
    page.open(exported(work, "--focus=absent", "-i", "p.folded"))
    for view in VIEWS:
        page.show(view)
        assert "has no samples" in page.text()


def test_a_page_left_open_does_not_take_a_newer_servers_source(page, work):
    work.write("p.pb", pprof(shop_stacks(work)))
    with served(work, "-i", "p.pb") as url:
        page.open(url)
    work.write("shop.c", "edited\n" * 40)
    with served(work, "-i", "p.pb", port=urlsplit(url).port):
        page.show("Source")
    assert "reload the page" in page.text(".remark") and "edited" not in page.text()
    assert all("/source/" in message for message in page.console())


def test_shares_and_times_are_rounded_as_in_text(page, work):
    open_profile(page, work, [Stack([Frame("a")], 1, "", 1152), Stack([Frame("b")], 15, "", 17280)],
                 "--metric=alloc_space")
    text = work.bprof("--flat", "--metric=alloc_space", "-i", "p.pb").stdout
    assert [row["self_shown"] for row in page.rows("Functions")] == \
        ["16.9 KiB93.8%", "1.12 KiB6.2%"]
    assert re.search(r"16.9 KiB +93.8%.*1.12 KiB +6.2%", text, re.DOTALL)


def test_a_wrong_url_falls_back(shop):
    address = shop.driver.current_url.split("#")[0]
    for view in ("nowhere", "source", "flame", "lines", "stacks", "sequence"):
        shop.driver.get(f"{address}#view={view}&file=99&line=-1&metric=x&thread=9&zoom=999.9"
                        "&at=0.99&run=77.1&sort=__proto__&row=1e9&heat=constructor&search=%5B")
        shop.settle()
        assert shop.count(".row, .flame canvas") > 0


@pytest.mark.parametrize("form", ["served", "exported"])
def test_names_and_source_stay_text(page, work, form):
    markup = "</script><!--<img src=x onerror=alert(1)>\"'&amp;"
    long_name, file = "n" * 5000, "a<b>\"'&\x1b é.c"
    work.write(file, b"\xef\xbb\xbf" + f"{markup}\r\n\x1b[31m\u202e\f\n".encode() + b"caf\xe9\0.")
    work.write("p.pb", pprof([
        Stack([Frame(markup, file, 1), Frame("\x1b[31m\udcff", file, 2)], 3, markup),
        Stack([Frame(long_name, file, 3)], 2, "other")]))
    with served(work, "-i", "p.pb") as url:
        page.open(url if form == "served" else exported(work, "-i", "p.pb"))
        for view in VIEWS:
            page.show(view)
            assert page.count("img, b") == 0
            assert page.driver.execute_script("return document.body.scrollWidth <= innerWidth")
        assert markup in page.text("select[name=thread]")
        page.show("Source")
        assert page.text(".file h2") == "a<b>\"'&\\x1b é.c"
        assert [row["text"] for row in page.rows("Source")] == \
            [markup, "\\x1b[31m\\u202e\\x0c", "caf\ufffd\ufffd."]
        page.show("Functions")
        rows = page.rows("Functions")
        assert {row["function"] for row in rows} == {markup, "\\x1b[31m\ufffd", long_name}
        assert max(len(row["function_shown"]) for row in rows) < 400


def test_the_policy_stops_a_script_that_is_not_ours(shop, work):
    report = work / "report.html"
    report.write_text(report.read_text().replace("<noscript>", "<script>ran=1</script><noscript>"))
    shop.open(report.as_uri())
    assert shop.driver.execute_script("return typeof ran") == "undefined"
    assert any(re.search("Content.Security.Policy", message) for message in shop.console())


@pytest.mark.parametrize("driver", ["chromium"], indirect=True)
def test_themes_and_keys(shop):
    """Only Chromium can pretend that the system has changed its theme."""
    def brightness():
        colour = shop.find("body").value_of_css_property("background-color")
        return int(re.search(r"\d+", colour)[0]), sum(shop.flame_colour(0.5, 1))

    def prefer(scheme):
        shop.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        shop.settle()
    for number, view in enumerate(VIEWS, 1):
        shop.press(str(number))
        assert shop.view() == view
    shop.press("3")
    prefer("dark")
    dark = brightness()
    shop.press("t")
    light = brightness()
    shop.open(shop.driver.current_url)
    assert brightness() == light
    shop.press("t")
    prefer("")
    assert dark[0] < 50 and light[0] > 200 and dark[1] < light[1]
    shop.press("?")
    assert shop.find("dialog").is_displayed()
