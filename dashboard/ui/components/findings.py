"""A model's findings, with their remedies."""

from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, html, no_update

from dashboard.services.place import Place, url
from dashboard.services.remedies import (
    apply_remedy,
    dropped_columns,
    group_them,
    remedy_name,
    shared_codes,
    treat_as_missing,
)
from dashboard.storage import Workspace
from dashboard.storage.models import dismissal
from dashboard.ui.components.jobs import launch
from dashboard.ui.components.messages import go
from dashboard.wording import FINDING_NAMES
from ebm_engine import Finding
from ebm_engine.evaluation import ROWS_FOR_COLUMN_CHECKS, coordinates, is_grouped
from ebm_engine.model import (
    CANCELLING,
    CAPPED,
    INFORMATIVE_MISSING,
    Model,
    class_names,
    finding_text,
)
from ebm_engine.text import listing, number_text

_SHOWN_AT_FIRST = 4
_ABOUT_GROUPING = "Show them as one in the importances and the reasons. No prediction changes."


def panel(workspace: Workspace, place: Place) -> html.Section:
    return html.Section(_content(workspace, place), id="findings", className="card")


def _content(workspace: Workspace, place: Place) -> list[Any]:
    assert place.model
    item = workspace.models.get(place.model.id)
    model, dismissed = workspace.models.model(item.id), item.dismissed
    if (findings := model.findings) is None:
        return [html.P("This model's file has no findings.", className="muted")]

    def line(position: int, finding: Finding) -> html.Li:
        chart = _shown_at(place, model, finding)
        remedy, is_dismissed = (
            place.data and remedy_name(item, finding),
            dismissal(finding) in dismissed,
        )
        is_open = not (is_dismissed or is_grouped(model, finding))
        can_group = finding.kind == CANCELLING and is_open and not item.shared
        actions = [
            chart and html.A("Show", href=chart, className="button"),
            can_group
            and html.Button(
                "Group them",
                id={"grouping": position},
                className="group-them",
                title=_ABOUT_GROUPING,
            ),
            remedy
            and html.Button(
                remedy,
                id={"remedy": position},
                className="remedy",
                title=_what_goes(model, finding),
            ),
            not is_grouped(model, finding)
            and html.Button(
                "Restore" if is_dismissed else "Dismiss",
                id={"dismiss": position},
                className="dismiss",
            ),
        ]
        is_note = finding.kind in (CAPPED, INFORMATIVE_MISSING) or not is_open
        written = item.answers.get(dismissal(finding))
        answer = [html.P(f"Answer: {written}", className="muted")] if written else []
        return html.Li(
            [
                html.Div(
                    [
                        html.Strong(f"{FINDING_NAMES[finding.kind]}. "),
                        finding_text(model, finding),
                        *answer,
                    ]
                ),
                html.Div([action for action in actions if action], className="buttons"),
            ],
            className=f"notice split {'plain' if is_note else 'doubt'}",
        )

    current: list[html.Li] = []
    grouped: list[html.Li] = []
    hidden: list[html.Li] = []
    for at, one in enumerate(findings):
        own = (
            grouped
            if is_grouped(model, one)
            else hidden
            if dismissal(one) in dismissed
            else current
        )
        own.append(line(at, one))
    folds = [
        html.Details([html.Summary(f"{len(lines)} {word}"), html.Ol(lines)])
        for lines, word in (
            (current[_SHOWN_AT_FIRST:], "more"),
            (grouped, "settled by a group"),
            (hidden, "dismissed"),
        )
        if lines
    ]
    about = (
        "The most serious first. A remedy trains a new model and shows it beside this one."
        + " Grouping only changes how this one is shown."
        * any(one.kind == CANCELLING for one in findings)
        + " The new model has no edits." * bool(model.revisions)
        + " It holds the test rows out again." * bool(item.refit_of)
        if findings
        else "No sign of filled-in values, outliers, leaks, identifiers, twin columns, "
        "effects that cancel or thin data."
    )
    if model.terms and model.terms[0].counts.sum() < ROWS_FOR_COLUMN_CHECKS:
        unchecked = (
            f"Leaks and twin columns are sought only in {ROWS_FOR_COLUMN_CHECKS} rows or more."
        )
        about = f"{about if findings else 'So few rows can hide any fault.'} {unchecked}"
    heading = html.Div(
        [html.H2(f"Findings ({len(current)})"), html.P(about, className="muted")], className="split"
    )
    codes = shared_codes(workspace.models.with_open_findings(item.id).findings or ())
    at_once = [_in_all_columns(at, *code) for at, code in enumerate(codes.items()) if place.data]
    return [heading, *at_once, html.Ol(current[:_SHOWN_AT_FIRST]), *folds]


