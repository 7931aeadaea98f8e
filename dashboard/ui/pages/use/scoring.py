"""Scoring a file: the upload, the run, its result, and reading the file in another way."""

import shutil
from functools import partial
from typing import Any

from dash import Dash, Input, State, dcc, html

from dashboard.services.place import Place, run_address, url
from dashboard.storage import Workspace
from dashboard.storage.records import (
    ScoreRun,
)
from dashboard.storage.results import CheckResult, ScoreResult, Unread
from dashboard.storage.status import RunState, Status
from dashboard.ui.components import reading_fields
from dashboard.ui.components.controls import toolbar
from dashboard.ui.components.drop_zone import drop_zone
from dashboard.ui.components.jobs import ending, launch
from dashboard.ui.components.keeping import kept
from dashboard.ui.components.messages import notice
from dashboard.ui.components.metrics import new_row_cards
from dashboard.ui.components.reasons import usual_style
from dashboard.ui.components.watcher import watcher
from dashboard.ui.pages.use import checking, reasons
from ebm_engine.data import Form
from ebm_engine.model import Model, ReadOptions
from ebm_engine.scoring import ReasonStyle
from ebm_engine.text import count

_MOST_LISTED = 8


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    runs = [run for run in workspace.runs.of_kind(ScoreRun) if run.model == place.model.id]
    model = workspace.models.as_explained(place.model.id)
    run = next((one for one in runs if one.id == place.query.get("run")), next(iter(runs), None))
    style = (run and run.style) or usual_style(model)  # the next file gets reasons like this one's
    adverse = reasons.usual_adverse_reasons(model, run)
    route = url(f"_upload/score/{place.model.id}", **style.as_options(), adverse_reasons=adverse)
    zone = drop_zone("Drop a file to check and score, or choose one", route)
    if run is None:
        about = (
            "It is read as the training file was, checked against the training rows, and scored."
        )
        return [html.Section([*zone, html.P(about, className="muted")], className="card first")]
    status = workspace.runs.status(run.id)
    links = [
        html.A(one.file_name, href=run_address(one))
        for one in runs[:_MOST_LISTED]
        if one is not run
    ]
    others = html.P([html.Span("Also scored:"), *links] if links else None, className="links")
    cards: list[Any] = [html.Section([*zone, others], className="card")]
    if status.is_active:
        return [
            *cards,
            html.Section(
                [html.H2(run.name), watcher(run, status, run_address(run))], className="card"
            ),
        ]
    again = [_again(run, status)]
    if isinstance(status.result, ScoreResult):
        again.insert(0, reasons.choices(model, run))
    parts = [*_outcome(model, place, run, status), *kept(again, place.visit, run.id)]
    cards.append(html.Section(parts, className="card"))
    if isinstance(status.result, CheckResult | ScoreResult):
        cards.append(checking.card(workspace, place, run, status))
    return [*cards, dcc.Store(id="score-run", data=run.id)]


def _outcome(model: Model, place: Place, run: ScoreRun, status: Status) -> list[Any]:
    name, result = run.file_name, status.result
    if status.state != RunState.DONE:
        return [html.H2(f"{name} was not scored"), ending(run, status)]
    points = checking.stored_check(status).sentences()
    if not isinstance(result, ScoreResult):
        return [html.H2(f"{name} was not scored", id="score-result"), notice(points[0])]
    cutoff, scored = result.cutoff, result.file
    doubts = [*points, *scored.warnings]
    doubts += [
        f"It was scored at a cut-off of {cutoff:g}, and the model's is now {model.cutoff:g}."
    ] * (cutoff != model.cutoff)
    buttons = [
        html.A(
            "Open the rows",
            href=place.link("rows", scored=run.id),
            id="open-scored",
            className="button",
        ),
        html.A(
            "Download",
            href=f"_download/scored/{run.id}",
            download="",
            id="download-scored",
            className="button primary",
        ),
    ]
    heading = html.H2(f"{name}: {count(scored.rows, 'row')} scored", id="score-result")
    return [
        html.Div([heading, html.Div(buttons, className="buttons")], className="split"),
        *(notice(doubt, "doubt") for doubt in doubts),
        None if doubts else notice("The check found nothing unlike the training rows.", "plain"),
        *(new_row_cards(model, scored.metrics, scored.measured_rows) if scored.metrics else ()),
        html.P(reasons.sentence(model, run), id="score-reasons-given", className="muted"),
        result.scale
        and html.P(
            reasons.points_sentence(run, result.scale), id="score-points-given", className="muted"
        ),
    ]


def _again(run: ScoreRun, status: Status) -> html.Details | None:
    found = status.result
    if isinstance(found, Unread) and found.form is None and run.options == ReadOptions():
        return None  # no way of reading it could help
    form = (isinstance(found, Unread | CheckResult | ScoreResult) and found.form) or Form()
    result = found if isinstance(found, ScoreResult) else None
    fields = reading_fields.fields(run.options, form)
    parts = [
        html.Summary(
            ["How this file was read", html.Span("And scoring it again", className="muted")]
        ),
        html.Ul(
            [html.Li(note) for note in (result.file.notes if result else ())], id="reading-notes"
        ),
        reading_fields.raw_lines(form.first_lines),
        toolbar(*fields, html.Button("Score again", id="score-again", className="primary")),
    ]
    return html.Details(parts, open=result is None, id="score-reading")


def register(app: Dash, workspace: Workspace) -> None:
    checking.register(app, workspace)

    def score_anew(
        run: ScoreRun,
        options: ReadOptions,
        most: int,
        style: ReasonStyle | None,
        adverse: int | None,
    ) -> None:
        runs = workspace.runs
        copy = partial(shutil.copyfile, runs.folder(run.id) / "input")
        new = runs.add_scoring(
            workspace.models.get(run.model), run.file_name, copy, options, most, style, adverse
        )
        launch(new, run_address(runs.get(new)), replace=True)

    @app.callback(
        inputs={
            "_": Input("score-again", "n_clicks"),
            "chosen": reading_fields.states(),
            "run_id": State("score-run", "data"),
        },
        prevent_initial_call=True,
    )
    def again(_: int, chosen: dict[str, Any], run_id: str) -> None:
        run = workspace.runs.get_as(run_id, ScoreRun)
        options = ReadOptions(**reading_fields.overrides(chosen))
        score_anew(run, options, run.reasons, run.style, run.adverse_reasons)

    @app.callback(
        inputs={
            "_": Input("score-with-reasons", "n_clicks"),
            "chosen": reasons.states(),
            "run_id": State("score-run", "data"),
        },
        prevent_initial_call=True,
    )
    def with_reasons(_: int, chosen: dict[str, Any], run_id: str) -> None:
        run = workspace.runs.get_as(run_id, ScoreRun)
        style = reasons.chosen_style(workspace.models.model(run.model), chosen)
        score_anew(
            run, run.options, chosen["reasons"], style, reasons.chosen_adverse_reasons(chosen)
        )
