"""Typed amounts, unsaved edits on the other pages, and finding a row."""

from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
import simulated
from stocked import add_run, run_here
from visitor import Visitor, components, strings

from dashboard.services.drafts import StoredDraft
from dashboard.services.scored_rows import ScoredRows
from dashboard.settings import ServerSettings
from dashboard.storage import WorkspaceError
from dashboard.ui.app import create_app
from dashboard.ui.components.editor import spans
from dashboard.ui.components.editor.tools import typed_amount
from dashboard.ui.components.typed import typed_number
from ebm_engine import ExplainableBoostingRegressor, ParameterError, train_table
from ebm_engine.editing import chosen_bins
from ebm_engine.model import SET, SHIFT, Edit, Recipe, Span

# An identifier such as K12 is also a part of others, which stand above it.
TABLE = simulated.churn_table().assign(customer=[f"K{600 - row}" for row in range(600)])
TABLE = TABLE.assign(account_id=np.arange(600, 0, -1))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    server = create_app(ServerSettings(tmp_path_factory.mktemp("site"))).server
    workspace = server.config["EBM_SITE"].common
    data = workspace.datasets.add("churn.csv", lambda path: TABLE.to_csv(path, index=False))
    model = run_here(workspace, add_run(workspace, data, interactions=[["wave", "slope"]])).model
    return Visitor(server.test_client()), workspace, {"data": data, "model": model}


@pytest.fixture
def draft(site):
    _, workspace, ids = site
    yield lambda: StoredDraft.of(workspace, ids["model"])
    StoredDraft.of(workspace, ids["model"]).undo(99)


@pytest.mark.parametrize(
    ("text", "number"),
    {"10%": 0.1, "-2,5 %": -0.025, "$1,200": 1200, "-$3": -3, "7 €": 7, "+1,000": 1000}.items(),
)
def test_numbers_are_typed_as_in_a_file(text, number):
    assert typed_number("It", text) == number


@pytest.mark.parametrize("text", ["%", "1$2", "1%0", "nan%", "$"])
def test_other_text_is_no_number(text):
    with pytest.raises(ParameterError, match="must be a number"):
        typed_number("It", text)


def test_an_amount_in_percent_moves_the_prediction_by_that_much(saved):
    X, y = simulated.regression(200)
    y = np.exp(y / 4)
    gamma = ExplainableBoostingRegressor(objective="gamma_deviance", interactions=0).fit(X, y)
    for text, ratio in {"10%": 1.1, "-25%": 0.75, "x2": 2, "0.5": np.exp(0.5)}.items():
        moved = gamma.copy().shift("wave", typed_amount(gamma._model, text))
        np.testing.assert_allclose(moved.predict(X), ratio * gamma.predict(X))
    with pytest.raises(ParameterError, match="above -100%"):
        typed_amount(gamma._model, "-100%")
    plain = ExplainableBoostingRegressor(interactions=0).fit(X, y)
    assert typed_amount(plain._model, "10%") == pytest.approx(plain.predict(X).mean() / 10)
    rates = saved(X.assign(rate=y.map("{:.2f}%".format)).to_csv(index=False))
    assert typed_amount(train_table(rates, "rate", interactions=0)._model, "10%") == 0.1


def test_a_range_needs_training_rows_and_a_picked_bin_has_them():
    X = np.repeat([1.00004, 2.00004, 2.99996], 30)[:, None]
    (feature,) = ExplainableBoostingRegressor().fit(X, X[:, 0])._model.features
    for picked in (1, 2, 3):
        span = spans.typed_span(feature, spans.as_typed(feature, [picked]))
        assert np.flatnonzero(chosen_bins(feature, span)).tolist() == [picked]
    with pytest.raises(ParameterError, match="nearest values are 2 and 3"):
        spans.typed_span(feature, {"low": "2.2", "high": "2.8", "missing": []})


def test_a_shift_by_nothing_is_not_kept(draft):
    with pytest.raises(WorkspaceError, match="change nothing"):
        draft().add(Edit(SHIFT, ("wave",), (Span(0, 1),), 0))
    assert draft().edits == ()


@pytest.mark.parametrize(
    "page",
    ["use?view=score", "use?view=export", "use?view=http", "rows?", "summary?", "workspace?"],
)
def test_a_page_that_leaves_out_unsaved_edits_links_to_them(site, draft, page):
    visitor, _, ids = site

    def warnings():
        found = components(visitor.page(f"{page}&model={ids['model']}"))
        return [one for one in found if "unsaved-edits" in one.get("className", "")]

    assert not warnings()
    draft().add(Edit(SHIFT, ("colour",), (Span(levels=("red",)),), 1))
    draft().add(Edit(SET, ("wave", "slope"), (Span(0), Span(0))))
    (warning,) = warnings()
    assert "2 unsaved edits" in warning["children"][0]
    links = [urlsplit(one["href"]) for one in components(warning["children"])]
    assert [(link.path, dict(parse_qsl(link.query))) for link in links] == [
        (name, ids | {"term": term, "mode": "edit"})
        for name, term in (("features", "colour"), ("pairs", "wave & slope"))
    ]


