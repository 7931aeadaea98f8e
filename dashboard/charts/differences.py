"""The difference between two scores, term by term: of two rows, or of two groups' means."""

from typing import Any

import numpy as np
import pandas as pd

from dashboard.charts.theme import (
    LINE,
    Figure,
    axis,
    direction_key,
    figure,
    hover,
    label_axis,
    plain,
    plain_term,
    sign_colour,
    zero_line,
)
from dashboard.wording import moved_thing, prediction_text, score_name, shortened, signed
from ebm_engine.explain import RowAccount
from ebm_engine.model import Model, outcome_name

_TOP = 15


def _difference_figure(
    model: Model, klass: int, table: pd.DataFrame, names: tuple[str, str], title: str
) -> Figure:
    """Draw a bar for each term's first score less its second.

    `table` has the columns `label` (safe markup), `first` and `second`.
    """
    is_rounding = np.isclose(table["first"], table["second"], rtol=1e-9, atol=0)
    table = table.assign(first=table["first"].mask(is_rounding, table["second"]))
    table = table.assign(gap=table["first"] - table["second"])
    table = table.sort_values("gap", key=abs, ascending=False, kind="stable")
    shown = table[table["gap"] != 0].head(_TOP)
    lines = [list(line) for line in shown[["label", "first", "second"]].itertuples(index=False)]
    if len(rest := table.drop(shown.index)):
        lines.append(
            [f"All other terms ({len(rest):,})", rest["first"].sum(), rest["second"].sum()]
        )
    lines.append(["<b>Sum</b>", table["first"].sum(), table["second"].sum()])
    gaps = [float(first - second) for _, first, second in lines]
    texts = [
        f"{label}<br>{plain(names[0], 40)}: {signed(first, 5)}<br>{plain(names[1], 40)}: "
        f"{signed(second, 5)}<br>Difference {signed(first - second, 5)}"
        for label, first, second in lines
    ]
    bars = {
        "type": "bar",
        "orientation": "h",
        "name": "Differences",
        "x": gaps,
        "y": list(range(len(gaps))),
        "text": [signed(gap, 3) for gap in gaps],
        "textposition": "outside",
        "cliponaxis": False,
        "constraintext": "none",
        "marker": {"color": [*map(sign_colour, gaps[:-1]), LINE]},
        **hover(texts),
    }
    low, high = min(*gaps, 0), max(*gaps, 0)
    room = 0.15 * (high - low) or 1
    return figure(
        [bars],
        table.drop(columns="label"),
        title,
        f"From {plain(names[1], 30)} to {plain(names[0], 30)}, each term "
        f"{direction_key(moved_thing(model, klass))}",
        140 + 26 * len(lines),
        xaxis=axis(
            f"Difference in {plain(score_name(model, klass), 60)}",
            range=[low - room, high + room],
            fixedrange=True,
        ),
        yaxis=label_axis([line[0] for line in lines], fixedrange=True),
        shapes=[zero_line("x")],
        bargap=0.25,
    )


def two_rows_figure(
    model: Model, start: RowAccount, end: RowAccount, names: tuple[str, str]
) -> Figure:
    """Draw how the score gets from one account to another of the same class."""
    old, new = start.terms.sort_index(), end.terms.sort_index()
    table = pd.DataFrame(
        {"term": old["term"], "second_value": old["value"], "first_value": new["value"]}
    )
    table = table.assign(second=old["contribution"], first=new["contribution"])
    table["label"] = [
        f"{plain_term(term, 36)}: {plain(was, 44)} → <b>{plain(now, 44)}</b>" + " ⚠" * bool(note)
        for term, was, now, note in zip(
            old["term"], old["value"], new["value"], new["note"], strict=True
        )
    ]
    if start.offset is not None and end.offset is not None:
        line: list[Any] = ["Exposure", "", "", start.offset, end.offset, "Exposure"]
        table.loc[len(table)] = line
    subject = "Predicted" if model.classes is None else "Probability of"
    change = " → ".join(prediction_text(model, account) for account in (start, end))
    title = f"{subject} {shortened(outcome_name(model, start.klass), 56)}: {change}"
    if fault := start.without_exposure or end.without_exposure:
        title += f" ({fault}, so the bars compare rates)"
    return _difference_figure(model, start.klass, table, (names[1], names[0]), title)


def gap_figure(model: Model, klass: int, table: pd.DataFrame, names: tuple[str, str]) -> Figure:
    """Draw each term's part of the gap between two groups, from `Performance.gap`."""
    gap = float(table["gap"].sum())
    first, second = (shortened(name, 50) for name in names)
    side = "lower" if gap < 0 else "higher"
    title = f"Why {first} scores {signed(gap, 3)[1:]} {side} than {second}, on average"
    labelled = table.assign(label=[plain_term(name, 56) for name in table["term"]])
    return _difference_figure(model, klass, labelled, names, title)
