"""Every link of the viewer leads to the line that the user means, and nothing chosen is lost."""

import os
import time

import pytest
from selenium.webdriver.common.keys import Keys

from viewer_profiles import Frame, Stack, pprof
from viewer_support import exported, open_profile, shop_stacks, ticks


def frames(*places):
    """Each place is a function of the file a.c and a line, such as "main 3"."""
    return [Frame(place.rsplit(" ", 1)[0], "a.c", int(place.rsplit(" ", 1)[1])) for place in places]


@pytest.fixture(autouse=True)
def source(work):
    work.write("a.c", "".join(f"line {number}\n" for number in range(1, 401)))


def go_to_line(page, number):
    page.show("Source")
    page.press("/", f":{number}", Keys.ESCAPE)


def scroll_of(page, selector):
    return page.find(selector).get_property("scrollTop")


def test_a_call_opens_the_heaviest_line_of_that_call(page, work):
    open_profile(page, work, [Stack(frames("main 1", "f 10"), 9),
                              Stack(frames("main 2", "f 20"), 3)])
    go_to_line(page, 2)
    page.click_row("Calls", "f")
    assert page.chosen_line() == 20


def test_cost_with_no_line_opens_its_function_with_a_note(page, work):
    open_profile(page, work, [Stack(frames("hot 5"), 9), Stack(frames("f 0"), 3)])
    page.click_row("Lines", "(no line)")
    assert page.count(".line[aria-selected=true]") == 0
    assert "30.0 ms of f is on no line" in page.text(".file")
    work.write("base.pb", pprof([Stack(frames("f 0"), 8)]))
    open_profile(page, work, [Stack(frames("hot 5"), 9)], "--base=base.pb")
    assert "(no line, or removed)" in [row["source"] for row in page.rows("Lines")]


def test_a_difference_opens_the_line_that_changed_most(page, work):
    work.write("base.pb", pprof([Stack(frames("f 10"), 50), Stack(frames("f 20"), 40)]))
    open_profile(page, work, [Stack(frames("f 10"), 50), Stack(frames("f 20"), 1)],
                 "--base=base.pb")
    page.show("Flame graph")
    page.point_at_flame(0.5, 1).double_click().perform()
    page.settle()
    assert page.chosen_line() == 20
    page.show("Stacks")
    assert page.text(".frames .row .place") == "a.c:20"


def test_a_line_shows_its_waiting_beside_its_running(page, work):
    work.build("record/steps.c", "record/spin.h", bmon=False)
    work.bprof("--record", "--no-report", "--wall", "./prog", "spin", 0.2, "sleep", 0.3)
    page.open(exported(work))
    page.show("Lines")
    shown = {row["line"]: row for row in page.rows("Lines")}
    for row in work.view("--lines", "-n2")["rows"]:
        its = shown[f"steps.c:{row['line']}"]
        assert (its["blocked"], its["runnable"]) == (row["blocked"], row["runnable"])
    sleep = work.line_of("steps.c", "the sleep")
    assert shown[f"steps.c:{sleep}"]["why"].startswith("blocked in clock_nanosleep")
    page.show("Source")
    assert page.rows("Source")[sleep - 1]["waiting"] > 0.25e9
    waiting = [row["line"] for row in work.view("--lines")["rows"]
               if row["blocked"] + row["runnable"] > row["own"] / 2 > 0
               and row["file"].endswith("steps.c")]
    drawn = [line for line in waiting if page.count(f'.line[data-line="{line}"]')]
    assert sleep in drawn and page.count(".line.waits") == len(drawn)


def test_instances_of_a_template_are_callers_of_their_own(page, work):
    open_profile(page, work, [Stack(frames(f"sum<{kind}> 10", "add 20"), cost)
                              for kind, cost in (("int", 5), ("long", 3), ("char", 2))])
    go_to_line(page, 20)
    assert ticks(page.rows("Reached from")) == [("sum<int>", 5), ("sum<long>", 3), ("sum<char>", 2)]
    page.click_row("Reached from", "sum<long>")
    assert page.text(".line-costs .name").startswith("3 functions")


