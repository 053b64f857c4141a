"""Drives the viewer in a headless browser, for its tests and its benchmark."""

import contextlib
import os
import re
import shutil
import subprocess

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

VIEWS = ["Overview", "Source", "Flame graph", "Lines", "Functions", "Stacks", "Sequence"]
PATIENCE = 120
FLAME_ROW = 20

CHROMIUM_FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                  "--disable-background-networking", "--disable-component-update",
                  "--disable-sync", "--disable-dev-shm-usage", "--disable-smooth-scrolling",
                  "--window-size=1366,900"]

# Lists are laid out in the frame after they enter the page, and a source arrives by itself.
SETTLE = """
const done = arguments[0];
const frame = () => new Promise(requestAnimationFrame);
const isReady = () => document.querySelector("main > *") && !document.querySelector(".file:empty");
(async () => { do await frame(); while (!isReady()); await frame(); await frame(); done(); })();
"""

READ_ROWS = """
const list = document.querySelector(`.list[aria-label="${arguments[0]}"]`), rows = new Map();
const scrollTo = (top) => { list.scrollTop = top; list.dispatchEvent(new Event("scroll")); };
const start = list.scrollTop;
for (let top = 0; top < list.scrollHeight; top += list.clientHeight) {
  scrollTo(top);
  for (const row of list.querySelectorAll("[role=row]")) {
    const cells = row.dataset.line ? {line: Number(row.dataset.line),
                                      text: row.querySelector("code").textContent} : {};
    for (const {dataset, title, textContent} of row.querySelectorAll("[data-column]")) {
      cells[dataset.column] = dataset.weight ? Number(dataset.weight) : title || textContent;
      cells[dataset.column + "_shown"] = textContent;
    }
    rows.set(row.id, cells);
  }
}
scrollTo(start);
return [...rows.values()];
"""


def program(name, package):
    path = shutil.which(name)
    assert path, f"{name} is not on PATH (Debian package {package})"
    return path


@contextlib.contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium")
    for flag in CHROMIUM_FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    service = Service(program("chromedriver", "chromium-driver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        driver.set_script_timeout(PATIENCE)
        yield driver


@contextlib.contextmanager
def serving(command, **options):
    """Yields the URL that a `bprof --serve` command prints, and checks that it ends cleanly."""
    with subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, **{**options, "text": True}) as server:
        try:
            line = server.stdout.readline()
            assert re.fullmatch(r"serving at http://localhost:\d+\n", line), line
            yield line.split()[-1] + "/"
            assert server.poll() is None, "the server died"
        finally:
            server.terminate()
        assert server.wait(PATIENCE) == 0


class Page:
    """The viewer as a user meets it. Each action returns once the page has settled."""

    def __init__(self, driver):
        self.driver = driver

    def settle(self):
        self.driver.execute_async_script(SETTLE)

    def open(self, url):
        # A URL that differs only in its fragment would load nothing.
        if self.driver.current_url.split("#")[0] == url.split("#")[0]:
            self.driver.get("about:blank")
        self.driver.get(url)
        self.settle()

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def wait_for(self, selector):
        WebDriverWait(self.driver, PATIENCE, 0.05).until(lambda _: self.count(selector))

    def count(self, selector):
        return len(self.driver.find_elements(By.CSS_SELECTOR, selector))

    def text(self, selector="main"):
        return self.find(selector).get_property("textContent")

    def click(self, label, within="main"):
        """Clicks the first link, button or cell whose text starts with `label`."""
        path = f'.//*[self::a or self::button or self::div[@data-column and @role="gridcell"]]' \
               f'[starts-with(., "{label}")]'
        self.find(within).find_element(By.XPATH, path).click()
        self.settle()

    def click_row(self, table, label):
        self.click(label, within=f'.list[aria-label="{table}"]')

    def show(self, view):
        self.click(view, within="nav")

    def view(self):
        return self.text("nav [aria-current=page]")

    def choose(self, name, label):
        select = Select(self.find(f"select[name={name}]"))
        (option,) = [option for option in select.options if option.text.startswith(label)]
        option.click()
        self.settle()

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def back(self):
        self.driver.back()
        self.settle()

    def url_with(self, part):
        """The URL, once it has `part`: small changes reach it after a pause."""
        WebDriverWait(self.driver, PATIENCE, 0.05).until(lambda d: part in d.current_url)
        return self.driver.current_url

    def rows(self, table):
        """All rows of a table or listing, as dicts by column. A cost is its exact weight."""
        return self.driver.execute_script(READ_ROWS, table)

    def chosen_line(self):
        return int(self.find(".line[aria-selected=true]").get_attribute("data-line"))

    def point_at_flame(self, across, depth):
        """Pointer actions, starting at a part of the graph's width."""
        box = self.find(".flame canvas").rect
        actions = ActionChains(self.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(
            int(box["x"] + across * box["width"]), int(box["y"] + (depth + 0.5) * FLAME_ROW))
        return actions

    def flame_colour(self, across, depth):
        return self.driver.execute_script("""
            const canvas = document.querySelector(".flame canvas"), [across, y] = arguments;
            const copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(canvas, -Math.round(across * canvas.width), -y);
            return [...copy.getImageData(0, 0, 1, 1).data];
            """, across, depth * FLAME_ROW + 3)[:3]

    def flame_frame(self):
        """The name and weight of the flame graph's chosen frame."""
        weight = self.find(".flame-details .amount").get_attribute("data-weight")
        return self.text(".flame-details .name"), float(weight)

    def console(self):
        return [entry["message"]
                for entry in self.driver.execute("getLog", {"type": "browser"})["value"]]
