"""Editing a model, scoring with it, and taking it out of the app and back in."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import simulated
from analyst import eventually
from engine.export.databases import connected
from selenium.webdriver import ActionChains

from ebm_engine import ExplainableBoostingRegressor

PNEUMONIA = pd.read_csv(Path(__file__).parents[2] / "data" / "pneumonia_simulated.csv")


def has_edits(analyst, number):
    eventually(lambda: len(analyst.texts("#edit-changes li")) == number)


def test_an_edited_model_scores_a_file_as_its_sql_does(analyst, saved, newest_model, workspace):
    analyst.train_on_sample("pneumonia")
    original = newest_model()
    analyst.go_to("features")
    analyst.choose("feature", "pf_ratio")
    analyst.switch("edit-mode", "Edit")
    eventually(lambda: analyst.plot("shape", "pf_ratio")[1]["dragmode"] == "select")

    analyst.drag("shape", (270, 0), (330, 0))
    ends = eventually(
        lambda: [
            float(text)
            for end in ("low", "high")
            if (text := analyst.find(f"#span0-{end}").get_property("value"))
        ]
    )
    assert ends == pytest.approx([270, 330], abs=4)
    analyst.click(".tool-interpolate")
    has_edits(analyst, 1)
    analyst.type("#span0-low", "400")
    analyst.type("#span0-high", "9999")
    analyst.type("#edit-amount", "-0,5")
    analyst.click(".tool-shift")
    analyst.sees("Lowered the effect by 0.5 where pf_ratio is 400 or more", "#edit-changes")
    analyst.click("#edit-undo")
    has_edits(analyst, 1)
    analyst.click("#edit-redo")
    has_edits(analyst, 2)

    expected = original.copy().interpolate("pf_ratio", ends).shift("pf_ratio", -0.5, (400, None))
    old, new = (model.decision_function(PNEUMONIA) for model in (original, expected))
    analyst.sees(f"{(~np.isclose(old, new)).sum():,} of 5,000 rows are affected", "#edit-rows")
    analyst.sees(f"flip {((old > 0) != (new > 0)).sum():,} predictions", "#edit-flips")
    shape, _ = analyst.plot("shape", "pf_ratio")
    was, now = (
        curve["y"][np.searchsorted(curve["x"], 300, "right")]
        for curve in (shape["Before the edits"], shape["Effect"])
    )
    assert now - was == pytest.approx((new - old)[PNEUMONIA["pf_ratio"] == 300][0])

    analyst.click("#edit-save")
    analyst.sees("Write a note", "#edit-fault")
    analyst.type("#edit-note", "300 was filled in")
    analyst.click("#edit-save")
    analyst.sees("300 was filled in", "#feature-findings")
    np.testing.assert_allclose(newest_model().decision_function(PNEUMONIA), new, atol=1e-12)
    assert len(list(workspace.glob("models/*/model.json"))) == 2

    rows = PNEUMONIA.sample(200, random_state=0).drop(columns="died").reset_index(drop=True)
    rows = rows.assign(age=rows["age"] + 1, sex=rows["sex"].mask(rows.index < 3, "Femal"))
    with pytest.warns(UserWarning, match="Femal"):
        chance = expected.predict_proba(rows)[:, 1]
    analyst.go_to("use")
    analyst.drop(saved(rows.to_csv(index=False), "ward.csv"))
    analyst.sees("ward.csv: 200 rows scored", "#score-result", 120)
    assert analyst.table("check-unseen_levels") == {"sex": ["Femal", "3", "Female"]}
    scored = pd.read_csv(analyst.download("#download-scored"))
    assert scored["patient_id"].equals(rows["patient_id"])
    np.testing.assert_allclose(scored["probability_Yes"], chance, atol=1e-9)
    analyst.click("#open-scored")
    analyst.type("#rows-search", rows["patient_id"][7])
    analyst.sees("Row 8 ", "#row-title")
    analyst.switch("row-scale", "Log-odds")
    eventually(lambda: "Prediction" in analyst.plot("contributions")[0])
    eventually(
        lambda: analyst.plot("contributions")[0]["Prediction"]["y"] == [pytest.approx(chance[7])]
    )

    analyst.open_tab("use", "Hand over")
    with connected("sqlite") as database:
        database.load(rows)
        names, lines = database.run(analyst.download(".export-sql").read_text("utf-8"))
    queried = pd.DataFrame(lines, columns=names)
    np.testing.assert_allclose(queried["probability_Yes"], scored["probability_Yes"], atol=1e-9)
    assert queried["prediction"].equals(scored["prediction"])


def test_an_imported_model_is_explored_and_edited_from_two_tabs(analyst, saved, tmp_path):
    X, y = simulated.regression(500, pair=1)
    model = ExplainableBoostingRegressor(interactions=1).fit(X, y)
    model.save(path := tmp_path / "amounts.json")
    altered = json.loads(path.read_text())
    altered["intercept"][0] += 1
    analyst.go_to("use")
    analyst.drop(saved(json.dumps(altered), "altered.json"))
    analyst.sees("altered after it was saved", "#upload-status")

    analyst.drop(path)
    analyst.sees("has no test metrics")
    bars = analyst.plot("importance", "What drives amount")[0]
    sizes = model.contributions(X, "feature").drop(columns="baseline").abs().mean()
    assert sorted(bars["Feature"]["x"]) == pytest.approx(sorted(sizes))
    for page, words in {
        "data": "Drop a file",
        "train": "data",
        "pairs": "wave & slope",
        "rows": "The rows are not here",
        "performance": "The rows are not here",
        "compare": "The rows are not here",
        "workspace": "From a model file",
        "features": "raises",
    }.items():
        analyst.go_to(page)
        analyst.sees(words)
        assert not analyst.texts(".failed, #toast .notice")

    analyst.choose("feature", "noise")
    analyst.switch("edit-mode", "Edit")
    driver = analyst.driver
    first, address = driver.current_window_handle, driver.current_url
    driver.switch_to.new_window("tab")
    driver.get(address)
    analyst.plot("shape", "noise")
    analyst.click(".tool-falling")
    has_edits(analyst, 1)
    driver.close()
    driver.switch_to.window(first)
    analyst.click(".tool-remove")
    analyst.sees("changed in another tab", "#edit-fault")
    analyst.sees("never rise with noise", "#edit-changes")
    has_edits(analyst, 1)

    ActionChains(driver).double_click(analyst.find(".tool-smooth")).perform()
    analyst.sees("Smoothed", "#edit-changes")
    analyst.settle()
    assert analyst.texts("#edit-fault") == [""]  # a quick second press is not another tab's
    analyst.click("#edit-discard")
    has_edits(analyst, 0)
    analyst.click(".tool-remove")
    analyst.sees("cannot be measured", "#edit-impact")
    analyst.type("#edit-note", "Only noise")
    analyst.click("#edit-save")
    analyst.sees("Removed noise.", "#edit-history")
    analyst.go_to("use")
    analyst.drop(saved(X.drop(columns="noise").assign(amount=y).to_csv(index=False)))
    error = np.sqrt(np.mean((model.remove_terms("noise").predict(X) - y) ** 2))
    analyst.sees(f"{error:.4g}", ".metric-rmse", 120)
