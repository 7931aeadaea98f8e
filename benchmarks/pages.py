"""How long the dashboard keeps a user waiting, from the click to the drawn result, in Chromium."""

import argparse
import os
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver.support.wait import WebDriverWait

from benchmarks.processes import serving
from benchmarks.report import markdown_table, publish
from ebm_engine.training import warm_up

_REPEATS = 5
# Clicks or types, and answers with the seconds until a selector's text is there and has changed.
_TIMED = """
const [target, typed, awaited, answer] = arguments;
const text = () => document.querySelector(awaited)?.textContent;
const before = target && text(), start = performance.now(), box = document.querySelector(target);
if (typed) {
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(box, typed);
  box.dispatchEvent(new Event("input", {bubbles: true}));
} else box?.click();
const look = () =>
  text() && text() !== before ? answer((performance.now() - start) / 1000) : setTimeout(look, 5);
look();
"""


class _Timer:
    def __init__(self, driver: Any) -> None:
        self.driver = driver
        self.seconds: dict[str, list[float]] = defaultdict(list)
        driver.set_window_size(1280, 900)
        driver.set_script_timeout(60)

    def act(self, target: str | None, awaited: str, typed: str = "") -> float:
        return float(self.driver.execute_async_script(_TIMED, target, typed, awaited))

    def time(self, name: str, target: str, awaited: str, typed: str = "") -> None:
        self.seconds[name].append(self.act(target, awaited, typed))


def _time_a_table(timer: _Timer, file: Path, target: str) -> None:
    timer.act(None, "#to-data")
    timer.driver.find_element("id", "to-data").click()
    timer.act(None, "#drop-zone")
    timer.driver.find_element("id", "file-picker").send_keys(str(file.resolve()))
    WebDriverWait(timer.driver, 60, ignored_exceptions=[WebDriverException]).until(
        lambda driver: driver.find_element("id", "data-name").text == file.name
    )
    timer.act("#to-train", "#train")
    timer.act("#train-target", ".dash-dropdown-content")
    options = timer.driver.find_elements("css selector", ".dash-dropdown-content input[value]")
    options[0].send_keys(target)
    timer.act(f".dash-dropdown-content label input[value='{target}']", "#target-preview")
    for _ in range(_REPEATS):
        took = timer.act("#train", "#run-stages") + timer.act(None, "#see-summary")
        took += timer.act("#see-summary", "#importance .ytick")
        timer.seconds[f"{file.stem}: Train to Summary"].append(took)
        timer.act("#to-train", "#loss .xtick")
    for page, picker, chart in (("features", "feature", "shape"), ("pairs", "pair", "heatmap")):
        timer.act(f"#to-{page}", "#page h1")
        if timer.driver.find_elements("css selector", "#page .empty"):
            continue  # a model may have no pairs
        timer.act(None, f"#{chart} g.xtick")
        for _ in range(_REPEATS):
            timer.time(f"{file.stem}: another {picker}", f"#{picker}-next", f"#{chart} .gtitle")


def _time_a_million_rows(timer: _Timer) -> None:
    timer.act("#to-data", "#data-name")
    timer.act(".sample-million", "#data-name")
    timer.act("#to-train", "#target-preview")
    timer.act("#train", "#see-summary")
    timer.act("#see-summary", "#importance .ytick")
    cell = "[row-index='0'] [col-id='c5']"
    for repeat in range(_REPEATS):
        for page in ("data", "rows"):
            name, grid = f"A million rows: {page.title()}", f"#{page}-grid"
            timer.time(f"{name}, open", f"#to-{page}", f"{grid} {cell}")
            heading = f"{grid} [col-id='c5'] .ag-header-cell-label"
            timer.time(f"{name}, sort", heading, f"{grid} {cell}")
        timer.time(f"{name}, next row", "#rows-next", "#row-title")
        timer.time(f"{name}, find", "#rows-search", "#rows-count", f"0.12{repeat + 1}")


def _browser() -> Any:
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--disable-gpu", "--disable-background-networking"):
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", metavar="FILE TARGET")
    parser.add_argument("--write", action="store_true", help="update docs/performance.md")
    given = parser.parse_args()
    warm_up()
    with TemporaryDirectory() as folder, _browser() as driver, serving(Path(folder)) as server:
        driver.get(server[0])
        timer = _Timer(driver)
        for file, target in zip(given.tables[::2], given.tables[1::2], strict=True):
            _time_a_table(timer, Path(file), target)
        _time_a_million_rows(timer)
    lines = [
        [name, f"{median(all_):.2f}", f"{max(all_):.2f}"] for name, all_ in timer.seconds.items()
    ]
    publish(
        "pages", markdown_table(["Action", "Median, s", "Slowest, s"], lines), write=given.write
    )


if __name__ == "__main__":
    main()
