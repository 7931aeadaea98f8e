"""A row's reasons on the Rows and Use pages, over HTTP and from the command."""

import html
import io
import json
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly
from stocked import run_here
from visitor import Visitor, components, strings

from dashboard.charts.differences import two_rows_figure
from dashboard.cli import main
from dashboard.services.scored_rows import ScoredRows
from dashboard.services.wording_choices import save_captions
from dashboard.settings import ServerSettings
from dashboard.storage.models import dismissal
from dashboard.ui.app import create_app
from dashboard.ui.pages.rows import changing
from ebm_engine import load_model, score_table
from ebm_engine.model import Recipe
from ebm_engine.scoring import ReasonStyle

RNG, ROWS = np.random.default_rng(0), 2000
TABLE = pd.DataFrame(
    {
        "area": RNG.choice([10_000, 30_000], ROWS),
        "street": RNG.choice(["busy", "quiet"], ROWS),
        "years": RNG.choice([0.5, 2], ROWS),
    }
)
TABLE.loc[:1] = [[30_000, "busy", 0.5], [10_000, "busy", 2]]
LARGE, QUIET = TABLE["area"] == 30_000, TABLE["street"] == "quiet"
MEAN = 100_000 * 2.0**LARGE * 1.2**QUIET
TABLE["price"] = MEAN * RNG.gamma(400, 1 / 400, ROWS)
TABLE["claims"] = RNG.poisson(TABLE["years"] * MEAN / 100_000)
TABLE["churn"] = np.where(RNG.random(ROWS) < 0.2 + 0.6 * LARGE - 0.1 * QUIET, "Yes", "No")
TABLE["kind"] = np.where(RNG.random(ROWS) < 0.4, "c", np.where(LARGE, "a", "b"))
MODELS = {
    "price": ("regression", {}, {"objective": "gamma_deviance"}),
    "claims": ("regression", {"exposure": "years"}, {"objective": "poisson_deviance"}),
    "churn": ("classification", {}, {}),
    "kind": ("classification", {}, {}),
}


class Site:
    def __init__(self, folder):
        server = create_app(ServerSettings(folder)).server
        self.workspace = workspace = server.config["EBM_SITE"].common
        self.visitor, self.ids = Visitor(server.test_client()), {}
        data = workspace.datasets.add("t.csv", lambda path: TABLE.to_csv(path, index=False))
        for target, (task, roles, parameters) in MODELS.items():
            recipe = Recipe(target, task, ("area", "street"), **roles)
            parameters = parameters | {"interactions": [["area", "street"]]}
            run = workspace.runs.add(
                data, workspace.datasets.get(data).reading, target, recipe, parameters
            )
            self.ids[target] = {"data": data, "model": run_here(workspace, run).model}
        save_captions(
            workspace, self.ids["price"]["model"], names={"area": "Plot"}, units={"price": "$"}
        )

    def file(self, target):
        return self.workspace.models.file(self.ids[target]["model"])

    def rows(self, target, output, query="", **chosen):
        """Run a callback of the Rows page for the first row, with the controls as they open."""
        page = self.visitor.page(f"rows?{urlencode(self.ids[target])}&{query}")
        found = (one for one in components(page) if isinstance(one.get("id"), str))
        values = {one["id"]: one.get("value") for one in found} | chosen
        values |= {"context": self.ids[target], "row-chosen": {"row": 0, "index": 0}}
        return self.visitor.call(output, values)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Site(tmp_path_factory.mktemp("site"))


def table_of(figure):
    return pd.read_csv(io.StringIO(figure["layout"]["meta"]["csv"]), index_col=0)


