"""A pair beside the whole model, a place as a map, and the remedies for features that cancel."""

import io
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from stocked import run_here
from visitor import Visitor, strings

from dashboard.charts.pairs import heatmap_figure, reader_pair_figure
from dashboard.services.remedies import apply_remedy, group_them, remedy_name
from dashboard.services.wording_choices import save_captions, save_groups
from dashboard.settings import ServerSettings
from dashboard.ui.app import create_app
from ebm_engine import ExplainableBoostingRegressor as Regressor
from ebm_engine import Finding
from ebm_engine.model import Recipe

ROWS = 4200


def rides(hour, working):
    return 100 + 380 * (hour == 8) * working + 120 * (hour == 13) * (1 - working)


def bikes():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"hour": rng.integers(6, 15, ROWS), "day": rng.integers(0, 7, ROWS)})
    X["working"] = (X["day"].between(1, 5) & (rng.random(ROWS) > 0.04)).astype(int)
    return X.assign(rides=rides(X["hour"], X["working"]) + rng.normal(0, 10, ROWS).round())


def worth(latitude, longitude):
    return -40 * (latitude - 60) - 40 * (longitude + 120)


def coast():
    """Houses along a diagonal, which are worth more on its south-western side."""
    rng = np.random.default_rng(0)
    along, across = rng.uniform(-4, 4, ROWS), rng.uniform(-1, 1, ROWS)
    X = pd.DataFrame({"longitude": -120 - along + across, "latitude": 60 + along})
    X["income"] = rng.normal(size=ROWS)
    return X.assign(
        price=500
        + worth(X["latitude"], X["longitude"])
        + 30 * X["income"]
        + rng.normal(0, 10, ROWS)
    )


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    server = create_app(ServerSettings(tmp_path_factory.mktemp("site"))).server
    return server.config["EBM_SITE"].common, Visitor(server.test_client())


def stock(workspace, table, **parameters):
    *features, target = table
    data = workspace.datasets.add("a.csv", lambda path: table.to_csv(path, index=False))
    reading = workspace.datasets.get(data).reading
    recipe = Recipe(target, "regression", tuple(features))
    status = run_here(workspace, workspace.runs.add(data, reading, target, recipe, parameters))
    return {"data": data, "model": status.model}


def csv_of(figure):
    return pd.read_csv(io.StringIO(figure["layout"]["meta"]["csv"]))


def traces(figure):
    return {trace["name"]: trace for trace in figure["data"]}


def test_sunday_has_no_rush_hour_and_the_page_says_why(site):
    workspace, visitor = site
    pairs = [["hour", "day"], ["hour", "working"]]
    ids = stock(workspace, bikes(), interactions=pairs)
    labels = {"day": {0: "Sunday", 6: "Saturday"}}
    save_captions(workspace, ids["model"], names={"hour": "Hour"}, labels=labels)
    form = {"pair-class": 0, "pair-style": "heatmap"}

    def page(name):
        return visitor.answer("heatmap.figure", form | {"pair": name, "context": ids})["response"]

    shown = page("hour & day")
    figure = shown["pair-outcomes"]["figure"]
    assert figure["layout"]["yaxis"]["ticktext"][0] == "Sunday"
    for name in ("Predicted", "Observed"):
        drawn = np.array(traces(figure)[name]["z"])
        np.testing.assert_allclose(drawn[0], rides(np.arange(6, 15), 0), atol=12)
        assert drawn[3, 2] == pytest.approx(rides(8, 0.96), abs=25)
    assert sorted(csv_of(figure)["observed"]) == pytest.approx(sorted(drawn.ravel()))
    assert shown["pair-answer"]["children"].startswith("Where Hour is 8, the prediction runs from")
    said = " ".join(strings(shown["pair-departure"]))
    assert "day is Sunday" in said and "The difference is in Hour & working," in said
    assert float(re.search(r"predicts ([\d.]+)", said)[1]) == pytest.approx(100, abs=12)


def test_a_pair_that_tells_the_whole_story_gets_no_notice(site):
    workspace, visitor = site
    ids = stock(workspace, bikes().drop(columns="day"), interactions=[["hour", "working"]])
    form = {"pair": "hour & working", "pair-class": 0, "pair-style": "heatmap", "context": ids}
    assert visitor.call("pair-departure.children", form) == []


