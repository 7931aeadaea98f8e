"""New rates before they are saved: what changes, what that does to the rows, or what is wrong."""

from typing import Any

from dash import Dash, Input, Output, State, dcc, html, no_update

from dashboard.services.card_words import change_lines, move_lines
from dashboard.services.place import run_address, url
from dashboard.services.rating import rating_run, save_rates
from dashboard.storage import Workspace
from dashboard.storage.records import RatingRun
from dashboard.storage.results import RatingResult
from dashboard.storage.status import RunState, Status
from dashboard.ui.components.controls import field, toolbar
from dashboard.ui.components.jobs import ending
from dashboard.ui.components.messages import go, notice, toast
from dashboard.ui.components.watcher import watcher
from dashboard.ui.pages.use.figure_tables import lines_table
from dashboard.ui.pages.use.rating_query import (
    KEEP_TOTAL,
    Query,
    address,
    change_at,
    without_review,
)
from ebm_engine import EBMError
from ebm_engine.export import RateChange

_MOST_CHANGES, _MOST_FAULTS = 300, 1000


def layout(workspace: Workspace, query: Query) -> list[Any]:
    """Give nothing, unless the address names a workbook's run or an adjustment."""
    if "run" not in query and "keep" not in query:
        return []
    try:
        run = rating_run(workspace, query["model"], query["run"]) if "run" in query else None
        if run and (status := workspace.runs.status(run.id)).state != RunState.DONE:
            return _unread(run, status)
        change = change_at(workspace, query["model"], query)
    except EBMError as error:
        return [notice(str(error))]
    title = f"Rates from {run.subject}" if run else "New rates"
    leave = html.A("Discard", href=address(without_review(query)), className="button")
    parts = [
        html.Div(
            [_heading(title + ", not yet saved" * (not change.is_empty)), leave], className="split"
        ),
        html.P(" ".join(change.sentences()), id="rating-effect", className="answer"),
        *(notice(remark, "doubt") for remark in change.remarks),
    ]
    if change.is_empty:
        return parts
    return [*parts, _saving(query, title if run else ""), *_saving_status(), *_tables(change)]


def _heading(text: str) -> html.H2:
    return html.H2(text, id="rating-review", tabIndex=-1)


def _unread(run: RatingRun, status: Status) -> list[Any]:
    if status.is_active:
        return [_heading(run.name), watcher(run, status, run_address(run))]
    heading = _heading(f"{run.subject} was not used")
    if not isinstance(status.result, RatingResult):
        said = notice(status.message, id="run-ending")
        return [heading, ending(run, status) if status.is_worth_repeating else said]
    faults = status.result.faults
    said = notice(
        f"{status.message} Nothing was changed. Correct your file, and drop it here again."
        + f" These are the first {_MOST_FAULTS:,}." * (len(faults) > _MOST_FAULTS),
        id="run-ending",
    )
    listed = html.Ol(
        [html.Li(one) for one in faults[:_MOST_FAULTS]], id="rating-faults", tabIndex=0
    )
    return [heading, said, listed]


def _tables(change: RateChange) -> list[Any]:
    if change.changes.empty:
        return []
    model, lines = change.before.model, change_lines(change, _MOST_CHANGES)
    titles = dict(zip(model.term_names, model.term_titles, strict=True))
    named = [lines[0], *([titles.get(name, name), *rest] for name, *rest in lines[1:])]
    heading = "Changes"
    if len(change.changes) > _MOST_CHANGES:
        heading = f"The {_MOST_CHANGES} changes that weigh most, of {len(change.changes):,}"
    found = [html.Div([html.H3(heading), lines_table("rating-changes", named, (0, 1))])]
    if change.effect and change.effect.moved:
        moves = lines_table("rating-moves", move_lines(model, change.effect))
        found.insert(0, html.Div([html.H3("Training and test rows, by their move"), moves]))
    return found


def _saving(query: Query, note: str) -> html.Div:
    other = None
    if "run" in query:
        is_kept = query.get("keep") == KEEP_TOTAL
        other = html.A(
            "Use the workbook's base rate" if is_kept else "Rebalance to keep the total",
            href=address(query, keep=None if is_kept else KEEP_TOTAL),
            id="rating-rebalance",
            className="button",
        )
    why = field(
        "Why, for the history", dcc.Input(note, id="rating-note", autoComplete="off"), wide=True
    )
    return toolbar(
        why, html.Button("Save as a new version", id="rating-save", className="primary"), other
    )


def _saving_status() -> list[Any]:
    return [
        html.P("Saving and measuring…", id="rating-saving", className="busy", hidden=True),
        html.Div(id="rating-save-fault"),
    ]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("rating-save-fault", "children"),
        Input("rating-save", "n_clicks"),
        State("rating-note", "value"),
        State("rating-term", "value"),
        State("rating-query", "data"),
        running=[
            (Output("rating-save", "disabled"), True, False),
            (Output("rating-saving", "hidden"), False, True),
        ],
        prevent_initial_call=True,
    )
    def save(_: int, note: str | None, term: str, query: Query) -> Any:
        try:
            change = change_at(workspace, query["model"], query)
            new = workspace.models.get(save_rates(workspace, query["model"], change, note))
        except EBMError as error:
            return notice(str(error))
        toast(f"Saved as {new.name}. The earlier version is kept.", "plain")
        go(url("use", data=new.data, model=new.id, view="rating", term=term), only_here=True)
        return no_update
