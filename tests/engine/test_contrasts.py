"""A shape against a reference: its scores, its interval, and where the whole model departs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ebm_engine import ExplainableBoostingRegressor as Regressor
from ebm_engine import ParameterError, load_model
from ebm_engine.explain import BinnedRows, default_reference, find_departure

FIRST_RELEASE = Path(__file__).parents[1] / "dashboard/formats/1/model.json"
EFFECTS = pd.Series({"big": 0.0, "middle": 0.5, "small": -1.0})
ENDS = ["score", "lower", "upper"]


def table_of(seed, rows=1000):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "size": rng.choice(EFFECTS.index, rows, p=[0.6, 0.3, 0.1]),
            "x": rng.uniform(-2, 2, rows),
            "claims": np.where(rng.random(rows) < 0.4, 0, rng.uniform(1, 9, rows)),
        }
    )
    return X, X["size"].map(EFFECTS) + X["x"] + rng.normal(size=rows)


@pytest.fixture(scope="module")
def ebm():
    return Regressor(interactions=0).fit(*table_of(0))


def against(ebm, term, reference):
    return ebm.explain_global().to_frame(term, reference=reference).set_index("value")


def test_a_contrast_is_the_change_in_the_prediction_and_zero_at_the_reference(ebm):
    rows = pd.DataFrame({"size": EFFECTS.index, "x": 0.0, "claims": 0.0})
    predictions, table = ebm.predict(rows), against(ebm, "size", "middle").loc[EFFECTS.index]
    np.testing.assert_allclose(table["score"], predictions - predictions[1], atol=1e-12)
    assert table.loc["middle", ENDS].tolist() == [0, 0, 0]


def test_the_interval_is_the_same_both_ways_and_as_wide_as_that_of_two_means(ebm):
    there, back = against(ebm, "size", "big").loc["small"], against(ebm, "size", "small").loc["big"]
    assert (there["lower"], there["upper"]) == pytest.approx((-back["upper"], -back["lower"]))
    textbook = 1.96 * np.sqrt(1 / there["rows"] + 1 / back["rows"])
    assert back["upper"] - back["score"] == pytest.approx(textbook, rel=0.3)
    band = ebm.explain_global().to_frame("size").set_index("value").loc["big"]
    assert band["upper"] - band["score"] < textbook / 2


def test_the_interval_covers_the_true_contrast():
    levels, curve = [], []
    for seed in range(25):
        ebm = Regressor(interactions=0).fit(*table_of(seed))
        band = against(ebm, "size", "small").drop("small")
        levels += (EFFECTS[band.index] + 1).between(band["lower"], band["upper"]).tolist()
        band = against(ebm, "x", 0).iloc[1:-1]
        curve.append(band["from"].between(band["lower"], band["upper"]).mean())
    assert np.mean(levels) >= 0.88 and np.mean(curve) >= 0.9


def test_the_default_is_the_largest_level_a_heap_or_the_median(ebm):
    model = ebm._model
    size, x, claims = (default_reference(model, term) for term in model.terms)
    assert (size.name, claims.name, x.reason) == ("big", "0", "the median")
    assert float(x.name) == pytest.approx(table_of(0)[0]["x"].median(), abs=0.03)
    pd.testing.assert_frame_equal(against(ebm, "size", "auto"), against(ebm, "size", "big"))


@pytest.mark.parametrize(
    ("term", "reference", "message"),
    [
        ("size", "smal", "no level 'smal' \\(nearest: 'small'\\)"),
        ("size", np.nan, "No training row has 'size' missing"),
        ("x", "wide", "must be a number"),
        ("x", [1, 2], "one level or value"),
        (None, "big", "for one term"),
    ],
)
def test_a_reference_that_is_not_there_is_refused(ebm, term, reference, message):
    with pytest.raises(ParameterError, match=message):
        ebm.explain_global().to_frame(term, reference=reference)


def test_an_edited_level_has_no_interval_and_neither_has_any_against_it(ebm):
    edited = ebm.copy().shift("size", 1, ["small"])
    before, after = against(ebm, "size", "big"), against(edited, "size", "big")
    np.testing.assert_allclose(
        after.loc["middle", ENDS].tolist(), before.loc["middle", ENDS].tolist()
    )
    assert after.loc["small", "score"] == pytest.approx(before.loc["small", "score"] + 1)
    assert after.loc["small", ["lower", "upper"]].isna().all()
    with pytest.warns(UserWarning, match="reference was edited"):
        assert against(edited, "size", "small")["lower"].isna().all()


def test_a_model_of_the_first_release_has_the_contrast_without_an_interval():
    explanation = load_model(FIRST_RELEASE).explain_global()
    with pytest.warns(UserWarning, match="first release"):
        table = explanation.to_frame(0, reference="auto")
    assert np.ptp(table["score"] - explanation.to_frame(0)["score"]) < 1e-12
    assert (table["score"] == 0).any() and table[["lower", "upper"]].isna().all(axis=None)
    assert "first release" in explanation.visualize(0, reference="auto").layout.title.subtitle.text


def test_means_follow_the_weights():
    (X, y), weights = table_of(1), np.random.default_rng(1).exponential(size=1000)
    ebm = Regressor(interactions=0).fit(X, y, sample_weight=weights)
    table = ebm.explain_global().to_frame("size", whole_model=True).set_index("value")
    is_small = X["size"] == "small"
    for part, values in (("observed", y), ("predicted", ebm.predict(X))):
        mean = np.average(values[is_small], weights=weights[is_small])
        assert table.loc["small", part] == pytest.approx(mean)


@pytest.mark.parametrize("unit", [1e-3, 1000])
def test_a_rates_means_do_not_depend_on_the_weights_unit(unit):
    rng = np.random.default_rng(0)
    X, years = pd.DataFrame({"zone": rng.choice(["a", "b"], 1000)}), rng.uniform(0.5, 3, 1000)
    y, weights = rng.poisson(years * np.where(X["zone"] == "a", 1, 2)), rng.uniform(1, 2, 1000)
    ebm = Regressor(objective="poisson_deviance").fit(X, y, unit * weights, np.log(years))
    own, shapes = weights * (X["zone"] == "a"), ebm.explain_global()
    assert shapes.to_frame("zone").set_index("value")["observed"]["a"] == pytest.approx(
        own @ y / own.sum()
    )
    rate = shapes.to_frame("zone", whole_model=True).set_index("value")["observed"]["a"]
    assert rate == pytest.approx(own @ y / (own @ years))


def test_the_whole_model_does_not_depart_from_independent_features(ebm):
    model, X = ebm._model, table_of(0)[0]
    rows = BinnedRows(model.bins(X), np.ones(len(X)))
    for term in model.terms:
        assert find_departure(model, term, 0, default_reference(model, term).bin, rows) is None
