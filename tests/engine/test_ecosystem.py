"""scikit-learn's conventions, and the libraries that rely on them."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
import shap
import simulated
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine import ExplainableBoostingRegressor as Regressor

X, y = simulated.classification(1000)
EXPECTED_FAILURES = {
    "check_sample_weight_equivalence_on_dense_data": (
        "Bags are drawn over rows, and only the weights' ratios matter, so a weight of 2 is not "
        "exactly a repeated row. scikit-learn's own bagged models fail this check too."
    ),
}


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
@parametrize_with_checks(
    [Classifier(), Regressor()],
    expected_failed_checks=lambda _: EXPECTED_FAILURES,
    xfail_strict=True,
)
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or the array API check skips
    check(estimator)


def test_grid_search_over_a_pipeline_with_numpy_scalars():
    scale = make_column_transformer(
        (StandardScaler(), ["wave"]), remainder="passthrough"
    ).set_output(transform="pandas")
    grid = {
        "max_rounds": np.array([0, 500]),
        "learning_rate": np.float32([0.3]),
        "max_bins": [np.int16(32)],
    }
    grid = {f"explainableboostingclassifier__{name}": values for name, values in grid.items()}
    search = GridSearchCV(make_pipeline(scale, Classifier()), grid, cv=3, scoring="roc_auc").fit(
        X, y
    )
    assert search.cv_results_["mean_test_score"][0] == 0.5
    assert search.best_score_ > 0.75


def test_imbalanced_learn_pipeline():
    pipeline = make_sampling_pipeline(RandomUnderSampler(random_state=0), Classifier())
    assert cross_val_score(pipeline, X, y, cv=3, scoring="roc_auc").min() > 0.72


def test_calibration_wrapper():
    assert CalibratedClassifierCV(Classifier(), cv=3).fit(X, y).score(X, y) > 0.7


@pytest.mark.parametrize("selector", [RFE, SelectFromModel])
def test_selectors_drop_the_noise(selector):
    how = {"n_features_to_select": 3} if selector is RFE else {"threshold": 0.1}
    chosen = selector(Classifier(), **how).fit(X.drop(columns="colour"), y)
    assert chosen.get_feature_names_out().tolist() == ["wave", "step", "slope"]


def test_feature_importances_share_a_pair_between_its_features():
    ebm = Classifier(interactions=[("wave", "slope")], exclude=["noise"]).fit(X, y)
    wave, step, slope, colour, pair = ebm.term_importances()
    wanted = np.array([wave + pair / 2, step, slope + pair / 2, 0, colour])
    np.testing.assert_allclose(ebm.feature_importances_, wanted / wanted.sum())


def test_shaps_kernel_explainer_finds_the_terms_of_an_additive_model():
    table, amount = simulated.regression(500)
    table = table.drop(columns="colour")
    ebm = Regressor(interactions=0).fit(table, amount)
    values = shap.KernelExplainer(ebm.predict, table[:20]).shap_values(table[20:23], silent=True)
    wanted = ebm.eval_terms(table[20:23]) - ebm.eval_terms(table[:20]).mean(axis=0)
    np.testing.assert_allclose(values, wanted, atol=1e-8)
    assert ebm.feature_names_in_.tolist() == list(table)


def test_settings_given_as_series_go_by_label():
    directions, types = {"slope": 1, "wave": -1}, {"noise": "uniform", "colour": "nominal"}
    by_dict = Classifier(monotone_constraints=directions, feature_types=types).fit(X, y)
    by_series = Classifier(
        monotone_constraints=pd.Series(directions).reindex(X.columns[::-1], fill_value=0),
        feature_types=pd.Series(types).reindex(X.columns[::-1]),
    ).fit(X, y)
    np.testing.assert_array_equal(by_series.predict_proba(X), by_dict.predict_proba(X))
    assert np.diff(by_series.explain_global().to_frame("slope")["score"][1:]).min() >= 0


def test_interpretmls_types_and_bins_are_accepted():
    types = ["ignore", "winsorized", None, None, None]
    ebm = Classifier(feature_types=types, max_interaction_bins=256, interactions=3).fit(X, y)
    assert not any("wave" in name for name in ebm.term_names_)
    np.testing.assert_array_equal(ebm.predict_proba(X.assign(wave="?")), ebm.predict_proba(X))
    assert ebm.feature_types_in_[1] == "continuous"


def test_a_subclass_may_fix_a_parameter_and_add_its_own():
    class Additive(Classifier):
        def __init__(self, label=""):
            super().__init__()
            self.label, self.interactions = label, 0

    assert Additive("mine").fit(*simulated.classification(pair=2)).term_names_ == list(X)


def test_pickling():
    model = Classifier().fit(X, y)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X)
    )


@pytest.mark.parametrize(
    "convert", [pl.from_pandas, lambda data: data.to_numpy(), lambda data: data.to_numpy().tolist()]
)
def test_polars_numpy_and_lists_give_the_same_model_as_pandas(convert):
    table = X.assign(wave=X["wave"].mask(X.index % 7 == 0))
    model = Classifier().fit(convert(table), convert(y))
    np.testing.assert_array_equal(
        model.predict_proba(convert(table)), Classifier().fit(table, y).predict_proba(table)
    )
    assert model.classes_.tolist() == ["no", "yes"]


def test_the_engine_loads_no_web_library():
    script = (
        "import sys, ebm_engine as e; e.load_model; print({'dash', 'plotly', 'dashboard'} & "
        "set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
