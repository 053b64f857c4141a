"""The viewer's errors, calls and own costs are those of the text views."""

import pytest

from viewer_profiles import Frame, Stack, pprof
from viewer_support import assert_tables_agree, exported, open_profile, shop_stacks


def test_a_wrapper_has_no_own_cost(page, work):
    open_profile(page, work, shop_stacks(work), "--wrapper=weigh")
    shown = assert_tables_agree(page, work, "--wrapper=weigh", "-i", "p.pb")
    assert [row["own"] for row in shown if row["function"] == "weigh"] == [0]


@pytest.mark.parametrize("metric", ["alloc_space", "alloc_objects", "peak_space"])
def test_intervals_of_the_heap(page, work, metric):
    work.build("heap/blocks.c", "runtime/common.h", bmon=False)
    work.bprof("--record", "--no-report", "--heap", "./prog")
    page.open(exported(work, f"--metric={metric}", "prog"))
    hottest = work.view("--lines", f"--metric={metric}", "prog")["rows"][0]
    page.show("Lines")
    low, high = hottest["own_interval"]
    assert page.rows("Lines")[0]["error"] == f"{100 * low:.1f}–{100 * high:.1f}%"


def test_the_spread_between_runs_decides_what_is_significant(page, work):
    work.build("runtime/spin.c", "runtime/common.h", bmon=False)
    for name, durations in [("base", [50, 400]), ("now", [200, 600])]:
        for ms in durations:
            work.bprof("--record", "--export=bmon", "-o", f"{name}{ms}", "./prog", ms, status=3)
    options = ["--base=base50", "--base=base400", "-i", "now200", "-i", "now600"]
    assert not any(row["significant"] for row in work.view("--lines", *options)["rows"])
    page.open(exported(work, *options))
    assert page.count(".significant") == 0 and "within" in page.text("[data-figure=Change]")


def test_lines_and_functions_show_their_calls(page, work):
    work.build("calls/counted.c", "calls/library.c", "runtime/common.h", flags=["-O1", "-g", "-pg"])
    work.run("./prog", 1000)
    page.open(exported(work, "prog"))
    page.show("Lines")
    calls = {row["line"]: row["calls"] for row in page.rows("Lines")}
    assert calls[f"counted.c:{work.line_of('counted.c', 'often')}"] == "4,000"
    page.show("Functions")
    assert {row["function"]: row["calls"] for row in page.rows("Functions")}["leaf"] == "5,000"
    page.click_row("Functions", "leaf")
    assert "counted.c" in page.text(".file")


@pytest.mark.parametrize("content", [b"main;f 3\n", pprof([]), pprof([Stack([Frame("f")], 0)])],
                         ids=["folded", "empty", "weightless"])
def test_advice_fits_a_foreign_profile(page, work, content):
    work.write("input", content)
    page.open(exported(work, "-i", "input"))
    for view in ("Overview", "Source"):
        page.show(view)
        assert not [word for word in (" -g", "--hz", "--wall") if word in page.text("main")]


def test_an_export_of_a_stretch_says_so(page, work):
    work.build("runtime/spin.c", "runtime/common.h")
    work.run("./prog", 300, status=3)
    page.open(exported(work, "--from=100ms", "--to=200ms", "prog"))
    assert "the stretch from 100 ms to 200 ms of a run of" in page.text(".cautions")