def test_thin_cells_do_not_set_the_colours():
    X = pd.DataFrame({"a": list("pq") * 300, "b": list("uuvv") * 149 + list("wwww")})
    y = 1.0 * ((X["a"] == "p") == (X["b"] == "u")) + 9.0 * (X["b"] == "w") * (X["a"] == "p")
    model = Regressor(interactions=[("a", "b")]).fit(X, y)._model
    colours = reader_pair_figure(model, 2, None)["layout"]["coloraxis"]
    assert (colours["cmin"], colours["cmax"]) == pytest.approx((0, 1), abs=0.15)
    pair = model.terms[2]
    counts, scores = pair.counts.copy(), pair.scores.copy()
    counts[1, 1], scores[1, 1] = 3, 50
    wild = replace(pair, scores=scores, counts=counts)
    assert heatmap_figure(model, wild, for_reading=True)["data"][0]["zmax"] < 5
    assert heatmap_figure(model, wild)["data"][0]["zmax"] == 50


@pytest.fixture(scope="module")
def houses(site):
    return stock(site[0], coast(), interactions=0)


def check_map(figure, tolerance):
    cells, layout = csv_of(figure), figure["layout"]
    latitude, longitude = (cells["south"] + cells["north"]) / 2, (cells["west"] + cells["east"]) / 2
    misses = (cells["effect"] - worth(latitude, longitude)).abs()
    assert np.average(misses, weights=cells["rows"]) < tolerance
    assert (latitude - 60 + longitude + 120).abs().max() < 1.6  # nothing is drawn off the coast
    drawn = traces(figure)["Effect"]
    for line in cells.itertuples():
        y, x = (
            np.abs(np.array(drawn[way]) - at).argmin()
            for way, at in (("y", line.south), ("x", line.west))
        )
        assert drawn["z"][y][x] == pytest.approx(line.effect)
    assert sum(z is not None for line in drawn["z"] for z in line) == len(cells)
    assert layout["yaxis"]["range"] == pytest.approx([56, 64], abs=0.1)
    assert layout["yaxis"]["scaleratio"] == pytest.approx(2, abs=0.01)  # 1 / cos 60°


def test_a_place_is_a_map_even_without_a_pair(site, houses):
    (_, visitor), ids = site, houses
    address = f"pairs?model={ids['model']}"
    assert "map-answer" in strings(visitor.page(address))
    assert "This model has no pairs" in strings(visitor.page(f"{address}&view=pairs"))
    form = {"map-class": 0, "map-number": 0, "context": ids}
    shown = visitor.answer("map.figure", form)["response"]
    check_map(shown["map"]["figure"], 5)
    cells = csv_of(shown["map-outcomes"]["figure"])
    assert np.average(cells["observed"], weights=cells["rows"]) == pytest.approx(500, abs=3)


def test_a_model_alone_draws_its_map_from_its_pair():
    X = coast()
    y = X.pop("price")
    model = Regressor(interactions=[("longitude", "latitude")]).fit(X, y)._model
    figure = reader_pair_figure(model, 3, None)
    json.dumps(figure, allow_nan=False)
    check_map(figure, 6)


def test_features_that_cancel_can_be_grouped_or_cut_to_one(site, houses):
    workspace, visitor = site
    record = workspace.models.get(houses["model"])
    [finding] = workspace.models.model(record.id).findings

    def summary():
        return list(strings(visitor.page(f"summary?model={record.id}")))

    assert {"Findings (1)", "Group them", "Keep only the first"} <= set(summary())
    save_groups(workspace, record.id, {"Area": ["income", "latitude"]})
    group_them(workspace, record.id, finding)
    groups = workspace.models.model(record.id).schema.groups
    assert sorted(groups["Area"]) == ["income", "latitude", "longitude"]
    assert {"Findings (0)", "1 settled by a group"} <= set(summary())

    def features_after(one):
        return set(workspace.runs.get(apply_remedy(workspace, record, one)).recipe.features)

    assert features_after(finding) == {finding.feature, "income"}
    leak = Finding("too_good", "latitude", None, "", ("longitude",))
    assert features_after(leak) == {"income"}
    assert remedy_name(record, replace(leak, others=("longitude", "income"))) is None
