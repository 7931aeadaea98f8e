import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from analyst import Analyst
from dash.testing.browser import Browser
from filelock import FileLock
from programs import require
from selenium.webdriver import ChromeOptions
from serving import serving

from ebm_engine import load_model
from ebm_engine.training import warm_up

THRIFT = (
    # Each new tab gets the process that has compiled the scripts already.
    "--renderer-process-limit=1",
    "--disable-site-isolation-trials",
    "--js-flags=--no-flush-bytecode",
    # A spinner would be painted 60 times a second, without a graphics card.
    "--force-prefers-reduced-motion",
    # Pages and processes that no test looks at.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess",
)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with FileLock(tmp_path_factory.getbasetemp().parent / "compiling.lock"):
        warm_up()  # one worker compiles the kernels, and the other loads them
    workspace = tmp_path_factory.mktemp("workspace")
    with serving(workspace) as (address, _):
        yield address, workspace


@pytest.fixture
def workspace(server):
    """The server's folder, emptied."""
    for item in server[1].glob("[dmr]*s/*"):
        shutil.rmtree(item)
    return server[1]


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    """One for all tests, as starting it and parsing the scripts takes seconds."""
    options = ChromeOptions()
    options.add_argument("--no-first-run")
    for service in ("quic", "background-networking", "component-update", "sync"):
        options.add_argument(f"--disable-{service}")  # it must not reach for the internet
    for flag in THRIFT:
        options.add_argument(flag)
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")
    os.environ.setdefault("SE_CHROMEDRIVER", require("Chromium"))
    downloads = str(tmp_path_factory.mktemp("downloads"))
    with Browser(  # it ignores options that are not in a list
        "chrome", headless=True, options=[options], download_path=downloads, percy_run=False
    ) as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    """A new tab, without cookies or downloads. Its console must be empty when the test ends."""
    driver, blank = chromium.driver, chromium.driver.current_window_handle
    driver.switch_to.new_window("tab")
    yield chromium
    logs = chromium.get_logs()
    for tab in set(driver.window_handles) - {blank}:
        driver.switch_to.window(tab)
        driver.close()
    driver.switch_to.window(blank)
    driver.execute_cdp_cmd("Network.clearBrowserCookies", {})
    chromium.get_logs()  # of the requests that closing cut short
    for file in Path(chromium.download_path).iterdir():
        file.unlink()
    assert logs == []


@pytest.fixture
def analyst(browser, server, workspace):
    person = Analyst(browser, server[0])
    person.open()
    return person


@pytest.fixture
def newest_model(workspace):
    return lambda: load_model(max(workspace.glob("models/*/model.json"), key=os.path.getmtime))


@pytest.fixture
def held_out(workspace):
    """Whether each row was held out from the first model."""

    def flags():
        first = min(workspace.glob("models/*/rows.parquet"), key=os.path.getmtime)
        return (pd.read_parquet(first)["role"] == 1).to_numpy()

    return flags
