"""The HTML report, opened from a file."""

import base64
import gzip
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
import simulated
from analyst import Analyst, eventually

from dashboard.charts.defaults import reader_figure
from dashboard.charts.pairs import heatmap_figure
from ebm_engine import ExplainableBoostingClassifier as Classifier
from ebm_engine import ExplainableBoostingRegressor as Regressor

NAMES = {"wave": "<b>x</b>", "slope": "</script>{{ 7 * 7 }}", "colour": "색깔", "grade": "<s>등급"}
LEVELS = {"red": "<i>r</i>", "green": "100%{y}", "low": "<u>low</u>"}
NOTE, PURPOSE = "<img src=x> as agreed", "<em>Screening</em> & nothing else"


def test_the_report_of_a_refit_holds_every_chart_and_no_rows(analyst, saved, newest_model):
    X, y = simulated.multiclass(600, pair=1)
    table = X.drop(columns="noise").assign(grade=y, person=[f"person-{row}" for row in X.index])
    table = table.replace(LEVELS).rename(columns=NAMES)
    analyst.prepare(saved(table.to_csv(index=False)), "<s>등급")
    analyst.click("#advanced summary")
    analyst.type("#train-interactions", "1")
    analyst.train()
    analyst.go_to("features")
    analyst.choose("feature", "색깔")
    analyst.choose("feature-class", "other")
    analyst.switch("edit-mode", "Edit")
    analyst.choose("span0-levels", "<i>r</i>")
    analyst.type("#edit-amount", "2")
    analyst.click(".tool-shift")
    analyst.sees("Raised the effect for <s>등급 = other by 2", "#edit-changes")
    analyst.type("#edit-note", NOTE)
    analyst.click("#edit-save")
    analyst.sees(NOTE, "#feature-findings")
    analyst.sees("<s>등급 = other", "#shape")
    analyst.open_tab("use", "Hand over")
    analyst.type("#purpose", PURPOSE)
    analyst.click("#refit")
    analyst.sees("refitted", "#refitted", 120)
    path, model, driver = analyst.download(".export-html"), newest_model(), analyst.driver
    assert model.explain_global().to_frame("step", class_label="other")["rows"].sum() == 600
    assert model.edit_history_["note"].tolist() == [NOTE]
    for page in ("performance", "compare"):
        analyst.go_to(page)
        analyst.sees("none is left to test it on")
    analyst.click(".empty a", "See the model that it came from")
    analyst.sees("without its edits")

    driver.get(path.as_uri())
    titles = "section[id^=term] .gtitle"
    eventually(lambda: set(analyst.texts(titles)) == set(model.term_names_), 60)
    assert driver.execute_script("return performance.getEntriesByType('resource')") == []
    for words in (NOTE, PURPOSE, "색깔 is <i>r</i>", "trained without the test rows", "600 rows"):
        analyst.sees(words, "body > :is(p, table)")
    analyst.sees("Model <s>등급 v2, all rows, version 2, refitted on all rows", "#identity")
    assert "480" not in analyst.texts("#metrics ~ p.muted")[0]
    analyst.sees("100%{y}", "figure[aria-label=색깔]")
    assert not analyst.texts("body :is(b, i, u, s, em, img)")

    analyst.click("#class option", "other")
    analyst.sees("<s>등급 = other", "figure[aria-label=step]", 60)
    traces = driver.execute_script("return arguments[0].data", analyst.find("[aria-label=step]"))
    curve = next(trace for trace in traces if trace["name"] == "Effect")
    shape = model.explain_global().visualize("step", class_label="other", reference="auto")
    assert len(set(curve["y"])) > 3
    np.testing.assert_allclose(curve["y"], next(shape.select_traces({"name": "Effect"})).y)

    page = path.read_text("utf-8")
    packed = gzip.decompress(base64.b64decode(re.search(r'bytesOf\("([^"]{999,})"', page)[1]))
    assert "person-1" not in page + packed.decode()


def opened(browser, ebm, path):
    ebm.export("html", path)
    browser.driver.get(path.as_uri())
    return Analyst(browser, "")


