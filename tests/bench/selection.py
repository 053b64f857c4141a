"""How soon the viewer answers when a stretch of a long run is dragged out on its timeline."""

import array
import statistics
import struct
import sys
from pathlib import Path

from selenium.webdriver.common.action_chains import ActionChains

from measure import report
from reporting import write_program

sys.path.append(str(Path(__file__).parents[1] / "e2e"))
from viewer_harness import VIEWS, Page, chromium, serving  # noqa: E402

# As in doc/bmon-out.md. Places in the header and in a record are given in words.
USED, FIRST_RECORD = 2, 3
LATEST_NS, CPU_NS = 3, 5
COUNT_KIND, TIMED_FLAG, TIMED_WORDS, SAMPLES, FROM_NS, TO_NS = 5, 128, 6, 2, 4, 5

# None starts at an end of the one before, which would only move that end.
STRETCHES = [(0.05, 0.6), (0.3, 0.95), (0.15, 0.75)]

# The page does its work as the pointer is released. The second frame begins once that is drawn.
TIME_NEXT_RELEASE = """
const frame = () => new Promise(requestAnimationFrame);
window.answered = new Promise((done) => addEventListener("pointerup", async ({timeStamp}) => {
  do await frame(); while (document.querySelector(".file:empty"));
  await frame();
  done(performance.now() - timeStamp);
}, {capture: true, once: true}));
"""


def timed_counts(words):
    """The words of all the records that hold one sample and its time."""
    counts, start = array.array("Q"), FIRST_RECORD
    while start < len(words):
        kind, size, _, _, flags = struct.unpack_from("<HHIII", words, 8 * start)
        if kind == COUNT_KIND and flags & TIMED_FLAG and words[start + SAMPLES] == 1:
            counts += words[start:start + TIMED_WORDS]
        start += size
    return counts


def write_long_run(work, name, samples):
    """Repeats the samples of the one process in bmon.out, later each time, to reach so many."""
    words = array.array("Q", (work / "bmon.out").read_bytes())
    del words[words[USED] // 8:]
    counts = timed_counts(words)
    moments = counts[TO_NS::TIMED_WORDS]
    length, repeats = max(moments), samples // len(moments)
    words[USED] += 8 * len(counts) * repeats
    words[FIRST_RECORD + LATEST_NS] += length * repeats
    words[FIRST_RECORD + CPU_NS] *= 1 + repeats
    with open(work / name, "wb") as out:
        out.write(words)
        for repeat in range(1, 1 + repeats):
            later = array.array("Q", [moment + repeat * length for moment in moments])
            counts[FROM_NS::TIMED_WORDS] = counts[TO_NS::TIMED_WORDS] = later
            out.write(counts)


def drag_milliseconds(page, start, end):
    before, box = page.text(".stretch"), page.find(".plot").rect
    page.driver.execute_script(TIME_NEXT_RELEASE)
    actions = ActionChains(page.driver, duration=0)
    pointer, y = actions.w3c_actions.pointer_action, int(box["y"] + 8)
    pointer.move_to_location(int(box["x"] + start * box["width"]), y).pointer_down()
    pointer.move_to_location(int(box["x"] + end * box["width"]), y).pointer_up()
    actions.perform()
    milliseconds = page.driver.execute_async_script("window.answered.then(arguments[0]);")
    assert page.text(".stretch") != before
    return milliseconds


def answers_by_view(work, page, samples):
    write_long_run(work, "long.bmon", samples)
    answers = {}
    with serving(["bprof", "--serve=0", "prog", "long.bmon"], **work.options()) as url:
        page.open(url)
        for view in VIEWS:
            page.show(view)
            answers[view] = statistics.median(drag_milliseconds(page, *stretch)
                                              for stretch in STRETCHES)
    assert not page.console()
    return answers


def selection(work):
    write_program(work, 2)
    work.run("./prog", 1, env={"BPROF_HZ": "10000"})
    with chromium() as driver:
        few, many = (answers_by_view(work, Page(driver), samples) for samples in (10**6, 10**7))
    what = "The viewer's answer to a selection in its slowest view, {:,} timed samples"
    report(what.format(10**6), "ms", max(few.values()), most=200)
    report(what.format(10**7), "ms", max(many.values()), "a tenth", max(few.values()), 10)