def test_callers_and_callees_from_the_flame_graph_are_those_of_the_text_graph(shop, work):
    shop.show("Flame graph")
    shop.point_at_flame(0.3, 2).click().perform()
    shop.click("Callers and callees")
    (walk,) = [row for row in work.view("--graph", "-i", "p.pb")["rows"]
               if row["function"] == "walk"]
    for table, key in (("Incoming", "callers"), ("Outgoing", "callees")):
        assert {row["function"]: row["cost"] for row in shop.rows(table)} == \
            {row["function"]: row["weight"] for row in walk[key]}


def test_truncated_stacks_are_marked_in_every_view(page, work):
    work.build("runtime/recursion.c", "runtime/common.h")
    work.run("./prog", 200, 5000, env={"BPROF_DEPTH": "20"})
    page.open(exported(work, "prog"))
    for view in ("Overview", "Source", "Lines", "Functions", "Stacks"):
        page.show(view)
        assert "lack their outer frames" in page.text(".truncation")
    assert page.text(".row .badge") == "truncated"
    page.show("Flame graph")
    page.point_at_flame(0.3, 1).click().perform()
    assert page.flame_frame()[0] == "[outer frames missing]"
    page.show("Sequence")
    page.click("descend")
    assert "[outer frames missing]" in [row["function"] for row in page.rows("Incoming")]


def test_equal_names_are_kept_apart(page, work):
    for folder in "xy":
        work.write(f"{folder}/util.c", "static void spin(void) {\n"
                   "  for (volatile int i = 0; i < 100000000; i++) {}\n}\n"
                   f"void (*{folder})(void) = spin;\n")
    work.write("main.c", "extern void (*x)(void), (*y)(void);\nint main(void) { x(); y(); }\n")
    work.run("gcc", "-g", "-o", "prog", "main.c", "x/util.c", "y/util.c")
    work.bprof("--record", "--no-report", "./prog")
    os.utime(work / "x/util.c", (time.time() + 60,) * 2)
    page.open(exported(work))
    page.show("Stacks")
    assert [row["stack"].split(" ← ")[0] for row in page.rows("Stacks")].count("spin") == 2
    page.show("Source")
    for name, is_warned in (("x/util.c", True), ("y/util.c", False)):
        page.click_row("Files", name)
        assert ("wrong lines" in page.text(".file")) == is_warned


def test_find_takes_plain_text_first_and_marks_counts_and_shows_it(page, work):
    work.write("a.c", f"a b\nif (a || b)\nvi\n{' ' * 400}v[i] = a || b;\n")
    open_profile(page, work, [Stack(frames("f 1"), 1)])
    page.show("Source")
    page.press("/", "a || b")
    assert (page.chosen_line(), page.text(".matches"), page.count("mark")) == (2, "1 of 2 found", 2)
    page.press(Keys.ESCAPE, "/", "v[i]")
    assert (page.chosen_line(), page.text("mark")) == (4, "v[i]")
    assert page.find("mark").rect["x"] < page.find(".strip").rect["x"]
    for number in (":25000", ":0"):
        page.press(Keys.ESCAPE, "/", number[0])
        before = page.text(".line-panel h2")
        page.driver.execute_script(
            "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))",
            page.find("input[name=find]"), number)
        assert page.text(".matches").startswith("No such line")
        assert page.text(".line-panel h2") == before


@pytest.mark.parametrize("width", [860, 1024])
def test_a_narrow_window_is_readable(shop, width):
    shop.driver.set_window_size(width, 800)
    for view, cells in (("Lines", "function source line"), ("Functions", "function"),
                        ("Source", "function")):
        shop.show(view)
        for column in cells.split():
            assert shop.find(f".row [data-column={column}]").rect["width"] > 75, (view, column)
    for menu in ("metric", "thread"):
        box = shop.find(f"select[name={menu}]").rect
        assert box["width"] > 80 and box["x"] + box["width"] < width