def _what_goes(model: Model, finding: Finding) -> str | None:
    if not finding.others:
        return None
    return f"Train again without {listing(sorted(map(model.title, dropped_columns(finding))))}"


def _shown_at(place: Place, model: Model, finding: Finding) -> str | None:
    names = {finding.feature, *finding.others}
    for number, one in enumerate(coordinates(model) if finding.others and place.data else ()):
        if names == {model.features[position].name for position in one[:2]}:
            return place.link("pairs", view=f"map-{number}")
    for term, name in zip(model.terms, model.term_names, strict=True):
        if term.is_pair and names == {model.features[at].name for at in term.features}:
            return place.link("pairs", term=name)
    if finding.rows:
        return place.link("rows", row=finding.rows[0] + 1) if place.data else None
    if finding.feature == model.target_name:
        return place.link("performance")
    if finding.feature not in model.term_names:
        return None
    klass = finding.class_name and class_names(model).index(finding.class_name)
    return place.link("features", term=finding.feature, **{"class": klass})


def _in_all_columns(position: int, value: float, columns: list[str]) -> html.Div:
    said = html.Strong(f"{number_text(value, 7)} is suspicious in {len(columns)} columns.")
    button = html.Button(
        "Treat it as missing in all of them", id={"code": position}, className="remedy-all"
    )
    return html.Div([said, button], className="notice split doubt")


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("findings", "children"),
        Input({"dismiss": ALL}, "n_clicks"),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def dismiss(clicks: list[int | None], ids: dict[str, str]) -> Any:
        if not any(clicks):
            return no_update
        item = workspace.models.get(ids["model"])
        finding = (workspace.models.model(item.id).findings or ())[ctx.triggered_id["dismiss"]]
        toggled = set(item.dismissed) ^ {dismissal(finding)}
        workspace.models.update(item.id, dismissed=sorted(toggled))
        data = workspace.datasets.get(ids["data"]) if ids["data"] else None
        return _content(workspace, Place("summary", data, item))

    @app.callback(
        Input({"grouping": ALL}, "n_clicks"), State("context", "data"), prevent_initial_call=True
    )
    def group(clicks: list[int | None], ids: dict[str, str]) -> None:
        if any(clicks):
            findings = workspace.models.model(ids["model"]).findings or ()
            group_them(workspace, ids["model"], findings[ctx.triggered_id["grouping"]])
            go(url("summary", **ids), replace=True, only_here=True)

    @app.callback(
        Input({"remedy": ALL}, "n_clicks"), State("context", "data"), prevent_initial_call=True
    )
    def remedy(clicks: list[int | None], ids: dict[str, str]) -> None:
        if any(clicks):
            finding = (workspace.models.model(ids["model"]).findings or ())[
                ctx.triggered_id["remedy"]
            ]
            run_id = apply_remedy(workspace, workspace.models.get(ids["model"]), finding)
            launch(run_id, url("compare", **ids, view="models", run=run_id, term=finding.feature))

    @app.callback(
        Input({"code": ALL}, "n_clicks"), State("context", "data"), prevent_initial_call=True
    )
    def remedy_all(clicks: list[int | None], ids: dict[str, str]) -> None:
        if any(clicks):
            models = workspace.models
            codes = shared_codes(models.with_open_findings(ids["model"]).findings or ())
            value, columns = list(codes.items())[ctx.triggered_id["code"]]
            run_id = treat_as_missing(workspace, models.get(ids["model"]), value, columns)
            launch(run_id, url("compare", **ids, view="models", run=run_id, term=columns[-1]))
