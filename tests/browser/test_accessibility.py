"""axe-core on every page, in light and dark."""

import simulated
from analyst import eventually
from axe import serious_violations
from selenium.webdriver import ActionChains, Keys
from stocked import ENDLESS, add_run

from dashboard.storage import Workspace


def test_no_page_has_a_serious_violation(analyst, saved, workspace):
    driver, found = analyst.driver, {}

    def audit(*charts):
        for chart in charts:
            analyst.plot(chart)
        analyst.settle()
        found.update(dict.fromkeys(serious_violations(driver), driver.title))

    def unfold():
        driver.execute_script("document.querySelectorAll('details').forEach((e) => e.open = true)")

    audit()
    table = simulated.churn_table(300).drop(columns="noise")
    table.loc[::7, "step"] = 999
    analyst.add(path := saved(table.to_csv(index=False)))
    analyst.sees("C-0000", "#data-grid")
    unfold()
    audit("distribution")
    analyst.go_to("train")
    analyst.choose("train-target", "bought")
    analyst.sees("held out", "#target-preview")
    analyst.train()
    unfold()
    audit("loss", "replay")
    size = "return document.querySelector('#replay .js-plotly-plot')._fullLayout._size.t"
    assert driver.execute_script(size) == analyst.plot("replay")[1]["margin"]["t"]  # title is clear
    analyst.go_to("summary")
    audit("importance")

    analyst.go_to("features")
    analyst.switch("edit-mode", "Edit")
    analyst.click(".tool-flatten")
    analyst.sees("affected", "#edit-rows")
    audit("shape")
    analyst.type("#edit-note", "A test")
    analyst.click("#edit-save")
    analyst.sees("A test", "#feature-findings")
    analyst.go_to("pairs")
    analyst.click("#pair")
    audit("heatmap")
    analyst.click(".dash-dropdown-content .dash-options-list-option")

    analyst.go_to("rows")
    analyst.sees("C-0000", "#rows-grid")
    audit("contributions")
    analyst.click("#rows-grid [row-id='1'] [col-id='c2']")
    ActionChains(driver).send_keys(Keys.TAB).perform()
    assert analyst.find("#row-toward:focus")  # the grid is no trap
    analyst.go_to("performance")
    audit("confusion", "roc")
    analyst.find(".tabs a:last-child").send_keys(Keys.ENTER)
    eventually(lambda: analyst.texts(".tabs [aria-current]:focus") == ["Fairness"])
    assert (
        eventually(lambda: analyst.find("#fair-column")).accessible_name == "Compare the groups of"
    )
    analyst.choose("fair-column", "colour")
    audit("fair-gap")
    analyst.go_to("compare")
    audit()
    analyst.click(".tabs a", "Two models")
    audit("overlay")
    analyst.go_to("use")
    analyst.drop(path)
    analyst.sees("scored", "#score-result", 120)
    unfold()
    audit("shift")
    for tab, words in (("Hand over", "ONNX"), ("Score over HTTP", "curl")):
        analyst.click(".tabs a", tab)
        analyst.sees(words)
        audit()
    analyst.go_to("workspace")
    audit()
    stored = Workspace(workspace)
    analyst.launch(add_run(stored, stored.datasets.items()[0].id, **ENDLESS))
    analyst.go_to("jobs")
    analyst.sees("Running", "#jobs")
    audit()
    analyst.click("#jobs button", "Cancel")
    analyst.sees("Nothing is running", "#jobs")
    analyst.find("#skip").send_keys(Keys.ENTER)
    assert analyst.texts("#page:focus")
    assert not found, "\n".join(f"{where}: {violation}" for violation, where in found.items())
