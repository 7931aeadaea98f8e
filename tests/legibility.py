"""Looking for text that is clipped or overprinted, at several widths."""

from contextlib import suppress
from pathlib import Path

from analyst import eventually

from dashboard.services.place import url

CHECK = (Path(__file__).parent / "legibility.js").read_text("utf-8")
DRAWN = """const done = arguments[0];
    const isDrawn = (plot) => !plot.clientWidth || (!plot.dataset.fitting &&
        Math.abs(plot._fullLayout?.width - plot.clientWidth) < 2);
    const look = (calm) => {
        const isCalm = !document.querySelector(".dash-graph--pending, .dash-graph:empty") &&
            [...document.querySelectorAll(".js-plotly-plot")].every(isDrawn);
        if (calm === 3) done();
        else requestAnimationFrame(() => look(isCalm ? calm + 1 : 0));
    };
    look(0);"""
WIDTHS, PHONE_TOO = (1280, 700), (1280, 700, 420)


class Reader:
    """A Reader looks at pages at several widths, and notes what cannot be read."""

    def __init__(self, analyst):
        self.analyst, self.driver, self.faults, self.seen = analyst, analyst.driver, {}, []

    def resize(self, width):
        metrics = {"width": width, "height": 1400, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.execute_async_script(DRAWN)

    def look(self, where, widths=WIDTHS):
        self.driver.execute_script(
            "document.querySelectorAll('details').forEach((e) => e.open = true)"
        )
        self.analyst.settle()
        self.seen.append(where)
        # Start at the width that the last look ended at, which saves drawing everything again.
        current = self.driver.execute_script("return innerWidth")
        for width in sorted(widths, key=lambda width: width != current):
            self.resize(width)
            if self.new_faults():
                with suppress(AssertionError):  # a grid may still be fitting its columns
                    eventually(lambda: not self.new_faults(), seconds=10)
                self.faults |= dict.fromkeys(self.new_faults(), f"{where} at {width}")

    def new_faults(self):
        return [fault for fault in self.driver.execute_script(CHECK) if fault not in self.faults]

    def open(self, address):
        """Follow a link, which is much quicker than loading the app again."""
        self.driver.execute_script("document.querySelector('#page h1')?.classList.add('left')")
        self.driver.execute_script("workbench.follow({url: arguments[0]})", address)
        eventually(lambda: self.analyst.find("#page h1:not(.left)"))
        self.analyst.settle()

    def read_page(self, page, label, **ids):
        """Look at each of the page's tabs."""
        widths = PHONE_TOO if page in ("summary", "rows") else WIDTHS
        self.open(url(page, **ids))
        script = (
            "return [...document.querySelectorAll('.tabs a')].map((a) => a.getAttribute('href'))"
        )
        self.look(f"{label} {page}", widths)
        for address in self.driver.execute_script(script)[1:]:
            self.open(address)
            self.look(f"{label} {page}: {self.analyst.texts('.tabs [aria-current]')[0]}", widths)

    def summary(self):
        return "\n".join(f"{where}: {fault}" for fault, where in self.faults.items())