def test_a_price_is_explained_in_dollars_from_a_line(site):
    figure = site.rows("price", "contributions.figure")
    baseline, price = np.exp(np.log(MEAN).mean()), 200_000
    logs = np.log([2, 1.2]) * [1 - LARGE.mean(), -QUIET.mean()]
    bars = figure["data"][0]["x"]
    np.testing.assert_allclose(bars, logs * (price - baseline) / logs.sum(), rtol=0.06)
    labels = [html.unescape(text) for text in figure["layout"]["yaxis"]["ticktext"]]
    assert labels[:2] == ["Plot = <b>30,000</b>", "street = <b>busy</b>"]
    drawn, exact = (
        table_of(figure)["contribution"],
        load_model(site.file("price")).predict(TABLE[:1]),
    )
    assert drawn[["area", "street"]].tolist() == pytest.approx(bars)
    assert drawn.sum() == pytest.approx(exact[0], rel=1e-12)
    line = html.unescape(figure["layout"]["annotations"][0]["text"])
    assert line == f"Baseline: <b>${drawn['Baseline']:,.0f}</b>"
    assert site.rows("price", "row-reasons.children").startswith(
        f"Predicted price is ${exact[0]:,.0f},"
    )
    bars = site.rows("price", "contributions.figure", "scale=score")["data"][0]
    np.testing.assert_allclose(bars["x"], logs, atol=0.01)
    np.testing.assert_allclose(bars["base"], np.log(baseline), atol=0.01)


@pytest.mark.parametrize("query", ["", "scale=score"])
def test_effects_that_multiply_show_factors_that_lead_to_the_prediction(site, query):
    figure = site.rows("price", "contributions.figure", query)
    true = [2 ** (1 - LARGE.mean()), 1.2 ** -QUIET.mean()]
    written = [float(text.split("×")[1].rstrip(")")) for text in figure["data"][0]["text"]]
    assert written == pytest.approx(true, abs=0.015)
    ebm, factors = load_model(site.file("price")), table_of(figure)["factor"]
    assert np.exp(ebm.intercept_) * factors.prod() == pytest.approx(ebm.predict(TABLE[:1])[0])
    assert "effects multiply" in site.rows("price", "row-about.children", query)
    assert "factor" not in table_of(site.rows("churn", "contributions.figure", query))


def test_features_that_cancel_are_one_reason_until_the_finding_is_dismissed(site):
    rooms, own, noise = np.random.default_rng(1).normal(size=(3, ROWS))
    table = pd.DataFrame({"rooms": rooms, "people": 0.9 * rooms + 0.4 * own})
    table["value"] = 2.4 * table["rooms"] - 2 * table["people"] + noise / 2
    workspace, recipe = site.workspace, Recipe("value", "regression", ("rooms", "people"))
    data = workspace.datasets.add("twins.csv", lambda path: table.to_csv(path, index=False))
    run = workspace.runs.add(data, workspace.datasets.get(data).reading, "value", recipe, {})
    model_id = run_here(workspace, run).model
    site.ids["value"] = {"data": data, "model": model_id}

    def reasons():
        return set(table_of(site.rows("value", "contributions.figure")).index) - {"Baseline"}

    assert reasons() == {"rooms + people"}
    findings = workspace.models.model(model_id).findings
    workspace.models.update(model_id, dismissed=[*map(dismissal, findings)])
    assert reasons() == {"rooms", "people"}


def test_the_baseline_is_at_the_rows_own_exposure(site):
    ebm = load_model(site.file("claims"))
    drawn = table_of(site.rows("claims", "contributions.figure"))["contribution"]
    assert drawn["Baseline"] == pytest.approx(0.5 * np.exp(ebm.intercept_))
    counts = score_table(ebm, TABLE[:2])["prediction"]
    assert drawn.sum() == pytest.approx(counts[0])
    gaps = table_of(site.rows("claims", "two-rows.figure", **{"other-row": "2"}))["difference"]
    assert gaps.sum() == pytest.approx(counts[1] - counts[0])
    assert gaps["years"] / gaps["area"] == pytest.approx(np.log(4) / -np.log(2), rel=0.15)
    assert gaps["street"] == 0  # though it is in a pair with the area


def test_a_typed_value_reads_like_the_rows_own(site):
    scored = ScoredRows.at(site.workspace, site.ids["price"])
    style = ReasonStyle("feature", "outcome")
    accounts = (scored.account(1, None, style, changes) for changes in ({}, {"area": 500_000}))
    figure = two_rows_figure(*accounts, ("the row", "the changed row"))
    assert figure["layout"]["yaxis"]["ticktext"][0] == "Plot: 10,000 → <b>500,000</b> ⚠"
    assert figure["data"][0]["x"] == pytest.approx([100_000] * 2, rel=0.03)


