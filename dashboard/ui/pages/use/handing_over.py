"""Refitting on all rows, and the exports."""

import re
from dataclasses import replace
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update
from dash.dcc.express import send_file

from dashboard.charts.report import write_report
from dashboard.services.place import Place, url
from dashboard.services.remedies import refit
from dashboard.services.shown import shown_model
from dashboard.storage import Workspace
from dashboard.storage.own_files import scratch_folder
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.jobs import ending, launch
from dashboard.ui.components.keeping import kept, not_kept
from dashboard.ui.components.messages import notice
from dashboard.ui.components.table import small_table
from dashboard.ui.components.watcher import watcher
from dashboard.wording import staleness
from ebm_engine import EBMError
from ebm_engine.export import FORMATS, export_model, has_rating_table
from ebm_engine.model import HoldoutMetrics, Model

_EXPORTS = {
    "html": (
        "Report",
        "One interactive HTML page that works offline and prints. It can reveal single rows.",
    ),
    "python": (
        "Python",
        "One module with no dependencies. Your browser may ask whether to keep it.",
    ),
    "sql": ("SQL", "One SELECT over your table."),
    "excel": ("Excel", "A sheet for each term, and a calculator with live formulas."),
    "onnx": ("ONNX", "A standard graph, for onnxruntime and others."),
    "model": ("Model file", "JSON, for ebm predict, load_model or another workspace."),
}
DIALECT_NAMES = {"sqlite": "SQLite", "duckdb": "DuckDB", "postgresql": "PostgreSQL"}


def _refitting(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model = workspace.models.model(place.model.id)
    if remarks := place.model.refit_of and staleness(model):
        return [notice(" ".join(remarks), "plain", id="refitted")]
    if place.data is None:
        return [html.P("That needs the model's data set, which is not here.", className="muted")]
    run = workspace.runs.get(place.query["run"]) if "run" in place.query else None
    status = run and workspace.runs.status(run.id)
    if run and status and status.is_active:
        return [watcher(run, status, place.link("use", view="export", run=run.id))]
    test_rows = (model.test_metrics or HoldoutMetrics()).test_rows
    about = (
        f"The {test_rows:,} test rows have done their job. A new "
        "model can learn from them too, with the same recipe, settings, pairs, saved edits and "
        "cut-off."
    )
    start = html.Div(
        [html.P(about), html.Button("Refit on all rows", id="refit")], className="split"
    )
    return [start, ending(run, status) if run and status and not status.model else None]


def _download(name: str) -> list[Any]:
    return ["Download", html.Span(f" {name}", className="unseen")]


def _table_lines(model: Model, place: Place) -> list[list[Any]]:
    """Point to the scorecard or the rating table, whose choices are on a tab of their own."""
    if model.is_binary:
        view, name, about = "scorecard", "Scorecard", "Points for each band, as a workbook or SQL."
    elif has_rating_table(model):
        view, name, about = "rating", "Rating table", "A workbook to edit and upload again."
    else:
        return []
    words: list[Any] = ["Open", html.Span(f" {name}", className="unseen")]
    link = html.A(words, href=place.link("use", view=view), className="button")
    return [[html.Strong(name), about, link]]


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    purpose = dcc.Textarea(
        value=workspace.models.model(place.model.id).purpose,
        id="purpose",
        rows=2,
        placeholder="What it is for, who may use it, and where it should not be used",
        readOnly=bool(place.model.shared),
    )
    choices = {
        "html": html.Div(
            [
                field("Purpose, kept with the model", not_kept(purpose)),
                html.Small(id="purpose-status", className="muted", role="status"),
            ]
        ),
        "sql": toolbar(
            field("Database", menu("sql-dialect", DIALECT_NAMES, "sqlite")),
            field("Table", dcc.Input("data", id="sql-table", autoComplete="off")),
        ),
    }
    lines: list[list[Any]] = [
        [
            html.Strong(name),
            html.Div([html.P(about), choices.get(key)], className="stack"),
            html.Button(_download(name), id={"export": key}, className=f"export-{key}"),
        ]
        for key, (name, about) in _EXPORTS.items()
    ]
    lines += _table_lines(workspace.models.model(place.model.id), place)
    exports = [
        html.H2(f"Export {place.model.name}"),
        html.P(
            "Each export gives this model's predictions, and says which inputs it expects.",
            className="muted",
        ),
        kept(small_table("exports", [], lines), place.ids["data"]),
        html.P("Preparing the file…", id="export-status", className="busy", hidden=True),
        html.Div(id="export-fault"),
        dcc.Download(id="export-file"),
    ]
    refitting = [html.H2("Refit on all rows"), *_refitting(workspace, place)]
    return [html.Section(part, className="card") for part in (refitting, exports)]


def register(app: Dash, workspace: Workspace) -> None:
    context = State("context", "data")

    def keep_purpose(model_id: str, purpose: str | None) -> None:
        with workspace.models.locked(model_id):
            model = workspace.models.model(model_id)
            if (purpose := (purpose or "").strip()) != model.purpose:
                workspace.models.rewrite(model_id, replace(model, purpose=purpose))

    app.clientside_callback(
        "(...values) => window.workbench.typedPurpose(...values)",
        Output("purpose", "value"),
        Input("purpose", "value"),
        context,
    )
    app.clientside_callback(
        "(order) => { window.workbench.storedPurpose(order); }",
        Input("purpose-stored", "data"),
        prevent_initial_call=True,
    )

    @app.callback(
        Output("purpose-stored", "data"), Input("purpose-typed", "data"), prevent_initial_call=True
    )
    def store_purpose(order: dict[str, Any]) -> dict[str, Any]:
        keep_purpose(order["model"], order["text"])
        return order

    @app.callback(
        Input("refit", "n_clicks"), State("purpose", "value"), context, prevent_initial_call=True
    )
    def start_refit(_: int, purpose: str | None, ids: dict[str, str]) -> None:
        keep_purpose(ids["model"], purpose)
        run_id = refit(workspace, workspace.models.get(ids["model"]))
        launch(run_id, url("use", **ids, view="export", run=run_id), replace=True)

    @app.callback(
        Output("export-file", "data"),
        Output("export-fault", "children"),
        Input({"export": ALL}, "n_clicks"),
        *(State(name, "value") for name in ("purpose", "sql-dialect", "sql-table")),
        context,
        running=[(Output("export-status", "hidden"), False, True)],
        prevent_initial_call=True,
    )
    def export(
        clicks: list[int | None], purpose: str, dialect: str, table: str, ids: dict[str, str]
    ) -> Any:
        if not any(clicks):
            return no_update, no_update
        if not (item := workspace.models.get(ids["model"])).shared:
            keep_purpose(item.id, purpose)
        model, kind = workspace.models.model(ids["model"]), ctx.triggered_id["export"]
        if kind == "model":
            return send_file(workspace.models.file(ids["model"]), f"{item.name}.json"), None
        stem = re.sub(r"\W+", "_", f"model {item.name}").strip("_")  # a name that Python can import
        with scratch_folder(workspace.models.root) as folder:
            path = folder / "export"
            try:
                if kind == "html":
                    shown = shown_model(workspace, item.id)
                    kept = shown.findings or ()
                    dismissed = [one for one in model.findings or () if one not in kept]
                    write_report(shown, path, item.name, dismissed)
                else:
                    export_model(model, kind, path, table=table, dialect=dialect)
            except EBMError as error:
                return no_update, notice(str(error))
            return send_file(path, stem + FORMATS.get(kind, ".html")), None
