"""The fixtures and checks that the viewer's tests share. conftest.py offers the fixtures."""

from collections import Counter

import pytest

import machine
from firefox import firefox
from viewer_harness import PATIENCE, Page, chromium, program, serving
from viewer_profiles import TICK, Frame, Stack, pprof

MEASURES = ("self", "own", "inclusive")


@pytest.fixture(scope="session", params=["chromium", "firefox-esr"])
def driver(request):
    if request.param == "firefox-esr":
        machine.require("Debian's Firefox")
    with chromium() if request.param == "chromium" \
            else firefox(program("firefox-esr", "firefox-esr")) as started:
        started.set_script_timeout(PATIENCE)
        yield started


@pytest.fixture
def page(driver):
    """Fails a test that leaves anything in the console."""
    opened = Page(driver)
    driver.set_window_size(1366, 900)
    opened.console()
    yield opened
    assert opened.console() == []


def exported(work, *arguments):
    work.bprof("--export=html", "-o", "report.html", *arguments)
    return (work / "report.html").as_uri()


def served(work, *arguments, port=0):
    return serving(["bprof", f"--serve={port}", *arguments], **work.options())


def open_profile(page, work, stacks, *options):
    work.write("p.pb", pprof(stacks))
    page.open(exported(work, *options, "-i", "p.pb"))


def shop_stacks(work, walking=60, parsing=10):
    """100 ticks of testdata/viewer/shop.c, by default."""
    work.copy("viewer/shop.c")

    def at(function, marker):
        return Frame(function, "shop.c", work.line_of("shop.c", f"/* {marker} */"))
    hot, parses = at("weigh", "hot"), at("main", "parses")
    walks = [at("main", "walks"), *[at("walk", "recursion")] * 3, at("walk", "from walk"), hot]
    return [Stack(walks, walking, "walker"),
            Stack([parses, at("parse", "library"), Frame("strtod")], 30, "parser", 4096),
            Stack([parses, at("parse", "from parse"), hot], parsing, "parser")]


@pytest.fixture
def shop(page, work):
    open_profile(page, work, shop_stacks(work))
    return page


def ticks(rows, key="function", cost="cost"):
    return [(row[key], row[cost] / TICK) for row in rows]


def weights(row):
    """A page with nothing in the user's sources has no column for own cost."""
    return tuple(round(row.get(measure, 0)) for measure in MEASURES)


def assert_tables_agree(page, work, *arguments):
    lines, flat = work.view("--lines", *arguments), work.view("--flat", *arguments)
    page.show("Lines")
    shown = page.rows("Lines")
    assert len(shown) == len(lines["rows"]) > 0

    def number(place):
        return int(place.split(":")[1]) if ":" in place else 0
    assert Counter((row["function"], number(row["line"]), weights(row)) for row in shown) == \
        Counter((row["function"], row["line"] or 0, weights(row)) for row in lines["rows"])
    page.show("Functions")
    assert Counter((row["function"], weights(row)) for row in page.rows("Functions")) == \
        Counter((row["function"], weights(row)) for row in flat["rows"])
    return shown
