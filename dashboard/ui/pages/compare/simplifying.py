"""Smaller models, and what each would cost."""

from typing import Any

from dash import Dash, Input, Output, State, html, no_update

from dashboard.charts.studies import sizes_figure
from dashboard.services.place import url
from dashboard.services.remedies import retrain_with
from dashboard.storage import Workspace
from dashboard.storage.records import RunKind, SimplifyRun
from dashboard.storage.status import Status
from dashboard.ui.components.chart import chart, chart_outputs, drawn
from dashboard.ui.components.controls import field, menu, toolbar
from dashboard.ui.components.jobs import launch
from dashboard.ui.pages.compare.watching import start_study, study_lines
from dashboard.wording import time_column
from ebm_engine.model import Model
from ebm_engine.text import count


def controls(model: Model, shown: SimplifyRun | None) -> list[Any]:
    judge = "loss on later training rows" if time_column(model) else "out-of-bag loss"
    about = (
        "Drops the weakest terms and refits, again and again. Each size is judged by its "
        f"{judge}, so the test rows play no part."
    )
    return [
        toolbar(html.Button("Find smaller models", id="simplify-start", className="primary")),
        html.P(about, className="muted"),
    ]


def _loss_name(model: Model, status: Status) -> str:
    return f"{'Cross-validated' if status.study_scope else 'Out-of-bag'} {model.loss.name}"


def _term_title(model: Model, term: str) -> str:
    """A smaller model may have a pair that this one lacks, and a column's name may hold " & "."""
    names = {feature.name for feature in model.features}
    parts = term.split(" & ")
    splits = ([" & ".join(parts[:at]), " & ".join(parts[at:])] for at in range(1, len(parts)))
    own = [term] if term in names else next(filter(names.issuperset, splits), [term])
    return " & ".join(map(model.title, own))


def result(model: Model, status: Status) -> list[Any]:
    lines = status.study_lines
    if status.is_active:
        return [chart("sizes-so-far", sizes_figure(lines, _loss_name(model, status), None))]
    whole = lines[0]["loss"] or 1
    choices = {
        at: f"{count(line['terms'], 'term')}: loss {line['loss'] / whole - 1:+.2%}"
        for at, line in enumerate(lines)
    }
    # A size below one that is measurably worse only passes because its loss is noisier.
    worse = (at for at, line in enumerate(lines) if line["is_measurably_worse"])
    smallest = next(worse, len(lines)) - 1
    use = html.Button("Train this model", id="simplify-use", className="primary")
    return [
        chart("sizes"),
        toolbar(field("Size", menu("size", choices, smallest, searchable=False), wide=True), use),
        html.P(id="size-terms", className="muted"),
        html.P(status.study_scope or None, className="muted"),
    ]


def register(app: Dash, workspace: Workspace) -> None:
    study, context = State("study-run", "data"), State("context", "data")

    @app.callback(Input("simplify-start", "n_clicks"), context, prevent_initial_call=True)
    def start(_: int, ids: dict[str, str]) -> None:
        start_study(workspace, ids, RunKind.SIMPLIFY)

    @app.callback(Output("size", "value"), Input("sizes", "clickData"), prevent_initial_call=True)
    def pick(click: dict[str, Any] | None) -> Any:
        return click["points"][0]["customdata"] if click else no_update

    @app.callback(
        *chart_outputs("sizes"),
        Output("size-terms", "children"),
        Input("size", "value"),
        study,
        context,
    )
    def draw(chosen: int, run_id: str, ids: dict[str, str]) -> Any:
        status = workspace.runs.status(run_id)
        model, lines = workspace.models.model(ids["model"]), status.study_lines
        titles = (_term_title(model, term) for term in lines[chosen]["term_names"])
        name, kept = _loss_name(model, status), f"It keeps {', '.join(titles)}."
        return *drawn(sizes_figure(lines, name, chosen)), kept

    @app.callback(
        Input("simplify-use", "n_clicks"),
        State("size", "value"),
        study,
        context,
        prevent_initial_call=True,
    )
    def use(_: int, chosen: int, run_id: str, ids: dict[str, str]) -> None:
        model, line = workspace.models.get(ids["model"]), study_lines(workspace, run_id)[chosen]
        change = f"Simplified to {count(line['terms'], 'term')}"
        new = retrain_with(workspace, model, change, line["params"])
        launch(new, url("compare", **ids, view="models", run=new))
