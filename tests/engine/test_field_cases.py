"""Inputs that have misled the users of similar tools."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import simulated
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from ebm_engine import DataError, DataWarning, load_model
from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine import ExplainableBoostingRegressor as Regressor
from ebm_engine.model import SquaredError
from ebm_engine.training.bags import draw_bags
from ebm_engine.training.outcome import Outcome

X, y = simulated.regression(1000, pair=0.7)
THREE = np.tile([0, 1, 2], 100)


@pytest.fixture(scope="module")
def model():
    return Regressor().fit(X, y)


@pytest.mark.parametrize("kind", ["continuous", "nominal"])
def test_whole_numbers_and_their_floats_are_the_same(kind):
    model = Regressor(feature_types=[kind]).fit(pd.DataFrame({"a": THREE + 1}), THREE**2)
    assert_allclose(model.predict(pd.DataFrame({"a": [1.0, 2.0, 3.0]})), [0, 1, 4], atol=0.05)


def test_columns_are_matched_by_name(model):
    assert_array_equal(model.predict(X[X.columns[::-1]].assign(extra="x")), model.predict(X))


@pytest.mark.parametrize(
    "columns", [["step", "step", "slope", "noise", "colour"], ["step", "slope", "noise", "colour"]]
)
def test_an_absent_column_is_named(model, columns):
    with pytest.raises(DataError, match="'wave'"):
        model.predict(X[columns])


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        ([1, 2, pd.NA], "Int64"),
        ([False, True, pd.NA], "boolean"),
        ([0.5, 1.5, pd.NA], "Float32"),
        (["a", "b", pd.NA], "string[pyarrow]"),
        (["a", "b", None], "category"),
        (["a", "b", None], object),
        (["a", 3, np.nan], object),
        (["2020-01-01", "2024-05-01", None], "datetime64[ns]"),
        (["2020-01-01", "2024-05-01", None], "datetime64[s, Asia/Seoul]"),
    ],
)
def test_every_dtype_trains_and_its_gaps_are_missing(values, dtype):
    table = pd.DataFrame({7: pd.Series(values * 100, dtype=dtype)})
    model = Regressor().fit(table, THREE)
    assert_allclose(model.predict(table[:3]), [0, 1, 2], atol=0.05)
    shape = model.explain_global().to_frame("7")
    assert shape.loc[0, ["value", "rows"]].tolist() == ["missing", 100]


def test_an_ordered_category_keeps_its_order():
    levels = pd.Categorical.from_codes(THREE[::-1], ["low", "mid", "high"], ordered=True)
    model = Regressor().fit(pd.DataFrame({"size": levels}), THREE)
    assert model.explain_global().to_frame("size")["value"].tolist() == ["low", "mid", "high"]


def test_renaming_levels_changes_nothing(model):
    renamed = X.assign(colour=X["colour"].map({"red": "c", "green": "a", "blue": "b"}))
    assert_array_equal(Regressor().fit(renamed, y).predict(renamed), model.predict(X))


def test_an_unseen_level_contributes_zero_and_names_the_near_match():
    model = Regressor().fit(
        pd.DataFrame({"term": np.array(["36 months", "60 months", "x"])[THREE]}), THREE
    )
    with pytest.warns(DataWarning, match=r"2 row.*'60 month' \(nearest: '60 months'\)") as caught:
        assert_array_equal(model.eval_terms(pd.DataFrame({"term": ["60 month"] * 2})), 0)
    assert caught[0].filename == __file__


def test_a_far_value_takes_the_end_bin_and_is_flagged(model):
    far = X[:1].assign(wave=1e6)
    with pytest.warns(DataWarning, match="'wave' is far outside"):
        assert model.predict(far) == model.predict(X[:1].assign(wave=X["wave"].max()))
    with pytest.warns(DataWarning):
        notes = model.explain_local(far).to_frame().set_index("term")["note"]
    assert notes["wave"] == "outside the training range"


@pytest.mark.parametrize("binning", ["quantile", "uniform", "quantile_humanized"])
@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
def test_extreme_constant_and_empty_columns(binning):
    extremes = np.resize([np.inf, -np.inf, 1e300, -1e300, 1e-300, 0, 1], len(X))
    table = X.assign(
        extreme=extremes, constant=3.0, empty=np.nan, no_text=pd.Categorical([None] * len(X))
    )
    model = Regressor(binning=binning).fit(table, y)
    assert np.isfinite(model.predict(table)).all()
    assert_allclose(model.eval_terms(table)[:, 6:9], 0, atol=1e-9)


def test_a_row_alone_equals_the_row_in_a_batch(model):
    many = pd.concat([X] * 25)  # enough to take the compiled route
    assert_array_equal(
        [model.predict(X[row : row + 1])[0] for row in range(20)], model.predict(many)[:20]
    )


@pytest.mark.parametrize("labels", [[2.0, 10.0], [False, True], ["아니요", "예"], [3, 20]])
def test_labels_keep_their_type_and_order(labels, tmp_path):
    target = np.array(labels)[(y > 0).astype(int)]
    model = Classifier().fit(X, target)
    model.save(tmp_path / "model.json")
    for one in (model, load_model(tmp_path / "model.json")):
        assert [(type(label), label) for label in one.classes_.tolist()] == [
            (type(label), label) for label in labels
        ]
        assert (one.predict(X) == target).mean() > 0.85
        assert one.predict(X).dtype == model.predict(X).dtype


def test_a_continuous_target_suggests_regression():
    with pytest.raises(DataError, match="use regression"):
        Classifier().fit(X, y)


def test_twelve_rows_with_a_class_of_one():
    with pytest.warns(DataWarning, match="'c'"):
        model = Classifier().fit(X[:12], list("aaaaaabbbbbc"))
    assert np.isfinite(model.decision_function(X[:12])).all()


@pytest.mark.parametrize("validation_size", [0.125, 0])
def test_separable_data_stays_finite(validation_size):
    target = X["step"][:200] > 0
    model = Classifier(validation_size=validation_size, max_rounds=3000).fit(X[:200], target)
    assert np.isfinite(model.decision_function(X)).all()
    assert model.score(X[:200], target) == 1


def test_a_constant_target_is_predicted():
    assert_allclose(Regressor().fit(X, np.full(len(X), 7.25)).predict(X), 7.25)


@pytest.mark.parametrize(("shift", "scale"), [(1e9, 1), (0, 1e-6)])
def test_shifting_or_scaling_the_target_gives_the_same_fit(model, shift, scale):
    moved = Regressor().fit(X, y * scale + shift).predict(X)
    assert_allclose((moved - shift) / scale, model.predict(X), atol=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_no_signal_predicts_the_base_rate(seed):
    rng = np.random.default_rng(seed)
    model = Classifier().fit(rng.normal(size=(100, 5)), np.arange(100) < 10)
    assert model.predict_proba(rng.normal(size=(2000, 5)))[:, 1].mean() == pytest.approx(
        0.1, abs=0.02
    )


@pytest.mark.parametrize("estimator", [Regressor(), Classifier()])
def test_a_missing_target_names_the_rows(estimator):
    with pytest.raises(DataError, match=r"2 row.*position 4, 17"):
        estimator.fit(X, (y > 0).astype(float).mask(y.index.isin([4, 17])))


def test_zero_weights_are_absent_rows_and_only_ratios_matter():
    weights = np.random.default_rng(0).integers(0, 4, len(X))
    kept = weights > 0
    table = X.assign(colour=X["colour"].where(kept, "ghost"))
    expected = Regressor().fit(X[kept], y[kept], sample_weight=weights[kept]).predict(X)
    assert_array_equal(Regressor().fit(table, y, sample_weight=1000 * weights).predict(X), expected)


@pytest.mark.parametrize(
    ("weight", "cause"), [(-1, "negative"), (np.nan, "missing"), (0, "zero in every row")]
)
def test_bad_weights_are_refused(weight, cause):
    with pytest.raises(DataError, match=cause):
        Regressor().fit(X, y, sample_weight=np.full(len(X), weight))


def test_no_group_is_on_both_sides_of_a_split():
    groups = np.random.default_rng(0).integers(90, size=1000)
    bags = draw_bags(
        Outcome(SquaredError(), np.zeros((1000, 1)), groups=groups),
        16,
        0.125,
        np.random.default_rng(0),
    )
    assert (pd.Series(bags.out_of_bag[0]).groupby(groups).nunique() == 1).all()
    assert (np.bitwise_count(bags.out_of_bag) == 2).all()


def test_groups_keep_repeated_rows_from_being_memorised():
    rng = np.random.default_rng(0)
    customer = np.repeat(np.arange(200), 5)
    table, noise = rng.normal(size=(200, 4))[customer], rng.normal(size=200)[customer]
    assert (
        Regressor().fit(table, noise, groups=customer).score(table, noise)
        < 0.2
        < 0.8
        < Regressor().fit(table, noise).score(table, noise)
    )


def test_fitting_again_changes_nothing():
    table, estimator = (
        X.copy(),
        Regressor(monotone_constraints={"step": 1}, interactions=[["wave", "slope"]]),
    )
    before = clone(estimator).get_params()
    assert_array_equal(estimator.fit(table, y).predict(X), estimator.fit(table, y).predict(X))
    assert estimator.get_params() == before
    pd.testing.assert_frame_equal(table, X)


def test_another_process_and_hash_seed_give_the_same_file(model, tmp_path):
    script = (
        "import sys, simulated, ebm_engine as e; "
        "e.ExplainableBoostingRegressor().fit(*simulated.regression(1000, "
        "pair=0.7)).save(sys.argv[1])"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7", "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run(
        [sys.executable, "-c", script, tmp_path / "there.json"], env=environment, check=True
    )
    model.save(tmp_path / "here.json")
    assert (tmp_path / "there.json").read_text() == (tmp_path / "here.json").read_text()


def test_a_pair_of_many_levels_stays_within_the_bin_limit():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: pd.Categorical(rng.integers(900, size=40_000)) for name in "ab"})
    model = Regressor(interactions=[("a", "b")], max_interaction_bins=20).fit(
        table, rng.normal(size=40_000)
    )
    assert 100 < len(model.explain_global().to_frame("a & b")) <= 20 * 20


def test_a_feature_only_in_a_pair_and_a_model_without_terms(tmp_path):
    only_pair = Regressor(exclude="mains", interactions=[("wave", "slope")]).fit(X, y)
    nothing = Regressor(exclude="mains", interactions=0).fit(X, y)
    assert only_pair.score(X, y) > 0.5
    assert_allclose(nothing.predict(X), y.mean())
    assert only_pair.explain_global().visualize("wave & slope").data[0].type == "heatmap"
    assert "no terms" in nothing.explain_global().visualize().layout.title.text
    assert nothing.explain_local(X[:1]).visualize().data[0].x == pytest.approx([y.mean()])
    for model in (only_pair, nothing):
        model.save(tmp_path / "model.json")
        assert_array_equal(load_model(tmp_path / "model.json").predict(X), model.predict(X))


def test_two_features_that_nearly_agree_each_get_their_own_effect():
    rng = np.random.default_rng(0)
    fires = rng.random(4000) < 0.4
    is_good = fires & (rng.random(4000) < 0.93)
    X = pd.DataFrame({"fires": fires * 1.0, "rating": np.where(is_good, "good", "poor")})
    model = Regressor(interactions=0).fit(X, 20 * is_good - 5 * fires + rng.normal(0, 1, 4000))
    without, having = model.predict(pd.DataFrame({"fires": [0.0, 1.0], "rating": "poor"}))
    assert having - without == pytest.approx(-5, abs=0.3)
