"""A scorecard's score ranges, and what a cut-off would approve."""

from contextlib import suppress
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, dcc, html

from dashboard.charts.cutoffs import cutoff_figure
from dashboard.services.card_words import range_lines, separation_sentence
from dashboard.services.place import Place
from dashboard.services.scored_rows import ScoredRows
from dashboard.services.shown import has_rows
from dashboard.storage import Workspace
from dashboard.ui.components.chart import chart
from dashboard.ui.components.controls import field, keep_in_url, toolbar
from dashboard.ui.components.keeping import not_kept
from dashboard.ui.components.messages import notice, toast
from dashboard.ui.components.typed import typed_number
from dashboard.ui.pages.use.figure_tables import figure_row, figure_table
from ebm_engine import EBMError
from ebm_engine.data import Rows
from ebm_engine.export import Applicants, PointsCard, points_card
from ebm_engine.studies import TEST, TRAINING

_USUALLY_DECLINED = 0.25
_NO_ROWS = (
    "Score ranges need rows with a known outcome, and this model's data set is not here. "
    "ebm scorecard gives them for any file."
)


def _judged(workspace: Workspace, model_id: str) -> tuple[Rows, str]:
    """Give the test rows or, for a model that has none, the training rows, and their name."""
    scored = ScoredRows.of(workspace, model_id)
    if scored.having(TEST).any():
        return scored.known(TEST), "test row"
    return scored.known(TRAINING), "training row"


def _applicants(workspace: Workspace, model_id: str, rows: Rows) -> Applicants:
    return Applicants.of(points_card(workspace.models.model(model_id)), rows)


def layout(workspace: Workspace, place: Place, card: PointsCard) -> list[Any]:
    assert place.model
    typed = place.query.get("cutoff")
    if place.data and typed is None:
        applicants = Applicants.of(card, _judged(workspace, place.model.id)[0])
        wanted = np.quantile(applicants.points, _USUALLY_DECLINED)
        edges = applicants.round_cutoffs() or [round(wanted)]
        typed = str(min(edges, key=lambda edge: abs(edge - wanted)))
    box = dcc.Input(typed, id="scorecard-cutoff", autoComplete="off")
    save = html.Button("Save cut-off", id="scorecard-cutoff-save", hidden=not place.data)
    return [
        html.H2("Score ranges and cut-offs"),
        toolbar(field("Approve from, in points", not_kept(box), hidden=not place.data), save),
        html.Div(id="scorecard-cutoffs", className="stack"),
    ]


def _shown(applicants: Applicants, noun: str, cutoff: int) -> list[Any]:
    above = applicants.ranges([cutoff]).iloc[0]
    answer = f"A cut-off of {cutoff} approves {above['approval_rate']:.1%} of the {noun}s"
    if above["approval_rate"]:
        answer += f", and {above['bad_rate_approved']:.1%} of those are bad"
    if not np.isnan(above["bads_declined"]):
        answer += f". It declines {above['bads_declined']:.1%} of all bad rows"
    ranges = applicants.ranges([*applicants.round_cutoffs(), cutoff])
    headings, *lines = range_lines(ranges)
    rows = (
        figure_row(line, kind="marked" * is_chosen)
        for line, is_chosen in zip(lines, ranges["cutoff"].isin([cutoff]).tolist(), strict=True)
    )
    about = (
        f"Bad means {applicants.card.bad_outcome}. {separation_sentence(applicants, noun)} The "
        "columns after Cut-off are for approving that range and all above it."
    )
    flattering = "This model has no test rows, and rows that it was trained on flatter it."
    return [
        html.P(f"{answer}.", id="scorecard-approval", className="answer"),
        notice(flattering, "doubt") if noun != "test row" else None,
        chart("scorecard-trade", cutoff_figure(applicants, cutoff)),
        figure_table("scorecard-ranges", headings, rows),
        html.P(about, className="muted"),
    ]


def workbook_options(workspace: Workspace, model_id: str, typed: str | None) -> dict[str, Any]:
    """Give the rows and the cut-offs that the page shows."""
    if not has_rows(workspace, model_id):
        return {}
    rows, _ = _judged(workspace, model_id)
    edges: list[float] = [*_applicants(workspace, model_id, rows).round_cutoffs()]
    with suppress(EBMError):  # the page has said what is wrong with it
        edges.append(round(typed_number("The cut-off", typed)))
    return {"rows": rows, "cutoffs": edges}


def register(app: Dash, workspace: Workspace) -> None:
    keep_in_url(app, "cutoff", "scorecard-cutoff", as_step=False)

    @app.callback(
        Output("scorecard-cutoffs", "children"),
        Input("scorecard-cutoff", "value"),
        State("context", "data"),
    )
    def show(typed: str | None, ids: dict[str, str]) -> Any:
        if not has_rows(workspace, ids["model"]):
            return html.P(_NO_ROWS, className="muted")
        rows, noun = _judged(workspace, ids["model"])
        try:
            cutoff: Any = typed_number("The cut-off", typed)
            return _shown(_applicants(workspace, ids["model"], rows), noun, cutoff)
        except EBMError as error:
            return notice(str(error))

    @app.callback(
        Input("scorecard-cutoff-save", "n_clicks"),
        State("scorecard-cutoff", "value"),
        State("context", "data"),
        prevent_initial_call=True,
    )
    def save(_: int, typed: str | None, ids: dict[str, str]) -> None:
        scored, points = ScoredRows.of(workspace, ids["model"]), typed_number("The cut-off", typed)
        chance = float(points_card(scored.model).chances(np.array(np.ceil(points) - 0.5)))
        scored.store_cutoff(workspace, ids["model"], chance)
        toast(f"Saved, as a chance of {chance:.1%}, for scoring and the report.", "plain")
