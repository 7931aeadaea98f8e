"""Formulas on the Train and Rows pages, and in the remedies for findings."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from plotly.io.json import to_json_plotly
from stocked import run_here
from visitor import strings

from dashboard.charts.main_points import main_points
from dashboard.charts.shape_words import about_contrasts, shape_sentence
from dashboard.services.remedies import apply_remedy
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.pages.rows.formulas import changeable_features
from dashboard.ui.pages.train import terms
from dashboard.ui.pages.train.formula_preview import preview
from ebm_engine import ExplainableBoostingRegressor, Finding, ParameterError
from ebm_engine.explain import default_reference
from ebm_engine.model import Recipe

FORMULAS = {"use": "if(age < 25, -999, owed / limit)", "twice": "2 * age"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    rng = np.random.default_rng(0)
    limit = rng.integers(0, 40, 600) * 100
    owed, age = (limit * rng.random(600)).round(), rng.integers(20, 70, 600)
    loss = 10 * owed / np.maximum(limit, 1) + rng.normal(0, 0.3, 600)
    frame = pd.DataFrame({"owed": owed, "limit": limit, "age": age, "loss": loss})
    workspace = Workspace(tmp_path_factory.mktemp("formulas"))
    data = workspace.datasets.add("a.csv", lambda path: frame.to_csv(path, index=False))
    table = workspace.datasets.table(data)

    def finished(run):
        return workspace.models.get(run_here(workspace, run).model)

    recipe = Recipe("loss", "regression", ("age",), formulas=FORMULAS)
    parameters = {"interactions": 0, "outer_bags": 2, "formulas": FORMULAS}
    parameters["monotone_constraints"] = {"twice": 1}
    model = finished(workspace.runs.add(data, table.folder.name, "loss", recipe, parameters))
    return SimpleNamespace(**locals())


def shown(parts):
    return list(strings(json.loads(to_json_plotly(parts))))


def test_the_preview_gives_the_range_the_gaps_and_the_place_of_a_mistake(site):
    use = site.frame["owed"] / site.frame["limit"]
    said = " ".join(shown(preview(site.table, "f", "owed / limit", "loss")))
    assert f"to {use.max():.4g}, with a median of {use.median():.4g}" in said
    assert f"missing in {use.isna().sum()} rows" in said
    said = shown(preview(site.table, "f", "owed / limt + 1", "loss"))
    assert {"limt", "At character 8: There is no such column (nearest: 'limit')."} <= set(said)


def test_what_if_changes_columns_and_the_formula_follows(site):
    scored = ScoredRows.of(site.workspace, site.model.id)
    assert {one.name for one in changeable_features(scored).values()} == {"age", "owed", "limit"}
    for limit in (1000, 4000):
        outputs = scored.outputs(0, {"owed": 800, "limit": limit, "age": 40})
        assert outputs.frame["use"].item() == 800 / limit
        assert outputs.values.item() == pytest.approx(8000 / limit, abs=1)


def test_remedies_rewrite_or_drop_a_formula(site):
    def remedied(finding):
        record = site.finished(apply_remedy(site.workspace, site.model, finding))
        return ScoredRows.of(site.workspace, record.id)

    findings = site.workspace.models.model(site.model.id).findings
    (code,) = (one for one in findings if one.kind == "suspicious_value")
    is_gap = (site.age < 25) | (site.limit == 0)
    np.testing.assert_array_equal(remedied(code).data["use"].isna(), is_gap)
    assert remedied(Finding("redundant", "age", None, "", ("twice",))).model.term_names == (
        "age",
        "use",
    )
    assert remedied(Finding("leak", "owed", None, "")).model.term_names == ("age", "twice")


def test_the_form_keeps_amounts_and_the_bands_that_still_apply(site):
    given = {
        "formulas": FORMULAS,
        "smoothness": {"age": 0.4, "owed": 0.4},
        "bands": {"age": [30], "limit": [500], "use": [0.5], "twice": [90]},
        "special": {"limit": [0]},
    }
    form = {name: [] for name in terms.CHOICES} | {"carried": json.dumps(given)}
    form |= {"smooth-medium": ["age", "use"], "smooth-straight": ["owed"], "keep-bands": ["keep"]}
    recipe = Recipe("loss", "regression", ("age", "owed"), formulas=FORMULAS | {"twice": "age"})
    assert terms.parameters(form, recipe) == {
        "smoothness": {"age": 0.4, "use": 0.5, "owed": 1},
        "bands": {"age": [30], "use": [0.5]},
    }
    assert "bands" not in terms.parameters(form | {"keep-bands": []}, recipe)
    with pytest.raises(ParameterError, match="'age' has two amounts"):
        terms.parameters(form | {"smooth-light": ["age"]}, recipe)


def test_a_combination_is_previewed_by_its_levels_and_is_not_offered_a_direction(site):
    frame = pd.DataFrame({"team": [*"aabb"] * 5 + ["<b>c"], "role": [*"xyxy"] * 5 + ["x"]})
    data = site.workspace.datasets.add("b.csv", lambda path: frame.to_csv(path, index=False))
    table, text = site.workspace.datasets.table(data), "combine(team, role)"
    said = shown(preview(table, "f", text, None))
    assert "a × y" in said
    assert "It has 5 combinations, with 1 in only one row. It is never missing." in said
    chosen = {name: [] for name in terms.MENUS} | dict.fromkeys(terms._SIDES)
    menus = terms.following(
        table, {"f": text, "g": "team = 'a'"}, {}, chosen | {"train-rising": [*"fg"]}
    )
    assert menus["train-rising"][1] == ["g"]


def test_a_combination_and_its_columns_point_to_each_other():
    X = pd.DataFrame({"team": [*"aabb"] * 20, "role": [*"xyxy"] * 20, "age": range(80)})
    ebm = ExplainableBoostingRegressor(formulas={"f": "combine(team, role)"}, exclude=["role"])
    model = ebm.set_params(interactions=0).fit(X, [1, 0, 0, 1] * 20)._model
    team, age, both = (
        shape_sentence(model, term, 0, default_reference(model, term)) for term in model.terms
    )
    assert "also changes the formula f" in team and "formula" not in age
    assert both.endswith(
        "the effect of team. A combination that training did not see adds nothing."
    )


def test_a_shape_names_the_features_that_a_formula_ties_to_it():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(1, 3, (600, 4)), columns=["owed", "limit", "age", "hidden"])
    y = X["owed"] / X["limit"] + X.sum(axis=1)

    def said(formulas):
        settings = {"interactions": 0, "feature_types": {"hidden": "ignore"}}
        model = ExplainableBoostingRegressor(formulas=formulas, **settings).fit(X, y)._model
        for point in main_points(model):
            is_free = "use" not in formulas or point.feature == "age"
            assert ("Other things equal" in point.sentence) == is_free
        return about_contrasts(model), {
            name: shape_sentence(model, term, 0, default_reference(model, term))
            for name, term in zip(model.term_names, model.terms, strict=True)
        }

    about, shapes = said({"use": "owed / limit"})
    assert "alone" not in about and "A formula changes together with its columns" in about
    assert shapes["use"].endswith(
        "This formula cannot change alone, as it is worked out from owed and limit. Its shape "
        "leaves out the effects of owed and limit."
    )
    assert "A change in owed also changes the formula use, whose effect" in shapes["owed"]
    assert [name for name in shapes if "other things equal" in shapes[name]] == ["age"]
    about, shapes = said({"twice": "2 * hidden"})  # its column is no feature, so it is free
    assert "this feature alone changes" in about and "other things equal" in shapes["twice"]
