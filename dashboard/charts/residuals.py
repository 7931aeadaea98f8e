"""How well a regression does, row by row. A point's `customdata` is its row's number."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from dashboard.charts.classes import interval_bars
from dashboard.charts.marks import pointer, warning
from dashboard.charts.theme import (
    LINE,
    QUIET,
    RAISES,
    Figure,
    axis,
    figure,
    hover,
    plain,
    zero_line,
)
from ebm_engine.evaluation import estimate_columns, group_title, mean_estimate, segments
from ebm_engine.model import (
    Model,
    amount_text,
    axis_title,
    change_text,
    outcome_name,
    outcome_unit,
    shown_value,
)
from ebm_engine.text import count

_MOST_POINTS, _LARGEST_MISSES = 2000, 50
_BANDS = 12


def _thinned(table: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    if len(table) <= _MOST_POINTS:
        return table, f"All {len(table):,} test rows"
    worst = table["residual"].abs().nlargest(_LARGEST_MISSES).index
    shown = table.loc[table.sample(_MOST_POINTS, random_state=0).index.union(worst)]
    return (
        shown,
        f"A sample of {_MOST_POINTS:,} of {len(table):,} test rows, and the {_LARGEST_MISSES} "
        "worst",
    )


def _dots(
    model: Model, shown: pd.DataFrame, x: list[Any], y: str, extra: list[str] | None = None
) -> dict[str, Any]:
    texts = [
        f"<b>Row {row + 1:,}</b><br>Actual {plain(amount_text(model, actual, 6))}, predicted "
        f"{plain(amount_text(model, predicted, 6))}"
        f"<br>Miss {plain(change_text(model, residual, 4))}{more}"
        for (row, actual, predicted, residual), more in zip(
            shown[["actual", "predicted", "residual"]].itertuples(),
            extra or [""] * len(shown),
            strict=True,
        )
    ]
    marker = {"color": LINE, "size": 5, "opacity": 0.35 if len(shown) > 300 else 0.7}
    places = {"x": x, "y": shown[y].tolist(), "customdata": (shown.index + 1).tolist()}
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "Rows",
        "marker": marker,
        **places,
        **hover(texts),
    }


def _unit(model: Model) -> str:
    return plain(f" ({unit})", 24) if (unit := outcome_unit(model)) else ""


def predicted_figure(model: Model, table: pd.DataFrame) -> Figure:
    """Draw the predicted values against the actual ones.

    `table` is `Performance.residuals`, indexed by each row's position in the data set.
    """
    (shown, scope), target = _thinned(table), plain(outcome_name(model), 40) + _unit(model)
    ends = [float(shown["predicted"].min()), float(shown["predicted"].max())]
    perfect = {"type": "line", "x0": ends[0], "y0": ends[0], "x1": ends[1], "y1": ends[1]}
    marks = [
        pointer(warning(one.kind), ends[0], one.value, across=70, up=-24)
        for one in model.findings or ()
        if one.feature == model.target_name and isinstance(one.value, float) and not one.rows
    ]
    return figure(
        [_dots(model, shown, shown["predicted"].tolist(), "actual")],
        shown.assign(row=shown.index + 1),
        "Predicted against actual",
        scope,
        440,
        xaxis=axis(f"Predicted {target}"),
        yaxis=axis(f"Actual {target}"),
        shapes=[perfect | {"line": {"color": QUIET, "width": 1, "dash": "dash"}}],
        annotations=marks,
    )


def residual_figure(model: Model, table: pd.DataFrame, column: pd.Series | None = None) -> Figure:
    """Draw the residuals against a column or the prediction, with each band's or level's mean."""
    shown, scope = _thinned(table)
    against, name = (table["predicted"], "") if column is None else (column, str(column.name))
    title = plain(axis_title(model, name), 50) if name else f"Prediction{_unit(model)}"
    layout: dict[str, Any] = {}
    if types.is_numeric_dtype(against) or types.is_datetime64_any_dtype(against):
        places = against
        bands = (
            against.rank(method="min", pct=True) * min(_BANDS, max(1, len(table) // 20))
        ).apply(np.ceil)
        if absent := int(against.isna().sum()):
            scope += f"; {absent:,} without a value are not drawn"
    else:
        groups = segments(against)
        bands = pd.Series(groups.codes, table.index)
        places = bands + np.random.default_rng(0).uniform(-0.25, 0.25, len(table))
        layout = {
            "tickvals": list(range(len(groups.labels))),
            "ticktext": [plain(group_title(model, name, text), 16) for text in groups.labels],
        }
    means = pd.DataFrame(
        [
            {"at": band if layout else places[part.index].median(), "rows": len(part)}
            | estimate_columns({"mean": mean_estimate(part.to_numpy(), np.ones(len(part)))})
            for band, part in table["residual"].groupby(bands)
        ],
        columns=["at", "rows", "mean", "mean_lower", "mean_upper"],
    )
    trend = {
        "type": "scatter",
        "mode": "markers" if layout else "lines+markers",
        "name": "Mean",
        "x": means["at"].tolist(),
        "y": means["mean"].tolist(),
        "error_y": interval_bars(means, "mean", RAISES),
        "marker": {"color": RAISES, "size": 8},
        **hover(
            [
                f"Mean miss {plain(change_text(model, mean, 4))}<br>{count(rows, 'row')}"
                for mean, rows in zip(means["mean"], means["rows"], strict=True)
            ]
        ),
    }
    values = [
        f"<br>{plain(model.title(name), 30)}: {plain(shown_value(model, name, value), 30)}"
        * bool(name)
        for value in against[shown.index]
    ]
    return figure(
        [_dots(model, shown, places[shown.index].tolist(), "residual", values), trend],
        shown.assign(row=shown.index + 1, against=against),
        "Misses (residuals), and their mean",
        scope,
        440,
        xaxis=axis(title, **layout),
        yaxis=axis(f"Actual less predicted{_unit(model)}"),
        shapes=[zero_line("y")],
    )
