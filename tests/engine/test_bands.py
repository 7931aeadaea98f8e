"""Bands and smooth shapes, against a plain regression, a search of every split, and pure noise."""

import warnings
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from ebm_engine import (
    DataWarning,
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    ParameterError,
    band,
    load_model,
)
from ebm_engine.model import band_axis, band_labels
from ebm_engine.studies.banding.partition import Sums, best_bands

pytestmark = pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
ROWS = 6000


@pytest.fixture(scope="module")
def loans():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "age": rng.uniform(18, 80, ROWS),
            "months": np.where(rng.random(ROWS) < 0.03, 20, rng.integers(0, 60, ROWS)),
            "home": rng.choice(list("abcdef"), ROWS),
            "opened": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(0, 1400, ROWS), "D"),
            "noise": rng.normal(size=ROWS),
        }
    )
    risk = 1.2 * (X["age"] < 30) - 1.0 * (X["age"] >= 60) + 1.1 * X["home"].isin(["b", "e"])
    risk += np.where(X["months"] == 20, 2.5, -X["months"] / 40) + (X["opened"] >= "2022-01-01")
    y = rng.random(ROWS) < expit(risk - 1)
    return X, y, ExplainableBoostingClassifier(interactions=2).fit(X, y)


def effect(ebm, X, name, values):
    probe = X.iloc[[0] * len(values)].assign(**{name: values})
    return ebm.eval_terms(probe)[:, ebm.term_names_.index(name)]


def labels(ebm, name):
    model = ebm._model
    term = model.terms[model.term_names.index(name)]
    feature = model.features[term.features[0]]
    return band_labels(model, feature, band_axis(feature, term))


def test_banding_finds_the_planted_steps_at_round_edges(loans):
    X, y, ebm = loans
    with pytest.warns(DataWarning, match="No bands of 'noise'"):
        banded = band(ebm, X, y, special=[20])
    assert banded.term_names_ == ["age", "months", "home", "opened"]
    assert banded.bands["age"] == [30, 60]
    assert banded.bands["opened"] == ["2022-01-01"]
    assert sorted(map(sorted, banded.bands["home"])) == [list("acdf"), list("be")]
    assert labels(banded, "age") == ["missing", "under 30", "30 to under 60", "60 or more"]
    assert labels(banded, "months")[-1] == "20"
    assert ebm.bands is None and len(ebm.term_names_) == 7


def test_the_scores_are_those_of_a_regression_on_the_bands(loans):
    X, y, _ = loans
    given = {"age": [25, 40, 70], "home": [["a", "b"], ["c"]]}
    ebm = ExplainableBoostingClassifier(bands=given, interactions=0).fit(X[list(given)], y)
    ages = np.searchsorted(given["age"], X["age"], "right")
    homes = X["home"].map({"a": 0, "b": 0, "c": 1}).fillna(2)
    dummies = pd.get_dummies(pd.DataFrame({"age": ages, "home": homes}).astype(str))
    plain = LogisticRegression(C=1e4, tol=1e-8).fit(dummies, y).predict_proba(dummies)
    np.testing.assert_allclose(ebm.predict_proba(X), plain, atol=2e-3)


def test_banded_rates_give_each_band_its_total():
    rng = np.random.default_rng(1)
    X, years = pd.DataFrame({"a": rng.random(ROWS), "b": rng.random(ROWS)}), rng.random(ROWS) + 0.1
    y, offset = rng.poisson(years * np.exp(X["a"] - 2 * X["b"])), np.log(years)
    ebm = ExplainableBoostingRegressor(objective="poisson_deviance").fit(X, y, init_score=offset)
    banded = band(ebm, X, y, max_bands=3, init_score=offset)
    for name in X:
        bands = np.searchsorted(banded.bands[name], X[name], "right")
        expected = np.bincount(bands, banded.predict(X, offset))
        np.testing.assert_allclose(expected, np.bincount(bands, y), rtol=0.01)


@pytest.mark.parametrize(("most", "share"), [(2, 0.05), (3, 0.3), (6, 0.12)])
def test_bands_keep_to_their_number_and_share(loans, most, share):
    X, y, ebm = loans
    banded = band(ebm, X, y, most, 3, min_share=share)
    assert len(banded.term_names_) == 3
    for scores in banded.eval_terms(X).T:
        sizes = np.unique(scores, return_counts=True)[1]
        assert 2 <= len(sizes) <= most and sizes.min() >= share * ROWS


