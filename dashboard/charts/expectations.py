"""What happened against what was expected: by band, by one column and by two."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.classes import interval_bars
from dashboard.charts.expectation_words import (
    Line,
    group_words,
    groups_of,
    is_off,
    is_relative,
    mean_of,
    mean_text,
    miss_words,
)
from dashboard.charts.theme import (
    INK,
    LINE,
    LOWERS,
    OBSERVED,
    RAISES,
    SERIES,
    SOFT,
    Figure,
    axis,
    figure,
    hover,
    label_axis,
    plain,
    tint,
)
from dashboard.wording import shortened, signed
from ebm_engine.evaluation import group_title
from ebm_engine.model import Model, axis_title, outcome_unit
from ebm_engine.text import count, number_text

_TOTALS = ("actual", "actual_lower", "actual_upper", "expected", "other")
_THIN_SHARE = 0.1  # of the average group's exposure
_MOST_WRITTEN_COLUMNS = 14


def _with_means(table: pd.DataFrame) -> pd.DataFrame:
    exposure = table["exposure"].where(table["exposure"] > 0)
    return table.assign(**{f"mean_{key}": table[key] / exposure for key in _TOTALS if key in table})


def _tip(model: Model, heading: str, line: Line, rival: str = "") -> str:
    ends = " to ".join(mean_text(model, line, f"actual_{end}") for end in ("lower", "upper"))
    lines = [
        count(line["rows"], "row")
        + f", exposure {number_text(line['exposure'], 4)}" * model.is_rate,
        f"Actual {mean_text(model, line)} ({ends})",
        f"Expected {mean_text(model, line, 'expected')}",
        *([f"{shortened(rival, 40)}: {mean_text(model, line, 'other')}"] if rival else []),
        f"In total {number_text(line['actual'], 5)} against {number_text(line['expected'], 5)}: "
        + miss_words(model, line),
    ]
    return "<br>".join([f"<b>{plain(heading)}</b>", *map(plain, lines)])


def _mean_traces(
    table: pd.DataFrame, tips: list[str], names: Mapping[str, str], is_joined: bool = True
) -> list[dict[str, Any]]:
    """Draw each named prediction, and then the actual means with their intervals."""
    shared = {"type": "scatter", "x": list(range(len(table))), **hover(tips)}
    dash = {"symbol": "line-ew", "size": 16}
    predicted = [
        {
            **shared,
            "name": plain(name, 30),
            "y": table[f"mean_{key}"].tolist(),
            "mode": "lines" if is_joined else "markers",
            "line": {"color": colour, "width": 2.5, "dash": style},
            "marker": dash | {"line": {"color": colour, "width": 3}},
        }
        for (key, name), colour, style in zip(
            names.items(), (LINE, SERIES[2]), ("solid", "dash"), strict=False
        )
    ]
    actual = {
        **shared,
        "name": "Actual",
        "y": table["mean_actual"].tolist(),
        "mode": "markers",
        "marker": {"color": OBSERVED, "size": 8},
        "error_y": interval_bars(table, "mean_actual", OBSERVED),
    }
    return [*predicted, actual]


def _mean_axis(model: Model, klass: int, table: pd.DataFrame, **more: Any) -> dict[str, Any]:
    """Make the axis of the means. Groups of a few rows set its range only if they look off."""
    solid = table[table["exposure"] >= _THIN_SHARE * table["exposure"].mean()]
    means = solid.filter(like="mean_").to_numpy().ravel()
    means = np.append(means, table["mean_expected"].quantile([0.1, 0.9]))
    means = np.append(means, table.loc[is_off(table), ["mean_actual", "mean_expected"]])
    low, high = np.nanmin(means), np.nanmax(means)
    low = 0 if 0 <= low < high / 2 else low
    room = 0.06 * (high - low) or abs(high) / 10 or 1
    words, unit = mean_of(model, klass), outcome_unit(model)
    if model.predicts_chances:
        more["tickformat"], unit = ".2~%", ""
    title = plain(words[0].upper() + words[1:], 50) + plain(f" ({unit})", 24) * bool(
        unit and not model.is_rate
    )
    return axis(title, range=[float(low - room), float(high + room)], **more)


def _banded_figure(
    model: Model, klass: int, table: pd.DataFrame, title: str, across: str, rival: str = ""
) -> Figure:
    table = _with_means(table)
    tips = [_tip(model, f"Band {line['band']}", line, rival) for line in table.to_dict("records")]
    names = {"expected": "This model", "other": rival} if rival else {"expected": "Expected"}
    ticks = {"tickvals": list(range(len(table))), "ticktext": [str(one) for one in table["band"]]}
    return figure(
        _mean_traces(table, tips, names),
        table,
        title,
        f"Bands of equal {'exposure' if model.is_rate else 'size'}, with 95&#37; intervals",
        400,
        xaxis=axis(across, showgrid=False, **ticks),
        yaxis=_mean_axis(model, klass, table),
        showlegend=True,
    )


def lift_figure(model: Model, klass: int, table: pd.DataFrame) -> Figure:
    across = "From the lowest predictions to the highest"
    return _banded_figure(model, klass, table, "Actual against expected, by prediction", across)


def double_lift_figure(model: Model, klass: int, table: pd.DataFrame, rival: str) -> Figure:
    across = "From where this model is the lower to where it is the higher"
    return _banded_figure(model, klass, table, "Double lift", across, rival)


def _opens(names: Sequence[str], line: Line) -> str:
    return json.dumps({"columns": list(names), "groups": groups_of(line)})


def by_column_figure(
    model: Model, klass: int, table: pd.DataFrame, name: str, is_ordered: bool
) -> Figure:
    """Draw each group's means above its exposure. A point's `customdata` selects its rows."""
    table = _with_means(table).assign(beyond_chance=is_off(table))
    lines = table.to_dict("records")
    tips = [_tip(model, group_words(model, [name], groups_of(line)), line) for line in lines]
    opens = {"customdata": [_opens([name], line) for line in lines]}
    traces = [
        one | opens for one in _mean_traces(table, tips, {"expected": "Expected"}, is_ordered)
    ]
    off = table[table["beyond_chance"]]
    rings = {
        "type": "scatter",
        "mode": "markers",
        "name": "Looks off",
        "x": off.index.tolist(),
        "y": off["mean_actual"].tolist(),
        "marker": {"color": RAISES, "size": 16, "symbol": "circle-open", "line": {"width": 2}},
        "hoverinfo": "skip",
    }
    size = "Exposure" if model.is_rate else "Weight" if model.schema.weight else "Rows"
    sizes = {
        "type": "bar",
        "name": size,
        "x": list(range(len(table))),
        "y": table["exposure"].tolist(),
        "yaxis": "y2",
        "marker": {"color": SOFT},
        "showlegend": False,
        **opens,
        **hover(tips),
    }
    labels = [plain(group_title(model, name, group), 26) for group in table["group"]]
    ticks = {"tickvals": list(range(len(table))), "ticktext": labels, "showgrid": False}
    return figure(
        [*traces, rings, sizes],
        table,
        f"Actual against expected, by {shortened(model.title(name), 40)}",
        "With 95&#37; intervals",
        480,
        xaxis=axis(plain(axis_title(model, name), 60), anchor="y2", **ticks),
        yaxis=_mean_axis(model, klass, table, domain=[0.22, 1]),
        yaxis2=axis(size, domain=[0, 0.16], nticks=3),
        showlegend=True,
    )


def by_two_columns_figure(
    model: Model, table: pd.DataFrame, names: Sequence[str], labels: Sequence[Sequence[str]]
) -> Figure:
    """Draw each cell's miss. Only one beyond chance has colour, so that thin cells stay quiet."""
    table = _with_means(table).assign(beyond_chance=is_off(table))
    is_ratio = is_relative(model, table["actual"].min(), table["expected"].min())
    misses = table["ratio"] - 1 if is_ratio else table["mean_actual"] - table["mean_expected"]
    misses *= 100 if model.predicts_chances else 1
    table = table.assign(miss=misses)
    unit = "" if is_ratio or not outcome_unit(model) else f", in {plain(outcome_unit(model), 24)}"
    shape = (len(labels[1]), len(labels[0]))
    colours, texts, tips, opens = (np.full(shape, None) for _ in range(4))
    is_written = shape[1] <= _MOST_WRITTEN_COLUMNS
    for line in table.to_dict("records"):
        cell = labels[1].index(line["second_group"]), labels[0].index(line["group"])
        text = f"{line['miss']:+z.0%}" if is_ratio else signed(line["miss"], 2)
        text = plain(text.replace("-", "\u2212"))
        colours[cell] = line["miss"] if line["beyond_chance"] else 0
        texts[cell] = (f"<b>{text}</b>" if line["beyond_chance"] else text) * is_written
        tips[cell] = _tip(model, group_words(model, names, groups_of(line)), line)
        opens[cell] = _opens(names, line)
    reach = float(misses[table["beyond_chance"]].abs().median()) * 2 if is_off(table).any() else 1
    cells = {
        "type": "heatmap",
        "name": "Misses",
        "z": colours.tolist(),
        "text": [[text or "" for text in line] for line in texts],
        "texttemplate": "%{text}",
        "textfont": {"color": INK, "size": 11},
        "customdata": opens.tolist(),
        "colorscale": [  # see-through, so that the page's ink reads on them in light and dark
            [0, tint(LOWERS, 0.65)],
            [0.499, tint(LOWERS, 0.25)],
            [0.5, "rgba(128, 134, 150, 0.12)"],
            [0.501, tint(RAISES, 0.25)],
            [1, tint(RAISES, 0.65)],
        ],
        "zmin": -reach,
        "zmax": reach,
        "showscale": False,
        "hoverongaps": False,
        "xgap": 2,
        "ygap": 2,
        **hover(tips.tolist()),
    }
    across, down = (
        [plain(group_title(model, name, label), 26) for label in own]
        for name, own in zip(names, labels, strict=True)
    )
    titles = [plain(axis_title(model, name), 40) for name in names]
    return figure(
        [cells],
        table,
        "Actual against expected, by two columns",
        f'<span style="color:{RAISES}">■ more</span> or <span style="color:{LOWERS}">■ less</span> '
        f"happened than expected{unit}. Grey is within chance, or has too few rows",
        max(360, 220 + 32 * len(down)),
        xaxis=axis(titles[0], tickvals=list(range(len(across))), ticktext=across, showgrid=False),
        yaxis=label_axis(down, title=titles[1], range=[len(down) - 0.5, -0.5]),
    )
