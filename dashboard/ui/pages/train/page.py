"""The Train page is put together here from its parts."""

from contextlib import suppress
from dataclasses import asdict
from typing import Any

from dash import Dash, Input, Output, State, html, no_update
from dash.exceptions import PreventUpdate

from dashboard.services.place import Place, url
from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.storage.records import DatasetRecord, ModelRecord, TrainRun
from dashboard.storage.status import Status
from dashboard.ui.components.jobs import launch
from dashboard.ui.components.keeping import kept, scope
from dashboard.ui.components.messages import empty_state, notice
from dashboard.ui.components.watcher import training_watcher
from dashboard.ui.pages.train import columns, formulas, progress, settings, suggested, target
from ebm_engine import EBMError, ParameterError
from ebm_engine.data import make_target
from ebm_engine.model import (
    AUTOMATIC,
    OBJECTIVE_WITH_EXPOSURE,
    REGRESSION,
    Recipe,
    outcome_words,
)
from ebm_engine.studies import check_experiment
from ebm_engine.training import TrainingSettings, loss_for


def _run_to_show(workspace: Workspace, place: Place) -> TrainRun | None:
    """Choose the run in the URL, or else this data set's newest, if it is newer than the model."""
    if "run" in place.query:
        return workspace.runs.get_as(place.query["run"], TrainRun)
    runs = [run for run in workspace.runs.of_kind(TrainRun) if run.data == place.ids["data"]]
    unfinished = runs and workspace.runs.status(runs[0].id).model is None
    newest_model = next(
        (item for item in workspace.models.items() if item.data == place.ids["data"]),
        None,
    )
    return (
        runs[0]
        if unfinished
        and (place.model == newest_model or workspace.runs.status(runs[0].id).is_active)
        else None
    )


def layout(workspace: Workspace, place: Place) -> list[Any]:
    if place.data is None:
        words = "No data yet", "Add a file or open a sample first."
        if place.model:
            words = "This model came without data", "Choose a data set above, or add one."
        return [empty_state(*words, ("Add data", url("data")))]
    if place.data.reading is None:
        advice = "It has no rows to train on yet. The Data page says why, and what to do."
        step = "Go to Data", place.link("data")
        return [empty_state(f"{place.data.name} has not been read", advice, step)]
    run = _run_to_show(workspace, place)
    form = _form(workspace, place.data, run or place.model)
    cards = [
        html.Section(form, id="train-form", className="card form"),
        progress.panel(workspace, place, run),
    ]
    return [html.Div(cards, className="train-page")]


def _form(workspace: Workspace, data: DatasetRecord, last: TrainRun | ModelRecord | None) -> Any:
    """Start from the `last` request. What is typed over it is kept until the next run starts."""
    table = workspace.datasets.table(data.id)
    newest = next((run.id for run in workspace.runs.of_kind(TrainRun) if run.data == data.id), None)
    origin = last and ((isinstance(last, ModelRecord) and last.run) or last.id)
    recipe = asdict(last.recipe) if last and last.recipe else data.suggested
    if recipe.get("target") not in [column.name for column in table.columns]:
        recipe, last = {}, None
    parameters = {
        "formulas": dict(recipe.get("formulas", ())),
        **({"objective": OBJECTIVE_WITH_EXPOSURE} if recipe.get("exposure") else {}),
        **({"horizon": recipe["horizon"]} if "horizon" in recipe else {}),
        **((last and last.parameters) or {}),
    }
    if isinstance(last, ModelRecord) and _chose_its_link(workspace, last):
        parameters["objective"] = AUTOMATIC
    earlier = workspace.datasets.table(data.id, last.reading) if last else table
    names = scope(data.id, origin, newest)
    parts = [
        *target.fields(table, recipe, parameters, names),
        *suggested.notices(),
        html.Button("Train", id="train", className="primary large"),
        html.Div(id="train-fault"),
        *columns.feature_fields(table, recipe, earlier),
        formulas.fields(table, parameters["formulas"] or {}),
        columns.role_fields(table, recipe),
        settings.fields(table, parameters),
    ]
    return kept(parts, names)


def _chose_its_link(workspace: Workspace, item: ModelRecord) -> bool:
    """A model's parameters name the objective that was chosen, and not that it was automatic."""
    with suppress(EBMError):  # a damaged model need not stop a new one
        return bool((trials := workspace.models.model(item.id).trials) and trials.link)
    return False


def _request(
    table: StoredTable, form: dict[str, dict[str, Any]]
) -> tuple[str, Recipe, dict[str, Any]]:
    """Give the subject, recipe and parameters, checked as far as possible without training."""
    if form["target"]["target"] is None:
        raise ParameterError("Choose the column to predict.")
    derived = formulas.chosen(table, form["formulas"])
    recipe = Recipe(
        **target.recipe_part(table, form["target"]),
        **columns.recipe_part(form["columns"]),
        formulas=tuple(derived.items()),
    )
    parameters = target.parameters(form["target"]) | settings.parameters(form["settings"], recipe)
    parameters |= {"formulas": derived} if derived else {}
    if parameters.get("intervals") and parameters.get("validation_size") == 0:
        parameters["intervals"] = False  # no row is left out to measure them on
    try:
        asked = TrainingSettings(**parameters)
        check_experiment(table.frame, recipe, asked, table.reading.for_model())
    except ParameterError as error:
        raise settings.in_form_words(error) from None
    if recipe.event:
        return f"time to {recipe.event}", recipe, parameters
    if recipe.task == REGRESSION and not (loss := loss_for(asked, None)).fits_mean:
        return f"{loss.estimates} of {recipe.target}", recipe, parameters
    classes = make_target(table.frame[recipe.target], recipe).classes
    if classes is None or len(classes) > 2:
        return recipe.target, recipe, parameters
    return (
        outcome_words(recipe.target, classes[1], recipe.threshold is not None),
        recipe,
        parameters,
    )


def register(app: Dash, workspace: Workspace) -> None:
    parts = {"target": target, "columns": columns, "formulas": formulas, "settings": settings}
    form = {
        name: {control: State(f"train-{control}", "value") for control in part.CONTROLS}
        for name, part in parts.items()
    }

    @app.callback(
        output=[
            Output("train-fault", "children"),
            Output("train-form", "children"),
            progress.panel_output(),
        ],
        inputs={
            "clicks": Input("train", "n_clicks"),
            "form": form,
            "ids": State("context", "data"),
        },
        prevent_initial_call=True,
    )
    def start(clicks: int | None, form: dict[str, dict[str, Any]], ids: dict[str, str]) -> Any:
        if not clicks:
            raise PreventUpdate
        table = workspace.datasets.table(ids["data"])
        try:
            subject, recipe, parameters = _request(table, form)
        except EBMError as error:
            return notice(str(error)), no_update, no_update
        run_id = workspace.runs.add(ids["data"], table.folder.name, subject, recipe, parameters)
        launch(run_id, url("train", **ids, run=run_id), replace=True, keep_page=True)
        run = workspace.runs.get_as(run_id, TrainRun)
        next_form = _form(workspace, workspace.datasets.get(ids["data"]), run)
        return None, next_form, [training_watcher(run, Status())]

    for part in (*parts.values(), suggested, progress):
        part.register(app, workspace)