def test_a_special_code_stands_outside_a_monotone_order(loans):
    X, y, ebm = loans
    banded = band(ebm, X, y, special={"months": [20]}, monotone=["months"])
    scores = effect(banded, X, "months", np.arange(-5, 70))
    plain = np.delete(scores, 25)
    assert banded.monotone_constraints == {"months": -1}
    assert (np.diff(plain) <= 0).all() and plain[0] > plain[-1] and scores[25] > plain.max() + 1


def test_a_fractional_code_takes_no_neighbour(loans):
    X, y, _ = loans
    X = X.assign(age=X["age"].mask(y & (X["noise"] > 1), 0))
    ebm = ExplainableBoostingClassifier(bands={"age": [50]}, special={"age": [0]}).fit(X, y)
    below, code, above, usual = effect(ebm, X, "age", [-0.001, 0, 0.001, 30])
    assert below == above == usual < code - 2


def test_one_feature_is_banded_among_the_others_and_its_pairs_follow_the_bands(loans):
    X, y, _ = loans
    ebm = ExplainableBoostingClassifier(interactions=[("age", "months")]).fit(X, y)
    banded = band(ebm.shift("noise", 1, (1, None), note="why"), X, y, bands={"age": [30, 45]})
    assert banded.term_names_ == ebm.term_names_
    assert banded.edit_history_["note"].tolist() == ["why"]
    whole = banded.decision_function(X.iloc[[0] * 60].assign(age=np.arange(20, 80)))
    assert np.flatnonzero(np.diff(whole)).tolist() == [9, 24]


def test_a_banded_model_is_cloned_saved_and_edited(loans, tmp_path):
    X, y, ebm = loans
    banded = band(ebm, X, y, special=[20])
    banded.save(tmp_path / "model.json")
    for same in (loaded := load_model(tmp_path / "model.json"), clone(loaded).fit(X, y)):
        np.testing.assert_array_equal(same.predict_proba(X), banded.predict_proba(X))
        assert labels(same, "months") == labels(banded, "months")
    assert "e" in labels(loaded.shift("home", 1, ["e"]), "home")


def test_a_monotone_edit_outlives_banding_and_another_edit_is_named(loans):
    X, y, ebm = loans
    edited = ebm.copy().monotonize("months", False).shift("age", 1, (70, None))
    with pytest.warns(DataWarning, match="take the place of the edits of 'age'"):
        banded = band(edited, X, y)
    assert (np.diff(effect(banded, X, "months", np.arange(60))) <= 0).all()


@pytest.mark.parametrize("task", ["two classes", "three classes", "amounts"])
def test_pure_noise_gets_no_bands(task):
    for seed in range(4):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.lognormal(size=(1500, 6))).add_prefix("x")
        X = X.assign(**{f"of {n}": rng.integers(n, size=1500) for n in (4, 40, 400)})
        X = X.astype(dict.fromkeys(X.columns[6:], "category"))
        y = rng.integers(2 if task == "two classes" else 3, size=1500)
        ebm = ExplainableBoostingClassifier(interactions=0)
        if task == "amounts":
            y, ebm = rng.lognormal(size=1500), ExplainableBoostingRegressor(interactions=0)
        banded = band(ebm.fit(X, y), X, y)
        assert banded.term_names_ == [] and len(np.unique(banded.predict(X))) == 1


