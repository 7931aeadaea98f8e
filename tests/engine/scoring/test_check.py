"""How new rows differ from the training rows, known from the model alone."""

import json
import math

import numpy as np
import pandas as pd
import pytest
import simulated

from ebm_engine import DataCheck, ExplainableBoostingClassifier, ExplainableBoostingRegressor
from ebm_engine.evaluation import check_chunks, check_frame
from ebm_engine.model import ReadOptions
from ebm_engine.scoring import Chunks

pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")


def check_file(model, path):
    return check_chunks(model, Chunks(model, path, ReadOptions(), target=False))


def psi(before, after):
    shares = [[(n + 0.5) / (sum(side) + len(side) / 2) for n in side] for side in (before, after)]
    return sum((new - old) * math.log(new / old) for old, new in zip(*shares, strict=True))


def test_psi_is_over_tenths_or_levels_and_the_missing_values():
    X = pd.DataFrame({"x": np.repeat(np.arange(100.0), 10), "kind": ["a", "a", "a", "b"] * 250})
    model = ExplainableBoostingRegressor(interactions=0).fit(X, X["x"])._fitted
    new = pd.DataFrame(
        {
            "x": [*range(50, 100)] * 8 + [np.nan] * 100,
            "kind": ["a"] * 300 + ["b"] * 190 + ["c"] * 10,
        }
    )
    check = check_frame(model, new)
    assert check.drift["psi"].tolist() == pytest.approx(
        [psi([0] + [100] * 10, [100] + [0] * 5 + [80] * 5), psi([750, 250, 0], [300, 190, 10])]
    )
    assert check.drift["moved"].tolist() == pytest.approx([0.5, 0.15])
    assert check.drift["label"].tolist() == ["large", "moderate"]
    assert check.groups.iloc[6].tolist() == ["x", "50 to 59", 0.1, 0.16]
    assert check.groups["group"].tolist()[-3:] == ["a", "b", "other levels"]


@pytest.mark.parametrize("rows", [1, 10, 40, 150, 3000])
def test_rows_like_the_training_rows_seldom_raise_an_alarm(churn, rows):
    checks = [
        check_frame(churn._fitted, simulated.churn_table(rows, seed)) for seed in range(1, 13)
    ]
    assert sum(bool(check.sentences()) for check in checks) <= 1  # 1 to 3% do
    assert set(checks[0].drift.set_index("feature")["label"][["wave", "step"]]) == {
        "stable" if rows > 100 else "too few rows"
    }


def test_the_drift_sentence_names_the_largest_change_even_if_it_is_a_fall():
    X = pd.DataFrame({"kind": list("abcd") * 250})
    model = ExplainableBoostingRegressor().fit(X, X["kind"].map(ord))._fitted
    sentence = check_frame(model, X[X["kind"] != "c"]).sentences()[0]
    assert sentence.endswith("'c' went from 25% to 0% of the rows.")


def test_a_gross_change_shows_even_in_a_small_file(churn):
    table = simulated.churn_table(200, seed=1).query("step > 1")[:30]
    first, last = check_frame(churn._fitted, table).sentences()
    assert first.startswith("'step' has a large drift") and "moved most by 'step' (+" in last


@pytest.fixture
def faulty():
    table = simulated.churn_table()
    table.loc[:29, "colour"], table.loc[30:31, "colour"] = "gren", "purple"
    table.loc[:2, "wave"], table.loc[3, "wave"] = -50, np.inf
    table.loc[:9, "step"] = np.nan
    return table


def test_faults_are_counted_and_said_worst_first(churn, faulty):
    check, trained = check_frame(churn._fitted, faulty), simulated.churn_table()["wave"]
    assert check.unseen_levels.fillna("").to_numpy().tolist() == [
        ["colour", "gren", 30, "green"],
        ["colour", "purple", 2, ""],
    ]
    assert check.new_missing.to_numpy().tolist() == [["step", 10]]
    assert check.out_of_range.iloc[:, :7].to_numpy().tolist() == [
        ["wave", 3, 1, -50, np.inf, trained.min(), trained.max()]
    ]
    assert [sentence.split("'")[1] for sentence in check.sentences()[:3]] == [
        "colour",
        "step",
        "wave",
    ]


