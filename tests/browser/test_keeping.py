"""What was typed outlasts a reload, Back, a download and a lost connection."""

import json

import numpy as np
import pytest
import simulated
from analyst import Analyst, eventually
from selenium.webdriver import Keys
from stocked import add_data, add_run, run_here

from dashboard.storage.site import Site
from ebm_engine.model import Recipe


@pytest.fixture
def analyst(browser, server, workspace):
    """With no page open, as each test here starts at an address of its own."""
    return Analyst(browser, server[0])


@pytest.fixture
def stored(workspace):
    return Site(workspace).common


@pytest.fixture
def model_id(stored):
    return run_here(stored, add_run(stored, add_data(stored), interactions=1)).model


def holds(analyst, selector, text):
    eventually(lambda: analyst.find(selector).get_property("value") == text)


def reload(analyst, selector):
    analyst.driver.refresh()
    eventually(lambda: analyst.find(selector))
    analyst.settle()


def set_offline(analyst, is_offline):
    speeds = {"latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
    analyst.driver.execute_cdp_cmd("Network.enable", {})
    analyst.driver.execute_cdp_cmd(
        "Network.emulateNetworkConditions", {"offline": is_offline, **speeds}
    )


def test_a_purpose_costs_and_a_note_are_kept(analyst, browser, stored, model_id):
    analyst.open(f"/use?model={model_id}&view=export")
    analyst.type("#purpose", "For mailings")
    assert json.loads(analyst.download(".export-model").read_text())["purpose"] == "For mailings"
    analyst.sees("Saved", "#purpose-status")
    analyst.find("#purpose").send_keys(" only")
    reload(analyst, "#purpose")
    holds(analyst, "#purpose", "For mailings only")
    eventually(lambda: stored.models.model(model_id).purpose == "For mailings only")

    analyst.go_to("performance")
    start = analyst.plot("roc")[0]["Cut-off"]["y"]
    analyst.type("#cost-missed", "$40")
    analyst.click("#suggest-costs")
    eventually(lambda: analyst.plot("roc")[0]["Cut-off"]["y"] > start)
    analyst.click("#cutoff-save")
    holds(analyst, "#cost-missed", "40")
    analyst.sees(f"saved cut-off is {stored.models.model(model_id).cutoff:g}.", "#cutoff-figures")
    (_, false), (missed, found) = np.int64(analyst.plot("confusion")[0]["Rows"]["text"])
    analyst.sees(f"Total cost on the test rows: {false + 40 * missed}.", "#cutoff-cost")
    assert analyst.plot("roc")[0]["Cut-off"]["y"] == [pytest.approx(found / (found + missed))]

    analyst.go_to("summary")
    analyst.sees(f"use the saved cut-off, {stored.models.model(model_id).cutoff:.1%}.")

    analyst.go_to("features")
    analyst.choose("feature", "wave")
    analyst.switch("edit-mode", "Edit")
    analyst.type("#span0-low", "1")
    analyst.type("#edit-amount", "10%")
    analyst.click(".tool-shift")
    analyst.sees(f"Raised the effect by {np.log(1.1):.6g}", "#edit-changes")
    analyst.choose("feature", "step")
    holds(analyst, "#span0-low", "")
    analyst.choose("feature", "wave")
    analyst.type("#edit-note", "Agreed with sales")
    set_offline(analyst, True)
    analyst.click("#edit-save")
    analyst.sees("cannot be reached", "#offline")
    set_offline(analyst, False)
    analyst.sees("may not have been carried out", "#toast")
    analyst.settle()
    assert browser.get_logs()  # the failed requests
    for box, text in {"edit-note": "Agreed with sales", "span0-low": "1"}.items():
        holds(analyst, f"#{box}", text)
    analyst.click("#edit-save")
    analyst.sees("Agreed with sales", "#feature-findings")
    assert stored.models.items()[0].costs == (1, 40)


def test_a_saved_edit_of_one_class_shows_that_class(analyst, stored):
    X, y = simulated.multiclass(300)
    data = stored.datasets.add("a.csv", lambda path: X.assign(grade=y).to_csv(path, index=False))
    recipe, reading = (
        Recipe("grade", "classification", ("step",)),
        stored.datasets.get(data).reading,
    )
    model = run_here(stored, stored.runs.add(data, reading, "grade", recipe, {})).model
    analyst.open(f"/features?model={model}&term=step&mode=edit")
    analyst.choose("feature-class", "other")
    analyst.type("#span0-low", "1")
    analyst.type("#edit-amount", "0.5")
    analyst.click(".tool-shift")
    analyst.sees("Raised the effect", "#edit-changes")
    analyst.type("#edit-note", "For one class")
    analyst.click("#edit-save")
    analyst.sees("For one class", "#feature-findings")
    analyst.sees("grade = other", "#shape")


def test_rows_are_as_they_were_after_back_and_follow_a_filter(analyst, model_id):
    box = "#what-if-values label:nth-child(1) input"
    analyst.open(f"/rows?model={model_id}&row=99999")
    analyst.sees("no such row", "#row-absent")
    analyst.sees("600 of 600", "#rows-count")
    analyst.settle()
    assert analyst.texts("#row-title") == [""]

    analyst.switch("rows-shortcut", "Worst")
    analyst.click("#rows-next")
    eventually(lambda: analyst.texts("#row-title")[0])
    own = analyst.find(box).get_property("value")
    analyst.type(box, "1.255")
    analyst.plot("what-if", "→")
    parts = "#row-title, #rows-count, #what-if .gtitle"
    before = analyst.texts(parts)
    for go_back in (analyst.driver.back, lambda: analyst.click("a.resume")):
        bars = analyst.plot("contributions", "Probability")[0]["Contributions"]
        at = bars["customdata"].index(["step", "feature"])
        analyst.click_at("contributions", bars["x"][at] / 2, at)
        analyst.plot("shape", "step")
        go_back()
        eventually(lambda: analyst.texts(parts) == before)
        holds(analyst, box, "1.255")
    analyst.click("#what-if-reset")
    holds(analyst, box, own)

    analyst.go_to("rows")
    analyst.sees("600 of 600", "#rows-count")
    analyst.click("#rows-grid .ag-header-cell[col-id='c5'] .ag-header-cell-filter-button")
    analyst.type(".ag-filter-body input", "C-0432")
    analyst.sees("customer C-0432", "#row-title")
    reload(analyst, "#rows-count")
    analyst.sees("1 of 600", "#rows-count")
    analyst.sees("customer C-0432", "#row-title")


def test_the_train_form_outlasts_a_reload_and_a_new_reading(analyst, stored, newest_model):
    add_data(stored)
    analyst.open("/train")
    analyst.choose("train-target", "wave")
    analyst.switch("train-task", "Predict a class")
    analyst.switch("train-features", "noise")
    analyst.click("#advanced summary")
    analyst.type("#train-max_bins", "8")
    analyst.choose("pair-first", "slope")
    analyst.choose("pair-second", "step")
    analyst.click("#pair-fit")
    analyst.find("#train-threshold").send_keys(Keys.CONTROL + "a" + Keys.NULL + "1.5")  # no pause
    reload(analyst, "#train")
    analyst.sees("≥ 1.5", "#target-preview")
    assert analyst.find("#train-max_bins").is_displayed()

    analyst.go_to("data")
    analyst.click("#column-grid .ag-cell", "colour")
    analyst.sees("colour", "#distribution")
    analyst.type("#column-missing", "blue")
    reload(analyst, "#column-missing")
    holds(analyst, "#column-missing", "blue")
    analyst.choose("column-type", "identifier")
    reading = stored.datasets.items()[0].reading
    analyst.click("#column-apply")
    eventually(lambda: stored.datasets.items()[0].reading != reading)
    eventually(lambda: analyst.cells("column-grid", "type")[5] == "identifier")

    analyst.go_to("train")
    analyst.sees("≥ 1.5", "#target-preview")
    analyst.train()
    model = newest_model()
    assert model.term_names_ == ["step", "slope", "bought", "step & slope"]
    assert len(model.explain_global().to_frame("step")) == 7
    analyst.type("#train-max_bins", "16")
    reload(analyst, "#train")
    holds(analyst, "#train-max_bins", "16")


def test_renaming_and_deleting_change_only_that_item(analyst, stored, model_id):
    name = stored.models.get(model_id).name
    for other in ("second.csv", "third.csv"):
        add_data(stored, other)
    analyst.open(f"/workspace?model={model_id}")
    analyst.type("#stored-data tr:nth-child(3) input", "Spring")
    asks_first = "return !dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert analyst.driver.execute_script(asks_first)
    analyst.find("#stored-data tr:nth-child(3) input").send_keys(Keys.ENTER)
    assert not analyst.driver.execute_script(asks_first)
    analyst.sees("From Spring", "#stored-model")
    analyst.sees("Spring", "#current-data")
    assert "churn.csv" not in analyst.texts("#page")[0]
    analyst.type("#stored-data tr:nth-child(2) input", "Autumn" + Keys.ENTER)
    analyst.find("#stored-data tr:nth-child(2) .danger").click()
    question = eventually(lambda: analyst.driver.switch_to.alert)
    assert question.text.startswith("Delete Autumn?")
    question.accept()
    eventually(lambda: len(analyst.texts("#stored-data tr")) == 2)
    analyst.settle()
    analyst.sees(name, "#current-model")
    analyst.type("#stored-model input", " " + Keys.ENTER)
    analyst.sees("The name was not changed", "#toast")
    holds(analyst, "#stored-model input", name)