def test_three_classes_are_banded_too():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.uniform(0, 30, 2000)})
    y = np.where(rng.random(2000) < 0.8, X["x"] // 10, rng.integers(3, size=2000)).astype(int)
    banded = band(ExplainableBoostingClassifier().fit(X, y), X, y)
    assert banded.bands == {"x": [10, 20]}
    shares = pd.crosstab(X["x"] // 10, y, normalize="index")
    np.testing.assert_allclose(banded.predict_proba([[5], [15], [25]]), shares, atol=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_the_partition_is_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    rows, totals, prices = rng.integers(1, 9, 8) * 1.0, rng.normal(size=8) * 3, rng.random(7)

    def worth(edges):
        spans = [slice(*ends) for ends in pairwise([0, *edges, 8])]
        if min(rows[span].sum() for span in spans) < 6:
            return -np.inf
        gain = sum(totals[span].sum() ** 2 / rows[span].sum() for span in spans)
        return gain - totals.sum() ** 2 / rows.sum() - sum(prices[edge - 1] for edge in edges)

    best = max((e for n in range(4) for e in combinations(range(1, 8), n)), key=worth)
    cells = Sums(rows, totals[:, None], rows[:, None], rows[:, None])
    bands, gain = best_bands(cells, prices, 4, 6, 0)
    assert tuple(np.flatnonzero(np.diff(bands)) + 1) == best
    assert gain == pytest.approx(worth(best), abs=1e-9)


@pytest.mark.parametrize(
    ("choices", "said"),
    [
        ({"max_bands": 1}, "max_bands must be from 2"),
        ({"max_features": 0}, "max_features must be 1 or more"),
        ({"min_share": 5}, "min_share must be from 0 to 0.5"),
        ({"features": "aeg"}, "no feature 'aeg'"),
        ({"monotone": ["home"]}, "its levels have no order"),
        ({"bands": {"age": [["a"]]}}, "is no category"),
        ({"bands": {"age": ["old"]}}, "must hold numbers"),
        ({"bands": {"age": [np.nan]}}, "must be finite"),
        ({"bands": {"home": [3]}}, "lists of levels"),
        ({"bands": {"home": [["a"], ["a", "b"]]}}, "list 'a' twice"),
    ],
)
def test_a_bad_request_names_its_fault(loans, choices, said):
    X, y, ebm = loans
    with pytest.raises(ParameterError, match=said):
        band(ebm, X, y, **choices)


@pytest.fixture(scope="module")
def wave():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.uniform(0, 6, 1500), "z": rng.normal(size=1500)})
    return X, np.sin(X["x"]) + X["z"] + X["z"] * X["x"] / 6 + rng.normal(size=1500)


def test_a_smooth_shape_is_nearer_the_truth_and_joins_no_pair(wave):
    X, y = wave
    grid, errors, turns = np.linspace(0.1, 5.9, 100), [], []
    for smoothness in (None, {"x": 0.5}):
        ebm = ExplainableBoostingRegressor(smoothness=smoothness).fit(X, y)
        shape = effect(ebm, X, "x", grid)
        errors.append(np.std(shape - np.sin(grid)))
        turns.append(np.count_nonzero(np.diff(np.diff(shape) > 0)))
    assert errors[1] < 0.8 * errors[0] and turns[1] == 2 < turns[0]
    assert ebm.term_names_ == ["x", "z"]


def test_full_smoothness_is_the_straight_line_of_least_squares(wave):
    X, y = wave
    ebm = ExplainableBoostingRegressor(smoothness=[1, 1]).fit(X, y)
    grid = np.linspace(0.1, 5.9, 50)
    slope, level = np.polyfit(grid, shape := effect(ebm, X, "x", grid), 1)
    assert np.abs(shape - slope * grid - level).max() < 0.01
    plain = np.linalg.lstsq(X.assign(one=1), y)[0][0]
    assert slope == pytest.approx(plain, rel=0.08)


def test_a_smooth_shape_can_be_monotone_and_awkward_columns_can_be_smooth(wave):
    X, y = wave
    X = X.assign(one=1.0, two=X["z"] > 0, none=np.nan, wild=X["x"].where(X.index > 1, 1e300))
    X = X.astype({"two": float})
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        ebm = ExplainableBoostingRegressor(smoothness=[0.3] * 6, monotone_constraints={"x": -1})
        assert ebm.fit(X, y).score(X, y) > 0.6
    assert (np.diff(effect(ebm, X, "x", np.linspace(0, 6, 200))) <= 0).all()


def test_smoothness_needs_an_order_and_an_amount(loans):
    X, y, _ = loans
    for smoothness, said in (({"home": 0.5}, "cannot be smooth"), ({"age": 2}, "from 0 to 1")):
        with pytest.raises(ParameterError, match=said):
            ExplainableBoostingClassifier(smoothness=smoothness).fit(X, y)


def test_edits_leave_a_special_code_out_of_the_order():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"late": np.where(rng.random(2000) < 0.3, -1, rng.integers(0, 40, 2000))})
    y = np.where(X["late"] < 0, -5, 3 - X["late"] / 10) + rng.normal(size=2000)
    ebm = ExplainableBoostingRegressor(bands={"late": [10, 20, 30]}, special={"late": [-1]})
    code = pd.DataFrame({"late": [-1]})
    before = ebm.fit(X, y).predict(code)
    for edit in (
        lambda one: one.monotonize("late", increasing=False),
        lambda one: one.smooth("late"),
        lambda one: one.interpolate("late", (-5, 50)),
    ):
        assert edit(ebm.copy()).predict(code) == pytest.approx(before)
    flat = ebm.flatten("late", (-5, 50)).predict(X)
    assert flat == pytest.approx(np.full(2000, y.mean()), abs=0.01)