@pytest.mark.parametrize(("side", "feature"), [(1, "area"), (0, None)])
def test_reasons_toward_one_class_leave_out_the_rest(site, side, feature):
    figure = site.rows("churn", "contributions.figure", f"toward={side}")
    if feature is None:  # a large plot on a busy street: nothing speaks for staying
        assert figure["data"] == []
        said = site.rows("churn", "row-reasons.children", "toward=0")
        assert said.startswith("The chance of churn = No is")
        assert said.endswith("No feature raises it.")
    else:
        assert table_of(figure).index[0] == feature
        assert figure["data"][0]["x"] == pytest.approx([30, 5], abs=4)


def test_a_class_among_three_is_explained_in_points_and_its_score_is_no_log_odds(site):
    drawn = table_of(site.rows("kind", "contributions.figure", "class=0"))["contribution"]
    chance = load_model(site.file("kind")).predict_proba(TABLE[:1])[0, 0]
    assert drawn.sum() == pytest.approx(100 * chance)
    assert chance == pytest.approx(0.6, abs=0.06)
    for output in ("contributions.figure", "row-reasons.children", "row-about.children"):
        assert "odds" not in " ".join(strings(site.rows("kind", output, "scale=score")))


@pytest.mark.parametrize("goal", ["30%", "30", "0.3"])
def test_a_goal_is_answered_in_the_class_that_it_names(site, goal):
    scored = ScoredRows.at(site.workspace, site.ids["churn"])

    def answer(up):
        allowed = changing._allowed(scored.model, [], up, [])
        return list(
            strings(json.loads(to_json_plotly(changing._answers(scored, 0, goal, allowed))))
        )

    said = answer(up=[])
    chance = load_model(site.file("churn")).predict_proba(TABLE[:1].assign(area=10_000))[0, 1]
    assert {"area: 30,000 → 10,000", f"{chance:.1%}"} <= set(said)
    assert not any("No" in text for text in said)
    assert any("No change of up to" in text for text in answer(up=["area"]))


def test_the_command_http_and_a_scoring_run_agree(site, tmp_path):
    rows, model = TABLE[["area", "street"]][:20], site.ids["churn"]["model"]
    rows.to_csv(new := tmp_path / "new.csv", index=False)
    effects = load_model(site.file("churn")).contributions(
        rows, "feature", "outcome", class_label="No"
    )
    largest = effects.drop(columns="baseline").max(axis=1)
    wanted = largest.where(largest > 0)

    flags = ["--reasons", "1", "--reasons-toward", "No", "--reasons-scale", "outcome"]
    assert not main(
        ["predict", str(site.file("churn")), str(new), "--out", str(tmp_path / "out.csv"), *flags]
    )
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv")["reason_1_effect"], wanted)

    style, runs = ReasonStyle("feature", "outcome", "No"), site.workspace.runs
    record = site.workspace.models.get(model)
    run = runs.add_scoring(
        record, "new.csv", lambda path: rows.to_csv(path, index=False), style=style
    )
    run_here(site.workspace, run)
    np.testing.assert_allclose(
        pd.read_csv(runs.folder(run) / "scored.csv")["reason_1_effect"], wanted
    )
    page = list(strings(site.visitor.page(f"use?{urlencode(site.ids['churn'])}")))
    assert f"_upload/score/{model}?{urlencode(style.as_options())}" in page

    body, address = {"rows": rows.to_dict("records"), "reasons": 1}, f"/api/models/{model}/score"
    answers = site.visitor.client.post(address, json=body | style.as_options()).json["rows"]
    for answer, effect in zip(answers, wanted.fillna(0), strict=True):
        listed = sum(reason["effect"] for reason in answer["reasons"])
        assert listed == pytest.approx(effect)
        total = answer["baseline"] + listed + answer["remainder"]
        assert total == pytest.approx(answer["probabilities"]["No"])
    refused = site.visitor.client.post(address, json=body | {"reasons_toward": ["No"]})
    assert refused.status_code == 400
    assert "reasons_toward must be one of the classes" in refused.json["error"]
