"""From a file to an explained row, checking what is drawn against the stored model."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import simulated
from analyst import eventually
from scipy.special import expit
from selenium.webdriver import ActionChains, Keys
from sklearn.metrics import roc_auc_score
from stocked import run_here

from dashboard.storage.site import Site
from ebm_engine.model import Recipe

TABLE = simulated.churn_table(1500)


@pytest.fixture
def churn(workspace, newest_model):
    """A stored model. Ask for it before `analyst`, whose page then knows it."""
    stored = Site(workspace).common
    data = stored.datasets.add("churn.csv", lambda path: TABLE.to_csv(path, index=False))
    recipe = Recipe("bought", "classification", tuple(TABLE.columns.drop(["customer", "bought"])))
    reading = stored.datasets.get(data).reading
    run_here(stored, stored.runs.add(data, reading, "bought = yes", recipe, {}))
    return newest_model()


def test_all_six_pages(analyst, saved, newest_model, workspace):
    analyst.prepare(saved(TABLE.to_csv(index=False), "churn.csv"), "bought")
    analyst.train()
    churn = newest_model()
    analyst.sees("every row has a value of its own", "#train-features")
    assert "customer" not in churn.term_names_
    curve = analyst.plot("loss", "Log loss")[0]["Validation"]["y"]
    assert min(curve) < 0.8 * curve[0]
    analyst.plot("replay", "at the end")
    analyst.find("#replay-frame [role=slider]").send_keys(Keys.HOME)
    assert not np.any(analyst.plot("replay", "after sweep 0")[0]["Now"]["y"])

    analyst.go_to("data")
    analyst.sees("1,500 rows and 7 columns", "#data-size")
    eventually(lambda: analyst.cells("data-grid", "c0")[:3] == ["C-0000", "C-0001", "C-0002"])
    assert analyst.cells("column-grid", "missing")[3] == "11.1%"

    analyst.go_to("summary")
    test = TABLE[pd.read_parquet(next(workspace.glob("models/*/rows.parquet")))["role"] == 1]
    assert len(test) == 300
    auc = roc_auc_score(test["bought"], churn.predict_proba(test)[:, 1])
    analyst.sees(f"{auc:.3f}No model: 0.500", ".metric-auc")
    analyst.click("#summary-options summary")
    analyst.switch("summary-by", "By term")
    analyst.sees("wave & slope", "#importance")
    bars, _ = analyst.plot("importance", "What drives bought = yes")
    drawn = {
        name: size
        for bar in (bars["Feature"], bars["Pair"])
        for (name, _), size in zip(bar["customdata"], bar["x"], strict=True)
    }
    assert drawn == dict(zip(churn.term_names_, churn.term_importances(), strict=True))

    analyst.go_to("features")
    analyst.choose("feature", "slope")
    analyst.type("#feature-reference-typed", "1")
    analyst.sees("Compared with 1.", "#shape")
    assert "reference=1" in analyst.driver.current_url
    ratios = analyst.plot("shape", "slope")[0]["Missing"]["y"]
    analyst.switch("feature-scale", "Log-odds")
    analyst.sees("Effect on", "#shape")
    shape, _ = analyst.plot("shape", "slope")
    probe = TABLE[:3].assign(slope=[-1.0, 1.0, np.nan])
    low, high, missing = churn.eval_terms(probe)[:, churn.term_names_.index("slope")]
    curve = shape["Effect"]
    assert np.take(curve["y"], np.searchsorted(curve["x"], [-1, 1], "right")).tolist() == [
        low,
        high,
    ]
    assert shape["Missing"]["y"] == [missing] and ratios == pytest.approx([np.exp(missing - high)])
    label = analyst.hover("shape", -1, low)
    assert f"Effect +{low:.5g}" in label and "training row" in label

    analyst.go_to("pairs")
    cells = analyst.plot("heatmap", "wave & slope")[0]["Effect"]
    table = churn.explain_global().to_frame("wave & slope").query("rows > 0")
    assert sorted(z for line in cells["z"] for z in line if z is not None) == sorted(table["score"])
    assert cells["zmin"] == -cells["zmax"]
    assert "training row" in analyst.hover("heatmap", 3, 3)

    analyst.go_to("rows")
    analyst.type("#rows-search", "C-0777")
    analyst.sees("Row 778 · customer C-0777", "#row-title")
    score = churn.decision_function(TABLE[777:778])[0]
    row, _ = analyst.plot("contributions", f"{expit(score):.1%}")
    points = 100 * (expit(score) - expit(churn.intercept_[0]))
    assert sum(row["Contributions"]["x"]) == pytest.approx(points, abs=1e-10)
    analyst.switch("row-scale", "Log-odds")
    analyst.sees("log-odds", "#contributions .xtitle")
    row, _ = analyst.plot("contributions")
    bars = row["Contributions"]
    assert bars["base"][0] + sum(bars["x"]) == pytest.approx(score, abs=1e-12)
    assert row["Prediction"]["y"] == pytest.approx([expit(score)])


def test_rows_are_sorted_filtered_and_stepped_through(churn, analyst):
    analyst.go_to("rows")
    first, second = (eventually(partial(analyst.find, f"#rows-grid [row-id='{n}']")) for n in "01")
    assert first.value_of_css_property("background") != second.value_of_css_property("background")
    chance_given = np.where(TABLE["bought"] == "yes", *churn.predict_proba(TABLE).T[::-1])
    worst = np.argsort(chance_given, kind="stable") + 1
    analyst.switch("rows-shortcut", "Worst")
    analyst.sees(f"Row {worst[0]:,} ", "#row-title")
    analyst.click("#rows-next")
    analyst.sees(f"Row {worst[1]:,} ", "#row-title")
    analyst.click("#rows-grid [row-index='3'] [col-id='c2']")
    analyst.sees(f"Row {worst[3]:,} ", "#row-title")
    ActionChains(analyst.driver).send_keys(Keys.DOWN).perform()
    analyst.sees(f"Row {worst[4]:,} ", "#row-title")

    analyst.switch("rows-shortcut", "Every")
    analyst.click("#rows-grid .ag-header-cell[col-id='c6'] .ag-header-cell-text")
    eventually(lambda: analyst.cells("rows-grid", "c6")[0] == f"{TABLE['wave'].min():g}")
    analyst.click("#rows-grid .ag-header-cell[col-id='c5'] .ag-header-cell-filter-button")
    analyst.type(".ag-filter-body input", "C-149")
    analyst.sees("10 of 1,500 rows", "#rows-count")


def test_the_address_keeps_the_place_and_charts_can_be_saved(churn, analyst):
    analyst.go_to("summary")
    bars = analyst.plot("importance", "What drives")[0]["Feature"]
    name = bars["customdata"][1][0]
    analyst.hover("importance", bars["x"][1] / 2, bars["y"][1])
    ActionChains(analyst.driver).click().perform()
    analyst.plot("shape", name)
    analyst.choose("feature", "noise")
    analyst.plot("shape", "noise")
    analyst.driver.refresh()
    analyst.plot("shape", "noise")

    downloads = Path(analyst.browser.download_path)
    for kind in ("csv", "png"):
        analyst.click(f".save-{kind}")
        eventually((downloads / f"noise.{kind}").exists)
    expected = np.exp(churn.explain_global().to_frame("noise", reference="auto")["score"])
    np.testing.assert_allclose(pd.read_csv(downloads / "noise.csv")["odds_ratio"], expected)
    assert (downloads / "noise.csv").read_bytes().startswith(b"\xef\xbb\xbfvalue,")
    assert (downloads / "noise.png").read_bytes().startswith(b"\x89PNG")

    analyst.driver.back()
    analyst.plot("shape", name)
    requested = analyst.driver.execute_script("return performance.getEntries().map((e) => e.name)")
    assert all(url.startswith(analyst.address) for url in requested if url.startswith("http"))


def test_every_chart_has_a_class_selector(analyst, saved, newest_model):
    X, y = simulated.multiclass(1500, pair=1)
    analyst.prepare(saved(X.assign(grade=y).to_csv(index=False)), "grade")
    analyst.train()
    model = newest_model()
    analyst.choose("replay-class", "low")
    analyst.sees("grade = low", "#replay")

    analyst.go_to("summary")
    analyst.choose("summary-class", "low")
    bars = analyst.plot("importance", "grade = low")[0]["Feature"]
    importances = model.explain_global().to_frame(class_label="low", by="feature", scale="outcome")
    assert bars["x"] == pytest.approx((100 * importances["importance"]).tolist())

    for page, picker, chart, term in (
        ("features", "feature", "shape", "wave"),
        ("pairs", "pair", "heatmap", "wave & slope"),
    ):
        analyst.go_to(page)
        analyst.choose(picker, term)
        if page == "features":
            analyst.switch("feature-scale", "Class score")
            analyst.sees("Effect on", "#shape")
        analyst.choose(f"{picker}-class", "low")
        analyst.sees("grade = low", f"#{chart}")
        effect = analyst.plot(chart, term)[0]["Effect"]
        drawn = {value for value in np.ravel(effect.get("z") or effect["y"]) if value is not None}
        assert len(drawn) > 9
        assert drawn <= set(model.explain_global().to_frame(term, class_label="low")["score"])

    analyst.go_to("rows")
    analyst.switch("row-scale", "Class score")
    analyst.sees("score of", "#contributions .xtitle")
    analyst.choose("row-class", "other")
    row = analyst.plot("contributions", "grade = other")[0]
    assert row["Prediction"]["y"] == pytest.approx(model.predict_proba(X[:1])[:, 2])


def test_users_text_shows_as_typed(analyst, saved):
    names = {"wave": "<b>x</b>", "step": "$a$", "slope": "a.b", "noise": "=1+1", "colour": "색깔"}
    levels = {
        "red": "<i>r</i>",
        "green": "100%{y}",
        "blue": "파랑 &amp;",
        "yes": "<u>y</u>",
        "no": "$n$",
    }
    table = TABLE.replace(levels).rename(columns=names | {"bought": "<s>구매"})
    analyst.prepare(saved(table.to_csv(index=False), "<em>표.csv"), "<s>구매")
    analyst.choose("train-positive", "<u>y</u>")
    analyst.train()

    def shows(selector, *texts):
        for text in texts:
            analyst.sees(text, selector)
        assert not analyst.texts(".shell :is(b, u, s, em)")

    shows("#replay", *names.values(), "<s>구매 = <u>y</u>")
    analyst.go_to("data")
    shows("#data-grid", *names.values(), "<i>r</i>", "파랑 &amp;")
    analyst.click("#column-grid .ag-cell", "색깔")
    shows("#distribution", "색깔", "<i>r</i>", "100%{y}")
    analyst.go_to("summary")
    analyst.click("#summary-options summary")
    analyst.switch("summary-by", "By term")
    shows("#importance", *names.values(), "<b>x</b> & a.b", "<s>구매 = <u>y</u>")
    analyst.go_to("features")
    analyst.choose("feature", "색깔")
    shows("#shape", "<i>r</i>", "100%{y}", "파랑 &amp;")
    dots = analyst.plot("shape", "색깔")[0]["Effect, with its 95&#37; uncertainty interval"]
    assert "색깔: 100%{y}" in analyst.hover("shape", dots["x"][1], 1)
    analyst.go_to("pairs")
    shows("#heatmap", "<b>x</b> & a.b")
    assert "<b>x</b>: " in analyst.hover("heatmap", 3, 3)
    analyst.go_to("rows")
    shows("#contributions", "<b>x</b> = ", "$a$ = ", "Probability of <s>구매 = <u>y</u>")
    shows("#rows-grid", "P(<u>y</u>)", "$n$")
    analyst.go_to("workspace")
    shows("#stored-model", "From <em>표.csv")
