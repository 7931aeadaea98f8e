"""Renaming, deleting, damage and restarts."""

import json
from pathlib import Path

import pytest
from analyst import Analyst, eventually
from selenium.webdriver import Keys
from serving import serving
from stocked import add_data, add_run, run_here

from dashboard.storage.site import Site


@pytest.fixture
def stored(workspace):
    """A data set, a run and its model. Ask for it before `analyst`, whose page then knows them."""
    common = Site(workspace).common
    run_here(common, add_run(common, add_data(common)))


def delete(analyst, kind):
    analyst.go_to("workspace")
    eventually(lambda: analyst.find(f"#stored-{kind} .danger")).click()
    eventually(lambda: analyst.driver.switch_to.alert).accept()
    analyst.sees("None yet", f"#stored-{kind}")


def test_pages_say_what_to_do_first(analyst):
    for page in ("summary", "features", "pairs", "rows", "train"):
        analyst.click(f"#to-{page}")
        analyst.sees("No data yet" if page == "train" else "No model yet")
    analyst.open("/summary?model=0123456789ab")
    analyst.sees("It may have been deleted")


def test_renamed_work_survives_a_restart(stored, analyst, workspace):
    analyst.go_to("workspace")
    analyst.type("#stored-model input", "First try" + Keys.ENTER)
    analyst.sees("First try", "#current-model")
    analyst.click("#stored-model a", "Download")
    download = Path(analyst.browser.download_path) / "First try.json"
    eventually(download.exists)
    assert json.loads(download.read_text())["classes"] == ["no", "yes"]

    with serving(workspace) as (address, _):
        later = Analyst(analyst.browser, address)
        later.open("/rows")
        later.sees("First try", "#current-model")
        later.plot("contributions", "Probability of bought = yes")
        later.settle()


def test_a_model_outlives_its_data(stored, analyst, workspace):
    delete(analyst, "data")
    analyst.go_to("features")
    analyst.plot("shape")
    analyst.go_to("rows")
    analyst.sees("The rows are not here")
    delete(analyst, "model")
    delete(analyst, "run")
    assert not list(workspace.glob("[dmr]*s/*"))


def test_a_damaged_model_is_named_and_harms_nothing_else(stored, analyst, workspace):
    file = next(workspace.glob("models/*/model.json"))
    file.write_bytes(file.read_bytes()[:500])
    analyst.click("#to-summary")
    analyst.sees("model.json is damaged")
    analyst.go_to("data")
    analyst.sees("600 rows", "#data-size")
    analyst.go_to("train")
    analyst.train()
    analyst.go_to("summary")
    analyst.plot("importance", "What drives")
