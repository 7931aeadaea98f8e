"""The target of a new file, and the metrics on it."""

import numpy as np
import pandas as pd
import pytest
import simulated
from sklearn import metrics

from ebm_engine import ExplainableBoostingClassifier
from ebm_engine.data import IN_MEMORY
from ebm_engine.evaluation.measuring import known_targets
from ebm_engine.model import ReadOptions
from ebm_engine.scoring import read_for_scoring
from ebm_engine.scoring.new_files import NewFile

NAN = np.nan
# The training levels, the recipe, a new file's cells, and the outcomes that they stand for.
TARGETS = {
    "spellings": ("No Yes", {}, ["YES ", "no", "", "maybe"], [1, 0, NAN, NAN]),
    "numbers": ("0 1", {}, ["1.0", "0", "NA", "2"], [1, 0, NAN, NAN]),
    "codes": ("01 02 10", {}, ["2", "10", "01"], [1, 2, 0]),
    "one class": ("a b c", {}, ["c", "c"], [2, 2]),
    "the first level is positive": (
        "no yes",
        {"positive": ["NO"]},
        ["no", "yes", "?"],
        [1, 0, NAN],
    ),
    "a group": ("a b c", {"positive": ["a", "c"]}, ["C", "b", "a", "z"], [1, 0, 1, NAN]),
    "one against few": ("a b c", {"positive": ["b"]}, ["a", "b", "c", "z"], [0, 1, 0, NAN]),
    "one against the rest": ("a b c d e", {"positive": ["b"]}, ["b", "e", "z"], [1, 0, NAN]),
    "the top grades": (
        "3 5 7 8",
        {"positive": ["7", "8"]},
        ["7.0", "9", "4", "NA"],
        [1, 1, 0, NAN],
    ),
    "a threshold": ("1 5 9", {"threshold": 5, "threshold_test": ">"}, ["5", "6", "-"], [0, 1, NAN]),
    "declared missing": (
        "1 5 9 -200",
        {"task": "regression", "options": {"columns": {"y": {"missing": -200}}}},
        ["-200.0", "2.5", "inf"],
        [NAN, 2.5, NAN],
    ),
    "a unit": ("10% 20% 35%", {"task": "regression"}, ["15%", "7%"], [0.15, 0.07]),
}


@pytest.mark.parametrize(("levels", "recipe", "cells", "outcomes"), TARGETS.values(), ids=TARGETS)
def test_the_target_is_made_as_in_training(trained, saved, levels, recipe, cells, outcomes):
    model = trained(
        pd.DataFrame({"x": range(60), "y": np.resize(levels.split(), 60)}), "y", **recipe
    )
    path = saved("x,Y\n" + "".join(f"{row},{cell}\n" for row, cell in enumerate(cells)))
    frame = pd.DataFrame(
        dict(NewFile(model, path, ReadOptions(), IN_MEMORY, target=True).columns())
    )
    np.testing.assert_array_equal(known_targets(model, frame), outcomes)
    assert list(read_for_scoring(model, path, ReadOptions()).frame) == ["x"]


def test_boolean_classes_from_python_match_a_spreadsheets_spelling():
    X, y = simulated.classification(100)
    model = ExplainableBoostingClassifier(interactions=0).fit(X, y == "yes")._fitted
    assert known_targets(model, pd.DataFrame({"bought": ["TRUE", "false"]})).tolist() == [1, 0]
    assert np.isnan(known_targets(model, X)).all()


def test_metrics_use_the_rows_with_a_known_class(churn, scored, cut_small):
    cut_small()
    table = simulated.churn_table(seed=1)
    table.loc[:6, "bought"], table.loc[::100, "bought"] = None, "maybe"
    record, _ = scored(churn._fitted, table)
    known = table[table["bought"].isin(["yes", "no"])]
    actual, shares = known["bought"], churn.predict_proba(known)[:, 1]
    assert record.measured_rows == len(known)
    assert record.metrics == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(actual, churn.predict(known)),
            "f1": metrics.f1_score(actual, churn.predict(known), pos_label="yes"),
            "auc": metrics.roc_auc_score(actual, shares),
            "log_loss": metrics.log_loss(actual, shares),
        }
    )
    assert record.warnings == [
        "The metrics leave out 6 rows where 'bought' is not a class of the model: 'maybe'.",
        "The metrics leave out 6 rows without a target.",
    ]


def test_one_class_has_no_auc_and_no_target_has_no_metrics(churn, scored):
    table = simulated.churn_table(50)
    record, result = scored(churn._fitted, table.assign(bought="no"))
    assert record.metrics["auc"] is None and "no AUC" in record.warnings[0]
    assert record.metrics["accuracy"] == pytest.approx((result["prediction"] == "no").mean())
    for without in (table.drop(columns="bought"), table.assign(bought=None)):
        record, _ = scored(churn._fitted, without)
        assert (record.metrics, record.measured_rows, record.warnings) == (None, 0, [])


def test_metrics_follow_the_weight_and_the_exposure(trained, scored):
    X, score = simulated.additive(400)
    rng = np.random.default_rng(0)
    table = X.assign(years=rng.uniform(0.1, 3, 400), weight=rng.integers(4, size=400))
    table["claims"] = rng.poisson(np.exp(score / 2) * table["years"])
    roles = {"weight": "weight", "exposure": "years", "parameters": {"objective": "poisson"}}
    model = trained(table, "claims", "regression", **roles)
    record, result = scored(model, table)
    pair = table["claims"], result["prediction"]
    assert record.measured_rows == (table["weight"] > 0).sum()
    assert record.metrics["deviance"] == pytest.approx(
        metrics.mean_poisson_deviance(*pair, sample_weight=table["weight"])
    )
    record, _ = scored(model, table.drop(columns="weight"))
    assert record.metrics["deviance"] == pytest.approx(metrics.mean_poisson_deviance(*pair))
    assert "not weighted" in record.warnings[0]
