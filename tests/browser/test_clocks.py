"""Times of day and durations are shown, and typed, as such on every page."""

import numpy as np
import pandas as pd
from analyst import eventually


def test_times_and_durations_from_a_file_to_an_edit(analyst, saved, newest_model):
    rng = np.random.default_rng(0)
    start, trip = rng.integers(6 * 60, 22 * 60, 400), rng.integers(60, 300, 400)
    table = {
        "start": [f"{one // 60:02d}:{one % 60:02d}" for one in start],
        "trip": [f"{one // 60}h {one % 60}m" for one in trip],
        "cost": trip + 30 * (start > 17 * 60) + rng.normal(size=400).round(2),
    }
    analyst.prepare(saved(pd.DataFrame(table).to_csv(index=False)), "cost")
    analyst.train()
    ebm = newest_model()

    analyst.go_to("features")
    for name, tick, seconds in (("start", "12:00", 43_200), ("trip", "2h", 7200)):
        analyst.choose("feature", name)
        axis = analyst.plot("shape", name)[1]["xaxis"]
        assert axis["tickvals"][axis["ticktext"].index(tick)] == seconds
    analyst.switch("edit-mode", "Edit")
    analyst.type("#span0-low", "2h")
    analyst.type("#span0-high", "2:30:00")
    analyst.type("#edit-amount", "5")
    analyst.click(".tool-shift")
    analyst.sees("trip is 2h 1m to 2h 31m", "#edit-changes")  # the bins of those two values

    analyst.go_to("rows")
    row = int(eventually(lambda: analyst.texts("#row-title")[0]).split()[1]) - 1
    eventually(lambda: table["start"][row] in analyst.texts("#rows-grid .ag-cell"))
    box = "#what-if-values label:nth-child(1) input"
    analyst.type(box, "3:45")
    analyst.sees("trip must be a duration", "#what-if")
    analyst.type(box, "4h 50m")
    own = pd.DataFrame({"start": start[row] * 60, "trip": [trip[row] * 60, 290 * 60]})
    bars = analyst.plot("what-if", "→")[0]["Differences"]
    np.testing.assert_allclose(bars["x"][-1], np.diff(ebm.predict(own)))
