"""The link and the formulas that training finds, on Summary."""

import numpy as np
import pandas as pd
from analyst import eventually
from axe import serious_violations


def test_summary_names_the_link_and_one_click_adds_a_formula(analyst, newest_model, tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        rng.uniform(1, 3, (2000, 4)).round(3), columns=["owed", "<b>limit", "c", "d"]
    )
    ratio = table["owed"] / table["<b>limit"]
    mean = np.exp(table["c"] + table["d"] + ratio / 2 + np.sin(8 * ratio) / 2)
    table.assign(cost=mean * rng.gamma(100, 0.01, len(table))).to_csv(
        tmp_path / "t.csv", index=False
    )
    analyst.prepare(tmp_path / "t.csv", "cost")
    analyst.train()
    analyst.go_to("summary")
    analyst.sees("effects multiply", "#link-choice")
    analyst.sees("owed per <b>limit")
    assert not serious_violations(analyst.driver)

    analyst.click(".add-formula")
    analyst.sees("Added owed per <b>limit")
    eventually(lambda: newest_model().formulas, 60)
    ebm = newest_model()
    assert ebm._model.trials.link
    assert (ebm.link_, ebm.formulas) == ("log", {"owed per <b>limit": "owed / [<b>limit]"})
