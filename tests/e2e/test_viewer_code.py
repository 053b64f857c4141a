"""The viewer says why a line is slow, and unfolds it into the instructions that --asm has."""

import re

import pytest
from selenium.webdriver.common.keys import Keys

import machine
from harness import TESTDATA
from viewer_support import exported, served


@pytest.fixture(scope="module")
def recorded(shared_work):
    machine.require("x86-64")
    shared_work.copy("stalls/loops.c")
    shared_work.run("gcc", "-O2", "-g", "-fno-math-errno", f"-I{TESTDATA / 'stalls'}", "-o", "prog",
                    "loops.c")
    shared_work.bprof("--record", "--no-report", "sh", "-c", "./prog root; ./prog library")
    return shared_work


def instructions(page):
    return page.driver.execute_script("""
        return [...document.querySelectorAll(".instruction")].map((row) => [
          parseInt(row.dataset.address, 16), Number(row.querySelector(".cost").dataset.weight)]);
        """)


def open_line(page, line):
    page.show("Source")
    page.press("/", f":{line}", Keys.ESCAPE, Keys.ENTER)
    page.wait_for(".instruction, .file .remark:not(:empty)")


def test_reasons_are_those_of_the_text_view(page, recorded):
    page.open(exported(recorded))
    text = recorded.bprof("--lines", "--why", "-n2").stdout
    shown = page.rows("Lines")[:2]
    assert sorted(row["why"].split()[0] for row in shown) == ["divide", "in"]
    for row in shown:
        assert re.search(f"{row['why']} +{row['line']} ", text)
    page.show("Source")
    assert page.text(".line[aria-selected=true] .why") in [row["why"] for row in shown]


@pytest.mark.parametrize("form", ["served", "exported"])
def test_a_line_unfolds_and_its_jumps_can_be_followed(page, recorded, form):
    rows = recorded.view("--asm=root")["rows"]
    jump = next(row for row in rows if row.get("target", row["address"]) < row["address"])
    (landing,) = [row for row in rows if row["address"] == jump["target"]]
    with served(recorded) as url:
        page.open(url if form == "served" else exported(recorded))
        open_line(page, jump["line"])
        assert instructions(page) == [[row["address"], row["self"]] for row in rows
                                      if row["line"] == jump["line"]]
        page.find(f"[data-address='{jump['address']:x}'] button").click()
        page.wait_for(f"[aria-selected=true][data-address='{landing['address']:x}']")
        assert [landing["address"], landing["self"]] in instructions(page)
        assert page.text(".line-panel h2") == f"Line {landing['line']}"
        page.open(page.url_with("at="))
        page.wait_for(f"[aria-selected=true][data-address='{landing['address']:x}']")
        page.find(f"[data-line='{jump['line']}'] .unfolder").click()
        page.settle()
        assert jump["address"] not in [address for address, _ in instructions(page)]


def test_an_export_gives_out_the_code_of_hot_functions_alone(recorded):
    exported(recorded)
    symbols = re.findall(r'{"symbol":"(\w*)"', (recorded / "report.html").read_text())
    assert {"root", "library"} <= set(symbols) and not {"divide", "_start"} & set(symbols)
