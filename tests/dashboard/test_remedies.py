"""A remedy makes its finding go away, however the file wrote the values."""

import numpy as np
import pytest
import simulated
from stocked import run_here

from dashboard.services.remedies import apply_remedy, remedy_name, shared_codes, treat_as_missing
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


@pytest.mark.parametrize("form", FORMS)
def test_outliers_are_left_out_and_no_other_row(tmp_path, form):
    X, y = simulated.regression(500)
    amount = (y + 9).mask(y.index.isin([7, 300]), 9e4 + y).map(FORMS[form])
    workspace, table = Workspace(tmp_path), X.assign(amount=amount)
    data = workspace.datasets.add("a.csv", lambda path: table.to_csv(path, sep=";", index=False))

    def finished(run_id):
        run_here(workspace, run_id)
        item = workspace.models.get(workspace.runs.status(run_id).model)
        return item, workspace.models.model(item.id).findings

    reading, recipe = workspace.datasets.get(data).reading, Recipe("amount", "regression", tuple(X))
    first, [found] = finished(workspace.runs.add(data, reading, "amount", recipe, {}))
    assert (found.rows, remedy_name(first, found)) == ((7, 300), "Leave them out")
    second, findings = finished(apply_remedy(workspace, first, found))
    assert findings == ()
    kept = workspace.datasets.table(data, second.reading).frame
    np.testing.assert_allclose(kept["wave"], X["wave"].drop([7, 300]))
