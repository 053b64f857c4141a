#!/usr/bin/python3
"""Times the viewer on 100,000 distinct stacks and on a source file of 250,000 lines.

Each time includes the browser driver's round trips, and three frames of waiting.

Usage: viewer.py BPROF
"""

import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
from viewer_harness import VIEWS, Page, chromium, serving  # noqa: E402
from viewer_profiles import Frame, Stack, pprof  # noqa: E402

STACKS = 100_000
LINES = 250_000
FUNCTION_LINES = 50
REPEATS = 5

# Takes a step in each frame. Gives the time from frame to frame, which is 16.7 ms at the best.
ANIMATE = """
const done = arguments[0], times = [];
const frame = () => new Promise(requestAnimationFrame);
(async () => {
  await frame();
  for (let i = 0; i < 120; i++) {
    const start = performance.now();
    %s
    await frame();
    times.push(performance.now() - start);
  }
  done(times);
})();
"""
ZOOM = """
const canvas = document.querySelector(".flame canvas"), box = canvas.getBoundingClientRect();
canvas.dispatchEvent(new MouseEvent("click", {detail: 1,
  clientX: box.x + box.width * (i * 0.618 % 0.9), clientY: box.y + 10 + 20 * (i % 6 * 2)}));
"""
SCROLL = 'document.querySelector(".list").scrollTop += 120;'
JUMP = """
const list = document.querySelector(".list");
list.scrollTop = list.scrollHeight * (i * 0.618 % 1);
"""
NEXT_HOT_LINE = 'document.dispatchEvent(new KeyboardEvent("keydown", {key: "n"}));'


def write_source(path, count):
    path.write_text("".join(f"  total += weigh(values[{n}], 3.5) * scale; /* step {n} */\n"
                            for n in range(1, count + 1)))
    return str(path)


def many_stacks(directory, rng):
    """Walks of 20 to 44 calls through 5,000 functions, each of which calls from four lines."""
    files = [write_source(directory / f"part{n}.c", 100 * FUNCTION_LINES) for n in range(50)]
    calls = [[(Frame(f"function{f}", files[f // 100], f % 100 * FUNCTION_LINES + 10 * k + 1),
               rng.randrange(5000)) for k in range(4)] for f in range(5000)]
    walks = {}
    while len(walks) < STACKS:
        function, frames = 0, []
        for choice in rng.choices(range(4), (10, 4, 2, 1), k=rng.randint(20, 44)):
            frame, function = calls[function][choice]
            frames.append(frame)
        walks[tuple(frames)] = None
    return [Stack(frames, rng.randint(1, 9), f"worker{rng.randrange(8)}") for frames in walks]


def long_file(directory, rng):
    """One line in ten has samples."""
    file = write_source(directory / "long.c", LINES)
    return [Stack([Frame("main", file, 1), Frame(f"function{line // FUNCTION_LINES}", file, line)],
                  int(rng.paretovariate(1.5))) for line in range(2, LINES, 10)]


def report_time(label, action, repeats=REPEATS, prepare=lambda: None):
    times = []
    for _ in range(repeats):
        prepare()
        start = time.monotonic()
        action()
        times.append(1000 * (time.monotonic() - start))
    print(f"  {label:<38}{statistics.median(times):7.0f} ms", flush=True)


def report_frames(page, label, step):
    times = sorted(page.driver.execute_async_script(ANIMATE % step))
    print(f"  {label:<38}{statistics.median(times):7.1f} ms a frame; "
          f"95% within {times[len(times) * 95 // 100]:.1f} ms", flush=True)


def measure(bprof, page, directory, animations):
    def leave():
        page.driver.get("about:blank")

    def export():
        subprocess.run([bprof, "--export=html", "-o", "report.html", "-i", "profile.pb"],
                       cwd=directory, check=True)

    with serving([bprof, "--serve=0", "-i", "profile.pb"], cwd=directory) as url:
        report_time("first page, served", lambda: page.open(url), prepare=leave)
        for view in VIEWS[1:]:
            report_time(f"opening {view}", lambda: page.show(view), repeats=1)
        for label, view, step in animations:
            page.show(view)
            report_frames(page, label, step)
    report = directory / "report.html"
    report_time("writing the export", export, repeats=1)
    report_time(f"first page, exported ({report.stat().st_size / 1e6:.1f} MB)",
                lambda: page.open(report.as_uri()), prepare=leave)
    assert not page.console()


CASES = [
    (f"{STACKS:,} distinct stacks", many_stacks,
     [("zooming the flame graph", "Flame graph", ZOOM),
      ("scrolling the stacks", "Stacks", SCROLL)]),
    (f"a source file of {LINES:,} lines", long_file,
     [("scrolling the source", "Source", SCROLL), ("dragging its scroll bar", "Source", JUMP),
      ("stepping through hot lines", "Source", NEXT_HOT_LINE)]),
]


def main(bprof):
    with chromium() as driver:
        for title, generate, animations in CASES:
            with tempfile.TemporaryDirectory(prefix="bprof-bench-") as name:
                directory = Path(name).resolve()
                (directory / "profile.pb").write_bytes(pprof(generate(directory, random.Random(1))))
                print(f"The viewer, with {title}", flush=True)
                measure(bprof, Page(driver), directory, animations)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
