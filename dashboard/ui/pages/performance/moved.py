"""Why the mean prediction differs between two periods, or two groups of rows."""

from typing import Any

from dash import Dash, Input, Output, State, html

from dashboard.services.changes import Division, change_among, is_date, question_about
from dashboard.services.place import Place
from dashboard.services.scored_rows import ScoredRows
from dashboard.storage import Workspace
from dashboard.ui.components import change
from dashboard.ui.components.chart import chart
from dashboard.ui.components.controls import (
    class_field,
    field,
    keep_in_url,
    menu,
    options,
    switch,
    toolbar,
)
from dashboard.ui.pages.performance.columns import column_choices
from dashboard.wording import time_column, weights_remark
from ebm_engine.evaluation import PERIODS
from ebm_engine.studies import TEST, TRAINING

_ROWS = {"all": "Training and test rows", TEST: "Test rows only"}
_SIDES = ("before", "after")


def _usual_column(scored: ScoredRows, names: list[str]) -> str:
    """Choose the dates, or else a feature with levels."""
    likely = [time_column(scored.model), *(name for name in names if is_date(scored.data[name]))]
    likely += [one.name for one in sorted(scored.model.features, key=lambda f: not f.has_levels)]
    return next(name for name in likely if name in names)


def layout(scored: ScoredRows, place: Place) -> list[Any]:
    model, query = scored.model, place.query
    columns = column_choices(model, scored.data.columns.drop([model.target_name]))
    name = query["column"] if query.get("column") in columns else _usual_column(scored, [*columns])
    period = query["period"] if query.get("period") in PERIODS else "month"
    division = Division.of(model, scored.data[name], period)
    sides = [
        field(
            label,
            menu(
                f"moved-{side}",
                choices,
                next((at for at in choices if str(at) == query.get(side)), usual),
                searchable=True,
            ),
        )
        for side, label, choices, usual in zip(
            _SIDES,
            ("From", "To"),
            (division.starts(), division.choices()),
            division.usual(),
            strict=True,
        )
    ]
    units = menu("moved-period", {unit: unit.title() for unit in PERIODS}, period)
    rows = switch("moved-rows", _ROWS, query.get("rows") if query.get("rows") in _ROWS else None)
    about = (
        "The model has learned from the training rows, so it leaves less unexplained there than "
        f"it would in new rows.{weights_remark(model)}"
    )
    parts = [
        html.H2("Why did the number move?"),
        change.answer("moved"),
        toolbar(
            field("Periods or groups of", menu("moved-column", columns, name), wide=True),
            field("Period", units, hidden=not division.is_time),
            *sides,
            class_field("moved-class", model, place),
        ),
        chart("moved"),
        *change.options("moved", model, place, field("Rows", rows, about, wide=True)),
    ]
    return [html.Section(parts, className="card")]


def register(app: Dash, workspace: Workspace) -> None:
    context = State("context", "data")
    dividing = [Input(f"moved-{name}", "value") for name in ("column", "period")]

    @app.callback(
        *(Output(f"moved-{side}", part) for part in ("options", "value") for side in _SIDES),
        Output("moved-period-field", "hidden"),
        *dividing,
        context,
        prevent_initial_call=True,
    )
    def offer(name: str, period: str, ids: dict[str, str]) -> Any:
        scored = ScoredRows.of(workspace, ids["model"])
        division = Division.of(scored.model, scored.data[name], period)
        offered = options(division.starts()), options(division.choices())
        return *offered, *division.usual(), not division.is_time

    @app.callback(
        *change.outputs("moved"),
        *dividing,
        *(Input(f"moved-{name}", "value") for name in (*_SIDES, "by", "class", "rows")),
        context,
    )
    def draw(*given: Any) -> Any:
        name, period, before, after, by, klass, rows, ids = given
        scored = ScoredRows.of(workspace, ids["model"])
        division = Division.of(scored.model, scored.data[name], period)
        if before == after or before not in division.starts() or after not in division.choices():
            return change.refused("Choose two different periods or groups.")
        used = scored.having(TEST) if rows == TEST else scored.having(TRAINING, TEST)
        sides = [side & used for side in division.rows(before, after)]
        question = question_about(scored.model, by, klass)
        return change.shown(
            lambda: change_among(workspace, ids["model"], question, *sides),
            division.titles(before, after),
        )

    keep_in_url(app, "column", "moved-column")
    keep_in_url(app, "split", "moved-by", as_step=False)
    for name in ("period", *_SIDES, "class", "rows"):
        keep_in_url(app, name, f"moved-{name}", as_step=False)
