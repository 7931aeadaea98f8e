"""Prediction intervals, and losses for percentiles and typical values, on known distributions."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import mean_pinball_loss

from dashboard.cli import main
from ebm_engine import (
    DataError,
    DataWarning,
    ExplainableBoostingRegressor,
    ParameterError,
    band,
    compare,
    evaluate,
    load_model,
    retrain,
    score_table,
    train_table,
    validation_report,
)


def houses(rows=4000, seed=0):
    """The mean goes by `area`, and the error is three times as large for an old house."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"area": rng.uniform(0, 10, rows), "noise": rng.normal(size=rows)})
    X["age"] = rng.choice(["new", "old"], rows)
    mean, spread = 3 * X["area"].to_numpy() - 10, np.where(X["age"] == "old", 3.0, 1.0)
    return X, pd.Series(rng.normal(mean, spread), name="price"), mean, spread


(X, Y, *_), (NEW, ACTUAL, MEAN, SPREAD) = houses(), houses(seed=1)


@pytest.fixture(scope="module")
def ebm():
    return ExplainableBoostingRegressor(intervals=True).fit(X, Y)


@pytest.mark.parametrize("level", [0.5, 0.9, 0.98])
def test_an_interval_is_the_true_one(ebm, level):
    low, high = ebm.predict_interval(NEW, level).T
    true = 2 * norm.ppf((1 + level) / 2) * SPREAD
    assert np.abs((high - low) / true - 1).mean() < 0.12
    covered = ((low <= ACTUAL) & (high >= ACTUAL)).mean()
    assert covered == pytest.approx(level, abs=0.025)
    assert evaluate(ebm, NEW, ACTUAL).coverage(level)["covered"].iloc[-1] == pytest.approx(covered)


def test_the_widths_name_their_cause_and_change_no_prediction(ebm, tmp_path):
    factors = ebm.interval_widths(NEW)
    np.testing.assert_allclose(factors.prod(axis=1), np.ptp(ebm.predict_interval(NEW), axis=1))
    by_age = factors["age"].groupby(NEW["age"]).mean()
    assert by_age["old"] / by_age["new"] == pytest.approx(3, rel=0.12)
    assert (ebm.predict(NEW) == ExplainableBoostingRegressor().fit(X, Y).predict(NEW)).all()
    ebm.save(tmp_path / "model.json")
    assert (
        load_model(tmp_path / "model.json").predict_interval(NEW) == ebm.predict_interval(NEW)
    ).all()


def test_an_edit_makes_it_stale_until_it_is_trained_again(ebm, recwarn):
    edited = ebm.copy().flatten("area")
    with pytest.warns(DataWarning, match="edited after its errors were measured"):
        edited.predict_interval(NEW)
    again = retrain(edited, X, Y, keep="area")
    recwarn.clear()
    low, high = again.predict_interval(NEW).T
    assert ((low <= ACTUAL) & (high >= ACTUAL)).mean() == pytest.approx(0.9, abs=0.025)
    assert not recwarn


