"""The Train form, the Compare page and the report, driven without a browser."""

import re

import numpy as np
import pandas as pd
import pytest
import simulated
from stocked import run_here
from visitor import Visitor, components, strings

from dashboard.charts.overlay import overlay_figure
from dashboard.cli import main
from dashboard.services.place import url
from dashboard.services.remedies import refit, retrain_with
from dashboard.services.scored_rows import ScoredRows
from dashboard.services.studies import check_study
from dashboard.settings import ServerSettings
from dashboard.storage.records import RunKind
from dashboard.ui.app import create_app
from dashboard.wording import difference_text, metric_text
from ebm_engine import DataError, train_table
from ebm_engine.model import Recipe

FEATURES = ("wave", "step", "slope", "colour")


@pytest.fixture(scope="module")
def table():
    X, amount = simulated.regression(400, pair=1)
    return X.assign(
        amount=amount,
        size=np.exp(amount / 3),
        grade=pd.cut(amount, 3, labels=list("abc")).astype(str),
        bought=np.where(amount > 0, "yes", "no"),
        era=np.where(X.index < 390, np.where(X.index % 2, "old", "older"), "new"),
        none=0.0,
        week=X.index // 10,
        shop=X.index % 3,
    )


@pytest.fixture(scope="module")
def site(table, tmp_path_factory):
    server = create_app(ServerSettings(tmp_path_factory.mktemp("site"))).server
    workspace = server.config["EBM_SITE"].common
    data = workspace.datasets.add("a.csv", lambda path: table.to_csv(path, index=False))
    return workspace, data, Visitor(server.test_client())


def trained(site, parameters=(), target="amount", **roles):
    workspace, data, _ = site
    recipe, reading = (
        Recipe(target, "classification" if target == "bought" else "regression", FEATURES, **roles),
        workspace.datasets.get(data).reading,
    )
    run = workspace.runs.add(data, reading, target, recipe, {"interactions": 0, **dict(parameters)})
    return workspace.models.get(run_here(workspace, run).model)


def studied(site, model, kind, **options):
    """The run's status, and the text of its page."""
    workspace, _, visitor = site
    status = run_here(workspace, workspace.runs.add_study(model, kind, **options))
    return status, " ".join(strings(visitor.page(url("compare", model=model.id, view=kind))))


CLASSES = {"task": "classification", "classes": "each", "positive": None}


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"target": "grade", **CLASSES, "rising": ["wave"]}, "only lower” need .* has 3 classes"),
        ({"objective": "gamma_deviance"}, "needs a target that is above 0"),
        ({"target": "none", "objective": "poisson_deviance"}, "not 0 in every row"),
        (
            {"objective": "tweedie_deviance", "variance_power": "2.5"},
            r"^The variance power must be from 1 to 2, not 2\.5\.",
        ),
        ({"weight": "slope"}, "'slope' is negative"),
        ({"validation_size": "5000"}, "Validation share leaves none of the 320 rows"),
        ({"falling": ["noise"]}, "'noise', which is not a ticked feature"),
        ({"rising": ["colour"]}, "levels have no order"),
        ({"split": "group", "group": "bought"}, "only two groups"),
        ({"split": "time", "time": "none"}, "fewer than two different values"),
        ({"target": "era", **CLASSES, "split": "time", "time": "week"}, "No training row has era"),
        ({"exclude": ['["noise"]']}, None),
    ],
)
def test_the_form_refuses_what_cannot_be_trained_before_any_run(site, choices, words):
    workspace, data, visitor = site
    page = components(visitor.page(url("train", data=data)))
    form = {one["id"]: one.get("value") for one in page if isinstance(one.get("id"), str)}
    usual = {"target": "amount", "task": "regression", "features": FEATURES}
    form |= {f"train-{name}": value for name, value in (usual | choices).items()}
    runs = len(workspace.runs.items())
    fault = visitor.call("train-fault.children", form | {"train": 1, "context": {"data": data}})
    assert re.search(words, " ".join(strings(fault))) if words else fault is None
    assert len(workspace.runs.items()) == runs + (words is None)


def test_a_study_is_shown_among_runs_that_are_about_no_model(site):
    workspace, model = site[0], trained(site)
    other = workspace.runs.add_import("model.json", lambda path: path.write_text("{}"))
    page = studied(site, model, RunKind.COMPARE, folds=0)[1]
    workspace.runs.delete(other)
    assert "80 test rows" in page


