import re

import numpy as np
import pandas as pd
import pytest
from simulated import classification, multiclass, regression

from dashboard.folders import SAMPLES
from ebm_engine import (
    DataWarning,
    ExplainableBoostingClassifier,
    ExplainableBoostingRegressor,
    diagnose,
    read_table,
)
from ebm_engine.model import finding_text


def findings_of(X, y, kind=None):
    learner = ExplainableBoostingRegressor if y.dtype == float else ExplainableBoostingClassifier
    return [one for one in diagnose(learner().fit(X, y), X, y) if kind in (None, one.kind)]


def about(findings):
    return [(one.kind, one.feature, one.value) for one in findings]


@pytest.mark.parametrize("table", [classification, regression])
def test_a_clean_table_has_none(table):
    assert findings_of(*table()) == []


def test_the_pneumonia_samples_filled_mean_is_found_with_its_dip():
    X = read_table(SAMPLES / "pneumonia_simulated.csv").frame
    y = X.pop("died")
    [found] = findings_of(X, y, "suspicious_value")
    assert (found.feature, found.value) == ("pf_ratio", 300)
    assert f"{(X['pf_ratio'] == 300).sum():,} rows" in found.message
    assert "jumps down" in found.message


@pytest.mark.parametrize("digits", [0, 1, 9])
@pytest.mark.parametrize("share", [0.04, 0.3])
@pytest.mark.parametrize("fill", ["mean", "median", -200, 999, 0])
def test_a_filled_value_is_found_though_the_shape_shows_nothing(fill, share, digits):
    X, y = regression()
    rng = np.random.default_rng(1)
    values = pd.Series(80 + rng.gamma(4, 12, len(X))).round(digits)
    is_gap = rng.random(len(X)) < share
    value = values[~is_gap].agg(fill) if isinstance(fill, str) else fill
    [found] = findings_of(X.assign(sugar=values.mask(is_gap, value)), y, "suspicious_value")
    assert (found.feature, found.value) == ("sugar", value)
    assert "does not jump" in found.message


@pytest.mark.parametrize(("oldest", "kind"), [(85, "suspicious_value"), (98, "capped")])
def test_a_heap_at_99_is_a_code_unless_the_others_reach_it(oldest, kind):
    X, y = regression()
    ages = np.where(X.index % 12 == 0, 99, np.random.default_rng(0).integers(10, oldest, len(X)))
    assert about(findings_of(X.assign(age=ages), y)) == [(kind, "age", 99)]


def test_a_code_in_the_target_is_found():
    X, y = regression()
    assert about(findings_of(X, y.mask(y.index % 20 == 0, -200)))[0] == (
        "suspicious_value",
        "amount",
        -200,
    )


def test_natural_heaps_are_not_suspicious():
    X, y = regression()
    rng, rows = np.random.default_rng(2), len(X)
    hours = rng.normal(40, 12, rows).clip(1).round()
    X["hours"] = np.select(
        [rng.random(rows) < 0.4, rng.random(rows) < 0.7], [40, (hours / 5).round() * 5], hours
    )
    X["gain"] = rng.lognormal(8, 1, rows).round() * (rng.random(rows) < 0.1)
    X["visits"] = rng.negative_binomial(0.5, 0.1, rows)
    X["day"] = np.where(rng.random(rows) < 0.65, 1, rng.geometric(0.1, rows))
    X["children"] = rng.poisson(2, rows)
    assert findings_of(X, y, "suspicious_value") == []


def test_caps_are_noted_in_features_and_the_target():
    X, y = regression()
    found = findings_of(X.assign(wave=X["wave"].clip(upper=1.7)), y.clip(upper=3))
    assert about(found) == [("capped", "amount", 3), ("capped", "wave", 1.7)]


def test_leaks_by_value_and_by_being_missing():
    X, y = classification()
    X["refund"] = X["noise"].abs().where(y == "yes")
    [found] = findings_of(X, y, "leak")
    assert found.message.startswith("Whether refund is missing all but gives bought away")
    X, y = regression()
    found = findings_of(X.assign(with_tax=1.2 * y + X["noise"] / 10), y)
    assert about(found)[0] == ("leak", "with_tax", None)


def test_identifiers_are_not_also_leaks():
    X, y = classification(600)
    X = X.assign(customer=[f"C-{row}" for row in range(600)], row_id=np.arange(600))
    found = {(one.kind, one.feature) for one in findings_of(X, y) if one.feature in X.columns[-2:]}
    assert found == {("identifier", "customer"), ("identifier", "row_id")}


def test_twins_are_redundant_whatever_their_type():
    X, y = regression()
    X["colour_code"] = X["colour"].map({"red": 2, "green": 3, "blue": 1})
    X["wave_cubed"] = X["wave"] ** 3
    groups = [{one.feature, *one.others} for one in findings_of(X, y, "redundant")]
    assert sorted(groups, key=min) == [{"colour", "colour_code"}, {"wave", "wave_cubed"}]


