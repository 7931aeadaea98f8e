"""The controls of a time to an event: its event column, the value that is the event, a horizon."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, State, dcc

from dashboard.storage import Workspace
from dashboard.storage.datasets import StoredTable
from dashboard.ui.components.controls import field, menu, options
from dashboard.ui.components.typed import typed_number
from ebm_engine import ParameterError
from ebm_engine.arrays import Floats
from ebm_engine.data import assumed_event, levels_in_order
from ebm_engine.model import CoxLoss, percent, times_and_events
from ebm_engine.text import count, level_name, number_text

SURVIVAL = "survival"
CONTROLS = ("event", "event_level", "horizon")
_MOST_OFFERED = 20


def _levels(table: StoredTable, name: str | None) -> list[str]:
    is_known = (
        name is not None and name in table.frame and table.column(name).distinct <= _MOST_OFFERED
    )
    return levels_in_order(table.frame[name]) if is_known else []


def _likely(levels: list[str]) -> str | None:
    """Programs differ on which of 1 and 2 is the event, so the user must say."""
    return None if levels == ["1", "2"] else assumed_event(levels)


def fields(
    table: StoredTable, recipe: Mapping[str, Any], parameters: Mapping[str, Any]
) -> list[Any]:
    names = [one.name for one in table.columns if one.name != recipe.get("target")]
    event = recipe.get("event") if recipe.get("event") in names else None
    levels, horizon = _levels(table, event), parameters.get("horizon")
    level = recipe.get("event_level") if recipe.get("event_level") in levels else _likely(levels)
    box = dcc.Input(
        "" if horizon is None else level_name(horizon),
        id="train-horizon",
        placeholder="Automatic",
        autoComplete="off",
    )
    return [
        field(
            "Event column",
            menu("train-event", names, event, placeholder="Choose a column", searchable=True),
            "Whether the event came at that time. Other rows were only followed until then.",
            hidden=True,
        ),
        field(
            "The event is",
            menu("train-event_level", levels, level, placeholder="Choose"),
            hidden=True,
        ),
        field("Give risks by the time", box, "In the unit of the time column.", hidden=True),
    ]


def recipe_part(table: StoredTable, form: Mapping[str, Any]) -> dict[str, Any]:
    if form["event"] is None:
        raise ParameterError("Choose the column that says whether the event happened.")
    if form["event_level"] is None and 0 < table.column(form["event"]).distinct <= 2:
        raise ParameterError("Choose the value that stands for the event.")
    return {"event": table.column(form["event"]).name, "event_level": form["event_level"]}


def parameters(form: Mapping[str, Any]) -> dict[str, Any]:
    typed = (form["horizon"] or "").strip()
    return {"objective": CoxLoss.objective} | (
        {"horizon": typed_number("The time", typed)} if typed else {}
    )


def summary(signed: Floats) -> str:
    times, events = times_and_events(signed)
    return (
        f"{count(int(events.sum()), 'event')} ({percent(events.mean())}), and {(~events).sum():,} "
        f"censored. Times run from {number_text(times.min())} to {number_text(times.max())}."
    )


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        Output("train-event_level", "options"),
        Output("train-event_level", "value"),
        Input("train-event", "value"),
        State("train-event_level", "value"),
        State("context", "data"),
    )
    def offer(name: str | None, chosen: str | None, ids: dict[str, str]) -> Any:
        levels = _levels(workspace.datasets.table(ids["data"]), name)
        return options(levels), chosen if chosen in levels else _likely(levels)
