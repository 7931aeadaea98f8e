"""Why a scored file's mean prediction differs from that of the model's own rows, or of a file."""

from typing import Any

from dash import Dash, Input, State, html

from dashboard.charts.change import totals_sentence
from dashboard.charts.differences import gap_figure
from dashboard.services.changes import LATEST, has_weights, last_month, question_about, side_of
from dashboard.services.place import Place
from dashboard.services.scored_rows import ScoredRows
from dashboard.services.shown import has_rows
from dashboard.storage import Workspace
from dashboard.storage.records import ScoreRun
from dashboard.storage.results import ScoreResult
from dashboard.ui.components import change
from dashboard.ui.components.chart import chart, drawn
from dashboard.ui.components.controls import class_field, field, keep_in_url, menu, toolbar
from dashboard.wording import time_text
from ebm_engine.evaluation import Change, Question, training_side
from ebm_engine.studies import TEST, TRAINING

_MOST_FILES = 30
_WITHOUT_ROWS = (
    "The training rows are not here, so the chart is on the scale of the model's scores, whose "
    "mean can move the other way. To split the change itself, score an earlier file too."
)


def _own_rows(workspace: Workspace, model_id: str) -> dict[str, str]:
    """Name the sets of the model's own rows."""
    own = {TRAINING: "the training rows"}
    if has_rows(workspace, model_id):
        scored = ScoredRows.of(workspace, model_id)
        own |= {TEST: "the test rows"} if scored.having(TEST).any() else {}
        own |= {LATEST: month[0]} if (month := last_month(scored)) else {}
    return own


def _starts(workspace: Workspace, run: ScoreRun) -> dict[str, str]:
    """List what the file can be compared with."""
    own = _own_rows(workspace, run.model)
    others = [
        one for one in workspace.runs.of_kind(ScoreRun) if one.model == run.model and one != run
    ]
    return {role: name[0].upper() + name[1:] for role, name in own.items()} | {
        one.id: f"{one.file_name}, scored {time_text(one.created)}"
        for one in others[:_MOST_FILES]
        if isinstance(workspace.runs.status(one.id).result, ScoreResult)
    }


def card(workspace: Workspace, place: Place, run: ScoreRun) -> html.Section:
    model, starts = workspace.models.as_explained(run.model), _starts(workspace, run)
    start = place.query["before"] if place.query.get("before") in starts else TRAINING
    parts = [
        html.H2("Why did the number move?"),
        change.answer("shift"),
        toolbar(
            field("Against", menu("shift-start", starts, start), wide=True, hidden=len(starts) < 2),
            class_field("shift-class", model, place),
        ),
        chart("shift"),
        *change.options("shift", model, place),
    ]
    return html.Section(parts, className="card")


def _by_scores(workspace: Workspace, run_id: str, model_id: str, question: Question) -> list[Any]:
    """Say what the model alone can: its means, and each term's part of the shift in the score."""
    model, result = question.model, workspace.runs.status(run_id).result
    assert isinstance(result, ScoreResult)
    shifts, klass = result.check.shifts, question.klass * model.is_multiclass
    if model.is_multiclass:
        shifts = shifts[shifts["class"] == result.check.mean_scores["class"].iloc[klass]]
    names = {"new": "first", "training": "second", "shift": "gap"}
    table = shifts.rename(columns=names)[["term", *names.values()]].reset_index(drop=True)
    table["term"] = table["term"].replace(
        dict(zip(model.term_names, model.term_titles, strict=True))
    )
    said = totals_sentence(question, side_of(question, workspace, model_id, run_id, True))
    return [
        html.P([html.Strong(said), " ", _WITHOUT_ROWS], className="answer"),
        *drawn(gap_figure(model, klass, table, ("this file", "training"))),
    ]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        *change.outputs("shift"),
        *(Input(f"shift-{name}", "value") for name in ("start", "by", "class")),
        State("score-run", "data"),
        State("context", "data"),
    )
    def draw(start: str, by: str, klass: int, run_id: str, ids: dict[str, str]) -> Any:
        model_id, own = ids["model"], _own_rows(workspace, ids["model"])
        question = question_about(workspace.models.as_explained(model_id), by, klass)
        names = own.get(start) or workspace.runs.get_as(start, ScoreRun).file_name, "this file"
        if start in own and not has_rows(workspace, model_id):
            if (before := training_side(question)) is None:
                return _by_scores(workspace, run_id, model_id, question)
            after = side_of(question, workspace, model_id, run_id, True)
            return change.shown(lambda: Change(question, before, after), names)
        # Weights on one side alone would show a change between the very same rows.
        weighted = all(has_weights(workspace, model_id, one) for one in (start, run_id))
        sides = (side_of(question, workspace, model_id, one, weighted) for one in (start, run_id))
        return change.shown(lambda: Change(question, *sides), names)

    for parameter, name in (("before", "start"), ("split", "by"), ("class", "class")):
        keep_in_url(app, parameter, f"shift-{name}", as_step=False)
