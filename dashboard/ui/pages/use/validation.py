"""The validation report: what a reviewer will see, the choices behind it, and its downloads."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote, unquote

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props
from dash.dcc.express import send_file

from dashboard.charts.validation import (
    CONCERN,
    checks_of,
    conclusion,
    finding_state,
    write_validation,
)
from dashboard.services.place import Place
from dashboard.services.validating import (
    answered_findings,
    save_answers,
    stored_challengers,
    validation_of,
)
from dashboard.storage import Workspace
from dashboard.storage.own_files import scratch_folder
from dashboard.ui.components.controls import field, keep_in_url, menu, toolbar
from dashboard.ui.components.keeping import not_kept
from dashboard.ui.components.messages import notice
from dashboard.ui.components.unsaved import unsaved_edits
from dashboard.wording import FINDING_NAMES, time_column
from ebm_engine import EBMError
from ebm_engine.evaluation import PERIODS
from ebm_engine.model import Model, finding_text
from ebm_engine.studies import Validation

# Names of columns are percent-encoded, so none is taken for these or holds the URL's comma.
_NO_PERIOD, _ANY_UNIT = "(none)", "auto"
_UNITS = {_ANY_UNIT: "As the dates suit"} | {unit: unit.title() for unit in PERIODS}
_CHOICES = ("validation-period", "validation-unit", "validation-fairness")


def layout(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    model = workspace.models.model(place.model.id)
    downloads = html.Div(
        [
            html.Button("Download the report", id="validation-report", className="primary"),
            html.Button("Download one page for a manager", id="validation-summary"),
        ],
        className="buttons",
    )
    about = (
        "One document for a reviewer to sign, with the data, settings, shapes, tests and hashes. "
        "Both files work offline. Open one and print it for a PDF."
    )
    result = [
        html.Div([html.H2("What a reviewer will see"), downloads], className="split"),
        html.P(about, className="muted"),
        html.P("Preparing the file…", id="validation-status", className="busy", hidden=True),
        html.Div(id="validation-fault"),
        html.P("Checking the model…", id="validation-checking", className="busy", hidden=True),
        html.Div(id="validation-checks", className="stack", role="status"),
        dcc.Download(id="validation-file"),
        dcc.Store(id="validation-answered"),
    ]
    cards = (result, _choices(workspace, place, model), _answers(workspace, place.model.id, model))
    unsaved = unsaved_edits(workspace, place.model, "The report leaves them out.")
    return [*filter(None, [unsaved]), *(html.Section(one, className="card") for one in cards)]


def _choices(workspace: Workspace, place: Place, model: Model) -> list[Any]:
    assert place.model
    table = place.data and workspace.datasets.table(place.data.id, place.model.reading)
    columns = [one for one in (table.columns if table else ()) if one.name != model.target_name]
    titles = {quote(one.name, safe=""): model.title(one.name) for one in columns}
    dates = [quote(one.name, safe="") for one in columns if one.type == "date"]
    periods = {_NO_PERIOD: "None"} | {key: titles[key] for key in (*dates, *titles)}
    period = place.query.get("period", quote(time_column(model) or "", safe=""))
    unit = place.query.get("every")
    groups = [key for key in place.query.get("fairness", "").split(",") if key in titles]
    controls = toolbar(
        field(
            "Stability over time, by",
            menu("validation-period", periods, period if period in periods else _NO_PERIOD),
        ),
        field(
            "One period is a",
            menu("validation-unit", _UNITS, unit if unit in _UNITS else _ANY_UNIT),
        ),
        field(
            "Fairness between the groups of",
            menu(
                "validation-fairness",
                titles,
                groups,
                multi=True,
                clearable=True,
                placeholder="Any columns, in the model or not",
            ),
            wide=True,
        ),
    )

    purpose = dcc.Textarea(
        value=model.purpose,
        id="purpose",
        rows=2,
        placeholder="What it is for, who may use it, and where it should not be used",
        readOnly=bool(place.model.shared),
    )
    return [
        html.H2("What to assess"),
        html.Div(controls, hidden=not table),
        _challengers(workspace, place),
        field("Purpose, kept with the model", not_kept(purpose)),
        html.Small(id="purpose-status", className="muted", role="status"),
    ]


def _challengers(workspace: Workspace, place: Place) -> Any:
    assert place.model
    if place.data is None:
        return notice(
            "This model's rows are not here, so the report describes it and measures nothing. "
            "With its file, ebm validate can do that.",
            "doubt",
        )
    if place.model.refit_of:
        return notice(
            "This model learned from all the rows. The one that it came from has test rows to "
            "validate on.",
            "doubt",
        )
    is_run = stored_challengers(workspace, place.model.id) is not None
    said = (
        "Challengers come from the latest comparison."
        if is_run
        else "Challengers are other learners, fitted on the same rows. None has been fitted yet."
    )
    link = html.A(
        "See the comparison" if is_run else "Fit challengers on Compare",
        href=place.link("compare", view="compare"),
        id="validation-compare",
        className="button",
    )
    return html.Div([html.P(said), link], className="split")


def _answers(workspace: Workspace, model_id: str, model: Model) -> list[Any]:
    lines = []
    for at, one in enumerate(answered_findings(workspace, model_id)):
        name = f"{at + 1}. {FINDING_NAMES[one.finding.kind]}. "
        box = dcc.Textarea(
            value=one.answer,
            id={"answer": at},
            rows=2,
            className=f"answer-{at + 1}",
            placeholder="Why it is acceptable, or what was done about it",
        )
        state = html.Small(finding_state(model, one), id={"answer-state": at}, className="muted")
        said = html.Span([html.Strong(name), finding_text(model, one.finding)])
        lines.append(html.Div([html.Label([said, not_kept(box)], className="stack"), state]))
    about = "An answer is saved when you leave its box." if lines else "This model has no findings."
    return [html.H2("Answers to the findings"), html.P(about, className="muted"), *lines]


def _shown(validation: Validation) -> list[Any]:
    checks = checks_of(validation)
    lines = [
        html.Div(
            [html.Strong(f"{one.area}: {one.status}. "), one.found],
            id=f"check-{one.area.lower()}",
            className=f"notice {'doubt' if one.status == CONCERN else 'plain'}",
        )
        for one in checks
    ]
    said = html.P(conclusion(checks), id="validation-conclusion", className="answer")
    return [said, html.Div(lines, className="halves")]


def register(app: Dash, workspace: Workspace) -> None:
    context, texts = State("context", "data"), State({"answer": ALL}, "value")

    def chosen(model_id: str, period: str, unit: str, groups: list[str] | None) -> Validation:
        column = None if period == _NO_PERIOD else unquote(period)
        length = unit if column and unit != _ANY_UNIT else None
        return validation_of(workspace, model_id, column, length, [*map(unquote, groups or ())])

    @app.callback(
        Output("validation-checks", "children"),
        *(Input(name, "value") for name in _CHOICES),
        Input("validation-answered", "data"),
        context,
        running=[(Output("validation-checking", "hidden"), False, True)],
    )
    def check(period: str, unit: str, groups: list[str], _: object, ids: dict[str, str]) -> Any:
        try:
            return _shown(chosen(ids["model"], period, unit, groups))
        except EBMError as error:
            return notice(str(error))

    @app.callback(
        Output({"answer-state": ALL}, "children"),
        Input({"answer": ALL}, "n_blur"),
        texts,
        context,
        prevent_initial_call=True,
    )
    def answer(blurs: list[int | None], written: list[str | None], ids: dict[str, str]) -> Any:
        # Boxes that were never entered are left alone, as another tab may have filled them.
        save_answers(
            workspace, ids["model"], {at: written[at] for at, left in enumerate(blurs) if left}
        )
        model, findings = (
            workspace.models.model(ids["model"]),
            answered_findings(workspace, ids["model"]),
        )
        states = [finding_state(model, one) for one in findings]
        set_props("validation-answered", {"data": states})
        return states[: len(blurs)]

    @app.callback(
        Output("validation-file", "data"),
        Output("validation-fault", "children"),
        Input("validation-report", "n_clicks"),
        Input("validation-summary", "n_clicks"),
        *(State(name, "value") for name in (*_CHOICES, "purpose")),
        State({"answer": ALL}, "n_blur"),
        texts,
        context,
        running=[(Output("validation-status", "hidden"), False, True)],
        prevent_initial_call=True,
    )
    def download(*given: Any) -> Any:
        *_, period, unit, groups, purpose, blurs, written, ids = given
        item, is_report = (
            workspace.models.get(ids["model"]),
            ctx.triggered_id == "validation-report",
        )
        # What was typed last may not have been stored yet.
        save_answers(workspace, item.id, {at: written[at] for at, left in enumerate(blurs) if left})
        with workspace.models.locked(item.id):
            model = workspace.models.model(item.id)
            if (purpose := (purpose or "").strip()) != model.purpose and not item.shared:
                workspace.models.rewrite(item.id, replace(model, purpose=purpose))
        stem = re.sub(r"\W+", "_", f"{'validation' if is_report else 'summary'} {item.name}").strip(
            "_"
        )
        with scratch_folder(workspace.models.root) as folder:
            path = folder / "validation"
            try:
                write_validation(
                    chosen(item.id, period, unit, groups),
                    *((path, None) if is_report else (None, path)),
                )
            except EBMError as error:
                return no_update, notice(str(error))
            return send_file(path, f"{stem}.html"), None

    for parameter, name in zip(("period", "every", "fairness"), _CHOICES, strict=True):
        keep_in_url(app, parameter, name, as_step=False)
