"""The HTML report, opened from a file."""

import base64
import gzip
import re

import numpy as np
import simulated
from analyst import eventually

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
    packed = gzip.decompress(base64.b64decode(re.search(r'atob\("([^"]{999,})"', page)[1]))
    assert "person-1" not in page + packed.decode()
