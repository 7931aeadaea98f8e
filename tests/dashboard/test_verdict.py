"""Summary's verdict and main points, on tables whose truth is known."""

import re

import numpy as np
import pandas as pd
import pytest
import simulated

from dashboard.charts.main_points import main_points
from dashboard.verdict import verdict
from dashboard.wording import baseline_text
from ebm_engine import ExplainableBoostingRegressor, train_table

QUICK = {"interactions": 0, "outer_bags": 4}


def claims(rows=20_000, effect=1.0):
    """Rare events, whose rate is 0.05 a year for the old and e times that for the young."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"driver": rng.choice(["old", "young"], rows)})
    table["years"] = rng.uniform(0.1, 1, rows).round(2)
    rate = 0.05 * np.exp(effect * (table["driver"] == "young"))
    return table.assign(claims=rng.poisson(rate * table["years"]))


def test_rare_events_are_judged_by_their_rates_and_not_by_r2():
    model = train_table(claims(), "claims", task="regression", exposure="years", **QUICK)._model
    fifths = model.test_metrics.fifths
    assert model.test_metrics.model["r2"] < 0.05
    assert (fifths.lowest, fifths.highest) == pytest.approx((0.05, 0.05 * np.e), abs=0.03)
    grade, reasons = verdict(model)
    assert grade.startswith("It tells groups of rows apart")
    assert f"averaged {fifths.highest:.3g} per unit of years" in reasons


@pytest.mark.filterwarnings("ignore:The model learned nothing")
def test_noise_is_not_called_a_model():
    table = claims(4000, effect=0)
    model = train_table(table, "claims", task="regression", exposure="years", **QUICK)._model
    assert verdict(model).grade == "Not shown to be better than no model."


@pytest.mark.filterwarnings("ignore:The model learned nothing")
@pytest.mark.parametrize("seed", range(3))
def test_what_the_exposure_explains_earns_no_grade(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"people": rng.integers(10, 3000, 2000), "noise": rng.random(2000)})
    table["cases"] = rng.poisson(0.3 * table["people"])
    model = train_table(table, "cases", exposure="people", **QUICK)._model
    assert model.test_metrics.model["r2"] > 0.9
    assert verdict(model).grade == "Not shown to be better than no model."


@pytest.mark.parametrize(
    ("noise", "grade"), [(0.3, "very good"), (1.2, "good"), (1.9, "moderately good")]
)
def test_the_grade_follows_the_share_that_is_explained(noise, grade):
    X, y = simulated.regression(noise=noise)
    ebm = train_table(X.assign(amount=y), "amount", **QUICK)
    ebm.set_captions(units={"amount": "$"})
    said = verdict(ebm._model)
    assert said.grade == f"A {grade} model."
    missed = float(said.reasons.split("by $")[1].split()[0])
    assert missed == pytest.approx(noise * np.sqrt(2 / np.pi), rel=0.12)


def test_a_leak_overrules_the_grade():
    X, y = simulated.classification(1000)
    table = X.assign(bought=y, receipt=np.where(y == "yes", "sent", "none"))
    grade, reasons = verdict(train_table(table, "bought", **QUICK)._model)
    assert (grade, reasons.split()[0]) == ("Too good to trust.", "receipt")


def test_main_points_give_the_three_largest_effects_in_the_readers_words():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(0, 1, (3000, 3)), columns=["a", "b", "noise"])
    X["zone"] = rng.choice([1, 2], len(X))
    y = pd.Series(400 * X["a"] - 200 * X["b"] + 40 * X["zone"], name="rent")
    ebm = ExplainableBoostingRegressor(**QUICK).fit(X, y)
    assert verdict(ebm._model).grade == "Not tested."
    ebm.set_captions({"a": "Area"}, {"rent": "$"}, {"zone": {1: "Edge", 2: "Centre"}})
    points = main_points(ebm._model)
    assert [one.title for one in points] == ["Area", "b", "zone"]
    sizes = [float(one.sentence.split("$")[1].split()[0]) for one in points]
    assert sizes == pytest.approx([100, 50, 20], rel=0.05)
    assert "rises as" in points[0].sentence and "falls as" in points[1].sentence
    assert "highest at “Centre” and lowest at “Edge”" in points[2].sentence


def test_a_main_point_names_an_uncommon_level_but_not_a_rare_one():
    sizes, worth = {"a": 1500, "b": 1450, "flawed": 45, "lone": 5}, [0, 1, -3, -9]
    X = pd.DataFrame({"grade": np.repeat(list(sizes), list(sizes.values()))})
    y = np.repeat(worth, list(sizes.values())) + np.random.default_rng(0).normal(0, 0.1, len(X))
    (point,) = main_points(ExplainableBoostingRegressor(**QUICK).fit(X, y)._model)
    assert "highest at “b” and lowest at “flawed”" in point.sentence


def test_each_class_has_its_name_beside_its_baseline():
    table = pd.DataFrame({"x": np.arange(300) % 2, "y": ["a"] * 200 + ["b", "c"] * 50})
    model = train_table(table, "y", max_rounds=0, sort_classes=True)._model
    said = dict(one.split(" for ")[::-1] for one in re.split(", | and ", baseline_text(model)))
    assert {name: float(one) for name, one in said.items()} == pytest.approx(
        {"a": np.log(4) * 2 / 3, "b": -np.log(4) / 3, "c": -np.log(4) / 3}, abs=1e-4
    )