def test_gaps_are_reported_only_where_they_tell():
    X, y = regression()
    is_gap = X.index % 10 == 0
    X = X.assign(noise=X["noise"].mask(is_gap), slope=X["slope"].mask(X.index % 7 == 0))
    [found] = findings_of(X, y + 3 * is_gap, "informative_missing")
    assert found.feature == "noise"
    assert "300 rows (10.0%)" in found.message
    assert "raises" in found.message


def test_thin_data_is_found_and_pooling_removes_it():
    X, y = regression()
    X.loc[:5, "colour"], y[:6] = "gold", y[:6] + 8
    [found] = findings_of(X, y, "thin_data")
    assert (found.feature, found.value) == ("colour", "gold")
    assert "only 6 rows" in found.message
    assert diagnose(ExplainableBoostingRegressor(min_samples_leaf=20).fit(X, y), X, y) == []


def test_pooling_takes_the_effect_from_a_few_missing_values():
    X, y = multiclass(400)
    X.loc[np.flatnonzero(y == "other")[:6], "noise"] = np.nan
    plain, pooled = (
        ExplainableBoostingClassifier(min_samples_leaf=rows).fit(X, y) for rows in (1, 20)
    )
    gap = X[X["noise"].isna()][:1]
    assert np.abs(plain.eval_terms(gap)[0, 3]).max() > 0.05
    np.testing.assert_allclose(pooled.eval_terms(gap)[0, 3], 0, atol=1e-9)


def test_a_thin_ends_figures_are_those_of_the_shape():
    X, y = regression()
    X.loc[:7, "noise"], y[:8] = np.arange(10.0, 18), y[:8] - 9
    ebm = ExplainableBoostingRegressor(interactions=0).fit(X, y)
    [found] = (one for one in diagnose(ebm, X, y) if one.kind == "thin_data")
    said = re.search(r"from (\S+) to (\S+) lowers the prediction by ([\d.]+)", found.message)
    start, end, fall = map(float, said.groups())
    drawn = ebm.eval_terms(X[:2].assign(noise=[start + 1e-5, end + 1e-5]))[:, 3]
    assert drawn[0] - drawn[1] == pytest.approx(fall, abs=0.01)
    assert fall > 2


def test_an_effect_on_the_log_scale_is_worded_as_a_ratio():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": np.where(rng.random(4000) < 0.2, np.nan, rng.random(4000))})
    X["floors"] = rng.choice([1, 4], 4000)
    for ratio, words in (0.6, "lowers the prediction by 40%"), (3, "by a factor of 3."):
        y = np.where(X["size"].isna(), ratio, 1) * X["floors"] * rng.gamma(2500, 1 / 2500, 4000)
        ebm = ExplainableBoostingRegressor(objective="gamma_deviance").fit(X, y)
        [found] = (one for one in diagnose(ebm, X, y) if one.kind == "informative_missing")
        assert words in found.message


def test_no_jump_is_claimed_once_a_dip_is_interpolated():
    X = read_table(SAMPLES / "pneumonia_simulated.csv").frame
    y = X.pop("died")
    ebm = ExplainableBoostingClassifier().fit(X, y).interpolate("pf_ratio", (260, 340))
    [found] = (one for one in diagnose(ebm, X, y) if one.kind == "suspicious_value")
    assert found.message.endswith("The shape does not jump there.")


def test_no_leak_is_claimed_that_a_code_in_the_target_drowns():
    X, y = regression()
    X["echo"] = y + np.random.default_rng(0).normal(0, 0.3, len(y))
    assert about(findings_of(X, y, "leak")) == [("leak", "echo", None)]
    assert findings_of(X, y.mask(y.index % 20 == 0, -999), "leak") == []


def test_awkward_columns_and_arrays_are_diagnosed():
    X, y = regression(60)
    X = X.assign(empty=np.nan, same=1, huge=X["noise"] * 1e300, edge=[np.inf, 1, 2] * 20)
    with pytest.warns(DataWarning, match="'edge'"):
        found = findings_of(X, y)
    assert {one.feature for one in found}.isdisjoint(["empty", "same", "edge"])
    assert ("redundant", {"noise", "huge"}) in [
        (one.kind, {one.feature, *one.others}) for one in found
    ]
    array = np.column_stack([y, X["noise"]])
    ebm = ExplainableBoostingRegressor().fit(array, y.to_numpy())
    assert about(diagnose(ebm, array, y.to_numpy()))[0] == ("leak", "feature_0000", None)


def test_a_finding_is_shown_with_todays_names_labels_and_units():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"zone": ["c9"] * 10 + ["c1", "c2"] * 495, "size": rng.random(1000)})
    y = pd.Series(
        9000 * (X["zone"] == "c9") + 3000 * X["size"] + rng.normal(0, 900, 1000), name="rent"
    )
    ebm = ExplainableBoostingRegressor(interactions=0).fit(X, y)
    ebm.set_captions({"zone": "City zone"}, {"rent": "$"}, {"zone": {"c9": "Harbour"}})
    [found] = (one for one in diagnose(ebm, X, y) if one.kind == "thin_data")
    assert found.message.startswith("Having zone = c9 raises the prediction by 8")
    shown = finding_text(ebm._model, found)
    assert shown.startswith("Having City zone = Harbour raises the prediction by $8")