def test_counts_follow_their_exposure_and_are_never_negative(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    years = np.random.default_rng(0).choice([0.2, 5, 100], len(X))
    table = X.assign(years=years, claims=np.random.default_rng(1).poisson(years * (1 + X["area"])))
    table.to_csv("rows.csv", index=False)
    flags = ["--target", "claims", "--exposure", "years", "--intervals"]
    assert main(["train", "rows.csv", *flags, "--out", "m.json"]) == 0
    assert main(["predict", "m.json", "rows.csv", "--interval", "0.9", "--out", "out.csv"]) == 0
    scored, ebm = pd.read_csv("out.csv"), load_model("m.json")
    ends = scored[["prediction_low", "prediction_high"]]
    np.testing.assert_allclose(ends, ebm.predict_interval(table))
    assert ends.min().min() == 0
    covered = table["claims"].between(ends["prediction_low"], ends["prediction_high"])
    assert covered.groupby(years).mean().between(0.86, 0.95).all()
    assert "prediction_low" not in score_table(ebm, table)


def test_what_cannot_give_an_interval_says_why(ebm):
    with pytest.raises(ParameterError, match="trained without intervals"):
        ExplainableBoostingRegressor().fit(X, Y).predict_interval(X)
    with pytest.raises(ParameterError, match="between 0 and 1"):
        ebm.predict_interval(X, 90)
    with pytest.raises(ParameterError, match="validation_size must be above 0"):
        ExplainableBoostingRegressor(intervals=True, validation_size=0).fit(X, Y)
    with pytest.raises(ParameterError, match="predicts a number"):
        train_table(X.assign(y=Y > 0), "y", intervals=True)


@pytest.mark.parametrize("alpha", [0.1, 0.5, 0.9])
def test_a_percentile_is_the_true_one(alpha):
    ebm = ExplainableBoostingRegressor(objective=f"quantile:alpha={alpha}").fit(X, Y)
    assert np.abs(ebm.predict(NEW) - norm.ppf(alpha, MEAN, SPREAD)).mean() < 0.3
    performance = evaluate(ebm, NEW, ACTUAL)
    loss = mean_pinball_loss(ACTUAL, ebm.predict(NEW), alpha=alpha)
    assert performance.metrics()["value"]["pinball"] == pytest.approx(loss)
    assert performance.share_below()["below"].iloc[-1] == pytest.approx(alpha, abs=0.025)
    ages = ebm.explain_global().to_frame("age", whole_model=True).dropna()
    assert (ages["observed"] - ages["predicted"]).abs().max() < 0.25  # and not the mean's gap


@pytest.mark.parametrize("objective", ["pseudo_huber", "pseudo_huber:delta=2", "quantile"])
def test_a_typical_value_ignores_extremes(objective, tmp_path):
    wild = Y.where(np.arange(len(Y)) % 25 > 0, 1e12)
    ExplainableBoostingRegressor(objective=objective).fit(X, wild).save(tmp_path / "model.json")
    assert np.abs(load_model(tmp_path / "model.json").predict(NEW) - MEAN).mean() < 0.5


def test_the_log_error_is_squared_error_on_logs():
    amounts = np.exp(Y / 10)
    ebm = ExplainableBoostingRegressor(objective="rmse_log").fit(X, amounts)
    assert np.abs(np.log(ebm.predict(NEW)) - MEAN / 10).mean() < 0.025
    found = evaluate(ebm, X, amounts).metrics()["value"]["rmse_log"]
    assert found == pytest.approx(np.sqrt(np.mean(np.log(amounts / ebm.predict(X)) ** 2)))
    with pytest.raises(DataError, match="above 0"):
        ebm.fit(X, Y)


@pytest.mark.parametrize(
    ("objective", "metric"),
    [("quantile:alpha=0.9", "pinball"), ("pseudo_huber", "huber"), ("rmse_log", "rmse_log")],
)
def test_the_studies_follow_the_loss(objective, metric, tmp_path):
    table = X.assign(price=Y + 30)[:1500]
    ebm = train_table(table, "price", objective=objective, intervals=True)
    losses = compare(ebm, table, table["price"], folds=2).table[metric]
    assert losses.max() < 1.5 * losses[0] < 1.6 * losses.min()
    assert "area" in band(ebm, table, table["price"]).term_names_
    checks = validation_report(ebm, tmp_path / "report.html", table, fairness="age")
    assert "at or below their prediction" in checks["found"]["Calibration"]
    assert "off beyond chance" not in checks["found"]["Fairness"]


@pytest.mark.parametrize("alpha", [0.1, 0.9])
def test_a_percentile_of_a_heap_stays_on_it(alpha):
    table, losses = houses(150_000)[0], []
    rare = np.random.default_rng(5).random(len(table)) < table["area"].rank(pct=True) / 20
    ebm = ExplainableBoostingRegressor(objective=f"quantile:alpha={alpha}", interactions=0)
    ebm.set_params(callback=lambda progress: losses.append(progress.validation_loss or 0))
    with pytest.warns(DataWarning, match="learned nothing"):
        assert np.abs(ebm.fit(table, rare * 1.0).predict(NEW)).max() < 1e-4
    assert max(losses) < 1.5 * alpha * rare.mean()


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
@pytest.mark.parametrize(("heaviest", "bags"), [(1e6, 16), (1, 1)])
def test_intervals_hold_with_a_heavy_row_or_one_bag(heaviest, bags):
    weights = np.append(heaviest, np.ones(len(X) - 1))
    ebm = ExplainableBoostingRegressor(intervals=True, outer_bags=bags).fit(X, Y, weights)
    assert evaluate(ebm, NEW, ACTUAL).coverage()["covered"].iloc[-1] == pytest.approx(
        0.9, abs=0.035
    )


def test_only_rows_that_may_be_zero_start_at_zero():
    years = np.resize([0.1, 10], 1000)
    claims = np.random.default_rng(0).poisson(3 * years)
    ebm = ExplainableBoostingRegressor(objective="poisson", intervals=True)
    with pytest.warns(DataWarning, match="learned nothing"):
        ebm.fit(X[:1000], claims, init_score=np.log(years))
    (small, _), (large, _) = ebm.predict_interval(X[:2], init_score=np.log(years[:2]))
    assert (small, large) == (0, pytest.approx(22, abs=3))
