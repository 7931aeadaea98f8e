"""One row's contributions, which lead from its baseline to its prediction."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from dashboard.charts.row_curve import CURVE_HEIGHT, add_curve
from dashboard.charts.row_scale import RowScale
from dashboard.charts.theme import (
    LINE,
    QUIET,
    Figure,
    axis,
    direction_key,
    figure,
    hover,
    label_axis,
    message_figure,
    plain,
    plain_term,
    rows_text,
    sign_colour,
    zero_line,
)
from dashboard.wording import shortened
from ebm_engine.explain import RowAccount
from ebm_engine.model import BY_TERM, Model, amount_text, class_titles
from ebm_engine.text import number_text

TOP = 15
_BAR_HEIGHT, _MOST_HOVERED_VALUES = 24, 12
_BAR = {
    "type": "bar",
    "orientation": "h",
    "textposition": "outside",
    "cliponaxis": False,
    "constraintext": "none",
}


class _Bar(NamedTuple):
    label: str
    value: float
    hover: str
    opens: list[str] | None = None  # the term, and its kind
    factor: float | None = None


def _factor(account: RowAccount, parts: Any) -> float | None:
    """Give what these parts together multiply the baseline by. A chart with no style only adds."""
    if account.style is None or account.factors is None:
        return None
    return float(np.prod(account.factors[parts]))


def _with_factor(change: str, factor: float | None) -> str:
    if factor is None:
        return change
    return f"{change} (×{f'{factor:.3f}' if 0.01 <= factor < 10 else number_text(factor, 3)})"


def _starting_bars(account: RowAccount, scale: RowScale) -> list[_Bar]:
    """List the intercept and any offset, which are bars only in a chart with no style."""
    about = "The score before any feature is known."
    text = f"<b>Baseline</b> {plain(scale.level(account.intercept, 6))}<br>{about}"
    bars = [_Bar("Baseline", account.intercept, text)]
    if account.offset is not None:
        name = "init_score"
        if exposure := account.model.schema.exposure:
            title, amount = account.model.title(exposure.name), account.exposure_text or ""
            name = f"{plain(title, 30)} = {plain(amount, 30)} (exposure)"
        text = f"<b>{name}</b><br>Adds {plain(scale.change(account.offset, 6))}"
        bars.append(_Bar(name, account.offset, text))
    return bars


def _part_bar(account: RowAccount, scale: RowScale, line: Any) -> _Bar:
    model, part = account.model, account.parts[line.Index]
    label, said = plain_term(line.title, 40), [f"<b>{plain(line.title)}</b>"]
    if line.value:
        label += f" = <b>{plain(line.value, 48)}</b>"
        said = [f"<b>{plain(line.title)} = {plain(line.value)}</b>"]
    else:
        values = list(account.values_in(part).items())
        label += f" ({len(values):,} together)"
        said += [plain(" = ".join(one)) for one in values[:_MOST_HOVERED_VALUES]]
    said.append(f"Adds {plain(scale.change(line.contribution, 6))}")
    if (factor := _factor(account, line.Index)) is not None:
        said.append(f"Multiplies the prediction by {number_text(factor, 5)}")
    if account.by != BY_TERM and any(model.terms[at].is_pair for at in part.shares):
        said.append("This includes its share of the pairs that it is in")
    said += [] if pd.isna(line.rows) else [f"{rows_text(line.rows)} like it"]
    said += [f"⚠ {line.note}"] * bool(line.note)
    term = account.leading_term(part)
    opens = [model.term_names[term], "pair" if model.terms[term].is_pair else "feature"]
    return _Bar(label + " ⚠" * bool(line.note), line.contribution, "<br>".join(said), opens, factor)


def _bars(account: RowAccount, scale: RowScale, show_all: bool) -> list[_Bar]:
    lines = account.lines
    shown = lines if show_all or len(lines) <= TOP + 1 else lines.head(TOP)
    bars = [] if account.style else _starting_bars(account, scale)
    bars += [_part_bar(account, scale, line) for line in shown.itertuples()]
    if len(rest := lines["contribution"].iloc[len(shown) :]):
        others = "terms" if account.by == BY_TERM else "reasons"
        name, total = f"All other {others} ({len(rest):,})", float(rest.sum())
        sizes = f"Add {scale.change(total, 6)}", f"The largest is {scale.change(rest.iloc[0])}"
        text = "<br>".join([f"<b>{name}</b>", *map(plain, sizes)])
        bars.append(_Bar(name, total, text, factor=_factor(account, rest.index)))
    return bars


def _headline(account: RowAccount, actual: str | None) -> str:
    model = account.model
    said = f"{shortened(account.outcome, 56)}: {amount_text(model, account.expected)}"
    remarks = [] if actual is None else [f"actually {shortened(actual, 24)}"]
    if model.classes is not None:
        predicted = class_titles(model)[account.outputs.class_positions[0]]
        remarks.insert(0, f"predicted {shortened(predicted, 24)}")
    if account.without_exposure:
        said += f", as {account.without_exposure}"
    opening = "Probability of" if model.predicts_chances else "Predicted"
    return f"{opening} {said}" + f" ({', '.join(remarks)})" * bool(remarks)


def _subtitle(account: RowAccount, scale: RowScale) -> str:
    moved = "the rate" if account.without_exposure else scale.moved
    if not (account.style and account.is_one_sided):
        return f"Each {'term' if account.by == BY_TERM else 'bar'} {direction_key(moved)}"
    verb = "lowers" if account.style.is_downward(account.model) else "raises"
    return f"Only what {verb} {plain(moved, 60)}, so the bars do not add up to the prediction"


def _total_bar(account: RowAccount, scale: RowScale, origin: float) -> tuple[str, dict[str, Any]]:
    """Give the last line's label, and its bar from the origin of the others to their sum."""
    level, prediction = scale.level(account.total), amount_text(account.model, account.expected)
    length = account.total - account.baseline if account.style else account.total
    label, text = "Sum", level
    if account.style and scale.is_outcome:
        name = "Chance" if account.model.predicts_chances else "Prediction"
        label = f"{'Rate' if account.without_exposure else name}: {plain(level, 40)}"
        text = _with_factor(scale.change(length), _factor(account, slice(None)))
    said = f"<b>The baseline and all the rest</b> {plain(scale.level(account.total, 7))}<br>"
    said += "Without the exposure" if account.without_exposure else f"Gives {plain(prediction)}"
    return f"<b>{label}</b>", _BAR | hover([said]) | {
        "name": "Sum",
        "x": [length * scale.factor],
        "base": [origin],
        "text": [f"<b>{plain(text, 40)}</b>"],
        "marker": {"color": LINE},
    }


