"""What a reader takes from a shape's chart and page, on tables whose truth is known."""

import io
import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from stocked import run_here
from visitor import Visitor, components, strings

from dashboard.charts.defaults import reader_figure
from dashboard.charts.overlay import overlay_figure
from dashboard.charts.shape_words import shape_sentence
from dashboard.settings import ServerSettings
from dashboard.ui.app import create_app
from dashboard.ui.components.history import edit_text
from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine import ExplainableBoostingRegressor as Regressor
from ebm_engine.explain import default_reference
from ebm_engine.model import Recipe


def traces(figure):
    return {trace.get("name"): trace for trace in reversed(figure["data"])}


def drawn(ebm, name, klass=0):
    return reader_figure(ebm._model, ebm.term_names_.index(name), klass)


def by_level(figure, trace):
    labels = [text.strip("<b/>") for text in figure["layout"]["yaxis"]["ticktext"]]
    found = next(one for name, one in traces(figure).items() if name.startswith(trace))
    return {labels[int(y)]: x for x, y in zip(found["x"], found["y"], strict=True)}


def csv_of(figure):
    return pd.read_csv(io.StringIO(figure["layout"]["meta"]["csv"].lstrip("\ufeff")))


@pytest.fixture(scope="module")
def policies():
    """New cars are insured briefly and claim 1.5 times as often. A few drivers claim far more."""
    rng, rows = np.random.default_rng(0), 30_000
    brand = rng.choice(["new", "old"], rows, p=[0.55, 0.45])
    years = np.where(brand == "new", 0.6, 0.9)
    malus = np.where(rng.random(rows) < 0.6, 50, rng.integers(51, 101, rows))
    malus[:60] = rng.integers(150, 231, 60)
    rate = 0.2 * np.where(brand == "new", 1.5, 1) * np.exp((malus - 50) / 45)
    table = {"brand": brand, "malus": malus, "years": years, "claims": rng.poisson(rate * years)}
    return pd.DataFrame(table)


@pytest.fixture(scope="module")
def motor(policies):
    ebm = Regressor(objective="poisson_deviance", interactions=0)
    offset = np.log(policies["years"])
    return ebm.fit(policies[["brand", "malus"]], policies["claims"], init_score=offset)


def test_observed_is_per_year_and_the_reference_has_the_most_years(motor, policies):
    figure, totals = drawn(motor, "brand"), policies.groupby("brand").sum()
    assert by_level(figure, "Observed") == pytest.approx(dict(totals["claims"] / totals["years"]))
    assert by_level(figure, "Effect") == pytest.approx({"new": 1.5, "old": 1}, rel=0.06)
    assert "per unit of exposure" in figure["layout"]["xaxis3"]["title"]["text"]
    released = motor.explain_global().to_frame("brand").set_index("value")["observed"]
    assert dict(released) == pytest.approx(dict(policies.groupby("brand")["claims"].mean()))


def test_a_few_rows_in_a_tail_set_neither_axis(motor):
    layout = drawn(motor, "malus")["layout"]
    assert 100 < layout["xaxis"]["range"][1] < 105
    assert "Beyond this axis: 60 rows up to 2" in layout["xaxis"]["title"]["text"]
    low, high = 10 ** np.array(layout["yaxis"]["range"])
    assert 0.7 < low < 1 and np.exp(50 / 45) < high < 6
    assert csv_of(drawn(motor, "malus"))["relativity"].max() > 2 * high
    overlay = overlay_figure({"old": motor._model, "new": motor._model}, "malus")["layout"]
    assert overlay["xaxis"]["range"][1] < 130 and overlay["yaxis"]["range"][1] < 1.6


def test_python_keeps_its_whole_axis_and_its_scores_until_asked(motor):
    explanation = motor.explain_global()
    usual, asked = explanation.visualize("malus"), explanation.visualize("malus", reference=60)
    assert usual.layout.xaxis.range[1] > max(usual.data[0].x)
    assert asked.layout.xaxis.range[1] < 105
    assert (usual.layout.yaxis.type, asked.layout.yaxis.type) == (None, "log")
    assert "Compared with <b>60</b>" in asked.layout.title.subtitle.text


def test_an_odds_ratio_is_against_the_largest_group_and_in_the_users_words():
    rng, rows = np.random.default_rng(0), 30_000
    group = rng.choice(["1", "2", "3"], rows, p=[0.45, 0.35, 0.2])
    truth = {"Sepsis": 1, "Heart": 0.5, "Coma": 1.36}
    died = rng.random(rows) < expit(np.log([*truth.values()])[group.astype(int) - 1] - 1)
    ebm = Classifier(feature_types=["nominal"]).fit(pd.DataFrame({"dz": group}), died)
    ebm.set_captions(names={"dz": "Disease"}, labels={"dz": dict(zip("123", truth, strict=True))})
    figure, model = drawn(ebm, "dz"), ebm._model
    assert by_level(figure, "Effect") == pytest.approx(truth, rel=0.07)
    assert dict(csv_of(figure).set_index("value")["odds_ratio"]) == pytest.approx(
        by_level(figure, "Effect")
    )
    assert "<b>Sepsis</b>, the largest group" in figure["layout"]["title"]["subtitle"]["text"]
    said = shape_sentence(model, model.terms[0], 0, default_reference(model, model.terms[0]))
    assert "where Disease is “Sepsis”" in said
    assert f"{by_level(figure, 'Effect')['Coma']:.3g} times as high for “Coma”" in said

    model = ebm.shift("dz", 2, ["2", "3"])._model
    (edit,), (change,) = model.revisions[0].edits, model.revisions[0].changes
    said = edit_text(model, edit, change)
    assert "by 2 where Disease is" in said and "Heart" in said and "Coma" in said


