"""The survival tutorial, and a regression's intervals, in the browser."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from axe import serious_violations
from legibility import Reader
from selenium.webdriver import Keys

from ebm_engine import evaluate

DATA = Path(__file__).parents[2] / "data"


def test_a_patients_survival(analyst, newest_model, held_out):
    reader, patients = Reader(analyst), pd.read_csv(DATA / "relapse_simulated.csv")
    analyst.train_on_sample("relapse")
    ebm = newest_model()
    assert {"relapse", "months"}.isdisjoint(ebm.term_names_)
    analyst.go_to("features")
    analyst.choose("feature", "treatment")
    analyst.sees("the hazard of relapse is")

    analyst.go_to("rows")
    for months in (60, 24):
        if months != 60:
            analyst.type("#rows-at", f"{months}{Keys.ENTER}")
        chance = ebm.predict_survival(patients[:1], months).item()
        analyst.sees(f"by {months} months is {chance:.1%}", "#row-survival")
        analyst.sees(f"relapse by {months} months is {1 - chance:.1%}", "#row-reasons")
    curve = analyst.plot("row-curve")[0]["This row"]
    np.testing.assert_allclose(
        curve["y"][1:], ebm.predict_survival(patients[:1], curve["x"][1:])[0]
    )
    reader.look("a patient")
    analyst.type("#rows-at", f"500{Keys.ENTER}")
    analyst.sees("the longest that a training row was followed", "#rows-at-fault")

    analyst.go_to("performance")
    test = patients[held_out()]
    table = evaluate(ebm, test, test[["relapse", "months"]]).risk_calibration()
    assert analyst.plot("risk-calibration")[0]["Observed"]["y"] == pytest.approx(
        list(table["observed"])
    )
    groups = analyst.plot("risk-groups")[0]
    assert groups["Highest risk"]["y"][-1] < groups["Lowest risk"]["y"][-1]
    reader.look("performance")
    assert not serious_violations(analyst.driver)
    assert not reader.faults, reader.summary()


def test_a_range_and_its_coverage(analyst, newest_model, held_out):
    reader, table = Reader(analyst), pd.read_csv(DATA / "diabetes.csv")
    analyst.train_on_sample("diabetes")
    analyst.go_to("rows")
    analyst.switch("row-level", "80%")
    low, high = newest_model().predict_interval(table, 0.8).T
    analyst.sees(
        f"For 80% of rows like this one, progression lies between {low[0]:.4g} and {high[0]:.4g}"
    )
    reader.look("a range")
    analyst.go_to("performance")
    analyst.switch("coverage-level", "80%")
    covered = table["progression"].between(low, high)[held_out()].mean()
    analyst.sees(f"The 80% interval holds {covered:.1%} of the test rows", "#coverage-answer")
    reader.look("coverage")
    assert not reader.faults, reader.summary()

    analyst.go_to("features")
    analyst.switch("edit-mode", "Edit")
    analyst.click(".tool-flatten")
    analyst.sees("affected", "#edit-rows")
    analyst.type("#edit-note", "A test")
    analyst.click("#edit-save")
    analyst.sees("A test", "#feature-findings")
    analyst.go_to("rows")
    analyst.sees("edited after its errors were measured")
