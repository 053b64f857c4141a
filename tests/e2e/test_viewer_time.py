"""The viewer's timeline chooses a stretch, and every figure is then that of --from and --to."""

import re

import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

from record_support import build
from viewer_profiles import Frame, Stack
from viewer_support import assert_tables_agree, exported, open_profile, served


@pytest.fixture(scope="module")
def recorded(shared_work):
    """It runs one line, sleeps, and runs another."""
    build(shared_work, bmon=False)
    shared_work.bprof("--record", "--no-report", "--wall", "./prog", "spin", 0.3, "sleep", 0.6,
                      "child", 0.3)
    return shared_work


def asleep_at(work):
    """The parts of the run at which it slept. How long the rest takes depends on the machine."""
    (sleep,) = [row["weights"] for row in work.view("--timeline")["rows"]
                if row["line"] == work.line_of("steps.c", "the sleep")]
    return [index / len(sleep) for index, weight in enumerate(sleep) if weight]


def drag(page, start, end):
    box = page.find(".plot").rect
    actions = ActionChains(page.driver, duration=0)
    pointer, y = actions.w3c_actions.pointer_action, int(box["y"] + 8)
    pointer.move_to_location(int(box["x"] + start * box["width"]), y).pointer_down()
    pointer.move_to_location(int(box["x"] + end * box["width"]), y).pointer_up()
    actions.perform()
    page.settle()


def options_of(page):
    return re.findall(r"--(?:from|to)=[\d.]+", page.text(".stretch"))


def colour_at(page, selector, across, down):
    return page.driver.execute_script("""
        const [canvas, across, down] = arguments, copy = new OffscreenCanvas(1, 1).getContext("2d");
        copy.drawImage(canvas, -Math.floor(across * canvas.width),
          -Math.floor(down * canvas.height));
        return [...copy.getImageData(0, 0, 1, 1).data];
        """, page.find(selector), across, down)


@pytest.mark.parametrize("form", ["served", "exported"])
def test_a_drag_gives_the_figures_of_that_stretch_in_every_view(page, recorded, form):
    with served(recorded) as url:
        page.open(url if form == "served" else exported(recorded))
        asleep = asleep_at(recorded)
        drag(page, asleep[len(asleep) // 2], 0.05)
        stretch = options_of(page)
        assert len(stretch) == 2
        shown = assert_tables_agree(page, recorded, *stretch)
        page.choose("metric", "cpu")
        assert_tables_agree(page, recorded, "--metric=cpu", *stretch)
        assert not [row for row in shown if "second spin" in row["source"]]
        page.show("Flame graph")
        total = recorded.view("--flat", "--metric=cpu", *stretch)["total"]
        assert page.flame_frame() == ("all", total)
        page.open(page.url_with("from="))
        assert (options_of(page), page.flame_frame()) == (stretch, ("all", total))
        page.click("Whole run", within=".timeline")
        assert options_of(page) == []


def test_the_keyboard_chooses_moves_and_sizes_a_stretch(page, recorded):
    def stretch():
        return [float(option.split("=")[1]) for option in options_of(page)]
    page.open(exported(recorded))
    page.press("w", Keys.RIGHT)
    start, end = stretch()
    page.press(Keys.RIGHT, Keys.RIGHT)
    assert start == 0 and stretch() == pytest.approx([end, 2 * end], abs=0.002)
    page.press("+")
    assert stretch() == pytest.approx([1.25 * end, 1.75 * end], abs=0.002)
    assert_tables_agree(page, recorded, *options_of(page))
    page.press("w", Keys.ESCAPE)
    assert stretch() == []


def test_lanes_and_sparklines_show_when(page, recorded):
    page.open(exported(recorded))
    asleep = asleep_at(recorded)
    middle = asleep[len(asleep) // 2]
    assert colour_at(page, ".plot canvas", middle, 0.5) == [0xc3, 0xd0, 0xe0, 255]
    assert colour_at(page, ".plot canvas", asleep[0] / 2, 0.85)[2] != 0xe0
    page.show("Lines")
    page.press("/", "the sleep")
    assert colour_at(page, ".spark canvas", middle, 0.5)[3] == 255
    assert colour_at(page, ".spark canvas", asleep[0] / 2, 0.5)[3] == 0


def test_thousands_of_threads_group_by_name(page, work):
    work.write("perf.txt", "".join(
        f"{'reader' if n % 3 else f'writer-{n}'} {100 + n} {1 + n / 1000:.6f}: 1000000 cpu-clock: "
        "10 work+0x1 (/no/such/prog)\n" for n in range(3000)))
    page.open(exported(work, "-i", "perf.txt"))
    assert page.text(".lane-labels") == "reader ×2000writer ×1000"


def test_a_profile_without_times_has_no_timeline(page, work):
    open_profile(page, work, [Stack([Frame("f")], 3)])
    page.open(page.driver.current_url + "#from=0.001&to=0.002")
    assert page.find(".timeline").get_property("hidden")
    assert page.text("[data-figure=Total] strong") == "30.0 ms"