def test_the_source_view_keeps_what_the_user_chose(page, work):
    work.write("b.c", "one\ntwo\n")
    open_profile(page, work, [Stack([Frame("g", "b.c", 1)], 9),
                              Stack(frames("main 5", "f 300"), 2)])
    page.show("Source")
    page.click_row("Files", "a.c")
    page.click("Inclusive", within=".switcher")
    page.press("/", ":300", Keys.ESCAPE)
    page.driver.execute_script("document.querySelector('.listing .list').scrollTop = 1000")
    page.settle()
    page.press("t")
    assert scroll_of(page, ".listing .list") == 1000
    page.press("t")
    page.show("Lines")
    page.show("Source")
    assert (page.text(".file h2"), scroll_of(page, ".listing .list")) == ("a.c", 1000)
    page.click_row("Reached from", "main")
    assert (page.chosen_line(), page.text(".switcher [aria-pressed=true]")) == (5, "Inclusive")


def test_the_flame_graph_keeps_its_place_and_its_focus(page, work):
    open_profile(page, work, [Stack([Frame(f"f{depth}") for depth in range(120)], 1)])
    page.show("Flame graph")
    page.point_at_flame(0.5, 2).click().perform()
    page.driver.execute_script("document.querySelector('.flame').scrollTop = 900")
    page.press("/", "f7")
    assert scroll_of(page, ".flame") == 900
    page.click("Reset zoom")
    page.press(Keys.DOWN)
    assert page.flame_frame()[0] == "f0"


def test_small_things_are_as_a_user_expects(page, work):
    work.write("lib/hash.c", "text\n" * 60)
    chain = [Frame(f"f{depth}") for depth in range(30)]
    open_profile(page, work, [Stack([Frame("h", "lib/hash.c", line)], 1) for line in (5, 57)]
                 + [Stack(frames(f"caller{n} {n + 10}", "shared 2"), 1) for n in range(80)]
                 + [Stack(chain, 3)])
    page.show("Lines")
    page.press("/", "lib/hash.c:5")
    assert [row["line"] for row in page.rows("Lines")] == ["hash.c:5"]
    go_to_line(page, 2)
    assert "Reached from (80)" in page.text(".line-panel")
    assert page.find(".line-panel .list").rect["height"] > 6 * 28
    page.show("Flame graph")
    page.press(Keys.DOWN)
    page.point_at_flame(0.9, 10).double_click().perform()
    assert page.view() == "Flame graph"
    page.show("Sequence")
    page.press("/", "f0", Keys.ENTER, Keys.ENTER, *[Keys.ENTER] * 20)
    newest, run = page.find(".run .row[aria-selected=true]"), page.find(".run .list").rect
    assert newest.text.endswith("f20") and newest.rect["y"] < run["y"] + run["height"]


CONTRAST = """
const paint = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
const layers = [];
for (let at = arguments[0]; at; at = at.parentElement) layers.unshift(getComputedStyle(at));
const brightness = (colours) => {
  for (const colour of colours) { paint.fillStyle = colour; paint.fillRect(0, 0, 1, 1); }
  const linear = [...paint.getImageData(0, 0, 1, 1).data]
    .map((c) => ((c / 255 + .055) / 1.055) ** 2.4);
  return .2126 * linear[0] + .7152 * linear[1] + .0722 * linear[2] + .05;
};
const behind = brightness(layers.map((style) => style.backgroundColor));
paint.globalAlpha = layers.reduce((alpha, style) => alpha * style.opacity, 1);
const ratio = brightness([layers.pop().color]) / behind;
return Math.max(ratio, 1 / ratio);
"""


def test_differences_read_clearly(page, work):
    work.write("base.pb", pprof(shop_stacks(work, parsing=10)))
    open_profile(page, work, shop_stacks(work, parsing=14), "--base=base.pb")
    assert "parser: +40.0 ms" in page.text("select[name=thread]")
    page.show("Flame graph")
    page.press("/", "parse")
    assert page.text(".found") == "Found: 400 ms → 440 ms (+4.0%)"


def test_costs_have_contrast_in_both_themes(page, work):
    work.build("viewer/shop.c", flags=("-O0", "-g"))
    work.run("./prog")
    page.open(exported(work, "prog"))
    page.show("Source")
    for _ in ("light", "dark"):
        for selector in (".line[aria-selected=true] .cost .weight", ".idle"):
            assert page.driver.execute_script(CONTRAST, page.find(selector)) >= 4.5, selector
        page.press("t")
