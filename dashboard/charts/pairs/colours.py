"""The colours of a heatmap, and the bar that explains them."""

from typing import Any

from dashboard.charts.sharing import shared
from dashboard.charts.theme import LOWERS, RAISES, plain, tint
from dashboard.charts.ticks import round_numbers
from ebm_engine.model import Model, amount_text, change_text

_MOST_TICKS = 6


@shared
def diverging(middle: float = 0.5, faintest: float = 0.04) -> list[list[Any]]:
    """Return a scale that is all but transparent at `middle`, which suits a light or a dark page.

    Its steepness there keeps modest effects visible beside one large cell.
    """
    middle = min(max(middle, 0.01), 0.99)
    return [
        [0, LOWERS],
        [0.6 * middle, tint(LOWERS, 0.58)],
        [middle - 0.0001, tint(LOWERS, faintest)],
        [middle + 0.0001, tint(RAISES, faintest)],
        [middle + 0.4 * (1 - middle), tint(RAISES, 0.58)],
        [1, RAISES],
    ]


def colour_bar(title: str, **more: Any) -> dict[str, Any]:
    """`title` must already be safe markup."""
    heading = {"text": title, "side": "right", "font": {"size": 12.5}}
    return {"title": heading, "thickness": 12, "outlinewidth": 0, **more}


def outcome_colours(
    model: Model,
    title: str,
    ends: tuple[float, float],
    average: float | None,
    faintest: float = 0.04,
) -> dict[str, Any]:
    """Return a colour axis in the outcome's units. Without an `average`, it is one of changes."""
    middle = average or 0.0
    low, high = min(ends[0], middle), max(ends[1], middle)
    if not high - low > 1e-12 * abs(middle):
        low, high = middle - (abs(middle) / 10 or 1), middle + (abs(middle) / 10 or 1)
    ticks = round_numbers(low, high, _MOST_TICKS)
    text = change_text if average is None else amount_text
    texts = ["0" if average is None and not tick else text(model, tick, 6) for tick in ticks]
    return {
        "cmin": low,
        "cmax": high,
        "colorscale": diverging((middle - low) / (high - low), faintest),
        "colorbar": colour_bar(title, tickvals=ticks, ticktext=[plain(one, 30) for one in texts]),
    }