def test_a_file_in_chunks_gives_the_frames_check_and_survives_json(churn, faulty, saved, cut_small):
    cut_small()
    check = check_file(churn._fitted, saved(faulty.to_csv(index=False)))
    assert check.as_dict() == check_frame(churn._fitted, faulty).as_dict()
    again = DataCheck.from_dict(json.loads(json.dumps(check.as_dict(), allow_nan=False)))
    assert again.sentences() == check.sentences()
    for name in vars(check).keys() - {"rows"}:
        pd.testing.assert_frame_equal(getattr(again, name), getattr(check, name))


def test_every_missing_column_is_listed_and_the_rest_are_checked(churn, faulty, saved):
    table = faulty.rename(columns={"wave": "waves"}).drop(columns=["step", "noise"])
    path = saved(table.to_csv(index=False))
    for check in (
        check_frame(churn._fitted, table),
        check_file(churn._fitted, path),
    ):
        assert check.sentences()[0] == (
            "The model needs the column(s) 'wave' (nearest: 'waves'), 'step', 'noise'."
        )
        assert set(check.drift["feature"]) == {"slope", "colour"} and check.shifts.empty
    other = check_file(churn._fitted, saved("a,b\n1,2\n"))
    assert len(other.missing_columns) == 5 and other.rows == 1


def test_many_unseen_levels_are_summed_after_the_commonest(churn):
    table = simulated.churn_table(100)
    levels = check_frame(churn._fitted, table.assign(colour=table["customer"])).unseen_levels
    assert levels["rows"].tolist() == [1] * 20 + [80]


@pytest.mark.parametrize("make", [simulated.classification, simulated.multiclass])
def test_the_terms_shifts_add_up_to_the_shift_in_mean_score(make):
    X, y = make(500, pair=1.0)
    estimator = ExplainableBoostingClassifier(
        interactions=[("wave", "slope")], exclude=["slope"], class_weight="balanced"
    ).fit(X, y, sample_weight=1 + (X["step"] > 0))
    new = make(300, seed=1)[0].query("slope > 0").replace("red", "pink")
    check = check_frame(estimator._fitted, new)
    assert check.drift.set_index("feature")["label"]["slope"] == "large"
    scores = [np.atleast_1d(estimator.decision_function(rows).mean(axis=0)) for rows in (X, new)]
    np.testing.assert_allclose(check.mean_scores[["training", "new"]].T, scores)
    terms = estimator.eval_terms(new).mean(axis=0) - estimator.eval_terms(X).mean(axis=0)
    found = check.shifts.pivot(index="term", columns="class", values="shift")
    np.testing.assert_allclose(found.loc[estimator.term_names_].squeeze(), terms)
    totals = check.shifts.groupby("class")[["shift", "share"]].sum()
    np.testing.assert_allclose(totals["shift"], scores[1] - scores[0])
    np.testing.assert_allclose(totals["share"], 1)


def test_arrays_dates_and_empty_columns_are_checked():
    days = pd.date_range("2024-01-01", periods=200)
    X = pd.DataFrame({"day": days, "empty": np.nan, "same": 1.0})
    model = ExplainableBoostingRegressor().fit(X, np.arange(200))._fitted
    check = check_frame(model, X.assign(day=days + pd.Timedelta(days=50)))
    assert check.out_of_range[["above", "range"]].to_numpy().tolist() == [
        [50, "2024-02-20 to 2024-09-06"]
    ]
    values = np.arange(200.0)[:, None]
    model = ExplainableBoostingRegressor().fit(values, values[:, 0])._fitted
    assert check_frame(model, values - 20).out_of_range["below"].tolist() == [20]