def plotted(reader, name):
    """The traces of each of a term's charts."""
    script = """return [...document.querySelectorAll("figure")]
        .filter((one) => one.ariaLabel === arguments[0]).map((one) => one.data)"""
    return eventually(
        lambda: all(found := reader.driver.execute_script(script, name)) and found, 60
    )


def numbers(values):
    return np.array(values, float)


def test_the_class_chooser_plots_each_class_of_every_term(browser, tmp_path):
    X, y = simulated.multiclass(600, pair=1)
    X, y = X[["wave", "slope", "colour"]], np.char.add("</script>", np.asarray(y, str))
    ebm = Classifier(interactions=[("wave", "slope")], outer_bags=2).fit(X, y)
    reader, model = opened(browser, ebm, tmp_path / "report.html"), ebm._model
    assert reader.texts("#class option") == ebm.classes_.tolist()
    pair = model.terms[3]
    for klass in (2, 1, 0):
        reader.click("#class option", ebm.classes_[klass])
        reader.driver.execute_script("dispatchEvent(new Event('beforeprint'))")  # draws them all
        for position, name in enumerate(ebm.term_names_):
            figures = [reader_figure(model, position, klass)]
            if position == 3:
                figures.append(heatmap_figure(model, pair, klass, for_reading=True))
            for traces, figure in zip(plotted(reader, name), figures, strict=True):
                for trace, expected in zip(traces, figure["data"], strict=True):
                    assert trace.get("hovertext") == expected.get("hovertext")
                    for part in expected.keys() & set("xyz"):
                        np.testing.assert_allclose(
                            numbers(trace[part]), numbers(expected[part]), rtol=1e-6
                        )
        cells, empty = plotted(reader, "wave & slope")[1]
        scores, rows = numbers(cells["z"]), pair.counts
        assert np.sort(scores[~np.isnan(scores)]) == pytest.approx(
            np.sort(pair.scores[rows > 0, klass])
        )
        np.testing.assert_allclose(numbers(cells["text"]), np.exp(scores), rtol=1e-6)
        is_empty = np.outer(rows.any(axis=1), rows.any(axis=0)) & (rows == 0)
        assert sorted(empty["customdata"]) == pytest.approx(sorted(pair.scores[is_empty, klass]))
        reader.sees(f"{ebm.classes_[klass]} is", "section .chart p")


def test_a_cell_says_its_ratio_and_an_empty_one_its_effect(browser, tmp_path):
    X = pd.DataFrame({"a": list("ppq") * 200, "b": list("uvu") * 200})
    y = np.random.default_rng(0).random(600) < np.tile([0.2, 0.8, 0.5], 200)
    ebm = Classifier(interactions=[("a", "b")], outer_bags=2).fit(X, y)
    reader = opened(browser, ebm, tmp_path / "report.html")
    plotted(reader, "a & b")
    reader.driver.execute_script("[...document.querySelectorAll('.chart')].at(-1).id = 'own'")
    scores = ebm._model.terms[2].scores[1:, 1:, 0]
    for place, name, rows in ((0, "a: pb: u", 200), (1, "a: qb: v", 0)):
        reader.hover("own", place, place)
        reader.sees(name, "#own .hovertext")
        said = reader.texts("#own .hovertext")[0].replace("\u2212", "-")
        effect = float(re.search(rf"Effect (\S+){rows} training rows", said)[1])
        assert effect == pytest.approx(scores[place, place], rel=1e-4)
        assert (f"×{np.exp(scores[place, place]):.3g}Effect" in said) == bool(rows)


@pytest.mark.parametrize("size", [1e-60, 1e60])
def test_cells_of_any_size_keep_their_values(browser, tmp_path, size):
    X = pd.DataFrame(list(product("pq", "uv")) * 50, columns=["a", "b"])
    y = size * ((X["a"] == "p") == (X["b"] == "u"))
    ebm = Regressor(interactions=[("a", "b")], outer_bags=2).fit(X, y)
    cells = plotted(opened(browser, ebm, tmp_path / "report.html"), "a & b")[1][0]["z"]
    np.testing.assert_allclose(np.abs(cells), size / 2, rtol=0.1)