def test_the_studies_of_a_model_split_by_time_move_forward_and_say_so(site):
    model = trained(site, time="week")
    for kind, options, scope in (
        (RunKind.COMPARE, {"folds": 5}, "340 rows, in 5 folds"),
        (RunKind.TUNE, {"seconds": 1e-9}, "240 rows, in 3 folds"),
        (RunKind.SIMPLIFY, {}, "240 rows, in 3 folds"),
    ):
        page = studied(site, model, kind, **options)[1]
        assert f"{scope}. Each is predicted from the rows before it by week." in page


def test_a_studys_controls_show_the_choices_of_its_run(site):
    model = trained(site)
    for kind, control, options, value in (
        (RunKind.COMPARE, "compare-folds", {"folds": 5}, 5),
        (RunKind.TUNE, "tune-seconds", {"seconds": 45}, "45"),
    ):
        site[0].runs.add_study(model, kind, **options)
        page = components(site[2].page(url("compare", model=model.id, view=kind)))
        assert [one["value"] for one in page if one.get("id") == control] == [value]


def page_text(site, page, **ids):
    return " ".join(strings(site[2].page(url(page, **ids))))


def test_pages_name_the_objective_and_speak_of_a_cut_only_for_two_classes(site):
    counts, classes = trained(site, {"objective": "poisson"}, "size"), trained(site, (), "bought")
    assert "to reduce the Poisson deviance." in page_text(site, "summary", model=counts.id)
    assert "to reduce the log loss." in page_text(site, "summary", model=classes.id)
    assert "cut at 0.5" not in page_text(site, "compare", model=counts.id, view=RunKind.COMPARE)
    assert "cut at 0.5" in page_text(site, "compare", model=classes.id, view=RunKind.COMPARE)


def text_of(part):
    if isinstance(part, dict):
        return text_of(part["props"]["children"])
    return part if isinstance(part, str) else " ".join(map(text_of, part))


def two_models(site, old, new):
    """The text of the cells of each line of metrics, by its label, and the text of the page."""
    page = site[2].page(url("compare", model=new.id, view="models", other=old.id))
    (metrics,) = (one for one in components(page) if one.get("id") == "two-metrics")
    body = metrics["children"][1]["props"]["children"]
    lines = [list(map(text_of, line["props"]["children"])) for line in body]
    return {label: cells for label, *cells in lines}, " ".join(strings(page))


@pytest.mark.parametrize(
    ("objective", "own_line"),
    [
        ("rmse", "Out-of-bag RMSE"),
        ("poisson", "Test Poisson deviance"),
        ("tweedie:variance_power=1.2", "Test Tweedie deviance (variance power 1.2)"),
    ],
)
def test_two_objectives_share_the_test_rows_but_no_loss(site, objective, own_line):
    old, new = (trained(site, {"objective": one}, "size") for one in (objective, "tweedie"))
    lines, page = two_models(site, old, new)
    assert "not tested on the same rows" not in page
    assert "The objectives differ" in page
    assert lines[own_line][1:] == ["none", ""]
    assert lines["Test Tweedie deviance (variance power 1.5)"][::2] == ["none", ""]
    before, after = (site[0].models.model(one.id).test_metrics.model["mae"] for one in (old, new))
    assert lines["Test MAE"][2].startswith(difference_text("mae", after - before))


def test_the_verdict_names_the_loss_that_it_judges_by(site):
    blind = {"max_rounds": 0}
    poor, adding, median = (
        trained(site, {"objective": one} | blind, "size") for one in ("poisson", "rmse", "quantile")
    )
    good = trained(site, {"objective": "poisson"}, "size")
    better = f"on the test rows, “{good.name}” is measurably more accurate."
    assert f"Judged by Poisson deviance {better}" in two_models(site, poor, good)[1]
    assert f"Judged by RMSE {better}" in two_models(site, adding, good)[1]
    assert "measurably" not in two_models(site, median, good)[1]
    old, new = (site[0].models.model(one.id).test_metrics for one in (poor, good))
    fall = 1 - new.validation_loss / old.validation_loss
    assert f"It is {fall:.1%} lower for “{good.name}”" in two_models(site, poor, good)[1]


def test_two_models_get_differences_only_on_the_same_rows_and_target(site):
    old, new = (trained(site, {"objective": "gamma", "max_bins": n}, "size") for n in (8, 64))
    assert " to " in two_models(site, old, new)[0]["Test gamma deviance"][2]
    for other in (trained(site), trained(site, {"objective": "gamma"}, "size", time="week")):
        lines, page = two_models(site, other, new)
        assert "not tested on the same rows and target" in page
        assert len(lines["Test MAE"]) == 2