def _baseline_label(text: str, origin: float, ends: list[float]) -> dict[str, Any]:
    third = min(int(3 * (origin - ends[0]) / (ends[1] - ends[0])), 2)
    return {
        "text": f"Baseline: <b>{plain(text, 40)}</b>",
        "showarrow": False,
        "x": origin,
        "xanchor": ("left", "center", "right")[third],
        "yref": "paper",
        "y": 1,
        "yanchor": "bottom",
    }


def _table(account: RowAccount, scale: RowScale) -> pd.DataFrame:
    fixed = {"Baseline": account.intercept, "Exposure or init_score": account.offset}
    if account.style:
        fixed = {} if account.is_one_sided else {"Baseline": account.baseline}
    start = [{"name": name, "contribution": one} for name, one in fixed.items() if one is not None]
    lines, columns = account.lines, ["name", "value", "contribution", "unit", "rows", "note"]
    if account.style and account.factors is not None:
        lines, columns = lines.assign(factor=account.factors[lines.index]), [*columns, "factor"]
    table = pd.concat([pd.DataFrame(start), lines])
    table = table.assign(contribution=table["contribution"] * scale.factor, unit=scale.unit)
    return table[columns].rename(columns={"name": account.by})


def contributions_figure(
    model: Model,
    account: RowAccount,
    actual: str | None = None,
    *,
    waterfall: bool = False,
    show_all: bool = False,
) -> Figure:
    """Draw the bars from a line at the baseline or, if the account has no style, from zero."""
    scale, title = RowScale.of(account), _headline(account, actual)
    if not (bars := _bars(account, scale, show_all)):
        return message_figure(title)
    labels, effects, texts, opens, _ = map(list, zip(*bars, strict=True))
    # Single bars are drawn as changes, since one by itself could seem to lead below 0%.
    of_change = bool(account.style) and (
        account.is_one_sided or (scale.is_outcome and not waterfall)
    )
    origin = account.baseline * scale.factor if account.style and not of_change else 0.0
    values = np.array(effects) * scale.factor
    bases = origin + (values.cumsum() - values) * waterfall
    colours = [sign_colour(value) for value in values]
    traces: list[dict[str, Any]] = [
        _BAR
        | hover(texts)
        | {
            "name": "Contributions",
            "x": values.tolist(),
            "y": list(range(len(values))),
            "base": bases.tolist(),
            "customdata": opens,
            "text": [plain(_with_factor(scale.change(bar.value), bar.factor), 40) for bar in bars],
            "marker": {"color": colours if account.style else [QUIET, *colours[1:]]},
        }
    ]
    reach = [*(bases + values), origin]
    if not account.is_one_sided:
        label, total = _total_bar(account, scale, origin)
        traces.append(total | {"y": [len(labels)]})
        labels.append(label)
        reach.append(origin + total["x"][0])
    room = 0.13 * float(np.ptp(reach)) or 1.0
    ends = [float(min(reach)) - room * bool((values < 0).any()), float(max(reach)) + room]
    measured = "Change in " * of_change + scale.title(of_change=of_change)
    layout: dict[str, Any] = {
        "xaxis": axis(plain(measured, 110), range=ends, fixedrange=True),
        "yaxis": label_axis(labels, fixedrange=True),
        "shapes": [zero_line("x", origin) | {"line": {"color": QUIET, "width": 1.5}}],
        "annotations": [],
    }
    top, bars_height = 64, _BAR_HEIGHT * max(len(labels), 2)
    if account.style and not account.is_one_sided:
        layout["annotations"].append(_baseline_label(scale.level(account.baseline), origin, ends))
        top += 20
    has_curve = not (scale.is_outcome or account.without_exposure or account.is_one_sided)
    if has_curve:
        add_curve(account, traces, layout, bars_height)
    return figure(
        traces,
        _table(account, scale),
        title,
        _subtitle(account, scale),
        top + 61 + bars_height + CURVE_HEIGHT * has_curve,
        bargap=0.25,
        barmode="overlay",
        margin={"l": 190, "r": 24, "t": top, "b": 50},
        **layout,
    )
