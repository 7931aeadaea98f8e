"""What each chart plots, against the estimator's own numbers."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import simulated
from plotly import graph_objects

from dashboard.charts.defaults import reader_view
from dashboard.charts.effects import ShapeView
from dashboard.charts.importance import importance_figure
from dashboard.charts.pairs import heatmap_figure, slices_figure
from dashboard.charts.rows import contributions_figure
from dashboard.charts.shapes import shape_figure
from dashboard.charts.theme import plain
from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine import ExplainableBoostingRegressor as Regressor
from ebm_engine.explain import Reference


@pytest.fixture(scope="module")
def X():
    rng = np.random.default_rng(0)
    X = simulated.additive()[0].assign(
        skewed=rng.lognormal(0, 2.5, 3000),
        town=[f"town {number}" for number in rng.integers(60, size=3000)],
        day=pd.date_range("2015-01-01", periods=3000),
    )
    X.loc[::10, "slope"], X.loc[0, "colour"] = np.nan, "mauve"
    return X


@pytest.fixture(scope="module")
def ebm(X):
    return Classifier(interactions=14).fit(X, simulated.classification(pair=1)[1])


def traces(figure):
    return {trace.get("name"): trace for trace in reversed(figure["data"])}


def term(ebm, name):
    return ebm._model, ebm._model.terms[ebm.term_names_.index(name)]


def shape(ebm, name, **view):
    return shape_figure(*term(ebm, name), 0, ShapeView(**view))


def test_importance_says_what_it_leaves_out(ebm):
    top = importance_figure(ebm._model)
    assert top["layout"]["title"]["subtitle"]["text"].startswith("15 of 22 terms")
    every = traces(importance_figure(ebm._model, show_all=True))
    assert sorted(every["Feature"]["x"]) == sorted(ebm.term_importances()[:8])
    assert sorted(every["Pair"]["x"]) == sorted(ebm.term_importances()[8:])
    found = importance_figure(ebm._model, search="WAVE")["layout"]["yaxis"]["ticktext"]
    assert len(found) == sum("wave" in name for name in ebm.term_names_)


def test_a_features_bar_is_the_size_of_its_summed_contribution(ebm, X):
    bars = traces(importance_figure(ebm._model, by="feature"))["Feature"]
    sizes = ebm.contributions(X, "feature").drop(columns="baseline").abs().mean()
    assert sorted(bars["x"]) == pytest.approx(sorted(sizes))


def test_a_curve_gives_every_row_its_contribution_and_counts_every_row(ebm, X):
    drawn, own = traces(shape(ebm, "slope", whole_model=True)), ebm.eval_terms(X)[:, 2]
    curve, present = drawn["Effect, on under 20 rows"], X["slope"].notna()
    at = np.searchsorted(curve["x"][:-1], X["slope"][present], side="right")
    np.testing.assert_array_equal(np.take(curve["y"], at), own[present])
    assert drawn["Missing"]["y"] == [own[0]]
    assert (sum(drawn["Rows"]["customdata"]), drawn["Missing rows"]["y"]) == (2700, [300])
    rows = [int(text.split("<br>")[1].split()[0]) for text in drawn["Observed"]["hovertext"]]
    rate = np.average(drawn["Observed"]["y"], weights=rows)
    assert rate == pytest.approx((simulated.classification(pair=1)[1][present] == "yes").mean())


def test_bars_are_called_rows_only_if_their_heights_are_counts(ebm, X):
    figure = shape(ebm, "skewed", axis="log")
    bars = traces(figure)["Rows"]
    rows_per_area = np.divide(bars["customdata"], np.multiply(bars["y"], bars["width"]))
    np.testing.assert_allclose(rows_per_area, rows_per_area[0])
    assert figure["layout"]["yaxis2"]["title"]["text"] == "Density"

    rooms = pd.DataFrame({"rooms": np.repeat([1, 2, 8], [50, 30, 20])})
    figure = shape(Regressor().fit(rooms, rooms["rooms"]), "rooms", axis="log")
    assert traces(figure)["Rows"]["y"] == [50, 30, 20]
    assert figure["layout"]["yaxis2"]["title"]["text"] == "Rows"


def test_odds_ratios_and_a_shared_range(ebm):
    ninth = term(ebm, "wave")[1].scores[9]
    views = (shape(ebm, "wave", reference=one) for one in (None, Reference(9, "the ninth")))
    scores, ratios = (traces(figure)["Effect"]["y"] for figure in views)
    np.testing.assert_allclose(ratios, np.exp(scores - ninth))
    wave, noise = (shape(ebm, name, shared=True)["layout"]["yaxis"] for name in ("wave", "noise"))
    assert wave["range"] == noise["range"] != shape(ebm, "noise")["layout"]["yaxis"]["range"]


def test_the_axis_suits_the_feature(ebm):
    axes = {name: shape(ebm, name)["layout"]["xaxis"] for name in ("wave", "skewed", "day")}
    assert [axis["title"]["text"] for axis in axes.values()] == [
        "wave",
        "skewed (log scale)",
        "day",
    ]
    assert axes["day"]["type"] == "date"
    assert pd.Timestamp(axes["day"]["range"][1], unit="ms").year == 2023


def test_levels_are_ordered_faded_and_folded(ebm):
    colours = shape(ebm, "colour")
    labels = colours["layout"]["yaxis"]["ticktext"]
    assert [label for label in labels if label != "mauve"] == ["red", "green", "blue"]
    thin = traces(colours)["Under 20 rows"]
    assert thin["y"] == [labels.index("mauve")] and thin["opacity"] < 0.5
    assert "1 training row<" in thin["hovertext"][0]

    assert "Showing 25 of 60 levels" in shape(ebm, "town")["layout"]["title"]["subtitle"]["text"]
    natural = shape(ebm, "town", all_levels=True, by_effect=False)["layout"]["yaxis"]["ticktext"]
    assert natural == [f"town {number}" for number in range(60)]


def test_a_heatmap_marks_empty_cells_and_can_add_the_main_effects():
    X = pd.DataFrame({"a": list("ppq") * 200, "b": ["u", None, "u"] * 100 + ["v", "v", "u"] * 100})
    y = 3.0 * (X["a"] == "q") + X["b"].isna() + np.random.default_rng(0).normal(0, 0.1, 600)
    ebm = Regressor(interactions=[("a", "b")]).fit(X, y)
    drawn = traces(heatmap_figure(*term(ebm, "a & b"), with_mains=True))
    cells = {
        (b, a): z
        for line, details in zip(drawn["Effect"]["z"], drawn["Effect"]["customdata"], strict=True)
        for z, (b, a, _) in zip(line, details, strict=True)
    }
    assert cells["v", "q"] is cells["missing", "q"] is None
    assert len(drawn["No training rows"]["x"]) == 2
    filled = [cells["u", "p"], cells["missing", "p"], cells["u", "q"]]
    np.testing.assert_allclose(np.add(filled, ebm.intercept_), ebm.predict(X[:3]))


def test_slices_are_lines_of_the_heatmap(ebm):
    lines = traces(heatmap_figure(*term(ebm, "wave & slope")))["Effect"]["z"]
    slices = slices_figure(*term(ebm, "wave & slope"))["data"]
    assert len(slices) >= 5
    for one in slices:
        assert any(
            all(z in (None, y) for z, y in zip(line, one["y"], strict=True)) for line in lines
        )


@pytest.mark.parametrize("waterfall", [False, True])
def test_row_bars_sum_to_the_score_with_the_rest_folded(ebm, X, waterfall):
    account = ebm.explain_local(X[5:6])._account(0, None)
    figure = contributions_figure(ebm._model, account, waterfall=waterfall)
    bars, score = traces(figure)["Contributions"], ebm.decision_function(X[5:6])[0]
    assert figure["layout"]["yaxis"]["ticktext"][-2] == "All other terms (7)"
    assert sum(bars["x"]) == pytest.approx(score, abs=1e-12)
    assert bars["base"][-1] + bars["x"][-1] == pytest.approx(score if waterfall else bars["x"][-1])
    assert f"{ebm.predict_proba(X[5:6])[0, 1]:.1%}" in figure["layout"]["title"]["text"].replace(
        "&#37;", "%"
    )


@pytest.mark.parametrize("axis", ["auto", "linear", "log", "quantile"])
def test_extreme_and_empty_columns_give_finite_charts(axis):
    values = np.random.default_rng(0).normal(size=200)
    X = pd.DataFrame({"constant": 1.0, "empty": np.nan, "tiny": values * 1e-300, "wild": values})
    X.loc[:3, "wild"] = [np.inf, -np.inf, 1e300, 1e-300]
    ebm = Regressor(interactions=[("tiny", "wild"), ("empty", "wild")]).fit(X, values)
    figures = [shape(ebm, name, axis=axis, whole_model=True) for name in X]
    views = ((name, replace(reader_view(*term(ebm, name)), axis=axis)) for name in X)
    figures += [shape_figure(*term(ebm, name), 0, view) for name, view in views]
    figures += [heatmap_figure(*term(ebm, name)) for name in ebm.term_names_[4:]]
    for figure in figures:
        json.dumps(figure, allow_nan=False)
        low, high = graph_objects.Figure(figure).layout.xaxis.range
        assert low < high


def test_text_is_shortened_before_it_is_escaped():
    assert plain("<b>$a$ & 5%</b>") == "&lt;b&gt;&#36;a&#36; &amp; 5&#37;&lt;/b&gt;"
    assert plain("<" * 50, 6) == "&lt;&lt;&lt;…&lt;&lt;"