def test_too_few_groups_give_fewer_folds_or_a_refusal_before_the_run(site):
    model = trained(site, group="shop")
    assert "400 rows, in 3 folds" in studied(site, model, RunKind.COMPARE, folds=5)[1]
    with pytest.raises(DataError, match="too few groups"):
        check_study(ScoredRows.of(site[0], model.id), RunKind.TUNE, 0)


def test_a_simplified_model_keeps_its_terms_in_tuning_and_in_a_refit(site):
    workspace, whole = site[0], trained(site)
    step = studied(site, whole, RunKind.SIMPLIFY)[0].study_lines[2]
    small = workspace.models.get(
        run_here(workspace, retrain_with(workspace, whole, "Small", step["params"])).model
    )
    assert "The terms stay as they are" in studied(site, small, RunKind.TUNE, seconds=1e-9)[1]
    refitted = run_here(workspace, refit(workspace, small)).model
    assert list(workspace.models.model(refitted).term_names) == step["term_names"]


def test_the_report_of_a_refit_has_a_name_a_version_and_one_count_of_rows(site, tmp_path):
    workspace = site[0]
    refitted = run_here(workspace, refit(workspace, trained(site))).model
    (path := tmp_path / "R&D prices.json").write_bytes(workspace.models.file(refitted).read_bytes())
    main(["export", str(path), "--format", "html", "--out", str(tmp_path / "report.html")])
    text = (tmp_path / "report.html").read_text("utf-8").partition("<script")[0]
    assert "Model <strong>R&amp;D prices</strong>, version 1, refitted on all rows" in text
    assert re.findall(r"(?:learned from|Trained on)\D*(\d+) rows", text) == ["400", "400"]


def overlaid(table, old, new, klass=0):
    models = {
        label: train_table(table[["slope", target]], target, interactions=0, **more)._fitted
        for label, (target, more) in (("Old", old), ("New", new))
    }
    return overlay_figure(models, "slope", klass)


@pytest.mark.filterwarnings("ignore::ebm_engine.DataWarning")
@pytest.mark.parametrize(
    ("target", "old", "new", "is_flipped"),
    [
        ("bought", {"positive": "no"}, {"positive": "yes"}, True),
        ("bought", {}, {"positive": "yes"}, False),
        ("amount", {"threshold": "<0"}, {"threshold": ">=0"}, True),
        ("quartile", {"positive": ["0", "1"]}, {"positive": ["2", "3"]}, True),
    ],
)
def test_a_model_of_the_opposite_class_is_flipped(table, target, old, new, is_flipped):
    table = table.assign(quartile=pd.qcut(table["amount"], 4, labels=False))
    figure = overlaid(table, (target, old), (target, new))
    for curve in figure["data"]:  # the amount falls as slope grows
        assert np.corrcoef(curve["x"], curve["y"])[0, 1] < -0.7
    assert len(figure["data"]) == 2
    assert ("flipped" in figure["layout"]["title"]["subtitle"]["text"]) == is_flipped


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (("amount", {}), ("size", {})),
        (("size", {}), ("size", {"objective": "gamma"})),
        (("amount", {"threshold": ">=0"}), ("amount", {"threshold": ">=1"})),
        (("grade", {"positive": "c"}), ("grade", {"positive": ["b", "c"]})),
        (("grade", {"positive": "c"}), ("grade", {})),
    ],
)
def test_shapes_that_measure_different_things_are_not_overlaid(table, old, new):
    figure = overlaid(table, old, new)
    assert figure["data"] == []
    assert "do not overlay" in figure["layout"]["title"]["text"]


def test_metrics_of_any_size_stay_short_and_never_round_to_zero():
    assert metric_text("rmse", 1_414_990_627_374) == "1.41T"
    assert metric_text("r2", -3.2e12) == "-3.2T"
    assert metric_text("log_loss", 2.5e-6) == "2.5e-06"
    assert difference_text("r2", 3.2e12) == "+3.2T"


def test_summary_warns_of_a_random_split_of_dated_rows(site, table):
    workspace, _, visitor = site
    dated = table.assign(sold=pd.date_range("2020-01-01", periods=len(table)))
    data = workspace.datasets.add("dated.csv", lambda path: dated.to_csv(path, index=False))

    def warns(item):
        return "The rows are dated by sold" in " ".join(
            strings(visitor.page(url("summary", model=item.id)))
        )

    at_random, by_time = (trained((workspace, data, visitor), time=one) for one in (None, "sold"))
    assert [warns(one) for one in (at_random, by_time, trained(site))] == [True, False, False]
