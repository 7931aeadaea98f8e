"""Studies respect how a model's rows were split, and which terms it was simplified to."""

import numpy as np
import pandas as pd
import pytest
from simulated import regression
from sklearn.base import clone
from sklearn.model_selection import TimeSeriesSplit

from ebm_engine import (
    DataError,
    DataWarning,
    ExplainableBoostingRegressor,
    compare,
    simplify,
    train_table,
    tune,
)
from ebm_engine.data import Rows, draw_folds
from ebm_engine.model import Schema


def timed_rows(times, values=None, classes=None):
    values = np.arange(len(times)) if values is None else values
    frame = pd.DataFrame(index=range(len(times)))
    return Rows(frame, Schema(), np.array(values, float), classes, times=np.array(times))


@pytest.fixture(scope="module")
def drifting():
    """The level wanders from day to day, so a day's other rows give it away. Rows are shuffled."""
    rng = np.random.default_rng(0)
    day, x = rng.permutation(np.arange(600) // 10), rng.normal(size=600)
    dates = (pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d")
    level = rng.normal(0, 3, 60)[day]
    return pd.DataFrame({"day": dates, "x": x, "y": level + x + rng.normal(0, 0.3, 600)})


def test_forward_folds_are_scikit_learns_whatever_the_order_of_the_rows():
    times = np.random.default_rng(0).permutation(120)
    folds = draw_folds(timed_rows(times), 5)
    for fold, (before, after) in zip(folds, TimeSeriesSplit(5).split(times), strict=True):
        assert sorted(times[fold.training]) == before.tolist()
        assert sorted(times[fold.held_out]) == after.tolist()


def test_forward_folds_keep_moments_whole_and_wait_for_every_class():
    times, codes = np.repeat([-1, 0, 1, 2, 3], 10), np.arange(50) % 2
    codes[25] = 2
    classes = np.array(list("abc"))
    folds = draw_folds(timed_rows(times, codes, classes), 5)
    assert [set(times[fold.held_out]) for fold in folds] == [{2}, {3}]
    assert [fold.training.sum() for fold in folds] == [30, 40]
    with pytest.raises(DataError, match="only at the latest time"):
        draw_folds(timed_rows(times, np.roll(codes, 20), classes), 5)


def test_studies_of_a_model_split_by_time_give_the_error_on_later_rows(drifting):
    ebm = train_table(drifting, "y", time="day", interactions=0)
    X, y = drifting.drop(columns="y"), drifting["y"]
    assert compare(ebm, X, y, folds=2).table["rmse"][0] > 2.5
    assert tune(ebm, X, y, trials=1).trials["loss"][0] > 2.5
    assert simplify(ebm, X, y)["loss"][0] > 2.5

    X = X.assign(day=pd.to_datetime(X["day"]))
    plain = ExplainableBoostingRegressor(interactions=0).fit(X, y)
    assert tune(plain, X, y, trials=1).trials["loss"][0] < 1
    assert tune(plain, X, y, trials=1, times=X["day"]).trials["loss"][0] > 2.5


def test_a_splitting_column_that_is_no_feature_is_used_or_missed_aloud(drifting):
    table = drifting.assign(twin=pd.factorize(drifting["day"], sort=True)[0])
    for role, warning in (("time", "folds are shuffled"), ("group", "both sides")):
        ebm = train_table(table, "y", **{role: "day"}, drop="day", interactions=0)
        assert tune(ebm, table, table["y"], trials=1).trials["loss"][0] > 2.5
        with pytest.warns(DataWarning, match=warning):
            assert tune(ebm, table[["x", "twin"]], table["y"], trials=1).trials["loss"][0] < 1


def test_a_simplified_model_keeps_its_terms_through_tuning_and_comparing():
    X, y = regression(500, pair=2)
    ebm = ExplainableBoostingRegressor(interactions=0).fit(X, y)
    step = simplify(ebm, X, y).set_index("terms").loc[2]
    small = clone(ebm).set_params(**step["params"]).fit(X, y)
    for changes in tune(small, X, y, trials=4).trials["params"]:
        assert clone(small).set_params(**changes).fit(X, y).term_names_ == step["term_names"]
    errors = compare(small, X, y, folds=2).table["rmse"]
    assert errors.min() > 0.75 * errors[0]  # with every column, a black box halves it
