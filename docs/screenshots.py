"""Follow the tutorial in Chromium, and write its pictures: `python -m docs.screenshots`."""

import argparse
import io
import os
import shutil
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

from PIL import Image
from selenium import webdriver

from ebm_engine.training import warm_up
from tests.analyst import Analyst
from tests.serving import serving

_WIDTH, _HEIGHT, _MARGIN, _COLOURS = 1280, 2400, 12, 256
_TRAINING_SECONDS = 300
# The top of the card that holds one element, and the bottom of another. No first means the page's.
_EDGES = """
const [first, last] = [...arguments].map((selector) => document.querySelector(selector));
const top = first ? first.closest("section").getBoundingClientRect().top : 0;
const bottom = last.getBoundingClientRect().bottom, card = last.closest("section");
const end = card.getBoundingClientRect().bottom;
return [top, end - bottom < 60 ? end : bottom];
"""
_NO_HOVER = "document.activeElement.blur(); scrollTo(0, 0);"


class _Camera:
    def __init__(self, driver: Any, folder: Path) -> None:
        self._driver, self._folder = driver, folder

    def _page(self) -> bytes:
        """Once it has stopped changing."""
        self._driver.execute_script(_NO_HOVER)
        self._driver.execute_cdp_cmd(
            "Input.dispatchMouseEvent", {"type": "mouseMoved", "x": 1, "y": _HEIGHT - 1}
        )
        earlier = b""
        for _ in range(20):
            time.sleep(0.4)
            if (now := bytes(self._driver.get_screenshot_as_png())) == earlier:
                break
            earlier = now
        return earlier

    def take(self, name: str, *, down_to: str, from_card_of: str | None = None) -> None:
        page = Image.open(io.BytesIO(self._page())).convert("RGB")
        top, bottom = self._driver.execute_script(_EDGES, from_card_of, down_to)
        part = page.crop((0, max(round(top) - _MARGIN, 0), _WIDTH, round(bottom) + _MARGIN))
        small = part.quantize(_COLOURS, Image.Quantize.MAXCOVERAGE, 3, dither=Image.Dither.NONE)
        small.save(path := self._folder / f"{name}.png", optimize=True)
        print(f"{path.name}: {part.width} × {part.height}, {path.stat().st_size // 1000} kB")


def _train_sample(analyst: Any, key: str, name: str) -> None:
    analyst.go_to("data")
    analyst.click(f".sample-{key}")
    analyst.sees(name, "#data-name")
    analyst.go_to("train")
    analyst.sees("held out", "#target-preview")
    analyst.train()


def _credit_and_motor(analyst: Any, camera: _Camera) -> None:
    for key, name, link in (("credit", "Loan", "scorecard"), ("motor", "Motor", "rating table")):
        _train_sample(analyst, key, name)
        analyst.go_to("features")
        analyst.switch("edit-mode", "Bands")
        if key == "credit":
            analyst.type("#banding-special", "-1")
        analyst.click("#banding-start")
        analyst.sees("The new model has", "#banding-run", _TRAINING_SECONDS)
        analyst.click("#banding-run a", f"Make a {link}")
        if key == "credit":
            analyst.sees("Information value", "#scorecard-points")
            camera.take("scorecard", down_to="#scorecard-points tbody tr:nth-child(14)")
    analyst.type("#rating-highest", "2")
    analyst.type("#rating-step", "0.05")
    analyst.click("#rating-preview")
    analyst.sees("driver_age", "#rating-changes")
    camera.take("rating-review", down_to="#rating-changes")


def _relapse(analyst: Any, camera: _Camera) -> None:
    _train_sample(analyst, "relapse", "relapse")
    analyst.go_to("rows")
    analyst.plot("row-curve")
    camera.take("survival-row", down_to="#row-curve", from_card_of="#row-curve")


def _kart_licences(analyst: Any, camera: _Camera) -> None:
    _train_sample(analyst, "kart", "Kart")
    analyst.go_to("summary")
    analyst.plot("importance")
    camera.take("kart-summary", down_to="#importance")
    analyst.go_to("features")
    analyst.plot("shape")
    camera.take("kart-shape", down_to="#shape")
    analyst.go_to("pairs")
    analyst.plot("heatmap")
    camera.take("kart-pair", down_to="#heatmap")
    analyst.go_to("rows")
    analyst.plot("contributions")
    camera.take("kart-row", from_card_of="#contributions", down_to="#contributions")
    analyst.go_to("compare")
    analyst.click("#compare-start")
    analyst.sees("measurably", "#verdict", _TRAINING_SECONDS)
    camera.take("kart-compare", down_to="#verdict")


def _open_pf_ratio(analyst: Any) -> None:
    analyst.go_to("summary")
    analyst.click("#findings a", "Show")
    analyst.plot("shape", "pf_ratio")


def _pneumonia(analyst: Any, camera: _Camera) -> None:
    _train_sample(analyst, "pneumonia", "Pneumonia")
    analyst.go_to("summary")
    analyst.sees("pf_ratio is exactly 300", "#findings")
    first_model = analyst.driver.current_url.removeprefix(analyst.address)
    camera.take("finding", down_to="#findings")
    _open_pf_ratio(analyst)
    camera.take("features", down_to="#feature-findings")

    analyst.go_to("summary")
    analyst.click("#findings .remedy", "Treat it as missing")
    analyst.sees("After", "#two-metrics", _TRAINING_SECONDS)
    analyst.plot("overlay", "pf_ratio")
    camera.take("remedy", down_to="#overlay")

    analyst.open(first_model)
    _open_pf_ratio(analyst)
    analyst.switch("edit-mode", "Edit")
    analyst.type("#span0-low", "280")
    analyst.type("#span0-high", "320")
    time.sleep(1)  # the boxes wait for the typing to end
    analyst.click(".tool-interpolate")
    analyst.sees("280 to 320", "#edit-changes")
    analyst.sees("affected", "#edit-rows")
    analyst.type("#edit-note", "300 was filled in, and is not protective")
    camera.take("editing", down_to="#editor")

    analyst.click("#edit-save")
    analyst.sees("v2", "#current-model")
    analyst.go_to("use")
    analyst.click(".tabs a", "Hand over")
    analyst.type("#purpose", "A demonstration on simulated patients. Not for clinical use.")
    camera.take("hand-over", down_to="#exports")


def _browser() -> Any:
    options = webdriver.ChromeOptions()
    for flag in ("headless", "disable-gpu", "disable-dev-shm-usage", "hide-scrollbars"):
        options.add_argument(f"--{flag}")
    for service in ("background-networking", "component-update", "sync", "lcd-text"):
        options.add_argument(f"--disable-{service}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("images"))
    folder = parser.parse_args().out
    folder.mkdir(exist_ok=True)
    warm_up()
    with (
        TemporaryDirectory() as workspace,
        serving(workspace) as (address, _),
        _browser() as driver,
    ):
        analyst = Analyst(SimpleNamespace(driver=driver), address)
        screen = {"width": _WIDTH, "height": _HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        light = {"name": "prefers-color-scheme", "value": "light"}
        driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [light]})
        analyst.open()
        for story in (_kart_licences, _pneumonia, _credit_and_motor, _relapse):
            story(analyst, _Camera(driver, folder))


if __name__ == "__main__":
    main()