def test_three_classes_are_drawn_as_chances_and_never_as_odds():
    rng, rows = np.random.default_rng(0), 6000
    X = pd.DataFrame({"island": rng.choice(["main", "far"], rows, p=[0.7, 0.3])})
    scores = np.outer(X["island"] == "far", moves := np.array([1.5, 0, -1]))
    y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    ebm = Classifier().fit(X, y)
    figures = [drawn(ebm, "island", klass) for klass in range(3)]
    start = np.bincount(y) / rows
    truth = 100 * (softmax(np.log(start) + moves) - start)
    points = [by_level(figure, "Effect")["far"] for figure in figures]
    assert points == pytest.approx(truth, abs=3) and sum(points) == pytest.approx(0, abs=1e-9)
    assert "odds" not in json.dumps(figures) + ebm.explain_global().visualize("island").to_json()


def features_page(visitor, ids, query=""):
    """Draw the page as a browser would, with the values that its controls start with."""
    page = visitor.page(f"features?model={ids['model']}&{query}")
    named = (one for one in components(page) if isinstance(one.get("id"), str))
    values = {one["id"]: one.get("value") for one in named} | {"context": ids}
    answer = visitor.answer("shape.figure", values)["response"]
    words = [answer[f"feature-{part}"]["children"] for part in ("answer", "about")]
    return answer["shape"]["figure"], " ".join(strings(words))


@pytest.fixture(scope="module")
def houses(tmp_path_factory):
    """A fireplace costs 5%, but nearly always has a rating, which adds 20%."""
    rng, rows = np.random.default_rng(0), 4000
    fires = (rng.random(rows) < 0.4).astype(int)
    rating = np.where((fires == 1) & (rng.random(rows) < 0.93), "good", "poor")
    price = 1e5 * 0.95**fires * np.where(rating == "good", 1.2, 1) * rng.gamma(900, 1 / 900, rows)
    table = pd.DataFrame({"fires": fires, "rating": rating, "price": price})
    server = create_app(ServerSettings(tmp_path_factory.mktemp("site"))).server
    workspace = server.config["EBM_SITE"].common
    data = workspace.datasets.add("houses.csv", lambda path: table.to_csv(path, index=False))
    recipe = Recipe(target="price", task="regression", features=("fires", "rating"))
    reading = workspace.datasets.table(data).folder.name
    settings = {"objective": "gamma_deviance", "interactions": 0}
    model = run_here(workspace, workspace.runs.add(data, reading, "price", recipe, settings)).model
    return Visitor(server.test_client()), {"data": data, "model": model}


def test_the_page_names_the_feature_that_offsets_a_shape(houses):
    figure, words = features_page(*houses, "term=fires")
    assert traces(figure)["Effect"]["y"][-1] == pytest.approx(0.95, abs=0.015)
    truth = [1e5, 0.95e5 * (0.93 * 1.2 + 0.07)]
    for name in ("The whole model predicts", "Observed"):
        assert traces(figure)[name]["y"] == pytest.approx(truth, rel=0.01)
    assert "% lower at 1" in words and "Some real rows go the other way" in words
    assert "rating changes together with fires and offsets it" in words


def test_the_address_holds_the_reference_and_the_scale(houses):
    figure, _ = features_page(*houses, "term=rating&reference=good")
    assert by_level(figure, "Effect") == pytest.approx({"good": 1, "poor": 1 / 1.2}, rel=0.02)
    figure, words = features_page(*houses, "term=rating&reference=grand")
    assert by_level(figure, "Effect")["poor"] == 1 and "no level 'grand'" in words
    for query in ("scale=score", "mode=edit"):
        figure, _ = features_page(*houses, f"term=rating&{query}")
        scores = by_level(figure, "Effect")
        assert scores["poor"] < 0 < scores["good"] == pytest.approx(0.63 * np.log(1.2), abs=0.02)


def test_a_workspace_of_the_first_release_says_why_there_is_no_interval(tmp_path):
    shutil.copytree(Path(__file__).parent / "formats/1/workspace", tmp_path / "old")
    server = create_app(ServerSettings(tmp_path / "old")).server
    for record in server.config["EBM_SITE"].common.models.items():
        ids = {"data": record.data, "model": record.id}
        figure, words = features_page(Visitor(server.test_client()), ids, "mode=read")
        assert "There is no interval" in words and "first release" in words
        assert "The whole model predicts" in traces(figure)
        assert not any("uncertainty" in name for name in traces(figure))