@pytest.mark.parametrize("style", ["heatmap", "slices"])
def test_a_pair_before_and_after_an_edit_is_on_one_scale(site, draft, style):
    visitor, _, ids = site
    draft().add(Edit(SET, ("wave", "slope"), (Span(), Span(-1.8, missing=True))))
    form = {"pair": "wave & slope", "pair-class": 0, "pair-style": style, "edit-mode": "edit"}
    charts = visitor.answer("heatmap.figure", form | {"context": ids})["response"]
    after, before = (charts[name]["figure"] for name in ("heatmap", "heatmap-before"))
    if style == "heatmap":
        largest = np.nanmax(np.abs(np.array(before["data"][0]["z"], float)))
        assert after["data"][0]["zmax"] == before["data"][0]["zmax"] == largest
    else:
        low, high = after["layout"]["yaxis"]["range"]
        assert before["layout"]["yaxis"]["range"] == [low, high]
        assert all(low < y < high for line in before["data"] for y in line["y"] if y is not None)


def found(site, text, role="all"):
    """The numbers of the rows that Find lists, the one that is explained, and the remark."""
    visitor, _, ids = site
    form = {"rows-search": text, "rows-role": role, "rows-shortcut": "all", "context": ids}
    form["rows-grid"] = {"startRow": 0, "endRow": 600}
    grid = visitor.answer("rows-grid.getRowsResponse", form)["response"]
    rows = [int(line["row"]) + 1 for line in grid["rows-grid"]["getRowsResponse"]["rowData"]]
    chosen = visitor.call("row-chosen.data", form)
    return rows, chosen and chosen["row"] + 1, grid["rows-count"]["children"]


def test_a_row_names_its_exposure_and_has_the_residual_of_performance(site):
    visitor, workspace, _ = site
    rng, years = np.random.default_rng(0), np.tile([0.25, 1, 3], 200)
    table = TABLE[["step"]].assign(years=years, claims=rng.poisson(years * (2 + (TABLE.step > 0))))
    data = workspace.datasets.add("claims.csv", lambda path: table.to_csv(path, index=False))
    recipe = Recipe("claims", "regression", ("step",), exposure="years")
    reading, settings = workspace.datasets.get(data).reading, {"objective": "poisson_deviance"}
    model = run_here(workspace, workspace.runs.add(data, reading, "claims", recipe, settings)).model

    form = {"row-chosen": {"row": 0}, "row-class": 0, "row-style": "bars", "row-count": "top"}
    drawn = visitor.answer("contributions.figure", form | {"context": {"model": model}})
    sentence = drawn["response"]["row-reasons"]["children"]
    baseline = float(sentence.split("this row's baseline of ")[1].split(". ")[0])
    assert baseline == pytest.approx(0.25 * 2.5, rel=0.1)
    assert "years" in drawn["response"]["row-about"]["children"]

    scored = ScoredRows.of(workspace, model)
    grid = scored.frame()
    np.testing.assert_allclose(grid["Residual"], table["claims"] - grid["Predicted"], atol=1e-4)
    on_performance = scored.performance().residuals()["residual"]
    np.testing.assert_allclose(grid["Residual"][grid["Set"] == "test"], on_performance, atol=1e-4)


def test_find_puts_exact_matches_first(site):
    rows, explained, _ = found(site, "k12")
    assert rows == [589, *range(472, 482)] and explained == 589
    assert found(site, "row 77")[:2] == found(site, "#77")[:2] == ([77], 77)
    assert found(site, "77")[0][:2] == [77, 524]  # the row's number, and then an account_id
    assert found(site, "row 601")[:2] == ([], None)
    remarks = [found(site, "K12", role)[2] for role in ("test", "training")]
    assert sum("hide the exact match: Row 589" in remark for remark in remarks) == 1


@pytest.mark.parametrize("page", ["rows", "features", "pairs"])
@pytest.mark.parametrize("row", ["601", "0", "first", "9" * 30])
def test_a_row_that_is_not_there_is_not_replaced_by_another(site, page, row):
    visitor, _, ids = site
    drawn = visitor.page(f"{page}?model={ids['model']}&row={row}")
    assert any("no such row" in text and "1 to 600" in text for text in strings(drawn))
    assert not any(one["data"] for one in components(drawn) if one.get("id") == "row-chosen")
