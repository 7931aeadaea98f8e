"""A remedy makes its finding go away, however the file wrote the value."""

import numpy as np
import pytest
import simulated
from stocked import run_here

from dashboard.services.remedies import shared_codes, treat_as_missing
from dashboard.storage import Workspace
from ebm_engine.model import Recipe

FORMS = {
    "plain": "{:.1f}".format,
    "decimal commas": lambda value: f"{value:.2f}".replace(".", ","),
    "currency": "${:,.2f}".format,
    "percent": "{:.1f}%".format,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("code", [9999, -99.9])
def test_a_code_in_several_columns_becomes_missing_in_all(tmp_path, form, code):
    X, y = simulated.regression(500)
    table, columns = X.assign(amount=y), ["amount", "slope", "wave"]
    for start, name in enumerate(columns):
        table[name] = (table[name] + 9).mask(table.index % 10 == start, code).map(FORMS[form])
    workspace = Workspace(tmp_path)
    data = workspace.datasets.add("a.csv", lambda path: table.to_csv(path, sep=";", index=False))

    def finished(run_id):
        run_here(workspace, run_id)
        item = workspace.models.get(workspace.runs.status(run_id).model)
        return item, shared_codes(workspace.models.model(item.id).findings)

    reading, recipe = (
        workspace.datasets.get(data).reading,
        Recipe("amount", "regression", tuple(X)),
    )
    first, codes = finished(
        workspace.runs.add(data, reading, "amount", recipe, {"interactions": 0})
    )
    ((value, found),) = codes.items()
    assert sorted(found) == columns
    second, codes = finished(treat_as_missing(workspace, first, value, found))
    assert codes == {}
    frame = workspace.datasets.table(data, second.reading).frame
    np.testing.assert_array_equal(frame[columns].isna().sum(), 50)
