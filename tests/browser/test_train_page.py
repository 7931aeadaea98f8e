"""Making a target, choosing settings, and watching, stopping and losing runs."""

import json

import numpy as np
import psutil
import pytest
import simulated
from analyst import eventually

TABLE = simulated.churn_table()


def test_the_kart_sample_opens_with_its_grouped_target(analyst, newest_model):
    analyst.click(".sample-kart")
    analyst.sees("Simulated", "#data-size")
    analyst.go_to("train")
    analyst.sees("L2 or above: 3,300 (33.0%)", "#target-preview")
    analyst.train()
    assert newest_model().classes_.tolist() == ["below L2", "L2 or above"]
    analyst.go_to("pairs")
    analyst.plot("heatmap", "difficulty_3_record_min & difficulty_4_record_mean")


def test_a_threshold_and_advanced_settings_reach_the_model(analyst, saved, newest_model):
    analyst.prepare(saved(TABLE.to_csv(index=False)), "wave")
    analyst.switch("train-task", "Predict a class")
    analyst.type("#train-threshold", "1,5")
    analyst.sees(f"≥ 1.5: {(TABLE['wave'] >= 1.5).sum()} ", "#target-preview")
    analyst.switch("train-features", "noise")
    analyst.click("#advanced summary")
    analyst.type("#train-max_bins", "1")
    analyst.click("#train")
    analyst.sees("Bins per feature must be a whole number from 3", "#train-fault")

    analyst.type("#train-max_bins", "8")
    analyst.choose("train-rising", "step")
    analyst.choose("train-exclude", "colour")
    analyst.choose("pair-first", "slope")
    analyst.choose("pair-second", "bought")
    analyst.click("#pair-fit")
    analyst.train()
    model = newest_model()
    assert model.term_names_ == ["step", "slope", "bought", "slope & bought"]
    shape = model.explain_global().to_frame("step")["score"]
    assert len(shape) == 7 and shape.is_monotonic_increasing


def test_counts_with_exposure_weights_and_groups(analyst, saved, newest_model):
    X, score = simulated.additive(1000)
    rng = np.random.default_rng(0)
    X = X.assign(years=rng.uniform(0.1, 3, 1000), mass=2, firm=np.arange(1000) // 10)
    X["claims"] = rng.poisson(3 * np.exp(score / 2) * X["years"])
    analyst.prepare(saved(X.to_csv(index=False)), "claims")
    analyst.choose("train-objective", "Poisson")
    analyst.click("#roles summary")
    analyst.switch("train-split", "By group")
    for role, column in (("group", "firm"), ("weight", "mass"), ("exposure", "years")):
        analyst.choose(f"train-{role}", column)
    analyst.train()
    model = newest_model()
    assert list(model.feature_names_in_) == ["wave", "step", "slope", "noise", "colour"]

    analyst.go_to("summary")
    analyst.sees("No firm is in both")
    analyst.go_to("rows")
    analyst.switch("row-scale", "Log units")
    analyst.sees("log of", "#contributions .xtitle")
    row = analyst.plot("contributions", "Predicted claims")[0]
    assert row["Prediction"]["y"] == pytest.approx(model.predict(X[:1]) * X["years"][0])


def test_a_target_of_one_class_is_refused(analyst, saved, workspace):
    analyst.add(saved(TABLE.assign(bought="yes").to_csv(index=False)))
    analyst.go_to("train")
    analyst.choose("train-target", "bought")
    analyst.click("#train")
    analyst.sees("has only one class, 'yes'", "#train-fault")
    assert not list(workspace.glob("runs/*"))


@pytest.fixture
def job(analyst, saved, workspace):
    """The process of a run that would go on for hours."""
    analyst.prepare(saved(TABLE.to_csv(index=False)), "bought")
    analyst.click("#advanced summary")
    analyst.choose("train-schedule", "Cyclic")
    analyst.type("#train-early_stopping_rounds", "0")
    analyst.type("#train-max_rounds", "100000000")
    analyst.find("#train").click()
    analyst.sees("validation log loss", "#run-readout")
    status = json.loads(next(workspace.glob("runs/*/status.json")).read_text())
    return psutil.Process(status["process"][0])


def test_a_run_survives_a_reload_and_another_page_and_can_be_stopped(analyst, job, newest_model):
    analyst.driver.refresh()
    analyst.sees("validation log loss", "#run-readout")
    analyst.go_to("data")
    analyst.click("#running a", "Training bought")
    assert len(analyst.plot("live-loss", "Log loss")[0]["Validation"]["y"]) > 10
    analyst.click("#run-stop")
    analyst.sees("Stopped and kept", "#run-result")
    assert newest_model().score(TABLE, TABLE["bought"]) > 0.7


def test_cancel_ends_the_job_and_keeps_nothing(analyst, job, workspace):
    analyst.click("#run-cancel")
    analyst.sees("cancelled", "#run-ending")
    eventually(lambda: not job.is_running())
    assert not list(workspace.glob("models/*"))


def test_a_run_that_dies_says_so(analyst, job):
    job.kill()
    analyst.sees("This run died", "#run-ending")
    analyst.driver.refresh()
    analyst.sees("This run died", "#run-ending")
