"""What the charts of predicted beside observed share."""

from typing import Any

from dashboard.charts.theme import LOWERS, RAISES, plain
from dashboard.wording import moved_thing, per_exposure
from ebm_engine.model import Model, amount_text

PANELS = {"predicted": "Predicted", "observed": "Observed"}
HALVES = ([0, 0.475], [0.525, 1])


def outcome_title(model: Model, klass: int) -> str:
    return plain(moved_thing(model, klass).removeprefix("the ") + per_exposure(model), 60)


def average_key(model: Model, average: float) -> str:
    above = f'<span style="color:{RAISES}">■ above</span>'
    return (
        f'{above} or <span style="color:{LOWERS}">■ below</span> the average of '
        f"{plain(amount_text(model, average, 3), 40)}"
    )


def means_text(model: Model, predicted: float, observed: float) -> str:
    return (
        f"Predicted {plain(amount_text(model, float(predicted), 3), 40)}<br>"
        f"Observed {plain(amount_text(model, float(observed), 3), 40)}"
    )


def panel_name(name: str, on: str) -> dict[str, Any]:
    """Return the note that names a panel. `on` is "" for the first axes, or "2"."""
    place = {"xref": f"x{on} domain", "yref": f"y{on} domain", "x": 0, "y": 1}
    anchors = {"xanchor": "left", "yanchor": "bottom"}
    return {"text": f"<b>{name}</b>", "showarrow": False, **place, **anchors}
